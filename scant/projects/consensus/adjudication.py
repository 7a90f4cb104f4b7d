"""`scant.adjudicate`: write a consensus that can be finished by hand, and a log of every decision."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from scant.brat.configuration import brat_configuration, renew_configuration
from scant.comparison.pairs import Panel, pair_up
from scant.corpus.finished import UnfinishedWork, left_out_notes
from scant.corpus.folders import CONSENSUS_DOCUMENTS, DECISIONS, PROJECT_FILE, with_suffix
from scant.corpus.loader import ReadingOptions
from scant.corpus.overwriting import is_same_file
from scant.corpus.sources import Source, several
from scant.errors import ScantError
from scant.labels.sentences import SentenceGrid
from scant.metrics.leniency import Window, median_length
from scant.metrics.segmentation import sds_lengths
from scant.package import signature
from scant.projects.consensus.choices import SUFFIX
from scant.projects.consensus.draft import Decision, Draft, Status
from scant.projects.consensus.links import settle_progressions, settle_same_scenes
from scant.projects.consensus.segments import Division, settle_segments
from scant.projects.consensus.spans import settle_marks
from scant.schema import LINK_LAYER, SDS, SEGMENT_LAYER
from scant.util import parallel
from scant.util.files import list_files
from scant.util.git import keep_line_endings
from scant.util.messages import counted, listed
from scant.util.output import StrPath, real_path, require_unsealed, write_folder
from scant.util.tables import Cell, Table, Tabular, delimited

if TYPE_CHECKING:
    from typing_extensions import Unpack

_STATUSES = get_args(Status)


@dataclass(frozen=True, slots=True, repr=False)
class Adjudication(Tabular):
    """How many decisions of each status each document needed. The log has them one by one."""

    documents: Mapping[str, Counter[str]]
    unpaired: Sequence[str]
    signature: str
    unfinished: Sequence[UnfinishedWork] = ()

    @property
    def open(self) -> int:
        return sum(counts["open"] for counts in self.documents.values())

    def as_json(self) -> dict[str, Any]:
        documents = [
            {"id": name, **{key: counts[key] for key in _STATUSES}} for name, counts in self.documents.items()
        ]
        return {
            "documents": documents,
            "open": self.open,
            "unpaired": self.unpaired,
            "unfinished": [one._asdict() for one in self.unfinished],
            "signature": self.signature,
        }

    def tables(self) -> list[Table]:
        rows: list[list[Cell]] = [
            [name, *(counts[key] for key in _STATUSES)] for name, counts in self.documents.items()
        ]
        notes = [f"{counted(self.open, 'open dispute')} to settle; {DECISIONS} has every decision."]
        notes += left_out_notes(self.unfinished)
        if self.unpaired:
            notes.append(f"Left out, since only one annotator has them: {listed(self.unpaired)}")
        return [Table("Decisions", ["document", *_STATUSES], rows, [*notes, f"Signature: {self.signature}"])]


def adjudicate(
    source: Source | Sequence[Source],
    out: StrPath,
    *,
    window: int | str = 3,
    force: bool = False,
    keep_unfinished: bool = False,
    annotator: str | Iterable[str] = (),
    **options: Unpack[ReadingOptions],
) -> Adjudication:
    """Merge several annotations of each text by vote, and note what the vote leaves open.

    Args:
        source: A project with a sub-folder for each annotator, or a list of sources that each stand for one.
        out: The folder for the consensus and its log.
        window: Cuts that lie within so many sentences count as one. A percentage is of the median SDS.
        force: Replace a consensus that is there.
        keep_unfinished: Also merge the work that is known to be unfinished.
        annotator: Merge only these annotators.
        **options: `schema`, `ignore`, `map`, `skip_invalid` and `jobs`, as in `scant.read`.
    """
    leniency = Window.parse(window)
    require_unsealed(out)
    sources = several(source)
    pairing = pair_up(sources, annotator, keep_unfinished=keep_unfinished, **options)
    below = "" if _stays_flat(Path(out), sources) else f"{CONSENSUS_DOCUMENTS}/"
    for panel in pairing.panels:
        for entry, _ in panel.entries.values():
            if any(
                is_same_file(entry.annotation_path, Path(out, at, f"{panel.id}.ann")) for at in ("", below)
            ):
                raise ScantError(
                    f"{entry.annotation_path} is an input of this command; write to another folder"
                )
    drafts = parallel.run(partial(_merge, leniency), pairing.panels, options.get("jobs", 1), doing="merging")
    documents: dict[str, Counter[str]] = {}

    def files() -> Iterator[tuple[str, bytes]]:
        log = [delimited([Decision._fields], "\t")]
        for draft in drafts:
            yield f"{below}{draft.document}.txt", draft.text.encode()
            yield f"{below}{draft.document}.ann", draft.standoff().encode()
            if disputes := draft.disputes_file():
                yield f"{below}{draft.document}{SUFFIX}", disputes
            documents[draft.document] = Counter(decision.status for decision in draft.decisions)
            log.append(delimited(sorted(draft.decisions, key=lambda decision: decision.offset), "\t"))
        yield DECISIONS, "".join(log).encode()
        for name, content in brat_configuration().items():
            if not Path(out, below, name).exists():
                yield below + name, content.encode()

    write_folder(out, files(), force)
    renew_configuration(Path(out, below))
    keep_line_endings(Path(out))
    stamp = signature(window=leniency, rule="majority")
    return Adjudication(documents, list(pairing.unpaired), stamp, pairing.unfinished)


def _stays_flat(out: Path, sources: Iterable[Source]) -> bool:
    """Whether the documents lie at the top: as one more annotator of a project, or as they do already.

    Any other may be served as brat's data folder, at whose top the server replaces the configuration.
    """
    if (out / CONSENSUS_DOCUMENTS / "annotation.conf").exists():
        return False
    project = real_path(out).parent
    named = any(isinstance(one, str | os.PathLike) and is_same_file(one, project) for one in sources)
    has_documents = out.is_dir() and bool(with_suffix(list_files(out), ".ann"))
    return named or has_documents or (project / PROJECT_FILE).exists()


def _merge(window: Window, panel: Panel) -> Draft:
    everybody = panel.read()
    first = next(iter(everybody.values()))
    draft = Draft(panel.id, first.document.text, [side.document.annotation for side in everybody.values()])
    if any(side.document.text != draft.text for side in everybody.values()):
        raise ScantError(f"the annotators' copies of {panel.id} differ, so their offsets cannot be merged")
    sides = {
        name: side
        for name, side in everybody.items()
        if side.document.spans or SEGMENT_LAYER in side.document.layers or side.document.annotation.finished
    }
    if not sides or not first.labels.sentences:
        return draft
    if len(sides) < len(everybody):
        votes = {name: "marked" if name in sides else "marked nothing" for name in everybody}
        draft.decide(0, "document", "open", "an empty annotation may be unfinished, so it has no say", votes)
    grid = SentenceGrid(draft.text, first.labels.sentences)
    annotations = {name: side.document.annotation for name, side in sides.items()}
    pieces = {name: Division(one, grid) for name, one in annotations.items() if not one.skips(SEGMENT_LAYER)}
    segments = []
    if pieces:
        reach = window.reach(median_length([sds_lengths(sides[name].labels) for name in pieces]))
        segments = settle_segments(draft, pieces, grid, reach)
    agreed = [span for span in segments if span.type == SDS]
    linking = {name: own for name, own in pieces.items() if not annotations[name].skips(LINK_LAYER)}
    settle_same_scenes(draft, agreed, linking)
    settle_progressions(draft, agreed, linking, annotations)
    settle_marks(draft, segments, annotations)
    return draft
