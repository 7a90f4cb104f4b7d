"""Retrain both shipped segmenters: `python tools/train_segmenter.py OUT`, with classics@2.0.0 fetched.

It needs no GPU, and 10 GB in OUT/checkpoints. If it is stopped, run it again and it goes on where it was.
The models are then in OUT/accurate and OUT/segmenter.
"""

import os
import sys
from pathlib import Path

import scant

RECIPES = {
    "accurate": {"revision": "e2da8e2f811d1448a5b465c236feacd80ffbac7b"},
    "segmenter": {"teacher": "accurate"},
}

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    corpus = scant.read("classics@2.0.0")
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    os.chdir(sys.argv[1])  # the settings are saved, so they must name no path of this machine's
    for name, settings in RECIPES.items():
        if not Path(name).exists():
            model = scant.train(name, corpus, name, settings={**settings, "checkpoints": "checkpoints"})
            print(f"{name}: {model.tuned}")
