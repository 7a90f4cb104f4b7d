"""Run `scant` as a real process, to do to it what cannot be done to a function."""

import subprocess
import sys
import time
from contextlib import contextmanager

import psutil


def command(*arguments, setup=""):
    """`setup` is Python that runs first, in the same process."""
    program = f"{setup}\nfrom scant.cli import main\nmain(prog_name='scant')"
    return [sys.executable, "-c", program, *map(str, arguments)]


def finished(*arguments, setup="", through=(), **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300} | options
    done = subprocess.run([*through, *command(*arguments, setup=setup)], encoding="utf-8", **options)
    assert "Traceback" not in done.stderr and "Exception ignored" not in done.stderr, done.stderr
    return done


@contextmanager
def started(arguments, **options):
    """A process with a group of its own, as a shell gives it. It does not outlive the block."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    with psutil.Popen(arguments, encoding="utf-8", start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                process.kill()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


def contents(path):
    """All that a file or folder holds, hidden names included."""
    if path.is_file():
        return path.read_bytes()
    return {str(one.relative_to(path)): one.is_file() and one.read_bytes() for one in path.rglob("*")}
