"""What the settings of worldserver.conf do to pets."""

from ...game.rules import LONGEST_UPDATE_S
from ...game.tuning import Place
from .changes import RATES, Edit
from .comparison import Comparison
from .creature_changes import creature_families
from .rows import CONF, Rows, number

_RANKS = ("Normal", "Elite.Elite", "Elite.RARE", "Elite.RAREELITE", "Elite.WORLDBOSS")
# Each setting that has no key: its default, and what it changes.
_UNPRICED = {
    **{f"Rate.Creature.{rank}.SpellDamage": (1, "the spell damage of guardians of that rank") for rank in _RANKS},
    "Rate.MissChanceMultiplier.TargetCreature": (11, "how often spells miss"),
    "Rate.MissChanceMultiplier.OnlyAffectsPlayer": (0, "how often spells miss"),
    "WorldBossLevelDiff": (3, "how many levels up a boss counts"),
    "Rate.Talent": (1, "which builds are legal"),
    "Rate.Talent.Pet": (1, "which builds are legal"),
    "Pet.RankMod.Health": (1, "a pet's health"),
    "Rate.MoveSpeed.NPC": (1, "a pet's travel"),
}
DEFAULTS: dict[str, float] = {
    "Rate.Focus": 1,
    "Rate.Mana": 1,
    "MapUpdateInterval": 10,
    "MaxPlayerLevel": 80,
    **{name: default for name, (default, _) in _UNPRICED.items()},
}
_LONGEST_UPDATE_MS = 1000 * LONGEST_UPDATE_S
_MANA_BY_RATE = (417, 1860, 1863, 17252)  # `Creature::Regenerate` leaves out the Imp and the Water Elemental.


def read_settings(comparison: Comparison) -> None:
    """Prices the changed settings that have a key, and flags the others."""
    for name in DEFAULTS:
        old, new = _setting(comparison.before.rows, name), _setting(comparison.after.rows, name)
        if old == new:
            continue
        rows = [(CONF, (name,))]
        if name == "MapUpdateInterval" and new > _LONGEST_UPDATE_MS:
            comparison.flag(name, f"is {new:g} ms, and the longest that can be simulated is {_LONGEST_UPDATE_MS}", rows)
        elif name == "MapUpdateInterval":
            place = Place("rules", "", "update_interval_s")
            edit = Edit(comparison.plain.rules.update_interval_s, new / 1000)
            comparison.edit(place, edit, comparison.catalog.rules.update_interval_s, rows)
        elif name in ("Rate.Focus", "Rate.Mana") and old:
            _scale_regeneration(comparison, name, new / old)
        elif name != "MaxPlayerLevel":  # That one decides which base stats are read.
            changed = _UNPRICED[name][1] if name in _UNPRICED else "regeneration"
            comparison.flag(name, f"goes from {old:g} to {new:g}, which changes {changed}", rows)


def _setting(rows: Rows, name: str) -> float:
    row = rows.table(CONF).get((name,))
    return DEFAULTS[name] if row is None else number(row, "value")


def _scale_regeneration(comparison: Comparison, setting: str, factor: float) -> None:
    for family in creature_families(comparison.plain):
        is_scaled = family.resource == "focus" if setting == "Rate.Focus" else family.creature_entry in _MANA_BY_RATE
        for field in RATES if is_scaled else ():
            if old := getattr(family, field):
                present = getattr(comparison.catalog.any_family(family.name), field)
                edit = Edit(old, old * factor, is_rate=True)
                comparison.edit(Place(family.name, "", field), edit, present, [(CONF, (setting,))])
