"""Arena matches a second on one thread, over the 2v2 matrix, and agreement with stepping at a full 60 Hz.

python benchmarks/arena.py [--matches N]
"""

import argparse
import time
from itertools import product

import numpy as np

import petbalance
from petbalance.runtime.arena_model import ArenaModel
from petbalance.scenarios.arena.matrix import compositions
from petbalance.scenarios.game.database import bundled
from petbalance.scenarios.game.documents import Document

GAME_MATCHES_PER_S = 100  # What the game's batch mode claims, with all its workers.
FINE_MATCHES = 10  # For each cell.


def whole_matrix(matches: int) -> None:
    """The public call: checking and packing each cell, every tally, and building the frames."""
    started = time.process_time()
    played = petbalance.arena(matrix="2v2", matches=matches, threads=1).to_dict()["matches"]
    rate = played / (time.process_time() - started)
    print(f"2v2 matrix, {played:,} matches, one thread: {rate:,.0f} a second of CPU time")
    print(f"  {rate / GAME_MATCHES_PER_S:.0f} x the {GAME_MATCHES_PER_S} a second that the game claims")


def against_fine_steps() -> None:
    base, teams = compositions(Document({}, "", "", bundled()), {}, 2)
    seconds, same, wins = np.zeros(2), 0, np.zeros(2, int)
    for seed, (one, two) in enumerate(product(teams, repeat=2)):
        batches = []
        for way, skips in enumerate((True, False)):
            model = ArenaModel(base._replace(teams=(one, two)), skips)
            model.warm_up()
            started = time.process_time()
            batches.append(model.skirmish.batch(seed, range(FINE_MATCHES)))
            seconds[way] += time.process_time() - started
            wins[way] += (batches[way].matches[:, 0] == 0).sum()
        rows = [np.hstack([batch.matches, batch.units.reshape(FINE_MATCHES, -1)]) for batch in batches]
        same += sum(np.array_equal(*pair, equal_nan=True) for pair in zip(*rows, strict=True))
    played = FINE_MATCHES * len(teams) ** 2
    print(f"Skipping idle steps: {same:,} of {played:,} matches end exactly as with every step taken")
    print(f"  team 1 wins {wins[0]:,} and {wins[1]:,} of them; skipping is {seconds[1] / seconds[0]:.1f} x as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=100, help="for each of the 441 cells")
    matches = parser.parse_args().matches
    petbalance.arena("felhunter-vs-mage", matches=1)  # Loads or compiles the kernel.
    whole_matrix(matches)
    against_fine_steps()


if __name__ == "__main__":
    main()
