"""The gear job: a hunter from wowsims with each of several items in one slot, beside the hunter as it is."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..reports.common.overwrite import Claim
from ..reports.common.text import lower_is_better, metric_name
from ..reports.ranking.data import Standing
from ..reports.ranking.result import GearRanking, Ranking, gear_claim
from ..runtime import engine, estimates
from ..runtime.job import Context, Job
from ..runtime.pet_model import provenance
from ..scenarios.game.database import GameData
from ..scenarios.game.documents import new_document
from ..scenarios.importers.wowsims.equipment import SLOTS, by_slot, fitting, slot_named, wearing
from ..scenarios.importers.wowsims.export import Player
from ..scenarios.importers.wowsims.item_table import Entry
from ..scenarios.inputs.errors import ScenarioError
from ..scenarios.inputs.overrides import with_options
from ..scenarios.pets.setup import Setup, resolve
from . import import_wowsims
from .game import unpatched
from .variants import ChangesJob, Variant, standing_of

MOST_ITEMS = 100
_FROM_GEAR = (
    *("ranged_attack_power", "agility", "stamina", "mana", "crit_pct", "hit_pct", "haste_pct"),
    *("armor_penetration_pct", "weapon_min", "weapon_max", "weapon_speed_s", "buffs", "rotation"),
)


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.gear`."""

    export: str | os.PathLike[str]
    slot: str
    choices: Sequence[str | int] = ()
    items: str | os.PathLike[str] | None = None
    equip: Mapping[str, str | int] | None = None
    timelines: int | None = None
    target_error: float | None = None
    estimator: str | None = None
    seed: int | None = None
    threads: int | None = None
    overrides: Mapping[str, Any] | None = None


def plan(request: Request, game: GameData) -> Job[Ranking]:
    slot = slot_named(request.slot, "slot")
    if len(request.choices) > MOST_ITEMS:
        raise ScenarioError("choices", f"has over {MOST_ITEMS} items; remove some.")
    overrides = _overrides(request)
    importing = import_wowsims.Request(export=request.export, items=request.items, equip=request.equip)
    importer = import_wowsims.Importer(importing, unpatched(game))
    table = importer.table_for("slot")
    notes: dict[str, None] = {}

    def set_up(player: Player) -> tuple[Setup, list[str]]:
        imported = importer.imported(player)
        source = importer.source
        document = new_document(data=imported.scenario, source=source.label, name=source.name, game=game)
        return resolve(document, overrides), imported.not_carried_over

    base, lost = set_up(importer.player)
    worn = by_slot(importer.player, table)
    named = [item for written in request.choices for item in fitting(slot, str(written), table, "choices")]
    variants = []
    for item in {item.id: item for item in named or _with_effects(slot, table.items, game)}.values():
        is_worn = slot in worn and worn[slot].id == item.id
        if not is_worn and item.unique and any(each.id == item.id for each in worn.values()):
            notes[f"{item.name} is worn in another slot, and is unique."] = None
        elif not is_worn:
            setup, its_lost = set_up(wearing(importer.player, slot, item, table))
            variants.append(Variant(name=_label(item), detail=f"item {item.id}", setup=setup))
            notes |= {f"Not carried over, with {_label(item)}: {line}": None for line in its_lost if line not in lost}
    if not variants:
        raise ScenarioError("choices", f"names nothing new for the slot {slot}; name some items that are not worn.")
    notes |= dict.fromkeys([*(f"Not carried over: {line}" for line in lost), *importer.keep_items()])
    current = Variant(name="Nothing", detail="", setup=base)
    if slot in worn:
        current = Variant(name=_label(table.items[worn[slot].id]), detail=f"item {worn[slot].id}", setup=base)
    threads = engine.thread_count(request.threads)
    return GearJob(base=base, variants=variants, threads=threads, current=current, notes=list(notes))


def _overrides(request: Request) -> dict[str, Any]:
    """The keys to set with every item. A stat that comes from gear is refused."""
    overrides = with_options(
        request.overrides,
        timelines=request.timelines,
        target_error=request.target_error,
        estimator=request.estimator,
        seed=request.seed,
    )
    if fixed := [key for key in overrides if key.startswith("owner.") and key.removeprefix("owner.") in _FROM_GEAR]:
        raise ScenarioError(fixed[0], "would be the same with every item; remove it, or use its extra_ key.")
    return overrides


def _with_effects(slot: str, items: Mapping[int, Entry], game: GameData) -> list[Entry]:
    """For a trinket's slot, one item for each trinket's effect that is modelled. For any other slot, none."""
    if not slot.startswith("trinket"):
        return []
    # Of Darkmoon Card: Greatness, the first listed is the one with agility.
    firsts = (items.get(ids[0]) for ids in game.table("wowsims_gear")["items"].values())
    return [item for item in firsts if item and item.type == SLOTS[slot]]


def _label(item: Entry) -> str:
    return f"{item.name} ({item.ilvl})"


@dataclass(frozen=True)
class GearJob(ChangesJob):
    current: Variant
    notes: list[str]

    @property
    def claim(self) -> Claim:
        return gear_claim(provenance(self.base), (variant.detail for variant in (self.current, *self.variants)))

    def run(self, context: Context) -> Ranking:
        metric = self._model.metrics[0]
        baseline, changes, notes = self._changes(context)
        standings = [standing_of(*pair, baseline.mean) for pair in zip(self.variants, changes, strict=True)]
        standings.append(
            Standing(
                name=self.current.name, detail=self.current.detail, value=0.0, stderr=0.0, percent=0.0, is_current=True
            )
        )
        standings.sort(key=lambda row: row.value, reverse=not lower_is_better(metric))
        return GearRanking(
            metric=metric,
            standings=standings,
            timelines=baseline.timelines,
            provenance=provenance(self.base),
            notes=[
                f"With what is worn, {metric_name(metric)} is {baseline.mean:,.2f}.",
                "Each item takes the slot's enchant and gems like those in it. Nothing is regemmed for hit.",
                *self.notes,
                *self._shared_notes,
                *notes,
            ],
            estimator=estimates.used(self._estimator, self._model, baseline.timelines),
        )
