"""Jobs on the files that users already have: SQL patches, wowsims exports and combat logs."""
