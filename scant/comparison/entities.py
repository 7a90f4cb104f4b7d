"""Compare entities. Every span that is neither a segment nor VDL counts as one, whatever its type."""
# ruff: noqa: RUF012 - `Layer` declares these attributes as read-only mappings

from collections import defaultdict
from collections.abc import Mapping, Sequence

from scant.annotation import Span
from scant.comparison.layer import Layer
from scant.comparison.pairs import Side
from scant.comparison.tokens import SpanCounts, TaggedText
from scant.metrics.averages import Fraction, Scores, share
from scant.metrics.classification import margins
from scant.metrics.kappa import nominal_agreement
from scant.schema import ENTITY_LAYER, ENTITY_TYPES, LAYER_OF
from scant.util.messages import listed

_OTHER = "type_"
_COLUMNS = {kind.lower(): kind for kind in (*ENTITY_TYPES, "O")}


def is_entity(span: Span) -> bool:
    return LAYER_OF.get(span.type, ENTITY_LAYER) == ENTITY_LAYER


class Entities(Layer[TaggedText, SpanCounts]):
    name = "entities"
    subject = "entities"
    headings = {"kappa": "kappa", "fleiss": "Fleiss", "span_f1": "span F1"}
    headlines = {"kappa": "entity kappa"}
    leading = {"kappa": "kappa by token", "span_f1": "F1 by exact span"}
    legend = (
        "All but span F1 are by token. "
        "Under a type: the share of the first annotator's tokens that the second gave that type too."
    )
    measures = {"span_f1": "F1 by exact span", "token_f1": "F1 by token"}
    undefined = "a type is not used"
    settings = {"tokens": "words", "scheme": "io"}
    needs_text = True

    def is_marked(self, side: Side) -> bool:
        return ENTITY_LAYER in side.document.layers or any(map(is_entity, side.document.spans))

    def marks(self, side: Side) -> TaggedText:
        """SceneML's types share a column, as in the export. Any other has its own, so that none is hidden."""
        columns = defaultdict(list)
        for span in filter(is_entity, side.document.spans):
            columns["" if span.type in ENTITY_TYPES else span.type].append(span)
        return TaggedText.of(side, [columns[kind] for kind in sorted(columns)])

    def compare(self, first: TaggedText, second: TaggedText) -> SpanCounts:
        return SpanCounts.of(first, second)

    def score(self, tallies: Sequence[SpanCounts]) -> Scores:
        counts = SpanCounts.total(tallies)
        by_type = {key: counts.by_token(kind) for kind, key in _keys(counts).items()}
        overall = nominal_agreement(counts.tokens)
        return {
            "kappa": overall["kappa"],
            "fleiss": overall["fleiss"],
            "span_f1": counts.by_span(*counts.types).scores()["f1"],
            **{f"agreement_{key}": share(one.both, one.gold) for key, one in by_type.items()},
            "agreement_o": share(counts.tokens[(), ()], margins(counts.tokens)[0][()]),
            **{f"f1_{key}": one.scores()["f1"] for key, one in by_type.items()},
        }

    def against_gold(self, tallies: Sequence[SpanCounts]) -> Scores:
        counts = SpanCounts.total(tallies)
        return counts.scores(*counts.types) | {
            f"{name}_{key}": value
            for kind, key in _keys(counts).items()
            for name, value in counts.scores(kind).items()
        }

    def fractions(self, tally: SpanCounts) -> Mapping[str, Sequence[Fraction]]:
        return {
            "span_f1": [tally.by_span(*tally.types).f1_fraction],
            "token_f1": [tally.by_token(*tally.types).f1_fraction],
        }

    def columns(self, scores: Scores) -> Mapping[str, str]:
        by_type = {
            key: (_COLUMNS.get(name) or name.removeprefix(_OTHER)) + suffix
            for prefix, suffix in {"agreement_": "", "f1_": " F1"}.items()
            for key in scores
            if (name := key.removeprefix(prefix)) != key
        }
        return {**self.headings, **by_type}

    def described(self, scores: Scores) -> str:
        """Types that are not SceneML's are named, to show that they were all scored."""
        keys = [key.split("f1_", 1)[1] for key in scores if key.startswith(("f1_", "span_f1_"))]
        if _COLUMNS.keys() >= set(keys):
            return self.subject
        return f"spans ({listed([_COLUMNS.get(key) or key.removeprefix(_OTHER) for key in keys], 5)})"


def _keys(counts: SpanCounts) -> dict[str, str]:
    """Each type, as it stands in the names of scores. Another scheme may have both `Time` and `time`."""
    others = {kind: _OTHER + kind for kind in counts.types if kind not in ENTITY_TYPES}
    own = [kind for kind in ENTITY_TYPES if kind in counts.types or not others]
    return {kind: kind.lower() for kind in own} | others
