"""How visual each book or author is, as a table and as the thesis' Figure 4.5."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from scant.corpus.overwriting import require_replaceable
from scant.errors import UsageError
from scant.labels.sentences import NOT_VDL, PARTLY_VDL, WHOLLY_VDL
from scant.pipeline.findings import Findings
from scant.util.output import StrPath
from scant.util.plots import picture_format, save_picture
from scant.util.tables import Table, Tabular

MOST_BARS = 300
_CLASSES = {"wholly": WHOLLY_VDL, "partly": PARTLY_VDL, "not": NOT_VDL}
_COLOURS = {"wholly": "#0b4f8a", "partly": "#7fb8e0", "not": "#e4e4e4"}


def tally(findings: Findings) -> Counter[str]:
    classes = Counter(sentence.vdl for sentence in findings.sentences)
    return Counter(
        texts=1,
        sentences=classes.total(),
        words=sum(len(sentence.text.split()) for sentence in findings.sentences),
        vdl_words=sum(len(span.text.split()) for span in findings.spans),
        **{name: classes[label] for name, label in _CLASSES.items()},
    )


@dataclass(frozen=True, slots=True, repr=False)
class Summary(Tabular):
    by: str
    signature: str
    has_spans: bool
    tallies: dict[str, Counter[str]] = field(default_factory=dict)

    def add(self, name: str, counts: Mapping[str, int]) -> None:
        self.tallies.setdefault(name, Counter()).update(counts)

    def _shares(self, counts: Counter[str]) -> dict[str, float | None]:
        shares = {name: _percent(counts[name], counts["sentences"]) for name in _CLASSES}
        return {**shares, "words": _percent(counts["vdl_words"], counts["words"]) if self.has_spans else None}

    def as_json(self) -> dict[str, Any]:
        rows = [
            {
                self.by: name,
                **{key: counts[key] for key in ("texts", "sentences", "words")},
                "classes": {key: counts[key] for key in _CLASSES},
                "percent": self._shares(counts),
            }
            for name, counts in self.tallies.items()
        ]
        return {"summary": rows, "signature": self.signature}

    def tables(self) -> list[Table]:
        sizes = ["texts"] * (self.by == "author") + ["sentences", "words"]
        columns = [self.by, *sizes, *(f"% {name} VDL" for name in _CLASSES), "% of words"]
        rows = [
            [name, *(counts[size] for size in sizes), *self._shares(counts).values()]
            for name, counts in self.tallies.items()
        ]
        return [Table(f"Visually descriptive sentences by {self.by}", columns, rows, [self.signature], 1)]

    def plot(self, out: StrPath) -> None:
        """A stacked bar for each row, with the most visual on top."""
        require_replaceable(out)
        from matplotlib.figure import Figure
        from numpy import array

        shares = {name: self._shares(counts) for name, counts in self.tallies.items() if counts["sentences"]}
        names = sorted(shares, key=lambda name: shares[name]["not"] or 0)
        figure = Figure(figsize=(9, 1.2 + 0.32 * len(names)), layout="constrained")
        axes = figure.subplots()
        left = array([0.0] * len(names))
        for kind, colour in _COLOURS.items():
            widths = array([shares[name][kind] for name in names], float)
            bars = axes.barh(range(len(names)), widths, left=left, color=colour, label=f"{kind} VDL")
            labels = [f"{width:.0f}" if width >= 2 else "" for width in widths]
            ink = "white" if kind == "wholly" else "black"
            axes.bar_label(bars, labels, label_type="center", color=ink, fontsize="small")
            left += widths
        axes.set_yticks(range(len(names)), list(map(_shortened, names)), parse_math=False)
        axes.set(xlim=(0, 100), ylim=(len(names) - 0.4, -0.6), xlabel="% of sentences")
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(loc="outside upper right", ncols=3, frameon=False)
        save_picture(figure, out)


def require_plottable(out: StrPath, bars: int) -> None:
    """For asking before the texts are read."""
    picture_format(out)
    if bars > MOST_BARS:
        raise UsageError(f"a plot has at most {MOST_BARS} bars, not {bars:,}; try --by author")


def _percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None


def _shortened(name: str) -> str:
    return name if len(name) <= 45 else f"{name[:30]}…{name[-14:]}"
