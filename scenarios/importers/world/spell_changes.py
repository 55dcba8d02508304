"""What changed in the spells that the game has rows for.

A row's number is taken from a column only where that column gave the row's present number. So a number that comes
from a script, or is stated in another way, is never overwritten by a guess: a change to its column is unpriced.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...game.pet_rows import Spell, default_of
from ...game.row_index import MOST_RANKS
from ...game.tuning import Place
from ...inputs.names import title
from .changes import Edit, RowId
from .comparison import Comparison, is_same, moved
from .rows import whole
from .spell_fields import ALL_BITS, Amount, Reading, amounts, fields
from .view import ServerSpell
from .watched import COMPANIONS, SCALING_SPELLS, spell_ids

_CASTING = ("level", "cost", "cost_pct_base", "cooldown_s", "gcd_s", "cast_s", "autocast")
_COSTS = ("cost", "cost_pct_base")
_SCRIPTED_AMOUNTS = ("chance_pct", "gain")
# A scenario says when a buff is up, so nothing about casting it matters.
_CASTING_COLUMNS = (
    *("category", "recoverytime", "categoryrecoverytime", "manacost", "manacostpct", "powertype", "castingtime_ms"),
    *("startrecoverycategory", "startrecoverytime", "rangeindex", "spelllevel", "baselevel", "shapeshiftmask"),
)


class Pair(NamedTuple):
    """A spell before and after. For a new rank, `before` is the rank below."""

    before: ServerSpell
    after: ServerSpell


class _Source(NamedTuple):
    """Where one field is read from."""

    pair: Pair
    before: Reading
    after: Reading

    @property
    def rows(self) -> list[RowId]:
        columns = [*self.before.columns, *self.after.columns, ""]
        return [row for spell in self.pair for column in columns for row in spell.rows_behind(column)]


class SpellColumns:
    """The columns that readers have accounted for. Any other that differs is unpriced."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        # By spell id and column, the bits that were read on each side.
        self._before = defaultdict[tuple[int, str], int](int)
        self._after = defaultdict[tuple[int, str], int](int)
        self.pairs = {id_: self.pair(id_) for id_ in sorted(comparison.watched.spells)}

    def pair(self, spell_id: int) -> Pair:
        return Pair(self._comparison.before.spell(spell_id), self._comparison.after.spell(spell_id))

    def account(self, spell_id: int, before: dict[str, int], after: dict[str, int]) -> None:
        """Records, by column, the bits of a spell that a reader has priced on each side."""
        for read, columns in ((self._before, before), (self._after, after)):
            for column, bits in columns.items():
                read[spell_id, column] |= bits

    def flag_the_rest(self) -> None:
        """Flags each watched spell that differs in a column which no reader has accounted for."""
        comparison = self._comparison
        for spell_id, (before, after) in self.pairs.items():
            if before.columns == after.columns:
                continue
            columns = [column for column in before.columns | after.columns if self._is_open(before, after, column)]
            if not columns:
                continue
            if before.has_record != after.has_record:
                reason = "is new, and is not simulated" if after.has_record else "is gone"
            elif spell_id in SCALING_SPELLS:
                reason = f"scales pets from their owners, in C++: {moved(before.columns, after.columns, columns)}"
            else:
                reason = f"no key stands for {moved(before.columns, after.columns, columns)}"
            rows = [row for column in columns for spell in (before, after) for row in spell.rows_behind(column)]
            comparison.flag(comparison.spell_label(spell_id), reason, rows)

    def _is_open(self, before: ServerSpell, after: ServerSpell, column: str) -> bool:
        old, new = before.columns.get(column, 0), after.columns.get(column, 0)
        if is_same(old, new):
            return False
        read_before, read_after = self._before[after.id, column], self._after[after.id, column]
        if isinstance(old, int) and isinstance(new, int):
            return bool((old & ~read_before) ^ (new & ~read_after))
        return bool((old and not read_before) or (new and not read_after))


def read_spells(comparison: Comparison, columns: SpellColumns) -> None:
    """Prices what changed in each rank of each of the game's spells, and the ranks that it gained."""
    index = comparison.plain.spells
    for name in index.rows:
        ids = next(filter(None, (spell_ids(index.rows[row]) for row in reversed(index.lineage(name)))), [])
        if not ids:
            continue
        for rank in range(1, index.ranks(name) + 1):
            pairs = [columns.pair(id_) for id_ in _related(comparison, name, ids[min(rank, len(ids)) - 1])]
            if any(before.columns != after.columns for before, after in pairs):
                _Rank(comparison, columns, name, rank, pairs).read()
        for id_ in _gained_ranks(comparison, ids) if len(ids) == index.ranks(name) else ():
            comparison.edits.new_ranks.setdefault(name, []).append(id_)
            rank = len(ids) + len(comparison.edits.new_ranks[name])
            chain_row = ("spell_ranks", (ids[0], rank))
            comparison.add(
                f"{name}.rank_{rank}.spell_id", None, id_, [chain_row, *columns.pair(id_).after.rows_behind("")]
            )
            columns.pairs[id_] = Pair(comparison.before.spell(ids[-1]), comparison.after.spell(id_))
            _Rank(comparison, columns, name, rank, [columns.pairs[id_]]).read()


def _related(comparison: Comparison, name: str, spell_id: int) -> list[int]:
    """A rank's own spell, and then those that may hold some of its numbers."""
    pet_auras = comparison.before.rows.table("spell_pet_auras").values()
    ids = [spell_id, *COMPANIONS.get(name, ()), *(whole(row, "aura") for row in pet_auras if row["spell"] == spell_id)]
    triggered = [other for id_ in ids for other in comparison.before.spell(id_).triggered]
    return list(dict.fromkeys(filter(None, (*ids, *triggered))))


def _gained_ranks(comparison: Comparison, ids: list[int]) -> list[int]:
    """The spells that now follow a row's last rank, and that some family learns."""
    chain = list(comparison.after.chain(ids[0]))
    if chain[: len(ids)] != ids or chain == list(comparison.before.chain(ids[0])):
        return []
    after = comparison.after
    learned = {id_ for family in after.records("creaturefamily_dbc").values() for id_ in after.learned(family)}
    gained = chain[len(ids) : MOST_RANKS]
    return gained if all(id_ in learned and after.spell(id_).has_record for id_ in gained) else []


class _Rank:
    """Reads one rank of one row. `pairs` are its own spell, and then the related ones."""

    def __init__(self, comparison: Comparison, columns: SpellColumns, name: str, rank: int, pairs: list[Pair]) -> None:
        self._comparison = comparison
        self._columns = columns
        self._pairs = pairs
        ranks = comparison.plain.ranks(name)
        self._part = f"rank_{rank}" if max(ranks, rank) > 1 else ""
        self._row = comparison.plain.spell(name, min(rank, ranks))
        self._tuned = comparison.catalog.spell(name, min(rank, ranks))
        self._is_new = rank > ranks
        self._is_users = name not in comparison.catalog.game.spells.rows
        is_owners = self._row.kind == "owner_ability" or self._row.category == "owner_command"
        self._fields = [(fields(before, is_owners), fields(after, is_owners)) for before, after in pairs]

    def read(self) -> None:
        row, own = self._row, self._pairs[0]
        if row.kind == "aura":
            ignored = dict.fromkeys(_CASTING_COLUMNS, ALL_BITS)
            self._columns.account(own.after.id, ignored, ignored)
        if own.before.has_record and not own.after.has_record:
            return
        for field in dict.fromkeys([*self._fields[0][1], *_SCRIPTED_AMOUNTS, *row.effects]):
            if sources := self._sources(field):
                self._price(field, sources)
            elif field in Spell.model_fields and row.number(field) != default_of(Spell, field):
                self._flag_if_moved(field)

    def _sources(self, field: str) -> list[_Source]:
        """Each place that gave the field's present value."""
        if field in self._row.effects:
            return self._amount_sources(field)
        if not _acts(self._row, field, self._pairs[0].after.has_record):
            return []
        sources = list(self._field_sources(field))[:1]
        if field in _SCRIPTED_AMOUNTS and field in self._comparison.plain.spells.keys_of(self._row.name):
            return sources + self._amount_sources(field)
        return sources

    def _field_sources(self, field: str) -> Iterator[_Source]:
        present = (self._row.number(field), self._tuned.number(field))
        is_stated = present[0] != default_of(Spell, field)
        for position, (pair, (before, after)) in enumerate(zip(self._pairs, self._fields, strict=True)):
            if field not in after or (position and not is_stated):
                continue
            if self._is_users and not position:  # The user's own row stands for that spell, whatever it says.
                yield _Source(pair, before.get(field, Reading(present[0], {})), after[field])
            elif field in before and any(is_same(before[field].value, value) for value in present):
                yield _Source(pair, before[field], after[field])

    def _amount_sources(self, field: str) -> list[_Source]:
        """The effects of that size: those of the field's own aura type, or else those that no other field claims."""
        scale = 0.001 if field.endswith(("cooldown_s", "cast_s")) else 1
        value = self._row.number(field)
        equal = [
            (pair, amount)
            for pair in self._pairs
            for amount in amounts(pair.before)
            if value and is_same(amount.value * scale, value)
        ]
        named = [(pair, amount) for pair, amount in equal if {field, field.removeprefix("owner_")} & set(amount.keys)]
        exact = [(pair, amount) for pair, amount in named if field in amount.keys]
        unclaimed = [(pair, amount) for pair, amount in equal if self._row.effects.keys().isdisjoint(amount.keys)]
        sources = (_amount_source(pair, amount, scale) for pair, amount in exact or named or unclaimed)
        return [source for source in sources if source]

    def _price(self, field: str, sources: list[_Source]) -> None:
        old, new = sources[0].before.value, sources[0].after.value
        if new is None and old is not None:
            return  # A duration of none may be endless, or no aura at all.
        if not all(is_same(source.after.value, new) for source in sources):
            return  # Which of them the server uses is not known, so their columns stay open.
        for source in sources:
            self._columns.account(source.pair.after.id, source.before.columns, source.after.columns)
        if not is_same(old, new):
            shown_old = None if self._is_new else self._tuned.number(field)
            rows = [row for source in sources for row in source.rows]
            self._comparison.edit(Place(self._row.name, self._part, field), Edit(old, new), shown_old, rows)

    def _flag_if_moved(self, field: str) -> None:
        """A column that another field accounts for may bear on this one too."""
        before, after = (side.get(field) for side in self._fields[0])
        if before and after and not is_same(before.value, after.value) and _acts(self._row, field, has_record=True):
            subject = f"{title(self._row.name)} ({self._pairs[0].after.id})"
            reason = f"its {field} is not simply the server's, which goes from {before.value} to {after.value}"
            self._comparison.flag(subject, reason, _Source(self._pairs[0], before, after).rows)


def _amount_source(pair: Pair, amount: Amount, scale: float) -> _Source | None:
    after = next((each for each in amounts(pair.after) if each.effect == amount.effect), None)
    if after is None:
        return None
    return _Source(pair, Reading(amount.value * scale, amount.columns), Reading(after.value * scale, after.columns))


def _acts(row: Spell, field: str, has_record: bool) -> bool:
    """Whether a field means for this row what its column means to the server."""
    is_owners_command = row.category == "owner_command"
    if field == "owner_gain_pct_base":
        return is_owners_command and row.is_used
    if field in _CASTING:
        is_stated = getattr(row, field) != default_of(Spell, field)
        return (row.is_used or is_stated) and not (is_owners_command and field in _COSTS)
    if field in ("chance_pct", "proc_cooldown_s", "gain"):
        return bool(row.applied_by)
    if field == "duration_s":
        return row.duration_s is not None
    if field == "max_stacks":
        return bool(row.effects or row.ticks)
    if field == "stacks":
        return row.stacks > 1
    if field.endswith("coefficient") and not has_record:
        return row.ticks > 0 if field.startswith("tick") else row.has_hit and not row.weapon_pct
    return row.is_attack
