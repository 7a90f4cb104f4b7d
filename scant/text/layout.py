"""A text laid out once: its matter and chapters, its paragraphs and its sentences."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from scant.text.offsets import Range
from scant.text.paragraphs import split_paragraphs
from scant.text.sentences import SPLITTER, split_sentences
from scant.text.tokens import count_words
from scant.util.checksums import checksum

if TYPE_CHECKING:
    from scant.text.chapters import Contents
    from scant.text.roles import Role

AS_GIVEN = "as-given"
"""The splitter's name where a file lists its own sentences."""


class Known(NamedTuple):
    """What a text's file says of it, which then need not be worked out."""

    contents: Contents | None = None
    sentences: Sequence[Range] | None = None
    splitter: str = SPLITTER
    counts: tuple[int, int] | None = None
    checksum: str | None = None


@dataclass(frozen=True)
class Layout:
    """Each part is worked out when it is first needed, and kept.

    Sentences do not depend on chapters, so a chapter has the same sentences in its book as on its own.
    """

    text: str = field(repr=False)
    known: Known = field(default=Known(), repr=False)

    @cached_property
    def contents(self) -> Contents:
        """Front matter, chapters and back matter."""
        from scant.text.chapters import split_chapters  # its patterns take long to compile

        return self.known.contents or split_chapters(self.text, self.paragraphs)

    @cached_property
    def paragraphs(self) -> Sequence[Range]:
        return list(split_paragraphs(self.text))

    @cached_property
    def sentences(self) -> Sequence[Range]:
        """All of them, story or not. Every command numbers sentences by this list, from 0."""
        known = self.known.sentences
        return split_sentences(self.text, self.paragraphs) if known is None else known

    @property
    def splitter(self) -> str:
        """The name of the rules that gave the sentences."""
        return self.known.splitter

    @cached_property
    def roles(self) -> Sequence[Role]:
        """For each sentence, whether it is `prose` of the story, or what else."""
        from scant.text.roles import assign_roles

        return assign_roles(self.text, self.contents, self.paragraphs, self.sentences)

    @cached_property
    def body(self) -> range:
        """The numbers of the sentences between Project Gutenberg's header and its licence, if it has them."""
        from scant.text.gutenberg import body_range

        start, end = body_range(self.text)
        first = bisect_right(self.sentences, start, key=itemgetter(1))
        return range(first, max(first, bisect_left(self.sentences, end, key=itemgetter(0))))

    @cached_property
    def counts(self) -> tuple[int, int]:
        """The number of words between white space, and of tokens."""
        return self.known.counts or count_words(self.text)

    @cached_property
    def checksum(self) -> str:
        return self.known.checksum or checksum(self.text)

    def select(self, numbers: Iterable[int]) -> Layout:
        """Some of its sentences, for a model that is not to read the others."""
        return self.with_sentences([self.sentences[number] for number in numbers])

    def with_sentences(self, sentences: Sequence[Range]) -> Layout:
        """The same text and chapters, on other sentences."""
        if sentences == self.__dict__.get("sentences", self.known.sentences):
            return self
        contents = self.__dict__.get("contents", self.known.contents)
        return Layout(self.text, self.known._replace(contents=contents, sentences=sentences))
