"""Arena matches: the game's match config, its tables, and the skirmish that they make together."""
