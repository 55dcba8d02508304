"""Combat logs of 3.3.5a and Wrath Classic, read as a stream."""
