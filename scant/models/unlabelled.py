"""Plain texts that a model learns from besides its labelled ones, and how to recognise them later."""

from collections.abc import Iterable, Iterator

from scant.corpus.texts import find_texts
from scant.document import Document
from scant.errors import ScantError
from scant.text.gutenberg import body_range
from scant.text.layout import Layout
from scant.text.whitespace import normalise
from scant.util.checksums import checksum

_MIN_LENGTH = 200  # characters; a shorter text may occur in two different books


def read_unlabelled(folder: str, kept_out: Iterable[Document]) -> Iterator[Layout]:
    """The texts in a folder, if one is named. None of them may hold a text that is kept out of training."""
    held_out = {document.id: " ".join(document.text.split()) for document in kept_out}
    texts = find_texts([folder] if folder else [])
    for entry, document in zip(texts.entries, texts, strict=True):
        words = " ".join(document.text.split())
        if leaked := [name for name, passage in held_out.items() if passage in words]:
            raise ScantError(
                f"{entry.text_path} holds the held-out text {leaked[0]}; take it out of `unlabelled`"
            )
        yield document.layout


def fingerprints(layout: Layout) -> list[str]:
    """The checksums of a text as it stands, and of each text that `scant init` can make of it."""
    text, contents = layout.text, layout.contents
    parts = [text[slice(*body_range(text))], *(text[one.start : one.end] for one in contents.chapters)]
    forms = [text, normalise(text), *(normalise(part) for part in parts if len(part) > _MIN_LENGTH)]
    return list(dict.fromkeys(map(checksum, forms)))
