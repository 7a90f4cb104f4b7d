import io
import json
from itertools import pairwise

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import balanced_accuracy_score, f1_score
from stories import write_pair, write_segments
from test_agree import CUTS, TEXT, document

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
    one_scene, short, void = cli_json("evaluate", tmp_path, tmp_path, "--keep-unmarked")["documents"]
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


SEGMENTS = st.dictionaries(st.integers(1, 12), st.sampled_from(["Scene", "Nonscene"]), min_size=1)


@given(SEGMENTS, SEGMENTS)
def test_the_shared_tasks_macro_average_is_over_the_first_three_kinds(tmp_path_factory, first, second):
    folder, numbers, labels = tmp_path_factory.mktemp("stss"), {}, {}
    for name, types in ("predicted", second), ("gold", first):
        begins, types = [0, *sorted(types)], {0: "Scene", **types}
        scenes = [
            {"begin": begin, "end": end, "type": types[begin]}
            for begin, end in zip(begins, [*begins[1:], 14], strict=True)
        ]
        (folder / f"{name}.json").write_text(json.dumps({"text": "x" * 14, "scenes": scenes}))
        labels[name] = [0] * 14
        for before, begin in pairwise(begins):
            labels[name][begin] = numbers.setdefault((types[before], types[begin]), len(numbers) + 1)
    result = scant.evaluate(folder / "gold.json", folder / "predicted.json")
    sides = labels["gold"], labels["predicted"]
    assert [result.mean["stss_f1"], result.mean["stss_macro_f1"]] == pytest.approx(
        [
            f1_score(*sides, labels=[1, 2, 3, 4], average="micro"),
            f1_score(*sides, labels=[1, 2, 3], average="macro", zero_division=0),
        ]
    )
    assert "STSS micro F1" in repr(result) and "STSS macro F1" in repr(result)


def test_gold_that_is_not_started_is_left_out_and_named(sides, cli, cli_json):
    expected = cli_json("evaluate", *sides)["mean"]
    write_segments(sides[0], 21, name="later")
    write_segments(sides[0], 22, name="unpredicted")
    write_segments(sides[1], 21, (0, 9), (10, 20), name="later")
    result = cli_json("evaluate", *sides)
    assert (result["mean"], result["left_out"], result["missing"]) == (expected, ["later", "unpredicted"], [])
    assert "nothing is marked in gold: later, unpredicted" in cli("evaluate", *sides).stdout
    kept = cli_json("evaluate", *sides, "--keep-unmarked", "--skip-missing")
    assert (kept["mean"]["f1"], "unmarked:kept" in kept["signature"]) == (0.2, True)
    with pytest.raises(scant.ScantError, match="--keep-unmarked"):
        scant.evaluate(scant.Document("ch1", TEXT), document([5]))


def test_an_empty_prediction_scores_badly(sides, tmp_path):
    assert scant.evaluate(document([5]), scant.Document("ch1", TEXT)).mean["f1"] == 0
    write_segments(sides[0], 21, (0, 9), (10, 20), name="hard")
    write_segments(sides[1], 21, name="hard")
    result = scant.evaluate(*sides)
    assert result.mean["f1"] == 0.2 and "read as all non-scene: hard" in repr(result)


def test_an_outline_finds_its_gold_by_the_text():
    gold = scant.read("sample")["side-b"]
    result = scant.evaluate(gold, scant.segment(gold.text).document)
    assert [one.id for one in result.documents] == ["side-b"]
    assert "Paired by text, since the ids differ: side-b = text" in repr(result)


def test_the_short_form_leads_and_all_has_the_rest(sides, cli):
    short, full = (cli("evaluate", *sides, *more).stdout for more in ([], ["--all"]))
    assert len(short.splitlines()) <= 12 and short == repr(scant.evaluate(*sides))
    assert "WindowDiff" in full and "Table 6.2" in full and "WindowDiff" not in short


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """A release whose test split also has a story with nothing marked, and one with an ST alone."""
    stories = list(scant.read("sample"))[:5]
    moved = stories[3].annotation.select("SDS")[1]
    stories[2] = stories[2].with_annotation(scant.Annotation())
    stories[3] = stories[3].with_annotation(scant.Annotation.of([scant.Span("T1", "ST", moved.fragments)]))
    splits = {one.id: "train" if one is stories[4] else "test" for one in stories}
    out = tmp_path_factory.mktemp("release") / "awkward"
    scant.release(stories, out, name="awkward", version="1.0.0", splits=splits, keep_unmarked=True)
    return out


@pytest.mark.parametrize("name", ["segmenter", "even"])
def test_an_experiment_gives_every_score_on_scenes_that_evaluate_does(awkward, tmp_path, name):
    if name != "segmenter":
        scant.train(name, awkward, name := tmp_path / name)
    gold = scant.read(f"{awkward}:test")
    found = scant.load_model(name).predict(gold)
    results = scant.experiment("scenes", awkward, protocol="split", saved=[name])
    row, scores = results.rows[-1], scant.evaluate(gold, found).mean
    assert {key: row.mean[key] for key in scores} == pytest.approx(scores)
    assert row.mean["f1_within"] == pytest.approx(scant.evaluate(gold, found, window=3).mean["f1"])
    assert results.left_out == [gold.ids[2]] and gold.ids[2] in repr(results)


def test_an_experiment_gives_every_score_on_vdl_that_evaluate_does(awkward):
    gold = scant.read(f"{awkward}:test")
    scores = scant.evaluate(gold, scant.load_model("vdl").predict(gold)).layers["vdl"].mean
    row = scant.experiment("vdl-token", awkward, protocol="split", saved="vdl").rows[-1]
    shared = {key: row.mean[key] for key in scores if key in row.mean}
    assert len(shared) == 12 and shared == pytest.approx({key: scores[key] for key in shared})
    assert row.mean["token_f1_class_I"] == pytest.approx(scores["token_f1"])
