"""A few lines that describe a pet scenario to a reader."""

from collections.abc import Iterable, Mapping

from ..game.pet_stats import mood
from ..inputs.names import title
from .inputs import Inputs
from .unit import Unit


def describe(inputs: Inputs, unit: Unit) -> dict[str, str]:
    """Each line by its heading, for the pet that is out at the pull. Lines with nothing to say are left out."""
    scenario = inputs.scenario
    switches = [f"{name} as in {rule_set}" for name, rule_set in scenario.switches.items()]
    facts = {
        "Rules": ", ".join([scenario.rules, *switches]),
        "Pet": _pet(inputs, unit),
        "Summoned": _summoned(unit),
        "At the pull": _at_the_pull(unit),
        "Target": _target(inputs),
        "Fight": _length(inputs),
        "Priority": ", ".join(map(title, unit.loadout.lines)),
        "Pet talents": _ranks(unit.spellbook.pet_build),
        "Owner's talents": _ranks(unit.spellbook.owner_build),
        "Buffs": _titles(inputs, unit.pet.buffs),
        "Debuffs": _titles(inputs, scenario.target.debuffs),
        "Tuning": ", ".join(f"{key} = {value}" for key, value in scenario.tuning.items()),
    }
    return {heading: text for heading, text in facts.items() if text}


def _pet(inputs: Inputs, unit: Unit) -> str:
    pet = unit.pet
    parts = [pet.name] if pet.name else []
    parts.append(f"level {pet.level} {title(unit.family.name)}")
    if happiness := unit.loadout.happiness:
        parts.append(mood(happiness.value.value, inputs.rules))
    parts.append("behind its target" if pet.position == "behind" else "in front of its target")
    return ", ".join(parts)


def _summoned(unit: Unit) -> str:
    summoning, family = unit.loadout.summoning, unit.family
    if not summoning.lasts_s:
        return ""
    count = _span(family.least_count or summoning.pack_size, summoning.pack_size)
    text = f"{count} for {summoning.lasts_s:g} s"
    if not summoning.returns_s:
        return text
    return f"{text}, {'at most once in' if family.proc_talent else 'every'} {summoning.returns_s:g} s"


def _span(low: float, high: float) -> str:
    return f"{low:.4g} to {high:.4g}" if high > low else f"{low:.4g}"


def _at_the_pull(unit: Unit) -> str:
    stats = unit.stats
    parts = []
    if unit.family.swings:
        parts.append(f"{stats.attack_power.value:,.0f} attack power")
    if unit.uses_spell_power:
        parts.append(f"{stats.spell_power.value:,.0f} spell power")
    if unit.family.swings:
        parts.append(f"{stats.crit_pct('melee').value:.4g}% crit")
        swing_s = stats.swing_interval_ms.value / 1000
        longest_s = swing_s * (1 + unit.family.swing_spread_s / stats.base_swing_s)
        parts.append(f"a swing every {_span(swing_s, longest_s)} s")
    if unit.loadout.states.is_mortal:
        parts.append(f"{stats.max_health.value:,.0f} health")
    return ", ".join(parts)


def _target(inputs: Inputs) -> str:
    text = f"level {inputs.defender.level}"
    if inputs.defender.is_boss:
        text += " boss"
    if inputs.scenario.target.count > 1:
        text = f"{inputs.scenario.target.count} × {text}"
    if health := inputs.scenario.target.health:
        text += f", {health:,.0f} health"
    return f"{text}, {inputs.target_armor:,.0f} armor"


def _length(inputs: Inputs) -> str:
    fight = inputs.scenario.fight
    variation = f" ± {fight.length_variation_s:g}" if fight.length_variation_s else ""
    length = f"{fight.length_s:g}{variation} s"
    return f"until the target dies, or {length}" if inputs.scenario.target.health else length


def _ranks(build: Mapping[str, int]) -> str:
    return ", ".join(f"{title(name)} {rank}" for name, rank in build.items())


def _titles(inputs: Inputs, names: Iterable[str]) -> str:
    return ", ".join(title(inputs.catalog.spell_name(name, "")) for name in names)
