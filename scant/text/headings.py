"""Recognise lines that could be headings. Which of them divide the book is decided in `chapters`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

Role = Literal["chapter", "letter", "part", "numeral", "title", "episode", "front", "contents", "back"]

LAST = -1  # the number of "Chapter the Last"
_LONGEST_HEADING = 200  # characters; this also bounds the work of every pattern below
_LONGEST_TITLE = 6  # lines


@dataclass(frozen=True, slots=True)
class Line:
    """A line that is not blank."""

    start: int
    text: str  # stripped
    indented: bool
    gap: int  # blank lines above
    position: int  # words above: unlike an offset, the same whatever the line endings


@dataclass(frozen=True, slots=True)
class Heading:
    line: int
    position: int
    role: Role
    style: str  # "book", "roman", "epilogue"...: what sibling headings have in common
    number: int = 0
    title: str = ""


def _roman(number: int) -> str:
    digits = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
    tens = digits[number // 10 % 10].translate(str.maketrans("ivx", "xlc"))
    return "c" * (number // 100) + tens + digits[number % 10]


def _number_words() -> dict[str, int]:
    cardinals = (
        "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
        "seventeen eighteen nineteen"
    )
    ordinals = (
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
        "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
    )
    tens = "twenty thirty forty fifty sixty seventy eighty ninety"
    small = {word: n for words in (cardinals, ordinals) for n, word in enumerate(words.split(), 1)}
    words = dict(small)
    for count, ten in enumerate(tens.split(), 2):
        words[ten] = words[ten[:-1] + "ieth"] = count * 10
        words |= {f"{ten} {unit}": count * 10 + n for unit, n in small.items() if n < 10}
    for hundred in ("one hundred", "one hundred and"):
        words |= {f"{hundred} {word}": 100 + n for word, n in words.items() if n < 100}
    return words | {"one hundred": 100, "last": LAST}


_ROMANS = {_roman(number): number for number in range(1, 400)}
_WORDS = _number_words()
_ANY_WORD = "|".join(sorted({word for phrase in _WORDS for word in phrase.split()} - {"and"}))

_LABELS: dict[str, Role] = {
    **dict.fromkeys(("chapter", "chap", "stave", "canto"), "chapter"),
    **dict.fromkeys(("part", "book", "volume", "vol", "phase", "epoch", "period"), "part"),
    **dict.fromkeys(("adventure", "story", "tale", "episode"), "numeral"),
    "letter": "letter",
}
_NUMBER = (
    r"(?:(?P<arabic>[0-9]{1,3})|(?P<roman>[ivxlc]{1,12})"
    rf"|(?:the )?(?P<word>(?:{_ANY_WORD})(?:(?:[ -]|(?<=hundred) and )(?:{_ANY_WORD})\b){{0,3}}))"
    r"(?![\w'\u2019])"
)
_LABEL = rf"(?P<label>{'|'.join(_LABELS)})"
_DASHES = "\u2013\u2014-"
_TITLE = rf"(?P<separator>[ .:)\]{_DASHES}]*)(?P<title>.*)"
_NUMBERED = re.compile(rf"(?:{_LABEL}(?:\. ?| ))?{_NUMBER}{_TITLE}", re.IGNORECASE)
_ORDINAL_FIRST = re.compile(rf"{_NUMBER} {_LABEL}\b{_TITLE}", re.IGNORECASE)

_SUBTITLE = rf"(?: ?[.:{_DASHES}].*)?"
_NAMES: dict[Role, str] = {
    "episode": rf"(prologue|prelude|interlude|epilogue|finale|conclusion){_SUBTITLE}",
    "contents": r"(?:table of )?(contents)[.:]?",
    "front": r"(?:\w+['\u2019]s )?(preface|foreword|introduct(?:ion|ory)|dedication|note)"
    rf"(?: to .*|{_SUBTITLE})",
    "back": r"(end|finis|(?:foot|end)?notes|glossary|index|afterword)[.:]?"
    r"|(appendix|transcriber['\u2019]?s? notes?)\b.*",
}
_NAMED = {role: re.compile(f"(?:the )?(?:{names})", re.IGNORECASE) for role, names in _NAMES.items()}

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_ORNAMENTS = f" _*#=~[]\ufeff{_DASHES}"
_QUOTES = ("'", '"', "\u2018", "\u201c")


def read_lines(text: str, start: int, end: int) -> list[Line]:
    lines = []
    gap, position = 4, 0  # the top of a text sets a line off as well as any number of blank lines
    for match in _LINE.finditer(text, start, end):
        raw = match[1].lstrip("\ufeff")
        if words := raw.split():
            lines.append(Line(match.start(), raw.strip(), raw[0].isspace(), gap, position))
            gap, position = 0, position + len(words)
        else:
            gap += 1
    return lines


def plain(line: Line) -> str:
    """The line without its ornaments, emphasis marks and extra spaces."""
    return " ".join(line.text.replace("_", "").split()).strip(_ORNAMENTS)


def parse(lines: Sequence[Line], index: int) -> Heading | None:
    """What a line would be as a heading, going by its words alone."""
    line = lines[index]
    if len(line.text) > _LONGEST_HEADING:
        return None
    text = plain(line)
    if not text or (text[0].islower() and text.rstrip(".") not in _ROMANS):
        return None
    for role, pattern in _NAMED.items():
        if match := pattern.fullmatch(text):
            return Heading(index, line.position, role, match[match.lastindex or 0].lower())
    for pattern in (_ORDINAL_FIRST, _NUMBERED):
        if (match := pattern.fullmatch(text)) and (heading := _numbered(match, index, line.position)):
            return heading
    return Heading(index, line.position, "title", "title", title=text) if _is_title(text) else None


def _numbered(match: re.Match[str], index: int, position: int) -> Heading | None:
    notation = next(name for name in ("arabic", "roman", "word") if match[name])
    numeral = match[notation].lower().replace("-", " ")
    number = int(numeral) if notation == "arabic" else _ROMANS.get(numeral, _WORDS.get(numeral))
    label, title = (match["label"] or "").lower(), match["title"]
    separator = match["separator"].strip()
    runs_on = title.startswith((",", ";")) or (title[:1].islower() and (not label or separator in ("", ".")))
    if number is None or runs_on:
        return None
    if not label:
        # "One Fine Day" is a title, "I Went home." is prose and "11:30" is a time.
        unmarked = title and not separator and (notation == "word" or not _is_title(title))
        if number == LAST or unmarked or title[:1].isdigit():
            return None
    role = _LABELS.get(label, "numeral")
    return Heading(index, position, role, label if role == "part" else notation, number, title)


def _is_title(text: str) -> bool:
    if text.endswith((",", ":", ";")):
        return False
    if text.isupper():
        return True
    long_words = [word for word in text.split() if len(word) > 4]
    capitalised = text[:1].isupper() and sum(word[0].islower() for word in long_words) * 3 <= len(long_words)
    return capitalised and not text.endswith((".", "!", '"', "\u201d"))


def find_headings(lines: Sequence[Line]) -> Iterator[Heading]:
    """Every line that both reads and is laid out like a heading."""
    previous = None
    for index, line in enumerate(lines):
        # Only a word like "Chapter" is evidence enough without a blank line above.
        may_be_labelled = line.text.lstrip(_ORNAMENTS)[:4].lower() in ("chap", "stav", "cant")
        heading = parse(lines, index) if line.gap or may_be_labelled else None
        if heading and _is_set_off(heading, lines, follows_heading=previous is not None):
            yield heading
        previous = heading


def _is_set_off(heading: Heading, lines: Sequence[Line], follows_heading: bool) -> bool:
    line = lines[heading.line]
    if heading.role == "chapter":
        above = lines[heading.line - 1].text
        mid_sentence = len(above) > 50 and (above[-1].islower() or above[-1] == ",")
        return bool(line.gap) or follows_heading or not mid_sentence
    if not line.gap:
        return False
    paragraph = _paragraph(lines, heading.line)
    if heading.role == "title":
        return len(paragraph) == 1 and not line.text.startswith(_QUOTES)
    if heading.role == "contents":
        return True
    if heading.number and not heading.title:
        below = parse(lines, heading.line + 1) if len(paragraph) > 1 else None
        return below is None or below.style != heading.style  # otherwise it is the top of a list
    return len(paragraph) == 1 or line.gap > 1 or _is_title(_joined(paragraph))


def _paragraph(lines: Sequence[Line], first: int) -> Sequence[Line]:
    """The lines from `first` to the next blank one, cut short once they are too many for a title."""
    end = first + 1
    while end < len(lines) and not lines[end].gap and end - first <= _LONGEST_TITLE:
        end += 1
    return lines[first:end]


def _joined(lines: Sequence[Line]) -> str:
    return " ".join(plain(line) for line in lines)


def first_prose_line(heading: Heading, lines: Sequence[Line]) -> int:
    """The index of the first line after a heading and its title."""
    after = heading.line + 1
    if after == len(lines) or heading.role == "title":
        return after
    paragraph = _paragraph(lines, after)
    if heading.title and lines[after].gap:
        return after
    text, end = _joined(paragraph), after + len(paragraph)
    if len(paragraph) > _LONGEST_TITLE or len(text) > 2 * _LONGEST_HEADING or end == len(lines):
        return after
    other = parse(lines, after)
    if other and other.number and (other.role == "chapter" or not other.title):
        return after
    if _is_title(text.rstrip(".") if heading.title else text):
        return end
    # A title in sentence case shows itself by sitting closer to its heading than to the prose.
    is_epigraph = text.startswith(_QUOTES) or paragraph[0].indented
    return end if lines[end].gap > max(lines[after].gap, 1) and not is_epigraph else after
