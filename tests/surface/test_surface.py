"""Nothing that a release offered is lost. Additions are free; record.py records a new release."""

import json
from pathlib import Path

import pytest
from surface import keys, survey

RELEASES = sorted(Path(__file__).with_name("releases").iterdir())


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text("utf-8"))


def ever_recorded(name):
    """The words of each subject in any release, so that what several releases share is tried once."""
    found = {}
    for release in RELEASES:
        for subject, words in recorded(release, name).items():
            found[subject] = found.get(subject, {}) | (words if isinstance(words, dict) else dict.fromkeys(words))
    return found


def tuning_rows(command):
    rows = ever_recorded("tuning_keys")
    return {subject.split()[1]: fields for subject, fields in rows.items() if subject.split()[0] == command}


@pytest.mark.parametrize(
    "name",
    [
        "commands",
        "functions",
        "names",
        pytest.param("results", marks=pytest.mark.slow),
        pytest.param("outputs", marks=pytest.mark.slow),
    ],
)
def test_nothing_is_lost(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    today = survey.SURVEYS[name]()
    assert [(each.name, line) for each in RELEASES for line in survey.lost(recorded(each, name), today)] == []


@pytest.mark.slow
def test_every_scenario_key_is_known():
    tables = ever_recorded("scenario_keys")
    assert [(table, key) for table, names in tables.items() for key in names if not keys.is_known(table, key)] == []


@pytest.mark.slow
@pytest.mark.parametrize("command", ["run", "arena"])
def test_every_tuning_key_is_accepted(command):
    assert keys.refused_tuning(command, keys.BASES[command], tuning_rows(command)) == []


@pytest.mark.slow
def test_every_tuning_key_of_rotations_is_accepted():
    """In a spec of each class: its own keys, with and without the class before them, and those of no class."""
    rows = tuning_rows("rotation")
    specs = {spec.partition("/")[0]: spec for spec in ever_recorded("names")["specs"]}
    shared = {row: fields for row, fields in rows.items() if row.partition(".")[0] not in specs}
    refused = []
    for owner, spec in specs.items():
        scenario = keys.ROTATION | {"spec": spec}
        own = {row: fields for row, fields in rows.items() if row.partition(".")[0] == owner}
        bare = {row.partition(".")[2]: fields for row, fields in own.items()}
        bare = {row: fields for row, fields in bare.items() if row and row not in keys.NEED_THEIR_CLASS}
        refused += keys.refused_tuning("rotation", scenario, own | shared)
        refused += keys.refused_tuning("rotation", scenario, bare)
    assert refused == []


@pytest.mark.slow
@pytest.mark.parametrize("spec", keys.HUNTER_SPECS)
def test_the_hunters_tuning_keys_still_act(spec):
    """Notes name idle keys only among twenty or fewer. A mage's key in each batch shows that they do."""
    control = "mage.fireball.min"
    tuning = ever_recorded("acting_keys")[spec]
    suspects = []
    for first in range(0, len(tuning), 19):
        batch = dict(list(tuning.items())[first : first + 19])
        found = keys.idle_keys(spec, batch | {control: 1})
        assert control in found
        suspects += [key for key in found if key != control]
    idle = [key for key in suspects if keys.idle_keys(spec, {key: tuning[key]})]  # One key may have masked another.
    assert tuning and idle == []


def released(a, b=1, *, c=2): ...


@pytest.mark.parametrize(
    ("later", "is_kept"),
    [
        (lambda a, b=1, c=2, *, d=3: None, True),
        (lambda a=0, b=1, *, c=2: None, True),
        (lambda a, b=1: None, False),
        (lambda x, b=1, *, c=2: None, False),
        (lambda a, c=2, b=1: None, False),
        (lambda a, *, b=1, c=2: None, False),
        (lambda a, /, b=1, *, c=2: None, False),
        (lambda a, b=5, *, c=2: None, False),
        (lambda a, b=1, *, c=2, d: None, False),
    ],
)
def test_a_broken_signature_is_a_loss_and_a_wider_one_is_not(later, is_kept):
    losses = survey.lost({"f": survey.parameters(released)}, {"f": survey.parameters(later)})
    assert (losses == []) == is_kept


def test_a_lost_command_or_flag_is_named():
    record = {"run": ["required:argument_1", "--seed", "--gone"], "vanished": []}
    assert survey.lost(record, survey.commands()) == ["run has lost --gone", "vanished is gone"]


@pytest.mark.parametrize("table", keys.TABLES)
def test_a_lost_scenario_key_is_seen(table):
    assert not keys.is_known(table, "vanished_key")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "row"), [("run", "claw"), ("arena", "spell_lock"), ("rotation", "hunter.steady_shot")]
)
def test_a_lost_tuning_key_is_named(command, row):
    rows = {row: {"vanished_field": 1}, "vanished_row": {"min": 1}}
    field_error, row_error = keys.refused_tuning(command, keys.BASES[command], rows)
    assert "vanished_field" in field_error and "vanished_row" in row_error
