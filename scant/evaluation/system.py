"""Decide which layers one prediction is scored on, and gather its documents' scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from scant.comparison.cuts import overall
from scant.comparison.pairs import Panel, pair_sides
from scant.comparison.reasons import NO_TEXT, Remark
from scant.corpus.dataset import Corpus
from scant.errors import ScantError
from scant.evaluation.documents import COMPARISONS, GOLD, PREDICTED, LayerSource, Measured, Measurer
from scant.evaluation.layers import LayerScores
from scant.metrics.bootstrap import Units, as_part_of_mean
from scant.schema import ENTITY_LAYER, LAYER_OF, LAYERS, SEGMENT_LAYER
from scant.util import parallel
from scant.util.messages import listed

_READS = {SEGMENT_LAYER: SEGMENT_LAYER} | {name: layer for name, (_, layer) in COMPARISONS.items()}


@dataclass(frozen=True)
class System:
    """One prediction, compared with every gold document."""

    name: str
    measurer: Measurer
    documents: Sequence[Measured]
    pairing: Sequence[Remark]

    @classmethod
    def of(cls, name: str, gold: Corpus, found: Corpus, measurer: Measurer, jobs: int | None) -> "System":
        _, panels, unpaired, renamed, _ = pair_sides({GOLD: gold, PREDICTED: found})
        panels += [Panel(one.id, {GOLD: (one, gold.options)}) for one in gold.entries if one.id in unpaired]
        panels.sort(key=lambda panel: panel.id)
        extra = [("No gold, so left out", one) for one, side in unpaired.items() if side == PREDICTED]
        measurer = replace(measurer, absent=_absent_layers(found))
        measured = list(parallel.run(measurer, panels, jobs, doing="scoring"))
        return cls(name, measurer, measured, [*renamed, *extra])

    @cached_property
    def _sources(self) -> dict[str, list[LayerSource]]:
        return {layer: [one.layers[layer] for one in self.documents if one.layers] for layer in LAYERS}

    @cached_property
    def _gold_marked(self) -> set[str]:
        return set().union(*(one.gold_marked for one in self.documents))

    @cached_property
    def _marked(self) -> list[str]:
        """A prediction with nothing in it has failed at everything."""
        marked = set().union(*(one.predicted_marked for one in self.documents)) or self._gold_marked
        return [name for name in _READS if name in marked and _READS[name] not in self.measurer.absent]

    @cached_property
    def carried(self) -> list[str]:
        """A model keeps the layers that it does not mark. They equal gold's, and show less of a model."""
        signs = {layer: _sign_of_model(sources) for layer, sources in self._sources.items()}
        return [name for name in self._same_as_gold() if signs[_READS[name]] < max(signs.values())]

    def _same_as_gold(self) -> list[str]:
        return [name for name in self._marked if all(one.is_golds for one in self._sources[_READS[name]])]

    @cached_property
    def layers(self) -> list[str]:
        predicted = [name for name in self._marked if name not in self.carried]
        if shared := [name for name in predicted if name in self._gold_marked]:
            return shared
        if not self._gold_marked:
            raise ScantError(
                "nothing is marked in any gold document; "
                "pass --keep-unmarked if they are finished and hold no scene"
            )
        raise ScantError(
            f"gold and {self.name} have no layer in common: "
            f"gold has {listed(sorted(self._gold_marked))}, and {self.name} has {listed(predicted)}"
        )

    def counts(self, layer: str, document: Measured) -> bool:
        return layer in document.tallies or (layer == SEGMENT_LAYER and document.segments is not None)

    def _scored(self) -> Iterator[tuple[str, Measured]]:
        return ((layer, one) for one in self.documents for layer in self.layers if self.counts(layer, one))

    @cached_property
    def missing(self) -> list[str]:
        return list(dict.fromkeys(one.id for _, one in self._scored() if one.is_missing))

    @cached_property
    def seen_in_training(self) -> list[str]:
        found = [
            one.id
            for layer, one in self._scored()
            if one.layers and any(origin.seen_in_training for origin in one.layers[_READS[layer]].predicted)
        ]
        return list(dict.fromkeys(found))

    def scores(self, layer: str, documents: Sequence[Measured], units: Units, seed: int) -> LayerScores:
        """On documents that count for the layer."""
        left_out = [one.id for one in self.documents if not self.counts(layer, one)]
        if layer == SEGMENT_LAYER:
            cuts = {one.id: one.segments.predicted for one in documents if one.segments}
            parts = [as_part_of_mean(one.segments["f1"]) for one in cuts.values()]
            return LayerScores(
                self.measurer.in_words(),
                {"f1": "F1"},
                overall(list(cuts.values())),
                {name: one.all() for name, one in cuts.items()},
                left_out,
                "no document has this score",
                units,
                {"f1": units.resampled(parts, seed)},
            )
        comparison, _ = COMPARISONS[layer]
        tallies = {one.id: one.tallies[layer] for one in documents}
        mean = comparison.against_gold(list(tallies.values()))
        fractions = list(map(comparison.fractions, tallies.values()))
        measures = {key: words for key, words in comparison.measures.items() if mean[key] is not None}
        return LayerScores(
            comparison.described(mean),
            measures,
            mean,
            {name: comparison.against_gold([tally]) for name, tally in tallies.items()},
            left_out,
            comparison.undefined,
            units,
            {key: units.resampled([one[key] for one in fractions], seed) for key in measures},
        )

    def lacks_text(self, layer: str) -> bool:
        return any(one.tallies.get(layer, layer) is None for one in self.documents)

    def remarks(self, layers: Mapping[str, LayerScores]) -> Iterator[Remark]:
        same = [name for name in self._same_as_gold() if name in layers]
        on_layers = {
            "Not scored, as the model only kept gold's own": self.carried,
            "Not scored, as gold has none": [name for name in self._marked if name not in self._gold_marked],
            f"Not scored, since {NO_TEXT}": list(filter(self.lacks_text, self.layers)),
            "Exactly as in gold, so perhaps not predicted": same if len(same) < len(layers) else [],
        }
        yield from self.pairing
        yield from ((remark, ", ".join(names)) for remark, names in on_layers.items() if names)
        yield from (("Seen in training", name) for name in self.seen_in_training)
        segmented = layers[SEGMENT_LAYER].documents if SEGMENT_LAYER in layers else {}
        for one in self.documents:
            if one.id in segmented and one.layers and not one.layers[SEGMENT_LAYER].has_marks:
                yield "No segments are predicted, so read as all non-scene", one.id
        yield from self._ungraded(PREDICTED, f"No grades in {self.name}, so all its cuts count")

    def _ungraded(self, side: str, remark: str) -> list[Remark]:
        return [(remark, one.id) for one in self.documents if one.segments and side in one.segments.ungraded]

    def remarks_on_gold(self, layers: Mapping[str, LayerScores]) -> Iterator[Remark]:
        yield from self._ungraded(GOLD, "No grades in gold, so all its cuts count")
        for one in self.documents:
            if unmarked := [name for name in layers if not self.counts(name, one)]:
                how = f" of {', '.join(unmarked)}, which gold has not marked"
                yield f"Left out{how if one.gold_marked else ', as nothing is marked in gold'}", one.id
            sources = [one.layers[_READS[name]] for name in layers if one.layers and name not in unmarked]
            for model in sorted({origin.model for source in sources for origin in source.gold}):
                yield f"Gold started from predictions by {model}, which flatters that model", one.id


def _absent_layers(predicted: Corpus) -> frozenset[str]:
    """As far as its check shows. A blank prediction is scored on every layer, so it lacks none."""
    checked = predicted.inventories or {}
    present = [
        one.layers | {LAYER_OF.get(kind, ENTITY_LAYER) for kind in one.span_types} for one in checked.values()
    ]
    return frozenset(LAYERS).difference(*present) if any(present) else frozenset()


def _sign_of_model(documents: Sequence[LayerSource]) -> int:
    """2 if a model marked the layer after gold was made, 1 if its origins are gold's too, and else 0."""
    is_empty = any(one.found_nothing for one in documents) and not any(one.has_marks for one in documents)
    if is_empty or any(one.predicted - one.gold for one in documents):
        return 2
    return int(any(one.predicted for one in documents))
