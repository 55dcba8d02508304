"""Keeps NumPy's linear algebra on the thread that calls it.

Our matrices are too small to gain from more. Once woken, the library's own threads spin for a while, which takes cores
from the simulation, and breaks the promise of `--threads`.
"""

import functools
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_lock = threading.Lock()
_limit = ExitStack()
_users = 0


@functools.cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_thread() -> Iterator[None]:
    """The limit belongs to the whole process, so the first thread to enter sets it, and the last to leave lifts it."""
    global _users
    with _lock:
        if _users == 0:
            _limit.enter_context(_libraries().limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                _limit.close()
