"""Paired comparisons of two sides."""
