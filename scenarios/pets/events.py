"""The scenario's timed events: the auras and states that they need, and the procs that they schedule."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..game.spellbook import applied_with, aura_named
from ..game.stat_chain import ONE, Stat
from ..inputs.errors import ScenarioError
from ..inputs.fields import LONGEST_S, to_ms
from ..inputs.names import folded, title
from ..inputs.notes import Kind, Notes
from ..timeline.builder import Phase, PlanBuilder
from .arrivals import Arrivals
from .inputs import Inputs
from .loadout import Loadout
from .roster import Moment, Roster
from .target import SHIELD, TargetStates
from .unit import Unit
from .upkeep import meal_per_tick


class Declared(NamedTuple):
    """What `declare_events` has made room for."""

    applied: list[str]  # The spells that events apply.
    shields: dict[str, int]  # The aura of each shield, by its event's key.


def dispelled_auras(inputs: Inputs, roster: Roster) -> set[str]:
    """The names of the auras that an event takes away."""
    names: set[str] = set()
    for moment in roster.moments:
        written = moment.event.dispel
        if written and folded(written) != SHIELD:
            spell = aura_named(inputs.catalog, written, f"{moment.key}.dispel", 80)  # Any rank has the same name.
            names.update(each.name for each in applied_with(inputs.catalog, spell))
    return names


def declare_events(inputs: Inputs, notes: Notes, roster: Roster, target: TargetStates) -> Declared:
    """Adds the auras, shields and states that events need to the pets' loadouts and to the target."""
    declared = Declared(applied=[], shields={})
    for _, key, event, team in roster.moments:
        if event.shield is not None and key not in declared.shields:
            declared.shields[key] = target.add_shield(event.schools)
        for loadout in roster.teams[team]:
            if event.apply:
                spell = aura_named(inputs.catalog, event.apply, f"{key}.apply", loadout.pet.level)
                _declare_aura(inputs, notes, loadout, spell, key)
                declared.applied.append(spell.name)
            elif event.dismiss:
                loadout.states.declare("dismissed")
    has_swaps = any(moment.event.swap for moment in roster.moments)
    for loadout in roster.loadouts:
        if has_swaps:
            loadout.states.declare("stabled")
        if loadout.family.lasts_s:
            loadout.states.declare("dismissed")
        if loadout.family.idle_s:
            loadout.states.declare("idle", is_shown=False)
        if inputs.has_travel:
            loadout.states.declare("travelling")
            loadout.states.declare("in_charge_range", is_shown=False)
    return declared


def _declare_aura(inputs: Inputs, notes: Notes, loadout: Loadout, spell: Spell, key: str) -> None:
    for each in applied_with(inputs.catalog, spell):
        if each.applied_by and each is not spell:
            loadout.spellbook.learn(each)
        if each.has_aura or each is spell:
            loadout.slots_for(each).wear_at_times(each)
    if spell.name not in loadout.slots_for(spell).timed:
        text = f"{key} does nothing: {title(spell.name)} is up all fight, as a buff, debuff or talent."
        notes.add(Kind.UNUSED, text)


class EventScheduler:
    """Turns events into procs at fixed times, once every pet is in the plan.

    Parameters
    ----------
    inputs : Inputs
    plan : PlanBuilder
    notes : Notes
    roster : Roster
    teams : mapping of str to list of Unit
        The roster's teams, as units.
    target : TargetStates
    shields : mapping of str to int
        As `declare_events` gives them.
    """

    def __init__(
        self,
        inputs: Inputs,
        plan: PlanBuilder,
        notes: Notes,
        roster: Roster,
        teams: Mapping[str, list[Unit]],
        target: TargetStates,
        shields: Mapping[str, int],
    ) -> None:
        self._inputs = inputs
        self._catalog = inputs.catalog
        self._plan = plan
        self._notes = notes
        self._roster = roster
        self._teams = teams
        self._target = target
        self._shields = shields
        self._dispelled: set[int] = set()  # The auras that the moments scheduled so far take away.

    def schedule_all(self) -> None:
        """Schedules the pull, the comings and goings of short-lived summons, and every event."""
        for name, team in self._teams.items():
            for unit in team:
                setting_out = unit.state.travel.setting_out(self._inputs.scenario.fight.distance_yd)
                is_out = name == self._roster.first
                self._plan.opening += setting_out if is_out else unit.state.presence.leaving("stabled")
        is_fighting = self._target.reachable
        packs = [Arrivals(self._inputs, self._plan, self._notes, team, is_fighting) for team in self._teams.values()]
        for pack in packs:
            pack.schedule()
        for moment in self._roster.moments:
            self._schedule(moment)
        for pack in packs:
            pack.schedule_readings()

    def _at(self, at_ms: int, procs: Iterable[v.Proc]) -> None:
        if at_ms <= self._inputs.longest_ms:
            self._plan.schedule(at_ms, procs)

    def _schedule(self, moment: Moment) -> None:
        event = moment.event
        if event.apply:
            self._apply(moment, event.apply)
        elif event.dispel:
            self._dispel(moment, event.dispel)
        elif event.shield is not None:
            self._shield(moment, event.shield)
        elif event.dismiss and event.at_fraction is not None:
            self._dismiss_at_share(moment, event.at_fraction)
        elif event.dismiss:
            self._send_away(moment, "dismissed")
        elif event.swap:
            self._swap(moment, event.swap)
        elif event.feed:
            self._feed(moment, event.feed)
        else:
            self._take_break(moment)

    def _aura_named(self, moment: Moment, written: str, field: str) -> Spell:
        level = self._roster.leader(moment.team).pet.level
        return aura_named(self._catalog, written, f"{moment.key}.{field}", level)

    def _apply(self, moment: Moment, written: str) -> None:
        spell = self._aura_named(moment, written, "apply")
        for each in applied_with(self._catalog, spell):
            if each.applied_by and each is not spell:
                continue
            for slots in dict.fromkeys(loadout.slots_for(each) for loadout in self._roster.teams[moment.team]):
                # Until it has been dispelled, a listed buff is not cut short by being applied again.
                stays = each.name in slots.listed and slots.timed[each.name].row not in self._dispelled
                duration_s = LONGEST_S + 1 if stays else moment.event.duration_s or spell.duration_s
                self._at(moment.at_ms, slots.apply(each, duration_s, moment.event.stacks))

    def _dispel(self, moment: Moment, written: str) -> None:
        if folded(written) == SHIELD:
            rows = [shield.aura for shield in self._target.shields]
        else:
            spell = self._aura_named(moment, written, "dispel")
            names = {each.name for each in applied_with(self._catalog, spell)}
            rows = [
                aura.row
                for loadout in self._roster.teams[moment.team]
                for aura in loadout.slots_for(spell).timed.values()
                if aura.spell.name in names or aura.spell.ends_with in names
            ]
        if not rows:
            text = f"{moment.key} dispels {written}, which is never up, or is a talent's and cannot be dispelled."
            self._notes.add(Kind.UNUSED, text)
        self._dispelled.update(rows)
        self._at(moment.at_ms, [self._plan.proc(v.REMOVE_AURA, row) for row in dict.fromkeys(rows)])

    def _shield(self, moment: Moment, amount: float) -> None:
        duration_ms = to_ms(moment.event.duration_s) if moment.event.duration_s else v.NEVER_MS
        proc = self._plan.proc(v.APPLY_AURA, self._shields[moment.key], amount=amount, duration_ms=duration_ms)
        self._at(moment.at_ms, [proc])

    def _send_away(self, moment: Moment, state: str) -> None:
        for unit in self._teams[moment.team]:
            self._at(moment.at_ms, unit.state.presence.leaving(state))

    def _dismiss_at_share(self, moment: Moment, fraction: float) -> None:
        if self._inputs.scenario.stable:
            raise ScenarioError(f"{moment.key}.at_fraction", "cannot tell which of the stable is out; use at_s.")
        leaving = [proc for unit in self._teams[moment.team] for proc in unit.state.presence.leaving("dismissed")]
        self._plan.timer(Phase.WORLD, self._plan.carrier(leaving), ONE, start_ms=0, start_ppm=round(1e6 * fraction))

    def _swap(self, moment: Moment, written: str) -> None:
        self._rest_ends_ms(moment, "swapped")
        self._send_away(moment, "stabled")
        self._at(moment.at_ms, [loadout.states.ending("stabled") for loadout in self._roster.teams[folded(written)]])

    def _take_break(self, moment: Moment) -> None:
        """A rest, or downtime. Its aura is removed last, so that the pet is on its way before it could attack."""
        event = moment.event
        is_rest = bool(event.rest_s)
        ends_ms = _break_ends_ms(moment, is_rest)
        aura = self._target.breaks["out_of_combat" if is_rest else "downtime"]
        distance_yd = event.distance_yd
        if distance_yd is None:
            distance_yd = self._inputs.scenario.fight.distance_yd if is_rest else 0
        self._at(moment.at_ms, [self._plan.proc(v.APPLY_AURA, aura)])
        for team in self._teams.values():
            for unit in team:
                if is_rest:
                    self._at(ends_ms, [*unit.state.health.healing(100), *unit.procs.reopening()])
                returning = unit.state.travel.setting_out(distance_yd)
                if ends_ms <= self._inputs.longest_ms:
                    self._plan.schedule(ends_ms, self._plan.only_while(unit.state.presence.present, returning))
        others = (other for other in self._roster.moments if other is not moment)
        if not any(other.at_ms <= ends_ms < _break_ends_ms(other, is_rest) for other in others):
            self._at(ends_ms, [self._plan.proc(v.REMOVE_AURA, aura)])
        if is_rest:
            text = "DPS is over the whole timeline, rests included. A living pet regains all its health in a rest."
            self._notes.add(Kind.ADVICE, text)

    def _rest_ends_ms(self, moment: Moment, doing: str) -> int:
        """When the rest that a moment falls in ends. Raises ScenarioError if it falls in none."""
        rests = (other for other in self._roster.moments if other.event.rest_s and other.at_ms <= moment.at_ms)
        ends_ms = max((_break_ends_ms(rest, is_rest=True) for rest in rests), default=0)
        if ends_ms <= moment.at_ms:
            raise ScenarioError(moment.key, f"a pet cannot be {doing} in combat; put it within an event with rest_s.")
        return ends_ms

    def _feed(self, moment: Moment, food: str) -> None:
        rules = self._inputs.rules
        ends_ms = self._rest_ends_ms(moment, "fed")
        unit = self._teams[moment.team][0]
        food_level = moment.event.food_level or unit.pet.level
        per_tick = meal_per_tick(unit.family, unit.pet.level, food, food_level, rules, moment.key)
        happiness = unit.loadout.happiness
        if not (happiness and rules.happiness_changes):
            self._notes.add(Kind.UNUSED, "Under these rules happiness does not change, so feeding does nothing.")
            return
        text = f"Assumption: a meal ticks {rules.food_ticks} times, {rules.food_tick_s:g} s apart, until combat."
        self._notes.add(Kind.ASSUMPTION, text)
        for tick in range(1, rules.food_ticks + 1):
            at_ms = moment.at_ms + to_ms(tick * rules.food_tick_s)
            if at_ms <= ends_ms:
                self._at(at_ms, happiness.changing(Stat(per_tick).times(unit.state.presence.present)))


def _break_ends_ms(moment: Moment, is_rest: bool) -> int:
    """When a moment's rest, or else its downtime, ends. For a moment that has none, when it begins."""
    length_s = moment.event.rest_s if is_rest else moment.event.downtime_s
    return moment.at_ms + to_ms(length_s or 0)
