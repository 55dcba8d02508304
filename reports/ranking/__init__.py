"""Rankings of families, and of the rule sets' switches."""
