"""Dev and test documents that come from other sources than the training ones."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from scant.corpus.dataset import Corpus
from scant.errors import UsageError
from scant.models.examples import Labelled


def with_outside(
    own: Sequence[Labelled],
    dev: Corpus | None,
    tests: Sequence[Corpus],
    select: Callable[[Corpus], list[Labelled]],
) -> tuple[list[Labelled], list[str]]:
    """All the documents, each in a split, and the names of the test sources' splits.

    A source that has no splits is all for training.
    """
    examples = [_in_split(one, _split_of(one) or "train") for one in own]

    def held_out(corpus: Corpus, split: str) -> list[Labelled]:
        return [_in_split(example, split) for example in select(corpus)]

    if dev is not None:
        examples = [*(one for one in examples if _split_of(one) != "dev"), *held_out(dev, "dev")]
    names = []
    for corpus in tests:
        taken = {"train", "dev", *map(_split_of, examples)}
        free = [name for name in (Path(corpus.name).name, corpus.name) if name and name not in taken]
        if not free:
            raise UsageError(f"two sets of scores would be called {corpus.name}; rename the test source")
        names.append(free[0])
        examples += held_out(corpus, free[0])
    return examples, names


def _split_of(example: Labelled) -> str | None:
    return example.document.metadata.get("split")


def _in_split(example: Labelled, split: str) -> Labelled:
    return replace(
        example, document=replace(example.document, metadata={**example.document.metadata, "split": split})
    )
