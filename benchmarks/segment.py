"""The shipped segmenters' figures: `python benchmarks/segment.py COMMAND`, with classics@2.0.0 fetched.

cuts SOURCE MODEL...      average precision, F1 at each granularity, and calibration, on graded labels
people FOLDERS MODEL...   F1 on people's scenes, with even spacing beside it; FOLDERS are joined by commas
summary FOLDER MODEL...   balanced accuracy over words, scene against summary
encoders NAME:LAYERS...   average precision of `accurate` over each encoder, on a sample of train and dev
habits                    what 3,000 sentences of one team teach the shipped model
speed NOVEL MODEL...      sentences a CPU second, and the whole command's time and memory
"""

import re
import sys
import time
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score
from timing import SCANT, measure

import scant
from scant.corpus.release import cache_folder
from scant.labels.grades import grades_by_sentence
from scant.labels.sentences import project
from scant.metrics.averages import mean
from scant.metrics.bootstrap import bootstrap_interval
from scant.metrics.classification import label_scores
from scant.models.prose import Gap, Prose
from scant.pipeline.steps import GRANULARITIES
from scant.text.layout import Layout
from scant.util.tables import Table

WINDOWS = (0, 3)
BINS = (0, 0.1, 0.2, 0.4, 0.6, 0.8, 1)
VECTORS = str(cache_folder() / ".benchmarks")


@cache
def loaded(name):
    """An encoder reads each text only once, however often it is segmented."""
    model = scant.load_model(name)
    if hasattr(model, "teach"):
        model.probabilities = lambda prose: model.teach([prose], VECTORS)[0].numpy()
    return model


def within_chapters(model, documents, paragraphs=True):
    """Each sentence's confidence and true grade (0: no cut), but for those that the layout settles."""
    confidences, grades = [], []
    for document in documents:
        prose = Prose.of(document.layout)
        labels = project(document.annotation, document.text, document.layout.sentences)
        known = dict.fromkeys(labels.openings(), 1) | grades_by_sentence(document.annotation, labels)
        shown = prose if paragraphs else prose._replace(gaps=prose.gaps.clip(min=Gap.UNKNOWN))
        numbers = prose.numbers[prose.gaps < Gap.BREAK]
        confidences += model.score(shown).scores[numbers].tolist()
        grades += [known.get(number, 0) for number in numbers]
    return np.array(confidences), np.array(grades)


def precision_of(model, documents, paragraphs=True):
    confidences, grades = within_chapters(model, documents, paragraphs)
    return average_precision_score(grades > 0, confidences)


def evaluated(gold, model, granularity=None, min_grade=1):
    """The results for each window. The predictions lose their grades, so that every cut counts."""
    outlines = scant.segment(
        [scant.Document(one.id, one.text) for one in gold], model, granularity=granularity
    )
    found = [_ungraded(outline.document) for outline in outlines]
    return [scant.evaluate(gold, found, window=one, min_grade=min_grade).documents for one in WINDOWS]


def _ungraded(document):
    spans = [scant.Span(span.id, span.type, span.fragments) for span in document.spans]
    return document.with_annotation(scant.Annotation.of(spans, layers="segments"))


def mean_f1(documents):
    return mean(one.scores["f1"] for one in documents)


def cuts(source, *models):
    gold, rows, calibration = list(scant.read(source)), [], []
    for name in models:
        model = loaded(name)
        row = [name, precision_of(model, gold), precision_of(model, gold, paragraphs=False)]
        for granularity, (grade, _) in GRANULARITIES.items():
            row += map(mean_f1, evaluated(gold, model, granularity, grade))
        rows.append(row)
        confidences, grades = within_chapters(model, gold)
        bins = np.digitize(confidences, BINS)
        for members in (bins == number for number in np.unique(bins)):
            calibration.append(
                [name, int(members.sum()), confidences[members].mean(), (grades > 0)[members].mean()]
            )
    scores = [f"{granularity}, within {window}" for granularity in GRANULARITIES for window in WINDOWS]
    yield Table(source, ["model", "AP", "AP, no paragraphs", *scores], rows)
    yield Table("Calibration", ["model", "sentences", "mean confidence", "true cuts"], calibration)


def people(folders, *models):
    works = [document for folder in folders.split(",") for document in scant.read(folder)]
    rows, by_work, first = [], [[work.id] for work in works], None
    for name in models:
        results = evaluated(works, loaded(name))
        scores = [[one.scores["f1"] for one in documents] for documents in results]
        first = first or scores
        rows.append([name, *map(_with_interval, [*scores, *np.subtract(scores, first).tolist()])])
        rows.append(
            [
                "  without paragraphs",
                *map(mean_f1, evaluated(list(map(_unbroken, works)), loaded(name))),
                None,
                None,
            ]
        )
        by_id = [{one.id: one.scores["f1"] for one in documents} for documents in results]
        for row in by_work:
            row.append(" / ".join(f"{side[row[0]]:.2f}" for side in by_id))
    even = [[one.floor["f1"] for one in documents] for documents in results]
    rows.append(["even spacing", *map(_with_interval, even), None, None])
    yield Table(
        "F1, as a mean over works", ["model", "exact", "within 3", "lead, exact", "lead, within 3"], rows
    )
    yield Table("Exact / within 3", ["work", *models], by_work)


def _with_interval(scores):
    return "{:.3f} ({:.2f} to {:.2f})".format(mean(scores), *bootstrap_interval(scores))


def _unbroken(document):
    """Each line break within the prose becomes a space. Every offset stays, so the labels still fit."""
    layout, characters = document.layout, list(document.text)
    prose = Prose.of(layout)
    for number, gap in zip(prose.numbers.tolist(), prose.gaps, strict=True):
        start, end = layout.sentences[number]
        start = start if gap >= Gap.BREAK else layout.sentences[number - 1][1]
        characters[start:end] = [" " if one in "\r\n" else one for one in characters[start:end]]
    spans = [replace(span, fragments=((span.start, span.end),)) for span in document.annotation.select("SDS")]
    return scant.Document(document.id, "".join(characters), scant.Annotation.of(spans))


def summary(folder, *models):
    gold, rows = list(scant.read(folder)), []
    wanted = np.concatenate(list(map(_words_in_scenes, gold)))
    for name in models:
        outlines = scant.segment([scant.Document(one.id, one.text) for one in gold], loaded(name))
        found = np.concatenate([_words_in_scenes(outline.document) for outline in outlines])
        accuracy = label_scores(wanted.tolist(), found.tolist())["balanced_accuracy"]
        rows.append([name, accuracy, found[wanted].mean(), 1 - found[~wanted].mean()])
    yield Table(
        f"{len(wanted):,} words", ["model", "balanced accuracy", "scene found", "summary found"], rows
    )


def _words_in_scenes(document):
    inside = np.zeros(len(document.text), bool)
    for span in document.annotation.select("SDS"):
        inside[span.start : span.end] = True
    return inside[[word.start() for word in re.finditer(r"\w+", document.text)]]


def encoders(*names):
    train, dev = list(scant.read("classics@2.0.0:train"))[::24], list(scant.read("classics@2.0.0:dev"))[::2]
    rows = []
    for name in names:
        encoder, layers = name.split(":")
        settings = {"encoder": encoder, "layers": int(layers), "epochs": 6, "checkpoints": VECTORS}
        model = scant.train("accurate", train, settings=settings)
        started = time.process_time()
        precision = precision_of(model, dev)
        rows.append(
            [name, precision, sum(len(one.layout.sentences) for one in dev) / (time.process_time() - started)]
        )
    sizes = [sum(len(one.layout.sentences) for one in part) for part in (train, dev)]
    yield Table(
        "{:,} sentences of train, {:,} of dev".format(*sizes),
        ["encoder", "AP", "sentences a CPU second"],
        rows,
    )


def habits():
    """A made-up team marks only the cuts of grade 3, and gives no grades. It is scored on other books."""
    chapters = [_coarsened(one) for one in scant.read("classics@2.0.0:dev")]
    count = np.searchsorted(np.cumsum([len(one.layout.sentences) for one in chapters]), 3000) + 1
    books = {one.id.split("/")[0] for one in chapters[:count]}
    others = [one for one in chapters if one.id.split("/")[0] not in books]
    rows = [["the shipped model", None, *map(mean_f1, evaluated(others, loaded("segmenter")))]]
    for name, settings in {"trained anew": {}, "start=segmenter": {"start": "segmenter"}}.items():
        started = time.process_time()
        model = scant.train("segmenter", chapters[:count], settings=settings)
        rows.append([name, time.process_time() - started, *map(mean_f1, evaluated(others, model))])
    yield Table("F1 by the team's habit", ["model", "CPU s", "exact", "within 3"], rows)


def _coarsened(document):
    sentences = document.layout.sentences
    grades = grades_by_sentence(document.annotation, project(document.annotation, document.text, sentences))
    edges = sorted({0, len(sentences), *(number for number, grade in grades.items() if grade == 3)})
    extents = [(sentences[first][0], sentences[after - 1][1]) for first, after in pairwise(edges)]
    spans = [scant.Span(f"T{number}", "SDS", (extent,)) for number, extent in enumerate(extents, 1)]
    return scant.Document(document.id, document.text, scant.Annotation.of(spans))


def speed(novel, *models):
    text, rows = Path(novel).read_text("utf-8"), []
    sentences = len(Layout(text).sentences)
    for model in models:
        scant.segment("The model is loaded first.", model)
        started = time.process_time()
        scant.segment(text, model)
        rate = sentences / (time.process_time() - started)
        rows.append([model, rate, *measure(*SCANT, "segment", novel, "--model", model)])
    columns = ["model", "sentences a CPU second", "whole command: s", "CPU s", "MB"]
    yield Table(f"{Path(novel).name}, {sentences:,} sentences", columns, rows, digits=1)


if __name__ == "__main__":
    commands = {command.__name__: command for command in (cuts, people, summary, encoders, habits, speed)}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    for table in commands[sys.argv[1]](*sys.argv[2:]):
        print(table.as_text())
