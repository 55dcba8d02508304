"""Anyone in an encounter, resolved to plain rows: a player, a summon or an enemy."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

from ..game.class_rows.abilities import Ability
from ..game.class_rows.effects import ACTIONS, Effect
from ..game.class_rows.profiles import ClassRow, Sheet
from ..game.class_rows.words import SCHOOLS, CreatureType, Dispelled, WeaponKind
from ..game.conditions import Condition, Parser, Quantity, Side, folded_in, settled
from ..game.refusals import NO_REFUSALS, Refusals
from ..inputs.errors import ScenarioError, suggestion
from ..skirmish.names import PROC, raid_buff
from .shared_rules import Rule

BINARY = "binary"  # The tag of a spell that is never resisted in part.
SPEND = "spend"  # An action that no table has: it takes a charge from the aura `spell`.

_ON_SELF = ("has", "stacks", "remaining_s")
_ON_TARGET = ("target_has", "target_stacks", "target_remaining_s")
_CHOICES = {
    "weapon": (
        *("one_hand", "two_hand", "dagger", "two_daggers", "dual_wield", "dual_two_hand", "shield", "ranged", "paw"),
        *get_args(WeaponKind),
    ),
    "target_type": get_args(CreatureType),
    "hurt_by": (*SCHOOLS, "magic"),
    "target_afflicted": get_args(Dispelled),
}


class SourcedEffect(NamedTuple):
    """An effect, and where it comes from."""

    source: str
    effect: Effect
    gate: str = ""  # The aura that it needs.
    about: str = ""  # The ability that it is about, where it names none.
    personal: bool = False  # Everyone has a copy of their own, so it is not shared.

    @property
    def is_action(self) -> bool:
        """Whether the effect happens at a moment, as opposed to lasting. A periodic gain lasts."""
        return self.effect.effect in (*ACTIONS, SPEND) and not (self.effect.effect == "gain" and self.effect.period_s)

    @property
    def subjects(self) -> tuple[str, ...]:
        """The words for the abilities that an action is done to."""
        return self.effect.to or (self.about or self.source,)

    @property
    def aura(self) -> str:
        """The aura that must be up for a lasting effect to hold, if any."""
        triggered = self.effect.on or (self.about and self.effect.duration_s)
        return (self.effect.name or self.source) + PROC if triggered and not self.is_action else self.gate


class Step(NamedTuple):
    """A line of the compiled list."""

    ability: str
    aim: str  # target, self, tank, ally (the most hurt), enemy (any engaged) or random.
    when: str
    rule: Rule = Rule.LIST_ORDER
    bank: bool = False


class Regeneration(NamedTuple):
    """A summon's focus, energy or mana, which returns in ticks."""

    cap: float
    per_tick: float
    tick_s: float
    pause_s: float  # After each cast that costs some.
    per_paused_tick: float = 0  # What returns even during that pause.


class Inheritance(NamedTuple):
    """What a summon's stat gains from each point that a stat of its owner's gains during the fight."""

    stat: str
    owner_stat: str
    share: float


class ScriptedSpell(NamedTuple):
    """A spell that a guardian casts on a timer. Each time is uniform between its two bounds."""

    name: str
    first_s: tuple[float, float]  # From the end of its idle time.
    repeat_s: tuple[float, float]
    breaks_casts: bool
    restarts_swing: bool


class Script(NamedTuple):
    """What a guardian does beyond following a priority list."""

    spells: list[ScriptedSpell]  # These are not in its list.
    first_s: dict[str, float]  # For spells of its list, how long it holds them back at first,
    repeat_s: dict[str, float]  # and from the beginning of each cast.
    decides_every_s: float  # Above 0: it casts its first spell by chance at these intervals, and not on a timer.
    decides_to_cast: float

    @property
    def times_swings(self) -> bool:
        return any(spell.restarts_swing for spell in self.spells)


class Surroundings(NamedTuple):
    """What a character's conditions may know of the fight before it starts."""

    parser: Parser
    marks: frozenset[str]  # Auras that every enemy is taken to have.
    absent: frozenset[str]  # Auras that conditions may name, though no table has them.
    target_type: str


def effects_of(abilities: Mapping[str, Ability]) -> Iterator[SourcedEffect]:
    """The effects of these abilities' auras, and those that are about the abilities themselves."""
    for name, row in abilities.items():
        yield from (SourcedEffect(name, effect, gate=name) for effect in row.aura.values())
        yield from (SourcedEffect(name, effect, about=name) for effect in row.own.values())


def _short_key(effect: Effect) -> str:
    """The key that the pet tables have for an effect of this kind."""
    if effect.effect == "haste_pct":
        return {"melee": "melee_haste_pct", "spell": "cast_speed_pct"}.get(" ".join(effect.to), "haste_pct")
    if effect.effect in ("stat_flat", "stat_from_stat"):
        return f"{effect.stat}_flat"
    return f"{effect.stat}_pct" if effect.effect == "stat_pct" else effect.effect


@dataclass
class Character:
    """A player, a summon or an enemy, as rows of the class tables."""

    name: str
    level: int
    role: str  # dps, tank, healer, pet or enemy.
    fights: str
    resource: str | None
    sheet: Sheet
    surroundings: Surroundings
    row: ClassRow = field(default_factory=ClassRow)
    scale: float = 1  # Of level 80's amounts.
    abilities: dict[str, Ability] = field(default_factory=dict)  # Parts included.
    effects: list[SourcedEffect] = field(default_factory=list)
    constant: frozenset[str] = frozenset()  # Auras that are up all fight.
    known: frozenset[str] = frozenset()  # Every name of its class, learned or not.
    swing_school: str = "physical"
    glances: bool = True
    attack_power_per_dps: float | None = None  # By default, that of the rules.
    regeneration: Regeneration | None = None  # Of a summon. A player's resources follow from its sheet.
    inherits: list[Inheritance] = field(default_factory=list)
    refusals: Refusals = NO_REFUSALS
    fixed_at_summon: bool = False  # It inherits what its owner has as it arrives.
    is_guardian: bool = False  # What its owner does to or gains from a pet passes it by.
    script: Script | None = None
    steps: list[Step] = field(default_factory=list)
    result_names: dict[str, str] = field(default_factory=dict)  # Of abilities that results and logs call otherwise.

    @property
    def fixed_pools(self) -> dict[str, str]:
        """By each stat of its owner's that a guardian fixes as it arrives, the pool in which it keeps that amount."""
        stats = dict.fromkeys(each.owner_stat for each in self.inherits) if self.fixed_at_summon else ()
        return {stat: f"inherited_{place}" for place, stat in enumerate(stats)}

    def refuses(self, buff: SourcedEffect) -> bool:
        """Whether a buff from someone else does nothing to this character."""
        refused = self.refusals.names
        if not refused or buff.effect.scope == "enemy":
            return False
        return _short_key(buff.effect) in refused or any(buff.source in (name, raid_buff(name)) for name in refused)

    def condition(self, text: str, key: str, about: str = "") -> Condition:
        """Parses a condition, and decides all that is fixed before the fight. Errors blame `key`."""
        settle = functools.partial(self._settle, key=key, about=about)
        return folded_in(self.surroundings.parser.condition(text, key), settle)

    def quantity(self, text: str, key: str) -> Side:
        """Parses a quantity, which becomes a number if it is fixed before the fight."""
        return settled(self.surroundings.parser.quantity(text, key), functools.partial(self._settle, key=key, about=""))

    def auras_named(self, name: str) -> Iterator[str]:
        """The auras that a condition means by a name: an ability's, a group's, a proc's, or every bleed."""
        for each, row in self.abilities.items():
            bleeds = name == "bleed" and row.bleed
            if row.has_aura and (name in (each, row.part_of, row.group) or bleeds):
                yield each
        for sourced in self.effects:
            if sourced.aura == name + PROC:
                yield sourced.aura

    def _settle(self, quantity: Quantity, key: str, about: str) -> Side:
        """A quantity as a number if that is known before the fight, or else with its auras' full names."""
        name = quantity.name
        names = quantity.names
        self._check_names(quantity, key)
        if name == "weapon":
            return float(bool(self._weapon_words.intersection(names)))
        if name == "target_type":
            return float(self.surroundings.target_type in names)
        if name == "behind":
            return float(self.role != "tank")
        if name == "cooldown_s":
            return quantity if names[0] in self.abilities else 0.0
        if name == "enabled":
            opens = [sourced for sourced in self.effects if sourced.effect.effect == "enable"]
            found = [
                sourced.aura for sourced in opens if about in (sourced.effect.to or [sourced.about]) and sourced.aura
            ]
            return Quantity("has", tuple(found)) if found else 0.0
        if name in ("pet_active", "summoned"):
            summons = {each: row.summon for each, row in self.abilities.items() if row.summon}
            name = "has"
            names = tuple(
                each for each, summon in summons.items() if not names or {summon.spell, summon.name} & set(names)
            )
        if name not in (*_ON_SELF, *_ON_TARGET):
            return quantity
        auras = tuple(dict.fromkeys(aura for each in names for aura in self.auras_named(each)))
        is_always_up = name == "has" and bool(self.constant.intersection(auras))
        if is_always_up or self._is_marked(name, names):
            return 1.0
        return Quantity(name, auras) if auras else 0.0

    def _is_marked(self, name: str, names: tuple[str, ...]) -> bool:
        """Whether a quantity asks for a debuff that the raid keeps on every enemy."""
        return name == "target_has" and bool(self.surroundings.marks.intersection(names))

    def _check_names(self, quantity: Quantity, key: str) -> None:
        if quantity.name == "summoned":
            return
        known = _CHOICES.get(quantity.name) or self.known | self.surroundings.absent
        for name in quantity.names:
            if name not in known:
                cure = suggestion(name, known, otherwise="name an ability, a talent or a group of auras.")
                raise ScenarioError(key, f"{quantity.name}({name}) names nothing of {self.name}'s; {cure}")

    @functools.cached_property
    def _weapon_words(self) -> set[str | None]:
        """The words for which `weapon(...)` is true of this character."""
        main = self.sheet.main_hand or self.sheet.ranged
        off = self.sheet.off_hand
        words: set[str | None] = {"shield"} if self.sheet.shield else set()
        if main:
            words |= {main.grip, main.kind, "one_hand" if main.grip == "dagger" else None}
        if main and off:
            pair = {"dagger": "two_daggers", "two_hand": "dual_two_hand"}.get(main.grip)
            words |= {"dual_wield", pair if off.grip == main.grip else None}
        return words
