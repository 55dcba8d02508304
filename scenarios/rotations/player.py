"""From a spec, a level and a build to a character, with an account of what it knows."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..game.class_catalog import RULES, ClassCatalog, ClassChanges, Spec, spelled_rows, stock_specs, stock_table
from ..game.class_rows.abilities import Ability, Talent
from ..game.class_rows.effects import EDITS
from ..game.class_rows.profiles import Entry, Profile, Sheet
from ..game.conditions import NEVER
from ..game.row_index import merged_rows
from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.fields import validated
from ..inputs.names import folded
from . import policy, talent_plans
from . import stats as sheet
from .character import Character, Held, Surroundings
from .edits import edited
from .selectors import TAGS

UNMODELLED_TRIGGERS = ("kill",)


class Wishes(NamedTuple):
    """What a scenario asks of its own character. The rest of the party keeps the defaults."""

    talents: Mapping[str, int] | str = "plan"
    priority: tuple[Entry, ...] | None = None
    stats: Mapping[str, Any] = {}
    secondary: str | None = None
    extra: tuple[str, ...] = ()  # Abilities that the scenario adds to the class.
    is_checked: bool = True  # Whether the build must be legal. Fury's stats count one of 72 points.


@dataclass
class Player:
    spec: Spec
    profile: Profile
    character: Character
    build: dict[str, int]
    talents: dict[str, Talent]  # Those of the build, at their ranks.
    talent_string: str
    listed: list[Entry]  # All of the priority list, learned or not.
    rows: dict[str, Ability]  # What the spec could have: its list, its profile's, and what its talents grant.
    learned: list[str]

    @property
    def awaits_filler(self) -> bool:
        """Its list has something to fill the gaps with, but only from a higher level."""
        uses = ("heal",) if self.profile.role == "healer" else ("strike", "builder")
        rows = [self.rows[entry.ability] for entry in self.listed if not entry.when]
        fillers = [row for row in rows if row.is_filler and row.use in uses and not row.next_swing]
        return bool(fillers) and all(row.level > self.character.level for row in fillers)

    def unmodelled_talents(self) -> dict[str, str]:
        """By talent, the part that has no effect here."""
        gaps = {}
        for name, talent in self.talents.items():
            absent = [f"the ability {each}" for each in talent.grants if each not in self.rows]
            idle = [
                f"its trigger, {effect.on}" if effect.on in UNMODELLED_TRIGGERS else f"its condition, {effect.when}"
                for effect in talent.effects.values()
                if effect.on in UNMODELLED_TRIGGERS or self._needs_absent_aura(effect.when, name)
            ]
            if parts := dict.fromkeys(filter(None, (talent.not_modelled, *absent, *idle))):
                gaps[name] = "; ".join(parts)
        return gaps

    def unplayed(self) -> dict[str, str]:
        """The entries of its list that it never presses, and why."""
        reasons = {}
        for name in (entry.ability for entry in self.listed):
            row = self.rows[name]
            if row.level > self.character.level:
                reasons[name] = f"learned at level {row.level}"
            elif name not in self.learned:
                reasons[name] = "its talent is not in the build"
            elif row.use in policy.NOT_PRESSED:
                reasons[name] = row.use
        return reasons

    def rivals(self) -> list[list[str]]:
        """Sets of upkeep that the list always wants, and that replace each other."""
        groups: dict[str | None, dict[str, None]] = {}
        for entry in self.listed:
            row = self.character.abilities.get(entry.ability)
            if row and row.use == "upkeep" and row.group and not (entry.when or row.when):
                groups.setdefault(row.group, {})[entry.ability] = None
        return [list(names) for names in groups.values() if len(names) > 1]

    def _needs_absent_aura(self, when: str, key: str) -> bool:
        names_one = any(aura in when for aura in self.character.surroundings.absent)
        return names_one and self.character.condition(when, key) == NEVER


class Trainer:
    def __init__(self, book: ClassCatalog, surroundings: Surroundings, rules: Mapping[str, float]) -> None:
        self.book, self.surroundings, self.rules = book, surroundings, rules

    def scale(self, level: int) -> float:
        return float((level / 80) ** min(self.rules["level_exponent"], 5))

    def player(self, spec: Spec, level: int, wishes: Wishes, outside: Iterable[Held] = ()) -> Player:
        """`outside` is what the raid gives."""
        player = self._untrained(spec, level, wishes)
        character, profile, wished = player.character, player.profile, spelled_rows(wishes.stats)
        character.held += outside
        counted, own = self._untuned(spec)._counted(spec, profile), list(sheet.sheet_changes(character, self.rules))
        rebuilt = functools.partial(sheet.rebuilt, profile.stats, counted, own, level, character.scale)
        given = validated(Sheet, merged_rows(rebuilt({}), wished), "stats")
        stats = rebuilt({name: getattr(given, name) for name in wished})
        held = [each for each in character.held if not sheet.is_in_sheet(each, character, self.rules)]
        player.character = replace(character, sheet=validated(Sheet, stats, "stats"), held=held)
        return player

    def _untuned(self, spec: Spec) -> "Trainer":
        """Bundled stats count the bundled numbers. A tuned talent, taken out and put back, would do nothing."""
        if spec not in stock_specs(self.book.game):
            return self
        return Trainer(
            ClassCatalog(self.book.game, ClassChanges(spec=str(spec))),
            self.surroundings,
            stock_table(self.book.game, RULES),
        )

    def _counted(self, spec: Spec, profile: Profile) -> list[sheet.Change]:
        """What the profile's stats already count."""
        model = self._untrained(spec, 80, Wishes(profile.stats_talents or "none", is_checked=False)).character
        counted = replace(model, constant=frozenset(n for n in model.constant if model.abilities[n].in_sheet))
        return list(sheet.sheet_changes(counted, self.rules))

    def _untrained(self, spec: Spec, level: int, wishes: Wishes) -> Player:
        """With its profile's sheet."""
        profile, row, tree = self.book.profile(spec), self.book.class_row(spec.klass), self.book.talents(spec.klass)
        if level < row.first_level:
            raise ScenarioError("level", f"is {level}, and a {spec.klass} starts at {row.first_level}; raise it.")
        every = self._candidates(spec.klass, level, wishes.secondary)
        given = self._entries(spec.klass, profile.priority, every, "priority") if profile.priority is not None else None
        own = given if given is not None else list(policy.default_priority(every))
        listed = own if wishes.priority is None else self._entries(spec.klass, wishes.priority, every, "priority")
        build = self._build(wishes.talents, profile, tree, level, [entry.ability for entry in (*listed, *own)])
        for problem in talent_plans.problems(build, tree, level) if wishes.is_checked else ():
            raise ScenarioError("talents", f"is not a legal build at level {level}: {problem}.".replace("?.", "?"))
        taken = {name: self.book.row(Talent, spec.klass, ("talents", name), rank) for name, rank in build.items()}
        granted = [name for talent in taken.values() for name in talent.grants if name in every]
        extra = [name for name in wishes.extra if every[name].use != "triggered"]
        rows = {name: every[name] for name in (*(e.ability for e in (*listed, *own)), *granted, *extra)}
        learned = [name for name, each in rows.items() if each.level <= level and each.talent in (None, *build)]
        choices = [e for e in listed if e.ability in learned and e.fallback_for not in learned]
        choices = [e for e in choices if every[e.ability].use not in policy.NOT_PRESSED]

        effects = [Held(name, effect) for name, talent in taken.items() for effect in talent.effects.values()]
        used = _with_parts([entry.ability for entry in choices], effects, every, learned)
        abilities = edited({name: _marking(every[name]) for name in used}, effects)
        character = Character(
            str(spec), level, profile.role, _style(profile), profile.resource or row.resource, profile.stats,
            self.surroundings, row, self.scale(level), abilities,
        )  # fmt: skip
        character.held = [*(each for each in effects if each.effect.effect not in EDITS), *held_by(abilities)]
        character.constant = _constant(choices, abilities)
        character.known = self._known(spec.klass, every, tree)
        parameters = self.surroundings.parser.parameters
        pairs = [policy.Choice(entry, abilities[entry.ability]) for entry in choices]
        character.steps = policy.Policy(self.book.game, pairs, profile.role, parameters).steps()
        for entry in listed:
            character.condition(entry.when, f"priority.{entry.ability}.when")
        return Player(
            spec, profile, character, build, taken, talent_plans.to_string(build, tree), listed, rows, learned
        )

    def _candidates(self, klass: str, level: int, secondary: str | None) -> dict[str, Ability]:
        """The class's own abilities, the general ones of its secondary class, and the elite ones of the pair."""
        if secondary and secondary not in self.book.own:
            raise ScenarioError("secondary", f"should be one of [classes]; {suggestion(secondary, self.book.own)}")
        rows = {}
        for table in (secondary, klass) if secondary else (klass,):
            for name in self.book.names(table, "abilities"):
                row = self.book.ability(table, name, level)
                if row.elite_with in (None, secondary) if table == klass else row.general:
                    rows[name] = row
        return rows

    def _entries(self, klass: str, entries: Iterable[Entry], every: Mapping[str, Ability], key: str) -> list[Entry]:
        result = []
        for entry in entries:
            name = entry.ability if entry.ability in every else self.book.ability_name(klass, entry.ability)
            if name not in every:
                cure = suggestion(entry.ability, [name for name, row in every.items() if row.use != "triggered"])
                raise ScenarioError(key, f"{shown(entry.ability)} is not an ability of the {klass}; {cure}")
            result.append(entry if name == entry.ability else entry.model_copy(update={"ability": name}))
        return result

    def _build(
        self,
        wish: Mapping[str, int] | str,
        profile: Profile,
        tree: talent_plans.Talents,
        level: int,
        abilities: list[str],
    ) -> dict[str, int]:
        if not isinstance(wish, str):
            names = {folded(name): name for name in tree}
            return {names.get(folded(name), name): rank for name, rank in wish.items() if rank}
        if folded(wish) == "plan":
            return talent_plans.plan(profile, tree, level, abilities)
        return talent_plans.from_string({"premade": profile.premade, "none": ""}.get(folded(wish), wish), tree)

    def _known(self, klass: str, every: Mapping[str, Ability], tree: talent_plans.Talents) -> frozenset[str]:
        tables = [*(row.own for row in every.values()), *(row.aura for row in every.values())]
        effects = [effect for table in (*tables, *(t.effects for t in tree.values())) for effect in table.values()]
        names = (*(effect.name for effect in effects), *(row.group for row in every.values()))
        tags = (tag for row in every.values() for tag in row.tags)
        return frozenset((*every, *tree, *filter(None, names), *tags, *TAGS))


def held_by(abilities: Mapping[str, Ability]) -> Iterator[Held]:
    for name, row in abilities.items():
        yield from (Held(name, effect, gate=name) for effect in row.aura.values())
        yield from (Held(name, effect, about=name) for effect in row.own.values())


def _with_parts(names: list[str], effects: list[Held], every: Mapping[str, Ability], learned: list[str]) -> list[str]:
    """And whatever they or the talents set off."""
    used, pending = list(dict.fromkeys(names)), [(held.source, held.effect) for held in effects]
    pending += [(name, effect) for name in used for effect in (*every[name].own.values(), *every[name].aura.values())]
    for source, effect in pending:
        spell = effect.spell or ""
        if effect.effect not in ("cast", "apply") or spell in used:
            continue
        if spell not in every:
            raise ScenarioError(f"{source}.{effect.effect}.spell", f"is not an ability; {suggestion(spell, every)}")
        if every[spell].part_of in (None, *learned):
            used.append(spell)
            pending += [(spell, each) for each in (*every[spell].own.values(), *every[spell].aura.values())]
    return used


def _marking(row: Ability) -> Ability:
    """Upkeep and summons leave an aura on their user, which stands for their being up."""
    return row.model_copy(update={"aura_on": "self"}) if row.use == "upkeep" or row.summon else row


def _constant(choices: list[Entry], abilities: Mapping[str, Ability]) -> frozenset[str]:
    """Upkeep that nothing ends or replaces."""
    groups = [row.group for row in abilities.values() if row.group]

    def lasts(entry: Entry) -> bool:
        row = abilities[entry.ability]
        ends = row.charges or row.when or row.requires or (row.summon and row.summon.duration_s)
        brief = 0 < row.duration_s < 600 or row.cooldown_s > row.duration_s > 0
        return row.use == "upkeep" and not (entry.when or ends or brief or groups.count(row.group or "") > 1)

    return frozenset(entry.ability for entry in choices if lasts(entry))


def _style(profile: Profile) -> str:
    stats = profile.stats
    return profile.fights or ("ranged" if stats.ranged else "melee" if stats.main_hand else "caster")
