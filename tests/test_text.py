import re
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scant
from scant.text.chapters import split_chapters
from scant.text.paragraphs import split_paragraphs
from scant.text.sentences import split_sentences, surely_holds_a_sentence
from scant.text.tokens import TOKENIZERS

STRAIGHT = str.maketrans("“”‘’`", "\"\"'''")
WORDS = [
    "Mr.",
    "St.",
    "B.",
    "Go",
    "She",
    "went",
    "said",
    "I",
    "3",
    "é",
    "n't",
    "--",
    "[1]",
    "* * *",
    "CHAPTER",
]
PROSE = st.lists(st.sampled_from([*WORDS, *".!?“”’`_—", ". ", " ", " ", "\n", "\r\n", "\ufeff"])).map("".join)


def sentences(text):
    return [" ".join(text[start:end].split()) for start, end in split_sentences(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ['"Go!" she cried.', "He went."],
        ["“Go!” Mrs. Adeyemi cried.", "“Why?” I asked."],
        ["“Why?”", "He asked nothing more."],
        ["Dr. J. R. Okafor lives at No. 5, St. Ives.", "No.", "It was I.", "So he said."],
        ["‘It is late.’", "_Very_ late.", "(It was.)", "Émile waited... and waited."],
        ['"But I--"', "The door shut.", "It cost 3.50, e.g. Tuesday's price."],
        ["`I saw it,' he said.", "`It was there.'", "``Go!'' Tom cried."],
        ['"Who?" Émile asked.', '"Me!" O\'Dea loudly declared.', '"Why?" Madame de Lys went on.'],
        [
            '"Go!" Tom returned with a laugh.',
            '"Go!"',
            "Tom returned to the house.",
            '"No?"',
            "Ann said nothing.",
        ],
        ["—Where? Tom asked.", '"Where?', 'Tom asked me twice."'],
        ["Mons. Quesnel met Mdlle. Roux, the Rt. Hon. É. Gray and J.-P. Roy at Ste. Anne."],
        ["Orla lives in the U.S.A.", "Tom saw the U.S.A. today, and the U.S. Navy.", "So did I."],
        ["It is in Baker St.", "The house is Mrs. K.'s, and I am to ask for Miss B.", "She is in."],
        ["We met at 9 a.m. Tuesday, and left at 5 P.M.", "Tom paid 2s. 6d. for Vol. II on _Nov._ 7."],
        ["She had gone.--", "Tom knew it.”--", "“Why?”--Ann asked.", "It was Mr.--Smith."],
        ["“... And then?”", "He waited.", "“. . . Well . . . ”", "It was true.[1]", "Nobody knew."],
        ["1. The stove was cold.", "2. The wood was wet."],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "The Lamp\n\nShe met Old\nFenwick at the\npier. He said:\n\nGo home\n",
        "The Lamp\r\n \r\nShe met Old\r\nFenwick at the\r\npier. He said:\r\n\r\nGo home",
        "The Lamp\r\rShe met Old\rFenwick at the\rpier. He said:\r\rGo home",
        "\ufeffThe Lamp\nShe met Old Fenwick at the pier. He said:\nGo home\n",
    ],
)
def test_layout_does_not_change_the_sentences(text):
    assert sentences(text) == ["The Lamp", "She met Old Fenwick at the pier.", "He said:", "Go home"]


def test_indents_mark_paragraphs_where_there_are_no_blank_lines():
    text = "    One two\nthree four\nfive.\n    Six seven\neight nine\nten.\n    End of\nit all\nnow"
    assert [text[start:end].split()[0] for start, end in split_paragraphs(text)] == ["One", "Six", "End"]


def test_rewrapping_a_story_keeps_its_sentences():
    for document in scant.load_corpus("sample"):
        text = document.text
        paragraphs = [" ".join(text[start:end].split()) for start, end in split_paragraphs(text)]
        wrapped = [
            textwrap.fill(one, 50, break_on_hyphens=False, break_long_words=False) for one in paragraphs
        ]
        assert sentences("\n\n".join(wrapped)) == sentences("\n".join(paragraphs)) == sentences(text)


@given(PROSE)
def test_sentences_hold_everything_once_and_ignore_quote_style(text):
    ranges = split_sentences(text)
    assert re.sub(r"[\s\ufeff]", "", "".join(text[a:b] for a, b in ranges)) == re.sub(r"[\s\ufeff]", "", text)
    assert all(start < end and not re.search(r"\n\s*\n", text[start:end]) for start, end in ranges)
    assert ranges == split_sentences(text.translate(STRAIGHT))


@given(st.lists(st.one_of(PROSE, st.just("She went. Go on. ")), max_size=5).map("".join), st.data())
def test_a_range_that_surely_holds_a_sentence_does(text, data):
    start, end = sorted(data.draw(st.integers(0, len(text))) for _ in range(2))
    if surely_holds_a_sentence(text, start, end):
        words = (re.compile(r"[^\W_](.*[^\W_])?", re.S).search(text, *one) for one in split_sentences(text))
        assert any(start <= found.start() and found.end() <= end for found in words if found)


def test_a_speech_tag_far_past_a_range_still_counts():
    text = 'She went. Go on!"' + " " * 118 + "Tom said."
    assert not surely_holds_a_sentence(text, 4, 17)
    assert surely_holds_a_sentence(text.replace("said", "left"), 4, 17)


def test_tokens():
    found = TOKENIZERS["words"].findall("Mr. O'Dea didn’t pay Orla's 1,000--_cafe\u0301_ bill...")
    assert " ".join(found) == "Mr. O'Dea did n’t pay Orla 's 1,000 -- _ cafe\u0301 _ bill ..."


@pytest.mark.parametrize(
    ("book", "chapter", "published"),
    [
        ("1342_pride_and_prejudice", 1, 60),
        ("1342_pride_and_prejudice", 3, 86),
        ("1661_the_adventures_of_sherlock_holmes", 1, 638),
        ("1661_the_adventures_of_sherlock_holmes", 6, 561),
    ],
)
def test_counts_are_within_5_percent_of_the_thesis(shared_data, book, chapter, published):
    text = (shared_data / "novels" / f"{book}.txt").read_bytes().decode()
    part = split_chapters(text).chapters[chapter - 1]
    assert len(split_sentences(text[part.start : part.end])) == pytest.approx(published, rel=0.05)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("She came to\nOrla Finch.\n\nShe knocked.\nNobody came.\n", 3),
        ("She met Mrs.\nAdeyemi at the gate.\n", 1),
    ],
)
def test_a_short_wrapped_text_is_not_cut_at_its_wraps(text, count):
    assert len(sentences(text)) == count


def paragraphs(text):
    return [" ".join(text[start:end].split()) for start, end in split_paragraphs(text)]


WRAPPED = "The ferry was late, and the people on the pier had\nbegun to talk of going home by the long\nroad."


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("above", "below"), [("\n", "\n"), ("\n\n", "\n"), ("\n", "\n\n")])
@pytest.mark.parametrize(
    "divider",
    [
        *("CHAPTER I", "Chapter 12.", "Chapter the Last", "CHAPTER TWENTY-ONE"),
        *("Part Two", "EPILOGUE", "XIV"),
        *("CHAPTER II. The Long Road", "II. The Long Road", "## The long road", "_Chapter Eighteen_"),
        *("CHAPTER I\nThe Long Road", "Chapter 3\nTHE LONG ROAD.", "BOOK THE SECOND\nCHAPTER I\nRain"),
        *("* * *", "***", "---", "xxx", "oOo", "-o0o-", "~~~", "    *   *   *   *"),
        *(f"*** {edge} OF THE PROJECT GUTENBERG EBOOK THE FERRY ***" for edge in ("START", "END")),
    ],
)
def test_a_divider_is_a_paragraph_with_no_blank_line_around_it(divider, above, below, newline):
    text = f"{WRAPPED}{above}{divider}{below}{WRAPPED}".replace("\n", newline)
    expected = [" ".join(one.split()) for one in (WRAPPED, *divider.split("\n"), WRAPPED)]
    assert paragraphs(text) == paragraphs("\ufeff" + text) == expected
    assert paragraphs(f"\ufeff{divider}{below}{WRAPPED}".replace("\n", newline)) == expected[1:]


@pytest.mark.parametrize("row", [" * * * ", "\n* * * ", " * *\n* ", " *** "])
def test_a_row_of_stars_between_two_sentences_is_a_paragraph(row):
    assert [one[:3] for one in paragraphs(f"{WRAPPED}{row}“{WRAPPED}")] in (
        ["The", "* *", "“Th"],
        ["The", "***", "“Th"],
    )


@pytest.mark.parametrize(
    "prose",
    [
        "She shut the book, for she had only come as far as\nChapter Three.",
        "The book had been a dull one all along.\nChapter Three was the worst, and there\nOrla slept.",
        "It was dull, and she had never finished\nChapter 3. The lamp went out, and old\nFenwick sang.",
        "He asked who had let the fire go out. Who could it be?\nI.",
        "The letter was from the Countess, who wrote from\n* * * in the spring, and from Lady *** Grey.",
        "The board over the door had been painted, and it said\nNO BOATS TODAY\nin red.",
        "Part of the roof had come down in the night, and old\nFenwick would not go up.",
        "    The tide is out,\n    The boats are in.\n    The gulls are loud,\n    And so begin",
    ],
)
def test_wrapped_prose_is_never_cut(prose):
    assert len(paragraphs(f"{WRAPPED}\n\n{prose}\n\n{WRAPPED}")) == 3


@pytest.mark.parametrize("book", ["27_far_from_the_madding_crowd", "6593_history_of_tom_jones_a_foundling"])
def test_a_chapter_has_the_same_sentences_in_its_book_as_on_its_own(shared_data, book):
    text = (shared_data / "novels" / f"{book}.txt").read_bytes().decode()
    in_book = set(split_sentences(text))
    for part in split_chapters(text).chapters:
        alone = split_sentences(text[part.start : part.end])
        assert {(start + part.start, end + part.start) for start, end in alone} <= in_book
