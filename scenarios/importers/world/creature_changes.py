"""What changed in pets' base stats, swings and summons, and in the target's armor."""

from collections.abc import Iterator

from ...game.catalog import Catalog
from ...game.combat import BOSS_LEVEL
from ...game.database import STOCK_TOP_LEVEL
from ...game.pet_rows import Family
from ...game.tuning import Place
from ...inputs.fields import HIGHEST_LEVEL
from ...inputs.names import title
from .changes import Edit, RowId
from .columns import LEVEL_STATS, TEMPLATE_COLUMNS, WEAPON_FROM_THE_TABLE
from .comparison import Comparison, is_same, moved
from .rows import CONF, Key, Row, Rows, number, whole
from .spell_changes import SpellColumns
from .spell_fields import fields
from .stock import SCHOOLS
from .watched import HUNTER_PETS, PETS, creature_label

_LEVELS = "pet_levelstats"
_TEMPLATES = "creature_template"
# `Guardian::InitStatsForLevel` gives the usual swing time in place of a shorter one, and to all that a hunter summons.
_LEAST_SWING_MS = 1000
_USUAL_SWING_S = 2


def creature_families(catalog: Catalog) -> Iterator[Family]:
    """Each family that stands for a creature entry. The hunter's are one, `hunter_pet`."""
    for name, row in catalog.families.rows.items():
        family = catalog.any_family(name)
        if family.creature_entry and (family.creature_entry != HUNTER_PETS or row.get("creature_entry")):
            yield family


def read_creatures(comparison: Comparison, columns: SpellColumns) -> None:
    """Prices what changed in base stats, templates, summoning spells and the target's armor."""
    families = list(creature_families(comparison.plain))
    entries = {int(key[0]) for key, _, _ in comparison.changed_rows(_LEVELS)}
    if _top_level(comparison.before.rows) != _top_level(comparison.after.rows):
        entries |= {family.creature_entry for family in families}
    for entry in sorted(entries):
        _read_levels(comparison, entry, [family for family in families if family.creature_entry == entry])
    for key, before, after in comparison.changed_rows(_TEMPLATES):
        _read_template(comparison, key, before, after, [each for each in families if each.creature_entry == key[0]])
    for family in families:
        _read_summons(comparison, columns, family)
    _read_armor(comparison)


def _top_level(rows: Rows) -> int:
    """MaxPlayerLevel, or without a configuration the highest level that has stats."""
    stated = whole(rows.table(CONF).get(("MaxPlayerLevel",), {}), "value")
    return min(stated or max((int(level) for _, level in rows.table(_LEVELS)), default=1), HIGHEST_LEVEL)


def _rows_by_level(rows: Rows, entry: int) -> dict[int, Key]:
    """`ObjectMgr::LoadPetLevelInfo`: a level that has no row, or no health, copies the one below."""
    found: dict[int, Key] = {}
    for level in range(1, max(_top_level(rows), STOCK_TOP_LEVEL) + 1):
        if whole(rows.table(_LEVELS).get((entry, level), {}), "hp"):
            found[level] = (entry, level)
        elif level - 1 in found:
            found[level] = found[level - 1]
    return found


def _stats(rows: Rows, key: Key) -> dict[str, float]:
    stats = {stat: number(rows.table(_LEVELS)[key], column) for column, stat in LEVEL_STATS.items()}
    low, high = sorted((stats.pop("weapon_min"), stats.pop("weapon_max")))  # `Unit::CalculateDamage` swaps them.
    return stats | ({"weapon_min": low, "weapon_max": high} if key[0] in WEAPON_FROM_THE_TABLE else {})


def _read_levels(comparison: Comparison, entry: int, families: list[Family]) -> None:
    before, after = comparison.before.rows, comparison.after.rows
    every: list[RowId] = [(_LEVELS, (entry, level)) for level in range(1, HIGHEST_LEVEL + 1)]
    was = _rows_by_level(before, entry)
    now = _rows_by_level(after, entry)
    if 1 not in now and any(key in after.table(_LEVELS) for _, key in every):
        reason = "has no pet_levelstats row with health at level 1, which stops the server"
        comparison.invalid.append(comparison.finding(creature_label(entry), reason, every))
    elif was and not now:
        comparison.flag(creature_label(entry), "is left with no base stats, and takes the core's defaults", every)
    elif not families:
        comparison.flag(creature_label(entry), "its base stats change, and it is not simulated", every)
    else:
        for family in families:
            for level, key in now.items():
                # A level may be a copy of a lower one, on either side, so every row from that one up bears on it.
                lowest = int(min(key[1], was.get(level, key)[1]))
                rows = [*every[lowest - 1 : level], (CONF, ("MaxPlayerLevel",))]
                old = _stats(before, was[level]) if level in was else None
                _read_level(comparison, family, level, old, _stats(after, key), rows)


def _read_level(
    comparison: Comparison,
    family: Family,
    level: int,
    old: dict[str, float] | None,
    new: dict[str, float],
    rows: list[RowId],
) -> None:
    plain = comparison.plain
    if old == new:
        return
    if not plain.has_level_stats(family, level):
        if level > STOCK_TOP_LEVEL:
            _add_level(comparison, family, level, new, rows)
        return  # A pet is not summoned below its first level.
    present = comparison.catalog.level_stats(comparison.catalog.any_family(family.name), level, "").model_dump()
    old = old or plain.level_stats(family, level, "").model_dump()
    stats = [stat for stat in new if new[stat] != old[stat] and (stat != "mana" or family.resource == "mana")]
    if "weapon_min" in stats or "weapon_max" in stats:  # Neither bound holds without the other.
        stats = list(dict.fromkeys([*stats, "weapon_min", "weapon_max"]))
    for stat in stats:
        comparison.edit(Place(family.name, f"level_{level}", stat), Edit(old[stat], new[stat]), present[stat], rows)


def _add_level(comparison: Comparison, family: Family, level: int, stats: dict[str, float], rows: list[RowId]) -> None:
    if family.creature_entry == HUNTER_PETS:
        stats = stats | {"weapon_min": level - level // 4, "weapon_max": level + level // 4}
    if "weapon_min" in stats:  # Any other pet keeps its top level, and is refused above it.
        comparison.edits.new_levels.setdefault(family.name, {})[level] = stats
        comparison.add(f"{family.name}.level_{level}", None, stats, rows)


def _read_template(
    comparison: Comparison, key: Key, before: Row | None, after: Row | None, families: list[Family]
) -> None:
    entry = int(key[0])
    rows = [(_TEMPLATES, key)]
    if entry == HUNTER_PETS:
        return
    # Against the few columns that are known of the stock table, the others of a whole one say nothing.
    is_first_sight = _TEMPLATES in comparison.after.rows.given_tables - comparison.before.rows.given_tables
    if after is None or before is None:
        if not is_first_sight:
            comparison.flag(creature_label(entry), f"its template is {'gone' if after is None else 'new'}", rows)
        return
    known = [column for column in TEMPLATE_COLUMNS if not is_first_sight or (column in before and column in after)]
    columns = [column for column in known if (before.get(column) or 0) != (after.get(column) or 0)]
    priced = _swing_fields(after)
    for family in families:
        tuned = comparison.catalog.any_family(family.name)
        for field, new in (priced[column] for column in columns if column in priced):
            old = getattr(family, field)
            is_fixed = field == "swing_s" and family.owner_class == "hunter"
            if not is_fixed and not is_same(old, new):
                comparison.edit(Place(family.name, "", field), Edit(old, new), getattr(tuned, field), rows)
    if rest := [column for column in columns if column not in priced or not families]:
        comparison.flag(creature_label(entry), f"no key stands for {moved(before, after, rest)}", rows)


def _swing_fields(template: Row) -> dict[str, tuple[str, float | str]]:
    """By column of a creature's template, the field of its family that the column gives, and its value."""
    swing_ms = whole(template, "baseattacktime")
    swing_s = swing_ms / 1000 if swing_ms >= _LEAST_SWING_MS else _USUAL_SWING_S
    priced: dict[str, tuple[str, float | str]] = {"baseattacktime": ("swing_s", swing_s)}
    if (school := whole(template, "dmgschool")) in range(len(SCHOOLS)):
        priced["dmgschool"] = ("swing_school", SCHOOLS[school])
    return priced


def _read_summons(comparison: Comparison, columns: SpellColumns, family: Family) -> None:
    """How long a summon lasts and how soon it returns are the duration and cooldown of the owner's spell."""
    if family.creature_entry not in PETS:
        return
    for spell_id in PETS[family.creature_entry].summoned_by:
        pair = columns.pair(spell_id)
        if pair.before.columns == pair.after.columns or not pair.after.has_record:
            continue
        before, after = (fields(spell, is_owners=True) for spell in pair)
        for field, read in (("lasts_s", "duration_s"), ("returns_s", "cooldown_s")):
            old, new = before.get(read), after[read]
            if old is None or is_same(old.value, new.value) or getattr(family, field) is None:
                continue
            rows = [row for column in new.columns for spell in pair for row in spell.rows_behind(column)]
            if new.value and is_same(old.value, getattr(family, field)):
                columns.account(spell_id, old.columns, new.columns)
                present = getattr(comparison.catalog.any_family(family.name), field)
                comparison.edit(Place(family.name, "", field), Edit(old.value, new.value), present, rows)
            else:
                comparison.flag(title(family.name), f"its {field} is not simply the {read} of spell {spell_id}", rows)


def _read_armor(comparison: Comparison) -> None:
    table = "creature_classlevelstats"
    others = []
    for key, before, after in comparison.changed_rows(table):
        old, new = (whole(row or {}, "basearmor") for row in (before, after))
        if old != new and key[0] == BOSS_LEVEL and after:
            present = comparison.catalog.rules.boss_armor
            comparison.edit(Place("rules", "", "boss_armor"), Edit(old, new), present, [(table, key)])
        elif old != new:
            others.append(key)
    if others:
        levels = sorted(int(key[0]) for key in others)
        subject = f"Targets of level {levels[0]}" + (f" to {levels[-1]}" if len(levels) > 1 else "")
        comparison.flag(subject, "their armor changes; set target.armor", [(table, key) for key in others])
