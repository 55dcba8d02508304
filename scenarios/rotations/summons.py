"""Summons as characters. Their numbers at the pull are those that a pet scenario resolves to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from ..game import talents as pet_talents
from ..game.class_catalog import ClassCatalog
from ..game.class_rows.abilities import Ability
from ..game.class_rows.effects import Effect
from ..game.class_rows.profiles import Guardian, Sheet, Weapon
from ..game.conditions import both
from ..game.documents import Document
from ..game.pet_rows import Spell
from ..game.pet_stats import happiness_factor
from ..game.spell_stats import SWING
from ..inputs.errors import ScenarioError
from ..inputs.names import title
from ..inputs.notes import Kind, Note
from ..pets.attacks import Attack
from ..pets.setup import Setup, resolve
from ..pets.unit import Unit
from ..skirmish.specs import Pool
from . import policy
from .character import Character, SourcedEffect, Step, Surroundings, effects_of
from .player import Player
from .raid import Raid
from .schema import Pet
from .stats import hit_rating_per_pct, level_scale

HUNTERS_PET = "pet"  # What Call Pet summons: the scenario's `pet.family`.

# The passing effects of the pet tables that carry over.
_EFFECTS: dict[str, dict[str, Any]] = {
    "damage_pct": {"effect": "damage_pct"},
    "melee_haste_pct": {"effect": "haste_pct", "to": ("melee",)},
    "attack_power_flat": {"effect": "stat_flat", "stat": "attack_power"},
    "attack_power_pct": {"effect": "stat_pct", "stat": "attack_power"},
}
_CAUSES = {"melee": "melee", "swing": "auto_attack", "special": "special"}


class Summon(NamedTuple):
    character: Character
    notes: list[Note]


class Summoner:
    def __init__(self, classes: ClassCatalog, surroundings: Surroundings, pet: Pet, raid: Raid) -> None:
        self.book, self.surroundings, self.pet, self.raid = classes, surroundings, pet, raid
        self.buffs, self.rules = raid.pet_buffs, classes.catalog.rules

    def summon(self, owner: Player, effect: Effect) -> Summon:
        character, notes = self._summon(owner, effect)
        character.effects += [each for each in self.raid.for_party() if each.effect.stat != "ranged_attack_power"]
        character.row, character.scale = owner.character.row, owner.character.scale
        return Summon(character, notes)

    def _summon(self, owner: Player, effect: Effect) -> Summon:
        name = effect.spell or HUNTERS_PET
        if guardian := owner.character.row.guardians.get(name):
            return self._guardian(owner, name, guardian)
        level = owner.character.level
        try:
            return _translated(self._resolved(owner, name, effect, level), self, 1)
        except ScenarioError as error:
            if error.key != "pet.level":
                raise ScenarioError(error.key, error.problem) from None
        # The pet tables have this one at level 80 alone.
        return _translated(self._resolved(owner, name, effect, 80), self, owner.character.scale)

    def _guardian(self, owner: Player, name: str, row: Guardian) -> Summon:
        master, book = owner.character, self.book
        for each in set(row.abilities) - set(book.names(owner.spec.klass, "abilities")):
            raise ScenarioError(f"guardians.{name}.abilities", f"{each} is not an ability of the class; add it.")
        sheet = Sheet(
            attack_power=master.sheet.attack_power * row.attack_power_pct / 100,
            spell_power=master.sheet.spell_power * row.spell_power_pct / 100,
            melee_hit_rating=master.sheet.melee_hit_rating,
            spell_hit_rating=master.sheet.spell_hit_rating,
            main_hand=row.main_hand,
        )
        abilities = {each: book.ability(owner.spec.klass, each, master.level) for each in row.abilities}
        return Summon(_character(name, master.level, None, sheet, abilities, self), [])

    def _resolved(self, owner: Player, name: str, effect: Effect, level: int) -> Setup:
        character, rules = owner.character, self.rules
        sheet, size = character.sheet, level_scale(level, self.rules) / character.scale
        stats = ("ranged_attack_power", "attack_power", "spell_power", "strength", "stamina", "intellect", "armor")
        kind = "spell" if character.fights == "caster" else "melee"
        known = {talent.name for talent in pet_talents.class_talents(self.book.game, owner.spec.klass)}
        shared = {
            name for name, each in owner.talents.items() if any(e.scope == "party" for e in each.effects.values())
        }
        chosen = self.pet.model_dump(exclude_none=True) if name == HUNTERS_PET else {"family": name}
        data = {
            "switches": self.book.catalog.switches,
            "owner": {
                **{stat: getattr(sheet, stat) * size for stat in stats},
                "hit_pct": min(getattr(sheet, f"{kind}_hit_rating") / max(hit_rating_per_pct(kind, rules), 1), 100),
                "crit_pct": min(getattr(sheet, f"{kind}_crit_rating") / max(rules.crit_rating_per_pct, 1), 100),
                "haste_pct": min(sheet.melee_haste_rating / max(rules.haste_rating_per_pct, 1), 1000),
                "talents": {name: rank for name, rank in owner.build.items() if name in known - shared},
                "dots": min(sum(bool(row.ticks and row.maintained) for row in character.abilities.values()), 20),
            },
            "pet": {**chosen, "level": level, "buffs": list(self.buffs) * (level == 80 and not effect.duration_s)},
            "cooldowns": dict.fromkeys(("kill_command", "bestial_wrath"), "never"),  # The class's own rows.
            "tuning": self.book.spell_tuning,
        }
        return resolve(Document(data, "", name, self.book.game))


def _character(
    name: str, level: int, resource: str | None, sheet: Sheet, abilities: Mapping[str, Ability], trainer: Summoner
) -> Character:
    fights = "melee" if sheet.main_hand else "caster"
    character = Character(name, level, "pet", fights, resource, sheet, trainer.surroundings, abilities=dict(abilities))
    character.effects, character.known = list(effects_of(abilities)), frozenset(abilities)
    for each, row in abilities.items():
        lapsed = "in_combat" if not row.hostile else f"target_stacks({each}) == 0" if row.ticks else ""
        character.steps.append(Step(each, policy.aim_of(row), both(lapsed, row.when)))
    return character


def _translated(setup: Setup, trainer: Summoner, size: float) -> Summon:
    unit = setup.pet
    stats, family, rules = unit.stats, unit.family, trainer.rules
    spells = list(unit.spellbook.spells.values())
    used = [each for each in spells if each.is_used and (each.name in unit.attacks or _passing(each))]
    abilities = {each.name.rpartition(".")[2]: _row(unit, each, size) for each in used if not each.needs}
    held, weapon, swing = [h for each in spells for h in _procs(each)], None, unit.attacks.get(SWING)
    if swing and swing.hit:
        factor, speed_s = _swing_factor(unit), stats.base_swing_s
        from_power = stats.attack_power.value * speed_s / rules.attack_power_per_dps
        low, high = (max(end.value / factor - from_power, 0) * size for end in (swing.hit.low, swing.hit.high))
        weapon = Weapon(min=low, max=high, speed_s=speed_s, grip="paw")
        haste_pct = 100 * (1000 * speed_s / stats.swing_interval_ms.value - 1)
        odds = _odds(unit, swing, factor)
        held += [
            SourcedEffect(SWING, Effect(effect=kind, value=value, to=("auto_attack",))) for kind, value in odds.items()
        ]
        held.append(SourcedEffect(SWING, Effect(effect="haste_pct", value=haste_pct, to=("melee",))))
    expertise = stats.expertise
    sheet = Sheet(
        attack_power=max(stats.attack_power.value, 0) * size,
        spell_power=stats.spell_power.value * size,
        expertise_rating=expertise * rules.expertise_rating_per_point,
        main_hand=weapon,
    )
    character = _character(family.name, unit.pet.level, family.resource, sheet, abilities, trainer)
    character = replace(
        character, effects=character.effects + held, swing_school=family.swing_school, glances=family.glances
    )
    pool = setup.packed.tables["pools"][unit.state.pool]
    pools: dict[str, Pool] = {family.resource: Pool(pool.cap, 1000 * pool.gain / pool.interval_ms)}
    notes = [
        *(note.text for note in setup.notes if note.kind == Kind.ILLEGAL and note.subject.startswith("pet.")),
        *_left_out(unit, used),
    ]
    if stats.rules.choice_at_random and sum(row.hostile for row in abilities.values()) > 1:
        notes.append(f"Assumption: the {title(family.name)} takes its abilities in order, not at random as in `run`.")
    character.pools = pools
    return Summon(character, [Note(Kind.ADVICE, text) for text in notes])


def _swing_factor(unit: Unit) -> float:
    happiness = unit.loadout.happiness
    factor = happiness_factor(happiness.value, unit.stats.rules).value if happiness else 1.0
    for source, amount, *_ in unit.state.effects.effects("damage_pct", unit.attacks[SWING].spell.all_tags):
        factor *= 1 + source.value * amount / 100
    return max(factor, 1e-3)


def _odds(unit: Unit, attack: Attack, factor: float) -> dict[str, float]:
    """What the pet brings to an attack, without what its target takes away."""
    base = unit.state.target.chances(unit.pet.level, attack.spell.table, is_swing=attack.spell.name == SWING)
    return {
        "damage_pct": 100 * (factor - 1),
        "crit_pct": attack.odds.crit.value + base.crit_suppression,
        "hit_pct": base.miss - attack.odds.miss.value,
    }


def _passing(spell: Spell) -> dict[str, dict[str, Any]]:
    effects = [(key, amount) for key, amount in spell.effects.items() if spell.duration_s and spell.on == "pet"]
    return {key: {**_EFFECTS[key], "value": amount} for key, amount in effects if key in _EFFECTS}


def _procs(spell: Spell) -> Iterator[SourcedEffect]:
    causes = tuple(_CAUSES[each] for each in spell.applied_by if each in _CAUSES)
    for effect in _passing(spell).values() if causes and not spell.needs else ():
        effect |= {"chance_pct": spell.chance_pct, "duration_s": spell.duration_s, "max_stacks": spell.max_stacks}
        yield SourcedEffect(spell.name, Effect(**effect, on="crit" if spell.applied_on == "crit" else "hit", of=causes))


def _row(unit: Unit, spell: Spell, size: float) -> Ability:
    attack, family = unit.attacks.get(spell.name), unit.family
    cooldown_s = _changed(unit, spell, spell.cooldown_s, "cooldown_s", "cooldown_pct")
    cost = _changed(unit, spell, spell.cost + spell.cost_pct_base * unit.stats.base.mana // 100, "", "cost_pct")
    fields: dict[str, Any] = {
        "use": "triggered",
        "gcd_s": spell.gcd_s and spell.gcd_s + family.reaction_s,
        "cooldown_s": cooldown_s,
        "cast_s": _changed(unit, spell, spell.cast_s, "cast_s", ""),
        "cost": cost,
        "when": f"resource >= {family.dump_reserve:f}" if "focus_dump" in spell.tags and family.dump_reserve else "",
        "tags": ("special",) if attack else (),
    }
    if not attack:
        fields |= {"aura": _passing(spell), "duration_s": spell.duration_s, "aura_on": "self"}
        return Ability(**fields).model_copy(update={"resource": family.resource})
    formula = attack.hit or attack.tick
    assert formula
    fields |= {"school": spell.school, "hit_table": spell.table.replace("none", "always"), "bleed": spell.bleed}
    fields |= {"max_targets": spell.max_targets, "crit_factor": attack.odds.crit_factor, "can_crit": spell.can_crit}
    fields["own"] = _odds(unit, attack, formula.factor.value)
    magic = spell.school != "physical" or unit.stats.rules.physical_spell_power
    if attack.hit and spell.weapon_pct:
        fields |= {"weapon": "main_hand", "weapon_pct": spell.weapon_pct, "weapon_flat": spell.weapon_flat * size}
    elif attack.hit:
        fields |= {"min": attack.hit.low.value * size, "max": attack.hit.high.value * size}
    if attack.hit:
        fields |= {"ap_coefficient": spell.ap_coefficient, "sp_coefficient": spell.sp_coefficient * magic}
        fields["hit_meets_armor"] = attack.hit.armor is not None
    if attack.tick:
        fields |= {"tick": size * (attack.tick.low.value + attack.tick.high.value) / 2, "ticks": spell.ticks}
        fields |= {"tick_interval_s": max(spell.tick_interval_s, 0.1), "tick_ap_coefficient": spell.tick_ap_coefficient}
        fields["tick_sp_coefficient"] = spell.tick_sp_coefficient * magic
    return Ability(**fields).model_copy(update={"resource": family.resource})  # Focus is no class's resource.


def _changed(unit: Unit, spell: Spell, value: float, flat: str, percent: str) -> float:
    for source, amount, *_ in unit.state.effects.effects(flat, spell.all_tags) if flat and value else ():
        value += source.value * amount
    for source, amount, *_ in unit.state.effects.effects(percent, spell.all_tags) if percent else ():
        value *= 1 + source.value * amount / 100
    return max(value, 0)


def _left_out(unit: Unit, used: list[Spell]) -> list[str]:
    timed = [each for each in unit.spellbook.spells.values() if each.duration_s and each.effects and not each.needs]
    whole = [each for each in timed if each.effects.keys() <= _passing(each).keys()]
    carried = {each.name for each in whole if each in used or any(_procs(each))}
    names = [title(each.name) for each in timed if each.name not in carried and each.category != "hunter_talent"]
    return [f"Not modelled, or only in part, on the {title(unit.family.name)}: {', '.join(names)}."] * bool(names)
