"""Saving, guarding and loading a result's folder, and the page in it."""

import base64
import errno
import html
import json
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from petbalance.reports.common import files, parquet
from petbalance.reports.common.files import StorageError
from petbalance.reports.common.overwrite import RECEIPT_FILE
from petbalance.reports.common.pictures import Picture
from petbalance.reports.run import data, storage, views
from petbalance.reports.run.result import load
from reports import synthetic

SAMPLE = Path(__file__).parents[1] / "samples" / "result-format-1.parquet"
RESULT = synthetic.result()
SCENARIO = RESULT.provenance.scenario
CLAIM = storage.claim(RESULT.provenance)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return RESULT.save(tmp_path_factory.mktemp("saved") / "new" / "folder")


@pytest.fixture
def folder(saved, tmp_path):
    """A copy of the saved result that a test may change."""
    return shutil.copytree(saved, tmp_path / "copy")


@pytest.fixture
def no_drawing(monkeypatch):
    monkeypatch.setattr(Picture, "png", lambda self: b"")


def rewrite_header(path, change):
    table = pq.read_table(path)
    header = json.loads(table.schema.metadata[parquet.KEY])
    change(header)
    pq.write_table(table.replace_schema_metadata({parquet.KEY: json.dumps(header)}), path)


@pytest.mark.slow
def test_save_writes_seven_files_and_plain_parquet(saved):
    assert len(storage.FILES) == 7
    assert sorted(os.listdir(saved)) == sorted([*storage.FILES, RECEIPT_FILE])
    pd.testing.assert_frame_equal(pd.read_parquet(saved / "timelines.parquet"), RESULT.timelines)


def test_one_file_restores_the_whole_result(saved, tmp_path):
    loaded = load(shutil.copy(saved / "timelines.parquet", tmp_path / "alone.parquet"))
    for name in ("timelines", "abilities", "auras", "over_time"):
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(RESULT, name), check_exact=True)
    assert loaded.provenance == RESULT.provenance
    assert load(str(saved)).to_dict() == RESULT.to_dict()


def test_format_1_sample_opens_whole():
    result = load(SAMPLE)
    rows = pd.read_parquet(SAMPLE)
    assert result.mean == pytest.approx(rows["pet_dps"].mean())
    assert result.abilities["dps"].sum() == pytest.approx(result.mean, rel=1e-3)
    assert result.abilities.loc["melee", "damage"] == pytest.approx(rows["damage.melee"].mean(), rel=1e-4)
    assert result.auras["uptime_pct"].between(0, 100).all() and len(result.auras)
    assert result.over_time["end_s"].iloc[-1] == pytest.approx(rows["length_s"].max())
    assert result.provenance.scenario and result.provenance.versions["petbalance"]
    assert views.findings(result).headline in result._repr_html_()


def test_page_is_self_contained_and_complete(saved):
    page = (saved / "report.html").read_text(encoding="utf-8")
    links = re.findall(r'(?:src|href)="([^"]*)"', page)
    images = [base64.b64decode(link.removeprefix("data:image/png;base64,")) for link in links]
    assert images == [(saved / f"{name}.png").read_bytes() for name in data.CHART_NAMES]
    source = RESULT.provenance
    expected = [f"{RESULT.mean:.2f}", f"{RESULT.interval[0]:.2f}", f"{RESULT.percentiles['p95']:.1f}", "seed 7"]
    for text in (*expected, "Kill Command", *source.facts.values(), *source.notes, *source.versions.values()):
        assert text in html.unescape(page)


@pytest.mark.slow
def test_barest_result_with_awkward_text_saves_and_loads(tmp_path):
    result = replace(synthetic.result(1, scale=0, auras=0), provenance=synthetic.awkward_provenance())
    loaded = load(result.save(tmp_path))
    assert loaded.provenance == result.provenance
    assert loaded.to_dict() == result.to_dict()
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not re.search("<script|[\x1b\x9b\u202e]|>nan", page)
    assert json.loads(html.unescape(re.search("<pre>(.*)</pre>", page, re.S)[1])) == result.provenance.scenario


def test_the_same_run_may_be_written_again(folder, no_drawing):
    again = synthetic.provenance(scenario={**SCENARIO, "pet": {"buffs": (), "family": "cat"}})
    assert load(replace(RESULT, provenance=again, simulate_s=9).save(folder)).simulate_s == 9


@pytest.mark.parametrize(
    ("change", "part"),
    [
        ({"scenario": {}}, "scenario"),
        ({"seed": 8}, "seed"),
        ({"scenario": {**SCENARIO, "timelines": 401}}, "sample size"),
        ({"versions": {"engine": "newer"}}, "engine"),
    ],
)
def test_another_run_is_refused_by_what_differs(saved, change, part):
    with pytest.raises(StorageError, match=rf"report\.html .* another {part}\. Pass --overwrite"):
        storage.claim(synthetic.provenance(**change)).check(saved, overwrite=False)


def test_save_replaces_another_run_only_when_told(folder, no_drawing):
    other = replace(synthetic.result(5), provenance=synthetic.provenance(seed=8))
    with pytest.raises(StorageError):
        other.save(folder)
    assert len(load(folder).timelines) == 400
    assert len(load(other.save(folder, overwrite=True)).timelines) == 5


@pytest.mark.slow
@pytest.mark.parametrize("name", ["report.html", "auras.png", "timelines.parquet"])
def test_someone_elses_file_is_kept(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(StorageError, match=f"{name} already exists"):
        RESULT.save(tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_checking_ignores_other_names_and_creates_nothing(tmp_path):
    (tmp_path / "notes.txt").touch()
    for place in (tmp_path, tmp_path / "a" / "b"):
        CLAIM.check(place, overwrite=False)
    assert os.listdir(tmp_path) == ["notes.txt"]


@pytest.mark.parametrize(
    ("place", "message"), [("file", "file is a file"), ("file/below", "file is a file"), (".", "is a folder")]
)
def test_overwrite_does_not_excuse_an_impossible_path(tmp_path, place, message):
    (tmp_path / "file").touch()
    (tmp_path / "report.html").mkdir()
    with pytest.raises(StorageError, match=message):
        CLAIM.check(tmp_path / place, overwrite=True)


def test_an_unwritable_folder_is_refused_beforehand(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # chmod would not stop root
    with pytest.raises(StorageError, match="is not writable"):
        CLAIM.check(tmp_path / "out", overwrite=False)


def test_a_full_disk_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(StorageError, match="No space left"), files.atomic(path) as file:
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (Path.unlink, "does not exist"),
        (lambda path: path.write_bytes(path.read_bytes()[:-20]), "is damaged"),
        (lambda path: RESULT.timelines.to_parquet(path), "is not a petbalance result"),
        (lambda path: pq.write_table(pq.read_table(path).slice(1), path), "has been edited"),
        (lambda path: rewrite_header(path, lambda header: header.pop("auras")), "is damaged"),
        (lambda path: rewrite_header(path, lambda header: header.update(format=2)), "is in format 2.*Upgrade"),
    ],
    ids=["missing", "cut", "foreign", "filtered", "incomplete", "newer"],
)
def test_a_bad_file_is_named_with_its_fault(folder, spoil, message):
    spoil(folder / "timelines.parquet")
    with pytest.raises(StorageError, match=rf"timelines\.parquet {message}"):
        load(folder)
