"""What the terminal shows."""

import io
import re
from dataclasses import replace

import pytest
from rich.console import Console

from petbalance.reports.common.base import print_on
from reports import synthetic


def printed(subject, encoding="utf-8", width=80):
    file = io.TextIOWrapper(io.BytesIO(), encoding=encoding, newline="")
    print_on(Console(file=file, width=width, color_system=None), subject)
    return file.buffer.getvalue().decode(encoding)


def test_result_shows_the_estimate_the_table_and_the_notes():
    result = synthetic.result()
    text = printed(result)
    low, high = result.interval
    assert f"{result.mean:.2f} ± {high - result.mean:.2f} DPS" in text
    assert f"{low:.2f} to {high:.2f}" in text
    assert f"{result.percentiles['p95']:.1f}" in text
    assert re.search(r"Rake +40\.\d +10\.\d% +11\.1% +1\d\d +30\.0 +27\.0 +3\.0 +81\.0", text)
    for expected in ("Bloodlust 13.3%", "Focus wasted", "time starved", *result.provenance.notes):
        assert expected in text


def test_with_a_hunter_the_total_leads_and_long_lists_are_cut():
    pet = synthetic.result(spread=0)
    rows = pet.timelines.assign(owner_dps=1000.0, total_dps=pet.timelines["pet_dps"] + 1000)
    source = synthetic.provenance(facts={"Buffs": "A, B, C, D, E, F"})
    text = printed(replace(pet, timelines=rows, owner_abilities=pet.abilities, provenance=source))
    assert "A, B, C, and 3 more" in text
    assert "1,400.0 DPS, hunter and pet\nThe hunter deals 1,000.0 DPS, and the pet 400.0 DPS." in text


def test_large_numbers_and_long_names_fit_80_columns_whole():
    result = synthetic.result(scale=100, auras=12)
    result = replace(result, abilities=result.abilities.rename(index={"claw": "very_" * 12 + "long"}))
    text = printed(result)
    assert max(map(len, text.splitlines())) <= 80
    assert "…" not in text
    assert f"{result.abilities['dps'].max():,.1f}" in text


@pytest.mark.parametrize(
    ("result", "caveat"),
    [
        (synthetic.result(1, scale=0, auras=0), "One timeline gives no interval"),
        (synthetic.result(spread=0), "Every timeline gave the same DPS"),
        (synthetic.result(5), "too few timelines"),
    ],
    ids=["one", "alike", "few"],
)
def test_a_missing_or_weak_interval_is_explained(result, caveat):
    text = printed(result)
    assert caveat in text
    assert "nan" not in text


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
@pytest.mark.parametrize("make", [synthetic.result, synthetic.trace])
def test_users_text_is_shown_and_not_obeyed(make, encoding):
    text = printed(replace(make(), provenance=synthetic.awkward_provenance()), encoding, width=200)
    assert text.count("[bold]b[/nope] $\\nope{$ :cat:") >= 2  # the name and the note
    assert not re.search("[\x1b\x9b\u202e]", text)


def test_trace_keeps_a_line_an_event_on_a_narrow_terminal():
    trace = synthetic.trace()
    assert printed(trace, width=30).startswith(trace.log())
