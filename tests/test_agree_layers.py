import io
import shutil
import subprocess
from itertools import pairwise

import numpy as np
import pandas
import pytest
import segeval
from sklearn.metrics import cohen_kappa_score, confusion_matrix
from stories import GULL, KETTLE, KITCHEN, PIER, WALK, link, span, write_pair, write_segments
from test_agree import FAULTS

import scant

SCENES = (KITCHEN, PIER, KETTLE, GULL)
ORLA = span("T9", "Character", "Orla")


def layer(name, *sources, **options):
    return scant.agree(*sources, window=0, **options).layers[name]


def flags(source):
    return [(flag.annotator, flag.habit) for flag in scant.agree(source, window=0).habits.flags]


@pytest.fixture(scope="module")
def sample():
    return scant.agree("sample", window=0)


def test_segmentation_scores_are_segevals(tmp_path):
    write_segments(tmp_path / "a", 30, (0, 4), (5, 5, "ST"), (6, 19), (24, 29))
    write_segments(tmp_path / "b", 30, (0, 5), (6, 20), (21, 29))
    ours, theirs = [5, 1, 14, 4, 6], [6, 15, 9]
    expected = {
        name: float(getattr(segeval, name)(ours, theirs) + getattr(segeval, name)(theirs, ours)) / 2
        for name in ("boundary_similarity", "pk", "window_diff")
    }
    assert layer("segmentation", tmp_path).mean == pytest.approx(expected)


def test_entity_and_vdl_scores_follow_the_exported_tables(sample):
    sides = [scant.read("sample", annotator=name) for name in sample.annotators]
    tags = [side.tokens().entity.str.replace("^[BI]-", "", regex=True) for side in sides]
    scores = sample.layers["entities"].mean
    assert scores["kappa"] == pytest.approx(cohen_kappa_score(*tags))
    types = ["Character", "Time", "Location", "O"]
    by_type = confusion_matrix(*tags, labels=types, normalize="true").diagonal()
    assert [scores[f"agreement_{kind.lower()}"] for kind in types] == pytest.approx(by_type)
    classes = [side.sentences().vdl.tolist() for side in sides]
    assert sample.layers["vdl"].mean["kappa"] == pytest.approx(cohen_kappa_score(*classes))


def test_vdl_overlap_counts_characters_and_not_ivdl(tmp_path):
    write_pair(tmp_path / "a", span("T1", "VDL", "the kettle sang"), span("T2", "IVDL", "A gull", "bait"))
    write_pair(tmp_path / "b", span("T1", "VDL", "kettle"), span("T2", "VDL", "smoke"))
    result = scant.agree(tmp_path)
    assert (result.layers["vdl"].mean["iou"], result.layers["vdl"].mean["agreement"]) == (6 / 20, 6 / 7)
    assert (list(result.layers), result.results[0].mean.kappa) == (["vdl"], None)


def test_same_scene_links_are_compared_by_what_they_join(tmp_path):
    chain = link("R1", "same_scene", "T1", "T4"), link("R2", "same_scene", "T4", "T5")
    write_pair(tmp_path / "a", *SCENES, *chain)
    write_pair(tmp_path / "b", *SCENES, link("R1", "same_scene", "T5", "T1"), chain[1])
    assert layer("same_scene", tmp_path).mean == {"f1": 1, "comparable": 1}
    write_pair(tmp_path / "a", *SCENES, chain[0], name="ch2")
    write_pair(tmp_path / "b", *SCENES, name="ch2")  # b uses these links, and saw no cause for one here
    assert layer("same_scene", tmp_path).mean["f1"] == 6 / 7


def test_progression_links_count_only_between_shared_segments(tmp_path):
    first = [link("R1", "concurrent", "T1", "T3"), link("R2", "analepsis", "T3", "T4")]
    second = [link("R1", "concurrent", "T3", "T1"), link("R2", "sequence", "T3", "T4")]
    write_pair(tmp_path / "a", *SCENES, *first, link("R3", "sequence", "T4", "T5"))
    write_pair(tmp_path / "b", KITCHEN, WALK, PIER, KETTLE, *second)
    expected = {"f1": 0.5, "comparable": 0.8, "type_agreement": 0.5, "type_kappa": 1 / 3}
    assert layer("progression", tmp_path).mean == pytest.approx(expected)


def test_work_not_done_is_not_disagreement(tmp_path, cli_json):
    for name in "abc":
        write_pair(tmp_path / name, *SCENES, *[ORLA] * (name != "c"))
        write_pair(tmp_path / name, *SCENES, *[ORLA] * (name == "a"), name="ch2")
    write_pair(tmp_path / "d", span("T1", "VDL", "smoke"))
    result = cli_json("agree", tmp_path)
    entities, vdl = result["layers"]["entities"], result["layers"]["vdl"]
    assert (entities["mean"]["kappa"], [pair["annotators"] for pair in entities["pairs"]]) == (
        1,
        [["a", "b"]],
    )
    assert (entities["documents"][1]["kappa"], entities["documents"][1]["reason"]) == (
        None,
        "only a marked this layer",
    )
    assert "Without c, who did not mark this layer: ch1" in entities["notes"]
    assert (vdl["mean"]["kappa"], "no two annotators" in vdl["mean"]["reason"]) == (None, True)
    assert (result["results"][0]["mean"]["kappa"], result["not_segmenting"]) == (1, ["d"])
    assert result["layers"]["segmentation"]["mean"]["boundary_similarity"] == 1


def test_documents_without_the_vdl_layer_are_left_out_and_named(tmp_path):
    for name in "ab":
        write_pair(tmp_path / name, *SCENES, span("T9", "VDL", "smoke"))
        write_pair(tmp_path / name, *SCENES, name="ch2")
    result = scant.agree(tmp_path)
    assert (result.layers["vdl"].left_out, result.layers["vdl"].mean["kappa"]) == (["ch2"], 1)
    assert "On VDL: left out, as no two annotators marked it: ch2" in repr(result)


def test_every_type_of_another_scheme_is_scored(cli, cli_json):
    call = "agree", FAULTS / "agree-ignores-types" / "p", "--schema", "none"
    scores = cli_json(*call)["layers"]["entities"]["mean"]
    assert [scores[f"f1_type_{kind}"] for kind in ("LOC", "ORG", "PER")] == [1, 0, 0]
    assert scores["span_f1"] == 2 / 7 and scores["kappa"] < 0.4
    assert "LOC, ORG, PER" in cli(*call).stdout and "1.00" not in cli(*call).stdout


def test_a_type_inside_another_is_not_hidden(tmp_path):
    outer = span("T1", "Time", "Orla...smoke.")
    write_pair(tmp_path / "a", outer, span("T2", "time", "dawn"))
    write_pair(tmp_path / "b", outer, span("T2", "time", "kitchen"))
    scores = layer("entities", tmp_path, schema="none").mean
    assert (scores["f1_time"], scores["f1_type_time"]) == (1, 0) and scores["kappa"] < 1


def test_a_release_without_texts_lacks_only_what_needs_them(sample, tmp_path, cli_json):
    out = tmp_path / "release"
    scant.release(scant.read("sample").by(None), out, name="bare", version="1.0.0", texts=False)
    layers = cli_json("agree", out)["layers"]
    entities = layers.pop("entities")["mean"]
    assert (entities["kappa"], "text is not here" in entities["reason"]) == (None, True)
    assert {name: one["mean"] for name, one in layers.items()} == {
        name: one.mean for name, one in sample.layers.items() if name != "entities"
    }
    bare, full = (
        cli_json("evaluate", one, one, "--predicted-annotator", "second") for one in (out, "sample")
    )
    assert (bare["mean"]["f1"], bare["mean"]["stss_f1"]) == (full["mean"]["f1"], None)
    assert "text is not here" in bare["documents"][0]["reason"]


def write_habits(folder, sds, transitions, non_scene, sentences=2796):
    edges = np.linspace(transitions, sentences - non_scene, sds + 1, dtype=int).tolist()
    scenes = [(first, after - 1) for first, after in pairwise(edges)]
    write_segments(folder, sentences, *((n, n, "ST") for n in range(transitions)), *scenes)


def test_scants_totals_are_flagged_and_the_samples_are_not(sample, tmp_path, cli):
    write_habits(tmp_path / "A1", 191, 6, 129)
    write_habits(tmp_path / "A2", 210, 85, 2)
    assert flags(tmp_path) == [("A2", "st"), ("A1", "non_scene_sentences")]
    assert "85 against 6 by A1" in cli("agree", tmp_path, "--thesis").stdout
    assert sample.habits.flags == []


def test_only_the_odd_one_of_three_is_flagged(tmp_path):
    write_habits(tmp_path / "a", 40, 0, 0, 300)
    write_habits(tmp_path / "b", 44, 4, 3, 300)
    write_habits(tmp_path / "c", 8, 1, 0, 300)
    write_segments(tmp_path / "not-started", 300)
    assert flags(tmp_path) == [("c", "sds_length")]


def test_csv_is_one_table_with_one_row_a_score(sample, cli):
    frame = pandas.read_csv(io.StringIO(cli("agree", "sample", "--window", "0", "--format", "csv").stdout))
    assert not frame.duplicated(list(frame.columns[:-1])).any()
    overall = frame[frame.document.isna() & frame["first"].isna()].set_index(["layer", "measure"]).value
    assert overall["boundaries", "kappa"] == pytest.approx(sample.results[0].mean.kappa)
    assert overall["vdl", "iou"] == pytest.approx(sample.layers["vdl"].mean["iou"])


def test_processes_do_not_change_the_result(cli_json):
    assert cli_json("agree", "sample", "--jobs", "2") == cli_json("agree", "sample", "--jobs", "1")
    assert cli_json("agree", "sample", "--kappa-only")["layers"] == {}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex")
def test_latex_compiles(tmp_path, cli):
    for name in ("a_b", "[c]&d", "e%f"):
        write_pair(tmp_path / "project" / name, *SCENES, ORLA, name="ch_#1$")
    project = tmp_path / "project"
    calls = [
        ("agree", project),
        ("agree", "sample"),
        ("agree", project, "--all"),
        ("agree", project, "--thesis"),
        ("evaluate", "sample", "sample"),
    ]
    tables = "\\clearpage\n".join(cli(*call, "--format", "latex").stdout for call in calls)
    source = r"\documentclass{article}\usepackage{booktabs}\begin{document}" + tables + r"\end{document}"
    (tmp_path / "paper.tex").write_text(source)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_gamma_says_how_to_get_its_library(cli, monkeypatch):
    monkeypatch.setattr("scant.package.find_spec", lambda name: None)
    assert "`pip install '.[gamma]'`" in cli("agree", "sample", "--gamma", code=1).stderr


def test_gamma_is_seeded_and_symmetric(tmp_path, caplog):
    pytest.importorskip("pygamma_agreement")
    first = write_segments(tmp_path / "a", 30, (0, 9), (10, 10, "ST"), (11, 29))
    second = write_segments(tmp_path / "b", 30, (0, 11), (12, 29))
    same, forth, back = (
        layer("gamma", *pair, gamma=True).mean["gamma"]
        for pair in [(first, first), (first, second), (second, first)]
    )
    assert 0 < forth == back < same == 1
    assert not caplog.records
