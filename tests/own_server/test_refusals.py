"""Bad sources are refused by name, and a password reaches no message."""

import struct
from pathlib import Path

import pytest
from server_files import dbc_bytes, mpq_file

import petbalance
from petbalance import ScenarioError

SAMPLE = Path(__file__).parents[1] / "samples" / "server-snapshot-format-1.toml"
FAMILIES = dbc_bytes("CreatureFamily.dbc")


def with_number(content, offset, number):
    return content[:offset] + struct.pack("<I", number) + content[offset + 4 :]


def refusal(path):
    with pytest.raises(ScenarioError) as error:
        petbalance.server(path)
    assert path.name in str(error.value)
    return str(error.value)


BAD_DBCS = {
    "empty": (b"", "not a DBC file"),
    "cut in its header": (FAMILIES[:10], "cut short"),
    "cut": (FAMILIES[:-1], "cut short"),
    "of a later client": (b"WDB2" + FAMILIES[4:], "not a DBC file of 3.3.5a"),
    "another table": (dbc_bytes("SpellDuration.dbc"), "has 4 fields"),
    "claims four billion records": (with_number(FAMILIES, 4, 2**32 - 1), "header is wrong"),
    "claims too few": (with_number(FAMILIES, 4, 1), "longer than its header says"),
}


@pytest.mark.parametrize(("content", "problem"), BAD_DBCS.values(), ids=BAD_DBCS)
def test_a_bad_dbc(tmp_path, content, problem):
    path = tmp_path / "CreatureFamily.dbc"
    path.write_bytes(content)
    assert problem in refusal(path)
    if content:
        message = refusal(mpq_file(tmp_path / "patch-4.MPQ", {path.name: content}))
        assert f"patch-4.MPQ: {path.name}: " in message
        assert problem in message


BAD_MPQS = {
    "foreign": (lambda content: b"PK" + content[2:], "not an MPQ"),
    "cut in its header": (lambda content: content[:20], "cut short"),
    "cut": (lambda content: content[:-8], "cut short"),
    "claims to be larger": (lambda content: with_number(content, 8, 2**31), "header is wrong"),
    "claims a huge table": (lambda content: with_number(content, 24, 2**28), "header is wrong"),
    "of a later client": (lambda content: with_number(content, 12, 3), "another client"),
    "damaged within": (lambda content: content.replace(b"\x02\x78", b"\x02\x00"), "damaged"),
}


@pytest.mark.parametrize(("spoil", "problem"), BAD_MPQS.values(), ids=BAD_MPQS)
def test_a_bad_mpq(tmp_path, spoil, problem):
    path = mpq_file(tmp_path / "patch-4.MPQ", {"CreatureFamily.dbc": FAMILIES})
    path.write_bytes(spoil(path.read_bytes()))
    assert problem in refusal(path)


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("server.toml", SAMPLE.read_text().replace("new = 100", "new = 101"), "cut or edited"),
        ("server.toml", SAMPLE.read_text().replace("format = 1", "format = 2"), "upgrade"),
        ("server.toml", SAMPLE.read_text()[:400] + '"', "write it again"),
        ("tuning.toml", '[tuning]\n"claw.min" = 1', "--patch"),
        ("worldserver.conf", "Rate.Focus = fast", "Rate.Focus: should be a number"),
        ("Item.dbc", "WDBC", "none of the files that are read"),
        ("world.sql.gz", "", "unpack it"),
    ],
    ids=range(7),
)
def test_another_bad_file(tmp_path, name, text, problem):
    (tmp_path / name).write_text(text)
    assert problem in refusal(tmp_path / name)


def test_a_folder_with_nothing_to_read(tmp_path):
    assert "not a server checkout" in refusal(tmp_path)


URL = "mysql://me:hunter2 p@ss/word" + "x" * 60 + "@example.invalid/world"


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", URL],
        ["run", "cat", URL],
        ["run", "cat", "--set", f"server={URL}"],
        ["run", "cat", "--set", URL],
        ["run", "cat", "--timelines", URL],
        ["run", "cat", "--server", URL.replace("mysql", "postgres")],
        ["run", "cat", "--server", URL.replace("mysql://", "")],
        ["compare", URL],
        ["report", URL],
    ],
    ids=range(9),
)
def test_a_url_in_the_wrong_place_shows_no_password(cli, arguments):
    status, printed, errors = cli(*arguments)
    assert status == 2
    assert "hunter2" not in printed + errors
