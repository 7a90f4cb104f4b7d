"""A real Dask scheduler and workers, each a process of its own on loopback."""

import json
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from processes import command, contents, finished, started, wait_for
from stories import write_pair

import scant

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# A worker that meets the book "fatal" dies. One that meets "held" says so and waits, unless another has.
PRELOAD = """
import os, pathlib, time
from scant.corpus.entries import BratEntry, FileEntry
for kind in BratEntry, FileEntry:
    def document(self, *options, read=kind.document):
        if self.id == "fatal":
            os._exit(1)
        if self.id == "held" and not os.path.exists("holder"):
            pathlib.Path("holder").write_text(str(os.getpid()))
            time.sleep(600)
        return read(self, *options)
    kind.document = document
"""


class Cluster:
    """It runs in a folder of its own, where no relative path of the tests leads anywhere."""

    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack
        (folder / "mishaps.py").write_text(PRELOAD)
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", "address.json")
        file = folder / "address.json"
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.workers = []

    def _start(self, role, *arguments):
        program = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *arguments]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return self._stack.enter_context(started(program, cwd=self.folder, **quiet))

    def grow_to(self, count):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        for _ in range(count - len(self.workers)):
            options = ["--no-nanny", "--nthreads", "2", "--preload", "mishaps.py", "--local-directory", "."]
            self.workers.append(self._start("worker", self.address, *options))
        with distributed.Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=120)

    def holder(self):
        """The worker that is in the middle of the book "held"."""
        file = self.folder / "holder"
        pid = int(wait_for(lambda: file.exists() and file.read_text()))
        return next(worker for worker in self.workers if worker.pid == pid)


@contextmanager
def running(folder):
    with ExitStack() as stack:
        yield Cluster(folder, stack)


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    with running(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    (shared_cluster.folder / "holder").unlink(missing_ok=True)
    shared_cluster.grow_to(2)
    return shared_cluster


@pytest.fixture(autouse=True)
def books(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scant.export("sample", "books", format="brat")


def add_book(name):
    story = scant.read("sample")["side-b"]
    write_pair(Path("books"), *story.standoff.splitlines(), name=name, text=story.text)


@pytest.mark.parametrize(
    ("job", "out"), [("segment", "out"), ("analyze", "out.json"), ("export --format iob", "out.iob")]
)
def test_a_worker_that_is_killed_midway_changes_nothing(cli, cluster, job, out):
    add_book("held")
    cli(*job.split(), "books", "-o", f"alone/{out}", "--jobs", 1)
    with started(
        command(*job.split(), "books", "-o", f"spread/{out}", "--scheduler", cluster.address)
    ) as run:
        cluster.holder().kill()
        said = run.communicate(timeout=300)[1]
    assert run.returncode == 0, said
    assert contents(Path("spread")) == contents(Path("alone"))


@pytest.mark.parametrize("source", ["sample:train", "books.zip", "xml"])
def test_every_kind_of_source_travels(cli, cluster, source):
    shutil.make_archive("books", "zip", "books")
    scant.export("sample", "xml", format="sceneml")
    scant.export(source, "spread.parquet", format="sentences", scheduler=cluster.address)
    cli("export", source, "--format", "sentences", "-o", "alone.parquet")
    assert Path("spread.parquet").read_bytes() == Path("alone.parquet").read_bytes()


def test_bad_files_and_a_saved_model_behave_as_in_one_process(cli, cluster):
    Path("books/bad.txt").write_bytes(b"\0\1\2\xff")
    Path("books/bad.ann").touch()
    scant.train("even", "sample", "mine")
    for job, code in [("segment --model mine", 1), ("export --format jsonl --skip-invalid", 0)]:
        alone = cli(*job.split(), "books", code=code)
        spread = cli(*job.split(), "books", "--scheduler", cluster.address, code=code)
        assert (spread.stdout, spread.stderr) == (alone.stdout, alone.stderr)
        assert "bad.txt" in spread.stderr


def test_workers_with_another_scant_are_refused(cluster):
    setup = "import scant.package; scant.package.VERSION = '9.9.9'"
    done = finished("segment", "books", "--scheduler", cluster.address, setup=setup)
    assert done.returncode == 1 and f"a worker has scant {scant.__version__}, not 9.9.9" in done.stderr


def test_a_book_that_kills_every_worker_is_left_out(cli, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    expected = cli("export", "books", "--format", "iob").stdout
    add_book("fatal")
    with running(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.grow_to(3)
        done = finished(
            "export", "books", "--format", "iob", "--skip-invalid", "--scheduler", cluster.address
        )
    assert done.stdout == expected and "fatal.txt: the process that worked on it died" in done.stderr


def test_a_lost_scheduler_ends_the_run_with_a_message(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "5s")
    add_book("held")
    with running(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.grow_to(1)
        with started(command("segment", "books", "-o", "out.csv", "--scheduler", cluster.address)) as run:
            cluster.holder()
            cluster.scheduler.kill()
            said = run.communicate(timeout=300)[1]
    assert run.returncode == 1 and f"the cluster at {cluster.address} failed" in said
    assert "Traceback" not in said and not Path("out.csv").exists()


def test_a_run_waits_for_the_first_worker(cli, tmp_path_factory):
    arguments = ["export", "books", "--format", "jsonl"]
    with (
        running(tmp_path_factory.mktemp("cluster")) as cluster,
        started(command(*arguments, "--scheduler", cluster.address)) as run,
    ):
        assert "has no worker; waiting" in run.stderr.readline()
        cluster.grow_to(1)
        assert run.communicate(timeout=300)[0] == cli(*arguments).stdout


def test_a_wrong_address_says_why(cli):
    with socket.socket() as silent, dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert "no Dask scheduler answers" in cli("vdl", "books", "--scheduler", address, code=1).stderr
        assert "either" in cli("vdl", "books", "--scheduler", address, "--jobs", 2, code=2).stderr
    assert "needs an address" in cli("vdl", "books", "--scheduler", "", code=2).stderr
    assert "not an address" in cli("vdl", "books", "--scheduler", "pigeon://127.0.0.1", code=2).stderr
