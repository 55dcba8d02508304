"""A simulated hunter before it has any ability: its mana, its DoTs and its cooldowns, which procs act on."""

from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..game.stat_chain import ONE, Effect, Stat
from ..inputs.fields import to_ms
from ..inputs.names import title
from ..timeline.builder import Phase, PlanBuilder
from .attacks import Attack
from .hunter_cooldowns import HunterCooldowns
from .hunter_loadout import MOST_TICKS, HunterLoadout
from .inputs import Inputs
from .kept_stats import add_kept
from .pet_state import PetState
from .shots import Shots

MANA_TICK_MS = 2000
EXTRA_MANA_TICK_MS = 1000  # For mana from auras that come and go.
_UNCAPPED = 1e11


class Tick(NamedTuple):
    """One tick of a DoT, and the procs by which it takes the hunter's stats."""

    attack: Attack
    taking_power: list[v.Proc]
    taking_bonuses: list[v.Proc]  # Crit and percentages, which a renewal by another shot leaves as they were.


class HunterState:
    """Adds a hunter's mana and timers to the plan. `HunterAbilities` gives the timers their abilities.

    Attributes
    ----------
    pool : int
        Its mana.
    tick_timers : dict of str to int
        The timer that ticks each of its DoTs.
    strike_timers : dict of str to int
        The timer that delivers each of its shots that a proc sets off, such as Wild Quiver.
    """

    def __init__(self, inputs: Inputs, plan: PlanBuilder, loadout: HunterLoadout, pet: PetState) -> None:
        self._plan = plan
        self._owner = inputs.scenario.owner
        self._effects = pet.effects
        self._auras = pet.loadout.auras
        self._spells = pet.loadout.spellbook.spells
        self._banks: dict[str, Stat] = {}
        self._ticks: dict[str, Tick] = {}
        self._mana_timers: dict[str, int] = {}  # By the spell whose use starts each afresh.
        self.loadout = loadout
        self.shots = Shots(inputs, pet.effects, pet.stats, pet.target)
        self.cooldowns = HunterCooldowns(inputs.catalog, plan, self.shots, loadout)
        self.pool = self._add_mana()
        self.tick_timers: dict[str, int] = {}
        self.strike_timers: dict[str, int] = {}
        for spell in self._spells.values():
            if spell.is_hunters_dot:
                self.tick_timers[spell.name] = plan.timer(
                    Phase.TICKS, v.NONE, self.shots.tick_ms(spell), rescales=not spell.channelled
                )
            elif spell.on == "owner" and spell.applied_by and spell.has_hit:
                self.strike_timers[spell.name] = plan.timer(Phase.TICKS, v.NONE, ONE)

    def _add_mana(self) -> int:
        """The pool regains what is steady. A timer adds what timed auras give beyond that."""
        plan, max_mana = self._plan, self.loadout.max_mana
        per_s = Stat(self._owner.mana_per_5_s / 5).plus_each(self._effects.use("owner_mana_per_5_s"), 1 / 5)
        shares = self._effects.use("owner_mana_pct_per_5_s")
        lumpy = {title(spell.name): spell for spell in self._spells.values() if spell.owner_mana_interval_s}
        per_s.plus_each((share for share in shares if share.label not in lumpy), max_mana / 500)
        gain = per_s.steady_part * MANA_TICK_MS / 1000
        pool = plan.pool(v.Pool(cap=max_mana, gain=gain, interval_ms=MANA_TICK_MS, pause_ms=0, present=v.ZERO))
        if per_s.varies:
            extra = Stat(-per_s.steady_part).plus(per_s)
            gaining = plan.carrier([plan.proc(v.GAIN_RESOURCE, pool, source=extra)])
            has_extra = Stat(0).then(v.STEP, extra, 0.01)
            plan.timer(Phase.WORLD, gaining, Stat(EXTRA_MANA_TICK_MS), has_extra, repeats=True, start_ms=0)
        for share in shares:
            if spell := lumpy.get(share.label):
                self._mana_timers[spell.name] = self._add_mana_lumps(pool, share, spell.owner_mana_interval_s or 0)
        return pool

    def _add_mana_lumps(self, pool: int, share: Effect, interval_s: float) -> int:
        """Adds the timer that pays a share of maximum mana per 5 s out once each interval, while its aura is up."""
        plan = self._plan
        lump = share.amount * self.loadout.max_mana / 500 * interval_s
        gaining = plan.carrier([plan.proc(v.GAIN_RESOURCE, pool, amount=lump, source=share.source)])
        interval_ms = to_ms(interval_s)
        return plan.timer(Phase.WORLD, gaining, Stat(interval_ms), share.source, repeats=True, start_ms=interval_ms)

    def cost(self, spell: Spell) -> Stat:
        """A spell's cost in mana. Reductions add up."""
        share = Stat(1).plus_each(self.shots.use_effects("cost_pct", spell), 0.01).at_least(0)
        return share.times(ONE, spell.cost + spell.cost_pct_base * self.loadout.base_mana / 100)

    def actions(self, spell: Spell, carrier: Spell | None) -> list[v.Proc]:
        """The procs for what a spell does to the hunter, besides its aura, when `carrier` sets it off."""
        procs = self._gaining_mana(spell, carrier)
        if spell.name in self._mana_timers:
            procs.append(self._plan.proc(v.START_TIMER, self._mana_timers[spell.name]))
        if spell.name in self.tick_timers:
            if spell.share_of_hit_pct:
                procs.append(self.banking(spell, spell.share_of_hit_pct / 100)._replace(source=v.LAST_DAMAGE))
            else:
                tick = self.ensure_tick(spell)
                procs += tick.taking_power + tick.taking_bonuses
            procs += [self.renewing(spell), self._plan.proc(v.START_TIMER, self.tick_timers[spell.name])]
        return procs + self.resetting(spell.resets, but=spell.name)

    def _gaining_mana(self, spell: Spell, carrier: Spell | None) -> list[v.Proc]:
        procs = []
        of_max_pct = spell.owner_gain_pct
        if spell.owner_gain_pct_per_weapon_s:
            per_s = Stat(spell.owner_gain_pct_per_weapon_s).scaled_by(self._effects.use("owner_weapon_mana_pct"))
            if per_s.varies:
                per_point = self._owner.weapon_speed_s * self.loadout.max_mana / 100
                procs.append(self._plan.proc(v.GAIN_RESOURCE, self.pool, amount=per_point, source=per_s.at_least(0)))
            else:
                of_max_pct = of_max_pct + per_s.value * self._owner.weapon_speed_s
        gain = (
            spell.owner_gain
            + (of_max_pct * self.loadout.max_mana + spell.owner_gain_pct_base * self.loadout.base_mana) / 100
        )
        if gain:
            procs.append(self._plan.proc(v.GAIN_RESOURCE, self.pool, amount=gain))
        if spell.owner_gain_pct_of_cost and carrier:
            cost = self.cost(carrier)
            if cost.value:
                share = spell.owner_gain_pct_of_cost / 100
                procs.append(self._plan.proc(v.GAIN_RESOURCE, self.pool, amount=share, source=cost))
        return procs

    def resetting(self, tags: tuple[str, ...], but: str = "") -> list[v.Proc]:
        """The procs that end the cooldown of each listed spell and command with one of these names or tags."""
        if not tags:
            return []
        spells = [line.spell for line in self.loadout.lines]
        spells += [spell for spell in self._spells.values() if spell.kind == "command"]
        cooldowns = dict.fromkeys(
            spell.cooldown_name
            for spell in spells
            if spell.cooldown_s and spell.name != but and {spell.name, spell.category, *spell.tags}.intersection(tags)
        )
        return [proc for name in cooldowns for proc in self.cooldowns.resetting(name)]

    def ensure_tick(self, dot: Spell) -> Tick:
        """A DoT's tick. If it keeps its stats, they are variables that each cast sets."""
        if dot.name not in self._ticks:
            tick = Tick(self.shots.attack(dot, tick=True), taking_power=[], taking_bonuses=[])
            self._ticks[dot.name] = self._keeping_stats(dot, tick) if dot.keeps_stats else tick
        return self._ticks[dot.name]

    def _keeping_stats(self, dot: Spell, tick: Tick) -> Tick:
        # What comes with a DoT, as Black Arrow's bonus does, is on the target, and so is read at each tick.
        on_target = {
            title(spell.name)
            for spell in self._spells.values()
            if spell.name in self.tick_timers or spell.needs in self.tick_timers
        }
        attack = tick.attack
        assert attack.hit is not None
        percentages = self.shots.use_effects("damage_pct", dot, tick=True)
        of_target = [effect for effect in percentages if effect.label in on_target]
        of_hunter = [effect for effect in percentages if effect.label not in on_target]
        plan = self._plan
        own = self.shots.added_factor(dot, tick=True).scaled_by(of_hunter)
        factor = Stat(1).times(add_kept(plan, tick.taking_bonuses, own, "Bonuses at the cast"))
        bonus = add_kept(plan, tick.taking_power, attack.hit.bonus, "Attack power's part, at the cast")
        crit = add_kept(plan, tick.taking_bonuses, attack.odds.crit, "Crit chance at the cast")
        hit = attack.hit._replace(bonus=bonus, factor=factor.scaled_by(of_target))
        return tick._replace(attack=attack._replace(hit=hit, odds=attack.odds._replace(crit=crit)))

    def renewing(self, dot: Spell) -> v.Proc:
        """The proc that gives a DoT all its ticks, however many it had left."""
        aura = self._auras.timed[dot.name].row
        ticks = Stat(dot.ticks).plus_each(self.shots.use_effects("extra_ticks", dot))
        self._auras.applied.add(dot.name)
        if ticks.varies:
            return self._plan.proc(v.APPLY_AURA, aura, stacks=MOST_TICKS, cap=self._plan.row(ticks.at_least(1)))
        self._plan.set_max_stacks(aura, ticks.value)
        return self._plan.proc(v.APPLY_AURA, aura, stacks=ticks.value)

    def ensure_bank(self, dot: Spell) -> Stat:
        """The variable for the damage that a DoT such as Piercing Shots has yet to pay out."""
        if dot.name not in self._banks:
            self._banks[dot.name] = self._plan.variable(0, "Damage still to come")
        return self._banks[dot.name]

    def banking(self, dot: Spell, amount: float, source: Stat = ONE) -> v.Proc:
        """The proc that adds `amount * source` to a DoT's bank."""
        bank = self._plan.row(self.ensure_bank(dot))
        return self._plan.proc(v.ADD_TO_STAT, bank, amount=amount, source=source, cap=self._plan.constant(_UNCAPPED))
