"""Any skirmish, described by name in `specs`, and packed for the kernel by `packing`."""
