"""Time each decoder on a novel of 10,000 sentences and 400 scenes, and on ten times that.

Usage: python benchmarks/decoding.py
"""

import time

import numpy as np

from scant.models.decoding import DECODERS, Decoding, decode
from scant.util.tables import Table

SIZES = (10_000, 100_000)
SENTENCES_IN_A_SCENE = 25


def slowest(decoder, size):
    """CPU seconds, on the worst of peaked, uniform and flat scores."""
    draws = np.random.default_rng(0).random(size)
    seconds = []
    for scores in draws**20, draws, np.zeros(size):
        started = time.process_time()
        decode(scores, Decoding(decoder, scenes=size // SENTENCES_IN_A_SCENE))
        seconds.append(time.process_time() - started)
    return max(seconds)


if __name__ == "__main__":
    rows = [[decoder, *(slowest(decoder, size) for size in SIZES)] for decoder in DECODERS]
    print(Table("CPU seconds", ["decoder", *(f"{size:,} sentences" for size in SIZES)], rows).as_text())
