"""The commands of `petbalance.importing`."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
