"""The commands of `petbalance.rotations`."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
