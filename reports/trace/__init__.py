"""One timeline, event by event."""
