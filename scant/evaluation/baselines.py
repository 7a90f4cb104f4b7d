"""The shipped models' and baselines' predictions on the test splits, as offsets that hold no word."""

import json
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from scant.annotation import Annotation, Span
from scant.corpus.dataset import Corpus
from scant.document import Document
from scant.errors import ScantError
from scant.schema import EXTENT, LAYERS, SEGMENT_LAYER, WHOLE_SENTENCE
from scant.util.messages import counted, listed

FOLDER = Path(__file__).with_name("predictions")
"""`tools/baseline_predictions.py` writes it."""


class Baseline(NamedTuple):
    name: str
    predictions: Corpus
    untyped: bool


def stored_baselines(
    gold: Corpus, layers: Collection[str], keep_unmarked: bool
) -> tuple[list[Baseline], list[str]]:
    """Those that mark any of the layers, with notes. Gold's texts must be the ones that they were made on."""
    documents = list(gold)
    checksums = {one.layout.checksum for one in documents}
    splits = [json.loads(path.read_bytes()) for path in sorted(FOLDER.glob("*.json"))]
    # A later version's split holds the earlier one's texts too, so the closest fit wins.
    split = max(splits, key=lambda one: (len(checksums.intersection(one["texts"])), -len(one["texts"])))
    known = listed([one["gold"] for one in splits])
    if others := [one.id for one in documents if one.layout.checksum not in split["texts"]]:
        raise ScantError(
            f"the baselines' predictions are for {known}, and {gold.name} has other texts: "
            f"{listed(others, 3)}; name one of those as gold, or run the models on yours with "
            "`scant experiment`"
        )
    found = list(_baselines(split, documents, layers, keep_unmarked))
    if not found:
        raise ScantError(f"there are baselines for segments and vdl, and {gold.name} is scored on neither")
    note = f"The stored predictions are for {split['gold']}. {split['note']}"
    if len(checksums) < len(split["texts"]):
        return found, [
            note,
            f"Gold has only {len(checksums)} of that split's {counted(len(split['texts']), 'text')}.",
        ]
    return found, [note]


def _baselines(
    split: dict[str, Any], gold: list[Document], layers: Collection[str], keep_unmarked: bool
) -> Iterator[Baseline]:
    for system in split["systems"]:
        layer, offsets = system["layer"], dict(zip(split["texts"], system["offsets"], strict=True))
        wanted = [one for one in gold if layer in one.layers or (keep_unmarked and layer == SEGMENT_LAYER)]
        if layer not in layers or not wanted:
            continue
        if lacking := [one.id for one in wanted if offsets[one.layout.checksum] is None]:
            raise ScantError(
                f"{system['name']} has no stored prediction for {listed(lacking, 3)}, where "
                f"{split['gold']} has no {layer}; leave out --baselines, or use that gold as it is"
            )
        documents = [_predicted(one, system, offsets[one.layout.checksum]) for one in wanted]
        yield Baseline(system["name"], Corpus.of(documents), system.get("untyped", False))


def _predicted(gold: Document, system: dict[str, Any], offsets: str) -> Document:
    edges = list(map(int, offsets.split()))
    attributes = {EXTENT: WHOLE_SENTENCE} if system.get("by_sentence") else {}
    spans = [
        Span(f"T{number}", LAYERS[system["layer"]][0], (extent,), attributes)
        for number, extent in enumerate(zip(edges[::2], edges[1::2], strict=True), 1)
    ]
    return replace(gold, annotation=Annotation.of(spans, layers=system["layer"]), stored=None)
