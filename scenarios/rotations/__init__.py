"""Player classes and their encounters: from a spec's name to rows for the skirmish kernel."""
