"""What interrupts a story without being part of it: footnotes, tags, page markers and notices."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from scant.text.gutenberg import inner_frames
from scant.text.headings import parse
from scant.text.lines import QUOTES, read_lines
from scant.text.offsets import Range

_LONGEST_TAG = 10_000  # characters; a bracket that stays open longer was never closed
_TAG = re.compile(
    r"\[[_ ]?(?:(?:illustration|footnote|sidenote|frontispiece|decoration|blank page|transcriber|a/n\b)"
    r"|(?:the )?end of [^\[\]]{1,200} by "
    r"|(?:picture|image|music|map|plate|figure|note|(?:author|editor|translator)['’]?s note)(?: score)?[:\]]"
    r"|(?:pg?|page)\.? ?[0-9ivxl]{1,5}\]|\*+ ?\w)",
    re.IGNORECASE,
)
_BRACKET = re.compile(r"[\[\]]")
_ASIDE = (
    r"author['’]?s?['’]? notes?|a/n|an(?=:)|about the author|disclaimer|chapter (?:end )?(?:notes|summary)"
)
_WHOLE_NOTE = re.compile(
    r"\{[^{}]{0,300}\.(?:jpg|png|gif)\}$|\{[0-9]{1,4}\}$|!\[[^\]]{0,300}\]\([^)]{0,300}\)$|page [0-9]{1,4}$"
    r"|<!--.{0,2000}-->$|\(see the end of the (?:chapter|work) for|(?:chapter|work) text:?$"
    r"|(?:foot|end)notes?[:.]?$"
    rf"|[_*(+|=\s-]{{0,200}}(?P<label>transcriber['’]?s?['’]? notes?|footnote [0-9]{{1,3}}|{_ASIDE})"
    r"[_*]{0,2}(?: ?[:\u2013\u2014]|\.? ?--?|\.?[_*|\s]*$|[ |]*[\r\n])(?P<words>[\W_]*\w)?",
    re.IGNORECASE | re.DOTALL,
)
_NOTICE = re.compile(r"copyright|licen[cs]e|trademark|\be-?text|gutenberg\.(?:org|net)", re.IGNORECASE)
_GUTENBERG = re.compile("G(?:utenberg|UTENBERG)")
_SIGN = r"\[\^?(?:[0-9]{1,3}|[A-Z*])\]|\{[0-9]{1,3}\}|[†‡]"
_FOOTNOTE = re.compile(rf"(?P<sign>{_SIGN}):?\s*\S|(?P<stars>\*{{1,3}}) ?[^\s*]")
_SIGN_START = re.compile(r"[\[{†‡]")  # far quicker to search for than a whole sign
_SIGNS = re.compile(_SIGN)
_STARS = re.compile(r"\*+")
_CALL_IN_REACH = 40  # paragraphs between a star and its footnote


def find_notes(text: str, paragraphs: Sequence[Range]) -> list[Range]:
    """The notes in a run of paragraphs, in order and apart from each other."""
    if not paragraphs:
        return []
    start, end = paragraphs[0][0], paragraphs[-1][1]
    found = [*_tags(text, paragraphs), *_labelled(text, paragraphs), *_footnotes(text, paragraphs)]
    merged: list[Range] = []
    for first, last in sorted([*found, *_notices(text, paragraphs), *inner_frames(text, start, end)]):
        if merged and first <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], last)
        else:
            merged.append((first, last))
    return merged


def _paragraph_at(paragraphs: Sequence[Range], offset: int) -> Range:
    return paragraphs[bisect_left(paragraphs, (offset + 1, 0)) - 1]


def _tags(text: str, paragraphs: Sequence[Range]) -> Iterator[Range]:
    """Bracketed tags, which may nest and hold several paragraphs."""
    opened: list[int] = []
    closing = {}
    for bracket in _BRACKET.finditer(text, paragraphs[0][0], paragraphs[-1][1]):
        if bracket[0] == "[":
            opened.append(bracket.start())
        elif opened:
            closing[opened.pop()] = bracket.end()
    for tag in _TAG.finditer(text, paragraphs[0][0], paragraphs[-1][1]):
        start, end = _paragraph_at(paragraphs, tag.start())
        close = closing.get(tag.start(), 0)
        if close and (close <= end or _ends_line(text, close)) and close - tag.start() <= _LONGEST_TAG:
            yield tag.start(), close
        elif start == tag.start() and end - start <= _LONGEST_TAG / 10:
            yield start, end


def _ends_line(text: str, offset: int) -> bool:
    return text[offset : offset + 4].lstrip(" ._")[:1] in "\r\n"


def _labelled(text: str, paragraphs: Sequence[Range]) -> Iterator[Range]:
    """Paragraphs that say what they are. A label on its own stands for the next paragraph too."""
    is_archived = "\nChapter Text" in text or "\nWork Text:" in text  # fan fiction, as its archive prints it
    for index, (start, end) in enumerate(paragraphs):
        if is_archived and text[start:end] in ("Notes:", "Summary:") and index + 1 < len(paragraphs):
            yield start, paragraphs[index + 1][1]
        elif end - start <= _LONGEST_TAG / 4 and (found := _WHOLE_NOTE.match(text, start, end)):
            is_bare = found["label"] and not found["words"] and index + 1 < len(paragraphs)
            # The last entry of a contents list may be "About the Author", with a heading below it.
            goes_on = is_bare and not _is_heading(text, *paragraphs[index + 1])
            yield start, paragraphs[index + 1][1] if goes_on else end


def _is_heading(text: str, start: int, end: int) -> bool:
    lines = read_lines(text, start, end)
    return 0 < len(lines) < 3 and parse(lines, 0) is not None


def _notices(text: str, paragraphs: Sequence[Range]) -> Iterator[Range]:
    named = _GUTENBERG.finditer(text, paragraphs[0][0], paragraphs[-1][1])
    for start, end in {_paragraph_at(paragraphs, found.start()) for found in named}:
        is_short = end - start <= _LONGEST_TAG / 4 and not text.startswith(QUOTES, start)
        if is_short and _NOTICE.search(text, start, end) and "project" in text[start:end].lower():
            yield start, end


def _footnotes(text: str, paragraphs: Sequence[Range]) -> Iterator[Range]:
    """Paragraphs that open with a sign by which the text has called them, unlike a list or italics."""
    calls: dict[str, int] = {}
    for first in _SIGN_START.finditer(text, paragraphs[0][0], paragraphs[-1][1]):
        found = _SIGNS.match(text, first.start())
        if found and _paragraph_at(paragraphs, found.start())[0] != found.start():
            calls.setdefault(found[0], found.start())
    last_star = -_CALL_IN_REACH - 1
    for index, (start, end) in enumerate(paragraphs):
        if end - start > _LONGEST_TAG or not (note := _FOOTNOTE.match(text, start, end)):
            last_star = index if _has_star_call(text[start:end]) else last_star
            continue
        if note["sign"]:
            is_called = calls.get(note["sign"], start) < start
        else:
            is_called = index - last_star <= _CALL_IN_REACH and not _has_star_call(text[note.end() : end])
        if is_called:
            quotes = text[start:end].rstrip("-\u2014").endswith(":") and index + 1 < len(paragraphs)
            yield start, paragraphs[index + 1][1] if quotes else end


def _has_star_call(paragraph: str) -> bool:
    """A star at the end of a word, which closes no emphasis."""
    if "*" not in paragraph:
        return False
    stars = list(_STARS.finditer(paragraph))
    closing = sum(star.start() > 0 and not paragraph[star.start() - 1].isspace() for star in stars)
    within = sum(paragraph[star.end() : star.end() + 1].isalnum() for star in stars)
    return closing > within
