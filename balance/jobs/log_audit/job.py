"""The audit job: what the pets in a combat log did, what that says of one of them, and whether a scenario agrees."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ...reports.common.overwrite import Claim
from ...reports.log_audit import data
from ...reports.log_audit.result import LogAudit, claim
from ...runtime import engine
from ...runtime.job import Context
from ...scenarios.game.database import GameData
from ...scenarios.game.documents import ScenarioLike, read_scenario
from ...scenarios.importers.logs.fights import Choice, Fight, read_choice
from ...scenarios.importers.logs.lines import SWING
from ...scenarios.importers.logs.pets import Log, read_log
from ...scenarios.importers.logs.spells import LoggedSpells
from ...scenarios.importers.logs.totals import Pet, Spell
from ...scenarios.inputs.errors import ScenarioError, blamed_on, shown
from ...scenarios.inputs.names import title
from ...scenarios.inputs.notes import texts
from ...scenarios.inputs.overrides import with_options
from ...scenarios.pets.schema import check
from ...scenarios.pets.setup import Setup, resolve
from . import figures
from .changes import changed, power_key
from .draft_check import check_draft
from .drafting import blank_draft, drafted
from .hit_model import HitModel
from .log_check import judge
from .mismatches import mismatches
from .power_fit import FEWEST_HITS, fit_power, usable_power

_MB = 1_000_000
_OUTCOME_ORDER = {name: place for place, name in enumerate(("hit", "crit", "glance", "tick", "miss", "dodge", "parry"))}


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.audit_log`."""

    log: str | os.PathLike[str]
    scenario: ScenarioLike | None = None
    pet: str = ""
    target: str = ""
    fight: int | None = None
    span: str = ""
    fit: bool = False
    seed: int | None = None
    threads: int | None = None
    overrides: Mapping[str, Any] | None = None


def plan(request: Request, game: GameData) -> AuditJob:
    """Checks the scenario. Reading the log is the job's main work, so what is wrong with it shows only in `run`."""
    overrides = with_options(request.overrides, seed=request.seed)
    setup = None
    if request.scenario is None:
        check(blank_draft(game), overrides)
    else:
        setup = resolve(read_scenario(request.scenario, game), overrides)
    choice = read_choice(request.fight, request.span)
    return AuditJob(
        request=request,
        path=Path(request.log),
        choice=choice,
        overrides=overrides,
        setup=setup,
        game=game,
        threads=engine.thread_count(request.threads),
    )


@dataclass(frozen=True)
class AuditJob:
    request: Request
    path: Path
    choice: Choice
    overrides: Mapping[str, Any]
    setup: Setup | None
    game: GameData
    threads: int

    @property
    def claim(self) -> Claim:
        return claim(self._identity)

    @cached_property
    def _size(self) -> int:
        with suppress(OSError, ValueError):  # Reading it says what is wrong.
            return self.path.stat().st_size
        return 0

    @property
    def _identity(self) -> dict[str, Any]:
        request = self.request
        document = self.setup.document if self.setup else blank_draft(self.game)  # It has had the patches.
        scenario = self.setup.scenario.document() if self.setup else {**document.data, **self.overrides}
        return {
            "log": [self.path.name, self._size],
            "part of the log": [request.pet, request.target, self.choice],
            "scenario": [scenario, request.fit],
            "game": document.game.digest,
        }

    def run(self, context: Context) -> LogAudit:
        log = self._read(context)
        audit = data.AuditData(
            log=log.source,
            lines=log.lines,
            garbled_lines=log.garbled,
            first_garbled=log.first_garbled,
            pets=[_described(pet) for pet in log.pets],
            fights=[_listed(fight) for fight in log.fights],
            chosen=self.choice.words,
            notes=[],
        )
        if self.setup is None:
            chart = self._add_draft(audit, log)
        else:
            chart = self._add_comparison(audit, log, self.setup, context)
        return LogAudit(audit, chart, self._identity)

    def _read(self, context: Context) -> Log:
        pet, target = self.request.pet, self.request.target
        size_mb = 1 + self._size // _MB
        log = read_log(self.path, pet, target, lambda done: context.report(done // _MB, size_mb, "MB"), self.choice)
        context.report(size_mb, size_mb, "MB")
        if (self.choice.fight or 0) > len(log.fights):
            problem = f"has no {self.choice.words}, as it holds {len(log.fights):,}"
            raise ScenarioError("", f"{problem}; run it without --fight for the list.", log.source)
        if (pet or target or self.choice.words) and not log.pets:
            wanted = f"by {shown(pet)}" if pet else "by a pet"
            if target:
                wanted += f" to {shown(target)}"
            if self.choice.words:
                wanted += f" in {self.choice.words}"
            cure = "run it without --pet, --target, --fight and --span for the names and the times."
            raise ScenarioError("", f"has no damage {wanted}; {cure}", log.source)
        return log

    def _add_draft(self, audit: data.AuditData, log: Log) -> data.HitChart | None:
        """Adds what the log alone says of its main pet."""
        try:
            result = drafted(log.pets, self.game, self.overrides)
        except ScenarioError as error:
            if self.request.overrides:
                raise
            audit["notes"].append(f"No scenario could be drafted: {error.key}: {error.problem}")
            return None
        if result is None:
            problem = "shows no pet of a known family to draft a scenario for; name one with --set pet.family=NAME."
            if self.request.overrides or self.request.fit:
                raise ScenarioError("", problem, log.source)
            if log.pets:
                audit["notes"].append(f"The log {problem}")
            return None
        audit["draft"] = result.draft
        if result.fit:
            audit["fit"] = result.fit
        if len(log.pets) > 1:
            audit["notes"].append("Choose another pet to draft and fit with --pet.")
        pet = next(pet for pet in log.pets if pet.guid == result.draft["pet"])
        audit["draft_check"] = check_draft(result.model, pet, result.fit)
        audit["notes"] += _sample_notes(pet)
        return _chart(pet, result.model, result.power)

    def _add_comparison(self, audit: data.AuditData, log: Log, setup: Setup, context: Context) -> data.HitChart | None:
        """Sets the scenario beside the logged pet that fits it best. A pet that the user named need not fit it."""
        spells = LoggedSpells(setup.catalog, setup.pet.family)
        fitting = [pet for pet in log.pets if self.request.pet or _fits(pet, setup, spells)]
        if not fitting:
            raise _no_fitting_pet(log, setup)
        pet = max(fitting, key=lambda each: len(_attack_names(each, spells) & setup.pet.attacks.keys()))
        notes = []
        if len(fitting) > 1:
            notes.append(f"{len(fitting)} pets in the log fit the scenario; choose another with --pet.")
        model = HitModel(setup, pet)
        if fit := fit_power(model, pet.guid):
            audit["fit"] = fit
            audit["notes"] += _sample_notes(pet)
        if self.request.fit:
            if fit is None:
                problem = f"needs {FEWEST_HITS} plain hits of an attack that grows with {power_key(setup)}"
                raise ScenarioError("--fit", f"{problem}; log a longer fight, or leave it out.", log.source)
            setup = changed(setup, {fit["key"]: usable_power(fit)})
            notes.append(f"{fit['key']} is the fitted {usable_power(fit):,}, so one attack's damage is bound to agree.")
        attacks = {
            name: [spell for spell_id, spell in pet.spells.items() if spells.attack_name(spell_id) == name]
            for name in setup.pet.attacks
        }
        with blamed_on(setup.source):
            judgement = judge(setup, figures.logged(pet, attacks), context, self.threads)
        notes += mismatches(pet, setup, is_off=judgement["verdict"] == "off")
        notes += texts(setup.notes)
        audit["comparison"] = {"scenario": setup.name, "pet": pet.guid, **judgement, "notes": notes}
        return _chart(pet, model, getattr(setup.scenario.owner, setup.pet.family.owner_power))


def _sample_notes(pet: Pet) -> list[str]:
    attacks = sum(spell.attacks for spell in pet.spells.values())
    if attacks <= len(pet.blows):
        return []
    return [f"The fit and the chart go by the first {len(pet.blows):,} of {attacks:,} attacks. Choose with --fight."]


def _chart(pet: Pet, model: HitModel, power: float) -> data.HitChart | None:
    hits = model.charted(model.at({power_key(model.setup): power}))
    stat = model.setup.pet.family.owner_power.replace("_", " ")
    return data.HitChart(heading=f"{pet.name[:20]} at {power:,.0f} {stat}", hits=hits) if hits else None


def _listed(fight: Fight) -> data.LoggedFight:
    return data.LoggedFight(
        number=fight.number,
        start=fight.start,
        length_s=fight.length_s,
        attacks=fight.attacks,
        pets=[name for name, _ in fight.pets.most_common()],
        target=fight.targets.most_common(1)[0][0],
    )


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


def _no_fitting_pet(log: Log, setup: Setup) -> ScenarioError:
    if names := ", ".join(dict.fromkeys(pet.name for pet in log.pets[:10])):
        cure = f"it has {names}. Name one with --pet, or set pet.family."
    else:
        cure = "it has no pet that deals damage."
    return ScenarioError("", f"has no pet that attacks like a {title(setup.pet.family.name)}; {cure}", log.source)


def _attack_names(pet: Pet, spells: LoggedSpells) -> set[str]:
    return {spells.attack_name(spell_id) for spell_id, spell in pet.spells.items() if spell.damage}


def _fits(pet: Pet, setup: Setup, spells: LoggedSpells) -> bool:
    """Whether a pet shares a special with the scenario's, or only swings and is not known to be another creature."""
    if pet.entry and pet.entry == setup.pet.family.creature_entry:
        return True
    if specials := _attack_names(pet, spells) - {"melee"}:
        return bool(specials & setup.pet.attacks.keys())
    return not pet.is_guardian
