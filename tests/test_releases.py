"""What a release must not leak or forget, and files on their way through a team's git, zips and disks."""

import shutil
import subprocess
import unicodedata
import zipfile
from pathlib import Path

import pytest
from conftest import ROOT
from stories import GULL, KITCHEN, PIER, TEXT, span, write_pair

import scant

RELEASE = ("corpus", "release", "--name", "z", "--version", "1.0.0")
MADE = Path("z/1.0.0")
NFC, NFD = (unicodedata.normalize(form, "café") for form in ("NFC", "NFD"))


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fault(name):
    shutil.copytree(ROOT / "tests" / "data" / "faults" / name, ".", dirs_exist_ok=True)


def stories(folder, *names):
    for number, name in enumerate(names):
        write_pair(Path(folder), KITCHEN, name=name, text=f"{TEXT}It was day {number}.\n")


def places(source=MADE):
    return {one.id: (one.metadata["work"], one.metadata["split"]) for one in scant.read(source)}


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def zipped(archive, top, folder):
    with zipfile.ZipFile(archive, "w") as stream:
        for name, content in contents(folder).items():
            stream.writestr(f"{top}/{name}", content)
    return archive


def test_one_book_is_in_one_split(cli):
    fault("split-leak")
    cli(*RELEASE, "p")
    assert sorted(work for work, _ in set(places().values())) == ["gulls", "nets"]


@pytest.mark.parametrize(
    ("rows", "works"),
    [
        (
            "work\tsplit\nchapter1\ttrain\nchapter2\ttrain\nchapter3\ttest",
            ["chapter1", "chapter2", "chapter3"],
        ),
        (
            "document\tsplit\nchapter1\ttrain\nchapter2\ttrain\nchapter3\ttest",
            ["chapter1", "chapter2", "chapter3"],
        ),
        ("document\twork\nchapter1\tnets\nchapter2\tnets\nchapter3\tgulls", ["nets", "nets", "gulls"]),
        ("Split\tdocument\twork\ntrain\tchapter1\ta\n\tchapter2\ta\ntest\tchapter3\tb", ["a", "a", "b"]),
    ],
)
def test_names_that_cannot_tell_are_asked_about(rows, works, cli):
    stories("nets", "chapter1", "chapter2", "chapter3")
    assert "--splits" in cli(*RELEASE, "nets", code=1).stderr and not MADE.exists()
    Path("splits.tsv").write_text(rows)
    cli(*RELEASE, "nets", "--splits", "splits.tsv")
    (first, second, third) = places().values()
    assert [first[0], second[0], third[0]] == works and first[1] == second[1] != third[1]
    for number, source in enumerate([MADE, scant.read(MADE), list(scant.read(MADE))]):
        again = scant.release(source, f"again{number}", name="z", version="2.0.0")
        assert [one.work for one in again.manifest.documents] == works


def test_splits_may_name_folders_but_never_part_a_book():
    stories("p", "austen/emma/01", "austen/persuasion/01", "nets_01", "nets_02")
    splits = {"austen": "train", "nets_01": "test", "nets_02": "dev"}
    with pytest.raises(scant.ScantError, match="the work nets in dev and test"):
        scant.release("p", name="z", version="1.0.0", splits=splits)
    scant.release("p", name="z", version="1.0.0", splits=splits | {"nets_02": "test"})
    assert set(places().values()) == {
        ("austen/emma", "train"),
        ("austen/persuasion", "train"),
        ("nets", "test"),
    }


def test_a_mistyped_document_in_the_splits_is_named(cli):
    stories("p", "dawn", "noon")
    Path("splits.tsv").write_text("document\twork\ndawn\tnets\nnono\tnets\n")
    assert "not here: nono" in cli(*RELEASE, "p", "--splits", "splits.tsv").stderr


def test_one_text_under_two_names_is_asked_about(cli):
    write_pair(Path("p"), KITCHEN, name="nets")
    write_pair(Path("p"), KITCHEN, name="gulls", text=TEXT + "\r\n")
    assert "hold the same text" in cli(*RELEASE, "p", code=1).stderr
    with pytest.warns(scant.ScantWarning, match="one text in two of them: gulls and nets"):
        scant.release("p", "parted", name="z", version="1.0.0", splits={"nets": "train", "gulls": "test"})
    scant.release("p", name="z", version="1.0.0", splits={"nets": "train", "gulls": "train"})


def test_folds_take_books_as_a_release_does(cli):
    fault("split-leak")
    assert (
        "2 books cannot fill 3 folds"
        in cli(
            "experiment",
            "scenes",
            "p",
            "--protocol",
            "books",
            "--folds",
            3,
            "--models",
            "majority",
            code=1,
        ).stderr
    )
    stories("q", "story1", "story2")
    assert (
        "do not tell"
        in cli("experiment", "scenes", "q", "--protocol", "books", "--models", "majority", code=1).stderr
    )


@pytest.mark.parametrize("source", ["gold", "gold.zip", "gold/nets", "nets.zip"])
def test_a_book_is_one_work_in_a_zip_and_on_its_own(source, cli):
    fault("zip-top")
    zipped("nets.zip", "nets", "gold/nets")
    assert scant.read("gold.zip").ids == scant.read("gold").ids == ["nets/01", "nets/02", "nets/03"]
    assert scant.read("nets.zip").ids == scant.read("gold/nets").ids
    cli("evaluate", "gold", "gold.zip")
    cli(*RELEASE, source)
    assert set(places().values()) == {("nets", "train")}


@pytest.mark.parametrize(
    ("top", "names"),
    [("shelf", ["nets", "gulls"]), ("repo-main", ["01", "02"]), ("gold", ["ch1"]), ("mine", ["nets/01"])],
)
def test_a_zip_of_any_other_folder_reads_as_that_folder(top, names):
    stories("p", *names)
    assert scant.read(zipped("x.zip", top, "p")).ids == sorted(names)


def test_a_release_without_texts_has_no_word_of_them(cli):
    fault("no-texts")
    origin = "confidence 0.75, predicted by crf (0123abcd)"
    with open("p/a.ann", "a") as ann:
        ann.write(
            f"T3_stove\tLocation 13 18\tstove\n"
            f"#2\tAnnotatorNotes T3_stove\t{origin}; DISPUTE: 'lit' DISPUTE: smoked\n"
            "A1\tgrade T1 3\tstove\nA2\tMood T1 calm\nA3\tname T2 Orla\nA4\tCue T1 ItSmoked\nA5\tSure T1\n"
            "N2\tPlace T3_stove Wiki:The_Stove\n#3\tMarked #3\tvdl Orla\n#4\tSmoked T2\tyes\nOrla lit\n"
        )
    said = cli(*RELEASE, "p", "--no-texts", "--ignore", "malformed-record").stderr
    everything = b"".join(contents(MADE).values()).lower()
    assert [
        word for word in (b"orla", b"lit ", b"stove", b"smoked") if word in everything.replace(b"split", b"")
    ] == []
    assert "values of name (1)" in said and "notes' wording (4)" in said and "2 open disputes" in said
    [story] = scant.read(MADE)
    assert [dict(one.attributes) for one in story.spans] == [
        {"grade": 3, "Mood": "calm", "Sure": True},
        {},
        {"confidence": 0.75, "origin": "crf", "prediction": "0123abcd"},
    ]
    assert "vdl" in story.layers and "Wiki:1" in story.standoff
    cli(
        *RELEASE, "p", "--no-texts", "--ignore", "malformed-record", "--keep-attribute", "name", "-o", "named"
    )
    assert scant.read("named")["a"].spans[1].attributes == {"name": "Orla"}
    cli("corpus", "fetch", "named", "--from", "p")
    cli("validate", "named")


def test_a_datasheet_that_quotes_is_refused_without_texts(cli):
    stories("p", "nets")
    Path("sheet.md").write_text("It opens:\n> ORLA lit the stove at dawn. The\n> kitchen smelled")
    assert "quotes nets" in cli(*RELEASE, "p", "--no-texts", "--datasheet", "sheet.md", code=1).stderr
    cli(*RELEASE, "p", "--datasheet", "sheet.md")


def test_a_consensus_and_its_release_say_that_they_began_as_predictions(cli, cli_json):
    fault("consensus-origin")
    cli("init", "p", "a.txt", "--annotators", "ana,ben", "--pre-annotate", "--layers", "segments")
    model = scant.read("p", annotator="ana")["a"].spans[0].attributes["origin"]
    cli("adjudicate", "p", "-o", "c")
    cli("segment", "a.txt", "-o", "out")
    assert f"predictions by {model}" in cli("evaluate", "c", "out").output
    sentence = f"labels of 1 document began as predictions by {model}"
    assert sentence in cli(*RELEASE, "c").stderr
    assert sentence in (MADE / "DATASHEET.md").read_text() and sentence in cli("corpus", "show", MADE).stdout
    assert cli_json("corpus", "show", MADE)["began_as_predictions"] == {model: ["a"]}
    assert "silent" not in cli(*RELEASE, "c", "--datasheet", MADE / "DATASHEET.md", "-o", "two").stderr
    Path("mine.md").write_text("# Mine")
    assert "silent" in cli(*RELEASE, "c", "--datasheet", "mine.md", "-o", "three").stderr
    assert Path("three/DATASHEET.md").read_text().startswith("# Mine\n\n")
    assert sentence in Path("three/DATASHEET.md").read_text()


def test_one_note_holds_origin_and_dispute_and_empty_layers_stay(cli, cli_json):
    note = "#1\tAnnotatorNotes T1\tpredicted by {} (0123abcd)".format
    write_pair(Path("p/ana"), KITCHEN, PIER, GULL, note("crf"), "#2\tMarked #2\tvdl")
    write_pair(Path("p/ben"), KITCHEN, span("T3", "ST", "Fenwick...nets."), note("rules"))
    opened = cli_json("adjudicate", "p", "-o", "c", "--window", 0)["open"]
    [story] = scant.read("c")
    assert {one.attributes["origin"] for one in story.spans} == {"crf", "rules"} and "vdl" in story.layers
    targets = [line.split()[2] for line in story.standoff.splitlines() if "AnnotatorNotes" in line]
    assert len(targets) == len(set(targets)) and "(0123abcd); DISPUTE:" in story.standoff
    assert opened > 1 and f"{opened} open disputes" in cli(*RELEASE, "c").stderr
    assert f"{opened} open disputes" in (MADE / "DATASHEET.md").read_text()


def git(*arguments):
    settings = ("-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "core.autocrlf=true")
    subprocess.run(["git", *settings, *arguments], check=True, capture_output=True)


def clone():
    git("init", "team")
    git("-C", "team", "add", ".")
    git("-C", "team", "commit", "-m", "Add")
    git("clone", "team", "clone")


def team_project(cli):
    Path("nets.txt").write_text(TEXT)
    cli("init", "team/p", "nets.txt", "--annotators", "ana,ben")
    for name in ("ana", "ben"):
        write_pair(Path("team/p", name), KITCHEN, PIER, GULL, name="nets")


needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not on PATH")


@needs_git
def test_a_clone_with_autocrlf_keeps_every_byte(cli):
    team_project(cli)
    Path("team/p/.gitattributes").unlink()  # as in a project of 0.2.0
    cli("init", "team/p")
    cli("adjudicate", "team/p", "-o", "team/c")
    cli(*RELEASE, "team/c", "-o", "team/r")
    clone()
    assert contents("clone") == contents("team")
    cli("corpus", "verify", "clone/r")


def test_somebodys_own_gitattributes_is_kept(cli):
    team_project(cli)
    Path("team/p/.gitattributes").write_text("* text=auto\n")
    assert "`* -text`" in cli("init", "team/p").stderr
    assert Path("team/p/.gitattributes").read_text() == "* text=auto\n"


@needs_git
@pytest.mark.parametrize("folder", ["clone/p", "clone/p/ana"])
def test_fix_leaves_the_offsets_of_a_converted_clone_and_its_advice_works(folder, cli):
    team_project(cli)
    Path("team/p/.gitattributes").unlink()
    clone()
    before = contents("clone")
    assert "git restore" in cli("validate", folder, code=1).output
    assert "git restore" in cli("fix", folder, "--write", code=1).output
    assert contents("clone") == before
    assert "git restore" in cli("init", "clone/p").stderr
    for text in Path("clone/p").glob("*/nets.txt"):
        text.unlink()
        git("-C", "clone", "restore", str(text.relative_to("clone")))
    cli("validate", "clone/p")


def test_names_pair_in_either_unicode_form(cli):
    write_pair(Path("p/ana"), KITCHEN, name=NFC)
    write_pair(Path("p/ben"), KITCHEN, name=NFD)
    Path(f"p/ben/{NFD}.ann").rename(f"p/ben/{NFC}.ann")
    assert scant.read("p").ids == [NFC] and scant.read("p").annotators == ["ana", "ben"]
    assert scant.read(f"p/ben/{NFD}.txt")[NFD].text == TEXT
    cli("evaluate", "p/ana", "p/ben")
    cli(*RELEASE, "p")
    for path in list(MADE.rglob(f"{NFC}.*")):
        path.rename(path.with_stem(NFD))
    cli("corpus", "verify", MADE)
    assert scant.read(MADE)[NFC].text == TEXT


def test_a_release_whose_manifest_is_decomposed_opens(cli):
    write_pair(Path("p", NFC), KITCHEN, name=NFC)
    write_pair(Path("p/ben"), KITCHEN, name=NFC)
    cli(*RELEASE, "p")
    manifest = MADE / "manifest.json"
    manifest.write_bytes(
        manifest.read_bytes()
        .replace(f'"id": "{NFC}'.encode(), f'"id": "{NFD}'.encode())
        .replace(f"/{NFC}.".encode(), f"/{NFD}.".encode())
    )
    cli("corpus", "verify", MADE)
    assert scant.read(MADE, annotator=NFD)[NFC].text == TEXT


def test_twins_are_an_error_and_scant_writes_none(cli):
    write_pair(Path("p"), KITCHEN, name=NFD)
    if Path(f"p/{NFC}.txt").exists():
        pytest.skip("this disk takes the two forms for one name")
    write_pair(Path("q"), PIER, name=NFC)
    assert "exists and differs" in cli("export", "q", "--format", "brat", "-o", "p", code=1).stderr
    write_pair(Path("p"), PIER, name=NFC)
    assert "another Unicode form" in cli("validate", "p", code=1).output


def test_names_from_a_zip_without_the_utf8_flag():
    write_pair(Path("p"), KITCHEN, name="caf__")
    archive = Path(zipped("x.zip", "p", "p"))
    archive.write_bytes(archive.read_bytes().replace(b"caf__", NFC.encode()))
    assert scant.read(archive)[NFC].text == TEXT
