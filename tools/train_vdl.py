"""Retrain the shipped VDL tagger: `python tools/train_vdl.py NOVELS OUT`.

NOVELS is a folder with the files that `classics` was cut from, whose addresses are in its manifest. The
teachers label the books of the train split, and no other. It takes minutes on a GPU and hours without one.
"""

import os
import sys
import tempfile
from pathlib import Path

import scant
from scant.corpus.manifest import sha256

CORPUS = "classics@1.0.0"
BOOKS = "classics-train-books"
SETTINGS = {"unlabelled": BOOKS, "teachers": 5, "epochs": 20}


def main(novels: Path, out: Path) -> None:
    corpus = scant.read(CORPUS)
    manifest = corpus.release.manifest
    chapters = [listing for listing in manifest.documents if listing.split == "train"]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)  # the settings are saved, so they must name no path of this machine's
        Path(BOOKS).mkdir()
        for name in {chapter.original for chapter in chapters}:
            content = (novels / name).read_bytes()
            if sha256(content) != manifest.originals[name].sha256:
                sys.exit(f"{novels / name} is not the edition at {manifest.originals[name].url}")
            Path(BOOKS, name).write_bytes(content)
        scant.train("vdl", corpus, out, settings=SETTINGS)
        os.chdir(novels)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
