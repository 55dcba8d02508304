"""The enemies of an encounter: their stats, their defences and their places."""

import math

from ..game.class_catalog import ENEMIES as ENEMY_TABLE
from ..game.class_catalog import ClassCatalog
from ..game.class_rows.enemies import Creature, Group
from ..game.class_rows.profiles import Sheet
from ..game.class_rows.words import SCHOOLS
from ..game.combat import BOSS_LEVEL_GAP, Defender, armor_constant, average_resist, base_chances
from ..game.conditions import both
from ..inputs.errors import ScenarioError, suggestion
from . import policy
from .character import BINARY, Character, Step, Surroundings, effects_of
from .compile.roster import ENEMIES, Roster
from .raid import Raid
from .schema import Target
from .stats import TOP_LEVEL, level_scale

_SPREAD_YD = 1.5
_ABREAST = 3


class Enemies:
    """Adds groups of enemies to a roster, sized for a party of one level."""

    def __init__(self, classes: ClassCatalog, surroundings: Surroundings, raid: Raid, level: int) -> None:
        self._classes = classes
        self._rules = classes.catalog.rules
        self._surroundings = surroundings
        self._raid = raid
        self._level = level

    def add(self, roster: Roster, label: str, group: Group, target: Target | None) -> None:
        """`target` holds the scenario's changes, which are for the encounter's first group alone."""
        if group.creature not in (known := self._classes.names(ENEMY_TABLE, "creatures")):
            raise ScenarioError(f"tuning.enemies.{label}.creature", f"is unknown; {suggestion(group.creature, known)}")
        creature = self._classes.row(Creature, ENEMY_TABLE, ("creatures", group.creature))
        defender = Defender(level=self._level + creature.levels_up, is_boss=creature.levels_up == BOSS_LEVEL_GAP)
        # The same share of damage gets through at any level.
        armor = creature.armor * armor_constant(self._level) / armor_constant(TOP_LEVEL)
        count = group.count
        if target:
            armor = armor if target.armor is None else target.armor
            count = target.count or count
            swings = base_chances(self._rules, defender, self._level, "melee", is_swing=True)
            roster.glance_factor = swings.glance_factor
        for copy in range(count):
            roster.add(
                self._character(label, creature),
                ENEMIES,
                f"{label} {copy}",
                group=group,
                flags=_flags(creature, group),
                stats={"armor": armor, **self._defences(defender)},
                x=_SPREAD_YD * (copy // _ABREAST),
                z=group.at_yd + side_offset_yd(copy % _ABREAST),
            )

    def _defences(self, defender: Defender) -> dict[str, float]:
        """The attack tables are those of pet scenarios, under the same rules."""
        rules = self._rules
        melee = base_chances(rules, defender, self._level, "melee", is_swing=True, in_front=True)
        spell = base_chances(rules, defender, self._level, "spell", in_front=True)
        chances_pct = {
            "miss": melee.miss,
            "dodge": melee.dodge,
            "parry": melee.parry,
            "block": melee.block,
            "glance": melee.glance,
            "spell_miss": spell.miss,
            "melee_crit": rules.enemy_crit_pct,
            "melee_crit_taken": -melee.crit_suppression,
            "spell_crit_taken": -spell.crit_suppression,
        }
        magic_taken = 1 - average_resist(rules, defender, self._level)
        return {
            **{name: pct / 100 for name, pct in chances_pct.items()},
            **{f"{school}_taken": magic_taken for school in SCHOOLS if school != "physical"},
            f"{BINARY}_taken": 1 / magic_taken,
            "block_value": defender.block_value,
        }

    def _character(self, label: str, creature: Creature) -> Character:
        scale = level_scale(self._level, self._rules)
        size = scale * (self._level / TOP_LEVEL) ** self._rules.enemy_swing_exponent
        weapon = creature.main_hand
        if weapon:
            weapon = weapon.model_copy(update={"min": weapon.min * size, "max": weapon.max * size})
        known = self._classes.names(ENEMY_TABLE, "abilities")
        for name in creature.abilities:
            if name not in known:
                raise ScenarioError(f"tuning.{label}.abilities", f"{name} is unknown; {suggestion(name, known)}")
        abilities = {name: self._classes.ability(ENEMY_TABLE, name, TOP_LEVEL) for name in creature.abilities}
        return Character(
            name=label,
            level=self._level + creature.levels_up,
            role="enemy",
            fights="melee",
            resource=None,
            sheet=Sheet(main_hand=weapon),
            surroundings=self._surroundings,
            scale=scale,
            abilities=abilities,
            effects=[*effects_of(abilities), *self._raid.for_enemies()],
            known=frozenset(known),
            steps=[Step(name, policy.aim_of(row), both("in_combat", row.when)) for name, row in abilities.items()],
        )


def side_offset_yd(place: int) -> float:
    """How far to the side the nth of a row stands: in the middle, then to either side in turn."""
    return _SPREAD_YD * math.ceil(place / 2) * (-1) ** place


def _flags(creature: Creature, group: Group) -> list[str]:
    flags = {
        "undying": True,
        "boss": creature.boss,
        "rooted": not creature.moves,
        "dormant": not group.engaged,
        "wants_control": creature.wants_control,
    }
    return [flag for flag, applies in flags.items() if applies]
