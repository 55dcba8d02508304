"""Stat weights, sensitivity, solve and the talent search."""

from . import best_talents, sensitivity, solve, weights

__all__ = ["best_talents", "sensitivity", "solve", "weights"]
