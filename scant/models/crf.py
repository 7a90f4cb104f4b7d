"""A linear-chain CRF, by CRFsuite. Its file is its weights."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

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

    def tag(self, sequences: Iterable[Items]) -> list[list[str]]:
        return [self.tagger.tag(items) for items in sequences]
