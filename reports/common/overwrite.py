"""The one rule for an `--out` folder: unasked, a job replaces only what the very same job wrote there.

A hidden receipt in the folder says, for each file, which job wrote it and what it held. So a job can be refused
before it starts, and a file that has since been edited, or replaced by another command, is kept.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from . import checksums, files
from .provenance import COUNT_KEYS, SEED_KEYS, Provenance

RECEIPT_FILE = ".petbalance-receipt"
REPORT_FILE = "report.html"
_FORMAT = 1
_MARKED_BYTES = 1 << 22  # From a file's end, where Parquet sums up every row group.
_RECEIPT_WAIT_S = 30.0  # Jobs with different files may share a folder, and take turns at its receipt.


class _Entry(NamedTuple):
    """What the receipt says of one file."""

    command: str
    identity: dict[str, str]  # A digest of each part of the claim's identity.
    mark: str  # A fingerprint of what the file held.


class Claim(NamedTuple):
    """What a job will write, as far as is known before it runs."""

    command: str
    names: Sequence[str]  # Every file that it may write. The one to open comes first.
    identity: Mapping[str, Any]  # All that decides the result, by the words that a refusal uses for it.
    patterns: Sequence[str] = ()  # Globs for files whose names are not known until it has run.

    def check(self, folder: Path, overwrite: bool) -> None:
        """Raise StorageError if writing to `folder` would fail, or would replace anything but this job's own files."""
        matching = [path.name for pattern in self.patterns for path in sorted(folder.glob(pattern))]
        taken = files.occupied(folder, [*self.names, *matching])
        if overwrite:
            return
        receipt = _read_receipt(folder)
        digests = self._digests()
        for name in taken:
            path = folder / name
            entry = receipt.get(name)
            if entry is None:
                raise files.refusal(path, "already exists, and may be someone's own")
            if entry.command != self.command:
                raise files.refusal(path, f"holds a result of `petbalance {entry.command}`")
            if changed := [part for part in digests if entry.identity.get(part) != digests[part]]:
                raise files.refusal(path, f"holds a result with another {' and '.join(changed)}")
            if entry.mark != _mark(path):
                raise files.refusal(path, "has been changed since petbalance wrote it")

    @contextmanager
    def reserved(self, folder: Path, overwrite: bool) -> Iterator[None]:
        """Check the folder, and keep out any other job that would write one of these files."""
        with ExitStack() as held:
            for name in sorted(self.names):  # In one order, or two jobs could each refuse the other.
                held.enter_context(files.reserved(folder / name))
            self.check(folder, overwrite)
            yield

    def write(self, folder: Path, contents: Mapping[str, files.Content], overwrite: bool) -> None:
        """Write the files and their receipt, and remove what is left of the command's last result.

        No file takes its place until all are complete.
        """
        # The folder may have changed while the job ran, and a result may hold a file that its job did not foresee.
        whole = self._replace(names=list(dict.fromkeys((*self.names, *contents))))
        digests = self._digests()
        written = {}
        with whole.reserved(folder, overwrite):
            with ExitStack() as drafts:
                for name, content in contents.items():
                    file = drafts.enter_context(files.atomic(folder / name))
                    files.fill(file, content)
                    files.sync(file)
                    written[name] = _Entry(command=self.command, identity=digests, mark=_mark(Path(file.name)))
                stale = self._enter_in_receipt(folder, written)
            for name in stale:
                with suppress(OSError):
                    (folder / name).unlink()

    def _enter_in_receipt(self, folder: Path, written: dict[str, _Entry]) -> list[str]:
        """Record these files, and return the names that only the command's last result had."""
        with files.reserved(folder / RECEIPT_FILE, wait_s=_RECEIPT_WAIT_S):
            receipt = _read_receipt(folder)
            stale = [name for name in self.names if name not in written and self._wrote(folder / name, receipt)]
            _write_receipt(folder, {name: entry for name, entry in receipt.items() if name not in stale} | written)
        return stale

    def _digests(self) -> dict[str, str]:
        texts = {part: json.dumps(value, sort_keys=True, default=str) for part, value in self.identity.items()}
        return {part: _digest(text.encode()) for part, text in texts.items()}

    def _wrote(self, path: Path, receipt: Mapping[str, _Entry]) -> bool:
        """Whether this command wrote the file, and nobody has changed it since."""
        entry = receipt.get(path.name)
        return entry is not None and entry.command == self.command and entry.mark == _mark(path)


def identity_of(source: Provenance) -> dict[str, Any]:
    """All that decides a simulation's result. The engine counts, as what an older one gave cannot be had again."""
    return {
        "scenario": {key: value for key, value in source.scenario.items() if key not in COUNT_KEYS + SEED_KEYS},
        "seed": int(source.seed),
        "sample size": [source.scenario.get(key) for key in COUNT_KEYS],
        "engine": [source.versions.get(part) for part in ("engine", "data")],
    }


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _mark(path: Path) -> str:
    """A fingerprint of a file: its size, and a digest of its end. Empty if the file cannot be read."""
    with suppress(OSError), path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - _MARKED_BYTES, 0))
        return f"{size}-{_digest(file.read())}"
    return ""


def _read_receipt(folder: Path) -> dict[str, _Entry]:
    """The receipt's entries, by file name. A receipt that is missing or damaged has none."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        receipt = json.loads((folder / RECEIPT_FILE).read_bytes())
        if checksums.is_intact_json(receipt):
            return {
                name: _Entry(command=entry["command"], identity=dict(entry["identity"]), mark=entry["mark"])
                for name, entry in receipt["files"].items()
            }
    return {}


def _write_receipt(folder: Path, entries: Mapping[str, _Entry]) -> None:
    receipt = {"format": _FORMAT, "files": {name: entry._asdict() for name, entry in entries.items()}}
    files.write_file(folder / RECEIPT_FILE, checksums.json_file(receipt), overwrite=True)
