"""What each class of owner does for its pet in wowsims, beyond what its export lists."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...game import talents
from ...game.pet_rows import Family
from ...inputs.names import folded
from .equipment import SLOTS
from .export import Export, Options

_TOTEMS = ("totemofwrath", "flametonguetotem", "manaspringtotem")  # Those with one strength that counts.
_REPLENISHING = ("vampirictouch", "huntingparty", "judgementsofthewise", "improvedsoulleech", "enduringwinter")
_WISDOM_PER_5_S = (0, 91, 109)
_IMP_MANA_PER_5_S = 270
_SPELL_CRIT_PER_INTELLECT = 0.006
_JUDGEMENT_PER_MINUTE = 15
_JUDGEMENT_PCT_OF_BASE = 2
_IMP_BASE_MANA = 1174  # Before any intellect,
_DEMON_BASE_MANA = 1559  # and so for the others.
_INSTANT_COUNTS_AS_S = 0.75  # For a proc that goes by cast time.
_KNOWLEDGE_PCT_PER_RANK = 4
_VITALITY_PCT_PER_RANK = 5
_PACT_PCT_PER_RANK = 2
_PACT_LASTS_S = 45
_TOTEM_SPELL_POWER = {"totemofwrath": 280, "flametonguetotem": 144}
_SUPPRESSED_SPELL_HIT = 5 / 12  # A demon has 17/12 of its owner's spell hit, but Suppression only once.


class PetExtras(NamedTuple):
    """Parts of a scenario: rows of its own, all of which the pet wears, and tuning."""

    auras: dict[str, dict[str, Any]]
    tuning: dict[str, Any]


def with_own_buffs(
    settings: Mapping[str, int], family: Family, options: Options, build: talents.Build
) -> dict[str, int]:
    """The raid's buffs by folded name, with those that the owner brings itself."""
    own = {
        "abominationsmight": "abominations_might" in build,
        "icytalons": "improved_icy_talons" in build,
        "hornofwinter": family.owner_class == "death_knight",
        "bloodlust": family.owner_class == "shaman",
        "unleashedrage": "unleashed_rage" in build,
        "elementaloath": "elemental_oath" in build,
    }
    strengths = {name: int(is_on) for name, is_on in own.items()}
    if family.name == "felhunter":
        strengths["felintelligence"] = 2 if build.get("improved_felhunter") == 2 else 1
    for totem in (folded(str(each)) for each in options.totems.values()):
        if totem == "windfurytotem":
            strengths[totem] = 2 if "improved_windfury_totem" in build else 1
        elif totem == "strengthofearthtotem":
            strengths[totem] = 2 if build.get("enhancing_totems") == 3 else 1
        elif totem in _TOTEMS:
            strengths[totem] = 1
    return {**settings, **{name: max(on, settings.get(name, 0)) for name, on in strengths.items() if on}}


def demon_extras(family: Family, build: talents.Build, settings: Mapping[str, int], *, is_judged: bool) -> PetExtras:
    """A demon's mana, crit and hit, and what it gives its warlock. `is_judged` is for Judgement of Wisdom."""
    wisdom = min(max(settings.get("blessingofwisdom", 0), settings.get("manaspringtotem", 0)), 2)
    suppression = build.get("suppression", 0)
    own = {
        "mana_per_5_s": _WISDOM_PER_5_S[wisdom] + (_IMP_MANA_PER_5_S if family.name == "imp" else 0),
        "mana_pct_per_5_s": int(any(settings.get(name) for name in _REPLENISHING)),
        "spell_crit_per_intellect": _SPELL_CRIT_PER_INTELLECT,
        "melee_hit_pct": -suppression,
        "spell_hit_pct": round(-suppression * _SUPPRESSED_SPELL_HIT, 4),
        "owner_spell_power_from_pet_pct": _KNOWLEDGE_PCT_PER_RANK * build.get("demonic_knowledge", 0),
        "stamina_pct": _VITALITY_PCT_PER_RANK * build.get("fel_vitality", 0),
        "intellect_pct": _VITALITY_PCT_PER_RANK * build.get("fel_vitality", 0),
    }
    auras: dict[str, dict[str, Any]] = {"demon_in_wowsims": {key: amount for key, amount in own.items() if amount}}
    if is_judged:
        base_mana = _IMP_BASE_MANA if family.name == "imp" else _DEMON_BASE_MANA
        firebolt_s = 2.5 - 0.25 * build.get("demonic_power", 0)
        spans_s = {"special": firebolt_s if family.name == "imp" else _INSTANT_COUNTS_AS_S}
        if family.swings:
            spans_s["swing"] = family.swing_s
        for tag, span_s in spans_s.items():
            auras[f"wisdom_from_{tag}s"] = {
                "applied_by": tag,
                "chance_pct": 100 * _JUDGEMENT_PER_MINUTE * span_s / 60,
                "gain": round(base_mana * _JUDGEMENT_PCT_OF_BASE / 100, 2),
            }
    # While it casts, it regains nothing from spirit.
    no_spirit = ("resource_per_tick", "resource_per_spirit", "resource_pause_s")
    tuning: dict[str, float] = {f"{family.name}.{key}": 0 for key in no_spirit}
    if suppression and family.swings:
        tuning[f"{family.name}.base_expertise"] = round(-suppression * family.expertise_per_owner_hit, 4)
    if rank := build.get("demonic_pact"):  # It goes to the warlock, in place of a weaker buff, and not to the demon.
        tuning["demonic_pact_proc.owner_spell_power_share_pct"] = 0
        auras["demonic_pact_on_the_warlock"] = _own_pact(rank, settings)
    return PetExtras(auras, tuning)


def _own_pact(rank: int, settings: Mapping[str, int]) -> dict[str, Any]:
    """The row for what a demon's crits give its warlock."""
    from_totems = (amount for name, amount in _TOTEM_SPELL_POWER.items() if settings.get(name))
    return {
        "applied_by": ["swing", "special"],
        "applied_on": "crit",
        "duration_s": _PACT_LASTS_S,
        "owner_spell_power_pct": _PACT_PCT_PER_RANK * rank,
        "owner_spell_power_replaced": max([settings.get("demonicpactsp", 0), *from_totems]),
    }


def ghoul_extras(export: Export, family: Family, build: talents.Build, settings: Mapping[str, int]) -> PetExtras:
    """The Ghoul has the raid's haste itself, and then all of its owner's again."""
    speed = 1.2 if settings.get("icytalons") else (1, 1.16, 1.2)[min(settings.get("windfurytotem", 0), 2)]
    if settings.get("swiftretribution") or settings.get("moonkinaura") == 2:
        speed *= 1.03
    if "improved_icy_talons" in build:
        speed *= 1.05
    off_hand = dict(zip(SLOTS, export.player.equipment.items, strict=False)).get("off_hand")
    # The owner's total holds this talent, which the Ghoul does not get.
    withheld_pct = build.get("nerves_of_cold_steel", 0) if off_hand and off_hand.id else 0
    own = {"melee_haste_pct": round(100 * (speed - 1), 4), "melee_hit_pct": -withheld_pct}
    own = {key: amount for key, amount in own.items() if amount}
    tuning = {f"{family.name}.base_expertise": -withheld_pct * family.expertise_per_owner_hit} if withheld_pct else {}
    return PetExtras({"ghoul_in_wowsims": own} if own else {}, tuning)


def beyond_the_sidebar(key: str, family: Family, debuffs: Mapping[str, int]) -> float:
    """What to add to a warlock's hit or crit as the site's sidebar shows it, which is with the target's debuffs."""
    if family.owner_power != "spell_power":
        return 0
    if key == "owner.hit_pct" and (debuffs.get("misery") or debuffs.get("faeriefire") == 2):
        return -3
    if key != "owner.crit_pct":
        return 0
    of_spells = any(debuffs.get(name) for name in ("shadowmastery", "improvedscorch", "winterschill"))
    of_all = any(debuffs.get(name) for name in ("heartofthecrusader", "masterpoisoner", "totemofwrath"))
    return -(5 if of_spells else 0) - (3 if of_all else 0)
