"""`petbalance serve`."""

from pathlib import Path
from typing import Annotated

import typer

from . import options as o
from .output import emit
from .waiting import compile_notice


def serve(
    scenario: Annotated[str | None, typer.Argument(help="A pet scenario's file or preset. [default: bm-raid]")] = None,
    sweep: Annotated[
        list[Path] | None,
        typer.Option(metavar="FOLDER", help="A stored sweep to explore, even while it runs. Repeatable."),
    ] = None,
    port: Annotated[int, typer.Option(metavar="N", help="The port on 127.0.0.1. With 0, any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    threads: o.Threads = None,
    *,
    game: o.Game,
) -> None:
    """Open the workbench: move a number, and watch the families."""
    import threading
    import webbrowser

    from ..bench.handle import Workbench
    from ..bench.library import Library

    folders = list(sweep or ())
    if scenario and Path(scenario).is_dir():  # A sweep's folder in place of a scenario.
        folders.insert(0, Path(scenario))
        scenario = None
    with compile_notice():
        workbench = Workbench(Library(scenario, folders, game), port, threads)
    emit(f"The workbench is at {workbench.url} until you press Ctrl-C.\n")
    if browser:
        webbrowser.open(workbench.url)
    while not threading.Event().wait(1):  # A wait with no end would not hear Ctrl-C on Windows.
        pass
