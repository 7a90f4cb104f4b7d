"""Take the pictures of `scant report` for the README and docs/report.md, from stories of the sample corpus.

python tools/report_pictures.py [STORY]
"""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

import scant

PREDICTED, DISPUTED = "the-lodger-from-milwaukee", "the-weighing-chair"
DOCS = Path(__file__).parent.parent / "docs"
WIDTH, PROSE_HEIGHT = 1120, 303


def photograph(browser: Browser, source: Path | list[scant.Document], mark: str, out: Path) -> None:
    """The overview, and under it the text from the first `mark` on, without the lists between them."""
    with tempfile.TemporaryDirectory() as scratch:
        scant.write_report(source, report := Path(scratch, "report.html"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 1200}, device_scale_factor=1.5)
        page.goto(report.as_uri())
    earlier = f".passage:not(:has({mark}), .passage:has({mark}) ~ *)"
    hidden = f".bar, .sections, #trust, #key, .names, {earlier}"
    page.add_style_tag(content=f"{hidden} {{ display: none }} .alone .text {{ margin: 0 }}")
    height = page.locator(".text").bounding_box()["y"] + PROSE_HEIGHT
    page.screenshot(path=out, clip={"x": 0, "y": 0, "width": WIDTH, "height": height})


def main(story: str = PREDICTED) -> None:
    first, second = (scant.read("sample", annotator=name) for name in ("first", "second"))
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        plain = Path(scratch, f"{story}.txt")  # without its labels, so all that is shown is predicted
        plain.write_text(first[story].text, "utf-8")
        photograph(browser, plain, ".SDS", DOCS / "report.png")
        photograph(browser, [first[DISPUTED], second[DISPUTED]], ".query", DOCS / "disputes.png")


if __name__ == "__main__":
    main(*sys.argv[1:])
