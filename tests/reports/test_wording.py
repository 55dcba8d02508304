"""Charts and pages speak in words and figures that a reader can use."""

import statistics
from pathlib import Path

import pandas as pd
import pytest
from helpers import CORE_MIDPOINTS, events, hits, run
from matplotlib.figure import Figure

import petbalance
from petbalance.reports.common import page, style
from petbalance.reports.common.frames import hit_cells
from petbalance.reports.common.pictures import Picture
from petbalance.reports.common.text import key_title
from reports import synthetic


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("target.armor", "Target armor"),
        ("fight.length_s", "Fight length (s)"),
        ("owner.hit_pct", "Owner hit (%)"),
        ("owner.mana_per_5_s", "Owner mana per 5 s"),
        ("tuning.call_of_the_wild.ap_coefficient", "Call of the Wild AP coefficient"),
        ("pet.talents.spiked_collar", "Spiked Collar rank"),
        ("abilities.猛扑.min", "猛扑 min"),
        ("variant", "Variant"),
    ],
)
def test_a_key_in_words(key, words):
    assert key_title(key) == words


def test_a_chinese_character_takes_the_room_of_two_letters():
    assert style.literal("暗影豹" * 5, 9) == "暗影豹暗…"
    assert style.label_margin_in(["暗影豹" * 3]) == style.label_margin_in(["x" * 18])


def test_crit_rate_and_average_hit_are_of_landed_attacks_without_ticks():
    columns = ["hits", "crits", "glances", "blocks", "misses", "damage", "tick_damage"]
    rows = [(4, 2, 1, 1, 9, 1000, 200), (5, 0, 0, 0, 0, 700.001, 700), (0, 0, 0, 0, 3, 0, 0)]
    frame = pd.DataFrame(rows, columns=columns)
    assert hit_cells(frame) == {"Crit": ["25.0%", "-", "-"], "Avg hit": ["100", "-", "-"]}
    assert hit_cells(frame[1:]) == {}


def test_the_average_hit_is_that_of_the_combat_log():
    landed = [damage for damage in hits(events(CORE_MIDPOINTS), "rake") if damage]
    rake = run(CORE_MIDPOINTS, timelines=1).abilities.loc[["rake"]]
    assert hit_cells(rake)["Avg hit"] == [f"{statistics.mean(landed):,.0f}"]


def test_an_arena_result_stored_without_tick_damage_shows_no_average_hit():
    stored = petbalance.load(Path(__file__).parents[1] / "samples" / "arena-format-1")
    header = stored._findings().sections[-1].table.header
    assert "Crits" in header and "Avg hit" not in header


def test_the_families_chart_marks_the_median_the_band_and_the_users_pet():
    ranking = petbalance.families("wolf", timelines=64)
    median = ranking.results["value"].median()
    ax = ranking.plot(ax=Figure().add_subplot())
    (line,) = (line for line in ax.lines if line.get_label().startswith("Median"))
    (band,) = (patch for patch in ax.patches if patch.get_label() == "±5%")
    assert line.get_xdata()[0] == ranking.to_dict()["median"] == pytest.approx(median)
    ends = band.get_path().get_extents(band.get_patch_transform()).intervalx
    assert ends == pytest.approx((0.95 * median, 1.05 * median))
    assert [label.get_text() for label in ax.get_yticklabels() if label.get_fontweight() == "bold"] == ["Wolf (yours)"]


def test_a_wide_heat_map_has_every_figure_and_its_axes_in_words():
    sweep = petbalance.sweep("armor", timelines=4)
    ax = sweep.plot("heat_map", Figure().add_subplot())
    assert len(ax.texts) == 48
    assert ax.get_xlabel() == "Target armor"


def test_a_page_has_its_first_chart_before_its_notes(monkeypatch):
    monkeypatch.setattr(Picture, "png", lambda self: b"")
    result = synthetic.result()
    html = page.report(result._findings(), result._pictures(), {}, {})["report.html"].decode()
    assert html.index("<figure>") < html.index("<h2>Setup") < html.index("<h2>Notes")
