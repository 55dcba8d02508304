"""From a file, a preset's name or a mapping, with overrides, to a validated scenario."""

import functools
import json
import os
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from .errors import ScenarioError, blamed_on, shown, suggestion
from .fields import validated
from .files import DEEPEST, check_depth, read_document
from .names import folded
from .schema import FORMAT, Scenario

PRESETS = Path(__file__).parent / "presets"
SUFFIXES = (".toml", ".json")

ScenarioLike = str | os.PathLike[str] | Mapping[str, Any]

# A top-level key that marks another kind of scenario, and the command that runs it.
_COMMANDS = {"team1": "arena", "spec": "rotation"}
# Tables whose keys are game names, which may hold dots themselves.
_NAMED_TABLES = ("tuning", "cooldowns", "autocast", "ranks")


class Document(NamedTuple):
    """A scenario as plain data, not yet checked."""

    data: dict[str, Any]
    source: str  # What errors call it.
    name: str

    @property
    def command(self) -> str:
        """The one that runs this kind of scenario."""
        return next((_COMMANDS[key] for key in map(folded, map(str, self.data)) if key in _COMMANDS), "run")


@functools.cache
def presets() -> dict[str, Path]:
    """Pet scenarios first. Arena configs, rotations and sweeps each have a folder."""
    files = [file for suffix in SUFFIXES for file in PRESETS.rglob(f"*{suffix}")]
    return {file.stem: file for file in sorted(files, key=lambda file: (file.parent, file.stem))}


def locate(name: str | os.PathLike[str], folder: Path = Path()) -> Path:
    """A file, or failing that a preset."""
    path = folder / os.path.expanduser(name)
    if os.path.exists(path) and not os.path.isdir(path):
        return path
    for preset, file in presets().items():
        if folded(str(name)) in (folded(preset), folded(f"{file.parent.name}/{preset}")):
            return file
    if os.path.isdir(path):
        raise ScenarioError("", "is a folder; name a scenario file in it.", str(name))
    nearby = []
    with suppress(OSError, ValueError):
        nearby = [file.name for file in path.parent.iterdir() if file.suffix in SUFFIXES]
    cure = suggestion(path.name, [*presets(), *nearby], "presets")
    raise ScenarioError("", f"no such file or preset; {cure}", str(name))


def read_scenario(scenario: ScenarioLike) -> Document:
    """With whatever it extends merged in."""
    if isinstance(scenario, Mapping):
        with blamed_on("scenario"):
            check_depth(scenario)
            return Document(_extended(scenario, Path(), ()), "scenario", "scenario")
    path = locate(scenario)
    with blamed_on(str(scenario)):
        return Document(_extended(read_document(path), path.parent, (path.resolve(),)), str(scenario), path.stem)


def _extended(data: Mapping[str, Any], folder: Path, chain: tuple[Path, ...]) -> dict[str, Any]:
    key = next((key for key in data if folded(str(key)) == "extends"), None)
    own = {name: value for name, value in data.items() if name != key}
    if key is None or data[key] is None:
        return own
    if not isinstance(data[key], str):
        raise ScenarioError("extends", f"should name one file or preset, not {shown(data[key])}.")
    try:
        path = locate(data[key].strip(), folder)
    except ScenarioError as error:
        raise ScenarioError("extends", f"{shown(data[key])}: {error.problem}") from None
    if path.resolve() in chain or len(chain) > DEEPEST:
        raise ScenarioError(
            "extends", f"{shown(data[key])} leads in a circle, or through over {DEEPEST} files; cut it."
        )
    with blamed_on(str(path)):
        base = _extended(read_document(path), path.parent, (*chain, path.resolve()))
    return _merged({name: value for name, value in base.items() if folded(name) not in ("name", "description")}, own)


def _merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Tables merge key by key. Any other value, a list too, replaces the one beneath it."""
    spellings = {folded(str(name)): name for name in base}
    result = dict(base)
    for name, value in over.items():
        beneath = result.pop(spellings.get(folded(str(name)), name), None)
        result[name] = _merged(beneath, value) if isinstance(beneath, Mapping) and isinstance(value, Mapping) else value
    return result


def parse_setting(setting: str) -> tuple[str, Any]:
    """Splits the KEY=VALUE of `--set`. The value is TOML or JSON, or else plain text."""
    key, equals, text = (part.strip() for part in setting.partition("="))
    if not equals or not key:
        raise ScenarioError("--set", f"{shown(setting)} should be KEY=VALUE, as in pet.family=cat.")
    if not (text.isdigit() and text.startswith("0") and len(text) > 1):
        with suppress(ValueError, RecursionError):
            return key, tomllib.loads(f"value = {text}")["value"]
        with suppress(ValueError, RecursionError):
            return key, json.loads(text)
    if text.startswith("[") and text.endswith("]"):  # The shell has eaten the quotes.
        return key, [item.strip() for item in text[1:-1].split(",")]
    return key, text


def with_options(overrides: Mapping[str, Any] | None, **options: Any) -> dict[str, Any]:
    """Options that are also keys of a scenario win over it, and are checked with it."""
    return {**(overrides or {}), **{key: value for key, value in options.items() if value is not None}}


def overridden(data: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with each dotted key set. It shares the parts that do not change."""
    result = dict(data)
    for key, value in overrides.items():
        path = [part.strip().strip("\"'") for part in str(key).split(".")]
        if len(path) > DEEPEST or not all(path):
            raise ScenarioError(shown(key), "should be a dotted key, such as pet.family.")
        result = _with(result, path, value, key)
    return result


def _with(node: Any, path: list[str], value: Any, key: str) -> Any:
    if not path:
        return value
    head, *rest = path
    if isinstance(node, list | tuple):
        if not head.isdecimal() or int(head) > len(node):
            raise ScenarioError(key, f"{shown(head)} should be a position in the list, from 0 to {len(node)}.")
        items: list[Any] = [*node, {}][: max(len(node), int(head) + 1)]
        items[int(head)] = _with(items[int(head)], rest, value, key)
        return items
    if not isinstance(node, Mapping):
        raise ScenarioError(key, f"reaches into {shown(node)}, which is not a table; set that key whole.")
    spelling = next((name for name in node if folded(str(name)) == folded(head)), head)
    rest = [".".join(rest)] if rest and folded(head) in _NAMED_TABLES else rest
    inner = node.get(spelling)
    if inner is None:
        inner = [] if rest and rest[0].isdecimal() and folded(head) not in (*_NAMED_TABLES, "talents") else {}
    # Last, so that it also wins over another spelling of the same name.
    return {name: item for name, item in node.items() if name != spelling} | {spelling: _with(inner, rest, value, key)}


def check(document: Document, overrides: Mapping[str, Any] | None = None) -> Scenario:
    with blamed_on(document.source):
        if document.command != "run":
            raise ScenarioError("", f"is not a pet scenario; give it to `petbalance {document.command}`.")
        data = overridden(document.data, overrides or {})
        data = _extended(data, Path(), ()) if "extends" in data else data
        data.pop("sweep", None)
        if isinstance(version := data.get("format"), int) and version > FORMAT:
            raise ScenarioError("format", f"is {version}, and this petbalance reads up to {FORMAT}; upgrade it.")
        return validated(Scenario, data)
