"""The audit job: what the pets in a combat log did, and whether a scenario describes one of them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ...scenarios.importers.logs.lines import SWING
from ...scenarios.importers.logs.pets import Log, Pet, Spell
from ...scenarios.inputs.errors import ScenarioError, blamed_on
from ...scenarios.inputs.names import title
from ...scenarios.inputs.notes import texts

if TYPE_CHECKING:
    from ...scenarios.pets.setup import Setup

_OUTCOME_ORDER = {name: place for place, name in enumerate(("hit", "crit", "glance", "tick", "miss", "dodge", "parry"))}


def audit(log: Log, setup: Setup | None = None, any_pet: bool = False) -> dict[str, Any]:
    """Plain data, as `--json` prints it. With `any_pet`, the pet need not look like the scenario's."""
    report = {
        "log": log.source,
        "lines": log.lines,
        "garbled_lines": log.garbled,
        "first_garbled": log.first_garbled,
        "pets": [_described(pet) for pet in log.pets],
    }
    return report if setup is None else report | {"comparison": _compared(log, setup, any_pet)}


def _described(pet: Pet) -> dict[str, Any]:
    spells = sorted(pet.spells.items(), key=lambda item: (-item[1].damage, -item[1].casts))
    return {
        "name": pet.name,
        "guid": pet.guid,
        "owner": pet.owner,
        "damage": pet.damage,
        "active_s": round(pet.active_s, 3),
        "swing_interval_s": pet.swing_gaps_s / pet.swing_gaps if pet.swing_gaps else None,
        "attacks": [_attack(pet, spell_id, spell) for spell_id, spell in spells if spell.damage or spell_id == SWING],
        "casts": [{"spell_id": key, "name": s.name, "count": s.casts} for key, s in spells if s.casts],
        "gains": [
            {"spell_id": key, "name": s.name, "count": s.gains, "total": s.gained} for key, s in spells if s.gains
        ],
        "targets": dict(pet.targets.most_common()),
    }


def _attack(pet: Pet, spell_id: int, spell: Spell) -> dict[str, Any]:
    outcomes = sorted(spell.outcomes.items(), key=lambda item: _OUTCOME_ORDER.get(item[0], len(_OUTCOME_ORDER)))
    return {
        "spell_id": spell_id,
        "name": spell.name,
        "attacks": spell.attacks,
        "per_minute": 60 * spell.active_uses / pet.active_s if pet.active_s else None,
        "outcomes": {
            name: {"count": each.count, "total": each.total, "low": each.low, "high": each.high, "blocked": each.blocks}
            for name, each in outcomes
        },
    }


def _compared(log: Log, setup: Setup, any_pet: bool) -> dict[str, Any]:
    from .figures import seen
    from .log_check import judge

    alike = sorted(
        (pet for pet in log.pets if any_pet or _is_alike(pet, setup)), key=lambda pet: -_likeness(pet, setup)
    )
    if not alike:
        names = ", ".join(dict.fromkeys(pet.name for pet in log.pets[:10]))
        cure = (
            f"it has {names}. Name one with --pet, or set pet.family." if names else "it has no pet that deals damage."
        )
        raise ScenarioError("", f"has no pet that attacks like a {title(setup.pet.family.name)}; {cure}", log.source)
    pet = alike[0]
    attacks = {
        name: [spell for key, spell in pet.spells.items() if _name(key, setup) == name] for name in setup.pet.attacks
    }
    with blamed_on(setup.source):
        verdict = judge(setup, seen(pet, attacks))
    others = [f"{len(alike)} pets in the log fit the scenario; choose another with --pet."] if len(alike) > 1 else []
    notes = [*others, *_doubts(pet, setup, verdict["verdict"] == "off"), *texts(setup.notes)]
    return {"scenario": setup.name, "pet": pet.guid, **verdict, "notes": notes}


def _name(spell_id: int, setup: Setup) -> str:
    """By id, since names are translated and shared: a ghoul and a druid have a Claw too."""
    return "melee" if spell_id == SWING else setup.catalog.spells.names.get(str(spell_id), "")


def _likeness(pet: Pet, setup: Setup) -> int:
    return sum(_name(key, setup) in setup.pet.attacks for key, spell in pet.spells.items() if spell.damage)


def _is_alike(pet: Pet, setup: Setup) -> bool:
    """It shares a special with the scenario's pet, or it only swings and is not known to be another creature."""
    specials = {_name(key, setup) for key, spell in pet.spells.items() if spell.damage and key != SWING}
    if specials:
        return bool(specials & setup.pet.attacks.keys())
    is_guardian = not pet.guid.upper().startswith(("0XF14", "PET"))
    return not is_guardian or pet.entry == setup.pet.family.creature_entry


def _doubts(pet: Pet, setup: Setup, is_off: bool) -> Iterator[str]:
    """Ways in which the scenario may not describe the logged fight, whatever the rules."""
    attacks = setup.pet.attacks
    for key, spell in pet.spells.items():
        name = _name(key, setup)
        if spell.damage and name not in attacks:
            yield f"Not compared: {spell.name} ({key}), which the scenario's pet does not use."
        elif spell.damage and key != SWING and key != attacks[name].spell.spell_id:
            yield f"The log's {spell.name} ({key}) is of another rank than the scenario's. Check pet.level."
    spells = setup.catalog.spells
    worn = [*setup.pet.bearer.worn, *(setup.catalog.spell_name(name, "") for name in setup.scenario.pet.buffs)]
    forms = {form for name in worn if name in spells.rows for form in spells.lineage(name)}  # Talented or not.
    logged = {_name(key, setup): spell.name for key, spell in pet.spells.items() if spell.auras}
    buffs = {name for name in logged if spells.rows.get(name, {}).get("category") in ("raid_buff", "cooldown")}
    if lacking := [logged[name] for name in sorted(buffs - forms)]:
        yield f"The logged pet had buffs that the scenario lacks: {', '.join(lacking)}."
    if len(pet.targets) > 1:
        yield f"The log mixes {len(pet.targets)} kinds of target, whose armor may differ. Choose one with --target."
    if is_off:
        yield "A log shows no talents, happiness or armor. Check the scenario's, and its owner's totals, before a rule."
