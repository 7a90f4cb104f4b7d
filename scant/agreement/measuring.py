"""`scant.agree`: measure each document once, and gather the results."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from scant import parallel
from scant.agreement.boundaries import DocumentScores, WindowResult, score_document
from scant.agreement.pairing import Panel, leading, pair_up
from scant.agreement.results import Agreement
from scant.corpus.sources import Source, several
from scant.labels.sentences import splitter_of
from scant.metrics.chance import SHUFFLES
from scant.metrics.leniency import Window, parse_windows
from scant.package import signature

DEFAULT_WINDOWS = (0, 1, 3, 5, "30%")
THESIS_WINDOWS = ("30%", 0, 1, 3, 5)


class _Measured(NamedTuple):
    boundaries: list[DocumentScores]
    splitter: str
    unmarked: list[str]


def agree(
    source: Source | Sequence[Source],
    *others: Source,
    window: int | str | Iterable[int | str] | None = None,
    thesis: bool = False,
    seed: int = 0,
    annotator: str | Iterable[str] = (),
    schema: str = "sceneml",
    ignore: Iterable[str] = (),
    map: Mapping[str, str] | None = None,
    skip_invalid: bool = False,
    jobs: int | None = 1,
) -> Agreement:
    """Measure agreement within a project, or between sources.

    `thesis` follows the conventions of Table 5.5. `annotator` narrows a project to those named.
    """
    windows = parse_windows((THESIS_WINDOWS if thesis else DEFAULT_WINDOWS) if window is None else window)
    pairing = pair_up(
        several(source, *others),
        annotator=annotator,
        schema=schema,
        ignore=ignore,
        map=map,
        skip_invalid=skip_invalid,
        jobs=jobs,
    )
    measured = list(parallel.run(partial(_measure, windows, thesis, seed), pairing.panels, jobs))
    settings = {
        "rule": "thesis" if thesis else "at-most",
        "label": "boundary",
        "splitter": "+".join(sorted({document.splitter for document in measured})),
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
    unmarked = [name for document in measured for name in document.unmarked]
    return Agreement(pairing.annotators, results, pairing.unpaired, unmarked, thesis)


def _measure(windows: Sequence[Window], thesis: bool, seed: int, panel: Panel) -> _Measured:
    sides = panel.read()
    return _Measured(
        score_document(panel.id, {name: side.labels for name, side in sides.items()}, windows, thesis, seed),
        splitter_of(leading(side.document for side in sides.values())),
        [f"{name}/{panel.id}" for name, side in sides.items() if not side.document.spans],
    )
