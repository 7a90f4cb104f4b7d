"""Time whole processes, as a user meets them."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

SCANT = [str(Path(sys.executable).with_name("scant"))]
PEERS = [sys.executable, str(Path(__file__).with_name("peers.py"))]

# A child's peak memory starts from its parent's, so a bare interpreter stands between us and the command.
_LAUNCHER = """
import os, subprocess, sys, time
started = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""
# The functions are imported before the clock starts. What they import when called is counted.
_CALLER = """
import resource, sys, time, scant
call = compile(sys.argv[1], "call", "exec")
globals().update({name: getattr(scant, name) for name in call.co_names if name in scant.__all__})
started, used = time.perf_counter(), time.process_time()
exec(call)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(time.perf_counter() - started, time.process_time() - used, peak)
"""


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak memory of the largest process."""


def measure(*command: object, repeats: int = 3) -> Timing:
    """The quickest of several runs."""
    return min(_run("-S", "-c", _LAUNCHER, *command) for _ in range(repeats))


def measure_call(statement: str) -> Timing:
    """One statement in a fresh interpreter, with scant's functions at hand."""
    return _run("-c", _CALLER, statement)


def _run(*arguments: object) -> Timing:
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{arguments[2:]} failed:\n{done.stderr}")
    return Timing(*map(float, done.stdout.split()))
