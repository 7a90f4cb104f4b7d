"""`scant.agree`: measure each document once, and gather the results."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from scant.agreement.boundaries import DocumentScores, WindowResult, score_document
from scant.agreement.habits import Habits, Usage
from scant.agreement.origins import Start, starts_of
from scant.agreement.results import Agreement
from scant.comparison.layer import Compared, Layer, LayerResult
from scant.comparison.links import Progression, SameScene
from scant.comparison.pairs import Panel, leading, pair_up
from scant.comparison.spans import Entities, Gamma, Segments, Visual
from scant.corpus.loader import ReadingOptions
from scant.corpus.sources import Source, several
from scant.metrics.averages import require_seed
from scant.metrics.chance import SHUFFLES
from scant.metrics.leniency import Window, parse_windows
from scant.package import require, signature
from scant.util import parallel

if TYPE_CHECKING:
    from typing_extensions import Unpack

DEFAULT_WINDOWS = (0, 1, 3, 5, "30%")
THESIS_WINDOWS = ("30%", 0, 1, 3, 5)


class _Measured(NamedTuple):
    boundaries: list[DocumentScores]
    layers: list[Compared[Any]]
    usage: dict[str, Usage]
    splitter: str
    starts: list[Start]


def agree(
    source: Source | Sequence[Source],
    *others: Source,
    window: int | str | Iterable[int | str] | None = None,
    thesis: bool = False,
    gamma: bool = False,
    kappa_only: bool = False,
    seed: int = 0,
    annotator: str | Iterable[str] = (),
    **options: Unpack[ReadingOptions],
) -> Agreement:
    """Measure agreement within a project, or between sources.

    `thesis` follows the conventions of Table 5.5. `annotator` narrows a project to those named.
    Every layer that was marked is compared too, unless `thesis` or `kappa_only`. `gamma` needs the extra.
    `options` are `schema`, `ignore`, `map`, `skip_invalid` and `jobs`, as in `scant.read`.
    """
    require_seed(seed)
    windows = parse_windows((THESIS_WINDOWS if thesis else DEFAULT_WINDOWS) if window is None else window)
    layers: list[Layer[Any, Any]] = []
    if not (thesis or kappa_only):
        layers += [Segments(), Entities(), Visual(), SameScene(), Progression()]
    if gamma:
        require("pygamma_agreement", "gamma", "gamma")
        layers.insert(1, Gamma(seed))
    pairing = pair_up(several(source, *others), annotator, **options)

    def measure(without: Collection[str]) -> tuple[list[_Measured], Habits]:
        function = partial(_measure, windows, thesis, seed, layers, without)
        measured = list(parallel.run(function, pairing.panels, options.get("jobs", 1), doing="comparing"))
        return measured, Habits.of([document.usage for document in measured])

    measured, habits = measure(())
    if not_segmenting := _not_segmenting(habits.totals):  # only now is it known, and it is rare
        measured, habits = measure(not_segmenting)
    splitter = "+".join(sorted({document.splitter for document in measured}))
    settings = {
        "rule": "thesis" if thesis else "at-most",
        "label": "boundary",
        "splitter": splitter,
        "shuffles": SHUFFLES,
        "seed": seed,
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
    unmarked = [
        f"{annotator}/{name}"
        for name, document in by_id.items()
        for annotator, usage in document.usage.items()
        if not usage.segments
    ]
    origins = [start for document in measured for start in document.starts]
    return Agreement(
        pairing.annotators,
        results,
        pairing.unpaired,
        unmarked,
        not_segmenting,
        compared,
        habits,
        origins,
        thesis,
    )


def _measure(
    windows: Sequence[Window],
    thesis: bool,
    seed: int,
    layers: Sequence[Layer[Any, Any]],
    not_segmenting: Collection[str],
    panel: Panel,
) -> _Measured:
    sides = panel.read()
    segmenting = {name: side for name, side in sides.items() if name not in not_segmenting}
    labels = {name: side.labels for name, side in segmenting.items()}
    return _Measured(
        score_document(panel.id, labels, windows, thesis, seed),
        [layer.compare_all(sides) for layer in layers],
        {name: Usage.of(side) for name, side in segmenting.items()},
        leading(side.document for side in sides.values()).layout.splitter,
        starts_of(panel.id, {name: side.document for name, side in sides.items()}),
    )


def _not_segmenting(totals: Mapping[str, Usage]) -> list[str]:
    """Those with no segment anywhere, if they marked another layer, or if two others can do without them."""
    idle = [name for name, usage in totals.items() if not usage.segments]
    if len(totals) - len(idle) >= 2:
        return idle
    return [name for name in idle if totals[name].spans] if len(idle) < len(totals) else []
