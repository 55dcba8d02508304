"""One row of a class's table, as the several abilities of the kernel's that make it up."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ....kernels import vocabulary as v
from ....kernels.skirmish import vocabulary as s
from ...game.class_rows.abilities import Ability
from ...game.combat import armor_constant
from ...inputs.notes import Kind
from ...skirmish import specs
from ...skirmish.names import AbilityName
from ...skirmish.specs import FOREVER_S, ONCE, Boost, Effect
from ..character import SourcedEffect
from ..selectors import MELEE_SWING
from .actions import RENEWAL, Actions, with_charges
from .amounts import Amounts
from .hooks import AVOIDED, AbilityEvent, Hooks
from .measures import EVERYWHERE_YD, holds, hurt_by, resource, stat
from .roster import ENEMIES, Member
from .traits import MOST_COMBO_POINTS, RUNES, SPENT_MANA, rage_conversion
from .usage import Usage, lasts_s

_HURT_S = 8  # How long a unit remembers the school that hurt it.
_RAGE_PER_WEAPON_S = {"main_hand": 1.75, "off_hand": 0.875}
_RAGE_PER_DAMAGE = 3.75
_LEAST_RUNE_S = 0.1


class AbilityWriter:
    """Compiles one row into a member's abilities: the ability itself, and parts such as its ticks."""

    def __init__(self, hooks: Hooks, member: Member, name: str, row: Ability) -> None:
        self.hooks = hooks
        self.roster = hooks.roster
        self.member = member
        self.name = name
        self.channels_ticks = row.channeled and row.ticks > 0
        self.row = row = _as_pulses(row) if self.channels_ticks else row
        self.hand = "main_hand" if row.weapon == "both" else row.weapon
        self.amounts = self._amounts(self.hand)
        self.modifiers = self.amounts.modifiers
        self.points = resource(member.unit_ref, "combo_points")
        self.usage = Usage(self.amounts)
        abilities = member.character.abilities
        self.tally = row.part_of if row.part_of in abilities and row.part_of else name

    def write(self) -> None:
        """Adds the ability and all its parts to the member."""
        row = self.row
        name = self.name
        once = [*self._hooked("cast"), *self._spent()]
        opening = [*self._hooked("begin"), *self._held_back()]
        if row.next_swing:
            swing = self._part("swing", self._strike(lasting=False))
            aura = self.roster.declare(self.member.aura(name), flags=["next_swing"])
            ability = specs.Ability([Effect(s.APPLY_AURA, aura, s.SELF, duration_s=FOREVER_S, ability=swing)])
            ability = replace(ability, is_counted=False)
        elif row.channeled:
            ability = self._strike(lasting=False)
            opening += [*once, *self._lasting(ONCE)]  # A channel pays and applies its aura as it begins.
            once = []
        elif row.pulses and not row.hits_at_once:
            ability = specs.Ability(self._lasting(v.LANDED), hostile=row.hostile, is_counted=False)
        else:
            ability = self._strike()
        if opening and row.cast_s + row.channeled:
            ability = replace(ability, opener=self._part("begin", quiet(opening)))
        else:
            once += opening
        usage = self.usage.fields() if row.use != "triggered" or self.member.owner is not None else {}
        usage["boosts"] = {**ability.boosts, **usage.get("boosts", {})}
        effects = [*ability.effects, *once]
        self.member.abilities[name] = replace(ability, effects=effects, part_of=self.tally, **usage)
        if row.has_aura and self._is_renewed():
            self._part(RENEWAL, quiet(list(self._aura(v.LANDED))))

    def _held_back(self) -> Iterator[Effect]:
        """The effect by which a script times a spell from its beginning. A cooldown would run from its end."""
        script = self.member.character.script
        if script and self.name in script.repeat_s:
            aura = self.roster.declare(self.member.waiting_aura(self.name))
            yield Effect(s.APPLY_AURA, aura, s.SELF, ONCE, duration_s=script.repeat_s[self.name])

    def _is_renewed(self) -> bool:
        """Whether any effect refreshes or applies this ability's aura without casting it."""

        def renews(sourced: SourcedEffect) -> bool:
            if sourced.effect.effect == "refresh":
                return bool(self.amounts.words.intersection(sourced.subjects))
            return sourced.effect.effect == "apply" and sourced.effect.spell == self.name

        return any(map(renews, self.member.character.effects))

    def _amounts(self, hand: str | None) -> Amounts:
        return Amounts(self.roster, self.member, self.hooks.modifiers[self.member.index], self.name, self.row, hand)

    def _hooked(self, moment: str, hand: str | None = None, repeats: bool = False) -> list[Effect]:
        """The effects of the procs that this ability can set off at one moment of its use."""
        event = AbilityEvent(
            member=self.member,
            name=self.name,
            row=self.row,
            moment=moment,
            hand=hand or self.hand,
            cost=self.usage.base_cost,
            repeats=repeats,
        )
        return self.hooks.effects(event)

    def _part(self, part: str, ability: specs.Ability) -> str:
        """Adds a part that is counted under this ability, and returns the part's name."""
        name = str(AbilityName(self.name, part))
        self.member.abilities[name] = replace(ability, part_of=self.tally)
        return name

    def _blow(self, amounts: Amounts, effects: list[Effect], avoidable: bool = True) -> specs.Ability:
        """An ability that rolls on this row's attack table, and then has these effects."""
        row = self.row
        level = self.member.character.level
        threat = amounts.modifiers.of("threat_pct")
        threat = [each for each in threat if each.sourced.effect.to or each.sourced.about]  # The rest is in a stat.
        for each in threat:
            if not each.is_constant:
                text = f"Not modelled: the temporary change that {each.sourced.source} makes to threat."
                self.roster.notes.add(Kind.NOT_MODELLED, text)
        return specs.Ability(
            effects,
            hostile=row.hostile,
            is_tick=self.channels_ticks,
            is_counted=row.hit_table != "none" and not row.spares_target,
            armor_ignored="armor_ignored",
            armor_constant=armor_constant(level),
            threat_factor=math.prod(1 + each.boost.amount / 100 for each in threat if each.is_constant),
            **amounts.table(avoidable, crits=row.hits or row.heal_max > 0),
        )

    def _strike(self, lasting: bool = True, repeats: bool = False) -> specs.Ability:
        """All that happens to each unit that the ability reaches. `repeats` marks a later pulse."""
        row = self.row
        effects = self._dealt(self.amounts)
        if lasting and not repeats:
            effects += self._lasting(v.LANDED)
        effects += self._hooked("strike", repeats=repeats)
        effects += self._follow_ups()
        if not repeats:
            effects += self._settled()
        ability = self._blow(self.amounts, effects)
        if row.aim == "everyone":
            return replace(ability, area=s.AROUND_SELF, radius=EVERYWHERE_YD)
        if row.max_targets == 1:
            return ability
        radius = self.roster.parameters["pack_radius_yd"] if row.hostile else self.roster.rules.heal_range_yd
        if row.heals:
            area = s.NEEDIEST
        elif row.around == "self":
            area = s.AROUND_SELF
        else:  # Pulses are timed on the user, and follow the user's target.
            area = s.AROUND_TARGET if repeats else s.AROUND_SUBJECT
        return replace(ability, area=area, radius=radius, most_targets=min(row.max_targets, s.MAX_UNITS))

    def _dealt(self, amounts: Amounts) -> list[Effect]:
        """The damage, healing, threat and rage of one blow."""
        row = self.row
        member = self.member
        effects = []
        if row.hits:
            effects.append(amounts.hit(periodic=self.channels_ticks))
        if row.heal_max:
            effects.append(amounts.heal())
        if row.threat or row.threat_ap_coefficient:
            threat = row.threat * member.character.scale
            effects.append(Effect(s.ADD_THREAT, low=threat, coefficients={"attack_power": row.threat_ap_coefficient}))
        if self.name == MELEE_SWING and "rage" in member.pools:
            per_hit = _RAGE_PER_WEAPON_S[amounts.hand or "main_hand"] * amounts.weapon.speed_s
            per_damage = _RAGE_PER_DAMAGE / rage_conversion(self.roster, member)
            effects.append(Effect(s.GAIN, "rage", s.SELF, low=per_hit, of_dealt=per_damage, done="rage_gained"))
            effects.append(Effect(s.GAIN, "rage", s.SELF, v.CRIT, low=per_hit, done="rage_gained"))
        if member.team == ENEMIES and row.hostile and row.school != "physical":
            effects.append(Effect(s.APPLY_AURA, self.roster.declare(hurt_by(row.school)), duration_s=_HURT_S))
        return effects

    def _follow_ups(self) -> list[Effect]:
        """Further blows of one use. A second hand follows the first's roll to hit."""
        row = self.row
        effects = []
        if row.weapon == "both" and self.amounts.sheet.off_hand:
            amounts = self._amounts("off_hand")
            blow = self._blow(
                amounts, [amounts.hit(), *self._hooked("strike", "off_hand", repeats=True)], avoidable=False
            )
            effects.append(Effect(s.TRIGGER, ability=self._part("off_hand", blow)))
        if row.strikes > 1:
            blow = self._blow(self.amounts, [*self._dealt(self.amounts), *self._hooked("strike", repeats=True)])
            effects += [Effect(s.TRIGGER, on=v.USED, ability=self._part("again", blow))] * (row.strikes - 1)
        return effects

    def _settled(self) -> Iterator[Effect]:
        """Rule.RESOURCE_GAINS: what a strike gives and takes of its user's resources.

        These effects come last, as the others read the combo points.
        """
        row = self.row
        if row.doses:
            aura = self.roster.declare(self.member.aura(row.doses))
            chance = 1 - row.keep_doses_pct / 100
            if chance:
                for points in range(1, MOST_COMBO_POINTS + 1):
                    yield Effect(
                        s.REMOVE_AURA, aura, chance=chance, when=[holds(self.points, "==", points)], stacks=points
                    )
        if row.combo_gain or row.use == "finisher":
            yield Effect(s.GAIN, "combo_points", s.SELF, low=row.combo_gain or -MOST_COMBO_POINTS)
        if row.extra_cost and row.resource:
            yield Effect(s.GAIN, row.resource, s.SELF, low=-row.extra_cost)
        if row.refund_pct and row.resource:
            boosts = [*self.usage.cost.boosts, Boost(v.MULTIPLY, row.refund_pct / 100)]
            yield Effect(s.GAIN, row.resource, s.SELF, AVOIDED, low=self.usage.cost.constant, boosts=boosts)

    def _spent(self) -> Iterator[Effect]:
        """What follows from paying for a cast: runic power, paused regeneration, runes, a stance left."""
        row = self.row
        member = self.member
        rules = self.roster.rules
        if row.runic_power_gain:
            yield Effect(s.GAIN, "runic_power", s.SELF, ONCE, low=row.runic_power_gain)
        if self.usage.base_cost and (pause_s := self._regeneration_pause_s()):
            yield Effect(s.APPLY_AURA, member.aura(SPENT_MANA), s.SELF, ONCE, duration_s=pause_s)
        for rune in (each for each in RUNES for _ in range(getattr(row, each))):
            returning = quiet([Effect(s.GAIN, rune, low=1)])
            timer = self._timer(rune, returning, s.SELF, ONCE, max(rules.rune_s, _LEAST_RUNE_S))
            yield replace(timer, chance_boosts=self.modifiers.factor("cost_pct").boosts)  # Not after a free cast.
        if row.group and row.bearer == "self":
            for name, other in member.character.abilities.items():
                if other.group == row.group and name != self.name:
                    yield Effect(s.REMOVE_AURA, self.roster.declare(member.aura(name)), s.SELF, ONCE)

    def _regeneration_pause_s(self) -> float:
        """For how long paying for this ability holds back its user's regeneration."""
        if regeneration := self.member.character.regeneration:
            return regeneration.pause_s if regeneration.per_tick else 0
        return self.roster.rules.regen_pause_s if self.row.resource == "mana" and self.member.is_player else 0

    def _timer(self, part: str, ability: specs.Ability, to: int, on: int, every_s: float, times: int = 1) -> Effect:
        """An effect that uses `ability`, as a part of this one, at an interval."""
        flags = ["harmful"] if to == s.SUBJECT and self.row.hostile else []  # So it ends when its enemy leaves.
        name = self._part(part, ability)
        aura = self.roster.declare(self.member.aura(name), stacking=s.SEPARATE, flags=flags)
        return Effect(s.APPLY_AURA, aura, to, on, duration_s=every_s * times, interval_s=every_s, ability=name)

    def _lasting(self, on: int) -> list[Effect]:
        """The ability's aura, its later pulses, and the procs that wait for its end."""
        row = self.row
        several = self.row.max_targets > 1
        effects: list[Effect] = []
        if row.has_aura:
            effects += self._aura(ONCE if several and row.bearer != "target" else on)
        if row.pulses and not row.channeled:
            to = s.SELF if several else s.SUBJECT
            when = ONCE if several else on
            effects.append(self._timer("pulse", self._strike(repeats=True), to, when, row.tick_interval_s, row.pulses))
        if (ending := self._hooked("expire")) and lasts_s(row):
            timer = self._timer("end", quiet(ending), s.SUBJECT, on, lasts_s(row))
            effects.append(replace(timer, pace_boosts=self.usage.channel_pace() if row.channeled else []))
        return effects

    def _aura(self, on: int) -> Iterator[Effect]:
        """The effects that apply the ability's aura to each of its bearers, on these outcomes."""
        row = self.row
        fields = self.amounts.kept()
        if row.pulses and not row.aura:
            return
        fields |= self._aura_timing()
        for aura, unit in Actions(self.roster, self.member).bearers(self.name):
            self._declare_aura(aura)
            if row.restarts_ticks:
                yield Effect(s.REMOVE_AURA, aura, unit, on)
            duration_s = lasts_s(row) or FOREVER_S
            applying = Effect(s.APPLY_AURA, aura, unit, on, duration_s=duration_s, stacks=row.stacks, **fields)
            yield from with_charges(self.roster, applying, row.charges)

    def _aura_timing(self) -> dict[str, Any]:
        """The fields that say what the aura does at each tick or when its shield is used up, and at what pace."""
        row = self.row
        fields: dict[str, Any] = {}
        if row.ticks:
            blow = self._blow(self.amounts, [self.amounts.tick(), *self._hooked("tick")])
            crits = row.tick_can_crit or bool(self.modifiers.of("periodic_can_crit"))
            tick = replace(blow, is_tick=True, is_counted=True, **self.amounts.table(avoidable=False, crits=crits))
            fields = {"ability": self._part("tick", tick), "interval_s": row.tick_interval_s}
        elif row.shields and (consumed := self._hooked("consumed")):
            fields["ability"] = self._part("consumed", quiet(consumed))
        if row.hasted_ticks:
            fields["pace_boosts"] = [Boost(v.MULTIPLY, 1, stat(self.member.unit_ref, "spell_time"))]
        if row.per_combo_duration_s:
            fields["duration_boosts"] = [Boost(v.ADD, 1000 * row.per_combo_duration_s, self.points)]
        return fields

    def _declare_aura(self, aura: str) -> None:
        row = self.row
        has_flag = {
            "harmful": row.hostile and row.bearer == "target",
            "absorbing": row.shields,
            "rolls_over": row.rolls_over,
        }
        flags = [flag for flag, has in has_flag.items() if has]
        if row.dispelled_as:
            flags.append(row.dispelled_as)
        self.roster.declare(
            aura,
            flags=flags,
            max_stacks=max(row.max_stacks, row.stacks),
            urgency=int(row.dispelled_as is not None),
            school=row.absorbs or "",
            most_amount=row.absorb_cap or math.inf,
        )


def quiet(effects: list[Effect]) -> specs.Ability:
    """An ability that only has these effects: it attacks nobody, and results do not count it."""
    return specs.Ability(effects, hostile=False, is_counted=False)


def _as_pulses(row: Ability) -> Ability:
    """A channelled DoT or HoT, rewritten as a hit or a heal at each tick."""
    amounts = {"min": row.tick, "max": row.tick, "sp_coefficient": row.tick_sp_coefficient}
    amounts |= {"ap_coefficient": row.tick_ap_coefficient}
    if row.heals:
        amounts = {"heal_min": row.tick, "heal_max": row.tick, "heal_sp_coefficient": row.tick_sp_coefficient}
    timing = {"pulses": row.ticks, "hits_at_once": False, "ticks": 0, "tick": 0, "can_crit": row.tick_can_crit}
    return row.model_copy(update={**amounts, **timing})
