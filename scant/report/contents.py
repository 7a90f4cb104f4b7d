"""What goes on a page: every document of the sources, with predictions for those that are plain texts."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from scant.comparison.pairs import Panel, every_panel
from scant.corpus.dataset import Corpus
from scant.corpus.sources import Source
from scant.corpus.texts import find_texts
from scant.errors import ScantError
from scant.util.files import list_files

MOST_BYTES = 60_000_000
PREDICTION = "the prediction"
_ANNOTATED = {".ann", ".json", ".xml"}


def is_plain(source: Source) -> bool:
    """Whether it is a text, or a folder or archive of texts, with no annotation at all."""
    if not isinstance(source, str | os.PathLike) or not (path := Path(source)).exists():
        return False
    if path.is_dir() or path.suffix.lower() == ".zip":
        suffixes = {Path(name).suffix.lower() for name in list_files(path)}
        return ".txt" in suffixes and suffixes.isdisjoint(_ANNOTATED)
    partners = (name[-4:].lower() for name in os.listdir(path.parent) if name[:-4] == path.stem)
    return path.suffix.lower() not in _ANNOTATED and ".ann" not in partners


def predicted(paths: Sequence[str], skip_invalid: bool, jobs: int | None) -> Corpus:
    """All plain texts together, as one more source."""
    from scant.pipeline.plain import predict_texts

    _require_one_page(sum(text.size for text in find_texts(paths)))  # before the models' work, not after
    return Corpus.of(predict_texts(paths, skip_invalid, jobs), PREDICTION)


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
