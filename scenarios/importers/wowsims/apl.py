"""wowsims' action lists: their messages, and their conditions in our condition language."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from pydantic import Field

from ...inputs.fields import Flag, Seconds, Text, Whole
from ...inputs.names import folded
from .export import Message, by_folded_name, spaced

ALWAYS = "always"
NEVER = "never"
_SIGNS = {"opeq": "==", "opne": "!=", "oplt": "<", "ople": "<=", "opgt": ">", "opge": ">="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_QUANTITIES = {
    "currenttime": "time_s",
    "remainingtime": "time_left_s",
    "currentmana": "resource",
    "currentmanapercent": "resource_pct",
    "numbertargets": "engaged_targets",
}
_SECONDS = {"": 1, "%": 1, "s": 1, "ms": 0.001, "m": 60}
_VIPER = "aspect_of_the_viper"


class NotUnderstoodError(Exception):
    """A line uses a construct that we have no words for. Its argument names that."""


class ActionId(Message):
    spell_id: Whole = 0
    item_id: Whole = 0
    other_id: Text = ""
    tag: Whole = 0

    def __str__(self) -> str:
        if self.other_id:
            return self.other_id
        return f"item {self.item_id}" if self.item_id else f"spell {self.spell_id}"


class ListItem(Message):
    hide: Flag = False
    action: dict[str, Any] = {}
    do_at_value: Any = None


class Timing(Message):
    id: ActionId = ActionId()
    timings: Annotated[list[Seconds], Field(max_length=100)] = []


class Timings(Message):
    cooldowns: list[Timing] = []


class Simple(Message):
    spec_rotation_json: str = ""
    cooldowns: Timings = Timings()


class Apl(Message):
    type: Text = ""
    simple: Simple = Simple()
    prepull_actions: list[ListItem] = []
    priority_list: Annotated[list[ListItem], Field(max_length=200)] = []


def kind_of(message: Any, but: str = "") -> tuple[str, dict[str, Any]]:
    """The one field that an action or a value has, as written, and its own fields by folded name."""
    fields = message.items() if isinstance(message, Mapping) else ()
    for name, inner in fields:
        if folded(name) != but and isinstance(inner, Mapping):
            return name, by_folded_name(inner)
    raise NotUnderstoodError("an empty action or value")


def number_in(text: Any) -> float:
    """A constant such as "10s", "250ms" or "30%", in seconds or in percent."""
    found = re.fullmatch(r"\s*(-?(?:\d{1,9}(?:\.\d{0,9})?|\.\d{1,9}))\s*(%|ms|s|m|)\s*", str(text).lower())
    if found is None:
        raise NotUnderstoodError(f"the constant {str(text)[:20]!r}")
    return round(float(found[1]) * _SECONDS[found[2]], 6)


def constant(value: Any) -> float:
    name, fields = kind_of(value)
    if folded(name) != "const":
        raise NotUnderstoodError(spaced(name).replace("_", " "))
    return number_in(fields.get("val", ""))


def earliest_s(tests: list[str]) -> float | None:
    """The time from which these tests hold, if they rest on the time alone."""
    times = [re.fullmatch(r"time_s >=? (\S+)", test) for test in tests]
    return max((float(found[1]) for found in times if found), default=0) if all(times) else None


class Conditions:
    """Translates the conditions of one list.

    Parameters
    ----------
    name_of : callable
        Gives our row for the id of a spell or an aura, or None if this hunter lacks it.
    """

    def __init__(self, name_of: Callable[[Any], str | None]) -> None:
        self._name_of = name_of

    def tests(self, value: Any) -> list[str]:
        """A condition as tests that must all hold. As in wowsims, a test of what the hunter lacks is dropped."""
        if not value:
            return []
        name, fields = kind_of(value)
        if folded(name) == "and":
            return [test for part in _parts(fields) for test in self.tests(part)]
        test = self._test(value)
        return [] if test in (None, ALWAYS) else [str(test)]

    def _test(self, value: Any) -> str | None:
        name, fields = kind_of(value)
        kind = folded(name)
        if kind in ("and", "or"):
            return _joined([test for part in _parts(fields) if (test := self._test(part))], kind)
        if kind == "not":
            test = self._test(fields.get("val"))
            return test and negated(test)
        if kind == "cmp":
            return self._comparison(fields)
        if kind == "isexecutephase" and (threshold := re.fullmatch(r"E(\d\d)", str(fields.get("threshold")))):
            return f"target_health_pct < {threshold[1]}"
        if kind in ("auraisactive", "dotisactive"):
            aura = self._subject(fields)
            return f"not has({_VIPER})" if aura == "aspect_of_the_dragonhawk" else aura and f"has({aura})"
        if kind in ("spellisready", "spellcancast"):
            spell = self._subject(fields)
            return spell and f"cooldown_s({spell}) <= 0"
        if kind == "const" and folded(str(fields.get("val"))) in ("true", "false"):
            return ALWAYS if folded(str(fields["val"])) == "true" else NEVER
        raise NotUnderstoodError(spaced(name).replace("_", " "))

    def _subject(self, fields: Mapping[str, Any]) -> str | None:
        return self._name_of(fields.get("auraid") or fields.get("spellid") or {})

    def _comparison(self, fields: Mapping[str, Any]) -> str | None:
        sign = _SIGNS.get(folded(str(fields.get("op"))))
        if sign is None:
            raise NotUnderstoodError("a comparison without a sign")
        left, right = fields.get("lhs"), fields.get("rhs")
        if folded(kind_of(left)[0]) == "const":
            left, right = right, left
            sign = _MIRRORED[sign]
        quantity = self._quantity(left)
        number = constant(right)
        if quantity == "resource_pct" and "%" not in str(kind_of(right)[1].get("val")):
            number *= 100
        if sign == "==" and number == 0:  # None of these quantities is ever negative.
            sign = "<="
        return quantity and f"{quantity} {sign} {number:g}"

    def _quantity(self, value: Any) -> str | None:
        name, fields = kind_of(value)
        if folded(name) in _QUANTITIES:
            return _QUANTITIES[folded(name)]
        measure = {"spelltimetoready": "cooldown_s", "auranumstacks": "stacks"}.get(folded(name))
        if measure is None:
            raise NotUnderstoodError(spaced(name).replace("_", " "))
        subject = self._subject(fields)
        return subject and f"{measure}({subject})"


def _parts(fields: Mapping[str, Any]) -> list[Any]:
    parts = fields.get("vals", [])
    if not isinstance(parts, list):
        raise NotUnderstoodError("an and or an or without a list")
    return parts


def negated(test: str) -> str:
    if test in (ALWAYS, NEVER):
        return NEVER if test == ALWAYS else ALWAYS
    if test.startswith("not "):
        return test.removeprefix("not ")
    return f"not {test}" if test.startswith(("has(", "(")) else f"not ({test})"


def _joined(tests: list[str], word: str) -> str | None:
    """Tests joined with `and` or `or`, in brackets if there are several."""
    deciding, idle = (NEVER, ALWAYS) if word == "and" else (ALWAYS, NEVER)
    if deciding in tests:
        return deciding
    kept = [test for test in dict.fromkeys(tests) if test != idle]
    if len(kept) > 1:
        return f"({f' {word} '.join(kept)})"
    return kept[0] if kept else (idle if tests else None)
