"""Arena matches."""
