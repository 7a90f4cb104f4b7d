"""How long the editor takes on a whole novel as one document, in Chromium, from the key to the next frame.

python benchmarks/editor.py NOVEL

The novel is measured twice: with nothing marked, and with every layer that `scant analyze` finds.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

import scant

_WATCH = """
const afterFrame = (note) => requestAnimationFrame(() => setTimeout(note));
window.times = [];
let pressed;
addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
addEventListener("edited", () => afterFrame(() => times.push(performance.now() - pressed)));
addEventListener("moved", () => afterFrame(() => (window.opened ??= performance.now())));
"""
_EDITS = {"Cut": ["Enter"], "Move": ["."], "Flashback": ["f"], "Mark": ["w", "m"], "Undo": ["Control+z"]}


def cpu_clock(server, page):
    """Gives the CPU milliseconds of the server and of the page's main thread, which a busy machine spares."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")

    def read():
        metrics = {one["name"]: one["value"] for one in session.send("Performance.getMetrics")["metrics"]}
        return 1000 * (sum(server.cpu_times()[:2]) + metrics["ThreadTime"])

    return read


def measure(browser, folder):
    call = [sys.executable, "-m", "scant", "annotate", folder, "--no-browser"]
    with psutil.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.add_init_script(_WATCH)
            page.goto(address)
            clock = cpu_clock(server, page)
            used = clock()
            page.click("td a")
            opened = page.wait_for_function("() => window.opened").json_value()
            yield "Open", [opened], clock() - used
            yield from edit(page, clock)
        finally:
            server.terminate()


def edit(page, clock, rounds=15):
    times, used = {name: [] for name in _EDITS}, dict.fromkeys(_EDITS, 0)
    for _ in range(rounds):
        for key in ["Escape", *["ArrowDown"] * 9, "ArrowRight"]:
            page.keyboard.press(key)
        for name, keys in _EDITS.items():
            for key in keys:
                page.wait_for_timeout(100)
                started = clock()
                page.keyboard.press(key)
            page.wait_for_selector("#status:text-is('Saved')")
            page.wait_for_timeout(100)
            if taken := page.evaluate("times.pop()"):  # an edit may be refused at that place
                times[name].append(taken)
                used[name] += clock() - started
    return [(name, taken, used[name] / len(taken)) for name, taken in times.items() if taken]


if __name__ == "__main__":
    print("| Marked | Step | Median ms | Slowest ms | Mean CPU ms |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        folder = scant.init(scratch, sys.argv[1], "ana").path / "ana"
        [empty] = scant.read(folder)
        for document in empty, scant.analyze(empty.text).document:
            Path(folder, f"{empty.id}.ann").write_bytes(document.standoff.encode())
            marked = f"{len(document.spans):,} spans in {len(document.text.split()):,} words"
            for step, times, cpu in measure(browser, folder):
                print(
                    f"| {marked} | {step} | {statistics.median(times):.0f} | {max(times):.0f} | {cpu:.0f} |"
                )
