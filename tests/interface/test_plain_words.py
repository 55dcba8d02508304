"""Listings keep their words whole, counts agree with their nouns, and borrowed base stats are owned up to."""

import pytest

import petbalance


@pytest.mark.parametrize("topic", ["auras", "abilities", "families", "specs"])
def test_a_listing_at_80_columns_splits_no_word(cli, monkeypatch, topic):
    monkeypatch.setenv("COLUMNS", "80")
    printed = cli("list", topic)[1]
    assert max(map(len, printed.splitlines())) <= 80
    rows = petbalance.listing(topic)[topic]
    texts = [*rows.columns[1:], *(cell for column in rows for cell in rows[column] if isinstance(cell, str))]
    assert words(" ".join(texts)) <= words(printed)


def words(text):
    return {word.strip(",;:") for word in text.split()}


def test_one_cell_is_a_cell(tmp_path, capsys):
    for _ in range(2):
        petbalance.sweep("cat", tmp_path, grid={"pet.level": [80]}, timelines=8, report=False, progress=True)
    said = capsys.readouterr().err
    assert "Ran 1 cell in" in said and "1 of 1 cell is done" in said


@pytest.mark.parametrize(
    ("rules", "level", "is_noted"), [("classic", 70, True), ("classic", 80, False), ("azerothcore", 70, False)]
)
def test_base_stats_from_another_rule_set_draw_a_note(rules, level, is_noted):
    notes = petbalance.simulate(
        {"rules": rules, "pet": {"family": "cat", "level": level}}, timelines=1
    ).provenance.notes
    note = f"Assumption: these rules have base stats for level 80 only, so level {level} takes AzerothCore's."
    assert (note in notes) == is_noted
