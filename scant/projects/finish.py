"""`scant.finish`: mark documents as finished, many at a time."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from scant.brat.finished import LAYER_WORDS
from scant.corpus.loader import InvalidDataError
from scant.corpus.sources import resolve
from scant.projects.fix import brat_files, replace_unchanged
from scant.schema import LAYERS, SEGMENT_LAYER
from scant.util.checks import as_list, require_choice
from scant.util.output import StrPath
from scant.validation.options import Options


def finish(paths: StrPath | Iterable[StrPath], layers: str | Iterable[str] = ()) -> dict[str, list[str]]:
    """Mark layers as finished, beside those that are so already. Gives the finished layers of each `.ann`.

    Args:
        paths: brat folders or `.ann` files. If any has an error, none is changed.
        layers: Of `segments`, `links`, `entities` and `vdl`, or `scenes` for the first two, or `all`.
            `none` opens every layer again. By default, those that hold anything, with links for segments.
    """
    words = as_list(layers)
    for word in words:
        require_choice("layer", word, LAYER_WORDS)
    options = Options.of("sceneml", ["unknown-type"], None)
    entries = [entry for path in as_list(paths) for entry in brat_files(resolve(path, options), write=True)]
    finished, changes = {}, {}
    for entry in entries:
        before = entry.ann.read_text()
        document, problems = entry.load(options)
        if (errors := [one for one in problems if one.severity == "error"]) or document is None:
            raise InvalidDataError(errors)
        done = set() if "none" in words else set(document.annotation.finished or ())
        for word in words or ["scenes" if one == SEGMENT_LAYER else one for one in document.layers]:
            done |= LAYER_WORDS[word]
        finished[str(entry.ann)] = [layer for layer in LAYERS if layer in done]
        after = document.with_annotation(document.annotation.with_finished(done)).standoff
        if (words or done) and after != before:
            changes[Path(str(entry.ann))] = before, after
    for path, (before, after) in changes.items():
        replace_unchanged(path, before, after)
    return finished
