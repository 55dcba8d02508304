"""Knobs as the search over a sweep turns them: with round steps, a price, and the rivals that each can reach."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ....reports.common.statistics import Values
from ....scenarios.game.catalog import Catalog
from ....scenarios.game.pet_rows import Family
from ....scenarios.game.relative import BASE_AMOUNTS, GROUPS, as_relative, factor_of
from ....scenarios.game.tuning import family_fields, locate_tuning
from ....scenarios.inputs.fields import validated
from ....scenarios.sweeps.schema import Range
from ....scenarios.sweeps.values import canonical, last_part
from ...tidying import whole_if_possible
from ..keys import TUNING, Keys, current_value, full_keys, group_numbers, written_value
from ..knobs import EACH_FAMILY, family_settings, is_relative, other_end, rank_values, read_knob
from ..trials import Study
from .field import Field

_FACTORS = Range(low=0.1, high=4)
_FACTOR_STEPS = (0.1, 0.05, 0.01)
_PERCENT_STEPS = (1, 0.5, 0.1)
# The size of an edit is counted in points of a percentage bonus. Doubling any other number counts as this many.
_SIZE_OF_DOUBLING = 25
_FRACTION_OF_A_BONUS = 4  # It is this much uglier than another fine number, as SQL cannot hold it.
_BONUSES = ("physical_damage_pct", "damage_pct")
_SHARED_CATEGORIES = ("focus_dump", "common")


class Lever(NamedTuple):
    keys: tuple[str, ...]  # One, or both ends of a range of damage, which move together.
    low: float
    high: float
    start: float
    is_factor: bool
    steps: tuple[float, ...]  # Its round numbers are multiples of these, the roundest first.
    size_per_unit: float
    rivals: tuple[int, ...] = ()  # Those whose figures it may change.
    inherits: tuple[str, ...] = ()  # The keys whose value it takes, for as long as it has none of its own.

    @property
    def key(self) -> str:
        return self.keys[0]

    @property
    def is_stepped(self) -> bool:
        """Whether its effect comes in jumps: base amounts are whole numbers, and small at low ranks."""
        return last_part(self.key) == BASE_AMOUNTS

    @property
    def is_bonus(self) -> bool:
        """Whether it is a percentage, which Spell.dbc holds as a whole number."""
        return self.key.endswith("_pct") and not self.is_factor

    def ugliness(self, value: float) -> int:
        """0 for a value that is as round as can be, and more for each finer step that it needs."""
        finer = sum(not math.isclose(value / step, round(value / step), abs_tol=1e-6) for step in self.steps)
        return 0 if value == self.start else finer * (_FRACTION_OF_A_BONUS if self.is_bonus else 1)

    def rounded(self, value: float) -> float:
        """The nearest value that it can be set to."""
        if math.isclose(value, self.start, abs_tol=1e-7):
            return self.start
        return min(max(round(round(value / self.steps[-1]) * self.steps[-1], 10), self.low), self.high)

    def around(self, value: float) -> list[float]:
        """Other values that are worth a trial: the start, the round ones near `value`, and the lowest."""
        step = self.steps[0]
        near = [self.rounded(step * (round(value / step) + offset)) for offset in (1, -1, 2, -2, 5, -5)]
        return [other for other in dict.fromkeys([self.start, *near, self.low]) if other != value]

    def written(self, value: float) -> float | str:
        """A value as a scenario takes it."""
        return as_relative(value) if self.is_factor else whole_if_possible(float(value))


def settings_at(levers: Sequence[Lever], values: Values, rival: int | None = None) -> dict[str, Any]:
    """The overrides for these values: all of them, or those that can reach one rival."""
    turned = list(zip(levers, values, strict=True))
    moved = {lever.key for lever, value in turned if value != lever.start}
    return {
        key: lever.written(value)
        for lever, value in turned
        if (rival is None or rival in lever.rivals) and not moved.isdisjoint((lever.key, *lever.inherits))
        for key in lever.keys
    }


def read_levers(study: Study, field: Field, knobs: Keys | None) -> list[Lever]:
    """The knobs that were asked for, or else each family's damage bonus and its specials' amounts and coefficients."""
    setup = study.pet_setup({})
    catalog = setup.catalog if setup else None
    families = list(dict.fromkeys(family for rival in field.solved if (family := field.families[rival])))
    spans: dict[str, Any] = {}
    if knobs:
        for key, span in full_keys(knobs, study, "knobs").items():
            if EACH_FAMILY in key and not families:
                raise study.error(key, "stands for one knob for each family; give --families too.")
            spans |= dict.fromkeys([key.replace(EACH_FAMILY, family) for family in families] or [key], span)
    elif catalog:
        spans = dict.fromkeys(f"{TUNING}{key}" for key in _usual_keys(catalog, field, families))
    if not spans:
        raise study.error("knobs", "cannot be chosen for this scenario; name some with --knob.")
    swept = {canonical(key) for cell in (*field.points.settings, *field.points.rival_settings) for key in cell}
    if clash := sorted(swept & spans.keys()):
        raise study.error(clash[0], "is both swept and a knob; remove it from one.")

    levers = []
    for key in spans:
        if last_part(key) not in ("max", "tick_max") or other_end(key) not in spans:
            levers.append(_with_reach(_lever(study, catalog, key, spans, field), catalog, field))
    return levers


def one_rank_knob(study: Study, field: Field, point: int, rival: int) -> str | None:
    """A knob for the rank of a special that a rival has at one point, if it has another rank at some other point."""
    setups = [study.pet_setup(field.points.cell(each, rival)) for each in range(len(field.points.labels))]
    if (setup := setups[point]) is None:
        return None
    catalog = setup.catalog
    levels = {each.scenario.pet.level for each in setups if each}
    for key in _usual_keys(catalog, field, [setup.pet.family.name]):
        name, _, group = key.rpartition(".")
        if group in GROUPS and (spell := catalog.spell_at(name, setup.scenario.pet.level)):
            others = (catalog.spell_at(name, level) for level in levels)
            if any(other is None or other.rank != spell.rank for other in others):
                return f"{name}.rank_{spell.rank}.{group}"
    return None


def _usual_keys(catalog: Catalog, field: Field, solved: Sequence[str]) -> Iterator[str]:
    """A special that an unsolved family also uses is left alone, as tuning it would move that family too."""
    others = {*catalog.game.families.rows, *filter(None, field.families)}.difference(solved)
    taken = {spell for family in others for spell in _spells_of(catalog, catalog.any_family(family))}
    for family in solved:
        bonuses = [bonus for bonus in _BONUSES if bonus in family_fields(catalog.families, family)]
        yield from (f"{family}.{bonus}" for bonus in bonuses[:1])
        for name in _spells_of(catalog, catalog.any_family(family)):
            spell = catalog.spell(name, catalog.ranks(name))
            if name not in taken and spell.category not in _SHARED_CATEGORIES:
                yield from (f"{name}.{group}" for group in GROUPS if group_numbers(spell, group))


def _spells_of(catalog: Catalog, family: Family) -> list[str]:
    """The family's abilities and passives, and the spells that come with them."""
    names = [catalog.spell_name(name, family.name) for name in (*family.abilities, *family.passives)]
    return names + [catalog.spell_name(more, name) for name in names for more in catalog.spell(name, 1).brings]


def _lever(study: Study, catalog: Catalog | None, key: str, spans: dict[str, Any], field: Field) -> Lever:
    family = next((name for name in field.families if name and key.startswith(f"{TUNING}{name}.")), None)
    span = spans[key]
    other = other_end(key)
    keys = (key, other) if other in spans else (key,)
    ranks = rank_values(catalog, key)
    is_unknown = catalog is None and span is None and written_value(study, key) is None and key.startswith(TUNING)
    if is_relative(key, span) or is_unknown or len(keys) > 1 or len(set(ranks)) > 1:
        return _factor_lever(study, catalog, keys, spans)

    knob = read_knob(study, key, span, family)
    current = current_value(study, key, family_settings(family))
    if current != knob.start:
        has = "no value in the scenario" if current is None else f"the value {current:g}, outside its range"
        raise study.error(key, f"has {has}; give it one to start from, or a range that holds it.")
    usual = abs(knob.start) or (knob.high - knob.low) / 5
    digit = 10.0 ** (math.floor(math.log10(usual)) - 1)
    is_percent = key.endswith("_pct")
    steps = _PERCENT_STEPS if is_percent else (digit, digit / 2, digit / 10, digit / 100)
    return Lever(
        keys=keys,
        low=knob.low,
        high=knob.high,
        start=knob.start,
        is_factor=False,
        steps=(tuple(step for step in steps if step >= 1) or (1,)) if knob.decimals == 0 else steps,
        size_per_unit=1 if is_percent else _SIZE_OF_DOUBLING / usual,
    )


def _factor_lever(study: Study, catalog: Catalog | None, keys: tuple[str, ...], spans: dict[str, Any]) -> Lever:
    """A lever that multiplies every rank's own value, so that the ranks keep their proportions."""
    starts = {factor_of(written_value(study, key), key) for key in keys}
    start = next(iter(starts)) or 1.0
    study.model(dict.fromkeys(keys, as_relative(start)))  # Explains an unknown key.
    for key in keys:
        setup = study.pet_setup({key: as_relative(start)}) if last_part(key) not in GROUPS else None
        if len(starts) > 1 or (setup and rank_values(setup.catalog, key) != rank_values(catalog, key)):
            raise study.error(key, f"is tuned here, so it cannot be scaled; use the spell's {BASE_AMOUNTS}.")
    ranges = [_factor_range(catalog, key, spans[key], start) for key in keys]
    low = max(span.low for span in ranges)
    high = min(span.high for span in ranges)
    if len(keys) == 1 and (other_key := other_end(keys[0])):  # A lone end of a range stops at the other.
        pairs = zip(rank_values(catalog, keys[0]), rank_values(catalog, other_key), strict=True)
        limits = [start * other / own for own, other in pairs if own]
        if keys[0].endswith("min"):
            high = min([high, *(max(math.floor(100 * limit) / 100, start) for limit in limits)])
        else:
            low = max([low, *(min(math.ceil(100 * limit) / 100, start) for limit in limits)])
    if not low <= start <= high:
        raise study.error(keys[0], "has a value outside its range; give a range that holds it.")
    return Lever(
        keys=keys, low=low, high=high, start=start, is_factor=True, steps=_FACTOR_STEPS, size_per_unit=_SIZE_OF_DOUBLING
    )


def _factor_range(catalog: Catalog | None, key: str, span: Any, start: float) -> Range:
    """A knob's range as factors. One that is written in plain numbers is that of the highest rank."""
    if span is None:
        return Range(low=min(_FACTORS.low, start), high=max(_FACTORS.high, start))
    if is_relative(key, span):
        ends = span.split(":") if isinstance(span, str) else span
        return validated(Range, [str(end).strip().removeprefix("*") for end in ends], key)
    ends = validated(Range, span, key)
    own = max(rank_values(catalog, key)[-1:], default=0) / start or 1
    return Range(low=math.ceil(100 * ends.low / own) / 100, high=math.floor(100 * ends.high / own) / 100)


def _with_reach(lever: Lever, catalog: Catalog | None, field: Field) -> Lever:
    """Finds the rivals that a lever can reach, so that no other is simulated again when it moves."""
    everyone = tuple(range(len(field.families)))
    if catalog is None or not lever.key.startswith(TUNING):
        return lever._replace(rivals=everyone)
    row, _, stat = locate_tuning(catalog.spells, catalog.families, lever.key.removeprefix(TUNING))
    families = [catalog.any_family(str(name)) for name in field.families]
    if row in catalog.families.rows:
        rivals = tuple(rival for rival in everyone if row in catalog.families.lineage(families[rival].name))
        ancestors = catalog.families.lineage(row)[:-1]
        return lever._replace(rivals=rivals, inherits=tuple(f"{TUNING}{name}.{stat}" for name in ancestors))
    if row not in catalog.spells.rows or catalog.spell(row, 1).category != "family_special":
        return lever._replace(rivals=everyone)
    knows = [[catalog.spells.lineage(spell) for spell in _spells_of(catalog, family)] for family in families]
    return lever._replace(rivals=tuple(rival for rival in everyone if any(row in spells for spells in knows[rival])))
