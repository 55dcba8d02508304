"""The Python API. Each function builds a request, and returns its job's result."""
