"""A server's rows, and what they do to pets. Nothing here reads SQL, a database or a client's file."""
