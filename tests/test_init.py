import json
import shutil
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stories import KITCHEN, TEXT

import scant
from scant.brat.configuration import brat_configuration
from scant.corpus.works import works_of

HEADER = "The Project Gutenberg eBook of Nets\n\n*** START OF THE PROJECT GUTENBERG EBOOK NETS ***\n\n"
FOOTER = "\n*** END OF THE PROJECT GUTENBERG EBOOK NETS ***\n\nThe licence follows.\n"

OLD_CONFIGURATION = Path(__file__).parent / "data/configuration-0.2.0"


def book(*numbers):
    return "NETS\n\nby Nobody\n\n\n" + "\n\n".join(f"CHAPTER {number}\n\n{TEXT * 8}" for number in numbers)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "nets.txt").write_text(TEXT)
    return tmp_path


def test_each_annotator_gets_the_texts_and_the_configuration(here, cli):
    assert cli("init", "p", "nets.txt", "--annotators", "ana,ben").stdout == "p: 1 document for ana, ben\n"
    desk = {"nets.txt": TEXT, "nets.ann": "", **brat_configuration()}
    for annotator in "ana", "ben":
        assert contents(here / "p" / annotator) == {name: text.encode() for name, text in desk.items()}
    assert "SDS" in (here / "p" / "guidelines-sceneml.md").read_text("utf-8")
    assert cli("validate", "p", "--strict").stdout.startswith("2 documents")


def test_a_lone_annotator_is_known_as_one(here):
    scant.init("p", "nets.txt", "ana")
    assert [(document.annotator, document.id) for document in scant.read("p")] == [("ana", "nets")]


def test_gutenberg_and_windows_leave_no_trace(here, cli):
    (here / "nets.txt").write_bytes(("\ufeff" + HEADER + TEXT + FOOTER).replace("\n", " \r\n").encode())
    assert (
        "Gutenberg's header and footer (27 words)" in cli("init", "p", "nets.txt", "--annotators", "a").stderr
    )
    assert (here / "p/a/nets.txt").read_bytes() == TEXT.encode()


@given(st.text("ab \t\r\n\f\x85\u2028\xa0\ufeff🔥", max_size=30))
def test_normalising_keeps_the_words_and_nothing_that_brat_trips_on(tmp_path_factory, tail):
    folder = tmp_path_factory.mktemp("texts")
    (folder / "t.txt").write_bytes(f"Go {tail}".encode())
    scant.init(folder / "p", folder / "t.txt", ["a"])
    text = (folder / "p/a/t.txt").read_bytes().decode()
    assert text.split() == ["Go", *tail.replace("\ufeff", "").split()]
    assert text == "".join(line.rstrip() + "\n" for line in text.splitlines())


def test_chapters_are_grouped_by_book_and_what_is_left_out_is_named(here, cli):
    (here / "shelf/old").mkdir(parents=True)
    (here / "shelf/old/nets.TXT").write_text(HEADER + book(1, 2, 4) + FOOTER)
    notes = cli("init", "p", "shelf", "--annotators", "a", "--chapters").stderr
    documents = list(scant.read("p"))
    assert [document.id for document in documents] == ["old-nets/01", "old-nets/02", "old-nets/03"]
    assert set(works_of({document.id: None for document in documents}).values()) == {"old-nets"}
    assert documents[2].text == f"CHAPTER 4\n\n{TEXT * 8}"
    assert "front matter (3 words): 'NETS by Nobody'" in notes
    assert 'numbering goes from "CHAPTER 2" to "CHAPTER 4"' in notes


def test_texts_and_annotators_are_added_without_touching_any_work(here, cli):
    cli("init", "p", "nets.txt", "--annotators", "a")
    (here / "p/a/nets.ann").write_text(KITCHEN + "\n")
    (here / "p/a/visual.conf").write_text("mine")
    before = contents(here / "p/a")
    with zipfile.ZipFile(here / "more.zip", "w") as archive:
        archive.writestr("gulls é.txt", "Gulls cried.\n")
    cli("init", "p", "nets.txt", "--annotators", "a")
    cli("init", "p", "more.zip")
    cli("init", "p", "--annotators", "b")
    assert contents(here / "p/a") == before | {"gulls é.txt": b"Gulls cried.\n", "gulls é.ann": b""}
    assert [(one.id, one.spans) for one in scant.read("p", annotator="b")] == [("gulls é", ()), ("nets", ())]
    assert json.loads((here / "p/scant-project.json").read_text()) == {"annotators": ["a", "b"]}


def test_a_project_among_its_texts_does_not_take_in_its_own_copies(here):
    assert scant.init("p", ".", "a").documents == scant.init("p", ".").documents == ["nets"]


def test_another_text_of_the_same_name_changes_nothing(here, cli):
    cli("init", "p", "nets.txt", "--annotators", "a")
    before = contents(here / "p")
    (here / "nets.txt").write_text("Something else.\n")
    (here / "early.txt").write_text("New.\n")
    assert "another text" in cli("init", "p", "early.txt", "nets.txt", "--annotators", "b", code=1).stderr
    assert contents(here / "p") == before


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("bad.txt", b"<html><p>Go.</p></html>", "not plain text"),
        ("bad.txt", b"\0\1\2\xff", "not text"),
        ("bad.txt", (HEADER + FOOTER).encode(), "no text"),
        ("hidden_bad.txt", b"Go.", "brat hides"),
        ("NETS.md", b"Go.", "both be called"),
    ],
)
def test_a_bad_text_is_named_and_nothing_is_written(name, content, cause, here, cli):
    (here / name).write_bytes(content)
    message = cli("init", "p", "nets.txt", name, "--annotators", "a", code=1).stderr
    assert name in message and cause in message
    assert not (here / "p").exists()


@pytest.mark.parametrize("annotators", ["", "../a", "a/b", ".a", "Ana,ana"])
def test_annotators_need_names_that_make_folders(annotators, here, cli):
    cli("init", "p", "nets.txt", "--annotators", annotators, code=2)
    assert not (here / "p").exists()


def test_a_damaged_project_file_is_named(here, cli):
    cli("init", "p", "nets.txt", "--annotators", "a")
    (here / "p/scant-project.json").write_text("[]")
    assert "scant-project.json is damaged" in cli("init", "p", "--annotators", "b", code=1).stderr


def test_a_configuration_that_is_still_as_0_2_wrote_it_is_renewed(here, cli):
    cli("init", "p", "nets.txt", "--annotators", "a,b")
    for annotator in "ab":
        shutil.copytree(OLD_CONFIGURATION, here / "p" / annotator, dirs_exist_ok=True)
    own = (OLD_CONFIGURATION / "annotation.conf").read_text() + "Role\tArg:Character\n"
    (here / "p/b/annotation.conf").write_text(own)
    assert "updated brat's configuration" in cli("init", "p").output
    assert {name: (here / "p/a" / name).read_text() for name in brat_configuration()} == brat_configuration()
    assert (here / "p/b/annotation.conf").read_text() == own
    assert "updated" not in cli("init", "p").output
