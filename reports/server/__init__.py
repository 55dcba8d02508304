"""What a server's data changes for pets."""
