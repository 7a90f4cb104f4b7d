"""Where the story starts and ends. Running prose is story, unless there is clear evidence that it is not."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from scant.text import matter
from scant.text.book import Book, TextBlock
from scant.text.headings import NUMBERED_RANKS
from scant.text.lines import QUOTES, plain

# Lengths, in words.
LIST_ENTRY = 150  # at most: an entry in the contents with its synopsis, or a stanza
_OPENING = 30  # at least, before a first chapter: less is a motto, or a line on a title page
_EPIGRAPH = 80  # at most
_BLURB = 400  # at most: what a publisher prints ahead of the title page
_CLOSING = 50  # at most: a colophon after "THE END"

_NO_SECTION = ("contents", "list", "transcriber", "footnotes")  # labels that head no running prose
_ENTRY = re.compile(r"(?:[0-9]{1,3}|[IVXLC]{2,7}|[IVX])\.\s")  # one that is too long for a heading


class Opening(NamedTuple):
    line: int
    """The first that is not front matter."""
    words: int
    """Of running prose, from there to the first chapter. With none, the count stops early."""


def story_start(book: Book, first_chapter: int | None) -> Opening:
    """Pass over the front matter, in a book with a first chapter at that line or with none."""
    end = len(book.lines) if first_chapter is None else first_chapter
    # With no chapter to follow, the first sentence is the story's.
    least = 1 if first_chapter is None else _OPENING
    blocks = list(_until_story(book, end))
    start = words = index = 0
    while index < len(blocks) and (first_chapter is not None or words <= _BLURB):  # no matter lies further on
        block = blocks[index]
        is_blurb = words <= min(_BLURB, (book.words - book.position(block.line)) / 4)
        may_be_matter = (words < least and not (words and block.is_note)) or (
            is_blurb and _is_preliminary(blocks, index)
        )
        if may_be_matter and (stop := _past_matter(book, blocks, index, first_chapter)) > index:
            start, words, index = blocks[stop].line if stop < len(blocks) else end, 0, stop
        else:
            # With no series of chapters, such a heading opens one chapter on its own.
            is_chapter = first_chapter is None and block.rank in ("letter", "episode")
            words += block.words * (is_chapter or (block.is_prose and not matter.is_verse(block.lines)))
            index += 1
    if blocks and (rest := blocks[-1].line + len(blocks[-1].lines)) < end:
        words += book.position(end) - book.position(rest)
    if first_chapter is None:
        return Opening(start if book.has_prose(start, end) else 0, words)
    if words < least or (words < _BLURB and _is_prefixed(book, start, end, words)):
        return Opening(end, 0)
    return Opening(start, words)


def _until_story(book: Book, end: int) -> Iterator[TextBlock]:
    """The blocks in which front matter may lie: only a label can carry it past a long run of prose."""
    labels = [heading.line for heading in book.having("matter") if heading.line < end]
    limit = end if labels else min(end, book.line_at(10 * _BLURB))
    return book.blocks(0, limit)


def _is_preliminary(blocks: Sequence[TextBlock], index: int) -> bool:
    """A copyright line or the contents, which a story's own opening does not come before."""
    heads_list = not any(one.is_prose for one in blocks[index + 1 : index + 2])
    return (blocks[index].label == "contents" and heads_list) or _is_imprint(blocks[index])


def _is_imprint(block: TextBlock) -> bool:
    return any(matter.is_imprint(plain(line)) for line in block.lines[:6])


def _past_matter(book: Book, blocks: Sequence[TextBlock], index: int, first_chapter: int | None) -> int:
    """The index after the front matter that starts at this block; the same index if none does."""
    block = blocks[index]
    text = block.text
    if block.label == "contents":
        return _past_entries(blocks, index + 1, first_chapter is not None)
    if block.label:
        return index + 1 if block.label in _NO_SECTION else _past_section(book, blocks, index, first_chapter)
    if block.rank == "chapter" and first_chapter is not None:
        return _past_entries(blocks, index, True)
    is_plain = _is_imprint(block) or matter.is_credit(text) or matter.is_dedication(text)
    is_signed = any(map(matter.is_byline, block.lines)) and not block.is_prose
    is_epigraph = first_chapter is not None and block.words < _EPIGRAPH and _is_attributed(blocks, index)
    is_noted = block.is_note and (first_chapter is not None or "ranscriber" in text.lower())
    return index + (is_plain or is_signed or is_epigraph or is_noted)


def _is_attributed(blocks: Sequence[TextBlock], index: int) -> bool:
    below = blocks[index + 1].lines[0] if index + 1 < len(blocks) else ""
    return matter.is_attribution(blocks[index].lines[-1]) or matter.is_attribution(below)


def _past_entries(blocks: Sequence[TextBlock], index: int, has_chapters: bool) -> int:
    """Pass over a contents list, whose entries may each have a synopsis."""
    stop, prose, synopsis = index, 0, 0
    for at in range(index, len(blocks)):
        block = blocks[at]
        if (block.rank in NUMBERED_RANKS or _ENTRY.match(block.lines[0])) and has_chapters:
            stop, prose, synopsis = at + 1, 0, prose
        elif block.is_prose:
            prose += block.words
            if prose > LIST_ENTRY or not has_chapters:
                break
            stop += synopsis > 0 and at == stop
        elif at == stop and not prose:
            is_apart = block.gap > (blocks[at - 1].gap if len(blocks[at - 1].lines) == 1 else 0)
            heads_prose = any(one.is_prose or one.is_note for one in blocks[at + 1 : at + 2])
            if heads_prose and block.heading and block.gap and (is_apart or block.label):
                break
            stop += 1
    return stop


def _past_section(book: Book, blocks: Sequence[TextBlock], index: int, first_chapter: int | None) -> int:
    """A preface or its like runs to the next heading of its size. If nothing ends it, it may be the story."""
    top = blocks[index]
    has_chapters = first_chapter is not None
    gap = min(top.gap, book.lines[first_chapter].gap if first_chapter is not None else 1, 2)
    is_title = not (top.line or has_chapters)  # perhaps, of a short story
    stop, words = len(blocks), 0
    for at in range(index + 1, len(blocks)):
        block = blocks[at]
        is_brief = top.label == "dedication" and not is_title and block.is_prose and block.words < _CLOSING
        if not words and (is_brief or matter.is_dedication(block.text)):
            return at + 1
        is_heading = block.rank not in (None, "numeral") and block.gap >= gap
        is_ruled = not block.text and (top.label == "aside" or not (has_chapters or is_title))
        is_divided = is_ruled or block.gap > max(blocks[at - 1].gap, 2)
        if (words and (is_heading or is_divided)) or block.label:
            stop = at
            break
        words += block.words * (block.is_prose or block.is_note)
    if stop == len(blocks) and not has_chapters:
        return index
    end = blocks[stop].line if stop < len(blocks) else first_chapter or 0
    is_vague = top.label in ("introduction", "note", "aside")
    return index if is_vague and matter.has_dialogue(book.between(top.line, end)) else stop


def _is_prefixed(book: Book, start: int, end: int, words: int) -> bool:
    """Whether a short opening is an epigraph, or a titled teaser that is taken from the book."""
    blocks = list(book.blocks(start, end))
    prose = [block for block in blocks if block.is_prose]
    if len(prose) == 1 and words <= _EPIGRAPH and prose[0].lines[0].startswith((*QUOTES, "_", "*", ">")):
        return True
    if blocks[0].rank != "title":
        return False
    rest = " ".join(book.between(end, len(book.lines)).split())
    opening = book.between(prose[0].line, end).split()
    phrases = [" ".join(opening[at : at + 5]) for at in range(0, len(opening) - 5, 5)]
    return 3 * sum(rest.count(phrase) == 1 for phrase in phrases) > len(phrases)


def story_end(book: Book, last_body: int) -> int:
    """The first line of the back matter, which can only follow some prose of the last chapter."""
    first = next((b.line for b in book.blocks(last_body, len(book.lines)) if b.is_prose), len(book.lines))
    blocks = list(book.blocks(first, len(book.lines)))
    # From the end, so that each block knows how much prose lies between it and the back matter.
    stop, prose, words, speech = len(blocks), 0, 0, 0
    for index in range(len(blocks) - 1, 0, -1):
        block = blocks[index]
        if book.position(block.line) <= book.words / 2:
            break
        is_passage = bool(block.label) and prose > 0 and _heads_story(blocks, index, speech, words)
        if not is_passage and _opens_back(blocks, index, stop, prose, words):
            stop, prose, words, speech = index, 0, 0, 0
        else:
            # A chapter that is not in the book's series is the next book's.
            speech = 0 if block.rank == "chapter" else speech + matter.count_speeches(" ".join(block.lines))
            prose, words = prose + block.words * block.is_prose, words + block.words
    return blocks[stop].line if stop < len(blocks) else len(book.lines)


def _heads_story(blocks: Sequence[TextBlock], index: int, speech: int, words: int) -> bool:
    """Whether a label is only a line of the story, or a remark in the middle of it."""
    block = blocks[index]
    # "Notes" or "Extracts" may head a passage of the story, and then people go on talking.
    if block.label == "appendix" and matter.is_dialogue(speech, words):
        return True
    if block.gap > 1 or (block.heading and block.heading.level):
        return False
    if block.label == "aside":
        is_ruled = any(not one.text for one in blocks[index + 2 : index + 4])
        return words > _BLURB and (is_ruled or ": " in block.text)
    # Straight after the story's prose, it may be a sentence, or the top of a page that somebody reads.
    is_sentence = block.text.endswith(".") and not block.text.isupper()
    return blocks[index - 1].is_prose and (is_sentence or block.label in ("preface", "dedication"))


def _opens_back(blocks: Sequence[TextBlock], index: int, stop: int, prose: int, words: int) -> bool:
    """`prose` of the `words` between this block and the back matter found so far are running prose."""
    block = blocks[index]
    if block.label:
        # A transcriber may also remark on a page in the middle of the story.
        is_passing = block.label == "transcriber" and prose > (0 if len(block.text) > 40 else _BLURB)
        return matter.kind_of(block.text, after_story=True) == "back" and not is_passing
    if block.rank == "end":
        return prose <= _CLOSING
    if block.text == "The end.":
        return not prose
    if block.is_note and "transcriber" in block.text[:30].lower():
        return not prose
    runs_on = (block.gap < 2 and block.text) or block.is_prose
    if (prose <= _CLOSING or not runs_on) and (_is_imprint(block) or matter.is_farewell(block.text)):
        return prose <= _CLOSING
    if runs_on:
        return False
    if block.gap > 2 and words < _EPIGRAPH and stop < len(blocks) and blocks[stop].label:
        return all(one.text.isupper() for one in blocks[index:stop])  # the back cover's slogans
    page = list(takewhile(lambda one: not one.is_prose, blocks[index : min(index + 6, stop)]))
    prices = sum(matter.has_price(one.text) for one in page)
    signs = [
        prices > 0,
        any(matter.is_byline(line) for one in page for line in one.lines),
        any(matter.is_credit(one.text) or matter.is_imprint(one.text) for one in page),
    ]
    return sum(signs) > 1 or (prices > 1 and 3 * prose < words)
