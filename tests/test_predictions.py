"""Predictions in `init`, `agree`, `evaluate` and `report`. Nothing here depends on where the model cuts."""

import re
from pathlib import Path

import pytest
from stories import KITCHEN, TEXT, span, write_pair

import scant
from scant.labels.origins import origins
from scant.pipeline.steps import FindScenes

STORY = next(iter(scant.read("sample"))).text + "\n* * *\n\n" + TEXT
SCENES = "--pre-annotate", "--layers", "segments"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("nets.txt").write_text(STORY, "utf-8")


@pytest.fixture
def project(cli):
    cli("init", "p", "nets.txt", "--annotators", "ana,ben", *SCENES)
    return Path("p")


def delete_first_scene(path):
    path.write_text(re.sub(r"(?m)^(T1\t|[#A]\d+\t\w+ T1\s).*\n", "", path.read_text("utf-8")), "utf-8")


def page(cli, *sources):
    cli("report", *sources, "-o", "page.html")
    return Path("page.html").read_text("utf-8")


def test_everybody_starts_from_one_prediction(cli, monkeypatch):
    texts, step = [], FindScenes.__call__
    monkeypatch.setattr(FindScenes, "__call__", lambda self, one: texts.append(one.text) or step(self, one))
    result = cli("init", "p", "nets.txt", "--annotators", "ana,ben", "--pre-annotate")
    assert "added later start empty" in result.stderr
    [text] = texts
    analysis = scant.analyze(text, granularity="fine")
    assert {one.standoff for one in scant.read("p")} == {analysis.document.standoff}
    assert scant.validate("p").problems == []


@pytest.mark.parametrize(
    ("named", "layers"),
    [
        ("segments", "segments"),
        ("vdl", "vdl"),
        ("entities", "segments entities"),
        ("links", "segments links"),
    ],
)
def test_only_the_chosen_layers_are_predicted(named, layers):
    scant.init("p", "nets.txt", "ana", pre_annotate=True, layers=named)
    [document] = scant.read("p")
    assert document.layers == set(layers.split())
    if named == "segments":
        assert document.standoff == scant.segment(document.text, granularity="fine").document.standoff


def test_later_runs_replace_nothing_and_say_how_new_files_start(cli, project):
    start = (project / "ana/nets.ann").read_bytes()
    delete_first_scene(project / "ana/nets.ann")
    corrected = (project / "ana/nets.ann").read_bytes()
    assert "1 new annotation left empty" in cli("init", "p", "--annotators", "cleo").stderr
    assert "kept 3 existing" in cli("init", "p", "--annotators", "dov", *SCENES).stderr
    held = [(project / name / "nets.ann").read_bytes() for name in ("ana", "ben", "cleo", "dov")]
    assert held == [corrected, start, b"", start]
    (project / "cleo/nets.ann").unlink()
    cli("init", "p", *SCENES)
    assert (project / "cleo/nets.ann").read_bytes() == start


def test_a_wrong_model_leaves_no_project(cli):
    call = "init", "p", "nets.txt", "--annotators", "ana", "--model", "vdl"
    assert "pass --pre-annotate" in cli(*call, code=2).stderr
    assert "not for scenes" in cli(*call, "--pre-annotate", code=2).stderr
    assert "pass --pre-annotate" in cli(*call[:-2], "--layers", "vdl", code=2).stderr
    assert "did you mean 'links'" in cli(*call[:-2], "--pre-annotate", "--layers", "link", code=2).stderr
    assert not Path("p").exists()


def test_agree_names_shared_and_untouched_predictions(cli, cli_json, project):
    delete_first_scene(project / "ana/nets.ann")
    cli("init", "p", "--annotators", "cleo")
    [start] = cli_json("agree", "p")["origins"]
    assert (start["id"], start["model"], start["shared"]) == ("nets", "segmenter", True)
    assert (start["annotators"], start["untouched"]) == (["ana", "ben"], ["ben"])
    for options in [], ["--thesis"], ["--format", "csv"]:
        output = cli("agree", "p", *options).output
        assert "inflated, since ana and ben started" in output and "prediction: ben/nets\n" in output
    alone = cli("agree", "p", "--annotator", "ana,cleo").stdout
    assert "ana started from predictions" in alone and "inflated" not in alone


def test_annotations_made_from_nothing_have_no_origins(cli_json):
    assert cli_json("agree", "sample:test", "--kappa-only")["origins"] == []


def test_evaluate_refuses_brat_files_of_training_texts(cli, cli_json):
    write_pair(Path("gold"), KITCHEN, name="ch1")
    cli("train", "even", "gold", "-o", "model")
    cli("init", "p", "gold", "--annotators", "ana", *SCENES, "--model", "model")
    [origin] = origins(scant.read("p")["ch1"].annotation)
    assert (origin.model, origin.seen_in_training) == ("even", True)
    assert "trained on ch1" in cli("evaluate", "gold", "p/ana", code=1).stderr
    assert "seen-in-training:1" in cli_json("evaluate", "gold", "p/ana", "--allow-training")["signature"]
    assert "Gold started from predictions by even" in cli("evaluate", "p/ana", "gold").stdout


def test_a_plain_text_is_reported_as_a_prediction(cli):
    html = page(cli, "nets.txt")
    assert "These are a model’s predictions" in html and f">{scant.analyze(STORY).title}</h1>" in html
    assert f"{len(scant.analyze(STORY).scene_rows)} predicted scenes" in html
    for subject in "Scenes", "Casts", "Places and times", "Visual language":
        assert f"<dt>{subject}</dt>" in html
    assert "Predicted by" not in html


def test_finding_nothing_is_a_prediction_too(cli):
    Path("stars.txt").write_text("* * *\n")
    html = page(cli, "stars.txt")
    assert "These are a model’s predictions" in html and "0 predicted scenes" in html


def test_the_page_says_which_layers_were_added_to_annotated_scenes(cli):
    write_pair(Path("gold"), span("T1", "SDS", "Orla...bait."), span("T2", "Time", "dawn"))
    cli("analyze", "gold", "-o", "full")
    html = page(cli, "full")
    assert "<dt>Visual language</dt>" in html and "<dt>Scenes</dt>" not in html
    assert "visual language here are a model’s predictions" in html and "predicted scene" not in html


def test_another_model_is_not_given_the_shipped_models_figures(cli):
    cli("train", "even", write_pair(Path("gold"), KITCHEN), "-o", "model")
    cli("segment", "nets.txt", "--model", "model", "-o", "even")
    html = page(cli, "even")
    assert "Predicted by even" in html and "in 100" not in html


def test_plain_texts_go_beside_annotations(cli):
    write_pair(Path("gold"), KITCHEN)
    Path("texts").mkdir()
    Path("texts/ch1.TXT").write_text(TEXT)
    Path("texts/empty.txt").touch()
    assert "3 texts" in page(cli, "texts", "nets.txt")
    html = page(cli, "gold", "texts")
    assert "What is labelled “predicted”" in html and "How far the annotators agree" in html
    assert "predict" not in page(cli, "gold/ch1.txt")


def test_a_brat_file_counts_as_a_prediction_until_it_is_corrected(cli, project):
    assert "These are a model’s predictions" in page(cli, "p/ana")
    delete_first_scene(project / "ana/nets.ann")
    assert "model’s prediction" not in page(cli, "p/ana")


def test_an_unreadable_plain_text_is_named(cli):
    Path("old.txt").write_bytes(b"\0\1\2\xff")
    assert "old.txt: it is not text" in cli("report", ".", "-o", "page.html", code=1).stderr
    assert page(cli, ".", "--skip-invalid").count("<article") == 1
