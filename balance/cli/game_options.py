"""`--server` and `--patch`, for every command that takes a game."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

_HELP = {
    "server": "Your server's data: a checkout, SQL, mysql://, DBC files, an MPQ, worldserver.conf or a snapshot.",
    "patch": "A change to apply: anything that --server takes, or a TOML file with [tuning].",
}


def with_game_options(command: Callable[..., None]) -> Callable[..., None]:
    """A command whose `game` parameter is loaded from the two options. It may declare either to handle it itself."""
    signature = inspect.signature(command)
    if "game" not in signature.parameters:
        return command
    added = [name for name in _HELP if name not in signature.parameters]

    @functools.wraps(command)
    def with_game(**arguments: Any) -> None:
        from ..jobs.game import load_game

        sources = {name: arguments.pop(name) for name in added}
        command(game=load_game(**sources), **arguments)

    parameters = [parameter for parameter in signature.parameters.values() if parameter.name != "game"]
    parameters += map(_option, added)
    with_game.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    with_game.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_game


def _option(name: str) -> inspect.Parameter:
    annotation = Annotated[list[str] | None, typer.Option(metavar="SOURCE", help=f"{_HELP[name]} Repeatable.")]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
