"""Records a release's surface, which every later version is then tested against.

Run it with the Python in which the release is installed: `python tests/surface/record.py`.
"""

import contextlib
import json
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from surface import keys, survey

import petbalance

RELEASES = Path(__file__).resolve().with_name("releases")


def taken_afresh(take):
    """Takes a survey in an empty folder, and with no item table that the user or another survey has given."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        os.environ["XDG_DATA_HOME"] = scratch
        return take()


def main():
    folder = RELEASES / petbalance.__version__
    if folder.exists():
        sys.exit(f"{folder} is recorded already, and a release's record never changes. Raise the version first.")
    surveys = [*survey.SURVEYS.values(), keys.scenario_keys, keys.tuning_keys, keys.acting_keys]
    records = {take.__name__: taken_afresh(take) for take in surveys}
    folder.mkdir(parents=True)
    for name, record in records.items():
        lines = [f"{json.dumps(subject)}: {json.dumps(words)}" for subject, words in record.items()]
        (folder / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    main()
