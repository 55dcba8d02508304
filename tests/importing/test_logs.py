import json
import re
import threading
from pathlib import Path

import pytest
from helpers import GAME, load
from typer.testing import CliRunner

import petbalance
from petbalance.cli.commands import app
from petbalance.jobs.log_audit import figures, log_check, suspects
from petbalance.jobs.log_audit.job import Request, plan
from petbalance.runtime.job import Cancelled, Context, execute
from petbalance.scenarios.importers.logs.pets import read_log
from petbalance.scenarios.inputs.errors import ScenarioError

REAL = Path(__file__).resolve().parents[3] / "shared" / "reference" / "combat_logs"
needs_real_logs = pytest.mark.skipif(not REAL.is_dir(), reason="other people's logs are not shipped; see ../shared")

PET, BOSS = '0xF140000007000001,"Rex, [b]",0x1111', '0xF130005D9100007A,"Boss",0xa48'
SWING = f"4/14 11:52:30.000  SWING_DAMAGE,{PET},{BOSS},400,0,1,0,0,0,nil,nil,nil"
SAMPLE = [
    SWING,
    f'4/14 11:52:30.500  SPELL_DAMAGE,{PET},{BOSS},52472,"Klaue",0x1,500,0,1,0,40,60,1,nil,nil',
    f"4/14 11:52:32.000  SWING_MISSED,{PET.replace('0001', '0002')},{BOSS},DODGE",
    f'4/14 11:52:33.000  SPELL_DAMAGE,0x0000000000000003,"Druid",0x512,{BOSS},48570,"Claw",0x1,9,0,1,0,0,0,nil,nil,nil',
    f"4/14 11:52:34.000  SWING_DAMAGE,{BOSS},{PET},7000,0,1,0,0,0,nil,nil,1",
]


@pytest.fixture
def logged(tmp_path):
    def write(lines, encoding="utf-8", ending="\n"):
        (tmp_path / "log.txt").write_bytes((ending.join(lines) + ending).encode(encoding))
        return tmp_path / "log.txt"

    return write


def audit(*arguments, **options):
    return petbalance.audit_log(*arguments, **options).to_dict()


def counts(pet):
    return {
        (attack["spell_id"], name): (outcome["count"], outcome["total"], outcome["low"], outcome["high"])
        for attack in pet["attacks"]
        for name, outcome in attack["outcomes"].items()
    }


@needs_real_logs
def test_the_real_wolf():
    report = audit(REAL / "wotlk335_wolf_bite_keleseth.txt")
    (wolf,) = report["pets"]
    assert (wolf["guid"], report["garbled_lines"]) == ("0xF1400653F7000001", 0)
    assert counts(wolf) == {
        (52474, "hit"): (35, 22293, 527, 839),
        (52474, "crit"): (7, 8134, 974, 1370),
        (0, "hit"): (29, 14865, 368, 690),
        (0, "crit"): (14, 13404, 800, 1386),
        (0, "glance"): (2, 1107, 513, 594),
    }
    assert {"spell_id": 52474, "name": "Bite", "count": 43} in wolf["casts"]
    assert {"spell_id": 34952, "name": "Go for the Throat", "count": 97, "total": 97 * 25} in wolf["gains"]


@needs_real_logs
def test_the_real_ghoul():
    report = audit(REAL / "classic341_advanced_ghoul_arena.txt")
    assert report["garbled_lines"] == 0
    assert {key: value[:2] for key, value in counts(report["pets"][0]).items()} == {
        (0, "hit"): (16, 3272),
        (0, "absorb"): (1, 0),
        (47468, "hit"): (6, 1673),
        (47468, "dodge"): (1, 0),
        (47481, "hit"): (1, 16),
    }


def test_a_wolf_of_our_own_in_3_3_5(logged):
    hunter = '0x0000000000000003,"Anna",0x511'
    bite = f'{PET},{BOSS},52474,"Bite",0x1'
    events = [
        f"SPELL_CAST_SUCCESS,{bite}",
        f"SPELL_DAMAGE,{bite},530,0,1,0,0,0,nil,nil,nil",
        f'SPELL_ENERGIZE,{hunter},{PET},34952,"Go for the Throat",0x1,25,2',
        f"SWING_DAMAGE,{PET},{BOSS},310,0,1,0,0,0,nil,1,nil",
        f'RANGE_DAMAGE,{hunter},{BOSS},75,"Auto Shot",0x1,2000,0,1,0,0,0,1,nil,nil',
        f"SPELL_CAST_SUCCESS,{bite}",
        f"SPELL_DAMAGE,{bite},610,0,1,0,0,0,nil,nil,nil",
        f'SPELL_ENERGIZE,{hunter},{PET},34952,"Go for the Throat",0x1,25,2',
        f"SWING_DAMAGE,{PET},{BOSS},820,0,1,0,0,0,1,nil,nil",
    ]
    report = audit(logged([f"4/14 11:52:3{second}.000  {event}" for second, event in enumerate(events)]))
    (wolf,) = report["pets"]
    assert report["garbled_lines"] == 0
    assert counts(wolf) == {
        (52474, "hit"): (2, 1140, 530, 610),
        (0, "glance"): (1, 310, 310, 310),
        (0, "crit"): (1, 820, 820, 820),
    }
    assert wolf["casts"] == [{"spell_id": 52474, "name": "Bite", "count": 2}]
    assert wolf["gains"] == [{"spell_id": 34952, "name": "Go for the Throat", "count": 2, "total": 50}]


def test_a_ghoul_of_our_own_in_wrath_classic(logged):
    units = 'Pet-0-1-2-3-26125-0100864ED5,"Gnaw",0x1112,0x0,Player-1-0000000A,"Mage-Realm",0x548,0x0'
    advanced = "Player-1-0000000A,0000000000000000,99,100,0,0,0,-1,0,0,0,6265.07,246.45,0,5.2516,80"
    events = [
        f"SWING_DAMAGE,{units},{advanced},200,260,-1,1,0,0,0,nil,nil,nil",
        f"SWING_MISSED,{units},ABSORB,nil,190,250",
        f'SPELL_ABSORBED,{units},Player-1-0000000A,"Mage-Realm",0x548,0x0,43039,"Ice Barrier",0x10,190,250',
        f'SPELL_DAMAGE,{units},47468,"Claw",0x1,{advanced},280,350,-1,1,0,0,0,nil,nil,nil',
        f'SPELL_MISSED,{units},47468,"Claw",0x1,DODGE,nil',
    ]
    report = audit(logged([f"2/14 20:00:0{second}.000  {event}" for second, event in enumerate(events)]))
    assert report["garbled_lines"] == 0
    assert {key: value[:2] for key, value in counts(report["pets"][0]).items()} == {
        (0, "hit"): (1, 200),
        (0, "absorb"): (1, 0),
        (47468, "hit"): (1, 280),
        (47468, "dodge"): (1, 0),
    }


@pytest.mark.parametrize("zeros", [0, 101, 10_000])
@pytest.mark.parametrize("cut", range(52, 56))
def test_damage_at_the_start_spoils_no_other_line(tmp_path, zeros, cut):
    line = SWING.replace("Rex, [b]", "Волк").encode() + b"\n"
    (tmp_path / "log.txt").write_bytes(bytes(zeros) + line[:cut] + b"\n" + 3 * line)
    log = read_log(tmp_path / "log.txt")
    assert (log.pets[0].name, log.pets[0].damage, log.garbled) == ("Волк", 1200, 1)


@pytest.mark.parametrize(
    ("encoding", "ending"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", " \r\n\r\n"), ("utf-16-le", "\n"), ("utf-16-be", "\r\n")],
)
def test_one_pet_across_summonings(logged, encoding, ending):
    report = audit(logged(SAMPLE, encoding, ending))
    (pet,) = report["pets"]
    assert (pet["name"], report["garbled_lines"]) == ("Rex, [b]", 0)
    assert counts(pet) == {
        (0, "hit"): (1, 400, 400, 400),
        (0, "dodge"): (1, 0, 0, 0),
        (52472, "crit"): (1, 500, 500, 500),
    }


@pytest.mark.parametrize("block", ["", ",Pet-0,Player-1,99,100,0,0,0,-1,0,0,0,6265.07,246.45,0,5.2516,80"])
def test_wrath_classic_lines_across_midnight(logged, block):
    units = 'Pet-0-1-2-3-165189-0100864ED5,"Rex",0x1111,0x0,Creature-0-1-2-3-16011-00001,"Boss",0xa48,0x0'
    lines = [
        "2/14 23:59:58.661  COMBAT_LOG_VERSION,9,ADVANCED_LOG_ENABLED,1,BUILD_VERSION,3.4.1,PROJECT_ID,11",
        f"2/14 23:59:59.500  SWING_DAMAGE,{units}{block},139,386,-1,1,0,0,0,nil,1,nil",
        f"2/14 23:59:59.500  SWING_DAMAGE_LANDED,{units}{block},139,386,-1,1,0,0,0,nil,1,nil",
        f"2/15/2024 00:00:01.000-5  SWING_DAMAGE,{units}{block},300,386,-1,1,0,0,0,1,nil,nil",
    ]
    report = audit(logged(lines))
    assert counts(report["pets"][0]) == {(0, "glance"): (1, 139, 139, 139), (0, "crit"): (1, 300, 300, 300)}
    assert (report["pets"][0]["swing_interval_s"], report["garbled_lines"]) == (1.5, 0)


def test_every_cut_of_a_damage_line_is_counted_and_adds_nothing(logged):
    cuts = [line[:end] for line in SAMPLE[:2] for end in range(1, len(line))]
    log = read_log(logged([SWING, *cuts, "\0" * 200_000, SWING + SWING]))
    assert (log.pets[0].damage, log.first_garbled) == (400, [2, 3, 4, 5, 6])
    assert log.garbled == len(cuts) + 2


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "not a combat log"), (b"a,b\n" * 9, "not a combat log"), (b"PK\3\4", "unpack")]
)
def test_what_is_no_log(tmp_path, content, cause):
    (tmp_path / "log.txt").write_bytes(content)
    with pytest.raises(ScenarioError, match=f"log.txt: .*{cause}"):
        read_log(tmp_path / "log.txt")


def fought(fights, seed=99, **overrides):
    """Simulated fights of the `cat` preset, written as a 3.3.5a client would."""
    lines = []
    for fight in range(fights):
        events = petbalance.trace("cat", fight, seed=seed, overrides=overrides).events
        for event in events[events["name"].isin(["melee", "claw", "rake"])].itertuples():
            seconds = 400 * fight + event.time_s
            spell = {"melee": "", "claw": ',52472,"Claw",0x1', "rake": ',59886,"Rake",0x1'}[event.name]
            prefix = {"swing": "SWING", "cast": "SPELL", "tick": "SPELL_PERIODIC"}[event.event]
            crit, glance = ("1" if word in event.outcome else "nil" for word in ("crit", "glance"))
            blow = f"{event.damage:.0f},0,1,0,{41 * ('block' in event.outcome)},0,{crit},{glance},nil"
            suffix, tail = ("DAMAGE", blow) if event.damage else ("MISSED", event.outcome.upper())
            time = f"{seconds // 3600:02.0f}:{seconds // 60 % 60:02.0f}:{seconds % 60:06.3f}"
            lines.append(f"4/14 {time}  {prefix}_{suffix},{PET},{BOSS}{spell},{tail}")
    return lines


@pytest.fixture(autouse=True)
def fewer_fights(monkeypatch):
    monkeypatch.setattr(figures, "_EVENTS", 60_000)


@pytest.fixture
def compared(logged):
    return lambda lines: audit(logged(lines), "cat")["comparison"]


@pytest.mark.slow
def test_a_short_log_asks_for_as_many_swings_as_settle_it(compared):
    short = compared(fought(1)[:90])
    assert short["verdict"] == "too few swings"
    assert f"about {short['swings_needed']:,} are needed" in short["summary"]
    assert re.match(r"\w+ uses per minute needs that many. Next: ", short["findings"][0])
    fights = short["swings_needed"] / 157
    assert compared(fought(int(fights) + 1))["verdict"] == "consistent"
    assert compared(fought(int(fights / 2)))["verdict"] == "too few swings"


@pytest.mark.parametrize(
    ("setting", "figure"),
    [
        ("switches.happiness_scope=classic", ("claw", "hit_damage")),
        ("switches.focus_regeneration=classic", ("claw", "uses_per_minute")),
        ("pet.position=front", ("melee", "parry_share")),
    ],
)
@pytest.mark.slow
def test_the_switch_that_was_planted_is_found(compared, setting, figure):
    result = compared(fought(6, **dict([setting.split("=")])))
    check = next(each for each in result["checks"] if (each["attack"], each["figure"]) == figure)
    assert (result["verdict"], check["verdict"], result["explained_by"][0]) == ("off", "off", setting)


@pytest.mark.slow
def test_a_wrong_number_is_not_blamed_on_a_switch(compared):
    result = compared(fought(6, **{"tuning.rake.tick_ap_coefficient": 0.05}))
    ((key, value),) = (setting.split("=") for setting in result["explained_by"])
    assert (key, float(value)) == ("tuning.rake.tick_ap_coefficient", pytest.approx(0.05, rel=0.05))
    assert result["summary"].startswith(f"Off: 1 of {len(result['checks'])} figures.")


def test_a_setting_that_mends_one_figure_and_spoils_another_is_named(compared, monkeypatch):
    monkeypatch.setattr(suspects, "rule_changes", lambda setup: [])
    # Slower swings of the usual size, where a longer swing time would make them larger too.
    slowed = re.compile(r"00:(\d\d):(\S+)")

    def later(time):
        return "00:{:02.0f}:{:06.3f}".format(*divmod(1.2 * (60 * int(time[1]) + float(time[2])), 60))

    findings = compared([slowed.sub(later, line, count=1) for line in fought(1)])["findings"]
    assert any(re.match(r"pet.swing_s=2.4 gives Melee swing interval, but puts Melee hit", each) for each in findings)


def test_notes_name_what_the_scenario_gets_wrong(logged):
    lines = [
        *(
            f"4/14 11:52:00.000  SPELL_AURA_APPLIED,{BOSS},{PET},{buff},0x1,BUFF"
            for buff in ('47436,"Shout"', '20217,"Kings"')
        ),
        f'4/14 11:52:30.500  SPELL_DAMAGE,{PET},{BOSS},52471,"Claw",0x1,170,0,1,0,0,0,nil,nil,nil',
    ]
    notes = audit(logged(lines), "cat", overrides={"pet.buffs": ["improved_battle_shout"]})["comparison"]["notes"]
    assert "Claw (52471) is of another rank" in notes[0] and notes[1].endswith("lacks: Kings.")


@pytest.mark.slow
def test_false_alarms_on_stretches_of_the_models_own_fights(logged, monkeypatch):
    model = figures.simulated(load("cat"), Context())
    monkeypatch.setattr(log_check, "simulated", lambda setup, context: model)
    monkeypatch.setattr(log_check, "variants", lambda *arguments: [])
    monkeypatch.setattr(log_check, "_attacks_needed", lambda checks, model: {})
    lines = fought(30)
    trials = 60
    stretches = (lines[start : start + 130] for start in range(0, 137 * trials, 137))
    alarms = sum(audit(logged(each), "cat")["comparison"]["verdict"] == "off" for each in stretches)
    assert alarms <= trials * 0.05 + 2 * (trials * 0.05 * 0.95) ** 0.5


def test_each_figure_says_what_it_was_counted_from(cli, logged):
    out = cli("audit-log", logged(fought(1)), "cat")[1]
    nouns = {"Melee crit damage": "crits", "Melee miss share": "swings", "Claw crit share": "uses"}
    for figure, noun in (nouns | {"Melee swing interval": "gaps", "Claw uses per minute": "attacks"}).items():
        assert re.search(rf"{figure} +\d+ {noun} ", out)


@pytest.mark.slow
def test_the_command(logged, monkeypatch):
    monkeypatch.setattr(suspects, "rule_changes", lambda setup: [])
    path, runner = str(logged([*SAMPLE, SWING[:60]])), CliRunner()
    shown = runner.invoke(app, ["audit-log", path])
    assert "Rex, [b]" in shown.stdout and "1 cut or garbled line, at 6" in shown.stdout
    gated = runner.invoke(app, ["audit-log", path, "cat", "--json", "--check", "--target", "boss"])
    assert (gated.exit_code, json.loads(gated.stdout)["comparison"]["verdict"]) == (1, "off")
    assert "no pet that attacks like a Wolf" in str(runner.invoke(app, ["audit-log", path, "wolf"]).exception)
    assert "no damage by 'Fido'" in str(runner.invoke(app, ["audit-log", path, "--pet", "Fido"]).exception)


@pytest.mark.slow
def test_python_gives_what_the_command_prints(cli, logged, monkeypatch):
    monkeypatch.setattr(suspects, "rule_changes", lambda setup: [])
    path = logged(SAMPLE[:1])
    result = petbalance.audit_log(path, "cat", pet="rex, [b]", seed=3, overrides={"pet.level": 70})
    out = cli("audit-log", path, "cat", "--pet", "rex, [b]", "--seed", 3, "--set", "pet.level=70", "--json")[1]
    assert result.to_dict() == json.loads(out) and result.verdict == json.loads(out)["comparison"]["verdict"]
    assert petbalance.audit_log(path).verdict is None and "1 line, 1 pet" in repr(result)
    with pytest.raises(ScenarioError, match="no pet of a known family"):
        petbalance.audit_log(path, overrides={"pet.level": 70})


@pytest.mark.parametrize("unit", ["MB", "settings"])
def test_an_audit_reports_progress_and_can_be_cancelled(logged, monkeypatch, unit):
    monkeypatch.setattr("petbalance.scenarios.importers.logs.lines._LINES_PER_REPORT", 10)
    cancel = threading.Event()
    reports = []

    def on_progress(progress):
        reports.append(progress)
        if progress.unit == unit:
            cancel.set()

    job = plan(Request(log=logged([SWING.replace(",400,", ",9000,")] * 50), scenario="cat"), GAME)
    with pytest.raises(Cancelled):
        execute(job, Context(on_progress=on_progress, cancel=cancel))
    assert reports[-1].unit == unit and reports[-1].done < reports[-1].total
