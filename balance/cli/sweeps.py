"""The commands of `petbalance.sweeps`."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
