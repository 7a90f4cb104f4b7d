"""`train`: from a model's name and a source to a trained model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from scant.corpus.loader import read
from scant.corpus.sources import Source
from scant.errors import ScantError
from scant.models.base import Example
from scant.models.examples import Selection, corpus_digest, require_marked_words
from scant.models.registry import AnyModel, create
from scant.models.storage import Provenance
from scant.package import VERSION
from scant.util.messages import listed
from scant.util.output import StrPath, require_unused


def train(
    model: str,
    source: Source,
    out: StrPath | None = None,
    *,
    dev: Source | None = None,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    agreed: bool = False,
    captions: StrPath | None = None,
    captions_replace: bool = False,
    **options: Any,
) -> AnyModel:
    """Train a model, and save it if `out` is given.

    Args:
        model: A name that `scant models` lists.
        source: The labelled texts: a path, a corpus' name, a `Corpus`, a `Document` or a list of them.
            If it has splits, only `train` is used for training.
        out: A new or empty folder to save the model in.
        dev: Held-out texts for early stopping, thresholds and regularisation. The default is the source's
            `dev` split, if it has one.
        settings: Changes to the settings that `scant models NAME` lists, as `{"epochs": 5}`.
        seed: Fixes all that is random.
        agreed: For VDL, keep only the sentences on which most annotators agree.
        captions: For VDL, a file of wholly visual sentences, one a line, to add to the training data.
        captions_replace: Also leave out the source's own wholly visual sentences.
        **options: `annotator`, `schema`, `ignore`, `map`, `skip_invalid` and `jobs`, as in `scant.read`.
    """
    instance = create(model, settings, seed)
    selection = Selection(instance.task, agreed, captions, captions_replace)
    if out is not None:
        require_unused(Path(out))  # before the training, not after it
    instance.require_resources()
    corpus = read(source, **options)
    dev_corpus = None if dev is None else read(dev, **options)
    if "train" in corpus.splits and len(corpus.splits) > 1:
        if dev_corpus is None and "dev" in corpus.splits:
            dev_corpus = corpus.split("dev")
        corpus = corpus.split("train")
    examples = selection.training_examples(selection.required(corpus), selection.extra())
    dev_examples = selection.labelled(dev_corpus) if dev_corpus else []
    require_marked_words(model, instance, [*examples, *dev_examples])
    texts, dev_texts = _checksums(examples), _checksums(dev_examples)
    in_training = set(texts)
    both = [one.document.id for one in dev_examples if one.document.layout.checksum in in_training]
    if dev is not None and both:
        raise ScantError(f"{listed(both)} would be in both training and dev; give --dev other texts")
    instance.fit(list(map(instance.featurized, examples)), list(map(instance.featurized, dev_examples)))
    instance.provenance = Provenance(
        corpus=Path(corpus.name).name,
        digest=corpus_digest(corpus, examples),
        splitter=examples[0].document.layout.splitter,
        texts=texts + sorted(set(instance.unlabelled_checksums) - in_training),
        scant=VERSION,
        labels=selection.summary(corpus),
        dev_texts=dev_texts,
    )
    if out is not None:
        instance.save(out)
    return instance


def _checksums(examples: Sequence[Example[Any]]) -> list[str]:
    return [example.document.layout.checksum for example in examples]
