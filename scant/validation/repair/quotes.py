"""Find a span's quote in a text that has changed since the span was marked."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate, islice

from scant.brat.records import TextBound
from scant.limits import MAX_SEARCHED
from scant.text.offsets import Range
from scant.text.paragraphs import trim

_EDGE = 3
"""So many words at each end of an edited span must be as they were."""
_MOST_EDGES = 2_000
_TRY = 2_000
"""Trying one fragment in one place takes about as long as searching so many characters."""
_WINDOW, _SURE_MATCH = 5_000, 20  # tokens
_TOKEN = re.compile(r"\w+|\S")


def extent(span: TextBound) -> Range:
    return min(start for start, _ in span.fragments), max(end for _, end in span.fragments)


def moved(span: TextBound, move: Callable[[int], int]) -> TextBound:
    return span._replace(fragments=tuple((move(start), move(end)) for start, end in span.fragments))


def fits(span: TextBound, text: str) -> bool:
    inside = all(0 <= offset <= len(text) for fragment in span.fragments for offset in fragment)
    return inside and _plain(span.covered(text)) == _plain(span.quote)


def is_coherent(span: TextBound) -> bool:
    """Whether the quote is as long as the offsets say. If not, either of them may be right."""
    return 0 < len(_plain(span.quote)) <= _quoted_at(span)[-1] - 1 <= len(span.quote)


def is_long(span: TextBound) -> bool:
    return len(span.quote.split()) >= 2 * _EDGE


def _plain(quote: str) -> str:
    return quote.replace("\r\n", "\n").rstrip()


def _quoted_at(span: TextBound) -> list[int]:
    """Where each fragment starts in the quote."""
    return [0, *accumulate(max(0, end - start) + 1 for start, end in span.fragments)]


def _allowance(words: Sequence[str]) -> int:
    return max(3, len(words) // 10) if len(words) >= 2 * _EDGE else 0


def _alike(old: Sequence[str], new: Sequence[str]) -> bool:
    before, after = Counter(old), Counter(new)
    return max((before - after).total(), (after - before).total()) <= _allowance(old)


class SearchedEnough(Exception):
    """The limit was reached, so it is not known in how many places a quote stands."""


class Haystack:
    """A text that is searched whatever its white space."""

    def __init__(self, text: str) -> None:
        self.text = text
        words = text.replace("\ufeff", " ").split()
        self.squeezed = " ".join(words)
        self._searched = 0
        self._starts = [word.start() for word in re.finditer(r"[^\s\ufeff]+", text)]
        self._squeezed_starts = [0, *accumulate(len(word) + 1 for word in words)]

    @property
    def searched_enough(self) -> bool:
        return self._searched > MAX_SEARCHED

    def places(self, span: TextBound) -> list[TextBound]:
        """Where the quote stands: nowhere, in one place, or in the first two of several."""
        self._spend(len(self.text))
        found: dict[Range, TextBound] = {}
        for place in self._with_its_gaps(span):
            found[trim(self.text, *extent(place))] = place
            if len(found) > 1:
                break
        for start, end in islice(self._occurrences(span.quote.split()), 2):
            place = self._placed(span, start, end)
            found.setdefault(extent(place), place)
        return list(found.values())[:2]

    def edited_places(self, span: TextBound) -> list[TextBound]:
        """Likewise for stretches that open and close as the quote does, and differ in few words between."""
        words = span.quote.split()
        if not is_long(span):
            return []
        heads = list(islice(self._occurrences(words[:_EDGE]), _MOST_EDGES))
        tails = list(islice(self._occurrences(words[-_EDGE:]), _MOST_EDGES)) if heads else []
        if _MOST_EDGES in (len(heads), len(tails)):
            return []
        last_words = [self._word_at(end - 1) for _, end in tails]

        def stretches() -> Iterator[TextBound]:
            for start, head_end in heads:
                expected = self._word_at(start) + len(words) - 1
                first = bisect_left(last_words, expected - _allowance(words))
                for tail_start, end in tails[first : bisect_right(last_words, expected + _allowance(words))]:
                    self._spend(_TRY * len(words) // 10)
                    if head_end <= tail_start and _alike(words, self.squeezed[start:end].split()):
                        yield self._placed(span, start, end)

        return list(islice(stretches(), 2))

    def _with_its_gaps(self, span: TextBound) -> Iterator[TextBound]:
        if len(span.fragments) == 1:
            return
        (start, end), at = max(zip(span.fragments, _quoted_at(span), strict=False), key=_length)
        for position in self._positions(span.quote[at : at + end - start], self.text):
            self._spend(_TRY * len(span.fragments))
            if fits(place := moved(span, (position - start).__add__), self.text):
                yield place

    def _occurrences(self, words: Sequence[str]) -> Iterator[Range]:
        wanted = " ".join(words)
        for start in self._positions(wanted, self.squeezed):
            if not any(splits_a_word(self.squeezed, edge) for edge in (start, start + len(wanted))):
                yield start, start + len(wanted)

    def _positions(self, wanted: str, text: str) -> Iterator[int]:
        position = -1
        while (position := text.find(wanted, position + 1)) >= 0:
            self._spend(_TRY + len(wanted))
            yield position

    def _spend(self, characters: int) -> None:
        self._searched += characters
        if self.searched_enough:
            raise SearchedEnough

    def _word_at(self, position: int) -> int:
        return bisect_right(self._squeezed_starts, position) - 1

    def _offset(self, position: int) -> int:
        word = self._word_at(position)
        return self._starts[word] + position - self._squeezed_starts[word]

    def _placed(self, span: TextBound, start: int, end: int) -> TextBound:
        start, end = self._offset(start), self._offset(end - 1) + 1
        return span._replace(fragments=((start, end),), quote=self.text[start:end])


def _length(quoted: tuple[Range, int]) -> int:
    (start, end), _ = quoted
    return end - start


def splits_a_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and text[offset - 1 : offset + 1].isalnum()


class Holder:
    """A long span's quote is a piece of the old text, which tells where the spans inside it have gone."""

    def __init__(self, span: TextBound) -> None:
        self.span = span
        quoted = zip(span.fragments, _quoted_at(span), strict=False)
        self._fragments = sorted((start, end, at) for (start, end), at in quoted if start < end)

    def ranges_of(self, inner: TextBound) -> list[Range]:
        """Where in the quote another span lies. Nowhere, unless the two quotes agree on it."""
        ranges = []
        for start, end in inner.fragments:
            first, last = self._in_quote(start), self._in_quote(end)
            if start < end:
                if first is None or last is None:
                    return []
                ranges.append(trim(self.span.quote, first, last))
        words = [word for start, end in ranges for word in self.span.quote[start:end].split()]
        return [(start, end) for start, end in ranges if start < end] if words == inner.quote.split() else []

    def carry(self, inner: Sequence[TextBound], place: TextBound, text: str) -> Iterator[TextBound | None]:
        """Each inner span's place, given the holder's; None for one that an edit leaves in doubt."""
        shifts = self._shifts(place, text)
        starts = [token.start() for token in self._tokens]
        for span in inner:
            fragments = []
            for start, end in self.ranges_of(span):
                first, last = bisect_right(starts, start) - 1, bisect_left(starts, end) - 1
                if first in shifts and last in shifts:
                    fragments.append((start + shifts[first], end + shifts[last]))
            new = span._replace(fragments=tuple(fragments))
            whole = len(fragments) == len(self.ranges_of(span))
            yield new if whole and _alike(span.quote.split(), new.covered(text).split()) else None

    @cached_property
    def _tokens(self) -> list[re.Match[str]]:
        return list(_TOKEN.finditer(self.span.quote))

    def _in_quote(self, offset: int) -> int | None:
        start, end, at = self._fragments[bisect_left(self._fragments, (offset + 1,)) - 1]
        return at + offset - start if start <= offset <= end else None

    def _shifts(self, place: TextBound, text: str) -> dict[int, int]:
        """For each token of the quote that is surely still there, the way from the quote to the text."""
        found = [token for start, end in place.fragments for token in _TOKEN.finditer(text, start, end)]
        old, new = [token[0] for token in self._tokens], [token[0] for token in found]
        pairs = enumerate(range(len(old))) if old == new else _unchanged(old, new)
        return {before: found[after].start() - self._tokens[before].start() for before, after in pairs}


def _unchanged(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    pairs: list[tuple[int, int]] = []
    doubtful: set[int] = set()
    for change, start, end, new_start, new_end in _changes(old, new):
        if change == "equal":
            pairs += zip(range(start, end), range(new_start, new_end), strict=True)
            continue
        # Once "He ran. He sat." has lost a sentence, either "He" may be the one that is left.
        changed = [*old[start:end], *new[new_start:new_end]]
        near = range(max(0, start - len(changed)), min(len(old), end + len(changed)))
        words = set(changed)
        doubtful.update(index for index in near if old[index] in words)
    return [pair for pair in pairs if pair[0] not in doubtful]


def _changes(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, int, int, int, int]]:
    """difflib's time is quadratic, so it sees a window at a time, which starts where the two surely agree."""
    at, new_at = 0, 0
    while at < len(old) or new_at < len(new):
        changes = SequenceMatcher(None, old[at : at + _WINDOW], new[new_at : new_at + _WINDOW]).get_opcodes()
        if max(len(old) - at, len(new) - new_at) > _WINDOW:
            while changes and not (
                changes[-1][0] == "equal" and changes[-1][2] - changes[-1][1] >= _SURE_MATCH
            ):
                changes.pop()
            if not changes or max(changes[-1][2], changes[-1][4]) < _WINDOW // 10:
                return
        for change, start, end, new_start, new_end in changes:
            yield change, at + start, at + end, new_at + new_start, new_at + new_end
        at, new_at = at + end, new_at + new_end
