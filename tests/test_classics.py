"""What the datasheet of `classics` says, held against the release itself. None of it needs the texts."""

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
    [exact] = scant.agree("classics", window=0).results
    assert (round(exact.mean.kappa, 2), round(exact.mean.chance, 2)) == (0.90, 0.13)


def test_the_procedure_against_people(shared_data):
    [exact] = scant.agree(ROOT / "tests/data/blind", shared_data / "scenes" / "people", window=0).results
    assert [round(document.scores.kappa, 2) for document in exact.documents] == [0.33, 0.36]
