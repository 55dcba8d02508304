"""What is looked up without simulating: the ledger of a hit, the sheets of pets, and listings of names."""
