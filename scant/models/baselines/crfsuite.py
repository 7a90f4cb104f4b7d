"""A linear-chain CRF, by CRFsuite. The library trusts its file of weights, so check the checksum first."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from scant.models.weights import require_labels

Items = Sequence[Sequence[str] | Mapping[str, float]]
"""For each item of a sequence, the names of its features, or their values by name."""


class Crf:
    def __init__(self, weights: bytes) -> None:
        import pycrfsuite

        self.weights = weights  # the tagger reads them in place, so they must stay alive
        self.tagger = pycrfsuite.Tagger()
        self.tagger.open_inmemory(weights)

    @classmethod
    def fit(cls, sequences: Iterable[Items], tags: Iterable[Sequence[str]], **parameters: float) -> "Crf":
        """Train by L-BFGS. `parameters` are CRFsuite's, such as `c1` and `c2`."""
        import pycrfsuite

        trainer = pycrfsuite.Trainer(params={"max_iterations": 200, **parameters}, verbose=False)
        for items, labels in zip(sequences, tags, strict=True):
            trainer.append(items, labels)
        with TemporaryDirectory() as folder:
            path = Path(folder, "weights")
            trainer.train(str(path))
            return cls(path.read_bytes())

    @classmethod
    def load(cls, path: Path, labels: Collection[str]) -> "Crf":
        crf = cls(path.read_bytes())
        require_labels(crf.tagger.labels(), labels)
        return crf

    def tag(self, sequences: Iterable[Items]) -> list[list[str]]:
        return [self.tagger.tag(items) for items in sequences]
