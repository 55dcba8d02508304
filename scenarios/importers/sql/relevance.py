"""Whether a statement can touch a pet, for one whose rows cannot be worked out. In doubt, it can."""

from collections.abc import Container, Iterator

from ..world.changes import RowId
from ..world.columns import TEMPLATE_COLUMNS
from ..world.rows import whole
from ..world.watched import Watched
from .reach import Limits, Write, keys_within
from .statements import listed
from .store import Store
from .tables import BOOKKEEPING, IDS, KEPT, IdKind

ANY_TABLE = ""  # What a statement writes to if its text does not show that.


def concern(write: Write, store: Store, watched: Watched) -> str:
    """What of a pet's a write may reach, as in "spell 52472 in spell_proc". Empty if it is known to reach none."""
    if write.table in BOOKKEEPING or _sets_nothing_read(write):
        return ""
    if write.table not in IDS:
        return f"a pet's row of {write.table}" if write.table else "any table"
    found = list(_reached(write, store, watched))
    if None in found:
        return f"a pet's row of {write.table}"
    return f"{listed(filter(None, found))} in {write.table}" if found else ""


def unseen(write: Write, store: Store, watched: Watched) -> str:
    """What of a pet's an UPDATE or a DELETE may reach in a blind table, beyond the values that are known there."""
    if write.verb == "insert" or not (reached := concern(write, store, watched)):
        return ""
    if len(key := KEPT[write.table]) > 1:
        return reached
    rows = store.table(write.table)
    pets = _pets(IDS[write.table].columns[key[0]], store, watched) if write.table in IDS else frozenset()
    columns = write.assigned.intersection(TEMPLATE_COLUMNS) | {key[0]}
    is_known = all(
        key[0] in limits and all(columns <= rows.get((pet,), {}).keys() for pet in limits[key[0]] & pets)
        for limits in write.reach
    )
    return "" if pets and is_known else reached


def unmoved(write: Write, changed: Container[RowId], store: Store, watched: Watched) -> str:
    """What of a pet's a write reaches in a blind table and leaves as it was. Those values are only assumed."""
    if write.table not in IDS or len(KEPT[write.table]) > 1:
        return ""
    (key,) = KEPT[write.table]
    rest = [
        {**limits, key: frozenset(each for each in limits[key] if (write.table, (each,)) not in changed)}
        for limits in write.reach
        if key in limits
    ]
    return concern(write._replace(reach=rest), store, watched)


def _sets_nothing_read(write: Write) -> bool:
    return write.table == "creature_template" and write.verb == "update" and write.assigned.isdisjoint(TEMPLATE_COLUMNS)


def _reached(write: Write, store: Store, watched: Watched) -> Iterator[str | None]:
    """Each id of a pet's that a write reaches, and None wherever its ids cannot be told."""
    ids = IDS[write.table]
    for column, kind in ids.columns.items():
        pets = _pets(kind, store, watched)
        for limits in write.reach if pets else ():
            if any(allowed.isdisjoint(limits.get(name, allowed)) for name, allowed in ids.only_if.items()):
                continue
            if (values := _values(write, column, limits, store)) is None:
                yield None
                continue
            numbers = {abs(value) for value in values} if kind == "spells" else values  # Negative: all its ranks.
            yield from (f"{kind.removesuffix('s')} {number}" for number in sorted(pets & numbers))


def _values(write: Write, column: str, limits: Limits, store: Store) -> frozenset[int] | None:
    """The values that a column can have in the rows reached. None if it can have any."""
    if column in limits:
        return limits[column]
    is_unknown = write.table not in KEPT or store.is_blind(write.table)
    if is_unknown or write.verb not in ("update", "delete") or column in write.assigned:
        return None
    rows = store.table(write.table)
    keys = keys_within(rows, KEPT[write.table], limits)
    return frozenset(whole(rows[key], column) or whole(rows[key], "entry") for key in keys)


def _pets(kind: IdKind, store: Store, watched: Watched) -> frozenset[int]:
    if kind == "spells":
        return watched.spells
    if kind == "creatures":
        return watched.creatures
    if kind == "immunities":
        templates = store.table("creature_template")
        used = (whole(templates.get((entry,), {}), "creatureimmunitiesid") for entry in watched.creatures)
        return frozenset(filter(None, used))
    members = [(whole(row, "id"), whole(row, "spell_id")) for row in store.table("spell_group").values()]
    groups: frozenset[int] = frozenset()  # A negative member is a group within the group.
    while (found := {group for group, member in members if member in watched.spells or -member in groups}) != groups:
        groups = frozenset(found)
    return groups
