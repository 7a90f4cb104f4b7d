"""`segment`, `vdl` and `export` over many documents: bad files, kills, dead workers and progress."""

import io
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import zipfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from processes import command, contents, finished, started, wait_for
from stories import KITCHEN, write_pair

import scant
from scant.corpus.entries import BratEntry, FileEntry
from scant.util import batch, parallel, progress
from scant.util.workers import Pool

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="these send signals, and patch what is forked"
)

JOBS = [
    ("segment", "out"),
    ("segment", "out.json"),
    ("vdl --summary", "out"),
    ("vdl", "out.csv"),
    ("analyze --by book", "out.tex"),
    ("vdl --by author", "out.json"),
    ("export --format iob --types VDL,Character", "out.iob"),
    ("export --format sentences", "out.parquet"),
    ("export --format brat", "out"),
    ("export --format stss", "out"),
]
# Everything counts as large, and the fifth document never ends.
STALLING = """
import multiprocessing, time
from scant.util import batch, parallel
from scant.corpus.entries import BratEntry, FileEntry
parallel.LARGE_INPUT, parallel._SIZE_OF_A_TASK, batch.SECONDS_WORTH_KEEPING = 0, 1, {worth}
multiprocessing.set_start_method("fork")
for kind in BratEntry, FileEntry:
    def document(self, *options, read=kind.document):
        time.sleep({seconds} * (self.id == "4"))
        return read(self, *options)
    kind.document = document
"""


@pytest.fixture
def books(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, story in zip(range(6), scant.read("sample"), strict=False):
        write_pair(Path("books"), *story.standoff.splitlines(), name=str(number), text=story.text)
    return Path("books")


@pytest.fixture
def reads(monkeypatch):
    """Makes any input large, and counts how often each document is worked on."""
    monkeypatch.setattr(parallel, "LARGE_INPUT", 0)
    counts = Counter()
    for kind in BratEntry, FileEntry:

        def document(self, *options, read=kind.document):
            counts[self.id] += 1
            return read(self, *options)

        monkeypatch.setattr(kind, "document", document)
    return counts


def saved():
    return sorted(Path().glob("**/.scant-unfinished-*/pieces/*"))


def stop(arguments, how, worth=0):
    """Signal a run once four documents are safe, and give what it then said."""
    with started(command(*arguments, setup=STALLING.format(worth=worth, seconds=600))) as process:
        wait_for(lambda: len([path for path in saved() if path.stat().st_size]) >= 4)
        workers = process.children()
        os.killpg(process.pid, how) if how == signal.SIGINT else process.send_signal(how)
        said = process.communicate(timeout=120)[1]  # this ends only when no worker holds the pipe
    assert process.returncode != 0 and "Traceback" not in said
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in psutil.wait_procs(workers, 1)[1])
    return said


@pytest.mark.parametrize(("job", "out"), JOBS)
def test_a_killed_run_goes_on_and_gives_the_same(cli, books, reads, job, out):
    expected = cli(*job.split(), books, "-o", f"whole/{out}", "--jobs", 1)
    stop([*job.split(), books, "-o", f"parts/{out}", "--jobs", 2], signal.SIGKILL)
    assert not Path("parts", out).is_file()
    reads.clear()
    resumed = cli(*job.split(), books, "-o", f"parts/{out}", "--jobs", 1)
    assert sorted(reads) == ["4", "5"]
    assert "finished 4 of 6 documents" in resumed.stderr
    assert contents(Path("parts")) == contents(Path("whole"))
    assert resumed.stdout == expected.stdout
    assert resumed.stderr.endswith(expected.stderr.replace("whole", "parts"))


def test_only_what_still_holds_is_taken_from_an_earlier_run(cli, books, reads):
    stop(["segment", books, "-o", "parts.csv", "--jobs", 1], signal.SIGKILL)
    cli("segment", books, "-o", "parts.csv", "--granularity", "fine", "--jobs", 1)
    assert len(reads) == 6  # other settings share nothing
    before = (books / "1.txt").stat()
    (books / "1.txt").write_bytes((books / "1.txt").read_bytes().replace(b"e", b"a"))
    os.utime(books / "1.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    (books / "0.txt").unlink()
    cut = max(saved(), key=lambda path: b"\n2," in path.read_bytes())
    cut.write_bytes(cut.read_bytes()[:-10])  # as after a power cut
    reads.clear()
    cli("segment", books, "-o", "parts.csv", "--jobs", 1)
    assert sorted(reads) == ["1", "2", "4", "5"]
    cli("segment", books, "-o", "whole.csv", "--jobs", 1)
    assert Path("parts.csv").read_bytes() == Path("whole.csv").read_bytes()
    assert sorted(os.listdir()) == ["books", "parts.csv", "whole.csv"]


def test_going_on_keeps_an_annotation_that_was_corrected_meanwhile(cli, books, reads):
    stop(["segment", books, "-o", "out", "--jobs", 1], signal.SIGKILL)
    Path("out/0.ann").write_text("mine")
    assert "0.ann exists and differs" in cli("segment", books, "-o", "out", "--jobs", 1, code=1).stderr
    assert Path("out/0.ann").read_text() == "mine" and Path("out/5.ann").exists()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_long_work_and_nothing_else(books, how):
    Path("out.iob").write_text("earlier")
    arguments = ["export", books, "--format", "iob", "-o", "out.iob", "--jobs", 1]
    stop(arguments, how, worth=600)
    assert sorted(os.listdir()) == ["books", "out.iob"]
    assert "kept for the next such run" in stop(arguments, how)
    assert len(saved()) == 4 and Path("out.iob").read_text() == "earlier"


def test_ctrl_c_reaches_the_workers_quietly(books):
    said = stop(["segment", books, "-o", "out.csv", "--jobs", 2], signal.SIGINT, worth=600)
    assert said.strip() == "Aborted!" and os.listdir() == ["books"]


def test_ctrl_c_twice_does_not_wait_for_the_workers(books):
    setup = STALLING.format(worth=600, seconds=600)
    with started(command("segment", books, "-o", "out.csv", "--jobs", 2, setup=setup)) as process:
        wait_for(lambda: len(saved()) == 4)
        for _ in range(2):
            os.killpg(process.pid, signal.SIGINT)
        process.communicate(timeout=120)
    assert process.returncode != 0 and not Path("out.csv").exists()


def test_a_worker_that_dies_in_the_middle_of_its_answer_is_replaced(cli, books):
    setup = """
import multiprocessing.connection, os
multiprocessing.set_start_method("fork")
def send(self, message, send=multiprocessing.connection.Connection.send):
    if multiprocessing.parent_process() and "Piece" in repr(message) and not os.path.exists("died"):
        open("died", "w").close()
        os.write(self.fileno(), bytes([0, 1, 0, 0]) + b"and no more")
        os.kill(os.getpid(), 9)
    send(self, message)
multiprocessing.connection.Connection.send = send
"""
    done = finished("export", books, "--format", "jsonl", "--jobs", 2, setup=setup)
    assert Path("died").exists() and done.stdout == cli("export", books, "--format", "jsonl").stdout


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_a_script_without_the_guard_is_told_so(books, method):
    start = f"import multiprocessing, scant\nmultiprocessing.set_start_method({method!r}, force=True)\n"
    Path("script.py").write_text(start + "print(scant.validate('books', jobs=2))")
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=120)
    assert done.stdout == "" and "could not start" in done.stderr.splitlines()[-1]


def test_a_worker_that_died_while_idle_takes_no_document_with_it():
    with closing(Pool(1)) as pool:
        (pid,) = pool.start(os.readlink, ["/proc/self"])()
        os.kill(int(pid), signal.SIGKILL)
        wait_for(lambda: int(pid) not in [child.pid for child in multiprocessing.active_children()])
        assert pool.start(abs, [-1])() == [1]


def test_a_book_in_the_output_folder_is_not_taken_for_a_copy(cli, books):
    write_pair(books / "more", name="0").joinpath("0.ann").unlink()
    assert "left out 1 of 7" in cli("segment", books, "-o", books / "more", code=1).stderr


def test_output_inside_the_library_is_not_read_as_more_books(cli, books):
    for _ in range(2):
        assert "Wrote 6 texts" in cli("segment", books, "-o", books / "out").stderr
    assert len(os.listdir(books / "out")) == 12


def test_a_name_that_cannot_be_written_costs_only_its_book(cli, books):
    with zipfile.ZipFile("odd.zip", "w") as archive:
        for name in ("a" * 300, "b.ann/c", "b", "z"):
            archive.writestr(f"{name}.txt", "It rained all night.")
    assert "left out 2 of 4" in cli("segment", "odd.zip", "-o", "out", code=1).stderr
    assert Path("out/z.ann").exists()


def test_a_surprise_while_checking_costs_only_its_document(cli, books, monkeypatch):
    load = BratEntry.load
    monkeypatch.setattr(
        BratEntry, "load", lambda self, options: 1 / 0 if self.id == "2" else load(self, options)
    )
    done = cli("export", books, "--format", "jsonl", "--skip-invalid")
    assert "2.txt" in done.stderr and "ZeroDivision" in done.stderr and len(done.stdout.splitlines()) == 5


def test_two_runs_may_write_into_one_folder(cli, books, reads):
    write_pair(Path("more"), name="a")
    write_pair(Path("more"), name="b")
    with started(
        command("segment", books, "-o", "out", "--jobs", 1, setup=STALLING.format(worth=0, seconds=600))
    ):
        wait_for(lambda: len(saved()) == 4)
        cli("segment", "more", "-o", "out", "--jobs", 1)
        assert len(saved()) == 4 and Path("out/b.ann").exists()


@pytest.mark.parametrize("job", ["segment", "vdl", "export --format jsonl --skip-invalid"])
def test_each_bad_file_is_named_and_the_rest_are_done(cli, books, job):
    expected = cli(*job.split(), books).stdout
    for name in ("latin", "twin", "loop", "huge", os.fsdecode(b"caf\xe9")):
        write_pair(books, KITCHEN, name=name)
    (books / "latin.txt").write_bytes(b"\0\1\2\xff")
    (books / "twin.TXT").write_text("Which?")
    (books / "loop.txt").unlink()
    (books / "loop.txt").symlink_to("loop.txt")
    os.truncate(books / "huge.txt", 10**9)
    done = finished(*job.split(), books, "--jobs", 2)
    assert (done.stdout, done.returncode) == (expected, 0 if "export" in job else 1)
    for cause in (
        "save it as UTF-8",
        "both be called",
        "symbolic links",
        "over the limit",
        "cannot be decoded",
    ):
        assert cause in done.stderr


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        ("os.kill(os.getpid(), 9)", "died"),
        ("raise MemoryError", "too little memory"),
        ("[][0]", "IndexError"),
    ],
)
@pytest.mark.parametrize("job", ["segment", "export --format iob --skip-invalid"])
def test_a_book_that_breaks_its_worker_costs_only_itself(cli, books, job, mishap, cause):
    setup = STALLING.format(worth=0, seconds=0).replace(
        "time.sleep(0", f"self.id == '2' and exec('{mishap}'); (0"
    )
    done = finished(*job.split(), books, "--jobs", 2, setup=f"import os\n{setup}")
    assert "2.txt: " in done.stderr and cause in done.stderr
    for path in books.glob("2.*"):
        path.unlink()
    assert done.stdout == cli(*job.split(), books).stdout


def test_without_skip_invalid_a_failure_while_converting_writes_nothing(cli, books, reads):
    write_pair(books, KITCHEN, KITCHEN.replace("T1", "T2"), name="overlap")
    arguments = ["export", books, "--format", "sceneml", "--ignore", "sds-overlap", "-o", "out"]
    assert "XML cannot hold" in cli(*arguments, code=1).stderr
    assert os.listdir() == ["books"]
    assert "XML cannot hold" in cli(*arguments, "--skip-invalid").stderr
    assert sorted(os.listdir("out")) == [f"{number}.xml" for number in range(6)]


def test_a_run_in_which_all_fail_keeps_the_earlier_output(cli, books):
    Path("out.json").write_text("earlier")
    for path in books.glob("*.txt"):
        path.write_bytes(b"\0\1\2\xff")
    assert "left out all 6" in cli("segment", books, "-o", "out.json", code=1).stderr
    assert Path("out.json").read_text() == "earlier"


def test_a_pipe_among_the_texts_is_read_once(books):
    arguments = ["segment", "/dev/stdin", books / "1.txt", "--jobs", 2, "--format", "json"]
    done = finished(*arguments, input=(books / "1.txt").read_text("utf-8"))
    piped, stored = json.loads(done.stdout)["documents"]
    assert piped["passages"] == stored["passages"] != []


def test_the_python_functions_do_what_the_commands_do(cli, books):
    (books / "bad.txt").write_bytes(b"\0\1\2\xff")
    for name, function in {"segment": scant.segment_files, "vdl": scant.find_vdl_in_files}.items():
        with pytest.warns(scant.ScantWarning, match="bad.txt"):
            done = function(books, "called.csv")
        assert (done.documents, len(done.failures)) == (6, 1)
        cli(name, books, "-o", "typed.csv", code=1)
        assert Path("called.csv").read_bytes() == Path("typed.csv").read_bytes()
    summary = scant.find_vdl_in_files([books / "0.txt"], "tagged", summary=True).summary
    assert summary.as_json()["summary"][0]["book"] == "0"
    with pytest.raises(scant.UsageError, match="save it"):
        scant.segment_files(books, model=scant.load_model("segmenter"))


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("stream", [Terminal, io.StringIO])
def test_progress_is_a_bar_on_a_terminal_and_lines_in_a_log(books, monkeypatch, stream):
    monkeypatch.setattr(sys, "stderr", stream())
    scant.segment_files(books, "quick.csv")
    assert stream is Terminal or sys.stderr.getvalue() == ""
    monkeypatch.setattr(progress, "monotonic", iter(range(0, 10**4, 100)).__next__)
    scant.segment_files(books, "slow.csv")
    shown = sys.stderr.getvalue()
    assert "texts: 5 of 6" in shown and "left" in shown
    assert ("|" in shown, "\r" in shown, "\n" not in shown) == (stream is Terminal,) * 3
    assert not shown.split("\r")[-2].strip() if stream is Terminal else shown.count("\n") == 5


def test_output_streams_while_later_texts_wait(books):
    setup = STALLING.format(worth=0, seconds=600)
    with started(command("export", books, "--format", "jsonl", "--jobs", 1, setup=setup)) as process:
        assert json.loads(process.stdout.readline())["id"] == "0"
        assert process.poll() is None


def test_a_small_run_keeps_nothing_aside(books, monkeypatch):
    monkeypatch.setattr(batch, "Unfinished", None)
    assert scant.export(books, "out.iob", format="iob").documents == 6
