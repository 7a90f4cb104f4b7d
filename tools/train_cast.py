"""Retrain the shipped model of casts: `python tools/train_cast.py OUT`.

It needs the `bert` extra and `scant corpus fetch classics@2.0.0`, and takes about two minutes on one core.
"""

import sys
from pathlib import Path

import torch

import scant
from scant.models.cast.training import CastSettings, train_cast

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    torch.set_num_threads(1)
    f1 = train_cast(scant.read("classics@2.0.0"), Path(sys.argv[1]), CastSettings())
    print(f"F1 on the rows of dev: {f1:.3f}")
