"""Opens every kind of HTML report in a real Chromium, wide and narrow.

To cover another kind, add a line to PAGES. Set PETBALANCE_SCREENSHOTS to a folder to keep pictures of them all.
"""

import base64
import json
import os
import select
import shutil
import subprocess
from importlib import resources
from pathlib import Path

import pytest

# Long, unbreakable and full of markup, as a user's name may be.
NAME = "<i id=injected>" + "W" * 90
CAT = {"name": NAME, "owner": {"ranged_attack_power": 5000}, "pet": {"family": "cat"}}
FILES = {
    "cat.json": json.dumps(CAT),
    "grid.json": json.dumps(CAT | {"sweep": {"grid": {"pet.family": ["cat", "wolf"], "target.armor": [0, 5e3, 1e4]}}}),
    "hunter.json": json.dumps({"name": NAME, "spec": "hunter/marksmanship"}),
    "patch.sql": f"UPDATE pet_levelstats SET str = 331 WHERE level = 80; UPDATE creature SET name = '{NAME}';",
}
WIDTHS = {"wide": 1280, "narrow": 360}

# Each kind of page: its template, and the command that writes it when given --out.
PAGES = {
    "run": ("findings.html", "run cat.json --timelines 300"),
    "families": ("findings.html", "families cat.json --timelines 50"),
    "rules": ("findings.html", "rules cat.json --timelines 50"),
    "compare": ("comparison.html", "compare cat.json --patch patch.sql --timelines 300"),
    "sweep": ("findings.html", "sweep grid.json --timelines 50"),
    "weights": ("findings.html", "weights cat.json --timelines 200"),
    "sensitivity": (
        "findings.html",
        "sensitivity cat.json --range target.armor=0:9000 --range owner.hit_pct=0:8 --samples 16 --timelines 32",
    ),
    "solve": ("findings.html", "solve cat.json --knob tuning.claw.ap_coefficient --goal 150 --timelines 200"),
    "talents": ("findings.html", "talents cat.json --set pet.level=28 --timelines 128"),
    "arena": ("findings.html", "arena felhunter-vs-cat --pet-worth --matches 20"),
    "matrix": ("findings.html", "arena --matrix 1v1 --matches 4"),
    "rotation": ("findings.html", "rotation hunter.json --audit --timelines 30"),
    "specs": ("findings.html", "rotation --matrix ready,druid/balance --timelines 2"),
    "gate": ("findings.html", "gate hunter.json --level 80"),
}

# Lists what is wrong with the page, with every folded part opened.
INSPECTION = """(() => {
  const all = selector => [...document.querySelectorAll(selector)];
  const width = document.documentElement.clientWidth, box = element => element.getBoundingClientRect();
  all('details').forEach(details => details.open = true);
  const scrolls = e => e && (getComputedStyle(e).overflowX == 'auto' || scrolls(e.parentElement));
  const checks = {
    'sticks out': all('body *').filter(e => box(e).right > width + 1 && !scrolls(e.parentElement)),
    'is a broken image': all('img').filter(e => !e.naturalWidth),
    'has no description': all('img').filter(e => !e.alt),
    'is too small to read': all('img').filter(e => box(e).width < 280),
    'is in tiny print': all('p, td, li').filter(e => parseFloat(getComputedStyle(e).fontSize) < 12),
    'is markup from a name': all('#injected'),
  };
  const problems = Object.entries(checks).flatMap(([problem, found]) => found.map(e => `${e.tagName} ${problem}`));
  if (document.documentElement.scrollWidth > width) problems.push('the page scrolls sideways');
  if (!document.title || !all('h1').length) problems.push('the page has no title');
  return {problems, width: innerWidth, figures: all('img, table').length};
})()"""

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--disable-sync --no-sandbox --no-proxy-server --remote-debugging-pipe"
)


class Browser:
    """Speaks the DevTools protocol over a pipe, so it needs no driver and opens no port."""

    def __init__(self, program, profile):
        offline = "--host-resolver-rules=MAP * ~NOTFOUND"
        on_its_descriptors = "sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"
        command = [*on_its_descriptors, program, *FLAGS.split(), offline, f"--user-data-dir={profile}"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread, self.events, self.session = b"", [], {}

    def attach(self):
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Log", "Network"):
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        self.process.stdin.write(
            json.dumps({"id": 1, "method": method, "params": params, **self.session}).encode() + b"\0"
        )
        while "id" not in (message := self.receive()):
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], 60)[0], "Chromium does not answer"
            chunk = self.process.stdout.read(1 << 20)
            assert chunk, "Chromium has stopped"
            self.unread += chunk
        message, _, self.unread = self.unread.partition(b"\0")
        return json.loads(message)

    def heard(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def inspect(self, page, width):
        self.call(
            "Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=width < 600
        )
        self.events.clear()
        self.call("Page.navigate", url=page.as_uri())
        while not self.heard("Page.loadEventFired"):
            self.events.append(self.receive())
        found = self.call("Runtime.evaluate", expression=INSPECTION, returnByValue=True)["result"]["value"]
        fetched = [event["request"]["url"] for event in self.heard("Network.requestWillBeSent")]
        found["problems"] += [f"it needs {url}" for url in fetched if url != page.as_uri() and url[:5] != "data:"]
        found["problems"] += [event["entry"]["text"] for event in self.heard("Log.entryAdded")]
        return found

    def screenshot(self):
        clip = self.call("Page.getLayoutMetrics")["cssContentSize"] | {"scale": 1}
        return base64.b64decode(self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)["data"])

    def close(self):
        self.process.stdin.close()  # Chromium leaves when its pipe closes.
        try:
            self.process.wait(10)
        finally:
            self.process.kill()
            self.process.stdout.close()


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = next(filter(None, map(shutil.which, ("google-chrome", "chromium", "chromium-browser", "chrome"))), None)
    if not program or os.name != "posix":
        pytest.skip("needs Chromium or Google Chrome on the PATH, on Linux or macOS")
    browser = Browser(program, tmp_path_factory.mktemp("profile"))
    try:
        browser.attach()
        yield browser
    finally:
        browser.close()


@pytest.mark.slow
@pytest.mark.parametrize("kind", PAGES)
def test_a_report_is_whole_and_fits_wide_and_narrow(browser, cli, kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    status, _, errors = cli(*PAGES[kind][1].split(), "--out", "out")
    assert status == 0, errors
    (page,) = (tmp_path / "out").glob("*.html")
    for size, width in WIDTHS.items():
        found = browser.inspect(page, width)
        if folder := os.environ.get("PETBALANCE_SCREENSHOTS"):
            Path(folder, f"{kind}-{size}.png").write_bytes(browser.screenshot())
        assert found["problems"] == [] and found["width"] == width and found["figures"], size


@pytest.mark.slow
def test_the_inspection_sees_a_bad_page(browser, tmp_path):
    page = tmp_path / "bad.html"
    page.write_text(f'<meta name=viewport content="width=device-width"><p>{NAME}</p><img src="absent.png">')
    problems = " ".join(browser.inspect(page, WIDTHS["narrow"])["problems"])
    for expected in ("sticks out", "broken image", "markup from a name", "sideways", "no title", "it needs"):
        assert expected in problems


@pytest.mark.slow
def test_every_kind_of_page_is_covered():
    templates = resources.files("petbalance.reports").joinpath("templates").iterdir()
    pages = {file.name for file in templates if 'extends "base.html"' in file.read_text("utf-8")}
    assert pages == {template for template, _ in PAGES.values()}
