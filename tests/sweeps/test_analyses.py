import functools
import itertools
import json
import re
import sys
import tomllib

import pytest
from helpers import EXAMPLE, GAME, NO_CLAW, NO_RAKE, read_document
from matplotlib.figure import Figure

import petbalance
from petbalance import ScenarioError, StorageError, best_talents, sensitivity, stat_weights
from petbalance.scenarios.game import talents
from petbalance.scenarios.pets.setup import resolve
from petbalance.scenarios.sweeps.builds import candidates

SHORT = {"fight": {"length_s": 60}, "owner": {"ranged_attack_power": 5000}, "pet": {"family": "cat"}}
SWINGS = NO_CLAW | NO_RAKE | {"target.armor": 0, "fight.length_s": 299}  # 150 of them, which all land.
SWING_FACTOR = 1.25 * 1.05 * 150 / 299  # Happiness and the family's bonus, by swings a second.


def test_weights_match_closed_forms():
    def weight(stat, step, **settings):
        found = stat_weights(EXAMPLE, {stat: step}, overrides=SWINGS | settings, timelines=4000)
        return found.table.loc[stat, ["weight", "stderr"]].tolist()

    bare = petbalance.simulate(EXAMPLE, overrides=SWINGS, timelines=1).mean
    rounding = 2 * 150 / 299  # The game rounds each swing's damage.
    assert weight("pet.attack_power", 1400)[0] == pytest.approx(2 / 14 * SWING_FACTOR, abs=rounding / 1400)
    per_crit, error = weight("pet.crit_pct", 10, **{"pet.crit_pct": 20})
    assert abs(per_crit - bare / 100) < 4 * error < per_crit / 50
    kept = [15232.5 / (15232.5 + armor) for armor in (5000, 7000)]  # Against a level 80 attacker.
    per_armor = weight("target.armor", 2000, **{"target.armor": 5000})[0]
    assert per_armor == pytest.approx(bare * (kept[1] - kept[0]) / 2000, abs=rounding / 2000)


def test_the_owner_counts_for_what_the_pet_inherits_and_a_cap_is_noticed():
    steps = {"pet.attack_power": 440, "owner.ranged_attack_power": 2000, "owner.hit_pct": None}
    found = stat_weights(SHORT, steps, overrides={"owner.hit_pct": 8}, timelines=2000)
    assert found.table.loc["owner.ranged_attack_power", "relative"] == pytest.approx(0.22, rel=0.01)
    assert "owner.hit_pct is near a cap" in found.to_dict()["notes"][0]
    unpaired = petbalance.simulate(SHORT, timelines=2000).stderr * 2**0.5 / 2000
    assert found.table.loc["owner.ranged_attack_power", "stderr"] < unpaired / 3


@pytest.mark.slow
def test_at_the_hit_cap_a_point_more_gives_nothing_and_a_point_less_costs(cli):
    found = stat_weights(SHORT, "owner.hit_pct", overrides={"owner.hit_pct": 8}, timelines=500)
    simulate = functools.partial(petbalance.simulate, SHORT, timelines=500, estimator="controlled")
    seven, eight = (simulate(overrides={"owner.hit_pct": hit}).mean for hit in (7, 8))
    [row] = found.to_dict()["results"]
    assert (row["weight"], row["weight_below"]) == (0, pytest.approx(eight - seven))
    assert [bar.get_width() for bar in found.plot(ax=Figure().add_subplot()).patches] == pytest.approx(
        [0, seven - eight]
    )
    assert re.search(
        r"Owner hit \(%\) +0 +-\d", cli("weights", "cat", "--set", "owner.hit_pct=8", "--timelines", 64)[1]
    )


def test_a_side_that_is_not_allowed_has_no_weight():
    [row] = stat_weights(SHORT, "pet.level=1", timelines=64).to_dict()["results"]
    assert row["weight"] is None and row["weight_below"] > 0


@pytest.mark.parametrize(
    ("scenario", "first", "among", "absent"),
    [
        ("cat", "owner.ranged_attack_power", ["hit_pct"], ["spell_power", "crit_pct"]),
        ("felguard", "owner.spell_power", ["intellect"], ["ranged_attack_power"]),
        ("hunter-bm", "owner.ranged_attack_power", ["crit_pct", "haste_pct", "agility", "armor_penetration_pct"], []),
        ({"pet": {"family": "ghoul"}}, "owner.strength", ["haste_pct"], ["ranged_attack_power"]),
        ("hamhock", "pet.attack_power", [], ["hit_pct"]),
    ],
)
@pytest.mark.slow
def test_the_default_stats_suit_the_scenario(scenario, first, among, absent):
    table = stat_weights(scenario, timelines=64, overrides={"fight.length_s": 30}).table
    assert (table.index[0], table["relative"].iloc[0]) == (first, 1)
    assert [name for name in (*among, *absent) if f"owner.{name}" in table.index] == among


@pytest.mark.slow
def test_sobol_indices_match_those_of_a_product():
    """DPS is (weapon + attack power / 7) x (1 + bonus), with each factor uniform; stamina is idle."""
    ranges = {"pet.attack_power": (0, 7000), "cat.physical_damage_pct": (0, 100), "owner.stamina": (0, 1000)}
    fixed = SWINGS | {"fight.length_s": 4, "pet.weapon_min": 100, "pet.weapon_max": 100}
    table = sensitivity(EXAMPLE, ranges, samples=128, timelines=32, overrides=fixed).table
    swing, bonus = 1000**2 / 12 / 600**2, 1 / 12 / 1.5**2  # Each factor's variance over its squared mean.
    whole = swing + bonus + swing * bonus
    assert table["first_order"].tolist() == pytest.approx([swing / whole, bonus / whole, 0], abs=0.03)
    assert table["total"].tolist() == pytest.approx([1 - bonus / whole, 1 - swing / whole, 0], abs=0.03)


@pytest.mark.parametrize(
    ("key", "planted", "within"), [("tuning.claw.ap_coefficient", 0.1234, 0.002), ("pet.level", 74, 0)]
)
def test_solve_recovers_a_planted_value(key, planted, within):
    target = petbalance.simulate(SHORT, timelines=40_000, seed=99, overrides={key: planted}).mean
    found = petbalance.solve(SHORT, {key: (60, 80) if key == "pet.level" else None}, goal=target)
    assert found.met
    assert found.values[key] == pytest.approx(planted, abs=within)
    assert found.to_dict()["check_seed"] != found.to_dict()["seed"]
    pasted = {"extends": "cat"} | tomllib.loads(found.to_toml())
    assert (
        petbalance.simulate(pasted, timelines=32).mean
        == petbalance.simulate("cat", timelines=32, overrides=found.values).mean
    )


@pytest.mark.slow
def test_solve_recovers_two_planted_coefficients_at_once():
    """A Claw user and a Bite user whose abilities are twins are level when both coefficients equal the third's."""
    families = {name: {"abilities": [ability]} for name, ability in (("a", "claw"), ("b", "bite"), ("c", "smack"))}
    document = SHORT | {"families": families, "tuning": {"smack.ap_coefficient": 0.2}}
    found = petbalance.solve(document, ["claw.ap_coefficient", "bite.ap_coefficient"], families=list(families))
    assert list(found.values.values()) == pytest.approx([0.2, 0.2], abs=0.004)


def test_a_knob_for_each_family_levels_them_at_their_median():
    found = petbalance.solve(SHORT, "{family}.physical_damage_pct", families="cat, Sporebat, hyena", timelines=2000)
    assert found.to_dict()["spread_before_pct"] > 10 > 0.5 > found.to_dict()["spread_after_pct"]
    assert found.values["tuning.cat.physical_damage_pct"] == pytest.approx(5, abs=0.1)


def test_a_goal_out_of_reach_is_not_met(cli, tmp_path):
    knobs = "--knob", "claw.ap_coefficient=0:0.1", "--knob", "bite.ap_coefficient", "--timelines", 100
    status, output, _ = cli("solve", "cat", *knobs, "--goal", 900, "--json", "--sql", tmp_path / "a.sql")
    answer = json.loads(output)
    assert (status, answer["met"], answer["values"]["tuning.claw.ap_coefficient"]) == (1, False, 0.1)
    assert "has no effect" in answer["notes"][0]
    assert "end of its range" in answer["notes"][1]
    assert not (tmp_path / "a.sql").exists()


@pytest.mark.slow
def test_solve_writes_a_table_and_a_patch(cli, tmp_path):
    pytest.importorskip("sqlglot")
    arguments = "solve", "cat", "--knob", "claw.ap_coefficient", "--timelines", 500, "--out", tmp_path
    assert cli(*arguments, "--goal", 170, "--sql", tmp_path / "a.sql")[0] == 0
    value = tomllib.loads((tmp_path / "tuning.toml").read_text())["tuning"]["claw.ap_coefficient"]
    assert f", {value}, " in (tmp_path / "a.sql").read_text()
    in_python = petbalance.solve("cat", "claw.ap_coefficient", goal=170, timelines=500)
    assert in_python.save_sql(tmp_path / "b.sql").read_text() == (tmp_path / "a.sql").read_text()
    status, _, errors = cli(*arguments, "--goal", 180)
    assert (status, "--overwrite" in errors) == (2, True)


@pytest.mark.parametrize(("tree", "family"), [("ferocity", "cat"), ("cunning", "bat"), ("tenacity", "turtle")])
@pytest.mark.slow
def test_candidates_are_legal_and_miss_no_choice(tree, family):
    rows, points = talents.pet_tree(GAME, tree, family), 8
    relevant = ["cobra_reflexes", "spiked_collar", "culling_the_herd", "mobility", "blood_of_the_rhino"]
    reachable = [talent for talent in rows if talent.points_required < points]
    legal = {}
    for ranks in itertools.product(*(range(talent.max_rank + 1) for talent in reachable)):
        if sum(ranks) <= points:
            build = {talent.name: rank for talent, rank in zip(reachable, ranks, strict=True) if rank}
            if not talents.problems(build, rows, points):
                choice = tuple(build.get(name, 0) for name in relevant)
                legal[choice] = min(legal.get(choice, points), sum(ranks))
    found = candidates(rows, points, relevant, [])
    assert {tuple(build.get(name, 0) for name in relevant): sum(build.values()) for build in found} == legal
    for build in candidates(rows, 20, [*relevant, "wild_hunt"], relevant):
        assert not talents.problems({name: rank for name, rank in build.items() if rank}, rows, 20)


@pytest.mark.slow
def test_the_race_finds_what_trying_every_build_finds():
    document = SHORT | {"pet": {"family": "cat", "level": 48}}
    table = best_talents(document, timelines=2048).table
    relevant = ["cobra_reflexes", "spiked_collar", "culling_the_herd", "charge"]
    builds = candidates(talents.pet_tree(GAME, "ferocity", "cat"), 8, relevant, [])
    every = petbalance.sweep(document | {"sweep": {"grid": {"pet.talents": builds}}}, seed=5).cells
    winner = builds[every["pet_dps_mean"].idxmax()]
    assert [table["talents"].iloc[0].get(name, 0) for name in relevant] == [winner[name] for name in relevant]
    assert table["tied"].tolist()[:2] == [True, False]


@pytest.mark.slow
def test_equal_builds_are_called_a_tie(cli):
    alike = "--set", "pet.level=32", "--set", "tuning.cobra_reflexes.melee_haste_pct=30"  # At either rank.
    found = json.loads(cli("talents", "cat", *alike, "--json", "--timelines", 500)[1])["results"]
    assert {(row["talents"]["cobra_reflexes"], row["tied"]) for row in found[:2]} == {(1, True), (2, True)}
    assert not found[2]["tied"]


@pytest.mark.slow
def test_the_printed_build_replaces_the_one_that_it_extends_and_the_chart_names_talents(cli, tmp_path):
    base = tmp_path / "base.toml"
    base.write_text('extends = "cat"\npet = { level = 32, talents = { natural_armor = 2, great_stamina = 2 } }')
    found = best_talents(base, timelines=64)
    output = cli("talents", base, "--timelines", 64)[1]
    printed = tomllib.loads(output[output.index("[pet.talents]") :])
    pasted = resolve(read_document({"extends": str(base)} | printed))
    assert pasted.pet.spellbook.pet_build == found.table["talents"].iloc[0]
    labels = [" ".join(label.get_text().split()) for label in found.plot(ax=Figure().add_subplot()).get_yticklabels()]
    assert all(label in " ".join(output.split()) for label in labels[:2])
    assert re.search("[A-Z][a-z]+ [-+]1", labels[-1])


@pytest.mark.slow
def test_each_analysis_saves_a_chart_and_a_page(cli, tmp_path):
    ranges = "--range", "target.armor=0:9000", "--range", "pet.level=70:80", "--samples", 16
    for command, *more in (["weights"], ["sensitivity", *ranges], ["talents", "--set", "pet.level=40"]):
        status, output, _ = cli(command, "cat", *more, "--timelines", 64, "--out", tmp_path / command)
        assert (status, output[:4]) == (0, "cat\n")
        stored = json.loads((tmp_path / command / f"{command}.json").read_text())
        assert (stored["kind"], stored["format"]) == (command, 1)
        assert {path.name for path in (tmp_path / command).glob("[!.]*")} == {
            f"{command}.png",
            f"{command}.json",
            "report.html",
        }
    with pytest.raises(StorageError, match="--overwrite"):
        stat_weights("cat", timelines=64).save(tmp_path / "talents")


@pytest.mark.parametrize(
    ("arguments", "ask", "same", "other"),
    [
        (
            ["weights", "--stat", "target.armor=500"],
            stat_weights,
            {"stats": {"Target.Armor": 500}},
            {"stats": "pet.level"},
        ),
        (
            ["sensitivity", "--range", "target.armor=0:9000", "--range", "owner.hit_pct=0:8", "--samples", 16],
            sensitivity,
            {"ranges": {"target.armor": (0, 9000), "owner.hit_pct": (0, 8)}, "samples": 16},
            {"samples": 32},
        ),
        (
            ["solve", "--knob", "claw.ap_coefficient=0:1", "--goal", 170, "--families", "Cat"],
            petbalance.solve,
            {"knobs": {"tuning.claw.ap_coefficient": (0, 1)}, "goal": 170, "families": ["cat"]},
            {"goal": 171},
        ),
        (["talents", "--set", "pet.level=28"], best_talents, {"overrides": {"pet.level": 28}}, {"seed": 2}),
    ],
)
@pytest.mark.slow
def test_the_command_and_the_function_agree_on_whose_a_folder_is(cli, tmp_path, arguments, ask, same, other):
    command = *arguments, "cat", "--timelines", 64, "--out", tmp_path
    status = cli(*command)[0]
    ask("cat", timelines=64, **same).save(tmp_path)
    assert cli(*command)[0] == status < 2
    with pytest.raises(StorageError, match="holds a result with another"):
        ask("cat", timelines=64, **same | other).save(tmp_path)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: stat_weights("cat", "owner.stamnia"), "did you mean stamina"),
        (lambda: stat_weights("cat", "pet.family"), "pet.family"),
        (lambda: stat_weights("cat", "owner.stamina=-1"), "greater than 0"),
        (lambda: stat_weights("cat", timelines=2), "at least 30"),
        (lambda: sensitivity("cat", {"target.armor": (0, 1)}), "two or more"),
        (lambda: sensitivity("cat", {"target.armor": (0, 1), "pet.level": (70, 90)}), "pet.level"),
        (lambda: petbalance.solve("cat", "claw.ap_coefficient"), "has no goal"),
        (lambda: petbalance.solve("cat", "claw.ap_coeficient", goal=1), "did you mean ap_coefficient"),
        (lambda: petbalance.solve("cat", "{family}.damage_pct", goal=1), "give --families"),
        (lambda: petbalance.solve("cat", "target.armor=5", goal=1), "low and a high end"),
        (lambda: best_talents("cat", overrides={"pet.level": 19}), "begin at 20"),
    ],
)
def test_a_bad_question_is_explained(ask, message):
    with pytest.raises(ScenarioError, match=message):
        ask()


def test_a_missing_extra_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "SALib.sample.sobol", None)
    with pytest.raises(ScenarioError, match=r"petbalance\[sensitivity\]"):
        sensitivity("cat")
