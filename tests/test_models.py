"""One contract for every model in the catalogue, and the commands that list and train them."""

import json
import pickletools
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from encoders import write_tiny_encoder
from installed import need
from stories import GULL, KETTLE, KITCHEN, PIER, TEXT, WALK, span, write_pair

import scant
from scant.models.catalogue import MODELS
from scant.models.registry import create

CASES = [(name, {}) for name in MODELS if name != "setting"] + [  # it needs scenes: see test_setting.py
    ("vdl-sentence", {"classifier": "knn", "representation": "embedding"}),
    ("vdl-sentence", {"classifier": "knn", "representation": "wordnet+tfidf"}),
    ("vdl-sentence", {"classifier": "bayes", "representation": "verbnet"}),
    ("vdl-token", {"classifier": "perceptron"}),
]
QUICK = ("vdl-sentence", "--set", "representation=tfidf")
ODD_TEXTS = [
    "",
    " \n\n",
    "…",
    "Go",
    "\ufeffThe 🐟 lay on\r\nthe red pier.\r\n\r\n* * *\r\n\r\n“Isn’t it?” she said.\u2028A gull\tstole it.",
]


def write_story(folder, name="ch1", ending=""):
    visual = [
        span("T6", "VDL", "Fenwick...pier."),
        span("T7", "VDL", "Orla...stove"),
        span("T8", "VDL", "A gull...bait."),
    ]
    return write_pair(folder, KITCHEN, WALK, PIER, KETTLE, GULL, *visual, name=name, text=TEXT + ending)


@pytest.fixture(scope="module")
def stories(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stories")
    for number in range(3):
        write_story(folder, f"ch{number}", f"Day {number} ended.\n")
    return folder


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return write_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module", params=CASES, ids=lambda case: "-".join([case[0], *case[1].values()]))
def trained(request, stories, tmp_path_factory):
    """A model, and the folder in which it was saved."""
    name, settings = request.param
    need(name, **settings)
    known = vars(create(name).settings)
    settings = settings | {key: 1 for key in known if key.endswith("epochs")}
    if "encoder" in known:
        settings["encoder"] = request.getfixturevalue("encoder")
    if "vdl" in known:
        settings["vdl"] = str(tmp_path_factory.mktemp("vdl"))
        scant.train("vdl-majority", stories, settings["vdl"])
    folder = tmp_path_factory.mktemp("model")
    return scant.train(name, stories, folder, settings=settings), folder


def own_layer(model, source):
    spans = (span for one in model.predict(source) for span in one.spans)
    kind = "SDS" if model.task == "scenes" else "VDL"
    return [(span.type, span.fragments, span.attributes) for span in spans if span.type == kind]


def annotations(corpus):
    return [document.annotation for document in corpus]


class TestContract:
    def test_predictions_are_valid_brat_whatever_the_text(self, trained, tmp_path):
        texts = [scant.Document(f"d{at}", text) for at, text in enumerate([TEXT, *ODD_TEXTS])]
        predicted = trained[0].predict(texts)
        assert [document.text for document in predicted] == [document.text for document in texts]
        scant.export(predicted, tmp_path / "out", format="brat")
        assert (scant.validate(predicted).errors, scant.validate(tmp_path / "out").errors) == (0, 0)

    def test_a_loaded_model_predicts_the_same(self, trained, stories):
        model, folder = trained
        loaded = scant.load_model(folder)
        assert (loaded.settings, loaded.provenance) == (model.settings, model.provenance)
        assert annotations(loaded.predict(stories)) == annotations(model.predict(stories))

    def test_predictions_do_not_depend_on_the_gold_labels(self, trained, stories):
        bare = [replace(document, annotation=scant.Annotation()) for document in scant.read(stories)]
        assert own_layer(trained[0], bare) == own_layer(trained[0], stories)

    def test_it_records_its_origin(self, trained, stories):
        description = json.loads((trained[1] / "model.json").read_text())
        origin = description["trained_on"]
        assert (description["format_version"], len(origin["digest"]), len(origin["texts"])) == (1, 64, 3)
        assert origin["splitter"]
        assert all(seen["seen_in_training"] for _, _, seen in own_layer(trained[0], stories))

    def test_nothing_is_pickled(self, trained):
        for path in filter(lambda path: path.is_file(), trained[1].rglob("*")):
            if zipfile.is_zipfile(path):  # torch's pickles are archives too, and their members are not arrays
                with np.load(path, allow_pickle=False) as arrays:
                    assert all(isinstance(array, np.ndarray) for array in arrays.values()), path
            else:
                with pytest.raises(ValueError):
                    pickletools.dis(path.read_bytes())

    @pytest.mark.parametrize(
        "harm",
        [lambda path: path.write_bytes(path.read_bytes()[:-2] + b"x"), lambda path: path.unlink()],
        ids=["cut", "lost"],
    )
    def test_each_damaged_file_is_named(self, trained, tmp_path, harm):
        for path in filter(lambda path: path.is_file(), trained[1].rglob("*")):
            copy = shutil.copytree(trained[1], tmp_path / "copy", dirs_exist_ok=True)
            harm(copy / path.relative_to(trained[1]))
            with pytest.raises(scant.ScantError, match=path.name):
                scant.load_model(copy)


def test_models_lists_the_catalogue_without_importing_a_model(cli_json):
    assert [model["name"] for model in cli_json("models")["models"]] == list(MODELS)
    program = (
        "import sys, scant.cli; scant.cli.main(['models'], standalone_mode=False); "
        "assert not {'sklearn', 'spacy', 'torch', 'nltk', 'numpy', 'pandas'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


def test_a_folder_of_results_does_not_hide_a_model_of_its_name(cli_json, stories, tmp_path, monkeypatch):
    scant.train("vdl-majority", stories, tmp_path / "shipped" / "vdl")
    for module in ("storage", "registry"):
        monkeypatch.setattr(f"scant.models.{module}.SHIPPED", tmp_path / "shipped")
    monkeypatch.chdir(write_story(tmp_path / "vdl").parent)
    assert scant.load_model("vdl").name == "vdl-majority"
    assert cli_json("models", "vdl")["name"] == "vdl"


def test_train_learns_from_train_and_chooses_on_dev(cli, cli_json, tmp_path):
    need("vdl-sentence", representation="tfidf")
    assert "Chosen on dev: penalty=" in cli("train", *QUICK, "sample", "-o", tmp_path / "m").stderr
    shown, sample = cli_json("models", tmp_path / "m"), scant.load_corpus("sample")
    assert shown["trained_on"]["texts"] == [document.layout.checksum for document in sample.split("train")]
    assert shown["trained_on"]["digest"] == sample.release.manifest.digest
    assert shown["settings"]["penalty"] > 0 == cli_json("models", "vdl-sentence")["settings"]["penalty"]


@pytest.mark.parametrize("name", ["vdl", "segmenter"])
def test_a_network_that_diverged_is_not_saved(cli, stories, encoder, tmp_path, name):
    settings = ("--set", f"encoder={encoder}", "--set", "rate=1e30")
    assert "training diverged" in cli("train", name, stories, *settings, "-o", tmp_path / "m", code=1).stderr
    assert not (tmp_path / "m").exists()


def test_a_given_setting_is_not_tuned():
    need("vdl-sentence", representation="tfidf")
    model = scant.train("vdl-sentence", "sample", settings={"representation": "tfidf", "penalty": 2})
    assert list(model.tuned) == ["class_weights"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["vdl-tokn"], "did you mean 'vdl-token'"),
        (["vdl-token", "--set", "contxt=2"], "did you mean 'context'"),
        (["vdl-token", "--set", "context=wide"], "takes a value like 1"),
        (["vdl-token", "--set", "context=99"], "from 0 to 10"),
        (["vdl-token", "--set", "penalty=-1"], "positive"),
        (["vdl-token", "--set", "context"], "KEY=VALUE"),
        (["vdl-sentence", "--set", "classifier=bayes"], "negative values"),
        (["vdl-majority", "--captions-replace"], "needs --captions"),
        (["vdl", "--set", "rate=1e999"], "rate must be above 0, not inf"),
        (["even", "--set", "radius=-1"], "radius must be 0 or more"),
        (["even", "--agreed"], "for models of VDL"),
    ],
)
def test_a_wrong_call_says_why(cli, tmp_path, arguments, message):
    assert message in cli("train", *arguments, "sample", "-o", tmp_path / "m", code=2).stderr
    assert not (tmp_path / "m").exists()


def test_train_refuses_unfit_data_and_a_used_folder(cli, stories, tmp_path):
    def failure(source, *more, out=tmp_path / "m"):
        return cli("train", "vdl-majority", source, "-o", out, *more, code=1).stderr

    assert "has no VDL span" in failure(write_pair(tmp_path / "scenes", KITCHEN))
    assert "both training and dev" in failure(stories, "--dev", stories)
    assert "never overwritten" in failure(stories, out=stories)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "upgrade scant"),
        ({"model": "oracle"}, "newer scant"),
        ({"settings": {"unit": 3}}, "damaged"),
        ({"trained_on": None}, "damaged"),
    ],
)
def test_an_edited_description_is_refused(stories, tmp_path, change, message):
    scant.train("vdl-majority", stories, tmp_path)
    path = tmp_path / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(scant.ScantError, match=message) as raised:
        scant.load_model(tmp_path)
    assert not isinstance(raised.value, scant.UsageError)
