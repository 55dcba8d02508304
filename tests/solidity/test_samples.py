"""Stored samples still open whole. Those of one kind of result alone are opened beside that kind's tests."""

import hashlib
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import petbalance
from petbalance import ScenarioError
from petbalance.reports.common import overwrite
from petbalance.scenarios.importers.wowsims.item_table import kept_copy, read_items

SAMPLES = Path(__file__).parents[1] / "samples"
RELEASED = SAMPLES / "release-0.1.0"
JSON_FILES = SAMPLES / "json-format-1"


@pytest.mark.parametrize(("folder", "cells"), [(RELEASED / "resumed-sweep", 6), (SAMPLES / "sweep-format-2", 2)])
def test_a_sweep_opens_with_its_timelines(folder, cells):
    sweep = petbalance.load(folder)
    assert sweep.complete and len(sweep.cells) == cells and len(sweep.timelines) == 8 * cells
    means = sweep.timelines.groupby("cell")["pet_dps"].mean()
    assert means.tolist() == pytest.approx(sweep.cells["pet_dps_mean"].tolist())


def test_a_result_with_a_checksum_opens():
    file = SAMPLES / "result-format-1-checksum.parquet"
    assert petbalance.load(file).mean == pytest.approx(pd.read_parquet(file)["pet_dps"].mean())


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("weights.json", "results"),
        ("rules.json", "results"),
        ("sheet.json", "spells"),
        ("audit.json", "pets"),
        (overwrite.RECEIPT_FILE, "files"),
    ],
)
def test_a_json_file_has_its_version_and_the_checksum_that_the_manual_describes(name, key):
    stored = json.loads((JSON_FILES / name).read_bytes())
    checksum = stored.pop("checksum")
    assert stored["format"] == 1 and stored[key]
    assert hashlib.sha256(json.dumps(stored, sort_keys=True).encode()).hexdigest()[:16] == checksum


@pytest.mark.parametrize(("folder", "name"), [(RELEASED / "solve", "solve.json"), (JSON_FILES, "weights.json")])
def test_a_receipt_still_vouches_for_its_files(folder, name):
    command = name.removesuffix(".json")
    overwrite.Claim(command=command, names=[name], identity={}).check(folder, overwrite=False)
    with pytest.raises(petbalance.StorageError, match=f"an answer of `petbalance {command}`"):
        petbalance.load(folder / name)


def test_a_released_tuning_file_is_a_patch():
    answer = json.loads((RELEASED / "solve" / "solve.json").read_bytes())["values"]
    patched = petbalance.explain("cat", "claw", patch=RELEASED / "solve" / "tuning.toml")
    assert patched.equals(petbalance.explain("cat", "claw", overrides=answer))
    assert not patched.equals(petbalance.explain("cat", "claw"))


def test_the_kept_item_table_opens_unless_it_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda _: tmp_path)
    shutil.copy(SAMPLES / "item-table-format-1.json.gz", tmp_path)
    table, _ = read_items(None)
    assert table.items and table.gems
    content = bytearray(kept_copy().read_bytes())
    content[len(content) // 2] ^= 1
    kept_copy().write_bytes(content)
    with pytest.raises(ScenarioError, match=r"item-table-format-1\.json\.gz: is damaged; give --items"):
        read_items(None)
