"""How long the pages of `scant report` take to open in Chromium: `python benchmarks/report.py SOURCE...`.

A SOURCE may be a text, such as a novel. It needs Playwright, and `chromium` on PATH.
"""

import shutil
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

import scant

RUNS = 5
AFTER_NEXT_FRAME = """() => new Promise(done =>
    requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000))))"""


def opening(browser: Browser, page: Path) -> tuple[float, float]:
    """Seconds until the whole file is read and drawn: by the clock, and of work in the page's thread."""
    tab = browser.new_page(viewport={"width": 1280, "height": 800})
    session = tab.context.new_cdp_session(tab)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    tab.goto(page.as_uri(), timeout=0)
    seconds = tab.evaluate(AFTER_NEXT_FRAME)
    metrics = {one["name"]: one["value"] for one in session.send("Performance.getMetrics")["metrics"]}
    tab.close()
    return seconds, metrics["TaskDuration"]


def main(sources: list[str]) -> None:
    with sync_playwright() as driver, TemporaryDirectory() as folder:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = Path(folder, "page.html")
        print(f"Chromium {browser.version}\n\n| Input | Page | Opening | CPU |\n|---|--:|--:|--:|")
        for source in sources:
            scant.write_report(source, page)
            seconds, cpu = map(median, zip(*(opening(browser, page) for _ in range(RUNS)), strict=True))
            size = page.stat().st_size / 1e6
            print(f"| {Path(source).name} | {size:.1f} MB | {seconds:.2f} s | {cpu:.2f} s |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
