"""Judges real commits of an AzerothCore clone, each against its parent, and counts the verdicts.

python benchmarks/pull_requests.py CLONE 480 12562 ...   # The pull requests with these numbers.
python benchmarks/pull_requests.py CLONE --updates 100   # The newest released updates, each on all before it.
"""

import argparse
import contextlib
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import petbalance
from petbalance.jobs.compare import revisions
from petbalance.jobs.game import load_game
from petbalance.scenarios.game.catalog import Catalog
from petbalance.scenarios.importers.server import checkout
from petbalance.scenarios.importers.sql.applying import apply_sql
from petbalance.scenarios.importers.sql.statements import settled
from petbalance.scenarios.importers.sql.tables import MATTER
from petbalance.scenarios.importers.world.reading import difference
from petbalance.scenarios.importers.world.stock import stock_rows


def git(*arguments: str) -> list[str]:
    return subprocess.run(["git", *arguments], capture_output=True, text=True, check=True).stdout.splitlines()


def pull_request(number: int) -> None:
    (commit,) = git("log", "-1", "--format=%H", "--fixed-strings", f"--grep=(#{number})")
    comparison = petbalance.compare(commits=f"{commit}~..{commit}", timelines=200)
    statuses = Counter(row["status"] for row in comparison.context.statements if row["status"] != "irrelevant")
    print(number, comparison, f"{len(comparison.context.changes)} values", dict(statuses), flush=True)


def updates(count: int) -> None:
    """Builds the database as it stood before the newest updates, from the commit that last lacked them all."""
    names = git("ls-tree", "--name-only", "HEAD", "data/sql/updates/db_world/")
    newest = sorted(name for name in names if name.endswith(".sql"))[-count:]
    added = git("log", "--diff-filter=A", "--no-renames", "--format=%H", "--", newest[0])[-1]
    catalog = Catalog(load_game())
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "before")
        folders = ("data/sql/base/db_world/", "data/sql/updates/db_world/")
        earlier = git("ls-tree", "--name-only", f"{added}~", *folders)
        copy(f"{added}~", [name for name in earlier if "/updates/" in name or Path(name).stem in MATTER], root)
        rows = apply_sql(checkout.base_files(root), stock_rows(), catalog).rows
        rows = apply_sql(checkout.pending_files(root, rows), rows, catalog).rows
        commented = 0
        for file in copy("HEAD", newest, Path(scratch, "after")):
            after, statements = apply_sql([file], rows, catalog, is_patch=True)
            if any(statement.rows for statement in statements):
                statements = settled(statements, difference(rows, after, catalog))
            relevant = [statement for statement in statements if statement.status != "irrelevant"]
            commented += bool(relevant)
            for statement in relevant[:2]:
                print(statement.origin, statement.status, statement.detail[:200], flush=True)
            rows = after
    print(f"{commented} of {len(newest)} updates draw a comment, from {Path(newest[0]).name}.")


def copy(commit: str, names: list[str], folder: Path) -> list[Path]:
    found = revisions.contents(Path(), commit, names)
    return [revisions.write(folder, name, content) for name, content in found if content is not None]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("numbers", type=int, nargs="*")
    parser.add_argument("--updates", type=int, default=0)
    options = parser.parse_args()
    with contextlib.chdir(options.clone):
        for each in options.numbers:
            pull_request(each)
        if options.updates:
            updates(options.updates)
