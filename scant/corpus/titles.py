"""Take the name of a file or folder apart: a book's title, and the numbers of its parts and chapters."""

import re
from typing import NamedTuple

_CAMEL = r"(?<=[a-z])(?=[A-Z])"
_START, _END = rf"(?:(?<![^\W\d_])|{_CAMEL})", rf"(?:(?![^\W\d_])|{_CAMEL})"
_GAP = r"[\W_]"
_WORDS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    "|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
)
_SPELT = rf"(?i:(?=c*[ivxl])c{{0,3}}(?:xc|xl|l?x{{0,3}})(?:ix|iv|v?i{{0,3}})(?<=[ivxlc])|{_WORDS}){_END}"
_NUMBER = rf"(?:{_GAP}{{0,3}}\d+|(?:{_GAP}{{1,3}}|{_CAMEL}){_SPELT})"
_PARTS = "chapter|chapt?|chp|ch|part|pt|volume|vol|section|episode|stave|canto|kapitel|chapitre|cap[ií]tulo"
_ENDS = "prologue|epilogue|prolog|epilog|preface|foreword|afterword|introduction|intro|appendix|conclusion"
# "Book", "letter" and "scene" also end titles, as in the_jungle_book_01.
_WEAK_PARTS = "book|bk|letter|scene|act"
_CHAPTER = re.compile(
    rf"{_START}(?i:{_PARTS}){_NUMBER}|(?i:chapter){_NUMBER}|{_START}(?i:{_ENDS}){_END}"
    rf"|(?<=.){_START}(?i:{_WEAK_PARTS}|[cpv])\d+"
    rf"|(?<=.){_START}(?i:{_WEAK_PARTS}){_NUMBER}(?={_GAP}*(?i:{_PARTS})|{_GAP}+\d)"
)
_LEADING = re.compile(
    rf"(?:{_GAP}*(?:{_CHAPTER.pattern}|\d{{1,3}}(?!\d)[a-z]?(?![^\W_])|\d{{1,3}}(?=[A-Z])))+"
)
_TRAILING = re.compile(
    rf"(?<!\d)(?:\d{{1,3}}(?!\d)|0\d+|\d+(?!\d|[\W_]*[^\W\d_]))|{_START}(?:{_SPELT}{_GAP}*)+$|(?<={_GAP})[a-zA-Z]$"
)

_KINDS = frozenset(
    f"{_WEAK_PARTS}|story|shortstory|tale|novel|work|text|doc|document|file|sample|example|excerpt|extract"
    "|passage|item|page|pg|ebook|gutenberg|c|p|the".split("|")
)
"""What a document is, which does not say which one: `story1` and `story2` may or may not be one book."""
_SHELVES = re.compile(
    r"(?:train(?:ing)?|dev|test|val(?:id|idation)?|batch|round|set|data(?:set)?|corpus|gold|pred(?:icted|ictions)?"
    r"|annotat(?:ions?|ed)|brat|project|consensus|out(?:put)?|input|folder|export|release|library|tmp"
    r"|texts|stories|tales|novels|books|chapters|docs|documents|files)\d*"
)
_DOWNLOAD = re.compile(r".*-(?:main|master|v?\d+(?:\.\d+)+|[0-9a-f]{7,40})")
"""How GitHub names the folder in its archives."""


def folded(name: str) -> str:
    return re.sub(_GAP, "", name).casefold()


def is_shelf(folder: str) -> bool:
    """Whether a folder is named for what it is used for."""
    return bool(_SHELVES.fullmatch(folded(folder)))


def is_title(folder: str) -> bool:
    name = FileName.of(folder, is_folder=True)
    is_other = any(map(is_shelf, re.split(_GAP, folder))) or _DOWNLOAD.fullmatch(folder)
    return len(name.key) > 1 and not name.is_generic and not is_other


class FileName(NamedTuple):
    """`01_nets_2_ch3` has the stem `01_nets_2`, the position 1, the title `nets` and the number 2."""

    whole: str
    is_folder: bool
    stem: str
    """Without what is plainly a chapter."""
    title: str
    position: int | None
    number: int | None
    """0 where it is not in digits."""
    says_chapter: bool
    """Whether the stem starts with a word such as "chapter"."""

    @classmethod
    def of(cls, whole: str, is_folder: bool = False) -> "FileName":
        leading = _LEADING.match(whole)
        start = leading.end() if leading else 0
        chapter = _CHAPTER.search(whole, start)
        stem = _trimmed(whole[: chapter.start()]) if chapter else whole
        trailing = _TRAILING.search(stem, start)
        title = _trimmed(stem[start : trailing.start() if trailing else None])
        position = _first_number(whole[:start]) if leading else None
        number = _first_number(trailing[0]) if trailing else None
        says_chapter = bool(_CHAPTER.search(whole[:start]))
        if leading and not title:
            position, number = None, position
        elif not leading and (digits := re.match(r"\d+", title)):
            position = _first_number(digits[0])
        return cls(whole, is_folder, stem, title, position, number, says_chapter)

    @property
    def key(self) -> str:
        """The same for every spelling of one title."""
        return folded(self.title)

    @property
    def is_divided(self) -> bool:
        """Whether it stands for a whole that has chapters."""
        return self.is_folder or self.stem != self.whole

    @property
    def is_numbered(self) -> bool:
        return self.stem != self.whole or self.number is not None or self.position is not None

    @property
    def is_chapter(self) -> bool:
        """Whether it has a number and no title, as `01` and `chapter-iv` do."""
        return not self.key and (self.says_chapter or bool(re.search(r"\d|^(?i:[ivx]{2,}|i)$", self.stem)))

    @property
    def is_generic(self) -> bool:
        return self.key in _KINDS

    @property
    def is_glued(self) -> bool:
        return bool(re.match(rf"{re.escape(self.title)}\d", self.stem))

    @property
    def up_to_number(self) -> str:
        found = re.match(r"\D*\d+", self.stem)
        return found[0] if found else self.stem


def _trimmed(part: str) -> str:
    return part.strip(" -_.,([#\u2013\u2014")


def _first_number(part: str) -> int:
    found = re.search(r"\d{1,18}", part)
    return int(found[0]) if found else 0
