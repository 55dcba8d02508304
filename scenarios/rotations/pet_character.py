"""One pet's spellbook and stats as a character of a rotation."""

from collections.abc import Iterator

from ..game.catalog import Catalog
from ..game.class_rows.abilities import Ability
from ..game.class_rows.effects import Effect
from ..game.class_rows.profiles import Sheet, Weapon
from ..game.conditions import both
from ..game.long_form import OWNER_SPELL_POWER, STATES_WITHOUT_OCCASION, Fields, LongForm, Side
from ..game.pet_rows import Spell
from ..game.pet_stats import MOST_FEEDBACK, PetStats, happiness_factor, starting_happiness
from ..game.refusals import Refusals
from ..game.spell_stats import SpellStats, swing_of
from ..game.spellbook import Spellbook, assumed_coefficients
from ..game.stat_chain import ONE, Stat
from ..game.tuning import IMAGE_ROWS
from ..inputs.fields import validated
from ..inputs.names import title
from ..inputs.notes import Kind, Note, Notes
from . import policy
from .character import (
    BINARY,
    Character,
    Inheritance,
    Regeneration,
    Script,
    ScriptedSpell,
    SourcedEffect,
    Step,
    Surroundings,
    effects_of,
)
from .raid import Raid

_POWER_STEP = 10_000  # Large, so that the rounding of inherited stats is lost in it.
# An aura lands a step after its cast. A pet that waited for it to be gone would miss the instant when it is due.
_AURA_DELAY_S = 0.015
_COMMANDS_DELAY_S = 0.03
_LEAST_TICK_INTERVAL_S = 0.1  # The least that a class row takes.
_ORDER_OF_USE = ("opener", "command", "ability")
# Rotations know Mirror Image's spells by their names in the mage's table, and scripts read results by those.
_RESULT_NAMES = {"mirror_image": {row: in_class_table for in_class_table, row in IMAGE_ROWS.items()}}


class PetCharacter:
    """Compiles one pet.

    Parameters
    ----------
    catalog : Catalog
    spellbook : Spellbook
    stats : PetStats
        Under the pet's permanent auras alone.
    raid : Raid
        Its debuffs do not stack with the pet's of the same group.
    size : float
        Scales its amounts, where it was worked out at a higher level than it fights at.
    place : float
        From 0 to 1, where it stands in its pack. A pack shares out a random swing time by this.
    """

    def __init__(
        self, catalog: Catalog, spellbook: Spellbook, stats: PetStats, raid: Raid, size: float, place: float
    ) -> None:
        self._catalog = catalog
        self._rules = catalog.rules
        self._family = spellbook.family
        self._stats = stats
        self._size = size
        self._place = place
        self._long_form = LongForm(catalog, self._family.resource, raid.groups)
        self._rivals = raid.strongest if self._rules.autocast_yields_to_rivals else {}
        happiness = ONE
        if self._family.has_happiness:
            happiness = happiness_factor(Stat(starting_happiness(stats.pet, self._rules, Notes())), self._rules)
        self._spell_stats = SpellStats(stats, happiness)
        self._swing = swing_of(self._family.swing_school)
        self._spells = self._with_occasion(list(spellbook.spells.values()))

    def _with_occasion(self, known: list[Spell]) -> list[Spell]:
        """The spells that the pet carries, and that can act on one that starts in reach and is never attacked."""
        carried = [spell for spell in known if self._long_form.carrier(spell) != Side.OWNER]
        possible = [spell for spell in carried if spell.needs not in STATES_WITHOUT_OCCASION]
        tags = {tag for spell in (self._swing, *possible) for tag in spell.all_tags}
        return [spell for spell in possible if not spell.applied_by or tags.intersection(spell.applied_by)]

    def character(self, surroundings: Surroundings) -> Character:
        """The pet as a character, with its abilities in the order in which it tries them."""
        family = self._family
        used = [spell for kind in _ORDER_OF_USE for spell in self._spells if spell.kind == kind]
        passives = [spell for spell in self._spells if spell not in used]
        struck = [spell for spell in passives if spell.applied_by and spell.is_attack]
        abilities = {_short_name(spell): self._ability(spell) for spell in (*used, *struck)}
        effects = [*effects_of(abilities), *self._passive_effects(passives)]
        for spell in (*used, *struck):
            effects += self._permanent_bonuses(spell, _short_name(spell))
        if family.swings:
            effects += self._swing_effects()
        listed = [spell for spell in used if not (self._is_outdone(spell) or self._is_timed(spell))]
        return Character(
            name=family.name,
            level=self._stats.pet.level,
            role="pet",
            fights="melee" if family.swings else "caster",
            resource=family.resource,
            sheet=self._sheet(),
            surroundings=surroundings,
            abilities=abilities,
            effects=effects,
            known=frozenset((*abilities, *self._catalog.spells.rows)),
            swing_school=family.swing_school,
            glances=family.glances,
            attack_power_per_dps=family.attack_power_per_dps,
            regeneration=self._regeneration(),
            inherits=list(self._inheritance()),
            refusals=Refusals.of(family, self._catalog),
            fixed_at_summon=family.fixed_at_summon,
            is_guardian=family.reached_by is not None,
            script=self._script(used),
            steps=[self._step(spell, abilities[_short_name(spell)]) for spell in listed],
            result_names=_RESULT_NAMES.get(family.name, {}),
        )

    def notes(self) -> Iterator[Note]:
        """Notes on where the pet differs from the same one in a pet scenario."""
        name = title(self._family.name)
        timed = [spell for spell in self._spells if not _is_permanent(spell)]
        if lost := [title(spell.name) for spell in timed if self._long_form.untranslated(spell)]:
            yield Note(Kind.NOT_MODELLED, f"Not modelled, or only in part, on the {name}: {', '.join(lost)}.")
        if self._family.reached_by is not None and self._family.assumption:
            yield Note(Kind.ASSUMPTION, f"Assumption, {name}: {self._family.assumption}")
        if self._family.swing_spread_s:
            yield Note(Kind.ASSUMPTION, f"Assumption, {name}: swing times are spread evenly over the pack, not drawn.")
        chooses = self._rules.choice_at_random and not self._family.scripted
        if chooses and sum(spell.kind == "ability" for spell in self._spells) > 1:
            text = f"Assumption: the {name} takes its abilities in order, not at random as in `run`."
            yield Note(Kind.ASSUMPTION, text)
        if self._rules.update_interval_s:
            text = "Not modelled: the update interval, but for a summon's swings under its permanent haste."
            yield Note(Kind.NOT_MODELLED, text)
        yield from assumed_coefficients(self._catalog, self._spells)

    # Its script.

    def _is_timed(self, spell: Spell) -> bool:
        """Whether a spell is cast by a timer. One that only has a fixed time and waits its turn stays in the list."""
        if spell.kind != "ability":
            return False
        is_pulse = spell.repeat_s and not (spell.cast_s or spell.gcd_s or spell.waits_for_casts)
        is_random = spell.repeats_at_random or spell.first_max_s > spell.first_s
        return bool(self._family.decides_every_s or is_pulse or is_random or spell.restarts_swing)

    def _script(self, used: list[Spell]) -> Script | None:
        family = self._family
        timed = [self._scripted(spell) for spell in used if self._is_timed(spell)]
        listed = {_short_name(spell): spell for spell in used if not self._is_timed(spell)}
        first_s = {name: each.first_s - family.idle_s for name, each in listed.items() if each.first_s > family.idle_s}
        repeat_s = {name: each.repeat_s for name, each in listed.items() if each.repeat_s}
        if not (timed or first_s or repeat_s):
            return None
        return Script(
            spells=timed,
            first_s=first_s,
            repeat_s=repeat_s,
            decides_every_s=family.decides_every_s,
            decides_to_cast=family.decides_to_cast_pct / 100,
        )

    def _scripted(self, spell: Spell) -> ScriptedSpell:
        idle_s = self._family.idle_s
        least_s = max(spell.repeat_s, self._spell_stats.cooldown_s(spell).value, spell.cast_s, spell.gcd_s)
        return ScriptedSpell(
            name=_short_name(spell),
            first_s=(max(spell.first_s - idle_s, 0), spell.first_max_s - idle_s),
            repeat_s=(least_s, spell.repeat_max_s),
            breaks_casts=spell.breaks_casts,
            restarts_swing=spell.restarts_swing,
        )

    # Its stats.

    def _sheet(self) -> Sheet:
        stats = self._stats
        weapon = None
        if self._family.swings:
            inherited = stats.owner_power.value * self._family.inherited_weapon_damage_pct / 100
            factor = stats.weapon_factor.value * self._size
            low, high = ((end + inherited) * factor for end in stats.weapon)
            weapon = Weapon(min=low, max=high, speed_s=stats.base_swing_s, grip="paw")
        return Sheet(
            attack_power=stats.attack_power.value * self._size,
            spell_power=stats.spell_power.value * self._size,
            expertise_rating=stats.expertise * self._rules.expertise_rating_per_point,
            main_hand=weapon,
        )

    def _regeneration(self) -> Regeneration:
        usual = Regeneration(
            cap=self._stats.resource_cap,
            per_tick=max(self._stats.resource_per_tick.value, 0),
            tick_s=self._family.resource_tick_s,
            pause_s=self._family.resource_pause_s,
        )
        if bonus := self._stats.idle_bonus_per_tick.value:
            pause_s = self._rules.regen_pause_s
            return usual._replace(per_tick=usual.per_tick + bonus, pause_s=pause_s, per_paused_tick=usual.per_tick)
        return usual

    def _inheritance(self) -> Iterator[Inheritance]:
        """How the pet's powers follow a change in its owner's, found by trying one."""
        stats = self._stats
        for source in dict.fromkeys([self._family.owner_power, "strength"]):
            stronger = stats.owner.model_copy(update={source: getattr(stats.owner, source) + _POWER_STEP})
            changed = PetStats(self._catalog, stats.pet, stronger, stats.effects, Notes())
            for power in ("attack_power", "spell_power"):
                gain = getattr(changed, power).value - getattr(stats, power).value
                if power == "attack_power" and source == self._family.owner_power:
                    gain += _POWER_STEP * self._weapon_share_as_power()
                if gain:
                    yield Inheritance(stat=power, owner_stat=source, share=gain / _POWER_STEP)

    def _weapon_share_as_power(self) -> float:
        """The attack power that would give the weapon damage which the pet inherits from a point of its owner's."""
        family = self._family
        share = family.inherited_weapon_damage_pct / 100 * self._stats.weapon_factor.value
        return share * family.attack_power_per_dps / self._stats.base_swing_s

    def _swing_effects(self) -> Iterator[SourcedEffect]:
        yield from self._permanent_bonuses(self._swing, "auto_attack")
        base_s = self._stats.base_swing_s
        haste_pct = 100 * (1000 * base_s / self._stats.swing_interval_ms.value - 1)
        if slow_pct := 100 * self._place * self._family.swing_spread_s / base_s:
            yield SourcedEffect(self._swing.name, Effect(effect="swing_time_pct", value=slow_pct))
        yield SourcedEffect(self._swing.name, Effect(effect="haste_pct", value=haste_pct, to=("melee",)))

    def _permanent_bonuses(self, spell: Spell, word: str) -> Iterator[SourcedEffect]:
        """The damage, crit and hit that talents, buffs and its owner give to one attack."""
        if not spell.is_attack:
            return
        stats = self._stats
        spells = self._spell_stats
        bonuses = {
            "damage_pct": 100 * (spells.damage_done(spell).value - 1),
            "crit_pct": Stat(spells.shared_crit_pct(spell).value).plus_each(spells.own_crit_effects(spell)).value,
            "hit_pct": Stat(stats.inherited_hit_pct(spell.table)).plus_each(spells.hit_effects(spell)).value,
        }
        for kind, value in bonuses.items():
            effect = validated(Effect, {"effect": kind, "value": value, "to": word}, f"tuning.{spell.name}")
            yield SourcedEffect(_short_name(spell), effect)

    # Its abilities and procs.

    def _ability(self, spell: Spell) -> Ability:
        translation = self._long_form.effects(spell, Side.PET)
        fields = self._long_form.ability(spell) | self._usage(spell)
        if spell.is_attack:
            fields |= self._amounts(spell)
        if not spell.applied_by:  # A proc's effects are with those of the passives.
            fields["aura"] = self._numbered(spell, translation.aura)
            fields["own"] = self._numbered(spell, translation.own)
        row = validated(Ability, {**fields, "use": "triggered", "resource": None}, f"tuning.{spell.name}")
        return row.model_copy(update={"resource": self._family.resource})  # Focus is no class's resource.

    def _usage(self, spell: Spell) -> Fields:
        """An ability's cost and timing, with the pet's talents counted."""
        spells = self._spell_stats
        cooldown_s = max(spells.cooldown_s(spell).value, 0)
        if self._is_timed(spell):
            cooldown_s = 0  # Its timer keeps it.
        elif cooldown_s and not spell.gcd_s and spell.kind == "ability" and not self._family.scripted:
            cooldown_s += self._rules.poll_s / 2  # On average, a polling pet notices that much later.
        return {
            "cost": spells.cost(spell).value,
            "cost_pct_base": 0,
            "cooldown_s": cooldown_s,
            "cast_s": spells.cast_ms(spell).value / 1000 if spell.cast_s else 0,
            "gcd_s": spells.gcd_s(spell),
            "swings_meanwhile": True,
        }

    def _amounts(self, spell: Spell) -> Fields:
        """An attack's damage at the pet's level, before its powers and percentages."""
        spells = self._spell_stats
        amounts: Fields = {
            "crit_factor": spells.crit_factor(spell).value,
            "weapon_flat": spell.weapon_flat * self._size,
        }
        if spell.weapon_pct:
            amounts |= {"min": 0, "max": 0}
        elif spell.has_hit:
            low, high = spells.hit_range(spell)
            amounts |= {"min": low.value * self._size, "max": high.value * self._size}
        if spell.ticks:
            low, high = spells.tick_range(spell)
            amounts["tick"] = self._size * (low.value + high.value) / 2
            amounts["tick_interval_s"] = max(spell.tick_interval_s, _LEAST_TICK_INTERVAL_S)
        kept = spells.rank_factor(spell) if spells.gains_from_spell_power(spell) else 0
        amounts["sp_coefficient"] = spells.sp_coefficient(spell).value * kept
        amounts["tick_sp_coefficient"] = spell.tick_sp_coefficient * kept
        if spell.binary and self._rules.has_binary_spells and spell.school != "physical":
            amounts["tags"] = [*spell.all_tags, BINARY]
        return amounts

    def _passive_effects(self, passives: list[Spell]) -> Iterator[SourcedEffect]:
        """The procs, and the passives that act only under a condition."""
        for spell in passives:
            if not _is_permanent(spell):
                for fields in self._long_form.effects(spell, Side.PET).own:
                    effect = validated(Effect, self._on_this_pet(spell, fields), f"tuning.{spell.name}")
                    yield SourcedEffect(_short_name(spell), effect)

    def _numbered(self, spell: Spell, effects: list[Fields]) -> dict[str, Fields]:
        """A spell's effects as a table, which needs a name for each."""
        return {f"effect_{number}": self._on_this_pet(spell, fields) for number, fields in enumerate(effects)}

    def _on_this_pet(self, spell: Spell, fields: Fields) -> Fields:
        """A timed effect, with the amount that the pet's talents and permanent auras make of it."""
        if "value" not in fields or fields["effect"] == "gain":
            return fields
        stats = self._stats
        value = Stat(fields["value"]).plus_each(stats.effects("amount_flat", [spell.name], general=False)).value
        if fields.get("from_stat") == OWNER_SPELL_POWER:
            fields = {**fields, "effect": "stat_flat", "from_stat": None}
            value *= stats.owner.spell_power / 100
        if fields["effect"] == "stat_flat":
            value *= self._size
            if fields["stat"] == "attack_power" and "scope" not in fields:
                # The kernel adds it to a total that permanent percentages have already raised.
                value = Stat(value).scaled_by(stats.effects("attack_power_pct")).value
        if (fields["effect"], fields.get("stat")) == ("stat_pct", "attack_power") and "scope" not in fields:
            value = self._with_feedback_pct(value * spell.max_stacks) / spell.max_stacks
        return {**fields, "value": value}

    def _with_feedback_pct(self, timed_pct: float) -> float:
        """What a timed percentage of attack power comes to once Glyph of Felguard has fed on it."""
        share = Stat(0).plus_each(self._stats.effects("fed_back_attack_power_pct"), 0.01).value
        if not share:
            return timed_pct
        before = Stat(1).scaled_by(self._stats.effects("attack_power_pct")).value
        timed = 1 + timed_pct / 100

        def divisor(factor: float) -> float:
            return 1 + max(share * (1 - factor), -MOST_FEEDBACK)

        return 100 * (timed * divisor(before) / divisor(before * timed) - 1)

    def _is_outdone(self, spell: Spell) -> bool:
        """Whether autocast leaves a spell alone, as the raid keeps up a stronger debuff of its group."""
        rival = self._rivals.get(spell.group or "", 0)
        is_weaker = any(abs(amount) < rival for amount in spell.effects.values())
        return is_weaker and spell.waits_for_aura and self._rules.waits_for_auras

    def _step(self, spell: Spell, row: Ability) -> Step:
        """A line of the pet's list: when autocast would use this ability."""
        name = _short_name(spell)
        if spell.kind == "opener":
            return Step(name, "self", f"not in_combat and not has({name})")
        conditions = [] if row.hostile else ["in_combat"]
        if self._rules.waits_for_auras and (spell.ticks or (spell.waits_for_aura and spell.has_aura)):
            on = "target_" if spell.ticks or (spell.is_attack and spell.on == "target") else ""
            has_stacks = spell.dot_stacks or (spell.max_stacks > 1 and not spell.ticks)
            is_stacking = has_stacks and self._rules.autocast_builds_stacks
            ending = f"{on}remaining_s({name}) <= {_AURA_DELAY_S}"
            conditions.append(f"{on}stacks({name}) < {spell.max_stacks}" if is_stacking else ending)
        if not self._rules.pet_acts_first and spell.kind == "ability":  # Commands at the pull come first.
            conditions.append(f"time_s >= {_COMMANDS_DELAY_S}")
        if "focus_dump" in spell.tags and self._family.dump_reserve:
            conditions.append(f"resource >= {self._family.dump_reserve:f}")
        return Step(name, policy.aim_of(row), both(*conditions))


def _short_name(spell: Spell) -> str:
    """A spell's name without its family, which results put before it anyway: `claw` for the ghoul's."""
    return spell.name.rpartition(".")[2]


def _is_permanent(spell: Spell) -> bool:
    """Whether a spell acts all fight on the pet, and so is already in its stats."""
    has_condition = spell.needs or spell.unless
    return spell.kind in ("passive", "aura") and not (spell.applied_by or has_condition or spell.on == "target")
