"""What changed in what each family learns, and the families that are new."""

from collections.abc import Iterable
from typing import Any, get_args

from ...game.pet_rows import Family, Food
from ...game.tuning import Place
from ...inputs.names import folded, title
from .changes import Edit, RowId
from .columns import NAME
from .comparison import Comparison, is_same
from .custom_spells import SOURCE, add_spell, new_name
from .rows import Row, whole
from .spell_changes import SpellColumns
from .spell_fields import ALL_BITS, aura_amounts
from .stock import stock_rows
from .view import EFFECTS, PASSIVE, View
from .watched import SCALING_SPELLS, spell_ids

_TABLE = "creaturefamily_dbc"
_HUNTER_PET = "hunter_pet"
_HUNTER_LINE = 270  # Every hunter's pet learns its scaling from this skill line.
_TREES = ("ferocity", "tenacity", "cunning")
_FOODS: tuple[str, ...] = get_args(get_args(Food)[0])  # In the order of their bits.


def read_families(comparison: Comparison, columns: SpellColumns) -> None:
    """Prices what changed in each family's tree, diet, spells and passives, and adds the new families."""
    before, after = comparison.before.records(_TABLE), comparison.after.records(_TABLE)
    for id_ in sorted(before.keys() | after.keys()):
        _FamilyReader(comparison, columns, id_, before.get(id_), after.get(id_)).read()


class _FamilyReader:
    """Reads one record of CreatureFamily, with the spells of its skill lines."""

    def __init__(
        self, comparison: Comparison, columns: SpellColumns, id_: int, before: Row | None, after: Row | None
    ) -> None:
        self._comparison = comparison
        self._columns = columns
        self._id = id_
        self._before = before or {}
        self._after = after or {}
        self._own_rows = View.record_rows(_TABLE, id_)
        self._knew = comparison.before.learned(self._before)
        self._knows = comparison.after.learned(self._after)
        # A stock family that a server renames keeps its name here.
        first = stock_rows().table("CreatureFamily.dbc").get((id_,)) or before or self._after
        self._written = str(first.get(NAME, ""))
        self._label = f"{self._written or 'Family'} ({id_})"

    def read(self) -> None:
        comparison = self._comparison
        name = self._name_in_the_game()
        if not self._after:
            comparison.flag(self._label, "the family is gone", self._own_rows)
        elif name:
            self._read_known(name)
        elif not self._before:
            self._read_new()
        elif self._knew.keys() != self._knows.keys() or comparison.differing(self._own_rows):
            rows = self._rows_teaching({*self._knew, *self._knows})
            comparison.flag(self._label, "the family is not simulated", rows)

    def _name_in_the_game(self) -> str | None:
        families = self._comparison.catalog.game.families
        if not self._before:
            return None
        aliased = (name for name, row in families.rows.items() if f"family_{self._id}" in row.get("aliases", ()))
        is_stock = (self._id,) in stock_rows().table("CreatureFamily.dbc")
        return next(aliased, families.names.get(folded(self._written)) if is_stock else None)

    def _read_known(self, name: str) -> None:
        comparison = self._comparison
        family, tuned = comparison.plain.any_family(name), comparison.catalog.any_family(name)

        def edit(field: str, value: Any, rows: list[RowId]) -> None:
            comparison.edit(Place(name, "", field), Edit(family.number(field), value), tuned.number(field), rows)

        old, new = _traits(self._before), _traits(self._after)
        for field in (field for field in new if old[field] != new[field]):
            if family.tree and new["tree"]:
                edit(field, new[field], self._own_rows)
            else:
                comparison.flag(self._label, f"its {field} changes, and it is no hunter's pet", self._own_rows)
        for field, listed in self._changed_lists(family, self._knew).items():
            edit(field, listed, self._rows_teaching(self._knew.keys() ^ self._knows.keys()))
        for key, (amount, rows) in self._bonuses(family, self._knew).items():
            edit(key, amount, rows)

    def _read_new(self) -> None:
        comparison = self._comparison
        traits = _traits(self._after)
        if not traits["tree"]:
            comparison.flag(self._label, "is a new family, and no hunter's: its stats come from C++", self._own_rows)
            return
        if _HUNTER_LINE not in (whole(self._after, "skillline_1"), whole(self._after, "skillline_2")):
            reason = f"is a new family without skill line {_HUNTER_LINE}, so it inherits nothing from its owner"
            comparison.flag(self._label, reason, self._own_rows)
            return
        family = comparison.plain.any_family(_HUNTER_PET)
        common = comparison.before.learned({"skillline_1": _HUNTER_LINE})
        row: dict[str, Any] = {"like": _HUNTER_PET, **traits, **self._changed_lists(family, common)}
        # A hunter pet's three bonuses come from its family's own passive, so one without has none.
        bonuses = {key: amount for key, (amount, _) in self._bonuses(None, common).items()}
        own = dict.fromkeys(family.effects, 0) | bonuses
        row |= {key: amount for key, amount in own.items() if amount != family.effects.get(key, 0)}
        name = new_name(comparison, self._written, f"family_{self._id}")
        row |= {"source": SOURCE, "aliases": [f"family_{self._id}"]}
        comparison.edits.new_families[name] = row
        comparison.add(name, None, row, self._rows_teaching(self._knows.keys() - common.keys()))

    def _rows_teaching(self, spells: Iterable[int]) -> list[RowId]:
        taught = (row for id_ in spells for row in (*self._knew.get(id_, ()), *self._knows.get(id_, ())))
        return [*self._own_rows, *taught]

    def _changed_lists(self, family: Family, knew: Iterable[int]) -> dict[str, list[str]]:
        """The family's lists of spells that differ, with what it gained and without what it lost."""
        comparison = self._comparison
        lists = {field: list(getattr(family, field)) for field in ("abilities", "also_knows", "passives")}
        changed = {id_ for id_ in self._knows.keys() ^ set(knew) if not self._is_always_on(id_)}
        # A family that did not learn a spell's new top rank must not be given it unseen.
        changed |= {
            ids[-1] for ids in comparison.edits.new_ranks.values() if set(comparison.after.chain(ids[0])) & set(knew)
        }
        for chain in dict.fromkeys(self._chain(id_) for id_ in sorted(changed)):
            rows = self._rows_teaching(chain)
            learned = [id_ for id_ in chain if id_ in self._knows]
            name = self._spell_name(chain, learned, family, rows)
            if name is None:
                continue
            is_listed = any(name in names for names in lists.values())
            if not learned:
                if not is_listed:
                    comparison.flag(self._label, f"no longer learns {title(name)}, which no list here holds", rows)
                lists = {field: [each for each in names if each != name] for field, names in lists.items()}
            elif self._has_the_ranks(name, learned, rows) and not is_listed:
                self._insert(lists["passives" if self._row_of(name).get("kind") == "passive" else "abilities"], name)
        return {field: names for field, names in lists.items() if names != list(getattr(family, field))}

    def _chain(self, spell_id: int) -> tuple[int, ...]:
        after = self._comparison.after.chain(spell_id)
        return after if len(after) > 1 or spell_id in self._knows else self._comparison.before.chain(spell_id)

    def _is_always_on(self, spell_id: int) -> bool:
        """Whether a spell is a passive of level 0, which `_bonuses` reads."""
        view = self._comparison.after if spell_id in self._knows else self._comparison.before
        spell = view.spell(spell_id)
        is_passive = spell.whole("attributes") & PASSIVE and not spell.whole("spelllevel")
        return bool(is_passive) and str(spell_id) not in self._comparison.plain.spells.names

    def _spell_name(self, chain: tuple[int, ...], learned: list[int], family: Family, rows: list[RowId]) -> str | None:
        """The row of a chain that the family gains or loses. A spell that it gains and the game lacks is added."""
        comparison = self._comparison
        names = (comparison.catalog.game.spells.names.get(str(id_)) for id_ in chain)
        added = (name for name, row in comparison.edits.new_spells.items() if set(spell_ids(row)) & set(chain))
        if name := next(filter(None, (*names, *added)), None):
            return name
        label = comparison.spell_label((learned or chain)[-1])
        spells = [comparison.after.spell(id_) for id_ in learned]
        if not self._knew.keys().isdisjoint(chain) or not learned:
            comparison.flag(self._label, f"learns other ranks, or none, of {label}, which is not simulated", rows)
        elif not all(spell.has_record for spell in spells):
            if "Spell.dbc" not in comparison.after.rows.given_tables:  # Otherwise the server skips it too.
                comparison.flag(self._label, f"learns {label}, which is not known; give Spell.dbc with --server", rows)
        elif ids := [spell.id for spell in spells if spell.whole("spelllevel") > 0]:
            name = add_spell(comparison, self._columns, ids, family.resource)
            if name is None:
                comparison.flag(self._label, f"learns {label}, which is left out", rows)
        return name

    def _row_of(self, name: str) -> Row:
        return self._comparison.edits.new_spells.get(name) or self._comparison.plain.spells.rows[name]

    def _has_the_ranks(self, name: str, learned: list[int], rows: list[RowId]) -> bool:
        """Whether the family learns a spell's top rank. Every family that has a row has all of its ranks."""
        comparison = self._comparison
        ids = [*spell_ids(self._row_of(name)), *comparison.edits.new_ranks.get(name, ())]
        if ids[-1] not in learned or not set(learned) <= set(ids):
            comparison.flag(self._label, f"learns other ranks of {title(name)} than those that are simulated", rows)
            return False
        if len(learned) < len(ids):
            comparison.notes.append(
                f"{self._written} learns {len(learned)} of the {len(ids)} ranks of {title(name)}, "
                "but at lower levels is simulated with the others too."
            )
        return True

    def _insert(self, names: list[str], name: str) -> None:
        """Puts an ability before the focus dumps, or a dump last. The data gives no priority."""
        dumps = [at for at, each in enumerate(names) if self._is_dump(each)]
        names.insert(dumps[0] if dumps and not self._is_dump(name) else len(names), name)

    def _is_dump(self, written: str) -> bool:
        is_new = written in self._comparison.edits.new_spells
        name = written if is_new else self._comparison.plain.row_name(written, "")
        return "focus_dump" in str(self._row_of(name).get("tags", ""))

    def _bonuses(self, family: Family | None, knew: Iterable[int]) -> dict[str, tuple[float, list[RowId]]]:
        """Each effect of the family's passives that has another size, with that size and the rows behind it."""
        comparison = self._comparison
        old, new = set(filter(self._is_always_on, knew)), set(filter(self._is_always_on, self._knows))
        bonuses: dict[str, tuple[float, list[RowId]]] = {}
        for id_ in sorted(old | new):
            pair = self._columns.pair(id_)
            if (id_ in old) == (id_ in new) and pair.before.columns == pair.after.columns:
                continue
            was = _plain_effects(comparison.before, id_) if id_ in old else {}
            now = _plain_effects(comparison.after, id_) if id_ in new else {}
            rows = [*self._rows_teaching([id_]), *pair.after.rows_behind("")]
            if was is None or now is None:
                if (id_ in old) != (id_ in new):
                    verb = "gains" if id_ in new else "loses"
                    comparison.flag(self._label, f"{verb} the passive {comparison.spell_label(id_)}", rows)
                continue
            for key in was.keys() | now.keys():
                present = bonuses[key][0] if key in bonuses else (family.effects.get(key, 0) if family else 0)
                amount = _replaced(key, present, was.get(key, 0), now.get(key, 0))
                bonuses[key] = (amount, [*bonuses.get(key, (0, []))[1], *rows])
            self._account_for(id_)
        own = family.effects if family else {}
        return {key: bonus for key, bonus in sorted(bonuses.items()) if not is_same(bonus[0], own.get(key, 0))}

    def _account_for(self, spell_id: int) -> None:
        before, after = self._columns.pair(spell_id)
        if not before.has_record:
            self._columns.pairs.pop(spell_id, None)
        names = ("effect", "effectaura", "effectmiscvalue", "effectbasepoints", "effectdiesides")
        read = {f"{name}_{index}": ALL_BITS for name in names for index in EFFECTS}
        self._columns.account(after.id, read, read)


def _plain_effects(view: View, spell_id: int) -> dict[str, int] | None:
    """A passive's effects by key, or None if it has one that a family's row cannot hold."""
    spell = view.spell(spell_id)
    known = aura_amounts(spell)
    keys = [key for amount in known for key in amount.keys]
    count = sum(1 for index in EFFECTS if spell.whole(f"effect_{index}"))
    if spell_id in SCALING_SPELLS or len(known) < count or len(set(keys)) < len(keys):
        return None
    return {key: amount.value for amount in known for key in amount.keys}


def _replaced(key: str, present: float, old: float, new: float) -> float:
    """A family's total of an effect, when one passive's part goes from `old` to `new`."""
    adds = key.endswith(("_flat", "crit_pct", "hit_pct"))
    if adds or old <= -100:
        return present - old + new
    return round((100 + present) * (100 + new) / (100 + old) - 100, 6)


def _traits(record: Row) -> dict[str, Any]:
    talent_type = whole(record, "pettalenttype")
    diet = [food for bit, food in enumerate(_FOODS) if whole(record, "petfoodmask") >> bit & 1]
    return {"tree": _TREES[talent_type] if 0 <= talent_type < len(_TREES) else None, "diet": diet}
