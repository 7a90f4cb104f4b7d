"""The editor in a real browser, with nothing but the mouse and the keyboard."""

import re
import textwrap

import pytest
from editing import links, outline, running
from stories import KITCHEN, PIER, TEXT, numbered_text, write_pair, write_segments

import scant
from scant.labels.origins import origins

_BOX = """([words]) => {
    const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const node = walker.currentNode, at = node.data.indexOf(words), range = new Range();
        if (at < 0 || !node.parentNode.matches(".run")) continue;
        range.setStart(node, at);
        range.setEnd(node, at + words.length);
        return range.getBoundingClientRect();
    }
}"""
_HOLD_NEXT_REQUEST = """() => {
    const send = fetch;
    window.fetch = (...request) => {
        window.fetch = send;
        return new Promise((answer) => (window.release = () => answer(send(...request))));
    };
}"""


class Annotator:
    """Counts each click, drag and key. Scrolling is free, as it is in brat."""

    def __init__(self, page, address, ann):
        self.page, self.ann, self.actions = page, ann, 0
        page.goto(address)
        page.get_by_role("link", name=ann.stem, exact=True).click()
        page.wait_for_selector(".current")

    def done(self):
        self.actions += 1
        self.page.wait_for_selector("#status:not(:has-text('…'))")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.done()

    def click(self, selector):
        self.page.click(selector)
        self.done()

    def gap(self, at):
        """Scroll until the sentence that starts there is set."""
        gap = self.page.locator(f'.sentence[data-at="{at}"] .gap')
        while not gap.count():
            self.page.evaluate(
                "() => new Promise(done => requestAnimationFrame(() => done(scrollBy(0, 400))))"
            )
        return gap

    def cut(self, at, **options):
        self.gap(at).click(**options)
        self.done()

    def swipe(self, first, last):
        start, end = (self.page.evaluate(_BOX, [word]) for word in (first, last))
        self.drag((start["left"] + 1, start["top"] + 8), (end["right"] - 1, end["top"] + 8))

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up()
        self.done()

    @property
    def saved(self):
        return next(iter(scant.read(self.ann)))

    @property
    def marks(self):
        saved = self.saved
        return [(one.type, one.quote(saved.text)) for one in saved.spans if one.type not in ("SDS", "ST")]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = write_pair(tmp_path_factory.mktemp("ana"))
    with running(folder, "--no-browser") as (_, address):
        yield folder, address


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(viewport={"width": 1440, "height": 900})


@pytest.fixture
def open_page(served, tab, request):
    """No script may fail, and nothing may be asked of another host."""
    folder, address = served
    name, faults = re.sub(r"\W", "_", request.node.name)[-30:], []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("request", lambda asked: asked.url.startswith(address) or faults.append(asked.url))

    def open_page(*lines, text=TEXT, **beside):
        write_pair(folder, *lines, name=name, text=text)
        for suffix, content in beside.items():
            (folder / f"{name}.{suffix}").write_bytes(content)
        return Annotator(tab, address, folder / f"{name}.ann")

    yield open_page
    assert faults == []


@pytest.mark.parametrize("source", ["sample", "novel"])
def test_a_chapter_with_ten_sdss_and_three_links_takes_thirteen_actions(open_page, request, tmp_path, source):
    if source == "novel":
        [book] = (request.getfixturevalue("shared_data") / "novels").glob("11_alice*")
        text = next(scant.init(tmp_path, book, "ana", chapters=True).path.glob("ana/*/04.txt")).read_text(
            "utf-8"
        )
    else:
        paragraphs = scant.read("sample")["side-b"].text.split("\n\n")
        text = "CHAPTER I\n\n" + "\n\n".join(textwrap.fill(one, 70) for one in paragraphs)
    layout = scant.Document("", text).layout
    prose = [
        start for (start, _), role in zip(layout.sentences, layout.roles, strict=True) if role == "prose"
    ]
    starts = prose[:: len(prose) // 10][:10]
    keys = {3: ["f"], 4: ["r", "Enter"], 8: ["a"]}
    ana = open_page(text=text)
    for number, at in enumerate(starts[1:], 2):
        ana.cut(at)
        ana.press(*keys.get(number, []))
    assert ana.actions == 13
    saved = ana.saved
    assert [one.start for one in saved.spans] == starts
    assert [len(scene.segments) for scene in saved.scenes] == [1, 2, 1, 1, 1, 1, 1, 1, 1]
    assert [one for one in links(saved) if "sequence" not in one] == ["s2 analepsis s3", "s6 concurrent s7"]
    assert len(saved.links) == 9 and scant.validate(ana.ann).problems == []


def test_everything_works_from_the_keyboard(open_page):
    ana = open_page(text=TEXT.replace("\n", "\n\n"))
    ana.press(
        "ArrowDown", "Enter", "t", "ArrowRight", "Enter", "p", "3", "ArrowDown", "Enter", ",", "End", "h"
    )
    assert outline(ana.saved) == ["s1 Orla..smoke.", "ST Later..harbour.", "s2 Fenwick..sang.", "s3 A..bait."]
    assert links(ana.saved) == ["s1 prolepsis s2", "s2 sequence s3"]
    assert ana.saved.spans[2].attributes == {"grade": 3}
    ana.press("Home", "w", "c", "=", *"Ann", "Enter", *["ArrowRight"] * 4, "Shift+ArrowRight", "m", "Escape")
    ana.press("ArrowRight", "v")
    assert ana.marks == [("Character", "Orla"), ("Time", "at dawn"), ("VDL", "The kitchen smelled of smoke.")]
    assert ana.saved.spans[1].name(None) == "Ann"
    ana.press("Delete", "Control+z", "Control+z", "Control+Shift+z", "Control+Enter", "Enter")
    assert len(ana.marks) == 3 and ana.saved.annotation.finished == {"segments", "links", "entities", "vdl"}
    ana.press("g")
    ana.page.get_by_role("heading", name="Where an SDS ends").wait_for()
    ana.press("g", "?")
    assert ana.page.is_visible("#keys") and not ana.page.is_visible("aside")


def test_two_characters_on_one_word_keep_their_own_names(open_page):
    def names():
        return [one.name(None) for one in ana.saved.annotation.select("Character")]

    ana = open_page(KITCHEN)
    ana.press("w", "c", "=", *"Ann", "Enter", "c", "=", *"Tom", "Enter")
    assert names() == ["Ann", "Tom"]
    ana.press("=", *"Eve", "Tab", "Tab", *"Stan", "Enter")
    assert (names(), outline(ana.saved)) == (["Eve", "Stan"], ["s1 Orla..smoke."])


def test_the_mouse_cuts_moves_and_marks_and_a_breach_shows_in_place(open_page):
    text = "🔥 <img src=x onerror=alert(1)> &amp; </main><script>x</script>.\r\n" + TEXT.replace("\n", "\r\n")
    ana = open_page(text=text)
    assert "<img src=x onerror=alert(1)> &amp; </main>" in ana.page.inner_text("main")
    assert ana.page.locator("main img, main script").count() == 0
    ana.cut(text.index("Later"))
    ana.gap(text.index("Later")).drag_to(ana.gap(text.index("Fenwick")))
    ana.done()
    assert outline(ana.saved)[1:] == ["s2 Fenwick..bait."]
    ana.cut(text.index("He had"), modifiers=["Shift"])
    ana.click("text=Flashback")
    assert (outline(ana.saved)[1:], links(ana.saved)) == (["s2 He..bait."], ["s1 analepsis s2"])
    ana.swipe("kettle", "kettle")
    ana.click("text=Non-scene N")
    assert outline(ana.saved)[1:] == ["s2 He..nets.", "s3 A..bait."]
    for words in ("itchen", "kitchen"), ("harbour", "harbour"):
        ana.swipe(*words)
        ana.click("text=Location L")
    assert ana.marks == [("Location", "kitchen"), ("Location", "harbour")]
    note, mark = ana.page.locator(".note"), ana.page.locator("main .Location").last
    assert (
        "second Location" in note.inner_text()
        and abs(note.bounding_box()["y"] - mark.bounding_box()["y"]) < 12
    )
    ana.click("main .Location >> nth=1")
    ana.click("#words >> text=Remove")
    assert (ana.marks, note.count()) == ([("Location", "kitchen")], 0)


def test_a_double_click_between_sentences_is_one_edit(open_page):
    ana = open_page(KITCHEN)
    ana.gap(TEXT.index("The kitchen")).dblclick()
    ana.done()
    assert outline(ana.saved) == ["s1 Orla..dawn.", "s2 The..smoke."]


def test_the_keys_are_shown_from_the_top_in_a_low_window(open_page, tab):
    ana, size = open_page(), tab.viewport_size
    tab.set_viewport_size({"width": 700, "height": 500})
    ana.press("?")
    top = tab.locator("#keys h2").bounding_box()["y"]
    tab.set_viewport_size(size)
    assert top > 0


def test_a_swipe_may_start_or_end_beside_the_words(open_page):
    def beside(words, edge, pixels):
        box = ana.page.evaluate(_BOX, [words])
        return box[edge] + pixels, box["top"] + 8

    ana = open_page(text="Orla woke. Fenwick slept on. Gulls cried.\n\nThe tide turned.\n\nIt was noon.")
    assert ana.page.inner_text(".label") == "Not marked yet"
    for start, end, key in (
        (beside("Fenwick", "left", -5), beside("Fenwick", "right", -1), "c"),
        (beside("slept", "left", 1), beside("Gulls", "left", -5), "v"),
        (beside("The", "left", -90), beside("tide", "right", -1), "l"),
        (beside("turned", "left", 1), beside("turned", "right", 600), "m"),
    ):
        ana.drag(start, end)
        ana.press(key, "Escape")
    marked = [("Character", "Fenwick"), ("VDL", "slept on."), ("Location", "The tide"), ("Time", "turned.")]
    assert ana.marks == marked and not ana.saved.scenes
    ana.page.dispatch_event("main", "keydown", {"key": "я", "code": "KeyZ", "ctrlKey": True})
    ana.done()
    assert ana.marks == marked[:-1]


def test_a_failed_save_is_said_plainly(open_page):
    ana = open_page(KITCHEN)
    ana.page.route("**/document*", lambda route: route.abort(), times=1)
    ana.cut(TEXT.index("Back"))
    assert "not saved" in ana.page.inner_text("#alarm") and ana.page.locator(".label.SDS").count() == 1
    ana.ann.write_text(PIER.replace("\t", " "))
    ana.cut(TEXT.index("Back"))
    assert "changed in another tab or by another program" in ana.page.inner_text("#alarm")
    assert ana.page.inner_text("#status") == "Not saved"
    ana.page.click("text=Reload")
    ana.page.wait_for_selector("#alarm:has-text('scant fix')")
    ana.cut(TEXT.index("Back"))
    assert ana.page.inner_text("#status") == "Read-only" and ana.ann.read_text() == PIER.replace("\t", " ")


@pytest.mark.parametrize(
    ("keys", "too_early"),
    [
        (["w", "c", "="], [*"Pat"]),
        (["3", "r"], ["Enter"]),
        (["3", "["], ["t"]),
        (["b", "ArrowDown", "ArrowDown", "Enter"], ["Delete", "n"]),
    ],
)
def test_keys_for_what_is_not_shown_yet_change_nothing(open_page, keys, too_early):
    ana = open_page(KITCHEN, PIER)
    ana.page.click(".label:has-text('Scene 2')")
    before = outline(ana.saved)
    ana.page.evaluate(_HOLD_NEXT_REQUEST)
    for key in keys + too_early:
        ana.page.keyboard.press(key)
    ana.gap(TEXT.index("He had")).click()
    ana.page.evaluate("release()")
    ana.done()
    assert outline(ana.saved) == before


def test_a_suggestion_asks_first_and_leads_to_the_least_certain_cut(open_page):
    ana = open_page(text=scant.read("sample")["the-memoirs-of-a-jonah"].text)
    ana.press("ArrowDown", "ArrowDown", "Enter")
    own = ana.ann.read_bytes()
    ana.press("b", "Enter", "Enter")
    assert ana.ann.read_bytes() == own
    ana.press("b", "Enter", "ArrowDown", "Enter")
    rated = [(one.attributes.get("confidence", 1), one.start) for one in ana.saved.spans]
    doubts = [start for confidence, start in sorted(rated) if confidence < 1]
    assert doubts
    for start in doubts[:3]:
        assert ana.page.get_attribute(".current", "data-at") == str(start)
        ana.press("y")
    assert sum(one.attributes.get("confidence", 1) < 1 for one in ana.saved.spans) == len(doubts[3:])
    assert origins(ana.saved.annotation)


def test_disputes_are_stepped_through_and_settled(open_page, tmp_path):
    write_segments(tmp_path / "ana", 40, (0, 9), (10, 39))
    write_segments(tmp_path / "ben", 40, (0, 19), (20, 29), (30, 39))
    scant.adjudicate(tmp_path, tmp_path / "merged")
    files = {suffix: (tmp_path / f"merged/ch1.{suffix}").read_bytes() for suffix in ("ann", "disputes")}
    judge = open_page(text=numbered_text(40), **files)
    judge.press("d", "d")
    assert re.search("2 of 3.*ana: no cut.*ben: cut before 'Step 20", judge.page.text_content("#review"))
    judge.click("[aria-label='Grade 2']")
    assert "2 of 3" in judge.page.text_content("#review")
    judge.page.dblclick("#review >> text=ben:", delay=300)
    judge.done()
    assert "2 of 2" in judge.page.text_content("#review")
    judge.press("0", "1")
    assert not judge.page.is_visible("#review") and scant.validate(judge.ann).problems == []
    assert [one.quote(judge.saved.text)[:7] for one in judge.saved.spans] == ["Step 0 ", "Step 10", "Step 20"]
