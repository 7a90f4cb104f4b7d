"""A book's list of characters, which passes from each sheet to the next so that names stay the same."""

from collections.abc import Iterable, Sequence

from scant.corpus.works import works_of
from scant.projects.label.answers import Answer
from scant.schema import NAME

_MOST_MENTIONS = 5
_PRONOUNS = frozenset("i me my we us our you your he him his she her it its they them their".split())


class CastList:
    """Written as one name a line, followed by a tab and some of the words that stand for it."""

    def __init__(self, written: str = "") -> None:
        rows = (line.partition("\t") for line in written.splitlines() if line.strip())
        self._mentions = {name.strip(): list(filter(None, words.split("; "))) for name, _, words in rows}

    def add(self, answers: Iterable[Answer]) -> bool:
        """Says whether anything was new."""
        before = str(self)
        for answer in answers:
            for span in answer.characters:
                name, words = str(span.attributes[NAME]), span.quote(answer.sheet.layout.text)
                known = self._mentions.setdefault(name, [])
                if (
                    words not in (name, *known)
                    and words.lower() not in _PRONOUNS
                    and len(known) < _MOST_MENTIONS
                ):
                    known.append(words)
        return str(self) != before

    def __str__(self) -> str:
        return "".join(
            f"{name}\t{'; '.join(words)}".rstrip() + "\n" for name, words in self._mentions.items()
        )


def books_of(ids: Sequence[str]) -> dict[str, str]:
    """Texts in one sub-folder share a cast, and so do others whose names may be those of chapters."""
    works = works_of(dict.fromkeys(name for name in ids if "/" not in name))
    return {name: name.rpartition("/")[0] or works[name] or "book" for name in ids}
