"""From characters to a described skirmish."""
