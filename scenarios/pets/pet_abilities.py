"""A pet's abilities in the plan: its swings, its autocast, its owner's commands, and the attacks that procs set off."""

from ...kernels import vocabulary as v
from ..game.pet_rows import INSTANT_S, Spell
from ..game.spell_stats import swing_of
from ..game.spellbook import disclose
from ..game.stat_chain import ONE, Stat, all_of
from ..inputs.fields import to_ms
from ..inputs.names import stream, title
from ..inputs.notes import Kind, Notes
from ..timeline.builder import Phase, PlanBuilder
from ..timeline.rows import CARRIER, NO_DOT, NO_USAGE
from .attacks import Attack, PetAttacks
from .autocast import add_idle_regeneration, add_varying_regeneration, aura_is_wanted
from .inputs import Inputs
from .pet_state import PetState
from .presence import TRAVEL_STATES
from .priority_lists import Line, Prepared, add_listed_times, add_side_by_side, gcd_row, with_cooldown
from .procs import Procs
from .scripts import Script


class PetAbilities:
    """Adds one pet's abilities to the plan, and collects in `attacks` those that deal damage."""

    def __init__(self, inputs: Inputs, plan: PlanBuilder, notes: Notes, pet: PetState) -> None:
        self._rules = inputs.rules
        self._targets = inputs.scenario.target.count
        self._plan = plan
        self._notes = notes
        self._pet = pet
        self._loadout = pet.loadout
        self._family = pet.loadout.family
        self._spells = list(pet.loadout.spellbook.spells.values())
        self._formulas = PetAttacks(pet.stats, pet.spell_stats, pet.target)
        self._after_paying = add_idle_regeneration(plan, inputs.rules, pet) + add_varying_regeneration(plan, pet)
        self.script = Script(plan, pet)
        self.attacks: dict[str, Attack] = {}

    def add_strikes(self) -> dict[str, int]:
        """Adds the attacks that procs set off, which carry no procs themselves. Returns the timer of each."""
        timers = {}
        for spell in self._spells:
            if not (spell.applied_by and spell.is_attack and spell.on != "owner"):
                continue
            if self._loadout.states.is_mortal or spell.applied_by != ("enemy_melee",):
                strike = self._add(Prepared(spell, self._row(spell, NO_USAGE), self._marking_dot(spell)))
                timers[spell.name] = self._plan.timer(Phase.TICKS, strike, ONE)
        return timers

    def add_swings(self, procs: Procs) -> int:
        """Adds the auto attack. Returns its timer, or NONE for a pet that only casts."""
        if not self._family.swings:
            return v.NONE
        swing = swing_of(self._family.swing_school)
        ability = self._add(Prepared(swing, self._row(swing, NO_USAGE), procs.carried_by(swing.all_tags, swing)))
        interval_ms = self.script.swing_interval_ms()
        return self._plan.timer(Phase.SWINGS, ability, interval_ms, self.script.can_swing(), repeats=True, start_ms=0)

    def add_autocast(self, procs: Procs, swing_timer: int) -> None:
        """Adds the abilities that the pet chooses among by itself."""
        spells = self._in_order("ability")
        is_listed = any(spell.name in self._loadout.lines for spell in spells)
        is_scripted = self._family.scripted
        poll_ms = 0 if is_scripted else to_ms(self._rules.poll_s)
        rotation = self._plan.rotation(
            Phase.AUTOCAST,
            self._add_list(spells, procs, swing_timer),
            self._pet.pool,
            stream=self._stream("choice"),
            at_random=self._rules.choice_at_random and not (is_listed or is_scripted),
            poll_ms=poll_ms,
            swing_timer=swing_timer if poll_ms else v.NONE,
            counts_starving=True,
        )
        if poll_ms and swing_timer != v.NONE and any(spell.gcd_s == 0 for spell in spells):
            self._plan.decide_after(swing_timer, rotation)

    def add_commands(self, procs: Procs) -> None:
        """Adds what the owner presses, such as Kill Command."""
        commands = self._in_order("command")
        if commands:
            phase = Phase.LATE_COMMANDS if self._rules.pet_acts_first else Phase.COMMANDS
            pool = self._pet.pool if any(spell.cost for spell in commands) else v.NONE
            self._plan.rotation(phase, self._add_list(commands, procs), pool, stream=self._stream("choice"))

    def _in_order(self, kind: str) -> list[Spell]:
        """The spells of one kind: those of the priority list, and then the rest."""
        lines = self._loadout.lines
        unlisted = [spell for spell in self._spells if spell.name not in lines]
        return [spell for spell in (*(line.spell for line in lines.values()), *unlisted) if spell.kind == kind]

    def _stream(self, name: str) -> int:
        return stream(self._loadout.rolls_prefix + name)

    def _add_list(self, spells: list[Spell], procs: Procs, swing_timer: int = v.NONE) -> int:
        prepared = [self._prepare(spell, procs, swing_timer) for spell in spells]
        return add_side_by_side(self._plan, prepared, self._pet.presence.in_range, self._add)

    def _prepare(self, spell: Spell, procs: Procs, swing_timer: int) -> Prepared:
        cost = self._pet.spell_stats.cost(spell)
        if cost.value > self._pet.stats.resource_cap:
            text = f"{title(spell.name)} costs more {self._family.resource} than the pet can hold."
            self._notes.add(Kind.ADVICE, text)
        cast_ms = self._cast_ms(spell)
        line = self._loadout.lines.get(spell.name) or Line(spell)
        times = add_listed_times(self._plan, line)
        is_due, on_beginning = self.script.add_timers(spell)
        usage = self._usage(line, cost, cast_ms, all_of(times.is_due, is_due))
        carried = procs.carried_by(spell.all_tags, spell) + self._marking_dot(spell) + times.procs
        if self._after_paying and cost.value:
            carried += self._after_paying
        if spell.refund_pct:
            failures = v.MISS | v.DODGE | v.PARRY
            share = spell.refund_pct / 100
            carried.append(self._plan.proc(v.GAIN_RESOURCE, self._pet.pool, on=failures, amount=share, source=cost))
        on_beginning = [*self.script.breaking(spell), *on_beginning]
        carried += self.script.finishing(spell, swing_timer)
        if cast_ms and self.script.begins_apart(spell):
            ending = self._add(Prepared(spell, self._row(spell, NO_USAGE), carried))
            on_beginning += self.script.beginning(ending, cast_ms)
            return Prepared(spell=spell, row=CARRIER._replace(usage=usage), procs=on_beginning, is_shown=False)
        return Prepared(spell=spell, row=self._row(spell, usage), procs=on_beginning + carried, cast_ms=cast_ms)

    def _marking_dot(self, spell: Spell) -> list[v.Proc]:
        """The proc that keeps a DoT's aura up while it ticks. It has one if it stacks, or if a condition tests it."""
        if not spell.ticks or (spell.has_aura and not spell.dot_stacks):
            return []
        applying = self._loadout.dot_slots(spell).apply(spell)
        duration_ms = spell.ticks * to_ms(spell.tick_interval_s)
        return [proc._replace(on=v.LANDED, duration_ms=duration_ms) for proc in applying]

    def _cast_ms(self, spell: Spell) -> Stat | None:
        if not spell.cast_s:
            return None
        if self._family.swings and not self.script.begins_apart(spell):
            text = f"Not modelled: the pet's swings pausing while it casts {title(spell.name)}."
            self._notes.add(Kind.NOT_MODELLED, text)
        return self._pet.spell_stats.cast_ms(spell)

    def _needs(self, spell: Spell, waits: bool) -> Stat:
        """A stat that is above 0 while the pet can and will use a spell: if it `waits`, not at full stacks."""
        presence = self._pet.presence
        if spell.revives:
            is_able = presence.summoned
        elif spell.needs in TRAVEL_STATES:
            is_able = presence.engaged
        else:
            is_able = presence.in_range
        needs = all_of(is_able, self._pet.conditions.compile_row(spell))
        if waits and (spell.dot_stacks or (spell.waits_for_aura and spell.has_aura)):
            return all_of(needs, aura_is_wanted(self._rules, self._loadout.slots_for(spell), spell))
        return needs

    def _usage(self, line: Line, cost: Stat, cast_ms: Stat | None, is_due: Stat) -> v.Usage:
        plan, spell = self._plan, line.spell
        waits = self._rules.waits_for_auras and not line.refreshes
        gate = self._pet.conditions.compile_line(line.requirements, self._pet.stats.resource_cap)
        needs = all_of(self._needs(spell, waits), is_due, *gate.needs)
        least_gcd_s = INSTANT_S if spell.waits_for_casts else 0
        usage = NO_USAGE._replace(
            cost=plan.row(cost),
            reserve=max(gate.reserve, self._family.dump_reserve if "focus_dump" in spell.tags else 0),
            ceiling=gate.ceiling,
            first_ms=max(gate.first_ms, self._loadout.spellbook.first_ms.get(spell.name, 0)),
            time_left_ms=gate.time_left_ms,
            cooldown=plan.cooldown(self._loadout.rolls_prefix + spell.cooldown_name),
            gcd=gcd_row(plan, max(self._pet.spell_stats.gcd_s(spell), least_gcd_s), cast_ms),
            needs=plan.row(needs),
            waits_for_dot=waits and spell.ticks > 0 and not spell.dot_stacks,
        )
        return with_cooldown(plan, usage, self._pet.spell_stats.cooldown_s(spell).at_least(spell.repeat_s))

    def _row(self, spell: Spell, usage: v.Usage) -> v.Ability:
        row = CARRIER._replace(stream=self._stream(spell.name), usage=usage)
        if not spell.is_attack:
            return row
        attack = self._formulas.attack(spell)
        self.attacks[spell.name] = attack
        dot = NO_DOT
        if attack.tick:
            dot = NO_DOT._replace(
                ticks=spell.ticks,
                interval_ms=to_ms(spell.tick_interval_s),
                after_procs=self._rules.snapshot_after_procs,
                damage=attack.tick.packed(self._plan),
            )
            if spell.dot_stacks and (aura := self._loadout.dot_slots(spell).timed.get(spell.name)):
                dot = dot._replace(aura=aura.row)
        return attack.packed(self._plan, row, self._targets)._replace(is_pet_damage=True, dot=dot)

    def _add(self, ability: Prepared) -> int:
        spell = ability.spell
        disclose(spell, self._notes)
        if spell.is_attack or spell.cost:
            self._loadout.auras.relied_on.add(spell.name)
        shields = self._pet.target.states.shields_against(spell.school) if spell.is_attack else []
        label = self._loadout.prefix + spell.name if ability.is_shown else ""
        return self._plan.ability(ability.row, ability.procs, shields, label=label)
