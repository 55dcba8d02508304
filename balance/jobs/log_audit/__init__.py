"""A pet in a combat log, or in what somebody reports of it, beside a scenario."""
