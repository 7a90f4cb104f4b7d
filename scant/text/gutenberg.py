"""Find the work itself inside a Project Gutenberg file."""

import re

# Starting with a line break lets the search skip from line to line, so the text is given one in front.
_LINE_START = r"[\r\n](?:(?<=\A\n)\ufeff)?[ \t]{0,40}"
_HEADER_END = re.compile(
    _LINE_START
    # A long title wraps, which puts the closing stars on the next line.
    + r"(?:\*{3} ?START OF (?:TH(?:E|IS) )?(?:COPYRIGHTED )?PROJECT GUTENBERG"
    + r"(?:[^*\r\n]{0,200}(?:\r\n?|\n)[^*\r\n]{1,200}\*{3})?"
    + r"|\*END[* ]{1,3}THE SMALL PRINT)[^\r\n]*",
    re.IGNORECASE,
)
_FOOTER_START = re.compile(
    _LINE_START
    + r"(?:\*{3} ?)?(?:THE )?END OF (?:TH(?:E|IS) )?(?:COPYRIGHTED )?(?:E-?TEXT OF )?PROJECT GUTENBERG",
    re.IGNORECASE,
)
_CREDIT = re.compile(
    r"(?:produced|transcribed|scanned|prepared) (?:by|from)\b"
    r"|(?:this )?e-?(?:text|book) (?:was )?(?:produced|prepared|created|transcribed|scanned)\b"
    r"|note: project gutenberg",
    re.IGNORECASE,
)
_PARAGRAPH_BREAK = re.compile(r"\n[ \t\r]*\n|\r[ \t]*\r")
_SPACE = re.compile(r"\s*")
_LONGEST_CREDIT = 800


def body_range(text: str) -> tuple[int, int]:
    """The offsets of `text` without Gutenberg's header, credits and footer; all of it if it has none."""
    lines = "\n" + text
    header = _HEADER_END.search(lines)
    footer = _FOOTER_START.search(lines, header.end() if header else 0)
    end = footer.start() if footer else len(text)
    return (_after_credits(text, header.end() - 1, end) if header else 0), end


def _after_credits(text: str, position: int, end: int) -> int:
    while True:
        space = _SPACE.match(text, position, end)
        position = space.end() if space else position
        paragraph_break = _PARAGRAPH_BREAK.search(text, position, min(end, position + _LONGEST_CREDIT))
        if not (paragraph_break and _CREDIT.match(text, position, end)):
            return position
        position = paragraph_break.end()
