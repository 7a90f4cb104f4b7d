"""A book's list of characters."""

from __future__ import annotations

from collections import Counter, defaultdict

from scant.document import CastMember, Document
from scant.models.cast.english import FIRST_PERSON, PRONOUNS
from scant.schema import CHARACTER

NARRATOR = "narrator"
"""The name of one whom the book never names."""


def characters_of(document: Document) -> list[CastMember]:
    """The list of a document whose Characters are marked, those with most marks first.

    Args:
        document: The marked words are the aliases, but for pronouns, and nouns that stand for a name.
    """
    quotes: dict[str, Counter[str]] = defaultdict(Counter)
    for span in document.annotation.select(CHARACTER):
        quotes[str(span.name(document.text))][span.quote(document.text)] += 1
    return [
        CastMember(
            name,
            tuple(quote for quote, _ in counts.most_common() if _is_alias(quote, name)),
            narrator=any(quote.lower() in FIRST_PERSON for quote in counts),
        )
        for name, counts in sorted(quotes.items(), key=lambda item: -item[1].total())
    ]


def _is_alias(quote: str, name: str) -> bool:
    return quote.lower() not in PRONOUNS and (not quote.islower() or quote in name.lower())
