"""A linear-chain CRF, by CRFsuite. Its file is its weights."""

import math
import struct
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from scant.models.weights import require_labels

Items = Sequence[Sequence[str] | Mapping[str, float]]
"""For each item of a sequence, the names of its features, or their values by name."""

_BYTE_ORDER = 0x62445371
_MOST_LABELS = 1_000  # it keeps a number for each pair


class Crf:
    def __init__(self, weights: bytes) -> None:
        import pycrfsuite

        _check(weights)
        self.weights = weights  # the tagger reads them in place, so they must stay alive
        self.tagger = pycrfsuite.Tagger()
        self.tagger.open_inmemory(weights)
        self.tagger.labels()  # a label that is not text fails here, and not in the midst of a run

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


def _check(weights: bytes) -> None:
    """CRFsuite follows every offset and index in its file unchecked, so a wrong one would crash Python."""
    size, _, _, _, labels, attributes, features_at, *starts = _numbers(weights, 4, 11)
    count = _numbers(weights, features_at + 8, 1)[0]
    _require(size == len(weights) >= features_at + 12 + 20 * count and labels <= _MOST_LABELS)
    features = struct.iter_unpack("<8xId", weights[features_at + 12 :][: 20 * count])
    _require(all(label < labels and math.isfinite(weight) for label, weight in features))
    for names_at, lists_at, total in zip(starts[:2], starts[2:], (labels, attributes), strict=True):
        _check_names(weights[names_at:], total)
        for at in _numbers(weights, lists_at + 12, total):
            _require(max(_numbers(weights, at + 4, *_numbers(weights, at, 1)), default=-1) < count)


def _check_names(table: bytes, total: int) -> None:
    """A hash table from names to numbers, with a list that leads back."""
    size, _, order, listed, list_at, *heads = _numbers(table, 4, 5 + 2 * 256)
    _require(table.startswith(b"CQDB") and size <= len(table) and order == _BYTE_ORDER)
    _require(listed == total == sum(length // 2 for length in heads[1::2]) and bool(list_at) == bool(total))
    records = set(_numbers(table, list_at, total))
    for at, length in zip(heads[::2], heads[1::2], strict=True):
        slots = set(_numbers(table, at, 2 * length)[1::2])
        _require(not length or (0 in slots and at > 0 and slots - {0} <= records))  # a search ends at a 0
    _require(all(at and _numbers(table, at, 1)[0] < total and table.find(0, at + 8) > 0 for at in records))


def _numbers(content: bytes, at: int, count: int) -> tuple[int, ...]:
    _require(at + 4 * count <= len(content))
    return struct.unpack_from(f"<{count}I", content, at)


def _require(soundness: bool) -> None:
    if not soundness:
        raise ValueError("its CRF weights do not hold together")
