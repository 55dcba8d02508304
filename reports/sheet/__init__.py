"""The sheet of one family, to hand to a colleague."""
