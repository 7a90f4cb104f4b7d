"""The grades of cuts and the names of characters, wherever they are read, kept or compared."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stories import GULL, KETTLE, KITCHEN, PIER, TEXT, WALK, numbered_text, span, write_pair

import scant
from scant.metrics.kappa import weighted_kappa

ORLA = span("T6", "Character", "she")


def graded(*segments, names=(), sentences=12, name="ch1"):
    """Each segment is (first, last, type, grade, end grade), and each name (sentence, name)."""
    text = numbered_text(sentences)
    at = scant.Document(name, text).layout.sentences
    spans = [
        scant.Span(f"T{first}", kind, ((at[first][0], at[last][1]),)).with_attributes(
            **{key: grade for key, grade in zip(("grade", "end_grade"), grades, strict=False) if grade}
        )
        for first, last, kind, *grades in segments
    ]
    spans += [
        scant.Span(f"T{100 + number}", "Character", ((at[where][0], at[where][0] + 4),), {"name": who})
        for number, (where, who) in enumerate(names)
    ]
    return scant.Document(name, text, scant.Annotation.of(spans))


def saved(document, folder):
    scant.export([document], folder, format="brat")
    return folder


@pytest.mark.parametrize(
    "line",
    [
        "A1\tname T6 Orla Venn",
        "#1\tAnnotatorNotes T6\tname: Orla Venn",
        "#1\tAnnotatorNotes T6\tName:Orla Venn ; or her sister?",
        "#1\tAnnotatorNotes T6\tpredicted by m (0123abcd); name: Orla Venn\r",
    ],
)
def test_a_name_is_read_from_a_note_or_an_attribute(line, tmp_path):
    [document] = scant.read(write_pair(tmp_path, ORLA, line))
    assert document.spans[0].attributes["name"] == "Orla Venn"
    renamed = scant.Annotation.of([document.spans[0].with_attributes(name="Mrs. Venn")])
    standoff = document.with_annotation(renamed).standoff
    assert "\tname: Mrs. Venn" in standoff and "Orla" not in standoff
    assert ("sister" in standoff, "predicted" in standoff) == ("sister" in line, "predicted" in line)


WORDS = st.sampled_from(["Ines", "é", ";", '"', "name:", "predicted by m (0123abcd)", "confidence 0.50", "7"])


@given(st.lists(WORDS, min_size=1, max_size=4).map(" ".join), st.sampled_from([{}, {"confidence": 0.25}]))
def test_any_name_comes_back_from_brats_format(tmp_path_factory, name, others):
    attributes = {"name": name, **others}
    mention = scant.Span("T1", "Character", ((0, 4),), attributes)
    folder = saved(scant.Document("ch1", TEXT, scant.Annotation.of([mention])), tmp_path_factory.mktemp("n"))
    assert scant.read(folder)["ch1"].spans[0].attributes == attributes


@pytest.mark.parametrize(
    "value", ["grade T1 0", "grade T1 4", "end_grade T1 high", "grade T1 2.5", "grade T1"]
)
def test_validate_reports_a_grade_that_is_not_1_to_3(value, tmp_path):
    write_pair(tmp_path, KITCHEN, PIER, "A2\tgrade T3 3", "A3\tend_grade T3 1", f"A1\t{value}")
    assert [(one.code, one.line) for one in scant.validate(tmp_path).problems] == [("bad-grade", 1)]


def test_a_release_without_texts_keeps_grades_and_keeps_names_only_when_asked(cli, tmp_path):
    note = "#1\tAnnotatorNotes T6\tname: Orla Venn; predicted by m (0123abcd)"
    write_pair(tmp_path / "a", KITCHEN, WALK, ORLA, "A1\tgrade T2 2", note)
    release = "corpus", "release", tmp_path / "a", "--name", "nets", "--version", "1.0.0", "--no-texts", "-o"
    assert "values of name" in cli(*release, tmp_path / "bare").output
    cli(*release, tmp_path / "named", "--keep-attribute", "name")
    for folder, name in ("bare", None), ("named", "Orla Venn"):
        _, walk, she = scant.read(tmp_path / folder)["ch1"].spans
        assert (walk.attributes["grade"], she.attributes["origin"]) == (2, "m")
        assert she.attributes.get("name") == name


FIRST = (0, 1, "SDS", 3), (2, 2, "ST", 3), (3, 5, "SDS", 1, 2), (8, 9, "SDS", 1), (10, 11, "SDS", 2)
SECOND = (0, 1, "SDS", 1), (2, 2, "ST", 3), (3, 5, "SDS", 1, 3), (8, 11, "SDS", 3)


def test_agree_compares_grades_where_both_cut_and_casts_by_name(cli, cli_json, tmp_path):
    saved(graded(*FIRST, names=[(0, "Ines"), (1, "Pal"), (3, "Ines"), (8, "Pal")]), tmp_path / "a")
    saved(graded(*SECOND, names=[(1, "ines"), (1, "Marie"), (4, "Ines"), (5, "Ines")]), tmp_path / "b")
    layers = cli_json("agree", tmp_path)["layers"]
    # The cuts at 2, 3, 6 and 8 have the grades 3-3, 1-1, 2-3 and 1-3.
    assert layers["grades"]["mean"] == {"agreement": 0.5, "weighted_kappa": pytest.approx(1 / 3), "cuts": 4}
    assert layers["casts"]["mean"] == pytest.approx({"f1": 2 / 3, "comparable": 6 / 7})
    assert all(words in cli("agree", tmp_path).stdout for words in ("weighted kappa", "F1 by name"))
    assert "same grade" in cli("agree", tmp_path, "--all").stdout


@given(st.lists(st.tuples(st.integers(1, 3), st.integers(1, 3)), min_size=1, max_size=30))
def test_weighted_kappa_is_scikit_learns(pairs):
    metrics = pytest.importorskip("sklearn.metrics")
    if len({grade for pair in pairs for grade in pair}) == 1:
        assert weighted_kappa(Counter(pairs)) is None
    else:
        expected = metrics.cohen_kappa_score(*zip(*pairs, strict=True), labels=[1, 2, 3], weights="linear")
        assert weighted_kappa(Counter(pairs)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("grade", "joined"),
    [
        (1, [segment[:3] for segment in FIRST]),
        (2, [(0, 1, "SDS"), (2, 5, "SDS"), (6, 9, "SDS"), (10, 11, "SDS")]),
        (3, [(0, 1, "SDS"), (2, 11, "SDS")]),
    ],
)
def test_min_grade_scores_as_if_weaker_cuts_had_not_been_made(grade, joined):
    people = graded((0, 1, "SDS"), (2, 5, "SDS"), (8, 11, "SDS"))
    for sides in slice(None), slice(None, None, -1):
        result = scant.evaluate(*[[people], [graded(*FIRST)]][sides], min_grade=grade, window="50%")
        expected = scant.evaluate(*[[people], [graded(*joined)]][sides], window="50%")
        assert (result.mean, result.floor) == (expected.mean, expected.floor)
        assert (f"min-grade:{grade}" in result.signature) == (grade > 1)


def test_min_grade_says_which_side_has_no_grades(cli, tmp_path):
    gold = write_pair(tmp_path / "gold", KITCHEN, WALK, PIER, KETTLE, GULL)
    found = write_pair(tmp_path / "found", KITCHEN, WALK, PIER, KETTLE, GULL, "A1\tgrade T3 2")
    output = cli("evaluate", gold, found, "--min-grade", 2).stdout
    assert "No grades in gold" in output and "of grade 2 or more" in output
    assert scant.evaluate(gold, found, min_grade=2).mean["recall"] == 0.25
    cli("evaluate", gold, found, "--min-grade", 4, code=2)


NAMES = (0, "Ines Varga"), (1, 'Pal <"the Elder"> & Son; Ltd'), (1, "Ines Varga")


def marks(document):
    return [(span.type, span.fragments, dict(span.attributes)) for span in document.spans]


def test_xml_carries_grades_and_names_and_counts_none_as_dropped(cli, tmp_path):
    source = saved(story := graded(*FIRST, names=NAMES), tmp_path / "brat")
    assert "dropped" not in cli("export", source, "--format", "sceneml", "-o", tmp_path / "xml").stderr
    assert marks(scant.read(tmp_path / "xml")["ch1"]) == marks(story)
    with (source / "ch1.ann").open("a") as ann:
        ann.write("#9\tAnnotatorNotes T0\tsure?\n")
    assert "dropped: 1" in cli("export", source, "--format", "sceneml", "-o", tmp_path / "again").stderr


def test_xml_may_name_a_character_in_the_text_or_in_its_scene(tmp_path):
    (tmp_path / "a.xml").write_text(
        '<sceneml><scene id="s"><character name=" Orla\n Venn">She</character></scene>'
        '<sds scene="s" grade="7"><character>She</character> saw <character name="Pal">him</character>.</sds>'
        "</sceneml>"
    )
    assert [one.attributes for one in scant.read(tmp_path)["a"].spans] == [
        *({"grade": 7}, {"name": "Orla Venn"}, {"name": "Pal"})
    ]
    assert [one.code for one in scant.validate(tmp_path).problems] == ["bad-grade"]


def test_a_docbin_carries_grades_and_names(tmp_path):
    spacy = pytest.importorskip("spacy")
    scant.export([graded(*FIRST, names=NAMES[:2])], tmp_path / "a.spacy", format="spacy")
    [doc] = spacy.tokens.DocBin().from_disk(tmp_path / "a.spacy").get_docs(spacy.vocab.Vocab())
    assert doc.spans["segments"].attrs == {"grade": [3, 3, 1, 1, 2], "end_grade": [None, None, 2, None, None]}
    for characters in doc.ents, doc.spans["entities"]:
        assert [one.kb_id_ for one in characters] == [name for _, name in NAMES[:2]]


def test_the_report_names_a_cast_by_name(cli, tmp_path):
    cli("report", saved(graded(*FIRST, names=NAMES), tmp_path / "a"), "-o", tmp_path / "page.html")
    assert "<span>Ines Varga, Pal &lt;" in (tmp_path / "page.html").read_text("utf-8")


def test_a_consensus_keeps_the_commonest_grade_and_name(tmp_path):
    passes = {
        "a": graded((0, 2, "SDS", 1, 1), (6, 11, "SDS", 2), names=[(0, "Pal"), (7, "Pal"), (7, "Ines")]),
        "b": graded((0, 2, "SDS", 3, 2), (6, 11, "SDS"), names=[(0, "Ines"), (7, "Ines"), (7, "Marie")]),
        "c": graded(
            (0, 2, "SDS", 3), (3, 5, "ST", 2), (6, 11, "SDS"), names=[(0, "Ines"), (7, "Marie"), (7, "Ines")]
        ),
    }
    for name, document in passes.items():
        saved(document, tmp_path / "project" / name)
    scant.adjudicate(tmp_path / "project", tmp_path / "out", window=0)
    assert not scant.validate(tmp_path / "out").problems
    expected = graded((0, 2, "SDS", 3, 2), (6, 11, "SDS", 2), names=[(0, "Ines"), (7, "Ines"), (7, "Marie")])
    assert marks(scant.read(tmp_path / "out")["ch1"]) == marks(expected)


def test_a_release_without_texts_gives_the_same_scores(tmp_path):
    saved(graded(*FIRST, names=NAMES), tmp_path / "project/a")
    saved(graded(*SECOND, names=NAMES[:1]), tmp_path / "project/b")
    bare = {"texts": False, "keep_attributes": "name", "default_annotator": "a"}
    scant.release(tmp_path / "project", tmp_path / "bare", name="steps", version="1.0.0", **bare)

    def scores(source):
        layers = scant.agree(source).layers
        by_grade = scant.evaluate(source, source, annotator="a", predicted_annotator="b", min_grade=2)
        return layers["grades"].mean, layers["casts"].mean, by_grade.mean["f1"]

    assert scores(tmp_path / "bare") == scores(tmp_path / "project")
    assert scores(tmp_path / "bare")[2] == pytest.approx(2 / 3)

    scenes = scant.read(tmp_path / "bare").by("a").scenes()
    assert list(scenes.grade) == [3, 1, 1, 2]
    assert list(scenes.characters.dropna()) == [f"Ines Varga; {NAMES[1][1]}"]


def test_a_table_of_sentences_holds_an_end_grade_where_non_scene_text_opens(tmp_path):
    scant.export([story := graded(*FIRST)], tmp_path / "a.csv", format="sentences")
    back = scant.read(tmp_path / "a.csv")
    assert dict(back.sentences().grade.dropna()) == {0: 3, 2: 3, 3: 1, 6: 2, 8: 1, 10: 2}
    assert marks(back["ch1"]) == marks(story)
