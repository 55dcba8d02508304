"""The arithmetic of one hit, or one stat, set out line by line from the chains that the kernel runs."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game.aura_set import STRONGEST
from ..game.stat_chain import ONE, Line, Stat, apply, rounded_down
from ..inputs.errors import ScenarioError, blamed_on, shown, suggestion
from ..inputs.names import folded, title
from .attacks import SWING, Attack, Formula
from .setup import Setup
from .unit import Unit

Variables = Mapping[Stat, float]


class Entry(NamedTuple):
    """A step, and the running range after it. Entries of greater depth work out the step that follows them."""

    subject: str
    depth: int
    step: str
    operation: str
    low: float
    high: float
    origin: str


class _Step(NamedTuple):
    depth: int
    step: str
    operation: str
    low: float
    high: float
    origin: str = ""


def subjects(setup: Setup) -> list[str]:
    unit = setup.units[0]
    powers = ["attack_power", *(["spell_power"] if "spell_power" in vars(unit.stats) else [])]
    return [*powers, *["swing_interval"] * unit.family.swings, *unit.all_attacks]


def ledger(setup: Setup, subject: str | None, auras: Mapping[str, int | None]) -> list[Entry]:
    """`auras` are the timed ones to count as up, with their stacks or None for a fresh application's."""
    unit = setup.units[0]
    with blamed_on(setup.source):
        variables = _variables(setup, auras)
        chosen = subjects(setup) if subject is None else [_subject(setup, subject)]
    return [Entry(name, *step) for each in chosen for name, steps in _ledgers(unit, each, variables) for step in steps]


def _subject(setup: Setup, written: str) -> str:
    known = list(dict.fromkeys([*subjects(setup), "spell_power"]))
    wanted = folded(setup.world.catalog.spells.names.get(folded(written), written))
    found = next((name for name in known if folded(name) == {"swing": "melee"}.get(wanted, wanted)), None)
    if found is None:
        pet = title(setup.units[0].family.name)
        raise ScenarioError(
            "explain", f"this {pet} has no attack or stat {shown(written)}; {suggestion(written, known)}"
        )
    return found


def _variables(setup: Setup, auras: Mapping[str, int | None]) -> Variables:
    unit = setup.units[0]
    timed = {spell.name: (spell, bearer) for bearer in (unit.bearer, unit.target) for spell, _ in bearer.timed()}
    listed = {name: spell.max_stacks for name, (spell, bearer) in timed.items() if name in bearer.from_pull}
    variables = {timed[name][1].worn[name].stacks: float(stacks) for name, stacks in listed.items()}
    for written, stacks in auras.items():
        name = setup.world.catalog.spell_name(written, "--with")
        if name not in timed:
            cure = "add it to pet.buffs, target.debuffs or [[events]], unless it is up all fight already."
            raise ScenarioError("--with", f"{name} never comes or goes in this scenario; {cure}")
        spell, bearer = timed[name]
        if stacks is not None and not 0 <= stacks <= spell.max_stacks:
            raise ScenarioError("--with", f"{name} holds 0 to {spell.max_stacks} stacks, not {stacks}.")
        variables[bearer.worn[name].stacks] = float(listed.get(name, spell.stacks) if stacks is None else stacks)
    return variables


def _ledgers(unit: Unit, subject: str, variables: Variables) -> Iterator[tuple[str, list[_Step]]]:
    writer = _Writer(unit, variables)
    if subject not in unit.all_attacks:
        is_time = subject == "swing_interval"
        stat = unit.stats.swing_interval_ms if is_time else getattr(unit.stats, subject)
        value = rounded_down(stat.at(variables)) if is_time else stat.at(variables)
        yield subject, [*writer.chain([stat], 0), _Step(0, "Total", "=", value, value, "in whole ms" * is_time)]
        return
    attack = unit.all_attacks[subject]
    if attack.hit:
        steps = writer.formula(attack, attack.hit)
        ends = steps[-1].low, steps[-1].high
        yield subject, [*steps, *writer.outcomes(attack, *ends), *writer.resists(attack, *ends)]
    if attack.tick:
        steps, spell = writer.formula(attack, attack.tick), attack.spell
        origin = f"{spell.ticks} ticks, {spell.tick_interval_s:g} s apart; none misses or crits"
        ends = steps[-1].low, steps[-1].high
        yield f"{subject}_tick", [*steps, _Step(0, "Tick", "=", *ends, origin), *writer.resists(attack, *ends)]


class _Writer:
    def __init__(self, unit: Unit, variables: Variables) -> None:
        self.unit, self.variables, self.whole = unit, variables, unit.world.rules.whole_numbers
        # These have ledgers of their own.
        self.totals = [vars(unit.stats).get(name) for name in ("attack_power", "spell_power")]

    def chain(self, stats: Sequence[Stat], depth: int) -> list[_Step]:
        """The lines of one stat, or of two that differ only in their base."""
        first, (low, high) = stats[0].follows or stats[0], (stats[0].base, stats[-1].base)
        low, high = (first.base, first.base) if stats[0].follows else (low, high)
        start = [_Step(depth, first.label, "", low, high, first.origin)] if first.origin else []
        return start + self.lines(first.lines, low, high, depth)

    def lines(self, lines: Sequence[Line], low: float, high: float, depth: int) -> list[_Step]:
        steps: list[_Step] = []
        for line in lines:
            source, x = line.source, line.source.at(self.variables)
            before, (low, high) = ((low, high), (apply(end, line.operation, line.amount, x) for end in (low, high)))
            if _is_bundle(line):
                steps += self.lines(source.lines, *before, depth)
                continue
            if (low, high) != before or (line.operation == v.MULTIPLY and source.is_atom):
                steps += self._workings(line, depth + 1)
                label, origin = self._credit(line)
                steps.append(_Step(depth, label, _operation(line, x), low, high, origin))
        return steps

    def _workings(self, line: Line, depth: int) -> list[_Step]:
        source = line.source
        if source.is_atom or source.label in ("", STRONGEST) or any(source is total for total in self.totals):
            return []
        if source.lines and source.lines[0].label == source.label:  # Another stat, taken further.
            start = source.lines[0].source.at(self.variables)
            return self._workings(source.lines[0], depth) + self.lines(source.lines[1:], start, start, depth)
        steps = self.chain([source], depth)
        return steps if len(steps) > 1 or (steps and steps[0].operation and steps[0].step != line.label) else []

    def _credit(self, line: Line) -> tuple[str, str]:
        if line.label != STRONGEST:
            stacks = line.source.at(self.variables) if line.operation in (v.SCALE, v.HASTEN) and line.origin else 1
            return line.label + (f", {stacks:g} stacks" if stacks > 1 else ""), line.origin or _origin(line.source)
        members = [each for each in line.source.lines if each.source.at(self.variables)]
        winner, *losers = sorted(members, key=lambda each: -abs(each.amount * each.source.at(self.variables)))
        return winner.label, winner.origin + "".join(f"; suppresses {loser.label}" for loser in losers)

    def formula(self, attack: Attack, formula: Formula) -> list[_Step]:
        steps = self.chain([formula.low, formula.high], 0)
        rounding = [Line(v.FLOOR, ONE, 1, "rounded down")] if self.whole else []
        done = [Line(v.ADD, formula.bonus, 1, ""), Line(v.MULTIPLY, formula.factor, 1, ""), *rounding]
        taken = [Line(v.MULTIPLY, formula.taken, 1, ""), *rounding]
        steps += self.lines([*done, *taken], steps[-1].low, steps[-1].high, 0)
        if formula.armor is None:
            reason = "a bleed" if attack.spell.school == "physical" else f"{attack.spell.school} damage"
            return [*steps, _Step(0, "Armor", "ignored", steps[-1].low, steps[-1].high, reason)]
        return steps + self._armor(attack, formula.armor, steps[-1].low, steps[-1].high)

    def _armor(self, attack: Attack, armor: Stat, low: float, high: float) -> list[_Step]:
        amount, constant = armor.at(self.variables), attack.armor_constant
        factor = max(constant / (constant + amount), self.unit.world.rules.least_armor_factor)
        origin = f"{constant:,g} / ({constant:,g} + {amount:,g} armor)"
        origin += ", capped" if factor > constant / (constant + amount) else ""
        workings = self.chain([armor], 1)
        steps = [
            *workings[len(workings) < 2 :],
            _Step(0, "Armor", f"× {factor:.6f}", low * factor, high * factor, origin),
        ]
        if self.whole:
            low, high = (float(math.ceil(end * factor * (1 - v.ROUNDING_GUARD))) for end in (low, high))
            steps.append(_Step(0, "rounded up", "", low, high))
        return steps

    def outcomes(self, attack: Attack, low: float, high: float) -> list[_Step]:
        odds = attack.odds
        shares = _shares(attack, [min(max(stat.at(self.variables), 0), 100) for stat in odds[1:7]])

        def scaled(name: str, factor: float, less: float = 0) -> _Step:
            ends = [max((rounded_down(end * factor) if self.whole else end * factor) - less, 0) for end in (low, high)]
            operation = f"− {less:g}" if less else f"× {factor:g}" if factor not in (0, 1) else "="
            return _Step(0, name, operation, ends[0], ends[1], f"{shares[name]:.4g}% of attacks")

        steps = [scaled("Hit", 1), scaled("Crit", odds.crit_factor)]
        others = [scaled("Glance", odds.glance_factor), scaled("Block", 1, odds.block_value)]
        others += [scaled(name, 0) for name in ("Miss", "Dodge", "Parry")]
        return steps + [step for step in others if shares[step.step] > 0]

    def resists(self, attack: Attack, low: float, high: float) -> list[_Step]:
        """What is left of a plain hit or tick after each partial resist."""
        resist, steps = attack.resist, []
        beyond = [v.CERTAIN, resist.one_more, resist.two_more, resist.three_more, 0]
        for tenths, (reached, passed) in enumerate(pairwise(beyond), resist.least_tenths):
            if resist.applies and tenths and reached > passed:
                lost = [rounded_down(end * tenths / 10) if self.whole else end * tenths / 10 for end in (low, high)]
                share = f"{100 * (reached - passed) / v.CERTAIN:.4g}% of those that land"
                steps.append(_Step(0, f"{tenths}0% resisted", f"− {tenths}0%", low - lost[0], high - lost[1], share))
        return steps


def _shares(attack: Attack, chances: list[float]) -> dict[str, float]:
    """Each outcome's share of all attacks, in percent. A blocked crit counts as a crit."""
    miss, dodge, parry, block, glance, crit = chances
    shares, left = {}, 100.0
    for name, chance in {"Miss": miss, "Dodge": dodge, "Parry": parry}.items():
        shares[name] = min(chance, left)
        left -= shares[name]
    if attack.spell.name != SWING:
        block = (block * left / 100 if attack.odds.block_rolls_apart else min(block, left)) * (1 - crit / 100)
        crit *= left / 100
    for name, chance in {"Block": block, "Glance": glance, "Crit": crit, "Hit": 100}.items():
        shares[name] = min(chance, left)
        left -= shares[name]
    return shares


def _is_bundle(line: Line) -> bool:
    """Whether it merely gathers factors or summands, which read better one by one."""
    source = line.source
    neutral = (line.operation, source.base) in ((v.MULTIPLY, 1), (v.ADD, 0))
    return neutral and line.amount == 1 and not source.label and bool(source.lines)


def _origin(stat: Stat) -> str:
    return stat.origin if stat.is_atom or not stat.lines else ""


def _operation(line: Line, x: float) -> str:
    amount = line.amount * x
    if line.operation == v.ADD:
        plain = line.amount == 1 or line.source.label in ("", STRONGEST) or (line.source.varies and x == 1)
        return f"{'−' if amount < 0 else '+'} {abs(amount):,.6g}" if plain else f"+ {line.amount:.6g} × {x:,.6g}"
    signs = {v.SCALE: f"× {1 + amount:.6g}", v.MULTIPLY: f"× {amount:.6g}", v.HASTEN: f"÷ {1 + amount:.6g}"}
    return signs.get(line.operation, "")
