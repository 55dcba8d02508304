"""An export's rotation as a hunter's priority list, with the times of its pet's cooldowns."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...game import talents
from ...game.catalog import Catalog
from ...game.pet_rows import Spell
from ...inputs.errors import ScenarioError
from ...inputs.fields import Flag, Fraction, Text, validated
from ...inputs.files import parse_document
from ...inputs.names import folded, title
from .apl import NEVER, ActionId, Apl, Conditions, NotUnderstoodError, constant, earliest_s, kind_of, number_in
from .export import Export, Message, by_folded_name, spaced

_KEY = "player.rotation"
_OTHERS = "other cooldowns"
_BLOODLUST = "bloodlust"
_POTION = "otheractionpotion"
_VIPER = "aspect_of_the_viper"
_HAWK = "aspect_of_the_dragonhawk"
_TRAP = "explosive_trap"
_STING = "serpent_sting"
# Readiness waits until Rapid Fire has under 10 of its 15 s left, and is held in the last 10 s of its cooldown.
_READINESS_AFTER_S = 5
_READINESS_HELD_S = 10
_RUN_IN = "run_to_the_target"
_AT_THE_PULL = "time_s < 0.1"  # It leaves room for what is pressed first.
_MOST_MANA = {"dark_rune": 1500, "runic_mana_potion": 4400}  # wowsims waits until this would fit.


@dataclass
class _Line:
    name: str
    tests: list[str] = field(default_factory=list)
    at_s: list[float] = field(default_factory=list)
    wait_s: float = 0


class _SimpleSettings(Message):
    type: Text = ""
    sting: Text = ""
    trap_weave: Flag = False
    viper_start_mana_percent: Fraction = 0
    viper_stop_mana_percent: Fraction = 0
    allow_explosive_shot_downrank: Flag = False
    multi_dot_serpent_sting: Flag = False


def cooldown_delay_s(export: Export, catalog: Catalog) -> float | None:
    """When a rotation first lets cooldowns be autocast. None unless that rests on the time alone."""
    apl = _read(export)
    if _type_of(apl) == "auto" and export.player.hunter:
        return float(catalog.game.table("wowsims")["presets"]["cooldowns_after_s"])
    for item in apl.priority_list if _type_of(apl) == "apl" else ():
        action = by_folded_name(item.action)
        if "autocastothercooldowns" in action and not item.hide:
            try:
                return earliest_s(Conditions(_no_names).tests(action.get("condition")))
            except NotUnderstoodError:
                return None
    return None


def ever_uses(export: Export, spell_id: int) -> bool:
    """Whether a rotation could use one of the owner's cooldowns: by its id, or among the other cooldowns."""
    apl = _read(export)
    actions = folded(str([item.action for item in apl.priority_list if not item.hide]))
    return _type_of(apl) != "apl" or bool(re.search(rf"autocastothercooldowns|spellid{spell_id}(?!\d)", actions))


def _no_names(written: Any) -> str:
    raise NotUnderstoodError("a spell")


def _read(export: Export) -> Apl:
    return validated(Apl, export.player.rotation or {}, _KEY)


def _type_of(apl: Apl) -> str:
    """A rotation's type: auto, simple or apl."""
    written = folded(apl.type).removeprefix("type")
    if written in ("auto", "simple", "apl"):
        return written
    return "apl" if apl.priority_list else "auto"


class Rotation:
    """One hunter's rotation.

    Parameters
    ----------
    export : Export
    catalog : Catalog
    build : dict of str to int
    pressed : list of str
        The items, consumables and racials that the hunter can press.
    potion_before_the_pull : str or None
    mana : float
        The hunter's maximum.

    Attributes
    ----------
    lines : list
        `owner.rotation`.
    precast : dict of str to float
        `owner.precast`.
    commands : dict of str to float or "never"
        `[cooldowns]`.
    bloodlust_s : float or None
        When Bloodlust comes, if it does.
    weaves : bool or None
        Whether the hunter runs in to lay its trap. None if it lays none.
    runs_in : bool
        Whether it opens with that run.
    left_out : list of str
    """

    def __init__(
        self,
        export: Export,
        catalog: Catalog,
        build: talents.Build,
        pressed: list[str],
        potion_before_the_pull: str | None,
        mana: float,
    ) -> None:
        self._catalog = catalog
        self._names = catalog.game.table("wowsims")
        self._untaken = {talent.name for talent in talents.class_talents(catalog.game, "hunter")} - build.keys()
        self._build = build
        self._pressed = pressed
        self._mana = mana
        self._targets = len(export.encounter.targets)
        self._conditions = Conditions(self._name_of)
        self.left_out: list[str] = []
        self.precast: dict[str, float] = {}
        self.weaves: bool | None = None

        apl = _read(export)
        if _type_of(apl) == "apl":
            self._read_prepull(apl, potion_before_the_pull)
            lines = list(self._listed(apl))
        else:
            lines = list(self._generated(apl, _main_tree(export.player.talents_string)))
        if potion_before_the_pull and not any(self._spell(name).cooldown_group == "potion" for name in self.precast):
            self.precast[potion_before_the_pull] = 1  # wowsims drinks it even if the rotation does not.
        others = next((line for line in lines if line.name == _OTHERS), None)
        self.bloodlust_s = self._first_use_s(others) if others else None
        self.commands: dict[str, float | str] = dict.fromkeys(
            self._names["cooldowns"], "never" if self.bloodlust_s is None else self.bloodlust_s
        )
        lines = self._with_run_in(self._merged(self._expanded(lines)))
        self.runs_in = any(line.name == _RUN_IN for line in lines)
        self.lines = [self._written(line) for line in lines]

    # Names.

    def _spell(self, name: str) -> Spell:
        return self._catalog.spell(name, self._catalog.ranks(name))

    def _name_of(self, written: Any) -> str | None:
        """Our row for an id. None if this hunter lacks it, which wowsims passes over too."""
        try:
            action = validated(ActionId, written)
        except ScenarioError:
            raise NotUnderstoodError("an id that is not a number") from None
        if folded(action.other_id) == _POTION:
            return next((name for name in self._pressed if self._spell(name).cooldown_group == "potion"), None)
        name = self._names["actions"].get(str(action).replace(" ", "_"))
        if name is None and action.item_id:
            items = self._catalog.game.table("wowsims_gear")["items"]
            name = next((row for row, ids in items.items() if action.item_id in ids), None)
        elif name is None:
            name = self._catalog.spells.names.get(str(action.spell_id))
        if name is None:
            raise NotUnderstoodError(str(action))
        return str(name) if self._has(name) else None

    def _has(self, name: str) -> bool:
        if self._spell(name).is_pressed_item:
            return name in self._pressed
        return self._untaken.isdisjoint(self._catalog.spells.lineage(name))

    def _can_be_timed(self, name: str) -> bool:
        return self._spell(name).kind == "owner_ability" or name in (_BLOODLUST, *self._names["cooldowns"])

    # A written list.

    def _read_prepull(self, apl: Apl, potion: str | None) -> None:
        for number, item in enumerate(apl.prepull_actions, 1):
            try:
                kind, fields = kind_of(item.action, but="condition")
                if item.hide:
                    continue
                if folded(kind) != "castspell":
                    raise NotUnderstoodError(spaced(kind).replace("_", " "))
                written = fields.get("spellid", {})
                name = potion if _POTION in folded(str(written)) else self._name_of(written)
                if name and name != _HAWK:  # The aspect is up from the pull in any case.
                    self._add_precast(name, -constant(item.do_at_value))
            except NotUnderstoodError as error:
                if not item.hide:
                    self.left_out.append(f"Action {number} before the pull, for {error}.")

    def _add_precast(self, name: str, before_s: float) -> None:
        spell = self._spell(name)
        if spell.kind != "owner_ability" or spell.channelled or not 0 <= before_s < (spell.duration_s or 30):
            raise NotUnderstoodError(f"{title(name)} at {-before_s:g} s")
        self.precast[name] = before_s

    def _listed(self, apl: Apl) -> Iterator[_Line]:
        waits: dict[str, float] = {}
        for number, item in enumerate(apl.priority_list, 1):
            try:
                if not item.hide and (line := self._line(item.action, waits)):
                    line.wait_s = waits.pop(line.name, 0)
                    yield line
            except NotUnderstoodError as error:
                self.left_out.append(f"Line {number} of the rotation, for {error}.")
        self.left_out += [f"The wait for {title(name)}, which no later line casts." for name in waits]

    def _line(self, action: Mapping[str, Any], waits: dict[str, float]) -> _Line | None:
        """The line for an action, or None if it never casts. A wait goes into `waits`, for its spell's line."""
        written, fields = kind_of(action, but="condition")
        kind = folded(written)
        tests = self._conditions.tests(by_folded_name(action).get("condition"))
        if NEVER in tests:
            return None
        if kind == "autocastothercooldowns":
            return _Line(_OTHERS, tests)
        if kind == "waituntil":
            waits |= _wait(tests, self._conditions.tests(fields.get("condition")))
            return None
        if kind == "schedule":
            if line := self._line(fields.get("inneraction", {}), waits):
                line.tests += tests
                line.at_s = [max(number_in(time), 0) for time in str(fields.get("schedule", "")).split(",")[:100]]
            return line
        if kind not in ("castspell", "multidot", "channelspell") or "interruptif" in fields:
            raise NotUnderstoodError(spaced(written).replace("_", " "))
        name = self._name_of(fields.get("spellid", {}))
        if name is None:
            return None
        if not self._can_be_timed(name):
            raise NotUnderstoodError(title(name))
        if kind == "multidot":
            tests.append(f"not has({name})")
            self._note_one_target(name)
        if name == _TRAP:
            self.weaves = validated(ActionId, fields["spellid"]).tag == 1
        return _Line(name, tests)

    def _note_one_target(self, name: str) -> None:
        if self._targets > 1:
            self.left_out.append(f"{title(name)} on any target but the first.")

    # Auto and Simple, for which the site makes the list.

    def _generated(self, apl: Apl, tree: int) -> Iterator[_Line]:
        presets = self._names["presets"]
        is_auto = _type_of(apl) == "auto"
        settings = self._auto_settings() if is_auto else _simple_settings(apl)
        yield _Line(_OTHERS, [f"time_s > {presets['cooldowns_after_s']}"] if is_auto else [])
        if not is_auto:
            yield from self._timed(apl)
        if below_pct := round(100 * settings.viper_start_mana_percent):
            yield _Line(_VIPER, [f"resource_pct < {below_pct}"])
        if above_pct := round(100 * settings.viper_stop_mana_percent):
            yield _Line(_HAWK, [f"resource_pct > {above_pct}"])
        if folded(settings.sting) == "scorpidsting":
            self.left_out.append("Scorpid Sting, and the global cooldowns that it takes.")
        if settings.multi_dot_serpent_sting:
            self._note_one_target(_STING)
        self.weaves = settings.trap_weave or None
        is_wanted = {
            _STING: folded(settings.sting) == "serpentsting",
            _TRAP: settings.trap_weave,
            "explosive_shot_downranked": settings.allow_explosive_shot_downrank,
        }
        for name in presets["area"] if folded(settings.type) == "aoe" else presets["trees"][tree]:
            if is_wanted.get(name, True) and self._has(name):
                tests = [f"not has({name})"]
                if name == "explosive_shot_downranked":
                    tests.append("has(explosive_shot)")
                if name == _STING and not (is_auto and tree == 1):  # Marksmanship's preset stings to the end.
                    tests.append(f"time_left_s > {presets['sting_time_left_s']}")
                yield _Line(name, tests)

    def _auto_settings(self) -> _SimpleSettings:
        presets = self._names["presets"]
        is_area = self._targets >= presets["area_from_targets"]
        return _SimpleSettings(
            type="Aoe" if is_area else "SingleTarget",
            sting="NoSting" if is_area else "SerpentSting",
            trap_weave=True,
            viper_start_mana_percent=presets["viper_below_pct"] / 100,
            viper_stop_mana_percent=presets["hawk_above_pct"] / 100,
            allow_explosive_shot_downrank=True,
        )

    def _timed(self, apl: Apl) -> Iterator[_Line]:
        """The cooldowns that a Simple rotation gives times."""
        for timing in apl.simple.cooldowns.cooldowns:
            try:
                name = self._name_of(timing.id.model_dump())
                if name and not self._can_be_timed(name):
                    raise NotUnderstoodError(title(name))
            except NotUnderstoodError as error:
                self.left_out.append(f"The times given for {error}.")
                continue
            if name and timing.timings:
                yield _Line(name, at_s=timing.timings)

    # From wowsims' lines to ours.

    def _first_use_s(self, line: _Line) -> float:
        """When a line first lets the pet's commands be used. They take no other condition."""
        first_s = earliest_s(line.tests)
        if first_s is None or len(line.at_s) > 1:
            what = "Bloodlust and the pet's cooldowns" if line.name == _OTHERS else title(line.name)
            self.left_out.append(f"The conditions or later times of {what}: each is used whenever it is ready.")
        return max(first_s or 0, min(line.at_s, default=0), 0)

    def _expanded(self, lines: list[_Line]) -> Iterator[_Line]:
        """The hunter's own lines, with one for each of the other cooldowns."""
        listed = {line.name for line in lines}
        for line in lines:
            if line.name in self.commands:
                self.commands[line.name] = self._first_use_s(line)
            elif line.name == _BLOODLUST:
                self.bloodlust_s = self._first_use_s(line)
            elif line.name != _OTHERS:
                yield line
            else:
                for name in (*self._pressed, "rapid_fire", "readiness"):
                    if name not in listed and self._has(name):
                        yield _Line(name, [*line.tests, *self._own_tests(name)])

    def _own_tests(self, name: str) -> list[str]:
        """When wowsims holds back a cooldown that is ready."""
        if name in _MOST_MANA:
            return [f"resource < {max(self._mana - _MOST_MANA[name], 1):.0f}"]
        if name != "readiness":
            return []
        rapid_fire_s = self._spell("rapid_fire").cooldown_s
        if rank := self._build.get("rapid_killing"):
            rapid_fire_s += self._catalog.spell("rapid_killing", rank).number("owner_rapid_fire_cooldown_s")
        return [
            f"cooldown_s(rapid_fire) >= {_READINESS_HELD_S}",
            f"cooldown_s(rapid_fire) < {rapid_fire_s - _READINESS_AFTER_S:g}",
        ]

    def _merged(self, lines: Iterator[_Line]) -> list[_Line]:
        """Each spell once. A later line for it adds its condition to the first, if our lists can test both."""
        merged: dict[str, _Line] = {}
        for line in lines:
            line.tests = [test for test in dict.fromkeys(line.tests) if not _goes_without_saying(test, line.name)]
            first = merged.setdefault(line.name, line)
            if first is line or not (first.tests or first.at_s):
                continue
            both = [" and ".join(each.tests) for each in (first, line)]
            if self._spell(line.name).gcd_s or "resource" in "".join(both) or first.at_s or line.at_s:
                self.left_out.append(f"The rotation's later line for {title(line.name)}: a list has each spell once.")
            else:
                first.tests = [f"({both[0]} or {both[1]})"] if all(both) else []
        return list(merged.values())

    def _with_run_in(self, lines: list[_Line]) -> list[_Line]:
        """The lines, with the run to the target if a woven trap may be the first cast. Other casts hide later runs."""
        if not self.weaves or _TRAP in self.precast:
            return lines
        for place, line in enumerate(lines):
            tests = [test for test in line.tests if test != f"not has({line.name})"]
            if line.name == _TRAP and not line.at_s:
                return [*lines[:place], _Line(_RUN_IN, [_AT_THE_PULL, *tests]), *lines[place:]]
            spell = self._spell(line.name)
            if spell.gcd_s and not (tests or line.at_s or spell.needs):
                break
        return lines

    def _written(self, line: _Line) -> str | dict[str, Any]:
        """A line as a scenario has it. Our lists do not renew what is up, unless they are told to."""
        guard = f"not has({line.name})"
        tests = [test for test in line.tests if test != guard and (line.name, test) != (_HAWK, f"has({_VIPER})")]
        spell = self._spell(line.name)
        clips_itself = spell.ticks > 0 and not spell.channelled and guard not in line.tests
        keys = {"when": " and ".join(tests), "at_s": line.at_s, "wait_s": line.wait_s, "refresh": clips_itself}
        keys = {key: value for key, value in keys.items() if value}
        return {"cast": line.name, **keys} if keys else line.name


def _goes_without_saying(test: str, name: str) -> bool:
    """Whether a test holds whenever its line's spell is ready."""
    is_soon_ready = rf"cooldown_s\({name}\) (<= 0|<=? [\d.]*[1-9][\d.]*)"
    return bool(re.fullmatch(rf"{is_soon_ready}|\({is_soon_ready}( or {is_soon_ready})*\)", test))


def _wait(tests: list[str], until: list[str]) -> dict[str, float]:
    """The one kind of wait that our lists have: for a spell whose cooldown is nearly over."""
    found = re.fullmatch(r"cooldown_s\((\w+)\) <=? ([\d.]+)", " and ".join(tests))
    if not until and not tests:  # For a spell that the hunter lacks.
        return {}
    if found is None or until != [f"cooldown_s({found[1]}) <= 0"]:
        raise NotUnderstoodError("a wait for anything but a spell that is nearly ready")
    return {found[1]: float(found[2])}


def _simple_settings(apl: Apl) -> _SimpleSettings:
    key = f"{_KEY}.simple.specRotationJson"
    try:
        document = parse_document(apl.simple.spec_rotation_json or "{}", as_json=True)
    except ScenarioError as error:
        raise ScenarioError(key, error.problem) from None
    return validated(_SimpleSettings, document, key)


def _main_tree(digits: str) -> int:
    """The number of the talent tree with the most points."""
    points = [sum(map(int, tree)) for tree in digits.split("-")[:3]]
    return points.index(max(points))
