"""`scant.read` and `scant.load_corpus`: a source's documents, once they have passed the checks."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypedDict, cast

from scant.corpus.bundles import laid_over, takes_originals
from scant.corpus.checks import check
from scant.corpus.dataset import Corpus
from scant.corpus.entries import UNPLACED, CheckedEntry, Entry
from scant.corpus.release import installed
from scant.corpus.sources import NotAnnotatedError, Source, find_release, resolve
from scant.corpus.texts import find_texts
from scant.errors import ScantError, ScantWarning, UsageError
from scant.util import parallel
from scant.util.messages import counted, listed
from scant.util.output import StrPath
from scant.validation.options import Options
from scant.validation.problems import Problem

_PROBLEMS_IN_A_MESSAGE = 10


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
    texts: Source | None = None,
) -> Corpus:
    """Check a source and give its documents. Errors raise `InvalidDataError`, unless ignored or skipped.

    Args:
        source: A path, a corpus' name, a `Corpus`, a `Document` or a list of them.
        annotator: Take only this annotator.
        schema: `sceneml`, or `none` to check the brat format alone and keep every type's name.
        ignore: The problem codes to let through.
        map: Types to read as others, such as `{"Scene": "SDS"}`.
        types: Span types to accept beside SceneML's.
        skip_invalid: Leave out documents that have errors, with a warning.
        jobs: The number of processes, or None for all cores on large input.
        by_annotator: Take a folder's sub-folders for annotators, even if they share no text.
        texts: The original texts, annotated or not, for a table or an IOB file to be laid over.
    """
    corpus = resolve(source, Options.of(schema, ignore, map, types), by_annotator)
    if texts is not None:
        corpus = _over_texts(corpus, texts)
    if annotator is not None:
        corpus = corpus.by(annotator)
        if not (corpus.release or corpus.inventories):
            corpus = replace(corpus, all_entries=tuple(corpus.entries))
    return admit(corpus, skip_invalid, jobs)


def _over_texts(corpus: Corpus, texts: Source) -> Corpus:
    if not takes_originals(corpus):
        raise UsageError(f"--texts applies to a table or an IOB file, and {corpus.name} has its exact texts")
    try:
        originals = resolve(texts, Options())
    except NotAnnotatedError:
        originals = replace(find_texts(cast(StrPath, texts)), name=str(texts))
    return laid_over(corpus, originals)


def load_corpus(name: StrPath, version: str | None = None, *, annotator: str | None = None) -> Corpus:
    """Open a versioned corpus.

    Args:
        name: That of a bundled or fetched corpus, such as `sample`, or the path of a release.
        version: Such as `1.0.0`. By default it is the newest.
        annotator: Whose labels to take. By default, those that the release names.
    """
    if version or name in installed():
        name = find_release(f"{name}@{version}" if version else name).called
    return read(name, annotator=annotator)


def admit(corpus: Corpus, skip_invalid: bool, jobs: parallel.Jobs) -> Corpus:
    """Check a corpus, unless that has been done, and keep the documents that can be read."""
    if corpus.inventories and all(entry.name in corpus.inventories for entry in corpus.entries):
        return corpus
    if corpus.release and not corpus.options.vocabulary.renamed:
        return corpus
    # To read each file only once would otherwise take memory for the whole corpus.
    small = sum(entry.size for entry in corpus.entries) < parallel.LARGE_INPUT
    keep = parallel.stays_here(corpus.entries, jobs) and (small or len(corpus.ids) == 1)
    verdicts = check(replace(corpus, options=replace(corpus.options, errors_only=True)), jobs, keep)
    problems = [problem for verdict in verdicts for problem in verdict.problems]
    errors = [problem for problem in problems if problem.blocks_reading]
    if errors and not skip_invalid:
        raise InvalidDataError(errors)
    admitted, skipped, reasons = {}, [], []
    checked: dict[str, Entry] = {}
    for entry, verdict in zip(corpus.entries, verdicts, strict=True):
        if verdict.inventory is None or any(problem.blocks_reading for problem in verdict.problems):
            skipped.append(entry.name)
            reasons.append(next((str(one) for one in verdict.problems if one.blocks_reading), entry.name))
        else:
            admitted[entry.name] = verdict.inventory
            if verdict.document:
                checked[entry.name] = CheckedEntry.of(entry, corpus.options, verdict.document)
    left_out = set(skipped)
    if not admitted:
        raise ScantError(f"{corpus.name} has no document that can be read; see `scant validate`")
    if skipped:
        message = f"skipped {counted(len(skipped), 'document')} with errors: {listed(skipped)}"
        warnings.warn("\n  ".join([message, *reasons]), ScantWarning, stacklevel=3)
    if unplaced := [
        f"{problem.place}: {problem.message}" for problem in problems if problem.code == UNPLACED
    ]:
        message = f"{counted(len(unplaced), 'entity', 'entities')} without a place, kept only in SceneML"
        warnings.warn("\n  ".join([message, *unplaced[:_PROBLEMS_IN_A_MESSAGE]]), ScantWarning, stacklevel=3)
    if mended := [f"{problem.place} [{problem.code}]" for problem in problems if problem.recovered]:
        message = f"read {counted(len(mended), 'record')} that brat cannot load: {listed(mended, 3)}"
        warnings.warn(f"{message}; `scant fix` repairs the files", ScantWarning, stacklevel=3)
    entries = tuple(checked.get(one.name, one) for one in corpus.all_entries if one.name not in left_out)
    return replace(corpus, all_entries=entries, inventories=admitted, skipped=(*corpus.skipped, *skipped))
