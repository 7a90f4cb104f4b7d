"""Nothing leaves the machine, and no library leaves an id or a log of events in the user's folders."""

import os
import shutil
import subprocess
import sys
import tempfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from processes import command

import scant

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these move the home folder with HOME")

# Python's own sockets. A library with sockets of its own shows in what it stores.
NO_NETWORK = """
import os, socket, sys
def refuse(event, arguments):
    sends = event in ("socket.connect", "socket.sendto") and arguments[0].family != socket.AF_UNIX
    if sends or event == "socket.getaddrinfo":
        print(event, arguments, file=sys.stderr, flush=True)
        os._exit(3)
sys.addaudithook(refuse)
"""
PIPELINE = """
import spacy
nlp = spacy.blank("en")
nlp.add_pipe("scant_scenes")
nlp.add_pipe("scant_vdl")
docs = list(nlp.pipe(["A grey cat lay on the wall."] * 2, n_process={}, batch_size=1))
assert all(doc.spans["scenes"] for doc in docs)
"""


@pytest.fixture
def left_by(tmp_path, monkeypatch):
    """Runs a command as a new user, with no variable that silences telemetry, and lists the files left."""
    monkeypatch.chdir(tmp_path)
    scant.export("sample:test", "books", format="brat", annotator="first")
    home = Path(tempfile.mkdtemp())  # a socket is made there, and its path must be short
    Path("home").symlink_to(home)

    def run(arguments, **variables):
        kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
        variables |= kept | {"HOME": str(home), "TMPDIR": str(home), "OMP_NUM_THREADS": "1"}
        done = subprocess.run(arguments, env=variables, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return sorted(str(path.relative_to(home)) for path in home.rglob("*") if not path.is_dir())

    yield run
    shutil.rmtree(home)


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    "job", ["segment books", "vdl books --sentences -o a.csv", "report books -o page.html"]
)
def test_a_run_leaves_nothing(left_by, job, jobs):
    assert left_by(command(*job.split(), "--jobs", jobs, setup=NO_NETWORK)) == []
    assert os.listdir("home") == []


def test_workers_that_start_afresh_leave_nothing(left_by):
    setup = "import multiprocessing; multiprocessing.set_start_method('spawn')"
    assert left_by(command("segment", "books", "--jobs", 2, setup=setup)) == []


@pytest.mark.parametrize("processes", [1, 2])
def test_the_spacy_components_leave_nothing(left_by, processes):
    pytest.importorskip("spacy")
    assert left_by([sys.executable, "-c", NO_NETWORK + PIPELINE.format(processes)]) == []


def test_a_dask_worker_leaves_nothing(left_by):
    pytest.importorskip("distributed")
    program = """
import distributed
options = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": "dask"}
with distributed.LocalCluster(**options) as cluster:
    import scant  # after the worker has started, so that it inherits nothing
    assert scant.segment_files("books", "out.csv", scheduler=cluster.scheduler_address).documents
"""
    assert left_by([sys.executable, "-c", program], DASK_TEMPORARY_DIRECTORY="dask") == []


def test_a_plot_leaves_only_the_list_of_fonts(left_by):
    (left,) = left_by(command("vdl", "books", "--plot", "plot.png", setup=NO_NETWORK))
    assert "matplotlib/fontlist" in left


def test_a_runtime_that_was_loaded_before_scant_is_told_to_stop(left_by):
    program = """
import onnxruntime
calls, start = [], onnxruntime.InferenceSession
onnxruntime.disable_telemetry_events = lambda: calls.append("stop")
onnxruntime.InferenceSession = lambda *given, **named: calls.append("start") or start(*given, **named)
import scant
scant.segment("It rained.")
assert calls == ["stop", "start"], calls
"""
    left_by([sys.executable, "-c", program], ORT_DISABLE_TELEMETRY="1")  # or this test would itself report


@pytest.mark.parametrize("first", ["scant", "huggingface_hub.constants"])
def test_the_hub_is_asked_for_the_encoder_and_told_nothing_else(left_by, first):
    pytest.importorskip("transformers")
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path, self.headers["User-Agent"]))
            self.send_error(404)

        do_HEAD = do_POST = do_GET

    program = f"""
import {first}, scant, pytest
with pytest.raises(scant.ScantError, match="cannot load the encoder"):
    scant.train("bert", "books", settings={{"encoder": "our/encoder"}})
"""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        Thread(target=hub.serve_forever, daemon=True).start()
        try:
            left_by([sys.executable, "-c", program], HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}")
        finally:
            hub.shutdown()
    assert asked and all("our/encoder" in path for path, _ in asked), asked
    assert all("telemetry/off" in agent or "torch" not in agent for _, agent in asked), asked
