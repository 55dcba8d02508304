"""When an ability can be used, and at what price: its range, cost, cast time and cooldowns."""

import math
from collections.abc import Iterator
from typing import Any

from ....kernels import vocabulary as v
from ...game.class_rows.abilities import Ability
from ...skirmish.specs import Boost, Cost
from .actions import cooldown_of
from .amounts import Amounts
from .measures import reach_yd, stat
from .roster import ENEMIES, Member, Roster
from .traits import RUNES, base_mana

_MS_PER_S = 1000
_AROUND_SELF_YD = 8  # The least range of a melee or hostile ability that strikes all around its user.


class Usage:
    """The price and the timing of the ability that `amounts` is of."""

    def __init__(self, amounts: Amounts) -> None:
        self.roster = amounts.roster
        self.member = amounts.member
        self.name = amounts.name
        self.row = row = amounts.row
        self.words = amounts.words
        self.modifiers = amounts.modifiers
        cost = row.cost + row.cost_pct_base * base_mana(self.member) / 100
        self.base_cost = cost + row.cost_per_weapon_s * amounts.weapon.speed_s
        self.cost = self.modifiers.changed(self.base_cost, "cost_flat", "cost_pct")

    def fields(self) -> dict[str, Any]:
        """The fields of the kernel's ability that say when it can be used, and at what price."""
        row = self.row
        character = self.member.character
        length_s = lasts_s(row) if row.channeled else row.cast_s
        cast = self.modifiers.changed(length_s, "cast_time_s", "cast_time_pct", unit=_MS_PER_S)
        cooldown = self.modifiers.changed(row.cooldown_s, "cooldown_s", "cooldown_pct", unit=_MS_PER_S)
        gcd = self.modifiers.changed(row.gcd_s, "gcd_s", "", unit=_MS_PER_S)
        hastes_gcd = self._time_stat() == "spell_time" and character.fights != "ranged" and character.role != "pet"
        least_gcd = Boost(v.AT_LEAST, _MS_PER_S * min(row.gcd_s, self.roster.rules.least_gcd_s))
        return {
            "school": row.school if row.school != "physical" else "",
            "barred_by": self._barred_by(cast.constant),
            "casting_flags": self._casting_flags(),
            "range": range_yd(self.roster, self.member, row),
            "costs": list(self._costs()),
            "cooldown_s": cooldown.constant,
            "shares_cooldown": cooldown_of(self.name, character.abilities),
            "cools_from_start": self.member.team == ENEMIES,
            "gcd_s": gcd.constant if row.gcd_s else 0,
            "gcd_factor": "spell_time" if hastes_gcd else "",
            "cast_s": cast.constant,
            "cast_factor": self._time_stat(),
            "channel_ticks": row.pulses + int(row.hits_at_once) if row.channeled else 0,
            "boosts": {"cast": cast.boosts, "cooldown": cooldown.boosts, "gcd": [*gcd.boosts, least_gcd]},
        }

    def channel_pace(self) -> list[Boost]:
        """The boosts that shorten a timer as haste and talents shorten the channel."""
        constant, boosts = self.modifiers.factor("cast_time_pct")
        return [Boost(v.MULTIPLY, constant, stat(self.member.unit_ref, self._time_stat() or "1")), *boosts]

    def _time_stat(self) -> str:
        """The stat that scales the cast time. Empty for a melee ability, which haste does not shorten."""
        if "ranged" in self.words and not self.row.channeled:
            return "ranged_time"
        return "" if "melee" in self.words else "spell_time"

    def _barred_by(self, cast_s: float) -> list[str]:
        """The flags that keep a unit from using the ability. A player must stand still to cast."""
        flags = ["incapacitated", "dormant"]
        casts_on_the_move = self.row.channeled and self.row.swings_meanwhile
        if cast_s > 0 and not casts_on_the_move and self.member.is_player:
            flags.append("wandering")
        return flags

    def _casting_flags(self) -> list[str]:
        """The flags that a unit has while it casts the ability."""
        row = self.row
        has_flag = {
            "steadfast": not row.interruptible,
            "telegraphed": row.telegraphed,
            "swinging": row.swings_meanwhile,
            "interruptible": row.interruptible,
        }
        return [flag for flag, has in has_flag.items() if has]

    def _costs(self) -> Iterator[Cost]:
        row = self.row
        if row.resource and self.base_cost:
            yield Cost(row.resource, self.cost.constant, boosts=self.cost.boosts)
        for rune in RUNES:
            if count := getattr(row, rune):
                yield Cost(rune, count, boosts=self.modifiers.factor("cost_pct").boosts)


def lasts_s(row: Ability) -> float:
    """How long an ability's ticks, pulses or aura last. 0 means all fight."""
    return (row.ticks or row.pulses) * row.tick_interval_s or row.duration_s


def range_yd(roster: Roster, member: Member, row: Ability) -> float:
    """How far an ability reaches: the row's own range, or else the usual one for its kind."""
    if row.range_yd is not None:
        return row.range_yd
    is_melee = row.hit_table.startswith("melee")
    if row.around == "self" and (is_melee or row.hostile):
        return max(reach_yd(roster), _AROUND_SELF_YD)
    if is_melee:
        return reach_yd(roster)
    if member.team == ENEMIES:
        return math.inf
    if row.hit_table == "ranged":
        return roster.rules.ranged_range_yd
    return roster.rules.spell_range_yd if row.hostile else roster.rules.heal_range_yd
