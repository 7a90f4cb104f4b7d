"""Recognise lines that could be headings. Which of them divide the book is decided in `series`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from scant.text.lines import (
    DASHES,
    ORNAMENTS,
    QUOTES,
    TextLine,
    is_strict_title,
    is_title,
    plain,
    short_paragraph,
    unquoted,
)
from scant.text.matter import is_byline, matter_label

Rank = Literal["chapter", "letter", "part", "numeral", "title", "episode", "matter", "end"]

LAST = -1  # the number of "Chapter the Last"
NUMBERED_RANKS = ("chapter", "letter", "numeral")
LONGEST_HEADING = 300  # characters; this also bounds the work of every pattern below


@dataclass(frozen=True, slots=True)
class Heading:
    line: int
    position: int
    rank: Rank
    style: str  # "book", "roman", "epilogue"...: what sibling headings have in common
    number: int = 0
    title: str = ""
    level: int = 0  # as Markdown marks it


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

_LABELS: dict[str, Rank] = {
    **dict.fromkeys(("chapter", "chap", "ch", "stave", "canto"), "chapter"),
    **dict.fromkeys(("part", "book", "volume", "vol", "phase", "epoch", "period", "narrative"), "part"),
    **dict.fromkeys(("adventure", "story", "tale", "episode"), "numeral"),
    "letter": "letter",
}
_NUMBER = (
    r"(?:(?P<arabic>[0-9]{1,4})|(?P<roman>[ivxlc]{1,12})"
    rf"|(?:the )?(?P<word>(?:{_ANY_WORD})(?:(?:[ -]|(?<=hundred) and )(?:{_ANY_WORD})\b){{0,3}}))"
    r"(?![\w'\u2019])"
)
_LABEL = rf"(?P<label>{'|'.join(_LABELS)})"
_TITLE = rf"(?P<separator>[ .:|)\]{DASHES}]*)(?P<title>.*)"
_NUMBERED = re.compile(rf"(?:{_LABEL}(?:\. ?| #?))?{_NUMBER}{_TITLE}", re.IGNORECASE)
_ORDINAL_FIRST = re.compile(rf"{_NUMBER} {_LABEL}\b{_TITLE}", re.IGNORECASE)
_EPISODE = re.compile(
    r"(?:the |bonus |extended |second )?(prolog(?:ue)?|prelude|proem|interlude|epilog(?:ue)?|finale"
    r"|conclusion|coda|postlude|afterward|(?<=bonus )(?:chapter|scene))"
    rf"(?: (?:[0-9]{{1,2}}|[ivx]{{1,4}}|{_ANY_WORD}))?(?: ?[.:{DASHES}]+ ?(.*))?",
    re.IGNORECASE,
)
_END = re.compile(r"(?:(?:the )?end|finis|fin|tbc|to be continued)[.!]?", re.IGNORECASE)
_END_OF_PART = re.compile(
    rf"(?:the )?end of (?:the )?(?:\w+ {_LABEL}|(?:vol\.?|volume|book|part) \w+)\.?", re.IGNORECASE
)
_FRAMED_NUMBER = re.compile(r"[(§•·] ?([0-9]{1,3}|[IVXL]{1,7}) ?[)•·]?")
_COUNTING = re.compile(r"[A-Z][a-z]+\.")  # "Three." may be a sentence
_FOOTNOTE = re.compile(r"\[[0-9]+\] ")
_HASHES = re.compile(r"(#{1,6})[ \t]+[^\s#]")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_PAGE_NUMBER = re.compile(r"[^\s.](?:\s{3}|\t|(?: ?\.){3})[\s.]*[0-9]{1,4}$")


def parse(lines: Sequence[TextLine], index: int) -> Heading | None:
    """What a line would be as a heading, going by its words and its marks alone."""
    line = lines[index]
    if len(line.text) > LONGEST_HEADING or not (text := plain(line.text)):
        return None
    level = _level(lines, index)
    if framed := _FRAMED_NUMBER.fullmatch(text):
        text = framed[1]
    is_number = text.rstrip(".") in _ROMANS or text in _WORDS or text.startswith("chapter ")
    if level or not text[0].islower() or is_number:
        heading = _named(text, index, line.position) or _numbered(text, index, line.position)
        if heading:
            return replace(heading, level=level) if level else heading
        if level or is_title(text):
            return Heading(index, line.position, "title", "title", title=text, level=level)
    return None


def _level(lines: Sequence[TextLine], index: int) -> int:
    line = lines[index]
    if hashes := _HASHES.match(line.text):
        return len(hashes[1])
    if not line.gap or index + 1 == len(lines) or line.text.endswith((".", '"', "\u201d")):
        return 0
    below = lines[index + 1]
    return 0 if below.gap or not _UNDERLINE.fullmatch(below.text) else 1 + (below.text[0] == "-")


def _named(text: str, index: int, position: int) -> Heading | None:
    if label := matter_label(text):
        return Heading(index, position, "matter", label)
    if _END.fullmatch(text) and text not in ("The end.", "The end!", "End."):  # which a story may say
        return Heading(index, position, "end", "end")
    if _END_OF_PART.fullmatch(text) and is_title(text.rstrip(".")):
        return Heading(index, position, "end", "end")
    if match := _EPISODE.fullmatch(text):
        title = match[2] or ""
        is_sure = "log" in match[1].lower() and len(title) < 60  # unlike "Conclusion: he had lied."
        if is_sure or title.isupper() or not title.endswith((".", "!", ",")) or title.istitle():
            return Heading(index, position, "episode", match[1].lower(), title=title)
    return None


def printed_numbers(heading: str) -> set[int | None]:
    """Every number in a heading, whether in figures, in Roman numerals or in words."""
    return {_number(match)[1] for match in re.finditer(rf"\b{_NUMBER}", plain(heading), re.IGNORECASE)}


def _number(match: re.Match[str]) -> tuple[str, int | None]:
    notation = next(name for name in ("arabic", "roman", "word") if match[name])
    numeral = match[notation].lower().replace("-", " ")
    return notation, int(numeral) if notation == "arabic" else _ROMANS.get(numeral, _WORDS.get(numeral))


def _numbered(text: str, index: int, position: int) -> Heading | None:
    for pattern in (_ORDINAL_FIRST, _NUMBERED):
        if not (match := pattern.fullmatch(text)):
            continue
        notation, number = _number(match)
        label, title, separator = (match["label"] or "").lower(), match["title"], match["separator"].strip()
        goes_on = title[:1].islower() and (not label or separator in ("", "."))
        if number is None or goes_on or title.startswith((",", ";")):
            continue
        # "One Fine Day" is a title, "I Went home." is prose, "11:30" is a time and "1914" a year.
        unmarked = title and not separator and (notation == "word" or not is_title(title))
        if label or not (number == LAST or number > 999 or unmarked or title[:1].isdigit()):
            rank = _LABELS.get(label, "numeral")
            return Heading(index, position, rank, label if rank == "part" else notation, number, title)
    return None


def find_headings(lines: Sequence[TextLine]) -> Iterator[Heading]:
    """Every line that both reads and is laid out like a heading."""
    previous = None
    for index, line in enumerate(lines):
        # Only a word like "Chapter" is evidence enough inside a paragraph.
        may_be_labelled = line.text.lstrip(ORNAMENTS)[:4].lower() in ("chap", "stav", "cant")
        may_be_heading = (line.opens or may_be_labelled) and not line.text.startswith(QUOTES)
        heading = parse(lines, index) if may_be_heading else None
        if heading and _is_set_off(heading, lines, follows_heading=previous is not None):
            yield heading
        previous = heading


def _is_set_off(heading: Heading, lines: Sequence[TextLine], follows_heading: bool) -> bool:
    line = lines[heading.line]
    if heading.level or heading.style == "contents":
        return line.opens
    if heading.number and _is_entry(heading, lines):
        return False
    if heading.rank == "chapter":
        above = lines[heading.line - 1].text
        mid_sentence = len(above) > 50 and (above[-1].islower() or above[-1] == ",")
        return line.opens or follows_heading or not mid_sentence
    if not line.opens:
        return False
    if heading.rank == "numeral" and _COUNTING.fullmatch(line.text):
        return line.gap > 1
    paragraph = short_paragraph(lines, heading.line)
    if heading.rank == "title":
        is_speech = line.text[0] == "\u2014" != line.text[-1]
        return len(paragraph) == 1 and not is_speech
    if len(paragraph) == 1 or (heading.number and not heading.title):
        return True
    if heading.rank == "matter" and not line.text.endswith(".") and len(line.text) < 30:
        return not lines[heading.line + 1].text[0].islower()
    return is_title(_joined(paragraph)) or (line.gap > 1 and heading.rank not in ("matter", "end"))


def _is_entry(heading: Heading, lines: Sequence[TextLine]) -> bool:
    """Whether it stands in a list: it has a page number, or the next or last number touches it."""
    for step, lower in ((1, heading.line + 1), (-1, heading.line)):
        touches = 0 < lower < len(lines) and not lines[lower].gap
        other = parse(lines, heading.line + step) if touches else None
        if not other or "part" in (other.rank, heading.rank) or _FOOTNOTE.match(lines[other.line].text):
            continue
        if other.number == heading.number + step > 0:
            return True
    return bool(heading.title and _PAGE_NUMBER.search(lines[heading.line].text))


def _joined(lines: Sequence[TextLine]) -> str:
    return " ".join(plain(line.text) for line in lines)


def first_prose_line(heading: Heading, lines: Sequence[TextLine], quoted_titles: bool = False) -> int:
    """The index of the first line after a heading and its title."""
    after = heading.line + 1
    if after + 1 < len(lines) and heading.rank == "title":
        return after + is_byline(lines[after].text)
    if after == len(lines) or heading.rank == "title" or (heading.title and lines[after].gap):
        return after
    paragraph = short_paragraph(lines, after)
    text, end = _joined(paragraph), after + len(paragraph)
    if not text or len(text) > 2 * LONGEST_HEADING or end == len(lines):
        return after
    other = parse(lines, after)
    if other and other.number and (other.rank == "chapter" or not other.title):
        return after
    if other and lines[after].gap > max(lines[end].gap, 1) and other.rank in ("episode", "matter"):
        return after  # it stands closer to what follows
    if text.startswith(QUOTES):
        return end if quoted_titles and is_strict_title(unquoted(text)) and "," not in text else after
    if is_title(text.rstrip(".") if heading.title else text) and not paragraph[-1].text.endswith("\u2014"):
        return end
    # A title in sentence case shows itself by sitting closer to its heading than to the prose.
    return end if lines[end].gap > max(lines[after].gap, 1) and not paragraph[0].indented else after
