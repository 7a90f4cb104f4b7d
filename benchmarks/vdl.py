"""The shipped VDL tagger beside saved thesis models: `python benchmarks/vdl.py NOVEL CRF [OTHER...]`.

All are scored on the test split of `classics`, and the tagger and the CRF are timed on NOVEL.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import SCANT, measure

import scant
from scant.experiments.vdl import Tokens
from scant.metrics.averages import RESAMPLES
from scant.models.examples import Selection
from scant.util.tables import Table, render

MEASURES = {
    "token F1": "token_f1_weighted",
    "F1 of VDL": "token_f1_class_I",
    "sentence BA": "sentence_balanced_accuracy",
}


def resampled_scores(model: str) -> dict[str, np.ndarray]:
    """Each measure on the test books, and then on resamples of them that are the same for every model."""
    design, loaded = Tokens(), scant.load_model(model)
    examples = Selection("vdl").labelled(scant.read("classics:test"))
    seen = [design.observe(loaded, [loaded.featurized(one)]) for one in examples]
    draws = [range(len(seen)), *np.random.default_rng(0).integers(len(seen), size=(RESAMPLES, len(seen)))]
    scores = [
        design.score({unit: np.sum([seen[book][unit] for book in draw], axis=0).tolist() for unit in seen[0]})
        for draw in draws
    ]
    return {
        name: np.array([score[key] for score in scores])
        for name, key in MEASURES.items()
        if scores[0][key] is not None
    }


def with_interval(values: np.ndarray, form: str) -> str:
    low, high = np.percentile(values[1:], [2.5, 97.5])
    return f"{values[0]:{form}} ({low:{form}} to {high:{form}})"


def accuracy(rivals: list[str]) -> Table:
    ours = resampled_scores("vdl")
    rows = [["vdl", name, with_interval(values, ".3f"), None] for name, values in ours.items()]
    for rival in rivals:
        for name, values in resampled_scores(rival).items():
            fewer = 1 - (1 - ours[name]) / (1 - values)
            rows.append([Path(rival).name, name, with_interval(values, ".3f"), with_interval(fewer, ".0%")])
    return Table(
        "classics:test, with 95% intervals", ["model", "measure", "score", "vdl's fewer errors"], rows
    )


def speed(novel: Path, crf: str, scratch: Path) -> Table:
    os.environ["OMP_NUM_THREADS"] = "1"
    text = novel.read_text(encoding="utf-8")
    (line := scratch / "line.txt").write_text("The red barn stood on a hill.\n")
    rows = []
    for model in ("vdl", crf):
        start, whole = (measure(*SCANT, "vdl", path, "--model", model, repeats=1) for path in (line, novel))
        rate = len(text.split()) / (whole.cpu_seconds - start.cpu_seconds)
        rows.append(
            [Path(model).name, start.cpu_seconds, whole.cpu_seconds, round(rate), round(whole.megabytes)]
        )
    columns = ["model", "CPU s, one line", "CPU s, novel", "words a second after the start", "peak MB"]
    return Table(f"{novel.name}, {len(text.split()):,} words", columns, rows)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        print(render([accuracy(sys.argv[2:]), speed(Path(sys.argv[1]), sys.argv[2], Path(folder))]))
