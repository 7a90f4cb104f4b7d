"""How long a book takes to read, beside how long its text takes to segment, in CPU seconds.

python benchmarks/books.py BOOK...
"""

import sys
import time
from functools import partial
from pathlib import Path

import scant
from scant.corpus.texts import find_texts


def cpu_seconds(job):
    """The best of three runs, so that imports and loading the model do not count."""
    times = []
    for _ in range(3):
        started = time.process_time()
        job()
        times.append(time.process_time() - started)
    return min(times)


def read(path):
    [document] = find_texts(path)
    return document


if __name__ == "__main__":
    print("| Book | Words | Reading | Segmenting | Share |\n|---|--:|--:|--:|--:|")
    for path in map(Path, sys.argv[1:]):
        text = read(path).text
        reading, segmenting = cpu_seconds(partial(read, path)), cpu_seconds(partial(scant.segment, text))
        figures = f"{len(text.split()):,} | {reading:.3f} | {segmenting:.2f} | {reading / segmenting:.0%}"
        print(f"| {path.name} | {figures} |")
