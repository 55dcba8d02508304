"""Whole units: their weapons, their comings and goings, and their priority lists."""

import math
from collections.abc import Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from ....kernels import vocabulary as v
from ....kernels.skirmish import vocabulary as s
from ...game.class_rows.abilities import Ability
from ...game.conditions import NEVER, both
from ...inputs.errors import ScenarioError
from ...inputs.fields import LARGEST
from ...skirmish import specs
from ...skirmish.names import AbilityName, hidden_ability
from ...skirmish.specs import FOREVER_S, Boost, Effect
from ..character import Step
from ..lowering import lowered
from ..selectors import AUTO_SHOT, MELEE_SWING
from .abilities import AbilityWriter, quiet
from .hooks import AbilityEvent, Hooks
from .measures import EVERYWHERE_YD, ConditionWriter, holds, measure, reach_yd, stacks, stat
from .modifiers import modifiers_of
from .roster import ARRIVE, ENEMIES, GATES_S, PARTY, Member, Roster
from .scripts import ScriptWriter, held_back
from .traits import SPENT_MANA, WATCH_S, add_traits, base_stats
from .usage import range_yd

STEPS_PER_S = 100
POLL_S = 0.25
_MOMENT_S = 0.05  # Long enough to put one event before another, and too short to matter otherwise.
_SLACK_YD = 2  # A unit stops this far inside its reach.
_PULL_ROW = Ability(use="triggered", tags=("stealth",))  # Everyone starts the fight unseen.
_LEAST_STOP_YD = 0.5
_PAST_THE_END_S = 0.1  # An enemy that stays to the end leaves this long after it.

_OPEN = hidden_ability("open")
_PULL = hidden_ability("pull")
_LEAVE = hidden_ability("leave")
_FIRST_ARRIVAL = hidden_ability("first")
_APPEAR = hidden_ability("appear")
_WAKE = hidden_ability("wake")
_REGAIN = hidden_ability("regain")
_START_REGAINING = hidden_ability("start_regaining")


def skirmish(roster: Roster, length_s: float, watched: Member) -> specs.Skirmish:
    """Compiles a roster into the skirmish that the kernel plays. `watched` is the member being measured."""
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
        pet_extra_distance=EVERYWHERE_YD,
        threat_per_healing=roster.rules.heal_threat_pct / 100,
        threat_to_pull=roster.rules.melee_pull_pct / 100,
        threat_to_pull_from_afar=roster.rules.ranged_pull_pct / 100,
        afar=reach_yd(roster),
        longest_wait_ms=round(1000 * roster.parameters["idle_window_s"]),
    )
    return specs.Skirmish(units, roster.auras, rules, poll_s=POLL_S)


def _swings(hooks: Hooks, member: Member) -> Iterator[specs.Swing]:
    """Writes a member's auto attacks, and yields the swing timer of each weapon."""
    character = member.character
    slots = {"melee": ("main_hand", "off_hand"), "ranged": ("ranged",)}.get(character.fights, ())
    for slot in slots:
        if not getattr(character.sheet, slot):
            continue
        name = AUTO_SHOT if slot == "ranged" else MELEE_SWING
        kind = "ranged" if slot == "ranged" else "melee"
        row = Ability(use="triggered", hit_table=kind, weapon=slot, weapon_pct=100, school=character.swing_school)  # type: ignore[arg-type]
        first = member.abilities.get(name)
        AbilityWriter(hooks, member, name, row).write()
        written = name if first is None else str(AbilityName(name, "off_hand"))
        barred_by = ["wandering"] if kind == "ranged" else []
        member.abilities[written] = replace(
            member.abilities[name], range=range_yd(hooks.roster, member, row), barred_by=barred_by
        )
        member.abilities[name] = first or member.abilities[name]
        if not (character.script and character.script.times_swings):
            yield specs.Swing(written, getattr(character.sheet, slot).speed_s, f"{kind}_time")


def _timer(roster: Roster, member: Member, ability: str, after_s: float, repeats: bool = False) -> Effect:
    """An effect that uses one of a member's abilities after a delay, once or repeatedly."""
    aura = roster.declare(member.aura(ability), stacking=s.SEPARATE)
    duration_s = FOREVER_S if repeats else after_s
    return Effect(s.APPLY_AURA, aura, duration_s=duration_s, interval_s=after_s, ability=ability)


def _open(hooks: Hooks, member: Member, length_s: float) -> None:
    """Writes what a unit sets in motion before anything else: its pull, its regeneration and its arrival."""
    roster = hooks.roster
    abilities = member.abilities
    pull = (
        hooks.effects(AbilityEvent(member=member, name=_PULL, row=_PULL_ROW, moment="cast")) if member.is_player else []
    )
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
    abilities[_PULL] = quiet(pull)
    opening = [_timer(roster, member, _PULL, GATES_S - _MOMENT_S), *_regeneration_ticks(roster, member)]
    abilities[_OPEN] = quiet([*opening, *_presence(roster, member, length_s)])


def _regeneration_ticks(roster: Roster, member: Member) -> Iterator[Effect]:
    """The timer that gives a summon its focus, energy or mana."""
    regeneration = member.character.regeneration
    if regeneration is None or not regeneration.per_tick:
        return
    paused = stacks(s.SELF, roster.declare(member.aura(SPENT_MANA)))
    when = [holds(paused, "==", 0)] if regeneration.pause_s else []
    resource = member.character.resource or ""
    gains = [Effect(s.GAIN, resource, low=regeneration.per_tick, when=when)]
    if regeneration.per_paused_tick:
        gains.append(Effect(s.GAIN, resource, low=regeneration.per_paused_tick, when=[holds(paused)]))
    member.abilities[_REGAIN] = quiet(gains)
    ticking = _timer(roster, member, _REGAIN, max(regeneration.tick_s, 1 / STEPS_PER_S), repeats=True)
    member.abilities[_START_REGAINING] = quiet([ticking])
    # A tick on the instant of a cast comes first, as in a pet scenario. After the cast, its pause would swallow it.
    yield _timer(roster, member, _START_REGAINING, GATES_S - _MOMENT_S)


def _presence(roster: Roster, member: Member, length_s: float) -> Iterator[Effect]:
    """Summons and enemies are absent until they arrive, and leave when their time is up."""
    group = member.group
    abilities = member.abilities
    if member.is_player or (group and not group.engaged):
        return
    absent = roster.declare("absent", flags=["dormant", "immune"])
    leave = Effect(s.APPLY_AURA, absent, duration_s=FOREVER_S)
    starting, stopping = _script_effects(roster, member)
    abilities[_LEAVE] = quiet([leave, Effect(s.FORGET), *stopping])
    stay_s = max(member.stays_s - member.idle_s, _MOMENT_S) if member.stays_s else 0
    if group:
        stay_s = group.life_s or max(length_s - group.first_s, 1) + _PAST_THE_END_S
    if group and group.every_s:
        stay_s = min(stay_s, group.every_s - _MOMENT_S)  # Gone before it comes again.
    if member.stays_s and roster.rules.pet_acts_first:
        stay_s += _MOMENT_S  # A swing that is due as it leaves still lands.
    arrival = [Effect(s.REMOVE_AURA, absent), *starting]
    if stay_s:
        arrival.append(_timer(roster, member, _LEAVE, stay_s))
        roster.declare(member.aura(_LEAVE), flags=["ageing"] if group else [], stacking=s.SHARED)
    abilities[ARRIVE] = quiet(_when_summoned(roster, member, arrival))
    yield leave
    if group:
        again = [_timer(roster, member, ARRIVE, group.every_s, repeats=True)] if group.every_s else []
        abilities[_FIRST_ARRIVAL] = quiet([*arrival, *again])
        yield _timer(roster, member, _FIRST_ARRIVAL, GATES_S + group.first_s)


def _script_effects(roster: Roster, member: Member) -> tuple[list[Effect], list[Effect]]:
    """The effects that start a guardian's script, and those that stop it."""
    if member.character.script is None:
        return [], []
    writer = ScriptWriter(roster, member, member.character.script)
    starting = list(writer.starting())
    return starting, list(writer.stopping())


def _when_summoned(roster: Roster, member: Member, waking: list[Effect]) -> list[Effect]:
    """What a summoning does to one of its pack. It may come late or not at all, and counts as absent while idle."""
    effects = waking
    if member.idle_s:
        member.abilities[_WAKE] = quiet(effects)
        effects = [_timer(roster, member, _WAKE, member.idle_s)]
    for owner_stat, pool in member.character.fixed_pools.items():
        filling = Effect(s.GAIN, pool, boosts=[Boost(v.ADD, 1, stat(s.OWNER, owner_stat))])
        effects = [Effect(s.GAIN, pool, low=-LARGEST), filling, *effects]
    if member.late_s or member.arrival_chance < 1:
        member.abilities[_APPEAR] = quiet(effects)
        appearing = _timer(roster, member, _APPEAR, max(member.late_s, 1 / STEPS_PER_S))
        effects = [replace(appearing, chance=member.arrival_chance)]
    return effects


def _stops_at_yd(roster: Roster, member: Member) -> float:
    """How far from its target a unit stands. A healer stays in range of those who shoot from the far side."""
    character = member.character
    afar_yd = roster.rules.ranged_distance_yd
    if character.fights == "melee":
        return max(reach_yd(roster) - _SLACK_YD, _LEAST_STOP_YD)
    return min(max(roster.rules.heal_range_yd - afar_yd, 1), afar_yd) if character.role == "healer" else afar_yd


def _unit(roster: Roster, member: Member, swings: list[specs.Swing], watched: bool) -> specs.Unit:
    """The kernel's description of a member whose abilities have all been written."""
    character = member.character
    tank = roster.tank
    foes = [each for each in roster.team(ENEMIES) if each.group and each.group.engaged]
    targeting = s.NEAREST if member.is_player else s.OWNERS
    if member.team == ENEMIES:
        targeting = s.BY_THREAT if swings or character.steps else s.NOBODY
    return specs.Unit(
        name=member.name,
        team=member.team,
        stats=member.stats,
        abilities=member.abilities,
        priority=[line for step in character.steps for line in _line(roster, member, step)],
        swings=swings,
        pools=member.pools,
        flags=member.flags,
        owner="" if member.owner is None else roster.members[member.owner].name,
        x=member.x,
        z=member.z,
        stops_at=_stops_at_yd(roster, member),
        targeting=targeting,
        assigned_target=foes[0].name if member.is_player and foes else "",
        opening=_OPEN,
        threat_to=tank.name if tank and member.team == PARTY else "",
        watched=watched,
        rests_above_pct=roster.parameters["light_pct"] if character.role == "healer" else math.inf,
    )


def _line(roster: Roster, member: Member, step: Step) -> Iterator[specs.Line]:
    """The kernel's line for one step of a priority list, or nothing if its condition can never hold."""
    character = member.character
    row = member.character.abilities[step.ability]
    text = both(step.when, row.requires, f"time_s >= {row.first_s:f}" if row.first_s else "")
    condition = character.condition(text, f"priority.{step.ability}", step.ability)
    if condition == NEVER:
        return
    when = ConditionWriter(roster, member, s.TARGET if step.aim == "self" else s.SUBJECT).clauses(condition)
    when += held_back(roster, member, step.ability)
    on = {"tank": (roster.tank or member).name, "ally": "allies", "enemy": "enemies", "random": "enemies"}
    prefer = {"ally": "lowest it_health_pct", "random": "highest it_lot"}.get(step.aim, "")
    if prefer:  # A line that chooses among units passes over pets.
        when.append(holds(measure(s.SUBJECT, s.HAS_FLAG, "flags", "pet"), "==", 0))
    yield specs.Line(step.ability, on.get(step.aim, step.aim), when, prefer, step.bank)


def _refuse_loops(roster: Roster) -> None:
    """Refuses abilities that set each other off with no cooldown between, as they would flood the fight."""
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
        raise ScenarioError(
            "abilities", f"{' and '.join(names)} would trigger itself without end; add an icd_s."
        ) from None
