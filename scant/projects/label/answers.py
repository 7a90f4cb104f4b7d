"""Read a labeller's answer to one sheet. It is only ever taken as sentence numbers and quoted words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from scant.annotation import Attributes, Span
from scant.projects.label.sheets import Sheet
from scant.schema import (
    CHARACTER,
    IVDL,
    LOCATION,
    NAME,
    NON_SCENE,
    PROGRESSION_TYPES,
    SDS,
    SEQUENCE,
    ST,
    TIME,
)
from scant.text.offsets import Range
from scant.util.messages import excerpt

CONTINUED = "continued"
"""In place of a link, on an SDS that began on the sheet before."""

_TYPES = {"SDS": SDS, "ST": ST, "NON": NON_SCENE}
_FIELDS = {"who": CHARACTER, "when": TIME, "where": LOCATION}
_SENTENCES = r"([0-9]{1,9})(?: ?[-–] ?([0-9]{1,9}))?"
_SEGMENT = re.compile(rf"{_SENTENCES} +(SDS|ST|NON)(?: +([0-9]))?(?: +([a-z]\w*))?(?: +([a-z]+))?")
_VISUAL = re.compile(rf"{_SENTENCES} +(VDL|IVDL) +(.+)")
_MENTION = re.compile(r"([0-9]{1,9}) +([^=]+?)(?: *= *(\S.*))?")
_WORD = re.compile(r"[^\W_]+")
_LONGEST_LINE = 5_000
_LONGEST_NAME = 80


class AnswerError(Exception):
    """Why one line cannot be taken."""


class AnswerLine(NamedTuple):
    place: str
    """Where a message can say that it stands."""
    content: str


class GradedSegment(NamedTuple):
    type: str
    sentences: range
    grade: int
    scene: str | None = None
    link: str | None = None
    entities: tuple[Span, ...] = ()


@dataclass
class Answer:
    """It can be used only if it has no `faults`."""

    sheet: Sheet
    segments: list[GradedSegment] = field(default_factory=list)
    visual: list[Span] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    @property
    def characters(self) -> Iterator[Span]:
        return (span for segment in self.segments for span in segment.entities if span.type == CHARACTER)


def read_answer(sheet: Sheet, lines: Iterable[AnswerLine], task: str) -> Answer:
    answer = Answer(sheet)
    reader = _SceneReader(answer) if task == "scenes" else _VdlReader(answer)
    place = sheet.name
    for place, content in lines:
        try:
            if len(content) > _LONGEST_LINE:
                raise AnswerError(f"the line has over {_LONGEST_LINE:,} characters")
            reader.add(" ".join(content.split()))
        except AnswerError as error:
            answer.faults.append(f"{place}: {error}")
    if fault := reader.unfinished():
        answer.faults.append(f"{place}: {fault}")
    return answer


class _SceneReader:
    def __init__(self, answer: Answer) -> None:
        self.answer, self.sheet = answer, answer.sheet
        self.expected = self.sheet.numbers[0]
        self.links: dict[tuple[str, str], str] = {}
        self.last_scene: str | None = None

    def add(self, line: str) -> None:
        head, *fields = (part.strip() for part in line.split("|"))
        if not (found := _SEGMENT.fullmatch(head)):
            raise AnswerError(f"'{excerpt(head)}' is not like `3-17 SDS 2 b sequence` or `18 NON 1`")
        sentences, expected = _sentences(found, self.sheet), self.expected
        self.expected = sentences.stop
        if sentences.start == self.sheet.numbers[0] and expected > self.sheet.numbers[-1]:
            raise AnswerError(f"{self.sheet.name} is answered a second time here; keep one answer")
        if sentences.start != expected:
            raise AnswerError(f"the next segment should start at {expected}")
        kind, grade, scene, link = _TYPES[found[3]], found[4], found[5], found[6]
        if grade not in ("1", "2", "3"):
            raise AnswerError(f"give a grade of 1, 2 or 3 after {found[3]}")
        if kind != SDS and (scene or any(fields)):
            raise AnswerError("only an SDS has a scene, a link, and who, when and where")
        if kind != NON_SCENE and not any(_WORD.search(self.sheet.sentence(number)) for number in sentences):
            raise AnswerError("it has no word, so it is NON")
        if kind == SDS:
            self._follow(scene, link)
        entities = tuple(self._entities(fields, sentences))
        self.answer.segments.append(GradedSegment(kind, sentences, int(grade), scene, link, entities))

    def unfinished(self) -> str | None:
        last = self.sheet.numbers[-1]
        return None if self.expected == last + 1 else f"the segments of {self.sheet.name} must end at {last}"

    def _follow(self, scene: str | None, link: str | None) -> None:
        if scene is None or scene in (*PROGRESSION_TYPES, CONTINUED):
            raise AnswerError("an SDS needs a name for its scene after the grade, such as a or b")
        previous, self.last_scene = self.last_scene, scene
        if link == CONTINUED and not self.answer.segments:
            return
        if link not in PROGRESSION_TYPES and (link or previous not in (None, scene)):
            raise AnswerError(f"say how scene {scene} follows the one before: {', '.join(PROGRESSION_TYPES)}")
        if previous is None or link is None or previous == scene:
            return
        if link == SEQUENCE and (previous, scene) not in self.links and self._leads(scene, previous):
            raise AnswerError(
                f"only sequence links lead from {scene} to here, so it cannot be resumed; "
                "give it a new name, or make the scene that interrupts it concurrent or an analepsis"
            )
        if (earlier := self.links.setdefault((previous, scene), link)) != link:
            raise AnswerError(f"{previous} to {scene} was {earlier} before")

    def _leads(self, scene: str, goal: str) -> bool:
        reached, onward = set[str](), {scene}
        while onward:
            reached |= onward
            onward = {b for (a, b), link in self.links.items() if a in onward and link == SEQUENCE} - reached
        return goal in reached

    def _entities(self, fields: Iterable[str], sentences: range) -> Iterator[Span]:
        places = 0
        for label, _, listed in (entry.partition(":") for entry in filter(None, fields)):
            if (kind := _FIELDS.get(label.strip())) is None:
                raise AnswerError(f"the fields are who, when and where, not '{excerpt(label)}'")
            for mention in filter(None, map(str.strip, listed.split(";"))):
                if (places := places + (kind == LOCATION)) > 1:
                    raise AnswerError("an SDS has one place at most")
                if not (found := _MENTION.fullmatch(mention)) or int(found[1]) not in sentences:
                    raise AnswerError(
                        f"'{excerpt(mention)}' must be a sentence of this SDS, and then its words"
                    )
                extent = _find(found[2], self.sheet, int(found[1]))
                if len(name := found[3] or found[2]) > _LONGEST_NAME and kind == CHARACTER:
                    raise AnswerError(f"a name has at most {_LONGEST_NAME} characters")
                if found[3] and not (name.isprintable() and _WORD.search(name)):
                    raise AnswerError(f"'{excerpt(name)}' is no name")
                yield Span("", kind, (extent,), Attributes({NAME: name} if kind == CHARACTER else {}))


class _VdlReader:
    def __init__(self, answer: Answer) -> None:
        self.answer, self.sheet = answer, answer.sheet
        self.reached = 0
        self.answered = False

    def add(self, line: str) -> None:
        self.answered = True
        if line == "NONE":
            return
        if not (found := _VISUAL.fullmatch(line)):
            raise AnswerError(f"'{excerpt(line)}' is not like `3 VDL *` or `9 VDL folding his arms`")
        phrases = [phrase.strip() for phrase in found[4].split("+")]
        if (len(phrases) > 1) != (found[3] == IVDL):
            raise AnswerError("an IVDL has several parts joined by +, and a VDL has one")
        for number in _sentences(found, self.sheet):
            start, end = self.sheet.layout.sentences[number]
            if self.reached > (start if "*" in phrases else end):
                raise AnswerError("spans go in the order of the text and do not overlap")
            pieces = []
            for phrase in phrases:
                pieces.append(_find(phrase, self.sheet, number, self.reached))
                self.reached = pieces[-1][1]
            self.answer.visual.append(Span("", found[3], tuple(pieces)))

    def unfinished(self) -> str | None:
        return None if self.answered else f"write NONE if {self.sheet.name} has no VDL"


def _sentences(found: re.Match[str], sheet: Sheet) -> range:
    first, last = int(found[1]), int(found[2] or found[1])
    if not (first in sheet.numbers and last in sheet.numbers and first <= last):
        raise AnswerError(f"the sheet's sentences run from {sheet.numbers[0]} up to {sheet.numbers[-1]}")
    return range(first, last + 1)


def _find(phrase: str, sheet: Sheet, sentence: int, earliest: int = 0) -> Range:
    """Locate quoted words whatever the punctuation. `a ... b` runs from a to the next b, and `*` is all."""
    text, (start, end) = sheet.layout.text, sheet.layout.sentences[sentence]
    if phrase == "*" and (words := list(_WORD.finditer(text, start, end))):
        return words[0].start(), words[-1].end()
    position, edges = max(start, earliest), list[int]()
    # Dots at either end are the text's own.
    for part in list(filter(_WORD.search, phrase.split("..."))) or [""]:
        pattern = r"[\W_]+".join(_WORD.findall(part))
        found = pattern and re.compile(rf"(?<![^\W_]){pattern}(?![^\W_])").search(text, position, end)
        if not found:
            raise AnswerError(
                f"'{excerpt(phrase)}' is not in [{sentence}] {excerpt(sheet.sentence(sentence), 300)}"
            )
        edges += found.span()
        position = found.end()
    return edges[0], edges[-1]
