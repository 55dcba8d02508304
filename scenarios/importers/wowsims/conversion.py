"""Builds a scenario from an export, and lists what it leaves behind."""

from collections.abc import Iterator, Mapping
from typing import Any

from ....kernels.vocabulary import MAX_TARGETS
from ...game import talents
from ...game.catalog import Catalog
from ...game.database import GameData
from ...game.pet_rows import Family
from ...game.schema import FORMAT
from ...inputs.errors import ScenarioError
from ...inputs.names import folded, title
from ...pets.schema import Scenario
from .export import Export, Options, Player, cooldown_delay_s, spaced

# Places in a target's `stats`.
_ARMOR = 20
_BLOCK_VALUE = 24
_RESISTANCES = slice(29, 34)

_BOSS_LEVEL = 83
_BLOODLUST_EVERY_S = 600
_SHATTERING_THROW_LASTS_S = 10
_SHATTERING_THROW_EVERY_S = 300
_MOST_SHATTERING_THROWS = 30
# The specs whose pet is not a choice.
_ONE_PET = {"deathknight": "ghoul", "enhancement_shaman": "spirit_wolves", "shadow_priest": "shadowfiend"}
# The same talent, for pets that walk and pets that fly. wowsims has only the second and the third.
_TWINS = {"dive": "dash", "charge": "swoop"}


class Conversion:
    """One export as a scenario, `document`, and in `left_out` a sentence on each thing that is not carried over."""

    def __init__(self, export: Export, game: GameData) -> None:
        self.game = game
        self.export = export
        self.player = export.player
        self.names = game.table("wowsims")  # Our names for wowsims' buffs, glyphs and talents.
        self.family, self.options = _pet_of(export.player, game)
        self.left_out = ["Gear, enchants, gems and the owner's consumables, with their procs and set bonuses."]
        self.build = self._owner_build()
        fight = self._fight()
        delay_s = self._cooldown_delay_s()
        self.document: dict[str, Any] = {
            "format": FORMAT,
            "description": f"A {title(self.family.name)}, imported from wowsims",
            "rules": "classic",
            "fight": fight,
            "target": self._target(),
            "owner": self._owner(),
            "pet": self._pet(),
            "cooldowns": dict.fromkeys(self.names["cooldowns"], delay_s) if delay_s else {},
            "events": list(self._events(fight, delay_s)),
        }

    def totals(self) -> list[str]:
        """The owner's keys that this pet's damage rests on, which an export does not hold."""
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

    def _owner_build(self) -> talents.Build:
        digits = self.player.talents_string
        owner_class = self.family.owner_class
        if digits.strip("0123456789-"):
            raise ScenarioError("player.talentsString", "should hold only digits and dashes; export it again.")
        known = tuple(talents.class_talents(self.game, owner_class))
        return talents.read_build(self.game, digits, owner_class, known, "player.talentsString")

    def _owner(self) -> dict[str, Any]:
        ids = [str(item) for item in self.player.glyphs.values() if item]
        glyphs = [self.names["glyphs"][item] for item in ids if item in self.names["glyphs"]]
        if others := [item for item in ids if item not in self.names["glyphs"]]:
            self.left_out.append(f"Glyphs that do not act on the pet's damage: items {', '.join(others)}.")
        race = folded(self.player.race).removeprefix("race")
        race = next((name for name in self.game.table("owners")["races"] if folded(name) == race), race)
        owner: dict[str, Any] = {} if race in ("", "unknown") else {"race": race}
        return owner | {"glyphs": glyphs, "talents": self.build}

    def _pet(self) -> dict[str, Any]:
        export = self.export
        consumes = self.player.consumes
        is_summoned_late = self.family.lasts_s is not None
        settings = {**export.raid_buffs, **export.party_buffs, **self.player.buffs}
        timed = {"bloodlust", "shatteringthrows"}  # These become events.
        lacking = set(map(folded, self.names["late_summons"]["lack"])) if is_summoned_late else set()
        buffs = self._auras({key: on for key, on in settings.items() if folded(key) not in timed | lacking}, "buffs")
        if lacking & {folded(key) for key, on in settings.items() if on}:
            self.left_out.append("Buffs cast before the pull, which a later summon misses in wowsims too.")
        if folded(consumes.pet_food) not in ("", "petfoodunknown"):
            buffs += self._auras({consumes.pet_food: 1}, "food")
        if consumes.pet_scroll_of_agility or consumes.pet_scroll_of_strength:
            self.left_out.append("The pet's own scrolls.")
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
        if others := [title(spaced(key)) for key in chosen if folded(key) not in forms]:
            self.left_out.append(f"{table.capitalize()} with no counterpart for a pet: {', '.join(others)}.")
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
        debuffs = list(dict.fromkeys(self._auras(self.export.debuffs | marked, "debuffs")))
        if not targets:
            self.left_out.append("The target, which the export lacks: the default boss stands in.")
            return {"debuffs": debuffs}
        first = targets[0]
        stats = [*first.stats, *[0.0] * _RESISTANCES.stop]  # An export may leave out the zeros at the end.
        unmatched = {
            "The differences between targets: all are like the first.": any(each != first for each in targets),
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

    def _cooldown_delay_s(self) -> float:
        delay_s = cooldown_delay_s(self.player.rotation)
        timing = "cooldowns start at the pull" if not delay_s else f"cooldowns start at {delay_s:g} s, as in it"
        self.left_out.append(f"The owner's rotation; {timing}.")
        if self.family.owner_class == "hunter":
            self.left_out.append("The owner's shots, which feed Go for the Throat: set owner.ranged_crits_per_s.")
        if self.family.name == "felhunter":
            self.left_out.append("The owner's damage over time, which feeds Shadow Bite: set owner.dots.")
        return delay_s or 0

    def _events(self, fight: Mapping[str, float], delay_s: float) -> Iterator[dict[str, Any]]:
        settings = {folded(key): on for key, on in {**self.export.raid_buffs, **self.player.buffs}.items()}
        length_s = fight.get("length_s", Scenario().fight.length_s)
        if settings.get("bloodlust"):
            again = {"every_s": _BLOODLUST_EVERY_S} if length_s > _BLOODLUST_EVERY_S else {}
            yield {"at_s": delay_s, "apply": "bloodlust"} | again
        for throw in range(min(settings.get("shatteringthrows", 0), _MOST_SHATTERING_THROWS)):
            at_s = delay_s + throw * _SHATTERING_THROW_LASTS_S  # One after another.
            yield {"at_s": at_s, "apply": "shattering_throw", "every_s": _SHATTERING_THROW_EVERY_S}
        if (uptime := self.options.pet_uptime) and uptime < 1:
            yield {"at_s": round(uptime * length_s, 3), "dismiss": True}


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
