"""The folder that gets a brat pair for each text that is finished."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scant.corpus.loader import read
from scant.document import Document
from scant.errors import ScantError
from scant.labels.origins import origins
from scant.projects.label.annotations import labelled
from scant.projects.label.answers import Answer
from scant.schema import SEGMENT_LAYER, VDL_LAYER
from scant.util.files import as_on_disk
from scant.util.output import require_folder, require_room, require_unsealed, write_folder


@dataclass(frozen=True)
class PairFolder:
    path: Path
    task: str
    labeller: str
    force: bool

    def __post_init__(self) -> None:
        require_folder(self.path)

    def write(self, document: Document, answers: Sequence[Answer]) -> None:
        pair = {"txt": document.text, "ann": labelled(document, answers, self.task, self.labeller).standoff}
        write_folder(
            self.path, ((f"{document.id}.{end}", one.encode()) for end, one in pair.items()), self.force
        )

    def require_room(self, document: Document) -> None:
        """Before its labels are known, any annotation is taken to differ from them."""
        text, ann = self._paths(document)
        require_unsealed(text)
        if text.exists() and text.read_bytes() != document.text.encode():
            require_room(text, self.force)
        require_room(ann, self.force)

    def is_labelled(self, document: Document) -> bool:
        """Whether the pair is this labeller's work on this text, though perhaps from other sheets."""
        _, ann = self._paths(document)
        if not self.force and ann.exists():
            with suppress(ScantError):
                [found] = read(ann)
                made = origins(found.annotation, VDL_LAYER if self.task == "vdl" else SEGMENT_LAYER)
                return found.text == document.text and {one.model for one in made} == {self.labeller}
        return False

    def _paths(self, document: Document) -> list[Path]:
        return [self.path / as_on_disk(self.path, f"{document.id}.{end}") for end in ("txt", "ann")]
