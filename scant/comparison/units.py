"""What an interval resamples: the books that the documents are from, as far as those are known."""

from collections.abc import Mapping

from scant.corpus.works import works_of
from scant.metrics.bootstrap import Units


def units_of(stated: Mapping[str, str | None]) -> Units:
    """From each document's id in order, with its work if a release states one."""
    works = works_of(stated)
    return Units.of([works[name] or name for name in stated])
