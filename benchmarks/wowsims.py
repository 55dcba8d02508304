"""Runs the fights of bm-raid and of the hunter presets in a wowsimcli binary of wowsims/wotlk."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

# The exports that the hunter presets follow: wowsims' own Ulduar setups, as its Export > JSON writes them.
EXPORTS = {f"hunter-{spec}": f"{spec}_p2.settings.json" for spec in ("bm", "mm", "sv")}

IMPROVED = "TristateEffectImproved"
REGULAR = "TristateEffectRegular"
# Places in its list of stats.
STAMINA, MELEE_HIT, MANA, ARMOR, RANGED_ATTACK_POWER, BLOCK_VALUE = 2, 12, 17, 20, 21, 24
GLYPH_OF_BESTIAL_WRATH, SCORPID_STING = 42902, 3043
DRAGONHAWK = 390  # The attack power of its aspect, which wowsims puts up at the pull.
# Kill Command, Bestial Wrath, Rabid, Call of the Wild and Bloodlust.
COOLDOWNS = [*({"spellId": spell} for spell in (34026, 19574, 53401, 53434)), {"spellId": 2825, "tag": -1}]
# Without a weapon, the hunter would shoot without end. With this one it shoots once.
BOW = {"id": 1, "type": "ItemTypeRanged", "rangedWeaponType": "RangedWeaponTypeBow", "weaponSpeed": 1000}


class Fight(NamedTuple):
    request: dict[str, Any]
    metric: str  # Our name for the DPS that is compared.


class Dps(NamedTuple):
    mean: float
    stdev: float


def stats(amounts: dict[int, float]) -> list[float]:
    return [amounts.get(place, 0) for place in range(40)]


def pet_alone() -> dict[str, Any]:
    """The fight of bm-raid. The hunter has no gear, and bonuses make up its totals."""
    pet_talents = {"cobraReflexes": 2, "spikedCollar": 3, "cullingTheHerd": 3, "spidersBite": 3, "wildHunt": 2}
    pet_talents |= {"bloodthirsty": 1, "sharkAttack": 2, "rabid": True, "callOfTheWild": True}
    actions = [{"castSpell": {"spellId": spell}} for spell in COOLDOWNS]
    # Scorpid Sting deals no damage. It keeps the hunter from polling every 50 ms, which would slow wowsims down.
    actions += [{"castSpell": {"spellId": {"spellId": SCORPID_STING}}}]
    hunter = {
        "race": "RaceOrc",
        "class": "ClassHunter",
        "database": {"items": [BOW]},
        "equipment": {"items": [{"id": BOW["id"]}]},
        "talentsString": "51200201505112243120531251-025305101",
        "glyphs": {"major1": GLYPH_OF_BESTIAL_WRATH},
        "bonusStats": {
            "stats": stats({RANGED_ATTACK_POWER: 4475 - DRAGONHAWK, STAMINA: 1184, MELEE_HIT: 6 * 32.79, MANA: 1e6})
        },
        "consumes": {"petFood": "PetFoodSpicedMammothTreats"},
        "buffs": {"blessingOfKings": True},
        "hunter": {"options": {"petType": "Cat", "petTalents": pet_talents, "petUptime": 1}},
        "rotation": {"type": "TypeAPL", "priorityList": [{"action": action} for action in actions]},
    }
    buffs = dict.fromkeys(["battleShout", "giftOfTheWild", "strengthOfEarthTotem", "windfuryTotem"], IMPROVED)
    buffs |= dict.fromkeys(["leaderOfThePack", "moonkinAura"], REGULAR)
    flags = dict.fromkeys(["unleashedRage", "sanctifiedRetribution", "swiftRetribution", "bloodlust"], True)
    debuffs = ["sunderArmor", "mangle", "bloodFrenzy", "heartOfTheCrusader", "curseOfElements", "misery"]
    return {
        "raid": {
            "parties": [{"players": [hunter]}],
            "buffs": buffs | flags,
            "debuffs": dict.fromkeys(debuffs, True) | {"faerieFire": REGULAR},
        },
        "encounter": {
            "duration": 300,
            "executeProportion35": 0.35,
            "targets": [{"level": 83, "stats": stats({ARMOR: 10643, BLOCK_VALUE: 76})}],
        },
    }


def whole_hunter(export: Path) -> dict[str, Any]:
    """The fight of an export. It brings its own items, so the binary needs no item table built in."""
    settings = json.loads(export.read_text())
    table = json.loads(export.with_name("db.json").read_text())
    worn = settings["player"]["equipment"]["items"]
    database = {
        "items": [item for item in table["items"] if item["id"] in {slot.get("id") for slot in worn}],
        "gems": [gem for gem in table["gems"] if any(gem["id"] in slot.get("gems", ()) for slot in worn)],
        "enchants": [row for row in table["enchants"] if row["effectId"] in {slot.get("enchant") for slot in worn}],
    }
    party = {"players": [settings["player"] | {"database": database}], "buffs": settings["partyBuffs"]}
    return {
        "raid": {"parties": [party], "buffs": settings["raidBuffs"], "debuffs": settings["debuffs"]},
        "encounter": settings["encounter"],
    }


def fight_of(preset: str, exports: Path | None) -> Fight:
    if preset == "bm-raid":
        return Fight(request=pet_alone(), metric="pet_dps")
    if preset not in EXPORTS or exports is None:
        raise SystemExit(f"wowsims can play bm-raid, and with --exports {', '.join(EXPORTS)}; not {preset}")
    return Fight(request=whole_hunter(exports / EXPORTS[preset]), metric="total_dps")


def run(binary: Path, fight: Fight, fights: int) -> Dps:
    with tempfile.TemporaryDirectory() as folder:
        given, answer = Path(folder, "request.json"), Path(folder, "result.json")
        given.write_text(json.dumps(fight.request | {"simOptions": {"iterations": fights, "randomSeed": 1}}))
        subprocess.run(
            [binary.absolute(), "sim", "--infile", given, "--outfile", answer],
            check=True,
            timeout=300,
            stderr=subprocess.DEVNULL,
        )
        result = json.loads(answer.read_text())
    if result.get("errorResult"):
        raise SystemExit(f"wowsims refused the fight: {result['errorResult'][:300]}")
    hunter = result["raidMetrics"]["parties"][0]["players"][0]  # Its DPS includes its pet's.
    dps = (hunter["pets"][0] if fight.metric == "pet_dps" else hunter)["dps"]
    return Dps(mean=dps["avg"], stdev=dps.get("stdev", 0.0))
