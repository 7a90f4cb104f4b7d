"""An annotation as labels on sentences, which is what most scores and models work on."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from scant.schema import SDS
from scant.text.offsets import Range


@dataclass(frozen=True, slots=True)
class Segment:
    """An SDS, an ST or a non-scene run, by the numbers of its first and last sentences."""

    type: str
    first: int
    last: int
    scene: str | None = None

    def __len__(self) -> int:
        return self.last - self.first + 1


@dataclass(frozen=True, slots=True)
class Segmentation:
    """An annotation projected onto sentences. Two segments share a sentence if they meet inside it."""

    sentences: Sequence[Range]
    segments: Sequence[Segment]
    owners: Sequence[int]
    """For each sentence, the index of the segment that covers most of it."""
    vdl: Sequence[int] | None = None

    def boundaries(self) -> list[int]:
        """The sentences that are first or last in an SDS."""
        scenic = [segment for segment in self.segments if segment.type == SDS]
        return sorted({number for segment in scenic for number in (segment.first, segment.last)})

    def openings(self) -> list[int]:
        """The sentences in which an SDS, an ST or a non-scene run starts."""
        return sorted({segment.first for segment in self.segments})

    def runs(self) -> list[tuple[Segment, int]]:
        """The text as a partition: each owner with the number of sentences in a row that it has."""
        return [(self.segments[owner], len(list(run))) for owner, run in groupby(self.owners)]
