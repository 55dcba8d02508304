"""The answers of stat weights, sensitivity, solve and the talent search."""
