"""`solve` over every point of a sweep: the fewest and smallest edits, in round numbers, that meet a goal."""
