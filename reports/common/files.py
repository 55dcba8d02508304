"""Writing files so that none is left half done, and none is replaced by accident."""

import os
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .text import plain

Content = bytes | Callable[[BinaryIO], None]  # What a file holds, or the function that writes it.

_drafts: set[Path] = set()


class StorageError(ValueError):
    """A file cannot be read or written. The message names it and says what to do."""

    def __init__(self, message: str) -> None:
        super().__init__(plain(message))  # paths, and whatever a file held, are not ours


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
def atomic(path: Path) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only once it is complete, creating its folder if need be."""
    # Not tempfile, whose files only their owner may read. Parquet readers skip names with a leading dot.
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:12]}.tmp")
    with explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            _drafts.add(draft)
            with draft.open("xb") as file:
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
    """Remove the files that are half written, for a process that has to leave without unwinding."""
    for draft in _drafts.copy():
        with suppress(OSError):
            draft.unlink()


def fill(file: BinaryIO, content: Content) -> None:
    if isinstance(content, bytes):
        file.write(content)
    else:
        content(file)


def check_file(path: Path, overwrite: bool) -> None:
    """Raise StorageError if `path` cannot be written, or if something there would be lost."""
    if occupied(path.parent, [path.name]) and not overwrite and not holds(path, b""):
        raise refusal(path, "already exists")


def write_file(path: Path, content: Content, overwrite: bool) -> Path:
    """Write one file atomically. Other content is replaced only with `overwrite`."""
    is_unchanged = isinstance(content, bytes) and holds(path, content)
    check_file(path, overwrite or is_unchanged)
    with atomic(path) as file:
        fill(file, content)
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
