"""`scant segment`: segment many texts, and write their outlines in one format."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from scant.brat import standoff_of
from scant.models.applying import Batch
from scant.models.scenes.segmenting import Grain, Passage, outline_of
from scant.output import StrPath, open_output
from scant.package import signature
from scant.schema import NON_SCENE, SDS
from scant.tables import Table, counted, delimited
from scant.text.sentences import SPLITTER


class Outlines:
    """One pass over the texts."""

    def __init__(self, paths: Iterable[StrPath], model: StrPath, grain: Grain, jobs: int | None) -> None:
        self.batch = Batch(partial(outline_of, grain), paths, "scenes", model, jobs)
        fineness = {"scenes": grain.scenes} if grain.scenes else {"granularity": f"{grain.factor:g}"}
        self.signature = signature(model=Path(model).resolve().name, **fineness, splitter=SPLITTER)

    def write_brat(self, out: StrPath, force: bool) -> int:
        pairs = ((outline.document, standoff_of(outline.document)) for outline in self.batch)
        return self.batch.write_brat(out, pairs, force)

    def write(self, form: str, out: StrPath | None) -> None:
        self.batch.protect_texts(out)
        with open_output(out) as stream:
            for part in _WRITERS[form](self):
                stream.write(part.encode(errors="backslashreplace"))


def _text(outlines: Outlines) -> Iterator[str]:
    for number, outline in enumerate(outlines.batch):
        yield "\n" * (number > 0) + f"{outline.document.id}: {counted(len(outline), 'scene')}\n"
        for passage in outline.passages:
            yield _line(passage)


def _line(passage: Passage) -> str:
    opening = "".join(filter(str.isprintable, passage.opening))
    size = counted(passage.words, "word")
    if passage.type in (SDS, NON_SCENE):
        name = f"scene {passage.scene}" if passage.scene else passage.type
        return f"  {name:<10} {passage.confidence:.2f} {size:>12}  {opening}\n"
    return f"\n{opening}\n" if passage.chapter else f"\n({passage.type.replace('-', ' ')}, {size})\n"


def _csv(outlines: Outlines) -> Iterator[str]:
    yield delimited([["document", *Passage._fields]])
    for outline in outlines.batch:
        yield delimited([outline.document.id, *passage] for passage in outline.passages)


def _latex(outlines: Outlines) -> Iterator[str]:
    return (Table(one.document.id, Passage._fields, one.passages).as_latex() for one in outlines.batch)


def _json(outlines: Outlines) -> Iterator[str]:
    """One object, written a document at a time."""
    yield f'{{"signature": {json.dumps(outlines.signature)}, "documents": ['
    for number, outline in enumerate(outlines.batch):
        passages = [passage._asdict() for passage in outline.passages]
        document = {"id": outline.document.id, "scenes": len(outline), "passages": passages}
        yield "," * (number > 0) + "\n" + json.dumps(document, ensure_ascii=False)
    yield "\n]}\n"


_WRITERS: dict[str, Callable[[Outlines], Iterator[str]]] = {
    "text": _text,
    "json": _json,
    "csv": _csv,
    "latex": _latex,
}
