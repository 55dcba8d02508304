"""The numbers of the bundled class tables, by the dotted names that tune them."""

from collections.abc import Iterator, Mapping
from typing import Any

from .catalog import Catalog
from .class_catalog import ENEMIES, MODELS, RAID
from .class_rows.words import key as spelled
from .class_tables import stock_table
from .database import CLASSES, GameData
from .row_index import MOST_RANKS, at_rank
from .tuning import CLASS_RULES, CLASS_RULES_NAMES

_IDENTITY = ("spell_id", "level", "tier", "ranks", "reference")


def tuning_values(game: GameData) -> Iterator[tuple[str, float]]:
    """Each tuning key of rotations, with its value. A row with ranks gives that of its highest."""
    for name, row in _rows(game):
        yield from _numbers(name, at_rank({key: row[key] for key in row if key not in _IDENTITY}, MOST_RANKS))


def names_row(game: GameData, word: str) -> bool:
    """Whether a word is the name of a class, or of any row in the class tables."""
    return any(spelled(word) in name.split(".") for name, _ in _rows(game))


def _rows(game: GameData) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each row, with its key. A name that an earlier section of its table has taken needs its own section before it."""
    yield CLASS_RULES, _class_rules(game)
    for table in (RAID, ENEMIES, *CLASSES):
        raw = stock_table(game, table)
        prefix = "" if table == ENEMIES else f"{table}."
        yield table, {key: value for key, value in raw.items() if key not in MODELS}
        taken: set[str] = set()
        for section in MODELS:
            for name, row in raw.get(section, {}).items():
                yield prefix + (f"{section}.{name}" if name in taken else name), row
                taken.add(name)


def _class_rules(game: GameData) -> dict[str, float]:
    """The constants, as they are named after `class_rules`."""
    names = {field: name for name, field in CLASS_RULES_NAMES.items()}
    constants = {names.get(field, field): value for field, value in game.table("constants").items()}
    return constants | {"spell_crit_factor": Catalog(game).rules.crit_factor_of_player_spells}


def _numbers(name: str, node: Any) -> Iterator[tuple[str, float]]:
    if isinstance(node, Mapping):
        for key, value in node.items():
            yield from _numbers(f"{name}.{key}", value)
    elif type(node) in (int, float):
        yield name, node
