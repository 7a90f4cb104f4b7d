"""One document's rows in a table of sentences, read as an annotation."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar

from scant.annotation import Annotation, Attributes, Relation, Span
from scant.document import Document, Stored
from scant.errors import FormatError
from scant.formats.cells import shown, unguarded, whole_number
from scant.formats.cuts import Cuts, SegmentColumns
from scant.formats.parts import Part, RowError
from scant.labels.sentences import NOT_VDL, PARTLY_VDL, class_attributes
from scant.limits import MAX_PADDING, MAX_RECORDS, require_at_most
from scant.schema import (
    END_GRADE,
    GRADE,
    GRADES,
    NON_SCENE,
    SAME_SCENE,
    SDS,
    SEGMENT_LAYER,
    ST,
    VDL,
    VDL_LAYER,
    fold,
    standard_name,
)
from scant.segmentation import Segment, Segmentation
from scant.text.layout import AS_GIVEN, Known, Layout
from scant.text.offsets import Range
from scant.util.files import composed
from scant.util.messages import excerpt

Parsed = TypeVar("Parsed")

GRADE_UNUSED = "`grade` is not used, since no segment opens there"
_NOTHING = ("", "na", "n/a", "nan", "null", "none", "<na>", "-", "#n/a")
_TRUTHS = {"true": 1, "yes": 1, "y": 1, "x": 1, "false": 0, "no": 0, "n": 0}
_LABEL = re.compile(r"([0-3])(?:[.,]0+)?")
_TYPES = {fold(name): name for name in (SDS, ST, NON_SCENE)} | {"scene": SDS}
_VISIBLE = re.compile(r"[^\s\ufeff]")
_CLEAR_END, _CLEAR_START = re.compile(r"[.!?][\"'”’]*\Z"), re.compile(r"[\"'“‘]*[A-Z]")
_TEXTS = "pass --texts with the original texts (in Python, texts=)"


@dataclass(frozen=True, kw_only=True)
class SheetPart(Part):
    lines: Sequence[int] = ()
    """Each sentence's line in the file."""
    first: int = 0
    """The number of the first sentence that has a row."""
    offsets: Sequence[Range] = ()
    texts: Sequence[str] = ()
    labels: Segmentation | None = None
    vdl: Sequence[int] = ()
    grades: Sequence[int] = ()

    @property
    def has_text(self) -> bool:
        return bool(self.texts)

    def read(self, original: Document | None) -> Document:
        document = self._rebuilt() if original is None else self._laid_over(original)
        sentences = document.layout.sentences
        classes = [NOT_VDL] * self.first + [*self.vdl]
        classes += [NOT_VDL] * (len(sentences) - len(classes))
        spans, arcs = self._segments(sentences)
        spans += [
            Span(f"V{number}", VDL, (sentences[number],), class_attributes(label))
            for number, label in enumerate(classes)
            if label != NOT_VDL
        ]
        # An export cannot show whether anybody looked for scenes, so only the original can tell.
        has_segments = self.labels and original and SEGMENT_LAYER in original.layers
        layers = [SEGMENT_LAYER] * bool(has_segments) + [VDL_LAYER] * bool(self.vdl)
        annotation = Annotation.of(spans, arcs, layers).renumbered()
        # Spans hold whole sentences, so only these labels show two segments that meet inside one.
        labels = self.labels or Segmentation(
            (), [Segment(NON_SCENE, 0, len(classes) - 1)], [0] * len(classes)
        )
        labels = replace(labels, sentences=sentences, vdl=classes if self.vdl else None)
        stored = Stored(document.content, annotation, segmentation=labels)
        return replace(self.on(document, annotation), stored=stored)

    def _segments(self, sentences: Sequence[Range]) -> tuple[list[Span], list[Relation]]:
        spans: list[Span] = []
        arcs: list[Relation] = []
        latest: dict[str, str] = {}
        row = 0
        for segment, length in self.labels.runs() if self.labels else ():
            grade = self.grades[segment.first] if self.grades else 0
            if segment.type == NON_SCENE and grade and spans:
                spans[-1] = spans[-1].with_attributes(**{END_GRADE: grade})
            elif segment.type != NON_SCENE:
                extent = sentences[row][0], sentences[row + length - 1][1]
                spans.append(
                    Span(f"T{row}", segment.type, (extent,), Attributes({GRADE: grade} if grade else {}))
                )
            if segment.scene:
                if segment.scene in latest:
                    arcs.append(Relation(f"R{row}", SAME_SCENE, latest[segment.scene], f"T{row}"))
                latest[segment.scene] = f"T{row}"
            row += length
        return spans, arcs

    def _fault(self, row: int, cause: str) -> RowError:
        return RowError(f"{self.id}, sentence {self.first + row}: {cause}", self.lines[row])

    def _missing(self, number: int, row: int, sentence: str = "") -> RowError:
        quoted = f" ('{excerpt(_folded(sentence))}')" * bool(sentence)
        cause = f"{self.id} has no row for sentence {number}{quoted}; each needs one, and they count from 0"
        return RowError(cause, self.lines[row])

    def _rebuilt(self) -> Document:
        """The sentences at their offsets, with blank space where the table has none of the text."""
        if not self.texts:
            raise FormatError(f"{self.id} has no `text`; {_TEXTS}", self.line)
        if self.first:
            raise self._missing(0, 0)
        if self.offsets:
            size = sum(map(len, self.texts))
            what = "blank characters that a document's offsets may ask for, beyond ten times its text"
            require_at_most(MAX_PADDING, self.offsets[-1][1] - 11 * size, what)
        pieces: list[str] = []
        sentences, position, before = [], 0, ""
        for row in range(len(self.texts)):
            sentence = self._sentence(row)
            start = self.offsets[row][0] if self.offsets else position + bool(row)
            pieces += _gap(start - position, before, sentence), sentence
            sentences.append((start, position := start + len(sentence)))
            before = sentence
        text = "".join(pieces) + "\n"
        return Document(self.id, text, layout=Layout(text, Known(sentences=sentences, splitter=AS_GIVEN)))

    def _sentence(self, row: int) -> str:
        cell = self.texts[row]
        if not _VISIBLE.search(cell):
            raise self._fault(row, f"`text` is empty; restore it, or delete that column and {_TEXTS}")
        if not self.offsets:
            return unguarded(cell.strip())
        width = self.offsets[row][1] - self.offsets[row][0]
        if len(cell) == width:
            return cell
        words = unguarded(cell.strip())
        if len(words) > width:  # macOS may have taken its accents apart
            words = composed(words)
        if len(words) > width or (len(words) < width and " " not in words):
            cause = f"`text` ({shown(words)}) has {len(words)} characters, but `start` and `end` give {width}"
            raise self._fault(row, f"{cause}; restore it, or delete that column and {_TEXTS}")
        return words.replace(" ", " " * (1 + width - len(words)), 1)

    def _laid_over(self, original: Document) -> Document:
        """The original, on the table's sentences."""
        layout, rows = original.layout, len(self.lines)
        if self.offsets and original.content is not None:
            self._require_words(original, self.offsets)
            if not self.first and not _VISIBLE.search(layout.text, self.offsets[-1][1]):
                self._require_no_gaps(layout.text)
                if self.offsets == list(layout.sentences):
                    return original
                known = layout.known._replace(sentences=self.offsets, splitter=AS_GIVEN)
                return replace(original, layout=Layout(layout.text, known))
        sentences = layout.sentences
        # `scant vdl` passes over Project Gutenberg's header and licence.
        wanted = range(self.first, self.first + rows)
        is_partial = self.labels is None and original.content and len(sentences) != rows
        if self.first and not (is_partial and self.first == layout.body.start):
            raise self._missing(0, 0)
        for row, (given, own) in enumerate(zip(self.offsets, sentences[self.first :], strict=False)):
            if given != tuple(own):
                cause = f"it runs from {own[0]} to {own[1]}, but the row has {given[0]} to {given[1]}"
                raise self._fault(row, f"{cause}; make the table from these texts")
        self._require_words(original, sentences[self.first :])
        if wanted.stop > len(sentences):
            cause = f"the text has only {len(sentences):,} sentences, which count from 0; delete the row"
            raise self._fault(max(0, len(sentences) - self.first), cause)
        if wanted.stop < len(sentences) and not (is_partial and wanted.stop == layout.body.stop):
            raise self._missing(wanted.stop, -1, layout.text[slice(*sentences[wanted.stop])])
        return original

    def _require_words(self, original: Document, sentences: Sequence[Range]) -> None:
        cells = self.texts if original.content is not None else ()
        for row, (cell, (start, end)) in enumerate(zip(cells, sentences, strict=False)):
            own = original.text[start:end]
            if cell == own or (own := _folded(own)) in (cell := _folded(cell), unguarded(cell)):
                continue
            at = max(0, next((at for at, c in enumerate(own) if c != cell[at : at + 1]), len(own)) - 15)
            cause = f"the row has {shown(cell[at:])} where the text has {shown(own[at:])}"
            raise self._fault(
                row, f"{cause}; restore it, or delete the column `text` if only that is damaged"
            )

    def _require_no_gaps(self, text: str) -> None:
        for row, ((_, end), (start, stop)) in enumerate(pairwise([(0, 0), *self.offsets])):
            if stop > len(text):
                raise self._fault(row, f"it ends at {stop}, but the text ends at {len(text)}")
            if skipped := _VISIBLE.search(text, end, start):
                words = shown(text[skipped.start() : start])
                raise self._fault(row, f"the text has {words} before it, which no row has")


def _folded(text: str) -> str:
    return " ".join(composed(text).replace("\0", "\ufffd").split())


def _gap(width: int, before: str, after: str) -> str:
    """A line break where a space might not end the sentence, and a blank line where there is room for one."""
    if width == 1:
        return " " if not before or (_CLEAR_END.search(before[-9:]) and _CLEAR_START.match(after)) else "\n"
    return "\n\n"[:width].ljust(width)


def sheet_part(
    blank: SheetPart, lines: Sequence[int], cells: Mapping[str, Sequence[str]]
) -> tuple[SheetPart, dict[str, list[int]]]:
    """Read a document's cells, which may be in any order. It comes with the lines of each doubt."""
    require_at_most(MAX_RECORDS, len(lines), "sentences")
    numbers = _Column(blank.id, lines, (), cells).parsed("sentence", whole_number)
    order = sorted(range(len(lines)), key=numbers.__getitem__)
    lines, numbers = [lines[at] for at in order], [numbers[at] for at in order]
    _require_each_once(blank.id, lines, numbers)
    in_order = {name: [column[at] for at in order] for name, column in cells.items()}
    column = _Column(blank.id, lines, numbers, in_order)
    offsets = column.offsets()
    columns = SegmentColumns(
        column.numbers("opens", (0, 1)),
        column.numbers("boundary", (0, 1)),
        column.labels("segment_type", _segment_type),
        column.labels("scene", lambda cell, _: re.sub(r"[.,]0+$", "", cell).casefold()),
    )
    grades = column.numbers(GRADE, (0, *GRADES))
    labels, doubts = None, {}
    if any(columns):
        if numbers[0]:
            raise RowError(
                f"{blank.id} has no row for sentence 0; each needs one, and they count from 0", lines[0]
            )
        try:
            labels, doubts = (cuts := Cuts(columns)).segmentation(), dict(cuts.doubts)
        except RowError as error:
            raise column.fault(error.line or 0, str(error)) from None
    pairs = pairwise([Segment(NON_SCENE, 0, 0), *(labels.segments if labels else ())])
    opening = {one.first for before, one in pairs if {before.type, one.type} != {NON_SCENE}}
    if unused := [row for row, grade in enumerate(grades) if grade and row not in opening]:
        doubts[GRADE_UNUSED] = unused
    texts = in_order["text"] if any(in_order.get("text", ())) else ()
    part = replace(
        blank,
        size=sum(map(len, texts)) or 100 * len(lines),
        lines=lines,
        first=numbers[0],
        offsets=offsets,
        texts=texts,
        labels=labels,
        vdl=column.numbers("vdl", (0, 1, PARTLY_VDL)),
        grades=grades,
    )
    return part, {doubt: [lines[row] for row in rows] for doubt, rows in doubts.items()}


def _require_each_once(name: str, lines: Sequence[int], numbers: Sequence[int]) -> None:
    for row, (before, number) in enumerate(pairwise(numbers), 1):
        if number == before:
            cause = f"{name}, sentence {number}: line {lines[row - 1]} has it too; delete one of the rows"
            raise RowError(f"{cause}, or give each its own `document` or `annotator`", lines[row])
        if number > before + 1:
            raise RowError(f"{name} has no row for sentence {before + 1}; each needs one", lines[row])


@dataclass(frozen=True)
class _Column:
    """Reads any column of one document."""

    name: str
    lines: Sequence[int]
    sentences: Sequence[int]
    cells: Mapping[str, Sequence[str]]

    def fault(self, row: int, cause: str) -> RowError:
        place = f", sentence {self.sentences[row]}" if self.sentences else ""
        return RowError(f"{self.name}{place}: {cause}", self.lines[row])

    def parsed(self, column: str, parse: Callable[[str, str], Parsed]) -> list[Parsed]:
        """Labels repeat, so each different cell is parsed once."""
        cells = self.cells.get(column, ())
        values = {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = parse(cell, column)
            except RowError as error:
                raise self.fault(cells.index(cell), str(error)) from None
        return [values[cell] for cell in cells]

    def is_blank(self, column: str) -> bool:
        return all(cell.strip().lower() in _NOTHING for cell in set(self.cells.get(column, ())))

    def labels(self, column: str, parse: Callable[[str, str], str]) -> list[str]:
        def label(cell: str, column: str) -> str:
            return "" if cell.strip().lower() in _NOTHING else parse(cell.strip(), column)

        return [] if self.is_blank(column) else self.parsed(column, label)

    def numbers(self, column: str, allowed: Sequence[int]) -> list[int]:
        """An empty cell is 0, since people type only the others."""

        def number(cell: str, column: str) -> int:
            if (word := cell.strip().lower()) in _NOTHING:
                return 0
            value = int(found[1]) if (found := _LABEL.fullmatch(word)) else _TRUTHS.get(word)
            if value is None or value not in allowed:
                raise RowError(
                    f"`{column}` is {shown(cell)}; write {', '.join(map(str, allowed))} or nothing"
                )
            return value

        return [] if self.is_blank(column) else self.parsed(column, number)

    def offsets(self) -> list[Range]:
        if self.is_blank("start") or self.is_blank("end"):
            return []
        offsets = list(zip(self.parsed("start", whole_number), self.parsed("end", whole_number), strict=True))
        for row, ((_, before), (start, end)) in enumerate(pairwise([(0, 0), *offsets])):
            if not before <= start < end:
                cause = f"it cannot run from {start} to {end}" + f", as the one before ends at {before}" * (
                    start < before
                )
                raise self.fault(row, f"{cause}; if you sorted the sheet, sort all of its columns together")
        return offsets


def _segment_type(cell: str, column: str) -> str:
    if kind := _TYPES.get(fold(standard_name(cell))):
        return kind
    raise RowError(f"`{column}` is {shown(cell)}; write SDS, ST or non-scene")
