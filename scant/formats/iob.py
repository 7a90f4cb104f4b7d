"""CoNLL-style `token<TAB>tag` lines."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from scant.document import Document
from scant.formats.writer import Writer
from scant.labels.tokens import OUTSIDE, Tagger, tags_at
from scant.text.offsets import Range
from scant.util.checkpoints import Piece

DOCUMENT_START = f"-DOCSTART-\t{OUTSIDE}\n\n"


def write(
    document: Document, sentences: Sequence[Range], types: Sequence[str], scheme: str, tokenizer: str
) -> tuple[str, Counter[str]]:
    tagger = Tagger(document.text, sentences, tokenizer)
    lines = [DOCUMENT_START]
    previous = 0
    find_words, text = tagger.tokenizer.findall, document.text
    for sentence, start, end, kind, opens, closes in tagger.stretches(document.annotation.select(*types)):
        if sentence != previous:
            lines.append("\n")
            previous = sentence
        if not (words := find_words(text, start, end)):
            continue
        # All but the outer two tokens share a tag, and one join is far quicker than a line for each.
        only, first, middle, last = _line_ends(kind, opens, closes, scheme)
        if len(words) == 1:
            last = only
        elif first != middle:
            lines.append(words.pop(0) + first)
        lines += (middle.join(words), last)
    if sentences:
        lines.append("\n")
    return "".join(lines), tagger.changes


@lru_cache(maxsize=1024)
def _line_ends(kind: str | None, opens: bool, closes: bool, scheme: str) -> list[str]:
    return [f"\t{tag}\n" for tag in tags_at(kind, opens, closes, scheme)]


class IobWriter(Writer):
    options = ("types", "scheme", "tokens", "sentences")
    names_annotators = False

    def piece(self, document: Document) -> Piece:
        style = self.style
        content, changes = write(
            document, style.sentences_of(document), style.types, style.scheme, style.tokens
        )
        return Piece(content.encode(), changes)
