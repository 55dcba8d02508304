"""The words by which an effect picks out abilities: their names, their schools, and tags."""

from ..game.class_rows.abilities import Ability
from ..game.class_rows.words import SCHOOLS

HANDS = ("main_hand", "off_hand")
TAGS = (
    *(*SCHOOLS, *HANDS, "all", "magic", "melee", "ranged", "spell", "heal", "direct_heal", "bleed"),
    *("auto_attack", "special", "timed", "melee_power", "stealth"),
)
# What results call the two auto attacks.
MELEE_SWING = "melee"
AUTO_SHOT = "auto_shot"
SWINGS = (MELEE_SWING, AUTO_SHOT)
SILENT = "silent"  # Tags a row whose hits set nothing off.
COPIED_SWING = "copied_swing"  # Tags a row that rolls on the table of a swing.

_BY_TABLE = {"melee": "melee", "melee_no_avoid": "melee", "ranged": "ranged", "spell": "spell", "heal": "heal"}


def words_for(name: str, row: Ability, hand: str | None = None) -> frozenset[str]:
    """Every word that picks out this ability, when it strikes with `hand`."""
    kind = _BY_TABLE.get(row.hit_table)
    pressed = row.use != "triggered"
    words = {
        "all": True,
        row.school: row.hostile or row.heals,
        "magic": row.hostile and row.school != "physical",
        "bleed": row.bleed,
        "direct_heal": pressed and bool(row.heal_max),
        "auto_attack": name in SWINGS,
        "special": pressed and row.hostile,
        "timed": bool(row.cast_s),
        hand or "main_hand": kind == "melee",
    }
    own = (name, row.part_of, kind, *row.tags)
    return frozenset((*(word for word, fits in words.items() if fits), *filter(None, own)))
