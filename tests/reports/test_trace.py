"""The combat log and the chart of one timeline."""

import json
from dataclasses import replace

import pytest

from petbalance.reports.common import style
from petbalance.reports.common.files import StorageError
from petbalance.reports.trace import charts
from reports import synthetic


def test_log_has_a_line_an_event():
    assert synthetic.trace().log().splitlines() == [
        " 0.000  cast   Kill Command is cast (100 focus left)",
        " 0.000  aura   Kill Command gained, 3 stacks",
        " 0.000  swing  Melee crits for 1,204",
        " 0.500  cast   Rake hits for 180, 20 absorbed (80 focus left)",
        " 0.500  aura   Kill Command now has 2 stacks",
        " 2.000  swing  Melee is dodged",
        " 3.500  tick   Rake ticks for 66 on target 1",
        " 4.000  swing  Melee is partly blocked, crits for 900 on the pet",
        " 5.000  aura   Bloodlust gained",
        " 6.000  aura   Kill Command faded",
        " 7.000  aura   Bloodlust refreshed",
    ]


def test_a_cast_with_no_direct_damage_lands():
    trace = synthetic.trace()
    harmless = replace(trace, events=trace.events.assign(damage=0.0, absorbed=0.0))
    assert " 0.500  cast   Rake lands (80 focus left)" in harmless.log().splitlines()


def test_json_has_null_for_no_resource():
    data = json.loads(json.dumps(synthetic.trace().to_dict(), allow_nan=False))
    assert (data["timeline"], data["seed"], data["pet_dps"]) == (3, 7, 145)
    assert [event["resource"] for event in data["events"][:4]] == [100, None, None, 80]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [([1, 4, 9], [(0, 0.5, 3), (0.5, 6, 2)]), ([8, 10], [(5, 10, 1)]), ([9], [(0, 6, 1)])],
    ids=["loses stacks", "up at the end", "up at the pull"],
)
def test_aura_events_become_spans(rows, expected):
    assert charts.spans(synthetic.trace().events.loc[rows], 10) == expected


def test_chart_shows_every_attack_aura_and_payment():
    attacks, auras, resource = charts.draw(synthetic.trace(), style.new_figure).axes
    rows = [label.get_text() for label in attacks.get_yticklabels()]
    assert rows == ["Kill Command", "Melee", "Rake", "Rake (target 1)", "Melee (taken)"]
    marks = {line.get_label(): list(line.get_xdata()) for line in attacks.lines}
    assert marks == {"Cast": [0], "Crit": [0], "Hit": [0.5], "Dodge": [2], "Tick": [3.5], "Blocked crit": [4]}
    assert [label.get_text() for label in auras.get_yticklabels()] == ["Kill Command", "Bloodlust"]
    assert list(resource.lines[0].get_ydata()) == [100, 80]


@pytest.mark.slow
def test_save_repeats_itself_but_replaces_another_trace_only_when_told(tmp_path, monkeypatch):
    trace = synthetic.trace()
    log = trace.save(tmp_path) / "timeline-3.log"
    assert log.read_text().endswith(trace.log() + "\n")
    assert (tmp_path / "timeline-3.png").read_bytes().startswith(b"\x89PNG")
    monkeypatch.setattr(style, "png", lambda figure: b"")
    trace.save(tmp_path)
    other = replace(trace, provenance=synthetic.provenance(seed=8))
    with pytest.raises(StorageError, match=r"timeline-3\.png .* --overwrite"):
        other.save(tmp_path)
    other.save(tmp_path, overwrite=True)
    assert "seed 8" in log.read_text()


def test_an_empty_trace_with_awkward_text_saves(tmp_path):
    trace = synthetic.trace(events=synthetic.trace().events[:0], provenance=synthetic.awkward_provenance())
    log = (trace.save(tmp_path) / "timeline-3.log").read_text(encoding="utf-8")
    assert "<script>" in log and "\x1b" not in log
    assert trace.to_dict()["events"] == []
