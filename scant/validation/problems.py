"""What can be wrong. The codes are stable: users name them in `--ignore` and in scripts."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from scant.util.messages import excerpt

Severity = Literal["error", "warning"]


class Code(NamedTuple):
    severity: Severity
    fix: str


_RUN_FIX = "run `scant fix`"

CODES = {
    # Files
    "missing-text": Code("error", "put the annotated .txt beside it, under the same name"),
    "unreadable-file": Code("error", "restore the file, or move it out of the folder"),
    "bad-encoding": Code("error", "save the file as UTF-8, changing nothing else"),
    "bad-row": Code("error", "correct the row or the line as the message says"),
    "texts-differ": Code("error", "give every annotator the same text, then run `scant fix` on the offsets"),
    "bom": Code("warning", _RUN_FIX),
    "blank-line": Code("warning", _RUN_FIX),
    "line-separator": Code("warning", _RUN_FIX),
    # Records
    "malformed-record": Code("error", "correct the line or delete it"),
    "spaces-for-tabs": Code("error", _RUN_FIX),
    "raw-newline": Code("error", _RUN_FIX),
    "reversed-fragment": Code("error", _RUN_FIX),
    "irregular-record": Code("error", _RUN_FIX),
    "duplicate-id": Code("error", "give one of them a new id, and check the links to it"),
    "dangling-reference": Code("error", "point it at an id that exists, or delete the line"),
    "orphaned-note": Code("warning", "delete the note, or attach it to something else"),
    "bad-target": Code("warning", "point it elsewhere or delete the line, since brat cannot load it"),
    "open-dispute": Code("warning", "settle it with `scant annotate`, or in brat and delete the note"),
    "unclear-finished": Code(
        "warning", "write `finished: ` and any of scenes, segments, links, entities, vdl, all"
    ),
    # Offsets
    "bad-offsets": Code("error", "mark the span again"),
    "text-mismatch": Code("error", "run `scant fix`, or mark the span again"),
    "offset-drift": Code("error", "restore the text that was annotated, or run `scant fix`"),
    "trimmed-quote": Code("warning", _RUN_FIX),
    "unplaced-entity": Code("warning", "spell it as the text does, give it `offsets`, or delete it"),
    # Types
    "unknown-type": Code("error", "rename it, or pass `--map THEIRS=OURS` or `--schema none`"),
    "wrong-argument-type": Code("error", "draw the link between two SDSs"),
    # Guidelines
    "sds-overlap": Code("error", "shorten or delete one of them"),
    "sds-gap": Code("error", "take in the skipped words, or make two SDSs and link them as one scene"),
    "sds-under-sentence": Code("warning", "extend it to a whole sentence, or merge it with a neighbour"),
    "entity-outside-segment": Code("warning", "move it into its SDS, or delete it"),
    "multiple-locations": Code("warning", "keep one, or split the SDS where the place changes"),
    "bad-grade": Code("warning", "give it a grade of 1, 2 or 3, or none"),
    "link-within-scene": Code("error", "delete this link, or the same-scene link that joins its ends"),
    "contradictory-links": Code("error", "keep one of the two links"),
    "link-not-adjacent": Code("warning", "link each scene to the one that follows it in the text"),
    "link-not-first-sds": Code("warning", "draw the link between the first SDS of each scene"),
    "sequence-cycle": Code("warning", "reverse one link, or make it an analepsis, prolepsis or concurrent"),
}


class Finding(NamedTuple):
    """A fault as a rule sees it. `recovered` says that it has one reading, which was taken."""

    line: int | None
    code: str
    message: str
    fix: str | None = None
    recovered: bool = False


@dataclass(frozen=True, slots=True)
class Problem:
    """A fault as a user sees it. `line` is None when it concerns the whole file."""

    path: str
    line: int | None
    code: str
    severity: Severity
    message: str
    excerpt: str
    fix: str
    recovered: bool = False

    @classmethod
    def of(cls, finding: Finding, path: str, source: str = "") -> "Problem":
        code = CODES[finding.code]
        return cls(
            path,
            finding.line,
            finding.code,
            code.severity,
            finding.message,
            excerpt(source.removesuffix("\n"), 90),
            finding.fix or code.fix,
            finding.recovered,
        )

    @property
    def place(self) -> str:
        return self.path if self.line is None else f"{self.path}:{self.line}"

    @property
    def blocks_reading(self) -> bool:
        return self.severity == "error" and not self.recovered

    def __str__(self) -> str:
        return f"{self.place}: {self.severity} [{self.code}] {self.message}"
