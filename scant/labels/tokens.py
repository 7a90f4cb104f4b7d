"""Project spans onto tokens, as IOB2, IO or BILOU tags."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from operator import ne
from typing import NamedTuple

from scant.annotation import Span
from scant.text.offsets import Range
from scant.text.paragraphs import trim
from scant.text.tokens import TOKENIZERS

OUTSIDE = "O"
SCHEMES = {
    # The prefixes of a span's only, first, middle and last token.
    "iob2": "BBII",
    "io": "IIII",
    "bilou": "UBIL",
}

SNAPPED = "spans snapped to token boundaries"
SHORTENED = "spans shortened, where an earlier span overlaps"
DROPPED = "spans dropped, since another span holds all their tokens"
SPLIT = "discontinuous spans written as one span for each part"


class Stretch(NamedTuple):
    """Whole tokens of one sentence that lie in one span, or in none."""

    sentence: int
    start: int
    end: int
    type: str | None = None
    opens: bool = False
    closes: bool = False

    def tags(self, count: int, scheme: str) -> list[str]:
        only, first, middle, last = tags_at(self.type, self.opens, self.closes, scheme)
        return [only] * count if count < 2 else [first, *[middle] * (count - 2), last]


class SentenceRun(NamedTuple):
    """Sentences in a row in which no span starts or ends, as in most. All their tokens have one tag."""

    numbers: range
    type: str | None


@lru_cache(maxsize=1024)
def tags_at(kind: str | None, opens: bool, closes: bool, scheme: str) -> tuple[str, str, str, str]:
    """The tags of a stretch's only, first, middle and last token."""
    only, first, middle, last = (f"{prefix}-{kind}" if kind else OUTSIDE for prefix in SCHEMES[scheme])
    first, last = first if opens else middle, last if closes else middle
    return only if opens and closes else first if opens else last, first, middle, last


class Tagger:
    """Lays spans over one text. Tags are flat, so the span that starts first, or the longer, wins."""

    def __init__(self, text: str, sentences: Sequence[Range], tokenizer: str = "words") -> None:
        self.text = text
        self.sentences = sentences
        self.tokenizer: re.Pattern[str] = TOKENIZERS[tokenizer]
        self.changes: Counter[str] = Counter()
        """How many spans could not be tagged exactly as they were marked, by what was done instead."""

    def tokens(self) -> list[tuple[int, int, int]]:
        """Every token, as sentence number, start and end."""
        return [
            (number, *token.span())
            for number, (start, end) in enumerate(self.sentences)
            for token in self.tokenizer.finditer(self.text, start, end)
        ]

    def tags(self, spans: Iterable[Span], scheme: str = "iob2") -> list[str]:
        """A tag for each of `tokens()`."""
        return [
            tag for stretch in self.stretches(spans) for tag in stretch.tags(len(self.words(stretch)), scheme)
        ]

    def words(self, stretch: Stretch) -> list[str]:
        return self.tokenizer.findall(self.text, stretch.start, stretch.end)

    def stretches(self, spans: Iterable[Span]) -> Iterator[Stretch]:
        """Cut the sentences at span edges, so that tagging needs no offsets for single tokens."""
        for part in self.stretches_and_runs(spans):
            if isinstance(part, Stretch):
                yield part
            else:
                yield from (Stretch(number, *self.sentences[number], part.type) for number in part.numbers)

    def stretches_and_runs(self, spans: Iterable[Span]) -> Iterator[Stretch | SentenceRun]:
        chunks, limits = iter(self._flatten(spans)), [limit for _, limit in self.sentences]
        beyond = (len(self.text) + 1, len(self.text) + 1, "")
        start, end, kind = next(chunks, beyond)
        number = 0
        while number < len(limits):
            position, limit = self.sentences[number]
            inside = start < position
            if (after := bisect_right(limits, end - 1 if inside else start, number)) > number:
                yield SentenceRun(range(number, after), kind if inside else None)
                number = after
                continue
            while start < limit:
                if position < start:
                    yield Stretch(number, position, start)
                if position < end:
                    yield Stretch(
                        number, max(start, position), min(end, limit), kind, position <= start, end <= limit
                    )
                    position = end
                if end > limit:
                    break
                start, end, kind = next(chunks, beyond)
            if position < limit:
                yield Stretch(number, position, limit)
            number += 1

    def _flatten(self, spans: Iterable[Span]) -> list[tuple[int, int, str]]:
        marked = []
        for span in spans:
            parts = span.pieces(self.text)
            self.changes[SPLIT] += len(parts) > 1
            trimmed = [trim(self.text, *part) for part in parts]
            marked += [(start, end, span.type) for start, end in trimmed if start < end]
        # Most edges lie at white space, where no token needs to be looked for.
        token_at = self._tokens_at(
            {start for start, _, _ in marked if self.text[start - 1 : start].strip()}
            | {end - 1 for _, end, _ in marked if self.text[end : end + 1].strip()}
        )
        pieces = [
            (token_at.get(start, (start, end))[0], token_at.get(end - 1, (start, end))[1], kind)
            for start, end, kind in marked
        ]
        self.changes[SNAPPED] += sum(map(ne, pieces, marked))
        chunks, taken = [], 0
        for start, end, kind in sorted(pieces, key=lambda piece: (piece[0], -piece[1])):
            if end <= taken:
                self.changes[DROPPED] += 1
                continue
            if start < taken:
                self.changes[SHORTENED] += 1
                start = trim(self.text, taken, end)[0]
            chunks.append((start, end, kind))
            taken = end
        return chunks

    def _tokens_at(self, offsets: Iterable[int]) -> dict[int, Range]:
        """In order, so that each search starts at the last token, even in a text with no spaces."""
        found, last = {}, (0, 0)
        for offset in sorted(offsets):
            if offset >= last[1]:
                last = self._token_at(offset, last[1]) or last
            found[offset] = last if offset < last[1] else (offset, offset + 1)
        return found

    def _token_at(self, offset: int, earliest: int) -> Range | None:
        number = bisect_right(self.sentences, (offset, len(self.text))) - 1
        start, end = self.sentences[number] if number >= 0 else (0, 0)
        start = max(start, earliest)
        tokens = self.tokenizer.finditer(self.text, max(start, self.text.rfind(" ", start, offset)), end)
        return next((token.span() for token in tokens if token.end() > offset), None)
