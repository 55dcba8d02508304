"""From one spell of the server's to the fields and effects of the game's rows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ....kernels.vocabulary import MAX_TARGETS
from .stock import SCHOOLS
from .view import EFFECTS, SCHOOL_DAMAGE, WEAPON_PERCENTAGE, WEAPON_PLUS_FLAT, ServerSpell

ALL_BITS = -1
AURA_EFFECTS = (6, 27, 35, 65, 119, 143)
PERIODIC_DAMAGE = 3
THE_CASTER = 1
THE_ENEMY = 6

_GIVES_POWER = 30
_ALL_IN_AN_AREA = 30  # As the bundled rows put it.
_BLEED = 15
_TABLES = {0: "none", 1: "spell", 2: "melee"}
_STATS = ("strength", "agility", "stamina", "intellect")
_EVERY_SCHOOL = 127
_SCHOOL_PREFIXES = {_EVERY_SCHOOL: "", 1: "physical_", 126: "magic_"}
_AURA_KEYS = {
    **dict.fromkeys((57, 71), "spell_crit_pct"),
    **dict.fromkeys((9, 138, 192), "melee_haste_pct"),
    **dict.fromkeys((65, 216), "cast_speed_pct"),
    31: "move_speed_pct",
    52: "melee_crit_pct",
    54: "melee_hit_pct",
    55: "spell_hit_pct",
    99: "attack_power_flat",
    110: "regeneration_pct",
    124: "owner_attack_power_flat",
    133: "health_pct",
    166: "attack_power_pct",
    167: "owner_attack_power_pct",
    179: "spell_crit_taken_pct",
    186: "spell_hit_taken_pct",
    197: "crit_taken_pct",
    290: "crit_pct",
}
# Auras that have a key only with one misc value.
_NARROW_AURA_KEYS = {
    (101, 1): "armor_pct",
    (142, 1): "armor_pct",
    (13, 126): "spell_power_flat",
    (255, _BLEED): "bleed_damage_taken_pct",
}


class Reading(NamedTuple):
    """A value, and the bits of each column that it accounts for."""

    value: Any
    columns: dict[str, int]


class Amount(NamedTuple):
    """The size of one effect."""

    effect: int  # From 1 to 3.
    keys: tuple[str, ...]  # The effects of the game that its aura stands for. None, for a script or a modifier.
    value: int

    @property
    def columns(self) -> dict[str, int]:
        return _every_bit(f"effectbasepoints_{self.effect}", f"effectdiesides_{self.effect}")


def fields(spell: ServerSpell, is_owners: bool = False) -> dict[str, Reading]:
    """Each field of `Spell` that the server's data gives. With no record, only its tables' rows are read."""
    read = dict([*_coefficients(spell), *_from_tables(spell, is_owners)])
    if spell.has_record:
        read |= dict([*_casting(spell), *_hit(spell), *_ticks(spell), *_attack(spell), *_aura(spell)])
    return read


def amounts(spell: ServerSpell) -> list[Amount]:
    """The effects that have a fixed size, other than damage."""
    found = []
    for index in EFFECTS:
        effect, aura = spell.whole(f"effect_{index}"), spell.whole(f"effectaura_{index}")
        low, high = effect_range(spell, index)
        is_damage = effect in (SCHOOL_DAMAGE, WEAPON_PERCENTAGE, *WEAPON_PLUS_FLAT) or aura == PERIODIC_DAMAGE
        if effect and not is_damage and low == high:
            keys = _aura_keys(aura, spell.whole(f"effectmiscvalue_{index}")) if effect in AURA_EFFECTS else ()
            found.append(Amount(effect=index, keys=("gain",) if effect == _GIVES_POWER else keys, value=low))
    return found


def aura_amounts(spell: ServerSpell) -> list[Amount]:
    """Those of `amounts` that are auras for which the game has a key."""
    return [amount for amount in amounts(spell) if amount.keys and amount.keys != ("gain",)]


def _aura_keys(aura: int, misc: int) -> tuple[str, ...]:
    if aura in (79, 87) and misc in _SCHOOL_PREFIXES:
        return (_SCHOOL_PREFIXES[misc] + ("damage_pct" if aura == 79 else "damage_taken_pct"),)
    if aura in (29, 137):
        stats = _STATS if misc == -1 else _STATS[misc : misc + 1]
        return tuple(f"{stat}_{'flat' if aura == 29 else 'pct'}" for stat in stats)
    key = _NARROW_AURA_KEYS.get((aura, misc)) or _AURA_KEYS.get(aura)
    return (key,) if key else ()


def _every_bit(*columns: str) -> dict[str, int]:
    return dict.fromkeys(columns, ALL_BITS)


def effect_range(spell: ServerSpell, index: int) -> tuple[int, int]:
    """`SpellEffectInfo::CalcValue`: base points 117 with 51 sides is 118 to 168."""
    base, sides = spell.whole(f"effectbasepoints_{index}"), spell.whole(f"effectdiesides_{index}")
    return (base + min(1, sides), base + max(1, sides)) if sides else (base, base)


def _effect_columns(spell: ServerSpell, index: int | None) -> dict[str, int]:
    """The columns that say what a damage effect is and how large."""
    if index is None:
        return {}
    names = ["effect", "effectbasepoints", "effectdiesides", "effectbonusmultiplier"]
    if spell.whole(f"implicittargeta_{index}") == THE_ENEMY:
        names.append("implicittargeta")
    return _every_bit(*(f"{name}_{index}" for name in names))


def _hit_index(spell: ServerSpell) -> int | None:
    return next(iter(spell.effects_of_type(SCHOOL_DAMAGE)), None)


def dot_index(spell: ServerSpell) -> int | None:
    auras = spell.effects_of_type(*AURA_EFFECTS)
    return next((index for index in auras if spell.whole(f"effectaura_{index}") == PERIODIC_DAMAGE), None)


def _coefficients(spell: ServerSpell) -> Iterator[tuple[str, Reading]]:
    """`Unit::SpellDamageBonusDone`. With no row, attack power adds nothing and spell power has the client's share."""
    parts = (
        ("", _hit_index(spell), "ap_bonus", "direct_bonus"),
        ("tick_", dot_index(spell), "ap_dot_bonus", "dot_bonus"),
    )
    for prefix, index, ap_column, sp_column in parts:
        ap_share, sp_share = max(spell.number(ap_column), 0), spell.number(sp_column)
        if spell.has_record and index is None:
            ap_share = sp_share = 0
        elif not spell.whole("has_bonus_row") and spell.whole("defensetype"):
            sp_share = spell.number(f"effectbonusmultiplier_{index}")
        yield f"{prefix}ap_coefficient", Reading(ap_share, _every_bit(ap_column, "has_bonus_row"))
        yield f"{prefix}sp_coefficient", Reading(sp_share, _every_bit(sp_column, f"effectbonusmultiplier_{index}"))


def _from_tables(spell: ServerSpell, is_owners: bool) -> Iterator[tuple[str, Reading]]:
    own_ms, shared_ms = spell.whole("recoverytime"), spell.whole("categoryrecoverytime")
    # `Creature::AddSpellCooldown`: for a pet a category's time wins, even if it is shorter. An owner waits for both.
    pets_ms = shared_ms if shared_ms and spell.whole("category") else own_ms
    cooldown_ms = max(own_ms, shared_ms) if is_owners else pets_ms
    yield "cooldown_s", Reading(cooldown_ms / 1000, _every_bit("recoverytime", "categoryrecoverytime"))
    yield "hit_ignores_armor", _bit(spell, "custom_attributes", 0x8000)
    if spell.number("procchance") or not spell.has_record:
        yield "chance_pct", Reading(min(spell.number("procchance"), 100) or 100, _every_bit("procchance"))
    yield "proc_cooldown_s", Reading(spell.whole("proc_cooldown") / 1000, _every_bit("proc_cooldown"))


def _bit(spell: ServerSpell, column: str, bit: int, means: bool = True) -> Reading:
    return Reading(bool(spell.whole(column) & bit) == means, {column: bit})


def _casting(spell: ServerSpell) -> Iterator[tuple[str, Reading]]:
    yield "level", Reading(max(spell.whole("spelllevel"), 1), _every_bit("spelllevel"))
    yield "cost", Reading(spell.whole("manacost"), _every_bit("manacost"))
    if not spell.whole("powertype"):
        yield "cost_pct_base", Reading(spell.whole("manacostpct"), _every_bit("manacostpct"))
        yield "owner_gain_pct_base", Reading(-spell.whole("manacostpct"), _every_bit("manacostpct"))
    yield "cast_s", Reading(spell.whole("castingtime_ms") / 1000, _every_bit("castingtime_ms"))
    has_cooldown = spell.whole("recoverytime") or spell.whole("categoryrecoverytime")
    gcd_ms = spell.whole("startrecoverytime") or (0 if has_cooldown else 1000)  # `Spell::TriggerGlobalCooldown`.
    common = _every_bit("startrecoverycategory") if spell.whole("startrecoverycategory") == 133 else {}
    yield "gcd_s", Reading(gcd_ms / 1000, _every_bit("startrecoverytime") | common)
    yield "autocast", _bit(spell, "attributesex", 0x20000, means=False)


def _hit(spell: ServerSpell) -> Iterator[tuple[str, Reading]]:
    index = _hit_index(spell)
    low, high = (0, 0) if index is None else effect_range(spell, index)
    yield "min", Reading(low, _effect_columns(spell, index))
    yield "max", Reading(high, _effect_columns(spell, index))

    growth = spell.number(f"effectrealpointsperlevel_{index}")
    others_grow = any(spell.number(f"effectrealpointsperlevel_{other}") for other in EFFECTS if other != index)
    levels = {} if others_grow else _every_bit("baselevel", "maxlevel")
    yield "per_level", Reading(growth, _every_bit(f"effectrealpointsperlevel_{index}"))
    yield "per_level_from", Reading(max(spell.whole("baselevel"), spell.whole("spelllevel")) if growth else 0, levels)
    yield "max_level", Reading(spell.whole("maxlevel") if growth else 0, levels)

    flat = next(iter(spell.effects_of_type(*WEAPON_PLUS_FLAT)), None)
    share = next(iter(spell.effects_of_type(WEAPON_PERCENTAGE)), None)
    weapon_pct = effect_range(spell, share)[0] if share else (100 if flat else 0)
    yield "weapon_flat", Reading(sum(effect_range(spell, flat)) / 2 if flat else 0, _effect_columns(spell, flat))
    yield "weapon_pct", Reading(weapon_pct, _effect_columns(spell, share))

    aimed = index or flat or share or dot_index(spell)
    if spell.whole(f"effectradiusindex_{aimed}"):
        targets = min(spell.whole("maxtargets") or _ALL_IN_AN_AREA, MAX_TARGETS)
        yield "max_targets", Reading(targets, _every_bit("maxtargets"))
    else:
        chained = f"effectchaintargets_{aimed}"
        yield "max_targets", Reading(max(spell.whole(chained), 1), _every_bit(chained))


def _ticks(spell: ServerSpell) -> Iterator[tuple[str, Reading]]:
    index = dot_index(spell)
    if index is None:
        nothing = {"ticks": 0, "tick_min": 0, "tick_max": 0, "tick_interval_s": 3, "bleed": False}
        yield from ((field, Reading(value, {})) for field, value in nothing.items())
        return
    period = f"effectauraperiod_{index}"
    period_ms = spell.whole(period) or 1000
    low, high = effect_range(spell, index)
    columns = _effect_columns(spell, index) | _every_bit(f"effectaura_{index}")
    yield "ticks", Reading(spell.whole("duration_ms") // period_ms, _every_bit("duration_ms", period))
    yield "tick_interval_s", Reading(period_ms / 1000, _every_bit(period))
    yield "tick_min", Reading(low, columns)
    yield "tick_max", Reading(high, columns)
    bleeds = [column for column in ("mechanic", f"effectmechanic_{index}") if spell.whole(column) == _BLEED]
    yield "bleed", Reading(bool(bleeds), _every_bit(*bleeds))


def _attack(spell: ServerSpell) -> Iterator[tuple[str, Reading]]:
    schools = [school for bit, school in enumerate(SCHOOLS) if spell.whole("schoolmask") >> bit & 1]
    if len(schools) == 1:
        yield "school", Reading(schools[0], _every_bit("schoolmask"))
    table = _TABLES.get(spell.whole("defensetype"))
    if table:
        yield "table", Reading(table, _every_bit("defensetype"))
    yield "unavoidable", _bit(spell, "attributes", 0x200000)
    can_crit = _bit(spell, "attributesex2", 0x20000000, means=False)
    is_physical_magic = table == "spell" and schools == ["physical"]
    yield "can_crit", can_crit._replace(value=can_crit.value and not is_physical_magic)


def _aura(spell: ServerSpell) -> Iterator[tuple[str, Reading]]:
    duration_ms = spell.whole("duration_ms")
    yield "duration_s", Reading(duration_ms / 1000 if duration_ms > 0 else None, _every_bit("duration_ms"))
    stacks = Reading(max(spell.whole("cumulativeaura"), 1), _every_bit("cumulativeaura"))
    yield "max_stacks", stacks
    yield "stacks", stacks
