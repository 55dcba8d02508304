"""What the logs of arena matches and of rotations share."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path

from . import files
from .text import plain


class EventLog(ABC):
    """`str` gives the text, and `pandas.DataFrame(log.events)` a table."""

    @abstractmethod
    def _lines(self) -> Iterable[str]: ...

    def __str__(self) -> str:
        return "".join(f"{plain(line)}\n" for line in self._lines())

    __repr__ = __str__

    def save(self, file: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the text. A file that holds anything else is replaced only with `overwrite`."""
        return files.write_file(file, str(self).encode(), overwrite)


def not_stored() -> files.StorageError:
    return files.StorageError("A stored result holds no logs. Run its `provenance.scenario` again to replay one.")
