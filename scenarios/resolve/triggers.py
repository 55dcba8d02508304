"""The procs that an ability carries: the auras that its use ends, spends and applies."""

from typing import Any

from ...kernels import vocabulary as v
from ..draft import chance, stream
from ..rows import Spell
from .bearer import Bearer

_FLAGS = {"cast": v.USED, "landing": v.LANDED, "hit": v.LANDED, "crit": v.CRIT}


def _conditions(trigger: str, carrier: Spell | None) -> dict[str, Any]:
    # A fully absorbed attack sets off no on-hit proc, unless it also applies a DoT.
    needs_damage = trigger in ("hit", "crit") and not (carrier and carrier.ticks)
    return {"on": _FLAGS[trigger], "unless": v.ABSORBED if needs_damage else 0}


def procs_for(tags: tuple[str, ...], carrier: Spell | None, pet: Bearer, target: Bearer) -> list[v.Proc]:
    """Ending and spending come first, so that a use does not consume what it has just set off."""
    draft, procs, words = pet.world.draft, [], set(tags)
    timed = [(bearer, spell, aura) for bearer in (pet, target) for spell, aura in bearer.timed()]
    for _, spell, aura in timed:
        if words.intersection(spell.ended_by):
            procs.append(draft.proc(v.REMOVE_AURA, aura, on=v.LANDED if "enemy" in words else v.USED))
        elif words.intersection(spell.spent_by):
            procs.append(draft.proc(v.SPEND_STACK, aura, **_conditions(spell.spent_on, carrier)))
    for bearer, spell, _ in timed:
        if words.intersection(spell.applied_by) or (carrier and spell.name == carrier.name):
            trigger = spell.applied_on or ("hit" if spell.is_attack or spell.applied_by else "cast")
            needs = v.ONE if spell.is_used else draft.row(pet.condition(spell))
            odds = {"chance": chance(spell.chance_pct), "purpose": stream(spell.name), "needs": needs}
            procs += [proc._replace(**_conditions(trigger, carrier), **odds) for proc in bearer.applying(spell)]
    return procs
