"""The commands of `petbalance.comparing`."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
