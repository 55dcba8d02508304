"""A family's spells in a designer's words: what each does, when it is used or set off, and its numbers by rank."""

from collections.abc import Iterable, Iterator

from ..game.conditions import execute_threshold_pct
from ..game.pet_rows import Spell
from ..game.schema import Priority
from ..game.spellbook import brought_by
from ..inputs.names import title
from .setup import Setup

_TRIGGERS = {"cast": "is used", "landing": "lands", "hit": "hits", "crit": "crits"}
_TAGS = {"swing": "a swing", "special": "a special", "enemy": "an enemy's blow", "enemy_melee": "an enemy's melee blow"}
# The keys of a priority line that are short for a condition.
_LINE_KEYS = {
    "after_s": "from {:g} s",
    "time_left_above_s": "with {:g} s or more left",
    "mana_above_pct": "with {:g}% of its resource or more",
    "mana_below_pct": "with under {:g}% of its resource",
    "targets_at_least": "against {} or more targets",
}


def family_spells(setup: Setup) -> list[Spell]:
    """The family's abilities and passives, all that they bring, and the rest of what the priority list names.

    Each is at the pet's rank, or at the first if the pet has yet to learn it.
    """
    catalog, family = setup.catalog, setup.pet.family
    known = setup.pet.spellbook.spells
    own = [catalog.spell_name(written, "") for written in (*family.abilities, *family.passives)]
    also = [name for written in family.also_knows if (name := catalog.spell_name(written, "")) in known]
    spells: dict[str, Spell] = {}
    for name in (*setup.pet.loadout.lines, *own, *also):
        spell = known.get(name) or catalog.spell(name, 1)
        spells |= {each.name: each for each in (spell, *brought_by(catalog, spell))}
    return list(spells.values())


def role(spell: Spell) -> str:
    """What kind of spell a designer would call it: an ability, a proc or a passive, say."""
    if spell.applied_by:
        return "proc"
    return "passive" if spell.kind == "aura" else spell.kind


def usage(setup: Setup, spell: Spell) -> str:
    """What a spell costs, or what sets it off, and every condition on it."""
    parts = list(_trigger(spell) if spell.applied_by else _price(spell, setup.pet.family.resource))
    parts += _conditions(spell.needs, spell.unless)
    for name, line in zip(setup.pet.spellbook.listed, setup.pet.pet.priority, strict=True):
        if name == spell.name:
            parts += _line(line)
    if spell.name not in setup.pet.spellbook.spells:
        parts.append(f"from level {spell.level}" if spell.level > setup.pet.pet.level else "not used in this fight")
    return "; ".join(parts) or "always"


def _price(spell: Spell, resource: str) -> Iterator[str]:
    if spell.cost:
        yield f"{spell.cost:g} {resource}"
    if spell.cost_pct_base:
        yield f"{spell.cost_pct_base:g}% of base {resource}"
    if spell.cast_s:
        yield f"{spell.cast_s:g} s cast"
    if spell.cooldown_s:
        yield f"{spell.cooldown_s:g} s cooldown"
    if spell.kind == "opener":
        yield "before the pull"


def _trigger(spell: Spell) -> Iterator[str]:
    rate = f"{spell.procs_per_minute:g} a minute" if spell.procs_per_minute else f"{spell.chance_pct:g}% chance"
    yield f"{rate} when {_attacks(spell.applied_by)} {_TRIGGERS[spell.applied_on or 'hit']}"
    if spell.proc_cooldown_s:
        yield f"at most once in {spell.proc_cooldown_s:g} s"


def _attacks(tags: Iterable[str]) -> str:
    return " or ".join(_TAGS.get(tag, title(tag)) for tag in tags)


def _conditions(needed: str | None, barring: str | None) -> Iterator[str]:
    for word, name in (("only", needed), ("not", barring)):
        if name and (health_pct := execute_threshold_pct(name)):
            yield f"{word} below {health_pct:g}% target health"
        elif name:
            yield f"{word} during {title(name)}"


def _line(line: Priority) -> Iterator[str]:
    for key, words in _LINE_KEYS.items():
        if getattr(line, key) != Priority.model_fields[key].default:
            yield words.format(getattr(line, key))
    yield from _conditions(line.if_up, line.unless_up)
    if line.when:
        yield f"when {line.when}"
    if line.at_s:
        yield f"at {', '.join(f'{at_s:g}' for at_s in line.at_s)} s"
    if line.refresh:
        yield "even while it is up"


def effect(setup: Setup, spell: Spell) -> str:
    """What one rank does under the scenario's rules, before talents and buffs."""
    if not setup.pet.state.spell_stats.gains_from_spell_power(spell):
        spell = spell.changed(sp_coefficient=0, tick_sp_coefficient=0)
    parts = [*_hit(spell), *_dot(spell), *_aura(spell)]
    if spell.gain or spell.gain_pct:
        parts.append(f"gives {spell.gain:g} resource" if spell.gain else f"gives {spell.gain_pct:g}% of its resource")
    if spell.heal_pct:
        parts.append(f"heals {spell.heal_pct:g}%")
    return "; ".join(parts) or "nothing that is simulated"


def _amount(low: float, high: float, per_attack_power: float, per_spell_power: float) -> str:
    terms = [f"{low:g}" if low == high else f"{low:g}–{high:g}"]
    terms += [
        f"{100 * share:.4g}% {stat}" for stat, share in (("AP", per_attack_power), ("SP", per_spell_power)) if share
    ]
    return " + ".join(terms)


def _hit(spell: Spell) -> Iterator[str]:
    if not spell.has_hit:
        return
    if spell.weapon_pct:
        amount = f"{spell.weapon_pct:g}% of (a swing + {spell.weapon_flat:g})"
    else:
        amount = _amount(spell.min, spell.max, spell.ap_coefficient, spell.sp_coefficient)
    if spell.per_level:
        amount += f" + {spell.per_level:g} a level above {spell.per_level_from:g}"
    targets = f" to {spell.max_targets} targets" if spell.max_targets > 1 else ""
    yield f"{amount} {spell.school}{targets}"


def _dot(spell: Spell) -> Iterator[str]:
    if spell.ticks:
        amount = _amount(spell.tick_min, spell.tick_max, spell.tick_ap_coefficient, spell.tick_sp_coefficient)
        kind = "bleed" if spell.bleed else spell.school
        stacks = f", stacking {spell.max_stacks} times" if spell.dot_stacks else ""
        yield f"{amount} {kind} every {spell.tick_interval_s:g} s for {spell.ticks * spell.tick_interval_s:g} s{stacks}"


def _aura(spell: Spell) -> Iterator[str]:
    if not spell.split_effects:
        return
    text = ", ".join(_change(key, amount) for key, amount in spell.effects.items() if amount)
    if spell.on == "target":
        text += " on the target"
    if spell.duration_s and not spell.dot_stacks:
        text += f" for {spell.duration_s:g} s"
    if spell.max_stacks > 1:
        text += f", for each of {spell.max_stacks} stacks" if spell.per_stack else f", with {spell.max_stacks} charges"
    if spell.spent_by:
        text += f", spent when {_attacks(spell.spent_by)} {_TRIGGERS[spell.spent_on]}"
    if spell.is_used and spell.is_proc:
        text += f", with a {spell.chance_pct:g}% chance when it {_TRIGGERS[spell.applied_on or 'landing']}"
    yield text


def _change(key: str, amount: float) -> str:
    """As in "+10% melee haste"."""
    unit = "%" if key.endswith("_pct") else ""
    return f"{amount:+g}{unit} {key.removesuffix('_pct').removesuffix('_flat').replace('_', ' ')}"
