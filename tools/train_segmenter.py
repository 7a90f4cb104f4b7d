"""Retrain the shipped scene segmenter: `python tools/train_segmenter.py NOVELS OUT`.

NOVELS is a folder with the files that `classics` was cut from, whose addresses are in its manifest, and
those in OTHER_BOOKS. The teachers label these and the books of the train split, and no other.
"""

import os
import sys
import tempfile
from pathlib import Path

import scant
from scant.corpus.manifest import Original, sha256

CORPUS = "classics@1.0.0"
BOOKS = "books"
SETTINGS = {"unlabelled": BOOKS, "teachers": 5, "epochs": 36}
LITBANK = (
    "https://raw.githubusercontent.com/dbamman/litbank/3e50db0ffc033d7ccbb94f4d88f6b99210328ed8/original"
)
OTHER_BOOKS = {
    "1327_elizabeth_and_her_german_garden.txt": (
        "60164759791372183711037b684e8d2b3dcecb8140f98606dce462a6454156c3"
    ),
    "238_dear_enemy.txt": "f86316f2360fff283ac5dd93b59013ef2fcd9bdca317a66985ed106aeb81839b",
    "876_life_in_the_ironmills_or_the_korl_woman.txt": (
        "48db9d8a09ba5c34ddf9571f37d1aeaad055344d7f5f6b4a5b9f3c13a6998342"
    ),
}


def main(novels: Path, out: Path) -> None:
    corpus = scant.read(CORPUS)
    manifest = corpus.release.manifest
    books = {
        one.original: manifest.originals[one.original] for one in manifest.documents if one.split == "train"
    }
    books |= {name: Original(f"{LITBANK}/{name}", digest) for name, digest in OTHER_BOOKS.items()}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)  # the settings are saved, so they must name no path of this machine's
        Path(BOOKS).mkdir()
        for name, original in books.items():
            if not (novels / name).is_file() or sha256((novels / name).read_bytes()) != original.sha256:
                sys.exit(f"{novels / name} is missing, or is not the edition at {original.url}")
            Path(BOOKS, name).write_bytes((novels / name).read_bytes())
        scant.train("segmenter", corpus, out, settings=SETTINGS)
        os.chdir(novels)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
