"""Readers for the files that users already have: SQL patches, combat logs and wowsims exports."""
