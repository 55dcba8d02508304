"""Ctrl-C and a closed pipe end a command quietly, whatever it is doing."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")]

# The command, in the middle of writing a file, doing something that would outlast the test.
SCRIPT = """
import hashlib, pathlib, signal, threading, time
from petbalance import cli
from petbalance.cli import commands
from petbalance.reports.common import files

def ready():
    print("ready", flush=True)

def sleeps():
    ready()
    time.sleep(600)

def deaf():  # As when compiling: one long call into C.
    threading.Timer(0.1, ready).start()
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)

def swallows():
    try:
        sleeps()
    except KeyboardInterrupt:
        time.sleep(600)

def converts():  # As an extension module does while it is imported.
    try:
        sleeps()
    except KeyboardInterrupt as error:
        raise ImportError from error

def in_finalizer():
    type("Slow", (), {"__del__": lambda _: sleeps()})()
    time.sleep(600)

def app(**_):
    with files.atomic(pathlib.Path("result")):
        WORK()

signal.signal(signal.SIGINT, signal.default_int_handler)
commands.app = app
cli.main()
"""


@pytest.mark.parametrize("work", ["sleeps", "deaf", "swallows", "converts", "in_finalizer"])
def test_ctrl_c_leaves_no_traceback_and_no_draft(tmp_path, work):
    command = [sys.executable, "-c", SCRIPT.replace("WORK", work)]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"ready\n" and len(list(tmp_path.glob(".*.tmp"))) == 1
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert (process.returncode, errors, os.listdir(tmp_path)) == (130, b"", [])


def test_a_closed_pipe_costs_neither_the_files_nor_the_status(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = "compare", "cat", "--set", "pet.level=70", "--timelines", "30", "--fail-on", "lower", "--out", tmp_path
    bare = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "MPLBACKEND": "TkAgg"}
    bare.pop("DISPLAY", None)
    command = [sys.executable, "-m", "petbalance", *arguments]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, env=bare, text=True, timeout=300)
    os.close(writer)
    assert done.returncode == 1 and done.stderr.endswith("Failed on: lower\n")
    assert (tmp_path / "report.html").exists()
