"""The commands of `petbalance.arenas`."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
