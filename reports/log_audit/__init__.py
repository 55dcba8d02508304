"""A pet in a combat log, beside the model."""
