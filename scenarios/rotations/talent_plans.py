"""Talent builds: strings, legality, and a plan for any level."""

from collections.abc import Iterable, Mapping

from ..game import talents as trees
from ..game.class_rows.abilities import Talent
from ..game.class_rows.profiles import Profile
from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.names import title

POINTS_PER_TIER = 5
OWN_TREE_POINTS = 51

Build = dict[str, int]
Talents = Mapping[str, Talent]


def by_tree(talents: Talents) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name, talent in talents.items():
        names.setdefault(talent.tree, []).append(name)
    return names


def from_string(text: str, talents: Talents) -> Build:
    grouped, parts = by_tree(talents), text.split("-")
    if not all(part.isascii() and part.isdigit() for part in parts if part) or len(parts) > max(len(grouped), 1):
        raise ScenarioError(
            "talents",
            f"should be plan, premade, a table, or up to three runs of digits with dashes, not {shown(text)}.",
        )
    build = {}
    for (tree, names), part in zip(grouped.items(), parts, strict=False):
        if len(part.rstrip("0")) > len(names):
            raise ScenarioError("talents", f"has {len(part)} digits for {tree}, which has {len(names)} talents.")
        build.update({name: int(digit) for name, digit in zip(names, part, strict=False) if digit != "0"})
    return build


def to_string(build: Build, talents: Talents) -> str:
    parts = ("".join(str(build.get(name, 0)) for name in names).rstrip("0") for names in by_tree(talents).values())
    return "-".join(parts).rstrip("-")


def problems(build: Build, talents: Talents, level: int) -> list[str]:
    """Why the game would refuse this build."""
    if unknown := [name for name in build if name not in talents]:
        return [f"{unknown[0]} is not a talent of this class; {suggestion(unknown[0], talents).rstrip('.')}"]
    too_high = [name for name, rank in build.items() if rank > talents[name].ranks]
    nodes = tuple(_node(name, talents) for name in talents)
    found = [f"{title(name)} has ranks up to {talents[name].ranks}" for name in too_high]
    return found + trees.problems(build, nodes, trees.owner_points(level))


def _node(name: str, talents: Talents) -> trees.Talent:
    """A link to a talent that does not exist is stale, and is dropped."""
    talent = talents[name]
    link = (talent.needs, talents[talent.needs].ranks) if talent.needs and talent.needs in talents else ("", 0)
    return trees.Talent(name, talent.tree, 0, 0, POINTS_PER_TIER * (talent.tier - 1), talent.ranks, *link, ())


def plan(profile: Profile, talents: Talents, level: int, abilities: Iterable[str]) -> Build:
    """Fills the spec's own tree and then its second, a point a level, so a lower level's plan is part of a higher's.

    It favours the talents that grant `abilities`, with their prerequisites; then the premade's; then any with effects.
    """
    premade, wanted = from_string(profile.premade, talents), _with_prerequisites(set(abilities), talents)
    grouped, build, left = by_tree(talents), Build(), trees.owner_points(level)

    def appeal(name: str) -> tuple[bool, bool, bool, bool, int]:
        talent, in_premade = talents[name], build.get(name, 0) < premade.get(name, 0)
        return name in wanted, in_premade, bool(talent.effects or talent.for_pet), name in build, talent.tier

    for tree, most in zip(profile.trees or grouped, (OWN_TREE_POINTS, left), strict=False):
        for points in range(min(most, left)):
            if choices := [name for name in grouped.get(tree, ()) if _is_open(name, build, talents, points)]:
                best = max(choices, key=appeal)
                build[best], left = build.get(best, 0) + 1, left - 1
    return build


def _with_prerequisites(abilities: set[str], talents: Talents) -> set[str]:
    wanted = {name for name, talent in talents.items() if abilities.intersection(talent.grants)}
    while more := {need for name in wanted if (need := talents[name].needs) in talents and need} - wanted:
        wanted |= more
    return wanted


def _is_open(name: str, build: Build, talents: Talents, points_in_tree: int) -> bool:
    talent = talents[name]
    if build.get(name, 0) >= talent.ranks or points_in_tree < POINTS_PER_TIER * (talent.tier - 1):
        return False
    needed = talent.needs or ""
    return needed not in talents or build.get(needed, 0) == talents[needed].ranks
