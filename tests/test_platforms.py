"""What Windows and Intel Macs do differently, played here."""

import errno
import multiprocessing.connection
import sys
from contextlib import closing

import pytest
from conftest import ROOT
from packaging.requirements import Requirement
from processes import finished

from scant.util import pipes
from scant.util.workers import Pool

AS_WINDOWS = """
import errno, io, sys, scant.util.pipes
scant.util.pipes.WINDOWS = True
class Closed(io.FileIO):
    def write(self, content):
        try:
            return super().write(content)
        except BrokenPipeError:
            raise OSError(errno.EINVAL, "Invalid argument") from None
import os
reader, writer = os.pipe()
os.close(reader)
sys.stdout = io.TextIOWrapper(io.BufferedWriter(Closed(writer, "w")))
"""
NO_RUNTIME = "import sys; sys.modules['onnxruntime'] = None"


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(pipes, "WINDOWS", True)


@pytest.mark.parametrize("job", ["--help", "validate sample", "export sample --format jsonl --jobs 2"])
def test_a_closed_pipe_ends_quietly_on_windows(job):
    assert finished(*job.split(), setup=AS_WINDOWS).stderr == ""


def test_a_bad_file_name_is_still_reported_on_windows(cli, windows, monkeypatch, tmp_path):
    def refuse(path, *_):
        raise OSError(errno.EINVAL, "Invalid argument", str(path))

    monkeypatch.setattr(type(tmp_path), "replace", refuse)
    assert "why?.txt: Invalid argument" in cli("stats", "sample", "-o", tmp_path / "why?.txt", code=1).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="it would take minutes to start the processes")
def test_windows_is_never_asked_to_wait_on_too_many_pipes(windows, monkeypatch):
    waited, wait = [], multiprocessing.connection.wait
    monkeypatch.setattr(multiprocessing, "Process", multiprocessing.get_context("fork").Process)
    monkeypatch.setattr(
        multiprocessing.connection,
        "wait",
        lambda pipes, *rest: waited.append(len(pipes)) or wait(pipes, *rest),
    )
    with closing(Pool(70)) as pool:
        tasks = [pool.start(abs, [-number]) for number in range(70)]
        assert [task() for task in tasks] == [[number] for number in range(70)]
    assert 50 < max(waited) <= 63


def test_a_worker_that_died_before_its_task_counts_as_dead_on_windows(windows, monkeypatch):
    def send(pipe, message):
        for child in set(multiprocessing.active_children()) - others:
            child.kill()
        raise OSError(errno.EINVAL, "Invalid argument")

    others = set(multiprocessing.active_children())
    with closing(Pool(1)) as pool:
        with monkeypatch.context() as patch:
            patch.setattr(multiprocessing.connection._ConnectionBase, "send", send)
            assert pool.start(abs, [-1])() is None
        assert pool.start(abs, [-1])() == [1]


@pytest.mark.parametrize(
    ("system", "machine", "python", "installed"),
    [
        ("darwin", "x86_64", "3.14", False),
        ("darwin", "x86_64", "3.13", True),
        ("darwin", "arm64", "3.14", True),
        ("linux", "x86_64", "3.14", True),
    ],
)
def test_onnx_runtime_is_asked_for_only_where_it_exists(system, machine, python, installed):
    project = pytest.importorskip("tomllib").loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    (runtime,) = [one for one in map(Requirement, project["dependencies"]) if one.name == "onnxruntime"]
    platform = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    assert runtime.marker.evaluate(platform) == installed


@pytest.mark.parametrize("job", ["validate sample", "export sample --format iob", "agree sample", "models"])
def test_commands_without_a_network_model_need_no_onnx_runtime(cli, job):
    assert finished(*job.split(), setup=NO_RUNTIME).stdout == cli(*job.split()).stdout


@pytest.mark.parametrize("job", ["segment", "vdl"])
def test_a_network_model_says_where_onnx_runtime_is_missing(job, tmp_path):
    (tmp_path / "a.txt").write_text("It rained all night.")
    done = finished(job, tmp_path / "a.txt", setup=NO_RUNTIME)
    assert done.returncode == 1 and "Python 3.13" in done.stderr and "damaged" not in done.stderr
