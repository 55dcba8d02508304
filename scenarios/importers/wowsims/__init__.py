"""The JSON export of wowsims/wotlk, as a scenario."""
