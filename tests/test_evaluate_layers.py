import io
from dataclasses import replace

import pandas
import pytest
import seqeval.metrics
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import balanced_accuracy_score, f1_score, precision_recall_fscore_support
from stories import GULL, KETTLE, KITCHEN, PIER, TEXT, WALK, link, span, write_pair
from test_agree import FAULTS

import scant
from scant.schema import ENTITY_TYPES

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:sklearn")

SCENES = (KITCHEN, PIER, KETTLE, GULL)
SMOKE, ORLA = span("T8", "VDL", "smelled of smoke"), span("T9", "Character", "Orla")
RETRIEVAL = ("precision", "recall", "f1")
STORY = "Red hens ran far. Old dogs slept on, and on. Rain fell. Two men sang all day.\n"


def marked(extents):
    """Spans that may overlap, end inside a word, or cross a sentence's end."""
    spans = [
        scant.Span(f"T{number}", kind, ((start, min(start + length, len(STORY) - 1)),))
        for number, (start, length, kind) in enumerate(extents, 1)
    ]
    return scant.Document("story", STORY, scant.Annotation.of(one for one in spans if one.quote(STORY)))


def annotations(*types):
    extent = st.tuples(st.integers(0, len(STORY) // 4 - 1).map(lambda n: 4 * n), st.sampled_from([3, 8, 20]))
    spans = st.lists(st.tuples(extent, st.sampled_from(types)), min_size=1, max_size=6, unique=True)
    return spans.map(lambda found: marked((*where, kind) for where, kind in found))


def tags(document, column):
    return [list(rows[column]) for _, rows in scant.read(document).tokens().groupby("sentence")]


def flat(sentences):
    return [tag[2:] for sentence in sentences for tag in sentence]


def by_seqeval(sides):
    names = (f"{name}_score" for name in RETRIEVAL)
    return [getattr(seqeval.metrics, name)(*sides, zero_division=0) for name in names]


@given(annotations("VDL"), annotations("VDL"))
def test_vdl_scores_are_seqevals_and_scikit_learns(gold, predicted):
    scores = scant.evaluate(gold, predicted).layers["vdl"]
    sides = [tags(side, "vdl") for side in (gold, predicted)]
    assert [scores[f"span_{name}"] for name in RETRIEVAL] == pytest.approx(by_seqeval(sides))
    tokens = list(map(flat, sides))
    expected = precision_recall_fscore_support(*tokens, pos_label="VDL", average="binary")[:3]
    assert [scores[f"token_{name}"] for name in RETRIEVAL] == pytest.approx(expected)
    assert scores["token_f1_weighted"] == pytest.approx(f1_score(*tokens, average="weighted"))
    classes = [scant.read(side).sentences().vdl.tolist() for side in (gold, predicted)]
    assert scores["sentence_balanced_accuracy"] == pytest.approx(balanced_accuracy_score(*classes))
    assert scores["sentence_f1_macro"] == pytest.approx(f1_score(*classes, average="macro"))


@given(annotations(*ENTITY_TYPES), annotations(*ENTITY_TYPES))
def test_entity_scores_are_seqevals_and_scikit_learns(gold, predicted):
    scores = scant.evaluate(gold, predicted).layers["entities"]
    sides = [tags(side, "entity") for side in (gold, predicted)]
    assert [scores[f"span_{name}"] for name in RETRIEVAL] == pytest.approx(by_seqeval(sides))
    tokens = list(map(flat, sides))
    assert scores["token_f1"] == pytest.approx(f1_score(*tokens, labels=ENTITY_TYPES, average="micro"))
    report = seqeval.metrics.classification_report(*sides, output_dict=True, zero_division=0)
    for kind in report.keys() & set(ENTITY_TYPES):
        by_token = f1_score(*tokens, labels=[kind], average="micro")
        found = [scores[f"{unit}_f1_{kind.lower()}"] for unit in ("span", "token")]
        assert found == pytest.approx([report[kind]["f1-score"], by_token])


def layers(folder, gold, predicted, **options):
    sides = write_pair(folder / "gold", *gold), write_pair(folder / "predicted", *predicted)
    return scant.evaluate(*sides, **options).layers


def test_gold_against_itself_is_perfect_on_every_layer(cli, cli_json):
    result = cli_json("evaluate", "sample", "sample")
    assert list(result["layers"]) == ["vdl", "entities", "cast", "links", "same_scene"]
    assert {one[key] for one in result["layers"].values() for key in one["intervals"]} == {1}
    frame = pandas.read_csv(io.StringIO(cli("evaluate", "sample", "sample", "--format", "csv").stdout))
    assert frame[frame.system == "predicted"].vdl_token_f1.tolist() == [1] * 13


def test_a_prediction_of_vdl_alone_has_no_scores_on_segments(tmp_path, cli, cli_json):
    sides = write_pair(tmp_path / "a", *SCENES, SMOKE, ORLA), write_pair(tmp_path / "b", SMOKE)
    result = cli_json("evaluate", *sides)
    assert (result["mean"]["f1"], result["floor"]["f1"], list(result["layers"])) == (None, None, ["vdl"])
    assert result["layers"]["vdl"]["token_f1"] == result["layers"]["vdl"]["span_f1"] == 1
    for form in [], ["--all"], ["--format", "csv"]:
        assert "0.000" not in cli("evaluate", *sides, *form).stdout
    assert "no layer in common" in cli("evaluate", write_pair(tmp_path / "c", ORLA), sides[1], code=1).stderr


@pytest.mark.parametrize(("model", "scored"), [("segmenter", ["segments"]), ("vdl", ["vdl"])])
def test_layers_that_a_model_only_kept_are_not_scored(tmp_path, model, scored):
    gold = scant.read("sample:test")
    predicted = scant.load_model(model).predict(gold)
    scant.export(predicted, tmp_path / "saved", format="brat")
    for source in predicted, tmp_path / "saved":
        result = scant.evaluate(gold, source)
        assert list(result.every_layer) == scored and "only kept gold's own" in repr(result)


def with_origin(document, kind, **more):
    origin = {"origin": f"of-{kind}", "prediction": "0123abcd", **more}
    spans = [one.with_attributes(**origin) if one.type == kind else one for one in document.spans]
    return document.with_annotation(scant.Annotation.of(spans))


def test_origins_that_came_with_gold_neither_score_nor_refuse_a_layer(tmp_path):
    story = scant.read(write_pair(tmp_path, *SCENES, SMOKE))["ch1"]
    gold = with_origin(story, "SDS", seen_in_training=True)
    result = scant.evaluate(gold, with_origin(gold, "VDL"))
    assert (
        list(result.every_layer) == ["vdl"] and "train" not in repr(result) and "flatters" not in repr(result)
    )
    with pytest.raises(scant.ScantError, match="trained on ch1"):
        scant.evaluate(story, with_origin(story, "VDL", seen_in_training=True))
    found_nothing = story.with_annotation(story.annotation.with_layer("vdl", scant.Annotation()))
    result = scant.evaluate(story, found_nothing)
    assert (list(result.every_layer), result.layers["vdl"]["token_f1"]) == (["vdl"], 0)


def test_gold_without_a_layer_is_left_out_but_a_prediction_without_it_is_empty(tmp_path):
    for name, gold, predicted in ("ch2", [], [SMOKE]), ("ch3", [SMOKE], []):
        write_pair(tmp_path / "gold", *SCENES, *gold, name=name)
        write_pair(tmp_path / "predicted", *SCENES, *predicted, name=name)
    scores = layers(tmp_path, [SMOKE], [SMOKE])["vdl"]
    assert (scores["span_precision"], scores["span_recall"], scores.left_out) == (1, 0.5, ["ch2"])


def test_classes_of_sentences_get_no_scores_by_token(tmp_path):
    gold = scant.read(write_pair(tmp_path, SMOKE))["ch1"]
    stand_ins = scant.Annotation.of(one.with_attributes(extent="sentence") for one in gold.spans)
    result = scant.evaluate(gold, gold.with_annotation(stand_ins))
    scores = result.layers["vdl"]
    assert (scores["sentence_accuracy"], scores["token_f1"], scores["span_f1"]) == (1, None, None)
    assert "by token" not in repr(result)
    assert scant.agree(gold, gold.with_annotation(stand_ins)).layers["vdl"].mean["iou"] is None


def test_a_model_of_whole_sentences_gets_no_scores_by_token():
    model = scant.train("vdl-sentence", "sample", settings={"representation": "tfidf", "penalty": 3})
    scores = scant.evaluate("sample:test", model.predict("sample:test")).layers["vdl"]
    assert scores["token_f1"] is None and scores["sentence_accuracy"] > 0


def test_a_link_whose_scene_was_missed_is_an_error(tmp_path):
    links = [link("R1", "analepsis", "T1", "T3"), link("R2", "sequence", "T3", "T4")]
    gold = [*SCENES, *links, link("R3", "same_scene", "T4", "T5")]
    scores = layers(tmp_path, gold, [KITCHEN, WALK, PIER, links[0]])
    assert [scores["links"][key] for key in (*RETRIEVAL, "comparable_f1")] == [1, 0.5, 2 / 3, 1]
    assert "same_scene" not in scores


def test_a_cast_is_of_golds_scenes_and_knows_a_character_by_any_name():
    def named(number, quote, start=0, **attributes):
        start = TEXT.index(quote, start)
        return scant.Span(f"C{number}", "Character", ((start, start + len(quote)),), attributes)

    cut = TEXT.index("Fenwick")
    scenes = [scant.Span("T1", "SDS", ((0, cut - 1),)), scant.Span("T2", "SDS", ((cut, len(TEXT) - 1),))]
    gold = [*scenes, named(1, "Orla"), named(2, "Fenwick"), named(3, "gull")]
    predicted = [
        *(named(number, quote, name="Orla Byrne") for number, quote in enumerate(["Orla", "she"])),
        named(2, "He", name="FENWICK"),
        named(3, "kettle"),
        named(4, "nets"),
    ]
    sides = [scant.Document("ch1", TEXT, scant.Annotation.of(spans)) for spans in (gold, predicted)]
    scores = scant.evaluate(*sides).layers["cast"]
    assert (scores["precision"], scores["recall"]) == (2 / 4, 2 / 3)
    unsegmented = replace(sides[0], annotation=scant.Annotation.of(gold[2:]))
    assert list(scant.evaluate(unsegmented, sides[1]).layers) == ["entities"]


@pytest.mark.parametrize(
    ("gold", "predicted", "f1"),
    [("Orla", "Maud", 0), ("Orla", "Orla Byrne", 1), ("Orla Byrne", "Orla", 1), ("Orla Byrne", None, 2 / 3)],
)
def test_a_mention_in_common_does_not_make_two_people_one(gold, predicted, f1):
    def side(name):
        said = {"name": name} if name else {}
        mentions = [scant.Span(f"C{at}", "Character", ((at, end),), said) for at, end in [(0, 3), (15, 19)]]
        spans = [scant.Span("T1", "SDS", ((0, 24),)), *mentions[: 1 if name == "Maud" else 2]]
        return scant.Document("ch1", "She woke late. Orla rose.", scant.Annotation.of(spans))

    assert scant.evaluate(side(gold), side(predicted)).layers["cast"]["f1"] == f1


def test_every_type_of_another_scheme_is_scored(cli, cli_json):
    folder = FAULTS / "agree-ignores-types" / "p"
    call = "evaluate", folder / "ana", folder / "ben", "--schema", "none"
    scores = cli_json(*call)["layers"]["entities"]
    assert [scores[f"span_f1{key}"] for key in ("", "_type_LOC", "_type_PER")] == [2 / 7, 1, 0]
    assert "LOC, ORG, PER" in cli(*call).stdout


def test_processes_do_not_change_the_result(cli_json):
    call = "evaluate", "sample", "sample", "--predicted-annotator", "second", "--jobs"
    assert cli_json(*call, "2") == cli_json(*call, "1")
