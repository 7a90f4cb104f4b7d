"""Labelled chapters joined into books, and their scenes without the weakest cuts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from scant.annotation import Annotation, Relation, Span
from scant.document import Document
from scant.labels.grades import grades_by_sentence, without_cuts
from scant.labels.sentences import segmentation_of
from scant.schema import SDS
from scant.text.contents import Chapter, Contents
from scant.text.layout import Known, Layout

_BETWEEN = "\n\n"


def joined_books(chapters: Iterable[Document]) -> list[Document]:
    """A document for each `work`, with the chapters that it has."""
    works = defaultdict(list)
    for chapter in chapters:
        works[chapter.metadata["work"]].append(chapter)
    return [_joined(work, members) for work, members in works.items()]


def _joined(work: str, chapters: Sequence[Document]) -> Document:
    spans, arcs, sentences, parts, start = [], [], [], [], 0
    for number, chapter in enumerate(chapters):
        for span in chapter.spans:
            fragments = tuple((start + first, start + end) for first, end in span.fragments)
            spans.append(replace(span, id=f"{number}{span.id}", fragments=fragments))
        arcs += [
            Relation("", arc.type, f"{number}{arc.source}", f"{number}{arc.target}")
            for arc in chapter.annotation.relations
        ]
        sentences += [(start + first, start + end) for first, end in chapter.layout.sentences]
        body = next((one.body for one in chapter.layout.contents.chapters if not one.start), 0)
        end = start + len(chapter.text) + len(_BETWEEN)
        parts.append(Chapter(start, start + body, end, " ".join(chapter.text[:body].split()), "chapter"))
        start = end
    text = "".join(chapter.text + _BETWEEN for chapter in chapters)
    layout = Layout(text, Known(Contents(tuple(parts), ()), sentences))
    return Document(work, text, Annotation.of(spans, arcs).renumbered(), layout=layout)


def larger_scenes(document: Document) -> Annotation:
    """Its SDSs with the cuts of grade 1 merged away."""
    labels = segmentation_of(document)
    weak = {number for number, grade in grades_by_sentence(document.annotation, labels).items() if grade == 1}
    chapters = {part.start for part in document.layout.contents.parts}
    weak -= {number for number in weak if labels.sentences[number][0] in chapters}
    return Annotation.of(
        Span(f"T{number}", SDS, ((labels.sentences[one.first][0], labels.sentences[one.last][1]),))
        for number, one in enumerate(without_cuts(labels, weak).segments, 1)
        if one.type == SDS
    )
