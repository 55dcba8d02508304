"""From a spec, a level and a build to a character, with an account of what it knows."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..game.class_catalog import ClassCatalog, ClassChanges, Spec, spelled_rows, stock_specs
from ..game.class_rows.abilities import Ability, Talent
from ..game.class_rows.effects import EDITS
from ..game.class_rows.profiles import Entry, Profile, Sheet
from ..game.conditions import NEVER
from ..game.row_index import merged_rows
from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.fields import validated
from ..inputs.names import folded, title
from ..inputs.notes import Kind, Note
from . import policy, stats, talent_plans
from .character import Character, SourcedEffect, Surroundings, effects_of
from .edits import edited
from .selectors import TAGS

UNMODELLED_TRIGGERS = ("kill",)

_LASTS_ALL_FIGHT_S = 600  # A buff this long is cast once.


class PlayerChoices(NamedTuple):
    """What a scenario asks of its own character. The rest of the party keeps the defaults."""

    talents: Mapping[str, int] | str = "plan"
    priority: tuple[Entry, ...] | None = None
    stats: Mapping[str, Any] = {}
    secondary: str | None = None
    extra_abilities: tuple[str, ...] = ()  # Those that the scenario adds to the class.
    must_be_legal: bool = True  # Of the build. Fury's bundled stats count one of 72 points.


@dataclass
class Player:
    """A character of the party, with the spec and the build that it was made from."""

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
        """Whether its list has something to fill the gaps with, but only from a higher level."""
        uses = ("heal",) if self.profile.role == "healer" else ("strike", "builder")
        rows = [self.rows[entry.ability] for entry in self.listed if not entry.when]
        fillers = [row for row in rows if row.is_filler and row.use in uses and not row.next_swing]
        return bool(fillers) and all(row.level > self.character.level for row in fillers)

    def notes(self) -> Iterator[Note]:
        """What its rows assume or leave out, and what is wrong with its list."""
        abilities = self.character.abilities
        for name, row in {**abilities, **self.talents}.items():
            if row.assumption:
                yield Note(Kind.ASSUMPTION, f"Assumption, {title(name)}: {row.assumption}.", name)
        if gaps := [f"{title(name)} ({row.not_modelled})" for name, row in abilities.items() if row.not_modelled]:
            yield Note(Kind.NOT_MODELLED, f"Not modelled in abilities: {', '.join(gaps)}.")
        if unplayed := [f"{title(name)} ({reason})" for name, reason in self.unplayed().items()]:
            yield Note(Kind.UNUSED, f"Listed, but never used: {', '.join(unplayed)}.", "priority")
        for names in self.rivals():
            text = f"{' and '.join(map(title, names))} replace each other, so the list keeps casting them."
            yield Note(Kind.ADVICE, text, "priority")

    def unmodelled_talents(self) -> dict[str, str]:
        """By talent, the part that has no effect here."""
        gaps = {}
        for name, talent in self.talents.items():
            parts = [talent.not_modelled] if talent.not_modelled else []
            parts += [f"the ability {granted}" for granted in talent.grants if granted not in self.rows]
            for effect in talent.effects.values():
                if effect.on in UNMODELLED_TRIGGERS:
                    parts.append(f"its trigger, {effect.on}")
                elif self._needs_absent_aura(effect.when, name):
                    parts.append(f"its condition, {effect.when}")
            if parts:
                gaps[name] = "; ".join(dict.fromkeys(parts))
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


class PlayerBuilder:
    """Makes the players of one scenario."""

    def __init__(self, classes: ClassCatalog, surroundings: Surroundings) -> None:
        self.classes = classes
        self.surroundings = surroundings
        self.rules = classes.catalog.rules

    def player(self, spec: Spec, level: int, choices: PlayerChoices, from_raid: Iterable[SourcedEffect]) -> Player:
        """A player whose stats count its own talents and buffs, and the scenario's `stats`."""
        player = self._with_bundled_stats(spec, level, choices)
        character = player.character
        character.effects += from_raid
        counted = self._untuned(spec)._counted_in_stats(spec, player.profile)
        own = list(stats.sheet_changes(character, self.rules))
        rebuilt = functools.partial(stats.rebuilt, player.profile.stats, counted, own, level, character.scale)
        written = spelled_rows(choices.stats)
        given = validated(Sheet, merged_rows(rebuilt({}), written), "stats")
        sheet = validated(Sheet, rebuilt({name: getattr(given, name) for name in written}), "stats")
        beyond_sheet = [each for each in character.effects if not stats.is_in_sheet(each, character, self.rules)]
        player.character = replace(character, sheet=sheet, effects=beyond_sheet)
        return player

    def _untuned(self, spec: Spec) -> "PlayerBuilder":
        """Bundled stats count the bundled numbers. A tuned talent, taken out and put back, would do nothing."""
        if spec not in stock_specs(self.classes.game):
            return self
        return PlayerBuilder(ClassCatalog(self.classes.game, ClassChanges(spec=str(spec))), self.surroundings)

    def _counted_in_stats(self, spec: Spec, profile: Profile) -> list[stats.Change]:
        """What the profile's stats already count."""
        choices = PlayerChoices(talents=profile.stats_talents or "none", must_be_legal=False)
        model = self._with_bundled_stats(spec, stats.TOP_LEVEL, choices).character
        in_sheet = frozenset(name for name in model.constant if model.abilities[name].in_sheet)
        return list(stats.sheet_changes(replace(model, constant=in_sheet), self.rules))

    def _with_bundled_stats(self, spec: Spec, level: int, choices: PlayerChoices) -> Player:
        """A player that has learned its talents and abilities, and still has its profile's stats."""
        profile = self.classes.profile(spec)
        first_level = self.classes.class_row(spec.klass).first_level
        if level < first_level:
            raise ScenarioError("level", f"is {level}, and a {spec.klass} starts at {first_level}; raise it.")
        tree = self.classes.talents(spec.klass)
        every = self._candidates(spec.klass, level, choices.secondary)
        if profile.priority is None:
            own_list = list(policy.default_priority(every))
        else:
            own_list = self._entries(spec.klass, profile.priority, every)
        listed = own_list if choices.priority is None else self._entries(spec.klass, choices.priority, every)
        in_lists = [entry.ability for entry in (*listed, *own_list)]

        build = _build(choices, profile, tree, level, in_lists)
        taken = {name: self.classes.row(Talent, spec.klass, ("talents", name), rank) for name, rank in build.items()}
        granted = [name for talent in taken.values() for name in talent.grants if name in every]
        extra = [name for name in choices.extra_abilities if every[name].use != "triggered"]
        rows = {name: every[name] for name in (*in_lists, *granted, *extra)}
        learned = [name for name, row in rows.items() if row.level <= level and row.talent in (None, *build)]

        character = self._character(spec, level, taken, _pressed(listed, every, learned), every, learned)
        for entry in listed:
            character.condition(entry.when, f"priority.{entry.ability}.when")  # Checked even if never reached.
        return Player(
            spec=spec,
            profile=profile,
            character=character,
            build=build,
            talents=taken,
            talent_string=talent_plans.to_string(build, tree),
            listed=listed,
            rows=rows,
            learned=learned,
        )

    def _character(
        self,
        spec: Spec,
        level: int,
        talents: Mapping[str, Talent],
        pressed: list[Entry],
        every: Mapping[str, Ability],
        learned: list[str],
    ) -> Character:
        profile = self.classes.profile(spec)
        class_row = self.classes.class_row(spec.klass)
        from_talents = [SourcedEffect(name, each) for name, row in talents.items() for each in row.effects.values()]
        used = _with_triggered([entry.ability for entry in pressed], from_talents, every, learned)
        abilities = edited({name: _with_marker_aura(every[name]) for name in used}, from_talents)
        lines = [policy.Choice(entry, abilities[entry.ability]) for entry in pressed]
        return Character(
            name=str(spec),
            level=level,
            role=profile.role,
            fights=_fighting_style(profile),
            resource=profile.resource or class_row.resource,
            sheet=profile.stats,
            surroundings=self.surroundings,
            row=class_row,
            scale=stats.level_scale(level, self.rules),
            abilities=abilities,
            effects=[*(each for each in from_talents if each.effect.effect not in EDITS), *effects_of(abilities)],
            constant=_permanent_upkeep(pressed, abilities),
            known=_known_names(every, self.classes.talents(spec.klass)),
            steps=policy.Policy(self.classes.game, lines, profile.role, self.surroundings.parser.parameters).steps(),
        )

    def _candidates(self, klass: str, level: int, secondary: str | None) -> dict[str, Ability]:
        """The class's own abilities, the general ones of its secondary class, and the elite ones of the pair."""
        classes = self.classes
        if secondary and secondary not in classes.own:
            raise ScenarioError("secondary", f"should be one of [classes]; {suggestion(secondary, classes.own)}")
        rows = {}
        for table in (secondary, klass) if secondary else (klass,):
            for name in classes.names(table, "abilities"):
                row = classes.ability(table, name, level)
                is_learnable = row.elite_with in (None, secondary) if table == klass else row.general
                if is_learnable:
                    rows[name] = row
        return rows

    def _entries(self, klass: str, entries: Iterable[Entry], every: Mapping[str, Ability]) -> list[Entry]:
        """A priority list, with each ability under the name that the class's table has."""
        result = []
        for entry in entries:
            name = entry.ability if entry.ability in every else self.classes.ability_name(klass, entry.ability)
            if name not in every:
                cure = suggestion(entry.ability, [name for name, row in every.items() if row.use != "triggered"])
                raise ScenarioError("priority", f"{shown(entry.ability)} is not an ability of the {klass}; {cure}")
            result.append(entry if name == entry.ability else entry.model_copy(update={"ability": name}))
        return result


def _build(
    choices: PlayerChoices, profile: Profile, tree: talent_plans.Talents, level: int, abilities: list[str]
) -> dict[str, int]:
    """The rank of each talent. A plan favours the talents that grant `abilities`."""
    written = choices.talents
    if not isinstance(written, str):
        names = {folded(name): name for name in tree}
        build = {names.get(folded(name), name): rank for name, rank in written.items() if rank}
    elif folded(written) == "plan":
        build = talent_plans.plan(profile, tree, level, abilities)
    else:
        build = talent_plans.from_string({"premade": profile.premade, "none": ""}.get(folded(written), written), tree)
    if choices.must_be_legal and (problems := talent_plans.problems(build, tree, level)):
        raise ScenarioError("talents", f"is not a legal build at level {level}: {problems[0]}.".replace("?.", "?"))
    return build


def _pressed(listed: list[Entry], every: Mapping[str, Ability], learned: list[str]) -> list[Entry]:
    """The entries of a list that the character has learned, and has nothing better for."""
    usable = [entry for entry in listed if entry.ability in learned and entry.fallback_for not in learned]
    return [entry for entry in usable if every[entry.ability].use not in policy.NOT_PRESSED]


def _known_names(every: Mapping[str, Ability], tree: talent_plans.Talents) -> frozenset[str]:
    """Every name that a class's conditions may use, learned or not."""
    effects = [each.effect for each in effects_of(every)]
    effects += [effect for talent in tree.values() for effect in talent.effects.values()]
    auras = [effect.name for effect in effects if effect.name]
    groups = [row.group for row in every.values() if row.group]
    tags = [tag for row in every.values() for tag in row.tags]
    return frozenset((*every, *tree, *auras, *groups, *tags, *TAGS))


def _with_triggered(
    pressed: list[str], from_talents: list[SourcedEffect], every: Mapping[str, Ability], learned: list[str]
) -> list[str]:
    """The abilities that are pressed, and all that they or the talents set off."""
    used = list(dict.fromkeys(pressed))
    pending = [(each.source, each.effect) for each in from_talents]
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


def _with_marker_aura(row: Ability) -> Ability:
    """Upkeep and summons leave an aura on their user, which stands for their being up."""
    return row.model_copy(update={"aura_on": "self"}) if row.use == "upkeep" or row.summon else row


def _permanent_upkeep(pressed: list[Entry], abilities: Mapping[str, Ability]) -> frozenset[str]:
    """The buffs, stances and pets that nothing ends or replaces."""
    groups = [row.group for row in abilities.values() if row.group]

    def lasts(entry: Entry) -> bool:
        row = abilities[entry.ability]
        ends = row.charges or row.when or row.requires or (row.summon and row.summon.duration_s)
        is_brief = 0 < row.duration_s < _LASTS_ALL_FIGHT_S or row.cooldown_s > row.duration_s > 0
        has_rival = groups.count(row.group or "") > 1
        return row.use == "upkeep" and not (entry.when or ends or is_brief or has_rival)

    return frozenset(entry.ability for entry in pressed if lasts(entry))


def _fighting_style(profile: Profile) -> str:
    """Melee, ranged or caster: as the profile says, or else as its weapons suggest."""
    if profile.fights:
        return profile.fights
    if profile.stats.ranged:
        return "ranged"
    return "melee" if profile.stats.main_hand else "caster"
