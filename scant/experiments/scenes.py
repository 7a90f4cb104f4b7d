"""Scene models, scored twice: on the thesis' `boundary` label, and on the segments that they make."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from scant.comparison.cuts import GoldCuts
from scant.comparison.pairs import Side
from scant.experiments.design import Design, Observation, Row
from scant.experiments.folds import book_of
from scant.experiments.scene_tables import (
    DECODINGS,
    MEASURES,
    WINDOW,
    label_scores_of,
    scene_summary,
    scene_tables,
)
from scant.labels.sentences import project
from scant.metrics.averages import Scores, means
from scant.metrics.segmentation import cuts, segmentation_scores
from scant.models.base import Example
from scant.models.examples import Labelled
from scant.models.registry import AnyModel
from scant.models.scene_model import SceneModel, Scored
from scant.package import require
from scant.util.tables import Table

AnySceneModel = SceneModel[Any, Any]


class SceneExperiment(Design):
    task = "scenes"
    # The rows of Table 6.2, with the quick ones first.
    models: ClassVar = {
        name: name
        for name in ("majority", "crf", "crf-vdl", "bert", "bert-uncased", "bert-pair", "bert-pair-uncased")
    }
    baselines = ("majority",)
    needs_dev = True

    def __init__(self) -> None:
        require("scipy", "the Mann-Whitney test", "baselines")

    def classes(self, example: Labelled) -> Sequence[int]:
        return list(_marks(example.labels.boundaries(), example))

    def observe(self, model: AnyModel, examples: Sequence[Example[Any]]) -> Observation:
        """A confusion matrix for each book, and what `conclude` needs of each document."""
        assert isinstance(model, SceneModel)
        books: dict[str, Any] = defaultdict(lambda: np.zeros((2, 2), dtype=np.int64))
        whole, pieces = {}, {}
        for example in examples:
            scored, chosen = model.score(example.features), list(example.chosen)
            decided = model.boundaries(example.document.text, example.labels.sentences, scored)
            sides = (_marks(side, example)[chosen] for side in (example.labels.boundaries(), decided))
            np.add.at(books[book_of(example)], tuple(sides), 1)
            if len(chosen) == len(example.labels.sentences):
                whole[example.document.id] = _segmented(model, example, scored)
            else:
                values = [side[chosen].tolist() for side in scored if side is not None]
                pieces[example.document.id] = {"at": chosen, "values": values, "threshold": model.threshold}
        confusions = {book: matrix.tolist() for book, matrix in books.items()}
        return {"books": confusions, "whole": whole, "pieces": pieces}

    def score(self, observation: Observation) -> Scores:
        return label_scores_of(observation["books"].values())

    def conclude(self, row: Row, model: AnyModel, examples: Sequence[Labelled]) -> Row:
        """The thesis' folds scatter a document, so it is segmented from each sentence's held-out score."""
        assert isinstance(model, SceneModel)
        whole = {name: one for fold in row.observations for name, one in fold["whole"].items()}
        documents = []
        for example in examples:
            name = example.document.id
            pieces = [fold["pieces"][name] for fold in row.observations if name in fold["pieces"]]
            documents.append(whole[name] if name in whole else _stitched(model, example, pieces))
        overall = means([{**one["scores"], **one["decoders"]} for one in documents])
        return replace(
            row,
            observations=[{"books": fold["books"]} for fold in row.observations],
            documents=[{key: one[key] for key in one if key != "decoders"} for one in documents],
            overall=overall,
        )

    def summary(self, rows: Sequence[Row], scope: str, thesis: bool) -> list[Table]:
        return scene_summary(rows, scope, thesis)

    def tables(self, rows: Sequence[Row], scope: str) -> list[Table]:
        return scene_tables(rows, scope)


def _marks(numbers: Sequence[int], example: Example[Any]) -> NDArray[np.int64]:
    return np.isin(np.arange(len(example.labels.sentences)), numbers).astype(np.int64)


def _stitched(model: AnySceneModel, example: Labelled, pieces: Sequence[Mapping[str, Any]]) -> Observation:
    values = np.zeros((len(pieces[0]["values"]), len(example.labels.sentences)))
    for piece in pieces:
        values[:, piece["at"]] = piece["values"]
    threshold = fmean(piece["threshold"] for piece in pieces)
    return _segmented(model.decoding(threshold=threshold), example, Scored(*values))


def _segmented(model: AnySceneModel, example: Example[Any], scored: Scored) -> Observation:
    """One document's results. Lists are strings of numbers, which keeps a results file short."""
    document, gold = example.document, example.labels
    expected = GoldCuts(Side(document, gold))

    def judge(decoder: AnySceneModel) -> tuple[list[int], Scores]:
        annotation = decoder.annotation(document.text, gold.sentences, scored)
        found = project(annotation, document.text, gold.sentences)
        return cuts(found), {
            **expected.score(Side(document.with_annotation(annotation), found)).segments,
            "f1_within": segmentation_scores(gold, found, WINDOW)["f1"],
        }

    found, scores = judge(model)
    by_decoder = {
        label: judge(model.decoding(decoder=decoder, scenes=len(gold.openings()) * told))[1]
        for label, (decoder, told) in DECODINGS.items()
    }
    return {
        "id": document.id,
        "work": document.metadata.get("work"),
        "scores": scores,
        "decoders": {f"{label}/{key}": one[key] for label, one in by_decoder.items() for key in MEASURES},
        "gold_cuts": " ".join(map(str, cuts(gold))),
        "cuts": " ".join(map(str, found)),
        "threshold": model.threshold,
        "percentages": " ".join(f"{100 * score:.0f}" for score in scored.scores),
    }
