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
    name: str
    team: int  # 1 or 2.
    slot: int
    kind: str

    @property
    def is_pet(self) -> bool:
        return self.slot >= FIRST_PET_SLOT


def roster(arena: Arena) -> list[Combatant]:
    """In the order of the skirmish's units: by team, with pets after players."""
    found = []
    for number, team in enumerate(arena.teams, 1):
        seen = Counter[str]()
        for slot in team.slots:
            member = team.members[slot % FIRST_PET_SLOT]
            kind = member.pet if slot >= FIRST_PET_SLOT else member.kind
            seen[kind] += 1
            suffix = f" ({seen[kind]})" if seen[kind] > 1 else ""
            found.append(Combatant(f"Team {number} {title(kind)}{suffix}", number, slot, kind))
    return found


def skirmish(arena: Arena, skips: bool = True) -> specs.Skirmish:
    tables, everyone = arena.tables, roster(arena)
    rules, orb_s = tables.rules, tables.abilities[ORB_AURA].duration_s
    orbs = [
        specs.Pickup(ORB_AURA, orb_s, 0, side * rules.orbs_z_yd, rules.orb_radius_yd, rules.orbs_at_s)
        for side in (1, -1)
    ]
    return specs.Skirmish(
        [_unit(arena, combatant, everyone) for combatant in everyone],
        abilities.auras(tables),
        _rules(rules, arena.config.max_duration_secs, skips),
        orbs,
        key_flags=("priest",),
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
    """A pet's are fixed by its owner's before any buff."""
    return {
        "max_health": row.health or (owner.health or 0) * (row.health_pct_of_owner or 0) / 100,
        "speed": row.speed,
        "attack_power": row.attack_power,
        "spell_power": row.spell_power + owner.spell_power * row.spell_power_pct_of_owner / 100,
        "crit": row.crit_pct / 100,
    }


def _place(rules: Rules, me: Combatant) -> tuple[float, float]:
    x = rules.start_x_yd + rules.pet_behind_yd * me.is_pet
    z = rules.slot_spacing_yd * (me.slot % FIRST_PET_SLOT - 1) + rules.pet_aside_yd * me.is_pet
    return -x if me.team == 1 else x, z


def _lines(tables: Tables, row: Unit, line: Line, member: Member, enemies: dict[int, str]) -> Iterator[specs.Line]:
    thresholds = tuple(row.thresholds.items())
    when = [clause for text in line.when for clause in parse_condition(text, thresholds)]
    if line.use == "$curses":
        yield from (specs.Line(curse, enemies[at], when) for at, curse in enumerate(member.curses) if at in enemies)
        return
    name = member.opener if line.use == "$opener" else line.use
    ability, rules = tables.abilities[name], tables.rules
    if line.on == "allies" and {"heal_max", "absorb"} & ability.model_fields_set:
        limits = ("below_pct", rules.heal_pet_below_pct), ("team_above_pct", rules.heal_pet_team_above_pct)
        when += parse_condition(_PLAYERS_BEFORE_PETS, limits)
        name += abilities.HEALING_HALF if ability.target == "either" else ""
    yield specs.Line(name, line.on, when, line.prefer)


def _unit(arena: Arena, me: Combatant, everyone: list[Combatant]) -> specs.Unit:
    tables, team, owner_slot = arena.tables, arena.teams[me.team - 1], me.slot % FIRST_PET_SLOT
    row, member = tables.units[me.kind], team.members[owner_slot]
    friends = {other.slot: other.name for other in everyone if other.team == me.team}
    enemies = {other.slot: other.name for other in everyone if other.team != me.team}
    priority = [made for line in row.priority for made in _lines(tables, row, line, member, enemies)]
    known = {abilities.SWING: abilities.swing(tables, row)}
    for name in dict.fromkeys([*(line.ability.partition(".")[0] for line in priority), row.starts_with]):
        known |= abilities.parts(tables, row, name) if name else {}
    x, z = _place(tables.rules, me)

    def assigned(slot: int | None) -> str:
        return "" if slot is None or me.is_pet else enemies.get(slot, "")

    return specs.Unit(
        me.name,
        me.team - 1,
        _stats(row, tables.units[member.kind]),
        known,
        priority,
        swings=[specs.Swing(abilities.SWING, 1 / row.swings_per_s)],
        pools={
            row.resource: specs.Pool(row.resource_max, row.resource_per_s, 1, row.resource_pct_of_health_lost / 100)
        },
        flags=row.flags,
        owner=friends[owner_slot] if me.is_pet else "",
        x=x,
        z=z,
        stops_at=row.stops_at_yd,
        targeting=s.OWNERS if me.is_pet else s.NEAREST,
        assigned_target=assigned(team.kill_target),
        assigned_control=assigned(team.cc_target),
        opening=row.starts_with,
    )
