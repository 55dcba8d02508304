"""Monte Carlo pet damage balancing for World of Warcraft 3.3.5a.

The names in `__all__` are the public API. Every submodule is internal.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .arenas.api import arena
    from .comparing.api import compare
    from .explaining import explain
    from .reports.files import StorageError
    from .reports.result import Result
    from .rotations.api import gate, rotation
    from .running import simulate
    from .scenarios.errors import ScenarioError
    from .stored import load
    from .sweeps.api import best_talents, sensitivity, solve, stat_weights, sweep
    from .tracing import trace

__all__ = [
    "Result",
    "ScenarioError",
    "StorageError",
    "arena",
    "best_talents",
    "compare",
    "explain",
    "gate",
    "load",
    "rotation",
    "sensitivity",
    "simulate",
    "solve",
    "stat_weights",
    "sweep",
    "trace",
]

# Imported on first use, so that help text and errors do not wait for Numba and pandas.
_HOMES = {
    "Result": "reports.result",
    "ScenarioError": "scenarios.errors",
    "StorageError": "reports.files",
    "arena": "arenas.api",
    "best_talents": "sweeps.api",
    "compare": "comparing.api",
    "explain": "explaining",
    "gate": "rotations.api",
    "load": "stored",
    "rotation": "rotations.api",
    "sensitivity": "sweeps.api",
    "simulate": "running",
    "solve": "sweeps.api",
    "stat_weights": "sweeps.api",
    "sweep": "sweeps.api",
    "trace": "tracing",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
