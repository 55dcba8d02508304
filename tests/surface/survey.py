"""Surveys what the installed petbalance offers to programs and scripts, through its public interface.

A survey maps a subject, such as a command, to the words that it offers, such as its flags.
"""

import contextlib
import inspect
import io
import json
import re
import shlex
import sys
from collections import defaultdict
from pathlib import Path
from unittest import mock

import pandas as pd
import pyarrow.parquet as pq
import typer

import petbalance
from petbalance.cli import main
from petbalance.cli.commands import app

REQUIRED = "required:"  # The one kind of word that a later release may lose, and may not gain.

PET = '0xF140000007000001,"Rex",0x1111'
BOSS = '0xF130005D9100007A,"Boss",0xa48'
GRID = {"extends": "cat", "sweep": {"keep_timelines": True, "grid": {"pet.family": ["cat", "wolf"]}}}
INPUT_FILES = {
    "grid.json": json.dumps(GRID),
    "patch.sql": "UPDATE pet_levelstats SET str = 331 WHERE level = 80;",
    "export.json": (Path(__file__).parents[1] / "importing" / "hunter.json").read_text("utf-8"),
    **{name: (Path(__file__).parents[1] / "importing" / name).read_text() for name in ("geared.json", "items.json")},
    "log.txt": "".join(
        f"4/14 11:52:{second}.000  SWING_DAMAGE,{PET},{BOSS},400,0,1,0,0,0,nil,nil,nil\n"
        f'4/14 11:52:{second}.500  SPELL_DAMAGE,{PET},{BOSS},52472,"Claw",0x1,500,0,1,0,0,0,1,nil,nil\n'
        for second in range(10, 30, 2)
    ),
}
SHORT = "--set fight.length_s=20"
# Each is run with --json, in this order. OUT is a folder of its own.
COMMAND_LINES = {
    "run": f"run cat --timelines 8 {SHORT} --out OUT",
    "run with a hunter": f"run hunter-bm --timelines 8 {SHORT} --out OUT",
    "rotation": f"rotation hunter/marksmanship --audit --timelines 2 {SHORT} --out OUT",
    "rotation matrix": "rotation --matrix mage/fire,priest/holy --timelines 2 --out OUT",
    "gate": "gate mage/fire --level 80 --out OUT",
    "arena": "arena felhunter-vs-cat --pet-worth --matches 4 --out OUT",
    "arena matrix": "arena --matrix 1v1 --matches 1 --out OUT",
    "explain": "explain cat claw",
    "trace": f"trace cat {SHORT} --out OUT",
    "pet": "pet cat",
    "list": "list",
    "families": f"families cat --timelines 32 {SHORT} --out OUT",
    "sheet": f"sheet cat --timelines 32 {SHORT} --out OUT",
    "rules": f"rules cat --timelines 32 {SHORT} --out OUT",
    "sweep dry run": "sweep grid.json --timelines 8 --dry-run",
    "sweep": "sweep grid.json --timelines 8 --out OUT",
    "report": "report sweep",
    "weights": f"weights cat --timelines 32 {SHORT} --out OUT",
    "sensitivity": "sensitivity cat --range target.armor=0:9000 --range owner.hit_pct=0:8 --samples 16"
    f" --timelines 32 {SHORT} --out OUT",
    "solve": "solve cat --knob claw.ap_coefficient --goal 170 --timelines 32 --out OUT",
    "talents": f"talents cat --set pet.level=28 --timelines 32 {SHORT} --out OUT",
    "compare": "compare cat --patch patch.sql --timelines 40 --out OUT",
    "baseline": "baseline cat --timelines 8 --out OUT",
    "import-wowsims": "import-wowsims export.json --set owner.ranged_attack_power=7000 --set owner.stamina=1800"
    " --set owner.hit_pct=8",
    "gear": "gear geared.json trinket1 2 --items items.json --timelines 32 --out OUT",
    "server": "server patch.sql",
    "audit-log": "audit-log log.txt cat",
    "check-claim": "check-claim cat '0 misses in 5'",
}
# The keys of these JSON objects are the names of spells and the like, which depend on the fight.
KEYED_BY_NAME = {"abilities", "owner_abilities", "auras", "talents", "unmodelled_talents", "ranks", "food_per_tick"}


def lost(recorded, current):
    """A line for each subject that offers less than it did, or demands more."""
    lines = []
    for subject, words in recorded.items():
        if subject not in current:
            lines.append(f"{subject} is gone")
            continue
        gone = [word for word in words if word not in current[subject] and not word.startswith(REQUIRED)]
        demanded = [word for word in current[subject] if word not in words and word.startswith(REQUIRED)]
        if gone:
            lines.append(f"{subject} has lost {' '.join(gone)}")
        if demanded:
            lines.append(f"{subject} has gained {' '.join(demanded)}")
    return lines


def json_of(command_line):
    printed = io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["petbalance", *shlex.split(command_line), "--json"]),
        contextlib.redirect_stdout(printed),
    ):
        try:
            main()
        except SystemExit as stop:
            assert stop.code in (0, 1), f"petbalance {command_line} exits with {stop.code}"
    return json.loads(printed.getvalue())


def commands():
    """Arguments by position, and flags with their defaults and whether they repeat or take no value."""
    found = {}
    for name, command in typer.main.get_command(app).commands.items():
        words = []
        for position, parameter in enumerate(command.params):
            is_option = parameter.param_type_name == "option"
            spellings = [*parameter.opts, *parameter.secondary_opts] if is_option else [f"argument_{position + 1}"]
            words += spellings
            if parameter.required:
                words.append(REQUIRED + spellings[0])
            elif getattr(parameter, "is_flag", False):
                words.append(f"{spellings[0]}:switch")
            elif parameter.multiple:
                words.append(f"{spellings[0]}:repeats")
            elif parameter.default is not None:
                words.append(f"{spellings[0]}={parameter.default}")
        found[name] = words
    return found


def parameters(function):
    """`1:name` may be given first by position, and `name` or `name=default` by keyword."""
    words = []
    for position, parameter in enumerate(inspect.signature(function).parameters.values(), start=1):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            words.append(parameter.kind.name.lower())
            continue
        if parameter.kind is not parameter.KEYWORD_ONLY:
            words.append(f"{position}:{parameter.name}")
        if parameter.kind is not parameter.POSITIONAL_ONLY:
            words.append(parameter.name)
        has_default = parameter.default is not parameter.empty
        words.append(f"{parameter.name}={parameter.default!r}" if has_default else REQUIRED + parameter.name)
    return words


def functions():
    found = {"petbalance": list(petbalance.__all__)}
    for name in petbalance.__all__:
        member = getattr(petbalance, name)
        if inspect.isfunction(member):
            found[f"{name}()"] = parameters(member)
        elif inspect.isclass(member) and issubclass(member, Exception):
            found[f"{name} is a"] = [base.__name__ for base in member.__mro__[1:]]
    return found


def any_spell(columns):
    return list(dict.fromkeys(re.sub(r"^damage\..+", "damage.*", str(column)) for column in columns))


def attributes(subject, value):
    """An object's public attributes, the parameters of its methods and the columns of its frames."""
    if isinstance(value, pd.DataFrame):
        return {subject: any_spell([*filter(None, value.index.names), *value.columns])}
    inherited = dir(tuple) if isinstance(value, tuple) else ()
    names = [name for name in dir(value) if not name.startswith("_") and name not in inherited]
    found = {subject: names}
    for name in names:
        member = getattr(value, name)
        if inspect.ismethod(member):
            found[f"{subject}.{name}()"] = parameters(member)
        elif isinstance(member, pd.DataFrame) or name == "provenance":
            found |= attributes(f"{subject}.{name}", member)
    return found


def write_input_files():
    for name, text in INPUT_FILES.items():
        Path(name).write_text(text, "utf-8")


def results():
    """What each public function returns. It writes into the working folder."""
    brief = {"timelines": 32, "overrides": {"fight.length_s": 20}}
    ranges = {"target.armor": (0, 9000), "owner.hit_pct": (0, 8)}
    write_input_files()
    returned = {
        "simulate": petbalance.simulate("hunter-bm", **brief),
        "trace": petbalance.trace("cat"),
        "explain": petbalance.explain("cat"),
        "sweep": petbalance.sweep(GRID, out="kept", **brief),
        "compare": petbalance.compare("cat", **brief),
        "arena": petbalance.arena("felhunter-vs-cat", matches=4, pet_worth=True),
        "arena matrix": petbalance.arena(matrix="1v1", matches=1),
        "rotation": petbalance.rotation("hunter/marksmanship", audit=True, **brief),
        "rotation matrix": petbalance.rotation(matrix="mage/fire", timelines=2),
        "gate": petbalance.gate("mage/fire", levels=[80]),
        "stat_weights": petbalance.stat_weights("cat", **brief),
        "sensitivity": petbalance.sensitivity("cat", ranges, samples=16, **brief),
        "solve": petbalance.solve("cat", {"claw.ap_coefficient": (0, 0.5)}, goal=170, timelines=32),
        "best_talents": petbalance.best_talents("cat", timelines=32, overrides={"pet.level": 28}),
        "families": petbalance.families("cat", **brief),
        "family_sheet": petbalance.family_sheet("cat", **brief),
        "estimate_sweep": petbalance.estimate_sweep(GRID, **brief),
        "baseline": petbalance.baseline("cat", **brief),
        "server": petbalance.server("patch.sql"),
        "import_wowsims": petbalance.import_wowsims("geared.json", items="items.json"),
        "audit_log": petbalance.audit_log("log.txt"),
        "check_claim": petbalance.check_claim("cat", "0 misses in 5"),
    }
    found = {}
    for subject, value in returned.items():
        found |= attributes(subject, value)
    return found


def json_fields(subject, value, found):
    """Adds the keys of each object in a JSON value to `found`."""
    if isinstance(value, list):
        for item in value:
            json_fields(f"{subject}[]", item, found)
    elif isinstance(value, dict):
        by_name = subject.rpartition(".")[2] in KEYED_BY_NAME
        for key, item in value.items():
            (word,) = any_spell(["*" if by_name else key])
            if word not in found[subject]:
                found[subject].append(word)
            json_fields(f"{subject}.{word}", item, found)


def type_name(arrow_type):
    """An Arrow type, without the widths that depend on the versions of pandas and PyArrow."""
    return str(arrow_type).replace("large_", "").replace("indices=int32", "indices=int8")


def parquet_columns(path):
    types = {any_spell([field.name])[0]: type_name(field.type) for field in pq.read_schema(path)}
    return [f"{name}:{kind}" for name, kind in types.items()]


def outputs():
    """Each command's JSON fields, its files (but hidden ones), and their columns. It writes into the working folder."""
    write_input_files()
    found = defaultdict(list)
    for subject, command_line in COMMAND_LINES.items():
        folder = Path(subject.replace(" ", "-"))
        with mock.patch("matplotlib.figure.Figure.savefig"):  # Only a chart's name matters here, and drawing is slow.
            json_fields(f"{subject} --json", json_of(command_line.replace("OUT", str(folder))), found)
        for path in sorted(path for path in folder.rglob("[!.]*") if path.is_file()):
            inner = path.relative_to(folder)
            name = f"{inner.parent}/*{path.suffix}" if inner.parent.name else path.name  # A sweep numbers its parts.
            if name not in found[f"{subject} --out"]:
                found[f"{subject} --out"].append(name)
            if path.suffix == ".parquet":
                found[f"{subject} --out {name}"] = parquet_columns(path)
    return dict(found)


def names():
    """The presets, families, abilities, auras, talents, effects, switches, specs and policy thresholds."""
    listed = json_of("list")
    return {topic: [row["name"] for row in rows] for topic, rows in listed.items() if topic != "tuning"}


SURVEYS = {survey.__name__: survey for survey in (commands, functions, results, outputs, names)}
