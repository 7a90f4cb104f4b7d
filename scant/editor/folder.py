"""The documents of one annotator, which are all that the editor can reach."""

import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from scant.brat.disputes import count_open_disputes
from scant.corpus.folders import DECISIONS, PROJECT_FILE, brat_entries, with_consensus_ids, with_suffix
from scant.editor.files import BratPair, OpenDocument, escaped
from scant.errors import ScantError, ScantWarning, UsageError
from scant.schema import LAYERS, SEGMENT_TYPES
from scant.util.files import File, UnreadableError, as_on_disk, composed, list_files
from scant.util.messages import listed
from scant.util.output import StrPath, real_path, require_unsealed

KEPT_OPEN = 16
"""Documents that are kept in memory, with their steps to undo."""


class DocumentProgress(NamedTuple):
    id: str
    words: int = 0
    scenes: int = 0
    share: float = 0
    """How much of the text lies in a segment."""
    layers: tuple[str, ...] = ()
    finished: tuple[str, ...] = ()
    disputes: int = 0
    errors: int = 0


class AnnotatorFolder:
    def __init__(self, project: StrPath, annotator: str | None = None) -> None:
        if not Path(project).is_dir():
            raise ScantError(f"{project} is not a folder; `scant init` starts a project")
        self.path = _chosen(Path(project), annotator)
        require_unsealed(self.path)
        self.name = escaped(composed(Path(os.path.abspath(self.path)).name))
        self._project, self._real = real_path(project), real_path(self.path)
        self._open: dict[str, OpenDocument] = {}
        self._lock = Lock()
        pairs = self._all_pairs()
        if foreign := [name for name, pair in pairs.items() if not self._is_own(pair)]:
            message = f"left out {listed(foreign, 3)}, since a link leads out of {self.path}; copy the files"
            warnings.warn(message, ScantWarning, stacklevel=2)
        if len(foreign) == len(pairs):
            raise ScantError(f"{self.path} holds no .txt; add texts with `scant init`")

    def _all_pairs(self) -> dict[str, BratPair]:
        files = with_consensus_ids(list_files(self.path))
        annotations = with_suffix(files, ".ann")
        return {
            escaped(name): BratPair(txt, annotations.get(name) or File(txt.path[: -len(".txt")] + ".ann"))
            for name, txt in with_suffix(files, ".txt").items()
        }

    def _is_own(self, pair: BratPair) -> bool:
        """Annotators may share a text through a link, but never an annotation."""
        txt, ann = (Path(os.path.realpath(file.path)) for file in pair)
        is_shared = txt.is_relative_to(self._project)
        return ann.is_relative_to(self._real) and (is_shared or txt.is_relative_to(self._real))

    def pairs(self) -> dict[str, BratPair]:
        """As they are now, so that a text that was added since the start is there too."""
        return {name: pair for name, pair in self._all_pairs().items() if self._is_own(pair)}

    def progress(self) -> list[DocumentProgress]:
        return [_progress(name, pair.packed()) for name, pair in self.pairs().items()]

    @contextmanager
    def opened(self, name: str) -> Iterator[OpenDocument]:
        """A document as it is on disk, for one request at a time. An unknown name is a `KeyError`."""
        with self._lock:
            document = self._open.pop(name, None)
            if not (document and self._is_own(document.pair) and document.is_current()):
                pair = self.pairs()[name]
                require_unsealed(pair.ann.path)
                document = OpenDocument(pair)
            self._open[name] = document
            if len(self._open) > KEPT_OPEN:
                del self._open[next(iter(self._open))]
            yield document


def _chosen(project: Path, annotator: str | None) -> Path:
    files = list_files(project)
    names = _annotators(files, named=annotator is not None)
    if annotator is None and len(names) > 1:
        raise UsageError(f"{project} has the annotators {listed(names)}; say which with --annotator")
    if annotator is not None and composed(annotator) not in names:
        others = f"it has {listed(names)}" if names else "leave out --annotator"
        raise UsageError(f"{project} has no annotator {annotator!r}; {others}")
    return project / as_on_disk(project, annotator or names[0]) if names else project


def _annotators(files: Mapping[str, File], named: bool) -> list[str]:
    is_project = named or PROJECT_FILE in files or any(entry.annotator for entry in brat_entries(files))
    if DECISIONS in files or not is_project:
        return []
    return sorted({name.partition("/")[0] for name in with_suffix(files, ".txt") if "/" in name})


def _progress(name: str, pair: BratPair) -> DocumentProgress:
    try:
        text = pair.txt.read_text()
        annotation, standoff, problems = pair.checked(errors_only=True)
    except UnreadableError:
        return DocumentProgress(name, errors=1)
    covered = sum(span.end - span.start for span in annotation.select(*SEGMENT_TYPES))
    return DocumentProgress(
        name,
        words=len(text.split()),
        scenes=len(set(annotation.scene_ids().values())),
        share=min(1, covered / max(1, len(text))),
        layers=tuple(filter(annotation.layers.__contains__, LAYERS)),
        finished=tuple(layer for layer in LAYERS if layer in (annotation.finished or ())),
        disputes=count_open_disputes(standoff),
        errors=sum(problem.severity == "error" for problem in problems),
    )
