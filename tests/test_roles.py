"""Which words of a text are story, and what the others are."""

import warnings
from itertools import groupby, pairwise
from pathlib import Path

import pytest

import scant
from scant.errors import ScantWarning
from scant.text.gutenberg import body_range
from scant.text.layout import Layout
from scant.text.matter import kind_of

FAULTS = Path(__file__).parent / "data" / "faults" / "books"
LINE = "The ferry left at dawn, and nobody on the quay thought to wave it off."
PROSE = "\n\n".join([" ".join([LINE] * 4)] * 4)
TALK = "\n\n".join(['"Is it late?" asked Wenna.'] * 4)
TWO = ["Chapter 1", PROSE, "Chapter 2", PROSE]
START = "*** START OF THE PROJECT GUTENBERG EBOOK FERRIES ***"
END = "*** END OF THE PROJECT GUTENBERG EBOOK FERRIES ***"
SMALL_PRINT = "***START**THE SMALL PRINT!**START***\n\nYou may copy it.\n\n*END*THE SMALL PRINT!*END*"


def joined(*paragraphs):
    return "\n\n".join(paragraphs) + "\n"


def stretches(layout):
    """Each run of sentences that have one role, as that role and their words."""
    for role, run in groupby(zip(layout.roles, layout.sentences, strict=True), key=lambda pair: pair[0]):
        places = [place for _, place in run]
        yield role, " ".join(layout.text[places[0][0] : places[-1][1]].split())


def untold(text):
    return [(role, words) for role, words in stretches(Layout(text)) if role != "prose"]


def story(text):
    return " ".join(words for role, words in stretches(Layout(text)) if role == "prose")


def flat(*paragraphs):
    return " ".join(joined(*paragraphs).split())


@pytest.mark.parametrize(
    ("name", "chapters", "front", "notes"),
    [
        ("appendix", 3, 0, 0),
        ("contents-as-chapter", 23, 217, 0),
        ("letters-weekday-titles", 1, 2, 0),
        ("licence-between-chapters", 3, 23, 2),
        ("narrative-headings", 7, 0, 0),
        ("note-to-self", 3, 0, 0),
        ("prologue", 4, 9, 0),
        ("prologue-untitled-short", 4, 5, 0),
        ("quoted-story-titles", 5, 11, 0),
        ("smallprint-at-end", 3, 22, 0),
        ("the-end", 1, 0, 0),
        ("title-page-as-chapter", 3, 487, 0),
    ],
)
def test_faults(name, chapters, front, notes, tmp_path):
    path = FAULTS / f"{name}.txt"
    layout = Layout(path.read_text("utf-8"))
    found = list(stretches(layout))
    assert len(layout.contents.chapters) == chapters
    assert sum(len(words.split()) for role, words in found if role == "front-matter") == front
    assert sum(role == "note" for role, _ in found) == notes
    assert all(len(words.split()) < 10 for role, words in found if role == "heading")
    assert all("GUTENBERG" in words.upper() for role, words in found if role == "back-matter")
    # Only one of them has running prose that is left out.
    assert len(layout.contents.doubts) == (name == "title-page-as-chapter")
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        scant.init(tmp_path / "p", path, ["a"], chapters=True)
    assert len(raised) == len(layout.contents.doubts)
    kept = "".join("".join(document.text.split()) for document in scant.read(tmp_path / "p"))
    assert all("".join(words.split()) in kept for role, words in found if role == "prose")


def test_a_narrative_opens_its_first_chapter():
    chapters = Layout((FAULTS / "narrative-headings.txt").read_text("utf-8")).contents.chapters
    assert chapters[3].heading.startswith("SECOND NARRATIVE.")


@pytest.mark.parametrize(
    "line",
    [
        "Notes fell out of the book.",
        "Preface it how you like, she said.",
        "Introduction to the family was a trial.",
        "Appendix or no appendix, he would sail.",
        "Index finger raised, he waited.",
        "Acknowledgements were muttered.",
        "Conclusion: he had lied.",
        "The end.",
        "Contents unknown.",
        "Also by then it was dark.",
        "For years nobody came.",
        "To London, then, and quickly.",
        "By God!",
        "I WON'T GO!",
        "Oooo!",
        "*She had not meant it.*",
        "* Buy rope",
        "[1] Attack the gate",
        "[She waits. Nobody comes.]",
        "#blessed",
        "ROOMS $3.00",
        "She had found the book on Project Gutenberg.",
        "For Anna, who hated boats, the day began badly.",
        "The label said © 1952 and nothing else.",
        "Preview of the sale was at ten, and she was late.",
        "Read on for a while, she told herself.",
        "Books by the hundred lay on the floor, and she read the spines:",
        "Praise for the cook came from every side—",
    ],
)
@pytest.mark.parametrize("place", ["first", "middle", "last chapter"])
def test_a_line_of_the_story_that_looks_like_matter(line, place):
    if place == "first" and line[-1].isalnum():
        return  # such a line is a title, there
    paragraphs = {
        "first": [line, PROSE, PROSE],
        "middle": [PROSE, PROSE, line, PROSE],
        "last chapter": ["Chapter 1", PROSE, "Chapter 2", PROSE, line, LINE],
    }[place]
    assert story(joined(*paragraphs)) == flat(*(one for one in paragraphs if not one.startswith("Chapter")))


@pytest.mark.parametrize("mark", ["xxx", "XxXxX", "x x x", "oOo", "~oOo~", "o0o", "-o-o-o-", "§", "=" * 99])
@pytest.mark.parametrize("around", ["\n\n", "\n", "\r\n    ", "\r\n\r\n    "])
def test_break_marks(mark, around):
    assert untold(f"{PROSE}{around}{mark}{around}{PROSE}") == [("heading", mark)]


@pytest.mark.parametrize("mark", ["-x-", "<><><>", "[scene break]", "<hr>"])
def test_rarer_marks_stand_as_paragraphs(mark):
    assert untold(joined(PROSE, mark, PROSE)) == [("heading", mark)]


@pytest.mark.parametrize(
    "note",
    [
        "[Illustration]",
        '[Illustration: "It is late," said Wenna.\n\nTHE WALL [see p. 4]\n\nShe waited.]',
        "[Illustration: the bracket is never closed",
        "[Footnote A: So called in the north.\n\nIt is not so called now.]",
        "[Sidenote: The ferry sails.]",
        "[Pg 12]",
        "{The ferry sails: p12.jpg}",
        "![The ferry](ferry.png)",
        "Transcriber's Note:\n\nA page is torn here.",
        "(A/N: sorry this is late!)",
        "[1] Called so in the north.--Ed.",
        '[1] Compare the ballad:--\n\n"The tide is out."',
        "* Called so in the north.",
        SMALL_PRINT,
        f"{END}\n\nYou may copy this eBook.\n\n{START}",
    ],
)
def test_notes(note):
    text = joined(
        START, "Chapter 1", PROSE, "It was a coble,* or a keel.[1]", note, PROSE, "Chapter 2", PROSE, END
    )
    assert [words for role, words in untold(text) if role == "note"] == [flat(note)]
    assert story(text) == flat(PROSE, "It was a coble,* or a keel.[1]", PROSE, PROSE)


def test_an_authors_note_ends_a_chapter_in_the_middle():
    text = joined("Chapter 1", PROSE, "Author's Note", "Thank you all.", "More soon.", "Chapter 2", PROSE)
    assert story(text) == flat(PROSE, PROSE)


@pytest.mark.parametrize(
    "paragraphs",
    [
        ["PREFACE", PROSE],
        ["Introduction", PROSE, TALK, "Chapter 1", PROSE, "Chapter 2", PROSE],
        ["Introduction", PROSE * 2, "Chapter 2", PROSE, "Chapter 3", PROSE],
        ["Chapter 1", PROSE, "Chapter 2", PROSE, "THE END", PROSE],
        ["Chapter 1", PROSE, "Chapter 2", PROSE, "THE END", "Epilogue", PROSE],
        ["Chapter 1", "Fog", PROSE, "Chapter 2", "Salt", PROSE, "Chapter 3", "The End", PROSE],
        ["Chapter 1", "Fog", PROSE, "Chapter 2", "Salt", PROSE, "Chapter 3", "Notes", PROSE],
        ["Chapter 1", PROSE, "Chapter 2", PROSE, "NOTE", PROSE],
        ["Prologue", PROSE, "Contents", "Chapter 1\nChapter 2", "Chapter 1", PROSE, "Chapter 2", PROSE],
        [PROSE, PROSE, "EXTRACTS", PROSE, TALK],
        ["Before", PROSE, "Chapter 1", PROSE, "Chapter 2", PROSE],
        ["Author's Note", "Thank you all.", "* * *", PROSE],
        [PROSE, "Copyright 2020 A. Nobody", "About the Author", "She lives by the sea."],
        [START, "Chapter 1", PROSE, "End of Project Gutenberg's Ferries, Volume 1", "Chapter 2", PROSE],
        ["The Project Gutenberg Etext of Ferries", PROSE, SMALL_PRINT, PROSE],
        *([*TWO, line, PROSE] for line in ("Notes.", "Index.", "Appendix.", "Dedication.", "ADVERTISEMENT")),
        [*TWO, "Acknowledgments", "Thank you all.", "Bonus Epilogue", PROSE],
        [*TWO, PROSE, "Author's Note", "A word on the dates.", "* * *", PROSE, PROSE],
        [*TWO, PROSE, "Disclaimer: I Own Nothing", PROSE, PROSE],
        ["Dedication", "This book is for my mother, who rowed.", PROSE, *TWO],
        ["Author's Note", "Thank you all.", "* * *", PROSE, *TWO],
        [PROSE, "CONTENTS: ONE LIVE GOOSE", PROSE, *TWO, PROSE, PROSE],
        ["THE ADVERTISEMENT", PROSE, "SALT", PROSE, "THE AUTHORITIES", PROSE],
        ["Contents", "Prologue", "Chapter 1", "Chapter 2", "About the Author", "Prologue", PROSE, *TWO],
        ["Preface to a Murder", PROSE, "* * *", PROSE],
        ["Content Warning: Drowning", PROSE, TALK, *TWO],
        ["Preface", "Thank you all.", "Prologue: the night of the gale.", PROSE, *TWO],
        *([*TWO, *[PROSE] * 4, label, "Nothing else.", *TWO] for label in ("Errata", "Acknowledgments")),
        ["PART ONE", "Chapter 1", LINE, "Chapter 2", LINE, "PART TWO", *TWO, PROSE, PROSE],
    ],
)
def test_running_prose_is_story(paragraphs):
    text = joined(*paragraphs)
    assert story(text).count(LINE) == text.count(LINE)


@pytest.mark.parametrize(
    "heading",
    ["Chapter 7", "CHAPTER XII\n\nFOG", "XII", "7. Fog", "PART II\n\nI", "LETTER IV", "Epilogue"],
)
def test_a_chapter_on_its_own(heading):
    layout = Layout(joined(heading, PROSE))
    assert list(stretches(layout)) == [("heading", flat(heading)), ("prose", flat(PROSE))]
    assert not layout.contents.doubts


def test_a_chapter_on_its_own_keeps_its_sections():
    text = joined("Chapter 7", "I", PROSE, "II", PROSE)
    assert len(Layout(text).contents.chapters) == 1
    assert untold(text) == [("heading", "Chapter 7 I"), ("heading", "II")]


def test_the_next_books_first_chapter_is_back_matter():
    chapters = [one for n in range(1, 6) for one in (f"Chapter {n}", PROSE)]
    layout = Layout(joined(*chapters, "Sneak Peek: The Second Ferry", "Chapter 1", PROSE))
    assert [part.kind for part in layout.contents.parts] == ["chapter"] * 5 + ["back"]


@pytest.mark.parametrize(
    "titles",
    [
        ["Anna", "Ben", "Anna", "Ben"],
        ["Day One", "Day Two", "Day Three"],
        ["# the lamp", "# the rope", "# the wall"],
        ["Chapter 1\nChapter 1: Fog", "Chapter 2\nChapter 2: Salt", "Chapter 3\nChapter 3: Tar"],
        ["# Part One\n\n## Fog", "## Salt", "# Part Two\n\n## Tar"],
        ["## Chapter 1", "## Chapter 2", "## Ten Years Later"],
        ["Chapter 999", "Chapter 1000", "Chapter 1001"],
        ["Chapter 1: Fog", "Chapter 2: " + "Salt, Tar and " * 16 + "Rope", "Chapter 3: Tar"],
        ["§ 1", "§ 2", "§ 3"],
        ["(1)", "(2)", "(3)"],
        ["Chapter 1", "Chapter 2", "Bonus Chapter"],
    ],
)
@pytest.mark.parametrize("newline", ["\n\n", "\n"])
def test_modern_headings(titles, newline):
    text = joined(*(one for title in titles for one in (title, PROSE))).replace("\n\n", newline)
    contents = Layout(text).contents
    assert (len(contents.chapters), contents.doubts) == (len(titles), ())
    assert story(text) == flat(*[PROSE] * len(titles))


@pytest.mark.parametrize(
    ("paragraphs", "count"),
    [
        (
            [
                "THE LAMP",
                "CHAPTER I",
                ...,
                "CHAPTER II",
                ...,
                "THE ROPE",
                "CHAPTER I",
                ...,
                "CHAPTER II",
                ...,
            ],
            4,
        ),
        (["THE LAMP", "By A. Nobody", ..., "THE ROPE", "By B. Body", ..., "THE WALL", "By C. Any", ...], 3),
        (["Contents", "The Lamp\nNotes\nThe Wall", "The Lamp", ..., "Notes", ..., "The Wall", ...], 3),
        (
            [
                "VOLUME I",
                "CHAPTER I",
                ...,
                "END OF VOL. I.",
                "VOLUME II",
                "CHAPTER I",
                ...,
                "CHAPTER II",
                ...,
            ],
            3,
        ),
        (["Chapter 1", "Notes:", "Sorry, I had exams.", "Chapter Text", ..., "Chapter 2", ...], 2),
        ([..., ..., "THE END", "Thank you for reading! " + "Please tell a friend. " * 20], 1),
        ([..., ..., "About the Author: she lives by the sea."], 1),
        (["---\ntitle: The Ferry\ntags: [sea, fog]\n---", ..., "**AN: more soon!**", "TBC"], 1),
        (["ILLUSTRATIONS", *[f"{LINE}     {page}" for page in (4, 9, 12)], "I", ..., "II", ...], 2),
        (["CONTENTS", *[f"{n}. In which {LINE * 3}" for n in ("I", "II")], "I", ..., ..., "II", ..., ...], 2),
        (["Contents", "Fog\nWhat the Tide\n  Left", "FOG", ..., "WHAT THE TIDE LEFT", ...], 2),
        (["Contents", "Fog\nSalt", "FOG", ..., "SALT", "CHAPTER I", ..., "CHAPTER II", ...], 3),
        ([f"It is in the public domain. {LINE * 2}", "I", ..., "II", ..., "[The end of Fog by A. Body]"], 2),
    ],
)
def test_only_the_story_is_prose(paragraphs, count):
    text = joined(*(PROSE if one is ... else one for one in paragraphs))
    contents = Layout(text).contents
    assert (len(contents.chapters), contents.doubts) == (count, ())
    assert story(text) == flat(*[PROSE] * paragraphs.count(...))


@pytest.mark.parametrize(
    "paragraphs",
    [
        ["Letter 1", "To Mrs. Nobody, with love.", PROSE],
        ["Chapter 1", "One may as well start with the ferry.\n", PROSE],
        ["II", "What now?", PROSE, "Why not?", PROSE, "—You, Wenna, who sent it?", PROSE],
    ],
)
def test_a_chapter_on_its_own_keeps_its_short_lines(paragraphs):
    assert story(joined(*paragraphs)) == flat(*paragraphs[1:])


@pytest.mark.parametrize("label", ["chapter ", ""])
def test_headings_in_small_letters(label):
    assert story(joined(f"{label}one", PROSE, f"{label}two", PROSE)) == flat(PROSE, PROSE)


@pytest.mark.parametrize(
    ("paragraphs", "count"),
    [
        (["Chapter 1", PROSE, f"Chapter Seven. {LINE}", PROSE, "Chapter 2", PROSE], 2),
        ([f"Chapter 1\n{LINE}[1]\n{LINE}\n[1] So it is said.\nChapter 2\n{LINE}\n{LINE}"], 2),
        ([LINE, "One.", PROSE, "Two.", PROSE, "Three.", PROSE], 1),
    ],
)
def test_numbers_in_the_story_do_not_change_its_chapters(paragraphs, count):
    contents = Layout(joined(*paragraphs)).contents
    assert (len(contents.chapters), contents.doubts) == (count, ())


def test_a_preview_raises_no_doubt():
    layout = Layout(joined(*TWO, "Read on for an excerpt from the next book!", TALK))
    assert (layout.contents.parts[-1].kind, layout.contents.doubts) == ("back", ())


def test_the_contents_name_stories_that_follow_a_novel():
    novel = ["THE FERRY", "CHAPTER I", PROSE, "CHAPTER II", PROSE]
    text = joined("Contents", "The Ferry\nFog\nSalt", *novel, "FOG", PROSE, "SALT", PROSE)
    assert [one.heading for one in Layout(text).contents.chapters] == [
        "CHAPTER I",
        "CHAPTER II",
        "FOG",
        "SALT",
    ]


def test_contents_with_synopses():
    entries = [one for n in ("I", "II", "III") for one in (f"CHAPTER {n}", "The ferry sails, and is lost.")]
    chapters = [one for n in ("I", "II", "III") for one in (f"CHAPTER {n}", PROSE * 4)]
    text = joined("CONTENTS", *entries, *chapters)
    assert untold(text)[0] == ("front-matter", flat("CONTENTS", *entries))
    assert not Layout(text).contents.doubts


def test_given_sentences_may_cross_paragraphs():
    text = joined("Chapter 1", PROSE, "Chapter 2", PROSE, "THE END")
    cuts = [0, 4, 20, text.index("Chapter 2") - 9, text.index("Chapter 2") + 9, len(text) - 20, len(text)]
    layout = Layout(text).with_sentences(list(pairwise(cuts)))
    assert layout.roles == ["heading", *["prose"] * 5]


@pytest.mark.parametrize(
    ("heading", "before", "after"),
    [
        ("Preface", "front", "back"),
        ("About the Author", "front", "back"),
        ("Appendix B: Tides", "front", "back"),
        ("Introduction", "front", "chapter"),
        ("Prologue", "chapter", "chapter"),
        ("Notes from the Quay", "chapter", "chapter"),
    ],
)
def test_kind_of_a_heading(heading, before, after):
    assert (kind_of(heading), kind_of(heading, after_story=True)) == (before, after)


def test_init_gives_the_headings_where_positions_differ(tmp_path, cli):
    for name, first in (("framed", "Letter 1"), ("plain", "")):
        (tmp_path / f"{name}.txt").write_text(
            joined(first, PROSE * bool(first), "Chapter 1", PROSE, "Chapter 2", PROSE)
        )
    notes = cli("init", tmp_path / "p", *tmp_path.glob("*.txt"), "--annotators", "a", "--chapters").stderr
    assert (
        "framed.txt: the documents are numbered by position: 01 Letter 1; 02 Chapter 1; 03 Chapter 2" in notes
    )
    assert notes.count("by position") == 1


def test_init_warns_of_prose_in_the_frame_without_chapters(tmp_path):
    (tmp_path / "t.txt").write_text(joined(START, PROSE, END, PROSE))
    with pytest.warns(ScantWarning, match="footer holds running prose"):
        scant.init(tmp_path / "p", tmp_path / "t.txt", ["a"])


def test_what_the_novels_leave_out(shared_data):
    """Every stretch of over 100 words that is not prose. Each was read, and is no part of its story."""
    found = []
    for path in sorted(shared_data.glob("*novels/*.txt")):
        text = path.read_text("utf-8")
        layout = Layout(text[slice(*body_range(text))])
        # Paragraphs stand in for sentences, which take longer to find.
        layout = layout.with_sentences(layout.paragraphs)
        sizes = [(role, len(words.split())) for role, words in stretches(layout) if role != "prose"]
        found += [f"{path.name}\t{role}\t{size}" for role, size in sizes if size > 100]
    assert found == (FAULTS.parents[1] / "not_story.tsv").read_text("utf-8").splitlines()[1:]
