"""What the datasheets of `classics` say, held against the releases. None of it needs their texts."""

from collections import Counter

import pytest
from conftest import ROOT

import scant

SHARED_WITH_SCANT = {
    "the-wonderful-wizard-of-oz": (2, 3),
    "the-adventures-of-sherlock-holmes": (1, 6),
    "pride-and-prejudice": (1, 3),
    "a-tale-of-two-cities": (1, 3),
    "the-great-gatsby": (1, 3),
}


@pytest.fixture
def classics():
    return scant.load_corpus("classics", version="1.0.0")


def test_size_and_splits(classics):
    splits = {name: classics.split(name) for name in classics.splits}
    books = [{name.split("/")[0] for name in split.ids} for split in splits.values()]
    assert sum(map(len, books)) == len(set().union(*books)) == 82
    assert not any("frankenstein" in name for name in classics.ids)
    assert all(f"{book}/{n:02}" in splits["test"] for book, pair in SHARED_WITH_SCANT.items() for n in pair)
    frames = [split.sentences(text=False) for split in splits.values()]
    assert [(len(frame), frame.vdl.count()) for frame in frames] == [
        (51343, 6300),
        (5620, 1733),
        (7135, 1625),
    ]
    assert classics.by("second").ids == sorted(splits["dev"].ids + splits["test"].ids)


def test_no_word_of_any_novel_is_included(classics):
    records = (line for document in classics.by(None) for line in document.standoff.splitlines())
    assert all(line.endswith("\t") for line in records)


def test_asking_for_text_names_the_fetch_command(cli):
    assert "scant corpus fetch classics" in cli("export", "classics:dev", "--format", "iob", code=1).stderr


def test_agreement_between_the_passes():
    [exact] = scant.agree("classics@1.0.0", window=0).results
    assert (round(exact.mean.kappa, 2), round(exact.mean.chance, 2)) == (0.90, 0.13)


def test_the_procedure_against_people(shared_data):
    [exact] = scant.agree(ROOT / "tests/data/blind", shared_data / "scenes" / "people", window=0).results
    assert [round(document.scores.kappa, 2) for document in exact.documents] == [0.33, 0.36]


@pytest.fixture(scope="module")
def graded():
    return scant.load_corpus("classics", version="2.0.0")


def test_version_2_keeps_every_chapter_split_and_visual_span(classics, graded):
    listed = {one.id: (one.text_sha256, one.split) for one in graded.release.manifest.documents}
    assert all(listed[one.id] == (one.text_sha256, one.split) for one in classics.release.manifest.documents)
    assert len({(name.split("/")[0], split) for name, (_, split) in listed.items()}) == 98

    def visual(document):
        return [(span.type, span.fragments) for span in document.annotation.select("VDL", "IVDL")]

    for annotator in classics.annotators:
        later = graded.by(annotator)
        assert all(visual(later[one.id]) == visual(one) for one in classics.by(annotator))


def test_version_2_grades_every_segment_and_names_every_character(graded):
    counts = Counter()
    for document in graded:
        assert all(span.attributes["grade"] in (1, 2, 3) for span in document.annotation.select("SDS", "ST"))
        assert all(span.attributes["name"] for span in document.annotation.select("Character"))
        assert all(line.endswith("\t") for line in document.standoff.splitlines() if line[0] == "T")
        counts.update(one.type for one in (*document.spans, *document.annotation.relations))
    assert (counts["SDS"], counts["Character"], counts["analepsis"]) == (14421, 37770, 313)
    assert sum(one.sentences for one in graded.release.manifest.documents) == 348652
    assert len(graded.by("second").sentences(text=False)) == 14704


def test_version_2_agrees_on_cuts_grades_and_casts(cli):
    said = " ".join(cli("agree", "classics@2.0.0").stdout.split())
    for row in ("exact kappa 0.91 0.89 0.93 0.12", "the same 0.88", "weighted kappa 0.83", "by name 0.90"):
        assert row in said


@pytest.mark.parametrize(("min_grade", "expected"), [(1, [0.48, 0.57]), (2, [0.56, 0.69]), (3, [0.49, 0.58])])
def test_the_graded_procedure_against_people(shared_data, min_grade, expected):
    people = [*scant.read(shared_data / "scenes" / "people"), *scant.read(shared_data / "people" / "scenes")]
    blind = ROOT / "tests/data/blind-graded"
    scores = [scant.evaluate(people, blind, window=window, min_grade=min_grade).mean for window in (0, 3)]
    assert [round(one["f1"], 2) for one in scores] == expected
