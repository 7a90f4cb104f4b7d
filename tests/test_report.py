import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from conftest import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from stories import (
    GULL,
    KETTLE,
    KITCHEN,
    PIER,
    TEXT,
    WALK,
    link,
    numbered_text,
    span,
    write_pair,
    write_segments,
)

import scant
from scant.comparison.disputes import find_disputes
from scant.labels.sentences import segmentation_of
from scant.report.prose import TypesetText
from scant.report.trust import RELIABILITY
from scant.text.sentences import split_sentences


class Page(HTMLParser):
    """A written report: its elements, and the words of its prose."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.paragraphs, self.in_prose = [], [], False
        self.html = path.read_text("utf-8")
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, **dict(attributes)})
        self.in_prose |= "prose" in dict(attributes).get("class", "")
        if self.in_prose and tag == "p":
            self.paragraphs.append([])

    def handle_endtag(self, tag):
        self.in_prose &= tag != "div"

    def handle_data(self, data):
        if self.in_prose and self.paragraphs:
            self.paragraphs[-1].append(data)

    def prose(self):
        return [" ".join("".join(parts).split()) for parts in self.paragraphs]

    def values(self, attribute, tag=None):
        return [one[attribute] for one in self.elements if attribute in one and tag in (None, one["tag"])]

    def headings(self):
        return re.findall(r"<article.*\n<h2.*?>(.*)</h2>", self.html)

    def lanes(self):
        return re.findall(r'<b class="who">(.*)</b>', self.html)

    def dead_links(self):
        return set(self.values("href", "a")) - {f"#{name}" for name in self.values("id")}


@pytest.fixture
def report(cli, tmp_path):
    def write(*arguments):
        cli("report", *arguments, "-o", tmp_path / "report.html")
        return Page(tmp_path / "report.html")

    return write


def marked(name, *extents, sentences=20):
    """A document of numbered sentences with an SDS over each (first, last), or another type given third."""
    text = numbered_text(sentences)
    at = split_sentences(text)
    spans = [
        scant.Span(f"T{first}", kind[0] if kind else "SDS", ((at[first][0], at[last][1]),))
        for first, last, *kind in extents
    ]
    return scant.Document("ch1", text, scant.Annotation.of(spans), name)


def disputes(*sides, window=3):
    labels = {str(number): segmentation_of(marked(None, *side)) for number, side in enumerate(sides)}
    return [(found.kind, found.start, found.end) for found in find_disputes(labels, window)]


@st.composite
def extents(draw):
    cuts = [0, *sorted(draw(st.sets(st.integers(1, 19), max_size=8))), 20]
    kinds = [draw(st.sampled_from(["SDS", "SDS", "ST", None])) for _ in cuts[1:]]
    return [(first, end - 1, kind) for first, end, kind in zip(cuts, cuts[1:], kinds, strict=False) if kind]


HALVES = [(0, 9), (10, 19)]


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ([HALVES], []),
        ([[(0, 12), (13, 19)]], [("near-miss", 10, 13)]),
        ([[(0, 13), (14, 19)]], [("split-or-merge", 10, 10), ("split-or-merge", 14, 14)]),
        ([[(0, 19)]], [("split-or-merge", 10, 10)]),
        ([[(0, 9), (10, 10), (11, 19)]], [("split-or-merge", 11, 11)]),
        ([[(0, 9), (10, 10, "ST"), (11, 19)]], [("scene-or-not", 10, 11)]),
        ([[(0, 11)]], [("near-miss", 10, 12), ("scene-or-not", 12, 20)]),
        ([[]], [("scene-or-not", 0, 20)]),
        ([[(0, 10), (11, 19)], [(0, 8), (9, 19)]], [("near-miss", 9, 11)]),
        ([[(0, 10), (11, 19)], [(0, 19)]], [("split-or-merge", 10, 11)]),
    ],
)
def test_kinds_of_dispute(others, expected):
    assert disputes(HALVES, *others) == expected


def test_the_end_of_one_scene_is_no_near_miss_for_the_start_of_another():
    assert disputes([(0, 9)], [(11, 19)]) == [("scene-or-not", 0, 10), ("scene-or-not", 11, 20)]


@given(st.lists(extents(), min_size=2, max_size=3), st.integers(0, 5))
def test_disputes_exist_where_scenes_differ_whoever_comes_first(sides, window):
    found = disputes(*sides, window=window)
    assert found == disputes(*reversed(sides), window=window)
    assert bool(found) == (len({tuple(one for one in side if one[2] == "SDS") for side in sides}) > 1)
    assert all(end - start <= window for kind, start, end in found if kind != "scene-or-not")


@settings(max_examples=15)
@given(st.lists(extents(), min_size=1, max_size=3))
def test_the_page_holds_each_word_once_and_no_dead_link(tmp_path_factory, sides):
    out = tmp_path_factory.mktemp("page") / "report.html"
    scant.write_report([marked(f"a{number}", *side) for number, side in enumerate(sides)], out)
    page = Page(out)
    assert " ".join(page.prose()) == numbered_text(20).strip()
    assert page.dead_links() == set()


def test_the_sample_has_every_text_layer_and_table(report):
    page, corpus = report("sample"), scant.read("sample")
    assert page.headings() == corpus.ids
    assert page.lanes() == ["first", "second"] * len(corpus)
    assert " ".join(page.prose()).split() == [word for document in corpus for word in document.text.split()]
    assert page.dead_links() == set()
    assert len(page.values("id")) == len(set(page.values("id")))
    assert "model-labelled" in page.html
    assert f">{scant.agree('sample', window=0).results[0].mean.kappa:.2f}</td>" in page.html


def test_scenes_are_named_and_arcs_drawn(report, tmp_path):
    entities = span("T6", "Location", "kitchen"), span("T7", "Time", "dawn"), span("T8", "Character", "Orla")
    links = link("R1", "same_scene", "T1", "T4"), link("R2", "analepsis", "T1", "T3")
    page = report(write_pair(tmp_path / "notes", KITCHEN, WALK, PIER, KETTLE, GULL, *entities, *links))
    assert page.values("title", "a") == [
        "Flashback: scene 2",
        "Scene 1: kitchen · dawn · Orla",
        "Transition: Later she walked to the harbour.",
        "Scene 2: Fenwick waited on the pier.",
        "Scene 1: kitchen · dawn · Orla",
        "Scene 3: A gull stole the bait.",
        "Resumed: scene 1",
        *["Scene 1: kitchen"] * 2,  # where Orla is on stage
    ]
    assert "kappa" not in page.html
    assert str(tmp_path) not in page.html


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_paragraphs_are_restored_from_hard_wraps(report, tmp_path, newline):
    text = "\ufeffThe tide went out and\nleft the boats.\n\nNobody came down to\nthe water.\n"
    page = report(write_pair(tmp_path / "notes", text=text.replace("\n", newline)))
    assert page.prose() == ["The tide went out and left the boats.", "Nobody came down to the water."]


def test_vdl_shows_who_marked_it(report, tmp_path):
    write_pair(tmp_path / "p/ann", KITCHEN, span("T2", "VDL", "lit the stove"))
    write_pair(tmp_path / "p/bo", KITCHEN, span("T2", "VDL", "the stove"))
    write_pair(tmp_path / "p/cy", KITCHEN)
    html = report(tmp_path / "p").html
    assert '<mark class="some" data-by="ann">lit </mark><mark>the stove<' in html
    assert "Visual language is as marked by ann and bo." in html
    write_pair(tmp_path / "p/bo", KITCHEN, span("T2", "IVDL", "lit the stove"))
    assert '<mark data-by="ann, bo: IVDL">lit the stove<' in report(tmp_path / "p").html


def test_documents_that_one_annotator_has_are_shown_too(report, tmp_path):
    for annotator, name in ("ann", "ch1"), ("bo", "ch1"), ("ann", "ch10"), ("bo", "ch2"):
        write_segments(tmp_path / "p" / annotator, 5 + len(name), (0, 2), name=name)
    for sources in [tmp_path / "p"], [tmp_path / "p/ann", tmp_path / "p/bo"]:
        page = report(*sources)
        assert (page.headings(), page.lanes()) == (["ch1", "ch2", "ch10"], ["ann", "bo", "bo", "ann"])
    assert report(tmp_path / "p", "--annotator", "bo").headings() == ["ch1", "ch2"]


def test_single_files_are_compared_only_if_they_hold_one_text(report, tmp_path):
    write_segments(tmp_path, 5, (0, 4), name="gold")
    write_segments(tmp_path, 5, (0, 2), name="guess")
    write_pair(tmp_path, KITCHEN, name="other")
    assert report(tmp_path / "gold.ann", tmp_path / "guess.ann").lanes() == ["gold.ann", "guess.ann"]
    assert report(tmp_path / "gold.ann", tmp_path / "other.ann").headings() == ["gold", "other"]


def test_documents_in_memory_are_sources(tmp_path):
    out, gold, guess = tmp_path / "report.html", marked("gold", *HALVES), marked("model", (0, 19))
    for source in [gold, guess], [[gold], [guess]]:
        scant.write_report(source, out, title="A Novel")
        assert Page(out).lanes() == ["gold", "model"]
    scant.write_report(replace(guess, annotator=None), out)
    assert Page(out).headings() == ["ch1"]


def test_an_empty_text_has_a_page(report, tmp_path):
    assert report(write_pair(tmp_path / "notes", text="")).headings() == ["ch1"]


def test_bad_calls_name_their_cause_and_write_nothing(cli, tmp_path, monkeypatch):
    out = tmp_path / "report.html"
    assert "must end in .html" in cli("report", "sample", "-o", tmp_path / "gold.json", code=2).stderr
    assert "first, second" in cli("report", "sample", "--annotator", "third", "-o", out, code=2).stderr
    broken = write_pair(tmp_path / "notes", "T1\tSDS 0 900\tOrla")
    assert "ch1.ann:1" in cli("report", broken, "-o", out, code=1).stderr
    monkeypatch.setattr("scant.report.contents.MOST_BYTES", 1000)
    assert "too much for one page" in cli("report", "sample", "-o", out, code=1).stderr
    assert list(tmp_path.iterdir()) == [broken]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It was _not_ so. _Quite\nso_, he said.", "It was <i>not</i> so. <i>Quite\nso</i>, he said."),
        ("It was _un_likely, or any_thing_.", "It was <i>un</i>likely, or any<i>thing</i>."),
        ("Mr. ____ saved my_file and your_file.", "Mr. ____ saved my_file and your_file."),
        ("She signed _ and left.\n\nHe _ stayed.", "She signed _ and left.</p>\n<p>He _ stayed."),
    ],
)
def test_only_pairs_of_underscores_become_italics(report, tmp_path, text, expected):
    assert f"<p>{expected}</p>" in report(write_pair(tmp_path / "notes", text=text)).html


@settings(max_examples=40)
@given(st.text("ab _.\n", max_size=30), st.lists(st.integers(0, 30), min_size=2, max_size=2))
def test_italics_and_marks_lose_no_letter(text, edges):
    start, end = sorted(min(edge, len(text)) for edge in edges)
    document = scant.Document("a", text, scant.Annotation.of([scant.Span("T1", "VDL", ((start, end),))]))
    paragraphs = TypesetText(document.layout, {"a": document}).between(0, len(text))
    shown = "".join(words for one in paragraphs for run in one.runs for words, _ in run.pieces)
    assert re.sub(r"[_\s]", "", shown) == re.sub(r"[_\s]", "", text)


def test_chapters_go_by_the_numbers_and_volumes_that_the_book_prints(report, tmp_path):
    headings = "PROLOGUE", "BOOK I\n\nCHAPTER I\n\nThe _Nets_", "CHAPTER II\n\nThe Pier"
    headings += "BOOK II\n\nCHAPTER I\n\nThe Gull", "CHAPTER II\n\nThe Stove"
    text = "".join(f"{heading}\n\n{TEXT * 3}\n" for heading in headings)
    page = report(write_pair(tmp_path / "notes", text=text))
    assert page.values("title", "a")[:7] == [
        *("Book 1", "Book 2", "PROLOGUE", "Book 1, CHAPTER I · The Nets", "Book 1, CHAPTER II · The Pier"),
        *("Book 2, CHAPTER I · The Gull", "Book 2, CHAPTER II · The Stove"),
    ]
    assert page.dead_links() == set()


def test_a_book_keeps_its_title_when_a_prediction_is_corrected(cli, report, tmp_path):
    (text := tmp_path / "12_the_nets.txt").write_text(TEXT, "utf-8")
    cli("analyze", text, "-o", tmp_path / "out")
    with (tmp_path / "out" / "12_the_nets.ann").open("a", encoding="utf-8") as file:
        file.write(f"T999\tVDL 0 3\t{TEXT[:3]}\n")
    page = report(tmp_path / "out")
    assert "<h1>The Nets</h1>" in page.html and "These are a model" not in page.html


def test_a_name_with_its_article_is_no_other_name(report, tmp_path):
    names = {0: "Lion", 10: "The Lion", 24: "Leo"}
    spans = [
        scant.Span(f"T{at + 2}", "Character", ((at, at + len(words)),), {"name": "Lion"})
        for at, words in names.items()
    ]
    text = "Lion sat. The Lion ran. Leo slept."
    whole = scant.Span("T1", "SDS", ((0, len(text)),))
    scant.write_report(scant.Document("a", text, scant.Annotation.of([whole, *spans])), tmp_path / "a.html")
    assert "<b>Lion</b> <small>Leo</small>" in Page(tmp_path / "a.html").html


def test_a_bare_number_is_called_a_chapter(report, tmp_path):
    text = "".join(f"{number}\n\n{TEXT * 3}\n" for number in ("I.", "II.", "III."))
    page = report(write_pair(tmp_path / "notes", text=text))
    assert page.values("title", "a")[:3] == ["Chapter I", "Chapter II", "Chapter III"]


@pytest.mark.parametrize("subject", RELIABILITY)
def test_each_figure_on_trust_is_that_of_the_models_card(subject):
    said = RELIABILITY[subject]
    assert said.words.count("{}") == len(said.figures)
    for row, figure in said.figures:
        card = (ROOT / "docs" / said.card).read_text("utf-8")
        line = next(line for line in card.splitlines() if row in line)
        assert figure in map(float, re.findall(r"\d\.\d+", line)), f"update scant/report/trust.py: {line}"
