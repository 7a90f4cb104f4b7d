"""A document has one truth for its labels, and one layout, whatever is done with it."""

import json
import pickle
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stories import GULL, KETTLE, KITCHEN, PIER, TEXT, WALK, link, span, write_pair

import scant
from scant import Annotation, Document, Relation, Span

ORLA = span("T6", "Character", "Orla")
EXTRAS = [
    "A1\tRole T6 main",
    "#1\tAnnotatorNotes T1\tconfidence 0.82, predicted by segmenter (5d41402a); I moved its end",
    "#2\tAnnotatorNotes T3\tunsure",
    "N1\tReference T6 Cast:7\tOrla Venn",
    "E1\tCharacter:T6 Place:T3",
    "#3\tAnnotatorNotes E1\tshe thinks of it",
    "*\tsame_scene T1 T4",
    link("R1", "sequence", "T1", "T3"),
]


@pytest.fixture
def story():
    return scant.load_corpus("sample")["side-b"]


@pytest.fixture
def noted(tmp_path):
    return scant.read(write_pair(tmp_path / "noted", KITCHEN, WALK, PIER, KETTLE, GULL, ORLA, *EXTRAS))["ch1"]


def through_brat(document, folder):
    scant.export(document, folder, format="brat", force=True)
    return scant.read(folder)[document.id]


@pytest.mark.parametrize(
    "cut",
    [
        lambda one, spans: one.with_annotation(Annotation.of(spans)),
        lambda one, spans: replace(one, annotation=Annotation.of(spans)),
        lambda one, spans: replace(one, annotation=replace(one.annotation, spans=spans)),
    ],
)
def test_an_edit_shows_everywhere(story, cut, tmp_path):
    edited = cut(story, story.annotation.select("SDS")[:1])
    assert len(through_brat(edited, tmp_path).spans) == 1
    assert scant.evaluate(story, edited).mean["f1"] < 0.5
    assert len(scant.read(edited).scenes()) == 1
    assert scant.stats(edited).totals["first"]["sds"] == 1
    assert scant.read(edited).sentences().boundary.sum() == 2


def test_another_text_gets_its_own_layout(story):
    changed = replace(story, content="One. Two.", annotation=Annotation())
    assert scant.read(changed).sentences().text.tolist() == ["One.", "Two."]
    assert changed.standoff == ""


@pytest.mark.parametrize(
    ("spans", "relations", "code"),
    [
        ([Span("T1", "SDS", ((0, 999),))], [], "bad-offsets"),
        ([Span("T1", "SDS", ((-1, 9),))], [], "bad-offsets"),
        ([Span("T1", "SDS", ((9, 4),))], [], "bad-offsets"),
        ([Span("T1", "VDL", ((9, 12), (0, 10)))], [], "bad-offsets"),
        ([Span("T1", "VDL", ((4, 5),))], [], "bad-offsets"),
        ([Span("T1", "VDL", ((0, 4.5),))], [], "bad-offsets"),
        ([Span("T1", "VDL", ((0, 4),)), Span("T1", "VDL", ((5, 8),))], [], "duplicate-id"),
        ([Span("T1", "SDS", ((0, 27),))], [Relation("R1", "sequence", "T1", "T9")], "dangling-reference"),
        ([Span("T1", "a place", ((0, 4),))], [], "malformed-record"),
        ([Span("T1", "VDL", ((0, 4),), {"name": "two\nlines"})], [], "malformed-record"),
    ],
)
@pytest.mark.parametrize("schema", ["sceneml", "none"])
def test_a_hand_made_annotation_is_checked(spans, relations, code, schema, tmp_path):
    document = Document("made", TEXT[:33], Annotation.of(spans, relations))
    assert [problem.code for problem in scant.validate(document, schema=schema).problems] == [code]
    for source in document, scant.Corpus.of([document]):
        with pytest.raises(scant.InvalidDataError):
            scant.export(source, tmp_path / "out", format="brat", schema=schema)
    assert not (tmp_path / "out").exists()


def test_ids_that_brat_cannot_read_are_replaced(tmp_path):
    spans = [Span("the pier", "SDS", ((91, 142),)), Span("R1", "SDS", ((0, 57),))]
    document = Document("made", TEXT, Annotation.of(spans, [Relation("", "sequence", "R1", "the pier")]))
    assert through_brat(document, tmp_path).links == document.links


@pytest.mark.parametrize("kind", ["brat", "sceneml", "document", "corpus", "release"])
def test_types_are_mapped_in_every_source(kind, tmp_path):
    folder = write_pair(tmp_path / "brat", KITCHEN, WALK.replace("ST", "Transition"), PIER)
    scant.export(folder, tmp_path / "sceneml", format="sceneml")
    scant.release(folder, tmp_path / "release", name="tales", version="1.0.0")
    source = {"document": scant.read(folder)["ch1"], "corpus": scant.read(folder)}.get(kind, tmp_path / kind)
    mapped = scant.read(source, map={"ST": "SDS"})
    assert set(mapped.sentences().segment_type) == {"SDS", "non-scene"}
    assert mapped["ch1"].standoff.count("\tSDS ") == 3


def test_a_second_map_follows_the_first(tmp_path):
    folder = write_pair(tmp_path, KITCHEN.replace("SDS", "Scene"), WALK)
    once = scant.read(folder, map={"Scene": "ST"})
    assert scant.validate(once).errors == 0
    assert [one.type for one in scant.read(once, map={"ST": "SDS"})["ch1"].spans] == ["SDS", "SDS"]


def test_another_schemes_types_keep_their_names(cli, tmp_path):
    kinds = {"LOC": "stove", "Location": "harbour", "TIME": "dawn", "char": "Orla"}
    write_pair(tmp_path, *(span(f"T{n}", *pair) for n, pair in enumerate(kinds.items(), 1)))
    tags = cli("export", tmp_path, "--format", "iob", "--schema", "none", "--types", "LOC,TIME").stdout
    assert {"stove\tB-LOC", "dawn\tB-TIME", "harbour\tO"} <= set(tags.splitlines())
    line = cli("export", tmp_path, "--format", "jsonl", "--schema", "none").stdout
    assert {one["type"] for one in json.loads(line)["spans"]} == set(kinds)
    scant.release(tmp_path, tmp_path / "r", name="tales", version="1.0.0", schema="none")
    assert {one.type for one in scant.read(tmp_path / "r")["ch1"].spans} == set(kinds)


def test_a_sentence_has_one_number(story):
    book = (
        "Title: Side B\n\n*** START OF THE PROJECT GUTENBERG EBOOK SIDE B ***\n\nCHAPTER I\nThe Door\n"
        f"{story.text}\n*** END OF THE PROJECT GUTENBERG EBOOK SIDE B ***\n\nA licence follows.\n"
    )
    number_at = {row.start: row.sentence for row in scant.read(Document("b", book)).sentences().itertuples()}
    found = scant.find_vdl(book)
    for numbered in scant.segment(book).passages, found.sentences:
        assert [one.sentence for one in numbered] == [number_at[one.start] for one in numbered]
    assert "GUTENBERG" not in "".join(one.text for one in found.sentences)
    starts = list(number_at)
    assert all(starts[one.sentence] <= one.start < starts[one.sentence + 1] for one in found.spans)


def test_each_model_keeps_the_other_layers(story):
    [tagged] = scant.load_model("vdl").predict(story)
    assert (tagged.scenes, tagged.links) == (story.scenes, story.links)
    assert tagged.annotation.select("VDL") != story.annotation.select("VDL")
    both = scant.segment(tagged).document
    kept = "VDL", "Character", "Time", "Location"
    assert both.annotation.select(*kept) == tagged.annotation.select(*kept)
    assert {one.attributes["origin"] for one in both.annotation.select("SDS", "VDL")} == {"segmenter", "vdl"}
    assert not scant.validate(both).problems


def test_the_commands_add_their_layers_to_one_pair(cli, story, tmp_path):
    (tmp_path / "b.txt").write_bytes(story.text.encode())
    cli("segment", tmp_path / "b.txt", "-o", tmp_path / "one")
    cli("vdl", tmp_path / "one", "-o", tmp_path / "two")
    assert scant.read(tmp_path / "two")["b"].layers == {"segments", "vdl"}
    assert (tmp_path / "two/b.ann").read_text("utf-8").startswith((tmp_path / "one/b.ann").read_text("utf-8"))


def test_finding_nothing_differs_from_not_looking(cli, tmp_path):
    unseen = Document("unseen", "He thought so. She agreed.", Annotation.of([Span("T1", "SDS", ((0, 26),))]))
    empty = replace(scant.find_vdl(unseen).document, id="empty")
    assert not empty.annotation.select("VDL")
    scant.export([unseen, empty], tmp_path / "brat", format="brat")
    splits = {"unseen": "train", "empty": "train"}
    scant.release(tmp_path / "brat", tmp_path / "release", name="tales", version="1.0.0", splits=splits)
    for source in [unseen, empty], tmp_path / "brat", tmp_path / "release":
        corpus = scant.read(source)
        assert corpus.sentences().groupby("document").vdl.count().to_dict() == {"empty": 2, "unseen": 0}
        assert corpus["empty"].layers == {"segments", "vdl"}
    result = cli("export", tmp_path / "brat", "--format", "iob")
    assert result.stdout.count("-DOCSTART-") == 1 and "without a VDL layer: unseen" in result.stderr


def test_two_texts_are_two_documents():
    documents = [scant.segment(text).document for text in ("Orla lit the stove.", "A gull stole the bait.")]
    assert len(scant.read(documents).ids) == 2
    with pytest.raises(scant.UsageError, match="two documents are called"):
        scant.read([documents[0], documents[0]])


def test_notes_of_origin_are_attributes(noted):
    assert noted.spans[0].attributes == {"confidence": 0.82, "origin": "segmenter", "prediction": "5d41402a"}
    assert noted.annotation.select("Character")[0].attributes == {"Role": "main"}
    with pytest.raises(TypeError):
        noted.spans[0].attributes["confidence"] = 1
    assert pickle.loads(pickle.dumps(noted)) == noted


def test_an_edit_keeps_every_line_that_is_still_true(noted):
    first, *others = noted.spans
    spans = [replace(first.with_attributes(confidence=0.5, grade=3), fragments=((0, 27),)), *others]
    edited = noted.with_annotation(
        Annotation.of((one for one in spans if one.id != "T3"), noted.annotation.relations)
    )
    assert edited.standoff.splitlines() == [
        "T1\tSDS 0 27\tOrla lit the stove at dawn.",
        *(WALK, KETTLE, GULL, ORLA, EXTRAS[0]),
        "#1\tAnnotatorNotes T1\tconfidence 0.50, predicted by segmenter (5d41402a); I moved its end",
        *(EXTRAS[3], EXTRAS[6]),
        "A2\tgrade T1 3",
    ]
    assert edited.with_annotation(noted.annotation).standoff == noted.standoff


def test_a_note_does_not_pass_to_another_span_of_the_same_id(noted):
    other = noted.with_annotation(Annotation.of([Span("T3", "SDS", ((0, 27),))]))
    assert other.standoff == "T3\tSDS 0 27\tOrla lit the stove at dawn.\n"


ATTRIBUTES = st.fixed_dictionaries(
    {},
    optional={
        "confidence": st.floats(0, 1),
        "grade": st.integers(1, 3),
        "name": st.sampled_from(["Orla Venn", "7", "confidence 0.50"]),
        "origin": st.sampled_from(["segmenter", "a large model"]),
        "prediction": st.sampled_from(["5d41402a", "0123abcd"]),
        "seen_in_training": st.just(True),
    },
)


@given(st.lists(st.none() | ATTRIBUTES, min_size=6, max_size=6), st.sets(st.sampled_from(["vdl", "links"])))
def test_any_edit_survives_brat_and_a_release(tmp_path_factory, attributes, layers):
    folder = tmp_path_factory.mktemp("edit")
    before = scant.read(write_pair(folder / "in", KITCHEN, WALK, PIER, KETTLE, GULL, ORLA, *EXTRAS))["ch1"]
    pairs = zip(before.spans, attributes, strict=True)
    spans = [replace(one, attributes=new) for one, new in pairs if new is not None]
    edited = before.with_annotation(Annotation.of(spans, before.annotation.relations, layers))
    scant.release(edited, folder / "release", name="tales", version="1.0.0", keep_unmarked=True)
    for back in through_brat(edited, folder / "out"), scant.read(folder / "release")["ch1"]:
        assert (back.spans, back.scenes, back.links) == (edited.spans, edited.scenes, edited.links)
        assert back.layers == edited.layers
    scant.export(edited, folder / "out.jsonl", format="jsonl")
    written = json.loads((folder / "out.jsonl").read_bytes())["spans"]
    assert [one.get("attributes", {}) for one in written] == [one.attributes for one in edited.spans]
