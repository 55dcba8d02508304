"""The rows of the class tables. Users write their own classes in the same words."""
