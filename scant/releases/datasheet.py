"""Describe a release from its manifest."""

from collections import defaultdict

from scant.corpus.manifest import Listing, Manifest
from scant.util.tables import Cell, Table

_QUESTIONS = {
    "Purpose": "What was it made for, and what should it not be used for?",
    "Texts": "Where do they come from, how were they chosen, and who holds the rights?",
    "Annotation": "Who or what made the labels, under which guidelines, and how independently?",
    "Agreement": "What does `scant agree` give, and with which signature?",
    "Limits": "What is missing, skewed or known to be wrong?",
}


def split_table(manifest: Manifest) -> Table:
    by_split: dict[str, list[Listing]] = defaultdict(list)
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


def draft_datasheet(manifest: Manifest) -> str:
    """The facts that can be counted, and questions for those that only the authors know."""
    table = "".join(f"    {line}\n" for line in split_table(manifest).as_text().splitlines()[2:])
    sections = [
        f"# {manifest.name} {manifest.version}\n",
        f"{manifest.description or 'To be written: what is this corpus, in a sentence?'}\n",
        f"## Contents\n\n{table}",
        f"No work is in two splits. The default annotator is `{manifest.default_annotator}`. "
        f"Sentences were split by `{manifest.splitter}` and are frozen. "
        f"The texts are {'' if manifest.has_texts else 'not '}included.\n",
        *(f"## {heading}\n\nTo be written: {question}\n" for heading, question in _QUESTIONS.items()),
        f"## Licence\n\n{manifest.licence or 'To be written.'}\n",
        f"## Citation\n\n{manifest.citation or 'To be written.'}\n",
    ]
    return "\n".join(sections)
