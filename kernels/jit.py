"""Compiler options, in one place, and a compile cache that notices every edit to a kernel."""

import functools
import gc
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import config, njit, types
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

from .lanes import WIDTH
from .linking import entry_compiler, piece_compiler

Function = TypeVar("Function", bound=Callable[..., Any])

# No fast-math: results must not depend on the CPU. No runtime: kernels allocate nothing.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}
_INTERNAL = {
    **_OPTIONS,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "no_rewrites": True,  # They serve whole-array arithmetic, which no kernel does.
    "pipeline_class": piece_compiler(),
}


def _plain_type(argument: Any) -> Any:
    """The type of an argument, without its value, and at full width if it is a signed integer."""
    return types.int64 if isinstance(argument, types.Integer) and argument.signed else types.unliteral(argument)


def compiled(
    function: Function, *, forceinline: bool = False, typed_as: Callable[[Any], Any] = _plain_type
) -> Function:
    """A piece of a kernel, which LLVM may or may not merge into its callers. Python cannot call it.

    `typed_as` gives the type to compile an argument as. Without it, Numba would compile the piece again for each
    constant and each width of number that it is passed.
    """
    dispatcher = njit(forceinline=forceinline, **_INTERNAL)(function)
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda arguments, named: template(tuple(map(typed_as, arguments)), named)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """A piece that is always merged into its callers."""
    return compiled(function, forceinline=True)


@intrinsic
def _forbid_inlining(_: Any) -> Any:
    """Numba has no option for it."""

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        builder.function.attributes.add("noinline")
        builder.function.attributes.alignstack = 64  # Or lanes that spill to its stack would straddle cache lines.
        return context.get_dummy_value()

    return types.none(), generate


def called(function: Function) -> Function:
    """A large or rarely used piece, kept apart so that the main loop stays small."""
    body = inlined(function)

    def call(*arguments: Any) -> Any:
        _forbid_inlining()
        return body(*arguments)

    call.__module__, call.__qualname__ = function.__module__, f"call_{function.__name__}"
    return cast(Function, compiled(call))


@functools.cache
def source_digest(folder: Path = Path(__file__).parent) -> str:
    """Identifies the engine: changes whenever any kernel source does."""
    digest = hashlib.sha256()
    for source in sorted(folder.rglob("*.py")):
        digest.update(source.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


class _KernelCache(FunctionCache):
    """Numba's cache on disk, made quicker to load and safe from damage."""

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        """The stored kernel, or None if it must be compiled.

        Numba's own method first loads all that it could ever compile, SciPy included. Machine code needs none of it.
        """
        load: Any = getattr(self, "_load_overload", super().load_overload)
        try:
            return load(signature, target_context)
        except Exception:  # A cut or emptied file can fail to unpickle in any way.
            with suppress(OSError):
                self.flush()
            return None


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Pauses the garbage collector. A compile makes millions of lasting objects, which it would search many times."""
    if not gc.isenabled():  # By the user's choice, or by another thread that will turn it on again.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def entry_point(function: Function) -> Function:
    """A kernel that Python calls, cached on disk.

    Numba checks only the entry point's own file, and would run stale code after an edit to a callee.
    It names its cache files after the function, so the name carries all that the code depends on.
    """
    checked = "_checked" if config.BOUNDSCHECK else ""
    function.__qualname__ += f"_{source_digest()}_{WIDTH}{checked}"
    dispatcher = njit(no_cfunc_wrapper=True, pipeline_class=entry_compiler(), **_OPTIONS)(function)
    with suppress(RuntimeError):  # Nowhere to write, as in a read-only install with no home folder.
        dispatcher._cache = _KernelCache(function)
    dispatcher.compile = _without_collecting()(dispatcher.compile)
    return cast(Function, dispatcher)
