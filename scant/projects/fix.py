"""Repair the `.ann` files of brat folders. Texts are never changed."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from scant import brat
from scant.brat.records import text_bounds
from scant.corpus.checks import validate
from scant.corpus.dataset import Corpus
from scant.corpus.entries import BratEntry
from scant.corpus.sources import resolve
from scant.errors import ScantError, UsageError
from scant.projects.patches import unified_diff
from scant.util import parallel
from scant.util.checks import as_list
from scant.util.files import UnreadableError
from scant.util.git import is_in_repository
from scant.util.output import StrPath, replacing
from scant.validation.options import Options
from scant.validation.problems import CODES, Problem
from scant.validation.repair.rounds import repair
from scant.validation.rules.offsets import RESTORE_LINE_ENDINGS, fit_other_line_endings

_NO_PLACE = "no place is sure for the quote; restore the text that was annotated, or mark the span again"
_BY_HAND = {
    "text-mismatch": _NO_PLACE,
    "offset-drift": _NO_PLACE,
    **{code: CODES[code].fix for code in ("malformed-record", "bad-offsets")},
}


@dataclass(frozen=True, slots=True)
class Repair:
    """One file before and after. `backup` is None until the repair is written."""

    path: str
    before: str = field(repr=False)
    after: str = field(repr=False)
    backup: str | None = None

    @property
    def diff(self) -> str:
        """A unified diff without context, since one line may quote a whole scene."""
        return unified_diff(self.path, self.before, self.after)


@dataclass(frozen=True, slots=True)
class FixReport:
    """`problems` are the errors that the repairs leave, with the line numbers of the repaired files."""

    documents: int
    repairs: Sequence[Repair]
    problems: Sequence[Problem]

    def as_json(self) -> dict[str, Any]:
        return {
            "documents": self.documents,
            "repairs": [{"path": one.path, "backup": one.backup, "diff": one.diff} for one in self.repairs],
            "errors": len(self.problems),
            "problems": [asdict(problem) for problem in self.problems],
        }


@dataclass(frozen=True, kw_only=True)
class _RepairedEntry(BratEntry):
    content: str

    def _contents(self) -> tuple[str, str]:
        return self.content, super()._contents()[1]


def fix(
    paths: StrPath | Iterable[StrPath],
    *,
    write: bool = False,
    schema: str = "sceneml",
    ignore: Iterable[str] = (),
    map: Mapping[str, str] | None = None,
    jobs: int | None = 1,
) -> FixReport:
    """Repair the faults in `.ann` files that have only one reading.

    Args:
        paths: brat folders or `.ann` files.
        write: Apply the repairs, and keep each old file as a backup. Otherwise they are only reported.
        schema: As in `scant.read`, for the errors that are left.
        ignore: The problem codes not to report.
        map: Types to read as others. The files keep their own names.
        jobs: The number of processes, or None for all cores on large input.
    """
    options = Options.of(schema, ignore, map)
    corpora = [resolve(path, options) for path in as_list(paths)]
    entries = {os.path.realpath(str(entry.ann)): entry for one in corpora for entry in brat_files(one, write)}
    results = parallel.run(partial(_repair, options), list(entries.values()), jobs, doing="repairing")
    repairs = {path: result for path, result in zip(entries, results, strict=True) if result}

    def repaired(entry: BratEntry) -> BratEntry:
        found = repairs.get(os.path.realpath(str(entry.ann)))
        return _RepairedEntry(**vars(entry), content=found.after) if found else entry

    after = [
        replace(one, all_entries=tuple(repaired(entry) for entry in brat_files(one, write)))
        for one in corpora
    ]
    problems = validate(after, schema=schema, ignore=options.ignore, jobs=jobs).problems
    return FixReport(
        len(entries),
        [_apply(one) if write else one for one in repairs.values()],
        [_left_to_do(problem) for problem in dict.fromkeys(problems) if problem.severity == "error"],
    )


def brat_files(corpus: Corpus, write: bool) -> Iterator[BratEntry]:
    if corpus.release:
        raise UsageError(
            f"{corpus.name} is a release, which never changes; work on the project that it came from"
        )
    for entry in corpus.entries:
        if not isinstance(entry, BratEntry):
            raise UsageError(f"{corpus.name} holds no .ann file; only brat files can be changed in place")
        if write and entry.ann.member:
            raise UsageError(f"{corpus.name} is an archive; unpack it, and name the folder")
        yield entry


def _repair(options: Options, entry: BratEntry) -> Repair | None:
    try:
        before = entry.ann.read_text()
        after = repair(before, entry.txt.read_text(), options.vocabulary) if entry.txt else before
    except UnreadableError:  # reported among the errors that remain
        return None
    if after == before or _is_the_texts_fault(entry, before):
        return None
    return Repair(str(entry.ann), before, after)


def _is_the_texts_fault(entry: BratEntry, content: str) -> bool:
    """Where others share the offsets, fitting them to this copy's line endings would break theirs."""
    if not (entry.txt and (entry.annotator or is_in_repository(entry.ann.path))):
        return False
    return fit_other_line_endings(text_bounds(brat.parse(content)).values(), entry.txt.read_text())


def _left_to_do(problem: Problem) -> Problem:
    """`validate` advises running `scant fix`, which is no help once it has run."""
    if problem.fix == RESTORE_LINE_ENDINGS:
        return problem
    return replace(problem, fix=_BY_HAND.get(problem.code, problem.fix))


def _apply(change: Repair) -> Repair:
    """The backup is in place before the file is replaced, and each appears whole or not at all."""
    path, before = Path(change.path), change.before.encode()
    names = (Path(f"{path}.bak" if number == 1 else f"{path}.{number}.bak") for number in count(1))
    backup = next(name for name in names if not os.path.lexists(name) or _is_copy(name, before))
    with replacing(backup) as stream:
        stream.write(before)
    shutil.copymode(path, backup)
    replace_unchanged(path, change.before, change.after)
    return replace(change, backup=str(backup))


def replace_unchanged(path: Path, before: str, after: str) -> None:
    with replacing(path) as stream:
        stream.write(after.encode())
        if path.read_bytes() != before.encode():
            raise ScantError(f"{path} changed while scant worked on it; stop brat, and run this again")


def _is_copy(path: Path, content: bytes) -> bool:
    return path.is_file() and not path.is_symlink() and path.read_bytes() == content
