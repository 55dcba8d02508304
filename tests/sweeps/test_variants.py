import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from petbalance import ScenarioError
from petbalance.scenarios.sweeps.variants import read_variants

PLAIN = 'variant,target.armor,tuning.claw.ap_coefficient,pet.buffs\nTanké,10643,0.08,"kings, might"\nbare,0,,\n'
EXPECTED = {
    "Tanké": {"target.armor": 10643, "tuning.claw.ap_coefficient": 0.08, "pet.buffs": ["kings", "might"]},
    "bare": {"target.armor": 0},
}
GERMAN = "Name;Target.Armor;tuning.claw.ap_coefficient;pet.buffs\r\nTanké;10.643;0,08;kings, might\r\nbare;0;;\r\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("variants") / "gear.csv"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_variants(path, {"pet", "target", "tuning", "owner", "name"})

    return read


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("cp1252"),
        GERMAN,
        "sep=;\n" + GERMAN,
        GERMAN.replace(";", "\t").encode("utf-16"),
        "Pet gear, v1.2,,,\n,,,\n" + PLAIN.replace("\nbare", "\n,,,\n\n bare ") + ",,,\n",
        PLAIN.replace("10643", '"10,643"'),
        PLAIN.replace("10643", "10\u202f643"),
        PLAIN.replace("buffs\n", "buffs,Notes,\n").replace("0,,\n", "0,,,as found\n"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    assert read(content) == EXPECTED


def test_flags_percentages_and_talent_digits(read):
    found = read("pet.autocast.claw,owner.hit_pct,pet.talents\nFALSE,8%,0100003\n")
    assert found == {"variant 1": {"pet.autocast.claw": False, "owner.hit_pct": 8, "pet.talents": "0100003"}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name;target.armor\na;10.643\n", "line 2, target.armor: '10.643' could be 10.643 or 10643"),
        ('name,target.armor\na,"10,643"\n', "could be"),
        ("name,target.armor\na,10,643\n", "line 2: has '643' under no heading"),
        ("name,target.armor\na,1\na,2\n", "repeats the name"),
        ("name,target.armor,Target.Armor\na,1,2\n", "twice"),
        ("name,tuning.claw.ap_coefficient\na,8%\n", "not a percentage"),
        ("name,target.armor\na,1\nTotal,1\n", "row of totals"),
        ("name,target.armor\n", "no variants"),
        ("a,b\n1,2\n", "no header"),
    ],
)
def test_doubt_is_an_error_that_names_its_cause(read, content, message):
    with pytest.raises(ScenarioError, match=message):
        read(content)


@settings(max_examples=150)
@given(st.text(",;\t\n\"' .-+%e[]{019a٣", max_size=30))
@pytest.mark.slow
def test_any_rows_give_variants_or_an_explanation(read, rows):
    try:
        assert read("name,target.armor,pet.buffs\n" + rows)
    except ScenarioError as error:
        assert "gear.csv" in str(error)


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ('notes\nlow,5000,"best in slot\nmid,8000,ok\nhigh,10643,boss\n', 2),
        ('notes\nlow,5000,"best in slot\nmid,8000,ok\nhigh,10643,"boss"\n', 2),
        ('notes\nlow,5000,ok\n"mid,8000,ok\nhigh,10643,a 12"\n', 3),
        ('notes\nlow,5000,ok\nmid,8000,"the last', 3),
        ('"notes\nlow,5000,ok\n', 1),
        ('notes\nlow,5000,"long\n' + "mid,8000,ok\n" * 12_000, 2),
    ],
    ids=["to the end", "to another quote", "to an inch mark", "last row", "header", "far"],
)
def test_an_open_quote_is_refused_by_its_line(read, rows, line):
    with pytest.raises(ScenarioError, match=f"line {line}: .*quote"):
        read(f"variant,target.armor,{rows}")


def test_a_quoted_cell_may_span_lines(read):
    table = 'variant,pet.buffs,target.armor,notes\n"a\nb","kings,\nmight",5,"one, two\nand a, b, c, d"\nc,,6,12"\n'
    assert read(table) == {"a\nb": {"pet.buffs": ["kings", "might"], "target.armor": 5}, "c": {"target.armor": 6}}
