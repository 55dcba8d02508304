"""The one policy: the shared rules turn a profile into a priority list, whose first usable line is taken."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..game.class_rows.abilities import Ability
from ..game.class_rows.profiles import Entry
from ..game.conditions import Parser, both
from ..game.database import GameData
from ..inputs.errors import ScenarioError, suggestion
from .character import Step
from .shared_rules import Rule
from .vocabulary import VOCABULARY

REACTIVE = (
    *("heal_boost", "mitigation", "emergency", "taunt", "redirect", "shed", "escape"),
    *("interrupt", "dispel", "resurrect", "control"),
)
NOT_PRESSED = ("triggered", "unsupported")

_RULES = {"interrupt": Rule.INTERRUPTS_AND_CONTROL, "control": Rule.INTERRUPTS_AND_CONTROL, "heal_boost": Rule.HEALING}
_ANY_ENEMY = ("interrupt", "taunt", "control")
_ORDER = ("upkeep", "generator", "cooldown", "execute", "finisher")  # Of a list that nobody wrote.


class Choice(NamedTuple):
    entry: Entry
    row: Ability

    @property
    def name(self) -> str:
        return self.entry.ability


def parser(game: GameData, changes: Mapping[str, float]) -> Parser:
    table = game.table("policy")
    parameters = {name: float(row["value"]) for name, row in table["parameters"].items()}
    for name in changes.keys() - parameters.keys():
        raise ScenarioError(f"policy.{name}", f"unknown parameter; {suggestion(name, parameters)}")
    return Parser(VOCABULARY, parameters | dict(changes), table["conditions"])


def default_priority(abilities: Mapping[str, Ability]) -> tuple[Entry, ...]:
    """Rule.DEFAULT_LIST: upkeep, cooldowns, what is kept up, strikes by cooldown, then fillers; else as defined."""

    def place(name: str) -> tuple[int, bool, float]:
        row = abilities[name]
        return _ORDER.index(row.use) if row.use in _ORDER else len(_ORDER), not row.maintained, -row.cooldown_s

    def entry(name: str) -> Entry:
        row = abilities[name]
        only_for_packs = row.hostile and row.is_filler and row.max_targets > 1
        return Entry(ability=name, when="engaged_targets >= cleave_targets" if only_for_packs else "")

    pressed = [name for name, row in abilities.items() if row.use not in NOT_PRESSED]
    return tuple(sorted(map(entry, sorted(pressed, key=place)), key=lambda e: _is_last(e, abilities[e.ability])))


def _is_last(entry: Entry, row: Ability) -> bool:
    return row.is_filler and not row.maintained and row.use != "finisher" and not entry.when


class Policy:
    def __init__(self, game: GameData, choices: list[Choice], role: str, parameters: Mapping[str, float]) -> None:
        self.triggers = game.table("policy")["triggers"]
        self.choices, self.role, self.parameters = choices, role, parameters

    def steps(self) -> list[Step]:
        tanking = self._reactions("interrupt", "taunt") if self.role == "tank" else []
        others = ("redirect", "shed", "escape", "control") + (("interrupt",) if self.role != "tank" else ())
        steps = [
            *tanking,
            *self._emergencies(),
            *self._reactions(*others),
            *self._mitigation(),
            *self._triage(),
            *(self._step(choice, Rule.UPKEEP) for choice in self._used_as("upkeep")),
            *(self._step(c, Rule.RESOURCES, "resource_pct < low_resource_pct") for c in self._used_as("generator")),
            *self._heals("light_pct", [c for c in self._single_heals() if not self._is_slow(c)], kept_first=True),
            *(self._step(c, Rule.EXECUTE, "target_health_pct < execute_pct") for c in self._used_as("execute")),
            *(
                self._step(c, Rule.SEVERAL_TARGETS, "engaged_targets >= area_targets")
                for c in self._offence()
                if c.row.max_targets > 2
            ),
            *self._list(),
            *(self._step(c, Rule.HEALING, "fallen_allies > 0") for c in self._used_as("resurrect")),
        ]
        return list(dict.fromkeys(steps))

    def _used_as(self, *uses: str) -> list[Choice]:
        return [choice for choice in self.choices if choice.row.use in uses]

    def _offence(self) -> list[Choice]:
        return self._used_as("strike", "builder", "finisher", "execute", "cooldown", "generator")

    def _step(self, choice: Choice, rule: Rule, *conditions: str, trigger: str = "") -> Step:
        """An entry's own condition stands in for the `trigger`, and adds to everything else."""
        entry, row = choice
        when = both(*conditions, entry.when or trigger, row.when, *self._demands(choice))
        return Step(entry.ability, aim_of(row), when, rule, entry.bank)

    def _demands(self, choice: Choice) -> Iterator[str]:
        row = choice.row
        if row.use not in ("upkeep", "resurrect") and not row.hostile and not row.heals:
            yield "in_combat"
        if row.use == "upkeep" and row.summon and row.summon.duration_s:
            yield "in_combat"
        if row.use == "upkeep" or row.maintained or row.next_swing:
            yield _lapsed(choice)
        if row.use in ("builder", "finisher"):
            yield f"combo_points {'<' if row.use == 'builder' else '>='} finisher_points"
        if row.use == "cooldown" and row.cooldown_s >= self.parameters["long_cooldown_s"]:
            yield "target_durable"

    def _reactions(self, *uses: str) -> list[Step]:
        ordered = sorted(self._used_as(*uses), key=lambda choice: choice.row.use != "interrupt")
        return [self._step(c, _RULES.get(c.row.use, Rule.THREAT), trigger=self.triggers[c.row.use]) for c in ordered]

    def _emergencies(self) -> Iterator[Step]:
        for choice in self._used_as("mitigation", "emergency"):
            health = "target_health_pct" if choice.row.aim else "health_pct"
            if not choice.entry.when or choice.row.use == "emergency":
                yield self._step(choice, Rule.DEFENSIVES, trigger=f"{health} < emergency_pct")

    def _mitigation(self) -> Iterator[Step]:
        choices = self._used_as("mitigation")
        own = [choice.name for choice in choices if not choice.row.aim and choice.row.has_aura]
        alone = both("health_pct < mitigation_pct", f"not has({', '.join(own)})" if own else "")
        for choice in choices:
            yield self._step(
                choice, Rule.DEFENSIVES, trigger="ally_at_defensive_threshold" if choice.row.aim else alone
            )

    def _single_heals(self) -> list[Choice]:
        return [choice for choice in self._used_as("heal") if choice.row.max_targets == 1]

    def _is_slow(self, choice: Choice) -> bool:
        return choice.row.cast_s >= self.parameters["slow_heal_s"] and len(self._direct_heals()) > 1

    def _direct_heals(self) -> list[Choice]:
        return [choice for choice in self._single_heals() if choice.row.heal_max and not choice.entry.before_heals]

    def _heals(self, band: str, choices: list[Choice], kept_first: bool = False) -> Iterator[Step]:
        for choice in sorted(choices, key=lambda choice: kept_first and not choice.row.maintained):
            yield self._step(choice, Rule.HEALING, "" if choice.row.aim == "tank" else f"target_health_pct < {band}")

    def _triage(self) -> Iterator[Step]:
        """Fast heals for the critical, then dispels and area heals, then large heals for the badly hurt."""
        direct = self._direct_heals()
        yield from self._reactions("heal_boost")
        yield from self._heals("light_pct", [choice for choice in self._single_heals() if choice.entry.before_heals])
        yield from self._heals("critical_pct", sorted(direct, key=self._is_slow))
        for choice in self._used_as("dispel"):
            kinds = [kind for effect in choice.row.own.values() for kind in effect.kinds] or ["magic"]
            yield self._step(choice, Rule.HEALING, f"target_afflicted({', '.join(kinds)})")
        for choice in self._used_as("heal"):
            band = "medium_pct" if choice.row.cooldown_s >= self.parameters["long_cooldown_s"] else "hurt_pct"
            if choice.row.max_targets > 1:
                yield self._step(choice, Rule.HEALING, f"allies_below({band}) >= hurt_allies")
        yield from self._heals("medium_pct", sorted(direct, key=lambda c: c.row.is_filler and not self._is_slow(c)))

    def _list(self) -> list[Step]:
        """The profile's order, with each cleave also a few places up."""
        choices = self._offence()
        placed = [(float(place), self._in_place(choices, place)) for place in range(len(choices))]
        for place, choice in enumerate(choices):
            if 2 <= choice.row.max_targets <= 4 and place:
                step = self._step(choice, Rule.SEVERAL_TARGETS, "engaged_targets >= cleave_targets")
                placed.append((place - self.parameters["cleave_places"] - 0.5, step))
        return [step for _, step in sorted(placed, key=lambda pair: pair[0])]

    def _in_place(self, choices: list[Choice], place: int) -> Step:
        """Rule.RESOURCES: while an earlier entry that banks is about to be ready, this one leaves enough for it."""
        choice = choices[place]
        savings = [
            f"resource >= {choice.row.cost + row.cost:g} or cooldown_s({entry.ability}) > bank_ahead_s"
            for entry, row in choices[:place]
            if entry.bank and row.cooldown_s and row.cost and choice.row.cost
        ]
        wanted = "resource_pct < generator_pct" if choice.row.use == "generator" else ""
        return self._step(choice, Rule.RESOURCES if savings else Rule.LIST_ORDER, *savings, trigger=wanted)


def aim_of(row: Ability) -> str:
    if row.aim:
        return "self" if row.aim == "everyone" else row.aim
    if row.use in _ANY_ENEMY:
        return "enemy"
    return "target" if row.hostile else "ally" if row.heals or row.use == "dispel" else "self"


def _lapsed(choice: Choice) -> str:
    """Rule.UPKEEP: its aura has ended. One that stacks is first built up."""
    row = choice.row
    if row.use == "upkeep" or (row.has_aura and row.bearer == "self"):
        return f"stacks({choice.name}) == 0"
    applied = [effect.spell for effect in row.own.values() if effect.effect in ("cast", "apply") and effect.spell]
    name = choice.name if row.has_aura or not applied else applied[0]
    return f"target_stacks({name}) < {row.max_stacks}" if row.max_stacks > 1 else f"target_stacks({name}) == 0"
