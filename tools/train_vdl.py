"""Retrain the shipped VDL tagger: `python tools/train_vdl.py NOVELS OUT`.

NOVELS is a folder with the files that classics@1.0.0 was cut from, whose addresses are in its manifest. The
teachers label the books of the train split, and no other. It takes minutes on a GPU and hours without one.
"""

import os
import sys
import tempfile
from pathlib import Path

import scant
from scant.util.checksums import sha256

SETTINGS = {"unlabelled": "classics-train-books", "teachers": 5, "epochs": 20}

if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    novels, out = (Path(argument).resolve() for argument in sys.argv[1:])
    corpus = scant.read("classics@1.0.0")
    manifest = corpus.release.manifest
    with tempfile.TemporaryDirectory() as folder:
        (staged := Path(folder, SETTINGS["unlabelled"])).mkdir()
        for name in sorted({one.original for one in manifest.documents if one.split == "train"}):
            original = manifest.originals[name]
            if not (novels / name).is_file() or sha256((novels / name).read_bytes()) != original.sha256:
                sys.exit(f"{novels / name} is missing, or is not the edition at {original.url}")
            (staged / name).write_bytes((novels / name).read_bytes())
        os.chdir(folder)  # the settings are saved, so they must name no path of this machine's
        try:
            scant.train("vdl", corpus, out, settings=SETTINGS)
        finally:
            os.chdir(novels)
