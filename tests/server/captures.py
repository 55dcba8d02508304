"""A running server's figures beside ours. Run this file to print the table in docs/agreement.md."""

import sys
import tomllib
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))

from server.worked import NO_ARMOR, value

from petbalance.scenarios.inputs.names import title


class Capture(NamedTuple):
    scenario: dict
    subject: str
    seen: tuple[float, float]
    mean: float | None

    @property
    def family(self):
        return self.scenario["pet"]["family"]

    def ours(self):
        return _pair(value(self.scenario, self.subject, NO_ARMOR))


def _pair(figure):
    return tuple(figure) if isinstance(figure, list | tuple) else (figure, figure)


def captures():
    for row in tomllib.loads(Path(__file__).with_name("captures.toml").read_text("utf-8"))["pet"]:
        scenario = {"pet": row["pet"], "owner": row["owner"]}
        for subject, seen in row["seen"].items():
            yield Capture(scenario=scenario, subject=subject, seen=_pair(seen), mean=row.get("means", {}).get(subject))


def _shown(pair):
    return "–".join(f"{end:,g}" for end in dict.fromkeys(pair))


def table():
    lines = ["| Pet | Figure | Server | petbalance |", "|---|---|--:|--:|"]
    for capture in captures():
        ours = capture.ours()
        figures = [_shown(capture.seen), _shown(ours)]
        if capture.mean:
            figures = [f"mean {capture.mean:g}", f"mean {sum(ours) / 2:g}"]
        lines.append(f"| {title(capture.family)} | {capture.subject} | {' | '.join(figures)} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(table())
