"""The scenario's timed events, and the pets that they bring out."""

from collections.abc import Iterable
from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..game.schema import Pet
from ..game.stat_chain import Stat
from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.fields import LONGEST_S, to_ms
from ..inputs.names import folded, snake, title
from ..inputs.notes import Kind
from .buffs import aura_named
from .schema import Event
from .target import SHIELD, Target
from .unit import Unit
from .upkeep import meal_per_tick
from .world import World


class _Moment(NamedTuple):
    at_ms: int
    key: str
    event: Event
    out: list[Unit]  # The pet that is out just before, or a pack's members.


class Events:
    """Who is out at each moment is known in advance, as only events swap pets."""

    def __init__(self, world: World, target: Target) -> None:
        self.world, self.target, self.draft = world, target, world.draft
        scenario = world.scenario
        self._first = folded(scenario.pet.name or "pet")
        self._teams = {self._first: self._team(scenario.pet, "pet", "")}
        self._moments: list[_Moment] = []
        self._gone: set[int] = set()  # Auras that the moments scheduled so far dispel.
        out = self._teams[self._first]
        for at_ms, key, event in self._occurrences():
            self._moments.append(_Moment(at_ms, key, event, out))
            out = self._from_stable(event.swap, key) if event.swap else out
        self.units = [unit for team in self._teams.values() for unit in team]
        for name, pet in scenario.stable.items():
            if folded(name) not in self._teams:
                world.catalog.family(pet.family, f"stable.{name}.family")
                world.notes.add(Kind.UNUSED, f"{name} stays in the stable, as no event swaps it in.")

    def _occurrences(self) -> list[tuple[int, str, Event]]:
        found = []
        for number, event in enumerate(self.world.scenario.events):
            key, first_ms = f"events.{number}", to_ms(event.at_s)
            if first_ms > self.world.longest_ms:
                self.world.notes.add(Kind.UNUSED, f"{key} comes at {event.at_s:g} s, after the fight has ended.")
            every_ms = to_ms(event.every_s) if event.every_s else v.NEVER_MS
            found += [
                (at_ms, key, event) for at_ms in range(first_ms, max(self.world.longest_ms, first_ms) + 1, every_ms)
            ]
            if len(found) > v.MAX_SCHEDULE:
                raise ScenarioError(key, f"brings the events to over {v.MAX_SCHEDULE:,}; raise every_s.")
        return sorted(found, key=lambda occurrence: occurrence[0])

    def _team(self, pet: Pet, key: str, prefix: str) -> list[Unit]:
        first = Unit(self.world, self.target, pet, key, prefix)
        return [
            first,
            *(Unit(self.world, self.target, pet, key, prefix, copy) for copy in range(1, first.family.count)),
        ]

    def _from_stable(self, written: str, key: str) -> list[Unit]:
        stable = self.world.scenario.stable
        if folded(written) not in self._teams:
            name = next((name for name in stable if folded(name) == folded(written)), None)
            if name is None:
                cure = suggestion(written, [*stable, self.world.scenario.pet.name or "pet"])
                raise ScenarioError(f"{key}.swap", f"there is no {shown(written)} in [stable]; {cure}")
            self._teams[folded(name)] = self._team(stable[name], f"stable.{name}", f"{snake(name)}.")
            self.world.notes.add(
                Kind.NOT_MODELLED, "Not modelled: the owner's cooldowns carrying over from one pet to the next."
            )
        return self._teams[folded(written)]

    @property
    def dispelled(self) -> set[str]:
        dispels = [(key, event.dispel) for _, key, event, _ in self._moments if event.dispel]
        spells = [aura_named(self.world, name, f"{key}.dispel", 80) for key, name in dispels if folded(name) != SHIELD]
        return {each.name for spell in spells for each in self.world.applied_with(spell)}

    def declare(self) -> list[str]:
        """Makes the auras and states that events need. Gives the names of the spells that they apply."""
        applied, self._shields = [], dict[str, int]()
        for _, key, event, out in self._moments:
            if event.shield is not None and key not in self._shields:
                self._shields[key] = self.target.new_shield(event.schools)
            for unit in out:
                if event.apply:
                    spell = aura_named(self.world, event.apply, f"{key}.apply", unit.pet.level)
                    self._declare_aura(unit, spell, key)
                    applied.append(spell.name)
                elif event.dismiss:
                    unit.life.state("dismissed")
        for unit in self.units:
            if len(self._teams) > 1:
                unit.life.state("stabled")
            if unit.family.lasts_s:
                unit.life.state("dismissed")
            if self.world.has_travel:
                unit.life.expect_travel()
        return applied

    def _declare_aura(self, unit: Unit, spell: Spell, key: str) -> None:
        for each in self.world.applied_with(spell):
            if each.applied_by and each is not spell:
                unit.spellbook.learn(each)
            if each.has_aura or each is spell:
                unit.bearer_of(each).wear_at_times(each)
        if unit.bearer_of(spell).worn[spell.name].aura == v.NONE:
            self.world.notes.add(
                Kind.UNUSED, f"{key} does nothing: {title(spell.name)} is up all fight, as a buff, debuff or talent."
            )

    def schedule(self) -> None:
        first = self._teams[self._first]
        for unit in self.units:
            setting_out = unit.life.setting_out(self.world.scenario.fight.distance_yd)
            self.draft.opening += setting_out if unit in first else unit.life.leaving("stabled")
            self._schedule_summons(unit)
        for moment in self._moments:
            self._schedule(moment)

    def _at(self, at_ms: int, procs: Iterable[v.Proc]) -> None:
        if at_ms <= self.world.longest_ms:
            self.draft.schedule += [(at_ms, proc) for proc in procs]

    def _schedule_summons(self, unit: Unit) -> None:
        family = unit.family
        if family.lasts_s:
            self.world.notes.add(
                Kind.ADVICE, f"It is summoned for {family.lasts_s:g} s at a time; DPS is over the whole fight."
            )
            every_ms = max(to_ms(family.returns_s), to_ms(family.lasts_s), 1000) if family.returns_s else v.NEVER_MS
            for at_ms in range(0, self.world.longest_ms + 1, every_ms):
                self._at(at_ms, [self.draft.proc(v.REMOVE_AURA, unit.life.state("dismissed"))])
                self._at(at_ms + to_ms(family.lasts_s), unit.life.leaving("dismissed"))

    def _schedule(self, moment: _Moment) -> None:
        at_ms, key, event, out = moment
        if event.apply:
            self._apply(moment, aura_named(self.world, event.apply, f"{key}.apply", out[0].pet.level))
        elif event.dispel:
            self._at(at_ms, self._dispelling(event.dispel, key, out))
        elif event.shield is not None:
            duration_ms = to_ms(event.duration_s) if event.duration_s else v.NEVER_MS
            self._at(
                at_ms, [self.draft.proc(v.APPLY_AURA, self._shields[key], amount=event.shield, duration_ms=duration_ms)]
            )
        elif event.dismiss:
            self._at(at_ms, (proc for unit in out for proc in unit.life.leaving("dismissed")))
        elif event.swap:
            self._swap(moment, self._teams[folded(event.swap)])
        elif event.feed:
            self._feed(moment, event.feed)
        else:
            self._take_break(moment)

    def _apply(self, moment: _Moment, spell: Spell) -> None:
        """Until it has been dispelled, a listed buff is not cut short by being applied again."""
        at_ms, _, event, out = moment
        for each in self.world.applied_with(spell):
            if each is spell or not each.applied_by:
                for bearer in dict.fromkeys(unit.bearer_of(each) for unit in out):
                    stays = each.name in bearer.from_pull and bearer.worn[each.name].aura not in self._gone
                    duration_s = LONGEST_S + 1 if stays else event.duration_s or spell.duration_s
                    self._at(at_ms, bearer.applying(each, duration_s, event.stacks))

    def _dispelling(self, name: str, key: str, out: list[Unit]) -> list[v.Proc]:
        if folded(name) == SHIELD:
            auras = [aura for aura, _ in self.target.shields]
        else:
            spell = aura_named(self.world, name, f"{key}.dispel", out[0].pet.level)
            names = {each.name for each in self.world.applied_with(spell)}
            timed = [worn for unit in out for worn in unit.bearer_of(spell).timed()]
            auras = [aura for worn, aura in timed if names & {worn.name, worn.ends_with}]
        if not auras:
            self.world.notes.add(
                Kind.UNUSED, f"{key} dispels {name}, which is never up, or is a talent's and cannot be dispelled."
            )
        self._gone.update(auras)
        return [self.draft.proc(v.REMOVE_AURA, aura) for aura in dict.fromkeys(auras)]

    def _take_break(self, moment: _Moment) -> None:
        at_ms, _, event, _ = moment
        length_ms = to_ms(event.rest_s or event.downtime_s or 0)
        aura = self.target.breaks["out_of_combat" if event.rest_s else "downtime"]
        distance_yd = event.distance_yd
        if distance_yd is None:
            distance_yd = self.world.scenario.fight.distance_yd if event.rest_s else 0
        # It outlasts its time, and is removed last, so that the pet is on its way before it could attack.
        self._at(at_ms, [self.draft.proc(v.APPLY_AURA, aura)])
        for unit in self.units:
            if event.rest_s:
                self._at(at_ms + length_ms, [*unit.life.healing(100), *unit.reopening()])
            returning = unit.life.setting_out(distance_yd)
            self._at(at_ms + length_ms, (proc._replace(needs=self.draft.row(unit.life.present)) for proc in returning))
        if not any(
            other is not moment and other.at_ms <= at_ms + length_ms < _break_ends_ms(other, event)
            for other in self._moments
        ):
            self._at(at_ms + length_ms, [self.draft.proc(v.REMOVE_AURA, aura)])
        if event.rest_s:
            self.world.notes.add(
                Kind.ADVICE,
                "DPS is over the whole timeline, rests included. A living pet regains all its health in a rest.",
            )

    def _rest_ends_ms(self, moment: _Moment, doing: str) -> int:
        rests = (other for other in self._moments if other.event.rest_s and other.at_ms <= moment.at_ms)
        ends_ms = max((_break_ends_ms(rest, rest.event) for rest in rests), default=0)
        if ends_ms <= moment.at_ms:
            raise ScenarioError(moment.key, f"a pet cannot be {doing} in combat; put it within an event with rest_s.")
        return ends_ms

    def _swap(self, moment: _Moment, team: list[Unit]) -> None:
        self._rest_ends_ms(moment, "swapped")
        self._at(moment.at_ms, (proc for unit in moment.out for proc in unit.life.leaving("stabled")))
        self._at(moment.at_ms, (self.draft.proc(v.REMOVE_AURA, unit.life.state("stabled")) for unit in team))

    def _feed(self, moment: _Moment, food: str) -> None:
        unit, rules, ends_ms = moment.out[0], self.world.rules, self._rest_ends_ms(moment, "fed")
        food_level = moment.event.food_level or unit.pet.level
        per_tick = meal_per_tick(unit.family, unit.pet.level, food, food_level, rules, moment.key)
        if not (unit.happiness and rules.happiness_changes):
            self.world.notes.add(Kind.UNUSED, "Under these rules happiness does not change, so feeding does nothing.")
            return
        self.world.notes.add(
            Kind.ASSUMPTION,
            f"Assumption: a meal ticks {rules.food_ticks} times, {rules.food_tick_s:g} s apart, until combat.",
        )
        for tick in range(1, rules.food_ticks + 1):
            if (at_ms := moment.at_ms + to_ms(tick * rules.food_tick_s)) <= ends_ms:
                self._at(at_ms, unit.happiness.changing(Stat(per_tick).times(unit.life.present)))


def _break_ends_ms(moment: _Moment, like: Event) -> int:
    """When a break of the same kind as `like` ends; for any other event, when it begins."""
    return moment.at_ms + to_ms((moment.event.rest_s if like.rest_s else moment.event.downtime_s) or 0)
