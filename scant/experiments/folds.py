"""Which sentences a model learns from, and on which it is scored."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from scant.corpus.works import cannot_tell, works_of
from scant.errors import ScantError
from scant.models.examples import Labelled
from scant.models.resources import require_baselines
from scant.util.messages import counted

Part = Mapping[int, Sequence[int]]
"""The numbers of some sentences, by the index of their document."""

HELD_OUT = "folds"
BOOK_FOLDS = 5
THESIS_FOLDS = 10


@dataclass(frozen=True, slots=True)
class Fold:
    name: str
    train: Part
    scored: Mapping[str, Part]
    """By `HELD_OUT` in a cross-validation, or else by the name of the split."""
    dev: Part = field(default_factory=dict)
    """For stopping, thresholds and regularisation."""


def with_works(examples: Sequence[Labelled]) -> list[Labelled]:
    """Give each document the work that a release would give it, where the names tell."""
    works = works_of({one.document.id: one.document.metadata.get("work") for one in examples})
    return [
        replace(one, document=replace(one.document, metadata={**one.document.metadata, "work": work}))
        if (work := works[one.document.id])
        else one
        for one in examples
    ]


def book_of(example: Labelled) -> str:
    return example.document.metadata.get("work") or example.document.id


def by_book(examples: Sequence[Labelled], count: int | None = None) -> list[Fold]:
    """Folds of about equal size that never part a book. Each book goes into the smallest fold so far."""
    examples = with_works(examples)
    if unknown := [one.document.id for one in examples if "work" not in one.document.metadata]:
        raise ScantError(f"{cannot_tell(unknown)}, or name the works with `scant corpus release --splits`")
    books: dict[str, dict[int, Sequence[int]]] = defaultdict(dict)
    for index, example in enumerate(examples):
        books[book_of(example)][index] = example.chosen
    count = count or max(2, min(BOOK_FOLDS, len(books)))
    if len(books) < count:
        raise ScantError(
            f"{counted(len(books), 'book')} cannot fill {count} folds; "
            + ("pass fewer --folds, or" if len(books) > 1 else "pass")
            + " --protocol thesis, which deals out sentences"
        )
    parts: list[dict[int, Sequence[int]]] = [{} for _ in range(count)]
    for book in sorted(books.values(), key=_size, reverse=True):
        min(parts, key=_size).update(book)
    return _rotated(examples, parts)


def with_dev(folds: Sequence[Fold]) -> list[Fold]:
    """Each fit takes the next fold's books as dev, unless that leaves it nothing to learn from."""
    if len(folds) < 3:
        return list(folds)
    devs = [fold.scored[HELD_OUT] for fold in (*folds[1:], folds[0])]
    return [
        replace(fold, train={index: fold.train[index] for index in fold.train if index not in dev}, dev=dev)
        for fold, dev in zip(folds, devs, strict=True)
    ]


def stratified(
    examples: Sequence[Labelled], classes: Sequence[Sequence[int]], count: int | None = None
) -> list[Fold]:
    """The thesis' folds of sentences: unshuffled, each with its share of every class. Books are parted."""
    require_baselines("sklearn")
    from sklearn.model_selection import StratifiedKFold

    count = count or THESIS_FOLDS
    sentences = [(index, number) for index, example in enumerate(examples) for number in example.chosen]
    labels = [classes[index][number] for index, number in sentences]
    if max(map(labels.count, set(labels))) < count:
        raise ScantError(f"{counted(len(labels), 'sentence')} cannot fill {count} folds; pass fewer --folds")
    tests = (test for _, test in StratifiedKFold(count).split(sentences, labels))
    return _rotated(examples, [_part(sentences[at] for at in test) for test in tests])


def by_split(examples: Sequence[Labelled], scored: Sequence[str]) -> list[Fold]:
    """Learn from a release's `train`, choose on its `dev`, and score on the named splits."""
    splits: dict[str | None, dict[int, Sequence[int]]] = defaultdict(dict)
    for index, example in enumerate(examples):
        splits[example.document.metadata.get("split")][index] = example.chosen
    for name in ("train", scored[-1]):
        if name not in splits:
            raise ScantError(
                f"no labelled document is in a {name} split; name a release, or use --protocol books"
            )
    parts = {name: splits[name] for name in scored if name in splits}
    return [Fold("train", splits["train"], parts, splits["dev"])]


def _rotated(examples: Sequence[Labelled], parts: Sequence[Part]) -> list[Fold]:
    folds = []
    for position, part in enumerate(parts, 1):
        held = {index: set(numbers) for index, numbers in part.items()}
        rest = _part(
            (index, number)
            for index, example in enumerate(examples)
            for number in example.chosen
            if number not in held.get(index, ())
        )
        folds.append(Fold(f"fold {position}", rest, {HELD_OUT: dict(sorted(part.items()))}))
    return folds


def _part(sentences: Iterable[tuple[int, int]]) -> Part:
    part = defaultdict(list)
    for index, number in sentences:
        part[index].append(number)
    return dict(part)


def _size(part: Part) -> int:
    return sum(map(len, part.values()))
