"""Compare typed spans by token, and as whole spans. Both follow the tags of the IOB export."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from scant.annotation import Span
from scant.comparison.pairs import Side
from scant.labels.tokens import Tagger
from scant.metrics.classification import Matches, margins, pooled

Types = tuple[str, ...]
"""Those of the spans that hold a token. Outside any span there are none."""


class TaggedText(NamedTuple):
    types: dict[int, Types]
    """Of each token that lies in a span, by its offset."""
    spans: set[tuple[str, int, int]]
    """Each is a run of whole tokens within one sentence."""
    tokens: int

    @classmethod
    def of(cls, side: Side, columns: Iterable[Sequence[Span]]) -> "TaggedText":
        """Spans of one column cannot overlap, as in IOB. Those of different columns can."""
        text = side.document.text
        tagger = Tagger(text, side.labels.sentences)
        types: dict[int, Types] = defaultdict(tuple)
        spans = set()
        for column in filter(None, columns):
            for stretch in tagger.stretches(column):
                found = stretch.type and list(tagger.tokenizer.finditer(text, stretch.start, stretch.end))
                if stretch.type and found:
                    spans.add((stretch.type, found[0].start(), found[-1].end()))
                    for token in found:
                        types[token.start()] += (stretch.type,)
        return cls(types, spans, side.document.layout.counts[1])


class SpanCounts(NamedTuple):
    tokens: Counter[tuple[Types, Types]]
    spans: Counter[tuple[str, bool, bool]]
    """By type, and by whether each side has the span."""

    @classmethod
    def of(cls, first: TaggedText, second: TaggedText) -> "SpanCounts":
        marked = first.types.keys() | second.types.keys()
        tokens = Counter((first.types.get(at, ()), second.types.get(at, ())) for at in marked)
        tokens[(), ()] = max(0, first.tokens - len(marked))
        either = first.spans | second.spans
        return cls(tokens, Counter((one[0], one in first.spans, one in second.spans) for one in either))

    @classmethod
    def total(cls, parts: Sequence["SpanCounts"]) -> "SpanCounts":
        return cls(pooled(one.tokens for one in parts), pooled(one.spans for one in parts))

    @property
    def types(self) -> list[str]:
        return sorted({kind for kind, _, _ in self.spans})

    def by_token(self, *kinds: str) -> Matches:
        first, second = margins(self.tokens)
        wanted = set(kinds)
        return Matches(
            sum(count * len(wanted.intersection(*both)) for both, count in self.tokens.items()),
            *(sum(n * len(wanted.intersection(held)) for held, n in one.items()) for one in (first, second)),
        )

    def by_span(self, *kinds: str) -> Matches:
        both, first, second = (
            sum(self.spans[kind, ours, theirs] for kind in kinds)
            for ours, theirs in [(True, True), (True, False), (False, True)]
        )
        return Matches(both, both + first, both + second)

    def scores(self, *kinds: str) -> dict[str, float | None]:
        """Precision, recall and F1 over these types together, which is the micro average."""
        return self.by_token(*kinds).scores("token_") | self.by_span(*kinds).scores("span_")
