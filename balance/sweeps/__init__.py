"""Sweeps, and the analyses built on them."""
