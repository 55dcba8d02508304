"""Stored sweeps and their analyses: data sets, charts and pages."""
