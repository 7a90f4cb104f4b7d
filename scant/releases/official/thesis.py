"""The official corpus' counts as Alrashid's thesis gives them, to hold ours against."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from scant.corpus.manifest import Manifest
from scant.util.messages import listed
from scant.util.tables import Cell, Table

if TYPE_CHECKING:
    from scant.corpus.stats import Statistics

ANNOTATORS = ("A1", "A2")
OWN_COPY = "-a2"
"""Ends the id of a text that the second annotator had in another form."""

TABLE_5_4 = {
    # Sentences, words, and then SDSs, STs, scenes and non-scene sentences, each for A1 and for A2.
    "bunnies/ch3": (124, 2756, 8, 10, 1, 0, 8, 9, 0, 0),
    "bunnies/ch4": (65, 1775, 10, 8, 0, 0, 9, 7, 0, 0),
    "bunnies/ch5": (173, 3514, 10, 7, 0, 3, 10, 7, 0, 0),
    "bunnies/ch6": (117, 2911, 10, 10, 0, 6, 10, 10, 0, 0),
    "oz/ch2": (132, 2449, 4, 8, 0, 2, 4, 8, 0, 1),
    "oz/ch3": (123, 2361, 9, 8, 1, 7, 9, 8, 1, 1),
    "sherlock-holmes/ch1-p1": (268, 4200, 11, 10, 0, 4, 11, 10, 17, 0),
    "sherlock-holmes/ch1-p2": (277, 4784, 23, 11, 1, 6, 20, 11, 0, 0),
    "sherlock-holmes/ch1-p3": (93, 1333, 8, 6, 0, 5, 8, 6, 2, 0),
    "sherlock-holmes/ch6": (561, 10974, 31, 34, 2, 15, 26, 34, 8, 0),
    "pride-and-prejudice/ch1": (60, 1018, 1, 3, 0, 2, 1, 3, 6, 0),
    "pride-and-prejudice/ch3": (86, 1984, 12, 10, 0, 5, 12, 10, 0, 0),
    "two-cities/ch1": (19, 1140, 0, 5, 0, 4, 0, 5, 19, 0),
    "two-cities/ch3": (73, 1920, 4, 13, 0, 4, 4, 13, 11, 0),
    "gatsby/ch1": (337, 7209, 19, 43, 1, 12, 19, 43, 52, 0),
    "gatsby/ch3": (288, 5307, 31, 24, 0, 10, 29, 24, 13, 0),
}
_HEADINGS = {
    "sentences": "sentences",
    "tokens": "tokens",
    "sds": "SDSs",
    "st": "STs",
    "scenes": "scenes",
    "non_scene_sentences": "NSSs",
}
_EXACT = ("sds", "st", "scenes")
"""The others depend on how sentences and words are split."""

Counts = dict[str, int]


def published(document: str, annotator: str) -> Counts | None:
    """One annotator's part of a row. The thesis' words include punctuation, as our tokens do."""
    if document not in TABLE_5_4:
        return None
    sentences, words, *pairs = TABLE_5_4[document]
    return dict(zip(_HEADINGS, [sentences, words, *pairs[ANNOTATORS.index(annotator) :: 2]], strict=True))


def shortfall(found: Iterable[tuple[str, str]]) -> str | None:
    """Which of the table's annotations are not among these ids with their annotators, if any."""
    have = {(name.removesuffix(OWN_COPY), annotator) for name, annotator in found}
    wanted = [(name, annotator) for annotator in ANNOTATORS for name in TABLE_5_4]
    absent = [f"{annotator}/{name}" for name, annotator in wanted if (name, annotator) not in have]
    counts = f"{len(wanted) - len(absent)} of the {len(wanted)} annotations in Table 5.4"
    return f"only {counts}, without {listed(absent)}" if absent else None


@dataclass(frozen=True, slots=True)
class BesideThesis:
    """What was read from the official corpus, beside Table 5.4, so that a misread shows."""

    manifest: Manifest
    statistics: "Statistics"

    def as_json(self) -> dict[str, Any]:
        found = {(name.removesuffix(OWN_COPY), by): counts for name, by, counts in self.statistics.documents}
        documents = [
            _compared(name, annotator, found.get((name, annotator)), published(name, annotator))
            for name in dict.fromkeys([*TABLE_5_4, *(name for name, _ in found)])
            for annotator in ANNOTATORS
            if name in TABLE_5_4 or (name, annotator) in found
        ]
        totals = []
        for annotator in ANNOTATORS:
            ours, theirs = Counter[str](), Counter[str]()
            for row in (row for row in documents if row["annotator"] == annotator):
                ours.update(row["found"])
                theirs.update(row["thesis"])
            totals.append(_compared("Total", annotator, ours, theirs))
        about = {key: getattr(self.manifest, key) for key in ("name", "version", "licence", "citation")}
        return {**about, "documents": documents, "totals": totals}

    def tables(self) -> list[Table]:
        facts = self.as_json()
        rows: list[list[Cell]] = [
            [
                *(row["id"], row["annotator"]),
                *(
                    f"{(row['found'] or {}).get(key, '-')} ({(row['thesis'] or {}).get(key, '-')})"
                    for key in _HEADINGS
                ),
                "differs" if row["differs"] else "",
            ]
            for row in (*facts["documents"], *facts["totals"])
        ]
        differing = sum(row["differs"] for row in facts["documents"])
        notes = [
            "",
            f"SDSs, STs or scenes differ in {differing} of {len(facts['documents'])} rows. "
            "The other counts vary with the splitter.",
            f"licence: {self.manifest.licence}",
            f"citation: {self.manifest.citation}",
        ]
        title = f"{self.manifest.label} as read, with Table 5.4 of the thesis in brackets"
        return [Table(title, ["document", "annotator", *_HEADINGS.values(), "check"], rows, notes)]


def _compared(name: str, annotator: str, found: Counts | None, thesis: Counts | None) -> dict[str, Any]:
    ours = {key: found[key] for key in _HEADINGS} if found else None
    differs = not (ours and thesis and all(ours[key] == thesis[key] for key in _EXACT))
    return {"id": name, "annotator": annotator, "found": ours, "thesis": thesis, "differs": differs}
