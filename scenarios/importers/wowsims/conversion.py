"""Builds a scenario from an export, and lists what it leaves behind."""

from collections.abc import Iterator, Mapping
from typing import Any

from ....kernels.vocabulary import MAX_TARGETS
from ...game import talents
from ...game.catalog import Catalog, Customisation
from ...game.database import GameData
from ...game.pet_rows import Family
from ...game.schema import FORMAT
from ...inputs.errors import ScenarioError
from ...inputs.names import folded, title
from ...pets.hunter_sheet import scaling_of
from ...pets.schema import Scenario
from .export import Export, Options, Player, by_folded_name, spaced
from .hunter import GearedHunter, aspect_power
from .item_table import WHERE, ItemTable
from .owners import PetExtras, beyond_the_sidebar, demon_extras, ghoul_extras, with_own_buffs
from .reading import owner_build
from .rotation import Rotation, cooldown_delay_s, ever_uses

HOW_TO_GIVE_ITEMS = f"To read the hunter's gear too, give --items a copy of {WHERE}"

# Places in a target's `stats`.
_ARMOR = 20
_BLOCK_VALUE = 24
_RESISTANCES = slice(29, 34)

_RULES = "classic"
_NEMESIS_PER_RANK = 0.1  # Off the cooldown of Demonic Empowerment.
_BLOODLUST = 2825
_DEMONIC_EMPOWERMENT = 47193
_BOSS_LEVEL = 83
_STAMPEDE_EVERY_S = 60
_BLOODLUST_EVERY_S = 600
_SHATTERING_THROW_LASTS_S = 10
_SHATTERING_THROW_EVERY_S = 300
_MANA_TIDE_LASTS_S = 12
_MANA_TIDE_EVERY_S = 300
_MANA_TIDE_BY_S = 60  # Or halfway through a shorter fight.
_MOST_IN_TURN = 30  # Of the raid's cooldowns that come one after another.
# The specs whose pet is not a choice.
_ONE_PET = {"deathknight": "ghoul", "enhancement_shaman": "spirit_wolves", "shadow_priest": "shadowfiend"}
# The same talent, for pets that walk and pets that fly. wowsims has only the second and the third.
_TWINS = {"dive": "dash", "charge": "swoop"}


class Conversion:
    """One export as a scenario, `document`, and in `left_out` a sentence on each thing that is not carried over.

    With an item table, a hunter comes whole, as `hunter`. Any other owner is only the `totals` that its pet inherits.
    """

    def __init__(self, export: Export, game: GameData, items: ItemTable | None = None) -> None:
        self.game = game
        self.catalog = Catalog(game, Customisation(rules=_RULES))
        self.export = export
        self.player = export.player
        self.names = game.table("wowsims")  # Our names for wowsims' buffs, glyphs and talents.
        self.family, self.options = _pet_of(export.player, game)
        self.left_out: list[str] = []
        self.build = owner_build(self.player, self.family.owner_class, game)
        self._written = {**export.raid_buffs, **export.party_buffs, **self.player.buffs}
        self._debuffs = by_folded_name(export.debuffs)
        self._settings = with_own_buffs(by_folded_name(self._written), self.family, self.options, self.build)
        self.race = self._race()
        if self.race == "draenei":
            self._settings["heroicpresence"] = 1
        self._is_geared = items is not None and self.family.owner_class == "hunter"
        self.document: dict[str, Any] = {
            "format": FORMAT,
            "description": f"{title(self.family.name)}, imported from wowsims",
            "rules": _RULES,
            "fight": self._fight(),
            "target": self._target(),
            "owner": {"race": self.race} if self.race else {},
            "pet": self._pet(),
            "cooldowns": {},
            "events": [],
            "auras": {},
            "tuning": {},
        }
        self.hunter = self._add_hunter(items) if items and self._is_geared else None
        if self.hunter is None:
            self.left_out.insert(0, self._on_gear())
        shoots = self.hunter is not None and self.hunter.shoots
        self.document["owner"] |= {"glyphs": self._glyphs(shoots), "talents": self.build}
        bloodlust_s = self._add_rotation(self.hunter) if self.hunter and shoots else self._add_cooldowns()
        self._add_extras()
        if items and self.family.owner_class == "warlock":
            self._add_warlock_set(items)
        self.document["events"] = list(self._events(bloodlust_s))

    def _on_gear(self) -> str:
        lost = "Gear, enchants, gems and the owner's consumables, with their procs and set bonuses."
        return f"{lost} {HOW_TO_GIVE_ITEMS}" if self.family.owner_class == "hunter" else lost

    def _add_hunter(self, items: ItemTable) -> GearedHunter:
        hunter = GearedHunter(
            self.export,
            self.options,
            items,
            self.catalog,
            build=self.build,
            race=self.race,
            settings=self._settings,
            buffs=self.document["pet"]["buffs"],
        )
        self.document["description"] = f"A hunter and its {title(self.family.name)}, imported from wowsims"
        self.document["owner"] |= hunter.totals | {"buffs": hunter.passive}
        self.left_out += hunter.left_out
        return hunter

    def _add_rotation(self, hunter: GearedHunter) -> float | None:
        """Makes the hunter shoot. Returns when Bloodlust comes, if it does."""
        rotation = Rotation(
            self.export, self.catalog, self.build, hunter.pressed, hunter.potion_before_the_pull, hunter.totals["mana"]
        )
        if not rotation.lines:
            raise ScenarioError(
                "player.rotation", "casts nothing that is known here; choose a preset, and export again."
            )
        self.left_out += rotation.left_out
        self.document["owner"] |= {"rotation": rotation.lines, "precast": rotation.precast}
        self.document["cooldowns"] = rotation.commands
        self.document["tuning"] |= hunter.tuning(rotation.weaves, rotation.runs_in)
        return rotation.bloodlust_s

    def _add_extras(self) -> None:
        auras = self.document["auras"]
        if self.family.owner_class == "warlock":
            is_judged = bool(self._debuffs.get("judgementofwisdom"))
            extras = demon_extras(self.family, self.build, self._settings, is_judged=is_judged)
        elif self.family.name == "ghoul":
            extras = ghoul_extras(self.export, self.family, self.build, self._settings)
        else:
            extras = PetExtras(auras={}, tuning={})
        auras |= extras.auras | self._scrolls()
        if (spell_power := self._settings.get("demonicpactsp")) and self.family.owner_power != "strength":
            auras["raid_demonic_pact"] = {"group": "spell_power", "spell_power_flat": spell_power}
        self.document["pet"]["buffs"] += auras
        self.document["tuning"] |= extras.tuning
        if self.build.get("ferocious_inspiration", 3) < 3 and not self._settings.get("ferociousinspiration"):
            # In wowsims only its top rank gives the buff.
            self.document["tuning"] |= {f"ferocious_inspiration.{key}": 0 for key in ("damage_pct", "owner_damage_pct")}

    def _scrolls(self) -> dict[str, dict[str, float]]:
        """A row for the pet's own scrolls, which in wowsims stack with every buff."""
        consumes, by_rank = self.player.consumes, self.names["pet_scrolls"]
        ranks = {"agility_flat": consumes.pet_scroll_of_agility, "strength_flat": consumes.pet_scroll_of_strength}
        row = {effect: by_rank[rank] for effect, rank in ranks.items() if rank}
        return {"pet_scrolls": row} if row else {}

    def _add_warlock_set(self, items: ItemTable) -> None:
        """The one bonus on a warlock's gear that reaches the demon of an idle owner."""
        worn = [items.items[each.id] for each in self.player.equipment.items if each and each.id in items.items]
        if sum(item.set_name in self.names["warlock_tier_9"] for item in worn) >= 2:
            self.document["pet"]["buffs"].append("warlock_t9_2pc")
            self.left_out[0] = f"{self.left_out[0]} Only tier 9's bonus for the demon is carried over."

    def from_sidebar(self, key: str, shown: float) -> float:
        """One of the `totals`, from the figure on the site's sidebar."""
        if key == "owner.ranged_attack_power":
            scaling = scaling_of(self.catalog, self.build, self.document["pet"]["buffs"])
            return round(shown + aspect_power(self.catalog, self.build) * scaling.attack_power, 4)
        return max(shown + beyond_the_sidebar(key, self.family, self._debuffs), 0)

    def totals(self) -> list[str]:
        """The owner's keys that this pet's damage rests on, which an export does not hold."""
        if self.hunter:
            return []
        family = self.family
        keys = [family.owner_power, "hit_pct"]
        if family.owner_class == "hunter":
            keys.append("stamina")
        if family.inherits_haste:
            keys.append("haste_pct")
        if family.inherited_intellect_pct:
            keys.append("intellect")
        if "demonic_knowledge" in self.build:
            keys.append("stamina")
        if "improved_demonic_tactics" in self.build:
            keys.append("crit_pct")
        return [f"owner.{key}" for key in keys]

    def _race(self) -> str:
        race = folded(self.player.race).removeprefix("race")
        race = next((name for name in self.game.table("owners")["races"] if folded(name) == race), race)
        return "" if race == "unknown" else race

    def _glyphs(self, shoots: bool) -> list[str]:
        known = self.names["hunter_glyphs" if shoots else "glyphs"]
        ids = [str(item) for item in self.player.glyphs.values() if item]
        if others := [item for item in ids if item not in known]:
            why = "are not known" if shoots else "do not act on the pet's damage"
            self.left_out.append(f"Glyphs that {why}: items {', '.join(others)}.")
        return [known[item] for item in ids if item in known]

    def _pet(self) -> dict[str, Any]:
        consumes = self.player.consumes
        as_written = {folded(key): key for key in self._written}
        lacking = set(map(folded, self.names["late_summons"]["lack"])) if self.family.lasts_s else set()
        elsewhere = {"bloodlust", "shatteringthrows", "demonicpactsp"} | lacking
        if self._is_geared:
            elsewhere.add("manatidetotems")
        if self.race == "draenei":
            elsewhere.add("heroicpresence")  # The race brings it.
        settings = {as_written.get(key, key): on for key, on in self._settings.items() if key not in elsewhere}
        buffs = list(dict.fromkeys(self._auras(settings, "buffs")))
        if any(self._settings.get(key) for key in lacking):
            self.left_out.append("Buffs cast before the pull, which a later summon misses in wowsims too.")
        if folded(consumes.pet_food) not in ("", "petfoodunknown"):
            buffs += self._auras({consumes.pet_food: 1}, "food")
        if self.family.name == "ghoul" and "master_of_ghouls" not in self.build:
            self.left_out.append("That the Ghoul is temporary without Master of Ghouls: here it stays all fight.")
        position = "front" if self.player.in_front_of_target else "behind"
        return {"family": self.family.name, "position": position, "buffs": buffs, "talents": self._pet_build()}

    def _pet_build(self) -> talents.Build:
        known = {folded(talent.name): talent.name for talent in talents.class_talents(self.game, "pet")}
        known |= {folded(theirs): ours for theirs, ours in self.names["pet_talents"].items()}
        own = {talent.name for talent in talents.pet_tree(self.game, self.family.tree, self.family.name)}
        build = {}
        for written, rank in self.options.pet_talents.items():
            if rank and (name := known.get(folded(written))):
                if name not in own and _TWINS.get(name) in own:
                    name = _TWINS[name]
                build[name] = rank
            elif rank:
                self.left_out.append(f"The unknown pet talent {written}.")
        return build

    def _auras(self, settings: Mapping[str, int], table: str) -> list[str]:
        """Our auras for the settings that are on. Each has a form for each strength, such as plain and talented."""
        forms = {folded(key): [value] if isinstance(value, str) else value for key, value in self.names[table].items()}
        chosen = {key: strength for key, strength in settings.items() if strength}
        known = set(forms)
        if self._is_geared:  # Those that only raise the hunter's stats are in its totals.
            known |= {folded(name) for group in self.game.table("wowsims_gear")["buffs"] for name in group["from"]}
        if others := [title(spaced(key)) for key in chosen if folded(key) not in known]:
            self.left_out.append(f"{table.capitalize()} with no counterpart here: {', '.join(others)}.")
        auras = []
        for key, strength in chosen.items():
            if by_strength := forms.get(folded(key)):
                auras.append(by_strength[min(strength, len(by_strength)) - 1])
        return auras

    def _fight(self) -> dict[str, Any]:
        encounter = self.export.encounter
        if not encounter.duration:
            self.left_out.append("The fight's length, which the export lacks: the default stands in.")
            return {}
        if encounter.use_health:
            self.left_out.append("Ending the fight by the target's health: its duration stands in.")
        below_20 = encounter.execute_proportion_20
        return {
            "length_s": encounter.duration,
            "length_variation_s": encounter.duration_variation,
            "below_35_fraction": max(encounter.execute_proportion_35, encounter.execute_proportion_25, below_20),
            "below_20_fraction": below_20,
        }

    def _target(self) -> dict[str, Any]:
        targets = self.export.encounter.targets
        marked = {"hunters_mark": 1} if self.options.use_hunters_mark else {}
        lasting = {key: on for key, on in self.export.debuffs.items() if folded(key) != "stampede"}
        debuffs = list(dict.fromkeys(self._auras(lasting | marked, "debuffs")))
        if self._is_geared and self._debuffs.get("huntersmark", 0) > 1:
            self.left_out.append("Another hunter's talent and glyph for Hunter's Mark: only your own count.")
        if not targets:
            self.left_out.append("The target, which the export lacks: the default boss stands in.")
            return {"debuffs": debuffs}
        first = targets[0]
        stats = [*first.stats, *[0.0] * _RESISTANCES.stop]  # An export may leave out the zeros at the end.
        unmatched = {
            "The differences between targets: all are like the first.": any(each != first for each in targets),
            "That most debuffs are on the first target alone: here all have them.": len(targets) > 1,
            f"Targets beyond the first {MAX_TARGETS}.": len(targets) > MAX_TARGETS,
            "Whatever wowsims scripts for this boss.": first.id,
            "The boss's suppression of dodges, which concerns its tank.": first.suppress_dodge,
            "Resistances by school: set target.resistance.": len(set(stats[_RESISTANCES])) > 1,
        }
        self.left_out += [what for what, applies in unmatched.items() if applies]
        return {
            "level": first.level or _BOSS_LEVEL,
            "humanoid": folded(first.mob_type) == "mobtypehumanoid",
            "count": min(len(targets), MAX_TARGETS),
            "armor": stats[_ARMOR],
            "block_value": stats[_BLOCK_VALUE],
            "resistance": min(stats[_RESISTANCES]),
            "debuffs": debuffs,
        }

    def _add_cooldowns(self) -> float | None:
        """Times the pet's cooldowns, for an owner who is not simulated. Returns when Bloodlust comes, if it does."""
        delay_s = cooldown_delay_s(self.export, self.catalog) or 0
        timing = f"cooldowns start at {delay_s:g} s, as in it" if delay_s else "cooldowns start at the pull"
        self.left_out.append(f"The owner's rotation; {timing}.")
        if self.family.owner_class == "hunter":
            self.left_out.append("The owner's shots, which feed Go for the Throat: set owner.ranged_crits_per_s.")
            self.document["cooldowns"] = dict.fromkeys(self.names["cooldowns"], delay_s)
        if self.family.owner_class == "warlock":
            self.left_out.append("The demon's mana from spirit, which counts if it runs dry.")
        if self.family.name == "felhunter":
            self.left_out.append("The owner's damage over time, which feeds Shadow Bite: set owner.dots.")
        if self.family.name == "ghoul":
            self.left_out.append("The haste that the Ghoul takes from its owner's presence and Icy Talons.")
        empowerment = f"{self.family.name}_empowerment"
        if "demonic_empowerment" in self.build and empowerment in self.catalog.spells.rows:
            self.document["cooldowns"][empowerment] = (
                delay_s if ever_uses(self.export, _DEMONIC_EMPOWERMENT) else "never"
            )
            if rank := self.build.get("nemesis"):
                self.document["tuning"][f"{empowerment}.cooldown_s"] = f"*{1 - _NEMESIS_PER_RANK * rank:g}"
        return delay_s if ever_uses(self.export, _BLOODLUST) else None

    def _events(self, delay_s: float | None) -> Iterator[dict[str, Any]]:
        """`delay_s` is when the raid's cooldowns start, or None if the rotation never calls for them."""
        if delay_s is not None:
            yield from self._raid_cooldowns(delay_s)
        elif any(map(self._settings.get, ("bloodlust", "shatteringthrows", "manatidetotems"))):
            self.left_out.append("Bloodlust, Shattering Throw and Mana Tide, which the rotation does not call for.")
        if self._debuffs.get("stampede"):
            yield {"at_s": _STAMPEDE_EVERY_S, "apply": "stampede", "every_s": _STAMPEDE_EVERY_S}
        uptime = self.options.pet_uptime
        if uptime is None and "master_of_ghouls" in self.build:
            self.left_out.append("The Ghoul's damage, as the export gives it no uptime: remove the event to have it.")
            uptime = 0
        if uptime is not None and uptime < 1:
            yield {"at_fraction": uptime, "dismiss": True}

    def _raid_cooldowns(self, delay_s: float) -> Iterator[dict[str, Any]]:
        length_s = self.document["fight"].get("length_s", Scenario().fight.length_s)
        if self._settings.get("bloodlust"):
            again = {"every_s": _BLOODLUST_EVERY_S} if length_s > _BLOODLUST_EVERY_S else {}
            yield {"at_s": delay_s, "apply": "bloodlust"} | again
            if self.family.name == "ghoul":  # It has its owner's too.
                bloodlust = self.catalog.spell("bloodlust", 1)
                row = {"duration_s": bloodlust.duration_s, "melee_haste_pct": bloodlust.number("haste_pct")}
                self.document["auras"]["owners_bloodlust"] = row
                yield {"at_s": delay_s, "apply": "owners_bloodlust"} | again
        for throw in range(min(self._settings.get("shatteringthrows", 0), _MOST_IN_TURN)):
            at_s = delay_s + throw * _SHATTERING_THROW_LASTS_S  # One after another.
            yield {"at_s": at_s, "apply": "shattering_throw", "every_s": _SHATTERING_THROW_EVERY_S}
        if self.hunter and self.hunter.shoots:
            first_s = max(delay_s, min(length_s / 2, _MANA_TIDE_BY_S))
            for totem in range(min(self._settings.get("manatidetotems", 0), _MOST_IN_TURN)):
                at_s = first_s + totem * _MANA_TIDE_LASTS_S
                yield {"at_s": at_s, "apply": "mana_tide_totem", "every_s": _MANA_TIDE_EVERY_S}


def _pet_of(player: Player, game: GameData) -> tuple[Family, Options]:
    for spec in ("hunter", "warlock", *_ONE_PET):
        if found := getattr(player, spec):
            options: Options = found.options
            name = _ONE_PET.get(spec) or options.pet_type or options.summon
            key = f"player.{spec}.options"
            if folded(name) in ("", "petnone", "nosummon") or (spec == "hunter" and not options.pet_uptime):
                raise ScenarioError(key, "has no pet, or one with no uptime; choose a pet in wowsims and export again.")
            return Catalog(game).family(name, key), options
    classes = "a hunter, a warlock, a damage-dealing death knight, an enhancement shaman or a shadow priest"
    raise ScenarioError("player", f"has no pet that is simulated; export {classes}.")
