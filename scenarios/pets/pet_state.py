"""A pet in the fight before it has any ability: its effects, stats, presence, health and resource."""

from functools import partial
from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game.aura_set import AuraSet
from ..game.pet_stats import PetStats, happiness_factor
from ..game.refusals import Refusals
from ..game.spell_stats import SpellStats
from ..game.stat_chain import ONE, Stat
from ..inputs.fields import to_ms
from ..inputs.notes import Notes
from ..timeline.builder import PlanBuilder
from .conditions import ConditionCompiler
from .health import Health
from .inputs import Inputs
from .kept_stats import add_kept, add_reread
from .loadout import Loadout
from .presence import Presence, Travel
from .target import Target


class PetState(NamedTuple):
    """All that a pet's abilities and procs read and act on."""

    loadout: Loadout
    target: Target
    effects: AuraSet
    conditions: ConditionCompiler
    stats: PetStats
    spell_stats: SpellStats
    presence: Presence
    health: Health
    travel: Travel
    pool: int
    reading_owner: list[v.Proc]  # For a guardian, the procs that fix what it inherits.


def new_pet_state(inputs: Inputs, plan: PlanBuilder, notes: Notes, loadout: Loadout, target: Target) -> PetState:
    """Closes a loadout, works out its effects, and adds the pet's pool of resource to the plan."""
    owner = inputs.scenario.owner
    places = [loadout.auras, loadout.target_auras]
    conditions = ConditionCompiler(inputs.catalog, notes, places, loadout.states.for_conditions(), target.states.phases)
    effects = loadout.auras.close(conditions.compile_row, Refusals.of(loadout.family, inputs.catalog))
    reading_owner: list[v.Proc] = []
    as_last_read = partial(add_reread, plan, to_ms(loadout.family.reread_s or inputs.rules.owner_reread_s))
    if loadout.family.fixed_at_summon:
        as_last_read = partial(add_kept, plan, reading_owner)
    stats = PetStats(
        inputs.catalog,
        loadout.pet,
        owner,
        effects.use,
        notes,
        key=loadout.key,
        base=loadout.base,
        as_last_read=as_last_read,
    )
    mood_factor = happiness_factor(loadout.happiness.value, inputs.rules) if loadout.happiness else ONE
    presence = Presence(
        plan, loadout.states, loadout.auras, effects, target.states.reachable, has_hunter=bool(owner.rotation)
    )
    return PetState(
        loadout=loadout,
        target=target,
        effects=effects,
        conditions=conditions,
        stats=stats,
        spell_stats=SpellStats(stats, mood_factor),
        presence=presence,
        health=Health(inputs, plan, notes, loadout, stats, presence),
        travel=Travel(plan, notes, loadout.family, loadout.states, effects),
        pool=_add_pool(plan, stats, presence.present),
        reading_owner=reading_owner,
    )


def _add_pool(plan: PlanBuilder, stats: PetStats, present: Stat) -> int:
    family = stats.family
    row = v.Pool(
        cap=stats.resource_cap,
        gain=stats.resource_per_tick.steady_part,  # `autocast` adds the rest.
        interval_ms=to_ms(family.resource_tick_s),
        pause_ms=to_ms(family.resource_pause_s),
        present=plan.row(present),
    )
    return plan.pool(row)
