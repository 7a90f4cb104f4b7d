"""Take the picture in docs/editor.md, from a story of the sample corpus with its own labels.

python tools/editor_picture.py
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import scant

STORY, SCENE = "the-frost-and-her-pot", "Scene 4"

with tempfile.TemporaryDirectory() as scratch, sync_playwright() as driver:
    folder = Path(scratch, "ana")
    scant.export(scant.read("sample", annotator="first")[STORY], folder, format="brat")
    call = [sys.executable, "-m", "scant", "annotate", folder, "--no-browser"]
    with subprocess.Popen(call, stdout=subprocess.PIPE, text=True) as server:
        try:
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1200, "height": 760})
            page.goto(f"{server.stdout.readline().strip()}edit?id={STORY}")
            label = page.locator(".label", has_text=SCENE).first
            label.click()
            label.evaluate("label => scrollBy(0, label.getBoundingClientRect().top - 183)")
            page.mouse.move(0, 400)
            page.screenshot(path=Path(__file__).parent.parent / "docs" / "editor.png")
        finally:
            server.terminate()
