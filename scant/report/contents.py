"""What goes on a page: every document of the sources, with predictions for those that are plain texts."""

import os
import re
import warnings
from collections.abc import Sequence
from dataclasses import replace

from scant.comparison.pairs import Panel, every_panel
from scant.corpus.dataset import Corpus
from scant.corpus.sources import NotAnnotatedError, Source, resolve
from scant.corpus.texts import find_texts
from scant.errors import ScantError, ScantWarning
from scant.pipeline.runner import Pipeline
from scant.report.trust import PREDICTION
from scant.validation.options import Options

MOST_BYTES = 60_000_000
_NOVEL = 500_000  # bytes


def is_plain(source: Source) -> bool:
    """Whether it is a text, or a folder or archive of texts, with no annotation at all."""
    if not isinstance(source, str | os.PathLike):
        return False
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ScantWarning)  # they are given when it is read
            resolve(source, Options())
    except NotAnnotatedError:
        return True
    return False


def predicted(paths: Sequence[str], skip_invalid: bool, jobs: int | None) -> Corpus:
    """All plain texts together, as one more source."""
    from scant.pipeline.completion import AddMissingLayers

    texts = find_texts(paths)
    # Before the models' work, not after. Most of a large EPUB is pictures.
    sizes = (
        min(one.size, _NOVEL) if one.text_path.lower().endswith(".epub") else one.size
        for one in texts.entries
    )
    _require_one_page(sum(sizes))
    documents = []
    for entry, document in Pipeline(texts, (AddMissingLayers(),), jobs, skip_invalid).documents():
        documents.append(document)
        for doubt in document.layout.contents.doubts:
            warnings.warn(f"{entry.text_path}: {doubt}", ScantWarning, stacklevel=2)
    return Corpus.of(documents, PREDICTION)


def gather(corpora: Sequence[Corpus]) -> list[Panel]:
    """A panel for each text, in the order of their ids, with `ch2` before `ch10`."""
    panels = every_panel(corpora)
    _require_one_page(sum(panel.size // len(panel.entries) for panel in panels))
    return sorted(panels, key=lambda panel: re.sub(r"\d+", lambda n: n[0].zfill(12), panel.id))


def named_by_annotator(corpus: Corpus) -> Corpus:
    """Documents in memory have no path to go by, so their annotator names them."""
    return replace(corpus, name=corpus.annotators[0]) if len(corpus.annotators) == 1 else corpus


def _require_one_page(size: int) -> None:
    if size > MOST_BYTES:
        raise ScantError(
            f"{size / 1e6:,.0f} MB of text is too much for one page (at most "
            f"{MOST_BYTES / 1e6:,.0f} MB); report on one split or folder at a time"
        )
