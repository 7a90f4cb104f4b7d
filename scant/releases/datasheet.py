"""Describe a release: what its manifest counts, and what its users must know about the labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from scant import brat
from scant.brat.disputes import count_open_disputes
from scant.brat.notes import attributes_in
from scant.corpus.finished import UnfinishedWork
from scant.corpus.manifest import ListedText, Manifest
from scant.schema import ORIGIN
from scant.util.messages import counted, listed
from scant.util.tables import Cell, Table

_QUESTIONS = {
    "Purpose": "What was it made for, and what should it not be used for?",
    "Texts": "Where do they come from, how were they chosen, and who holds the rights?",
    "Annotation": "Who or what made the labels, under which guidelines, and how independently?",
    "Agreement": "What does `scant agree` give, and with which signature?",
    "Limits": "What is missing, skewed or known to be wrong?",
}


@dataclass(slots=True)
class Caveats:
    predicted: dict[str, set[str]] = field(default_factory=dict)
    """By model, the documents in which somebody began from its predictions."""
    disputes: Counter[str] = field(default_factory=Counter)
    """The open ones, by document."""
    unfinished: Sequence[UnfinishedWork] = ()

    def add(self, document: str, standoff: str) -> None:
        if count := count_open_disputes(standoff):
            self.disputes[document] += count
        if "predicted by" in standoff:
            for _, _, record in brat.parse(standoff):
                if isinstance(record, brat.Note) and (model := attributes_in(record).get(ORIGIN)):
                    self.predicted.setdefault(str(model), set()).add(document)

    def sentences(self) -> dict[str, tuple[str, ...]]:
        """Each with the words by which a paragraph shows that it says the same."""
        found: dict[str, tuple[str, ...]] = {}
        for model, ids in sorted(self.predicted.items()):
            sentence = f"the labels of {counted(len(ids), 'document')} began as predictions by {model}"
            found[sentence] = re.escape(model), "predict|pre-?annotat", _number(len(ids))
        if total := self.disputes.total():
            where = counted(len(self.disputes), "document")
            found[f"the release has {counted(total, 'open dispute')}, in {where}"] = "dispute", _number(total)
        if self.unfinished:
            names = listed(list(map(str, self.unfinished)))
            found[f"the release has work that is not finished: {names}"] = ("unfinished|not finished",)
        return found


def _number(count: int) -> str:
    return rf"(?<![\w.,-])(?:{count}|{count:,})(?!\w|[.,]\d)"


def _section(sentences: list[str]) -> str:
    return "## Before you use the labels\n\n" + "".join(
        f"- {one[0].upper()}{one[1:]}.\n" for one in sentences
    )


def completed(sheet: bytes, caveats: Caveats) -> bytes:
    """An author's own datasheet, followed by any caveat on which it is silent."""
    paragraphs = re.split(r"\n\s*\n", sheet.decode(errors="replace"))
    unsaid = [
        sentence
        for sentence, signs in caveats.sentences().items()
        if not any(
            all(re.search(sign, paragraph, re.IGNORECASE) for sign in signs) for paragraph in paragraphs
        )
    ]
    return sheet + (b"\n" * (2 - sheet.endswith(b"\n")) + _section(unsaid).encode()) * bool(unsaid)


def split_table(manifest: Manifest) -> Table:
    by_split: dict[str, list[ListedText]] = defaultdict(list)
    for listing in manifest.documents:
        by_split[listing.split].append(listing)
    rows: list[list[Cell]] = [
        [
            *(split, len({listing.work for listing in listings}), len(listings)),
            *(sum(listing.sentences for listing in listings), sum(listing.words for listing in listings)),
            ", ".join(sorted({name for listing in listings for name in listing.annotators})),
        ]
        for split, listings in [
            *((name, by_split[name]) for name in manifest.splits),
            ("all", manifest.documents),
        ]
    ]
    return Table("Splits", ["split", "works", "documents", "sentences", "words", "annotators"], rows)


def draft_datasheet(manifest: Manifest, caveats: Caveats) -> str:
    """The facts that can be counted, and questions for those that only the authors know."""
    table = "".join(f"    {line}\n" for line in split_table(manifest).as_text().splitlines()[2:])
    sections = [
        f"# {manifest.name} {manifest.version}\n",
        f"{manifest.description or 'To be written: what is this corpus, in a sentence?'}\n",
        f"## Contents\n\n{table}",
        f"No work is in two splits. The default annotator is `{manifest.default_annotator}`. "
        f"Sentences were split by `{manifest.splitter}` and are frozen. "
        f"The texts are {'' if manifest.has_texts else 'not '}included.\n",
        *([_section(sentences)] if (sentences := list(caveats.sentences())) else []),
        *(f"## {heading}\n\nTo be written: {question}\n" for heading, question in _QUESTIONS.items()),
        f"## Licence\n\n{manifest.licence or 'To be written.'}\n",
        f"## Citation\n\n{manifest.citation or 'To be written.'}\n",
    ]
    return "\n".join(sections)
