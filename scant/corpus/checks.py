"""`scant.validate`: the problems of each document, and of annotators' copies that differ."""

from __future__ import annotations

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from os.path import commonprefix
from typing import Any, NamedTuple

from scant.corpus.dataset import Corpus, Inventory
from scant.corpus.entries import Entry
from scant.corpus.sources import Source, resolve, several
from scant.document import Document
from scant.errors import ScantError, ScantWarning, cause_of
from scant.util import parallel
from scant.util.messages import excerpt
from scant.validation.options import Options
from scant.validation.problems import Finding, Problem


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


class Verdict(NamedTuple):
    problems: list[Problem]
    inventory: Inventory | None = None
    text_digest: str | None = None
    document: Document | None = None


def validate(
    source: Source | Sequence[Source],
    *,
    schema: str = "sceneml",
    ignore: Iterable[str] = (),
    map: Mapping[str, str] | None = None,
    annotator: str | None = None,
    jobs: int | None = 1,
) -> ValidationReport:
    """Check every document. A source with nothing to check raises `ScantError`.

    Args:
        source: A source as `scant.read` takes it, or a list of them.
        schema: `sceneml`, or `none` to check the brat format alone and keep every type's name.
        ignore: The problem codes to let through.
        map: Types to read as others, such as `{"Scene": "SDS"}`.
        annotator: Check only this annotator.
        jobs: The number of processes, or None for all cores on large input.
    """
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
    verdicts = [verdict for corpus in corpora for verdict in check(corpus, jobs)]
    return ValidationReport(len(verdicts), [problem for verdict in verdicts for problem in verdict.problems])


def check(corpus: Corpus, jobs: parallel.Jobs, keep: bool = False) -> list[Verdict]:
    """A verdict on each entry. With `keep`, it holds the document too."""
    entries, options = corpus.entries, corpus.options
    verdicts = list(
        parallel.run(partial(_judge, options, keep), entries, jobs, doing="checking", crashed=_failed)
    )
    copies = defaultdict(list)
    for entry, verdict in zip(entries, verdicts, strict=True):
        if entry.annotator and verdict.text_digest:
            copies[entry.id].append((entry, verdict))
    for group in copies.values():
        if len({verdict.text_digest for _, verdict in group}) > 1 and "texts-differ" not in options.ignore:
            _blame_odd_copies(group, options)
    return verdicts


def _judge(options: Options, keep: bool, entry: Entry) -> Verdict:
    try:
        document, problems = entry.load(options)
    except ScantError:
        raise
    except Exception as error:  # one strange file must not hide what is wrong with the others
        return _failed(entry, cause_of(error))
    if document is None:
        return Verdict(problems)
    digest = document.layout.checksum if entry.annotator else ""
    return Verdict(problems, Inventory.of(document), digest, document if keep else None)


def _failed(entry: Entry, cause: str = parallel.CRASHED) -> Verdict:
    return Verdict([Problem.of(Finding(None, "unreadable-file", cause), entry.text_path)])


def _blame_odd_copies(group: Sequence[tuple[Entry, Verdict]], options: Options) -> None:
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
