"""Monte Carlo pet damage balancing for World of Warcraft 3.3.5a.

The names in `__all__` are the public API. Every submodule is internal.
"""

from typing import Any

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use, so that help text and errors do not wait for
# Numba and pandas. None may be the name of a submodule, whose import would replace it.
_public_attribute, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        return version(__name__)
    return _public_attribute(name)
