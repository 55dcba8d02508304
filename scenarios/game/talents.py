"""Talent trees: reading a build from names or a calculator's digits, and judging whether it is legal."""

import functools
import re
from collections.abc import Mapping
from typing import NamedTuple

from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.names import folded, title
from .database import GameData
from .pet_rows import Family

Build = dict[str, int]  # Rank by name.

POINTS_PER_TIER = 5  # Of a class's tree.
BEAST_MASTERY = "beast_mastery"
BEAST_MASTERY_POINTS = 4


class Talent(NamedTuple):
    """A talent's place in its tree."""

    name: str
    tree: str
    part: int  # Of a calculator's string, between dashes.
    position: int
    points_required: int  # In its tree.
    max_rank: int
    prerequisite: str
    prerequisite_rank: int
    families: tuple[str, ...]  # Empty for all.
    spell_ids: tuple[str, ...] = ()


@functools.lru_cache(maxsize=256)
def class_talents(game: GameData, owner_class: str | None) -> tuple[Talent, ...]:
    """A class's talents, or with "pet" those of all three pet trees."""
    return tuple(
        Talent(
            name=row["name"],
            tree=row["tree"],
            part=int(row["part"]),
            position=int(row["position"]),
            points_required=int(row["points_required"]),
            max_rank=int(row["max_rank"]),
            prerequisite=row["prerequisite"],
            prerequisite_rank=int(row["prerequisite_rank"]),
            families=tuple(filter(None, row["families"].split("|"))),
            spell_ids=tuple(filter(None, row["spell_ids"].split("|"))),
        )
        for row in game.table("talent_trees").get(owner_class or "", ())
    )


@functools.lru_cache(maxsize=1024)
def pet_tree(game: GameData, tree: str | None, family: str | None = None) -> tuple[Talent, ...]:
    """With a bundled family, only the talents that it can learn: Dash or Dive, Charge or Swoop."""
    talents = [talent for talent in class_talents(game, "pet") if talent.tree == tree]
    listed = any(family in talent.families for talent in talents)
    return tuple(talent for talent in talents if not listed or not talent.families or family in talent.families)


def talent_points(level: int, owner_talents: Mapping[str, int]) -> int:
    """The talent points of a pet at this level."""
    return (level - 16) // 4 + BEAST_MASTERY_POINTS * bool(owner_talents.get(BEAST_MASTERY)) if level >= 20 else 0


def owner_points(level: int) -> int:
    """The talent points of a character at this level."""
    return max(level - 9, 0)


@functools.lru_cache(maxsize=256)
def _by_name(game: GameData, owner_class: str | None) -> dict[str, Talent]:
    return {
        folded(name): talent for talent in class_talents(game, owner_class) for name in (talent.name, *talent.spell_ids)
    }


def read_build(
    game: GameData, written: Mapping[str, int] | str, owner_class: str | None, tree: tuple[Talent, ...], key: str
) -> Build:
    """A build from a table or from digits. Digits are read against `tree`; names may be any of the class's."""
    if isinstance(written, str):
        ranks = from_digits(written, tree, key)
    else:
        ranks = [(_named(game, name, owner_class, f"{key}.{name}"), rank) for name, rank in written.items()]
    for talent, rank in ranks:
        if rank > talent.max_rank:
            raise ScenarioError(key, f"{talent.name} has {talent.max_rank} ranks, not {rank}; lower it.")
    return {name: rank for name, rank in {talent.name: rank for talent, rank in ranks}.items() if rank}


def _named(game: GameData, name: str, owner_class: str | None, key: str) -> Talent:
    known = _by_name(game, owner_class)
    if talent := known.get(folded(name)) or known.get(folded(game.spells.names.get(folded(name), ""))):
        return talent
    if home := next((owner for owner in game.table("talent_trees") if folded(name) in _by_name(game, owner)), None):
        cure = "move it to pet.talents" if home == "pet" else f"it belongs in owner.talents, with a {title(home)}'s pet"
        raise ScenarioError(key, f"is a {title(home).lower()} talent; {cure}.")
    raise ScenarioError(key, f"unknown talent; {suggestion(name, [each.name for each in known.values()], 'talents')}")


def digits_of(text: str) -> str | None:
    """A calculator's digits, from themselves or from the calculator's address. None for any other text."""
    digits = text.strip().rpartition("/")[2]
    return digits if re.fullmatch(r"[0-9-]{0,120}", digits) else None


def from_digits(digits: str, tree: tuple[Talent, ...], key: str) -> list[tuple[Talent, int]]:
    """Each talent that a calculator's digits put points in, with its rank."""
    places = {(talent.part, talent.position): talent for talent in reversed(tree)}
    ranks = {(part, at): int(digit) for part, text in enumerate(digits.split("-")) for at, digit in enumerate(text)}
    if any(rank and place not in places for place, rank in ranks.items()):
        raise ScenarioError(key, f"{shown(digits)} is longer than these talent trees; check the class and the family.")
    return [(places[place], rank) for place, rank in ranks.items() if rank]


def fitted(game: GameData, build: Mapping[str, int], tree: tuple[Talent, ...]) -> Build:
    """What a family's own tree has of a build. A flier takes Dive for Dash, and Swoop for Charge."""
    own = {talent.position: talent.name for talent in reversed(tree)}
    peers = pet_tree(game, tree[0].tree) if tree else ()
    names = {talent.name: own[talent.position] for talent in peers if talent.position in own}
    return {names[name]: rank for name, rank in build.items() if name in names}


def problems(build: Mapping[str, int], tree: tuple[Talent, ...], points: int) -> list[str]:
    """Why a build could not be learned; nothing if it could."""
    talents = {talent.name: talent for talent in reversed(tree)}
    found = []
    if (spent := sum(build.values())) > points:
        found.append(f"it spends {spent} points of {points}")
    taken = sorted((talents[name] for name in build if name in talents), key=lambda talent: talent.points_required)
    spent_in: dict[str, dict[int, int]] = {}  # By tree, then by what the tier requires.
    for talent in taken:
        tiers = spent_in.setdefault(talent.tree, {})
        needed = talent.points_required
        if (below := sum(spent for tier, spent in tiers.items() if tier < needed)) < needed:
            found.append(f"{title(talent.name)} needs {needed} points in lower tiers, which have {below}")
        if talent.prerequisite and build.get(talent.prerequisite, 0) < talent.prerequisite_rank:
            found.append(f"{title(talent.name)} needs {title(talent.prerequisite)} {talent.prerequisite_rank}")
        tiers[needed] = tiers.get(needed, 0) + build[talent.name]
    return found + [f"this family cannot learn {title(name)}" for name in build if name not in talents]


def family_problems(family: Family, owner_talents: Mapping[str, int]) -> list[str]:
    """Why an owner with these talents could not tame this family."""
    needs_mastery = family.exotic and not owner_talents.get(BEAST_MASTERY)
    return [f"a {title(family.name)} is exotic, and needs Beast Mastery"] if needs_mastery else []
