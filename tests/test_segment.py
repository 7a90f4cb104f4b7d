"""`scant segment` and `scant.segment`, with the shipped weights and with models trained here."""

import csv
import subprocess
import sys
import textwrap
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scant
from scant.labels.origins import origins
from scant.models.storage import SHIPPED

SHOP = (
    'Ines stood at the counter with the lamp in her arms. "Wrap it well," she said.\n\n'
    '"Is it a long way?" asked the shopkeeper, and reached for the paper.\n\n'
    '"Across the river," she said. She counted out the coins and left the shop.'
)
STAIRS = (
    "The next morning she found her brother asleep on the stairs. She shook him by the shoulder.\n\n"
    '"Get up," she said.\n\n"Go away," he said, and he opened one eye.'
)
STORY = f"{SHOP}\n\n{STAIRS}\n"
BOOK = f"Chapter I\n\n{SHOP}\n\n* * *\n\n{SHOP}\n\nChapter II\n\n{STORY}"
TITLE_PAGE = "The Lamp\n\nby A. Writer\n\nCopyright 2020. All rights reserved.\n\nFor my mother\n\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def starts(outline):
    return [scene.opening.split()[0] for scene in outline]


@pytest.fixture(scope="module")
def long_story():
    return "\n\n".join(document.text for document in scant.read("sample"))


def test_it_finds_the_change_of_time_and_place():
    outline = scant.segment(STORY)
    [boundary] = outline.boundaries
    assert (len(outline), boundary.offset) == (2, STORY.index("The next morning"))
    assert 0.5 < boundary.confidence == outline[1].confidence < 1
    assert [(span.start, span.end) for span in outline.annotation.spans] == [
        (s.start, s.end) for s in outline
    ]


@pytest.mark.parametrize("text", ["Fenwick sat on the pier.", SHOP, STAIRS.partition("\n")[0]])
def test_a_few_sentences_of_action_are_a_scene(text):
    assert len(scant.segment(text)) == 1


def test_it_beats_even_spacing_on_stories_that_it_never_saw():
    scores = scant.evaluate("sample", scant.load_model("segmenter").predict("sample")).documents
    assert sum(one.scores["f1"] for one in scores) > 3 * sum(one.floor["f1"] for one in scores)


@pytest.mark.parametrize(
    "text",
    [
        "\n\n".join(textwrap.fill(paragraph, 30) for paragraph in STORY.split("\n\n")),
        STORY.replace("\n\n", "\n"),
        STORY.replace("\n", " "),
        "\ufeff" + STORY.replace("\n", "\r\n"),
    ],
    ids=["wrapped", "a paragraph a line", "no breaks", "windows"],
)
def test_the_layout_does_not_move_a_clear_cut(text):
    assert starts(scant.segment(text)) == ["Ines", "The"]


def test_headings_and_marks_divide_scenes_and_belong_to_none():
    passages = scant.segment(BOOK).passages
    assert [(one.type, one.scene, one.chapter) for one in passages] == [
        *(("heading", None, 1), ("SDS", 1, 1), ("heading", None, 1), ("SDS", 2, 1)),
        *(("heading", None, 2), ("SDS", 3, 2), ("SDS", 4, 2)),
    ]
    assert {one.confidence for one in passages[:-1]} == {1}


@pytest.mark.parametrize(
    "mark", ["\n\n#\n\n", "\n\n---\n\n", "\n\n⁂\n\n", "\n\nII\n\n", " * * * ", "\n***\n"]
)
def test_a_mark_cuts_even_a_conversation(mark):
    outline = scant.segment(SHOP.replace('\n\n"Across', f'{mark}"Across'), granularity=0.01)
    assert starts(outline) == ["Ines", '"Across']
    assert outline.passages[1].opening == mark.strip()


@pytest.mark.parametrize("line", ['"..."', "Three.", "I ran.", "…"])
def test_a_short_line_of_the_story_is_no_mark(line):
    outline = scant.segment(SHOP.replace('"Across', f'{line}\n\n"Across'))
    assert "heading" not in {passage.type for passage in outline.passages}


@pytest.mark.parametrize("story", [STORY, BOOK], ids=["story", "book"])
def test_front_and_back_matter_are_no_scenes(story):
    header, footer = (
        f"*** {edge} OF THE PROJECT GUTENBERG EBOOK THE LAMP ***\n\n" for edge in ("START", "END")
    )
    outline = scant.segment(f"A notice.\n\n{header}{TITLE_PAGE}{story}\n{footer}He signed the licence.\n")
    assert (outline.passages[0].type, outline.passages[-1].type) == ("front-matter", "back-matter")
    assert starts(outline) == starts(scant.segment(story))


def test_a_finer_outline_keeps_the_scene_starts_of_a_coarser_one(long_story):
    outlines = [scant.segment(long_story, granularity=one) for one in ("coarse", None, "fine", 3)]
    assert outlines[1] == scant.segment(long_story, granularity="medium")
    for coarse, fine in pairwise(outlines):
        assert len(coarse) < len(fine)
        kept = {scene.start for scene in coarse} & {passage.start for passage in fine.passages}
        assert len(kept) > 0.9 * len(coarse)  # a start is lost only within non-scene text


@pytest.mark.parametrize("wanted", range(1, 10))
def test_scenes_fixes_their_number(wanted):
    assert len(scant.segment(STORY, scenes=wanted)) == wanted


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["--scenes", 2], 1, "book.txt: headings and break marks already divide the text into 3"),
        (["--scenes", 99], 1, "ask for fewer"),
        (["--scenes", 4, "--granularity", "fine"], 2, "not both"),
        (["--granularity", "nan"], 2, "coarse, medium, fine"),
        (["--granularity", "0"], 2, "above 0"),
        (["--model", "vdl"], 2, "not for scenes"),
        (["--model", "missing"], 1, "neither a folder nor a shipped model"),
        (["--format", "brat"], 2, "name a folder"),
    ],
)
def test_a_wrong_call_says_why(cli, tmp_path, arguments, code, message):
    assert message in cli("segment", write(tmp_path / "book.txt", BOOK), *arguments, code=code).stderr


def test_segment_takes_a_text_a_path_or_a_document(tmp_path):
    given = STORY, write(tmp_path / "story.txt", STORY), scant.Document("story", STORY)
    assert len({scant.segment(one).annotation for one in given}) == 1
    with pytest.raises(scant.UsageError, match="not a bytes"):
        scant.segment(STORY.encode())


FRAGMENTS = [
    SHOP,
    STAIRS,
    "Chapter 2",
    "II",
    "* * *",
    "…",
    '"',
    "\ufeff",
    "🐟",
    "\u2028",
    "\x00",
    "Go",
    "_",
    ".",
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*FRAGMENTS, " ", "\n", "\n\n", "\r\n"]), max_size=14).map("".join))
def test_passages_cover_any_text_and_make_valid_brat(text):
    outline = scant.segment(text, granularity="fine")
    covered = "".join(text[passage.start : passage.end] for passage in outline.passages)
    assert "".join(covered.replace("\ufeff", "").split()) == "".join(text.replace("\ufeff", "").split())
    assert len(outline) == len(outline.annotation.spans)
    assert scant.validate([outline.document]).errors == 0


def test_the_outline_and_the_tables_agree(cli, cli_json, tmp_path):
    book = write(tmp_path / "book.txt", BOOK)
    assert cli("segment", book).stdout.startswith("book: 4 scenes\n\nChapter I\n  scene 1    1.00")
    [document] = cli_json("segment", book)["documents"]
    assert document["passages"] == [passage.as_json() for passage in scant.segment(BOOK).passages]
    cli("segment", book, "-o", tmp_path / "scenes.csv")
    rows = csv.DictReader((tmp_path / "scenes.csv").read_text("utf-8").splitlines())
    assert [int(row["start"]) for row in rows] == [passage["start"] for passage in document["passages"]]
    assert r"\toprule" in cli("segment", book, "--format", "latex").stdout
    assert "is an input" in cli("segment", book, "--format", "csv", "-o", book, code=1).stderr


def test_brat_files_are_valid_and_replace_nobodys_work(cli, tmp_path):
    texts, out = tmp_path / "texts", tmp_path / "out"
    book = write(texts / "a" / "book.TXT", "\ufeff" + BOOK.replace("\n", "\r\n"))
    write(texts / "story.txt", STORY)
    write(texts / "binary.txt", "\0")
    assert "left out 1 of 3" in cli("segment", texts, "-o", out, "--jobs", 2, code=1).stderr
    assert (out / "a" / "book.txt").read_bytes() == book.read_bytes()
    cli("validate", "--strict", out)
    write(out / "story.ann", "")
    assert "--force" in cli("segment", texts / "story.txt", "-o", out, code=1).stderr
    assert (out / "story.ann").read_text() == ""


def test_every_scene_tells_of_its_origin():
    annotation = scant.segment(STORY).annotation
    [origin] = origins(annotation)
    assert (origin.model, origin.seen_in_training) == ("segmenter", False)
    assert origins(scant.Annotation.of(annotation.spans[-1:])) == {origin}
    assert origins(scant.segment(STORY, scenes=3).annotation) != {origin}


@pytest.mark.parametrize("cut_into_chapters", [False, True])
def test_scores_on_a_book_that_taught_the_shipped_model_are_refused(
    cli, shared_data, tmp_path, cut_into_chapters
):
    texts = shared_data / "novels" / "876_life_in_the_ironmills_or_the_korl_woman.txt"
    if cut_into_chapters:
        cli("init", tmp_path / "project", texts, "--annotators", "a", "--chapters")
        texts = tmp_path / "project" / "a"
    out = tmp_path / "out"
    cli("segment", texts, "-o", out)
    assert "was trained on" in cli("evaluate", out, out, code=1).stderr
    assert "Seen in training" in cli("evaluate", out, out, "--allow-training").stdout


def test_the_shipped_model_is_small_and_needs_no_torch():
    assert sum(path.stat().st_size for path in (SHIPPED / "segmenter").iterdir()) < 20_000_000
    program = "import sys, scant; scant.segment('Go.'); assert not {'torch', 'pandas'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_another_scene_model_keeps_to_the_layout_too():
    outline = scant.segment(TITLE_PAGE + BOOK, scant.train("even", "sample"), scenes=5)
    assert len(outline) == 5
    assert [one.type for one in outline.passages if not one.scene] == ["front-matter", *["heading"] * 3]


@pytest.mark.parametrize(
    "note", ["[Illustration: The shop. Ines at the counter.]", "[Footnote 1: A kind of lamp.]"]
)
def test_a_scene_goes_round_a_note(note):
    talk = '"Is it late?" she asked.\n\n"Not yet," he said.\n\n'
    text = f"{SHOP}\n\n{talk}{note}\n\n{talk}"
    outline = scant.segment(text)
    assert len(outline) == len(scant.segment(text.replace(note, "")))
    assert [one.type for one in outline.passages][-3:] == ["SDS", "note", "SDS"]
    assert outline.passages[-3].scene == outline.passages[-1].scene == len(outline.document.scenes)
    assert sum(scene.words for scene in outline) == len(text.replace(note, "").split())
    assert not scant.validate(outline.document).problems
    assert len(scant.segment(text, scenes=3)) == 3


def test_a_passage_has_its_chapters_heading_and_position():
    book = f"Prologue\n\n{STORY}\n\nChapter 1\n\n{STORY}\n\nChapter 2\n\n{STORY}"
    places = {(one.chapter, one.heading) for one in scant.segment(book)}
    assert places == {(1, "Prologue"), (2, "Chapter 1"), (3, "Chapter 2")}


@pytest.mark.parametrize("command", [["segment"], ["vdl"], ["report", "-o", "page.html"]])
def test_every_command_has_the_doubts_of_init(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    book = write(tmp_path / "book.txt", "".join(f"Chapter {number}\n\n{STORY}\n\n" for number in (1, 2, 4)))
    said = cli("init", "p", book, "--annotators", "a", "--chapters").stderr.splitlines()
    [doubt] = [line for line in said if line.startswith("warning")]
    assert doubt in cli(*command, book).stderr
    with pytest.warns(scant.ScantWarning, match="Chapter 4"):
        scant.segment(book)
