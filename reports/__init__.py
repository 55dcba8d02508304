"""Frames, Parquet, charts and pages. Internal."""
