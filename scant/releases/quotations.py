"""Take every quotation out of a `.ann`, for a release without texts. Only what is known to be safe stays."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from scant import brat
from scant.annotation import free_ids
from scant.brat.disputes import DISPUTE
from scant.brat.finished import finished_in, wording
from scant.brat.notes import attributes_in, layers_in, note_for
from scant.brat.records import Record, redirect, references
from scant.document import Document
from scant.errors import ScantError
from scant.schema import EXTENT, NAME, WHOLE_SENTENCE

QUOTED_WORDS = 8
"""So many words in a row make a quotation in a datasheet."""

_NUMBER = re.compile(r"[-+]?[0-9]+(?:[.,][0-9]+)?(?:[eE][-+]?[0-9]+)?")
_PLAIN_ID = re.compile(r"[A-Z#][0-9]+|\*")
_MAY_HAVE_VALUES = re.compile(r"(?m)^\ufeff?[AMN]|[Nn]ame:")


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


class _Wording:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def words(self) -> set[str]:
        return set(_words(self.text))

    def is_label(self, value: str) -> bool:
        """A number, or one word that is not in the text. Words may be joined, as in `not_sure`."""
        if _NUMBER.fullmatch(value):
            return True
        parts = {*_words(value), *_words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", value))}
        unspaced = not value.isascii() and value in self.text  # Chinese has no gaps between words
        return (
            " " not in value
            and self.words.isdisjoint(part for part in parts if not part.isdigit())
            and not unspaced
        )


def quoting_names(document: Document) -> set[str]:
    """The attributes, and the types of normalization, that have a value which is no label."""
    standoff, words = document.standoff, _Wording(document.text)
    records = (line.record for line in brat.parse(standoff)) if _MAY_HAVE_VALUES.search(standoff) else ()
    values = {
        _value_in(one) for one in records if isinstance(one, brat.Attribute | brat.Normalization | brat.Note)
    }
    values.discard((EXTENT, WHOLE_SENTENCE))  # scant's own word, on which a sentence's class depends
    return {kind for kind, value in values if value and not words.is_label(value)}


def _value_in(record: brat.Attribute | brat.Normalization | brat.Note) -> tuple[str, str | None]:
    if isinstance(record, brat.Note):
        return NAME, str(attributes_in(record).get(NAME, ""))
    return record.type, record.value if isinstance(record, brat.Attribute) else record.reference.partition(
        ":"
    )[2]


def without_quotations(standoff: str, quoting: Collection[str]) -> tuple[str, Counter[str]]:
    """The `.offsets` form, and what it lacks beside the spans' quotes. Each line is written anew."""
    found = [line.record for line in brat.parse(standoff) if line.record]
    records = [record for record in found if not isinstance(record, brat.Malformed)]
    lost = Counter({"malformed lines": len(found) - len(records)})
    names = _plain_ids(records)
    kept = []
    for record in records:
        bare = _bare(record, quoting, lost)
        if bare and all(name in names for name in references(bare)):
            kept.append(brat.format_record(redirect(bare, names)._replace(id=names[bare.id])) + "\n")
        elif bare:
            lost["records that point at nothing"] += 1
    return "".join(kept), +lost


def _plain_ids(records: Sequence[Record]) -> dict[str, str]:
    """brat allows an id such as `T1_Orla`."""
    taken = {record.id for record in records}
    free = {kind: free_ids(kind, taken) for kind in {name[0] for name in taken}}
    ids = dict.fromkeys(record.id for record in records)
    return {name: name if _PLAIN_ID.fullmatch(name) else next(free[name[0]]) for name in ids}


def _bare(record: Record, quoting: Collection[str], lost: Counter[str]) -> Record | None:
    if isinstance(record, brat.TextBound):
        return record._replace(quote="")
    if isinstance(record, brat.Note):
        disputes = " ".join([DISPUTE] * record.text.count(DISPUTE))
        said = attributes_in(record)
        text = " ".join(layers_in(record)) or note_for(said, disputes)
        if (finished := finished_in(record)) is not None:
            text = "; ".join(filter(None, [wording(finished), disputes]))
        lost["notes' wording"] += text != record.text.strip()
        if NAME in quoting and said.pop(NAME, ""):
            lost[f"values of {NAME}"] += 1
            text = note_for(said, disputes)
        target = re.sub(r"^sent:(?![0-9]+$).*", "sent:1", record.target)
        return record._replace(target=target, text=text) if text else None
    if isinstance(record, brat.Attribute | brat.Normalization) and record.type in quoting:
        lost[f"values of {record.type}"] += 1
        return None
    if isinstance(record, brat.Normalization):
        lost["normalizations' wording"] += bool(record.text)
        return record._replace(text="")
    return record


def runs_of(text: str) -> Iterator[str]:
    words = _words(text)
    return (" ".join(words[start : start + QUOTED_WORDS]) for start in range(len(words) - QUOTED_WORDS + 1))


def require_unquoted(document: Document, runs: frozenset[str]) -> None:
    """`runs` are those of the datasheet and the description."""
    if runs and (quoted := next(filter(runs.__contains__, runs_of(document.text)), None)):
        raise ScantError(f"the datasheet or description quotes {document.id} ('{quoted}'); reword it")
