"""`scant.label`: write sheets for a labeller, and turn the answers into brat pairs."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from scant.corpus.texts import Texts, find_texts
from scant.errors import ScantError, UsageError
from scant.projects.label.annotations import labelled
from scant.projects.label.answers import Answer, read_answer
from scant.projects.label.casts import book_of
from scant.projects.label.folder import SheetFolder
from scant.projects.label.sheets import GUIDELINES, sheets_of
from scant.util.checks import require_choice
from scant.util.output import StrPath, write_folder

UNNAMED = "unnamed-labeller"


@dataclass(slots=True)
class Labelling:
    """How far the work has got."""

    written: list[str] = field(default_factory=list)
    """The ids of the texts whose sheets all have sound answers."""
    waiting: list[str] = field(default_factory=list)
    """The names of the sheets with no answer yet."""
    faults: list[str] = field(default_factory=list)
    """What is wrong with the answers, each with its file and line."""


def label(
    texts: Texts,
    out: StrPath,
    *,
    sheets: StrPath,
    llm: str | None = None,
    task: str = "scenes",
    sheet_size: int = 400,
    force: bool = False,
) -> Labelling:
    """Write numbered sheets and instructions, and a brat pair for each text that has been answered.

    Args:
        texts: Files, folders or archives of texts. The other layers of an `.ann` beside a text are kept.
        out: The folder for the brat pairs.
        sheets: The folder for the sheets. The labeller leaves the answers in its sub-folder `answers`.
        llm: The name of the model that labels, which each span records as its origin.
        task: `scenes`, with their grades, links and entities, or `vdl`.
        sheet_size: The most sentences on a sheet. A longer text gets one for each chapter, or part of one.
        force: Replace annotations that are in the way.
    """
    require_choice("task", task, GUIDELINES)
    if sheet_size < 2:
        raise UsageError(f"a sheet holds at least 2 sentences, not {sheet_size}")
    labeller = re.sub(r"\s+", "-", (llm or "").strip()) or UNNAMED
    documents = list(find_texts(texts, with_annotations=True))
    sheets_by_id = {document.id: sheets_of(document, sheet_size) for document in documents}
    folder = SheetFolder(Path(sheets))
    folder.lay_out((sheet for own in sheets_by_id.values() for sheet in own), task)

    done, lines = Labelling(), folder.answers()
    by_book: dict[str, list[Answer]] = defaultdict(list)
    for document in documents:
        own = sheets_by_id[document.id]
        done.waiting += [sheet.name for sheet in own if sheet.name not in lines]
        answers = [read_answer(sheet, lines.pop(sheet.name), task) for sheet in own if sheet.name in lines]
        done.faults += [fault for answer in answers for fault in answer.faults]
        by_book[book_of(document.id)] += (sound := [answer for answer in answers if not answer.faults])
        if len(sound) == len(own):
            pair = {"txt": document.text, "ann": labelled(document, sound, task, labeller).standoff}
            try:
                write_folder(
                    out, ((f"{document.id}.{end}", one.encode()) for end, one in pair.items()), force
                )
                done.written.append(document.id)
            except ScantError as error:
                done.faults.append(str(error))
    done.faults += [
        f"{own[0].place}: there is no sheet {name}; start each answer with `# NAME`, as its sheet starts"
        for name, own in lines.items()
        if own and not (folder.path / f"{name}.sheet").exists()
    ]
    for book, answers in by_book.items():
        cast = folder.cast(book)
        cast.add(answers)
        folder.save_cast(book, cast)
    return done
