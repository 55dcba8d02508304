"""The log audit: a pet in a combat log, beside a scenario."""
