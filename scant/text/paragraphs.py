"""Paragraphs, whether a text is hard-wrapped or keeps each one on a line."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from scant.text.dividers import divider_edges
from scant.text.offsets import Range

# A byte order mark counts as an offset in brat, but it is no part of any sentence.
_BLANK = "\ufeff \t\r\n"
_CLOSES_A_PARAGRAPH = frozenset(".!?…:\"'”’“»«)]_*—")
_TITLES = ("Mr.", "Mrs.", "Dr.", "St.")

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*")
_ANY_LINE = re.compile(r"\n(?:[^\S\n]*\n|(?![^\S\n]*[a-z]))\s*")
_INDENTED_LINE = re.compile(r"\n(?:\t|  )[ \t]*[^\sa-z].*(?=(?P<flush_below>\n\S)?)")
_FLUSH_LINE = re.compile(r"\n\S")
_LOWER_CASE_LINE = re.compile(r"\n(?=[a-z])")
_NEWLINE = re.compile(r"\n")


def split_paragraphs(text: str) -> Iterator[Range]:
    """Yield each paragraph's offsets, without the white space around it."""
    text = _with_line_feeds(text)
    cuts = _starts(_BLANK_LINE, text)
    if _has_a_paragraph_on_each_line(text, len(cuts)):
        cuts = _starts(_ANY_LINE, text)
    else:
        cuts += list(_indents(text, cuts))
    return _between(sorted([*cuts, *divider_edges(text)]), text)


def split_lines(text: str) -> Iterator[Range]:
    """Yield the offsets of each line that holds anything, without the white space around it."""
    return _between(_starts(_NEWLINE, _with_line_feeds(text)), text)


def trim(text: str, start: int, end: int) -> Range:
    """Shrink a range past the white space at its edges. A blank range comes back empty."""
    piece = text[start:end]
    rest = past_blanks(piece)
    start += len(piece) - len(rest)
    return start, start + len(rest.rstrip())


def past_blanks(piece: str) -> str:
    """What is left after the white space and byte order marks at the start."""
    return piece.lstrip().lstrip(_BLANK)


def _with_line_feeds(text: str) -> str:
    """An old Mac text ends its lines in CR alone. The offsets stay as they are."""
    return text if "\n" in text else text.replace("\r", "\n")


def _starts(pattern: re.Pattern[str], text: str) -> list[int]:
    return [found.start() for found in pattern.finditer(text)]


def _between(cuts: list[int], text: str) -> Iterator[Range]:
    for position, cut in pairwise([0, *cuts, len(text)]):
        start, end = trim(text, position, cut)
        if start < end:
            yield start, end


def _is_closed(line: str) -> bool:
    return line[-1:] in _CLOSES_A_PARAGRAPH and not line.endswith(_TITLES)


def _has_a_paragraph_on_each_line(text: str, blank_lines: int) -> bool:
    """Wrapped lines mostly stop in mid-sentence, and whole paragraphs mostly do not."""
    if 2 * len(_LOWER_CASE_LINE.findall(text)) > text.count("\n") - 2 * blank_lines:  # the quick sign
        return False
    lines = list(map(str.rstrip, text.strip().split("\n")))
    endings = [line for line, following in pairwise(lines) if line and following]
    blocks = len(lines) - lines.count("") - len(endings)
    return 2 * sum(map(_is_closed, endings)) >= len(endings) > 2 * (blocks - 1)


def _indents(text: str, blank_lines: list[int]) -> Iterator[int]:
    """Where an indent opens a paragraph. A block with every line indented is verse or a quotation."""
    edges = [0, *blank_lines, len(text)]
    has_flush_line: dict[int, bool] = {}
    for line in _INDENTED_LINE.finditer(text):
        cut = line.start()
        block = bisect_right(edges, cut)
        if block not in has_flush_line:
            start, end = edges[block - 1 : block + 1]
            has_flush_line[block] = _FLUSH_LINE.search("\n" + text[start:end].lstrip("\ufeff")) is not None
        if has_flush_line[block]:
            above = text[max(0, cut - 20) : cut].rstrip()
            may_be_title = above[-1:].isalnum() and not above.split()[-1].islower()
            if _is_closed(above) or (may_be_title and line["flush_below"]):
                yield cut
