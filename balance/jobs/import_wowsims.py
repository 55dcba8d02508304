"""The import job: a wowsims export or link, with the item table or the owner's totals, as a scenario."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from ..reports.common import files
from ..reports.common.text import plain
from ..runtime.job import Job, Ready
from ..scenarios.game.database import GameData
from ..scenarios.game.documents import Document, new_document
from ..scenarios.importers.wowsims.conversion import HOW_TO_GIVE_ITEMS, Conversion
from ..scenarios.importers.wowsims.equipment import fitting, slot_named, wearing
from ..scenarios.importers.wowsims.export import Player
from ..scenarios.importers.wowsims.item_table import ItemTable, as_kept, kept_copy, read_items
from ..scenarios.importers.wowsims.reading import read_source
from ..scenarios.inputs.errors import ScenarioError, blamed_on
from ..scenarios.inputs.names import title
from ..scenarios.pets.schema import check
from ..scenarios.pets.setup import Setup, resolve
from .tidying import tidied

# The first keys of `[owner]` in a file, as a character sheet groups them.
_OWNER_ORDER = (
    *("race", "ranged_attack_power", "agility", "stamina", "mana", "mana_per_5_s", "hit_pct", "crit_pct", "haste_pct"),
    *("armor_penetration_pct", "spell_hit_pct", "spell_crit_pct", "weapon_min", "weapon_max", "weapon_speed_s"),
    *("ammo_dps", "glyphs", "buffs"),
)


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.import_wowsims`, and the command line's extras."""

    export: str | os.PathLike[str]
    overrides: Mapping[str, Any] | None = None
    items: str | os.PathLike[str] | None = None
    equip: Mapping[str, str | int] | None = None
    # Gives the sidebar's figure for a total that `overrides` lacks, which is else an error.
    ask_total: Callable[[str], float] | None = None
    advise: Callable[[str], None] | None = None  # Is told, before the questions, how to avoid them.
    out: Path | None = None  # The file that the scenario is for. It is checked before any question is asked.
    overwrite: bool = False


@dataclass(frozen=True)
class ImportedScenario:
    """A scenario that was made from a wowsims export.

    Attributes
    ----------
    scenario : dict
        The scenario, as `simulate` and every other function takes it.
    not_carried_over : list of str
        What the export holds and the scenario does not.
    """

    scenario: dict[str, Any]
    not_carried_over: list[str]

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `petbalance import-wowsims --json` prints."""
        return {"scenario": self.scenario, "not_carried_over": self.not_carried_over}

    def to_toml(self) -> str:
        """Return the text of a scenario file, which starts with comments on what was not carried over."""
        comments = "".join(f"#   {plain(line)}\n" for line in self.not_carried_over)
        heading = "# Imported from wowsims (https://wowsims.github.io/wotlk/)."
        scenario = tidied(self.scenario, blanks=(None, [], {}))
        owner = scenario.get("owner", {})
        scenario["owner"] = {key: owner[key] for key in _OWNER_ORDER if key in owner} | owner
        if "rotation" in owner:
            scenario["owner"]["rotation"] = list(map(_as_short_as_it_goes, owner["rotation"]))
        return f"{heading}{' Not carried over:' if comments else ''}\n{comments}\n{tomli_w.dumps(scenario)}"

    def save(self, file: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the scenario to a file.

        Parameters
        ----------
        file : str or path
            Where to write. A name that ends in `.json` gets JSON, and any other gets TOML.
        overwrite : bool, default False
            Replace a file that holds anything else. Without this, such a file raises StorageError.

        Returns
        -------
        pathlib.Path
            The file.
        """
        path = files.as_path(file)
        text = json.dumps(self.scenario, indent=2) + "\n" if path.suffix.lower() == ".json" else self.to_toml()
        return files.write_file(path, text.encode(errors="replace"), overwrite)


class Importer:
    """A source and its item table, read once, from which scenarios are made. Nothing is kept until `keep_items`."""

    def __init__(self, request: Request, game: GameData) -> None:
        self._request = request
        self._game = game
        self.source = read_source(request.export, game)
        self.items, self._new_items = read_items(request.items)
        self.player = self.source.export.player
        for written_slot, written in (request.equip or {}).items():
            key = f"equip.{written_slot}"
            slot = slot_named(written_slot, key)
            item, *others = fitting(slot, str(written), self.table_for(key), key)
            if others:
                ids = ", ".join(f"{each.id} (level {each.ilvl})" for each in (item, *others))
                raise ScenarioError(key, f"several items are called {item.name}; give the id of one: {ids}.")
            self.player = wearing(self.player, slot, item, self.table_for(key))

    def table_for(self, key: str) -> ItemTable:
        """The item table, which what is written at `key` needs."""
        if not self.player.hunter:
            raise ScenarioError(key, "is only for a hunter, as no other owner's gear is read.")
        if self.items is None:
            raise ScenarioError(key, f"needs the item table. {HOW_TO_GIVE_ITEMS}")
        return self.items

    def imported(self, player: Player) -> ImportedScenario:
        """The scenario of the source with this player in it."""
        source = self.source
        overrides = dict(self._request.overrides or {})
        with blamed_on(source.label):
            conversion = Conversion(source.export.model_copy(update={"player": player}), self._game, self.items)
            document = new_document(data=conversion.document, source=source.label, name=source.name, game=self._game)
            given = check(document, overrides).owner.model_fields_set
            if missing := [key for key in conversion.totals() if key.removeprefix("owner.") not in given]:
                overrides |= self._asked_for(missing, conversion)
            known = _resolved(document, overrides, conversion.left_out).pet.spellbook.spells
            cooldowns = document.data["cooldowns"]
            # A hunter who shoots keeps the times of other families' cooldowns, so that `families` treats all alike.
            kept = {*known, *(conversion.names["family_cooldowns"] if conversion.hunter else ())}
            cooldowns = {name: at_s for name, at_s in cooldowns.items() if name in kept or at_s == "never"}
            data = {key: value for key, value in (document.data | {"cooldowns": cooldowns}).items() if value != {}}
            scenario = check(document._replace(data={"cooldowns": {}} | data), overrides).document()
        return ImportedScenario(scenario=scenario, not_carried_over=[*source.remarks, *conversion.left_out])

    def _asked_for(self, missing: list[str], conversion: Conversion) -> dict[str, float]:
        request = self._request
        is_hunter = conversion.family.owner_class == "hunter"
        if request.ask_total is None:
            problem = "holds item ids, not the owner's stats."
            cure = "Give its totals, with buffs, and without the target's debuffs, which wowsims' sidebar adds"
            if is_hunter:
                aspect = conversion.from_sidebar("owner.ranged_attack_power", 0)
                problem = f"{problem} {HOW_TO_GIVE_ITEMS}."
                cure = f"Or take the totals from wowsims' sidebar, add {aspect:g} attack power for the aspect, and give"
            raise ScenarioError("", f"{problem} {cure}: {' '.join(f'--set {key}=N' for key in missing)}")
        if request.out:
            files.check_file(request.out, request.overwrite)
        if is_hunter and request.advise:
            request.advise(f"{HOW_TO_GIVE_ITEMS}. Without it the hunter does not shoot, and its pet comes out low.")
        return {key: conversion.from_sidebar(key, request.ask_total(key)) for key in missing}

    def keep_items(self) -> list[str]:
        """Keeps a newly given item table for later imports. Returns a remark if that fails."""
        if self._new_items:
            try:
                files.write_file(kept_copy(), as_kept(self._new_items), overwrite=True)
            except files.StorageError as error:
                return [f"The item table is not remembered, so give --items again next time. {error}"]
        return []


def plan(request: Request, game: GameData) -> Job[ImportedScenario]:
    """Checking an export takes converting it, so the job is done once it is planned."""
    importer = Importer(request, game)
    imported = importer.imported(importer.player)
    imported.not_carried_over.extend(importer.keep_items())
    return Ready(imported)


def _resolved(document: Document, overrides: Mapping[str, Any], left_out: list[str]) -> Setup:
    """Resolves an imported scenario. A line of its list that the kernel cannot test is taken out of it, and named."""
    while True:
        try:
            return resolve(document, overrides)
        except ScenarioError as error:
            at_fault = re.fullmatch(r"owner\.rotation\.(\d+)\.when", error.key)
            lines = document.data["owner"].get("rotation", ())
            if not at_fault or len(lines) < 2 or any(key.startswith("owner.rotation") for key in overrides):
                raise
            line = lines.pop(int(at_fault[1]))
            left_out.append(
                f"The rotation's line for {title(line['cast'])}: {error.problem.partition(';')[0].rstrip('.')}."
            )


def _as_short_as_it_goes(line: Any) -> Any:
    """A line of a priority list that has no condition, as a bare name."""
    return line["cast"] if isinstance(line, Mapping) and list(line) == ["cast"] else line
