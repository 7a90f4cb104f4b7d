"""Format 1 stays readable. scant 0.1.0 trained the models in data/models on `sample`: never make them anew.

Beside each is what that version predicted for the start of the first test story.
"""

import json
from pathlib import Path

import pytest
from fuzzing import edited, saved_model
from installed import need

import scant
from scant.models.segmenter.model import Segmenter
from scant.text.contents import Chapter, Contents
from scant.text.layout import Known, Layout

FOLDERS = sorted(path.parent for path in Path(__file__).parent.glob("data/models/*/expected.json"))
RETIRED = Segmenter.retired_settings


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_an_old_model_predicts_what_it_did(folder):
    description = json.loads((folder / "model" / "model.json").read_bytes())
    expected = json.loads((folder / "expected.json").read_bytes())
    settings = {name: value for name, value in description["settings"].items() if name not in RETIRED}
    need(description["model"], **settings)
    story = next(iter(scant.read("sample@1.0.0:test")))
    sentences = story.layout.sentences[:40]
    text = story.text[: sentences[-1][1]]

    model = scant.load_model(folder / "model")
    all_prose = Contents((Chapter(0, 0, len(text), "", "chapter"),), ())  # as 0.1.0's CRF took the title
    layout = Layout(text, Known(all_prose if model.name == "crf-vdl" else None, sentences))
    features = model.featurize(layout)
    spans = model.annotate(layout, features).spans
    assert [[span.start, span.end] for span in spans] == expected["spans"]
    if model.task == "scenes":
        assert model.score(features).scores.tolist() == pytest.approx(expected["scores"], abs=1e-5)


def test_an_old_model_may_have_a_negative_seed(tmp_path):
    def reseeded(description):
        return description.replace(b'"seed": 0', b'"seed": -1')

    assert (
        scant.load_model(edited(saved_model("even"), tmp_path, "model.json", reseeded, "model.json")).seed
        == -1
    )
