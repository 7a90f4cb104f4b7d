"""An undefined score always comes with its reason."""

from collections import defaultdict
from collections.abc import Iterable

from scant.metrics.averages import Scores
from scant.util.messages import listed

NO_TEXT = "the text is not here (see `scant corpus fetch`)"
EMPTY_TEXT = "the text is empty"
TOO_SHORT = "the text has under three sentences"
NOWHERE_DEFINED = "no document has this score"


def explained(scores: Scores, reason: str | None) -> dict[str, float | str | None]:
    """Scores for JSON, with a `reason` if any is null."""
    return {**scores, "reason": reason} if None in scores.values() else {**scores}


def grouped(remarks: Iterable[tuple[str, str]]) -> list[str]:
    """From pairs of a remark and a document, one note for each remark."""
    names = defaultdict(list)
    for remark, name in remarks:
        names[remark].append(name)
    return [f"{remark}: {listed(documents, 20)}" for remark, documents in names.items()]
