"""Work out which text and which annotator each file of the official corpus is, however it is laid out."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scant.util.messages import counted, listed

ANNOTATORS = ("A1", "A2")


class Work(NamedTuple):
    split: str
    in_name: str
    in_text: str


WORKS = {
    "bunnies": Work("train", r"bunn\w+|bftf|bff", r"[Bb]unnies"),
    "oz": Work("dev", r"wizard\w*|w?w?oz", r"Dorothy"),
    "sherlock-holmes": Work("train", r"sherlock\w*|holmes|sh", r"Holmes"),
    "pride-and-prejudice": Work("dev", r"pride\w*|prejudice|p ?[an]? ?p", r"Bennet"),
    "two-cities": Work("train", r"(?:two |2 )?cities|a?tale\w*|a?to?tc", r"Mr\. Lorry|best of times"),
    "gatsby": Work("test", r"\w*gatsby\w*|t?gg", r"Gatsby"),
}

_NUMBERS = {
    spelling: str(number)
    for spellings in ("one two three four five six", "i ii iii iv v vi", "first second third")
    for number, spelling in enumerate(spellings.split(), 1)
}
_ANNOTATOR = re.compile(r"\b(?:(?:a|ann|anno|annot|annotator|annotations?|coder) ([12])|annotator ([ab]))\b")
_ANNOTATOR_AFTER_NUMBER = re.compile(r"\b([12]) (?:st |nd )?annotator\b(?! [12ab]\b)")
_CHAPTER = re.compile(r"(?:\b|(?<=\w\w))(?:c|ch|chp|chap|chapter) (\d+)")
_PART = re.compile(r" (?:(?:p|pt|part) )?(\d|[abc])\b")


@dataclass(frozen=True, slots=True)
class Copy:
    """One `.ann` with its text. `name` is its place in the archive."""

    name: str
    id: str
    annotator: str | None
    text: str
    standoff: str


def find_copies(files: Mapping[str, str], remarks: list[str]) -> list[Copy]:
    """Pair each `.ann` with a text: the one beside it, or else the nearest one of the same chapter."""
    texts = {name[:-4]: name for name in files if name.lower().endswith(".txt")}
    by_id = defaultdict(list)
    for name in texts.values():
        by_id[_identify(name)].append(name)
    copies, used = [], set()
    for name in (name for name in files if name.lower().endswith(".ann")):
        partner = texts.get(name[:-4]) or _nearest(name, by_id[_identify(name)])
        if partner is None:
            remarks.append(f"{name}: left out, since no text was found for it")
            continue
        used.add(partner)
        text = files[partner]
        copies.append(Copy(name, _identify(name, text), _annotator(name), text, files[name]))
    if unused := [name for name in texts.values() if name not in used]:
        remarks.append(
            f"passed over {counted(len(unused), 'text')} with no .ann: {listed(unused, len(unused))}"
        )
    return copies


def tell_apart(copies: Sequence[Copy]) -> dict[str, list[Copy]]:
    """Group copies that name no A1 or A2 by the folder or word in which two of one text mostly differ."""
    by_id = defaultdict(list)
    for copy in copies:
        by_id[copy.id].append(_marks(copy.name))
    differences = Counter(
        tuple(sorted([tuple(sorted(marks[0] - marks[1])), tuple(sorted(marks[1] - marks[0]))]))
        for marks in by_id.values()
        if len(marks) > 1 and marks[0] != marks[1]
    )
    signs = sorted(differences.most_common(1)[0][0], key=len, reverse=True) if differences else [()]
    groups = defaultdict(list)
    for copy in copies:
        for sign in signs:
            if set(sign) <= _marks(copy.name):
                groups[" ".join(sign)].append(copy)
                break
    return groups


def _marks(name: str) -> set[str]:
    *folders, stem = name[:-4].split("/")
    return {f"{folder}/" for folder in folders} | set(_words(stem).split())


def _nearest(name: str, candidates: Iterable[str]) -> str | None:
    def closeness(other: str) -> tuple[bool, int]:
        return _annotator(other) == _annotator(name), len(os.path.commonprefix([name, other]))

    return max(candidates, key=closeness, default=None)


def _words(name: str) -> str:
    """`WOZChapterTwo_A1` gives `woz chapter 2 a 1`."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|[0-9]+", name)
    return " ".join(_NUMBERS.get(word.lower(), word.lower().lstrip("0") or "0") for word in words)


def _levels(name: str) -> list[str]:
    """The words of the file's name, and then those of each folder above it."""
    return [_words(part) for part in reversed(name[:-4].split("/"))]


def _annotator(name: str) -> str | None:
    for words in _levels(name):
        found = {"".join(groups) for groups in _ANNOTATOR.findall(words)}
        found = found or set(_ANNOTATOR_AFTER_NUMBER.findall(words))
        if len(found) == 1:
            return ANNOTATORS[found.pop() in "2b"]
    return None


def _identify(name: str, text: str = "") -> str:
    """`WORK/chN` or `WORK/chN-pM`, and the file's own words for whichever part is not recognised."""
    levels = [_ANNOTATOR.sub("", _ANNOTATOR_AFTER_NUMBER.sub("", words)) for words in _levels(name)]
    own = "-".join(levels[0].split()) or "text"
    for depth, words in enumerate(levels):
        for work, signs in WORKS.items():
            if found := re.search(rf"\b(?:{signs.in_name})(?:\b|(?=ch))", words):
                title = re.sub(r"2 cities", "", words[found.start() :])
                return f"{work}/{_chapter(' '.join([title, *reversed(levels[:depth])])) or own}"
    mentions = {work: len(re.findall(signs.in_text, text)) for work, signs in WORKS.items()}
    if any(mentions.values()):
        return f"{max(mentions, key=mentions.__getitem__)}/{_chapter(levels[0]) or own}"
    return f"other/{own}"


def _chapter(words: str) -> str | None:
    words = " ".join(words.split())
    chapter = _CHAPTER.search(words) or re.search(r"(\d+)", words)
    if not chapter:
        return None
    part = _PART.match(words, chapter.end())
    return f"ch{chapter[1]}" + (f"-p{part[1].translate(str.maketrans('abc', '123'))}" if part else "")
