"""SQL as a patch: what each statement changes for pets, and its status. These run on the built-in replay."""

from typing import NamedTuple

import pytest
from helpers import GAME

from petbalance.jobs.compare.patching import patching
from petbalance.jobs.compare.sides import Side

CLAW = "claw.rank_11.ap_coefficient"
STRENGTH = "hunter_pet.level_80.strength"
AT_80 = "WHERE creature_entry = 1 AND level = 80"
CLAWS = "16827, 16828, 16829, 16830, 16831, 16832, 3010, 3009, 27049, 52471, 52472"
DROP_CLAW = "DELETE FROM spell_bonus_data WHERE entry = 52472;"


class Read(NamedTuple):
    changes: dict
    statements: list
    scenarios: list


@pytest.fixture
def patch(tmp_path):
    def read(text, encoding="utf-8", with_scenarios=False):
        (tmp_path / "patch.sql").write_bytes(text.encode(encoding))
        with patching(tmp_path / "patch.sql", None, (), GAME) as patches:
            side = patches.plain_side() if with_scenarios else patches.on(Side("", {}))
        changes = {row["key"]: row["new"] for row in patches.change_rows()}
        return Read(changes, patches.statement_rows(), list(side.entries))

    return read


@pytest.mark.parametrize(
    "text",
    [
        DROP_CLAW + "INSERT INTO `spell_bonus_data` (`entry`, `direct_bonus`, `dot_bonus`, `ap_bonus`, `ap_dot_bonus`,"
        " `comments`) VALUES\n(52472, 0.119658, 0, 0.08, 0, 'Claw; it''s \\' -- here'), (133, 1, 0, 0, 0, NULL);",
        DROP_CLAW + "insert into spell_bonus_data values ('52472', '0.119658', '0', '0.08', '0', \"Griffe é\")",
        "REPLACE INTO world.spell_bonus_data (ap_bonus, entry, direct_bonus) VALUES (.08, 52472, 0.119658)",
        "SET @Claw := 52470 + 2, @up = 0.01; UPDATE spell_bonus_data SET ap_bonus = ap_bonus + @up WHERE entry=@CLAW",
        "INSERT INTO spell_bonus_data (entry, ap_bonus) VALUES (52472, 0.08) "
        "ON DUPLICATE KEY UPDATE ap_bonus = VALUES(ap_bonus)",
        DROP_CLAW + "INSERT INTO spell_bonus_data SELECT 52472, direct_bonus, 0, ap_bonus * 8 / 7, 0, 'Claw' "
        "FROM spell_bonus_data WHERE entry = 52474",
        "--note\n# it's\n/* DELETE FROM spell_bonus_data; */ UPDATE spell_bonus_data s SET s.ap_bonus = 0.08 -- ;\n"
        "WHERE (entry >= 52472 && entry < 52473) || entry IN (1, 2);;",
        "/*!40000 UPDATE spell_bonus_data SET ap_bonus = IF(entry = 52472, 0.08, ap_bonus) */;",
        "DELIMITER //\nUPDATE spell_bonus_data SET ap_bonus = CASE entry WHEN 52472 THEN 0.08 ELSE ap_bonus END//",
    ],
    ids=lambda text: text[-40:],
)
@pytest.mark.slow
def test_each_way_to_write_a_coefficient(patch, text):
    result = patch(text)
    assert result.changes == {CLAW: pytest.approx(0.08)}
    assert result.statements[-1]["status"] == "applied"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.slow
def test_a_statement_is_reported_with_its_file_line_and_values(patch, encoding):
    result = patch(f"-- Stärke\r\n\r\nUPDATE `pet_levelstats` SET `str` = 331 {AT_80};\r\n", encoding)
    (row,) = result.statements
    assert result.changes == {STRENGTH: 331}
    assert (row["file"], row["line"], row["detail"]) == ("patch.sql", 3, f"{STRENGTH} 192 to 331")


def test_assignments_see_earlier_ones(patch):
    result = patch("UPDATE pet_levelstats SET str = str * 1.5, agi = str WHERE creature_entry = 1 AND level = 2")
    assert result.changes == {"hunter_pet.level_2.strength": 35, "hunter_pet.level_2.agility": 35}


def test_ranks_without_a_row_read_rank_one(patch):
    text = f"DELETE FROM spell_bonus_data WHERE entry IN ({CLAWS});"
    result = patch(text + "INSERT INTO spell_bonus_data VALUES (16827, 0.119658, 0, 0.1, 0, '')")
    assert result.changes == {f"claw.rank_{rank}.ap_coefficient": 0.1 for rank in range(1, 12)}


def test_a_bare_delete_is_a_change(patch):
    assert patch(f"DELETE FROM spell_bonus_data WHERE entry IN ({CLAWS})").changes[CLAW] == 0
    assert patch(f"DELETE FROM pet_levelstats {AT_80}").changes[STRENGTH] == 189


@pytest.mark.parametrize(
    ("text", "status", "why"),
    [
        ("UPDATE creature_template SET name = 'pet_levelstats'", "irrelevant", "creature_template"),
        ("UPDATE creature_template SET flags_extra = flags_extra | 1 WHERE entry = 30", "irrelevant", "creature_t"),
        ("UPDATE creature c JOIN creature_template t ON t.entry = c.id1 SET c.phase = 1", "irrelevant", "creature"),
        ("UPDATE spell_bonus_data SET ap_bonus = 1 WHERE entry = 133", "irrelevant", "no known row"),
        (f"UPDATE pet_levelstats SET mindmg = 90 {AT_80}", "irrelevant", "no number that a pet's damage uses"),
        ("UPDATE spell_bonus_data SET ap_bonus = 1 WHERE entry = 47994", "irrelevant", "no number"),
        ("INSERT INTO backup SELECT * FROM pet_levelstats", "irrelevant", "backup"),
        ("CREATE TABLE backup LIKE pet_levelstats", "irrelevant", "backup"),
        ("LOCK TABLES pet_levelstats WRITE", "irrelevant", "changes no row"),
        ("DELETE FROM smart_scripts WHERE entryorguid = 17252 AND source_type = 1", "irrelevant", "names no pet"),
        ("DELETE FROM smart_scripts WHERE entryorguid = 17252 AND source_type = 0", "unpriced", "creature 17252"),
        ("INSERT INTO conditions VALUES (17, 0, 52472, 0)", "unpriced", "spell 52472"),
        ("SET @a = (SELECT 1 FROM x); DELETE FROM spell_area WHERE spell = @a", "unpriced", "spell_area"),
        ("UPDATE creature_template SET flags_extra = 0 WHERE entry = 17252", "unpriced", "--server"),
        ("UPDATE creature_template SET dmgschool = 5 WHERE entry IN (521, 19668)", "unpriced", "creature 19668"),
        ("UPDATE creature_template SET ScriptName = '' WHERE ScriptName = 'x'", "unpriced", "--server"),
        ("UPDATE spell_bonus_data SET entry = 61676 WHERE entry = 133", "unpriced", "--server"),
        ("INSERT INTO pet_levelstats VALUES (1) ON DUPLICATE KEY UPDATE str = VALUES()", "not understood", "empty"),
        ("UPDATE pet_levelstats " + "JOIN a " * 40 + "SET str = 1", "not understood", "joins"),
        ("UPDATE pet_levelstats SET str = " + "ARRAY[" * 40 + "1" + "]" * 40, "not understood", "square"),
        ("ALTER TABLE pet_levelstats DROP COLUMN str", "not understood", "mariadb-server"),
        ("UPDATE pet_levelstats SET str = 100 - level * 2", "not understood", "below 0"),
        ("UPDATE pet_levelstats SET str = 1 / 0", "not understood", "no usable number"),
        ("UPDATE pet_levelstats SET str = 1 LIMIT 1", "not understood", "LIMIT"),
        ("UPDATE x JOIN pet_levelstats p SET p.str = 1", "not understood", "joins"),
        ("SET @a = 1; SET @a = (SELECT 1 FROM x); UPDATE pet_levelstats SET str = @a", "not understood", "@a"),
        ("SET @a = 1; SELECT 2 INTO @a; UPDATE pet_levelstats SET str = @a", "not understood", "@a"),
        ("DELETE FROM spell_script_names WHERE ScriptName LIKE '%scaling'", "not understood", "LIKE"),
        ("CALL from_another_file()", "not understood", "procedures"),
        ("UPDATE pet_levelstats SET str = " + "(" * 2000 + "1" + ")" * 2000, "not understood", "too deeply"),
        ("UPDATE pet_levelstats SET strr = 1", "invalid", "did you mean str"),
        ("UPDATE pet_levelstats SET str = -1", "invalid", "out of range"),
        ("INSERT INTO spell_bonus_data VALUES (52472, 0)", "invalid", "2 values for 6 columns"),
        ("INSERT INTO spell_bonus_data (entry) VALUES (52472)", "invalid", "1062"),
        ("DELETE FROM pet_levelstats WHERE creature_entry = 1 AND level = 1", "invalid", "level 1"),
        ("DELETE FROM creature\nUPDATE pet_levelstats SET str = 1", "invalid", "semicolon"),
        ("UPDATE x SET a = 'b; UPDATE pet_levelstats SET str = 1", "invalid", "never closed"),
        (
            "UPDATE x SET a='Zul'jin'; UPDATE pet_levelstats SET str=1; UPDATE x SET a='Vol'jin'",
            "invalid",
            "apostrophe",
        ),
    ],
    ids=lambda value: value[:50],
)
@pytest.mark.slow
def test_what_changes_nothing_says_why(patch, text, status, why):
    result = patch(text)
    assert (result.changes, result.statements[-1]["status"]) == ({}, status)
    assert why in result.statements[-1]["detail"]


@pytest.mark.parametrize("spell", [31707, 51963, 59638])
@pytest.mark.slow
def test_a_guardians_spell_is_never_irrelevant(patch, spell):
    (row,) = patch(f"REPLACE INTO spell_bonus_data (entry, direct_bonus) VALUES ({spell}, 2.5)").statements
    assert row["status"] in ("applied", "unpriced")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "scenarios"),
    [
        ("UPDATE spell_bonus_data SET ap_bonus = 0.1 WHERE entry IN (59883, 59886)", ["cat-80", "cat-47"]),
        ("UPDATE spell_proc SET Cooldown = 6000 WHERE SpellId = -34950", ["cat-80-go_for_the_throat"]),
        ("UPDATE pet_levelstats SET str = 1 WHERE creature_entry = 416", [f"imp-{n}" for n in range(80, 0, -10)]),
        ("UPDATE creature_template SET BaseAttackTime = 1600 WHERE entry = 17252", ["felguard-80"]),
    ],
)
def test_a_patch_alone_gets_scenarios_that_feel_it(patch, text, scenarios):
    assert patch(text, with_scenarios=True).scenarios == scenarios


def test_endless_work_is_declined(patch, monkeypatch):
    monkeypatch.setattr("petbalance.scenarios.importers.sql.expressions.MOST_STEPS", 5_000)
    last = patch("UPDATE pet_levelstats SET str = 5;" * 3).statements[-1]
    assert last["status"] == "not understood" and "5,000 steps" in last["detail"]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (f"UPDATE pet_levelstat SET str = 300 {AT_80}", "pet_levelstats"),
        ("INSERT IGNORE INTO world.`Spell_Bouns_Data` VALUES (52472, 0, 0, 1, 0, '')", "spell_bonus_data"),
        ("DELETE b FROM spell_bonus b WHERE entry = 52472", "spell_bonus_data"),
        ("UPDATE x JOIN pet_level_stats p SET p.str = 1", "pet_levelstats"),
        ("TRUNCATE TABLE smart_script", "smart_scripts"),
    ],
)
def test_a_misspelt_table_is_not_irrelevant(patch, text, meant):
    (row,) = patch(text).statements
    assert row["status"] == "not understood" and f"did you mean {meant}?" in row["detail"]


def test_real_tables_with_similar_names_are_irrelevant(patch):
    real = ["creature_template_locale", "creature_template_model", "pet_name_generation", "spell_threat", "item_dbc"]
    text = "".join(f"DELETE FROM {table} WHERE name = 'from pet_levelstat';" for table in [*real, "creature"])
    text += "CREATE TABLE IF NOT EXISTS pet_levelstats2 (a INT); DELETE FROM pet_levelstats2;"
    text += "ALTER TABLE old RENAME TO spell_proc2; DELETE FROM spell_proc2;"
    assert {row["status"] for row in patch(text).statements} == {"irrelevant"}


def test_a_delete_and_its_insert_are_credited_once(patch):
    insert = "\nINSERT INTO spell_bonus_data VALUES (52472, 0.119658, 0, 0.1, 0, '')"
    (row,) = patch(DROP_CLAW + insert).statements
    assert (row["line"], row["detail"]) == (2, f"{CLAW} 0.07 to 0.1 (with the DELETE at patch.sql:1)")
    delete, row = patch(f"DELETE FROM spell_bonus_data WHERE entry IN (52472, 59881, 59886);{insert}").statements
    assert delete["status"] == "applied" and "rake" in delete["detail"] and "claw" not in delete["detail"]
    assert row["detail"] == f"{CLAW} 0.07 to 0.1"


def test_what_follows_an_invalid_statement_is_said_not_to_run(patch):
    (row,) = patch(f"UPDATE pet_levelstats SET strength = 1;\n{DROP_CLAW}").statements
    assert row["detail"].endswith("The statement after it did not run (line 2)")
