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
from ...skirmish.specs import FOREVER_S, ONCE, Boost, Cost, Effect
from ..character import SourcedEffect
from ..selectors import SWINGS
from .actions import RENEWAL, Actions, cooldown_of, with_charges
from .amounts import Amounts
from .hooks import AVOIDED, Hooks, Use
from .measures import holds, hurt_by, reach_yd, resource, stat
from .roster import ENEMIES, Member
from .traits import MOST_COMBO_POINTS, RUNES, SPENT_MANA, base_mana, rage_conversion

_HURT_S = 8  # How long a unit remembers the school that hurt it.
_RAGE_PER_WEAPON_S = {"main_hand": 1.75, "off_hand": 0.875}
_RAGE_PER_DAMAGE = 3.75


class AbilityWriter:
    def __init__(self, hooks: Hooks, member: Member, name: str, row: Ability) -> None:
        self.hooks, self.roster, self.member, self.name = hooks, hooks.roster, member, name
        self.channels_ticks = row.channeled and row.ticks > 0
        self.row = row = _as_pulses(row) if self.channels_ticks else row
        self.hand = "main_hand" if row.weapon == "both" else row.weapon
        self.amounts = self._amounts(self.hand)
        self.modifiers, self.points = self.amounts.modifiers, resource(member.who, "combo_points")
        cost = row.cost + row.cost_pct_base * base_mana(member) / 100
        self.base_cost = cost + row.cost_per_weapon_s * self.amounts.weapon.speed_s
        self.cost = self.modifiers.changed(self.base_cost, "cost_flat", "cost_pct")
        abilities = member.character.abilities
        self.tally = row.part_of if row.part_of in abilities and row.part_of else name

    def write(self) -> None:
        row, name = self.row, self.name
        once = [*self._hooked("cast"), *self._spent()]
        opening = self._hooked("begin")
        if row.next_swing:
            swing = self._part("swing", self._strike(lasting=False))
            aura = self.roster.declare(self.member.aura(name), flags=["next_swing"])
            ability = specs.Ability([Effect(s.APPLY_AURA, aura, s.SELF, duration_s=FOREVER_S, ability=swing)])
            ability = replace(ability, is_counted=False)
        elif row.channeled:
            ability, opening, once = self._strike(lasting=False), [*opening, *once, *self._lasting(ONCE)], []
        elif row.pulses and not row.hits_at_once:
            ability = specs.Ability(self._lasting(v.LANDED), hostile=row.hostile, is_counted=False)
        else:
            ability = self._strike()
        if opening and row.cast_s + row.channeled:
            ability = replace(ability, opener=self._part("begin", quiet(opening)))
        else:
            once += opening
        usage = self._usage() if row.use != "triggered" or self.member.owner is not None else {}
        usage["boosts"] = {**ability.boosts, **usage.get("boosts", {})}
        effects = [*ability.effects, *once]
        self.member.abilities[name] = replace(ability, effects=effects, part_of=self.tally, **usage)
        if row.has_aura and self._is_renewed():
            self._part(RENEWAL, quiet(list(self._aura(v.LANDED))))

    def _is_renewed(self) -> bool:
        def renews(held: SourcedEffect) -> bool:
            if held.effect.effect == "refresh":
                return bool(self.amounts.words.intersection(held.subjects))
            return held.effect.effect == "apply" and held.effect.spell == self.name

        return any(map(renews, self.member.character.effects))

    def _amounts(self, hand: str | None) -> Amounts:
        return Amounts(self.roster, self.member, self.hooks.modifiers[self.member.index], self.name, self.row, hand)

    def _hooked(self, moment: str, hand: str | None = None, repeats: bool = False) -> list[Effect]:
        use = Use(self.member, self.name, self.row, moment, hand or self.hand, self.base_cost, repeats)
        return self.hooks.effects(use)

    def _part(self, part: str, ability: specs.Ability) -> str:
        name = str(AbilityName(self.name, part))
        self.member.abilities[name] = replace(ability, part_of=self.tally)
        return name

    def _blow(self, amounts: Amounts, effects: list[Effect], avoidable: bool = True) -> specs.Ability:
        row, level = self.row, self.member.character.level
        threat = amounts.modifiers.of("threat_pct")
        threat = [each for each in threat if each.held.effect.to or each.held.about]  # The rest is in a stat.
        for each in (each for each in threat if not each.is_constant):
            text = f"Not modelled: the passing change that {each.held.source} makes to threat."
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
        """All that happens to each unit that it reaches."""
        row, effects = self.row, self._dealt(self.amounts)
        effects += self._lasting(v.LANDED) if lasting and not repeats else []
        effects += [
            *self._hooked("strike", repeats=repeats),
            *self._follow_ups(),
            *([] if repeats else self._settled()),
        ]
        ability = self._blow(self.amounts, effects)
        if row.aim == "everyone":
            return replace(ability, area=s.AROUND_SELF, radius=1000)
        if row.max_targets == 1:
            return ability
        radius = self.roster.parameters["pack_radius_yd"] if row.hostile else self.roster.rules.heal_range_yd
        area = s.NEEDIEST if row.heals else s.AROUND_SELF if row.around == "self" else s.AROUND_SUBJECT
        if repeats and area == s.AROUND_SUBJECT:  # Its pulses are timed on its user, and follow the user's target.
            area = s.AROUND_TARGET
        return replace(ability, area=area, radius=radius, most_targets=min(row.max_targets, s.MAX_UNITS))

    def _dealt(self, amounts: Amounts) -> list[Effect]:
        row, member, effects = self.row, self.member, []
        if row.hits:
            effects.append(amounts.hit(periodic=self.channels_ticks))
        if row.heal_max:
            effects.append(amounts.heal())
        if row.threat or row.threat_ap_coefficient:
            threat = row.threat * member.character.scale
            effects.append(Effect(s.ADD_THREAT, low=threat, coefficients={"attack_power": row.threat_ap_coefficient}))
        if self.name == SWINGS[0] and "rage" in member.pools:
            per_hit = _RAGE_PER_WEAPON_S[amounts.hand or "main_hand"] * amounts.weapon.speed_s
            per_damage = _RAGE_PER_DAMAGE / rage_conversion(self.roster, member)
            effects.append(Effect(s.GAIN, "rage", s.SELF, low=per_hit, of_dealt=per_damage, done="rage_gained"))
            effects.append(Effect(s.GAIN, "rage", s.SELF, v.CRIT, low=per_hit, done="rage_gained"))
        if member.team == ENEMIES and row.hostile and row.school != "physical":
            effects.append(Effect(s.APPLY_AURA, self.roster.declare(hurt_by(row.school)), duration_s=_HURT_S))
        return effects

    def _follow_ups(self) -> list[Effect]:
        """Further blows of one use. A second hand follows the first's roll to hit."""
        row, effects = self.row, []
        if row.weapon == "both" and self.amounts.sheet.off_hand:
            amounts = self._amounts("off_hand")
            blow = self._blow(amounts, [amounts.hit(), *self._hooked("strike", "off_hand", True)], avoidable=False)
            effects.append(Effect(s.TRIGGER, ability=self._part("off_hand", blow)))
        if row.strikes > 1:
            blow = self._blow(self.amounts, [*self._dealt(self.amounts), *self._hooked("strike", repeats=True)])
            effects += [Effect(s.TRIGGER, on=v.USED, ability=self._part("again", blow))] * (row.strikes - 1)
        return effects

    def _settled(self) -> Iterator[Effect]:
        """Rule.RESOURCE_GAINS: what it gives and takes of its user's resources.

        It comes last, as the rest reads the combo points.
        """
        row = self.row
        if row.doses:
            aura, chance = self.roster.declare(self.member.aura(row.doses)), 1 - row.keep_doses_pct / 100
            for points in range(1, MOST_COMBO_POINTS + 1) if chance else ():
                yield Effect(s.REMOVE_AURA, aura, chance=chance, when=[holds(self.points, "==", points)], stacks=points)
        if row.combo_gain or row.use == "finisher":
            yield Effect(s.GAIN, "combo_points", s.SELF, low=row.combo_gain or -MOST_COMBO_POINTS)
        if row.extra_cost and row.resource:
            yield Effect(s.GAIN, row.resource, s.SELF, low=-row.extra_cost)
        if row.refund_pct and row.resource:
            boosts = [*self.cost.boosts, Boost(v.MULTIPLY, row.refund_pct / 100)]
            yield Effect(s.GAIN, row.resource, s.SELF, AVOIDED, low=self.cost.constant, boosts=boosts)

    def _spent(self) -> Iterator[Effect]:
        row, member, rules = self.row, self.member, self.roster.rules
        if row.runic_power_gain:
            yield Effect(s.GAIN, "runic_power", s.SELF, ONCE, low=row.runic_power_gain)
        if self.base_cost and (pause_s := self._regeneration_pause_s()):
            yield Effect(s.APPLY_AURA, member.aura(SPENT_MANA), s.SELF, ONCE, duration_s=pause_s)
        for rune in (each for each in RUNES for _ in range(getattr(row, each))):
            returning = quiet([Effect(s.GAIN, rune, low=1)])
            timer = self._timer(rune, returning, s.SELF, ONCE, max(rules.rune_s, 0.1))
            yield replace(timer, chance_boosts=self.modifiers.factor("cost_pct").boosts)  # Not after a free cast.
        for name, other in member.character.abilities.items() if row.group and row.bearer == "self" else ():
            if other.group == row.group and name != self.name:
                yield Effect(s.REMOVE_AURA, self.roster.declare(member.aura(name)), s.SELF, ONCE)

    def _regeneration_pause_s(self) -> float:
        """For how long paying for this ability holds back its user's regeneration."""
        if regeneration := self.member.character.regeneration:
            return regeneration.pause_s if regeneration.per_tick else 0
        return self.roster.rules.regen_pause_s if self.row.resource == "mana" and self.member.is_player else 0

    def _timer(self, part: str, ability: specs.Ability, to: int, on: int, every_s: float, times: int = 1) -> Effect:
        flags = ["harmful"] * (to == s.SUBJECT and self.row.hostile)  # So it ends when its enemy leaves.
        name = self._part(part, ability)
        aura = self.roster.declare(self.member.aura(name), stacking=s.SEPARATE, flags=flags)
        ticking = {"duration_s": every_s * times, "interval_s": every_s, "ability": name}
        return Effect(s.APPLY_AURA, aura, to, on, **ticking)  # type: ignore[arg-type]

    def _lasting(self, on: int) -> list[Effect]:
        """Its aura, its later pulses, and what waits for its end."""
        row, several = self.row, self.row.max_targets > 1
        effects = list(self._aura(ONCE if several and row.bearer != "target" else on)) if row.has_aura else []
        if row.pulses and not row.channeled:
            to, when = (s.SELF, ONCE) if several else (s.SUBJECT, on)
            effects.append(self._timer("pulse", self._strike(repeats=True), to, when, row.tick_interval_s, row.pulses))
        if (ending := self._hooked("expire")) and self._duration_s():
            timer = self._timer("end", quiet(ending), s.SUBJECT, on, self._duration_s())
            effects.append(replace(timer, pace_boosts=self._channel_pace() if row.channeled else []))
        return effects

    def _duration_s(self) -> float:
        row = self.row
        return (row.ticks or row.pulses) * row.tick_interval_s or row.duration_s

    def _aura(self, on: int) -> Iterator[Effect]:
        row, fields = self.row, self.amounts.kept()
        if row.pulses and not row.aura:
            return
        kind = row.dispelled_as
        shields = bool(row.absorb or row.absorb_cap)
        flags = {"harmful": row.hostile and row.bearer == "target", "absorbing": shields, "rolls_over": row.rolls_over}
        if row.ticks:
            blow = self._blow(self.amounts, [self.amounts.tick(), *self._hooked("tick")])
            crits = row.tick_can_crit or bool(self.modifiers.of("periodic_can_crit"))
            tick = replace(blow, is_tick=True, is_counted=True, **self.amounts.table(avoidable=False, crits=crits))
            fields |= {"ability": self._part("tick", tick), "interval_s": row.tick_interval_s}
        elif shields and (consumed := self._hooked("consumed")):
            fields["ability"] = self._part("consumed", quiet(consumed))
        if row.hasted_ticks:
            fields["pace_boosts"] = [Boost(v.MULTIPLY, 1, stat(self.member.who, "spell_time"))]
        if row.per_combo_duration_s:
            fields["duration_boosts"] = [Boost(v.ADD, 1000 * row.per_combo_duration_s, self.points)]
        for aura, who in Actions(self.roster, self.member).bearers(self.name):
            self.roster.declare(
                aura,
                flags=[*(flag for flag, has in flags.items() if has), *filter(None, [kind])],
                max_stacks=max(row.max_stacks, row.stacks),
                urgency=int(kind is not None),
                school=row.absorbs or "",
                most_amount=row.absorb_cap or math.inf,
            )
            if row.restarts_ticks:
                yield Effect(s.REMOVE_AURA, aura, who, on)
            duration_s = self._duration_s() or FOREVER_S
            applying = Effect(s.APPLY_AURA, aura, who, on, duration_s=duration_s, stacks=row.stacks, **fields)
            yield from with_charges(self.roster, applying, row.charges)

    def _time_stat(self) -> str:
        words = self.amounts.words
        if "ranged" in words and not self.row.channeled:
            return "ranged_time"
        return "" if "melee" in words else "spell_time"

    def _channel_pace(self) -> list[Boost]:
        constant, boosts = self.modifiers.factor("cast_time_pct")
        return [Boost(v.MULTIPLY, constant, stat(self.member.who, self._time_stat() or "1")), *boosts]

    def _usage(self) -> dict[str, Any]:
        """The fields of an ability that say when it can be used, and at what price."""
        row, rules, modifiers = self.row, self.roster.rules, self.modifiers
        length_s = self._duration_s() if row.channeled else row.cast_s
        cast = modifiers.changed(length_s, "cast_time_s", "cast_time_pct", 1000)
        cooldown = modifiers.changed(row.cooldown_s, "cooldown_s", "cooldown_pct", 1000)
        gcd = modifiers.changed(row.gcd_s, "gcd_s", "", 1000)
        character = self.member.character
        hastes_gcd = self._time_stat() == "spell_time" and character.fights != "ranged" and character.role != "pet"
        least_gcd = [Boost(v.AT_LEAST, 1000 * min(row.gcd_s, rules.least_gcd_s))]
        flags = {"steadfast": not row.interruptible, "telegraphed": row.telegraphed, "swinging": row.swings_meanwhile}
        stands = cast.constant > 0 and not (row.channeled and row.swings_meanwhile) and self.member.is_player
        return {
            "school": row.school if row.school != "physical" else "",
            "barred_by": ["incapacitated", "dormant", *["wandering"] * stands],
            "casting_flags": [*(flag for flag, has in flags.items() if has), *["interruptible"] * row.interruptible],
            "range": self.range_yd(),
            "costs": list(self._costs()),
            "cooldown_s": cooldown.constant,
            "shares_cooldown": cooldown_of(self.name, self.member.character.abilities),
            "cools_from_start": self.member.team == ENEMIES,
            "gcd_s": gcd.constant if row.gcd_s else 0,
            "gcd_factor": "spell_time" if hastes_gcd else "",
            "cast_s": cast.constant,
            "cast_factor": self._time_stat(),
            "channel_ticks": row.pulses + row.hits_at_once if row.channeled else 0,
            "boosts": {"cast": cast.boosts, "cooldown": cooldown.boosts, "gcd": [*gcd.boosts, *least_gcd]},
        }

    def _costs(self) -> Iterator[Cost]:
        row = self.row
        if row.resource and self.base_cost:
            yield Cost(row.resource, self.cost.constant, boosts=self.cost.boosts)
        for rune in RUNES:
            if getattr(row, rune):
                yield Cost(rune, getattr(row, rune), boosts=self.modifiers.factor("cost_pct").boosts)

    def range_yd(self) -> float:
        row, rules = self.row, self.roster.rules
        if row.range_yd is not None:
            return row.range_yd
        if row.hit_table.startswith("melee") or (row.around == "self" and row.hostile):
            return reach_yd(self.roster) if row.around != "self" else max(reach_yd(self.roster), 8)
        if self.member.team == ENEMIES:
            return math.inf
        if row.hit_table == "ranged":
            return rules.ranged_range_yd
        return rules.spell_range_yd if row.hostile else rules.heal_range_yd


def quiet(effects: list[Effect]) -> specs.Ability:
    return specs.Ability(effects, hostile=False, is_counted=False)


def _as_pulses(row: Ability) -> Ability:
    """A channelled DoT is a hit at each tick."""
    amounts = {"min": row.tick, "max": row.tick, "sp_coefficient": row.tick_sp_coefficient}
    amounts |= {"ap_coefficient": row.tick_ap_coefficient}
    if row.heals:
        amounts = {"heal_min": row.tick, "heal_max": row.tick, "heal_sp_coefficient": row.tick_sp_coefficient}
    timing = {"pulses": row.ticks, "hits_at_once": False, "ticks": 0, "tick": 0, "can_crit": row.tick_can_crit}
    return row.model_copy(update={**amounts, **timing})
