"""Drafts a scenario from what a log shows of one pet. The owner's power is left to the fit."""

import math
from collections import Counter
from itertools import groupby
from typing import Any

from ...game.catalog import Catalog
from ...game.database import STOCK_TOP_LEVEL
from ...game.documents import Document
from ...game.pet_rows import Family, Spell
from ...game.talents import class_talents, pet_tree
from ...inputs.fields import LONGEST_S
from ...inputs.names import title
from ...pets.setup import resolve
from .spells import LoggedSpells, changes_damage, own_spells
from .totals import Blow, Pet

_LASTING_SHARE = 0.8  # An aura that was up for this share of the attacks counts as up all fight.
_FRONT_SHARE = 0.04  # A pet behind its target is parried now and then, as the target turns.
_MOST_EVENTS = 100
_MOST_HIT_PCT = 17
_MOST_CRITS_PER_S = 20
_LAST_BLOW_S = 1  # Added to a stretch of attacks, so that the last one falls within it.
_LEAST_CHANCE = 1e-4  # Keeps one stray outcome from ruling a hit chance out.


class Drafter:
    """Works out the scenario of one logged pet.

    Attributes
    ----------
    data : dict
        The scenario, but for the owner's power and hit.
    assumptions : list of str
        What the log leaves open, and the draft fills in.
    """

    def __init__(self, catalog: Catalog, pet: Pet, family: Family) -> None:
        self._catalog = catalog
        self._pet = pet
        self._family = family
        self._spells = LoggedSpells(catalog, family)
        self._shown = {name: spell for name, (spell, _) in self._spells.shown(pet).items()}
        self._fight = _longest_fight(pet.blows)
        self.assumptions: list[str] = []
        self.data: dict[str, Any] = {
            "fight": {"length_s": min(self._elapsed_s(self._fight[-1]) + _LAST_BLOW_S, LONGEST_S)},
            "target": {},
            "owner": {},
            "pet": {"family": family.name},
        }
        if "-" in pet.guid:  # Only Wrath Classic writes GUIDs so.
            self.data["rules"] = "classic"
        self._add_level()
        self._add_talents()
        self._add_position()
        document = Document(data=self.data, source="the draft", name="draft", game=catalog.game)
        known = resolve(document).pet.spellbook.spells
        self._add_autocast(known)
        self._add_auras(known)

    def _elapsed_s(self, blow: Blow) -> float:
        return round(blow.time_s - self._fight[0].time_s, 1)

    def _add_level(self) -> None:
        """The highest level at which the logged ranks are the pet's best, and any rank that is lower even so."""
        catalog = self._catalog
        own = own_spells(catalog, self._family)
        used = [own[spell_id] for spell_id in self._pet.spells if spell_id in own]
        best = {spell.name: spell for spell in sorted(used, key=lambda spell: spell.rank)}
        lowest = max((spell.level for spell in used), default=1)
        next_levels = [
            catalog.spell(name, spell.rank + 1).level
            for name, spell in best.items()
            if spell.rank < catalog.ranks(name)
        ]
        level = min((each - 1 for each in next_levels if each > lowest), default=STOCK_TOP_LEVEL)
        self.data["pet"]["level"] = level
        if lower := {name: spell.rank for name, spell in best.items() if spell != catalog.spell_at(name, level)}:
            self.data["pet"]["ranks"] = lower
        if lowest < level:
            self.assumptions.append(f"pet.level is {level}, but the logged ranks allow any from {lowest}.")

    def _add_talents(self) -> None:
        catalog, game = self._catalog, self._catalog.game
        trees = {"owner": class_talents(game, self._family.owner_class), "pet": pet_tree(game, self._family.tree)}
        guessed = []
        for section, tree in trees.items():
            build = {}
            for talent in tree:
                if talent.name not in catalog.spells.rows:
                    continue
                row = catalog.spell(talent.name, 1)
                if row.kind == "aura" or self._shown.keys().isdisjoint((row.name, *row.brings)):
                    continue  # A raid buff may be anyone's.
                rank = self._rank_by_gains(row.name)
                build[row.name] = rank or talent.max_rank
                if not rank and talent.max_rank > 1:
                    guessed.append(title(row.name))
            if build:
                self.data[section]["talents"] = build
        if guessed:
            self.assumptions.append(f"These talents were seen, and are given their top rank: {', '.join(guessed)}.")

    def _rank_by_gains(self, name: str) -> int | None:
        """The rank of a talent that gives focus, by its amount. If the owner's crits set it off, adds their rate."""
        for spell_id, logged in self._pet.spells.items():
            spell = self._spells.find(spell_id, logged.name)
            if logged.gains and spell and spell.name == name and spell.gain:
                if "owner_shot" in spell.applied_by and self._pet.active_s:
                    per_s = round(logged.active_gains / self._pet.active_s, 2)
                    self.data["owner"]["ranged_crits_per_s"] = min(per_s, _MOST_CRITS_PER_S)
                amount = logged.gained / logged.gains
                return min(self._catalog.every_rank(name), key=lambda each: abs(each.gain - amount)).rank
        return None

    def _add_position(self) -> None:
        outcomes = [each for spell in self._pet.spells.values() for each in spell.outcomes.items()]
        stopped = sum(outcome.count if name == "parry" else outcome.blocks for name, outcome in outcomes)
        if stopped > _FRONT_SHARE * sum(spell.attacks for spell in self._pet.spells.values()):
            self.data["pet"]["position"] = "front"

    def _add_autocast(self, known: dict[str, Spell]) -> None:
        """Switches off what the pet knows and did not use, and on what it used unasked."""
        autocast = {
            name: False
            for name, spell in known.items()
            if (spell.is_used or spell.kind == "opener")
            and (spell.is_attack or changes_damage(spell))
            and name not in self._shown
        }
        own = {spell.name for spell in own_spells(self._catalog, self._family).values() if spell.is_attack}
        autocast |= {name: True for name, spell in self._shown.items() if name in own and not spell.autocast}
        if autocast:
            self.data["pet"]["autocast"] = autocast

    def _add_auras(self, known: dict[str, Spell]) -> None:
        """Lists the lasting buffs and debuffs, and makes events of the others."""
        counts = Counter(name for blow in self._pet.blows for name in self._spells.auras(blow))
        events: list[dict[str, Any]] = []
        for name, count in counts.items():
            spell = self._shown[name]
            if name in known or name in self.data["pet"].get("talents", ()) or not changes_damage(spell):
                continue
            written = name if spell.rank == self._catalog.ranks(name) else str(spell.spell_id)
            if count >= _LASTING_SHARE * len(self._pet.blows) and not spell.applied_by:
                section, key = ("target", "debuffs") if spell.on == "target" else ("pet", "buffs")
                self.data[section].setdefault(key, []).append(written)
            else:
                events += [{"apply": written, **stretch} for stretch in self._stretches(spell)]
        if events:
            self.data["events"] = sorted(events, key=lambda event: event["at_s"])[:_MOST_EVENTS]
        if len(events) > _MOST_EVENTS:
            self.assumptions.append(f"Only the first {_MOST_EVENTS} of {len(events):,} timed auras became events.")

    def _stretches(self, spell: Spell) -> list[dict[str, float]]:
        """The keys of an event for each stretch of the longest fight in which an aura was up."""
        stretches = []
        for is_up, group in groupby(self._fight, lambda blow: spell.name in self._spells.auras(blow)):
            blows = list(group)
            if is_up and self._elapsed_s(blows[-1]) < LONGEST_S - _LAST_BLOW_S:
                duration_s = round(blows[-1].time_s - blows[0].time_s + _LAST_BLOW_S, 1)
                stretch = {"at_s": self._elapsed_s(blows[0]), "duration_s": duration_s}
                stacks = max(self._spells.auras(blow)[spell.name][1].stacks for blow in blows)
                stretches.append(stretch | {"stacks": min(stacks, spell.max_stacks)} if stacks else stretch)
        return stretches


def _longest_fight(blows: list[Blow]) -> list[Blow]:
    return max((list(group) for _, group in groupby(blows, lambda blow: blow.fight)), key=len)


def likeliest_hit_pct(document: Document, pet: Pet) -> int:
    """The owner's chance to hit, in whole percent, that makes the logged misses and dodges likeliest."""
    return max(range(_MOST_HIT_PCT + 1), key=lambda hit_pct: _log_likelihood(document, pet, hit_pct))


def _log_likelihood(document: Document, pet: Pet, hit_pct: int) -> float:
    setup = resolve(document, {"owner.hit_pct": hit_pct})
    spells = LoggedSpells(setup.catalog, setup.pet.family)
    total = 0.0
    for spell_id, logged in pet.spells.items():
        if attack := setup.pet.attacks.get(spells.attack_name(spell_id)):
            counts = Counter({name: outcome.count for name, outcome in logged.outcomes.items()})
            miss, dodge = attack.odds.miss.value / 100, attack.odds.dodge.value / 100
            misses, dodges = counts["miss"] + counts["resist"], counts["dodge"]
            for count, chance in (
                (misses, miss),
                (dodges, dodge),
                (logged.attacks - misses - dodges, 1 - miss - dodge),
            ):
                total += count * math.log(max(chance, _LEAST_CHANCE))
    return total
