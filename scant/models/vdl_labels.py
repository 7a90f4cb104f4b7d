"""From VDL spans to the labels that models learn and are scored on, and back."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, groupby, repeat
from typing import Any

from scant.annotation import NO_ATTRIBUTES, Annotation, Attributes, Span
from scant.brat import mark
from scant.labels.sentences import NOT_VDL, PARTLY_VDL, WHOLLY_VDL, project
from scant.labels.tokens import OUTSIDE, Tagger
from scant.metrics.classification import confusion
from scant.models.base import Example
from scant.schema import VDL
from scant.text.offsets import Range
from scant.text.tokens import TOKENIZERS, has_word

INSIDE = "I"
TAGS = (INSIDE, OUTSIDE)
CLASSES = (NOT_VDL, WHOLLY_VDL, PARTLY_VDL)


def annotation_of(text: str, ranges: Iterable[Range], attributes: Iterable[Attributes] = ()) -> Annotation:
    marks = (mark(f"T{number}", VDL, [one], text) for number, one in enumerate(ranges, 1))
    each = chain(attributes, repeat(NO_ATTRIBUTES))
    return Annotation.of(Span(one.id, VDL, one.fragments, next(each)) for one in marks)


def annotation_of_classes(text: str, sentences: Sequence[Range], classes: Sequence[int]) -> Annotation:
    """Spans that read back as these classes. In a partly visual sentence, the longest word is marked."""
    ranges = []
    for sentence, label in zip(sentences, classes, strict=True):
        if label == WHOLLY_VDL:
            ranges.append(sentence)
        elif label == PARTLY_VDL:
            tokens = (token.span() for token in TOKENIZERS["words"].finditer(text, *sentence))
            words = [token for token in tokens if has_word(text, *token)]
            ranges += sorted(words, key=lambda word: word[0] - word[1])[:1]
    return annotation_of(text, ranges)


def runs_inside(tokens: Sequence[Range], tags: Sequence[str]) -> list[Range]:
    """The unbroken runs of `I` among one sentence's tokens."""
    runs = []
    for tag, pairs in groupby(zip(tokens, tags, strict=True), key=lambda pair: pair[1]):
        if tag == INSIDE:
            run = [token for token, _ in pairs]
            runs.append((run[0][0], run[-1][1]))
    return runs


def sentence_classes(example: Example[Any], annotation: Annotation | None = None) -> Sequence[int]:
    """0, 1 or 2 for each sentence, by the example's own annotation unless another is given."""
    sentences = example.labels.sentences
    labels = example.labels if annotation is None else project(annotation, example.document.text, sentences)
    return labels.vdl or [NOT_VDL] * len(sentences)


def token_tags(example: Example[Any], annotation: Annotation | None = None) -> list[list[str]]:
    """`I` or `O` for each token of each sentence, by the same annotation."""
    tagger = Tagger(example.document.text, example.labels.sentences)
    tags: list[list[str]] = [[] for _ in example.labels.sentences]
    for stretch in tagger.stretches((annotation or example.document.annotation).select(VDL)):
        tags[stretch.sentence] += [INSIDE if stretch.type else OUTSIDE] * len(tagger.words(stretch))
    return tags


def sentence_confusion(example: Example[Any], predicted: Annotation) -> Counter[tuple[int, int]]:
    sides = sentence_classes(example), sentence_classes(example, predicted)
    return confusion(*map(example.picked, sides))


def token_confusion(example: Example[Any], predicted: Annotation) -> Counter[tuple[str, str]]:
    sides = token_tags(example), token_tags(example, predicted)
    return confusion(*(chain(*example.picked(side)) for side in sides))
