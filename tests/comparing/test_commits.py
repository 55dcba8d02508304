"""`compare --commits`: what a range of commits changes, on the data of its base."""

from pathlib import Path

import pytest

import petbalance
from petbalance.scenarios.importers.code import changed_functions, is_watched
from petbalance.scenarios.inputs.errors import ScenarioError

STRENGTH = "UPDATE pet_levelstats SET str = {} WHERE creature_entry = 417 AND level = 80;"
PET_FILE = "src/server/game/Entities/Pet/Pet.cpp"
UNIT_FILE = "src/server/game/Entities/Unit/Unit.cpp"
CORRECTIONS_FILE = "src/server/game/Spells/SpellInfoCorrections.cpp"
PET = "#include <a>\n\nbool Guardian::InitStatsForLevel(uint8 level)\n{\n    // Speed.\n    SetAttackTime(2000);\n}\n"
UNIT = "void Unit::Say(int a)\n{\n    Talk(1);\n}\n\nuint32 Unit::CalcArmorReducedDamage(int a)\n{\n    return 2;\n}\n"
FIXES = (
    "void SpellMgr::Load()\n{\n    ApplySpellFix({ 133 }, [] {\n  x = 1;\n    });\n"
    "    ApplySpellFix({\n 52472, // Claw\n }, [] {\n  x = 2;\n    });\n}\n"
)
MODULE = "class Scale : public UnitScript\n{\n    void ModifyMeleeDamage(uint32& d) { d *= 2; }\n};\n"


def judged(repo, before, after, **options):
    repo.commit(before)
    repo.commit(after)
    return petbalance.compare(commits="HEAD~...HEAD", timelines=10, fail_on="not-understood", **options)


@pytest.mark.parametrize(
    ("path", "old", "edit", "expected"),
    [
        (PET_FILE, PET, ("2000", "1600"), [("Guardian::InitStatsForLevel", 6)]),
        (PET_FILE, PET, ("Speed", "Haste"), []),
        (PET_FILE, PET, ("<a>", "<b>"), []),
        (UNIT_FILE, UNIT, ("Talk(1)", "Talk(Petition)"), []),
        (UNIT_FILE, UNIT, ("Talk(1)", "if (IsPet()) Talk(1)"), [("Unit::Say", 3)]),
        (UNIT_FILE, UNIT, ("return 2", "return 3"), [("Unit::CalcArmorReducedDamage", 8)]),
        (CORRECTIONS_FILE, FIXES, ("x = 1", "x = 5"), []),
        (CORRECTIONS_FILE, FIXES, ("x = 2", "x = 5"), [("the correction of 52472", 9)]),
        ("modules/mod-scale/src/scale.cpp", MODULE, ("*= 2", "*= 3"), [("Scale", 3)]),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_the_watched_functions_that_change(path, old, edit, expected):
    assert is_watched(path) and not is_watched("src/server/scripts/Northrend/boss_loken.cpp")
    assert list(changed_functions(path, old, old.replace(*edit), frozenset({52472}))) == expected


def test_cpp_is_named_and_has_no_figure(repo):
    comparison = judged(repo, {PET_FILE: PET}, {PET_FILE: PET.replace("2000", "1600")}, paths="data/sql")
    assert comparison.failures == {"not-understood": [f"{PET_FILE}:6"]}
    assert "`Guardian::InitStatsForLevel`, and no figure covers it" in comparison.to_markdown()


def test_a_client_file_that_is_not_read_is_flagged_if_pets_use_it(repo):
    comparison = judged(repo, {}, {"dbc/SpellRange.dbc": "WDBC", "dbc/Emotes.dbc": "WDBC"})
    assert comparison.failures == {"not-understood": ["dbc/SpellRange.dbc"]}


def test_a_tuning_file_states_what_cpp_does(repo):
    after = {PET_FILE: PET.replace("2000", "1600"), "swing.toml": '[tuning]\n"felguard.swing_s" = 1.6'}
    comparison = judged(repo, {PET_FILE: PET, "swing.toml": '[tuning]\n"felguard.swing_s" = 1.8'}, after)
    assert comparison.results[["scenario", "verdict"]].to_numpy().tolist() == [["felguard-80", "higher"]]
    assert not comparison.failures and "`1.8 → 1.6`" in comparison.to_markdown()
    assert "No figure comes from that code" in comparison.to_markdown()


@pytest.mark.slow
def test_a_checkout_is_the_base_and_its_files_run_in_the_updaters_order(repo):
    before = {"data/sql/base/db_world/loot.sql": "", "data/sql/custom/db_world/ours.sql": STRENGTH.format(500)}
    after = {
        "data/sql/updates/pending_db_world/a.sql": STRENGTH.format("str - 10"),
        "data/sql/updates/db_world/z.sql": STRENGTH.format("str * 2"),
        "data/sql/updates/pending_db_characters/b.sql": STRENGTH.format(1),
    }
    (change,) = judged(repo, before, after).context.changes
    assert (change["old"], change["new"]) == (500, 990)


def test_a_moved_file_is_no_change_and_an_edited_dump_is_flagged(repo):
    repo.commit({"pending/a.sql": STRENGTH.format("str + 1") * 9, "data/sql/base/db_world/pet_levelstats.sql": ""})
    repo.git("mv", "pending/a.sql", "b.sql")
    repo.commit({"b.sql": "-- Imported.\n" + STRENGTH.format("str + 1") * 9})
    assert not petbalance.compare(commits="HEAD~").touches_pets
    comparison = judged(repo, {}, {"data/sql/base/db_world/pet_levelstats.sql": STRENGTH.format(1)})
    assert [row["status"] for row in comparison.context.statements] == ["unpriced"]


@pytest.mark.slow
def test_a_comment_that_no_longer_holds_is_updated_and_no_new_one_is_written(repo, github):
    judged(repo, {PET_FILE: PET}, {"README.md": "Hello"}).save("quiet")
    assert petbalance.comment("quiet", pull_request=7, only_update=True) is None and not github.comments
    judged(repo, {}, {PET_FILE: PET.replace("2000", "1600")}).save("loud")
    petbalance.comment("loud", pull_request=7)
    petbalance.comment("quiet", pull_request=7, only_update=True)
    (comment,) = github.comments
    assert "InitStatsForLevel" not in comment["body"]


@pytest.mark.parametrize(
    "line", ['server = "mysql://a:secret@localhost/world"', 'server = "../x.sql"', 'extends = "/x.toml"']
)
def test_a_scenario_from_git_names_nothing_outside_its_repository(repo, line):
    repo.commit({"cat.toml": f'{line}\npet.family = "cat"'})
    with pytest.raises(ScenarioError, match=r"may not name a database|outside the repository") as error:
        petbalance.compare("HEAD:cat.toml", "cat")
    assert "secret" not in str(error.value)


@pytest.mark.slow
def test_a_scenario_from_git_has_that_revisions_server(repo):
    repo.commit({"pets/dog.toml": 'server = "../sql"\npet.family = "felhunter"', "sql/a.sql": STRENGTH.format(500)})
    repo.write({"sql/a.sql": STRENGTH.format(400)})
    assert petbalance.compare("HEAD:pets", timelines=10).results["verdict"].item() == "lower"


def test_an_edited_tuning_files_factors_act_once(repo):
    text = '[tuning]\n"felguard.swing_s" = "*{}"\n"cleave.base_amounts" = "*2"'
    changes = judged(repo, {"ours.toml": text.format(0.9)}, {"ours.toml": text.format(0.8)}).context.changes
    moves = {change["key"]: (change["old"], change["new"]) for change in changes}
    assert moves == {"felguard.swing_s": (1.8, 1.6), "cleave.base_amounts": ("*2", "*2")}


def test_a_tuning_file_in_utf_16_is_priced(repo):
    repo.commit({"README.md": "Hello"})
    Path("ours.toml").write_text('[Tuning]\n"felguard.swing_s" = 1.6', "utf-16")
    repo.commit({})
    assert [change["new"] for change in petbalance.compare(commits="HEAD~", timelines=10).context.changes] == [1.6]
