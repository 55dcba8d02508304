"""Links the kernel's pieces once, into the entry point.

Numba copies every callee into each of its callers, and optimises and assembles the copies again at each level. With
calls eight deep, that was most of the compile time. Here a piece only notes which others it calls.
"""

from graphlib import TopologicalSorter
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Unlinked(JITCodeLibrary):
    def __init__(self, codegen: Any) -> None:
        super().__init__(codegen, "piece")
        self.callees: dict[_Unlinked, None] = {}

    def add_linking_library(self, library: Any) -> None:
        if isinstance(library, _Unlinked):
            self.callees[library] = None
        else:
            super().add_linking_library(library)

    def _optimize_final_module(self) -> None:
        """Left to the entry point, which sees everything."""

    def _verify_declare_only_symbols(self) -> None:
        """Its callees are declared only, on purpose."""

    def _get_module_for_linking(self) -> Any:
        """With all that it calls. Callers go in first, as the linker drops what nothing has asked for yet."""
        graph, pending = {}, [self]
        for library in pending:
            if library not in graph:
                graph[library] = library.callees
                pending += library.callees
        modules = [JITCodeLibrary._get_module_for_linking(each) for each in TopologicalSorter(graph).static_order()]
        whole = modules.pop().clone()
        for module in reversed(modules):
            whole.link_in(module, preserve=True)
        return whole


class PieceCompiler(Compiler):
    def __init__(self, typing_context: Any, target_context: Any, _: Any, *rest: Any) -> None:
        super().__init__(typing_context, target_context, _Unlinked(target_context.codegen()), *rest)
