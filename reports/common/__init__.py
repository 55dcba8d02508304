"""What the reports of every kind of result share."""
