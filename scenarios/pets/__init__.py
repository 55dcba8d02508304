"""Pet scenarios: from a file to a plan for the timeline kernel."""
