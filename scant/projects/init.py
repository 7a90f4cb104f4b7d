"""Lay out a brat project, or add texts and annotators to one. No file of an annotator's is ever replaced."""

from __future__ import annotations

import json
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from scant.brat.configuration import brat_configuration, renew_configuration
from scant.corpus.entries import Entry
from scant.corpus.folders import PROJECT_FILE, with_suffix
from scant.corpus.texts import find_texts
from scant.errors import ScantError, ScantWarning, UsageError
from scant.package import bundled
from scant.projects.first_annotations import empty_starts, predicted_starts
from scant.projects.texts import prepare
from scant.schema import LAYERS
from scant.util import parallel
from scant.util.checks import as_list, require_choice
from scant.util.files import as_on_disk, composed, list_files
from scant.util.git import keep_line_endings
from scant.util.messages import listed
from scant.util.output import StrPath, replacing, write_folder

_FOLDER_NAME = re.compile(r"(?!hidden_)\w(?:[\w .@-]{0,98}\w)?")


@dataclass(frozen=True, slots=True)
class Project:
    """`documents` are ids. `notes` say what the texts lost or had changed, and how annotations start."""

    path: Path
    annotators: Sequence[str]
    documents: Sequence[str]
    notes: Sequence[str]


class _Desk:
    """What one annotator's folder holds already."""

    def __init__(self, folder: Path) -> None:
        self.name = composed(folder.name)
        if folder.is_file():
            raise UsageError(f"{folder} is a file; give that annotator another name")
        files = list_files(folder) if folder.is_dir() else {}
        self.texts, self.annotated = with_suffix(files, ".txt"), with_suffix(files, ".ann")

    def missing(self, texts: Mapping[str, str]) -> Iterator[tuple[str, str]]:
        for name, text in texts.items():
            if name not in self.texts:
                yield f"{self.name}/{name}.txt", text
            elif self.texts[name].read_text() != text:
                raise ScantError(
                    f"{self.texts[name]} exists and is another text; give the new one another name"
                )

    def unannotated(self, texts: Mapping[str, str], own_too: bool) -> dict[str, str]:
        """The path of each `.ann` that is lacking, with its text."""
        own = self.texts.keys() - self.annotated.keys() if own_too else ()
        texts = {**{name: self.texts[name].read_text() for name in own}, **texts}
        return {f"{self.name}/{name}.ann": text for name, text in texts.items() if name not in self.annotated}


def init(
    directory: StrPath,
    texts: StrPath | Iterable[StrPath] = (),
    annotators: str | Iterable[str] = (),
    *,
    chapters: bool = False,
    pre_annotate: bool = False,
    model: StrPath | None = None,
    layers: str | Iterable[str] = (),
    jobs: int | None = 1,
) -> Project:
    """Give every annotator a folder with the texts. In a project that exists, add what is missing.

    Args:
        directory: The project's folder.
        texts: Files, folders or `.zip` files of stories.
        annotators: Their names, as a list or with commas between. A project remembers those that it has.
        chapters: Make each chapter of a book a document, as `BOOK/01`.
        pre_annotate: Fill each `.ann` that this call makes with what `analyze` finds.
        model: The name or folder of the model that predicts the scenes. By default the shipped segmenter.
        layers: Predict only these, of `segments`, `links`, `entities` and `vdl`. Links and entities come with
            their segments.
        jobs: The number of processes, or None for all cores on large input.
    """
    if model is not None and not pre_annotate:
        raise UsageError("a model is only used to pre-annotate; pass --pre-annotate too")
    if (layers := as_list(layers)) and not pre_annotate:
        raise UsageError("layers are only chosen to pre-annotate; pass --pre-annotate too")
    for layer in layers:
        require_choice("layer", layer, LAYERS)
    layers = [layer for layer in LAYERS if layer in layers or not layers]
    top = Path(directory)
    recorded = _recorded_annotators(top)
    names = _checked([*recorded, *(annotators.split(",") if isinstance(annotators, str) else annotators)])
    desks = [_Desk(top / as_on_disk(top, name)) for name in names]
    sources = find_texts(texts).entries
    new, notes = _prepared(_outside(sources, desks), chapters, jobs)
    held = _held(desks) if len(names) > len(recorded) else {}
    documents = sorted({*new, *(name for desk in desks for name in desk.texts)})
    if twice := set(documents).intersection(name.rpartition("/")[0] for name in documents):
        raise ScantError(
            f"{min(twice)} would be in {top} both whole and in chapters; use --chapters as before"
        )
    if not documents:
        raise UsageError(f"{top} has no texts yet; name at least one file or folder")
    files: dict[str, str] = {}
    lacking: dict[str, str] = {}
    for desk in desks:
        due = new if desk.name in recorded else held | new
        files.update(desk.missing(due))
        lacking |= desk.unannotated(due, own_too=pre_annotate)
    existing = [file for desk in desks for file in desk.annotated.values()]
    starts, remarks = (
        predicted_starts(lacking, existing, model, layers, jobs)
        if pre_annotate
        else empty_starts(lacking, existing)
    )
    files |= starts | {
        name: content for name, content in _fittings(names) if not (top / as_on_disk(top, name)).exists()
    }
    write_folder(top, ((name, content.encode()) for name, content in files.items()))
    copies = [file for desk in desks for file in desk.texts.values()]
    if keep_line_endings(top) and (crlf := [str(file) for file in copies if b"\r\n" in file.read()]):
        warnings.warn(
            f"git will now keep the CRLF line endings of {listed(crlf, 3)}; if git put them there, "
            "delete those texts and `git restore` them before you commit",
            ScantWarning,
            stacklevel=2,
        )
    renewed = [folder for folder in sorted(top.iterdir()) if folder.is_dir() and renew_configuration(folder)]
    notes += [
        f"{folder}: updated brat's configuration; it offers grades, and Enter saves a link as sequence"
        for folder in renewed
    ]
    if names != recorded:  # last, so that running it again completes a run that was cut short
        with replacing(top / PROJECT_FILE) as stream:
            stream.write((json.dumps({"annotators": names}, indent=2, ensure_ascii=False) + "\n").encode())
    return Project(top, names, documents, notes + remarks)


def _recorded_annotators(top: Path) -> list[str]:
    path = top / PROJECT_FILE
    if not path.exists():
        return []
    try:
        names = json.loads(path.read_bytes())["annotators"]
    except (ValueError, LookupError, TypeError, RecursionError):
        names = None
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ScantError(f"{path} is damaged; delete it, and name every annotator with --annotators")
    return list(map(composed, names))


def _checked(given: Iterable[str]) -> list[str]:
    names: dict[str, str] = {}
    for name in (composed(name.strip()) for name in given):
        if not _FOLDER_NAME.fullmatch(name) or name == PROJECT_FILE:
            raise UsageError(f"{name!r} cannot name an annotator's folder; use letters, digits and hyphens")
        if (other := names.setdefault(name.casefold(), name)) != name:
            raise UsageError(f"the annotators {other} and {name} differ only in case; rename one of them")
    if not names:
        raise UsageError("a new project needs annotators; name them, as in --annotators ana,ben")
    return list(names.values())


def _outside(sources: Iterable[Entry], desks: Iterable[_Desk]) -> list[Entry]:
    """The folder of texts may hold the project, whose own copies are not new texts."""
    copies = {os.path.abspath(file.path) for desk in desks for file in desk.texts.values()}
    return [source for source in sources if os.path.abspath(source.text_path) not in copies]


def _prepared(sources: Sequence[Entry], chapters: bool, jobs: int | None) -> tuple[dict[str, str], list[str]]:
    texts: dict[str, str] = {}
    notes = []
    origins: dict[str, str] = {}
    books = parallel.run(partial(prepare, chapters=chapters), sources, jobs, doing="texts")
    for source, book in zip(sources, books, strict=True):
        for name in book.texts:
            if re.search(r"(?:^|/)(?:\.|hidden_)", name):
                raise ScantError(f"{source.text_path}: brat hides a document called {name}; rename the file")
            if (other := origins.setdefault(name.casefold(), source.text_path)) != source.text_path:
                raise ScantError(
                    f"{other} and {source.text_path} would both be called {name}; rename one of them"
                )
        texts |= book.texts
        notes += [f"{source.text_path}: {note}" for note in book.notes]
        for doubt in book.doubts:
            warnings.warn(f"{source.text_path}: {doubt}", ScantWarning, stacklevel=3)
    return texts, notes


def _held(desks: Iterable[_Desk]) -> dict[str, str]:
    """The project's texts exactly as they stand, since annotations depend on them."""
    texts: dict[str, str] = {}
    for desk in desks:
        for name, file in desk.texts.items():
            if texts.setdefault(name, text := file.read_text()) != text:
                raise ScantError(f"{file} differs from another annotator's copy; see `scant validate`")
    return texts


def _fittings(annotators: Iterable[str]) -> Iterator[tuple[str, str]]:
    for path in sorted(bundled("guidelines").glob("*.md")):
        yield f"guidelines-{path.name}", path.read_text(encoding="utf-8")
    # Not at the top, where a brat server may put a configuration of its own.
    for annotator in annotators:
        for name, content in brat_configuration().items():
            yield f"{annotator}/{name}", content
