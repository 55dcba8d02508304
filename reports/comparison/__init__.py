"""Two sides compared: statistics, charts, pages, comments and storage."""
