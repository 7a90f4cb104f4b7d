"""No output replaces an input or annotations, and nothing is written into a release or a saved model."""

import os
import shutil
from pathlib import Path

import pytest
from processes import contents
from stories import KITCHEN, write_pair

import scant
from scant.util import parallel

FILE_WRITERS = [
    "validate p",
    "fix p",
    "stats p",
    "agree p",
    "evaluate p/first p/second",
    "experiment scenes sample --protocol dev --models even",
    "models",
    "corpus list",
    "corpus show sample",
    "corpus verify sample",
    "corpus diff p/first p/second",
    "export p/first --format iob",
    "export p/first --format sentences",
    "export p/first --format jsonl",
    "segment story.txt --format json",
    "vdl story.txt --format csv",
]
FOLDER_WRITERS = [
    "export p --format brat -o OUT --force",
    "export p --format sceneml -o OUT --force",
    "segment story.txt -o OUT --force",
    "vdl story.txt -o OUT --force",
    "adjudicate p -o OUT --force",
    "init OUT story.txt --annotators a",
    "train even p/first -o OUT",
    "corpus release p --name again --version 1.0.0 -o OUT",
]
ANNOTATIONS = [
    *("pair/one.ann", "pair/one.txt", "upper/ONE.TXT", "upper/ONE.aNN", "pair/one.ann.bak"),
    *("story.xml", "story.json", "renamed.dat", "documents.jsonl", "p.zip", "half.xml"),
    *("started/scant-project.json", "started/a/story.ann", "consensus/decisions.tsv"),
]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    top = tmp_path_factory.mktemp("overwriting")
    shutil.copytree(Path(__file__).parent / "data" / "overwrite", top, dirs_exist_ok=True)
    for annotator in ("first", "second"):
        scant.export("sample:test", top / "p" / annotator, format="brat", annotator=annotator)
    write_pair(top / "pair", KITCHEN, name="one")
    shutil.copy(top / "pair/one.ann", top / "pair/one.ann.bak")
    (top / "upper").mkdir()
    shutil.copy(top / "pair/one.ann", top / "upper/ONE.aNN")
    shutil.copy(top / "pair/one.txt", top / "upper/ONE.TXT")
    (top / "renamed.dat").write_bytes(b"\xef\xbb\xbf" + (top / "story.json").read_bytes())
    (top / "half.xml").write_bytes((top / "story.xml").read_bytes()[:120])
    shutil.make_archive(top / "p", "zip", top, "p")
    scant.export(top / "pair", top / "documents.jsonl", format="jsonl")
    scant.init(top / "started", top / "story.txt", annotators=["a"])
    scant.adjudicate(top / "p", top / "consensus")
    scant.release(top / "p", top / "release", name="mine", version="1.0.0")
    scant.train("even", top / "p/first", top / "model")
    return top


@pytest.fixture(autouse=True)
def here(prepared, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(prepared, tmp_path / "here"))


@pytest.fixture
def refused(cli, monkeypatch):
    """Runs a command that must stop before it works on any document, and change nothing."""

    def run(job, early=True):
        before = contents(Path())
        with monkeypatch.context() as patch:
            if early:
                patch.setattr(parallel, "tracked", lambda *_: pytest.fail("the work began"))
            said = cli(*job.split(), code=1).stderr
        assert contents(Path()) == before
        return said

    return run


@pytest.mark.parametrize("job", FILE_WRITERS)
def test_no_command_replaces_annotations(refused, job):
    for out in ANNOTATIONS:
        if not (job.endswith("sentences") and out.endswith(".json")):  # that is a usage error already
            said = refused(f"{job} -o {out}", early="jsonl" not in job)
            assert out in said and "another" in said
            assert ("--force" in said) <= job.startswith(("export", "segment", "vdl"))


@pytest.mark.parametrize(
    "job", ["export story.xml --format iob -o story.xml", "segment story.txt -o story.json"]
)
def test_force_replaces_annotations(cli, refused, job):
    assert "--force" in refused(job)
    before = contents(out := Path(job.split()[-1]))
    cli(*job.split(), "--force")
    assert contents(out) != before


@pytest.mark.parametrize("job", FILE_WRITERS)
def test_no_file_is_written_into_a_release_or_a_model(refused, job):
    force = " --force" * job.startswith(("export", "segment", "vdl"))
    Path("shortcut").symlink_to("release/DATASHEET.md")
    for out in ("release/DATASHEET.md", "release/new/one", "shortcut", "model/notes"):
        assert "is never changed" in refused(f"{job} -o {out}{force}")


@pytest.mark.parametrize("job", FOLDER_WRITERS)
@pytest.mark.parametrize("out", ["release", "release/new", "model/new"])
def test_no_folder_is_written_into_a_release_or_a_model(refused, job, out):
    assert out.split("/")[0] in refused(job.replace("OUT", out), early=not job.startswith("init"))


def test_a_folder_of_output_does_not_reach_into_a_release(refused):
    write_pair(Path("mine/release"), KITCHEN)
    assert "is never changed" in refused("export mine --format brat -o . --force", early=False)


def test_the_manifest_of_another_tool_makes_no_release(cli):
    Path("manifest.json").write_text('{"name": "my web page"}')
    Path("model.json").write_text("{}")
    cli("stats", "p", "-o", "stats.txt")


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(
    ("job", "target", "out"),
    [
        ("stats pair -o", "pair/one.txt", "out.csv"),
        ("stats p -o", "story.xml", "out.csv"),
        ("stats p -o", "pair/one.ann", "out.csv"),
        ("stats p.zip -o", "p.zip", "out.csv"),
        ("export p.zip --format jsonl --force -o", "p.zip", "out.jsonl"),
        ("segment story.txt --force -o", "story.txt", "out.csv"),
        ("segment pair --force -o", "pair/one.txt", "out.csv"),
        ("vdl story.txt --force --plot", "story.txt", "out.png"),
        ("vdl story.txt --plot", "story.xml", "out.svg"),
        ("experiment scenes sample --models even --plot", "story.xml", "out.svg"),
        ("report story.txt -o", "story.txt", "out.html"),
        ("report p -o", "story.json", "out.html"),
    ],
)
def test_a_link_hides_nothing(refused, link, job, target, out):
    link(target, out)
    assert out in refused(f"{job} {out}")


def test_a_text_that_annotators_share_by_links_is_kept(refused):
    Path("pair/one.txt").rename("shared.txt")
    Path("pair/one.txt").symlink_to("../shared.txt")
    refused("stats pair -o shared.txt")
    refused("stats p -o pair/one.txt")


def test_other_inputs_are_kept_too(cli, refused):
    experiment = "experiment scenes sample --protocol dev --models even"
    cli(*experiment.split(), "-o", "scores.json")
    assert "input" in refused(f"{experiment} --results scores.json -o scores.json")
    Path("novels").mkdir()
    shutil.copy("story.txt", "novels")
    assert "input" in refused("corpus fetch classics --from novels -o novels/story.txt")


def test_force_does_not_replace_a_text_that_has_no_annotation(refused):
    Path("out").mkdir()
    Path("out/story.txt").write_text("Another story.")
    for force in ("", "--force"):
        said = refused(f"segment story.txt -o out {force}", early=False)
        assert "another folder" in said and "--force" not in said


def test_a_consensus_never_replaces_an_annotator(refused):
    for force in ("", "--force"):
        assert "--force" not in refused(f"adjudicate p -o p/first {force}", early=False)


@pytest.mark.parametrize(
    "job",
    [
        *(f"{job} -o p/out.txt" for job in FILE_WRITERS),
        *(f"{job} --format json -o p/out.json" for job in FILE_WRITERS[:11]),
        *(f"export p --format sentences -o p/out.{suffix}" for suffix in ("csv", "parquet", "jsonl")),
        *("export story.xml --format stss -o out.json", "export story.json --format sceneml -o out.xml"),
        *("segment pair -o out.json", "vdl story.txt -o out.json", "vdl story.txt --format iob -o out.iob"),
        *("vdl story.txt --plot out.svg", "report p -o p/out.html", "adjudicate p -o p/consensus"),
        "segment pair -o pair/out.csv",
    ],
)
def test_a_command_runs_again_over_its_own_result(cli, job):
    cli(*job.split())
    cli(*job.split())


@pytest.mark.parametrize(
    "job", ["export --format iob", "export --format sentences", "stats", "vdl --format json"]
)
def test_a_result_follows_its_source_whatever_the_story_says(cli, job):
    write_pair(Path("odd"), text='She typed <sds> and {"scenes": [] on the wall.\n')
    cli(*job.split(), "odd", "-o", "out.txt")
    before = contents(Path("out.txt"))
    cli(*job.split(), "pair", "-o", "out.txt")
    assert contents(Path("out.txt")) != before


@pytest.mark.parametrize(
    ("form", "out"), [("iob", "a.iob"), ("sentences", "a.csv"), ("sentences", "a.parquet")]
)
def test_labels_on_sentences_or_tokens_give_way_only_to_their_own_kind(cli, refused, form, out):
    cli("export", "pair", "--format", form, "-o", out)
    refused(f"stats pair -o {out}")
    assert "--force" in refused(f"segment story.txt --format csv -o {out}")


LABEL_WRITERS = [
    *(f"export SOURCE --format sentences -o a.{suffix}" for suffix in ("csv", "tsv", "jsonl", "parquet")),
    "export SOURCE --format iob -o a.iob",
    *("vdl SOURCE --sentences -o a.csv", "vdl SOURCE --format iob -o a.iob"),
]


@pytest.mark.parametrize("job", LABEL_WRITERS)
def test_labels_are_replaced_only_while_nobody_has_changed_them(cli, refused, job):
    first, second, out = (
        job.replace("SOURCE", "pair"),
        job.replace("SOURCE", "p/first"),
        Path(job.split()[-1]),
    )
    cli(*first.split())
    before = out.read_bytes()
    cli(*second.split())
    assert out.read_bytes() != before
    out.write_bytes(before)  # the same columns and line ends, with other labels
    assert "--force" in refused(second, early=False)
    cli(*second.split(), "--force")
    cli(*first.split())
    assert out.read_bytes() == before


@pytest.mark.parametrize("job", [LABEL_WRITERS[0], LABEL_WRITERS[4], LABEL_WRITERS[5]])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_labels_that_a_spreadsheet_saved_are_kept(cli, refused, job, encoding):
    job, out = job.replace("SOURCE", "pair"), Path(job.split()[-1])
    cli(*job.split())
    out.write_text(out.read_text("utf-8").replace(",", ";"), encoding, newline="\r\n")
    assert "--force" in refused(job, early=False)
    refused(f"stats pair -o {out}")


@pytest.mark.parametrize("columns", [slice(None), ["document", "token", "entity"]])
def test_a_table_of_tokens_is_kept(refused, columns):
    scant.read("pair").tokens().loc[:, columns].to_csv("a.csv", index=False)
    assert "--force" in refused("export pair --format sentences -o a.csv", early=False)


def test_an_export_is_known_after_a_move_but_not_after_an_edit_that_keeps_its_date(cli, refused):
    cli("export", "pair", "--format", "sentences", "-o", "a.csv")
    moved = Path("a.csv").rename("b.csv")
    cli("export", "p", "--format", "sentences", "-o", moved)
    date = moved.stat().st_mtime_ns
    moved.write_bytes(moved.read_bytes().replace(b"SDS", b"ST"))
    os.utime(moved, ns=(date, date))
    assert "--force" in refused("export p --format sentences -o b.csv", early=False)


@pytest.mark.parametrize("change", [lambda old: old.replace(b"SDS", b"ST"), lambda old: old * 2])
def test_json_lines_that_were_edited_are_kept(cli, refused, change):
    Path("documents.jsonl").write_bytes(change(Path("documents.jsonl").read_bytes()))
    assert "--force" in refused("export pair --format jsonl -o documents.jsonl", early=False)
    cli("export", "pair", "--format", "jsonl", "-o", "documents.jsonl", "--force")


@pytest.mark.parametrize(
    "call",
    [
        lambda: scant.export("story.xml", "story.xml", format="iob"),
        lambda: scant.export(scant.read("p.zip"), Path("p.zip"), format="jsonl", force=True),
        lambda: scant.segment_files("story.txt", "story.json"),
        lambda: scant.segment_files(iter(["story.txt"]), "story.txt", format="text", force=True),
        lambda: scant.find_vdl_in_files("story.txt", "release/manifest.json", force=True),
        lambda: scant.find_vdl_in_files("story.txt", "out.csv", plot="release/plot.png"),
        lambda: scant.write_report("p", "release/page.html"),
        lambda: scant.load_model("model").save("release/model"),
    ],
)
def test_python_is_refused_as_the_commands_are(call):
    before = contents(Path())
    with pytest.raises(scant.ScantError, match="another"):
        call()
    assert contents(Path()) == before
