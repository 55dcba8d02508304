"""A rotation result's files: writing them and reading them back."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from ..common import parquet
from ..common.files import Content
from ..common.overwrite import REPORT_FILE, Claim, identity_of
from ..common.provenance import Provenance
from ..common.stored import Format
from .data import CHARTS, GateChecks, OneSpec, Played, SeveralSpecs

if TYPE_CHECKING:
    import pandas as pd

ROTATION_FILE = "rotation.parquet"
SPECS_FILE = "specs.parquet"
GATE_FILE = "gate.parquet"
FORMAT = Format(kind="rotation result", version=1, data_files=(ROTATION_FILE, SPECS_FILE, GATE_FILE))
FILES = (REPORT_FILE, *FORMAT.data_files, *(f"{name}.png" for name in CHARTS))


def claim(provenance: Provenance, about: Mapping[str, Any]) -> Claim:
    """The gate claims the same files as a rotation, so that either clears the other's away."""
    asked = {key: about.get(key) for key in ("audit", "specs", "levels")}
    return Claim("rotation", FILES, identity_of(provenance) | {"choice of specs, levels or audit": asked})


def one_spec_files(spec: OneSpec) -> dict[str, Content]:
    return _file(
        ROTATION_FILE,
        spec,
        spec.timelines,
        abilities=spec.abilities,
        priority=spec.priority,
        talents=spec.talents,
        audit=spec.audit,
        idle=spec.idle,
    )


def several_specs_files(several: SeveralSpecs) -> dict[str, Content]:
    return _file(SPECS_FILE, several, several.specs)


def gate_files(gate: GateChecks) -> dict[str, Content]:
    return _file(GATE_FILE, gate, gate.checks)


def _file(name: str, played: Played, rows: pd.DataFrame, **small_frames: pd.DataFrame) -> dict[str, Content]:
    header = {
        "provenance": asdict(played.provenance),
        "simulate_s": played.simulate_s,
        "about": played.about,
        "frames": {key: parquet.pack_frame(frame) for key, frame in small_frames.items()},
        "shape": rows.shape,
        "files": [name],  # Says what the file holds even after it is renamed.
    }
    return {name: FORMAT.encoded([rows], header)}


def read(folder_or_file: str | os.PathLike[str]) -> OneSpec | SeveralSpecs | GateChecks:
    """Reads one spec's fights, a matrix or the gate's checks, from its folder or its Parquet file."""
    with FORMAT.opened(folder_or_file) as stored:
        header = stored.header
        stored.require(list(stored.rows.shape) == header["shape"])
        shared = {"provenance": stored.provenance, "simulate_s": header["simulate_s"], "about": header["about"]}
        written_as = header["files"][0]
        if written_as == SPECS_FILE:
            return SeveralSpecs(**shared, specs=stored.rows)
        if written_as == GATE_FILE:
            return GateChecks(**shared, checks=stored.rows)
        frames = header["frames"]
        return OneSpec(
            **shared,
            timelines=stored.rows,
            abilities=parquet.unpack_frame(frames["abilities"]),
            priority=parquet.unpack_frame(frames["priority"]),
            talents=parquet.unpack_frame(frames["talents"]),
            audit=parquet.unpack_frame(frames["audit"]),
            idle=parquet.unpack_frame(frames["idle"]),
        )
