"""Which functions of the server's C++ that bear on pets differ between two versions of a file."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from typing import NamedTuple

SUFFIXES = (".cpp", ".h", ".hpp")

_EVERYTHING = ".*"
_CLASSES = "hunter|warlock|dk|shaman|priest|mage|druid|generic|pet"
# By the end of a file's path, the functions to watch in it. Elsewhere in these files, a change must name a pet.
_WATCHED = {
    "Entities/Pet/*": _EVERYTHING,
    "CoreAI/PetAI.cpp": _EVERYTHING,
    "scripts/Pet/*": _EVERYTHING,
    "Unit/StatSystem.cpp": r"Guardian::.*",
    "Unit/Unit.cpp": (
        r"Unit::(Calculate(Melee)?Damage|CalculateSpellDamageTaken|RollMeleeOutcomeAgainst|M(elee|agic)SpellHitResult"
        r"|MeleeSpellMissChance|GetUnit\w+Chance|(Melee|Spell|SpellBase)DamageBonus\w*|SpellPctDamageModsDone"
        r"|Spell\w*CritChance|SpellCriticalDamageBonus|CalcArmorReducedDamage|IsDamageReducedByArmor|CalcAbsorbResist"
        r"|GetEffectiveResistChance|ApplyAttackTimePercentMod)"
    ),
    "Creature/Creature.cpp": r"Creature::(Regenerate|AddSpellCooldown|getLevelForTarget)",
    "Creature/Creature*.h": "",
    "Creature/TemporarySummon.cpp": r"(Guardian|Minion)::.*",
    "Player/Player.cpp": r"Player::(ApplySpellMod|SummonPet)",
    "Globals/ObjectMgr.cpp": r"ObjectMgr::(Load|Get)PetLevelInfo",
    "Spells/SpellInfoCorrections.cpp": "",
    "Spells/SpellInfo.cpp": r"SpellEffectInfo::CalcValue|SpellInfo::CalcPowerCost",
    "Spells/Spell.cpp": r"Spell::(TriggerGlobalCooldown|CanAutoCast)",
    "Spells/SpellEffects.cpp": r"Spell::Effect(SchoolDMG|WeaponDmg|SummonType|SummonPet)",
    "Spells/SpellMgr.cpp": (
        r"SpellMgr::(GetSpellBonusData|LoadSpell(Bonus\w*|Procs|Ranks|PetAuras|InfoCustomAttributes)|LoadPet\w+)"
    ),
    "Spells/Auras/*": r"Aura\w*::(CalculateAmount|CalculatePeriodic|HandlePeriodicDamageAurasTick|CalcProcChance)",
    **dict.fromkeys(
        (f"Spells/spell_{name}.cpp" for name in _CLASSES.split("|")),
        r"\w+_scaling|spell_pet_\w+|spell_hun_(kill_command|bestial_wrath|cobra_strikes)\w*"
        r"|spell_warl_(improved_)?demonic_\w+",
    ),
}
# A module changes a pet's damage through these hooks.
_HOOKS = (
    r"\b(On\w*InitStatsForLevel|OnPetAddToWorld|Modify(MeleeDamage|SpellDamageTaken|PeriodicDamageAurasTick)|OnDamage"
    r"|DealDamage|OnBeforeRollMeleeOutcomeAgainst|OnLoadSpellCustomAttr)\b"
)
_NAMES_A_PET = re.compile(r"\b(?:\w*[a-z_])?(?:Pet|Guardian)(?![a-z])|\b(?:\w+_)?PET(?:_|\b)")
_COMMENTS = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_DEFINITION = re.compile(r"(?:class|struct|enum)\s+(?:class\s+)?(\w+)|[A-Za-z][^(=;]*?([\w:~]+)\s*\(")
_CORRECTION = re.compile(r"\s*ApplySpellFix\(\s*\{([^}]*)")
_LONGEST_LINE = 400


class CodeChange(NamedTuple):
    function: str  # Or the class, or the block of corrections.
    line: int  # The first that changed, in the new version if the function is there.


class _Section(NamedTuple):
    numbers: list[int]
    lines: list[str]  # Without comments or spaces at their ends.

    @property
    def without_layout(self) -> str:
        return "".join("".join(self.lines).split())


class _Edit(NamedTuple):
    """Some lines of a section, and those that replace them."""

    old: slice
    new: slice


def is_watched(path: str) -> bool:
    """Whether a file is C++ that can bear on pets: one of the core's that is listed here, or any module's."""
    return path.endswith(SUFFIXES) and (_functions(path) is not None or not _is_core(path))


def _is_core(path: str) -> bool:
    return re.search(r"(^|/)(src/(server|game|scripts|common|tools|test|genrev)|deps?)/", path) is not None


def _functions(path: str) -> str | None:
    return next((names for end, names in _WATCHED.items() if fnmatchcase(f"/{path}", f"*/{end}")), None)


def changed_functions(path: str, old: str, new: str, spells: frozenset[int]) -> Iterator[CodeChange]:
    """The watched functions whose code differs. A change to comments, includes or layout is none."""
    functions = _functions(path)
    before = _sections(old)
    after = _sections(new)
    for name in after | before:
        was = before.get(name, _Section([], []))
        now = after.get(name, _Section([], []))
        if was.without_layout == now.without_layout:
            continue
        edits = _edits(was, now)
        if functions is None:
            is_about_pets = bool(re.search(_HOOKS, " ".join(was.lines + now.lines)))
        else:
            edited = " ".join(line for edit in edits for line in (*was.lines[edit.old], *now.lines[edit.new]))
            names_spell = not spells.isdisjoint(_spell_ids(f"{name} {edited}"))
            is_about_pets = bool(re.fullmatch(functions, name) or _NAMES_A_PET.search(edited) or names_spell)
        if is_about_pets:
            line = now.numbers[min(edits[0].new.start, len(now.numbers) - 1)] if now.lines else was.numbers[0]
            yield CodeChange(name, line)


def _edits(was: _Section, now: _Section) -> list[_Edit]:
    return [
        _Edit(old=slice(old_start, old_end), new=slice(new_start, new_end))
        for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, was.lines, now.lines).get_opcodes()
        if kind != "equal"
    ]


def _spell_ids(code: str) -> set[int]:
    """The numbers in some code that may be spell ids. A round one is more likely a time in milliseconds."""
    return {int(number) for number in re.findall(r"\b\d{4,6}\b", code) if not number.endswith("00")}


def _sections(source: str) -> dict[str, _Section]:
    """A file's code, by the function or class that it is in. Those start at the margin, in every core's style."""
    code = _COMMENTS.sub(lambda match: match[1] or "\n" * match[0].count("\n"), source)
    sections: dict[str, _Section] = {}
    name = outside = "the declarations"
    start = 0
    for number, line in enumerate(code.split("\n"), 1):
        if correction := "ApplySpellFix" in line and _CORRECTION.match(code, start):
            name = f"the correction of {', '.join(re.findall('[0-9]+', correction[1]))}"
        elif definition := _DEFINITION.match(line[:_LONGEST_LINE]):
            name = outside if line.rstrip().endswith(";") else definition[1] or definition[2]
        if line.strip() and not line.lstrip().startswith(("#include", "#pragma")):
            section = sections.setdefault(name, _Section([], []))
            section.numbers.append(number)
            section.lines.append(line.strip())
        if line.startswith("}"):
            name = outside
        start += len(line) + 1
    return sections
