import json
import re
from dataclasses import replace
from html import unescape

import matplotlib.figure
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import petbalance
from petbalance.reports.comparison import charts, markdown

AWKWARD = ["a|b\\|c", "`x` *y* _z_", "</summary><b>@team #1", "$\\frac$ [a](b) ![c](d)", "猫 &amp; :cat:\x1b[31m"]


@pytest.fixture(scope="module")
def comparison():
    return petbalance.compare("cat", overrides={"owner.hit_pct": 8}, timelines=200, fail_on="higher")


@pytest.mark.slow
def test_a_stored_comparison_comes_back_whole(comparison, tmp_path):
    loaded = petbalance.load(comparison.save(tmp_path))
    assert loaded.to_dict() == comparison.to_dict() and loaded.to_markdown() == comparison.to_markdown()
    for frame in ("results", "abilities", "timelines"):
        pd.testing.assert_frame_equal(getattr(loaded, frame), getattr(comparison, frame))
    assert (
        pd.read_parquet(tmp_path / "comparison.parquet")["base"].mean()
        == petbalance.simulate("cat", timelines=200).mean
    )


@pytest.mark.slow
def test_only_the_same_comparison_is_written_over(cli, tmp_path):
    same = "compare", "cat", "--timelines", 20, "--out", tmp_path
    assert cli(*same)[0] == cli(*same)[0] == 0
    stored = (tmp_path / "comparison.parquet").read_bytes()
    for other in (("--seed", 2), ("--set", "pet.level=70"), ("--timelines", 30)):
        status, out, errors = cli(*same, *other)
        assert (status, out) == (2, "") and "--overwrite" in errors
    assert (tmp_path / "comparison.parquet").read_bytes() == stored
    (tmp_path / "comment.md").write_text("Edited.")
    assert cli(*same)[0] == 2 and cli(*same, "--overwrite")[0] == 0


@pytest.mark.parametrize("chart", ["forest", "distributions", "attribution"])
def test_plots_take_and_return_axes(comparison, chart):
    ax = matplotlib.figure.Figure().add_subplot()
    assert comparison.plot(chart, ax) is ax and ax.has_data() and ax.get_title("left")


def test_the_forest_shows_the_interval(comparison):
    row = comparison.results.iloc[0]
    lines = comparison.plot("forest", matplotlib.figure.Figure().add_subplot()).lines
    assert list(lines[0].get_xdata()) == [row["low_pct"], row["high_pct"]]
    with pytest.raises(ValueError, match="no scenario 'dog'"):
        comparison.plot("attribution", scenario="dog")


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.slow
def test_names_stay_text(name):
    plain, named = (
        petbalance.compare({"name": text}, overrides={"target.armor": 0}, timelines=5, fail_on="higher")
        for text in ("plain", name)
    )
    plain_html, named_html = (MarkdownIt().enable("table").render(each.to_markdown()) for each in (plain, named))
    outside_code = [re.sub(r"<code>.*?</code>", "", html) for html in (plain_html, named_html)]
    assert re.findall(r"<\w+", outside_code[0]) == re.findall(r"<\w+", outside_code[1])
    assert not re.search(r"[@#$]|:cat:", outside_code[1])
    assert name.replace("\x1b", "\ufffd") in unescape(named_html)
    assert re.findall(r"<\w+", plain._repr_html_()) == re.findall(r"<\w+", named._repr_html_())
    assert charts.distributions(named, name).png()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Was it edited?", "Was it edited?"),
        ("Kept (tuning.imp.range_yd).", "Kept (`tuning.imp.range_yd`)."),
        ("Ask @team, or see #1! :cat: f(x).", "Ask `@team`, or see `#1`! `:cat`: `f(x)`."),
        ("[a](b) (www.example.org)", "`[a](b)` (`www.example.org`)"),
    ],
)
def test_punctuation_stays_outside_code(text, expected):
    assert markdown.prose(text) == expected


@pytest.mark.slow
def test_a_huge_comparison_fits_a_comment_and_keeps_the_largest_change(comparison):
    names = [f"{'猫<' * 100}{number}" for number in range(599)] + ["largest"]
    results = pd.concat([comparison.results] * 600, ignore_index=True).assign(scenario=names, delta_pct=range(600))
    statement = {"line": 1, "text": "<" * 5000, "status": "not understood", "detail": "< " * 5000}
    setups = dict.fromkeys(names, comparison.context.setups["cat"])
    context = replace(comparison.context, setups=setups, statements=[statement] * 600, added=names, notes=names)
    comment = replace(comparison, results=results, context=context).to_markdown("plot.png")
    assert len(comment.encode()) <= 60_000 and "| `largest` |" in comment and "more, in the full report" in comment
    assert comment.count("<details>") == comment.count("</details>")


def test_an_edit_that_does_nothing_is_pointed_out(comparison):
    idle = petbalance.compare("wolf", overrides={"tuning.claw.ap_coefficient": 1}, timelines=20)
    assert "no timeline moved" in idle.to_markdown() and "no timeline moved" not in comparison.to_markdown()


@pytest.mark.slow
def test_a_rise_from_no_damage_is_reported_everywhere(cli, tmp_path):
    (tmp_path / "idle.toml").write_text("[[events]]\ndismiss = true")
    status, out, _ = cli(
        "compare", tmp_path / "idle.toml", "cat", "--timelines", 20, "--json", "--out", tmp_path / "out"
    )
    (row,) = json.loads(out)["results"]
    assert status == 0 and (row["base"], row["delta_pct"], row["verdict"]) == (0, None, "higher")
    assert "n/a" in petbalance.load(tmp_path / "out").to_markdown()
