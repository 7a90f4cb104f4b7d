"""The shipped segmenter's figures: `python benchmarks/segment.py COMMAND`, with `classics` fetched.

baselines           its lead over each model in results/scenes, with bootstrap intervals
layouts SOURCE...   its scores with headings hidden, and with no paragraph breaks
speed NOVEL [BERT]  its speed on a text, beside that of a saved `bert` model
"""

import json
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from timing import SCANT, measure

import scant
from scant.metrics.averages import RESAMPLES, bootstrap_interval, mean
from scant.text.layout import Layout
from scant.util.tables import Table

RESULTS = Path(__file__).with_name("results") / "scenes"
BERT_SENTENCES = 500


def baselines():
    rows = {
        row["model"].removesuffix(" (saved)"): row
        for path in sorted(RESULTS.glob("*.json"))
        for row in json.loads(path.read_bytes())["results"]
        if row["scored_on"] == "test"
    }
    ours = rows.pop("segmenter")
    books = sorted(ours["observations"][0]["books"])
    draws = np.random.default_rng(0).integers(len(books), size=(RESAMPLES, len(books)))

    def label_scores(row):
        """F1 and balanced accuracy of the `boundary` label: over all books, and then over each resample."""
        matrices = np.array([row["observations"][0]["books"][book] for book in books]).reshape(-1, 4)
        rejected, false, missed, found = np.vstack([matrices.sum(0), matrices[draws].sum(1)]).T
        recalls = found / (found + missed), rejected / (rejected + false)
        return np.array([2 * found / (2 * found + false + missed), np.mean(recalls, axis=0)])

    def opening_scores(row):
        return {document["id"]: document["scores"]["f1"] or 0 for document in row["documents"]}

    def shown(value, interval):
        return "{:.2f} ({:.2f} to {:.2f})".format(value, *interval)

    table = [["segmenter", *label_scores(ours)[:, 0], mean(opening_scores(ours).values()), "", "", ""]]
    for name, row in rows.items():
        theirs = opening_scores(row)
        gains = [score - theirs[document] for document, score in opening_scores(ours).items()]
        leads = [
            shown(lead[0], np.percentile(lead[1:], [2.5, 97.5]))
            for lead in label_scores(ours) - label_scores(row)
        ]
        leads.append(shown(mean(gains), bootstrap_interval(gains)))
        table.append([name, *label_scores(row)[:, 0], mean(theirs.values()), *leads])
    measures = ["boundary F1", "balanced accuracy", "opens F1"]
    note = "95% intervals of paired resamples: of books for the boundary label, and of chapters for opens."
    return Table(
        "classics:test", ["model", *measures, *(f"lead in {one}" for one in measures)], table, [note]
    )


def without_headings(text):
    """Blank out headings and scene-break marks. Every offset stays, so the labels still fit."""
    layout, characters = Layout(text), list(text)
    for (start, end), role in zip(layout.sentences, layout.roles, strict=True):
        if role != "prose":
            characters[start:end] = " " * (end - start)
    return "".join(characters)


LAYOUTS = {
    "as it is": lambda text: text,
    "headings hidden": without_headings,
    "and no paragraph breaks": lambda text: without_headings(text).replace("\n", " "),
}


def layouts(*sources):
    rows = []
    for source in sources:
        for name, change in LAYOUTS.items():
            gold = [_laid_out(document, change(document.text)) for document in scant.read(source)]
            found = [scant.segment(scant.Document(one.id, one.text)).document for one in gold]
            exact, near = (scant.evaluate(gold, found, window=window).documents for window in (0, 3))
            scores = [mean(one.scores["f1"] for one in side) for side in (exact, near)]
            floors = [mean(one.floor["f1"] for one in side) for side in (exact, near)]
            rows.append([Path(source).name, name, *scores, *floors])
    return Table(
        "F1 on opens", ["source", "layout", "exact", "within 3", "even, exact", "even, within 3"], rows
    )


def _laid_out(document, text):
    if text == document.text:
        return document
    segments = [
        span for span in document.annotation.select("SDS", "ST") if text[span.start : span.end].strip()
    ]
    spans = [replace(span, fragments=((span.start, span.end),)) for span in segments]
    return scant.Document(document.id, text, scant.Annotation.of(spans))


def speed(novel, bert=None):
    text = Path(novel).read_text("utf-8")
    sentences = Layout(text).sentences
    whole = measure(*SCANT, "segment", novel)
    scant.segment("The model is loaded first.")
    rows = [["segmenter", len(sentences), len(sentences) / _cpu_seconds(text, "segmenter"), *whole]]
    if bert:
        import torch

        torch.set_num_threads(1)
        scant.segment("The model is loaded first.", bert)
        middle = sentences[len(sentences) // 2 :][:BERT_SENTENCES]
        rate = len(middle) / _cpu_seconds(text[middle[0][0] : middle[-1][1]], bert)
        rows.append(["bert", len(middle), rate, None, None, None])
    columns = ["model", "sentences", "a CPU second", "whole process: s", "CPU s", "MB"]
    return Table(f"{Path(novel).name}, {len(text.split()):,} words", columns, rows, digits=1)


def _cpu_seconds(text, model):
    started = time.process_time()
    scant.segment(text, model)
    return time.process_time() - started


if __name__ == "__main__":
    commands = {command.__name__: command for command in (baselines, layouts, speed)}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    print(commands[sys.argv[1]](*sys.argv[2:]).as_text())
