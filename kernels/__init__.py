"""Simulation kernels: arrays in, arrays out. Internal."""
