"""Mangled server files, patches, claims, links and page addresses give an answer or a ScenarioError, and nothing else.

FUZZ_ROUNDS asks for a longer run. SQL statements are fuzzed in test_input_fuzz.py.
"""

import base64
import json
import struct
import tomllib
import zlib
from contextlib import suppress
from pathlib import Path

import pytest
from google.protobuf import json_format
from helpers import GAME, load
from hypothesis import given, settings
from hypothesis import strategies as st
from mangling import ROUNDS, VALUES, mangled, spoiled
from server_files import BASILISK, dbc_bytes, mpq_file

import petbalance
from petbalance import ScenarioError
from petbalance.bench.choices import Choices
from petbalance.bench.library import Library
from petbalance.bench.questions import Questions
from petbalance.jobs.game import load_game
from petbalance.scenarios.game.documents import read_scenario
from petbalance.scenarios.importers.logs.claims import read_claims
from petbalance.scenarios.importers.server import snapshot
from petbalance.scenarios.importers.server.conf import read_conf
from petbalance.scenarios.importers.server.dbc import HEADER
from petbalance.scenarios.importers.server.loading import rows_of
from petbalance.scenarios.importers.server.mpq import read_archives
from petbalance.scenarios.importers.sql.script import split
from petbalance.scenarios.importers.world.columns import FLOATS, LAYOUTS
from petbalance.scenarios.importers.world.rows import DBC_TABLES
from petbalance.scenarios.importers.world.stock import stock_rows
from petbalance.scenarios.importers.wowsims.links import _settings_class
from petbalance.scenarios.inputs.overrides import parse_value
from petbalance.scenarios.pets.setup import resolve

pytestmark = pytest.mark.slow

TESTS = Path(__file__).parents[1]
SNAPSHOT = (TESTS / "samples" / "server-snapshot-format-1.toml").read_text()
ITEMS = TESTS / "importing" / "items.json"
EXPORT = json.loads((TESTS / "importing" / "geared.json").read_text())
WHOLES = [0, 1, 2, 3, 6, -1, -2, 255, 1000, 2**16, 2**31 - 1, -(2**31)]
REALS = [0.0, -1.0, 0.5, 1e30, float("inf"), float("nan")]


def fuzzed(examples):
    """Gives a test a seeded `chance`. `examples` is their number in a usual run."""
    count = max(1, examples * ROUNDS // 12)
    return lambda test: settings(max_examples=count)(given(chance=st.randoms(use_true_random=True))(test))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode(errors="surrogatepass"))
    return path


def corrupted(content, chance, within=None):
    """With a few bytes or numbers replaced, and now and then cut short."""
    result = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(min(within or len(content), len(content)))
        new = chance.choice([chance.randbytes(1), struct.pack("<i", chance.choice(WHOLES))])
        result[at : at + len(new)] = new
    return bytes(result[: chance.randrange(len(result))] if chance.random() < 0.1 else result)


def use_as_server(source):
    """Reads a source, plans fights on it, and writes its snapshot, which must open."""
    with suppress(ScenarioError):
        game = load_game(source)
        text = game.sources.server.snapshot().text()
        assert tomllib.loads(text)["kind"] == "server snapshot"
        rows_of(game)
        for family in sorted({"cat", "basilisk"} & game.families.rows.keys()):
            resolve(read_scenario({"pet": {"family": family}}, game))


@fuzzed(2)
def test_the_records_of_dbc_files(folder, chance):
    client = folder / "dbc"
    client.mkdir(exist_ok=True)
    for name, table in DBC_TABLES.items():
        edits = {id_: dict(row) for id_, row in BASILISK.get(name, {}).items()}
        ids = [key[0] for key in stock_rows().table(name)]
        columns = [column for column in LAYOUTS[table] if column and column not in ("id", "name_lang_enus")]
        for id_ in [*chance.choices(ids, k=len(ids) // 8), *chance.choices([*edits] or ids, k=2)]:
            column = chance.choice(columns)
            edits.setdefault(id_, {})[column] = chance.choice(REALS if column in FLOATS else [*WHOLES, id_, *ids[:5]])
        saved(client / name, dbc_bytes(name, edits | dict.fromkeys(chance.choices(ids, k=chance.randint(0, 3)))))
    use_as_server(client)


@fuzzed(5)
def test_the_bytes_of_a_dbc_file(folder, chance):
    content = dbc_bytes("CreatureFamily.dbc", BASILISK["CreatureFamily.dbc"])
    use_as_server(saved(folder / "CreatureFamily.dbc", corrupted(content, chance, chance.choice([HEADER.size, None]))))


@fuzzed(60)
def test_an_mpq(folder, chance):
    sound = folder / "sound.MPQ"
    if not sound.exists():
        mpq_file(sound, {"CreatureFamily.dbc": dbc_bytes("CreatureFamily.dbc")})
    path = saved(folder / "patch-4.MPQ", corrupted(sound.read_bytes(), chance, chance.choice([44, None])))
    with suppress(ScenarioError):
        for table, _ in read_archives([path]).tables.values():
            assert all(isinstance(table[key], dict) for key in table)


CONF = '[worldserver]\nLoginDatabaseInfo = "a;1;b;hunter2;c"\nRate.Focus = 1.5\nMapUpdateInterval = "100"\n'


@fuzzed(60)
def test_a_conf(folder, chance):
    with suppress(ScenarioError):
        rows, notes = read_conf(saved(folder / "worldserver.conf", mangled(CONF, chance)))
        assert all(0 <= row["value"] <= 10_000 for row in rows.values()) and "hunter2" not in str(notes)


@fuzzed(2)
def test_the_settings_of_a_conf(folder, chance):
    names = ("Rate.Focus", "Rate.Mana", "MapUpdateInterval", "MaxPlayerLevel", "WorldBossLevelDiff")
    lines = [f"{name} = {chance.choice([0, 1e-300, 0.5, 1, 79, 100, 255, 10_000])}" for name in names]
    use_as_server(saved(folder / "worldserver.conf", "\n".join(lines)))


SCRIPT = "SET @a = 'it''s;\n\\'';\n-- a;\n/* b;\n*/ DELETE FROM `c;`\nWHERE 1; /*!40101 SET d */;\n"


@fuzzed(60)
def test_a_script_splits_alike_wherever_its_blocks_end(chance):
    script = mangled(SCRIPT, chance)
    assert list(split(script.splitlines(keepends=True))) == list(split([script]))


@fuzzed(20)
def test_a_snapshots_text(folder, chance):
    use_as_server(saved(folder / "server.toml", mangled(SNAPSHOT, chance)))


@fuzzed(15)
def test_a_snapshot_whose_checksum_fits(folder, chance):
    content = tomllib.loads(SNAPSHOT)
    head = {key: content.pop(key) for key in ("kind", "format", "checksum")}
    content = spoiled(content, chance)
    use_as_server(saved(folder / "server.json", json.dumps(head | content | {"checksum": snapshot._checksum(content)})))


TUNING = {
    **{"claw.max": "*1.1", "claw.rank_3.cost": 20, "claw.min": [1, 2], "rake.base_amounts": "table*2", "rake.tick": 30},
    **{"cat.physical_damage_pct": 5, "hunter_pet.level_80.strength": "*2", "rules.boss_dodge_pct": "*0.5"},
}


@fuzzed(25)
def test_a_tuning_file_on_a_tuned_scenario(folder, chance):
    own, patch = chance.sample([TUNING, spoiled(TUNING, chance)], 2)
    path = saved(folder / "tuning.json", json.dumps({"tuning": patch}))
    with suppress(ScenarioError):
        resolve(read_scenario({"extends": "cat", "tuning": own}, load_game(None, path)))


DESIGNED = {
    "gear": "mine",
    "gear_tiers": {"mine": {"level": [20, 80], "ranged_attack_power": [100, 7000], "hit_pct": 5, "assumption": "a"}},
    "pet": {"priority": ["rake", {"cast": "claw", "when": "resource >= 50", "at_s": [1, 2], "unless_up": "rake"}]},
    "owner": {"rotation": [{"cast": "arcane_shot", "wait_s": 1, "mana_above_pct": 5}, 49052]},
}


@fuzzed(30)
def test_gear_tiers_and_priority_lists(chance):
    with suppress(ScenarioError):
        load({"extends": "hunter-mm", **spoiled(DESIGNED, chance)})


CONDITION = "resource >= 20 and (not 5 < time_left_s <= 80 or has(rake) or stacks(rake) >= 1)"


@fuzzed(30)
def test_a_pets_conditions(chance):
    when = mangled(CONDITION, chance)
    with suppress(ScenarioError):
        load("cat", {"pet.priority": [{"cast": "claw", "when": when}]})


CLAIMS = [
    "My wolf's bites crit 300-380 over 25 crits.",
    "52474 averages 170.5 over 1,040 hits",
    "Bite was dodged 3 times in 60",
    "my pet misses 8% of 500 swings",
    "swings every 1.4s",
]


@pytest.fixture(scope="module")
def wolf():
    return load("wolf")


@fuzzed(150)
def test_a_claim(wolf, chance):
    with suppress(ScenarioError):
        [claim] = read_claims(mangled(chance.choice(CLAIMS), chance), wolf)
        assert 0 <= claim.value <= claim.high <= 1e7 and claim.attack in wolf.pet.attacks


def use_as_export(source, items=ITEMS):
    with suppress(ScenarioError):
        assert tomllib.loads(petbalance.import_wowsims(source, items=items).to_toml().encode().decode())["pet"]


@fuzzed(30)
def test_a_link(chance):
    message = json_format.ParseDict(EXPORT, _settings_class(GAME)()).SerializeToString()
    payload = base64.b64encode(zlib.compress(corrupted(message, chance))).decode()
    query = "".join(chance.sample("gtrcmxe?", chance.randint(0, 8)))
    link = f"https://wowsims.github.io/wotlk/hunter/?i={query}#{payload}"
    use_as_export(mangled(link, chance) if chance.random() < 0.2 else link)


ADDON = {
    **{"class": "hunter", "race": "NightElf", "level": 80, "talents": "-005300001"},
    "glyphs": {"major": [{"name": "Glyph of Multi-Shot"}, "Glyph of Steady Shot"]},
    "professions": [{"name": "Mining", "level": 450}],
    "gear": {"items": [None, {"id": 3, "gems": [None, 12]}, {"id": 1, "enchant": 1}]},
}


@fuzzed(20)
def test_the_addons_json_and_a_geared_export(folder, chance):
    use_as_export(saved(folder / "export.json", json.dumps(spoiled(chance.choice([ADDON, EXPORT]), chance))))


@fuzzed(15)
def test_an_item_table(folder, chance):
    items = saved(folder / "db.json", json.dumps(spoiled(json.loads(ITEMS.read_text()), chance)))
    use_as_export(TESTS / "importing" / "geared.json", items)


@pytest.fixture(scope="module")
def questions():
    return Questions(Library({"extends": "cat", "tuning": {"claw.max": 200}}, [], GAME))


@fuzzed(25)
def test_a_pages_address_and_its_downloads(questions, chance):
    choices = {"scenario": "scenario", "rules": "classic", "family": "wolf", "level": 70, "gear": "raid"}
    text = json.dumps(spoiled(choices | {"tuning": TUNING}, chance))
    for download in (Questions.tuning_file, Questions.sql_patch, Questions.scenario_file, Questions.commands):
        with suppress(ScenarioError):
            assert download(questions, Choices.from_text(text))


@fuzzed(25)
def test_a_pages_fields(questions, chance):
    typed = mangled(chance.choice(["*1.1", "0.08", "[20, 25]", "true", json.dumps(chance.choice(VALUES))]), chance)
    key = chance.choice([*TUNING, "claw.school", "claw.autocast", "cat.abilities", "claw.needs", "claw.cooldown_s"])
    with suppress(ScenarioError):
        choices = Choices(scenario="scenario").with_edit(key, parse_value(typed.strip()))
        assert Choices.from_text(choices.to_text()) == choices
        assert tomllib.loads(questions.tuning_file(choices).decode())["tuning"] == choices.tuning


def test_what_is_mangled_above_is_sound(folder, wolf, questions):
    """Otherwise every example would be refused, and would show nothing."""
    assert load({"extends": "hunter-mm", **DESIGNED}) and load(
        "cat", {"pet.priority": [{"cast": "claw", "when": CONDITION}]}
    )
    assert len(read_claims(CLAIMS, wolf)) == len(CLAIMS)
    assert len(read_conf(saved(folder / "worldserver.conf", CONF)).rows) == 2
    assert petbalance.import_wowsims(saved(folder / "export.json", json.dumps(ADDON)), items=ITEMS)
    assert questions.check(Choices(scenario="scenario", tuning=TUNING))
