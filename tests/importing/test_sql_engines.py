"""The built-in replay and a real database, set against each other, and the guards around the database."""

import random

import pytest
from helpers import GAME

from petbalance.scenarios.game.catalog import Catalog
from petbalance.scenarios.importers.sql import sandbox, script, throwaway
from petbalance.scenarios.importers.sql.applying import apply_sql
from petbalance.scenarios.importers.sql.judging import DatabaseSession
from petbalance.scenarios.importers.sql.live import read_database, without_password
from petbalance.scenarios.importers.sql.session import Session
from petbalance.scenarios.importers.sql.store import Store
from petbalance.scenarios.importers.world.rows import Rows
from petbalance.scenarios.importers.world.stock import stock_rows
from petbalance.scenarios.importers.world.watched import Watched
from petbalance.scenarios.inputs.errors import ScenarioError

AT_80 = "WHERE creature_entry = 1 AND level = 80"
DUMP = """
DROP TABLE IF EXISTS `pet_levelstats`;
/*!40101 SET @saved = @@character_set_client */;
CREATE TABLE `pet_levelstats` (
  `creature_entry` int unsigned NOT NULL, `level` tinyint unsigned NOT NULL,
  `str` int unsigned NOT NULL DEFAULT '0', `agi` smallint NOT NULL DEFAULT '-3', `share` float NOT NULL DEFAULT '1',
  `note` varchar(8) COLLATE utf8mb4_0900_ai_ci DEFAULT NULL COMMENT 'a; b',
  PRIMARY KEY (`creature_entry`,`level`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci COMMENT='Stats (of pets)';
LOCK TABLES `pet_levelstats` WRITE;
INSERT INTO `pet_levelstats` VALUES
(1,1,23,-7,0.07,'It''s'),(1,2,15,158,0.714,'a\\\\b'),(1,80,192,5,2.5,'Claw'),(416,1,0,1,0.123456789,'claw');
UNLOCK TABLES;
"""


@pytest.fixture
def apply(tmp_path):
    def run(text, rows=None, is_patch=True):
        (tmp_path / "patch.sql").write_text(text, encoding="utf-8")
        return apply_sql([tmp_path / "patch.sql"], rows or stock_rows(), Catalog(GAME), is_patch=is_patch)

    return run


@pytest.fixture
def dumped(apply):
    return apply(DUMP, Rows(), is_patch=False).rows


def expression(draw, depth, leaves):
    if depth == 0 or draw.random() < 0.2:
        return draw.choice([*leaves, "0", "1", "2", "3", "200", "0.5", "1.5", "0.07", "2.5e0", "'4'", "-2", "@a"])
    forms = ["{} + {}", "{} - {}", "{} * {}", "({}) / {}", "({}) DIV {}", "({}) % {}", "-({})", "ROUND({})"]
    forms += ["ROUND({}, 1)", "ROUND({}, -1)", "FLOOR({})", "CEIL({})", "ABS({})", "POW({}, 1)", "LEAST({}, {})"]
    forms += ["GREATEST({}, {})", "IF({} > {}, {}, {})", "CASE WHEN {} = {} THEN {} ELSE {} END"]
    return draw.choice(forms).format(*(expression(draw, depth - 1, leaves) for _ in range(4)))


def generated(draw):
    def value(*leaves):
        return expression(draw, draw.choice([1, 1, 2, 3]), leaves)

    columns = ("str", "agi", "share", "level")
    tests = ["level = 80", "level IN (1, 2)", "creature_entry = 1 AND level BETWEEN 2 AND 80", "share = 0.07"]
    tests += ["share = 2.5", "note = 'CLAW'", "NOT level = 1 OR creature_entry = 416", f"{value(*columns)} >= agi"]
    where = draw.choice(tests)
    first, second = draw.sample(columns[:3], 2)
    row = f"(creature_entry, level, {first}) VALUES (1, {draw.choice([2, 3])}, {value()})"
    statements = [f"UPDATE pet_levelstats SET {first} = {value(*columns)}, {second} = {first} WHERE {where}"] * 2
    statements += [f"UPDATE pet_levelstats SET {first} = {value(*columns)}"] * 6
    statements += [f"DELETE FROM pet_levelstats WHERE {where}", f"UPDATE pet_levelstats SET level = 3 WHERE {where}"]
    statements += [f"{draw.choice(['INSERT', 'INSERT IGNORE', 'REPLACE'])} INTO pet_levelstats {row}"]
    statements += [f"INSERT INTO pet_levelstats {row} ON DUPLICATE KEY UPDATE {second} = VALUES({first}) + {second}"]
    return f"SET @a := 200; SET @a := {value()}, @b := @a + 1; {draw.choice(statements)};".replace("@a)", "@b)")


@pytest.mark.slow
def test_generated_statements_give_the_same_rows_on_both_engines(database, dumped):
    draw = random.Random(1)
    pets = Watched(frozenset(), frozenset({1, 416}))
    box = sandbox.Sandbox(database)
    outcomes = []
    for _ in range(150):
        text = generated(draw)
        replayed = Session("a.sql", Store(dumped), pets, is_patch=True)
        replayed.run(script.split([text]))
        outcomes.append(status := replayed.statements[-1].status)
        if status != "not understood":
            judged = DatabaseSession(replayed, Store(dumped), pets, box)
            judged.run(script.split([text]))
            assert judged.statements[-1].status == status, text
            assert judged.store.table("pet_levelstats") == replayed.store.table("pet_levelstats"), text
    assert outcomes.count("applied") > 50 and "invalid" in outcomes


@pytest.mark.parametrize(
    ("text", "strength"),
    [
        ("SET @a:=200; SET @a:=300, @b:=@a+1; UPDATE pet_levelstats SET str = @b", 201),
        ("UPDATE pet_levelstats SET str = 23; UPDATE pet_levelstats SET str = str * 1.5", 35),
        ("UPDATE pet_levelstats SET str = 23; UPDATE pet_levelstats SET str = str * POW(1.5, 1)", 34),
        ("UPDATE pet_levelstats SET str = FLOOR(158 / 3 * 3)", None),
        ("UPDATE pet_levelstats SET str = GREATEST(str - 1000, 5)", None),
        ("UPDATE pet_levelstats SET str = LEAST('4', 0.5)", None),
        ("START TRANSACTION; UPDATE pet_levelstats SET str = 7", None),
        ("UPDATE pet_levelstats SET str = 7; ROLLBACK", None),
    ],
)
@pytest.mark.slow
def test_the_replay_gives_mysqls_value_or_declines(apply, text, strength):
    rows, statements = apply(text)
    if strength is None:
        assert "not understood" in [statement.status for statement in statements]
    else:
        assert rows.table("pet_levelstats")[1, 80]["str"] == strength


def test_a_dump_gives_a_whole_table_with_its_own_columns(dumped):
    table = dumped.table("pet_levelstats")
    assert "pet_levelstats" in dumped.whole_tables and len(table) == 4
    assert table[1, 1] == {"creature_entry": 1, "level": 1, "str": 23, "agi": -7, "share": 0.07, "note": "It's"}
    assert (table[1, 2]["note"], dumped.origin("pet_levelstats", (1, 2))) == ("a\\b", "patch.sql:11")


def test_a_script_splits_alike_in_any_blocks():
    text = DUMP + "DELIMITER $$\nSELECT 'a;\n$$'; /* x\n */ SELECT 2 $$\nDELIMITER ;\n-- it's\nSELECT 5--3"
    whole = list(script.split([text]))
    assert whole == list(script.split(text.splitlines(keepends=True)))
    assert [(piece.line, piece.text[:8]) for piece in whole[-2:]] == [(15, "SELECT '"), (20, "SELECT 5")]


def test_an_update_in_the_old_wrapper_runs_once(apply):
    text = (
        "DELIMITER //\nCREATE PROCEDURE updateDb () proc:BEGIN\nALTER TABLE version_db_world CHANGE COLUMN a b bit;\n"
        f"-- START UPDATING QUERIES\nUPDATE pet_levelstats SET str = str + 1 {AT_80};\n-- END UPDATING QUERIES\n"
        "END //\nDELIMITER ;\nCALL updateDb();"
    )
    rows, (statement,) = apply(text)
    assert (rows.table("pet_levelstats")[1, 80]["str"], statement.line) == (193, 5)


@pytest.mark.parametrize(
    "text", ["creature SET x = 1 WHERE guid = 17252", "creature_template SET a = 1 WHERE entry = 3"]
)
def test_statements_on_other_tables_share_one_entry(apply, text):
    _, (statement,) = apply(f"UPDATE {text};\n" * 3000)
    assert (statement.status, statement.count) == ("irrelevant", 3000)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "status", "strength"),
    [
        (
            f"CREATE TEMPORARY TABLE t (n int); INSERT INTO t VALUES (7); UPDATE pet_levelstats, t SET str = n {AT_80}",
            "applied",
            7,
        ),
        (
            f"ALTER TABLE pet_levelstats ADD x int DEFAULT 9; UPDATE acore_world.pet_levelstats SET str = x {AT_80}",
            "applied",
            9,
        ),
        (f"SET @s = 'UPDATE pet_levelstats SET str = 8 {AT_80}'; PREPARE s FROM @s; EXECUTE s", "applied", 8),
        ("START TRANSACTION; UPDATE pet_levelstats SET str = 7; ROLLBACK", "irrelevant", 192),
        ("UPDATE pet_levelstats SET str = GREATEST(str - 1000, 5)", "invalid", 192),
        ("UPDATE pet_levelstats SET str = 7; UPDATE npc_text SET a = 1,, b = 2", "invalid", 7),
        (
            "SET @n = (SELECT MAX(guid) FROM creature); UPDATE pet_levelstats SET agi = IFNULL(@n, 1)",
            "not understood",
            192,
        ),
        ("UPDATE pet_levelstats SET str = 1 WHERE level IN (SELECT id FROM creature)", "not understood", 192),
    ],
)
def test_what_only_a_database_can_run(database, apply, dumped, text, status, strength):
    rows, statements = apply(text, dumped)
    statuses = ["irrelevant", *(each.status for each in statements if each.status != "irrelevant")]
    assert (statuses[-1], rows.table("pet_levelstats")[1, 80]["str"]) == (status, strength)


@pytest.mark.slow
def test_a_script_reaches_no_file_and_no_other_database(database, apply, dumped, tmp_path):
    (tmp_path / "secret").write_text("1\t5\t777")
    text = (
        f"SELECT * FROM pet_levelstats INTO OUTFILE '{tmp_path}/out';"
        f"LOAD DATA LOCAL INFILE '{tmp_path}/secret' INTO TABLE pet_levelstats;"
        "UPDATE pet_levelstats SET str = (SELECT COUNT(*) FROM mysql.user);"
    )
    rows, statements = apply(text, dumped)
    assert not (tmp_path / "out").exists() and rows.tables == dumped.tables
    assert statements[1].is_open


@pytest.mark.slow
def test_a_script_is_stopped_at_the_time_limit(database, apply, dumped, monkeypatch):
    monkeypatch.setattr(sandbox, "TIME_LIMIT_S", 0.3)
    rows, (statement,) = apply("UPDATE pet_levelstats SET str = SLEEP(30)", dumped)
    assert statement.status == "not understood" and "was stopped" in statement.detail and rows.tables == dumped.tables


def test_a_server_that_does_not_start_leaves_the_replay(apply, tmp_path, monkeypatch):
    (tmp_path / "mysqld").write_text("#!/bin/sh\necho 'ERROR: no room' >&2; exit 1")
    (tmp_path / "mysqld").chmod(0o755)
    monkeypatch.setenv(throwaway.VARIABLE, str(tmp_path / "mysqld"))
    _, (statement,) = apply("UPDATE pet_levelstats SET str = str | 1")
    assert statement.status == "not understood" and "no room" in statement.detail


@pytest.mark.slow
def test_a_live_database_is_read_by_a_user_who_cannot_write(database, dumped):
    name = database.new_database()
    with database.connect(database=name) as connection, connection.cursor() as cursor:
        for piece in script.split([DUMP.replace("0900_ai", "unicode")]):
            cursor.execute(piece.text)
        cursor.execute(f"CREATE USER r{name}@localhost IDENTIFIED BY 'p@ss/word'")
        cursor.execute(f"GRANT SELECT ON {name}.* TO r{name}@localhost")
    url = f"mysql://r{name}:p%40ss%2Fword@localhost/{name}?unix_socket={database.socket}"
    assert read_database(url, Rows()).tables == dumped.tables
    for wrong in (url.replace("word@", "wordy@"), url.replace("%40", "@").replace("%2F", "/")):
        with pytest.raises(ScenarioError) as error:
            read_database(wrong, Rows())
        assert "ss/word" not in str(error.value) and "%2Fword" not in str(error.value)


@pytest.mark.parametrize("password", ["hunter2", "hunter2@x/y", "a#hunter2?b", "a:hunter2"])
def test_a_databases_label_has_no_password(password):
    assert without_password(f"mysql://acore:{password}@localhost:3306/world") == "mysql://localhost:3306/world"
