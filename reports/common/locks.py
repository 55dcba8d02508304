"""One writer at a time for each file, and no litter from a writer that was killed.

A file's lock is a hidden file beside it, and a draft is written only under that lock. The system drops a lock when
its process ends, however that happens. So a draft whose lock is free belongs to nobody.
"""

import os
import re
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Parquet readers skip names with a leading dot.
_LEFTOVER = re.compile(r"\.(?P<name>.+)\.(?:petbalance-lock|[0-9a-f]{12}\.tmp)", re.DOTALL)

_holders: dict[Path, int] = {}  # The thread that holds each of this process's lock files.


class Busy(Exception):
    """Another process or thread holds a file's lock."""


def new_draft(path: Path) -> Path:
    """A name under which `path` can be written until it is complete."""
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:12]}.tmp")


@contextmanager
def held(path: Path, wait_s: float) -> Iterator[bool]:
    """Holds a file's lock, or raises Busy or PermissionError. Gives False where the file system has no locks.

    A thread may take a lock that it holds already.
    """
    import filelock

    lock_file = path.parent.resolve() / f".{path.name}.petbalance-lock"
    if _holders.get(lock_file) == threading.get_ident():
        yield True
        return
    lock = filelock.FileLock(lock_file)
    try:
        lock.acquire(timeout=wait_s)
    except filelock.Timeout:
        raise Busy from None
    except PermissionError:
        raise  # The lock file is another account's, or the folder cannot be written.
    except (OSError, NotImplementedError):
        pass
    try:
        _holders[lock_file] = threading.get_ident()
        yield lock.is_locked
    finally:
        _holders.pop(lock_file, None)
        with suppress(OSError):
            lock_file.unlink()  # Before the release, or it might be the next holder's.
        lock.release()


def clear_leftovers(folder: Path) -> None:
    """Removes the drafts and lock files that killed processes left in a folder."""
    real_folder = folder.resolve()
    if any(file.parent == real_folder and thread == threading.get_ident() for file, thread in _holders.copy().items()):
        return  # This thread cleared it before it took that lock, and may have drafts of its own by now.
    with suppress(OSError):
        for found in filter(None, map(_LEFTOVER.fullmatch, os.listdir(folder))):
            with suppress(Busy, OSError), held(folder / found["name"], wait_s=0) as is_locked:
                if is_locked and found[0].endswith(".tmp"):
                    (folder / found[0]).unlink()


def lock_files() -> list[Path]:
    """The lock files that this process holds."""
    return list(_holders)
