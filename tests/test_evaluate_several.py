import io
import json
import re

import numpy as np
import pandas
import pytest
from conftest import ROOT
from stories import write_segments
from test_agree import TEXT, document

import scant
from scant.evaluation.baselines import FOLDER

GOLD = [5, 10, 15, 20]


def chapters(*cuts, books=None):
    books = books or range(len(cuts))
    return [
        scant.Document(f"{n:02}", TEXT + " " * n, document(own).annotation, metadata={"work": f"book-{book}"})
        for n, (own, book) in enumerate(zip(cuts, books, strict=True))
    ]


def test_a_steady_lead_is_clear_though_the_scores_own_intervals_overlap():
    gold = chapters(*[GOLD] * 12)
    better, worse = (chapters(*([*GOLD[:n], *wrong] for n in [1, 2, 3, 4] * 3)) for wrong in ([], [27]))
    erratic = chapters(*(GOLD[:n] for n in [4, 3, 2, 1] * 3))
    result = scant.evaluate(gold, {"better": better, "worse": worse, "erratic": erratic})
    assert result.systems["better"].as_json() == scant.evaluate(gold, better).as_json()
    assert result.systems["better"].interval[0] < result.systems["worse"].interval[1]
    steady, level, _ = result.leads
    assert (steady.over, steady.clear, level.lead, level.clear) == ("worse", True, pytest.approx(0), False)
    scores = np.array(
        [[one.scores["f1"] for one in result.systems[name].documents] for name in result.systems]
    )
    draws = np.random.default_rng(1).choice(scores[0] - scores[1], (20_000, 12)).mean(axis=1)
    assert steady.interval == pytest.approx(np.percentile(draws, [2.5, 97.5]), abs=0.003)
    assert re.search(r"^worse .* yes$", repr(result), re.M) and re.search(
        r"^erratic .* no$", repr(result), re.M
    )


def test_no_lead_is_clear_on_a_handful_of_documents():
    gold = chapters(*[GOLD] * 4)
    [lead] = scant.evaluate(gold, gold, chapters(*[[1]] * 4)).leads
    assert (lead.interval, lead.clear) == ((1, 1), False)


def test_chapters_of_one_book_are_drawn_together():
    cuts = [GOLD[: 1 + book % 4] for book in range(6) for _ in range(6)]
    widths = []
    for books in None, [number // 6 for number in range(36)]:
        result = scant.evaluate(chapters(*[GOLD] * 36, books=books), chapters(*cuts))
        widths.append(np.ptp(result.interval))
    assert widths[1] > 2 * widths[0] and "resampling books. With only 6" in repr(result)


def test_a_document_that_is_skipped_is_skipped_for_all():
    gold = chapters(GOLD, GOLD, GOLD)
    result = scant.evaluate(gold, gold[:2], chapters(GOLD, GOLD, [1]), skip_missing=True)
    assert [one.mean["f1"] for one in result.systems.values()] == [1, 1]
    with pytest.warns(scant.ScantWarning, match="few: 1 gold document with no prediction"):
        assert scant.evaluate(gold, {"few": gold[:2], "all": gold}).leads[0].lead == pytest.approx(-1 / 3)


def test_several_predictions_in_every_form(tmp_path, cli, cli_json):
    for name, cut in ("gold", 9), ("a/run", 9), ("b/run", 8):
        write_segments(tmp_path / name, 20, (0, cut), (cut + 1, 19))
    call = "evaluate", tmp_path / "gold", tmp_path / "a/run", tmp_path / "b/run"
    result = cli_json(*call)
    assert {name: one["mean"]["f1"] for name, one in result["systems"].items()} == {"a/run": 1, "b/run": 0}
    assert [(one["lead"], one["interval"], one["clear"]) for one in result["leads"]] == [(1, None, False)]
    frame = pandas.read_csv(io.StringIO(cli(*call, "--format", "csv").stdout))
    assert frame[frame.over.notna()].value.tolist() == [1]
    assert "window_diff" in cli(*call, "--all").stdout and "window_diff" not in cli(*call).stdout
    assert "--baselines" in cli(*call[:2], code=2).stderr


def test_the_predicted_annotator_is_taken_where_there_is_one():
    found = scant.load_model("segmenter").predict("sample:test")
    result = scant.evaluate("sample:test", found, "sample:test", predicted_annotator="second")
    assert list(result.systems) == ["segmenter", "sample@1.0.0:test"]
    assert result.systems["sample@1.0.0:test"].layers["vdl"]["token_f1"] < 1
    with pytest.raises(scant.UsageError, match="no annotator 'third'"):
        scant.evaluate("sample:test", found, "sample:test", predicted_annotator="third")


@pytest.mark.parametrize("model", ["segmenter", "vdl"])
def test_the_stored_predictions_are_the_shipped_models(model):
    found = scant.load_model(model).predict("sample:test")
    result = scant.evaluate("sample:test", {"mine": found}, baselines=True, window=2)
    ours, stored = (result.systems[name].every_layer for name in ("mine", f"{model} (shipped)"))
    assert [one.mean for one in ours.values()] == [one.mean for one in stored.values()]
    assert len(result.systems) > 4 and {tuple(one.every_layer) for one in result.systems.values()} == {
        tuple(ours)
    }


def test_baselines_are_refused_on_other_texts_and_noted_on_a_part(tmp_path, cli):
    assert "has other texts" in cli("evaluate", "sample", "--baselines", code=1).stderr
    story = scant.read("sample:test")["side-b"]
    scant.export(scant.Document("renamed", story.text, story.annotation), tmp_path / "gold", format="brat")
    assert "only 1 of that split's 2 texts" in cli("evaluate", tmp_path / "gold", "--baselines").stdout


def test_the_stored_predictions_hold_no_words():
    for path in FOLDER.iterdir():
        for system in json.loads(path.read_bytes())["systems"]:
            assert all(re.fullmatch(r"[0-9 ]*", one or "") for one in system["offsets"])


def test_the_baselines_on_classics_score_as_their_experiments_did(shared_data):
    scant.fetch("classics@1.0.0", shared_data / "novels")
    systems = scant.evaluate("classics@1.0.0:test", baselines=True, window=3).systems
    gold = scant.read("classics@1.0.0:test")
    found = scant.evaluate(gold, scant.load_model("segmenter").predict(gold), window=3)
    assert systems["segmenter (shipped)"].mean == found.mean, "run tools/baseline_predictions.py"
    for path in (ROOT / "benchmarks" / "results" / "scenes").glob("*.json"):
        *_, row = (one for one in json.loads(path.read_bytes())["results"] if one["scored_on"] == "test")
        scores = systems[f"{path.stem} (baseline)"].mean
        expected = [row["mean"]["f1_within"], row["mean"]["pk"]]
        assert [scores["f1"], scores["pk"]] == pytest.approx(expected), path.stem
        assert scores["stss_f1"] == (None if path.stem == "ltuhh" else pytest.approx(row["mean"]["stss_f1"]))
    assert round(systems["vdl (shipped)"].layers["vdl"]["span_f1"], 2) == 0.5


def test_the_newest_classics_has_baselines_of_its_own(shared_data):
    scant.fetch("classics", [shared_data / "novels", shared_data / "more-novels"])
    chapters = list(scant.read("classics:test"))[::10]
    systems = scant.evaluate(chapters, baselines=True).systems
    found = scant.evaluate(chapters, scant.load_model("segmenter").predict(chapters))
    assert systems["segmenter (shipped)"].mean == found.mean, "run tools/baseline_predictions.py"
    assert "crf (baseline)" in systems and "bert (baseline)" not in systems
