"""How soon the workbench redraws after an edit, in a real Chromium, and whether its memory grows.

python benchmarks/workbench.py [--scenario bm-raid] [--edits 500]

It needs the extra `workbench`, Playwright, and Chromium on the PATH. Times are wall times, so use a quiet machine.
"""

import argparse
import gc
import shutil
import statistics
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

import petbalance

KEY = "claw.coefficients"
TIMED_EDITS = 9

# Types a value, and gives the milliseconds until the frame after each named chart has new data.
EDIT = """async ([field, value, charts]) => {
    const started = performance.now()
    const redrawn = charts.map(name => new Promise(resolve => {
        const changes = Bokeh.documents[0].get_model_by_name(name).properties.data.change
        const heard = () => {
            changes.disconnect(heard)
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - started)))
        }
        changes.connect(heard)
    }))
    field.value = value
    field.dispatchEvent(new Event("change"))
    return Promise.all(redrawn)
}"""


def edit(page: Page, factor: float, *charts: str) -> list[float]:
    field = page.get_by_label(KEY, exact=True).element_handle()
    return page.evaluate(EDIT, [field, f"*{factor:.4f}", charts])


def settle(page: Page) -> None:
    expect(page.locator(".status")).to_contain_text("Up to date", timeout=120_000)


def memory_mb(page: Page) -> tuple[float, float]:
    """This process's resident memory, which holds the server, and the page's heap."""
    gc.collect()
    page.request_gc()
    resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
    return resident_pages * 4096 / 1e6, page.evaluate("performance.memory.usedJSHeapSize") / 1e6


def report_delays(page: Page) -> None:
    delays_ms = []
    for number in range(1, TIMED_EDITS + 1):
        delays_ms.append(edit(page, 1 + number / 20, "distribution", "families"))
        settle(page)
    for chart, each in zip(("distribution", "32 families"), zip(*delays_ms, strict=True), strict=True):
        print(f"{chart}: {statistics.median(each):.0f} ms after an edit, and at worst {max(each):.0f}")


def report_memory(page: Page, edits: int) -> None:
    """Each edit waits for its distribution, and so cancels the rest of the one before."""
    for number in range(edits + 1):
        edit(page, 0.5 + number / 1000, "distribution")
        if number % max(edits // 5, 1) == 0:
            settle(page)
            print("after {} edits: the server has {:.0f} MB, and the page {:.0f} MB".format(number, *memory_mb(page)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenario", default="bm-raid", help="its pet must have Claw")
    parser.add_argument("--edits", type=int, default=500)
    options = parser.parse_args()
    with petbalance.workbench(options.scenario) as workbench, sync_playwright() as playwright:
        flags = ["--disable-gpu", "--enable-precise-memory-info"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        page.goto(workbench.url)
        settle(page)
        report_delays(page)
        report_memory(page, options.edits)


if __name__ == "__main__":
    main()
