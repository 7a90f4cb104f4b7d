import io

import pandas
import pytest
from hypothesis import given
from sklearn.metrics import balanced_accuracy_score, f1_score
from stories import write_pair, write_segments
from test_agree import CUTS, document

import scant


@pytest.fixture
def sides(tmp_path):
    gold = write_segments(tmp_path / "gold", 20, (0, 3), (4, 13), (14, 19))
    return gold, write_segments(tmp_path / "predicted", 20, (0, 3), (4, 15), (16, 17), (18, 19))


def test_a_worked_example(sides, cli_json):
    exact = cli_json("evaluate", *sides)
    assert [exact["mean"][name] for name in ("precision", "recall", "f1", "stss_f1")] == [
        1 / 3,
        0.5,
        0.4,
        0.4,
    ]
    assert exact["floor"]["f1"] == 0  # it cuts at 6 and 13
    for window in ("2", "34%"):  # gold's median SDS has 6 sentences
        lenient = cli_json("evaluate", *sides, "--window", window)
        assert (lenient["documents"][0]["f1"], lenient["mean"]["stss_f1"], lenient["floor"]["f1"]) == (
            0.8,
            0.4,
            1,
        )
        assert lenient["signature"].startswith(f"window:{window}|")


@given(CUTS.filter(bool), CUTS)
def test_scores_follow_the_exported_labels(first, second):
    gold, predicted = (scant.read(document(cuts)).sentences() for cuts in (first, second))
    scores = scant.evaluate(document(first), document(second)).mean
    assert scores["f1"] == pytest.approx(f1_score(gold.opens[1:], predicted.opens[1:]))
    assert scores["f1_class_1"] == pytest.approx(f1_score(gold.boundary, predicted.boundary))
    assert scores["balanced_accuracy"] == pytest.approx(
        balanced_accuracy_score(gold.boundary, predicted.boundary)
    )


def test_the_shared_tasks_published_score(shared_data, cli_json):
    folder = shared_data / "stss"
    scores = cli_json("evaluate", folder / "gold-2021", folder / "submission-2021")["mean"]
    assert (scores["stss_precision"], scores["stss_recall"]) == (10 / 121, 10 / 219)
    assert round(scores["stss_f1"], 4) == 0.0588


def test_leaving_out_a_prediction_never_helps(sides, cli, cli_json):
    write_segments(sides[0], 20, (0, 9), (10, 19), name="hard")
    write_segments(sides[1], 21, (0, 19), name="extra")
    result = cli_json("evaluate", *sides)
    assert (result["mean"]["f1"], result["documents"][1]["pk"], result["missing"]) == (0.2, 1, ["hard"])
    assert "No gold, so left out: extra" in result["notes"]
    assert "no prediction" in cli("evaluate", *sides).stderr
    skipping = cli_json("evaluate", *sides, "--skip-missing")
    assert (skipping["mean"]["f1"], "|skipped:1|" in skipping["signature"]) == (0.4, True)


def test_training_texts_are_refused():
    gold = document([5])
    origin = {"origin": "mine", "prediction": "0123abcd", "seen_in_training": True}
    predicted = gold.with_annotation(scant.Annotation.of(one.with_attributes(**origin) for one in gold.spans))
    with pytest.raises(scant.ScantError, match="trained on ch1"):
        scant.evaluate(gold, predicted)
    assert "seen-in-training:1" in scant.evaluate(gold, predicted, allow_training=True).signature


def test_golds_sentences_serve_both_sides(sides, tmp_path):
    text = scant.read(sides[0])["ch1"].text
    whole = f'[{{"begin": 0, "end": {len(text) - 1}, "type": "Scene"}}]'
    (tmp_path / "ch1.json").write_text(
        f'{{"text": "{text.strip()}\\n", "scenes": {whole}, "sentences": {whole}}}'
    )
    result = scant.evaluate(sides[0], tmp_path / "ch1.json")
    assert (result.mean["recall"], result.mean["accuracy"]) == (0, 0.8)


def test_undefined_scores_have_reasons(tmp_path, cli_json):
    write_segments(tmp_path, 9, (0, 8), name="one-scene")
    write_segments(tmp_path, 2, (0, 0), (1, 1), name="short")
    write_pair(tmp_path, name="void", text="")
    one_scene, short, void = cli_json("evaluate", tmp_path, tmp_path)["documents"]
    assert (one_scene["f1"], one_scene["pk"], one_scene["reason"]) == (
        None,
        0,
        "neither side divides the text",
    )
    assert (short["f1"], short["pk"], "three sentences" in short["reason"]) == (1, None, True)
    assert set(void.values()) == {"void", None, "the text is empty"}


def test_csv_is_one_table(sides, cli):
    frame = pandas.read_csv(io.StringIO(cli("evaluate", *sides, "--format", "csv").stdout))
    assert frame[frame.document.isna()].set_index("system").f1.to_dict() == {
        "predicted": 0.4,
        "even spacing": 0,
    }


def test_each_side_is_one_annotator(sides, tmp_path, cli, cli_json):
    assert "--annotator" in cli("evaluate", tmp_path, sides[1], code=2).stderr
    assert "--predicted-annotator" in cli("evaluate", sides[0], tmp_path, code=2).stderr
    chosen = ["--annotator", "gold", "--predicted-annotator", "predicted"]
    assert cli_json("evaluate", tmp_path, tmp_path, *chosen) == cli_json("evaluate", *sides)
    assert (
        "texts-differ" in cli("evaluate", sides[0], write_segments(tmp_path / "c", 21, (0, 9)), code=1).stderr
    )


def test_gold_that_was_skipped_for_errors_shows_in_the_signature(tmp_path, cli_json):
    for side in "gold", "predicted":
        write_segments(tmp_path / side, 9, (0, 4), (5, 8))
    (tmp_path / "gold" / "lone.ann").touch()
    result = cli_json("evaluate", tmp_path / "gold", tmp_path / "predicted", "--skip-invalid")
    assert "|invalid:1|" in result["signature"]
