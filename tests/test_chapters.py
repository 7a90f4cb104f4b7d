import csv
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scant.text.chapters import split_chapters
from scant.text.gutenberg import body_range
from scant.text.layout import Layout

SENTENCE = "The ferry left at dawn, and nobody on the quay thought to wave it off.\n"
PROSE = "\n".join([SENTENCE * 5] * 4)
TALK = '"Is it late?" asked Wenna.\n\n'
HEADER = "The Project Gutenberg eBook of Ferries\n\n*** START OF THE PROJECT GUTENBERG EBOOK FERRIES ***\n\n"
FOOTER = "\n*** END OF THE PROJECT GUTENBERG EBOOK FERRIES ***\n\nSection 1. Terms\n"


def book(*headings):
    return "".join(f"{heading}\n\n{PROSE}\n\n\n" for heading in headings)


def headings(text):
    return [chapter.heading for chapter in split_chapters(text).chapters]


def kinds(text):
    return [part.kind for part in split_chapters(text).parts]


def doubts(text):
    return " ".join(split_chapters(text).doubts)


def assert_tiles(text, parts):
    assert "".join(text[part.start : part.end] for part in parts) == text
    assert all(part.start <= part.body <= part.end for part in parts)
    assert all(a.end == b.start for a, b in pairwise(parts))


@pytest.mark.parametrize(
    "titles",
    [
        ["Chapter 1", "Chapter 2", "Chapter 3"],
        ["CHAP. I.", "CHAP. II.", "CHAPTER THE LAST"],
        ["_Chapter One_", "_Chapter Two_", "_Chapter Three_"],
        ["First Chapter", "Second Chapter", "Third Chapter"],
        ["I", "II", "III"],
        ["[ 1 ]", "[ 2 ]", "[ 3 ]"],
        ["One", "Two", "Three"],
        ["01 The Quay", "02 The Crossing", "03 Landfall"],
        ["I. The Quay", "II.", "III. Landfall"],
        ["LETTER I", "LETTER II", "LETTER III"],
        ["Letter 1", "Letter 2", "Chapter 1", "Chapter 2"],
        ["PART I", "PART II"],
        ["Prologue", "Chapter 1", "Interlude", "Chapter 2", "Epilogue"],
    ],
)
def test_heading_styles(titles):
    assert headings(book(*titles)) == titles
    assert not doubts(book(*titles))


def test_compound_number_words_count_on():
    text = book("Chapter Ninety-nine", "Chapter One Hundred", "Chapter One Hundred and One")
    assert len(headings(text)) == 3
    assert "numbering" not in doubts(text)


def test_heading_holds_the_part_and_the_title():
    text = book("BOOK I\n\nOUTWARD\n\n\nCHAPTER I\n\nThe Quay", "CHAPTER II\n\nConclusion")
    first, second = split_chapters(text).chapters
    assert first.heading == "BOOK I OUTWARD CHAPTER I The Quay"
    assert second.heading == "CHAPTER II Conclusion"
    assert text[first.body : first.end].strip() == PROSE.strip()


def test_an_opening_shout_is_not_a_title():
    assert headings(book('Chapter 1\n\n"AHOY!"', "Chapter 2", "Chapter 3"))[0] == "Chapter 1"


def test_numbering_may_restart_in_each_book():
    text = book("Book the First\n\nI", "II", "Book the Second--the return\n\nI", "II")
    assert len(headings(text)) == 4
    assert not doubts(text)


def test_sections_are_not_chapters():
    assert headings(book("Chapter 1\n\nI", "II", "Chapter 2\n\nI", "II")) == ["Chapter 1", "Chapter 2"]
    assert headings(book("PROLOGUE\n\nI", "II", "I", "II", "III")) == ["PROLOGUE", "I", "II", "III"]


@pytest.mark.parametrize("titles", [["I. THE QUAY", "II. FOG", "III. SALT"], ["THE QUAY", "FOG", "SALT"]])
def test_a_story_in_a_collection_is_one_chapter(titles):
    first, second, third = titles
    assert headings(book(f"{first}\n\nI.", "II.", second, f"{third}\n\nI.", "II.")) == titles


@pytest.mark.parametrize("spacing", ["\n", "\n\n"])
@pytest.mark.parametrize(
    "titles",
    [
        ["Prologue", "Chapter 1. Fog", "Chapter 2. Salt", "Epilogue"],
        ["I", "II", "III"],
        ["FOG", "SALT", "TAR"],
    ],
)
def test_contents_and_preface_are_front_matter(titles, spacing):
    text = f"CONTENTS\n\n{spacing.join(titles)}\n\n\n" + book("PREFACE", *titles)
    assert headings(text) == titles
    assert kinds(text) == ["front"] + ["chapter"] * len(titles)


def test_a_story_with_a_poem_in_it_is_one_chapter():
    stanzas = "".join(f"{n}.\n\n  The tide is out,\n  the boats lie down.\n\n" for n in ("I", "II", "III"))
    text = f"{PROSE}\n{stanzas}{PROSE * 3}"
    assert kinds(text) == ["chapter"]
    assert not doubts(text)


def test_signs_in_a_story_are_not_titles():
    assert kinds(PROSE * 2 + "\n" + book("NO MOORING", "KEEP OUT", "WET PAINT", "FOR SALE")) == ["chapter"]


def test_prose_that_mentions_a_chapter_is_no_heading():
    text = book("Chapter 1", "Chapter 2 was the one she liked best.", "Chapter 2")
    assert headings(text) == ["Chapter 1", "Chapter 2"]


def test_blank_lines_are_not_needed():
    assert headings("Chapter 1\nShe left.\nChapter 2\nShe came back.") == ["Chapter 1", "Chapter 2"]


def test_notes_after_the_story_are_back_matter():
    text = book("Chapter 1", "Chapter 2") + "THE END\n\nThe type was set by hand.\n"
    assert kinds(text) == ["chapter", "chapter", "back"]


def test_line_endings_and_bom_change_nothing():
    text = HEADER + book("Part I\n\nChapter 1\n\nFog", "Chapter 2\n\nSalt") + FOOTER
    assert kinds(text) == ["front", "chapter", "chapter", "back"]
    for plain in (text, book("I", "II")):
        assert headings("\ufeff" + plain.replace("\n", "\r\n")) == headings(plain)
        assert kinds("\ufeff" + plain) == kinds(plain)


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        (book("Chapter 1", "Chapter 2", "Chapter 4"), 'from "Chapter 2" to "Chapter 4"'),
        (PROSE + "\n" + book("Chapter 3", "Chapter 4"), "earlier ones"),
        (book("Chapter 1", "Chapter 2", "Chapter 3") + PROSE * 40, "may hide a heading"),
        (PROSE * 80, "No chapter headings"),
        (book("Chapter 1", "Chapter 2", "Chapter 3") + "ABOUT THE AUTHOR\n\n" + TALK * 3, "back matter"),
        (HEADER + PROSE + FOOTER + "\n" + PROSE, "footer holds running prose"),
        ("Contents\n\n1. Fog\n2. Salt\n3. Tar\n\n\n" + book("Chapter 1", "Chapter 2"), "list 3 chapters"),
        ("PREFACE\n\n" + PROSE * 5 + "\n" + book("Chapter 1", "Chapter 2"), "front matter"),
    ],
    ids=["gap", "late start", "outsized", "no headings", "talk", "footer", "contents", "long preface"],
)
def test_doubts(text, doubt):
    assert doubt in doubts(text)


@pytest.mark.parametrize(
    "header",
    [
        HEADER,
        "***START OF THIS PROJECT GUTENBERG EBOOK FERRIES, AND\nOTHER BOATS***\n\n",
        HEADER + "Produced by A. Reader and the\nProofreading Team\n\n\n",
        "Terms.\n*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*END*\n\nThis etext was prepared by Al.\n\n",
    ],
)
@pytest.mark.parametrize("footer", [FOOTER, "\nEnd of Project Gutenberg's Ferries\n" + FOOTER])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_body_range_leaves_out_gutenberg(header, footer, newline):
    text = (header + SENTENCE + footer).replace("\n", newline)
    start, end = body_range(text)
    assert text[start:end].strip() == SENTENCE.strip()


@pytest.mark.parametrize("text", ["", PROSE, "Produced by the sea, the salt was grey.\n\nIt sold well."])
def test_body_range_is_the_whole_of_other_texts(text):
    assert body_range(text) == (0, len(text))


FRAGMENTS = ["Chapter 1", "Chapter 2", "I", "II", "1. Fog", "BOOK I", "Book II", "Prologue", "Epilogue"]
FRAGMENTS += ["Contents", "THE END", "SALT", "\ufeff", PROSE, HEADER, FOOTER]
PIECES = st.tuples(
    st.sampled_from(FRAGMENTS) | st.text(max_size=8), st.sampled_from(["\n", "\n\n", "\r\n\r\n"])
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(PIECES.map("".join), max_size=25).map("".join) | st.text())
def test_parts_tile_any_text(text):
    assert_tiles(text, split_chapters(text).parts)


@pytest.mark.parametrize(
    "unit", [" ", "\n", "*", "I", "I\n\n", "Chapter 1\n", "Part I\n\nPart II\n\n", "A\n\n", "[Illustration "]
)
def test_repetitive_text_is_laid_out(unit):
    layout = Layout(HEADER + unit * 2_000)
    assert_tiles(layout.text, layout.contents.parts)
    assert len(layout.roles) == len(layout.sentences)


def true_counts():
    with (Path(__file__).parent / "data" / "chapter_counts.tsv").open(encoding="utf-8", newline="") as file:
        return [(row["file"], int(row["chapters"])) for row in csv.DictReader(file, delimiter="\t")]


@pytest.mark.parametrize(("name", "count"), true_counts())
def test_novels(shared_data, name, count):
    """The counts come from each book's numbering, contents and layout, not from the splitter.

    A chapter is a numbered chapter or letter, a story in a collection, a part that has no chapters,
    a headed prologue, interlude, epilogue, finale or conclusion, or story told before the first heading.
    Sections, prefaces, postscripts, envois and notes are not. A work without such divisions is one
    chapter, even when it is made of unnumbered letters or diary entries.
    """
    text = (shared_data / name).read_bytes().decode("utf-8")
    contents = split_chapters(text)
    assert (len(contents.chapters), contents.doubts) == (count, ())
    assert_tiles(text, contents.parts)
