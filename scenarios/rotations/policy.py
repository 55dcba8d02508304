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
_MOST_CLEAVE_TARGETS = 4


class Choice(NamedTuple):
    """An entry of a priority list, with its ability's row."""

    entry: Entry
    row: Ability

    @property
    def name(self) -> str:
        return self.entry.ability


def parser(game: GameData, changes: Mapping[str, float]) -> Parser:
    """The parser of conditions, with the policy's parameters as a scenario changes them."""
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
    entries = [entry(name) for name in sorted(pressed, key=place)]
    return tuple(sorted(entries, key=lambda each: _is_last(each, abilities[each.ability])))


def _is_last(entry: Entry, row: Ability) -> bool:
    """Whether an entry is a filler with no condition, which would hide any entry after it."""
    return row.is_filler and not row.maintained and row.use != "finisher" and not entry.when


class Policy:
    """Applies the shared rules to one character's priority list."""

    def __init__(self, game: GameData, choices: list[Choice], role: str, parameters: Mapping[str, float]) -> None:
        self.triggers = game.table("policy")["triggers"]
        self.choices = choices
        self.role = role
        self.parameters = parameters

    def steps(self) -> list[Step]:
        """The whole list, most urgent first, with no line twice."""
        tanking = self._reactions("interrupt", "taunt") if self.role == "tank" else []
        others = ["redirect", "shed", "escape", "control"]
        if self.role != "tank":
            others.append("interrupt")
        steps = [
            *tanking,
            *self._emergencies(),
            *self._reactions(*others),
            *self._mitigation(),
            *self._triage(),
            *(self._step(choice, Rule.UPKEEP) for choice in self._used_as("upkeep")),
            *(
                self._step(choice, Rule.RESOURCES, "resource_pct < low_resource_pct")
                for choice in self._used_as("generator")
            ),
            *self._heals(
                "light_pct", [choice for choice in self._single_heals() if not self._is_slow(choice)], kept_first=True
            ),
            *(
                self._step(choice, Rule.EXECUTE, "target_health_pct < execute_pct")
                for choice in self._used_as("execute")
            ),
            *(
                self._step(choice, Rule.SEVERAL_TARGETS, "engaged_targets >= area_targets")
                for choice in self._offence()
                if choice.row.max_targets > 2
            ),
            *self._list(),
            *(self._step(choice, Rule.HEALING, "fallen_allies > 0") for choice in self._used_as("resurrect")),
        ]
        return list(dict.fromkeys(steps))

    def _used_as(self, *uses: str) -> list[Choice]:
        return [choice for choice in self.choices if choice.row.use in uses]

    def _offence(self) -> list[Choice]:
        return self._used_as("strike", "builder", "finisher", "execute", "cooldown", "generator")

    def _step(self, choice: Choice, rule: Rule, *conditions: str, trigger: str = "") -> Step:
        """The line for a choice. An entry's own condition replaces `trigger`, and adds to all the others."""
        entry, row = choice
        when = both(*conditions, entry.when or trigger, row.when, *self._demands(choice))
        return Step(entry.ability, aim_of(row), when, rule, entry.bank)

    def _demands(self, choice: Choice) -> Iterator[str]:
        """The conditions that follow from what an ability is for."""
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
        """The lines for abilities that answer an event, interrupts first."""
        ordered = sorted(self._used_as(*uses), key=lambda choice: choice.row.use != "interrupt")
        return [
            self._step(choice, _RULES.get(choice.row.use, Rule.THREAT), trigger=self.triggers[choice.row.use])
            for choice in ordered
        ]

    def _emergencies(self) -> Iterator[Step]:
        for choice in self._used_as("mitigation", "emergency"):
            health = "target_health_pct" if choice.row.aim else "health_pct"
            if not choice.entry.when or choice.row.use == "emergency":
                yield self._step(choice, Rule.DEFENSIVES, trigger=f"{health} < emergency_pct")

    def _mitigation(self) -> Iterator[Step]:
        """The lines for defensive cooldowns, of which a character has one up at a time."""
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
        """The lines for these heals on an ally whose health is below the parameter `band`."""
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
        yield from self._heals(
            "medium_pct", sorted(direct, key=lambda choice: choice.row.is_filler and not self._is_slow(choice))
        )

    def _list(self) -> list[Step]:
        """The profile's order, with each cleave also a few places up."""
        choices = self._offence()
        placed = [(float(place), self._in_place(choices, place)) for place in range(len(choices))]
        for place, choice in enumerate(choices):
            if 2 <= choice.row.max_targets <= _MOST_CLEAVE_TARGETS and place:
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
    """Whom an ability is used on, as a `Step` says it."""
    if row.aim:
        return "self" if row.aim == "everyone" else row.aim
    if row.use in _ANY_ENEMY:
        return "enemy"
    if row.hostile:
        return "target"
    return "ally" if row.heals or row.use == "dispel" else "self"


def _lapsed(choice: Choice) -> str:
    """Rule.UPKEEP: the condition that an ability's aura has ended or, if it stacks, is not yet full."""
    row = choice.row
    if row.use == "upkeep" or (row.has_aura and row.bearer == "self"):
        return f"stacks({choice.name}) == 0"
    applied = [effect.spell for effect in row.own.values() if effect.effect in ("cast", "apply") and effect.spell]
    name = choice.name if row.has_aura or not applied else applied[0]
    return f"target_stacks({name}) < {row.max_stacks}" if row.max_stacks > 1 else f"target_stacks({name}) == 0"
