"""The arithmetic of one hit, or one stat, set out line by line from the chains that the kernel runs."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game.aura_set import STRONGEST
from ..game.pet_rows import Spell
from ..game.rules import Rules
from ..game.spell_stats import SWING
from ..game.stat_chain import ONE, Line, Stat, apply, rounded_down
from ..inputs.errors import ScenarioError, blamed_on, shown, suggestion
from ..inputs.names import folded, title
from .attacks import Attack, Formula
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
    """The stats and attacks that have a ledger, for the pet that is out at the pull."""
    stats = ["attack_power"]
    if setup.pet.uses_spell_power:
        stats.append("spell_power")
    if setup.pet.family.swings:
        stats.append("swing_interval")
    return [*stats, *setup.pet.all_attacks]


def ledger(setup: Setup, subject: str | None, auras: Mapping[str, int | None]) -> list[Entry]:
    """The steps from base numbers to a hit or a stat.

    Parameters
    ----------
    setup : Setup
    subject : str or None
        An attack or a stat, or None for all of `subjects`.
    auras : mapping
        The timed auras to count as up, each with its stacks, or None for those of a fresh application.

    Returns
    -------
    list of Entry
    """
    with blamed_on(setup.source):
        variables = _variables(setup, auras)
        chosen = subjects(setup) if subject is None else [_subject(setup, subject)]
    entries = []
    for each in chosen:
        for name, steps in _ledgers(setup.pet, each, variables):
            entries += [Entry(subject=name, **step._asdict()) for step in steps]
    return entries


def _subject(setup: Setup, written: str) -> str:
    known = list(dict.fromkeys([*subjects(setup), "spell_power"]))
    wanted = folded(setup.catalog.spells.names.get(folded(written), written))
    if wanted == "swing":
        wanted = SWING
    found = next((name for name in known if folded(name) == wanted), None) or _own_version(setup, written)
    if found is None:
        problem = f"this {title(setup.pet.family.name)} has no attack or stat {shown(written)}"
        raise ScenarioError("explain", f"{problem}; {suggestion(written, known)}")
    return found


def _own_version(setup: Setup, written: str) -> str | None:
    """The pet's attack that has this bare name, or that is like the spell so named."""
    spells = setup.catalog.spells
    for name in setup.pet.attacks:
        spellings = [name.rpartition(".")[2], *(spells.lineage(name) if "." in name else ())]
        if folded(written) in map(folded, spellings):
            return name
    return None


def _variables(setup: Setup, auras: Mapping[str, int | None]) -> Variables:
    """The stacks of each timed aura that counts as up: the listed buffs and debuffs, and those asked for."""
    loadout = setup.pet.loadout
    timed = loadout.auras.timed | loadout.target_auras.timed
    listed = loadout.auras.listed | loadout.target_auras.listed
    variables = {timed[name].stacks: float(timed[name].spell.max_stacks) for name in listed}
    for written, stacks in auras.items():
        name = setup.catalog.spell_name(written, "--with")
        if name not in timed:
            cure = "add it to pet.buffs, target.debuffs or [[events]], unless it is up all fight already."
            raise ScenarioError("--with", f"{name} is not a timed aura or a proc in this scenario; {cure}")
        spell = timed[name].spell
        if stacks is None:
            stacks = spell.max_stacks if name in listed else spell.stacks
        elif not 0 <= stacks <= spell.max_stacks:
            raise ScenarioError("--with", f"{name} holds 0 to {spell.max_stacks} stacks, not {stacks}.")
        variables[timed[name].stacks] = float(stacks)
    return variables


def _ledgers(unit: Unit, subject: str, variables: Variables) -> Iterator[tuple[str, list[_Step]]]:
    """The ledger of a stat or a hit, and a second one for an attack's ticks, each with its name."""
    stats = unit.stats
    writer = _Writer(stats.rules, variables, totals=(stats.attack_power, stats.spell_power))
    if subject not in unit.all_attacks:
        stat = stats.swing_interval_ms if subject == "swing_interval" else getattr(stats, subject)
        yield subject, [*writer.chain(stat, stat, 0), _total(unit, subject, stat.at(variables))]
        return
    attack = unit.all_attacks[subject]
    if attack.hit:
        steps = writer.formula(attack, attack.hit)
        ends = steps[-1].low, steps[-1].high
        yield subject, [*steps, *writer.outcomes(attack, *ends), *writer.resists(attack, *ends)]
    if attack.tick:
        spell = attack.spell
        steps = writer.formula(attack, attack.tick, _dot_stacks(unit, spell, variables))
        origin = f"{spell.ticks} ticks, {spell.tick_interval_s:g} s apart; none misses or crits"
        ends = steps[-1].low, steps[-1].high
        yield f"{subject}_tick", [*steps, _Step(0, "Tick", "=", *ends, origin), *writer.resists(attack, *ends)]


def _total(unit: Unit, subject: str, value: float) -> _Step:
    """The last step of a stat's ledger."""
    if subject != "swing_interval":
        return _Step(0, "Total", "=", value, value)
    spread_s = unit.family.swing_spread_s
    longest = value * (1 + spread_s / unit.stats.base_swing_s)
    origin = "drawn once for each one summoned" if spread_s else "in whole ms"
    return _Step(0, "Total", "=", rounded_down(value), rounded_down(longest), origin)


def _dot_stacks(unit: Unit, spell: Spell, variables: Variables) -> Line | None:
    """The line for the stacks of a DoT that has them: as many as were asked for, or else a first application's."""
    aura = unit.loadout.dot_slots(spell).timed.get(spell.name)
    if not (spell.dot_stacks and aura):
        return None
    stacks = Stat(variables.get(aura.stacks, spell.stacks))
    stacks.is_atom = True
    return Line(v.MULTIPLY, stacks, 1, "Stacks", f"of {spell.max_stacks}; see --with {spell.name}=N")


class _Writer:
    """Writes chains out as steps. `totals` have ledgers of their own, so they are not worked out inside another."""

    def __init__(self, rules: Rules, variables: Variables, totals: Sequence[Stat]) -> None:
        self.rules = rules
        self.variables = variables
        self.totals = totals

    def chain(self, low_end: Stat, high_end: Stat, depth: int) -> list[_Step]:
        """The steps of the two ends of a range, which differ only in their base. A lone stat is both ends."""
        if low_end.follows:
            low_end = high_end = low_end.follows
        low, high = low_end.base, high_end.base
        start = [_Step(depth, low_end.label, "", low, high, low_end.origin)] if low_end.origin else []
        return start + self.lines(low_end.lines, low, high, depth)

    def lines(self, lines: Sequence[Line], low: float, high: float, depth: int) -> list[_Step]:
        """A step for each line that changes a running range, after the steps that work that line out."""
        steps: list[_Step] = []
        for line in lines:
            source = line.source
            x = source.at(self.variables)
            before = (low, high)
            low = apply(low, line.operation, line.amount, x)
            high = apply(high, line.operation, line.amount, x)
            if _only_gathers(line):
                steps += self.lines(source.lines, *before, depth)
                continue
            if (low, high) != before or (line.operation == v.MULTIPLY and source.is_atom):
                steps += self._workings(line, depth + 1)
                label, origin = self._credit(line)
                steps.append(_Step(depth, label, _operation(line, x), low, high, origin))
        return steps

    def _workings(self, line: Line, depth: int) -> list[_Step]:
        """The steps that lead to a line's source, if they say more than the line does."""
        source = line.source
        if source.is_atom or source.label in ("", STRONGEST) or any(source is total for total in self.totals):
            return []
        if source.lines and source.lines[0].label == source.label:  # Another stat, taken further.
            start = source.lines[0].source.at(self.variables)
            return self._workings(source.lines[0], depth) + self.lines(source.lines[1:], start, start, depth)
        steps = self.chain(source, source, depth)
        return steps if len(steps) > 1 or (steps and steps[0].operation and steps[0].step != line.label) else []

    def _credit(self, line: Line) -> tuple[str, str]:
        """The label and the origin to show for a line. For an exclusive group, those of the member that wins."""
        if line.label != STRONGEST:
            label = line.label
            if line.operation in (v.SCALE, v.HASTEN) and line.origin and (stacks := line.source.at(self.variables)) > 1:
                label += f", {stacks:g} stacks"
            return label, line.origin or _origin(line.source)
        members = [each for each in line.source.lines if each.source.at(self.variables)]
        winner, *losers = sorted(members, key=lambda each: -abs(each.amount * each.source.at(self.variables)))
        return winner.label, winner.origin + "".join(f"; suppresses {loser.label}" for loser in losers)

    def formula(self, attack: Attack, formula: Formula, stacks: Line | None = None) -> list[_Step]:
        """The steps of a hit or a tick, up to and including armor."""
        steps = self.chain(formula.low, formula.high, 0)
        rounding = [Line(v.FLOOR, ONE, 1, "rounded down")] if self.rules.whole_numbers else []
        done = [Line(v.ADD, formula.bonus, 1, ""), Line(v.MULTIPLY, formula.factor, 1, ""), *rounding]
        if stacks:
            done.append(stacks)
        taken = [Line(v.MULTIPLY, formula.taken, 1, ""), *rounding]
        steps += self.lines([*done, *taken], steps[-1].low, steps[-1].high, 0)
        if formula.armor is None:
            reason = "a bleed" if attack.spell.school == "physical" else f"{attack.spell.school} damage"
            return [*steps, _Step(0, "Armor", "ignored", steps[-1].low, steps[-1].high, reason)]
        return steps + self._armor(attack, formula.armor, steps[-1].low, steps[-1].high)

    def _armor(self, attack: Attack, armor: Stat, low: float, high: float) -> list[_Step]:
        amount = armor.at(self.variables)
        constant = attack.armor_constant
        uncapped = constant / (constant + amount)
        factor = max(uncapped, self.rules.least_armor_factor)
        origin = f"{constant:,g} / ({constant:,g} + {amount:,g} armor)"
        if factor > uncapped:
            origin += ", capped"
        steps = self.chain(armor, armor, 1)
        if len(steps) == 1:  # The armor is as given, and the origin says so.
            steps = []
        steps.append(_Step(0, "Armor", f"× {factor:.6f}", low * factor, high * factor, origin))
        if self.rules.whole_numbers:
            low, high = (float(math.ceil(end * factor * (1 - v.ROUNDING_GUARD))) for end in (low, high))
            steps.append(_Step(0, "rounded up", "", low, high))
        return steps

    def outcomes(self, attack: Attack, low: float, high: float) -> list[_Step]:
        """What each outcome makes of a hit, and how often it comes."""
        odds = attack.odds
        shares = _shares(attack, self.variables)

        def scaled(name: str, factor: float, less: float = 0) -> _Step:
            if less:
                operation = f"− {less:g}"
            elif factor in (0, 1):
                operation = "="
            else:
                operation = f"× {factor:g}"
            least, most = (max(self._rounded(end * factor) - less, 0) for end in (low, high))
            return _Step(0, name, operation, least, most, f"{shares[name]:.4g}% of attacks")

        steps = [scaled("Hit", 1), scaled("Crit", odds.crit_factor.at(self.variables))]
        glance = scaled("Glance", odds.glance_factor)
        if odds.glance_spread:
            least, most = odds.glance_factor - odds.glance_spread, odds.glance_factor + odds.glance_spread
            glance = glance._replace(
                operation=f"× {least:g} to {most:g}", low=self._rounded(low * least), high=self._rounded(high * most)
            )
        others = [glance, scaled("Block", 1, odds.block_value)]
        others += [scaled(name, 0) for name in ("Miss", "Dodge", "Parry")]
        return steps + [step for step in others if shares[step.step] > 0]

    def resists(self, attack: Attack, low: float, high: float) -> list[_Step]:
        """What is left of a plain hit or tick after each partial resist."""
        resist = attack.resist
        steps = []
        beyond = [v.CERTAIN, resist.one_more, resist.two_more, resist.three_more, 0]
        for tenths, (reached, passed) in enumerate(pairwise(beyond), resist.least_tenths):
            if resist.applies and tenths and reached > passed:
                lost = [self._rounded(end * tenths / 10) for end in (low, high)]
                share = f"{100 * (reached - passed) / v.CERTAIN:.4g}% of those that land"
                steps.append(_Step(0, f"{tenths}0% resisted", f"− {tenths}0%", low - lost[0], high - lost[1], share))
        return steps

    def _rounded(self, damage: float) -> float:
        return rounded_down(damage) if self.rules.whole_numbers else damage


def _shares(attack: Attack, variables: Variables) -> dict[str, float]:
    """Each outcome's share of all attacks, in percent. A blocked crit counts as a crit."""
    odds = attack.odds
    miss, dodge, parry, block, glance, crit = (
        min(max(stat.at(variables), 0), 100)
        for stat in (odds.miss, odds.dodge, odds.parry, odds.block, odds.glance, odds.crit)
    )
    shares = {}
    left = 100.0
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


def _only_gathers(line: Line) -> bool:
    """Whether a line's source merely gathers factors or summands, which read better one by one."""
    source = line.source
    neutral = (line.operation, source.base) in ((v.MULTIPLY, 1), (v.ADD, 0))
    return neutral and line.amount == 1 and not source.label and bool(source.lines)


def _origin(stat: Stat) -> str:
    return stat.origin if stat.is_atom or not stat.lines else ""


def _operation(line: Line, x: float) -> str:
    """What a line does to the running value, as text, when its source is `x`."""
    amount = line.amount * x
    if line.operation == v.ADD:
        plain = line.amount == 1 or line.source.label in ("", STRONGEST) or (line.source.varies and x == 1)
        return f"{'−' if amount < 0 else '+'} {abs(amount):,.6g}" if plain else f"+ {line.amount:.6g} × {x:,.6g}"
    signs = {v.SCALE: f"× {1 + amount:.6g}", v.MULTIPLY: f"× {amount:.6g}", v.HASTEN: f"÷ {1 + amount:.6g}"}
    return signs.get(line.operation, "")
