"""The owner beside its pet: Auto Shot, mana, and a priority list."""

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..game.schema import Priorities, Priority
from ..game.stat_chain import ONE, Stat, all_of, lacks
from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.fields import Table, to_ms, validated
from ..inputs.names import snake, title
from ..inputs.notes import Kind
from ..timeline.builder import CARRIER, NO_USAGE, Phase, stream
from .attacks import Attack
from .shots import Shots
from .unit import Unit

BASE_MANA_AT_80 = 5046
UNCAPPED = 1e11
MANA_TICK_MS, EXTRA_MANA_TICK_MS = 2000, 1000


class _Listed(Table):
    rotation: Priorities


class Hunter:
    """Built in two steps, like a Unit."""

    def __init__(self, unit: Unit) -> None:
        self.unit, self.world, self.draft, self.owner = unit, unit.world, unit.world.draft, unit.world.scenario.owner
        if unit.family.owner_class != "hunter" or self.world.scenario.stable:
            raise ScenarioError(
                "owner.rotation", "needs one hunter's pet; remove it, or the [stable], or change the family."
            )
        if self.owner.base_mana is None and self.world.owner_level < 80:
            raise ScenarioError(
                "owner.base_mana", "is missing; shots cost a share of it, and only level 80's is known."
            )
        self.base_mana = self.owner.base_mana or BASE_MANA_AT_80
        self.max_mana = self.owner.mana or self.base_mana
        self.shots, self.attacks = Shots(unit), dict[str, Attack]()
        self.auto_shot = self.world.catalog.spell("auto_shot", 1)
        self.lines = self._read_list()
        for spell in (self.auto_shot, *(spell for _, spell in self.lines)):
            unit.spellbook.learn(spell)
        self._tick_timers: dict[str, int] = {}
        self._echoes: dict[str, Stat] = {}

    def _read_list(self) -> list[tuple[Priority, Spell]]:
        listed: Priorities | str = self.owner.rotation
        catalog, named = self.world.catalog, self.world.catalog.game.table("owners")["rotations"]
        if isinstance(listed, str):
            if snake(listed) not in named:
                raise ScenarioError(
                    "owner.rotation", f"there is no list called {shown(listed)}; {suggestion(listed, named)}"
                )
            listed = validated(_Listed, {"rotation": named[snake(listed)]}).rotation
        lines: list[tuple[Priority, Spell]] = []
        for number, line in enumerate(listed):
            key = f"owner.rotation.{number}"
            name = catalog.spell_name(line.cast, key, "abilities")
            if catalog.spell(name, 1).kind != "owner_ability":
                cure = 'a command is timed in [cooldowns], and your own ability needs kind = "owner_ability".'
                raise ScenarioError(key, f"the hunter cannot cast {name}; {cure}")
            if any(spell.name == name for _, spell in lines):
                raise ScenarioError(key, f"{name} is in the list twice; keep one.")
            gates = {talent.name for talent in self.unit.spellbook.owner_tree}.intersection(
                catalog.spells.lineage(name)
            )
            spell = catalog.spell_at(name, self.world.owner_level)
            if spell is None or not gates <= self.unit.spellbook.owner_build.keys():
                self.world.notes.add(
                    Kind.UNUSED, f"The hunter has not learned {title(name)}, which is left out of its list."
                )
            elif self.world.scenario.target.count >= line.targets_at_least:
                lines.append((line, spell))
        return lines

    def wear_own_auras(self) -> None:
        """A DoT is an aura whose stacks are the ticks that it has left."""
        for spell in self.unit.spellbook.spells.values():
            if spell.ticks and spell.on == "owner":
                self.unit.bearer.wear_at_times(spell.changed(max_stacks=255, per_stack=False))
            elif spell.kind == "owner_ability" and spell.has_aura:
                self.unit.bearer.wear_at_times(spell)

    def open_mana(self) -> None:
        """Before the pet's procs are made, as some give or take the hunter's mana."""
        effects, draft = self.unit.bearer.effects, self.draft
        per_s = Stat(self.owner.mana_per_5_s / 5).plus_each(effects("owner_mana_per_5_s"), 1 / 5)
        per_s.plus_each(effects("owner_mana_pct_per_5_s"), self.max_mana / 500)
        self.pool = len(draft.pools)
        draft.pools.append(v.Pool(self.max_mana, max(per_s.value, 0) * MANA_TICK_MS / 1000, MANA_TICK_MS, 0, v.ZERO))
        if per_s.varies:
            extra = Stat(-per_s.value).plus(per_s)
            gaining = draft.carrier([draft.proc(v.GAIN_RESOURCE, self.pool, source=extra)])
            active = Stat(0).then(v.STEP, extra, 0.01)
            draft.timer(Phase.WORLD, gaining, Stat(EXTRA_MANA_TICK_MS), active, repeats=True, start_ms=0)
        for spell in self.unit.spellbook.spells.values():
            if spell.on == "owner" and spell.ticks:
                self._tick_timers[spell.name] = draft.timer(Phase.TICKS, v.NONE, Stat(to_ms(spell.tick_interval_s)))
            elif spell.on == "owner" and spell.applied_by and spell.has_hit:
                self.unit.triggers.strikes[spell.name] = draft.timer(Phase.TICKS, v.NONE, ONE)

    def actions(self, spell: Spell, carrier: Spell | None) -> list[v.Proc]:
        """What a spell does to the hunter when it is set off, besides its aura."""
        draft, procs = self.draft, []
        share_pct = spell.owner_gain_pct + spell.owner_gain_pct_per_weapon_s * self.owner.weapon_speed_s
        if gain := (share_pct * self.max_mana + spell.owner_gain_pct_base * self.base_mana) / 100:
            procs.append(draft.proc(v.GAIN_RESOURCE, self.pool, amount=gain))
        if spell.owner_gain_pct_of_cost and carrier and (cost := self._cost(carrier)).value:
            procs.append(draft.proc(v.GAIN_RESOURCE, self.pool, amount=spell.owner_gain_pct_of_cost / 100, source=cost))
        if spell.share_of_hit_pct and spell.name in self._tick_timers:
            banked = draft.row(self._echo(spell))
            banking = draft.proc(
                v.ADD_TO_STAT, banked, amount=spell.share_of_hit_pct / 100, cap=draft.constant(UNCAPPED)
            )
            procs.append(banking._replace(source=v.LAST_DAMAGE))
        if spell.name in self._tick_timers:
            procs += [*self._renewing(spell), draft.proc(v.START_TIMER, self._tick_timers[spell.name])]
        return procs + self.resetting(spell.resets, but=spell.name)

    def resetting(self, tags: tuple[str, ...], but: str = "") -> list[v.Proc]:
        known = [spell for _, spell in self.lines] + [
            s for s in self.unit.spellbook.spells.values() if s.kind == "command"
        ]
        chosen = [
            s for s in known if s.cooldown_s and s.name != but and {s.name, s.category, *s.tags}.intersection(tags)
        ]
        names = dict.fromkeys(spell.cooldown_group or spell.name for spell in chosen)
        return [self.draft.proc(v.RESET_COOLDOWN, self.draft.cooldown(name)) for name in names]

    def _renewing(self, spell: Spell) -> list[v.Proc]:
        """Sets a DoT's ticks left, whatever they were."""
        aura = self.unit.bearer.worn[spell.name].aura
        ticks = spell.ticks + Stat(0).plus_each(self.shots.effects("extra_ticks", spell)).value
        self.draft.auras[aura] = self.draft.auras[aura]._replace(max_stacks=ticks)
        self.unit.bearer.set_off.add(spell.name)
        return [self.draft.proc(v.APPLY_AURA, aura, stacks=ticks)]

    def _echo(self, spell: Spell) -> Stat:
        if spell.name not in self._echoes:
            self._echoes[spell.name] = self.draft.variable(0, "Damage still to come")
        return self._echoes[spell.name]

    def enter_fight(self) -> None:
        draft, spells = self.draft, self.unit.spellbook.spells
        for name, timer in self._tick_timers.items():
            self._drive(timer, self._add_ticks(spells[name], timer))
        for name, timer in self.unit.triggers.strikes.items():
            if spells[name].on == "owner":
                self._drive(timer, self._add(spells[name], *self._prepared(spells[name], NO_USAGE)))
        moving = Stat(0).plus_each(self.unit.bearer.effects("owner_moving"))
        interval_ms = self.shots.hasted(Stat(1000 * self.owner.weapon_speed_s))
        shot = self._add(self.auto_shot, *self._prepared(self.auto_shot, NO_USAGE))
        draft.timer(
            Phase.SWINGS, shot, interval_ms, all_of(self.unit.target.reachable, lacks(moving)), repeats=True, start_ms=0
        )
        rows = [(spell, *self._prepared(spell, self._usage(line, spell))) for line, spell in self.lines]
        casts = {spell.name: self._cast_ms(spell) for _, spell in self.lines if spell.cast_s}
        first = len(draft.abilities)
        for spell, row, procs in rows:
            if spell.cast_s:
                timer = draft.timer(
                    Phase.SWINGS, len(draft.abilities), casts[spell.name], self.unit.target.reachable, rescales=False
                )
                row = row._replace(usage=row.usage._replace(cast_timer=timer))
            self._add(spell, row, procs)
        draft.rotation(Phase.AUTOCAST, first, self.pool)

    def _drive(self, timer: int, ability: int) -> None:
        self.draft.timers[timer] = self.draft.timers[timer]._replace(ability=ability)

    def _add_ticks(self, spell: Spell, timer: int) -> int:
        draft, worn = self.draft, self.unit.bearer.worn[spell.name]
        tags = ("owner_tick", *(f"{name}_tick" for name in (spell.name, *spell.tags)))
        procs = self.unit.triggers.procs_for(tags)
        if spell.share_of_hit_pct:
            banked = self._echo(spell)
            share = Stat(0).plus(banked).then(v.HASTEN, Stat(-1).plus(worn.stacks).at_least(0))
            attack = self.shots.echo(spell, share)
            procs = [
                draft.proc(v.ADD_TO_STAT, draft.row(banked), source=share, amount=-1, cap=draft.constant(UNCAPPED))
            ]
        else:
            attack = self.attacks[f"{spell.name}_tick"] = self.shots.attack(spell, tick=True)
        procs += [draft.proc(v.SPEND_STACK, worn.aura), draft.proc(v.START_TIMER, timer, needs=worn.stacks)]
        ability = self._add(spell, self._row(spell, attack, f"{spell.name} tick", NO_USAGE), procs)
        self.world.labels.tick_rows.add(ability)
        return ability

    def _cost(self, spell: Spell) -> Stat:
        """Reductions add up."""
        share = Stat(1).plus_each(self.shots.effects("cost_pct", spell), 0.01).at_least(0)
        return share.times(ONE, spell.cost + spell.cost_pct_base * self.base_mana / 100)

    def _cast_ms(self, spell: Spell) -> Stat:
        return self.shots.hasted(Stat(1000 * spell.cast_s))

    def _usage(self, line: Priority, spell: Spell) -> v.Usage:
        draft, bearer = self.draft, self.unit.bearer
        needs = [self.unit.target.reachable, bearer.condition(spell)]
        needs += [bearer.is_up(line.if_up, "owner.rotation.if_up")] if line.if_up else []
        needs += [lacks(bearer.is_up(line.unless_up, "owner.rotation.unless_up"))] if line.unless_up else []
        if (spell.waits_for_aura or spell.ticks) and spell.name in bearer.worn:
            needs.append(lacks(bearer.worn[spell.name].stacks))
        gcd_ms = Stat(to_ms(spell.gcd_s))  # Haste never shortens a hunter's.
        if spell.cast_s:
            gcd_ms.then(v.AT_LEAST, self._cast_ms(spell))
        cooldown_s = Stat(spell.cooldown_s).plus_each(self.shots.effects("cooldown_s", spell)).value
        return NO_USAGE._replace(
            cost=draft.row(self._cost(spell)),
            reserve=line.mana_above_pct / 100 * self.max_mana,
            ceiling=NO_USAGE.ceiling if line.mana_below_pct is None else line.mana_below_pct / 100 * self.max_mana,
            first_ms=max(to_ms(line.after_s), self.unit.spellbook.first_ms.get(spell.name, 0)),
            time_left_ms=to_ms(line.time_left_above_s),
            cooldown=draft.cooldown(spell.cooldown_group or spell.name),
            cooldown_ms=to_ms(max(cooldown_s, 0)),
            gcd=draft.row(gcd_ms) if gcd_ms.value else v.NONE,
            needs=draft.row(all_of(*needs)),
        )

    def _prepared(self, spell: Spell, usage: v.Usage) -> tuple[v.Ability, list[v.Proc]]:
        attack = self.shots.attack(spell) if spell.is_attack else None
        if attack and attack.hit:
            self.attacks[spell.name] = attack
        procs, bearer = [], self.unit.bearer
        for waiver, _ in bearer.timed():
            if waiver.waives_cooldown and set(waiver.spent_by).intersection(spell.all_tags):
                needs = self.draft.row(bearer.worn[waiver.name].stacks)
                procs += [proc._replace(needs=needs) for proc in self.resetting((spell.name,))]
        if spell.refreshes in self._tick_timers:
            dot = self.unit.spellbook.spells[spell.refreshes]
            procs += [
                proc._replace(on=v.LANDED, needs=self.draft.row(bearer.worn[dot.name].stacks))
                for proc in self._renewing(dot)
            ]
        return self._row(spell, attack, spell.name, usage), procs + self.unit.triggers.procs_for(spell.all_tags, spell)

    def _row(self, spell: Spell, attack: Attack | None, rolls_by: str, usage: v.Usage) -> v.Ability:
        row = CARRIER._replace(stream=stream(rolls_by), usage=usage)
        return attack.packed(self.draft, row, self.world.scenario.target.count) if attack else row

    def _add(self, spell: Spell, row: v.Ability, procs: list[v.Proc]) -> int:
        index = self.draft.ability(row, procs, self.unit.target.shields_against(spell.school) if row.has_hit else ())
        self.world.labels.abilities[index] = spell.name
        self.world.labels.owner_rows.add(index)
        self.world.disclose(spell)
        self.unit.bearer.felt.add(spell.name)
        return index
