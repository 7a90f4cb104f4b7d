"""`scant.export`: write a whole corpus in one format."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scant.corpus.dataset import Corpus, Inventory
from scant.corpus.loader import ReadingOptions, read
from scant.corpus.overwriting import require_replaceable
from scant.corpus.sources import Source
from scant.errors import UsageError
from scant.formats.registry import FORMATS, WRITTEN
from scant.formats.writer import Style, Writer
from scant.labels.tokens import SCHEMES
from scant.pipeline.runner import Pipeline
from scant.schema import IVDL, SEGMENT_TYPES, VDL, VDL_LAYER, VISUAL_TYPES, fold
from scant.text.tokens import TOKENIZERS
from scant.util.checks import require_choice
from scant.util.cluster import workers_for
from scant.util.messages import counted, listed
from scant.util.output import StrPath
from scant.util.parallel import Jobs

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(slots=True)
class Export:
    """What was written. `notes` say what was chosen for the caller, and what the format could not carry."""

    documents: int = 0
    notes: list[str] = field(default_factory=list)


def export(
    source: Source,
    out: StrPath | None = None,
    *,
    format: str,
    types: str | Iterable[str] = (),
    scheme: str = "iob2",
    sentences: str = "auto",
    tokens: str = "words",
    text: bool = True,
    force: bool = False,
    annotator: str | None = None,
    scheduler: str | None = None,
    texts: Source | None = None,
    **options: Unpack[ReadingOptions],
) -> Export:
    """Convert a source. If it has errors, nothing is written. A large export that was stopped goes on.

    Args:
        source: A path, a corpus' name, a `Corpus`, a `Document` or a list of them.
        out: A file or a folder, or None for standard output.
        format: `iob`, `sentences`, `jsonl`, `brat`, `stss`, `sceneml` or `spacy`.
        types: The span types to tag in IOB. By default VDL if that layer is marked, else SDS and ST.
        scheme: The tags of IOB: `iob2`, `io` or `bilou`.
        sentences: `auto`, or `lines` for a text with one sentence on each.
        tokens: `words`, or `whitespace` for a text that is tokenized already.
        text: Whether the table of sentences has their text. Without it, a corpus need not be fetched.
        force: Replace annotations that are in the way.
        annotator: Take only this annotator.
        scheduler: The address of a Dask cluster to work on.
        texts: The original texts, for a table or an IOB file to be laid over.
        **options: `schema`, `ignore`, `map`, `skip_invalid` and `jobs`, as in `scant.read`.
    """
    names = [name.strip() for name in (types.split(",") if isinstance(types, str) else types) if name.strip()]
    style = Style(names, scheme, sentences, tokens, text, Path(out or "").suffix.lower())
    writer = _writer_for(format, style)
    to_file = out is not None and (out != "-" or not writer.file_suffix)
    writer.check(to_file)
    require_replaceable(out, [source, texts], writer, force)

    done = Export()
    reading: dict[str, Any] = dict(options)
    with workers_for(reading.pop("jobs", 1), scheduler) as jobs:
        corpus = read(source, annotator=annotator, types=names, texts=texts, jobs=jobs, **reading)
        if not writer.names_annotators:
            corpus.require_one_annotator(f"--format {format}")
        writer.check(to_file, sum(entry.size for entry in corpus.entries))
        if "types" in writer.options:
            corpus, chosen = _choose_types(corpus, names, jobs, done.notes)
            writer = replace(writer, style=replace(style, types=chosen))
        batch = Pipeline(corpus, (), jobs, options.get("skip_invalid", False)).write(writer, out, force)
    done.documents = len(corpus) - len(batch.failures)
    done.notes += [f"{what}: {count:,}" for what, count in batch.counts.items()]
    if corpus.unmarked and format != "brat":
        done.notes.append(f"nothing is marked in {listed(corpus.unmarked)}, so all of it counts as non-scene")
    return done


def _writer_for(format: str, style: Style) -> Writer:
    require_choice("format", format, WRITTEN)
    require_choice("scheme", style.scheme, SCHEMES)
    require_choice("way of finding sentences", style.sentences, ("auto", "lines"))
    require_choice("way of finding tokens", style.tokens, TOKENIZERS)
    writer = FORMATS[format].new_writer(style)
    flags = {"scheme": "--scheme", "tokens": "--tokens", "sentences": "--sentences", "text": "--no-text"}
    for option, flag in flags.items():
        if getattr(style, option) != getattr(Style(), option) and option not in writer.options:
            takers = [name for name in WRITTEN if option in FORMATS[name].new_writer(style).options]
            raise UsageError(f"{flag} applies to {' and '.join(takers)}, not to {format}")
    return writer


def _choose_types(
    corpus: Corpus, given: Sequence[str], jobs: Jobs, notes: list[str]
) -> tuple[Corpus, list[str]]:
    """The documents to tag, and the types as they are spelt there."""
    names = [entry.name for entry in corpus.entries]
    found = corpus.inventories or dict(zip(names, corpus.map(Inventory.of, jobs), strict=True))
    present = frozenset().union(*(found[name].span_types for name in names))
    with_vdl = {name for name in names if VDL_LAYER in found[name].layers}

    types = []
    for name in map(corpus.options.vocabulary.read, given):
        alike = [name] if name in present else [kind for kind in sorted(present) if fold(kind) == fold(name)]
        types += alike or [name]
    if not types:
        only_ivdl = IVDL in present and VDL not in present
        types = [VDL] if with_vdl and not only_ivdl else list(SEGMENT_TYPES)
        notes.append(f"tagging {' and '.join(types)}; --types picks others")
    if absent := [name for name in types if name not in present and (given or not present & set(types))]:
        notes.append(
            f"no span has the type {' or '.join(absent)}; the input has {listed(sorted(present)) or 'none'}"
        )

    # Nobody looked for VDL in the others, so tagging them O would teach a model that they have none.
    others = [entry.id for entry in corpus.entries if entry.name not in with_vdl]
    if with_vdl and others and set(types).intersection(VISUAL_TYPES):
        notes.append(f"left out {counted(len(others), 'document')} without a VDL layer: {listed(others, 20)}")
        corpus = corpus.keep(lambda entry: entry.name in with_vdl)
    return corpus, types
