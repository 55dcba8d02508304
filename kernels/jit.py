"""Compiler options, in one place, and a compile cache that notices every edit to a kernel."""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from numba import config, njit

from .lanes import WIDTH

Function = TypeVar("Function", bound=Callable[..., Any])

# No fast-math: results must not depend on the CPU. No runtime: kernels allocate nothing.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}
_INTERNAL = {**_OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def inlined(function: Function) -> Function:
    """A piece of a kernel that is merged into its callers. Python cannot call it."""
    return njit(forceinline=True, **_INTERNAL)(function)


def called(function: Function) -> Function:
    """A piece of a kernel that is too large to copy into each caller. Python cannot call it."""
    return njit(**_INTERNAL)(function)


@functools.cache
def source_digest(folder: Path = Path(__file__).parent) -> str:
    """Identifies the engine: changes whenever any kernel source does."""
    digest = hashlib.sha256()
    for source in sorted(folder.rglob("*.py")):
        digest.update(source.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


def entry_point(function: Function) -> Function:
    """A kernel that Python calls, cached on disk.

    Numba checks only the entry point's own file, and would run stale code after an edit to a callee.
    It names its cache files after the function, so the name carries all that the code depends on.
    """
    checked = "_checked" if config.BOUNDSCHECK else ""
    function.__qualname__ += f"_{source_digest()}_{WIDTH}{checked}"
    try:
        return njit(cache=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    except RuntimeError:  # Nowhere to write, as in a read-only install with no home folder.
        return njit(no_cfunc_wrapper=True, **_OPTIONS)(function)
