"""`scant.label`: write sheets for a labeller or put them to a model, and turn the answers into brat pairs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from scant.corpus.texts import Texts, find_texts
from scant.document import Document
from scant.errors import ScantError, UsageError
from scant.pipeline.folders import earlier_copies
from scant.projects.label.annotations import origin_name
from scant.projects.label.answers import Answer, read_answer
from scant.projects.label.casts import books_of
from scant.projects.label.chat import Chat
from scant.projects.label.endpoint import Endpoint
from scant.projects.label.folder import ANSWERS, REFUSED, SheetFolder, as_in_header
from scant.projects.label.pairs import PairFolder
from scant.projects.label.sheets import GUIDELINES, Sheet, sheets_of
from scant.util.checks import require_choice
from scant.util.messages import excerpt
from scant.util.output import StrPath, real_path
from scant.util.progress import tracked


@dataclass(slots=True)
class Labelling:
    """How far the work has got."""

    written: list[str] = field(default_factory=list)
    """The ids of the texts whose sheets all have sound answers."""
    waiting: list[str] = field(default_factory=list)
    """The names of the sheets with no answer yet."""
    faults: list[str] = field(default_factory=list)
    """What is wrong with the answers, each with its file and line, and why a server gave none."""


def label(
    texts: Texts,
    out: StrPath,
    *,
    sheets: StrPath | None = None,
    endpoint: str | None = None,
    llm: str | None = None,
    task: str = "scenes",
    sheet_size: int = 400,
    force: bool = False,
) -> Labelling:
    """Write numbered sheets or send them to a model, and a brat pair for each text that has been answered.

    Args:
        texts: Files, folders or archives of texts. The other layers of an `.ann` beside a text are kept.
        out: The folder for the brat pairs.
        sheets: The folder for the sheets. The labeller leaves the answers in its sub-folder `answers`.
            With an `endpoint`, it is by default a hidden one in `out`.
        endpoint: The address of a server that speaks OpenAI's chat protocol. It is sent each sheet that has
            no answer yet, and the key in `OPENAI_API_KEY` if that is set. Needs the `llm` extra.
        llm: The name of the model that labels, which each span records as its origin.
        task: `scenes`, with their grades, links and entities, or `vdl`.
        sheet_size: The most sentences on a sheet. A longer text gets one for each chapter, or part of one.
        force: Replace annotations that are in the way.
    """
    require_choice("task", task, GUIDELINES)
    if sheet_size < 2:
        raise UsageError(f"a sheet holds at least 2 sentences, not {sheet_size}")
    if sheets is None and endpoint is None:
        raise UsageError(
            "give --sheets FOLDER, or --endpoint URL and --llm NAME; there is no default address"
        )
    llm = (llm or "").strip()
    if endpoint is not None and not llm:
        raise UsageError("--endpoint needs --llm, the model's name on that server")
    server = None if endpoint is None else Endpoint(endpoint, llm)
    folder = (
        SheetFolder.hidden_in(out, llm, task, sheet_size) if sheets is None else SheetFolder(Path(sheets))
    )
    pairs = PairFolder(Path(out), task, origin_name(folder.labeller(llm)), force)
    work = _Work(_documents(texts, pairs.path, folder.path), folder, pairs, sheet_size)
    if server is None:
        return work.finish()
    with closing(server):
        return work.finish(Chat(server, folder, task))


def _documents(texts: Texts, out: Path, sheets: Path) -> list[Document]:
    """What an earlier run left inside a folder of texts is none of them."""
    corpus = find_texts(texts, with_annotations=True)
    replies = {real_path(sheets / name) for name in (ANSWERS, REFUSED)}
    copies = earlier_copies(corpus.entries, out)
    corpus = corpus.keep(
        lambda one: one.id not in copies and replies.isdisjoint(real_path(one.text_path).parents)
    )
    if not (documents := list(corpus)):
        raise UsageError("name at least one text")
    return documents


class _Work:
    def __init__(
        self, documents: Sequence[Document], folder: SheetFolder, pairs: PairFolder, size: int
    ) -> None:
        self.documents, self.folder, self.pairs = documents, folder, pairs
        self.sheets = {document.id: sheets_of(document, size) for document in documents}
        self.books = books_of(list(self.sheets))
        self.done = Labelling()
        by_name = {as_in_header(sheet.name): sheet for own in self.sheets.values() for sheet in own}
        folder.lay_out((sheet for own in self.sheets.values() for sheet in own), pairs.task)
        self.answers: dict[str, Answer] = {}
        for name, lines in folder.answers().items():
            if sheet := by_name.get(name):
                self.answers[sheet.name] = read_answer(sheet, lines, pairs.task)
                self.done.faults += self.answers[sheet.name].faults
            elif lines and not folder.has_sheet(name):
                self.done.faults.append(
                    f"{lines[0].place}: there is no sheet {excerpt(name, 200)}; "
                    "start each answer with `# NAME`, as its sheet starts"
                )

    def finish(self, chat: Chat | None = None) -> Labelling:
        documents = list(self._unfinished()) if chat else self.documents
        for document in documents:
            self._add_to_cast(document, self._sound(document))
            self._write(document)
        if chat and (waiting := [(one, sheet) for one in documents for sheet in self._waiting(one)]):
            chat.announce([sheet for _, sheet in waiting])
            sizes = [len(sheet.numbers) for _, sheet in waiting]
            for document, sheet in tracked(waiting, sizes, "labelling"):
                self._ask(chat, document, sheet)
            self.done.faults += chat.faults
        self.done.waiting = [sheet.name for one in documents for sheet in self._waiting(one)]
        written = set(self.done.written)
        self.done.written = [name for name in self.sheets if name in written]
        return self.done

    def _unfinished(self) -> Iterator[Document]:
        """Stops at a pair that is in the way, so that nothing is paid for that cannot be written."""
        for document in self.documents:
            if not self._waiting(document):
                yield document
            elif self.pairs.is_labelled(document):
                self.done.written.append(document.id)
            else:
                self.pairs.require_room(document)
                yield document

    def _ask(self, chat: Chat, document: Document, sheet: Sheet) -> None:
        own, before = self.sheets[document.id], None
        if at := own.index(sheet):
            before = self.answers.get(own[at - 1].name)
            before = before if before and not before.faults else Answer(own[at - 1])
        if answer := chat.answer(sheet, self.folder.cast(self.books[document.id]), before):
            self.answers[sheet.name] = answer
            self._add_to_cast(document, [answer])
            self._write(document)

    def _waiting(self, document: Document) -> list[Sheet]:
        return [sheet for sheet in self.sheets[document.id] if sheet.name not in self.answers]

    def _sound(self, document: Document) -> list[Answer]:
        answers = (self.answers.get(sheet.name) for sheet in self.sheets[document.id])
        return [answer for answer in answers if answer and not answer.faults]

    def _add_to_cast(self, document: Document, answers: Iterable[Answer]) -> None:
        cast = self.folder.cast(book := self.books[document.id])
        if cast.add(answers):
            self.folder.save_cast(book, cast)

    def _write(self, document: Document) -> None:
        if len(sound := self._sound(document)) == len(self.sheets[document.id]):
            try:
                self.pairs.write(document, sound)
                self.done.written.append(document.id)
            except ScantError as error:
                self.done.faults.append(str(error))
