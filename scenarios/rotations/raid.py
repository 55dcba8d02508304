"""What the raid gives to the party and does to its enemies."""

from collections.abc import Iterator

from ..game.class_catalog import RAID, ClassCatalog
from ..game.class_rows.effects import TRAITS
from ..game.class_rows.raid import RaidBuff
from ..game.conditions import both
from ..game.row_index import MOST_RANKS
from ..inputs.errors import ScenarioError, shown, suggestion
from ..skirmish.names import raid_buff
from .character import SourcedEffect


class Raid:
    """The raid buffs of one scenario.

    Parameters
    ----------
    classes : ClassCatalog
    wanted : bool or tuple of str
        The scenario's `raid_buffs`: all, none, or these.
    scale : float
        The share of level 80's attack power and spell power that a buff gives at the scenario's level.
    """

    def __init__(self, classes: ClassCatalog, wanted: bool | tuple[str, ...], scale: float) -> None:
        known = list(classes.raw(RAID))
        if isinstance(wanted, bool):
            wanted = tuple(known) if wanted else ()
        for name in wanted:
            if name not in known:
                raise ScenarioError("raid_buffs", f"{shown(name)} is not a raid buff; {suggestion(name, known)}")
        self._every = {name: classes.row(RaidBuff, RAID, (name,), MOST_RANKS) for name in known}
        self.buffs = {name: self._every[name] for name in wanted}
        self._scale = scale

    @property
    def marks(self) -> frozenset[str]:
        """Auras that conditions find on every enemy."""
        return frozenset(mark for buff in self.buffs.values() for mark in buff.marks)

    @property
    def pet_buffs(self) -> list[str]:
        """The spells that raise a pet's stats."""
        return [name for buff in self.buffs.values() for name in buff.pet_buffs]

    @property
    def groups(self) -> dict[str, str]:
        """By its name in the spell tables, each group of effects that do not stack, as the class tables name it."""
        return {buff.spell_group: name for name, buff in self._every.items() if buff.spell_group}

    @property
    def strongest(self) -> dict[str, float]:
        """By its name in the spell tables, the size of each group's effect that the raid keeps up."""
        grouped = [buff for buff in self.buffs.values() if buff.spell_group]
        return {str(buff.spell_group): abs(effect.value) for buff in grouped for effect in buff.effects.values()}

    def for_party(self) -> Iterator[SourcedEffect]:
        """The buffs, and the debuffs that change the attacks on an enemy."""
        return self._effects(on_enemy=False)

    def for_enemies(self) -> Iterator[SourcedEffect]:
        """The debuffs that change an enemy's own stats."""
        return self._effects(on_enemy=True)

    def _effects(self, on_enemy: bool) -> Iterator[SourcedEffect]:
        for name, buff in self.buffs.items():
            for effect in buff.effects.values():
                if (effect.scope == "enemy" and effect.effect in TRAITS) != on_enemy:
                    continue
                size = self._scale if "_power" in (effect.stat or "") else 1
                lasting = "" if buff.lasts_s is None else f"time_s < {buff.lasts_s:f}"
                changes = {
                    "value": effect.value * size,
                    "scope": None if on_enemy else effect.scope,
                    "when": both(effect.when, lasting),
                }
                yield SourcedEffect(raid_buff(name), effect.model_copy(update=changes), personal=True)
