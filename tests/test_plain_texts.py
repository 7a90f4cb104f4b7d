"""What is read as a TEXT, and what is refused."""

from pathlib import Path

import pytest
from stories import KITCHEN, TEXT, write_pair

import scant

CAFE = "“Café first,” said Zoë — and she paid.\r\n\r\nThe next morning they met at the station.\r\n"
GERMAN = "Der Regen hatte aufgehört, und sie ging mit dem Korb über die Brücke, weil es schon spät war.\n"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_other_encodings_read_like_utf_8(cli, encoding):
    for name in "utf-8", encoding:
        Path(name).mkdir()
        Path(name, "a.txt").write_bytes(CAFE.encode(name))
        cli("segment", name, "-o", f"out/{name}")
        cli("init", f"project/{name}", name, "--annotators", "ana")
    for written in "out/{}/a.txt", "out/{}/a.ann", "project/{}/ana/a.txt":
        assert Path(written.format(encoding)).read_bytes() == Path(written.format("utf-8")).read_bytes()
    assert "one of the texts" in cli("segment", encoding, "-o", encoding, "--force", code=1).stderr
    assert Path(encoding, "a.txt").read_bytes() == CAFE.encode(encoding)


def test_an_annotated_text_must_be_utf_8(cli):
    write_pair(Path("p"), KITCHEN)
    Path("p/ch1.txt").write_bytes((TEXT + CAFE).encode("cp1252"))
    assert "bad-encoding" in cli("validate", "p", code=1).stdout


@pytest.mark.parametrize("name", ["a.txt", "a.dat", "a"])
@pytest.mark.parametrize(
    "content",
    [
        '\ufeff\n<?xml version="1.0"?><book>She left.</book>',
        "<story>She left.</story>",
        '{\n  "text": "She left."\n}',
        '[{"text": "She left."}]',
        '["She left.", "He stayed."]',
        r"{\rtf1\ansi She left.}",
        "% a novel\n\\documentclass{book}",
        "%PDF-1.4\n",
    ],
)
@pytest.mark.parametrize("command", [["segment"], ["vdl"], ["init", "p", "--annotators", "a"]])
def test_markup_is_not_read_as_prose(cli, command, name, content):
    Path(name).write_bytes(content.encode())
    assert "not plain text" in cli(*command, name, code=1).stderr


@pytest.mark.parametrize(
    "opening", ["<i>Run</i>, she thought.", "[Static] He spoke.", '["Go," she said.]', "<Hello.>"]
)
def test_prose_may_open_with_a_bracket(opening):
    Path("a.txt").write_text(f"{opening}\n\n{TEXT}")
    assert len(scant.segment(Path("a.txt")))


@pytest.mark.parametrize(("form", "name"), [("stss", "a.json"), ("sceneml", "a.xml")])
def test_of_an_annotated_file_the_story_is_read(form, name):
    scant.export(write_pair(Path("p"), KITCHEN), name, format=form)
    assert scant.segment(Path(name)).document.text == TEXT


def test_a_corpus_is_a_text_too(cli, cli_json):
    cli("segment", "sample:test", "-o", "predicted")
    assert cli_json("evaluate", "sample:test", "predicted")["missing"] == []


def test_files_that_are_passed_over_are_named(cli):
    write_pair(Path("library"), KITCHEN)
    for name in "b.docx", "c.md", ".DS_Store":
        Path("library", name).write_text(TEXT)
    assert "passed over 2 other files in library: b.docx, c.md\n" in cli("segment", "library").stderr
    scant.export("library", "library/other.xml", format="sceneml")
    assert "passed over the annotations in library/other.xml" in cli("stats", "library").stderr


@pytest.mark.parametrize(
    "command",
    [["segment"], ["vdl"], ["report", "-o", "r.html"], ["init", "p", "--annotators", "a", "--pre-annotate"]],
)
def test_the_shipped_models_refuse_another_language(cli, command):
    Path("de.txt").write_bytes(GERMAN.encode())
    assert "not in English" in cli(*command, "de.txt", code=1).stderr
    assert [path.name for path in Path().iterdir()] == ["de.txt"]


def test_a_users_own_model_reads_any_language():
    with pytest.raises(scant.ScantError, match="de: the text is not in English"):
        scant.load_model("vdl").predict(scant.Document("de", GERMAN))
    assert len(scant.segment(GERMAN, scant.train("even", "sample"))) == 1


@pytest.mark.parametrize("force", [[], ["--force"]])
def test_a_text_inside_the_output_folder_is_safe(cli, force):
    Path("lib/new").mkdir(parents=True)
    Path("lib/ch1.txt").write_text("Orla lit the stove.")
    Path("lib/new/ch1.txt").write_text("Fenwick sat down it")
    message = cli("segment", "lib", "-o", "lib/new", *force, code=1).stderr
    assert "one of the texts" in message and "--force" not in message
    assert Path("lib/new/ch1.txt").read_text() == "Fenwick sat down it"


def test_a_broken_annotation_beside_a_text_is_named_and_left_behind(cli):
    write_pair(Path("p"), "T1\tVDL 0 4\tnone")
    assert "p/ch1.ann are not carried over" in cli("segment", "p", "-o", "out").stderr
    assert scant.read("out")["ch1"].layers == {"segments"}
