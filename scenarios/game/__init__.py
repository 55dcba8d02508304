"""The game as a value: its tables, their rows, and the rules that every kind of scenario shares."""
