"""Which model predicted a span. It stays among the span's attributes while people correct the annotation."""

from collections.abc import Iterable
from typing import NamedTuple

from scant.annotation import Annotation, Span, Value
from scant.schema import LAYER_OF, LAYERS, ORIGIN, PREDICTION, SEEN_IN_TRAINING
from scant.util.checksums import checksum


class Origin(NamedTuple):
    """One model's prediction of one layer of a document."""

    model: str
    prediction: str
    layer: str
    seen_in_training: bool = False

    @property
    def attributes(self) -> dict[str, Value]:
        """Every span gets them, since any span may be deleted."""
        seen = {SEEN_IN_TRAINING: True} if self.seen_in_training else {}
        return {ORIGIN: self.model, PREDICTION: self.prediction, **seen}

    def is_untouched(self, annotation: Annotation) -> bool:
        """Whether its spans are still just those that were predicted. Another model may share the layer."""
        spans = annotation.select(*LAYERS[self.layer])
        own = (span for span in spans if span.attributes.get(ORIGIN, self.model) == self.model)
        return self.prediction == digits_of(own)


def digits_of(spans: Iterable[Span]) -> str:
    return checksum(str([(span.start, span.end) for span in spans]))[:8]


def origin_of(span: Span) -> Origin | None:
    found = span.attributes
    if not (found and ORIGIN in found and PREDICTION in found and span.type in LAYER_OF):
        return None
    seen = bool(found.get(SEEN_IN_TRAINING))
    return Origin(str(found[ORIGIN]), str(found[PREDICTION]), LAYER_OF[span.type], seen)


def origins(annotation: Annotation, layer: str | None = None) -> set[Origin]:
    """The predictions that an annotation, or one of its layers, started from."""
    spans = annotation.spans if layer is None else annotation.select(*LAYERS[layer])
    return set(filter(None, map(origin_of, spans)))
