"""Generate a brat project from chapter-sized cuts of real novels, with seeded random annotations."""

import random
from collections.abc import Iterable
from dataclasses import replace
from itertools import cycle, islice, pairwise
from pathlib import Path

from scant import Annotation, Relation, Span
from scant.document import Document
from scant.text.gutenberg import body_range
from scant.text.sentences import split_sentences
from scant.text.tokens import TOKENIZERS

CHAPTER = 20_000
SENTENCES_IN_AN_SDS = 14
RESUMED_SDSS = 0.1
VISUAL_SENTENCES = 0.2


def cuts(novels: Path, size: int = CHAPTER):
    """Pieces of about `size` characters that end at a blank line, book after book."""
    for path in cycle(sorted(novels.glob("*.txt"))):
        text = path.read_text(encoding="utf-8-sig")
        text = text[slice(*body_range(text))]
        start = 0
        while (end := text.find("\n\n", start + size)) > 0:
            yield text[start:end].strip() + "\n"
            start = end


def annotate(text: str, chance: random.Random, entities: bool = False, every_layer: bool = False) -> str:
    """SDSs at ScANT's density, linked in sequence.

    `entities` puts a Character, Time and Location in each. `every_layer` adds same-scene links and VDL too.
    """
    sentences = split_sentences(text)
    edges = sorted(
        {0, len(sentences), *chance.sample(range(len(sentences)), len(sentences) // SENTENCES_IN_AN_SDS)}
    )
    segments = [
        Span(f"T{number}", "SDS", ((sentences[first][0], sentences[after - 1][1]),))
        for number, (first, after) in enumerate(pairwise(edges), 1)
    ]
    spans = list(segments)
    for segment in segments if entities or every_layer else ():
        words = TOKENIZERS["words"].finditer(text, segment.start, segment.end)
        for kind, word in zip(("Character", "Time", "Location"), words, strict=False):
            spans.append(Span(f"T{len(spans) + 1}", kind, (word.span(),)))
    links = [Relation(f"R{a.id[1:]}", "sequence", a.id, b.id) for a, b in pairwise(segments)]
    if every_layer:
        for sentence in chance.sample(sentences, int(VISUAL_SENTENCES * len(sentences))):
            spans.append(Span(f"T{len(spans) + 1}", "VDL", (sentence,)))
        for number in chance.sample(range(1, len(links)), int(RESUMED_SDSS * len(links))):
            links[number] = replace(links[number], type="same_scene", source=segments[number - 1].id)
    return Document("", text, Annotation.of(spans, links)).standoff


def write(folder: Path, texts: Iterable[str], seed: int = 0, **layers: bool) -> Path:
    folder.mkdir(parents=True)
    chance = random.Random(seed)
    for number, text in enumerate(texts):
        (folder / f"text{number:05}-ch1.txt").write_bytes(text.encode())
        (folder / f"text{number:05}-ch1.ann").write_bytes(annotate(text, chance, **layers).encode())
    return folder


def generate(novels: Path, folder: Path, documents: int, seed: int = 0, entities: bool = False) -> Path:
    return write(folder, islice(cuts(novels), documents), seed, entities=entities)
