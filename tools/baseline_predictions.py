"""Rebuild the predictions behind `scant evaluate --baselines`: `python tools/baseline_predictions.py MODELS`.

It needs both versions of `classics` fetched, and the resources of the thesis' models. The baselines are
trained on classics@1.0.0 and kept in the folder MODELS, so a second run is quick. On that version's test
split the scene baselines are not run: their cuts come from benchmarks/results/scenes.
"""

import json
import sys
from pathlib import Path

import numpy as np

import scant
from scant.evaluation.baselines import FOLDER
from scant.models.base import LAYER_OF_TASK
from scant.models.scene_model import Scored, annotation_from
from scant.schema import LAYERS, SEGMENT_LAYER

RESULTS = Path(__file__).parent.parent / "benchmarks" / "results" / "scenes"
SHIPPED = ("segmenter", "vdl")
VDL_BASELINES = {
    "CRF-ExtContext": ("vdl-token", {"context": 2}),
    "CRF-all": ("vdl-token", {}),
    "vdl-sentence": ("vdl-sentence", {}),
    "vdl-majority": ("vdl-majority", {}),
}
QUICK_SCENE_BASELINES = {"texttiling": ("texttiling", {}), "even": ("even", {})}
UNTYPED = ("ltuhh",)
"""It marks non-scene text too, which its cuts do not show."""
LEARNT = "The shipped segmenter learnt from classics@2.0.0:train, and the others from classics@1.0.0:train."


def trained(models, recipes):
    for label, (name, settings) in recipes.items():
        if not (models / label).exists():
            scant.train(name, "classics@1.0.0", models / label, settings=settings)
        yield label, scant.load_model(models / label)


def offsets(annotation, layer):
    return " ".join(f"{span.start} {span.end}" for span in annotation.select(LAYERS[layer][0]))


def run(label, model, gold, wanted):
    layer = LAYER_OF_TASK[model.task]
    found = model.predict([one for one in gold if one.id in wanted[layer]])
    return {
        "name": f"{label} ({'shipped' if label in SHIPPED else 'baseline'})",
        "layer": layer,
        **({} if model.finds_spans else {"by_sentence": True}),
        "offsets": [offsets(found[one.id].annotation, layer) if one.id in found else None for one in gold],
    }


def from_cuts(document, cuts):
    sentences = document.layout.sentences
    numbers = list(map(int, cuts.split()))
    return annotation_from(document.text, sentences, numbers, Scored(np.zeros(len(sentences))))


def recorded(gold):
    for path in sorted(RESULTS.glob("*.json")):
        *_, row = (one for one in json.loads(path.read_bytes())["results"] if one["scored_on"] == "test")
        cuts = {one["id"]: one["cuts"] for one in row["documents"]}
        yield {
            "name": f"{path.stem} (baseline)",
            "layer": SEGMENT_LAYER,
            **({"untyped": True} if path.stem in UNTYPED else {}),
            "offsets": [
                offsets(from_cuts(one, cuts[one.id]), SEGMENT_LAYER) if one.id in cuts else None
                for one in gold
            ],
        }


def write(name, models, note, more=lambda gold: ()):
    corpus = scant.read(f"{name}:test")
    gold = list(corpus)
    wanted = {layer: {one.id for one in corpus.by(None) if layer in one.layers} for layer in LAYERS}
    systems = [*(run(label, model, gold, wanted) for label, model in models.items()), *more(gold)]
    content = {
        "gold": corpus.name,
        "note": note,
        "texts": [one.layout.checksum for one in gold],
        "systems": sorted(systems, key=lambda system: system["layer"]),
    }
    (FOLDER / f"{name.replace('@', '-')}.json").write_text(json.dumps(content, indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    common = {name: scant.load_model(name) for name in SHIPPED} | dict(trained(folder, VDL_BASELINES))
    write("classics@1.0.0", common, f"{LEARNT} The BERT models had only minutes of training.", recorded)
    quick = {"crf": scant.load_model("crf"), **dict(trained(folder, QUICK_SCENE_BASELINES))}
    write("classics@2.0.0", common | quick, LEARNT)
    write("sample@1.0.0", common | quick, LEARNT)
