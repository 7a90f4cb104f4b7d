"""`scant.write_report`: one HTML page that holds the texts, their annotations and the tables."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from scant.comparison.disputes import Dispute, find_disputes
from scant.comparison.pairs import Panel, leading, read_sources, short_name
from scant.corpus.dataset import Corpus
from scant.corpus.loader import ReadingOptions
from scant.corpus.overwriting import require_replaceable
from scant.corpus.sources import Source, several
from scant.corpus.stats import stats
from scant.errors import UsageError
from scant.metrics.averages import require_seed
from scant.package import VERSION
from scant.report.contents import PREDICTION, book_title, gather, is_plain, named_by_annotator, predicted
from scant.report.passages import Section, cut_passages
from scant.report.timeline import Lane, draw_lane, opening_words, share
from scant.schema import VDL_LAYER
from scant.util import parallel
from scant.util.checks import as_list
from scant.util.messages import counted
from scant.util.output import StrPath, open_output
from scant.util.tables import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Placed(NamedTuple):
    """A dispute, with its place on the timeline and the opening words of each sentence that it names."""

    number: int
    dispute: Dispute
    left: float
    quotes: Mapping[int, str]


@dataclass(frozen=True, slots=True)
class _Story:
    id: str
    sentences: int
    lanes: Sequence[Lane]
    disputes: Sequence[_Placed]
    passages: Sequence[Section]
    visual_annotators: int
    """How many annotators marked any VDL, so that one who left that layer out does not count as differing."""


def write_report(
    source: Source | Sequence[Source],
    out: StrPath,
    *,
    title: str | None = None,
    window: int = 3,
    seed: int = 0,
    annotator: str | Iterable[str] = (),
    **options: Unpack[ReadingOptions],
) -> None:
    """Write one offline page of timelines, texts and disputes.

    Args:
        source: A source, or a list of them that each stand for an annotator. A text with no annotation is
            shown with the shipped models' predictions.
        out: The `.html` file to write.
        title: The page's heading. By default it names the sources.
        window: Boundaries at most so many sentences apart are a near miss.
        seed: For the chance level and the intervals of agreement.
        annotator: Show only these annotators.
        **options: `schema`, `ignore`, `map`, `skip_invalid` and `jobs`, as in `scant.read`.
    """
    if out != "-" and Path(out).suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"a report is a web page, so {out} must end in .html")
    if not isinstance(window, int) or window < 0:
        raise UsageError(f"the window of a report is a number of sentences, such as 3; got {window!r}")
    require_seed(seed)
    jobs = options.get("jobs", 1)
    annotated: list[Source] = []
    plain: list[Source] = []
    sources = several(source)
    require_replaceable(out, sources)
    for one in sources:
        (plain if is_plain(one) else annotated).append(one)
    if (chosen := as_list(annotator)) and not annotated:
        raise UsageError(f"plain texts have no annotator {chosen[0]!r}; leave out --annotator")
    corpora = [
        corpus if isinstance(one, str | os.PathLike | Corpus) else named_by_annotator(corpus)
        for one, corpus in zip(annotated, read_sources(annotated, chosen, **options), strict=True)
    ]
    names = [short_name(name) for name in (*(corpus.name for corpus in corpora), *map(str, plain))]
    if plain:
        corpora.append(predicted(list(map(str, plain)), options.get("skip_invalid", False), jobs))
        title = title or (None if annotated else book_title(corpora[0]))
    if len(corpora) == 1:
        corpora = [corpora[0].in_full()]
    panels = gather(corpora)
    compared = any(len(panel.entries) > 1 for panel in panels)
    stories = list(parallel.run(partial(_lay_out, window), panels, jobs, doing="laying out"))
    page = _render(
        title=title or ", ".join(dict.fromkeys(names)),
        descriptions=[corpus.release.manifest.description for corpus in corpora if corpus.release],
        annotators=list(dict.fromkeys(name for panel in panels for name in panel.entries)),
        stories=stories,
        models=list(dict.fromkeys(lane.model for story in stories for lane in story.lanes)),
        agreement=_agreement(corpora, window, seed, jobs) if compared else [],
        counts=[table for corpus in corpora for table in _counts(corpus, jobs)],
        window=window,
        prediction=PREDICTION,
    )
    with open_output(out) as stream:
        stream.writelines(part.encode(errors="backslashreplace") for part in page)


def _lay_out(window: int, panel: Panel) -> _Story:
    sides = panel.read()
    text = leading(side.document for side in sides.values()).text
    sentences = next(iter(sides.values())).labels.sentences
    lanes = [draw_lane(name, side) for name, side in sides.items()]
    disputes = find_disputes({name: side.labels for name, side in sides.items()}, window)
    placed = [
        _Placed(
            number,
            dispute,
            share(sentences, dispute.start),
            {at: opening_words(text, sentences, at) for at in (dispute.start, *dispute.cuts.values())},
        )
        for number, dispute in enumerate(disputes, 1)
    ]
    visual = sum(VDL_LAYER in side.document.layers for side in sides.values())
    return _Story(panel.id, len(sentences), lanes, placed, list(cut_passages(sides, lanes, disputes)), visual)


def _agreement(corpora: Sequence[Corpus], window: int, seed: int, jobs: int | None) -> list[Table]:
    from scant.agreement.agree import agree  # which needs NumPy

    return agree(corpora, window=(0, window), seed=seed, jobs=jobs).tables()


def _counts(corpus: Corpus, jobs: int | None) -> list[Table]:
    tables = stats(corpus, jobs=jobs).tables()
    return [replace(table, title=f"What {short_name(corpus.name)} holds") for table in tables]


def _render(**content: object) -> Iterator[str]:
    environment = Environment(
        loader=PackageLoader("scant.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["counted"] = counted
    return environment.get_template("page.html").generate(version=VERSION, **content)
