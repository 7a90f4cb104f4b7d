"""The contents list: what it names, and the lines of the book that bear those names."""

import re
from collections.abc import Iterator
from itertools import takewhile

from scant.text.book import Book
from scant.text.headings import LONGEST_HEADING, NUMBERED_RANKS, Heading, parse
from scant.text.lines import is_title, plain, short_paragraph, unquoted
from scant.text.matter import is_prose

_LINK = re.compile(r"\]\([^)]*\)")
_PAGE = re.compile(r"[\s.](?:[0-9]{1,4}|[ivxl]{1,6})$")
_NUMBER = re.compile(r"(?:[0-9]{1,3}|[IVXLC]{1,7})[.):]?\s+")
_WORD = re.compile(r"[^\W_]+")
_LONGEST_LIST = 3000  # lines


def listed_titles(book: Book, entries: range) -> list[Heading]:
    """The lines that stand alone, and say what an entry of the list says, in the list's order."""
    order: dict[str, int] = {}
    for entry in entries:
        wrapped = " ".join(line.text for line in book.lines[entry : entry + 2])
        for key in (*_keys(book.lines[entry].text), *_keys(wrapped)):
            order.setdefault(key, entry)
    found: dict[int, Heading] = {}
    latest = -1
    for index in range(entries.stop, len(book.lines)) if order else ():
        line = book.lines[index]
        if not line.opens or len(line.text) > LONGEST_HEADING:
            continue
        entry = min((order[key] for key in _keys(line.text, paged=False) if key in order), default=-1)
        if entry < 0 or not _is_set_off(book, index):
            continue
        # The book's title may be that of a later story, so a line counts only once prose has followed it.
        while entry <= latest and not book.has_prose(found[latest].line + 1, index):
            del found[latest]
            latest = next(reversed(found), -1)
        if entry > latest:
            title = Heading(index, line.position, "title", "title", title=plain(line.text))
            found[latest := entry] = book.at_line.get(index, title)
    return list(found.values())


def _is_set_off(book: Book, line: int) -> bool:
    """A short paragraph that is no sentence, unless wide spacing makes it a title."""
    paragraph = [one.text for one in short_paragraph(book.lines, line)]
    if len(paragraph) not in (1, 2) or book.in_note(line):
        return False
    return book.lines[line].gap > 1 or not is_prose(paragraph) or is_title(unquoted(plain(paragraph[-1])))


def listed_count(book: Book, entries: range, story: int) -> int:
    """How many numbered entries the list has before the story's first line, not counting those for parts."""
    headings = [heading for line in entries if line < story and (heading := parse(book.lines, line))]
    # Synopses between the entries look like the end of the list.
    later = (heading for heading in book.headings if entries and entries.stop <= heading.line < story)
    headings += takewhile(lambda heading: heading.rank != "matter", later)
    return sum(heading.rank in NUMBERED_RANKS for heading in headings)


def list_entries(book: Book) -> range:
    """The lines from "Contents" to running prose, or to the heading that stands above that prose."""
    top = next((one for one in book.having("matter") if one.style == "contents"), None)
    if top is None or top.position > book.words / 2:
        return range(0)
    first = top.line + 1
    blocks = list(book.blocks(first, min(first + _LONGEST_LIST, len(book.lines))))
    seen: set[str] = set()
    for index, block in enumerate(blocks):
        below = blocks[index + 1 : index + 4]
        is_repeat = not seen.isdisjoint(_keys(block.lines[0], paged=False))
        if (
            (is_repeat and any(one.is_prose for one in below))
            or (block.label and any(one.is_prose or one.is_note for one in below[:1]))
            or (block.label == "list" and block.gap > 1)
            or (block.is_prose and block.words > 12 and len(block.text) > 45 * len(block.lines))
        ):
            return range(first, block.line)
        seen.update(key for line in block.lines for key in _keys(line))
    return range(first, first + sum(len(block.lines) for block in blocks))


def _keys(line: str, paged: bool = True) -> Iterator[str]:
    """A title's words, without its number; and also without a last number, which may be its page."""
    text = plain(_LINK.sub("", line[:LONGEST_HEADING]))
    if number := _NUMBER.match(text):
        text = text[number.end() :]
    for form in (text, _PAGE.sub("", text)) if paged else (text,):
        if key := " ".join(_WORD.findall(form.lower())):
            yield key
