"""The options that commands share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import typer

if TYPE_CHECKING:
    from ..scenarios.game.database import GameData

Game: TypeAlias = "GameData"  # A command that takes `game: Game` has `--server` and `--patch`: see game_options.py.

Scenario = Annotated[str, typer.Argument(metavar="SCENARIO", help="A TOML or JSON file, or a preset's name.")]
Seed = Annotated[
    int | None,
    typer.Option(metavar="S", help="The same seed gives the same random rolls. [default: the scenario's, or 1]"),
]
Threads = Annotated[
    int | None, typer.Option(metavar="T", help="How many cores to use. It never changes a result. [default: all]")
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key of the scenario, as in pet.level=70. Repeatable."),
]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Write data, charts and the report here.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files even if they hold a different result.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]
TargetError = Annotated[
    float | None,
    typer.Option(
        metavar="PCT",
        help="Run until the 95% interval is within this percent of the mean, or until --timelines is reached.",
    ),
]
Estimator = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="plain, or controlled, which needs far fewer fights. [default: controlled with --target-error, or plain]",
    ),
]
AnalysisEstimator = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="How means are worked out: plain or controlled. [default: controlled]"),
]


def timelines(of: str, default: str) -> Any:
    """The `--timelines` option. `of` ends its help, as in "in each cell"."""
    summary = f"How many fights to simulate {of}".rstrip()
    return typer.Option(metavar="N", help=f"{summary}. [default: {default}]")


Timelines = Annotated[int | None, timelines("", "10000")]


def overrides(settings: list[str] | None, **options: Any) -> dict[str, Any]:
    """The dotted keys of `--set`, and over them those of `options` that were given."""
    from ..scenarios.inputs.overrides import parse_setting, with_options

    return with_options(dict(map(parse_setting, settings or ())), **options)
