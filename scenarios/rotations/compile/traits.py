"""A unit's stats and resources, and the auras that change them."""

import math
from collections.abc import Iterator

from ....kernels.skirmish import vocabulary as s
from ...game.class_rows.effects import TRAITS, Effect
from ...game.class_rows.words import SCHOOLS
from ...game.conditions import ALWAYS, NEVER
from ...game.rules import Rules
from ...inputs.notes import Kind
from ...skirmish import specs
from ...skirmish.names import conditional_aura
from ..character import SourcedEffect
from ..stats import changes_of, conversions
from .measures import ConditionWriter, holds, stacks
from .modifiers import party_aura
from .roster import ENEMIES, Member, Roster

WATCH_S = 1.0
RUNES = ("blood_runes", "frost_runes", "unholy_runes")
MOST_COMBO_POINTS = 5
SPENT_MANA = "spent_mana"
MARKED_POWER = "ranged_attack_power_taken"  # Hunter's Mark's. It adds to shots, and a pet inherits none of it.

Change = tuple[str, bool, float]  # A stat, whether it is scaled, and by how much.

_KINDS = ("melee", "ranged", "spell")
_AS_THEY_ARE = (
    *("attack_power", "ranged_attack_power", "spell_power", "healing_power", "armor", "block_value", "max_health"),
    *("max_mana", "max_energy", "max_runic_power", "weapon_dps", MARKED_POWER),
)
# By a flat effect's stat: the kernel's, and how much of it a point gives.
_FLAT = {
    **{name: (name, 1.0) for name in _AS_THEY_ARE},
    **{f"{name}_pct": (name, 0.01) for name in ("dodge", "parry", "block")},
    "armor_penetration_pct": ("armor_ignored", 0.01),
    "enemy_dodge_pct": ("dodge_ignored", -0.01),
    "enemy_melee_hit_pct": ("miss", -0.01),
    "enemy_spell_hit_pct": ("spell_miss", -0.01),
    "enemy_crit_pct": ("crit_taken", 0.01),
    "expertise": ("expertise", 0.0025),
    "mana_per_5s": ("mana_per_s", 0.2),
}
_SCALED = {**{name: name for name in _AS_THEY_ARE}, "energy_regen": "energy_per_s", "rage_from_damage": "rage_gained"}
_FACTORS = ("threat", "taken", "healing_taken", "rage_gained")


def base_stats(roster: Roster, member: Member) -> None:
    character, rules = member.character, roster.rules
    sheet, haste = character.sheet, max(rules.haste_rating_per_pct, 1e-3) * 100

    def share(rating: str, per: str) -> float:
        return float(getattr(sheet, f"{rating}_rating") / max(getattr(rules, per), 1e-3) / 100)

    stats = {name: getattr(sheet, name) for name in _AS_THEY_ARE if hasattr(sheet, name) and name != "max_mana"}
    for kind in ("melee", "spell"):
        stats[f"{kind}_crit"] = share(f"{kind}_crit", "crit_rating_per_pct")
        stats[f"{kind}_hit"] = share(f"{kind}_hit", f"{kind}_hit_rating_per_pct")
        stats[f"{kind}_time"] = 1 / (1 + getattr(sheet, f"{kind}_haste_rating") / haste)
    stats["ranged_time"] = stats["melee_time"] / (1 + character.row.ranged_haste_pct / 100)
    stats["expertise"] = share("expertise", "expertise_rating_per_point") / 4
    stats["armor_ignored"] = min(share("armor_penetration", "armor_penetration_rating_per_pct"), 1)
    member.stats = {"speed": rules.run_yd_per_s, **stats, **member.stats}
    if member.is_player:
        _equip_player(roster, member)
    elif member.owner is not None:
        member.stats["threat"] = 0
        if character.regeneration and character.resource:
            member.pools = {character.resource: specs.Pool(character.regeneration.cap)}
    for name, pool in member.pools.items():
        member.stats |= {f"max_{name}": pool.most, f"{name}_per_s": pool.per_s}


def _equip_player(roster: Roster, member: Member) -> None:
    character, rules, stats = member.character, roster.rules, member.stats
    sheet, tanks = character.sheet, character.role == "tank"
    defaults = {
        "dodge": rules.tank_dodge_pct if tanks else rules.player_dodge_pct,
        "parry": rules.tank_parry_pct * (tanks and bool(sheet.main_hand) and sheet.main_hand.grip != "paw"),  # type: ignore[union-attr]
        "block": rules.tank_block_pct * (tanks and sheet.shield),
    }
    for name, default_pct in defaults.items():
        given_pct = getattr(sheet, f"{name}_pct")
        stats[name] = (default_pct if given_pct is None else given_pct) / 100
    stats |= {"miss": rules.enemy_miss_pct / 100, "crit_taken": -float(tanks)}
    stats["threat"] = 1 + character.row.threat_pct / 100
    used = {character.resource, *(row.resource for row in character.abilities.values())}
    pools = {
        "mana": specs.Pool(sheet.max_mana, sheet.mana_per_5s / 5 + spirit_regen(roster, member)),
        "rage": specs.Pool(100, 0, 0, 2.5 / rage_conversion(roster, member)),
        "energy": specs.Pool(100, rules.energy_per_s),
        "runic_power": specs.Pool(100, 0, 0),
    }
    member.pools = {name: pool for name, pool in pools.items() if name in used}
    member.pools["combo_points"] = specs.Pool(MOST_COMBO_POINTS, 0, 0, lost_with_target=True)
    if any(getattr(row, rune) for row in character.abilities.values() for rune in RUNES):
        member.pools |= dict.fromkeys(RUNES, specs.Pool(2))
    roster.modify(member.aura(SPENT_MANA), "mana_per_s", False, spirit_regen(roster, member) * (_kept(member) - 1))


def rage_conversion(roster: Roster, member: Member) -> float:
    return max(roster.rules.rage_conversion * member.character.scale, 1e-3)


def spirit_regen(roster: Roster, member: Member) -> float:
    """Mana a second. The game's factor falls with level; here the rate shrinks with the sheet."""
    character = member.character
    return roster.rules.spirit_regen * character.sheet.spirit * math.sqrt(character.sheet.intellect / character.scale)


def _kept(member: Member) -> float:
    """The share of spirit's mana that keeps coming while it casts."""
    lasting = [held for held in member.character.effects if _is_constant(member, held)]
    return min(sum(held.effect.value for held in lasting if held.effect.stat == "regen_while_casting_pct") / 100, 1)


def _is_constant(member: Member, held: SourcedEffect) -> bool:
    character = member.character
    lasts = not held.aura or held.aura in character.constant
    return lasts and character.condition(held.effect.when, held.source) == ALWAYS


def is_trait(held: SourcedEffect) -> bool:
    effect = held.effect
    general_threat = effect.effect == "threat_pct" and not effect.to and not held.about
    return not held.is_action and (effect.effect in (*TRAITS, "gain") or general_threat)


def add_traits(roster: Roster, provider: Member) -> None:
    seen = set()
    for held in filter(is_trait, provider.character.effects):
        identity = held.aura, held.effect.effect, held.effect.stat, held.effect.to
        if roster.counts(provider, held) and not (held.effect.name and identity in seen):
            seen.add(identity)
            _add_trait(roster, provider, held)


def _add_trait(roster: Roster, provider: Member, held: SourcedEffect) -> None:
    character, effect = provider.character, held.effect
    condition = ALWAYS if held.aura != held.gate else character.condition(effect.when, held.source)
    gate = held.aura if held.aura not in character.constant else ""
    if condition == NEVER:
        return
    if gate and condition == ALWAYS:
        bearers = roster.team(provider.team) if provider.bearer(gate) == "party" else [provider]
        for member in bearers:
            _wear(roster, party_aura(provider, gate, member), member, held)
        return
    for member in _recipients(roster, provider, effect):
        if condition == ALWAYS:
            for name, scales, amount in _changes(roster, member, held, constant=True):
                old = member.stats.get(name, float(scales and (name in _FACTORS or name.endswith("_taken"))))
                member.stats[name] = old * max(1 + amount, 0) if scales else old + amount
            continue
        aura = provider.aura(conditional_aura(held.source, len(provider.watches)))
        when = ConditionWriter(roster, provider, s.TARGET).clauses(condition)
        when += [holds(stacks(provider.who, roster.declare(provider.aura(gate))))] if gate else []
        _wear(roster, aura, member, held)
        provider.watches.append(specs.Effect(s.APPLY_AURA, aura, member.who, when=when, duration_s=WATCH_S + 0.05))


def _recipients(roster: Roster, provider: Member, effect: Effect) -> list[Member]:
    others = {"party": roster.team(provider.team), "enemy": roster.team(ENEMIES), "pet": roster.pets_of(provider)}
    return others.get(effect.scope or "", [provider])


def _wear(roster: Roster, aura: str, member: Member, held: SourcedEffect) -> None:
    roster.declare(aura, flags=["incapacitated"] * (held.effect.effect == "stun"))
    for change in _changes(roster, member, held, constant=False):
        roster.modify(aura, *change)


def _changes(roster: Roster, member: Member, held: SourcedEffect, constant: bool) -> Iterator[Change]:
    effect, stats = held.effect, member.stats
    kind, name, share = effect.effect, effect.stat or "", effect.value / 100
    if kind == "damage_taken_pct":
        schools = SCHOOLS[1:] if "magic" in effect.to else [each for each in effect.to if each in SCHOOLS]
        yield from ((each, True, share) for each in [f"{school}_taken" for school in schools] or ["taken"])
    elif kind == "haste_pct":
        yield from ((f"{each}_time", True, 1 / max(1 + share, 0.01) - 1) for each in effect.to or _KINDS)
    elif kind in ("swing_time_pct", "threat_pct"):
        yield "threat" if kind == "threat_pct" else "melee_time", True, share
    elif kind == "redirect_threat_pct":
        yield "threat_given", False, share
    elif kind == "gain":
        pool, _, of = name.partition("_pct_")
        unit = {"max": stats.get(f"max_{pool}", 0) / 100, "base": base_mana(member) / 100}.get(of, 1)
        yield f"{pool}_per_s", False, effect.value * unit / (effect.period_s or 1)
    elif name == "healing_taken_pct":
        yield "healing_taken", True, share
    elif name == "regen_while_casting_pct":
        yield "mana_per_s", False, 0 if constant else spirit_regen(roster, member) * min(share, 1 - _kept(member))
    elif name in ("spirit", "spirit_regen") and kind == "stat_pct":
        yield "mana_per_s", False, spirit_regen(roster, member) * _kept(member) * share
    elif kind == "stat_flat" and name in _FLAT:
        yield _FLAT[name][0], False, effect.value * _FLAT[name][1]
    elif kind == "stat_pct" and name in _SCALED:
        yield _SCALED[name], True, share
    elif kind not in ("stun", "mark"):
        yield from _derived(roster, member, held)


def _derived(roster: Roster, member: Member, held: SourcedEffect) -> list[Change]:
    """What follows from a change to the sheet, worked out from the sheet at the pull."""
    sheet, found = {**dict(member.character.sheet), "level": member.character.level}, []
    for name, scales, amount, source in changes_of(held.effect, roster.rules):
        amount *= sheet.get(source, 0) if source else sheet[name] / 100 if scales else 1
        follows = [
            (c.stat, amount * c.amount) for c in conversions(member.character.row, roster.rules) if c.source == name
        ]
        for each, more in ((name, amount), *follows):
            per_pct = _rating_per_pct(each, roster.rules)
            if each in _FLAT:
                found.append((_FLAT[each][0], False, more * _FLAT[each][1]))
            elif per_pct and "haste" not in each:
                found.append((each.removesuffix("_rating"), False, more / per_pct / 100))
    if not found:
        text = f"Not modelled: what {held.source} does to {held.effect.stat} during the fight."
        roster.notes.add(Kind.NOT_MODELLED, text)
    return found


def _rating_per_pct(stat: str, rules: Rules) -> float:
    """The rating that gives 1% of hit, crit or armor penetration; 0 for any other stat."""
    for_both_tables = stat.removeprefix("melee_").removeprefix("spell_")
    return float(getattr(rules, f"{stat}_per_pct", 0) or getattr(rules, f"{for_both_tables}_per_pct", 0))


def base_mana(member: Member) -> float:
    return member.character.row.base_mana * member.character.scale
