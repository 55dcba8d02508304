"""Arena results: frames, charts, pages, logs and storage."""
