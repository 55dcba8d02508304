"""Paired comparisons of two sides, baselines to compare with later, and the comment on a pull request."""
