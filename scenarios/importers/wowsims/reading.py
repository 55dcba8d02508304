"""Whatever the user hands in, as one export: a JSON file, a link, a file that holds a link, or the addon's JSON."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from ...game import talents
from ...game.database import GameData
from ...inputs.errors import ScenarioError, blamed_on, shown
from ...inputs.fields import Text, Whole, validated
from ...inputs.files import parse_document, read_text
from ...inputs.names import folded
from .export import Equipment, Export, Message, Player
from .links import CATEGORIES, is_link, read_link

_DEEPEST = 100  # A rotation's conditions nest far deeper than a scenario may.
_LEVEL = 80
# By the letter of a category: its fields of the player, and of the export.
_PLAYER_FIELDS = {
    "t": ("talents_string", "glyphs"),
    "r": ("rotation",),
    "c": ("consumes",),
    "m": ("race", "hunter"),
    "x": ("buffs",),
}
_EXPORT_FIELDS = {"x": ("raid_buffs", "debuffs"), "e": ("encounter",)}


class Source(NamedTuple):
    export: Export
    label: str  # What an error blames.
    name: str
    remarks: list[str]  # On what stands in for the parts that it lacks.


class _Named(Message):
    name: Text = ""


class _Addon(Message):
    """What the in-game addon, WowSimsExporter, writes."""

    class_name: Text = Field(alias="class")
    race: Text = ""
    level: Whole = _LEVEL
    talents: Text = ""
    glyphs: dict[Text, list[_Named | Text | None]] = {}
    professions: list[_Named] = []
    gear: Equipment = Equipment()


def read_source(given: str | os.PathLike[str], game: GameData) -> Source:
    """Reads a link, or the file at a path."""
    if isinstance(given, str) and is_link(given):
        with blamed_on("the link"):
            return _from_link(given, game, label="the link", name="wowsims")
    path = Path(given)
    text = read_text(path)
    with blamed_on(str(path)):
        if is_link(text):
            return _from_link(text, game, label=str(path), name=path.stem)
        document = parse_document(text, as_json=True, deepest=_DEEPEST)
        keys = set(map(folded, document))
        if {"class", "gear"} <= keys:
            export, remarks = _from_addon(validated(_Addon, document), game)
            return Source(export, str(path), path.stem, remarks)
        if "player" not in keys:
            cure = "in wowsims' simulator for one player, choose Export, then JSON, and save that."
            raise ScenarioError("", f"{'holds a whole raid' if 'raid' in keys else 'has no player'}; {cure}")
        return Source(validated(Export, document), str(path), path.stem, [])


def _from_link(text: str, game: GameData, label: str, name: str) -> Source:
    link = read_link(text, game)
    export = validated(Export, {"player": {}} | link.settings)
    missing = [letter for letter in CATEGORIES if letter not in link.categories]
    if not missing:
        return Source(export, label, name, [])
    lacks = "; ".join(CATEGORIES[letter] for letter in missing)
    if not (export.player.hunter or ("m" in missing and "/hunter" in text.partition("#")[0])):
        raise ScenarioError("", f"leaves out the {lacks}; export it again with all of its boxes ticked.")
    remark = f"What the link leaves out, for which the site's defaults stand in: {lacks}."
    return Source(_with_defaults(export, missing, game), label, name, [remark])


def _with_defaults(export: Export, letters: list[str], game: GameData) -> Export:
    """A hunter's export with the site's defaults for these categories."""
    table = game.table("wowsims")["defaults"]
    defaults = validated(Export, _thawed(table))
    of_player = {name: getattr(defaults.player, name) for each in letters for name in _PLAYER_FIELDS.get(each, ())}
    player = export.player.model_copy(update=of_player)
    if "m" in letters and player.hunter and "beast_mastery" in owner_build(player, "hunter", game):
        options = player.hunter.options
        options = options.model_copy(update={"pet_talents": options.pet_talents | dict(table["mastered_pet_talents"])})
        player = player.model_copy(update={"hunter": player.hunter.model_copy(update={"options": options})})
    of_export = {name: getattr(defaults, name) for each in letters for name in _EXPORT_FIELDS.get(each, ())}
    return export.model_copy(update=of_export | {"player": player})


def owner_build(player: Player, owner_class: str | None, game: GameData) -> talents.Build:
    """The ranks in a player's string of talents."""
    digits = player.talents_string
    if digits.strip("0123456789-"):
        raise ScenarioError("player.talentsString", "should hold only digits and dashes; export it again.")
    known = tuple(talents.class_talents(game, owner_class))
    return talents.read_build(game, digits, owner_class, known, "player.talentsString")


def _from_addon(addon: _Addon, game: GameData) -> tuple[Export, list[str]]:
    if folded(addon.class_name) != "hunter":
        cure = "load it into wowsims with Import, Addon, choose the pet there, and export that."
        raise ScenarioError("class", f"is {shown(addon.class_name)}, and the addon names no pet; {cure}")
    if addon.level != _LEVEL:
        raise ScenarioError("level", f"is {addon.level}, and wowsims' numbers are for level {_LEVEL}.")
    ids = {folded(f"glyph of {name}"): int(item) for item, name in game.table("wowsims")["hunter_glyphs"].items()}
    names = [each if isinstance(each, str) else each.name for kind in addon.glyphs.values() for each in kind if each]
    professions = {f"profession{number}": each.name for number, each in enumerate(addon.professions[:2], 1)}
    glyphs = {name: ids[folded(name)] for name in names if folded(name) in ids}
    player = validated(Player, {"talents_string": addon.talents, "glyphs": glyphs, **professions})
    export = _with_defaults(Export(player=player), ["r", "c", "m", "x", "e"], game)
    player = export.player.model_copy(update={"race": addon.race, "equipment": addon.gear})
    remarks = [
        "What the addon leaves out, for which the site's defaults stand in: the pet (a Wolf) and its talents, "
        "ammunition, rotation, consumables, buffs, debuffs and encounter."
    ]
    if unknown := [name for name in names if name and folded(name) not in ids]:
        remarks.append(f"Glyphs that are not known by their English names: {', '.join(unknown)}.")
    return export.model_copy(update={"player": player}), remarks


def _thawed(value: Any) -> Any:
    """A part of the game's tables as plain dicts and lists."""
    if isinstance(value, Mapping):
        return {key: _thawed(item) for key, item in value.items()}
    return list(map(_thawed, value)) if isinstance(value, tuple) else value
