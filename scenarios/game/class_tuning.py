"""The numbers of the bundled class tables, by the dotted names that tune them."""

from collections.abc import Iterator, Mapping
from typing import Any

from .class_catalog import ENEMIES, MODELS, RAID, RULES, stock_table
from .class_rows.words import key as spelled
from .database import CLASSES, GameData
from .row_index import MOST_RANKS, at_rank

_IDENTITY = ("spell_id", "level", "tier", "ranks", "reference")


def tuning_values(game: GameData) -> Iterator[tuple[str, float]]:
    """Of a row with ranks, at the highest."""
    for name, row in _rows(game):
        yield from _numbers(name, at_rank({key: row[key] for key in row if key not in _IDENTITY}, MOST_RANKS))


def names_row(game: GameData, word: str) -> bool:
    return any(spelled(word) in name.split(".") for name, _ in _rows(game))


def _rows(game: GameData) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """A name that an earlier section of its table has taken needs its own section before it."""
    for table in (RULES, RAID, ENEMIES, *CLASSES):
        raw, taken = stock_table(game, table), set[str]()
        prefix = "" if table == ENEMIES else f"{table}."
        yield table, {key: value for key, value in raw.items() if key not in MODELS}
        for section in MODELS:
            for name, row in raw.get(section, {}).items():
                yield prefix + (f"{section}.{name}" if name in taken else name), row
                taken.add(name)


def _numbers(name: str, node: Any) -> Iterator[tuple[str, float]]:
    if isinstance(node, Mapping):
        for key, value in node.items():
            yield from _numbers(f"{name}.{key}", value)
    elif type(node) in (int, float):
        yield name, node
