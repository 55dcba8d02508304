"""What a server's rows change in the game, and what is flagged."""

import pytest
from server_files import BASILISK, RAKE

from petbalance.scenarios.game.catalog import Catalog, Customisation
from petbalance.scenarios.game.database import bundled
from petbalance.scenarios.importers.world.columns import LAYOUTS, NAME
from petbalance.scenarios.importers.world.reading import difference
from petbalance.scenarios.importers.world.rows import CONF, KEYS
from petbalance.scenarios.importers.world.spell_fields import fields
from petbalance.scenarios.importers.world.stock import stock_rows
from petbalance.scenarios.importers.world.view import View
from petbalance.scenarios.importers.world.watched import watched

CATALOG = Catalog(bundled())
CLAW = 52472  # Rank 11.


def read(*edits):
    """The difference that some edits make. Each is a table, a key, and columns to set or None to delete the row."""
    rows = stock_rows()
    for table, written, columns in edits:
        key = written if isinstance(written, tuple) else (written,)
        row = columns and {**dict(zip(KEYS[table], key, strict=True)), **rows.table(table).get(key, {}), **columns}
        rows = rows.with_rows(table, {key: row}, f"{table} {written}")
    return difference(stock_rows(), rows, CATALOG)


def new_values(found):
    return {change.key: change.new for change in found.changes}


def catalog_under(found, rules="azerothcore"):
    return Catalog(bundled().overlay(found.overlay), Customisation(rules=rules))


def test_the_stock_figures_cover_every_watched_spell_and_give_the_bundled_attacks():
    view = View(stock_rows())
    for name in CATALOG.spells.rows:
        for spell in CATALOG.every_rank(name):
            assert not spell.spell_id or view.spell(spell.spell_id).has_record, f"{name}: store the stock rows again"
            if spell.category in ("focus_dump", "family_special") and spell.is_attack:
                given = fields(view.spell(spell.spell_id))
                for field in ("min", "max", "tick_min", "ticks", "cost", "cooldown_s", "gcd_s", "ap_coefficient"):
                    assert given[field].value == pytest.approx(getattr(spell, field)), (name, spell.rank, field)
    assert {CLAW, 34902, 34027, 3716} <= watched(stock_rows(), CATALOG).spells


def test_each_kind_of_row_is_priced():
    found = read(
        ("Spell.dbc", 55754, {"effectbasepoints_2": -21}),
        ("Spell.dbc", 34027, {"effectbasepoints_1": 29, "effectbasepoints_2": 29}),
        ("Spell.dbc", 19625, {"effectbasepoints_1": 49}),
        ("Spell.dbc", 57458, {"effectbasepoints_1": 24}),
        ("Spell.dbc", 17210, {"effectbasepoints_1": 9}),
        ("Spell.dbc", 51533, {"recoverytime": 120_000, "categoryrecoverytime": 0}),
        ("spell_bonus_data", CLAW, {"ap_bonus": 0.09}),
        ("spell_cooldown_overrides", 55485, {"recoverytime": 4000}),
        ("spell_custom_attr", 52474, {"attributes": 0x8000}),
        ("spell_proc", -34950, {"cooldown": 6000}),
        ("pet_levelstats", (17252, 80), {"min_dmg": 600, "max_dmg": 400}),
        ("creature_template", 17252, {"baseattacktime": 1600}),
        ("creature_classlevelstats", (83, 1), {"basearmor": 9000}),
        ("skilllineability_dbc", 40001, {"skillline": 208, "spell": RAKE, "acquiremethod": 2}),
        (CONF, "Rate.Focus", {"value": 1.5}),
    )
    assert new_values(found) == {
        "acid_spit.rank_6.armor_pct": -20,
        "kill_command.special_damage_pct": 30,
        "frenzy.rank_5.chance_pct": 50,
        "kindred_spirits.rank_5.damage_pct": 25,
        "cat.physical_damage_pct": 10,
        "spirit_wolves.returns_s": 120,
        "claw.rank_11.ap_coefficient": 0.09,
        "fire_breath.rank_6.cooldown_s": 4,
        "bite.rank_11.hit_ignores_armor": True,
        "go_for_the_throat.rank_1.proc_cooldown_s": 6,
        "go_for_the_throat.rank_2.proc_cooldown_s": 6,
        "felguard.level_80.weapon_min": 400,
        "felguard.level_80.weapon_max": 600,
        "felguard.swing_s": 1.6,
        "rules.boss_armor": 9000,
        "wolf.abilities": ["furious_howl", "rake", "bite"],
        "hunter_pet.resource_per_tick": 36,
    }
    assert not found.unpriced
    assert {change.key: change.origin for change in found.changes}["felguard.swing_s"] == "creature_template 17252"
    for rules, focus in (("azerothcore", 36), ("classic", 7.5)):
        catalog = catalog_under(found, rules)
        assert [catalog.spell("claw", rank).ap_coefficient for rank in (10, 11)] == [0.07, 0.09]
        assert catalog.level_stats(catalog.any_family("felguard"), 80, "").weapon_max == 600
        assert catalog.any_family("cat").resource_per_tick == focus
        assert catalog.any_family("wolf").effects["physical_damage_pct"] == 5
        assert catalog.rules.boss_armor == 9000


def test_a_rule_set_with_another_number_gets_a_note():
    row = stock_rows().table("spell_bonus_data")[55754,]
    rows = stock_rows().with_rows("spell_bonus_data", {(55754,): {**row, "direct_bonus": 0.4}}, "")
    (note,) = difference(stock_rows(), rows, Catalog(bundled(), Customisation(rules="classic"))).notes
    assert "acid_spit.sp_coefficient is not the server's" in note


def test_what_the_server_ignores_changes_nothing():
    found = read(
        ("spell_bonus_data", 47994, {"ap_bonus": 0.25}),  # A weapon strike.
        ("spell_bonus_data", CLAW, {"dot_bonus": 0.5, "comments": "No DoT"}),
        ("spell_bonus_data", 133, {"direct_bonus": 9.0}),  # A mage's.
        ("Spell.dbc", 52474, {"effectbasepoints_3": 500}),  # Of an effect of type 0.
        ("pet_levelstats", (1, 80), {"min_dmg": 500, "max_dmg": 900}),
        ("creature_template", 17252, {"damagemodifier": 2.0}),
        ("creature_classlevelstats", (83, 8), {"basearmor": 1}),
    )
    assert (found.changes, found.unpriced, found.overlay) == ([], [], {})


def test_a_missing_row_falls_back_as_on_the_server():
    found = read(("spell_bonus_data", 47964, None), ("spell_bonus_data", 3110, {"direct_bonus": 0.5}))
    assert new_values(found)["firebolt.rank_9.sp_coefficient"] == 0.5
    found = read(("pet_levelstats", (1, 80), None), ("pet_levelstats", (416, 1), None))
    assert new_values(found)["hunter_pet.level_80.strength"] == stock_rows().table("pet_levelstats")[1, 79]["str"]
    assert [each.subject for each in found.invalid] == ["Imp (416)"]


def test_what_has_no_figure_is_flagged_with_its_row():
    edits = [
        ("Spell.dbc", 34902, {"effectbasepoints_1": 50}),
        ("Spell.dbc", RAKE, {"schoolmask": 4}),  # For one rank alone.
        ("Spell.dbc", 52474, None),
        ("Spell.dbc", 34027, {"effectbasepoints_1": 29}),  # Kill Command's hits, without its ticks.
        ("spell_script_names", (34903, "spell_hun_generic_scaling"), None),
        ("spell_linked_spell", (CLAW, 133, 1), {"comment": "A link"}),
        ("spell_pet_auras", (56318, 0, 0), None),
        ("disables", (0, 52476), {"flags": 4}),
        ("creature_template", 417, {"flags_extra": 2}),
        ("creature_template_addon", 19668, {"auras": "1"}),
        ("pet_levelstats", (575, 10), {"str": 999}),
        (CONF, "WorldBossLevelDiff", {"value": 5}),
    ]
    found = read(*edits)
    assert not found.changes
    assert {each.origin for each in found.unpriced} == {f"{table} {key}" for table, key, _ in edits}


def test_no_column_of_an_attack_changes_unseen():
    """Each column is edited in a spell of its own, which must then be behind a change or a finding."""
    every = (spell for name in CATALOG.spells.rows for spell in CATALOG.every_rank(name))
    ids = [spell.spell_id for spell in every if spell.category in ("focus_dump", "family_special") and spell.max]
    unread = ("id", NAME, "procchance", "baselevel", "maxlevel", "effectbonusmultiplier_1", "effectchainamplitude_1")
    of_other_effects = ("_2", "_3", "maskb_1", "maskc_1")
    columns = [
        each for each in LAYOUTS["spell_dbc"] if each and each not in unread and not each.endswith(of_other_effects)
    ]
    stock = stock_rows().table("Spell.dbc")
    edited = dict(zip(ids, [*columns, "effect_3"], strict=False))
    assert len(edited) == len(columns) + 1
    del edited[next(id_ for id_, column in edited.items() if column == "categoryrecoverytime")]  # It needs a category.
    found = read(*(("Spell.dbc", id_, {column: stock[id_,].get(column, 0) + 4}) for id_, column in edited.items()))
    seen = {key[0] for each in (*found.changes, *found.unpriced) for _, key in each.rows}
    assert [column for id_, column in edited.items() if id_ not in seen] == []


def test_levels_and_ranks_above_80():
    top = stock_rows().table("pet_levelstats")[1, 80]
    new_rank = {**stock_rows().table("Spell.dbc")[RAKE,], "id": 900002, "spelllevel": 85, "effectbasepoints_1": 89}
    found = read(
        ("pet_levelstats", (1, 85), {**top, "level": 85, "str": 250}),
        ("spell_dbc", 900002, new_rank),
        ("spell_ranks", (59881, 7), {"spell_id": 900002}),
        ("skilllineability_dbc", 40001, {"skillline": 209, "spell": 900002, "acquiremethod": 2}),
    )
    catalog = catalog_under(found)
    cat = catalog.any_family("cat")
    assert [catalog.level_stats(cat, level, "").strength for level in (84, 85)] == [top["str"], 250]
    assert [catalog.spell_at("rake", level).min for level in (84, 85)] == [47, 90]
    assert (catalog.game.top_level, found.unpriced) == (85, [])


def test_a_custom_spell_says_what_it_is_simulated_without():
    edits = [(table, id_, columns) for table, rows in BASILISK.items() for id_, columns in rows.items()]
    found = read(*edits, ("Spell.dbc", 900001, {"effect_3": 77, "spellclassset": 0}))
    assert [each.reason for each in found.unpriced] == ["is simulated without effect 3 (type 77)"]
    assert "Kill Command" in catalog_under(found).spell("venom_fang", 1).assumption
    found = read(*edits, ("CreatureFamily.dbc", 60, {"skillline_2": 0}))
    assert "basilisk" not in new_values(found)
    assert "inherits nothing" in found.unpriced[0].reason


def test_snake_trap_lasts_longer_for_both_kinds_of_snake():
    thirty_seconds = stock_rows().table("Spell.dbc")[33831,]["durationindex"]
    found = read(("Spell.dbc", 57879, {"durationindex": thirty_seconds}))
    assert new_values(found) == {"venomous_snake.lasts_s": 30, "viper.lasts_s": 30}


def test_a_spell_in_a_pets_template_is_flagged():
    found = read(("creature_template", 15438, {"spell1": RAKE}))
    assert [finding.reason for finding in found.unpriced] == [f"no key stands for spell1 0 → {RAKE}"]


def test_a_change_to_one_level_does_not_make_the_others_borrowed():
    found = read(("pet_levelstats", (1, 70), {"str": 500}))
    core, classic = catalog_under(found), catalog_under(found, "classic")
    assert core.borrowed_level_stats(core.any_family("cat"), 80) is None
    assert classic.borrowed_level_stats(classic.any_family("cat"), 80) is None
    assert "level 60 takes AzerothCore's" in classic.borrowed_level_stats(classic.any_family("cat"), 60)
