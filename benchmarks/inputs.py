"""Whether reading each kind of input costs in proportion to its size.

python benchmarks/inputs.py [KIND...] [--rounds 2]

It makes each input at a usual size and at ten times that, and gives the CPU time of reading both. The built-in replay
runs the SQL. Exits 1 if ten times the size takes over 15 times as long. Needs the extras `sql` and `mpq`, and 2 GB.
"""

import argparse
import base64
import gc
import json
import os
import struct
import sys
import tempfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from timing import best_seconds

import petbalance
from petbalance.bench.choices import Choices
from petbalance.bench.library import Library
from petbalance.bench.questions import Questions
from petbalance.jobs.game import load_game
from petbalance.scenarios.game.database import bundled
from petbalance.scenarios.game.documents import read_scenario
from petbalance.scenarios.importers.logs.claims import read_claims
from petbalance.scenarios.importers.wowsims.item_table import read_items
from petbalance.scenarios.importers.wowsims.links import _settings_class
from petbalance.scenarios.pets.setup import resolve

MOST_RATIO = 15
SAMPLES = Path(__file__).parents[1] / "tests" / "importing"
SPELL_FIELDS = 234
STEADY_SHOT = 49052
STATS = ("strength", "agility", "stamina", "intellect", "spirit", "armor", "health")

Reading = Callable[[], object]


def saved(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def dump(folder: Path, rows: int) -> Reading:
    columns = "entry, direct_bonus, dot_bonus, ap_bonus, ap_dot_bonus, comments"
    values = [f"({1_000_000 + row}, 0.5, 0, 0.1, 0, 'Spell {row}')" for row in range(rows)]
    batches = (",".join(values[start : start + 1000]) for start in range(0, rows, 1000))
    text = "".join(f"INSERT INTO spell_bonus_data ({columns}) VALUES {batch};\n" for batch in batches)
    return partial(load_game, saved(folder / "dump.sql", text))


def update(number: int) -> str:
    return f"UPDATE pet_levelstats SET str = str + 1 WHERE creature_entry = 1 AND level = {1 + number % 80};\n"


def patch(folder: Path, statements: int) -> Reading:
    return partial(load_game, saved(folder / "patch.sql", "".join(map(update, range(statements)))))


def checkout(folder: Path, files: int) -> Reading:
    for number in range(files):
        text = update(number) if number % 10 == 0 else f"DELETE FROM creature WHERE guid = {number};\n"
        saved(folder / f"data/sql/updates/db_world/{number:06}.sql", text)
    return partial(load_game, folder)


def spell_file(records: int) -> bytes:
    header = struct.pack("<4s4I", b"WDBC", records, SPELL_FIELDS, 4 * SPELL_FIELDS, 1)
    return b"".join([header, *(struct.pack("<i", id_).ljust(4 * SPELL_FIELDS, b"\0") for id_ in range(records)), b"\0"])


def dbc(folder: Path, records: int) -> Reading:
    (folder / "Spell.dbc").write_bytes(spell_file(records))
    return partial(load_game, folder / "Spell.dbc")


def archive(folder: Path, records: int) -> Reading:
    import mpq

    options = mpq.FileCreateOptions.compressed(mpq.COMPRESSION_ZLIB, mpq.COMPRESSION_ZLIB)
    with mpq.Writer(str(folder / "patch-4.MPQ"), max_files=16) as writer:
        writer.add("DBFilesClient\\Spell.dbc", spell_file(records), options)
    return partial(load_game, folder / "patch-4.MPQ")


def conf(folder: Path, settings: int) -> Reading:
    text = "".join(f"#\n# {'What it does. ' * 15}\nSetting.{number} = 1\n" for number in range(settings))
    return partial(load_game, saved(folder / "worldserver.conf", text))


def snapshot(folder: Path, changes: int) -> Reading:
    columns = ", ".join(f"{name} = {name} + 1" for name in ("hp", "armor", "str", "agi", "sta", "inte", "spi"))
    pets = "creature_entry IN (1, 416, 417, 1860, 1863, 17252)"
    sql = saved(folder / "a.sql", f"UPDATE pet_levelstats SET {columns} WHERE {pets} AND level > {80 - changes // 42};")
    return partial(load_game, petbalance.server(sql).save(folder / "server.toml"))


def factors(keys: int) -> dict[str, Any]:
    every = (f"{pet}.level_{level}.{stat}" for pet in ("cat", "wolf") for level in range(1, 81) for stat in STATS)
    return {key: "*1.1" for key, _ in zip(every, range(keys), strict=False)}


def tuning_file(folder: Path, keys: int) -> Reading:
    game = load_game(None, saved(folder / "tuning.json", json.dumps({"tuning": factors(keys)})))
    return lambda: resolve(read_scenario({"extends": "cat", "tuning": factors(keys)}, game))


def gear_tiers(folder: Path, tiers: int) -> Reading:
    tier = {"level": list(range(1, 81)), "ranged_attack_power": list(range(1, 81))}
    scenario = {"extends": "cat", "gear": "t0", "gear_tiers": {f"t{number}": tier for number in range(tiers)}}
    return lambda: resolve(read_scenario(scenario, bundled()))


def priority_list(folder: Path, lines: int) -> Reading:
    abilities = {f"nip{number}": {"like": "bite", "cooldown_s": 9} for number in range(lines)}
    priority = [{"cast": name, "when": "resource >= 50 and time_left_s > 5"} for name in abilities]
    scenario = {"pet": {"family": "ours", "priority": priority}, "abilities": abilities}
    return lambda: resolve(read_scenario(scenario | {"families": {"ours": {"abilities": [*abilities]}}}, bundled()))


def claims(folder: Path, count: int) -> Reading:
    setup = resolve(read_scenario("wolf", bundled()))
    return lambda: [read_claims(["my Bite hits for 150 to 190 over 40 hits"] * count, setup) for _ in range(100)]


def export_with(lines: int) -> dict[str, Any]:
    export: dict[str, Any] = json.loads((SAMPLES / "geared.json").read_text())
    spells = [STEADY_SHOT, *range(900_001, 900_000 + lines)]  # A hunter's list has room for fewer known ones.
    casts = [{"action": {"castSpell": {"spellId": {"spellId": spell}}}} for spell in spells]
    export["player"]["rotation"] = {"type": "TypeAPL", "priorityList": casts}
    return export


def link(folder: Path, lines: int) -> Reading:
    from google.protobuf import json_format

    message = json_format.ParseDict(export_with(lines), _settings_class(bundled())()).SerializeToString()
    text = f"https://wowsims.github.io/wotlk/hunter/#{base64.b64encode(zlib.compress(message)).decode()}"
    return partial(petbalance.import_wowsims, text, items=SAMPLES / "items.json")


def item_table(folder: Path, count: int) -> Reading:
    items = [{"id": id_, "name": f"Item {id_}", "stats": [10] * 40, "icon": "a" * 250} for id_ in range(count)]
    return partial(read_items, saved(folder / "db.json", json.dumps({"items": items, "gems": [], "enchants": []})))


def address(folder: Path, edits: int) -> Reading:
    questions = Questions(Library("cat", [], bundled()))
    text = Choices(scenario="cat", tuning=factors(edits)).to_text()
    downloads = (questions.tuning_file, questions.sql_patch)
    return lambda: [download(Choices.from_text(text)) for download in downloads]


# Each kind's maker, its usual size, and what that counts.
KINDS: dict[str, tuple[Callable[[Path, int], Reading], int, str]] = {
    "dump": (dump, 20_000, "rows"),
    "patch": (patch, 200, "statements"),
    "checkout": (checkout, 500, "files"),
    "dbc": (dbc, 50_000, "spells"),
    "mpq": (archive, 50_000, "spells"),
    "conf": (conf, 600, "settings"),
    "snapshot": (snapshot, 336, "changes"),
    "tuning": (tuning_file, 100, "keys"),
    "gear": (gear_tiers, 5, "tiers"),
    "priority": (priority_list, 3, "lines"),
    "claims": (claims, 2, "claims, 100 times"),
    "link": (link, 15, "lines of rotation"),
    "items": (item_table, 8000, "items"),
    "address": (address, 50, "edits"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=", ".join(KINDS))
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    gc.set_threshold(100_000)  # As the command line does.
    ratios = []
    for kind in options.kinds or KINDS:
        make, size, unit = KINDS[kind]
        with tempfile.TemporaryDirectory() as usual, tempfile.TemporaryDirectory() as large:
            os.environ.update(PETBALANCE_MYSQLD="none", XDG_DATA_HOME=usual)
            readings = {"usual": make(Path(usual), size), "large": make(Path(large), 10 * size)}
            readings["usual"]()  # Loads the libraries.
            seconds = best_seconds(readings, options.rounds)
        ratios.append(seconds["large"] / seconds["usual"])
        times = f"{seconds['usual']:.3f} s, and {seconds['large']:.3f} s at ten times"
        print(f"{kind:9} {ratios[-1]:4.1f} times the CPU: {size:,} {unit} in {times}", flush=True)
    sys.exit(int(max(ratios) > MOST_RATIO))


if __name__ == "__main__":
    main()
