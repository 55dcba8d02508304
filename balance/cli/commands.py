"""Every command, under the heading that `--help` gives it."""

from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from . import analyses, arenas, comparing, importing, inspect, rankings, rotations, run, serve, servers, sweeps
from .game_options import with_game_options

_GROUPS: dict[str, list[Callable[..., None]]] = {
    "Simulate": [run.run, rotations.rotation, arenas.arena],
    "Look closer": [inspect.explain, inspect.trace, inspect.pet, rankings.sheet, inspect.list_],
    "Balance": [
        serve.serve,
        rankings.families,
        rankings.rules,
        importing.gear,
        sweeps.sweep,
        sweeps.report,
        analyses.weights,
        analyses.sensitivity,
        analyses.solve,
        analyses.talents,
    ],
    "Review a change": [comparing.compare, comparing.baseline, comparing.comment, rotations.gate],
    "Use your own files": [servers.server, importing.import_wowsims, importing.audit_log, importing.check_claim],
}
_UsageError: Any = typer.BadParameter.__base__  # Typer does not export it.


def _name(command: Callable[..., None]) -> str:
    return command.__name__.strip("_").replace("_", "-")


def _summary(command: Callable[..., None]) -> str:
    return (command.__doc__ or "").partition("\n")[0]


class _Commands(Mapping[str, Any]):
    """The commands by name, each built when it is asked for. Building them all would slow every start."""

    def __init__(self) -> None:
        self._functions = {_name(command): command for commands in _GROUPS.values() for command in commands}

    def __getitem__(self, name: str) -> Any:
        alone = typer.Typer(add_completion=False, rich_markup_mode=None)
        alone.command(name)(with_game_options(self._functions[name]))
        return typer.main.get_command(alone)

    def __iter__(self) -> Iterator[str]:
        return iter(self._functions)

    def __len__(self) -> int:
        return len(self._functions)


class _Grouped(TyperGroup):
    """Lists the commands under their headings. Typer's own panels need rich, whose import would slow the help."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = _Commands()  # type: ignore[assignment]

    def invoke(self, ctx: Any) -> Any:
        """Runs a command. A usage error quotes the argument at fault, which may be a database's URL."""
        try:
            return super().invoke(ctx)
        except _UsageError as error:
            from ..scenarios.inputs.errors import without_passwords

            error.message = without_passwords(error.message)
            raise

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, commands in _GROUPS.items():
            with formatter.section(heading):
                formatter.write_dl([(_name(command).ljust(width), _summary(command)) for command in commands])


app = typer.Typer(
    cls=_Grouped,
    help="Monte Carlo pet damage balancing for World of Warcraft 3.3.5a.\n\nTry: petbalance run cat --out out",
    epilog="Exit status: 0 done, 1 a check failed, 2 bad input, 130 stopped by Ctrl-C.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"petbalance {version('petbalance')}", flush=True)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass
