"""A unit's stats and resources, and the auras that change them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ....kernels.skirmish import vocabulary as s
from ...game.class_rows.effects import TRAITS, Effect
from ...game.class_rows.words import MAGIC_SCHOOLS, SCHOOLS
from ...game.conditions import ALWAYS, NEVER
from ...game.rules import Rules
from ...inputs.fields import LARGEST
from ...inputs.notes import Kind
from ...skirmish import specs
from ...skirmish.names import conditional_aura
from ..character import SourcedEffect
from ..stats import changes_of, conversions
from .measures import ConditionWriter, holds, stacks
from .modifiers import party_aura
from .roster import ENEMIES, Member, Roster

LEAST_DIVISOR = 1e-3  # A rule may be tuned to 0.
WATCH_S = 1.0  # How often the condition of a conditional aura is looked at.
RUNES = ("blood_runes", "frost_runes", "unholy_runes")
MOST_COMBO_POINTS = 5
SPENT_MANA = "spent_mana"
MARKED_POWER = "ranged_attack_power_taken"  # Hunter's Mark's. It adds to shots, and a pet inherits none of it.

_WATCH_OVERLAP_S = 0.05  # A conditional aura outlasts the next look, so that it has no gaps.
_FULL_BAR = 100  # Of rage, energy and runic power.
_RUNES_OF_A_KIND = 2
_RAGE_PER_DAMAGE_TAKEN = 2.5
_EXPERTISE_PER_PCT = 4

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


class StatChange(NamedTuple):
    """A change to one of the kernel's stats."""

    stat: str
    scales: bool  # The amount is a share of the stat. Otherwise it is added.
    amount: float


def _added(stat: str, amount: float) -> StatChange:
    return StatChange(stat, scales=False, amount=amount)


def _scaled(stat: str, share: float) -> StatChange:
    return StatChange(stat, scales=True, amount=share)


def base_stats(roster: Roster, member: Member) -> None:
    """Fills in a member's stats and resource pools from its sheet."""
    character = member.character
    rules = roster.rules
    sheet = character.sheet
    haste = max(rules.haste_rating_per_pct, LEAST_DIVISOR) * 100

    def share(rating: str, per: str) -> float:
        return float(getattr(sheet, f"{rating}_rating") / max(getattr(rules, per), LEAST_DIVISOR) / 100)

    stats = {name: getattr(sheet, name) for name in _AS_THEY_ARE if hasattr(sheet, name) and name != "max_mana"}
    for kind in ("melee", "spell"):
        stats[f"{kind}_crit"] = share(f"{kind}_crit", "crit_rating_per_pct")
        stats[f"{kind}_hit"] = share(f"{kind}_hit", f"{kind}_hit_rating_per_pct")
        stats[f"{kind}_time"] = 1 / (1 + getattr(sheet, f"{kind}_haste_rating") / haste)
    stats["ranged_time"] = stats["melee_time"] / (1 + character.row.ranged_haste_pct / 100)
    stats["expertise"] = share("expertise", "expertise_rating_per_point") / _EXPERTISE_PER_PCT
    stats["armor_ignored"] = min(share("armor_penetration", "armor_penetration_rating_per_pct"), 1)
    member.stats = {"speed": rules.run_yd_per_s, **stats, **member.stats}
    if member.is_player:
        _player_defences(roster, member)
        _player_pools(roster, member)
    elif member.owner is not None:
        member.stats["threat"] = 0
        if character.regeneration and character.resource:
            member.pools = {character.resource: specs.Pool(character.regeneration.cap)}
        member.pools |= dict.fromkeys(character.fixed_pools.values(), specs.Pool(LARGEST, start_share=0))
    for name, pool in member.pools.items():
        member.stats |= {f"max_{name}": pool.most, f"{name}_per_s": pool.per_s}


def _player_defences(roster: Roster, member: Member) -> None:
    """Sets a player's avoidance and threat. A tank cannot be critically hit."""
    character = member.character
    rules = roster.rules
    stats = member.stats
    sheet = character.sheet
    tanks = character.role == "tank"
    can_parry = sheet.main_hand is not None and sheet.main_hand.grip != "paw"
    defaults = {
        "dodge": rules.tank_dodge_pct if tanks else rules.player_dodge_pct,
        "parry": rules.tank_parry_pct if tanks and can_parry else 0,
        "block": rules.tank_block_pct if tanks and sheet.shield else 0,
    }
    for name, default_pct in defaults.items():
        given_pct = getattr(sheet, f"{name}_pct")
        stats[name] = (default_pct if given_pct is None else given_pct) / 100
    stats |= {"miss": rules.enemy_miss_pct / 100, "crit_taken": -float(tanks)}
    stats["threat"] = 1 + character.row.threat_pct / 100


def _player_pools(roster: Roster, member: Member) -> None:
    """Gives a player the resources that it uses, and the aura that holds back its mana after a cast."""
    character = member.character
    rules = roster.rules
    sheet = member.character.sheet
    used = {character.resource, *(row.resource for row in character.abilities.values())}
    pools = {
        "mana": specs.Pool(sheet.max_mana, sheet.mana_per_5s / 5 + spirit_regen(roster, member)),
        "rage": specs.Pool(_FULL_BAR, 0, 0, _RAGE_PER_DAMAGE_TAKEN / rage_conversion(roster, member)),
        "energy": specs.Pool(_FULL_BAR, rules.energy_per_s),
        "runic_power": specs.Pool(_FULL_BAR, 0, 0),
    }
    member.pools = {name: pool for name, pool in pools.items() if name in used}
    member.pools["combo_points"] = specs.Pool(MOST_COMBO_POINTS, 0, 0, lost_with_target=True)
    if any(getattr(row, rune) for row in character.abilities.values() for rune in RUNES):
        member.pools |= dict.fromkeys(RUNES, specs.Pool(_RUNES_OF_A_KIND))
    roster.modify(
        member.aura(SPENT_MANA),
        "mana_per_s",
        scales=False,
        amount=spirit_regen(roster, member) * (_regen_while_casting(member) - 1),
    )


def rage_conversion(roster: Roster, member: Member) -> float:
    """The game's divisor from damage to rage, at the member's level."""
    return max(roster.rules.rage_conversion * member.character.scale, LEAST_DIVISOR)


def spirit_regen(roster: Roster, member: Member) -> float:
    """The mana a second that spirit gives. The game's factor falls with level; here the sheet shrinks."""
    character = member.character
    return roster.rules.spirit_regen * character.sheet.spirit * math.sqrt(character.sheet.intellect / character.scale)


def _regen_while_casting(member: Member) -> float:
    """The share of spirit's mana that keeps coming while it casts."""
    lasting = [sourced for sourced in member.character.effects if _is_constant(member, sourced)]
    return min(
        sum(sourced.effect.value for sourced in lasting if sourced.effect.stat == "regen_while_casting_pct") / 100, 1
    )


def _is_constant(member: Member, sourced: SourcedEffect) -> bool:
    """Whether an effect holds for the whole fight."""
    character = member.character
    lasts = not sourced.aura or sourced.aura in character.constant
    return lasts and character.condition(sourced.effect.when, sourced.source) == ALWAYS


def is_trait(sourced: SourcedEffect) -> bool:
    """Whether an effect changes a unit's stats, as opposed to its abilities."""
    effect = sourced.effect
    general_threat = effect.effect == "threat_pct" and not effect.to and not sourced.about
    return not sourced.is_action and (effect.effect in (*TRAITS, "gain") or general_threat)


def add_traits(roster: Roster, provider: Member) -> None:
    """Applies each of a member's effects that changes someone's stats."""
    seen = set()
    for sourced in filter(is_trait, provider.character.effects):
        identity = sourced.aura, sourced.effect.effect, sourced.effect.stat, sourced.effect.to
        if roster.counts(provider, sourced) and not (sourced.effect.name and identity in seen):
            seen.add(identity)
            _add_trait(roster, provider, sourced)


def _add_trait(roster: Roster, provider: Member, sourced: SourcedEffect) -> None:
    """Puts one effect into its recipients' stats if it always holds, or else into an aura."""
    character = provider.character
    effect = sourced.effect
    condition = ALWAYS if sourced.aura != sourced.gate else character.condition(effect.when, sourced.source)
    gate = sourced.aura if sourced.aura not in character.constant else ""
    if condition == NEVER:
        return
    if gate and condition == ALWAYS:
        bearers = roster.team(provider.team) if provider.bearer(gate) == "party" else [provider]
        for member in bearers:
            if member.takes(provider, sourced):
                _add_to_aura(roster, party_aura(provider, gate, member), member, sourced)
        return
    for member in _recipients(roster, provider, effect):
        if not member.takes(provider, sourced):
            continue
        if condition == ALWAYS:
            for name, scales, amount in _changes(roster, member, sourced, constant=True):
                is_factor = scales and (name in _FACTORS or name.endswith("_taken"))
                old = member.stats.get(name, 1.0 if is_factor else 0.0)
                member.stats[name] = old * max(1 + amount, 0) if scales else old + amount
            continue
        aura = provider.aura(conditional_aura(sourced.source, len(provider.watches)))
        when = ConditionWriter(roster, provider, s.TARGET).clauses(condition)
        if gate:
            when.append(holds(stacks(provider.unit_ref, roster.declare(provider.aura(gate)))))
        _add_to_aura(roster, aura, member, sourced)
        provider.watches.append(
            specs.Effect(s.APPLY_AURA, aura, member.unit_ref, when=when, duration_s=WATCH_S + _WATCH_OVERLAP_S)
        )


def _recipients(roster: Roster, provider: Member, effect: Effect) -> list[Member]:
    """The members whose stats an effect changes."""
    others = {"party": roster.team(provider.team), "enemy": roster.team(ENEMIES), "pet": roster.pets_of(provider)}
    return others.get(effect.scope or "", [provider])


def _add_to_aura(roster: Roster, aura: str, member: Member, sourced: SourcedEffect) -> None:
    """Makes an aura carry an effect's changes to a member's stats."""
    roster.declare(aura, flags=["incapacitated"] if sourced.effect.effect == "stun" else [])
    for change in _changes(roster, member, sourced, constant=False):
        roster.modify(aura, *change)


def _changes(roster: Roster, member: Member, sourced: SourcedEffect, constant: bool) -> Iterator[StatChange]:
    """What an effect does to the kernel's stats. `constant` says that it holds all fight."""
    effect = sourced.effect
    stats = member.stats
    kind = effect.effect
    name = effect.stat or ""
    share = effect.value / 100
    if kind == "damage_taken_pct":
        schools = MAGIC_SCHOOLS if "magic" in effect.to else [each for each in effect.to if each in SCHOOLS]
        taken = [f"{school}_taken" for school in schools] or ["taken"]
        yield from (_scaled(each, share) for each in taken)
    elif kind == "haste_pct":
        yield from (_scaled(f"{each}_time", 1 / max(1 + share, 0.01) - 1) for each in effect.to or _KINDS)
    elif kind in ("swing_time_pct", "threat_pct"):
        yield _scaled("threat" if kind == "threat_pct" else "melee_time", share)
    elif kind == "redirect_threat_pct":
        yield _added("threat_given", share)
    elif kind == "gain":
        pool, _, of = name.partition("_pct_")
        unit = {"max": stats.get(f"max_{pool}", 0) / 100, "base": base_mana(member) / 100}.get(of, 1)
        yield _added(f"{pool}_per_s", effect.value * unit / (effect.period_s or 1))
    elif name == "healing_taken_pct":
        yield _scaled("healing_taken", share)
    elif name == "regen_while_casting_pct":
        yield _added(
            "mana_per_s", 0 if constant else spirit_regen(roster, member) * min(share, 1 - _regen_while_casting(member))
        )
    elif name in ("spirit", "spirit_regen") and kind == "stat_pct":
        yield _added("mana_per_s", spirit_regen(roster, member) * _regen_while_casting(member) * share)
    elif kind == "stat_flat" and name in _FLAT:
        yield _added(_FLAT[name][0], effect.value * _FLAT[name][1])
    elif kind == "stat_pct" and name in _SCALED:
        yield _scaled(_SCALED[name], share)
    elif kind not in ("stun", "mark"):
        yield from _derived(roster, member, sourced)


def _derived(roster: Roster, member: Member, sourced: SourcedEffect) -> list[StatChange]:
    """What follows from a change to the sheet, worked out from the sheet at the pull."""
    sheet = {**dict(member.character.sheet), "level": member.character.level}
    found = []
    for name, scales, amount, source in changes_of(sourced.effect, roster.rules):
        if source:
            amount *= sheet.get(source, 0)
        elif scales:
            amount *= sheet[name] / 100
        follows = [
            (c.stat, amount * c.amount) for c in conversions(member.character.row, roster.rules) if c.source == name
        ]
        for each, more in ((name, amount), *follows):
            per_pct = _rating_per_pct(each, roster.rules)
            if each in _FLAT:
                found.append(_added(_FLAT[each][0], more * _FLAT[each][1]))
            elif per_pct and "haste" not in each:
                found.append(_added(each.removesuffix("_rating"), more / per_pct / 100))
    if not found:
        text = f"Not modelled: what {sourced.source} does to {sourced.effect.stat} during the fight."
        roster.notes.add(Kind.NOT_MODELLED, text)
    return found


def _rating_per_pct(stat: str, rules: Rules) -> float:
    """The rating that gives 1% of hit, crit or armor penetration; 0 for any other stat."""
    for_both_tables = stat.removeprefix("melee_").removeprefix("spell_")
    return float(getattr(rules, f"{stat}_per_pct", 0) or getattr(rules, f"{for_both_tables}_per_pct", 0))


def base_mana(member: Member) -> float:
    """The mana that a cost in percent is a share of, at the member's level."""
    return member.character.row.base_mana * member.character.scale
