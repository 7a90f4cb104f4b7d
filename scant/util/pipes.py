"""How pipes differ on Windows."""

import errno
import sys

WINDOWS = sys.platform == "win32"


def usable_pipes(wanted: int) -> int:
    """Windows waits on at most 63 handles at once. This leaves two spare, as the standard library does."""
    return min(wanted, 61) if WINDOWS else wanted


def is_closed_pipe(error: BaseException) -> bool:
    """Windows says EINVAL when the reader has gone. For a bad file name it says so too, with the name."""
    invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (WINDOWS and invalid)
