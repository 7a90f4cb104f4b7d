"""Find the work itself inside a Project Gutenberg file, of any era."""

import re
from collections.abc import Iterator
from itertools import takewhile

from scant.text.offsets import Range

_MARKER = re.compile(
    # Starting with a line break lets the search skip from line to line, so the text is given one in front.
    r"[\r\n](?:(?<=\A\n)\ufeff)?[ \t]{0,40}(?=[*ETet])(?:"
    r"(?P<start>\*{3} ?START OF (?:TH(?:E|IS) )?(?:COPYRIGHTED )?PROJECT GUTENBERG"
    r"(?:[^*\r\n]{0,200}(?:\r\n?|\n)[^*\r\n]{1,200}\*{3})?)"  # a long title wraps
    r"|(?P<print>\*{1,3} ?START[* ]{1,3}THE SMALL PRINT)"
    r"|(?P<printed>\*{1,3} ?END[* ]{1,3}THE SMALL PRINT)"
    r"|(?P<end>\*{3} ?END OF (?:TH(?:E|IS) )?(?:COPYRIGHTED )?PROJECT GUTENBERG)"
    r"|(?P<close>\*{0,3} ?(?:THE )?END OF (?:TH(?:E|IS) )?(?:COPYRIGHTED )?"
    r"(?:E-?TEXT OF )?\W?PROJECT GUTENBERG"
    r"|\*{1,3} ?(?:THE )?PROJECT GUTENBERG(?:'S)? E-?TEXT))[^\r\n]*",
    re.IGNORECASE,
)
_FIRST_LINE = re.compile(r"[\ufeff\s*]*(?:(?:the|this is a) )?project gutenberg", re.IGNORECASE)
_FRAME_WORDS = re.compile(
    r"gutenberg|\be-?(?:text|book)s?\b|copyright (?:laws?|\(c\)|[0-9])|small print|written permission"
    r"|donations|refund|warrant(?:y|ies)|\bftp\b|http|\w@\w"
    r"|^\s*(?:title|author|release date|edition|language|character set encoding):",
    re.IGNORECASE,
)
_CHAPTER = re.compile(r"[\s#*_]*(?:chapter \w|(?:prologue|contents)\b)", re.IGNORECASE)
_CREDIT = re.compile(
    r"(?:produced|transcribed|scanned|prepared) (?:by|from)\b"
    r"|(?:this )?e-?(?:text|book) (?:was )?(?:produced|prepared|created|transcribed|scanned)\b"
    r"|note: project gutenberg",
    re.IGNORECASE,
)
_PARAGRAPH_BREAK = re.compile(r"\n[ \t\r]*\n|\r[ \t]*\r(?!\n)")
_SPACE = re.compile(r"\s*")
_LONGEST_CREDIT = 800  # characters
_PLAIN_STRETCH = 200  # words; the frame never goes so long without naming itself or the law


def body_range(text: str) -> tuple[int, int]:
    """The offsets of `text` without Gutenberg's header, credits and footer; all of it if it has none."""
    markers = list(_MARKER.finditer("\n" + text))
    header_end = _header_end(text, markers)
    end = _footer_start(text, [marker for marker in markers if marker.start() > header_end])
    return (_after_credits(text, header_end, end) if header_end else 0), end


def inner_frames(text: str, start: int, end: int) -> Iterator[Range]:
    """Small print between chapters, and the footers and headers between volumes that were joined."""
    opened = None
    for marker in _MARKER.finditer("\n" + text, start, end + 1):
        if marker.lastgroup in ("start", "printed"):
            is_frame = opened is not None and not holds_story(text, opened, marker.start())
            yield opened if opened is not None and is_frame else marker.start(), marker.end() - 1
            opened = None
        else:
            opened = marker.start() if opened is None else opened
            yield marker.start(), marker.end() - 1


def holds_story(text: str, start: int, end: int) -> bool:
    """Whether a stretch has more in it than Gutenberg's own words."""
    return any(words > _PLAIN_STRETCH for _, _, words in _plain_stretches(text, start, end))


def _plain_stretches(text: str, start: int, end: int) -> Iterator[tuple[int, int, int]]:
    """The start, end and words of what lies between the frame's paragraphs. A chapter counts as long."""
    position, words = start, 0
    for stop in [*(found.end() for found in _PARAGRAPH_BREAK.finditer(text, start, end)), end]:
        paragraph = text[position:stop]
        if _FRAME_WORDS.search(paragraph):
            yield start, position, words
            start, words = stop, 0
        else:
            words += len(paragraph.split()) + _PLAIN_STRETCH * bool(_CHAPTER.match(paragraph))
        position = stop
    yield start, end, words


def _longest(text: str, start: int, end: int) -> int:
    return max(words for _, _, words in _plain_stretches(text, start, end))


def _header_end(text: str, markers: list[re.Match[str]]) -> int:
    first = {marker.lastgroup: marker for marker in reversed(markers)}
    if "start" in first and not ("end" in first and first["end"].start() < first["start"].start()):
        return first["start"].end() - 1
    if printed := first.get("printed"):
        # Early files have the small print at the top, or at the end.
        above = _longest(text, 0, min(first.get("print", printed).start(), printed.start()))
        below = _longest(text, printed.end() - 1, min(len(text), printed.end() + 20_000))
        if above <= min(below, _PLAIN_STRETCH):
            return printed.end() - 1
    if not _FIRST_LINE.match(text):
        return 0
    limit = next((marker.start() for marker in markers if marker.start() > 200), len(text))
    stretches = list(_plain_stretches(text, 0, min(limit, 30_000)))
    longest = max(words for _, _, words in stretches)
    return next(start for start, _, words in stretches if words >= min(longest, _PLAIN_STRETCH / 2))


def _footer_start(text: str, markers: list[re.Match[str]]) -> int:
    """At the first closing line that no story follows. What follows `*** END` is never the work."""
    last_volume = list(takewhile(lambda marker: marker.lastgroup != "start", reversed(markers)))[::-1]
    closing = [marker for marker in last_volume if marker.lastgroup != "printed"]
    limit = next((marker.start() for marker in closing if marker.lastgroup == "end"), len(text))
    if not closing:
        return limit
    stretches = _plain_stretches(text, closing[0].start(), limit)
    story_end = max((end for _, end, words in stretches if words > _PLAIN_STRETCH), default=0)
    return next((marker.start() for marker in closing if marker.start() >= story_end), limit)


def _after_credits(text: str, position: int, end: int) -> int:
    while True:
        space = _SPACE.match(text, position, end)
        position = space.end() if space else position
        paragraph_break = _PARAGRAPH_BREAK.search(text, position, min(end, position + _LONGEST_CREDIT))
        if not (paragraph_break and _CREDIT.match(text, position, end)):
            return position
        position = paragraph_break.end()
