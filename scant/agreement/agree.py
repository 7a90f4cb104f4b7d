"""`scant.agree`: measure each document once, and gather the results."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from scant.agreement.boundaries import DocumentKappas, WindowResult, score_document
from scant.agreement.habits import Habits, Usage
from scant.agreement.layers import Compared, LayerResult
from scant.agreement.origins import Start, starts_of
from scant.agreement.results import Agreement
from scant.comparison.cast import NamedCasts
from scant.comparison.entities import Entities
from scant.comparison.grades import Grades
from scant.comparison.layer import Layer
from scant.comparison.links import Progression, SameScene
from scant.comparison.pairs import Panel, leading, pair_up
from scant.comparison.segments import Gamma, Segments
from scant.comparison.vdl import Visual
from scant.corpus.loader import ReadingOptions
from scant.corpus.sources import Source, several
from scant.metrics.averages import require_seed
from scant.metrics.chance import SHUFFLES
from scant.metrics.leniency import Window, parse_windows
from scant.package import require, signature
from scant.schema import SEGMENT_LAYER
from scant.util import parallel

if TYPE_CHECKING:
    from typing_extensions import Unpack

DEFAULT_WINDOWS = (0, 1, 3, 5, "30%")
LEADING_WINDOWS = ("0", "3")
THESIS_WINDOWS = ("30%", 0, 1, 3, 5)


class _Measured(NamedTuple):
    boundaries: list[DocumentKappas]
    layers: list[Compared[Any]]
    usage: dict[str, Usage]
    unmarked: list[str]
    """The annotators who have not marked its segments."""
    started: list[str]
    """Those who have marked anything."""
    splitter: str
    starts: list[Start]


def agree(
    source: Source | Sequence[Source],
    *others: Source,
    window: int | str | Iterable[int | str] | None = None,
    thesis: bool = False,
    gamma: bool = False,
    kappa_only: bool = False,
    keep_unmarked: bool = False,
    keep_unfinished: bool = False,
    seed: int = 0,
    annotator: str | Iterable[str] = (),
    **options: Unpack[ReadingOptions],
) -> Agreement:
    """Measure agreement within a project, or between sources.

    Two annotators are compared on each layer that both have marked in a document.

    Args:
        source: A project, with a folder for each annotator; or one annotator's source, or a list of those.
        *others: Further sources, each of which stands for an annotator.
        window: How far apart two boundaries may lie: sentences, a share of the median SDS such as `"30%"`,
            or several of these. By default 0, 1, 3, 5 and 30%.
        thesis: Give Table 5.5 of Alrashid's thesis, under its conventions.
        gamma: Add gamma, which is slow and needs the `gamma` extra.
        kappa_only: Compare the boundaries of SDSs, and no other layer.
        keep_unmarked: Read an annotation with no segments as finished, and as all non-scene.
        keep_unfinished: Also score the work that is known to be unfinished.
        seed: For the level of chance, the intervals and gamma.
        annotator: Compare only these annotators.
        **options: `schema`, `ignore`, `map`, `skip_invalid` and `jobs`, as in `scant.read`.
    """
    require_seed(seed)
    windows = parse_windows((THESIS_WINDOWS if thesis else DEFAULT_WINDOWS) if window is None else window)
    keep_unmarked = keep_unmarked or thesis
    layers: list[Layer[Any, Any]] = []
    if not (thesis or kappa_only):
        layers += [Segments(keep_unmarked), Grades(), Entities(), NamedCasts(), Visual()]
        layers += [SameScene(), Progression()]
    if gamma:
        require("pygamma_agreement", "gamma", "gamma")
        layers.insert(1, Gamma(seed))
    sources = several(source, *others)
    pairing = pair_up(sources, annotator, by_text=True, keep_unfinished=keep_unfinished, **options)

    def measure(kept: Collection[str]) -> list[_Measured]:
        function = partial(_measure, windows, thesis, seed, layers, kept)
        return list(parallel.run(function, pairing.panels, options.get("jobs", 1), doing="comparing"))

    measured = measure(pairing.annotators if keep_unmarked else ())
    not_segmenting = _not_segmenting(measured, keep_unmarked)
    if keep_unmarked and not_segmenting:  # only now is it known, and it is rare
        measured = measure(set(pairing.annotators).difference(not_segmenting))
    splitter = "+".join(sorted({document.splitter for document in measured}))
    settings = {
        "rule": "thesis" if thesis else "at-most",
        "label": "boundary",
        "splitter": splitter,
        "shuffles": SHUFFLES,
        "seed": seed,
        **({"unmarked": "kept"} if keep_unmarked and not thesis else {}),
    }
    results = [
        WindowResult.of(
            one,
            [document.boundaries[index] for document in measured],
            seed,
            signature(window=one, **settings),
        )
        for index, one in enumerate(windows)
    ]
    by_id = {panel.id: document for panel, document in zip(pairing.panels, measured, strict=True)}
    compared = {
        layer.name: LayerResult.of(layer, {name: one.layers[index] for name, one in by_id.items()}, splitter)
        for index, layer in enumerate(layers)
        if any(document.layers[index].users for document in measured)
    }
    return Agreement(
        annotators=pairing.annotators,
        results=results,
        unpaired=pairing.unpaired,
        unmarked=[
            f"{annotator}/{name}"
            for name, document in by_id.items()
            for annotator in document.unmarked
            if annotator not in not_segmenting
        ],
        not_segmenting=not_segmenting,
        layers=compared,
        habits=Habits.of([document.usage for document in measured]),
        origins=[start for document in measured for start in document.starts],
        thesis=thesis,
        keep_unmarked=keep_unmarked,
        unstarted={
            name: one.started for name, one in by_id.items() if len(one.started) < 2 and not keep_unmarked
        },
        unfinished=pairing.unfinished,
        renamed=pairing.renamed,
        leading_windows=LEADING_WINDOWS if window is None else list(map(str, windows)),
    )


def _measure(
    windows: Sequence[Window],
    thesis: bool,
    seed: int,
    layers: Sequence[Layer[Any, Any]],
    kept: Collection[str],
    panel: Panel,
) -> _Measured:
    """The `kept` annotators' boundaries count even where they have marked no segments."""
    sides = panel.read()
    unmarked = [name for name, side in sides.items() if SEGMENT_LAYER not in side.document.layers]
    segmenting = {
        name: side
        for name, side in sides.items()
        if name not in unmarked or (name in kept and not side.document.annotation.skips(SEGMENT_LAYER))
    }
    labels = {name: side.labels for name, side in segmenting.items()}
    return _Measured(
        score_document(panel.id, labels, windows, thesis, seed),
        [Compared.of(layer, sides) for layer in layers],
        {name: Usage.of(side) for name, side in segmenting.items()},
        unmarked,
        [name for name, side in sides.items() if side.document.spans or side.document.layers],
        leading(side.document for side in sides.values()).layout.splitter,
        starts_of(panel.id, {name: side.document for name, side in sides.items()}),
    )


def _not_segmenting(measured: Sequence[_Measured], keep_unmarked: bool) -> list[str]:
    """Those who have marked segments nowhere, while somebody has.

    With `keep_unmarked`, one who has marked nothing at all stays, unless two others can do without them.
    """
    working = {name for one in measured for name in one.usage if name not in one.unmarked}
    idle = list(dict.fromkeys(name for one in measured for name in one.unmarked if name not in working))
    if keep_unmarked and len(working) < 2:
        idle = [name for name in idle if any(name in one.started for one in measured)]
    return idle if working else []
