"""Past a limit of docs/limits.md, input is refused in words."""

import itertools
import json
import os
import struct
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from helpers import GAME, load, read_document
from server_files import mpq_file

from petbalance import ScenarioError, simulate
from petbalance.runtime import models
from petbalance.scenarios.importers.logs.pets import read_log
from petbalance.scenarios.importers.server.conf import read_conf
from petbalance.scenarios.importers.server.dbc import read_dbc
from petbalance.scenarios.importers.sql import script
from petbalance.scenarios.importers.sql.script import Script
from petbalance.scenarios.sweeps.reading import read_sweep

MAGE = {"spec": "mage/fire"}
AXIS = {"start": 0, "stop": 1, "count": 4000}


def rows(count, row=lambda _: {}):
    return {f"row{number}": row(number) for number in range(count)}


REFUSED = {
    "4 MB": "#" * 4_000_001,
    "12 levels": "a" + ' . "b c"' * 100 + " = 1",
    "200 characters": {"tuning": {"a" * 201: 1}},
    "100 characters": {"pet": {"family": "a" * 101}},
    "100 digits": "seed = 0x" + "f" * 5000,
    "20,000 keys": rows(20_001),
    "pet: holds more than 20,000 values": {"pet": {"buffs": [1] * 20_000}},
    "auras: may have at most 500": {"auras": rows(501)},
    "over 12 rows": {"auras": rows(14, lambda number: {"like": f"row{number - 1}" if number else "bloodlust"})},
    "in a circle": {"extends": "a.txt"},
    "no such file": {"extends": "~a\0b"},
    "300 rows": MAGE | {"classes": {"mine": {"abilities": rows(301)}}},
    "30 ranks": MAGE | {"abilities": {"spark": {"level": [1] * 31}}},
    "ranks 1 to 1": MAGE | {"tuning": {"ignite.ranks": 10**12, "ignite.rank_2.tier": 1}},
    "3600": MAGE | {"tuning": {"encounters.dummy.length_s": 3601}},
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_scenario(tmp_path, message):
    content = REFUSED[message]
    (tmp_path / "a.txt").write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(ScenarioError, match=rf"a\.txt: .*{message}"):
        models.prepare(read_document(tmp_path / "a.txt"))


SLOWED_BRIEFLY = {
    "auras": {"haste": {"melee_haste_pct": 1e6}, "slow": {"melee_haste_pct": -1e6, "duration_s": 1}},
    "events": [{"apply": "haste"}, {"apply": "slow"}],
}
PAYS_ITS_WAY = {
    "pet": {"family": "beast"},
    "families": {"beast": {"abilities": ["nip"]}},
    "abilities": {"nip": {"cost": 10, "gain": 10}},
}
RESETS_ITSELF = {
    "extends": "hunter-mm",
    "owner": {"rotation": ["dart"], "buffs": ["again"]},
    "abilities": {"dart": {"kind": "owner_ability", "cooldown_s": 5, "tags": ["dart"]}},
    "auras": {"again": {"on": "owner", "applied_by": ["dart"], "resets": ["dart"]}},
}


@pytest.mark.parametrize("scenario", [SLOWED_BRIEFLY, PAYS_ITS_WAY, RESETS_ITSELF])
def test_a_fight_of_endless_events(scenario):
    with pytest.raises(ScenarioError, match="events a fight"):
        load(scenario, {"fight.length_s": 3000})


def test_a_grid_is_refused_before_its_later_axes_are_written_out():
    with pytest.raises(ScenarioError, match="16,000,000 cells or more"):
        read_sweep({"sweep": {"grid": rows(100, lambda _: AXIS)}}, GAME)


@pytest.mark.slow
def test_a_table_of_variants(tmp_path):
    (tmp_path / "a.csv").write_text("pet.level\n" + "1\n" * 100_001)
    with pytest.raises(ScenarioError, match=r"a\.csv: has more than 100,000 rows"):
        read_sweep({"sweep": {"variants": tmp_path / "a.csv"}}, GAME)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("read", [read_document, Script, read_log, read_conf, read_dbc])
def test_what_is_no_file(tmp_path, read):
    os.mkfifo(tmp_path / "pipe")
    for path, message in (
        (tmp_path / "pipe", "pipe with nothing"),
        (Path(os.devnull), "device"),
        (tmp_path, "folder|directory"),
    ):
        with pytest.raises(ScenarioError, match=message):
            read(path)


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs /dev/fd")
def test_a_pipe_is_read_when_its_writer_is_ready():
    def write():
        with open(writing, "w") as pipe:
            pipe.write("seed = 7")

    reading, writing = os.pipe()
    threading.Timer(0.1, write).start()
    assert read_document(f"/dev/fd/{reading}").data == {"seed": 7}
    os.close(reading)


@pytest.mark.parametrize("change", [{"tuning.cat.base_attack_power": -1e6}, {"events": [{"apply": "curse"}]}])
def test_attack_power_stops_at_0(change):
    cat = {"pet": {"family": "cat"}, "auras": {"curse": {"attack_power_flat": -1e6}}, "fight": {"length_s": 20}}
    lowered, none = (simulate(cat, overrides=each, timelines=5) for each in (change, {"pet.attack_power": 0}))
    assert lowered.timelines["pet_dps"].tolist() == none.timelines["pet_dps"].tolist()


def test_renewing_what_has_no_aura_is_refused():
    spark = {"hit_table": "spell", "max": 9, "own": {"refresh": {}}}
    with pytest.raises(ScenarioError, match=r"spark\.refresh: spark has no aura"):
        models.prepare(read_document(MAGE | {"abilities": {"spark": spark}, "priority": ["spark"]}))


def test_a_statement_that_never_ends(monkeypatch):
    monkeypatch.setattr(script, "_LONGEST_STATEMENT", 1000)
    blocks = itertools.chain(["SELECT 1;\nSELECT 'open\n"], itertools.repeat("more;\n"))
    with pytest.raises(ScenarioError, match="at line 2 a statement of over"):
        list(script.split(blocks))


def dbc_header(records, fields):
    return struct.pack("<4s4I", b"WDBC", records, fields, 4 * fields, 0)


# By its name: how a file starts, its size in bytes, the option that names it, and the refusal.
OVERSIZED = {
    "dump.sql": (b"INSERT INTO spell_dbc VALUES " + b"(1)," * 2000, 8 * 10**9, "server", "a line of over 64 million"),
    "Spell.dbc": (dbc_header(8_000_000, 234), 20 + 8_000_000 * 936, "server", "larger than 600 MB"),
    "SpellDuration.dbc": (dbc_header(30_000_000, 4), 20 + 30_000_000 * 16, "server", "1,000,000 records"),
    "worldserver.conf": (b"Rate.Focus = 1", 8 * 10**9, "server", "larger than 4 MB"),
    "server.toml": (b'kind = "server snapshot"', 8 * 10**9, "server", "larger than 20 MB"),
    "tuning.toml": (b"[tuning]", 8 * 10**9, "patch", "larger than 4 MB"),
    "link.txt": (b"https://wowsims.github.io/wotlk/hunter/#", 8 * 10**9, "export", "larger than 4 MB"),
    "db.json": (b'{"items": [', 8 * 10**9, "items", "larger than 50 MB"),
}
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
import petbalance
export, *arguments = sys.argv[1:]
for option, path in zip(arguments[::2], arguments[1::2]):
    try:
        if option in ("server", "patch"):
            petbalance.pet("cat", **{option: path})
        else:
            petbalance.import_wowsims(path if option == "export" else export, items=path if option == "items" else None)
    except petbalance.ScenarioError as error:
        print(error)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files, and a cap on memory")
def test_oversized_sources_are_refused_within_1_gb_and_a_minute(tmp_path):
    arguments = [Path(__file__).parents[1] / "importing" / "geared.json"]
    for name, (start, size, option, _) in OVERSIZED.items():
        with (tmp_path / name).open("wb") as file:
            file.write(start)
            file.truncate(size)
        arguments += [option, tmp_path / name]
    bomb = mpq_file(tmp_path / "patch-4.MPQ", {"SpellDuration.dbc": dbc_header(1_000_001, 4) + bytes(16_000_016)})
    command = [sys.executable, "-c", CAPPED, *arguments, "server", bomb]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    assert done.returncode == 0, done.stderr
    expected = {name: case[-1] for name, case in OVERSIZED.items()} | {bomb.name: "1,000,000 records"}
    for line, (name, refusal) in zip(done.stdout.splitlines(), expected.items(), strict=True):
        assert name in line and refusal in line
