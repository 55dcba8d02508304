"""Class rotations, their audit and the readiness gate."""
