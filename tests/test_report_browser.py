"""The page of `scant report` in Chromium, with scripts switched off."""

import random
import re
import time
from dataclasses import replace

import pytest
from stories import GULL, KETTLE, KITCHEN, PIER, WALK, span, write_pair

import scant

expect = pytest.importorskip("playwright.sync_api").expect

ATTACK = "<script>document.title='run'</script><img src=x onerror=alert(1)>"
LONG_NAME = "6053_evelina_or_the_history_of_a_young_ladys_entrance_into_the_world_in_three_volumes"
PHONE, DESKTOP, A4 = (360, 740), (1280, 720), (680, 980)
CAST = "Orla", "Fenwick", "Ines", "Pal", "Marie", "Piet", "Dov", "Cleo", "Nan"
VIEW = "A red sail stood over the grey water, and white gulls sat in a row on the black rail"


def novel(annotator="ann", shift=0):
    """24 chapters of a summary and three scenes. Scene 40 is a flashback, and scene 50 is all description."""
    chance, text, spans, arcs = random.Random(0), "", [], []

    def add(words, kind=None, **attributes):
        nonlocal text
        if kind:
            spans.append(
                scant.Span(f"T{len(spans)}", kind, ((len(text), len(text) + len(words)),), attributes)
            )
        text += words

    for scene in range(1, 73):
        if scene % 3 == 1:
            add(f"Chapter {scene // 3 + 1}\n\nThe weeks went by, and nobody thought of the boats.\n\n")
        start = len(text)
        add(f"Scene number {scene} began. ")
        for name in "Orla", CAST[1 + scene % 8]:
            add(name, "Character", name=name)
            add(" came in. ")
        add("It was in the ")
        add(f"shed {scene}", "Location")
        add(" at ")
        add("dusk", "Time")
        add(". ")
        for _ in range(3 if scene == 50 else 1):
            add(VIEW, "VDL")
            add(". ")
        for number in range(chance.randint(4, 30)):
            add(
                "They spoke of it again and again. " * chance.randint(1, 9)
                + f"So ended {scene}/{number}.\n\n"
            )
        late = shift and len(f"Scene number {scene} began. ")
        spans.append(scant.Span(f"T{scene}000", "SDS", ((start + late, len(text) - 2),)))
    arcs.append(scant.Relation("R1", "analepsis", "T39000", "T40000"))
    return scant.Document(LONG_NAME, text, scant.Annotation.of(spans, arcs), annotator)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    names = "Wolfeschlegelstein", "Featherstonehaugh"
    sources = {"novel": novel(), "disputed": [novel(names[0]), novel(names[1], shift=1)], "sample": "sample"}
    for name, source in sources.items():
        scant.write_report(source, folder / f"{name}.html")
    return {name: folder / f"{name}.html" for name in sources}


@pytest.fixture
def visit(browser, pages, tmp_path):
    """Open one of `pages`, or the report on a source."""
    context = browser.new_context(java_script_enabled=False)

    def open_page(source, size=DESKTOP, **options):
        path = pages[source] if isinstance(source, str) else tmp_path / "report.html"
        if not isinstance(source, str):
            scant.write_report(source, path, **options)
        tab = context.new_page()
        tab.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        tab.on("request", lambda request: requests.append(request.url))
        tab.on("console", lambda message: complaints.append(message.text))
        tab.goto(path.as_uri(), timeout=0)
        return tab

    requests, complaints = [], []
    yield open_page
    context.close()
    assert complaints == [] and all(re.match(r"file:.*\.html", url) for url in requests)


def settled(tab, measure):
    """A measure of the page, once drawing another frame no longer changes it."""
    seen, deadline = [], time.monotonic() + 60
    while (len(seen) < 3 or len(set(map(str, seen[-3:]))) > 1) and time.monotonic() < deadline:
        tab.screenshot(clip={"x": 0, "y": 0, "width": 1, "height": 1})
        seen.append(measure())
    return seen[-1]


def assert_it_landed(tab, words):
    """The target stands just under the bar and the chapter's name."""
    target = tab.locator(":target")
    expect(target).to_contain_text(words)
    assert 70 <= settled(tab, target.bounding_box)["y"] <= 200


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_the_first_screen_has_the_whole_book_and_each_mark_leads_to_its_passage(visit, size):
    tab = visit("novel", size)
    assert tab.evaluate("document.documentElement.scrollWidth") == size[0]
    expect(tab.locator(".overview")).to_be_in_viewport(ratio=1)
    expect(tab.locator(".overview")).to_contain_text("visually descriptive language (VDL): words that say")
    marks = {".chapters a": 24, ".track .SDS": 72, ".track .non-scene": 24, ".bars a": 96, ".character": 8}
    assert {selector: tab.locator(selector).count() for selector in marks} == marks
    fenwick = tab.locator(".character", has_text="Fenwick").locator("a")
    for mark, words in [
        (tab.locator(".chapters a").nth(19), "Chapter 20"),
        (tab.locator(".track .SDS").nth(60), "Scene number 61 "),
        (tab.locator(".pins .analepsis"), "Scene number 40 "),
        (tab.locator(".bars a").nth(6), "Scene number 5 "),
        (fenwick.nth(1), "Scene number 16 "),
    ]:
        mark.click()
        assert_it_landed(tab, words)
    expect(tab.locator(".running", has_text="Chapter 6")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize(
    ("size", "expected"), [(PHONE, ["Nets"]), (DESKTOP, ["Nets", "The Pier at Low Water"])]
)
def test_the_overview_has_a_chapters_title_whole_or_not_at_all(visit, size, expected):
    titles = "Nets", "The Pier at Low Water", "In Which Orla Lights the Stove and Fenwick Waits for the Boats"
    text = "".join(f"Chapter {n}. {title}\n\n{f'{VIEW}. ' * 20}\n\n" for n, title in enumerate(titles, 1))
    spans = visit(scant.Document("a", text), size).locator(".chapters span")
    is_shown = "one => one.offsetTop < one.parentNode.clientHeight"
    assert [one.text_content() for one in spans.all() if one.evaluate(is_shown)] == expected


def test_the_lists_name_the_cast_their_meetings_the_visual_passages_and_the_scenes(visit):
    tab = visit("novel")
    expect(tab.locator("#t1-cast summary", has_text="Orla")).to_contain_text("72 scenes")
    first_column = tab.locator(".matrix tbody tr > :nth-child(2)").all_text_contents()
    assert first_column == ["9"] * 8 and set(tab.locator(".matrix tbody td").all_text_contents()) == {
        "9",
        "·",
    }
    expect(tab.locator("#t1-c14 li").first).to_contain_text("Flashback Orla, Fenwick shed 40 · dusk")
    ines = tab.locator("#t1-cast .presence", has_text="Ines")
    ines.locator("summary").click()
    assert [words.split()[0] for words in ines.locator("a").all_inner_texts()] == [*map(str, range(1, 72, 8))]
    tab.get_by_role("link", name="Chapter 17 · Scene 50").click()
    assert_it_landed(tab, f"{VIEW}. {VIEW}")
    tab.locator(".running").get_by_role("link", name="Chapter 17").click()
    assert_it_landed(tab, "shed 50")


def test_the_list_of_scenes_is_a_few_keys_away(visit):
    tab = visit("novel")
    for key in "Tab", "Tab", "Tab", "Tab", "Enter", "Tab", "Tab", "Tab", "Tab", "Enter":
        tab.keyboard.press(key)
    assert_it_landed(tab, "Scene number 1 ")
    assert tab.locator(".overview a:not([tabindex='-1'])").count() == 0


FIRST_IN_VIEW = """[...document.querySelectorAll('.prose p')].findIndex(one =>
    one.checkVisibility({contentVisibilityAuto: true}) && one.getBoundingClientRect().top > 0)"""


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_a_reload_keeps_the_readers_place(visit, size):
    tab = visit("novel", size)
    tab.locator(".chapters a").nth(13).click()
    for _ in range(2):  # on into chapters that the link did not lay out
        tab.evaluate("scrollBy(0, 9000)")
        paragraph = tab.locator(".prose p").nth(settled(tab, lambda: tab.evaluate(FIRST_IN_VIEW)))
    before = paragraph.bounding_box()["y"]
    tab.reload()
    assert settled(tab, paragraph.bounding_box)["y"] == pytest.approx(before, abs=3)


COVERED = """signs => signs.filter(sign => {
    sign.scrollIntoView({block: 'center'});
    const {x, y, width, height} = sign.getBoundingClientRect();
    return [.25, .5, .75].some(part => document.elementFromPoint(x + part * width, y + height / 2) != sign)
}).length"""


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_no_sign_covers_another_and_no_name_breaks(visit, size):
    few = [replace(one, annotation=scant.Annotation.of(one.spans[:120])) for one in (novel(), novel("bo", 1))]
    for tab in visit(few, size), visit("disputed", size):
        signs = tab.locator(".pins a")
        assert signs.count() > 15 and signs.evaluate_all(COVERED) == 0
    for name in tab.locator("b.who").all():
        assert name.evaluate("name => name.scrollWidth <= name.clientWidth && name.clientHeight < 20")
    assert tab.evaluate("document.documentElement.scrollWidth") == size[0]


def test_disputes_lead_on_to_the_next_and_back_to_where_the_reader_was(visit):
    tab = visit("disputed")
    tab.locator(".pins .dispute").nth(49).click()
    assert_it_landed(tab, "50. ")
    tab.locator(":target").get_by_role("link", name="Next dispute").click()
    assert_it_landed(tab, "51. ")
    tab.locator(":target").get_by_role("link", name="the list").click()
    expect(tab.locator(".disputes li").nth(50)).to_be_in_viewport()
    tab.locator(":target a").click()
    tab.locator(":target").get_by_role("link", name="the timeline").click()
    expect(tab.locator(":target")).to_have_attribute("title", re.compile("^51. "))
    expect(tab.locator(":target")).to_be_in_viewport()


def test_on_a_corpus_the_next_dispute_may_be_in_another_text(visit):
    tab = visit("sample", PHONE)
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE[0]
    notes = tab.locator(".query").evaluate_all("notes => notes.map(one => '#' + one.id)")
    for relation, expected in ("next", notes[1:]), ("prev", notes[:-1]):
        assert (
            tab.locator(f"[rel={relation}]").evaluate_all("links => links.map(one => one.hash)") == expected
        )
    story = tab.locator("article", has=tab.get_by_role("heading", name="the-weighing-chair"))
    story.locator(".disputes a").click()
    assert_it_landed(tab, "Near miss")
    expect(story.locator(".disputed")).to_contain_text("I had a shop at Clun")
    expect(story.locator(".disputed")).to_be_in_viewport()


def test_who_marked_what_is_told_without_a_mouse(visit, tmp_path):
    write_pair(tmp_path / "p/ann", KITCHEN, WALK, PIER, span("T6", "VDL", "lit the stove"))
    walk = span("T2", "SDS", "Later...harbour.")
    write_pair(tmp_path / "p/bo", KITCHEN, walk, PIER, KETTLE, GULL, span("T6", "VDL", "the stove"))
    tab = visit(tmp_path / "p", PHONE)
    first, second = tab.locator(".disputes li").all_inner_texts()
    assert "ann sees a transition" in first and "ann sees no scene" in second
    mark = tab.locator(".prose mark").first
    look = "mark => [getComputedStyle(mark).textDecorationLine, ...['content', 'display'].map(name => "
    look += "getComputedStyle(mark, '::after')[name])]"
    assert mark.evaluate(look) == ["underline", '"ann"', "inline-block"]
    tab.get_by_label("VDL").uncheck()
    assert mark.evaluate(look)[::2] == ["none", "none"]


def test_direction_goes_by_most_letters_and_italics_lose_their_underscores(visit, tmp_path):
    text = "שלום, said דוד to _young_ שרה and Orla.\n\nOrla אמרה שלום לכולם והלכה הביתה.\n"
    names = [span(f"T{n}", "Character", name, text=text) for n, name in enumerate(["דוד", "שרה", "Orla"], 2)]
    tab = visit(write_pair(tmp_path / "p", span("T1", "SDS", "שלום...הביתה.", text=text), *names, text=text))
    directions = "all => all.map(one => getComputedStyle(one).direction)"
    assert tab.locator(".prose p").evaluate_all(directions) == ["ltr", "rtl"]
    assert tab.locator(".lists q bdi").evaluate_all(directions) == ["ltr"]
    david, sarah = (name.bounding_box()["x"] for name in tab.locator(".headings bdi").all())
    assert david < sarah
    assert tab.locator(".prose i").text_content() == "young" and "_" not in tab.locator("main").text_content()


@pytest.mark.parametrize("page", ["novel", "disputed"])
def test_print_has_every_column_and_cuts_no_number(visit, page):
    tab = visit(page, A4)
    tab.emulate_media(media="print")
    assert not tab.locator(".bar").is_visible()
    assert tab.evaluate("document.documentElement.scrollWidth") == A4[0]
    cells = """cells => cells.filter(cell => {
        const range = new Range();
        range.selectNodeContents(cell);
        const broken = cell.matches('td.number') && range.getClientRects().length > 1;
        return broken || cell.getBoundingClientRect().right > innerWidth;
    }).length"""
    expect(tab.locator("#tables")).to_contain_text(LONG_NAME)
    assert tab.locator("td, th").evaluate_all(cells) == 0


def test_markup_in_a_story_an_id_or_a_name_stays_text(browser, tmp_path):
    text, names = f"{ATTACK} She left. He stayed.", [f'">{ATTACK}', "{{ 7 * 7 }}"]
    documents = []
    for name, end in zip(names, (len(text), len(ATTACK) + 10), strict=True):
        kinds = "SDS", "VDL", "Location", "Character"
        spans = [scant.Span(kind, kind, ((0, end),)) for kind in kinds]
        spans.append(scant.Span("T1", "Character", ((0, 1),), {"name": "<img src=x> א"}))
        documents.append(scant.Document(ATTACK, text, scant.Annotation.of(spans), name))
    scant.write_report(documents, tmp_path / "report.html", title=f"</title>{ATTACK}")
    tab = browser.new_page()
    tab.goto((tmp_path / "report.html").as_uri())
    assert tab.locator("script, img").count() == 0
    assert tab.title().startswith(f"</title>{ATTACK}")
    assert tab.locator("article > h2").text_content() == ATTACK
    assert tab.locator("b.who").all_text_contents() == names
    assert " ".join(tab.locator(".prose p").all_text_contents()) == text
