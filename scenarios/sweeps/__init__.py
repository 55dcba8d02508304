"""Sweep files: from a `[sweep]` table to the settings of each cell."""
