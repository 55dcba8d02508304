"""Reading what users write: files, names, fields, overrides, errors and notes. It knows nothing of the game."""
