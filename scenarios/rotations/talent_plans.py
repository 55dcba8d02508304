"""A class's talent builds: as text, their legality, and a plan for any level."""

from collections.abc import Iterable, Mapping

from ..game import talents as trees
from ..game.class_rows.abilities import Talent
from ..game.class_rows.profiles import Profile
from ..game.talents import POINTS_PER_TIER, Build
from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.names import title

OWN_TREE_POINTS = 51

Talents = Mapping[str, Talent]  # A class's, in the order of a talent string. A scenario may have added or moved some.


def by_tree(talents: Talents) -> dict[str, list[str]]:
    """The names of the talents in each tree."""
    names: dict[str, list[str]] = {}
    for name, talent in talents.items():
        names.setdefault(talent.tree, []).append(name)
    return names


def from_string(text: str, talents: Talents) -> Build:
    """The build of a talent calculator's digits or address."""
    digits = trees.digits_of(text)
    if digits is None:
        forms = "plan, premade, a table, or up to three runs of digits with dashes"
        raise ScenarioError("talents", f"should be {forms}, not {shown(text)}.")
    return {talent.name: rank for talent, rank in trees.from_digits(digits, _as_tree(talents), "talents")}


def to_string(build: Build, talents: Talents) -> str:
    """A build as a talent calculator's digits."""
    parts = ("".join(str(build.get(name, 0)) for name in names).rstrip("0") for names in by_tree(talents).values())
    return "-".join(parts).rstrip("-")


def problems(build: Build, talents: Talents, level: int) -> list[str]:
    """Why the game would refuse this build."""
    if unknown := [name for name in build if name not in talents]:
        return [f"{unknown[0]} is not a talent of this class; {suggestion(unknown[0], talents).rstrip('.')}"]
    too_high = [name for name, rank in build.items() if rank > talents[name].ranks]
    found = [f"{title(name)} has ranks up to {talents[name].ranks}" for name in too_high]
    return found + trees.problems(build, _as_tree(talents), trees.owner_points(level))


def _as_tree(talents: Talents) -> tuple[trees.Talent, ...]:
    """The talents' places. A link to a talent that does not exist is dropped."""
    places = []
    for part, names in enumerate(by_tree(talents).values()):
        for position, name in enumerate(names):
            talent = talents[name]
            needed = talent.needs if talent.needs and talent.needs in talents else ""
            place = trees.Talent(
                name=name,
                tree=talent.tree,
                part=part,
                position=position,
                points_required=POINTS_PER_TIER * (talent.tier - 1),
                max_rank=talent.ranks,
                prerequisite=needed,
                prerequisite_rank=talents[needed].ranks if needed else 0,
                families=(),
            )
            places.append(place)
    return tuple(places)


def plan(profile: Profile, talents: Talents, level: int, abilities: Iterable[str]) -> Build:
    """Fills the spec's own tree and then its second, a point a level, so a lower level's plan is part of a higher's.

    It favours the talents that grant `abilities`, with their prerequisites; then the premade's; then any with effects.
    """
    premade = from_string(profile.premade, talents)
    wanted = _with_prerequisites(set(abilities), talents)
    grouped = by_tree(talents)
    build: Build = {}
    left = trees.owner_points(level)

    def appeal(name: str) -> tuple[bool, bool, bool, bool, int]:
        talent = talents[name]
        in_premade = build.get(name, 0) < premade.get(name, 0)
        return name in wanted, in_premade, bool(talent.effects or talent.for_pet), name in build, talent.tier

    for tree, most in zip(profile.trees or grouped, (OWN_TREE_POINTS, left), strict=False):
        for points in range(min(most, left)):
            if choices := [name for name in grouped.get(tree, ()) if _is_open(name, build, talents, points)]:
                best = max(choices, key=appeal)
                build[best] = build.get(best, 0) + 1
                left -= 1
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
