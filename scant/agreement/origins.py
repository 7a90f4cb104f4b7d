"""Which annotations began as a model's predictions. Annotators who keep the same cuts agree for free."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from scant.document import Document
from scant.labels.origins import Origin, origins
from scant.schema import SEGMENT_LAYER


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
    return [
        Start(
            document_id,
            origin.model,
            origin.prediction,
            names,
            [name for name in names if origin.is_untouched(documents[name].annotation)],
        )
        for origin, names in sorted(users.items())
    ]
