from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stories import GULL, KETTLE, KITCHEN, PIER, TEXT, WALK, link, span, write_pair

import scant

SEQUENCE = link("R1", "sequence", "T1", "T3")


@pytest.fixture
def changes(tmp_path):
    def compare(old, new, text=TEXT):
        found = scant.diff(write_pair(tmp_path / "old", *old), write_pair(tmp_path / "new", *new, text=text))
        return [(change.change, change.item) for change in found.changes]

    return compare


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ([link("R9", "Sequence", "T7", "T3"), PIER, WALK, KITCHEN.replace("T1", "T7")], []),
        ([KITCHEN, PIER, SEQUENCE], [("removed", "span")]),
        ([KITCHEN, WALK, PIER, GULL, SEQUENCE], [("added", "span")]),
        ([KITCHEN, WALK.replace("ST", "SDS"), PIER, SEQUENCE], [("retyped", "span")]),
        ([KITCHEN, WALK, span("T3", "SDS", "Fenwick...sang."), SEQUENCE], [("moved", "span")]),
        ([KITCHEN, WALK, span("T3", "SDS", "He had...sang."), SEQUENCE], [("moved", "span")]),
        (
            [KITCHEN, WALK, PIER, link("R1", "analepsis", "T1", "T3")],
            [("removed", "link"), ("added", "link")],
        ),
        ([KITCHEN, WALK, PIER, link("R1", "sequence", "T3", "T1")], [("removed", "link"), ("added", "link")]),
        ([KITCHEN, WALK, PIER, SEQUENCE, "#1\tAnnotatorNotes R1\tunsure"], [("added", "note")]),
        ([KITCHEN, WALK, PIER, SEQUENCE, "A1\tMood T1 calm"], [("added", "attribute")]),
    ],
)
def test_each_edit_is_one_change(new, expected, changes):
    assert changes([KITCHEN, WALK, PIER, SEQUENCE], new) == expected


def test_a_scene_is_the_same_however_it_is_linked(changes):
    chain = link("R1", "same_scene", "T4", "T1"), link("R2", "same_scene", "T4", "T3")
    spans = KITCHEN, PIER, KETTLE
    assert changes([*spans, *chain], [*spans, "*\tsame_scene T1 T3 T4"]) == []
    assert changes([*spans, *chain], [*spans, chain[1]]) == [("removed", "link")]


def test_spans_that_only_shift_with_an_edited_text_are_unchanged(changes):
    text = "A title\n" + TEXT
    shifted = span("T1", "SDS", "Orla...smoke.", text=text), span("T3", "SDS", "Fenwick...nets.", text=text)
    assert changes([KITCHEN, PIER, SEQUENCE], [*shifted, SEQUENCE], text) == [("changed", "text")]


@pytest.mark.filterwarnings("ignore:your splits put one text")
def test_two_releases_without_texts(tmp_path, cli, cli_json):
    for version, lines, other, split in (
        ("1.0.0", [KITCHEN], "ch2", "dev"),
        ("1.1.0", [KITCHEN, PIER], "ch3", "test"),
    ):
        project = tmp_path / f"project-{version}"
        write_pair(project / "a", KITCHEN)
        write_pair(project / "b", *lines)
        write_pair(project / "a", KITCHEN, name=other)
        splits = {"ch1": "train", "ch2": "train", "ch3": "train"} | {"ch1": split}
        scant.release(project, tmp_path / version, name="t", version=version, texts=False, splits=splits)
    old, new = tmp_path / "1.0.0", tmp_path / "1.1.0"
    found = [tuple(change.values()) for change in cli_json("corpus", "diff", old, new)["changes"]]
    assert found[0][2:4] == ("changed", "datasheet")
    assert found[1:] == [
        ("ch1", "a", "changed", "split", "dev", "test"),
        ("ch1", "b", "changed", "split", "dev", "test"),
        ("ch1", "b", "added", "span", None, "SDS 91-142"),
        ("ch2", "a", "removed", "document", "1 span", None),
        ("ch3", "a", "added", "document", None, "1 span"),
    ]
    assert "SDS 91-142" not in cli("corpus", "diff", old, new, "--annotator", "a").stdout
    assert "No changes" in cli("corpus", "diff", new, project).stdout


def test_a_plain_folder_equals_its_release(tmp_path):
    scant.release(write_pair(tmp_path / "plain", KITCHEN), tmp_path / "out", name="t", version="1.0.0")
    assert scant.diff(tmp_path / "plain", tmp_path / "out").changes == []


marks = st.lists(
    st.tuples(st.sampled_from(["VDL", "Time"]), st.integers(0, 20), st.integers(1, 6)), max_size=8
)


@given(marks, marks)
def test_the_changes_turn_the_old_spans_into_the_new(old, new):
    def document(marks):
        spans = [scant.Span(f"T{n}", kind, ((at, at + size),)) for n, (kind, at, size) in enumerate(marks)]
        return scant.Document("ch1", "x" * 30, scant.Annotation.of(spans))

    labels = Counter(f"{kind} {at}-{at + size}" for kind, at, size in old)
    for change in scant.diff(document(old), document(new)).changes:
        labels.subtract([change.old.partition(" '")[0]] if change.old else [])
        labels.update([change.new.partition(" '")[0]] if change.new else [])
    assert labels == Counter(f"{kind} {at}-{at + size}" for kind, at, size in new)


def test_attributes_are_compared_however_they_are_stored(tmp_path, changes):
    noted = [KITCHEN, "#1\tAnnotatorNotes T1\tconfidence 0.50; unsure", "A1\tgrade T1 2"]
    remark = "#1\tAnnotatorNotes T1\tunsure"
    assert changes(noted, [KITCHEN, "A1\tconfidence T1 0.5", "A2\tgrade T1 2", remark]) == []
    assert changes(noted, [KITCHEN, "A1\tgrade T1 3", remark]) == [
        ("removed", "attribute"),
        ("changed", "attribute"),
    ]
    [story] = scant.read(tmp_path / "old")
    edited = story.with_annotation(scant.Annotation.of([story.spans[0].with_attributes(confidence=0.9)]))
    [change] = scant.diff(story, edited).changes
    assert (change.old, change.new) == ("confidence SDS 0-57 0.5", "confidence SDS 0-57 0.9")
    assert changes([KITCHEN], [KITCHEN, "#1\tMarked #1\tvdl"]) == [("changed", "layers")]
