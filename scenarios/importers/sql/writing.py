"""From tuning to the SQL that has the same effect on the server."""

from collections.abc import Iterable, Mapping
from typing import Any

from ...game.catalog import Catalog
from ...game.database import GameData
from ...game.documents import Document
from ...game.tuning import Place, locate_tuning
from ...inputs.errors import ScenarioError
from ...inputs.names import title
from ...pets.schema import check
from .schema import BONUSES, LEVELS
from .server import Subject, creature_entries, subjects
from .usage import TUNING, uses


def as_sql(tuning: Mapping[str, float], document: Mapping[str, Any], game: GameData) -> str:
    """The SQL for these keys, with or without `tuning.` in front. Raises ScenarioError for one that it cannot hold."""
    catalog = Catalog(game)
    keyed = {_prefixed(catalog, key): value for key, value in tuning.items()}
    scenario = check(Document(data=dict(document), source="", name="", game=game), keyed)
    Catalog(game, scenario.customisation())  # Refuses a value that the scenario could not hold.
    assigned: dict[tuple[str, tuple[int, ...]], tuple[Subject, dict[str, float]]] = {}
    # A key for one rank wins over one for all of them, as in a scenario.
    for key in sorted(keyed, key=lambda key: key.count(".")):
        for subject, column in _targets(catalog, key):
            _, values = assigned.setdefault((subject.schema.name, subject.key), (subject, {}))
            values[column] = float(keyed[key])
    ranks = [(subject, values) for subject, values in assigned.values() if subject.schema is BONUSES]
    levels = [_update(subject, values) for subject, values in assigned.values() if subject.schema is LEVELS]
    return "\n".join(["-- Written by petbalance, for AzerothCore's world database.", *_replace(ranks), *levels, ""])


def check_start(keys: Iterable[str], document: Document, overrides: Mapping[str, Any]) -> None:
    """Refuses a scenario that has another value for one of these keys: a cut from it may be a rise on the server."""
    catalog = Catalog(document.game)
    targets = (target for key in keys for target in _targets(catalog, _prefixed(catalog, key)))
    for use in uses(document, overrides, {subject.tuning_key(column) for subject, column in targets}):
        if use.value != use.server_value:
            problem = f"is {use.value:g} here but {use.server_value:g} on the server, so SQL would make another change"
            cure = f"add --set {use.key}={use.server_value:g} to start from the server's value, or leave out --sql."
            raise ScenarioError(use.key, f"{problem} than the one solved for; {cure}", document.source)


def _prefixed(catalog: Catalog, key: str) -> str:
    if key.lower().startswith(TUNING):
        return key
    _located(catalog, key)  # Refuses a key that is not one of tuning, such as pet.level.
    return TUNING + key


def _inexpressible(key: str) -> ScenarioError:
    cure = (
        "it holds an ability's coefficients, as claw.ap_coefficient, and base stats, as hunter_pet.level_80.strength."
    )
    return ScenarioError(key, f"cannot be written as SQL, since the server does not read it from these tables; {cure}")


def _located(catalog: Catalog, key: str) -> Place:
    try:
        return locate_tuning(catalog.spells, catalog.families, key)
    except ScenarioError:
        raise _inexpressible(key) from None


def _targets(catalog: Catalog, key: str) -> list[tuple[Subject, str]]:
    """The server's rows that a key under `tuning.` sets, each with its column."""
    name, part, field = _located(catalog, key[len(TUNING) :])
    entries = creature_entries(catalog)
    if part.startswith("level") and name not in entries:
        for shared in entries.keys() & catalog.families.lineage(name):
            problem = f"cannot be written as SQL, where every {title(shared)} shares one row"
            raise ScenarioError(key, f"{problem}; use tuning.{shared}.{part}.{field}.")
    targets = [
        (subject, column)
        for subject in subjects(catalog.game).values()
        if subject.name == name and (subject.part == part or (not part and subject.schema is BONUSES))
        for column in subject.values
        if subject.schema.fields[column] == field and (subject.in_dump or subject.schema is BONUSES)
    ]
    if not targets:
        raise _inexpressible(key)
    return targets


def _replace(ranks: list[tuple[Subject, dict[str, float]]]) -> list[str]:
    """A DELETE and an INSERT for these ranks. That is the custom, and works whether or not a rank has a row."""
    if not ranks:
        return []
    rows = []
    for subject, values in ranks:
        numbers = [f"{(subject.values | values).get(column, 0):.7g}" for column in BONUSES.fields]
        comment = subject.label.replace("'", "''")
        rows.append(f"({subject.key[0]}, {', '.join(numbers)}, 'Pet - {comment}')")
    return [
        f"DELETE FROM `{BONUSES.name}` WHERE `entry` IN ({', '.join(str(subject.key[0]) for subject, _ in ranks)});",
        f"INSERT INTO `{BONUSES.name}` ({', '.join(f'`{column}`' for column in BONUSES.columns)}) VALUES",
        ",\n".join(rows) + ";",
    ]


def _update(subject: Subject, values: dict[str, float]) -> str:
    settings = ", ".join(f"`{column}` = {int(value + 0.5)}" for column, value in values.items())
    rounded = ", ".join(f"{value:g}" for value in values.values() if not value.is_integer())
    where = f"`creature_entry` = {subject.key[0]} AND `level` = {subject.number}"
    return f"UPDATE `{LEVELS.name}` SET {settings} WHERE {where};" + (f" -- Rounded from {rounded}." if rounded else "")
