"""A tuning file as a patch, such as the one that `solve` writes."""

from collections.abc import Mapping
from typing import Any

from ...game.documents import Document
from ...inputs.errors import ScenarioError
from ...inputs.fields import flattened
from ...inputs.names import snake
from ...inputs.overrides import overridden


def tuning_overrides(written: Mapping[str, Any]) -> dict[str, Any]:
    """A tuning file's keys, as `--set` would give them."""
    if named := {snake(key) for key in written} & {"extends", "server", "sweep"}:
        raise ScenarioError(min(named), "cannot be in a patch; keep only [tuning] and the other keys to set.")
    overrides = dict(flattened(written))
    if not overrides:
        raise ScenarioError("", 'sets nothing; add a [tuning] table, with lines such as "claw.cost" = 20.')
    return overrides


def with_overrides(document: Document, overrides: Mapping[str, Any]) -> Document:
    """A document with dotted keys set over its own."""
    data = dict(document.data)
    if "tuning" in data:  # A nested `claw.min` must be replaced by a quoted "claw.min".
        data["tuning"] = flattened(data["tuning"])
    return document._replace(data=overridden(data, overrides))
