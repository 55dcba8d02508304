"""Stored sweeps: data sets, charts and pages."""
