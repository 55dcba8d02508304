"""The audit job: what the pets in a combat log did, and whether a scenario describes one of them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...reports.log_audit import data
from ...reports.log_audit.result import LogAudit
from ...runtime.job import Context
from ...scenarios.game.database import GameData
from ...scenarios.game.documents import ScenarioLike, read_scenario
from ...scenarios.importers.logs.lines import SWING
from ...scenarios.importers.logs.pets import Log, Pet, Spell, read_log
from ...scenarios.inputs.errors import ScenarioError, blamed_on, shown
from ...scenarios.inputs.names import title
from ...scenarios.inputs.notes import texts
from ...scenarios.inputs.overrides import with_options
from ...scenarios.pets.setup import Setup, resolve
from . import figures
from .log_check import judge

_MB = 1_000_000
_OUTCOME_ORDER = {name: place for place, name in enumerate(("hit", "crit", "glance", "tick", "miss", "dodge", "parry"))}


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.audit_log`."""

    log: str | os.PathLike[str]
    scenario: ScenarioLike | None = None
    pet: str = ""
    target: str = ""
    seed: int | None = None
    overrides: Mapping[str, Any] | None = None


def plan(request: Request, game: GameData) -> AuditJob:
    """Checks the scenario. Reading the log is the job's main work, so what is wrong with it shows only in `run`."""
    setup = None
    if request.scenario is not None:
        setup = resolve(read_scenario(request.scenario, game), with_options(request.overrides, seed=request.seed))
    elif request.overrides:
        raise ScenarioError("--set", "needs a scenario; name one after the log.")
    return AuditJob(path=Path(request.log), setup=setup, pet=request.pet, target=request.target)


@dataclass(frozen=True)
class AuditJob:
    path: Path
    setup: Setup | None
    pet: str
    target: str

    claim = None

    def run(self, context: Context) -> LogAudit:
        log = self._read(context)
        audit = data.AuditData(
            log=log.source,
            lines=log.lines,
            garbled_lines=log.garbled,
            first_garbled=log.first_garbled,
            pets=[_described(pet) for pet in log.pets],
        )
        if self.setup is not None:
            audit["comparison"] = _compared(log, self.setup, context, is_pet_named=bool(self.pet))
        return LogAudit(audit)

    def _read(self, context: Context) -> Log:
        size_mb = 1
        with suppress(OSError, ValueError):  # Reading it says what is wrong.
            size_mb += self.path.stat().st_size // _MB
        log = read_log(self.path, self.pet, self.target, lambda done: context.report(done // _MB, size_mb, "MB"))
        context.report(size_mb, size_mb, "MB")
        if (self.pet or self.target) and not log.pets:
            wanted = f"by {shown(self.pet)}" if self.pet else "by a pet"
            if self.target:
                wanted += f" to {shown(self.target)}"
            cure = "run it without --pet and --target for the names."
            raise ScenarioError("", f"has no damage {wanted}; {cure}", log.source)
        return log


def _described(pet: Pet) -> data.LoggedPet:
    spells = sorted(pet.spells.items(), key=lambda item: (-item[1].damage, -item[1].casts))
    return data.LoggedPet(
        name=pet.name,
        guid=pet.guid,
        owner=pet.owner,
        damage=pet.damage,
        active_s=round(pet.active_s, 3),
        swing_interval_s=pet.swing_gaps_s / pet.swing_gaps if pet.swing_gaps else None,
        attacks=[_attack(pet, spell_id, spell) for spell_id, spell in spells if spell.damage or spell_id == SWING],
        casts=[
            data.LoggedCasts(spell_id=spell_id, name=spell.name, count=spell.casts)
            for spell_id, spell in spells
            if spell.casts
        ],
        gains=[
            data.LoggedGains(spell_id=spell_id, name=spell.name, count=spell.gains, total=spell.gained)
            for spell_id, spell in spells
            if spell.gains
        ],
        targets=dict(pet.targets.most_common()),
    )


def _attack(pet: Pet, spell_id: int, spell: Spell) -> data.LoggedAttack:
    outcomes = sorted(spell.outcomes.items(), key=lambda item: _OUTCOME_ORDER.get(item[0], len(_OUTCOME_ORDER)))
    return data.LoggedAttack(
        spell_id=spell_id,
        name=spell.name,
        attacks=spell.attacks,
        per_minute=60 * spell.active_uses / pet.active_s if pet.active_s else None,
        outcomes={
            name: data.OutcomeTotals(
                count=each.count, total=each.total, low=each.low, high=each.high, blocked=each.blocks
            )
            for name, each in outcomes
        },
    )


def _compared(log: Log, setup: Setup, context: Context, is_pet_named: bool) -> data.LogComparison:
    """Sets the scenario beside the logged pet that fits it best. A pet that the user named need not fit it."""
    fitting = [pet for pet in log.pets if is_pet_named or _fits(pet, setup)]
    if not fitting:
        raise _no_fitting_pet(log, setup)
    pet = max(fitting, key=lambda each: _shared_attacks(each, setup))
    attacks = {
        name: [spell for spell_id, spell in pet.spells.items() if _name(spell_id, setup) == name]
        for name in setup.pet.attacks
    }
    with blamed_on(setup.source):
        judgement = judge(setup, figures.logged(pet, attacks), context)
    notes = []
    if len(fitting) > 1:
        notes.append(f"{len(fitting)} pets in the log fit the scenario; choose another with --pet.")
    notes += _mismatches(pet, setup, is_off=judgement["verdict"] == "off")
    notes += texts(setup.notes)
    return {"scenario": setup.name, "pet": pet.guid, **judgement, "notes": notes}


def _no_fitting_pet(log: Log, setup: Setup) -> ScenarioError:
    if names := ", ".join(dict.fromkeys(pet.name for pet in log.pets[:10])):
        cure = f"it has {names}. Name one with --pet, or set pet.family."
    else:
        cure = "it has no pet that deals damage."
    return ScenarioError("", f"has no pet that attacks like a {title(setup.pet.family.name)}; {cure}", log.source)


def _name(spell_id: int, setup: Setup) -> str:
    """Our name for a logged spell. It goes by id, as names are translated and shared: a druid has a Claw too."""
    return "melee" if spell_id == SWING else setup.catalog.spells.names.get(str(spell_id), "")


def _shared_attacks(pet: Pet, setup: Setup) -> int:
    return sum(_name(spell_id, setup) in setup.pet.attacks for spell_id, spell in pet.spells.items() if spell.damage)


def _fits(pet: Pet, setup: Setup) -> bool:
    """Whether a pet shares a special with the scenario's, or only swings and is not known to be another creature."""
    specials = {_name(spell_id, setup) for spell_id, spell in pet.spells.items() if spell.damage and spell_id != SWING}
    if specials:
        return bool(specials & setup.pet.attacks.keys())
    is_guardian = not pet.guid.upper().startswith(("0XF14", "PET"))
    return not is_guardian or pet.entry == setup.pet.family.creature_entry


def _mismatches(pet: Pet, setup: Setup, is_off: bool) -> Iterator[str]:
    """Ways in which the scenario may not describe the logged fight, whatever the rules."""
    attacks = setup.pet.attacks
    for spell_id, spell in pet.spells.items():
        name = _name(spell_id, setup)
        if spell.damage and name not in attacks:
            yield f"Not compared: {spell.name} ({spell_id}), which the scenario's pet does not use."
        elif spell.damage and spell_id != SWING and spell_id != attacks[name].spell.spell_id:
            yield f"The log's {spell.name} ({spell_id}) is of another rank than the scenario's. Check pet.level."
    spells = setup.catalog.spells
    worn = [*setup.pet.loadout.auras.worn, *(setup.catalog.spell_name(name, "") for name in setup.scenario.pet.buffs)]
    forms = {form for name in worn if name in spells.rows for form in spells.lineage(name)}  # Talented or not.
    logged = {_name(spell_id, setup): spell.name for spell_id, spell in pet.spells.items() if spell.auras}
    buffs = {name for name in logged if spells.rows.get(name, {}).get("category") in ("raid_buff", "cooldown")}
    if lacking := [logged[name] for name in sorted(buffs - forms)]:
        yield f"The logged pet had buffs that the scenario lacks: {', '.join(lacking)}."
    if len(pet.targets) > 1:
        yield f"The log mixes {len(pet.targets)} kinds of target, whose armor may differ. Choose one with --target."
    if is_off:
        yield "A log shows no talents, happiness or armor. Check the scenario's, and its owner's totals, before a rule."
