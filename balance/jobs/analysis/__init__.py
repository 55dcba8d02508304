"""Stat weights, sensitivity, solve and the talent search."""
