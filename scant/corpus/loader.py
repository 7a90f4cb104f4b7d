"""Check whole sources: to report their problems, or before anything else reads them."""

from __future__ import annotations

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from os.path import commonprefix
from typing import Any, NamedTuple, TypedDict

from scant.corpus.dataset import Corpus, Inventory
from scant.corpus.entries import Entry
from scant.corpus.release import installed
from scant.corpus.sources import Source, find_release, resolve, several
from scant.document import Document
from scant.errors import ScantError, ScantWarning, cause_of
from scant.util import parallel
from scant.util.messages import counted, excerpt, listed
from scant.util.output import StrPath
from scant.validation.options import Options
from scant.validation.problems import Finding, Problem

_PROBLEMS_IN_A_MESSAGE = 10


@dataclass(frozen=True, slots=True)
class ValidationReport:
    """`documents`, `errors` and `warnings` are counts."""

    documents: int
    problems: Sequence[Problem]

    @property
    def errors(self) -> int:
        return sum(problem.severity == "error" for problem in self.problems)

    @property
    def warnings(self) -> int:
        return len(self.problems) - self.errors

    def as_json(self) -> dict[str, Any]:
        counts = {"documents": self.documents, "errors": self.errors, "warnings": self.warnings}
        return {**counts, "problems": [asdict(problem) for problem in self.problems]}


class InvalidDataError(ScantError):
    """Raised instead of reading annotations that have errors. `problems` holds them all."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        shown = "".join(f"\n  {problem}" for problem in self.problems[:_PROBLEMS_IN_A_MESSAGE])
        return (
            f"the annotations have {counted(len(self.problems), 'error')}:{shown}\n"
            "`scant validate` lists all, with fixes. To go on anyway, pass --ignore CODE or --skip-invalid."
        )


class ReadingOptions(TypedDict, total=False):
    """The keywords of `read` that every function with a source passes on."""

    schema: str
    ignore: Iterable[str]
    map: Mapping[str, str] | None
    skip_invalid: bool
    jobs: int | None


class _Verdict(NamedTuple):
    problems: list[Problem]
    inventory: Inventory | None = None
    text_digest: str | None = None


def validate(
    source: Source | Sequence[Source],
    *,
    schema: str = "sceneml",
    ignore: Iterable[str] = (),
    map: Mapping[str, str] | None = None,
    annotator: str | None = None,
    jobs: int | None = 1,
) -> ValidationReport:
    """Check every document of one source or several. A source with nothing to check raises `ScantError`."""
    options = Options.of(schema, ignore, map)
    corpora = [resolve(one, options) for one in several(source)]
    corpora = [replace(one, options=replace(one.options, ignore=options.ignore)) for one in corpora]
    corpora = [corpus.in_full() if annotator is None else corpus.by(annotator) for corpus in corpora]
    for corpus in corpora:
        if corpus.release and any(entry.text is None for entry in corpus.release.entries()):
            message = (
                f"only checksums were checked; run `scant corpus fetch {corpus.release.called}` for the rest"
            )
            warnings.warn(message, ScantWarning, stacklevel=2)
    verdicts = [verdict for corpus in corpora for verdict in _check(corpus, jobs)]
    return ValidationReport(len(verdicts), [problem for verdict in verdicts for problem in verdict.problems])


def read(
    source: Source,
    *,
    annotator: str | None = None,
    schema: str = "sceneml",
    ignore: Iterable[str] = (),
    map: Mapping[str, str] | None = None,
    types: Iterable[str] = (),
    skip_invalid: bool = False,
    jobs: parallel.Jobs = 1,
    by_annotator: bool = False,
) -> Corpus:
    """Check a source and give its documents. Errors raise `InvalidDataError`, unless ignored or skipped.

    `schema` is `sceneml`, or `none` to check the brat format alone. `ignore` has the problem codes to let
    through, and `map` renames types, as `{"Scene": "SDS"}`. `skip_invalid` leaves out documents that have
    errors. `jobs` is the number of processes, or None for all cores on large input.
    `types` are span types to accept beside SceneML's. `by_annotator` takes sub-folders for annotators.
    """
    corpus = resolve(source, Options.of(schema, ignore, map, types), by_annotator)
    if annotator is not None:
        corpus = corpus.by(annotator)
        if not (corpus.release or corpus.inventories):
            corpus = corpus.keep(lambda entry: entry.annotator == annotator)
    return admit(corpus, skip_invalid, jobs)


def load_corpus(name: StrPath, version: str | None = None, *, annotator: str | None = None) -> Corpus:
    """A bundled or fetched corpus, in its newest version unless one is given, or a release by its path."""
    if version or name in installed():
        name = find_release(f"{name}@{version}" if version else name).called
    return read(name, annotator=annotator)


def admit(corpus: Corpus, skip_invalid: bool, jobs: parallel.Jobs) -> Corpus:
    """Check a corpus, unless that has been done, and keep the documents that can be read."""
    if corpus.inventories or (corpus.release and not corpus.options.vocabulary.renamed):
        return corpus
    verdicts = _check(corpus, jobs)
    problems = [problem for verdict in verdicts for problem in verdict.problems]
    errors = [problem for problem in problems if problem.blocks_reading]
    if errors and not skip_invalid:
        raise InvalidDataError(errors)
    admitted, skipped, reasons = {}, [], []
    for entry, verdict in zip(corpus.entries, verdicts, strict=True):
        if verdict.inventory is None or any(problem.blocks_reading for problem in verdict.problems):
            skipped.append(entry.name)
            reasons.append(next((str(one) for one in verdict.problems if one.blocks_reading), entry.name))
        else:
            admitted[entry.name] = verdict.inventory
    left_out = set(skipped)
    if not admitted:
        raise ScantError(f"{corpus.name} has no document that can be read; see `scant validate`")
    if skipped:
        message = f"skipped {counted(len(skipped), 'document')} with errors: {listed(skipped)}"
        warnings.warn("\n  ".join([message, *reasons]), ScantWarning, stacklevel=3)
    if mended := [f"{problem.place} [{problem.code}]" for problem in problems if problem.recovered]:
        message = f"read {counted(len(mended), 'record')} that brat had broken: {listed(mended, 3)}"
        warnings.warn(f"{message}; `scant fix` repairs the files", ScantWarning, stacklevel=3)
    corpus = corpus.keep(lambda entry: entry.name not in left_out)
    return replace(corpus, inventories=admitted, skipped=(*corpus.skipped, *skipped))


def _check(corpus: Corpus, jobs: parallel.Jobs) -> list[_Verdict]:
    entries, options = corpus.entries, corpus.options
    verdicts = list(parallel.run(partial(_judge, options), entries, jobs, doing="checking", crashed=_failed))
    copies = defaultdict(list)
    for entry, verdict in zip(entries, verdicts, strict=True):
        if entry.annotator and verdict.text_digest:
            copies[entry.id].append((entry, verdict))
    for group in copies.values():
        if len({verdict.text_digest for _, verdict in group}) > 1 and "texts-differ" not in options.ignore:
            _blame_odd_copies(group, options)
    return verdicts


def _judge(options: Options, entry: Entry) -> _Verdict:
    try:
        document, problems = entry.load(options)
    except ScantError:
        raise
    except Exception as error:  # one strange file must not hide what is wrong with the others
        return _failed(entry, cause_of(error))
    if document is None:
        return _Verdict(problems)
    digest = document.layout.checksum if entry.annotator else ""
    return _Verdict(problems, Inventory.of(document), digest)


def _failed(entry: Entry, cause: str = parallel.CRASHED) -> _Verdict:
    return _Verdict([Problem.of(Finding(None, "unreadable-file", cause), entry.text_path)])


def _blame_odd_copies(group: Sequence[tuple[Entry, _Verdict]], options: Options) -> None:
    """The true text is the one that most annotators have, or else the one whose offsets fit."""
    votes = Counter(verdict.text_digest for _, verdict in group)
    model, model_verdict = max(group, key=lambda copy: (votes[copy[1].text_digest], -len(copy[1].problems)))
    for entry, verdict in group:
        if verdict.text_digest != model_verdict.text_digest:
            problem = text_difference(
                entry.document(options), model.document(options), entry.text_path, model.text_path
            )
            follows_from_it = ("offset-drift", "text-mismatch")
            verdict.problems[:] = [problem, *(p for p in verdict.problems if p.code not in follows_from_it)]


def text_difference(document: Document, model: Document, path: str, model_path: str) -> Problem:
    text, expected = document.text, model.text
    at = len(commonprefix([text, expected]))
    message = f"it has '{excerpt(text[at:], 20)}' where {model_path} has '{excerpt(expected[at:], 20)}'"
    line = text[text.rfind("\n", 0, at) + 1 :].partition("\n")[0]
    return Problem.of(Finding(text.count("\n", 0, at) + 1, "texts-differ", message), path, line)
