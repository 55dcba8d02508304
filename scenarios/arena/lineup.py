"""Puts two teams and their pets on the field."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...kernels.skirmish import vocabulary as s
from ..inputs.fields import to_ms
from ..inputs.names import title
from ..skirmish import specs
from ..skirmish.conditions import parse_condition
from . import abilities
from .config import FIRST_PET_SLOT, Arena, Member
from .rows import Line, Rules, Tables, Unit

ORB_AURA = "shadow_sight"
# A pet is healed or shielded only if it is badly hurt and its team's players are not.
_PLAYERS_BEFORE_PETS = "not it_is(pet) or (it_health_pct < below_pct and self_team_health_pct > team_above_pct)"


class Combatant(NamedTuple):
    """A player or a pet in a match."""

    label: str  # Within its team, such as "Mage (2)".
    team: int  # 1 or 2.
    slot: int
    kind: str

    @property
    def name(self) -> str:
        return f"Team {self.team} {self.label}"

    @property
    def is_pet(self) -> bool:
        return self.slot >= FIRST_PET_SLOT

    @property
    def player_slot(self) -> int:
        """Its own slot, or a pet's owner's."""
        return self.slot % FIRST_PET_SLOT


def roster(arena: Arena) -> list[Combatant]:
    """Everyone in a match, in the order of the skirmish's units: by team, with pets after players."""
    everyone = []
    for number, team in enumerate(arena.teams, 1):
        seen = Counter[str]()
        for slot in team.slots:
            member = team.members[slot % FIRST_PET_SLOT]
            kind = member.pet if slot >= FIRST_PET_SLOT else member.kind
            seen[kind] += 1
            label = f"{title(kind)} ({seen[kind]})" if seen[kind] > 1 else title(kind)
            everyone.append(Combatant(label=label, team=number, slot=slot, kind=kind))
    return everyone


def skirmish(arena: Arena, skips: bool = True) -> specs.Skirmish:
    """Describes a match for the packer. Without `skips`, the kernel takes every step, even where nothing happens."""
    everyone = roster(arena)
    return specs.Skirmish(
        units=[_unit(arena, combatant, everyone) for combatant in everyone],
        auras=abilities.auras(arena.tables),
        rules=_rules(arena.tables.rules, arena.config.max_duration_secs, skips),
        pickups=[_orb(arena.tables, side) for side in (1, -1)],
        key_flags=("priest",),
    )


def _orb(tables: Tables, side: int) -> specs.Pickup:
    return specs.Pickup(
        aura=ORB_AURA,
        duration_s=tables.abilities[ORB_AURA].duration_s,
        x=0,
        z=side * tables.rules.orbs_z_yd,
        radius=tables.rules.orb_radius_yd,
        at_s=tables.rules.orbs_at_s,
    )


def _rules(rules: Rules, limit_s: float, skips: bool) -> s.Rules:
    return s.Rules(
        steps_per_s=rules.steps_per_s,
        skips=skips,
        gates_ms=to_ms(rules.countdown_s),
        limit_ms=to_ms(limit_s),
        half_length=rules.half_length_yd,
        half_width=rules.half_width_yd,
        interrupted_idle_ms=to_ms(rules.interrupted_idle_s),
        charge_stops_at=rules.charge_stops_at_yd,
        follows_within=rules.pet_follows_within_yd,
        gathers_within=rules.gather_within_yd,
        pet_extra_distance=rules.pet_extra_distance_yd,
        flight_headings=rules.flight_headings,
        flight_distance_weight=rules.flight_distance_weight,
        flight_alignment_weight=rules.flight_alignment_weight,
        control_key_score=rules.control_priest_score,
        control_spare_score=rules.control_spare_score,
        control_health_step=rules.control_health_step,
        control_health_most=rules.control_health_most,
        control_pet_score=rules.control_pet_score,
    )


def _stats(row: Unit, owner: Unit) -> dict[str, float]:
    """A unit's stats. A pet's are fixed by those that its owner has before any buff."""
    return {
        "max_health": row.health or (owner.health or 0) * (row.health_pct_of_owner or 0) / 100,
        "speed": row.speed,
        "attack_power": row.attack_power,
        "spell_power": row.spell_power + owner.spell_power * row.spell_power_pct_of_owner / 100,
        "crit": row.crit_pct / 100,
    }


def _starting_place(rules: Rules, me: Combatant) -> tuple[float, float]:
    x = rules.start_x_yd
    z = rules.slot_spacing_yd * (me.player_slot - 1)
    if me.is_pet:
        x += rules.pet_behind_yd
        z += rules.pet_aside_yd
    return (-x if me.team == 1 else x), z


def _lines(tables: Tables, row: Unit, line: Line, member: Member, enemies: dict[int, str]) -> Iterator[specs.Line]:
    """The lines that one entry of a priority list stands for: for curses, one for each enemy."""
    thresholds = tuple(row.thresholds.items())
    when = [clause for text in line.when for clause in parse_condition(text, thresholds)]
    if line.use == "$curses":
        for slot, curse in enumerate(member.curses):
            if slot in enemies:
                yield specs.Line(curse, on=enemies[slot], when=when)
        return
    name = member.opener if line.use == "$opener" else line.use
    ability = tables.abilities[name]
    if line.on == "allies" and {"heal_max", "absorb"} & ability.model_fields_set:
        rules = tables.rules
        limits = {"below_pct": rules.heal_pet_below_pct, "team_above_pct": rules.heal_pet_team_above_pct}
        when += parse_condition(_PLAYERS_BEFORE_PETS, tuple(limits.items()))
        if ability.target == "either":
            name = abilities.healing_half(name)
    yield specs.Line(name, on=line.on, when=when, prefer=line.prefer)


def _known_abilities(tables: Tables, row: Unit, priority: list[specs.Line]) -> dict[str, specs.Ability]:
    """A unit's swing, and every part of the abilities that it uses."""
    names = [abilities.row_name(line.ability) for line in priority]
    if row.starts_with:
        names.append(row.starts_with)
    known = {abilities.SWING: abilities.swing(tables, row)}
    for name in dict.fromkeys(names):
        known |= abilities.parts(tables, row, name)
    return known


def _unit(arena: Arena, me: Combatant, everyone: list[Combatant]) -> specs.Unit:
    tables = arena.tables
    team = arena.teams[me.team - 1]
    member = team.members[me.player_slot]
    row = tables.units[me.kind]
    friends = {other.slot: other.name for other in everyone if other.team == me.team}
    enemies = {other.slot: other.name for other in everyone if other.team != me.team}
    priority = [made for line in row.priority for made in _lines(tables, row, line, member, enemies)]
    pool = specs.Pool(row.resource_max, per_s=row.resource_per_s, per_health_lost=row.resource_pct_of_health_lost / 100)
    x, z = _starting_place(tables.rules, me)

    def assigned(slot: int | None) -> str:
        return "" if slot is None or me.is_pet else enemies.get(slot, "")

    return specs.Unit(
        name=me.name,
        team=me.team - 1,
        stats=_stats(row, owner=tables.units[member.kind]),
        abilities=_known_abilities(tables, row, priority),
        priority=priority,
        swings=[specs.Swing(abilities.SWING, interval_s=1 / row.swings_per_s)],
        pools={row.resource: pool},
        flags=row.flags,
        owner=friends[me.player_slot] if me.is_pet else "",
        x=x,
        z=z,
        stops_at=row.stops_at_yd,
        targeting=s.OWNERS if me.is_pet else s.NEAREST,
        assigned_target=assigned(team.kill_target),
        assigned_control=assigned(team.cc_target),
        opening=row.starts_with,
    )
