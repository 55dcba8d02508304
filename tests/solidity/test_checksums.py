"""Damage to a stored file is noticed, wherever in the file it is."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import petbalance
from petbalance import StorageError, estimate_sweep
from petbalance.jobs.sweep import recording
from petbalance.reports.common import checksums, parquet
from petbalance.reports.common.overwrite import RECEIPT_FILE
from petbalance.reports.common.pictures import Picture
from petbalance.reports.sweep.storage import parts
from reports import synthetic

CAT = {"pet": {"family": "cat"}, "fight": {"length_s": 10}}
SWEEP = CAT | {"sweep": {"timelines": 64, "keep_timelines": True, "grid": {"target.armor": [0, 4000, 8000]}}}


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    monkeypatch.setattr(Picture, "png", lambda self: b"")


def flip(path, place, bit=0):
    content = bytearray(path.read_bytes())
    content[place] ^= 1 << bit
    path.write_bytes(content)


def flip_a_value(path):
    """Changes the last byte of the last column's data, which Parquet itself reads without complaint."""
    group = pq.read_metadata(path).row_group(0)
    column = group.column(group.num_columns - 1)
    flip(path, (column.dictionary_page_offset or column.data_page_offset) + column.total_compressed_size - 1)


def zero_a_block(path):
    content = path.read_bytes()
    path.write_bytes(content[:64] + bytes(512) + content[576:])


def test_no_flipped_bit_changes_what_a_parquet_file_gives(tmp_path):
    path = tmp_path / "small.parquet"
    frame = pd.DataFrame({"dps": [133.0, 7.5]})
    with path.open("w+b") as file:
        parquet.encoded([frame], "test", 1, {"name": checksums.BLANK.decode(), "mean": 133})(file)
    content = path.read_bytes()
    header = parquet.read_header(path, "test", 1)
    assert header["name"] == checksums.BLANK.decode()
    refused = 0
    for place in range(len(content)):
        path.write_bytes(content)
        flip(path, place, place % 8)
        try:
            assert parquet.read_header(path, "test", 1) == header  # The flip has hidden the checksum, and no more.
        except StorageError as error:
            assert str(path) in str(error)
            refused += 1
        else:
            assert parquet.read_rows(path).equals(frame)
    assert refused > 0.9 * len(content)


@pytest.mark.parametrize("text", [b'"abilities"', b'"result"', b'"format": 1,'])
def test_a_damaged_header_is_called_damaged(tmp_path, text):
    path = synthetic.result(5).save(tmp_path) / "timelines.parquet"
    flip(path, path.read_bytes().index(text) + len(text) - 2, bit=1)
    with pytest.raises(StorageError, match=r"timelines\.parquet has been edited or damaged.* run its command again"):
        petbalance.load(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: petbalance.simulate(CAT, timelines=30), "timelines"),
        (lambda: petbalance.compare(CAT, overrides={"pet.level": 70}, timelines=30), "comparison"),
        (lambda: petbalance.baseline(CAT, timelines=30), "baseline"),
        (lambda: petbalance.arena("felhunter-vs-mage", matches=2), "matches"),
        (lambda: petbalance.arena("felhunter-vs-mage", matches=2), "units"),
        (lambda: petbalance.rotation("mage/fire", timelines=2, overrides={"fight.length_s": 10}), "rotation"),
    ],
)
def test_each_damaged_result_is_refused_by_name(tmp_path, make, name):
    flip_a_value(make().save(tmp_path) / f"{name}.parquet")
    opens = petbalance.compare if name == "baseline" else petbalance.load
    with pytest.raises(StorageError, match=rf"{name}\.parquet has been edited or damaged"):
        opens(tmp_path)


@pytest.fixture(scope="module")
def whole_sweep(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recording, "save_interval_s", lambda _: 0)
        return petbalance.sweep(SWEEP, tmp_path_factory.mktemp("sweep"), report=False, threads=1)


@pytest.fixture
def folder(whole_sweep, tmp_path):
    return Path(shutil.copytree(whole_sweep.folder, tmp_path / "copy"))


@pytest.mark.slow
@pytest.mark.parametrize("spoil", [flip_a_value, zero_a_block])
@pytest.mark.parametrize("data_set", ["cells", "timelines"])
def test_a_damaged_part_of_a_sweep_runs_again(whole_sweep, folder, data_set, spoil, capsys):
    part = parts(folder, data_set)[0]
    lost = pd.read_parquet(part)["cell"].nunique()
    spoil(part)
    with pytest.raises(StorageError, match=rf"{data_set}.{part.name}.* damaged"):
        _ = petbalance.load(folder).timelines
    assert estimate_sweep(SWEEP, folder).done == 3 - lost
    again = petbalance.sweep(SWEEP, folder, report=False, progress=True)
    assert f"{part} is damaged" in capsys.readouterr().err
    pd.testing.assert_frame_equal(again.cells, whole_sweep.cells, check_exact=True)
    pd.testing.assert_frame_equal(again.timelines, whole_sweep.timelines, check_exact=True)


@pytest.mark.slow
def test_a_damaged_manifest_is_refused_and_costs_no_cell(whole_sweep, folder):
    manifest = folder / "sweep.json"
    manifest.write_text(manifest.read_text().replace("\n", "\r\n"))  # As git may check it out.
    assert petbalance.load(folder).complete
    manifest.write_text(manifest.read_text().replace('"count": 3', '"count": 7'))
    for opens in (petbalance.load, lambda folder: petbalance.sweep(SWEEP, folder)):
        with pytest.raises(StorageError, match=r"sweep\.json is damaged.*--overwrite"):
            opens(folder)
    written = [part.stat().st_mtime_ns for part in parts(folder)]
    assert petbalance.sweep(SWEEP, folder, report=False, overwrite=True).cells.equals(whole_sweep.cells)
    assert [part.stat().st_mtime_ns for part in parts(folder)] == written


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: petbalance.stat_weights(CAT, "target.armor", timelines=30), "weights.json"),
        (lambda: petbalance.families(CAT, timelines=8), "families.json"),
    ],
)
def test_a_json_answer_is_what_json_prints_and_shows_an_edit(tmp_path, make, name):
    answer = make()
    path = answer.save(tmp_path) / name
    stored = json.loads(path.read_text())
    assert stored == json.loads(json.dumps(answer.to_dict())) and "checksum" in stored
    with pytest.raises(StorageError, match="which load does not open"):
        petbalance.load(tmp_path)
    path.write_text(json.dumps(stored | {"seed": 2}))
    with pytest.raises(StorageError, match=f"{name} has been edited or damaged"):
        petbalance.load(tmp_path)


def test_a_receipt_that_fails_its_checksum_counts_as_missing(tmp_path):
    result = synthetic.result(5)
    receipt = result.save(tmp_path) / RECEIPT_FILE
    result.save(tmp_path)
    receipt.write_text(receipt.read_text().replace('"format": 1', '"format": 0'))
    with pytest.raises(StorageError, match="may be someone's own"):
        result.save(tmp_path)
