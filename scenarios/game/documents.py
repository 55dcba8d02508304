"""From a file, a preset's name or a mapping, to a document: a scenario as it is written, and its game."""

import functools
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ..inputs.errors import ScenarioError, blamed_on, shown, suggestion
from ..inputs.fields import snake_keys
from ..inputs.files import DEEPEST, PRESETS, check_size, read_document
from ..inputs.names import folded
from ..inputs.notes import Kind, Note
from ..inputs.overrides import lost_key_notes
from .database import CLASSES, GameData

SUFFIXES = (".toml", ".json")

ScenarioLike = str | os.PathLike[str] | Mapping[str, Any]

# A top-level key that marks another kind of scenario, and the command that runs it.
_COMMANDS = {"team1": "arena", "spec": "rotation"}


class Document(NamedTuple):
    """A scenario as plain data, not yet checked."""

    data: dict[str, Any]
    source: str  # What errors call it.
    name: str
    game: GameData  # Whose spells and families it names.
    folder: Path = Path()  # Where the files that it names are.
    notes: tuple[Note, ...] = ()  # On what overrides have done to it.
    preset: Mapping[str, Any] = {}  # The data of the preset that it is or extends, which the user did not write.

    def noting(self, overrides: Mapping[str, Any] | None) -> "Document":
        """The same document, with a note for each table that these overrides replace. It does not apply them."""
        return self._replace(notes=(*self.notes, *lost_key_notes(self.data, overrides or {})))

    @property
    def all_notes(self) -> list[Note]:
        """Its own notes, and those on the server and the patches that its game was read from."""
        return [*self.notes, *(Note(Kind.ADVICE, text, "server") for text in self.game.server.notes)]

    @property
    def command(self) -> str:
        """The command that runs this kind of scenario."""
        return next((_COMMANDS[key] for key in map(folded, map(str, self.data)) if key in _COMMANDS), "run")


class Sources(Protocol):
    """A user's `--server` and `--patch`, which the importers read."""

    @property
    def within(self) -> Path | None:
        """The folder outside which a scenario may name nothing, if it is not trusted."""

    def applied(self, document: Document) -> Document:
        """A document in the game of its `server` key and of these sources, with the patches on it."""


def new_document(data: dict[str, Any], source: str, name: str, game: GameData, folder: Path = Path()) -> Document:
    """A document, with the server and the patches that its game was loaded with."""
    document = Document(data=data, source=source, name=name, game=game, folder=folder)
    sources: Sources | None = game.sources
    return sources.applied(document) if sources else document


def is_address(source: str) -> bool:
    """Whether a source is a URL, such as a database's, and so no path."""
    return re.match(r"[A-Za-z][\w+.-]+://|(?i:mysql|mariadb):/", source) is not None


@functools.cache
def presets() -> dict[str, Path]:
    """The file of each preset, by name. Pet scenarios come first; each other kind has a folder."""
    files = [file for suffix in SUFFIXES for file in PRESETS.rglob(f"*{suffix}")]
    return {file.stem: file for file in sorted(files, key=lambda file: (file.parent, file.stem))}


def beside(folder: Path, name: str | os.PathLike[str]) -> Path:
    """The path that a file in `folder` means by a name."""
    with suppress(ValueError):  # No path holds a null; reading it says so.
        name = os.path.expanduser(name)
    return folder / name


def _locate(name: str | os.PathLike[str], folder: Path) -> Path | None:
    """The file that a name means, or failing that the preset's. None for a spec, such as mage/fire."""
    path = beside(folder, name)
    if os.path.exists(path) and not os.path.isdir(path):
        return path
    for preset, file in presets().items():
        if folded(str(name)) in (folded(preset), folded(f"{file.parent.name}/{preset}")):
            return file
    if os.path.isdir(path):
        raise ScenarioError("", "is a folder; name a scenario file in it.", str(name))
    if not path.suffix and folded(str(Path(name).parent)) in map(folded, CLASSES):
        return None
    nearby = []
    with suppress(OSError, ValueError):
        nearby = [file.name for file in path.parent.iterdir() if file.suffix in SUFFIXES and file != path]
    cure = suggestion(path.name, [*presets(), *nearby], "presets")
    raise ScenarioError("", f"no such file or preset; {cure}", str(name))


def read_scenario(scenario: ScenarioLike, game: GameData) -> Document:
    """Reads a scenario, with whatever it extends merged in, and the names of its sections in snake_case."""
    within = game.sources.within if game.sources else None
    if isinstance(scenario, Mapping):
        with blamed_on("scenario"):
            check_size(scenario)
            data, preset = _extended(scenario, Path(), (), within)
            return new_document(data, "scenario", "scenario", game)._replace(preset=preset)
    if (path := _locate(scenario, Path())) is None:
        return new_document({"spec": str(scenario)}, str(scenario), str(scenario), game)
    with blamed_on(str(scenario)):
        data, preset = _read_extended(path, (), within)
        return new_document(data, str(scenario), path.stem, game, path.parent)._replace(preset=preset)


def extended(data: Mapping[str, Any]) -> dict[str, Any]:
    """A scenario's keys over those of the file that an override has made it extend."""
    return _extended(data, Path(), (), None).data


class _Extended(NamedTuple):
    data: dict[str, Any]
    preset: Mapping[str, Any] = {}  # The data of the nearest preset among the files that gave it.


def _read_extended(path: Path, chain: tuple[Path, ...], within: Path | None) -> _Extended:
    """A file's keys over those of the file that it `extends`."""
    is_preset = path.is_relative_to(PRESETS)
    found = _extended(read_document(path), path.parent, (*chain, path.resolve()), None if is_preset else within)
    return found._replace(preset=found.data) if is_preset else found


def _extended(data: Mapping[str, Any], folder: Path, chain: tuple[Path, ...], within: Path | None) -> _Extended:
    """A scenario's keys over those of the file that it `extends`.

    `chain` holds the files that led here. With `within`, it may name only presets and the files in that folder.
    """
    try:
        own = snake_keys(data)
    except ValueError as error:
        raise ScenarioError("", f"{error}.") from None
    if "server" in own:
        own["server"] = _server_sources(own["server"], folder, within)
    if (parent := own.pop("extends", None)) is None:
        return _Extended(own)
    if not isinstance(parent, str):
        raise ScenarioError("extends", f"should name one file or preset, not {shown(parent)}.")
    check_within("extends", parent.strip(), folder, within)
    try:
        path = _locate(parent.strip(), folder)
    except ScenarioError as error:
        raise ScenarioError("extends", f"{shown(parent)}: {error.problem}") from None
    if path is None:
        return _Extended({"spec": parent} | own)
    if path.resolve() in chain or len(chain) > DEEPEST:
        raise ScenarioError("extends", f"{shown(parent)} leads in a circle, or through over {DEEPEST} files; cut it.")
    with blamed_on(str(path)):
        base = _read_extended(path, chain, within)
    inherited = {name: value for name, value in base.data.items() if name not in ("name", "description")}
    return base._replace(data=_merged(inherited, own))


def _server_sources(written: Any, folder: Path, within: Path | None) -> list[str]:
    """The sources under a scenario's `server` key. A path starts at the folder of the file that names it."""
    names = written if isinstance(written, list | tuple) else [written]
    if not all(isinstance(name, str | os.PathLike) and os.fspath(name).strip() for name in names):
        raise ScenarioError("server", 'should name a source or a list of them, as in server = "server.toml".')
    texts = [os.fspath(name).strip() for name in names]
    for text in texts:
        check_within("server", text, folder, within)
    return [text if is_address(text) else str(beside(folder, text)) for text in texts]


def check_within(key: str, name: str, folder: Path, within: Path | None) -> None:
    """Keeps someone else's scenario, such as a pull request's, from reaching a database or this machine's files."""
    if within is None:
        return
    if is_address(name):
        raise ScenarioError(key, "may not name a database in a scenario from git; give it with --server.")
    if "\0" in name or not Path(os.path.realpath(beside(folder, name))).is_relative_to(within):
        raise ScenarioError(key, f"{shown(name)} lies outside the repository; name a file within it.")


def _merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """`over` laid on `base`, in any spelling. Tables merge key by key; any other value, a list too, replaces."""
    spellings = {folded(str(name)): name for name in base}
    result = dict(base)
    for name, value in over.items():
        beneath = result.pop(spellings.get(folded(str(name)), name), None)
        result[name] = _merged(beneath, value) if isinstance(beneath, Mapping) and isinstance(value, Mapping) else value
    return result


def names_pet_row(game: GameData, data: Mapping[str, Any], word: str) -> bool:
    """Whether a word names an ability, an aura or a family, in the tables or among a scenario's own."""
    tables = [data.get(section) for section in ("abilities", "auras", "families")]
    own = [folded(str(name)) for table in tables if isinstance(table, Mapping) for name in table]
    return folded(word) in (*own, *game.spells.names, *game.families.names)
