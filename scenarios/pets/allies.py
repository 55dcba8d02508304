"""Those beside the pet who are not simulated in full: its owner's shots, and an ally's script."""

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..game.stat_chain import ONE, Stat, all_of, lacks
from ..inputs.fields import to_ms
from ..inputs.notes import Kind
from ..timeline.builder import CARRIER, NO_USAGE, Phase, stream
from .aura_set import Bearer
from .schema import Ally
from .unit import Unit


def add_owner_shots(unit: Unit) -> None:
    world, owner = unit.world, unit.world.scenario.owner
    shares = {"owner_shot": 1, "auto_shot": owner.auto_shot_fraction, "steady_shot": 1 - owner.auto_shot_fraction}
    for crits, per_s in ((True, owner.ranged_crits_per_s), (False, owner.ranged_hits_per_s)):
        procs = unit.triggers.standing_in(shares, crits, unit.target.reachable) if per_s else []
        if procs:
            carrier = world.draft.carrier(procs, "owner crit" if crits else "owner hit")
            gap_ms = Stat(min(1000 / per_s, v.NEVER_MS // 2))
            world.draft.timer(Phase.WORLD, carrier, gap_ms, repeats=True, irregular=True)
            world.notes.add(
                Kind.ASSUMPTION,
                "Assumption: the gaps between the owner's shots are uniform up to twice their mean, and "
                f"{1 - owner.auto_shot_fraction:.0%} of the shots are Steady, Arcane or Kill Shots.",
            )


def add_ally(unit: Unit, ally: Ally, spell: Spell) -> None:
    """It picks at random among the living creatures in range that lack its buff, itself included."""
    world, draft = unit.world, unit.world.draft
    others = [Bearer(world, f"ally_{number + 2}.") for number in range(ally.others)]
    itself = unit.bearer if ally.is_subject else Bearer(world, "ally.")
    in_range = ally.distance_yd <= ally.range_yd and not ally.is_subject
    if not in_range and not ally.is_subject:
        world.notes.add(
            Kind.ADVICE,
            f"The ally is {ally.distance_yd:g} yd away, so its {ally.range_yd:g} yd spell never reaches the subject.",
        )
    caster_lives = unit.life.present if ally.is_subject else ONE
    first, wanting = len(draft.abilities), []
    for bearer in (itself, *others, *([unit.bearer] if in_range else [])):
        bearer.wear_at_times(spell)
        alive = unit.life.present if bearer is unit.bearer else ONE
        wanting.append(
            draft.row(all_of(lacks(bearer.worn[spell.name].stacks), alive, caster_lives, unit.target.in_combat))
        )
        usage = NO_USAGE._replace(
            first_ms=to_ms(ally.first_s), gcd=draft.constant(to_ms(ally.wait_s)), needs=wanting[-1]
        )
        usage = usage._replace(cooldown=draft.cooldown("ally"))
        draft.ability(CARRIER._replace(targets=0, usage=usage), bearer.applying(spell))
    draft.rotation(Phase.WORLD, first, v.NONE, stream=stream("ally"), at_random=True)
    if ally.on_itself_at_s is not None:
        draft.schedule += [
            (to_ms(ally.on_itself_at_s), proc._replace(needs=wanting[0])) for proc in itself.applying(spell)
        ]
