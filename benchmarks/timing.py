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


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak memory of the largest process."""


def measure(*command: object, repeats: int = 3) -> Timing:
    """The quickest of several runs."""
    runs = []
    for _ in range(repeats):
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)], capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stderr}")
        runs.append(Timing(*map(float, done.stdout.split())))
    return min(runs)
