"""Compiles a kernel once, as its entry point, and not piece by piece.

Numba copies every callee into each of its callers, and optimises and assembles the copies again at each level. With
calls eight deep, that was most of the compile time. Here a piece only notes which others it calls.

This overrides private methods of Numba's. If a release lacks one of them, pieces are compiled in Numba's own way, which
is slower and gives the same results.
"""

import copy
from graphlib import TopologicalSorter
from typing import Any

from numba.core.codegen import CPUCodegen, JITCodeLibrary
from numba.core.compiler import Compiler

_OVERRIDDEN = ("_optimize_functions", "_optimize_final_module", "_finalize_final_module", "_get_module_for_linking")


class _Unlinked(JITCodeLibrary):
    """The code of one piece, which stays as LLVM's IR until an entry point takes it in."""

    def __init__(self, codegen: Any) -> None:
        super().__init__(codegen, "piece")
        self.callees: dict[_Unlinked, None] = {}

    def add_linking_library(self, library: Any) -> None:
        if isinstance(library, _Unlinked):
            self.callees[library] = None
        else:
            super().add_linking_library(library)

    def _optimize_functions(self, module: Any) -> None:
        """Only states the target, which Numba's own method does before it optimises."""
        module.data_layout = str(self.codegen.target_data)

    def _optimize_final_module(self) -> None:
        """Left to the entry point, which sees everything."""

    def _finalize_final_module(self) -> None:
        """Makes no machine code, as nothing runs a piece by itself."""
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """This piece and all that it calls. Callers go in first, as the linker drops what nothing has asked for."""
        graph = {}
        pending = [self]
        for library in pending:
            if library not in graph:
                graph[library] = library.callees
                pending += library.callees
        modules = [JITCodeLibrary._get_module_for_linking(each) for each in TopologicalSorter(graph).static_order()]
        whole = modules.pop().clone()
        for module in reversed(modules):
            whole.link_in(module, preserve=True)
        return whole


class _Whole(JITCodeLibrary):
    """The code of an entry point, with all its pieces."""

    def _optimize_final_module(self) -> None:
        """Optimises once. Numba would first inline everything to prune reference counts, which kernels do not keep."""
        passes, builder = self.codegen._module_pass_manager()
        passes.run(self._final_module, builder)


def _never_called(*_: Any) -> Any:
    """A stand-in for a piece's machine code. Numba files the piece under it, so each is a new built-in function."""
    return [].append


class _PieceCompiler(Compiler):
    def __init__(self, typing_context: Any, target_context: Any, _: Any, *rest: Any) -> None:
        context = copy.copy(target_context)
        context.get_executable = _never_called
        super().__init__(typing_context, context, _Unlinked(target_context.codegen()), *rest)


class _EntryCompiler(Compiler):
    def __init__(self, typing_context: Any, target_context: Any, _: Any, *rest: Any) -> None:
        library = _Whole(target_context.codegen(), "kernel")
        library.enable_object_caching()
        super().__init__(typing_context, target_context, library, *rest)


def _can_override() -> bool:
    return hasattr(CPUCodegen, "_module_pass_manager") and all(hasattr(JITCodeLibrary, name) for name in _OVERRIDDEN)


def piece_compiler() -> type[Compiler]:
    """The `pipeline_class` for a function that only other compiled code calls."""
    return _PieceCompiler if _can_override() else Compiler


def entry_compiler() -> type[Compiler]:
    """The `pipeline_class` for a function that Python calls."""
    return _EntryCompiler if _can_override() else Compiler
