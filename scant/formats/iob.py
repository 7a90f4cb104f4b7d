"""CoNLL-style `token<TAB>tag` lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from scant.document import Document
from scant.formats.parts import Part, RowError
from scant.formats.tags import TaggedPart, Token, layers_of, parse_tag
from scant.formats.writer import Writer
from scant.labels.tokens import OUTSIDE, SentenceRun, Tagger, tags_at
from scant.schema import EXTENT, WHOLE_SENTENCE
from scant.text.encodings import decode_plain
from scant.text.offsets import Range
from scant.util.checkpoints import Piece
from scant.util.files import File
from scant.util.messages import excerpt

DOCUMENT_START = f"-DOCSTART-\t{OUTSIDE}\n\n"
WHOLE = "spans that stand for a sentence's class, and so tag all of its tokens"

_START = re.compile(r"^[ \t]*-DOCSTART-(?!\S).*", re.MULTILINE)
_MARKED = re.compile(r"[ \t](?!O[ \t]*$)(\S+)[ \t]*$", re.MULTILINE)


def parts(file: File, name: str) -> Iterator[Part]:
    """The file names no documents, so they are numbered."""
    content = decode_plain(file.read()).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    before, *blocks = _START.split(content)
    line = 1 + before.count("\n")
    if any(row.strip() and not _is_comment(row.split()) for row in before.split("\n")):
        line, blocks = 1, [before, *blocks]
    layers = layers_of({found[1] for found in _MARKED.finditer(content)}) or None
    for number, block in enumerate(blocks, 1):
        called = name if len(blocks) == 1 else f"{name}-{number:0{len(str(len(blocks)))}}"
        yield IobPart(id=called, line=line, size=len(block), named=False, block=block, layers=layers)
        line += block.count("\n")


def _is_comment(fields: Sequence[str]) -> bool:
    return fields[0].startswith("#") and (len(fields) < 2 or not parse_tag(fields[-1]))


@dataclass(frozen=True, kw_only=True)
class IobPart(TaggedPart):
    block: str

    def tokens(self) -> Iterator[Token]:
        """The token is the first column, and its tag the last."""
        opens = True
        for line, row in enumerate(self.block.split("\n"), self.line or 1):
            if not (fields := row.split()):
                opens = True
            elif not _is_comment(fields):
                if len(fields) < 2:
                    raise RowError(f"{self.id}: '{excerpt(row)}' needs both a token and a tag", line)
                yield Token(line, fields[0], opens, (fields[-1],))
                opens = False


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
        spans = document.annotation.select(*style.types)
        changes[WHOLE] = sum(span.attributes.get(EXTENT) == WHOLE_SENTENCE for span in spans)
        return Piece(content.encode(), changes)
