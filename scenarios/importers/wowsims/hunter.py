"""A hunter with its gear: the totals, weapon and effects of a scenario's `[owner]`."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...game import talents
from ...game.catalog import Catalog
from ...inputs.errors import ScenarioError
from ...inputs.names import folded, title
from ...pets.hunter_sheet import GEAR_STATS, brought_by, scaling_of
from .equipment import Outfit, add_amounts
from .export import Export, Options, by_folded_name, is_chosen, spaced
from .item_table import ItemTable

_RANGED_DPS = 2  # Its place in a list of pseudo-stats.
_BOW = 1
_GUN = 3
_DIGITS = 4
_FROM_RAID = ("crit_pct", "hit_pct", "spell_crit_pct", "spell_hit_pct", "mana", "mana_per_5_s")
_FOR_SPELLS = {"hit_rating": "spell_hit_rating", "crit_rating": "spell_crit_rating"}
# The kinds of creature that Improved Tracking works on. The types that wowsims has besides are these.
_UNTRACKED = ("", "mobtypeunknown", "mobtypemechanical")


class GearedHunter:
    """One hunter's part of a scenario.

    Parameters
    ----------
    export : Export
    options : Options
    table : ItemTable
    catalog : Catalog
    build : dict of str to int
    race : str
    settings : mapping
        The raid's buffs by folded name, with the hunter's own.
    buffs : list of str
        Our auras for those.

    Attributes
    ----------
    totals : dict of str to float
        Keys of `[owner]`.
    passive, pressed : list of str
        Rows of pets/items.toml.
    potion_before_the_pull : str or None
    left_out : list of str
    """

    def __init__(
        self,
        export: Export,
        options: Options,
        table: ItemTable,
        catalog: Catalog,
        *,
        build: talents.Build,
        race: str,
        settings: Mapping[str, int],
        buffs: list[str],
    ) -> None:
        self._player = export.player
        self._options = options
        self._catalog = catalog
        self._build = build
        self._race = race
        self._facts = catalog.game.table("wowsims_gear")
        targets = export.encounter.targets
        self._mob_type = folded(targets[0].mob_type) if targets else "mobtypegiant"
        self.outfit = Outfit(export.player, table, catalog.game)
        self.left_out = list(self.outfit.left_out)
        self.totals = self._stats(settings, buffs) | self._weapon()
        effects = [*self._racials(), *self.outfit.effects, *self._consumables()]
        self.pressed = [name for name in effects if catalog.spell(name, 1).is_pressed_item]
        self.passive = [name for name in effects if name not in self.pressed]
        self.potion_before_the_pull = self._pressed_row(export.player.consumes.prepop_potion)
        if export.player.enable_item_swap:
            self.left_out.append("Swapping weapons during the fight.")

    def _stats(self, settings: Mapping[str, int], buffs: list[str]) -> dict[str, float]:
        game = self._catalog.game
        sheet = game.table("hunter_sheet")
        if self._race not in sheet["races"]:
            raise ScenarioError("player.race", f"should be a hunter's: one of {', '.join(sheet['races'])}.")
        flat = dict.fromkeys((*GEAR_STATS, *_FOR_SPELLS.values()), 0.0)
        parts = (sheet["base"], sheet["races"][self._race], self.outfit.flat, *self._consumed(), *self._given(settings))
        for amounts in parts:
            shared = {of_spells: amounts.get(rating, 0) for rating, of_spells in _FOR_SPELLS.items()}
            add_amounts(flat, {**shared, **amounts})
        flat["attack_power"] += aspect_power(self._catalog, self._build)
        flat["intellect"] *= 1 + self.outfit.percentages["intellect"] / 100

        scaling = scaling_of(self._catalog, self._build, buffs)
        totals = brought_by(flat, scaling, self._catalog)
        as_spells = flat | {rating: flat[of_spells] for rating, of_spells in _FOR_SPELLS.items()}
        spell_totals = brought_by(as_spells, scaling, self._catalog)
        totals |= {key: spell_totals[key] for key in ("spell_hit_pct", "spell_crit_pct")}
        add_amounts(totals, {key: flat[key] for key in _FROM_RAID if key in flat})
        add_amounts(totals, sheet["final"])
        for name, per_rank in sheet["talents"].items():
            rank = self._build.get(name, 0)
            add_amounts(totals, {key: rank * amount for key, amount in per_rank.items() if key in totals})
        mana = totals["mana"] + game.table("hunter")["base_mana"]
        totals["mana"] = mana * (1 + self.outfit.percentages["mana"] / 100)
        if (excess_pct := totals["armor_penetration_pct"] - 100) > 0:  # Idle, until something is taken off.
            totals["extra_armor_penetration_rating"] = excess_pct * self._catalog.rules.armor_penetration_rating_per_pct
            totals["armor_penetration_pct"] = 100
        for key, total in totals.items():
            if key.endswith("_pct") and key != "haste_pct" and total > 100:
                self.left_out.append(f"The part of owner.{key} above 100.")
                totals[key] = 100
        return {key: round(total, _DIGITS) for key, total in totals.items() if total > 0}

    def _consumed(self) -> Iterator[Mapping[str, float]]:
        """The stats of professions, food, and a flask or else elixirs."""
        player, consumes = self._player, self._player.consumes
        yield from (stats for name, stats in self._facts["professions"].items() if player.has_profession(name))
        drinks = [consumes.flask] if is_chosen(consumes.flask) else [consumes.battle_elixir, consumes.guardian_elixir]
        known = by_folded_name(self._facts["consumables"])
        for choice in filter(is_chosen, (*drinks, consumes.food)):
            if folded(choice) not in known:
                self.left_out.append(f"The consumable {title(spaced(choice))}.")
                continue
            yield known[folded(choice)]
            if player.has_profession("alchemy"):
                yield by_folded_name(self._facts["mixology"]).get(folded(choice), {})

    def _given(self, settings: Mapping[str, int]) -> Iterator[Mapping[str, float]]:
        """The flat stats of the raid's buffs."""
        for group in self._facts["buffs"]:
            amounts = [0.0]
            for name, forms in group["from"].items():
                if strength := settings.get(folded(name)):
                    amounts.append(forms[min(strength, len(forms)) - 1] if isinstance(forms, tuple) else forms)
            yield dict.fromkeys(group["stats"], max(amounts))

    def _weapon(self) -> dict[str, float]:
        weapon = self.outfit.items.get("ranged")
        if weapon is None or not weapon.weapon_damage_min:
            self.left_out.append("The hunter's shots, as it has no ranged weapon that the item table knows.")
            return {}
        pseudo_stats = [*self._player.bonus_stats.pseudo_stats, *[0.0] * (_RANGED_DPS + 1)]
        added = pseudo_stats[_RANGED_DPS] * weapon.weapon_speed
        ammo_dps = by_folded_name(self._facts["ammo"]).get(folded(self._options.ammo))
        if ammo_dps is None and self._options.ammo:
            self.left_out.append(f"The ammunition {title(spaced(self._options.ammo))}.")
        return {
            "weapon_min": weapon.weapon_damage_min + added,
            "weapon_max": weapon.weapon_damage_max + added,
            "weapon_speed_s": weapon.weapon_speed,
            "ammo_dps": 0 if weapon.id in self._facts["needs_no_ammo"] else ammo_dps or 0,
        }

    @property
    def shoots(self) -> bool:
        return "weapon_min" in self.totals

    def _racials(self) -> list[str]:
        """Those that `owner.race` does not bring by itself."""
        weapon = self.outfit.items.get("ranged")
        weapon_type = weapon.ranged_weapon_type if weapon else 0
        applies = {
            "arcane_torrent": self._race == "blood_elf",
            "berserking": self._race == "troll",
            "beast_slaying": self._race == "troll" and self._mob_type == "mobtypebeast",
            "bow_specialization": self._race == "troll" and weapon_type == _BOW,
            "gun_specialization": self._race == "dwarf" and weapon_type == _GUN,
        }
        return [name for name, holds in applies.items() if holds]

    def _consumables(self) -> list[str]:
        consumes = self._player.consumes
        rows = [self._pressed_row(consumes.default_potion), self._pressed_row(consumes.default_conjured)]
        if self._player.has_profession("engineering"):
            if consumes.thermal_sapper:
                rows.append("global_thermal_sapper_charge")
            if consumes.explosive_decoy:
                self.left_out.append("The consumable Explosive Decoy.")
            rows.append(self._pressed_row(consumes.filler_explosive))
        elif consumes.thermal_sapper or consumes.explosive_decoy or is_chosen(consumes.filler_explosive):
            self.left_out.append("Explosives, which need Engineering, as in wowsims.")
        return [row for row in rows if row]

    def _pressed_row(self, choice: str) -> str | None:
        row: str | None = by_folded_name(self._catalog.game.table("wowsims")["pressed"]).get(folded(choice))
        if row is None and is_chosen(choice):
            self.left_out.append(f"The consumable {title(spaced(choice))}.")
        return row

    def tuning(self, weaves: bool | None, runs_in: bool) -> dict[str, Any]:
        """What the export's options change in our rows. The arguments are a `Rotation`'s."""
        tuning: dict[str, Any] = {} if weaves is None else {"explosive_trap.hasted_gcd": True}
        half_way_s = self._options.time_to_trap_weave_ms / 2000
        if weaves is False:
            tuning["trap_weaving.owner_moving"] = 0
        elif weaves:
            # The run to the target is made during other casts. Auto Shot waits for the run back, and half a second.
            if half_way_s + 0.5 != self._catalog.spell("trap_weaving", 1).duration_s:
                tuning["trap_weaving.duration_s"] = half_way_s + 0.5
            if half_way_s > self._catalog.spell("explosive_trap", 1).least_gcd_s:
                tuning["explosive_trap.least_gcd_s"] = half_way_s
        if runs_in and half_way_s != self._catalog.spell("run_to_the_target", 1).gcd_s:
            tuning["run_to_the_target.gcd_s"] = half_way_s
        uptime = self._options.sniper_training_uptime
        if "sniper_training" in self._build and uptime < 1:
            effects = self._catalog.spell("sniper_training", 1).effects
            tuning |= {f"sniper_training.{key}": f"*{uptime:g}" for key in effects if key.endswith("damage_pct")}
        if "improved_tracking" in self._build and self._mob_type in _UNTRACKED:
            tuning["improved_tracking.owner_damage_pct"] = 0
        return tuning


def aspect_power(catalog: Catalog, build: talents.Build) -> float:
    """The attack power of Aspect of the Dragonhawk, before any percentage."""
    aspect = catalog.game.table("hunter_sheet")["aspect"]
    return float(aspect["mastered_attack_power" if "aspect_mastery" in build else "attack_power"])
