"""The replay of two tables that `compare --patch` reads."""
