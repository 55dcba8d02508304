"""One scenario with each hunter pet family in turn, all with as many talent points."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..game import talents
from ..game.pet_rows import Family
from ..inputs.errors import ScenarioError
from .setup import Setup, resolve


class Rival(NamedTuple):
    """A family, in the scenario of the pet that it is ranked with."""

    name: str
    setup: Setup
    is_tameable: bool  # By the scenario's hunter.
    has_stock_build: bool

    @property
    def points(self) -> int:
        return sum(self.setup.pet.spellbook.pet_build.values())

    @property
    def detail(self) -> str:
        """As in "ferocity, exotic, 20 points"."""
        family = self.setup.pet.family
        parts: list[str] = [family.tree or "no tree"]
        if family.exotic:
            parts.append("exotic")
        if self.points:
            parts.append(f"{self.points} points")
        return ", ".join(parts)


def is_hunters_pet(family: Family) -> bool:
    """Whether a hunter tames it. A family of the user's own may have no talent tree."""
    return family.owner_class == "hunter" and bool(family.tree or family.has_happiness)


def rivals_of(base: Setup, overrides: Mapping[str, Any]) -> list[Rival]:
    """Every hunter pet family, the scenario's own too. `overrides` are those that `base` was resolved with."""
    points = _points_to_spend(base)
    families = (base.catalog.family(name, "") for name in base.catalog.family_names())
    return [_rival(base, overrides, family, points) for family in families if is_hunters_pet(family)]


def rival_of(base: Setup, overrides: Mapping[str, Any], family: str) -> Rival:
    """One of `rivals_of`, by its name."""
    return _rival(base, overrides, base.catalog.family(family, "pet.family"), _points_to_spend(base))


def _points_to_spend(base: Setup) -> int:
    """As many as the pet spends, or else the fullest of [builds], as far as its level allows."""
    if not is_hunters_pet(base.pet.family):
        problem = (
            f"{base.pet.family.name} is not a hunter's pet; `families` needs a hunter's scenario, such as bm-raid."
        )
        raise ScenarioError("pet.family", problem, base.source)
    game, spellbook = base.catalog.game, base.pet.spellbook
    builds = [
        talents.read_build(game, written, "pet", talents.pet_tree(game, tree), f"builds.{tree}")
        for tree, written in base.scenario.builds.items()
    ]
    spent = sum(spellbook.pet_build.values()) or max((sum(build.values()) for build in builds), default=0)
    return min(spent, talents.talent_points(base.scenario.pet.level, spellbook.owner_build))


def _rival(base: Setup, overrides: Mapping[str, Any], family: Family, points: int) -> Rival:
    build = _given_build(base, family, points)
    has_stock_build = build is None
    if build is None:
        game = base.catalog.game
        order = game.table("owners")["pet_builds"][family.tree]
        build = talents.fitted(game, Counter(order[:points]), talents.pet_tree(game, family.tree, family.name))
    setup = resolve(base.document, {**overrides, "pet.family": family.name, "pet.talents": build})
    is_tameable = not talents.family_problems(family, setup.pet.spellbook.owner_build)
    return Rival(name=family.name, setup=setup, is_tameable=is_tameable, has_stock_build=has_stock_build)


def _given_build(base: Setup, family: Family, points: int) -> talents.Build | None:
    """A family's `pet.talents`, which are empty if [builds] has its tree. None if no build of the scenario's fits."""
    game, scenario = base.catalog.game, base.scenario
    tree = talents.pet_tree(game, family.tree, family.name)
    kept = talents.fitted(game, base.pet.spellbook.pet_build, tree)
    if scenario.pet.talents and family.tree == base.pet.family.tree:
        return kept
    if not family.tree or not points or family.tree in scenario.builds:
        return {}
    fits_whole = sum(kept.values()) == points and not talents.problems(kept, tree, points)
    return kept if fits_whole else None


def build_notes(rivals: Sequence[Rival]) -> list[str]:
    """Says which trees took a stock build, and whether the families' builds are of unequal size."""
    notes = []
    if trees := sorted({str(rival.setup.pet.family.tree) for rival in rivals if rival.has_stock_build}):
        notes.append(
            f"Assumption: {' and '.join(trees)} pets take a stock build for damage. Give your own in [builds]."
        )
    points = {rival.points for rival in rivals}
    if len(points) > 1:
        notes.append(
            f"Families spend from {min(points)} to {max(points)} talent points. To be fair, even out [builds]."
        )
    return notes
