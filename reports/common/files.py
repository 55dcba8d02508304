"""Writing files so that none is left half done, and none is replaced by accident."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from . import locks
from .text import plain, shortened

Content = bytes | Callable[[BinaryIO], None]  # What a file holds, or the function that writes it.

_WAIT_S = 1.0  # For another writer. It is enough for one that is only putting a small file in place.

_drafts: set[Path] = set()
_new_folders: list[Path] = []  # Made for files that are not there yet. Parents come first.


class StorageError(ValueError):
    """A file cannot be read or written. The message names it and says what to do."""

    def __init__(self, message: str) -> None:
        super().__init__(plain(message))  # paths, and whatever a file held, are not ours


def as_path(place: str | os.PathLike[str]) -> Path:
    """The place that a caller of `save` named."""
    if not isinstance(place, str | os.PathLike):
        raise StorageError(f"Cannot write to {shortened(repr(place), 60)}. Give a path.")
    return Path(place)


def existing_part(folder: Path) -> Path:
    """The folder, or its nearest parent that is there."""
    return next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))


def occupied(folder: Path, names: Iterable[str]) -> list[str]:
    """Check that `folder` can be written, without creating it, and return those of `names` already there."""
    with explained(folder):
        nearest = existing_part(folder)
        if not nearest.is_dir():
            raise StorageError(f"{nearest} is a file, not a folder. Choose another folder.")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise StorageError(f"{nearest} is not writable. Change its permissions or choose another folder.")
        taken = [name for name in names if os.path.lexists(folder / name)]
        for name in taken:
            if (folder / name).is_dir():
                raise StorageError(f"{folder / name} is a folder. Move it or choose another place.")
            if (folder / name).exists() and not (folder / name).is_file():
                raise StorageError(f"{folder / name} is not an ordinary file. Choose another place.")
        return taken


def holds(path: Path, content: bytes) -> bool:
    """Whether `path` is a readable file with exactly this content."""
    try:
        return path.stat().st_size == len(content) and path.read_bytes() == content
    except OSError:
        return False


def refusal(path: Path, problem: str) -> StorageError:
    """The error for something at `path` that would be lost."""
    return StorageError(f"{path} {problem}. Pass --overwrite to replace it, or choose another place.")


@contextmanager
def reserved(path: Path, rival: str = "run of petbalance", wait_s: float | None = None) -> Iterator[bool]:
    """Keeps other writers from a file, or raises StorageError if a `rival` has it. Gives False if there are no locks.

    It creates the folder if need be, and clears it of what killed writers left.
    """
    occupied(path.parent, [path.name])
    with _folder_for(path), ExitStack() as lock:
        locks.clear_leftovers(path.parent)
        try:
            is_locked = lock.enter_context(locks.held(path, wait_s or _WAIT_S))
        except PermissionError as error:
            raise StorageError(f"Cannot write {error.filename}. Check its permissions, or remove it.") from None
        except locks.Busy:
            raise StorageError(f"{path} is in use by another {rival}. Wait for it, or choose another place.") from None
        yield is_locked


@contextmanager
def _folder_for(path: Path) -> Iterator[None]:
    """Creates a file's folder, and removes it again if nothing came to be in it."""
    missing = [folder for folder in reversed(path.absolute().parents) if not os.path.lexists(folder)]
    _new_folders.extend(missing)
    try:
        with explained(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        yield
    finally:
        for folder in reversed(missing):
            with suppress(OSError):
                folder.rmdir()
            _new_folders.remove(folder)


@contextmanager
def atomic(path: Path) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only once it is complete, creating its folder if need be."""
    draft = locks.new_draft(path)  # Not tempfile, whose files only their owner may read.
    with reserved(path), explained(path):
        try:
            _drafts.add(draft)
            with draft.open("x+b") as file:
                yield file
                sync(file)
            draft.replace(path)
        finally:
            with suppress(OSError):
                draft.unlink()
            _drafts.discard(draft)


def sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def discard_drafts() -> None:
    """Remove half-written files, locks and empty new folders, for a process that has to leave without unwinding."""
    for path in (*_drafts.copy(), *locks.lock_files()):
        with suppress(OSError):
            path.unlink()
    for folder in _new_folders[::-1]:
        with suppress(OSError):
            folder.rmdir()


def fill(file: BinaryIO, content: Content) -> None:
    if isinstance(content, bytes):
        file.write(content)
    else:
        content(file)


def check_file(path: Path, overwrite: bool) -> None:
    """Raise StorageError if `path` cannot be written, or if something there would be lost."""
    if occupied(path.parent, [path.name]) and not overwrite and not holds(path, b""):
        raise refusal(path, "already exists")


def write_file(file: str | os.PathLike[str], content: Content, overwrite: bool) -> Path:
    """Write one file atomically. Other content is replaced only with `overwrite`."""
    path = as_path(file)
    with reserved(path):
        is_unchanged = isinstance(content, bytes) and holds(path, content)
        check_file(path, overwrite or is_unchanged)
        with atomic(path) as draft:
            fill(draft, content)
    return path


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns a failure to write into a StorageError."""
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Check its permissions and the free space, or choose another folder."
        ) from error
