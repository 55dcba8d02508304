"""Spells in the words of the class tables, which is the form that a rotation compiles.

A spell has one trigger and flat keys: `applied_by = "steady_shot"`, `owner_aimed_shot_cost_pct = -20`. The long form
gives each effect its own trigger, its own abilities and its own unit. The translation goes one way, and adds no number.
"""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from .catalog import Catalog
from .conditions import both, execute_threshold_pct
from .database import CLASSES
from .pet_effects import split_effect
from .pet_rows import Spell

Fields = dict[str, Any]  # Of an Ability or an Effect, not yet validated.


class Side(StrEnum):
    """Whom an effect changes, or who carries it. The values are the long form's scopes."""

    OWNER = "owner"
    PET = "pet"
    ENEMY = "enemy"


class Translation(NamedTuple):
    """A spell's effects, by the table of a class row that each belongs in."""

    aura: list[Fields]  # Those that hold while an ability's aura lasts.
    own: list[Fields]  # The rest: permanent, or with a trigger of their own.


OWNER_SPELL_POWER = "owner_spell_power"  # As `from_stat`: a stat that only the summoner of a pet can fill in.

# Fields that an Ability has under the same name.
_SAME_FIELDS = (
    *("spell_id", "level", "cost", "cost_pct_base", "refund_pct", "cast_s", "cooldown_s", "cooldown_group", "gcd_s"),
    *("school", "min", "max", "ap_coefficient", "sp_coefficient", "max_targets", "can_crit", "crit_factor", "bleed"),
    *("weapon_pct", "weapon_flat", "weapon_mode", "source"),
)
_POWERS = ("ranged_attack_power", "attack_power")
# By a flat key that no prefix narrows: the effects that it stands for.
_PLAIN: dict[str, list[Fields]] = {
    "attack_power_flat": [{"effect": "stat_flat", "stat": "attack_power"}],
    "attack_power_pct": [{"effect": "stat_pct", "stat": "attack_power"}],
    "spell_power_flat": [{"effect": "stat_flat", "stat": "spell_power"}],
    "melee_haste_pct": [{"effect": "haste_pct", "to": ["melee"]}],
    "haste_pct": [{"effect": "haste_pct", "to": ["melee"]}],
    "cast_speed_pct": [{"effect": "haste_pct", "to": ["spell"]}],
    "owner_spell_power_share_pct": [
        {"effect": "stat_from_stat", "stat": "spell_power", "from_stat": OWNER_SPELL_POWER}
    ],
    "owner_haste_pct": [{"effect": "haste_pct", "to": ["ranged"]}],
    "owner_attack_power_flat": [{"effect": "stat_flat", "stat": power} for power in _POWERS],
    "owner_attack_power_pct": [{"effect": "stat_pct", "stat": power} for power in _POWERS],
    "owner_agility_share_pct": [
        {"effect": "stat_from_stat", "stat": power, "from_stat": "agility"} for power in _POWERS
    ],
}
# By a stat that a prefix may narrow to some abilities: the kind of effect that it is.
_SCOPED = {
    **{
        stat: stat
        for stat in ("damage_pct", "crit_pct", "hit_pct", "crit_bonus_pct", "cost_pct", "cooldown_pct", "cooldown_s")
    },
    "added_damage_pct": "damage_pct",
    "cast_s": "cast_time_s",
}
_ON_ENEMY = {"damage_taken_pct": "damage_pct", "crit_taken_pct": "crit_pct", "hit_taken_pct": "hit_pct"}
# Despite their prefix, these change the pet, by a share of its owner's stat.
_SHARES_OF_OWNER = ("owner_stamina_share_pct", "owner_crit_share_pct", "owner_spell_power_share_pct")
# Nobody attacks a summon in a rotation, and it starts beside its target. So these have nothing to change.
_WITHOUT_OCCASION = (
    *("damage_taken_pct", "crit_taken_pct", "hit_taken_pct", "armor_pct", "dodge_pct", "move_speed_pct"),
    *("health_pct", "health_per_s", "health_pct_per_s", "healing_taken_pct"),
)
STATES_WITHOUT_OCCASION = ("low_health", "dead", "travelling", "in_charge_range")
_TRIGGERS = {"cast": "cast", "landing": "hit", "hit": "hit", "crit": "crit"}
_TICK = "_tick"


class LongForm:
    """Translates the spells of one catalog.

    Parameters
    ----------
    catalog : Catalog
    pet_resource : str
        What a spell's `gain` gives the pet.
    groups : mapping, optional
        The class tables' names for the spell tables' groups of effects that do not stack.
    """

    def __init__(self, catalog: Catalog, pet_resource: str = "focus", groups: Mapping[str, str] | None = None) -> None:
        self._catalog = catalog
        self._pet_resource = pet_resource
        self._groups = groups or {}
        self._pressed = {
            row["same_as"]
            for name in CLASSES
            for row in catalog.game.table(name)["abilities"].values()
            if "same_as" in row
        }

    def is_owners(self, name: str) -> bool:
        """Whether a name is of a spell that the owner casts or has, or is a tag of such spells."""
        name = name.removesuffix(_TICK)
        spells = self._catalog.spells
        is_tag = name == "owner" or bool(spells.tagged(name, kind="owner_ability"))
        return is_tag or name in self._pressed or spells.rows.get(name, {}).get("on") == "owner"

    def carrier(self, spell: Spell) -> Side | None:
        """Who sets a spell off, and so carries all of its effects. None for a permanent one: each has its own part."""
        causes = (spell.name, *spell.applied_by, spell.needs or "")
        if any(map(self.is_owners, causes)):
            return Side.OWNER
        return None if spell.kind in ("passive", "aura") and not spell.applied_by else Side.PET

    # An ability's own numbers.

    def ability(self, spell: Spell) -> Fields:
        """The fields of the Ability that a spell is, but for its effects."""
        by_owner = self.is_owners(spell.name)
        fields = {field: getattr(spell, field) for field in _SAME_FIELDS}
        fields |= {"tags": list(spell.all_tags), "requires": self.condition(spell)}
        if by_owner and spell.owner_gain_pct_base < 0:  # The price of a command, which is not the pet's to pay.
            fields["cost_pct_base"] = -spell.owner_gain_pct_base
        if fields["cost"] or fields["cost_pct_base"]:
            fields["resource"] = "mana" if by_owner else self._pet_resource
        if spell.is_attack:
            fields |= _shot(spell) if by_owner else self._pet_attack(spell)
        if spell.dot_stacks:
            fields |= {"stacks": spell.stacks, "max_stacks": spell.max_stacks}
        if not spell.applied_by and spell.has_aura and not _aura_is_a_proc(spell):
            fields |= self._aura(spell, by_owner)
        return fields

    def _pet_attack(self, spell: Spell) -> Fields:
        """The attack table, weapon and ticks of a pet's attack."""
        tables = {"melee": "melee_no_avoid" if spell.unavoidable else "melee", "spell": "spell", "none": "always"}
        return _ticks(spell) | {
            "hit_table": tables[spell.table],
            "can_crit": spell.can_crit and spell.table != "none",
            "weapon": "main_hand" if spell.weapon_pct else None,
            "hit_meets_armor": not spell.hit_ignores_armor,
            "ticks_meet_armor": not spell.bleed or spell.ticks_meet_armor,
            "restarts_ticks": spell.ticks > 0 and not (self._catalog.rules.waits_for_auras or spell.dot_stacks),
            "hit_is_bleed": self._catalog.rules.bleed_debuffs_reach_hit,
        }

    def _aura(self, spell: Spell, by_owner: bool) -> Fields:
        """The fields of an ability's own aura: who has it, for how long, and what uses it up."""
        if spell.is_attack and (spell.ticks or spell.on == "target"):
            bearer = "target"
        else:
            bearer = "pet" if by_owner and spell.on == "pet" else "self"
        fields: Fields = {"aura_on": bearer, "duration_s": spell.duration_s or 0}
        fields |= {"stacks": spell.stacks, "max_stacks": spell.max_stacks}
        if spending := self._spending(spell):
            fields |= {"spends_stacks": True, **spending}
        return fields

    def _spending(self, spell: Spell) -> Fields:
        """The fields that say what uses up a spell's aura. Empty if nothing does."""
        spent_by = self._words(spell.spent_by)
        return {"spent_by": spent_by, "spent_on": _TRIGGERS[spell.spent_on]} if spent_by else {}

    def condition(self, spell: Spell) -> str:
        """What a spell needs and what bars it, in the condition language."""
        needed = self._is_up(spell.needs) if spell.needs else ""
        barred = f"not {self._is_up(spell.unless)}" if spell.unless else ""
        return both(needed, barred)

    def _is_up(self, name: str) -> str:
        """The condition that a state holds, or that a spell's aura is up."""
        if health_pct := execute_threshold_pct(name):
            return f"target_health_pct < {health_pct:g}"
        spell = self._catalog.spell(self._catalog.spell_name(name, f"tuning.{name}"), 1)
        return f"target_has({spell.name})" if spell.on == "target" or spell.ticks else f"has({spell.name})"

    # Effects.

    def effects(self, spell: Spell, carrier: Side) -> Translation:
        """The effects of a spell that the owner, or the pet, carries."""
        sole_carrier = self.carrier(spell)
        if sole_carrier not in (None, carrier):
            return Translation(aura=[], own=[])
        changes = list(self._changes(spell))
        if sole_carrier is None:
            changes = [(side, fields) for side, fields in changes if (side == Side.OWNER) == (carrier == Side.OWNER)]
        scoped = [(side, fields | self._scope(spell, side, carrier)) for side, fields in changes]
        if spell.is_used or spell.kind == "opener":
            return self._of_ability(spell, scoped, carrier)
        if spell.applied_by:
            return Translation(aura=[], own=self._of_proc(spell, scoped, carrier))
        return Translation(aura=[], own=[fields | {"when": self.condition(spell)} for _, fields in scoped])

    def untranslated(self, spell: Spell) -> list[str]:
        """The effects of a spell that could change damage, and that the long form has no words for."""
        lost = [key for key in spell.effects if not self._translated(spell, key)[1]]
        if spell.applied_by and spell.stacks > 1 and not spell.spent_by:
            lost.append("stacks")  # A proc of the long form adds one at a time.
        if spell.max_stacks > 1 and not spell.per_stack and not spell.spent_by:
            lost.append("per_stack")
        # An enemy's own chance to hit is nothing to a summon.
        harmless = (*_WITHOUT_OCCASION, "hit_pct") if spell.on == "target" else _WITHOUT_OCCASION
        return [key for key in lost if not key.endswith(harmless)]

    def _scope(self, spell: Spell, side: Side, carrier: Side) -> Fields:
        """The fields that send an effect from its carrier to the side that it changes."""
        if side == carrier:
            return {}
        if side == Side.ENEMY and spell.group:
            return {"scope": side.value, "group": self._groups.get(spell.group, spell.group)}
        return {"scope": side.value}

    def _of_ability(self, spell: Spell, changes: list[tuple[Side, Fields]], carrier: Side) -> Translation:
        """An ability has one aura. What it does to anyone else, or only at times, is a proc of its own use."""
        on = _TRIGGERS[spell.applied_on or ("hit" if spell.is_attack else "cast")]
        trigger = {"on": on, "chance_pct": spell.chance_pct}
        on_bearer = [] if _aura_is_a_proc(spell) else [each for each in changes if each[0] == _bearer(spell)]
        procs = self._as_procs(spell, [each for each in changes if each not in on_bearer], trigger)
        actions = [*self._actions(spell, carrier), *self._endings(spell)]
        if spell.refreshes:
            actions.append({"effect": "refresh", "to": [spell.refreshes]})
        return Translation(aura=[fields for _, fields in on_bearer], own=[*procs, *actions])

    def _of_proc(self, spell: Spell, changes: list[tuple[Side, Fields]], carrier: Side) -> list[Fields]:
        """The effects of a spell that other spells set off."""
        trigger = self._trigger(spell, carrier)
        if not changes and spell.duration_s:  # It does nothing but be there, as an opening for an ability.
            changes = [(carrier, {"effect": "mark"})]
        if spell.waives_cooldown:
            waiver = {"effect": "cooldown_pct", "to": self._words(spell.spent_by), "value": -100}
            changes = [(carrier, waiver), *changes]
        actions = [*self._actions(spell, carrier), *self._attacks(spell, carrier)]
        procs = self._as_procs(spell, changes, trigger)
        return [*procs, *(action | trigger for action in actions), *self._endings(spell)]

    def _as_procs(self, spell: Spell, changes: list[tuple[Side, Fields]], trigger: Fields) -> list[Fields]:
        """Effects that a trigger gives for a while. Each unit that they change has an aura of its own."""
        lasting: Fields = {"duration_s": spell.duration_s or 0, "max_stacks": spell.max_stacks}
        if spending := self._spending(spell):
            lasting |= {"max_stacks": 1, "charges": spell.stacks, **spending}
        procs = []
        for side, fields in changes:
            name = {}
            if side == Side.OWNER and "scope" in fields:
                name = {"name": f"{spell.name}_on_owner"}
            elif spell.ticks:  # Its own name is its DoT's.
                name = {"name": f"{spell.name}_aura"}
            procs.append(fields | trigger | lasting | name)
        return procs

    def _trigger(self, spell: Spell, carrier: Side) -> Fields:
        """The fields that say when a proc fires."""
        on = _TRIGGERS[spell.applied_on or "hit"]
        # An owner's ticks crit only as Explosive Shot's further hits, which are shots in the long form.
        causes = [cause for cause in spell.applied_by if not cause.endswith(_TICK)]
        if not causes:
            on = "tick"
            causes = [cause.removesuffix(_TICK) for cause in spell.applied_by]
        if carrier == Side.OWNER and not any(map(self.is_owners, causes)):
            on = "pet_special_crit" if on == "crit" else "pet_hit"
        return {
            "on": on,
            "of": self._words(tuple(causes)),
            "chance_pct": spell.chance_pct,
            "ppm": spell.procs_per_minute,
            "icd_s": spell.proc_cooldown_s,
            "when": both(self.condition(spell), "" if spell.renews else f"not has({spell.name})"),
        }

    def _actions(self, spell: Spell, carrier: Side) -> Iterator[Fields]:
        """The resources and cooldowns that a spell gives back."""
        to_pet = {"scope": "pet"} if carrier == Side.OWNER else {}
        gains = [
            (self._pet_resource, spell.gain, to_pet),
            (f"{self._pet_resource}_pct_max", spell.gain_pct, to_pet),
            ("mana_pct_max", spell.owner_gain_pct, {}),
            ("mana_pct_cost", spell.owner_gain_pct_of_cost, {}),
        ]
        yield from ({"effect": "gain", "stat": stat, "value": value, **scope} for stat, value, scope in gains if value)
        if spell.resets:
            yield {"effect": "reset_cooldown", "to": list(spell.resets)}

    def _attacks(self, spell: Spell, carrier: Side) -> Iterator[Fields]:
        """The damage that a proc deals."""
        if spell.share_of_hit_pct:
            timing = {"duration_s": spell.ticks * spell.tick_interval_s, "period_s": spell.tick_interval_s}
            yield {"effect": "dot_from_hit_pct", "to": [spell.school], "value": spell.share_of_hit_pct, **timing}
        elif carrier == Side.OWNER and spell.weapon_pct:
            yield {"effect": "extra_attack_pct", "to": [spell.school], "value": spell.weapon_pct}
        elif spell.is_attack:
            yield {"effect": "cast", "spell": spell.name}

    def _endings(self, spell: Spell) -> Iterator[Fields]:
        """The effects that remove a spell's aura early."""
        if ended_by := self._words(spell.ended_by):
            yield {"effect": "remove", "to": [spell.name], "on": "cast", "of": ended_by}
        if spell.ends_with:
            yield {"effect": "remove", "to": [spell.name], "on": "expire", "of": [spell.ends_with]}

    def _changes(self, spell: Spell) -> Iterator[tuple[Side, Fields]]:
        """Each lasting effect of a spell, and whom it changes."""
        for key, amount in spell.effects.items():
            side, effects = self._translated(spell, key)
            yield from ((side, fields | {"value": amount}) for fields in effects)

    def _translated(self, spell: Spell, key: str) -> tuple[Side, list[Fields]]:
        """Whom a flat key changes, and the effects that it stands for."""
        scope, stat = split_effect(key) or ("", key)
        if key.startswith("owner_"):
            side = Side.PET if key in _SHARES_OF_OWNER else Side.OWNER
        elif spell.on == "target":
            return Side.ENEMY, self._on_enemy(scope, stat)
        else:
            side = Side.OWNER if scope and self.is_owners(scope) else Side.PET
        if stat not in _SCOPED:
            return side, _PLAIN.get(key, [])
        kind = "periodic_damage_pct" if scope.endswith(_TICK) else _SCOPED[stat]
        fields: Fields = {"effect": kind, "to": self._scoped_to(scope.removesuffix(_TICK))}
        is_added = stat == "damage_pct" and side == Side.PET and spell.percentages == "added"
        if is_added or stat == "added_damage_pct" or (side == Side.OWNER and stat == "cost_pct"):
            fields["adds"] = True
        return side, [fields]

    def _on_enemy(self, scope: str, stat: str) -> list[Fields]:
        if stat == "armor_pct":
            return [{"effect": "stat_pct", "stat": "armor"}]
        return [{"effect": _ON_ENEMY[stat], "to": self._scoped_to(scope)}] if stat in _ON_ENEMY else []

    def _scoped_to(self, scope: str) -> list[str]:
        """The abilities that an effect's prefix narrows it to. The tag `owner_shot` is its own prefix."""
        if scope in ("", "owner"):
            return ["all"]
        return self._words((scope if scope == "owner_shot" else scope.removeprefix("owner_"),))

    def _words(self, tags: tuple[str, ...]) -> list[str]:
        """Tags as the long form has them. It makes Auto Shot and extra attacks itself, so those go by their names."""
        words = []
        for tag in tags:
            if tag == "swing":
                words.append("auto_attack")
            elif not tag.startswith("enemy"):
                words += [tag, *self._catalog.spells.tagged(tag, kind="passive")]
        return words


def _bearer(spell: Spell) -> Side:
    """Whom the effects of an ability's own aura change."""
    return Side.ENEMY if spell.on == "target" else Side(spell.on)


def _aura_is_a_proc(spell: Spell) -> bool:
    """Whether an ability's aura has a trigger, a chance or a length apart from the ability's landing and its ticks."""
    return spell.applied_on is not None or spell.chance_pct < 100 or bool(spell.ticks and spell.duration_s)


def _ticks(spell: Spell) -> Fields:
    return {
        "tick": (spell.tick_min + spell.tick_max) / 2,
        "ticks": spell.ticks,
        "tick_interval_s": spell.tick_interval_s,
        "tick_ap_coefficient": spell.tick_ap_coefficient,
        "tick_sp_coefficient": spell.tick_sp_coefficient,
    }


def _shot(spell: Spell) -> Fields:
    """The attack of a hunter's shot. Ticks that can crit repeat its hit, as Explosive Shot's do."""
    repeats_hit = spell.has_hit and spell.ticks_crit
    fields = {"pulses": spell.ticks, "tick_interval_s": spell.tick_interval_s} if repeats_hit else _ticks(spell)
    return fields | {
        "hit_table": "ranged" if spell.can_miss else "always",
        "weapon": "ranged" if spell.weapon_pct else None,
        "tags": [*spell.all_tags, "ranged"],
    }
