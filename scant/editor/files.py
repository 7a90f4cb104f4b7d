"""One brat pair while it is edited. What the editor holds is always what it last read or wrote."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from filelock import FileLock

from scant import brat
from scant.brat.disputes import DISPUTE
from scant.corpus.release import cache_folder
from scant.document import Document
from scant.editor.edits import Edit, Redo, Settle, Undo, edited
from scant.editor.passages import EditedText, EditError
from scant.editor.versions import Version, next_version
from scant.errors import FormatError, ScantError
from scant.projects.consensus.choices import OpenDispute
from scant.projects.consensus.disputes import open_disputes, recorded_disputes, without_dispute
from scant.projects.consensus.revision import revised
from scant.text.layout import Layout
from scant.util.checksums import sha256
from scant.util.files import File, UnreadableError
from scant.util.output import real_path, replacing
from scant.validation.options import Options
from scant.validation.problems import CODES, Finding, Problem
from scant.validation.rules.guidelines import breaches
from scant.validation.standoff import CheckedStandoff, read_standoff

MAX_UNDO = 500


class ConflictError(ScantError):
    """The files are no longer what the page shows."""

    def __init__(self) -> None:
        super().__init__("This document was changed in another tab or by another program.")


class BratPair(NamedTuple):
    txt: File
    ann: File
    """It need not exist yet."""

    def packed(self) -> "BratPair":
        """With what the files hold now."""
        is_new = not self.ann.fault and not os.path.lexists(self.ann.path)
        return BratPair(self.txt.packed(), self.ann._replace(content=b"") if is_new else self.ann.packed())

    def checked(self, errors_only: bool = False) -> CheckedStandoff:
        content, text = self.ann.read_text(), self.txt.read_text()
        try:
            return read_standoff(content, text, Options(errors_only=errors_only), self.ann.path)
        except FormatError as error:
            raise UnreadableError(self.ann.path, str(error)) from None


class OpenDocument:
    def __init__(self, pair: BratPair) -> None:
        self.pair, self._held = pair, pair.packed()
        self.text = EditedText(Layout(self._held.txt.read_text()))
        self.errors: Sequence[Problem]
        try:
            annotation, standoff, problems = self._held.checked(errors_only=True)
            self.errors = [problem for problem in problems if problem.severity == "error"]
            self._recorded = recorded_disputes(Path(pair.ann.path), self.text.text)
        except UnreadableError as error:
            annotation, standoff, self._recorded = Document("", "").annotation, "", ()
            self.errors = [Problem.of(Finding(error.line, error.code, error.cause), error.path)]
        self.version = Version(brat.parse(standoff), annotation)
        self.findings = [] if self.errors else self._breaches(self.version)
        self.past: deque[Version] = deque(maxlen=MAX_UNDO)
        self.future: list[Version] = []
        self._had_disputes = DISPUTE in standoff
        self._text_digest = crc32(self._held.txt.read())
        self.revision = self._revision()
        """Stands for the content of both files, so that a page can say which state it shows."""

    def _revision(self) -> str:
        content = self._held.ann.content or b""
        return f"{self._text_digest:x}-{len(content):x}-{crc32(content):x}"

    @property
    def is_locked(self) -> bool:
        return os.path.exists(self.pair.ann.path) and not os.access(self.pair.ann.path, os.W_OK)

    def is_current(self) -> bool:
        return self.pair.packed() == self._held

    def disputes(self) -> list[OpenDispute]:
        return open_disputes(*self.version, self._recorded) if self._had_disputes else []

    def apply(self, edit: Edit, revision: str) -> None:
        """Make an edit and save it, or else raise and change nothing."""
        if revision != self.revision:
            raise ConflictError
        if self.errors or self.is_locked:
            raise EditError("This document is read-only.")
        if isinstance(edit, Undo | Redo):
            source, target = (self.past, self.future) if isinstance(edit, Undo) else (self.future, self.past)
            if not source:
                raise EditError(f"There is nothing to {type(edit).__name__.lower()}.")
            target.append(self._save(source[-1]))
            source.pop()
            return
        if isinstance(edit, Settle):
            version = self._settled(edit)
        else:
            annotation = edited(self.text, self.version.annotation, edit)
            version = next_version(self.version, annotation, self.text.text)
        if version.lines != self.version.lines:
            self.past.append(self._save(version))
            self.future.clear()

    def _settled(self, edit: Settle) -> Version:
        """With no annotator, or one who has no choice to take, the annotation stays as it is."""
        if not (alike := [one for one in self.disputes() if one.wording == edit.wording]):
            raise EditError("That dispute is settled already.")
        dispute = min(alike, key=lambda one: abs(one.start - edit.at))  # scant 0.2 may have worded two alike
        version = self.version._replace(lines=without_dispute(*self.version, dispute))
        for choice in dispute.choices:
            if edit.annotator in choice.annotators and choice.change:
                annotation = revised(version.annotation, self.text.text, choice.change)
                return next_version(version, annotation, self.text.text)
        return version

    def _breaches(self, version: Version) -> list[Finding]:
        """In place of its line, each has its offset in the text."""
        places = {span.id: span.start for span in version.annotation.spans}
        places |= {arc.id: places[arc.target] for arc in version.annotation.relations}
        return breaches(
            version.annotation, self.text.text, places, True, paragraphs=self.text.layout.paragraphs
        )

    def _save(self, version: Version) -> Version:
        """Replace the file in one step, unless it has changed. The version before comes back."""
        findings = self._breaches(version)
        for finding in findings:
            if CODES[finding.code].severity == "error":
                raise EditError(f"That would break the guidelines: {finding.message}.")
        content, path = brat.format_lines(version.lines).encode(), real_path(self.pair.ann.path)
        with _lock(path), replacing(path) as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
            if not self.is_current():  # as late as can be, since other programs know nothing of the lock
                raise ConflictError
        self._held = self._held._replace(ann=self.pair.ann._replace(content=content))
        self.revision, self.findings = self._revision(), findings
        before, self.version = self.version, version
        return before


def escaped(words: str) -> str:
    """A file's name may hold bytes that are not UTF-8, which neither a page nor an address can."""
    return words.encode(errors="backslashreplace").decode()


@contextmanager
def _lock(path: Path) -> Iterator[None]:
    """Between two runs of the editor. It is kept out of the project, which may be under version control."""
    with ExitStack() as held:
        with suppress(OSError):  # a cache that cannot be written must not stop the work
            name = f"{sha256(os.fsencode(path))[:2]}.lock"
            held.enter_context(FileLock(cache_folder() / ".editor" / name, timeout=30))
        yield
