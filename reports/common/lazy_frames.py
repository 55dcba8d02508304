"""Frames that are built when they are first read. Importing pandas is a fifth of a short command's time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np

from .statistics import Values

if TYPE_CHECKING:
    import pandas as pd

Holder = TypeVar("Holder")


@dataclass(frozen=True, eq=False)
class UnbuiltFrame:
    """The numbers of a frame. As in a frame, `in`, `[]` and iteration go by column, and `len` counts the rows."""

    columns: Mapping[str, Values]
    index: Sequence[str] = ()  # The rows' names, if they have any.
    index_name: str | None = None
    builder: Callable[[], pd.DataFrame] | None = None  # For a frame that is not simply made of the above.

    @classmethod
    def of_rows(cls, rows: Mapping[str, Mapping[str, float]], index_name: str) -> UnbuiltFrame:
        names = next(iter(rows.values()), ())
        return cls({name: np.array([row[name] for row in rows.values()]) for name in names}, list(rows), index_name)

    def __getitem__(self, name: str) -> Values:
        return self.columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def built(self) -> pd.DataFrame:
        import pandas as pd

        if self.builder:
            return self.builder()
        index = pd.Index(self.index, dtype=str, name=self.index_name) if self.index_name else None
        return pd.DataFrame(dict(self.columns), index=index)


AnyFrame: TypeAlias = "pd.DataFrame | UnbuiltFrame"


class _BuiltOnReading:
    def __init__(self, name: str) -> None:
        self._name = name

    def __set__(self, holder: object, frame: AnyFrame | None) -> None:
        vars(holder)[self._name] = frame

    def __get__(self, holder: object, owner: type | None = None) -> Any:
        if holder is None:
            return self
        if isinstance(frame := vars(holder)[self._name], UnbuiltFrame):
            vars(holder)[self._name] = frame.built()
        return vars(holder)[self._name]


def lazy_frames(*field_names: str) -> Callable[[type[Holder]], type[Holder]]:
    """Lets these fields of a dataclass be given an `UnbuiltFrame`. They always read as a DataFrame."""

    def decorate(holder: type[Holder]) -> type[Holder]:
        for name in field_names:
            setattr(holder, name, _BuiltOnReading(name))
        return holder

    return decorate


def column(frame: AnyFrame, name: str) -> Values:
    return np.asarray(frame[name], dtype=np.float64)


def rows_by_name(frame: AnyFrame) -> dict[str, dict[str, float]]:
    columns = {str(name): column(frame, str(name)).tolist() for name in frame}
    return {row: {name: each[place] for name, each in columns.items()} for place, row in enumerate(frame.index)}
