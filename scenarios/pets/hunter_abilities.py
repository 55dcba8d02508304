"""A simulated hunter's abilities in the plan: its DoTs' ticks, shots that procs set off, Auto Shot and its list."""

from ...kernels import vocabulary as v
from ..game.pet_rows import INSTANT_S, Spell
from ..game.spellbook import disclose
from ..game.stat_chain import ONE, Stat, all_of, lacks
from ..inputs.fields import to_ms
from ..inputs.names import stream, title
from ..inputs.notes import Kind, Notes
from ..timeline.builder import Phase, PlanBuilder
from ..timeline.rows import CARRIER, NO_USAGE
from .attacks import Attack
from .hunter_state import HunterState
from .inputs import Inputs
from .pet_state import PetState
from .priority_lists import Line, Prepared, add_listed_times, add_side_by_side, gcd_row, with_cooldown
from .procs import Procs


class HunterAbilities:
    """Adds a hunter's abilities to the plan, and collects in `attacks` those that deal damage."""

    def __init__(
        self, inputs: Inputs, plan: PlanBuilder, notes: Notes, hunter: HunterState, pet: PetState, procs: Procs
    ) -> None:
        self._scenario = inputs.scenario
        self._plan = plan
        self._notes = notes
        self._hunter = hunter
        self._shots = hunter.shots
        self._procs = procs
        self._auras = pet.loadout.auras
        self._spellbook = pet.loadout.spellbook
        self._effects = pet.effects
        self._conditions = pet.conditions
        self._target = pet.target.states
        self.attacks: dict[str, Attack] = {}

    def add_all(self) -> None:
        """Adds the ticks, the shots that procs set off, what is cast before the pull, Auto Shot and the list."""
        plan, spells = self._plan, self._spellbook.spells
        for name, timer in self._hunter.tick_timers.items():
            plan.set_timer_ability(timer, self._add_tick(spells[name], timer))
        for name, timer in self._hunter.strike_timers.items():
            plan.set_timer_ability(timer, self._add(self._prepare(spells[name], NO_USAGE)))
        self._add_precast()
        self._add_auto_shot()
        prepared = []
        is_free = ONE  # No line above is waiting for its cooldown.
        for line in self._hunter.loadout.lines:
            prepared.append(self._prepare_line(line, is_free))
            if line.wait_ms:
                is_free = all_of(is_free, lacks(self._hunter.cooldowns.is_awaited(line)))
        first = add_side_by_side(plan, prepared, self._target.reachable, self._add)
        plan.rotation(Phase.AUTOCAST, first, self._hunter.pool)

    def _add_precast(self) -> None:
        """What was used before the pull takes effect as it begins. Its mana has come back by then."""
        for spell, before_s in self._hunter.loadout.precast:
            left = spell.changed(duration_s=spell.duration_s - before_s) if spell.duration_s else spell
            prepared = self._prepare(left, NO_USAGE, rolls_by=f"{spell.name} before the pull")
            self._plan.timer(Phase.TICKS, self._add(prepared), ONE, self._target.reachable, start_ms=0)

    def _add_auto_shot(self) -> None:
        moving = Stat(0).plus_each(self._effects.use("owner_moving"))
        interval_ms = self._shots.hasted_ms(self._scenario.owner.weapon_speed_s)
        shot = self._add(self._prepare(self._hunter.loadout.auto_shot, NO_USAGE))
        can_shoot = all_of(self._target.reachable, lacks(moving))
        self._plan.timer(Phase.SWINGS, shot, interval_ms, can_shoot, repeats=True, start_ms=0)

    def _add_tick(self, dot: Spell, timer: int) -> int:
        """Adds one tick of a DoT. It spends a stack of the DoT's aura, and starts its timer again while any is left."""
        plan = self._plan
        aura = self._auras.timed[dot.name]
        procs = self._procs.carried_by(("owner_tick", *(f"{name}_tick" for name in (dot.name, *dot.tags))))
        if dot.share_of_hit_pct:
            # It pays out an equal share of what is banked, and sets nothing off.
            later_ticks = Stat(-1).plus(aura.stacks).at_least(0)
            share = Stat(0).plus(self._hunter.ensure_bank(dot)).then(v.HASTEN, later_ticks)
            attack = self._shots.echo(dot, share)
            procs = [self._hunter.banking(dot, -1, share)]
        else:
            attack = self._hunter.ensure_tick(dot).attack
            self.attacks[f"{dot.name}_tick"] = attack
        procs += [plan.proc(v.SPEND_STACK, aura.row), plan.proc(v.START_TIMER, timer, needs=aura.stacks)]
        ability = self._add(Prepared(dot, self._row(attack, f"{dot.name} tick", NO_USAGE), procs))
        plan.labels.tick_rows.add(ability)
        return ability

    def _prepare_line(self, line: Line, is_free: Stat) -> Prepared:
        cast_ms = self._shots.hasted_ms(line.spell.cast_s) if line.spell.cast_s else None
        times = add_listed_times(self._plan, line)
        prepared = self._prepare(line.spell, self._usage(line, cast_ms, all_of(times.is_due, is_free)))
        cooling = self._hunter.cooldowns.starting(line.spell, cast_ms)  # First, as the spell may reset its own.
        return prepared._replace(cast_ms=cast_ms, procs=cooling + prepared.procs + times.procs)

    def _usage(self, line: Line, cast_ms: Stat | None, is_due: Stat) -> v.Usage:
        plan, spell = self._plan, line.spell
        cooldowns = self._hunter.cooldowns
        needs = [self._target.reachable, self._conditions.compile_row(spell), is_due, cooldowns.is_unlocked(spell)]
        gate = self._conditions.compile_line(line.requirements, self._hunter.loadout.max_mana, cooldowns.has_more_left)
        needs += gate.needs
        if (spell.waits_for_aura or spell.ticks) and spell.name in self._auras.worn and not line.refreshes:
            needs.append(lacks(self._auras.worn[spell.name].stacks))
        usage = NO_USAGE._replace(
            cost=plan.row(self._hunter.cost(spell)),
            reserve=gate.reserve,
            ceiling=gate.ceiling,
            first_ms=max(gate.first_ms, self._spellbook.first_ms.get(spell.name, 0)),
            time_left_ms=gate.time_left_ms,
            cooldown=plan.cooldown(spell.cooldown_name),
            gcd=self._gcd_row(spell, cast_ms),
            needs=plan.row(all_of(*needs)),
        )
        cooldown_s = cooldowns.length_s(spell)
        if cooldown_s.varies and cooldowns.is_tested(spell):
            text = f"Not modelled: auras change {title(spell.name)}'s cooldown, and the list's conditions miss that."
            self._notes.add(Kind.NOT_MODELLED, text)
        return with_cooldown(plan, usage, cooldown_s)

    def _gcd_row(self, spell: Spell, cast_ms: Stat | None) -> int:
        """The stat for how long a spell keeps the hunter busy. Haste does not shorten a shot's global cooldown."""
        if spell.channelled:
            return self._plan.row(Stat(0).plus(self._shots.tick_ms(spell), spell.ticks))
        if spell.hasted_gcd and not cast_ms:
            return self._plan.row(self._shots.spell_hasted_ms(spell.gcd_s).at_least(to_ms(spell.least_gcd_s)))
        least_s = max(spell.least_gcd_s, INSTANT_S if spell.waits_for_casts else 0)
        return gcd_row(self._plan, max(spell.gcd_s, least_s), cast_ms)

    def _prepare(self, spell: Spell, usage: v.Usage, rolls_by: str = "") -> Prepared:
        attack = self._shots.attack(spell) if spell.is_attack else None
        if attack and attack.hit:
            self.attacks[spell.name] = attack
        procs = self._waiving_cooldown(spell) + self._refreshing(spell)
        row = self._row(attack, rolls_by or spell.name, usage)
        return Prepared(spell, row, procs + self._procs.carried_by(spell.all_tags, spell))

    def _waiving_cooldown(self, spell: Spell) -> list[v.Proc]:
        """The procs that end a shot's own cooldown when it spends an aura such as Lock and Load."""
        procs = []
        for aura in self._auras.timed.values():
            if aura.spell.waives_cooldown and set(aura.spell.spent_by).intersection(spell.all_tags):
                procs += self._plan.only_while(aura.stacks, self._hunter.resetting((spell.name,)))
        return procs

    def _refreshing(self, spell: Spell) -> list[v.Proc]:
        """The proc by which a shot such as Chimera Shot renews a DoT that is running."""
        if spell.refreshes not in self._hunter.tick_timers:
            return []
        dot = self._spellbook.spells[spell.refreshes]
        procs = [*self._hunter.ensure_tick(dot).taking_power, self._hunter.renewing(dot)]
        return self._plan.only_while(self._auras.timed[dot.name].stacks, [proc._replace(on=v.LANDED) for proc in procs])

    def _row(self, attack: Attack | None, rolls_by: str, usage: v.Usage) -> v.Ability:
        row = CARRIER._replace(stream=stream(rolls_by), usage=usage)
        return attack.packed(self._plan, row, self._scenario.target.count) if attack else row

    def _add(self, ability: Prepared) -> int:
        spell = ability.spell
        disclose(spell, self._notes)
        self._auras.relied_on.add(spell.name)
        shields = self._target.shields_against(spell.school) if ability.row.has_hit else []
        index = self._plan.ability(ability.row, ability.procs, shields, label=spell.name)
        self._plan.labels.owner_rows.add(index)
        return index
