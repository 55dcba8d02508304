"""Legal pet talent builds, told apart only by the talents that matter."""

from collections.abc import Collection, Sequence

from ..game.talents import Build, Talent

Ranks = tuple[int, ...]


def candidates(tree: Sequence[Talent], points: int, relevant: Collection[str], helpful: Collection[str]) -> list[Build]:
    """The cheapest build for each legal choice of `relevant` ranks, if it is full or one step short.

    A full choice has no room for another `helpful` rank. The near misses show what each last rank is worth.
    """
    talents = sorted(tree, key=lambda talent: talent.points_required)
    names = [talent.name for talent in talents]
    chosen = [name for name in names if name in relevant]
    cheapest = _cheapest(talents, points, relevant)

    def grown(choice: Ranks) -> set[Ranks]:
        steps = (at for at, name in enumerate(chosen) if name in helpful)
        return {(*choice[:at], choice[at] + 1, *choice[at + 1 :]) for at in steps} & cheapest.keys()

    full = {choice for choice in cheapest if not grown(choice)}
    kept = (ranks for choice, ranks in cheapest.items() if choice in full or grown(choice) & full)
    return [dict(zip(names, ranks, strict=True)) for ranks in kept]


def _cheapest(talents: list[Talent], points: int, relevant: Collection[str]) -> dict[Ranks, Ranks]:
    """Goes down the tree, keeping one of any partial builds that the rest of the tree cannot tell apart."""
    place = {talent.name: at for at, talent in enumerate(talents)}
    partial: list[Ranks] = [()]
    for at, talent in enumerate(talents):
        needed = {later.prerequisite for later in talents[at + 1 :]}
        telling = [index for index in range(at + 1) if talents[index].name in relevant or talents[index].name in needed]
        tier_start = sum(other.points_required < talent.points_required for other in talents)
        distinct: dict[tuple[int, ...], Ranks] = {}
        for ranks in partial:
            below, spent = sum(ranks[:tier_start]), sum(ranks)
            unlocked = not talent.prerequisite or ranks[place[talent.prerequisite]] >= talent.prerequisite_rank
            most = min(talent.max_rank, points - spent) if unlocked and below >= talent.points_required else 0
            for rank in range(most + 1):
                grown = (*ranks, rank)
                distinct.setdefault(
                    (below >= talent.points_required, spent + rank, *(grown[i] for i in telling)), grown
                )
        partial = list(distinct.values())
    kept = [at for at, talent in enumerate(talents) if talent.name in relevant]
    return {tuple(ranks[at] for at in kept): ranks for ranks in sorted(partial, key=sum, reverse=True)}


def digits(build: Build, tree: Sequence[Talent]) -> str:
    """As a talent calculator writes it."""
    ranks = {talent.position: build.get(talent.name, 0) for talent in tree}
    return "".join(str(ranks.get(position, 0)) for position in range(max(ranks) + 1))
