"""An export, a link or the addon's JSON from wowsims/wotlk, as a scenario."""
