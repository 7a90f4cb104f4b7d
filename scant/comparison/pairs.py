"""Bring together the annotations that several annotators made of each text."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from scant.comparison.reasons import Remark
from scant.corpus.bundles import without_original
from scant.corpus.checks import text_difference
from scant.corpus.dataset import Corpus
from scant.corpus.entries import Entry
from scant.corpus.finished import UnfinishedWork, finished_work, left_out_notes
from scant.corpus.loader import ReadingOptions, admit
from scant.corpus.sources import Source, resolve
from scant.document import Document
from scant.errors import ScantError
from scant.labels.sentences import segmentation_of
from scant.segmentation import Segmentation
from scant.text.offsets import Range
from scant.util.checks import as_list
from scant.util.files import composed
from scant.util.messages import listed
from scant.validation.options import Options

if TYPE_CHECKING:
    from typing_extensions import Unpack

Pair = tuple[str, str]
"""Two annotators."""


class Side(NamedTuple):
    """One annotator's work on a text, on the sentences that all sides share."""

    document: Document
    labels: Segmentation


@dataclass(frozen=True, slots=True)
class Panel:
    """One text's entries by annotator, not yet read."""

    id: str
    entries: Mapping[str, tuple[Entry, Options]]

    @property
    def size(self) -> int:
        return sum(entry.size for entry, _ in self.entries.values())

    def documents(self) -> dict[str, Document]:
        """They share one text, so a side that came without it borrows another's."""
        documents = {name: entry.document(options) for name, (entry, options) in self.entries.items()}
        self._require_one_text(documents)
        text = next((one.content for one in documents.values() if one.content is not None), None)
        return {
            name: one.with_fetched_text(text) if one.content is None and text is not None else one
            for name, one in documents.items()
        }

    def read(self) -> dict[str, Side]:
        documents = self.documents()
        layout = leading(documents.values()).layout
        documents = {name: replace(one, layout=layout) for name, one in documents.items()}
        sentences = layout.sentences
        return {
            name: Side(document, segmentation_of(document, sentences)) for name, document in documents.items()
        }

    def _require_one_text(self, documents: Mapping[str, Document]) -> None:
        (first, model), *others = documents.items()
        for name, document in others:
            entry, options = self.entries[name]
            if "texts-differ" in options.ignore or model.content == document.content is not None:
                continue
            if model.layout.checksum != document.layout.checksum:
                problem = text_difference(document, model, entry.text_path, self.entries[first][0].text_path)
                fix = problem.fix
                if any(without_original(one) for one, _ in self.entries.values()):
                    fix = "first export the table or IOB file as brat, with --texts for the original texts"
                raise ScantError(f"{problem}\nOffsets into different texts cannot be compared; {fix}.")


def leading(documents: Iterable[Document]) -> Document:
    """The document whose sentences serve for all: the one with the finest frozen split, in any order."""

    def fineness(document: Document) -> tuple[int, Sequence[Range]]:
        sentences = document.layout.known.sentences or []
        return len(sentences), sentences

    return max(documents, key=fineness)


class Pairing(NamedTuple):
    annotators: list[str]
    panels: list[Panel]
    unpaired: dict[str, str]
    """The ids that only one annotator has, each with that annotator."""
    renamed: list[Remark]
    """The documents that were paired by their text."""
    unfinished: Sequence[UnfinishedWork] = ()


def read_sources(
    sources: Sequence[Source],
    chosen: Sequence[str] = (),
    *,
    by_annotator: bool = False,
    schema: str = "sceneml",
    ignore: Iterable[str] = (),
    map: Mapping[str, str] | None = None,
    skip_invalid: bool = False,
    jobs: int | None = 1,
) -> list[Corpus]:
    """`read` each source. Of one that has any chosen annotator, nobody else's files are checked or kept."""
    options = Options.of(schema, ignore, map)
    found = [resolve(source, options, by_annotator) for source in sources]
    _require_annotators(found, chosen)
    corpora = []
    for corpus in found:
        if set(chosen).intersection(corpus.annotators):
            corpus = corpus.by(None).keep(lambda entry: entry.annotator in chosen)
        corpora.append(admit(corpus, skip_invalid, jobs))
    return corpora


def pair_up(
    sources: Sequence[Source],
    annotator: str | Iterable[str] = (),
    *,
    by_text: bool = False,
    keep_unfinished: bool = False,
    **options: "Unpack[ReadingOptions]",
) -> Pairing:
    """Pair the finished work of one project's annotators, or of several sources that each stand for one."""
    sides = _read_sides(sources, annotator, **options)
    pairing = pair_sides(sides, by_text)
    return pairing if keep_unfinished else _without_unfinished(pairing, sides)


def _without_unfinished(pairing: Pairing, sides: Mapping[str, Corpus]) -> Pairing:
    finished, unfinished = {}, []
    for name, corpus in sides.items():
        kept, left_out = finished_work(corpus)
        finished[name] = {entry.name: entry for entry in kept.entries}
        unfinished += [one._replace(annotator=name) for one in left_out]
    panels = []
    for panel in pairing.panels:
        entries = {
            name: (finished[name][entry.name], options)
            for name, (entry, options) in panel.entries.items()
            if entry.name in finished[name]
        }
        panels += [Panel(panel.id, entries)] * (len(entries) > 1)
    if not panels:
        raise ScantError(f"no document is finished by two annotators. {left_out_notes(unfinished)[0]}")
    return pairing._replace(panels=panels, unfinished=unfinished)


def _read_sides(
    sources: Sequence[Source], annotator: str | Iterable[str] = (), **options: "Unpack[ReadingOptions]"
) -> dict[str, Corpus]:
    chosen = list(map(composed, as_list(annotator)))
    corpora = read_sources(sources, chosen, by_annotator=len(sources) == 1, **options)
    if len(corpora) == 1:
        sides = {name: corpora[0].by(name) for name in chosen or _independent(corpora[0])}
    else:
        sides = _sides_of_sources(corpora, chosen)
    if len(sides) < 2:
        raise ScantError(
            f"{corpora[0].name} has {'only ' + listed(list(sides)) if sides else 'no annotators'}; "
            "give a folder with a sub-folder for each annotator, or two sources"
        )
    return sides


def _independent(project: Corpus) -> list[str]:
    """A consensus agrees with the others by construction, so it takes part only when it is named."""
    return [name for name in project.annotators if name not in project.derived]


def pair_sides(sides: Mapping[str, Corpus], by_text: bool = True) -> Pairing:
    """Pair named corpora by document id, and then by text. Single files pair whatever they are called."""
    every = _panels(sides, as_one=_are_single_files(sides.values()))
    every, renamed = _joined_by_text(every, list(sides)) if by_text else (every, [])
    panels = [panel for panel in every if len(panel.entries) > 1]
    if not panels:
        held = "; ".join(f"{name} has {listed(corpus.ids, 3)}" for name, corpus in sides.items())
        raise ScantError(
            f"no document has the same id{' or text' * by_text} on two sides ({held}); "
            "give the files the same names"
        )
    unpaired = {panel.id: next(iter(panel.entries)) for panel in every if len(panel.entries) == 1}
    return Pairing(list(sides), panels, unpaired, renamed)


def _joined_by_text(panels: Sequence[Panel], sides: Sequence[str]) -> tuple[list[Panel], list[Remark]]:
    """Join the panels that hold one text under several ids, unless a side has it in two of them."""
    alone = {side for panel in panels if len(panel.entries) == 1 for side in panel.entries}
    partners = {panel.id for panel in panels if alone - panel.entries.keys()}
    by_text = defaultdict(list)
    for panel in panels if partners else ():
        if panel.id in partners or len(panel.entries) == 1:
            entry, options = next(iter(panel.entries.values()))
            by_text[entry.document(options).layout.checksum].append(panel)
    joined, renamed = {panel.id: panel for panel in panels}, []
    for group in by_text.values():
        found = {side: entry for panel in group for side, entry in panel.entries.items()}
        if len(found) == sum(len(panel.entries) for panel in group):
            first, *others = sorted(group, key=lambda panel: min(map(sides.index, panel.entries)))
            joined[first.id] = Panel(first.id, {side: found[side] for side in sides if side in found})
            for other in others:
                del joined[other.id]
                renamed.append(("Paired by text, since the ids differ", f"{first.id} = {other.id}"))
    return list(joined.values()), renamed


def every_panel(corpora: Sequence[Corpus]) -> list[Panel]:
    """Every document, paired where it can be and else alone. A consensus takes part too."""
    if len(corpora) == 1:
        sides = {name: corpora[0].by(name) for name in _present(corpora[0])}
    else:
        sides = _sides_of_sources(corpora, ())
    one_text = _are_single_files(corpora) and len({one.content for corpus in corpora for one in corpus}) == 1
    panels, _ = _joined_by_text(_panels(sides, as_one=one_text), list(sides))
    placed = {id(entry) for panel in panels for entry, _ in panel.entries.values()}
    return panels + [
        Panel(entry.id, {short_name(corpus.name): (entry, corpus.options)})
        for corpus in corpora
        for entry in corpus.entries
        if id(entry) not in placed  # it lies in no annotator's folder
    ]


def _panels(sides: Mapping[str, Corpus], as_one: bool) -> list[Panel]:
    by_id: dict[str, dict[str, tuple[Entry, Options]]] = defaultdict(dict)
    for name, corpus in sides.items():
        for entry in corpus.entries:
            by_id[next(iter(by_id), entry.id) if as_one else entry.id][name] = entry, corpus.options
    return [Panel(name, entries) for name, entries in sorted(by_id.items())]


def _are_single_files(corpora: Iterable[Corpus]) -> bool:
    return all(os.path.isfile(corpus.name) and len(corpus) == 1 for corpus in corpora)


def _present(corpus: Corpus) -> list[str]:
    return sorted({entry.annotator for entry in corpus.entries if entry.annotator})


def _require_annotators(corpora: Sequence[Corpus], chosen: Iterable[str]) -> None:
    if unknown := set(chosen).difference(*(corpus.annotators for corpus in corpora)):
        corpora[0].by(min(unknown))  # raises, naming the annotators that there are


def _sides_of_sources(corpora: Sequence[Corpus], chosen: Sequence[str]) -> dict[str, Corpus]:
    sides: dict[str, Corpus] = {}
    for label, corpus in zip(distinct_names([corpus.name for corpus in corpora]), corpora, strict=True):
        names = [name for name in chosen if name in corpus.annotators] or _present(corpus)
        if len(names) > 1:
            sides |= {f"{label}/{name}": corpus.by(name) for name in names}
        else:
            sides[label] = replace(corpus, annotator=next(iter(names), None))
    return sides


def short_name(source: str, parts: int = 1) -> str:
    """The end of a path. Results are passed around, so they do not give away where the files lie."""
    return Path(*Path(os.path.abspath(source)).parts[-parts:]).as_posix()


def distinct_names(names: Sequence[str]) -> list[str]:
    """The shortest labels that tell the sources apart."""
    for parts in range(1, max(len(Path(name).parts) for name in names) + 2):
        if len(set(labels := [short_name(name, parts) for name in names])) == len(names):
            return labels
    return [f"{short_name(name)} ({number})" for number, name in enumerate(names, 1)]
