"""Compare the grades of the cuts that both sides made. A cut that one missed has been counted already."""
# ruff: noqa: RUF012 - `Layer` declares these attributes as read-only mappings

from collections import Counter
from collections.abc import Sequence

from scant.comparison.layer import Layer
from scant.comparison.pairs import Side
from scant.labels.grades import grades_by_sentence
from scant.metrics.averages import Scores
from scant.metrics.classification import pooled
from scant.metrics.kappa import nominal_agreement, weighted_kappa


class Grades(Layer[dict[int, int], Counter[tuple[int, int]]]):
    name = "grades"
    subject = "grades of cuts"
    headings = {"agreement": "same grade", "weighted_kappa": "weighted kappa", "cuts": "cuts"}
    headlines = {"weighted_kappa": "grade kappa"}
    leading = {"agreement": "share the same", "weighted_kappa": "weighted kappa"}
    legend = "Of the cuts that both made at the same sentence, and graded. The weights are linear."
    undefined = "no cut was graded by both, or all have one grade"
    settings = {"label": "opens", "weights": "linear"}

    def is_marked(self, side: Side) -> bool:
        return bool(self.marks(side))

    def marks(self, side: Side) -> dict[int, int]:
        return grades_by_sentence(side.document.annotation, side.labels)

    def compare(self, first: dict[int, int], second: dict[int, int]) -> Counter[tuple[int, int]]:
        """The first sentence is no cut."""
        return Counter((first[number], second[number]) for number in first.keys() & second.keys() if number)

    def score(self, tallies: Sequence[Counter[tuple[int, int]]]) -> Scores:
        counts = pooled(tallies)
        return {
            "agreement": nominal_agreement(counts)["agreement"],
            "weighted_kappa": weighted_kappa(counts),
            "cuts": counts.total(),
        }
