"""Monte Carlo pet damage balancing for World of Warcraft 3.3.5a.

The names in `__all__` are the public API. Every submodule is internal.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api.arenas import arena
    from .api.comparisons import compare
    from .api.rotations import gate, rotation
    from .api.sweeps import best_talents, sensitivity, solve, stat_weights, sweep
    from .jobs.explain import explain
    from .jobs.run import simulate
    from .jobs.stored import load
    from .jobs.trace import trace
    from .reports.common.files import StorageError
    from .reports.run.result import Result
    from .scenarios.inputs.errors import ScenarioError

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
    "Result": "reports.run.result",
    "ScenarioError": "scenarios.inputs.errors",
    "StorageError": "reports.common.files",
    "arena": "api.arenas",
    "best_talents": "api.sweeps",
    "compare": "api.comparisons",
    "explain": "jobs.explain",
    "gate": "api.rotations",
    "load": "jobs.stored",
    "rotation": "api.rotations",
    "sensitivity": "api.sweeps",
    "simulate": "jobs.run",
    "solve": "api.sweeps",
    "stat_weights": "api.sweeps",
    "sweep": "api.sweeps",
    "trace": "jobs.trace",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
