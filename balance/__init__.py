"""petbalance."""
