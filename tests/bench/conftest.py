"""A real Chromium on a real workbench. Set PETBALANCE_SCREENSHOTS to a folder to keep pictures of the views."""

import json
import os
import shutil

import pytest

import petbalance

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
# As a user's name may be.
NAME = "<img src=x id=injected> $$x$$"
SCENARIO = {
    "timelines": 1024,
    "fight": {"length_s": 60},
    "owner": {"ranged_attack_power": 5000},
    "pet": {"family": "cat", "name": NAME, "buffs": [NAME]},
    "auras": {NAME: {"damage_pct": 5}},
}
SWEEP = {
    "extends": "cat",
    "sweep": {"timelines": 64, "grid": {"pet.family": ["cat", "wolf"], "pet.level": [60, 70, 80]}},
}


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if CHROMIUM is None:
        pytest.skip("needs Chromium")
    api.expect.set_options(timeout=60_000)
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    (folder / "mine.json").write_text(json.dumps(SCENARIO))
    petbalance.sweep(SWEEP, folder / "sweep", report=False)
    return folder


@pytest.fixture(scope="module")
def workbench(folder):
    with petbalance.workbench(folder / "mine.json", sweeps=folder / "sweep") as workbench:
        yield workbench


@pytest.fixture
def open_page(browser, workbench):
    """Opens tabs, and at the end checks that none had an error or asked another host for anything."""
    context = browser.new_context(viewport={"width": 1400, "height": 1000})
    faults = []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda request: request.url.startswith(workbench.url) or faults.append(request.url))

    def open_page():
        page = context.new_page()
        page.goto(workbench.url)
        return page

    yield open_page
    context.close()
    assert not [fault for fault in faults if not str(fault).startswith(("data:", "blob:"))]


@pytest.fixture
def keep_picture():
    def keep(page, name):
        if folder := os.environ.get("PETBALANCE_SCREENSHOTS"):
            page.wait_for_timeout(300)
            page.screenshot(path=f"{folder}/{name}.png", full_page=True)

    return keep
