"""A machine that does not help: no room, no rights, no reader, an ASCII locale, loops and litter."""

import contextlib
import csv
import io
import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import pandas
import pytest
from processes import command, contents, finished, started
from stories import KITCHEN, span, write_pair

import scant

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these use Linux's limits and devices")

WRITERS = [
    "init OUT project/first --annotators a,b",
    "validate project --format json -o OUT",
    "stats project -o OUT",
    "export project --format jsonl -o OUT",
    "export project --format sentences -o OUT.parquet",
    "export project --format brat -o OUT",
    "agree project -o OUT",
    "adjudicate project -o OUT",
    "evaluate project/first project/second -o OUT",
    "report project -o OUT.html",
    "corpus release project --name mine --version 1.0.0 -o OUT",
    "segment project/first -o OUT",
    "vdl project/first -o OUT.csv",
    "train even project/first -o OUT",
]
PRINTERS = ["--help", "models", "validate project", "export project --format jsonl", "vdl project/first"]
ALL_LARGE = "import scant.util.parallel; scant.util.parallel.LARGE_INPUT = 0"
# Root may write anywhere, unless it gives up the right to.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (
    os.name == "posix" and not os.getuid()
)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    for annotator in ("first", "second"):
        scant.export("sample:test", f"project/{annotator}", format="brat", annotator=annotator)
    Path("results").mkdir()
    return Path("project")


def into_results(job):
    return job.replace("OUT", "results/out").split()


@pytest.mark.parametrize("job", WRITERS)
def test_a_full_disk_leaves_nothing(job):
    no_room = f"{ALL_LARGE}; import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))"
    done = finished(*into_results(job), setup=no_room)
    assert done.returncode == 1 and "results/out" in done.stderr and "File too large" in done.stderr
    assert ".scant-" not in done.stderr and os.listdir("results") == []


@pytest.mark.parametrize("job", WRITERS)
def test_a_read_only_folder_is_named(job):
    Path("results").chmod(0o555)
    done = finished(*into_results(job), through=AS_A_USER)
    assert done.returncode == 1 and "results/out" in done.stderr and "Permission denied" in done.stderr
    assert ".scant-" not in done.stderr and os.listdir("results") == []


@pytest.mark.parametrize("job", WRITERS)
def test_an_output_that_is_a_loop_of_links_is_refused(cli, job):
    Path("results").rmdir()
    Path("results").symlink_to("results")
    assert "symbolic links" in cli(*into_results(job), code=1).stderr


@pytest.mark.parametrize("mishap", ["full", "read-only"])
def test_a_repair_that_cannot_be_written_leaves_the_annotation(mishap):
    before = contents(write_pair(Path("broken"), KITCHEN.replace("\t", " ")))
    Path("broken").chmod(0o555 if mishap == "read-only" else 0o755)
    setup = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))" * (mishap == "full")
    assert finished("fix", "broken", "--write", setup=setup, through=AS_A_USER).returncode == 1
    assert contents(Path("broken")) == before


def test_a_closed_sub_folder_does_not_stop_a_library(cli, project):
    expected = cli("segment", project).stdout
    (project / "lost+found").mkdir(mode=0)
    done = finished("segment", project, through=AS_A_USER)
    assert (done.returncode, done.stdout) == (1, expected) and "lost+found: it cannot be read" in done.stderr
    assert "lost+found: Permission denied" in finished("validate", project, through=AS_A_USER).stderr


@pytest.mark.parametrize("job", PRINTERS)
def test_a_full_standard_output_is_an_error(job):
    with open("/dev/full", "w") as full:
        done = finished(*job.split(), stdout=full)
    assert done.returncode == 1 and "No space left" in done.stderr


@pytest.mark.parametrize("job", [*PRINTERS, "export project --format jsonl --jobs 2"])
def test_a_closed_pipe_ends_quietly(job):
    with started(command(*job.split())) as process:
        process.stdout.close()
        assert process.stderr.read() == ""


@pytest.mark.parametrize("job", PRINTERS)
def test_no_standard_output_at_all_gives_no_traceback(job):
    assert finished(*job.split(), through=["sh", "-c", '"$@" >&-', "sh"]).returncode in (0, 1)


@pytest.mark.parametrize(
    "job",
    [
        *(
            "validate odd",
            "fix odd",
            "export odd --format iob --ignore text-mismatch",
            "segment odd",
            "vdl odd",
        ),
        *("report sample -o -", "corpus show sample", "models segmenter", "agree project --format latex"),
    ],
)
def test_an_ascii_locale_changes_nothing(job):
    text = "Zoë lit the “stove”. A grey cat lay on the café wall.\n"
    write_pair(Path("odd"), span("T1", "SDS", "Zoë...wall.", text=text).replace("ë", "é"), text=text)
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    usual, limited = (finished(*job.split(), env=os.environ | locale) for locale in ({}, ascii_only))
    assert (limited.returncode, limited.stdout) == (usual.returncode, usual.stdout)
    assert usual.stdout or "text-mismatch" in limited.stderr


def test_results_reach_a_notebook(cli):
    with contextlib.redirect_stdout(io.StringIO()) as cell:
        scant.export("project", format="jsonl")
    assert cell.getvalue() == cli("export", "project", "--format", "jsonl").stdout


def test_a_name_beyond_ascii_is_read_in_the_c_locale():
    write_pair(Path("odd"), KITCHEN, name="Zoë")
    done = finished("export", "odd", "--format", "jsonl", env=os.environ | {"LC_ALL": "C"})
    assert json.loads(done.stdout)["id"] == "Zoë"


@pytest.mark.parametrize("job", ["validate", "stats", "agree", "export --format jsonl", "segment"])
def test_loops_and_litter_change_nothing(cli, project, job):
    shutil.make_archive("project", "zip", ".", "project")
    expected = [cli(*job.split(), source).stdout for source in ("project", "project.zip")]
    write_pair(Path("neighbour"), KITCHEN)
    for link, target in {
        "self": ".",
        "up": "..",
        "out": "../..",
        "across": "../second",
        "loop": "loop",
    }.items():
        (project / "first" / link).symlink_to(target)
    (project / "second/across").symlink_to("../first")
    litter = ["project/first/._side-b.ann", "project/first/._side-b.txt", "project/.DS_Store"]
    with zipfile.ZipFile("project.zip", "a") as archive:
        for name in (*litter, "__MACOSX/project/first/side-b.ann", "project/__MACOSX/first/side-b.txt"):
            archive.writestr(name, b"\0\5\26\7\xff")
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(b"\0\5\26\7\xff")
    assert [cli(*job.split(), source).stdout for source in ("project", "project.zip")] == expected


def test_a_linked_folder_is_read(project):
    Path("mine").mkdir()
    Path("mine/book").symlink_to("../project/first")
    assert scant.read("mine").ids == [f"book/{name}" for name in scant.read("project/first").ids]


FORMULAS = ["=1+1 is what she wrote.", "-2+3 was the rest.", "+Then a sum came.", "@Orla(A1) lit it."]


@pytest.fixture
def formulas():
    text = "\n\n".join(FORMULAS) + "\n"
    return write_pair(Path("sums"), span("T1", "SDS", "=1...lit it.", text=text), name="=name", text=text)


@pytest.mark.parametrize(
    "job",
    [
        *("export sums --format sentences -o out.csv", "export sums --format sentences -o out.tsv"),
        *("segment sums -o out.csv", "vdl sums --sentences -o out.csv", "vdl sums --summary -o out.csv"),
        "analyze sums -o out.csv",
        *("stats sums --format csv -o out.csv", "evaluate sums sums --format csv -o out.csv"),
    ],
)
def test_no_cell_is_a_formula(cli, formulas, job):
    cli(*job.split())
    with open(job.split()[-1], encoding="utf-8", newline="") as sheet:
        cells = [cell for row in csv.reader(sheet, "excel-tab" if "tsv" in job else "excel") for cell in row]
    assert "'=name" in cells
    assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] == []


def test_formats_for_programs_keep_such_sentences_exactly(cli, cli_json, formulas):
    cli("export", formulas, "--format", "sentences", "-o", "out.parquet")
    cli("export", formulas, "--format", "sentences", "-o", "out.jsonl")
    for frame in pandas.read_parquet("out.parquet"), pandas.read_json("out.jsonl", lines=True):
        assert list(frame.text) == FORMULAS and set(frame.document) == {"=name"}
    assert [one["text"] for one in cli_json("vdl", formulas)["documents"][0]["sentences"]] == FORMULAS
    for form in ("brat", "stss", "sceneml"):
        cli("export", formulas, "--format", form, "-o", form)
        assert list(scant.read(form).sentences().text) == FORMULAS
