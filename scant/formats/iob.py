"""CoNLL-style `token<TAB>tag` lines."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from scant.document import Document
from scant.formats.writer import Writer
from scant.labels.tokens import OUTSIDE, SentenceRun, Tagger, tags_at
from scant.text.offsets import Range
from scant.util.checkpoints import Piece

DOCUMENT_START = f"-DOCSTART-\t{OUTSIDE}\n\n"


def write(
    document: Document, sentences: Sequence[Range], types: Sequence[str], scheme: str, tokenizer: str
) -> tuple[str, Counter[str]]:
    tagger = Tagger(document.text, sentences, tokenizer)
    lines = [DOCUMENT_START]
    find_words, text = tagger.tokenizer.findall, document.text
    # All but a span's outer two tokens share a tag, and one join is far quicker than a line for each.
    for part in tagger.stretches_and_runs(document.annotation.select(*types)):
        if isinstance(part, SentenceRun):
            middle = _line_ends(part.type, False, False, scheme)[2]
            run = sentences[part.numbers.start : part.numbers.stop]
            rows = [middle.join(words) for start, end in run if (words := find_words(text, start, end))]
            lines.append(f"{middle}\n".join([*rows, ""]))
            continue
        only, first, middle, last = _line_ends(part.type, part.opens, part.closes, scheme)
        if len(words := find_words(text, part.start, part.end)) > 1:
            lines += (words[0], first, middle.join(words[1:]), last)
        elif words:
            lines += (words[0], only)
        if part.end == sentences[part.sentence][1]:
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
