"""The plain data of a trace, which its views and its chart take."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from ..common.provenance import Provenance

if TYPE_CHECKING:
    import pandas as pd

PET = -1  # The `target` of a blow that strikes the pet.


class Event(NamedTuple):
    """A row of `events`. docs/results.md describes each column."""

    time_s: float
    event: str
    name: str
    outcome: str
    damage: float
    absorbed: float
    stacks: int
    resource: float  # NaN where it is not recorded.
    target: int


@dataclass(frozen=True, eq=False, repr=False)
class TraceData:
    timeline: int
    pet_dps: float
    length_s: float
    events: pd.DataFrame
    provenance: Provenance
    # By ability, what it is paid in, where that is not the first pet's resource: a hunter's shots cost mana.
    _other_resources: Mapping[str, str] = field(default_factory=dict)


def resource_of(trace: TraceData, ability: str) -> str:
    """What an event's `resource` is an amount of: focus, energy or mana."""
    return trace._other_resources.get(ability, trace.provenance.resource)


def description(trace: TraceData) -> str:
    """Which timeline this is, and how it went."""
    return (
        f"timeline {trace.timeline} of seed {trace.provenance.seed}: "
        f"{trace.pet_dps:,.1f} pet DPS over {trace.length_s:,g} s"
    )
