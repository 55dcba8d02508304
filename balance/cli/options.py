"""Options and habits that the commands share."""

from __future__ import annotations

import json
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from rich.console import Console

    from ..scenarios.resolve import Setup

Scenario = Annotated[str, typer.Argument(metavar="SCENARIO", help="A TOML or JSON file, or a preset's name.")]
Timelines = Annotated[int | None, typer.Option(metavar="N", help="How many fights to simulate. [default: 10000]")]
Seed = Annotated[int | None, typer.Option(metavar="S", help="The same seed gives the same fights. [default: 1]")]
Threads = Annotated[int | None, typer.Option(metavar="T", help="Never changes a result. [default: all cores]")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a dotted key. Repeatable.")
]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Write data, charts and the report here.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a different result in the --out folder.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]

_PATIENCE_S = 1.0


def overrides(settings: list[str] | None, **options: Any) -> dict[str, Any]:
    from ..scenarios.overrides import parse_setting, with_options

    return with_options(dict(map(parse_setting, settings or ())), **options)


def set_up(scenario: str, settings: list[str] | None, **options: Any) -> Setup:
    from ..scenarios.resolve import load

    return load(scenario, overrides(settings, **options))


def console(stderr: bool = False) -> Console:
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(message: str) -> None:
    """Remarks go to standard error, which leaves standard output to the result."""
    from ..reports.text import plain

    print(plain(message), file=sys.stderr, flush=True)


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


@contextmanager
def compile_notice() -> Iterator[None]:
    """Says why the wait is long, if a kernel turns out to need compiling."""
    from numba.core import event

    said = threading.Event()

    class Notice(event.Listener):
        def on_start(self, _: Any) -> None:
            if not said.is_set():
                said.set()
                say("Compiling the kernel for this CPU. It takes up to half a minute, and is then kept.")

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        yield


@contextmanager
def progress_bar(total: int, noun: str = "timelines") -> Iterator[Callable[[int], None]]:
    """Appears only once the work has lasted a second. Without a terminal, it writes a line now and then."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn(noun), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=console(stderr=True), transient=True, redirect_stdout=False)
    task, due = bar.add_task(noun, total=total), None

    def advance(done: int) -> None:
        nonlocal due
        bar.update(task, completed=done)
        due = due or time.monotonic() + _PATIENCE_S
        if time.monotonic() < due:
            return
        if bar.console.is_terminal:
            bar.start()
        else:
            say(f"{done:,} of {total:,} {noun} ({done / total:.0%})")
            due = time.monotonic() + 10

    try:
        with compile_notice():
            yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
