"""The charts draw the result's own numbers."""

import io
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

from petbalance.reports.common import style
from petbalance.reports.common.pictures import Picture, chosen
from petbalance.reports.run import charts
from reports import synthetic


@pytest.fixture
def ax():
    return Figure().add_subplot()


def row_labels(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def test_distribution_spans_the_sample_and_marks_the_mean(ax):
    result = synthetic.result()
    assert result.plot("distribution", ax) is ax
    outline = ax.collections[0].get_paths()[0].vertices
    assert (outline[:, 0].min(), outline[:, 0].max()) == tuple(result.percentiles[["min", "max"]])
    assert ax.lines[0].get_xdata()[0] == result.mean


def test_ability_bars_stack_ticks_on_direct_damage(ax):
    result = synthetic.result(spread=0)
    direct, ticks = result.plot("abilities", ax).containers
    assert row_labels(ax) == ["Melee", "Claw", "Rake"]
    assert direct.datavalues == pytest.approx([230, 130, 16], abs=0.01)
    assert ticks.datavalues == pytest.approx([0, 0, 24])
    assert ticks[2].get_x() == pytest.approx(16)


def test_over_time_holds_each_mean_to_the_end_of_its_window(ax):
    result = synthetic.result()
    times_s, dps = result.plot("over_time", ax).lines[0].get_data()
    assert list(times_s) == list(range(0, 301, 5))
    assert list(dps[:-1]) == result.over_time["mean"].tolist()
    band = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert (band.min(), band.max()) == (result.over_time["p5"].min(), result.over_time["p95"].max())


def test_auras_are_ranked_by_uptime(ax):
    (bars,) = synthetic.result().plot("auras", ax).containers
    assert row_labels(ax) == ["Rake", "Bloodlust", "Call of the Wild"]
    assert bars.datavalues == pytest.approx([81, 40 / 3, 6.5])


def test_resource_panels_use_the_pets_resource(ax):
    result = replace(synthetic.result(), provenance=synthetic.provenance(resource="mana"))
    wasted, starved = result.plot("resource", ax).child_axes
    assert wasted.get_xlabel() == "Mana wasted"
    assert wasted.lines[0].get_xdata()[0] == result.timelines["resource_wasted"].mean()
    assert starved.lines[0].get_xdata()[0] == result.timelines["starved_s"].mean()


def test_values_a_rounding_apart_make_one_bar(ax):
    result = synthetic.result(2)
    result.timelines["pet_dps"] = [400.0, np.nextafter(400.0, 500)]
    assert result.plot("distribution", ax).collections[0].get_paths()[0].vertices[:, 1].max() == 100


def test_names_are_not_read_as_mathtext():
    result = synthetic.result()
    result = replace(result, auras=result.auras.rename(index={"rake": "$\\nope{$ 猫"}))
    assert chosen(charts.of(result), "auras").png().startswith(b"\x89PNG")


def test_files_ignore_and_keep_the_users_settings():
    result = synthetic.result()
    expected = chosen(charts.of(result), "auras").png()
    with matplotlib.rc_context({"font.family": "serif", "savefig.bbox": "tight"}):
        assert chosen(charts.of(result), "auras").png() == expected
        assert matplotlib.rcParams["font.family"] == ["serif"]


@pytest.mark.slow
def test_two_threads_that_draw_at_once_leave_the_users_settings():
    first_began, second_began, first_ended = threading.Event(), threading.Event(), threading.Event()
    fonts = []

    def draw_first(ax):
        first_began.set()
        second_began.wait(0.3)  # In vain, if the second has to wait its turn.

    def draw_second(ax):
        second_began.set()
        assert first_ended.wait(60)
        fonts.append(matplotlib.rcParams["font.family"])

    with matplotlib.rc_context({"font.family": "serif"}), ThreadPoolExecutor(2) as pool:
        filters = list(warnings.filters)
        first = pool.submit(Picture("first", "", draw_first).png)
        assert first_began.wait(60)
        second = pool.submit(Picture("second", "", draw_second).png)
        first.result()
        first_ended.set()
        second.result()
        assert matplotlib.rcParams["font.family"] == ["serif"] and warnings.filters == filters
    assert fonts == [matplotlib.rcParamsDefault["font.family"]]


def test_a_setting_made_while_a_file_is_drawn_is_kept():
    def as_another_thread_might(ax):
        matplotlib.rcParams.update({"lines.linewidth": 7, "font.size": 20})

    with matplotlib.rc_context({"font.family": "serif", "font.size": 15}):
        Picture("chart", "", as_another_thread_might).png()
        assert [matplotlib.rcParams[key] for key in ("lines.linewidth", "font.size", "font.family")] == [
            7,
            20,
            ["serif"],
        ]


def test_without_axes_pyplot_gets_the_figure():
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    figure = synthetic.result().plot("auras").figure
    assert pyplot.gcf() is figure
    pyplot.close(figure)


@pytest.mark.slow
def test_heavy_libraries_load_only_when_needed(tmp_path, pytestconfig):
    script = """
import sys
import petbalance.reports.run.result, petbalance.reports.common.terminal, petbalance.reports.trace.result
assert not {"pandas", "pyarrow", "matplotlib", "jinja2"} & set(sys.modules)
from reports import synthetic
synthetic.result().save(sys.argv[1])
assert not {"matplotlib.pyplot", "scipy.stats"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], cwd=pytestconfig.rootpath / "tests", check=True)


@pytest.fixture
def chinese_chart(monkeypatch):
    """Draws a Chinese name, with matplotlib's list of fonts as it was before any such font was installed."""
    from matplotlib.font_manager import fontManager

    listed = [font for font in fontManager.ttflist if font.name not in style._EAST_ASIAN_FONTS]
    monkeypatch.setattr(fontManager, "ttflist", listed)
    style._east_asian_fonts.cache_clear()
    result = synthetic.result()
    renamed = replace(result, auras=result.auras.rename(index={"rake": "猛扑"}))
    yield lambda: renamed.plot("auras", Figure().add_subplot()).figure
    style._east_asian_fonts.cache_clear()


@pytest.mark.filterwarnings("error:Glyph")
def test_a_chinese_name_is_drawn_in_a_font_that_was_installed_later(chinese_chart):
    figure = chinese_chart()
    if not style._east_asian_fonts():
        pytest.skip("needs a Chinese font")
    figure.savefig(io.BytesIO())
    assert not figure.texts


def test_without_a_chinese_font_the_chart_says_what_to_install(chinese_chart, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    assert "install the font Noto Sans CJK" in chinese_chart().texts[0].get_text()
