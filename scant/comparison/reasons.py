"""An undefined score always comes with its reason."""

from collections import defaultdict
from collections.abc import Iterable

from scant.metrics.averages import Scores
from scant.util.messages import listed

NO_TEXT = "the text is not here (see `scant corpus fetch`)"
EMPTY_TEXT = "the text is empty"
TOO_SHORT = "the text has under three sentences"
NOWHERE_DEFINED = "no document has this score"

FEW = 4
"""How many documents a note names in a short form."""

Remark = tuple[str, str]
"""What a reader should know, and the document that it is about."""


def explained(scores: Scores, reason: str | None) -> dict[str, float | str | None]:
    """Scores for JSON, with a `reason` if any is null."""
    return {**scores, "reason": reason} if None in scores.values() else {**scores}


def grouped(remarks: Iterable[Remark], most: int = 20) -> list[str]:
    """One note for each remark, with the first of its documents."""
    names = defaultdict(list)
    for remark, name in remarks:
        names[remark].append(name)
    return [f"{remark}: {listed(documents, most)}" for remark, documents in names.items()]
