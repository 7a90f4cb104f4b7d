"""`scant analyze`. The figures are tested on annotated layers, so nothing depends on what the models find."""

import csv
import io
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import networkx
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stories import link, span, write_pair

import scant
from scant.document import CastMember
from scant.pipeline.analysis import Analyses, Analysis
from scant.pipeline.figures import profile_of
from scant.util import batch, parallel

TEXT = """Chapter 1

Orla lit the stove in the kitchen at dawn. “Get up, Fenwick,” she said.

Years before, Miss Varga had met Ines on the grey pier.

The kettle sang, and Orla poured it out.

Chapter 2

All that winter nothing came of it.

Ines took the tram across the river.

At noon Fenwick and Orla sat in the boat. “It leaks,” he said.
"""


def mark(name, kind, quote):
    return span(name, kind, quote, text=TEXT)


def at(name, kind, before, words):
    start = TEXT.index(before + words) + len(before)
    return f"{name}\t{kind} {start} {start + len(words)}\t{words}"


SCENES = [
    *(mark("T1", "SDS", "Orla lit...she said."), mark("T2", "SDS", "Years...pier.")),
    *(mark("T3", "SDS", "The kettle...out."), mark("T4", "ST", "Ines took...river.")),
    *(mark("T5", "SDS", "At noon...leaks,” he said."), link("R1", "same_scene", "T1", "T3")),
]
LINKS = [
    link("R2", "analepsis", "T1", "T2"),
    link("R3", "sequence", "T2", "T1"),
    link("R4", "sequence", "T1", "T5"),
]
CAST = [
    *(mark("T6", "Character", "Orla"), mark("T7", "Character", "Fenwick"), mark("T9", "Character", "Ines")),
    *(mark("T8", "Character", "Miss Varga"), "#1\tAnnotatorNotes T8\tname: Orla"),
    *(at("T10", "Character", "noon ", "Fenwick"), at("T11", "Character", "Fenwick and ", "Orla")),
]
SETTINGS = [mark("T12", "Location", "kitchen"), mark("T13", "Time", "dawn"), mark("T14", "Location", "boat")]
VISUAL = [mark("T15", "VDL", "the grey pier")]
STORY = scant.read("sample")["side-b"].text


def annotated(*lines, name="the_nets"):
    return write_pair(Path("books"), *lines, name=name, text=TEXT) / f"{name}.txt"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def book():
    return annotated(*SCENES, *LINKS, *CAST, *SETTINGS, *VISUAL)


@pytest.fixture
def story():
    Path("story.txt").write_bytes(STORY.encode())
    return Path("story.txt")


def analysed(text, name="a"):
    """With no layer at all."""
    return Analysis(scant.Document(name, text))


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_passages_have_who_where_when_and_link(cli_json, book):
    [found] = cli_json("analyze", book)["documents"]
    both = ["Orla", "Fenwick"]
    assert columns(found["passages"], "type", "scene", "characters", "location", "time", "link") == [
        ("heading", None, [], None, None, None),
        ("SDS", 1, both, "kitchen", "dawn", None),
        ("SDS", 2, ["Orla", "Ines"], None, None, "analepsis"),
        ("SDS", 1, both, "kitchen", "dawn", "same_scene"),
        ("heading", None, [], None, None, None),
        ("non-scene", None, [], None, None, None),
        ("ST", None, [], None, None, None),
        ("SDS", 3, both[::-1], "boat", None, "sequence"),
    ]
    assert columns(found["characters"], "name", "aliases", "scene_numbers", "words") == [
        ("Orla", ["Orla", "Miss Varga"], [1, 2, 3], 46),
        ("Fenwick", ["Fenwick"], [1, 3], 35),
        ("Ines", ["Ines"], [2], 11),
    ]
    assert columns(found["network"], "source", "target", "weight") == [
        ("Orla", "Fenwick", 2),
        ("Orla", "Ines", 1),
    ]
    assert found["main_characters"] == ["Orla", "Fenwick", "Ines"]
    [outline] = cli_json("segment", book)["documents"]
    assert found["passages"][0].items() > outline["passages"][0].items()


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("scene", {"words": [22, 11, 13], "speech_share": [3 / 22, 0, 2 / 13], "vdl_share": [0, 3 / 11, 0]}),
        ("chapter", {"words": [33, 27], "scene_share": [1, 13 / 27], "scenes": [2, 1], "flashbacks": [1, 0]}),
        ("book", {"words": [60], "scene_share": [46 / 60], "speech_share": [5 / 60], "vdl_share": [3 / 60]}),
        ("passage", {"words": [2, 14, 11, 8, 2, 7, 7, 13]}),
        ("character", {"scenes": [3, 2, 1]}),
        ("pair", {"weight": [2, 1], "words": [35, 11]}),
    ],
)
def test_each_table_in_each_format(cli, book, by, expected):
    written = pandas.read_csv(io.StringIO(cli("analyze", book, "--by", by, "--format", "csv").stdout))
    frame = scant.analyze(book).frame(by)
    assert list(written) == ["document", *frame.drop(columns="text", errors="ignore")]
    for column, values in expected.items():
        assert list(written[column]) == list(frame[column]) == pytest.approx(values, abs=1e-4)
    assert cli("analyze", book, "--by", by).stdout.count("\n") == len(frame) + 4
    assert cli("analyze", book, "--by", by, "--format", "latex").stdout.count(r"\\") == len(frame) + 1


def test_python_shows_what_the_command_prints(cli, book):
    found = scant.analyze(book)
    assert repr(found) == cli("analyze", book).stdout
    assert repr(found).startswith(
        "The Nets: 2 chapters, 3 scenes, 60 words; 77% in scenes, 8% speech, 5% vis"
    )
    assert found.scenes().text[0].endswith("she said.\n\nThe kettle sang, and Orla poured it out.")
    assert list(found.chapters().locations) == [["kitchen"], ["boat"]]
    assert list(found.chapters().times) == [["dawn"], []]
    assert repr(scant.analyze([book])) == cli("analyze", book, "--by", "book").stdout


def test_a_story_becomes_one_valid_pair(cli, cli_json, story):
    cli("analyze", story, "-o", "out")
    cli("validate", "--strict", "out")
    cli("export", "out", "--format", "sceneml", "-o", "story.xml")
    [document], [again] = scant.read("out"), scant.read("story.xml")
    assert document.layers == {"segments", "links", "entities", "vdl"}
    assert len(again.scenes) == len(document.scenes) and len(again.links) == len(document.links)
    [direct], [reread] = (cli_json("analyze", source)["documents"] for source in (story, "out"))
    keys = "type", "start", "end", "characters", "location", "time", "link", "vdl_share"
    assert columns(direct["passages"], *keys) == columns(reread["passages"], *keys)
    assert {name for one in direct["passages"] for name in one["characters"]} == {
        one["name"] for one in direct["characters"]
    }


@pytest.mark.parametrize(
    "lines", [SCENES, SCENES + LINKS[:1], SCENES + CAST, SCENES + SETTINGS[:1], VISUAL, CAST + SETTINGS]
)
def test_annotated_layers_are_kept_and_the_others_added(cli, lines):
    cli("analyze", annotated(*lines), "-o", "out")
    cli("validate", "--strict", "out")
    [before], [after] = scant.read("books"), scant.read("out")
    assert after.standoff.startswith(before.standoff) and len(after.layers) == 4
    for types in ["SDS", "ST"], ["Character"], ["Location", "Time"], ["VDL"]:
        assert before.annotation.select(*types) in ([], after.annotation.select(*types))
    assert before.links in ((), after.links) and len(before.scenes) in (0, len(after.scenes))


def test_it_needs_no_large_library():
    program = (
        "import sys, scant; print(scant.analyze('Orla lit the stove. “Get up,” she said.', scenes=1)); "
        "assert not {'torch', 'transformers', 'spacy', 'pandas', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-X", "utf8", "-c", program], check=True, capture_output=True)


def test_a_finished_layer_gets_nothing_more():
    [document] = scant.read(annotated(*SCENES, *CAST).parent)
    done = document.with_annotation(document.annotation.with_finished(["entities", "links", "vdl"]))
    assert scant.analyze(done).document.annotation == done.annotation


def test_scenes_stay_where_their_annotator_cut():
    halves = (
        mark("T1", "scene-description-segment", "Chapter 1...stove"),
        mark("T2", "SDS", "in the k...came of"),
    )
    found = scant.analyze(annotated(*halves))
    assert found.passages[0].text == "Chapter 1\n\nOrla lit the stove"
    assert " ".join(one.text for one in found.passages).split() == TEXT.split()
    assert len(found.scenes()) == 2 and found.chapters().words.sum() == found.book_row.words


def test_options_recut_predictions_but_never_a_persons_scenes(cli, cli_json, book, story):
    cli("analyze", story, "-o", "out", "--scenes", 2)
    assert [one["scenes"] for one in cli_json("analyze", "out")["documents"]] == [2]
    assert cli("analyze", "out", "--scenes", 4).stdout == cli("analyze", story, "--scenes", 4).stdout
    kept = cli("analyze", book, "--scenes", 5)
    assert "3 scenes" in kept.stdout and "annotated scenes are kept" in kept.stderr


def test_overlapping_scenes_are_refused(cli):
    text = annotated(SCENES[0], mark("T2", "SDS", "“Get...pier."))
    assert "the_nets.txt: its annotation has errors" in cli("analyze", text, code=1).stderr


def test_another_language_gets_what_needs_no_model(cli):
    text = "Sie ging nach Hause und sagte nicht, was sie auf dem Weg mit ihm gesehen hatte."
    done = cli("analyze", write_pair(Path("de"), span("T1", "SDS", text, text=text), text=text))
    assert "not in English" in done.stderr and "100% in scenes, 0% speech\n" in done.stdout


def test_a_corrected_list_changes_the_casts(cli, cli_json, story):
    cli("analyze", story, "--list-characters", "cast.csv", "-o", "out")
    rows = list(csv.DictReader(Path("cast.csv").read_text("utf-8-sig").splitlines()))
    next(row for row in rows if row["aliases"])["name"] = "Zed"
    pandas.DataFrame(rows).to_csv("cast.csv", index=False)
    corrected = Path("cast.csv").read_bytes()
    for source in story, "out":
        found = cli_json("analyze", source, "--characters", "cast.csv")
        assert ("Zed",) in columns(found["documents"][0]["characters"], "name")
        assert "characters:" in found["signature"]
    for options in ["--list-characters"], ["--characters", "cast.csv", "-o"], ["--by", "character", "-o"]:
        said = cli("analyze", story, "--force", *options, "cast.csv", code=1).stderr
        assert "cast.csv" in said and "corrections" in said and "--force" not in said
    assert Path("cast.csv").read_bytes() == corrected


def test_a_list_renames_annotated_characters(book):
    Path("cast.csv").write_text("name,role,aliases\nOrla Varga,,Orla\nInes,drop,\n(others),drop,\n")
    assert list(scant.analyze(book, characters="cast.csv").characters().name) == ["Orla Varga", "Fenwick"]


def test_characters_without_names_are_merged_by_the_books_list():
    text = "I met Orla Varga. She sat.\n\nThen Orla left me. Soon she came."
    words = "I", "Orla Varga", "She", "Orla l", "me.", "she"
    marks = [(text.index(one), text.index(one) + len(one.removesuffix(" l").rstrip("."))) for one in words]
    spans = [scant.Span(f"T{at}", "Character", (where,)) for at, where in enumerate(marks)]
    spans += [scant.Span("T8", "SDS", ((0, 26),)), scant.Span("T9", "SDS", ((28, len(text)),))]
    cast = [CastMember("Orla Varga", ("Orla",)), CastMember("Ines", narrator=True)]
    found = Analysis(scant.Document("a", text, scant.Annotation.of(spans), cast=cast))
    assert [set(one.characters) for one in found.scene_rows] == [{"Ines", "Orla Varga", "She"}] * 2
    assert found.pair_rows == [("Ines", "Orla Varga", 2, 13)]


def test_networkx_opens_the_network(cli, book):
    cli("analyze", book, "-o", "one.GraphML")
    frame = scant.analyze(book).network()
    for graph in networkx.read_graphml("one.GraphML"), networkx.from_pandas_edgelist(frame, edge_attr=True):
        assert not graph.is_directed() and graph["Fenwick"]["Orla"]["weight"] == 2 and len(graph.edges) == 2
    annotated(*SCENES, *CAST, name="other")
    cli("analyze", "books", "-o", "two.graphml")
    graph = networkx.read_graphml("two.graphml")
    assert networkx.number_connected_components(graph) == 2
    assert graph.nodes["other/Orla"] == {"label": "Orla", "book": "Other", "scenes": 3, "words": 46}


def test_users_text_stays_text(cli):
    name = "<b>$\\x_$ & \x1b[1m"
    text = annotated(
        *SCENES, *CAST, *SETTINGS, *VISUAL, f"#2\tAnnotatorNotes T6\tname: {name}", name="$a^{$ &.b"
    )
    shown = cli("analyze", text, "-o", "net.graphml", "--plot", "plot.svg")
    assert name.replace("\x1b", "") in networkx.read_graphml("net.graphml") and not shown.output
    assert "$a^{$ &.b" in ElementTree.parse("plot.svg").getroot().itertext()
    assert "\x1b" not in repr(scant.analyze(text)) and "<b>$\\" not in scant.analyze(text)._repr_html_()
    assert (
        r"\textless{}b\textgreater{}\$\textbackslash{}x\_\$ \&"
        in cli("analyze", text, "--format", "latex").stdout
    )


def test_plots_of_one_book_a_few_and_many(cli, book):
    cli("analyze", book, "--plot", "one.PDF")
    assert b"/Type3" not in (pdf := Path("one.PDF").read_bytes()) and pdf.startswith(b"%PDF")
    found = scant.analyze(book)
    assert profile_of(found)["flashbacks"] == [14] and profile_of(found)["chapters"] == [0, 33]
    for count in 2, 9:
        Analyses([found] * count).plot("several.svg", titles := [f"Tale {number}" for number in range(count)])
        assert [
            one for one in ElementTree.parse("several.svg").getroot().itertext() if "Tale" in one
        ] == titles


@pytest.mark.parametrize(
    ("headings", "labels"),
    [
        ("PROLOGUE|Chapter 1|Chapter 2|Chapter 3", "1 2 3"),
        ("Letter 1|Letter 2|Letter 3|Chapter 1|Chapter 2", "1 2"),
        ("BOOK I\n\nCHAPTER I|CHAPTER II|BOOK II\n\nCHAPTER I|CHAPTER II", "1.1 1.2 2.1 2.2"),
    ],
)
def test_a_plot_has_the_chapter_numbers_that_the_book_prints(headings, labels):
    prose = "Orla lit the stove, and the kettle sang. " * 30
    analysed("".join(f"{one}\n\n{prose}\n\n" for one in headings.split("|"))).plot("plot.svg")
    ticks = [one for one in ElementTree.parse("plot.svg").iter() if one.get("id", "").startswith("xtick")]
    assert [word for one in ticks for word in "".join(one.itertext()).split()] == labels.split()


def test_books_whose_titles_look_the_same_are_told_apart(cli):
    long = "The Nets and the Boats and the Pier and the Tram and the River and the Kettle, volume "
    for name in "a/nets", "b/nets", long + "1", long + "2":
        annotated(*SCENES, *LINKS, *CAST, *SETTINGS, *VISUAL, name=name)
    table = cli("analyze", "books", "--plot", "books.svg").stdout
    labels = " ".join(" ".join(ElementTree.parse("books.svg").getroot().itertext()).split())
    for shown in table, labels:
        assert all(end in shown for end in ("(a/nets)", "(b/nets)", "volume 1)", "volume 2)"))


def test_files_as_users_save_them_give_the_same_tables(cli):
    Path("saved").mkdir()
    files = {"a.txt": STORY, "=É, 1.TXT": "\ufeff" + STORY.replace("\n", "\r\n"), "empty.txt": ""}
    for name, text in files.items():
        Path("saved", name).write_bytes(text.encode())
    cli("analyze", "saved", "-o", "out")
    cli("validate", "--strict", "out")
    table = pandas.read_csv(io.StringIO(cli("analyze", "out", "--format", "csv").stdout), index_col=0)
    table = table.drop(columns=["start", "end"])
    assert set(table.index) == {"a", "'=É, 1"}
    assert table.loc[["a"]].to_csv(index=False) == table.loc[["'=É, 1"]].to_csv(index=False)


def test_a_run_that_goes_on_lists_the_books_that_were_finished(cli, book, monkeypatch):
    annotated(*SCENES, *CAST[:2], *SETTINGS, *VISUAL, name="z")
    monkeypatch.setattr(parallel, "LARGE_INPUT", 0)
    monkeypatch.setattr(batch, "SECONDS_WORTH_KEEPING", 0)
    call, as_json = ("analyze", "books", "--jobs", 1, "--list-characters"), Analysis.as_json

    def stopping(self):
        if self.document.id == "z":
            raise KeyboardInterrupt
        return as_json(self)

    cli(*call, "whole.csv", "-o", "whole.json")
    with monkeypatch.context() as patch:
        patch.setattr(Analysis, "as_json", stopping)
        cli(*call, "resumed.csv", "-o", "resumed.json", code=1)
    assert "finished 1 of 2" in cli(*call, "resumed.csv", "-o", "resumed.json").stderr
    for suffix in ".csv", ".json":
        assert Path(f"resumed{suffix}").read_bytes() == Path(f"whole{suffix}").read_bytes()


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("-o plot.pdf", "--plot"),
        ("-o net.gexf", ".graphml"),
        ("-o net.GML", ".graphml"),
        ("-o table.md", ".csv or .tex"),
        ("-o story.xml", "--format sceneml"),
        ("-o out --by chapter", "name a .csv"),
        ("--plot plot.jpg", "png, svg, pdf"),
        ("-o a.csv --list-characters a.csv", "a file of their own"),
        ("--list-characters cast.xlsx", "must end in .csv"),
        ("--scenes 2 --granularity fine", "not both"),
    ],
)
def test_a_wrong_call_is_answered_before_the_work(cli, story, options, advice):
    assert advice in cli("analyze", story, *options.split(), code=2).stderr
    assert list(Path().iterdir()) == [story]


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("1342_a_tale_of_the_nets", TEXT, "A Tale of the Nets"),
        ("the-nets/03", TEXT, "The Nets, 03"),
        ("pg7", "NETS\n\nby Ines Varga\n\n" + TEXT, "Nets"),
        ("nets", "CONTENTS\n\nChapter 1\nChapter 2\n\n" + TEXT, "Nets"),
        ("nets", "Written Down in the Winter for Those Who Stayed\n\n" + STORY.partition("\n")[2], "Nets"),
        ("24_o_nets", TEXT, "O Nets"),
        ("1984", TEXT, "1984"),
        ("20000 leagues", TEXT, "20000 leagues"),
        ("x", "THE END OF IT\n\n" + STORY.partition("\n")[2], "The End of It"),
        (
            "pg1",
            "Title: Nets\r\n\r\n*** START OF THE PROJECT GUTENBERG EBOOK NETS ***\r\n\r\n" + TEXT,
            "Nets",
        ),
    ],
)
def test_a_book_goes_by_its_title(name, text, title):
    assert analysed(text, name).title == title


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ('"Go home," she said, "and stay there." He went.', 5),
        ("“He said ‘no’ to it,” said the boys’ aunt.", 5),
        ("‘It’s the boys’ room,’ she said. ‘Go!’ He hit ’em. 'Tis true, it was.", 5),
        ("'Come,' he said, to the 'home' of the boys' aunt. 'Now.'", 3),
        ("“It was late, and\n\n“we went home.”\n\nShe sighed at that.", 7),
        ('"Never closed at all\n\nShe sighed at that.', 4),
        ("—Come up, he said.\n\nShe came up the stairs.\n\n—Here I am.", 7),
    ],
)
def test_speech(text, spoken):
    [chapter] = analysed(f"Chapter 1\n\n{text}\n").chapter_rows
    assert round(chapter.speech_share * chapter.words) == spoken


@settings(max_examples=60)
@given(st.lists(st.integers(0, len(TEXT)), unique=True, max_size=8).map(sorted))
def test_passages_hold_every_word_once_wherever_scenes_are_cut(cuts):
    extents = [pair for pair in zip(cuts[::2], cuts[1::2], strict=False) if TEXT[slice(*pair)].strip()]
    spans = [scant.Span(f"T{number}", "SDS", (pair,)) for number, pair in enumerate(extents)]
    found = Analysis(scant.Document("a", TEXT, scant.Annotation.of(spans)))
    assert [(one.start, one.end) for one in found.scene_rows] == extents
    assert re.findall(r"\w", "".join(one.text for one in found.passages)) == re.findall(r"\w", TEXT)


def test_texts_without_a_story():
    books = scant.analyze(["", " \n", "* * *"])
    assert list(books.books().scenes) == [0, 0, 0] and books.scenes().empty and books.network().empty
    assert all(one._repr_html_() for one in books)
    with pytest.raises(scant.ScantError, match="nothing to draw"):
        books.plot("plot.png")


def test_several_texts_in_one_call(book):
    column = pandas.Series([TEXT, "It rained."], index=["nets", "rain"])
    assert list(scant.analyze(column).books().document) == ["nets", "rain"]
    assert list(scant.analyze(column)[1:].books().document) == ["rain"]
    assert list(scant.analyze(iter([book])).scenes().document) == ["the_nets"] * 3
    frame = column.to_frame("text")
    for function in scant.segment, scant.find_vdl, scant.analyze:
        frame["result"] = function(frame.text)
        assert [one.document.spans for one in frame.result] == [
            function(one).document.spans for one in column
        ]
    with pytest.raises(scant.UsageError, match="item 'rain' is"):
        scant.segment(column.where(column == TEXT))
    with pytest.raises(scant.UsageError, match="one column"):
        scant.analyze(frame)
    with book.open() as file, pytest.raises(scant.UsageError, match="an open file"):
        scant.analyze(file)


def test_a_notebook_shows_timelines_and_tables(browser, book):
    outline, findings = scant.segment(STORY), scant.find_vdl(STORY)
    page = browser.new_page()
    for result, rows, lane in [
        (scant.analyze(book), 3, "Fenwick"),
        (outline, len(outline), "scenes"),
        (findings, len(findings.spans), "visual description"),
    ]:
        page.set_content(result._repr_html_())
        assert page.locator("tbody tr").count() == rows > 0
        assert page.locator("svg text", has_text=lane).is_visible() and page.locator("rect title").count()
    page.set_content(scant.evaluate(book.parent, book.parent)._repr_html_())
    assert page.locator("td", has_text="1.00").count()
    assert all(one.text == STORY[one.start : one.end] for one in outline.passages)
