"""Builds plans for the timeline kernel."""
