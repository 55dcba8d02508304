"""The skirmish kernel: units that move, target, heal and kill each other. Start with `vocabulary` and `loop`."""
