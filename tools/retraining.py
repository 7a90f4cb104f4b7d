"""What the commands that rebuild the shipped weights share."""

import os
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

import scant
from scant.corpus.manifest import Original
from scant.util.checksums import sha256

CORPUS = "classics@1.0.0"


def retrain(model: str, settings: dict, other_books: Mapping[str, Original], usage: str) -> None:
    """Train on `classics`, with its train split's books and the others as the unlabelled texts."""
    if len(sys.argv) != 3:
        sys.exit(usage)
    novels, out = (Path(argument).resolve() for argument in sys.argv[1:])
    corpus = scant.read(CORPUS)
    manifest = corpus.release.manifest
    names = {one.original for one in manifest.documents if one.split == "train"}
    books = {**{name: manifest.originals[name] for name in sorted(names)}, **other_books}
    with tempfile.TemporaryDirectory() as folder:
        (staged := Path(folder, settings["unlabelled"])).mkdir()
        for name, original in books.items():
            if not (novels / name).is_file() or sha256((novels / name).read_bytes()) != original.sha256:
                sys.exit(f"{novels / name} is missing, or is not the edition at {original.url}")
            (staged / name).write_bytes((novels / name).read_bytes())
        os.chdir(folder)  # the settings are saved, so they must name no path of this machine's
        try:
            scant.train(model, corpus, out, settings=settings)
        finally:
            os.chdir(novels)
