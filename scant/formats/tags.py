"""One document's tagged tokens, from an IOB file or a table of tokens, read as an annotation."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from scant.annotation import Annotation, Span
from scant.document import Document
from scant.formats.cells import shown, unguarded
from scant.formats.parts import Part, RowError
from scant.labels.tokens import OUTSIDE
from scant.limits import MAX_RECORDS, require_at_most
from scant.schema import LAYER_OF, SEGMENT_LAYER, VDL, VDL_LAYER, standard_name
from scant.text.layout import AS_GIVEN, Known, Layout
from scant.text.offsets import Range

_TAG = re.compile(r"([BIESLUM])(?:[-_](\S+))?", re.IGNORECASE)
_BLANKS = re.compile(r"[\s\ufeff]*")


class Token(NamedTuple):
    line: int
    word: str
    opens_sentence: bool
    tags: Sequence[str]
    """One for each column of tags."""


class _Tag(NamedTuple):
    type: str
    opens: bool = False
    closes: bool = False


@lru_cache(maxsize=1024)
def parse_tag(tag: str) -> _Tag | None:
    """Any of IOB1, IOB2, IO, BIOES and BILOU. A bare `I` is VDL, as in the thesis. `O` has an empty type."""
    if tag.upper() == OUTSIDE:
        return _Tag("")
    if found := _TAG.fullmatch(tag):
        prefix = found[1].upper()
        return _Tag(found[2] or VDL, prefix in "BSU", prefix in "ELSU")
    return _Tag(tag) if standard_name(tag) in LAYER_OF else None


def layers_of(tags: Iterable[str]) -> tuple[str, ...]:
    types = {standard_name(parsed.type) for parsed in map(parse_tag, tags) if parsed}
    return tuple(sorted({LAYER_OF[kind] for kind in types if kind in LAYER_OF}))


@dataclass(frozen=True, kw_only=True)
class TaggedPart(Part):
    layers: Sequence[str] | None = None
    """Those that its file marks, or None if the file has no tag but `O`, and so does not say."""

    @abstractmethod
    def tokens(self) -> Iterator[Token]: ...

    def read(self, original: Document | None) -> Document:
        tokens = list(self.tokens())
        if original is None:
            document, offsets = self._joined(tokens)
        else:
            document, offsets = (
                original,
                self._placed(tokens, original.layout if original.text else Layout("")),
            )
        layers = self.layers
        if layers is None:  # as `export` chooses
            layers = [one for one in (VDL_LAYER, SEGMENT_LAYER) if one in document.layers][:1]
        spans = [
            Span(f"T{column}_{first}", kind, ((offsets[first][0], offsets[last][1]),))
            for column in range(len(tokens[0].tags) if tokens else 0)
            for kind, first, last in self._chunks(tokens, column)
        ]
        require_at_most(MAX_RECORDS, len(spans), "spans")
        return self.on(document, Annotation.of(spans, (), layers).renumbered())

    def _chunks(self, tokens: Sequence[Token], column: int) -> Iterator[tuple[str, int, int]]:
        """As CoNLL's scorer reads them. A span with no `B` ends with its sentence, unless it is a segment."""
        kind, first, goes_on = "", 0, False
        for at, token in enumerate(tokens):
            if not (tag := parse_tag(token.tags[column])):
                cause = f"the tag of {shown(token.word)} is {shown(token.tags[column])}"
                raise RowError(f"{self.id}: {cause}, not O or one like B-VDL or I-VDL", token.line)
            if kind and (tag.type != kind or tag.opens or (token.opens_sentence and not goes_on)):
                yield kind, first, at - 1
                kind = ""
            if tag.type and not kind:
                kind, first = tag.type, at
                goes_on = tag.opens or LAYER_OF.get(standard_name(kind)) == SEGMENT_LAYER
            if tag.closes:
                yield kind, first, at
                kind = ""
        if kind:
            yield kind, first, len(tokens) - 1

    def _joined(self, tokens: Sequence[Token]) -> tuple[Document, list[Range]]:
        """A space after each token, and a line for each sentence."""
        offsets, position = [], -1
        pieces: list[str] = []
        sentences: list[Range] = []
        for token in tokens:
            if _BLANKS.fullmatch(token.word):
                raise RowError(f"{self.id}: the token is empty", token.line)
            start, position = position + 1, position + 1 + len(token.word)
            offsets.append((start, position))
            goes_on = bool(sentences) and not token.opens_sentence
            sentences.append((sentences.pop()[0] if goes_on else start, position))
            pieces += " " if goes_on else "\n", token.word
        text = "".join(pieces[1:]) + "\n" * bool(pieces)
        layout = Layout(text, Known(sentences=sentences, splitter=AS_GIVEN))
        return Document(self.id, text, layout=layout), offsets

    def _placed(self, tokens: Sequence[Token], layout: Layout) -> list[Range]:
        """In the whole text, or else without Project Gutenberg's header and licence, as `vdl` tags it."""
        try:
            return self._walk(tokens, layout.text, 0, len(layout.text))
        except RowError as error:
            if not 0 < len(body := layout.body) < len(layout.sentences):
                raise
            try:
                return self._walk(
                    tokens, layout.text, layout.sentences[body[0]][0], layout.sentences[body[-1]][1]
                )
            except RowError as other:
                raise max(error, other, key=lambda one: one.line or 0) from None

    def _walk(self, tokens: Sequence[Token], text: str, position: int, end: int) -> list[Range]:
        """However the text was cut, its tokens must spell it."""

        def past_blanks(position: int) -> int:
            return found.end() if (found := _BLANKS.match(text, position, end)) else position

        offsets = []
        for line, word, _, _ in tokens:
            start = past_blanks(position)
            if not (word and text.startswith(word, start, end)):
                expected = (
                    f"goes on with {shown(text[start : min(end, start + 41)])}"
                    if start < end
                    else "has ended"
                )
                cause = f"the token is {shown(word)}, but the text {expected} at offset {start}"
                raise RowError(f"{self.id}: {cause}; give each token once, as the text spells it", line)
            offsets.append((start, position := start + len(word)))
        if (start := past_blanks(position)) < end:
            cause = f"the tokens end here, but the text goes on with {shown(text[start : start + 41])}"
            raise RowError(f"{self.id}: {cause}; tag all of it", tokens[-1].line if tokens else self.line)
        return offsets


@dataclass(frozen=True, kw_only=True)
class TokenRowsPart(TaggedPart):
    """The rows of `Corpus.tokens()`."""

    rows: Sequence[Token] = ()

    def tokens(self) -> Iterator[Token]:
        return (token._replace(word=unguarded(token.word)) for token in self.rows)
