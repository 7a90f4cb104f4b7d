"""Run the real brat server that SCANT_BRAT names, and work in it through its API or as a person would."""

import json
import os
import re
import subprocess
import time
from contextlib import contextmanager
from http.cookiejar import CookieJar
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

needs_brat = pytest.mark.skipif(
    not os.environ.get("SCANT_BRAT"), reason="no brat server; set SCANT_BRAT to its executable"
)

_EDGE_OF_WORD = """(chunk, [word, end]) => {
    chunk.scrollIntoView({block: 'center'});
    const letter = chunk.getExtentOfChar(chunk.textContent.indexOf(word) + (end ? word.length - 1 : 0));
    const x = letter.x + letter.width * (end ? 0.8 : 0.2), y = letter.y + letter.height / 2;
    const point = new DOMPoint(x, y).matrixTransform(chunk.getScreenCTM());
    return [point.x, point.y];
}"""


@contextmanager
def serving(data, work):
    settings = {"HOST": "127.0.0.1", "DATA_DIR": data, "WORK_DIR": work, "USER": "ana", "PASSWORD": "test"}
    environment = os.environ | {f"BRAT_{name}": str(value) for name, value in settings.items()}
    log = work / "output"
    command = [os.path.abspath(os.environ["SCANT_BRAT"]), "0"]  # any free port
    with log.open("w") as output:
        server = subprocess.Popen(command, env=environment, cwd=work, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 60
        while not (address := re.search(r"Serving brat at (http://127\.0\.0\.1:\d+)\n", log.read_text())):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        client = Brat(address[1], data)
        client.call("login", user="ana", password="test")
        yield client
    finally:
        server.terminate()
        server.wait()


class Brat:
    def __init__(self, address, data):
        self.address, self.data = address, data
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))

    def collection(self, folder):
        return "/" + "".join(f"{part}/" for part in folder.relative_to(self.data).parts)

    def call(self, action, folder=None, **arguments):
        if folder:
            arguments["collection"] = self.collection(folder)
        form = urlencode({"action": action, "protocol": 1, **arguments}).encode()
        with self.opener.open(f"{self.address}/ajax.cgi", form, timeout=60) as response:
            reply = json.load(response)
        assert "exception" not in reply, reply
        return reply

    def mark(self, folder, kind, start, end, document="ch1", **moved):
        """Swipe over a stretch of text or, given an id, move that span there."""
        offsets = json.dumps([[start, end]])
        reply = self.call("createSpan", folder, document=document, type=kind, offsets=offsets, **moved)
        return reply["edited"][0][0]

    def load(self, folder, document="ch1"):
        """The spans that brat shows, and all that it complains of."""
        reply = self.call("getDocument", folder, document=document)
        issues = [comment for comment in reply["comments"] if comment[1].startswith("Annotation")]
        return reply["entities"], reply["messages"] + issues


class Tab:
    """brat's own client, on one document, with nothing but the mouse and the keyboard."""

    def __init__(self, browser, brat, folder, document="ch1"):
        self.page = browser.new_page(viewport={"width": 1440, "height": 900})
        self.page.on("dialog", lambda question: question.accept())  # "Are you sure?"
        form = {"action": "login", "user": "ana", "password": "test", "protocol": 1}
        self.page.request.post(f"{brat.address}/ajax.cgi", form=form)
        self.page.mouse.move(700, 450)  # at the top it would pull down the menu
        self.page.goto(f"{brat.address}/index.xhtml#{brat.collection(folder)}{document}")
        self._wait()

    def _wait(self):
        self.page.wait_for_selector("[data-chunk-id]")
        self.page.wait_for_function(
            "!jQuery.active && !jQuery.timers.length && !jQuery('.ui-widget-overlay').length"
        )

    @contextmanager
    def saving(self):
        self.page.evaluate("document.querySelector('[data-chunk-id]').classList.add('stale')")
        yield
        self.page.wait_for_selector(".stale", state="detached")
        self._wait()

    def reload(self):
        self.page.reload()
        self._wait()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def save(self, *keys):
        with self.saving():
            self.press(*keys)

    def _go_to(self, element):
        box = element.evaluate("it => (it.scrollIntoView({block: 'center'}), it.getBoundingClientRect())")
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)

    def _go_to_word(self, word, end):
        chunk = self.page.locator("tspan[data-chunk-id]").filter(has_text=word).first
        self.page.mouse.move(*chunk.evaluate(_EDGE_OF_WORD, [word, end]), steps=3)

    def swipe(self, first, last):
        self._go_to_word(first, end=False)
        self.page.mouse.down()
        self._go_to_word(first, end=True)  # the selection must have begun before the page scrolls
        self._go_to_word(last, end=True)
        self.page.mouse.up()

    def _label(self, span, fragment=0):
        return self.page.locator(f"rect[data-span-id={span}]").nth(fragment)

    def drag(self, source, target):
        self._go_to(self._label(source))
        self.page.mouse.down()
        self._go_to(self._label(target))
        self.page.mouse.up()

    def open(self, span, fragment=0):
        self._double_click(self._label(span, fragment))

    def open_line(self, number):
        self._double_click(self.page.locator(f"text[data-sent='{number}']"))

    def open_link(self, source, target):
        self._double_click(
            self.page.locator(f"text[data-arc-origin={source}][data-arc-target={target}]").first
        )

    def _double_click(self, element):
        self._go_to(element)
        for count in (1, 2):
            self.page.mouse.down(click_count=count)
            self.page.mouse.up(click_count=count)


_LOAD = """
import json, sys
from importlib.util import find_spec
sys.path.insert(0, find_spec("brat").submodule_search_locations[0] + "/server/src")
sys.modules["common"] = None  # without the server around it, the parser collects its messages
from annotation import TextAnnotations
for line in sys.stdin:
    text, standoff = json.loads(line)
    try:
        loaded = TextAnnotations(text=text, source=standoff)
        said = [one for one in loaded.get_messages().errors if not one.startswith("ID sent:")]
        print(json.dumps(said + loaded.failed_lines))
    except Exception as error:
        print(json.dumps([type(error).__name__]))
"""


def complaints_of_brats_parser(pairs):
    """For each text and `.ann`, what keeps brat from loading all of it."""
    python = os.path.join(os.path.dirname(os.environ["SCANT_BRAT"]), "python")
    given = "".join(json.dumps(pair) + "\n" for pair in pairs)
    run = subprocess.run([python, "-c", _LOAD], input=given, text=True, capture_output=True, check=True)
    return list(map(json.loads, run.stdout.splitlines()))
