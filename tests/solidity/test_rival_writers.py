"""Two writers, a killed writer and a full disk lose nothing and leave no litter."""

import errno
import io
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import filelock
import pytest

import petbalance
from petbalance import StorageError
from petbalance.reports.common import files
from petbalance.reports.common.overwrite import RECEIPT_FILE, Claim
from petbalance.reports.common.pictures import Picture
from petbalance.runtime.job import Context, execute
from reports import synthetic

CAT = {"pet": {"family": "cat"}, "fight": {"length_s": 10}}
HALFWAY = """
import pathlib, sys
from petbalance.reports.common import files
with files.atomic(pathlib.Path(sys.argv[1])):
    print("writing", flush=True)
    sys.stdin.read()
"""
needs_full_disk = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(Picture, "png", lambda self: b"")
    monkeypatch.setattr(files, "_WAIT_S", 0)


class Interrupted:
    """A job during which another thread does something."""

    def __init__(self, meanwhile):
        self.meanwhile = meanwhile
        self.result = synthetic.result(5)
        self.claim = self.result._claim()

    def run(self, context):
        with ThreadPoolExecutor() as other:
            self.outcome = other.submit(self.meanwhile)
        return self.result


def hidden(folder):
    return sorted(name for name in os.listdir(folder) if name.startswith("."))


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize(
    "rival",
    [
        lambda out, overwrite: petbalance.simulate(CAT, out=out, overwrite=overwrite),
        lambda out, overwrite: petbalance.compare(CAT, CAT, out=out, overwrite=overwrite),
        lambda out, overwrite: synthetic.result(9).save(out, overwrite=overwrite),
        lambda out, overwrite: files.write_file(out / "report.html", b"a log", overwrite),
    ],
    ids=["run", "compare", "save", "one file"],
)
@pytest.mark.slow
def test_the_second_writer_is_refused(tmp_path, rival, overwrite):
    job = Interrupted(lambda: rival(tmp_path, overwrite))
    execute(job, Context(out=tmp_path))
    with pytest.raises(StorageError, match="is in use by another run"):
        job.outcome.result()
    assert len(petbalance.load(tmp_path).timelines) == 5
    assert hidden(tmp_path) == [RECEIPT_FILE]


def test_writers_of_different_files_share_a_folder_and_its_receipt(tmp_path):
    def write(name):
        Claim(command="trace", names=[name], identity={}).write(tmp_path, {name: b"log"}, overwrite=False)

    names = [f"timeline-{number}.log" for number in range(6)]
    with ThreadPoolExecutor(6) as writers, pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "_WAIT_S", 30)  # One may hold another's lock for a moment, as it looks for leftovers.
        list(writers.map(write, names))
    assert sorted(json.loads((tmp_path / RECEIPT_FILE).read_text())["files"]) == names
    assert hidden(tmp_path) == [RECEIPT_FILE]


def test_a_job_that_fails_leaves_no_folder(tmp_path):
    job = Interrupted(None)
    job.run = lambda context: 1 / 0
    with pytest.raises(ZeroDivisionError):
        execute(job, Context(out=tmp_path / "new" / "folder"))
    assert os.listdir(tmp_path) == []


def test_a_file_system_without_locks_still_takes_a_result(tmp_path, monkeypatch):
    def no_locks(*_, **__):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(filelock.FileLock, "acquire", no_locks)
    assert len(petbalance.load(synthetic.result(5).save(tmp_path)).timelines) == 5


@pytest.mark.slow
def test_the_next_writer_clears_a_killed_ones_draft_and_never_a_live_ones(tmp_path):
    (tmp_path / ".mine.tmp").touch()
    command = [sys.executable, "-c", HALFWAY, tmp_path / "timelines.parquet"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        try:
            assert writer.stdout.readline().strip() == b"writing"
            before = hidden(tmp_path)
            files.write_file(tmp_path / "first.log", b"", overwrite=False)
            assert hidden(tmp_path) == before and len(before) == 3
            with pytest.raises(StorageError, match=r"timelines\.parquet is in use"):
                synthetic.result(5).save(tmp_path)
        finally:
            writer.kill()
    files.write_file(tmp_path / "second.log", b"", overwrite=False)
    assert hidden(tmp_path) == [".mine.tmp"]


@needs_full_disk
@pytest.mark.parametrize("arguments", ["--help", "--version", "run --help", "list switches", "pet cat --json"])
def test_a_full_disk_under_standard_output_is_status_2(cli, monkeypatch, arguments):
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        status, _, errors = cli(*arguments.split())
    assert status == 2 and "No space left" in errors


@needs_full_disk
@pytest.mark.slow
@pytest.mark.parametrize(("stream", "status"), [("stdout", 2), ("stderr", 0)])
def test_a_result_is_saved_though_it_cannot_be_printed(cli, monkeypatch, tmp_path, stream, status):
    unbuffered = io.TextIOWrapper(io.FileIO("/dev/full", "w"), write_through=True)  # As under `python -u`.
    with unbuffered as full, monkeypatch.context() as patch:
        patch.setattr(sys, stream, full)
        assert cli("run", "cat", "--timelines", 30, "--out", tmp_path)[0] == status
    assert len(petbalance.load(tmp_path).timelines) == 30


@needs_full_disk
@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    [
        "server patch.sql --out file",
        "solve cat --families cat,wolf --spread 90 --timelines 32 --set fight.length_s=10 --sql file",
    ],
)
def test_a_single_file_is_written_though_the_result_cannot_be_printed(cli, monkeypatch, tmp_path, arguments):
    monkeypatch.chdir(tmp_path)
    Path("patch.sql").write_text("UPDATE pet_levelstats SET str = 331 WHERE level = 80;")
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        assert cli(*arguments.split())[0] == 2
    assert Path("file").read_text()
