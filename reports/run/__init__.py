"""The result of a run: frames, charts, pages and storage."""
