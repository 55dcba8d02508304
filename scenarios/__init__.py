"""Schema, game tables and presets; resolves a scenario and packs it for a kernel. Internal."""
