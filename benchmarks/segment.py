"""The shipped segmenter's figures: `python benchmarks/segment.py COMMAND`, with classics@1.0.0 fetched.

layouts SOURCE...   its scores with headings hidden, and with no paragraph breaks
speed NOVEL [BERT]  its speed on a text, beside that of a saved `bert` model
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

from timing import SCANT, measure

import scant
from scant.metrics.averages import mean
from scant.text.layout import Layout
from scant.util.tables import Table

BERT_SENTENCES = 500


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
            even = [mean(one.floor["f1"] for one in side) for side in (exact, near)]
            rows.append([Path(source).name, name, *scores, *even])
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
    commands = {command.__name__: command for command in (layouts, speed)}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    print(commands[sys.argv[1]](*sys.argv[2:]).as_text())
