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

    def one_rank_more(choice: Ranks) -> set[Ranks]:
        """The legal choices that add one helpful rank to this one."""
        places = (at for at, name in enumerate(chosen) if name in helpful)
        return {(*choice[:at], choice[at] + 1, *choice[at + 1 :]) for at in places} & cheapest.keys()

    full = {choice for choice in cheapest if not one_rank_more(choice)}
    kept = (ranks for choice, ranks in cheapest.items() if choice in full or one_rank_more(choice) & full)
    return [dict(zip(names, ranks, strict=True)) for ranks in kept]


def _cheapest(talents: list[Talent], points: int, relevant: Collection[str]) -> dict[Ranks, Ranks]:
    """For each legal choice of the relevant talents' ranks, the ranks of the whole build that spends least."""
    partial: list[Ranks] = [()]
    for at in range(len(talents)):
        partial = _with_next_talent(partial, talents, at, points, relevant)
    places = [at for at, talent in enumerate(talents) if talent.name in relevant]
    dearest_first = sorted(partial, key=sum, reverse=True)
    return {tuple(ranks[at] for at in places): ranks for ranks in dearest_first}


def _with_next_talent(
    partial: list[Ranks], talents: list[Talent], at: int, points: int, relevant: Collection[str]
) -> list[Ranks]:
    """Extends partial builds by each legal rank of `talents[at]`.

    Of builds that neither the fight nor the rest of the tree can tell apart, it keeps one.
    """
    talent = talents[at]
    place = {other.name: index for index, other in enumerate(talents)}
    needed_later = {later.prerequisite for later in talents[at + 1 :]}
    telling = [index for name, index in place.items() if index <= at and (name in relevant or name in needed_later)]
    tier_start = sum(other.points_required < talent.points_required for other in talents)
    distinct: dict[tuple[int, ...], Ranks] = {}
    for ranks in partial:
        spent = sum(ranks)
        tier_is_open = sum(ranks[:tier_start]) >= talent.points_required
        has_prerequisite = not talent.prerequisite or ranks[place[talent.prerequisite]] >= talent.prerequisite_rank
        most = min(talent.max_rank, points - spent) if tier_is_open and has_prerequisite else 0
        for rank in range(most + 1):
            longer = (*ranks, rank)
            distinct.setdefault((tier_is_open, spent + rank, *(longer[index] for index in telling)), longer)
    return list(distinct.values())


def digits(build: Build, tree: Sequence[Talent]) -> str:
    """A build as a talent calculator writes it."""
    ranks = {talent.position: build.get(talent.name, 0) for talent in tree}
    return "".join(str(ranks.get(position, 0)) for position in range(max(ranks) + 1))
