"""A document as a brat pair. `scant.brat` has the syntax, and `validation.standoff` reads it."""

from scant.document import Document
from scant.errors import UsageError
from scant.formats.writer import Writer, lost_exact_segments
from scant.util.checkpoints import Piece


class BratWriter(Writer):
    file_suffix = ".ann"

    def check(self, to_file: bool, size: int = 0) -> None:
        if not to_file:
            raise UsageError("brat is two files for each document; name a folder with -o")

    def piece(self, document: Document) -> Piece:
        return Piece(document.standoff.encode(), lost_exact_segments(document), document.text.encode())
