"""The report job: draws a stored sweep, even while it runs."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ...reports.sweep import storage
from ...reports.sweep.data import Manifest
from ...reports.sweep.result import Sweep, load_sweep
from ...runtime.job import Context
from ...scenarios.inputs.errors import ScenarioError


@dataclass(frozen=True, kw_only=True)
class Request:
    folder: Path
    needs_band: bool = False  # Whether to refuse a sweep that has no balance band.


def plan(request: Request) -> ReportJob:
    """It needs no game, as it only reads what is stored."""
    manifest = storage.read_manifest(request.folder)
    if request.needs_band:
        check_band(manifest.band_across)
    return ReportJob(folder=request.folder, manifest=manifest)


def check_band(band_across: str | None) -> None:
    if not band_across:
        raise ScenarioError("--check", "needs a balance band; name its axis with sweep.band_across.")


@dataclass(frozen=True, kw_only=True)
class ReportJob:
    folder: Path
    manifest: Manifest

    @property
    def claim(self) -> None:
        """The report goes into the sweep's own folder, and not the context's."""

    def run(self, context: Context) -> Sweep:
        storage.report_claim(self.folder, self.manifest).check(self.folder, context.overwrite)
        sweep = load_sweep(self.folder)
        context.stop_if_cancelled()
        context.on_remark(f"Wrote {sweep.write_report(overwrite=context.overwrite)}")
        return sweep
