"""What every job runs on: the job interface, the kernels' drivers and provenance."""
