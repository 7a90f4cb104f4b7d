"""Headings and scene-break marks that end a paragraph, though no blank line sets them off.

The sentences hang on these rules, so they look only at neighbouring lines, and never at a book's chapters.
"""

import re
from collections.abc import Iterator

_LABEL = "Chapter|Chap|Stave|Canto|Part|Book|Volume|Letter"
_NAME = "Prologue|Prelude|Interlude|Epilogue|Conclusion|Preface|Foreword|Introduction|Contents|Afterword"
_NUMBER_WORD = (
    r"(?:one|two|three|four|five|six|seven|eigh|nine?|ten|eleven|twelve|twelf|thir|fif|twen|for(?=t)|hundred"
    r"|first|second|third|last)(?:t|teen|ty|tie)?(?:th)?(?![a-z])"
)
_NUMBER = rf"\d+|[ivxlc]+|(?:the\ )?{_NUMBER_WORD}(?:[ -]{_NUMBER_WORD})*"

# Most lines fail at their first letters. The limits on length bound the work of every other pattern.
_CANDIDATE = re.compile(
    rf"""\n (?![a-np-wyz]) [ \t\ufeff]{{0,80}} (?![ \t\r\n])
    (?= [^a-z\n]{{1,200}} (?![^\n]) | [-~*#=] | [oOxX][-oxOX0\ ]{{2}} | [\dIVXLC]{{1,8}}\.
      | _?(?:{_LABEL}|{_NAME}|{_LABEL.upper()}|{_NAME.upper()}|(?:The\ )?End)\b )
    ([^\n]{{1,200}}) (?![^\n])""",
    re.VERBOSE,
)
_HEADING = re.compile(
    rf"""[_*]{{0,2}}
    (?: (?i: (?:{_LABEL}) \.?\ + (?:{_NUMBER}) | {_NAME} | the\ end )
      | (?: \d{{1,3}} | [IVX] | [IVXLC]{{2,}} ) (?= \.\ | [._*]*$ )
    )
    (?![^\W_]|[,;'’]) [-–—.:_*\ ]* (?P<title>.*)""",
    re.VERBOSE,
)
_MARK = re.compile(
    r"[-~=*#+_•·§◊◆◇❦⁂–— \t]+|(?:\.[ \t]*){5,}|[-~=* ]*(?:[oO0](?:[- ]?[oO0]){2,}|[xX](?: ?[xX]){2,})[-~=* ]*"
)
_MARKDOWN_HEADING = re.compile(r"#{1,6} \S")
_GUTENBERG_MARKER = re.compile(
    r"\*{1,3} ?(?:START|END)\b[^\n]{0,40}(?:PROJECT GUTENBERG|SMALL PRINT)"
    r"(?:[^*\n]{0,200}\n[^*\n]{0,200}\*{3})?[^\n]*"  # a long title wraps
    r"|(?=END OF (?:TH(?:E|IS) )?PROJECT GUTENBERG)",  # with no stars, only its start is sure
    re.IGNORECASE,
)
_STARS = re.compile(
    r"""\*(?<!\*.)(?<!\*\s.)(?:[ \t]*(?:\r?\n[ \t]*)?\*){2,40}(?=\s+(?!START|END)["“'‘`_]*([^\W\d_]))"""
)
_SENTENCE_END = re.compile(r"""(?:[.!?…]|[-—](?=["”'’]))["”'’)\]_*]*(\s+)$""")


def divider_edges(text: str) -> Iterator[int]:
    """The offsets at which dividers start and end, in no order."""
    yield from _lines(text)
    yield from _rows_of_stars(text)


def _lines(text: str) -> Iterator[int]:
    taken = -1
    for found in _CANDIDATE.finditer("\n" + text):  # starting with a line break, it skips from line to line
        line_break, start, end = found.start() - 1, found.start(1) - 1, found.end(1) - 1
        if start < taken:
            continue
        if marker := _GUTENBERG_MARKER.match(text, start):
            end = marker.end()
        else:
            line, below = found[1].strip(), _line_after(text, end)
            above = "" if line_break == taken else _line_before(text, line_break)
            if not (above or below) or _runs_on(above, below) or not _is_divider(line, above, below):
                continue
            if below and (heading := _HEADING.match(line)) and not heading["title"]:
                title_end = _line_end(text, end + 1)
                if _is_title_line(below, _line_after(text, title_end)):
                    yield end
                    end = title_end
        yield from (start, end)
        taken = end


def _runs_on(above: str, below: str) -> bool:
    """Whether a sentence may pass through the line between these two."""
    is_closed = not above or _ends_sentence(above) or (above[-1].isalnum() and _is_title_case(above))
    return below[:1].islower() or not is_closed


def _is_divider(line: str, above: str, below: str) -> bool:
    """Only the last line of a wrapped paragraph is short, so a line with none below needs more evidence."""
    if _MARK.fullmatch(line):
        return bool(below) or (len(line) > 2 and _ends_sentence(above))
    if _MARKDOWN_HEADING.match(line):
        return True
    if heading := _HEADING.match(line):
        if heading["title"]:
            return not heading["title"][0].islower() and _is_title_line(line, below)
        is_one_word_sentence = line.endswith(".") and " " not in line  # Who was it? I.
        return bool(below) or (_ends_sentence(above) and not is_one_word_sentence)
    is_capitals = line.isupper() and line[0].isalnum() and line[-1].isalnum()
    return is_capitals and not below.isupper() and _stops_short(line, below)


def _is_title_line(line: str, below: str) -> bool:
    """Whether it is a whole title, and neither prose nor the first line of a longer title."""
    if below[:1].islower() or not (line[-1].isalnum() or line.isupper() or _HEADING.match(line)):
        return False
    if _is_title_case(line) and (not below or not _is_title_case(below) or _HEADING.match(below)):
        return True
    return _stops_short(line, below)


def _is_title_case(line: str) -> bool:
    words = line.split()
    small = [word for word in words if word.islower()]
    return 2 * len(small) <= len(words) and all(word.isalpha() and len(word) < 5 for word in small)


def _stops_short(line: str, below: str) -> bool:
    """A wrapped line would have had room for the next word."""
    return len(line) + len(below.partition(" ")[0]) < 0.7 * min(len(below), 80)


def _ends_sentence(line: str) -> bool:
    return _SENTENCE_END.search(line[-8:] + " ") is not None


def _rows_of_stars(text: str) -> Iterator[int]:
    """Those between two sentences. Within a sentence, stars stand for a name or for words left out."""
    for row in _STARS.finditer(text):
        before = _SENTENCE_END.search(text, max(0, row.start() - 40), row.start())
        # "*** NOTICE ***" opens a paragraph with its stars.
        if before and not row[1].islower() and (row[0].strip("*") or before[1].count("\n") < 2):
            yield from row.span()


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def _line_after(text: str, line_break: int) -> str:
    return text[line_break + 1 : _line_end(text, line_break + 1)].strip()


def _line_before(text: str, line_break: int) -> str:
    return text[text.rfind("\n", 0, line_break) + 1 : line_break].strip().lstrip("\ufeff")
