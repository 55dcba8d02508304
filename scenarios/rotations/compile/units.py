"""Whole units: their weapons, their comings and goings, and their priority lists."""

import math
from collections.abc import Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from ....kernels.skirmish import vocabulary as s
from ...game.class_rows.abilities import Ability
from ...game.conditions import NEVER, both
from ...inputs.errors import ScenarioError
from ...skirmish import specs
from ...skirmish.names import AbilityName
from ...skirmish.specs import FOREVER_S, Effect
from ..character import Step
from ..lowering import lowered
from ..selectors import SWINGS
from .abilities import AbilityWriter, quiet
from .hooks import Hooks, Use
from .measures import ConditionWriter, holds, measure, reach_yd, stacks, stat
from .modifiers import modifiers_of
from .roster import ENEMIES, GATES_S, PARTY, Member, Roster
from .traits import SPENT_MANA, WATCH_S, add_traits, base_stats

STEPS_PER_S = 100
POLL_S = 0.25
_MOMENT_S = 0.05  # Long enough to put one event before another, and too short to matter otherwise.
_SLACK_YD = 2  # A unit stops this far inside its reach.
_PULL = Ability(use="triggered", tags=("stealth",))  # Everyone starts the fight unseen.


def skirmish(roster: Roster, length_s: float, watched: Member) -> specs.Skirmish:
    for member in roster.members:
        member.character = lowered(member.character)
        base_stats(roster, member)
    for member in roster.members:
        add_traits(roster, member)
    hooks = Hooks(roster, [modifiers_of(roster, member) for member in roster.members])
    swings = [list(_swings(hooks, member)) for member in roster.members]
    for member in roster.members:
        for name, row in member.character.abilities.items():
            AbilityWriter(hooks, member, name, row).write()
        _open(hooks, member, length_s)
    units = [_unit(roster, member, swings[member.index], member is watched) for member in roster.members]
    _refuse_loops(roster)
    rules = s.Rules(
        STEPS_PER_S,
        gates_ms=1000 * GATES_S,
        limit_ms=round(1000 * length_s),
        whole_numbers=roster.rules.whole_numbers,
        least_armor_factor=roster.rules.least_armor_factor,
        pet_extra_distance=1000,
        threat_per_healing=roster.rules.heal_threat_pct / 100,
        threat_to_pull=roster.rules.melee_pull_pct / 100,
        threat_to_pull_from_afar=roster.rules.ranged_pull_pct / 100,
        afar=reach_yd(roster),
        longest_wait_ms=round(1000 * roster.parameters["idle_window_s"]),
    )
    return specs.Skirmish(units, roster.auras, rules, poll_s=POLL_S)


def _swings(hooks: Hooks, member: Member) -> Iterator[specs.Swing]:
    character = member.character
    slots = {"melee": ("main_hand", "off_hand"), "ranged": ("ranged",)}.get(character.fights, ())
    for slot in (slot for slot in slots if getattr(character.sheet, slot)):
        name, kind = (SWINGS[1], "ranged") if slot == "ranged" else (SWINGS[0], "melee")
        row = Ability(use="triggered", hit_table=kind, weapon=slot, weapon_pct=100, school=character.swing_school)  # type: ignore[arg-type]
        first = member.abilities.get(name)
        writer = AbilityWriter(hooks, member, name, row)
        writer.write()
        written = name if first is None else str(AbilityName(name, "off_hand"))
        barred_by = ["wandering"] * (kind == "ranged")
        member.abilities[written] = replace(member.abilities[name], range=writer.range_yd(), barred_by=barred_by)
        member.abilities[name] = first or member.abilities[name]
        yield specs.Swing(written, getattr(character.sheet, slot).speed_s, f"{kind}_time")


def _timer(roster: Roster, member: Member, ability: str, after_s: float, repeats: bool = False) -> Effect:
    aura = roster.declare(member.aura(ability), stacking=s.SEPARATE)
    duration_s = FOREVER_S if repeats else after_s
    return Effect(s.APPLY_AURA, aura, duration_s=duration_s, interval_s=after_s, ability=ability)


def _open(hooks: Hooks, member: Member, length_s: float) -> None:
    """What a unit sets in motion before anything else."""
    roster, abilities = hooks.roster, member.abilities
    pull = hooks.effects(Use(member, "~pull", _PULL, "cast")) if member.is_player else []
    pull = [effect for effect in pull if effect.action != s.REMOVE_AURA]
    regenerates = "health_per_s" in member.stats or any(
        name.startswith(member.aura("")) and "health_per_s" in aura.adds for name, aura in roster.auras.items()
    )
    if regenerates:
        healing = Effect(s.HEAL, coefficients={"health_per_s": WATCH_S}, when=[holds(stat(s.SELF, "health_per_s"))])
        member.watches.append(healing)
    if member.watches:
        abilities["regeneration"] = quiet(member.watches)
        pull += [*member.watches, _timer(roster, member, "regeneration", WATCH_S, repeats=True)]
    abilities["~pull"] = quiet(pull)
    opening = [_timer(roster, member, "~pull", GATES_S - _MOMENT_S), *_regeneration_ticks(roster, member)]
    abilities["~open"] = quiet([*opening, *_presence(roster, member, length_s)])


def _regeneration_ticks(roster: Roster, member: Member) -> Iterator[Effect]:
    """The timer that gives a summon its focus, energy or mana."""
    regeneration = member.character.regeneration
    if regeneration is None or not regeneration.per_tick:
        return
    paused = stacks(s.SELF, roster.declare(member.aura(SPENT_MANA)))
    when = [holds(paused, "==", 0)] if regeneration.pause_s else []
    gain = Effect(s.GAIN, member.character.resource or "", low=regeneration.per_tick, when=when)
    member.abilities["~regain"] = quiet([gain])
    ticking = _timer(roster, member, "~regain", max(regeneration.tick_s, 1 / STEPS_PER_S), repeats=True)
    member.abilities["~start_regaining"] = quiet([ticking])
    # Ticks often fall on the instant of a cast, and the rules say which comes first.
    offset_s = _MOMENT_S if roster.rules.pet_acts_first else -_MOMENT_S
    yield _timer(roster, member, "~start_regaining", GATES_S + offset_s)


def _presence(roster: Roster, member: Member, length_s: float) -> Iterator[Effect]:
    """Summons and enemies are absent until they arrive, and leave when their time is up."""
    group, abilities = member.group, member.abilities
    if member.is_player or (group and not group.engaged):
        return
    absent = roster.declare("absent", flags=["dormant", "immune"])
    leave = Effect(s.APPLY_AURA, absent, duration_s=FOREVER_S)
    abilities["~leave"] = quiet([leave, Effect(s.FORGET)])
    stay_s = (group.life_s or max(length_s - group.first_s, 1) + 0.1) if group else member.stays_s
    if group and group.every_s:
        stay_s = min(stay_s, group.every_s - _MOMENT_S)  # Gone before it comes again.
    if member.stays_s and roster.rules.pet_acts_first:
        stay_s += _MOMENT_S  # A swing that is due as it leaves still lands.
    arrival = [Effect(s.REMOVE_AURA, absent)]
    if stay_s:
        arrival.append(_timer(roster, member, "~leave", stay_s))
        roster.declare(member.aura("~leave"), flags=["ageing"] * bool(group), stacking=s.SHARED)
    abilities["~arrive"] = quiet(arrival)
    yield leave
    if group:
        again = [_timer(roster, member, "~arrive", group.every_s, repeats=True)] if group.every_s else []
        abilities["~first"] = quiet([*arrival, *again])
        yield _timer(roster, member, "~first", GATES_S + group.first_s)


def _stops_at_yd(roster: Roster, member: Member) -> float:
    """A healer stands near enough to reach those who shoot from the far side."""
    character, afar_yd = member.character, roster.rules.ranged_distance_yd
    if character.fights == "melee":
        return max(reach_yd(roster) - _SLACK_YD, 0.5)
    return min(max(roster.rules.heal_range_yd - afar_yd, 1), afar_yd) if character.role == "healer" else afar_yd


def _unit(roster: Roster, member: Member, swings: list[specs.Swing], watched: bool) -> specs.Unit:
    character, tank = member.character, roster.tank
    foes = [each for each in roster.team(ENEMIES) if each.group and each.group.engaged]
    targeting = s.NEAREST if member.is_player else s.OWNERS
    if member.team == ENEMIES:
        targeting = s.BY_THREAT if swings or character.steps else s.NOBODY
    return specs.Unit(
        member.name,
        member.team,
        member.stats,
        member.abilities,
        [line for step in character.steps for line in _line(roster, member, step)],
        swings,
        pools=member.pools,
        flags=member.flags,
        owner="" if member.owner is None else roster.members[member.owner].name,
        x=member.x,
        z=member.z,
        stops_at=_stops_at_yd(roster, member),
        targeting=targeting,
        assigned_target=foes[0].name if member.is_player and foes else "",
        opening="~open",
        threat_to=tank.name if tank and member.team == PARTY else "",
        watched=watched,
        rests_above_pct=roster.parameters["light_pct"] if character.role == "healer" else math.inf,
    )


def _line(roster: Roster, member: Member, step: Step) -> Iterator[specs.Line]:
    character, row = member.character, member.character.abilities[step.ability]
    text = both(step.when, row.requires, f"time_s >= {row.first_s:f}" if row.first_s else "")
    condition = character.condition(text, f"priority.{step.ability}", step.ability)
    if condition == NEVER:
        return
    when = ConditionWriter(roster, member, s.TARGET if step.aim == "self" else s.SUBJECT).clauses(condition)
    on = {"tank": (roster.tank or member).name, "ally": "allies", "enemy": "enemies", "random": "enemies"}
    prefer = {"ally": "lowest it_health_pct", "random": "highest it_lot"}.get(step.aim, "")
    when += [holds(measure(s.SUBJECT, s.HAS_FLAG, "flags", "pet"), "==", 0)] if prefer else []
    yield specs.Line(step.ability, on.get(step.aim, step.aim), when, prefer, step.bank)


def _refuse_loops(roster: Roster) -> None:
    """Abilities that set each other off with no cooldown between would flood the fight."""
    graph = {
        member.ability(name): [
            member.ability(effect.ability) if AbilityName.parse(effect.ability).unit is None else effect.ability
            for effect in ability.effects
            if effect.action == s.TRIGGER
        ]
        for member in roster.members
        for name, ability in member.abilities.items()
        if not ability.cooldown_s
    }
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        names = dict.fromkeys(AbilityName.parse(name).ability for name in error.args[1])
        raise ScenarioError("abilities", f"{' and '.join(names)} would be set off without end; add an icd_s.") from None
