"""The file in which a release keeps one text's sentences, and each annotator's labels on them."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, groupby

from scant.corpus.manifest import ListedText
from scant.labels.sentences import PARTLY_VDL
from scant.schema import NON_SCENE, SDS, ST
from scant.segmentation import Segment, Segmentation
from scant.text.offsets import Range

_SCENE_IDS = {SDS: "s[0-9]+", ST: "(s[0-9]+)?", NON_SCENE: ""}  # an ST may share its id with an SDS


@dataclass
class _Labels:
    segments: list[tuple[str, int, int, str | None]]
    owners: list[tuple[int, int]]
    """A segment's index, and how many sentences in a row it owns."""
    vdl: str | tuple[()] | None
    """A digit for each sentence. A text with no sentence has an empty list."""


@dataclass
class _Stored:
    sentences: list[Range]
    labels: dict[str, _Labels]


def freeze(segmentations: Mapping[str, Segmentation]) -> bytes:
    labels = {
        annotator: {
            "segments": [[part.type, part.first, part.last, part.scene] for part in segmentation.segments],
            "owners": [[owner, len(list(run))] for owner, run in groupby(segmentation.owners)],
            "vdl": segmentation.vdl and "".join(map(str, segmentation.vdl)),
        }
        for annotator, segmentation in segmentations.items()
    }
    sentences = next(iter(segmentations.values())).sentences
    return (json.dumps({"sentences": sentences, "labels": labels}, separators=(",", ":")) + "\n").encode()


def thaw(content: str, annotator: str, listing: ListedText) -> Segmentation:
    """Raises `ValueError` unless its parts fit one another and the manifest."""
    import msgspec

    stored = msgspec.json.decode(content, type=_Stored)
    if annotator not in stored.labels:
        raise ValueError(f"it has no labels by {annotator}")
    sentences, labels = stored.sentences, stored.labels[annotator]
    edges = [0, *chain.from_iterable(sentences), listing.characters]
    if len(sentences) != listing.sentences or edges != sorted(edges):
        raise ValueError("its sentences do not fit the text")
    segments = [Segment(*segment) for segment in labels.segments]
    for one in segments:
        is_typed = one.type in _SCENE_IDS and re.fullmatch(_SCENE_IDS[one.type], one.scene or "")
        if not (is_typed and 0 <= one.first <= one.last < len(sentences)):
            raise ValueError(f"it has an impossible segment at sentence {one.first}")
    owners: list[int] = []
    for owner, count in labels.owners:
        if not (0 <= owner < len(segments) and 0 < count <= segments[owner].last + 1 - len(owners)):
            raise ValueError(f"sentence {len(owners)} is given to a segment that does not hold it")
        owners += [owner] * count
    vdl = list(map(int, labels.vdl)) if labels.vdl else None
    if len(owners) != len(sentences) or (vdl and (len(vdl) != len(sentences) or max(vdl) > PARTLY_VDL)):
        raise ValueError("it does not have one label for each sentence")
    return Segmentation(sentences, segments, owners, vdl)
