"""What scalar kernel code needs of the parts that it shares with lanes.

Records hold 32-bit numbers. In this kernel `x + 0` widens one to 64 bits, so that a variable keeps one type and a
shared function is compiled once.
"""

from typing import Any

from numba import types

from .. import combat as _combat
from .. import rolls as _rolls
from ..jit import Function, compiled

# These take scalars too, which their annotations cannot say.
combat: Any = _combat
rolls: Any = _rolls


def _widened(kind: Any) -> Any:
    if isinstance(kind, types.Integer):
        return types.int64
    return types.float64 if isinstance(kind, types.Float) else types.unliteral(kind)


def piece(function: Function) -> Function:
    """A piece of this kernel, which takes every number at 64 bits."""
    return compiled(function, typed_as=_widened)
