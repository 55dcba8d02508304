"""What a hunter wears: the flat stats of its items, gems, enchants and sets, and the rows for their effects."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from ...game.database import GameData
from ...inputs.errors import ScenarioError, shown, suggestion
from ...inputs.names import folded
from .export import Player, Worn
from .item_table import Entry, ItemTable

# Each slot in an export's order, with the item table's type for it.
SLOTS = {
    **{"head": 1, "neck": 2, "shoulder": 3, "back": 4, "chest": 5, "wrist": 6, "hands": 7, "waist": 8, "legs": 9},
    **{"feet": 10, "ring1": 11, "ring2": 11, "trinket1": 12, "trinket2": 12, "main_hand": 13, "off_hand": 13},
    "ranged": 14,
}
# Our names for the places in a list of stats that a hunter reads.
_STATS = {
    **{1: "agility", 2: "stamina", 3: "intellect", 6: "mana_per_5_s", 12: "hit_rating", 13: "crit_rating"},
    **{14: "haste_rating", 15: "armor_penetration_rating", 17: "mana", 21: "attack_power"},
    **{7: "spell_hit_rating", 8: "spell_crit_rating"},
}
_META = 1
_PRISMATIC = 8
_PRIMARIES = {2: "red", 3: "blue", 4: "yellow"}
_COLOURS = {2: "red", 3: "blue", 4: "yellow", 5: "blue yellow", 6: "red yellow", 7: "red blue", 8: "red yellow blue"}
_TWO_HANDED = 4
_SET_PIECES = (2, 4)


class Outfit:
    """The sum of what a player wears.

    Attributes
    ----------
    flat : dict of str to float
        Stats, before any percentage.
    percentages : Counter
        What gems add to a whole stat.
    effects : list of str
        Rows of pets/items.toml.
    items : dict of str to Entry
        By slot.
    left_out : list of str
    """

    def __init__(self, player: Player, table: ItemTable, game: GameData) -> None:
        self._table = table
        self._facts = game.table("wowsims_gear")
        self._is_blacksmith = player.has_profession("blacksmithing")
        self.flat: dict[str, float] = defaultdict(float)
        self.percentages: Counter[str] = Counter()
        self.effects: list[str] = []
        self.left_out: list[str] = []
        self._unknown: list[str] = []
        self._lacking: list[str] = []

        worn = by_slot(player, table)
        self._unknown += [f"item {each.id}" for each in player.equipment.items if each and _is_unknown(each, table)]
        self.items = {slot: table.items[each.id] for slot, each in worn.items()}
        gems = {slot: self._socketed(slot, each) for slot, each in worn.items()}
        colours = Counter(colour for each in gems.values() for gem in each if gem for colour in _colours_of(gem))
        for slot, item in self.items.items():
            self._add_item(item, [self._if_active(gem, colours) for gem in gems[slot]])
            self._add_enchant(worn[slot].enchant)
        self._add_sets()
        self._add_stats(player.bonus_stats.stats)
        if self._unknown:
            self.left_out.append(f"What the item table does not have: {', '.join(self._unknown)}.")
        if self._lacking:
            self.left_out.append(f"Any effect beyond plain stats of: {'; '.join(dict.fromkeys(self._lacking))}.")

    def _socketed(self, slot: str, worn: Worn) -> list[Entry | None]:
        """An item's gems. The belt has a socket beyond its own, and so have a blacksmith's wrists and gloves."""
        item = self._table.items[worn.id]
        has_extra = slot == "waist" or (slot in ("wrist", "hands") and self._is_blacksmith)
        sockets = len(item.gem_sockets) + has_extra
        if any(worn.gems[sockets:]):
            self.left_out.append(f"The gem for which {item.name} has no socket, as in wowsims.")
        self._unknown += [f"gem {gem}" for gem in worn.gems[:sockets] if gem and gem not in self._table.gems]
        return [self._table.gems.get(gem or 0) for gem in worn.gems[:sockets]]

    def _if_active(self, gem: Entry | None, colours: Mapping[str, int]) -> Entry | None:
        """A gem, unless it is a meta gem whose colours are not met."""
        if gem is None or gem.color != _META:
            return gem
        if compared := self._facts["meta_comparisons"].get(str(gem.id)):
            is_met = colours[compared[0]] > colours[compared[1]]
        else:
            needed = zip(("red", "yellow", "blue"), self._facts["meta_counts"].get(str(gem.id), ()), strict=False)
            is_met = all(colours[colour] >= count for colour, count in needed)
        if not is_met:
            self.left_out.append(f"{gem.name}, whose colours are not met, as in wowsims.")
        return gem if is_met else None

    def _add_item(self, item: Entry, gems: Sequence[Entry | None]) -> None:
        for each in filter(None, (item, *gems)):
            self._add_stats(each.stats)
            self.percentages.update(self._facts["gem_percentages"].get(str(each.id), {}))
            may_have_effect = each.id in self._facts["lacking_items"] or each.type == SLOTS["trinket1"]
            self._add_effect(each.name, each.id, "items", may_have_effect)
        if 0 < len(item.gem_sockets) <= len(gems) and all(map(_fits, gems, item.gem_sockets)):
            self._add_stats(item.socket_bonus)

    def _add_enchant(self, effect_id: int) -> None:
        if enchant := self._table.enchants.get(effect_id):
            self._add_stats(enchant.stats)
            add_amounts(self.flat, self._facts["enchant_stats"].get(str(effect_id), {}))
            self._add_effect(enchant.name, effect_id, "enchants", effect_id in self._facts["lacking_enchants"])
        elif effect_id:
            self._unknown.append(f"enchant {effect_id}")

    def _add_effect(self, name: str, its_id: int, kind: str, may_have_effect: bool) -> None:
        row = next((row for row, ids in self._facts[kind].items() if its_id in ids), None)
        if row in self.effects:
            self.left_out.append(f"The effect of {name}, as the same one is worn already.")
        elif row:
            self.effects.append(row)
        elif may_have_effect:
            self._lacking.append(name)

    def _add_sets(self) -> None:
        known = self._facts["sets"]
        counts = Counter(known.get(item.set_name, item.set_name) for item in self.items.values() if item.set_name)
        for name, count in counts.items():
            for pieces in (pieces for pieces in _SET_PIECES if count >= pieces):
                bonus = f"{name}_{pieces}pc"
                if bonus in self._facts["set_stats"]:
                    add_amounts(self.flat, self._facts["set_stats"][bonus])
                elif name in known.values():
                    self.effects.append(bonus)
                else:
                    self._lacking.append(f"the set {name}")

    def _add_stats(self, stats: Sequence[float]) -> None:
        add_amounts(self.flat, {name: stats[place] for place, name in _STATS.items() if place < len(stats)})


def add_amounts(totals: dict[str, float], amounts: Mapping[str, float]) -> None:
    for name, amount in amounts.items():
        totals[name] = totals.get(name, 0) + amount


def _is_unknown(worn: Worn, table: ItemTable) -> bool:
    return bool(worn.id) and worn.id not in table.items


def _colours_of(gem: Entry) -> list[str]:
    return _COLOURS.get(gem.color, "").split()


def _fits(gem: Entry | None, socket: int) -> bool:
    """Whether a gem earns its socket's part of the bonus."""
    if gem is None or _META in (gem.color, socket):
        return gem is not None and gem.color == socket
    return socket == _PRISMATIC or _PRIMARIES.get(socket) in _colours_of(gem)


def by_slot(player: Player, table: ItemTable) -> dict[str, Worn]:
    """The known items by slot. One that is out of its place, as in a short list, takes the first that is free."""
    slots: dict[str, Worn] = {}
    places = [*SLOTS, *[""] * len(player.equipment.items)]
    for place, worn in zip(places, player.equipment.items, strict=False):
        if worn and worn.id in table.items:
            item = table.items[worn.id]
            free = [slot for slot, its_type in SLOTS.items() if its_type == item.type and slot not in slots]
            if not free:
                raise ScenarioError("player.equipment", f"has no slot left for {item.name}; export it again.")
            slots[place if place in free else free[0]] = worn
    return {slot: slots[slot] for slot in SLOTS if slot in slots}


def slot_named(written: str, key: str) -> str:
    """The slot that a user's spelling stands for."""
    slot = next((slot for slot in SLOTS if folded(slot) == folded(written)), None)
    if slot is None:
        raise ScenarioError(key, f"unknown slot {shown(written)}; {suggestion(written, SLOTS)}")
    return slot


def fitting(slot: str, written: str, table: ItemTable, key: str) -> list[Entry]:
    """The items of this name or id that go in a slot."""
    named = table.named(written, key)
    found = [item for item in named if item.type == SLOTS[slot]]
    if not found:
        raise ScenarioError(key, f"{named[0].name} does not go in the slot {slot}; choose another.")
    return found


def wearing(player: Player, slot: str, item: Entry, table: ItemTable) -> Player:
    """The player with another item in a slot. It has the slot's enchant, and gems like those that were there.

    A socket beyond the old item's gets the player's commonest gem.
    """
    slots = by_slot(player, table)
    old = slots.get(slot, Worn())
    if old.id == item.id:
        return player
    known = [gem for each in slots.values() for gem in each.gems if gem in table.gems]
    metas = [gem for gem in known if table.gems[gem].color == _META]
    commonest = [gem for gem, _ in Counter(gem for gem in known if gem not in metas).most_common(1)]
    old_sockets = len(table.items[old.id].gem_sockets) if old.id else 0
    spare = [gem for gem in old.gems[:old_sockets] if gem and gem not in metas]
    gems: list[int | None] = []
    for socket in item.gem_sockets:
        choices = metas if socket == _META else spare or commonest
        gems.append(choices[0] if choices else 0)
        if socket != _META:
            spare = spare[1:]
    slots[slot] = Worn(id=item.id, enchant=old.enchant, gems=[*gems, *old.gems[old_sockets:]])
    if item.hand_type == _TWO_HANDED:
        slots.pop("off_hand", None)
    elif slot == "off_hand" and "main_hand" in slots and table.items[slots["main_hand"].id].hand_type == _TWO_HANDED:
        del slots["main_hand"]
    unknown = [each for each in player.equipment.items if each and _is_unknown(each, table)]
    equipment = player.equipment.model_copy(update={"items": [*map(slots.get, SLOTS), *unknown]})
    return player.model_copy(update={"equipment": equipment})
