"""Write a folder of documents, which may lie among the texts that are being read."""

import os
from collections.abc import Iterable, Iterator, Sequence
from errno import EEXIST, EILSEQ, EINVAL, EISDIR, ENAMETOOLONG, ENOTDIR
from pathlib import Path

from scant.brat.notes import has_predictions
from scant.corpus.entries import Entry
from scant.errors import ScantError, UsageError
from scant.util.batch import Batch
from scant.util.checkpoints import Piece
from scant.util.files import File
from scant.util.output import ANN_SUFFIXES

_FAULTS_OF_A_NAME = (EEXIST, EILSEQ, EINVAL, EISDIR, ENAMETOOLONG, ENOTDIR)


def files_of(
    pieces: Iterable[tuple[Entry, Piece]], suffix: str, by_annotator: bool = False
) -> Iterator[tuple[str, bytes]]:
    for entry, piece in pieces:
        stem = entry.name if by_annotator else entry.id
        if suffix == ".ann":
            yield f"{stem}.txt", piece.text
        yield stem + suffix, piece.content


def add_each(
    batch: Batch[Entry], folder: Path, suffix: str, pieces: Iterable[tuple[Entry, Piece]]
) -> Iterator[tuple[Entry, Piece]]:
    """Write each document as it comes, and pass it on. One that cannot be written costs only itself."""
    inputs = {os.path.realpath(entry.text_path) for entry in batch.items}
    for entry, piece in pieces:
        stem = folder / entry.id
        try:
            _require_room(stem, piece, inputs)
            batch.add_files(files_of([(entry, piece)], suffix))
        except UsageError:
            raise
        except ScantError as error:
            batch.fail(str(error))
        except OSError as error:
            if error.errno not in _FAULTS_OF_A_NAME:  # a full disk would fail the others too
                raise
            batch.fail(f"{entry.text_path}: it cannot be written as {stem}: {error.strerror}; rename it")
        else:
            yield entry, piece


def _require_room(stem: Path, piece: Piece, inputs: set[str]) -> None:
    # Where case matters, such a file would be shadowed rather than replaced.
    for other in (Path(f"{stem}{suffix}") for suffix in ANN_SUFFIXES):
        if other.exists() and not Path(f"{stem}.ann").exists():
            raise ScantError(f"{other} exists; write to another folder")
    text = Path(f"{stem}.txt")
    if os.path.realpath(text) in inputs and text.read_bytes() != piece.text:
        raise ScantError(f"{text} is one of the texts, and would be replaced; write to another folder")


def earlier_copies(entries: Sequence[Entry], folder: Path) -> set[str]:
    """The ids of the texts that an earlier run wrote into `folder`, if that lies inside the library."""
    by_place = {os.path.abspath(entry.text_path): entry for entry in entries}
    copies = set()
    for entry in entries:
        copy = by_place.get(os.path.abspath(folder / f"{entry.id}.txt"), entry)
        if copy is not entry and (_is_predicted(folder / f"{entry.id}.ann") or _are_alike(entry, copy)):
            copies.add(copy.id)
    return copies


def _is_predicted(ann: Path) -> bool:
    return has_predictions(File.at(ann).packed().content or b"")


def _are_alike(*entries: Entry) -> bool:
    return len({File.at(entry.text_path).packed().content for entry in entries}) == 1
