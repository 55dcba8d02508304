"""The compile cache and the linking of pieces, on a kernel small enough to compile in a moment."""

import gc
import importlib.util

import pytest
from numba.core.compiler import Compiler

from petbalance.kernels import linking

SOURCE = """
from petbalance.kernels.jit import compiled, entry_point

@compiled
def doubled(x):
    return 2 * x

@entry_point
def kernel(x):
    return doubled(x) + doubled(1) - 1
"""


def fresh_kernel(folder, monkeypatch):
    """The kernel as a new process would find it."""
    source = folder / "toy.py"
    if not source.exists():
        source.write_text(SOURCE)
    spec = importlib.util.spec_from_file_location("toy", source)
    module = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(importlib.sys.modules, "toy", module)
    spec.loader.exec_module(module)
    return module.kernel


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept_share", [0, 0.5])
def test_a_damaged_cache_is_compiled_again_and_then_kept(tmp_path, monkeypatch, suffix, kept_share):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    assert fresh_kernel(tmp_path, monkeypatch)(3) == 7
    [file] = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[: int(kept_share * file.stat().st_size)])
    for hits in (0, 1):
        kernel = fresh_kernel(tmp_path, monkeypatch)
        assert kernel(3) == 7
        assert sum(kernel.stats.cache_hits.values()) == hits


@pytest.mark.slow
def test_a_piece_is_compiled_once_and_the_garbage_collector_is_left_on(tmp_path, monkeypatch):
    kernel = fresh_kernel(tmp_path, monkeypatch)
    assert kernel(3) == 7
    assert len(kernel.py_func.__globals__["doubled"].signatures) == 1
    assert gc.isenabled()


def test_a_numba_without_the_private_methods_compiles_in_its_own_way(monkeypatch):
    assert linking.piece_compiler() is not Compiler
    monkeypatch.delattr("numba.core.codegen.CPUCodeLibrary._optimize_final_module")
    assert linking.piece_compiler() is linking.entry_compiler() is Compiler
