"""Which annotations began as a model's predictions. Annotators who keep the same cuts agree for free."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from scant.document import Document
from scant.labels.origins import Origin, origins
from scant.schema import CONFIDENCE, SEGMENT_LAYER, SEGMENT_TYPES


class Start(NamedTuple):
    """One prediction for one document, and the annotators who started from it."""

    id: str
    model: str
    prediction: str
    annotators: list[str]
    untouched: list[str]
    """Those whose SDSs are still exactly the predicted ones."""

    @property
    def shared(self) -> bool:
        return len(self.annotators) > 1

    def as_json(self) -> dict[str, Any]:
        return {**self._asdict(), "shared": self.shared}

    def remarks(self) -> Iterator[tuple[str, str]]:
        who = " and ".join(self.annotators)
        if self.shared:
            yield (
                f"Agreement is inflated, since {who} started from the same predictions by {self.model}",
                self.id,
            )
        else:
            yield f"{who} started from predictions by {self.model}", self.id
        yield from (
            ("SDSs are still the untouched prediction", f"{name}/{self.id}") for name in self.untouched
        )


def starts_of(document_id: str, documents: Mapping[str, Document]) -> list[Start]:
    users: dict[Origin, list[str]] = defaultdict(list)
    for name, document in documents.items():
        for origin in {
            one._replace(seen_in_training=False) for one in origins(document.annotation, SEGMENT_LAYER)
        }:
            users[origin].append(name)
    starts = []
    for origin, names in sorted(users.items()):
        untouched = [name for name in names if origin.is_untouched(documents[name].annotation)]
        # The digits follow from the spans, so a labeller's two passes have the same wherever they agree.
        coincide = untouched == names and all(_is_labellers(documents[name]) for name in names)
        for group in [[name] for name in names] if coincide else [names]:
            own = [name for name in untouched if name in group]
            starts.append(Start(document_id, origin.model, origin.prediction, group, own))
    return starts


def _is_labellers(document: Document) -> bool:
    """`scant label` gives no probabilities, as the models that pre-annotate do."""
    return not any(CONFIDENCE in span.attributes for span in document.annotation.select(*SEGMENT_TYPES))
