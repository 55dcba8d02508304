"""Each kind of source, as `--server` and as `--patch`."""

import hashlib
import inspect
import json
import lzma
import pickle
import shutil
import subprocess
from pathlib import Path

import pytest
import typer
from server_files import BASILISK, BASILISK_BY_HAND, RAKE, RAKE_BY_HAND, STRONGER_RAKE, dbc_folder, mpq_of

import petbalance
from petbalance import ScenarioError
from petbalance.cli.commands import app
from petbalance.jobs.compare import job as compare_job
from petbalance.jobs.game import load_game
from petbalance.scenarios.game.documents import read_scenario
from petbalance.scenarios.importers.server import checkout
from petbalance.scenarios.importers.world.rows import DBC_TABLES, Rows
from petbalance.scenarios.pets.setup import resolve

SHARED = Path(__file__).parents[3] / "shared" / "reference" / "server"
SAMPLE = Path(__file__).parents[1] / "samples" / "server-snapshot-format-1.toml"
CAT = {"extends": "cat"}
STRENGTH = "hunter_pet.level_80.strength"
SET_STRENGTH = "UPDATE pet_levelstats SET `str` = {} WHERE creature_entry = 1 AND level = 80;\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return name


def setup_of(scenario, server=None, patch=None):
    return resolve(read_scenario(scenario, load_game(server, patch)))


def strength(scenario, server=None, patch=None):
    catalog = setup_of(scenario, server, patch).catalog
    return catalog.level_stats(catalog.any_family("cat"), 80, "").strength


@pytest.mark.slow
@pytest.mark.parametrize("packer", [dbc_folder, mpq_of])
def test_client_files_equal_the_tuning_made_by_hand(packer):
    files = BASILISK | {"Spell.dbc": BASILISK["Spell.dbc"] | STRONGER_RAKE["Spell.dbc"]}
    source = packer(Path("patch-4.MPQ" if packer is mpq_of else "dbc"), files)
    report = petbalance.server(source, out="server.toml")
    assert not report.unpriced
    basilisk = CAT | {"pet": {"family": "basilisk"}}
    rake = {"tuning": {f"rake.rank_6.{field}": value for field, value in RAKE_BY_HAND.items()}}
    for game in (load_game(source), load_game("server.toml"), load_game(patch=source)):
        assert resolve(read_scenario(CAT, game)).packed == setup_of(CAT | rake).packed != setup_of(CAT).packed
        assert resolve(read_scenario(basilisk, game)).packed == setup_of(basilisk | BASILISK_BY_HAND).packed
    assert load_game("server.toml").digest == report.digest != load_game().digest


def test_stock_client_files_change_nothing():
    report = petbalance.server(dbc_folder(Path("dbc"), dict.fromkeys(DBC_TABLES)))
    assert (report.changes, report.unpriced, report.digest) == ([], [], load_game().digest)


@pytest.mark.slow
@pytest.mark.skipif(not SHARED.exists(), reason="needs AzerothCore's dumps and the client's files, in ../shared")
def test_the_real_stock_files_change_nothing_for_any_family():
    Path("Spell.dbc").write_bytes(lzma.decompress((SHARED / "dbc" / "Spell.dbc.xz").read_bytes()))
    patch = [SHARED / "world", SHARED / "creature_template_standin.sql", SHARED / "dbc", "Spell.dbc"]
    document = read_scenario(CAT, load_game(patch=patch))
    assert (document.game.digest, document.data) == (load_game().digest, read_scenario(CAT, load_game()).data)


@pytest.mark.slow
def test_a_second_file_is_set_against_the_first():
    old = dbc_folder(Path("old"), STRONGER_RAKE) / "Spell.dbc"
    new = dbc_folder(Path("new"), {"Spell.dbc": {RAKE: {"manacost": 10}}}) / "Spell.dbc"
    petbalance.server(old, out="old.json")
    by_hand = setup_of(CAT | {"tuning": {"rake.rank_6.cost": 10}}).packed
    assert setup_of(CAT, old, new).packed == by_hand
    assert setup_of(CAT, "old.json", shutil.copy(new, "Spell (new).dbc")).packed == by_hand


@pytest.mark.slow
def test_the_last_archive_in_the_clients_order_wins():
    for name, cost in (("enUS/patch-enUS-3.MPQ", 1), ("patch-A.MPQ", 2), ("patch-4.MPQ", 3), ("common.MPQ", 4)):
        mpq_of(Path("client/Data", name), {"Spell.dbc": {RAKE: {"manacost": cost}}})
    (change,) = petbalance.server("client").changes
    assert change == {"key": "rake.rank_6.cost", "old": 20, "new": 2, "origin": "patch-A.MPQ: Spell.dbc"}


def test_the_first_of_two_settings_wins_and_no_password_is_kept(cli):
    text = '[worldserver]\n# Rate.Focus = 9\nRate.Focus = "2"\nRate.Focus = 3\nWorldDatabaseInfo = "h;1;u;hunter2;w"\n'
    status, printed, _ = cli("server", write("worldserver.conf", text), "--json", "--out", "server.toml")
    assert status == 0
    assert [(each["key"], each["new"]) for each in json.loads(printed)["changes"]] == [
        ("hunter_pet.resource_per_tick", 48)
    ]
    assert "hunter2" not in printed + Path("server.toml").read_text()


def test_an_update_interval_too_long_to_simulate_is_unpriced(cli):
    status, printed, _ = cli("server", write("worldserver.conf", "MapUpdateInterval = 5000\n"), "--json")
    found = json.loads(printed)
    assert (status, found["changes"]) == (0, [])
    assert [each["subject"] for each in found["unpriced"]] == ["MapUpdateInterval"]


def test_a_checkouts_files_are_in_the_updaters_order():
    def sha(text):
        return hashlib.sha1(text.encode()).hexdigest().upper()

    files = {
        "data/sql/archive/db_world/2023.sql": "edited",
        "data/sql/updates/db_world/2024.sql": "applied",
        "data/sql/updates/db_world/2025.sql": "edited",
        "data/sql/updates/db_world/2026.sql": "renamed",
        "data/sql/updates/db_world/z.sql": "new",
        "data/sql/updates/pending_db_world/rev_1.sql": "new",
        "data/sql/custom/db_world/deep/er/Z.sql": "new",
        "data/sql/old/db_world/old.sql": "new",
        "modules/mod-pets/data/sql/db-world/a.sql": "new",
        "modules/mod-pets/data/sql/db-characters/b.sql": "new",
    }
    for name, text in files.items():
        write(name, text)
    applied = {"2023.sql": "was", "2024.sql": "applied", "2025.sql": "was", "gone.sql": "renamed"}
    rows = Rows({"updates": {(name,): {"hash": sha(text)} for name, text in applied.items()}})
    assert [file.name for file in checkout.pending_files(Path(), rows)] == [
        "2025.sql",
        "z.sql",
        "Z.sql",
        "a.sql",
        "rev_1.sql",
    ]
    write("data/sql/custom/db_world/a.sql", "")
    with pytest.raises(ScenarioError, match="stops the server"):
        checkout.pending_files(Path(), rows)


@pytest.mark.slow
def test_a_checkout_applies_each_update_once():
    listed = "CREATE TABLE `updates` (`name` varchar(200), `hash` char(40), PRIMARY KEY (`name`));\n"
    write("core/data/sql/base/db_world/updates.sql", listed + "INSERT INTO `updates` VALUES ('1.sql','');\n")
    write("core/data/sql/updates/db_world/1.sql", SET_STRENGTH.format("`str` + 1000"))
    write("core/data/sql/updates/db_world/2.sql", SET_STRENGTH.format("`str` + 8"))
    write("core/data/sql/custom/db_world/0.sql", "\n" + SET_STRENGTH.format("`str` * 2"))
    assert petbalance.server("core").changes == [{"key": STRENGTH, "old": 192, "new": 400, "origin": "0.sql:2"}]


@pytest.mark.slow
@pytest.mark.parametrize("key", [STRENGTH, "cat.level_80.strength"])
def test_a_patch_starts_from_the_users_tuning_and_wins_over_it(key):
    tuned = CAT | {"tuning": {key: 331}}
    assert strength(tuned, patch=write("set.sql", SET_STRENGTH.format(192))) == 192
    assert strength(tuned, patch=write("add.sql", SET_STRENGTH.format("`str` + 9"))) == 340
    assert strength(tuned, server="add.sql") == 331
    assert strength(tuned, patch=write("set.toml", f"tuning.{STRENGTH} = 300")) == 300


@pytest.mark.slow
def test_patches_of_both_kinds_apply_in_order():
    write("add.sql", SET_STRENGTH.format("`str` + 8"))
    write("set.toml", f'[tuning]\n"{STRENGTH}" = 300\n')
    assert strength(CAT, patch=["add.sql", "add.sql"]) == 208
    assert strength(CAT, patch=["set.toml", "add.sql"]) == 308
    assert strength(CAT, patch=["add.sql", "set.toml"]) == 300


@pytest.mark.slow
def test_a_patch_reaches_the_users_own_ability_by_its_id():
    own = CAT | {"abilities": {"pounce": {"spell_id": 900009, "cooldown_s": 8, "max": 9, "ap_coefficient": 0.125}}}
    patch = write("own.sql", "UPDATE spell_bonus_data SET ap_bonus = ap_bonus * 2 WHERE entry = 900009;")
    assert setup_of(own, patch=patch).catalog.spell("pounce", 1).ap_coefficient == 0.25


def test_a_scenario_names_its_server_beside_itself_and_results_say_so():
    write("base/cat.toml", 'extends = "cat"\nserver = "server.toml"\n')
    shutil.copy(SAMPLE, "base/server.toml")
    resolved = setup_of(write("child.toml", 'extends = "base/cat.toml"\npet.family = "basilisk"\n'))
    assert resolved.catalog.spell("rake", 6).min == 100
    assert "Server server.toml: 9 changes for pets, and 1 more that no figure covers" in resolved.notes[0].text
    game = resolved.document.game
    on_a_worker = pickle.loads(pickle.dumps(game))
    assert (on_a_worker, on_a_worker.digest, on_a_worker.sources) == (game, game.digest, None)
    assert strength("base/cat.toml", patch=write("add.sql", SET_STRENGTH.format("`str` + 8"))) == 308


@pytest.mark.slow
def test_a_sweep_does_not_resume_on_other_data():
    sweep = CAT | {"sweep": {"grid": {"pet.level": [80]}}}
    petbalance.sweep(sweep, "out", server=SAMPLE, timelines=8, report=False, progress=False)
    with pytest.raises((petbalance.StorageError, ScenarioError), match="game data"):
        petbalance.sweep(sweep, "out", timelines=8, report=False, progress=False)


def test_every_command_and_function_with_a_game_takes_both_options():
    commands = typer.main.get_command(app).commands
    without = {name for name in commands if not {"server", "patch"} <= {each.name for each in commands[name].params}}
    assert without == {"report", "comment", "server"}
    functions = {name: getattr(petbalance, name) for name in petbalance.__all__}
    parameters = {
        name: inspect.signature(each).parameters for name, each in functions.items() if inspect.isfunction(each)
    }
    assert {name for name in parameters if not {"server", "patch"} <= parameters[name].keys()} == {
        "load",
        "comment",
        "server",
    }


def commit(text):
    write("pets/cat.toml", f'extends = "cat"\n{text}\n')
    for command in ("init -q", "add .", "-c user.name=t -c user.email=t@example.invalid commit -qm t"):
        subprocess.run(["git", *command.split()], check=True)


def planned(base):
    return compare_job.plan(compare_job.Request(base=base, timelines=8), load_game())


def test_a_scenario_from_git_reads_its_snapshot_at_that_revision():
    write("pets/server.toml", SAMPLE.read_text())
    commit('server = "server.toml"')
    write("pets/cat.toml", 'extends = "cat"\n')
    (pair,) = planned("HEAD:pets").pairs.values()
    base, candidate = pair.base, pair.candidate
    assert (base.provenance.versions["server"], candidate.provenance.versions.get("server")) == ("server.toml", None)
    assert base.provenance.versions["data"] == load_game(SAMPLE).digest


@pytest.mark.parametrize("is_committed", [True, False], ids=["the revision", "its working copy"])
@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('server = ["mysql://me:hunter2@example.invalid/world"]', "may not name a database"),
        (f"server = '{SAMPLE}'", "outside the repository"),
        ('Server = "../../server.toml"', "outside the repository"),
        ('server = "~/server.toml"', "outside the repository"),
    ],
    ids=range(4),
)
def test_a_scenario_from_git_names_nothing_outside_its_repository(line, problem, is_committed):
    commit(line if is_committed else "")
    write("pets/cat.toml", f'extends = "cat"\n{"" if is_committed else line}\n')
    with pytest.raises(ScenarioError, match=problem) as error:
        planned("HEAD:pets")
    assert "hunter2" not in repr(error.value)


@pytest.mark.slow
def test_a_result_from_a_server_is_not_run_again_on_stock_data():
    stored = petbalance.simulate("cat", timelines=40, server=SAMPLE)
    with pytest.raises(ScenarioError, match="give that with --server"):
        petbalance.compare(stored)
    assert not petbalance.compare(stored, server=SAMPLE, fail_on="different").failures


@pytest.mark.slow
def test_a_live_database_is_read_and_its_password_is_kept_nowhere(database, cli):
    name = database.new_database()
    with database.connect() as connection, connection.cursor() as cursor:
        cursor.execute(f"CREATE TABLE {name}.spell_custom_attr (spell_id int PRIMARY KEY, attributes int)")
        cursor.execute(f"INSERT INTO {name}.spell_custom_attr VALUES (52472, 32768)")
        cursor.execute(f"CREATE USER r{name}@localhost IDENTIFIED BY 'hunter2'")
        cursor.execute(f"GRANT SELECT ON {name}.* TO r{name}@localhost")
        connection.commit()
    url = f"mysql://r{name}:hunter2@localhost/{name}?unix_socket={database.socket}"
    status, printed, errors = cli("server", url, "--out", "server.toml")
    assert (status, "claw.rank_11.hit_ignores_armor" in printed) == (0, True)
    result = petbalance.simulate(CAT | {"server": url}, timelines=8)
    assert result.provenance.versions["data"] == load_game("server.toml").digest
    assert "hunter2" not in printed + errors + Path("server.toml").read_text() + repr(result.provenance)
