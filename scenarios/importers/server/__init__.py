"""Where a server's data comes from: checkouts, SQL, databases, DBC files, MPQs, its configuration and snapshots."""
