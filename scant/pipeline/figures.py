"""Pace and visual description along one book, or in several, as a figure for a paper."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from textwrap import fill
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

from scant.corpus.overwriting import require_replaceable
from scant.document import Document
from scant.errors import ScantError, UsageError
from scant.pipeline.notebook import SCENE_COLOURS, VDL_COLOUR
from scant.pipeline.titles import told_apart
from scant.schema import ANALEPSIS
from scant.text.numbering import numbered
from scant.util.messages import printable
from scant.util.output import StrPath
from scant.util.plots import picture_format, save_picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from scant.pipeline.analysis import Analysis

MOST_BOOKS = 300
_MOST_CURVES = 8  # books; of more, only the means are drawn
_STEPS = 400
_WINDOW, _LEAST_WINDOW = 0.05, 200  # a share of the book, and words
_WIDTH = 6.3  # inches, that of the text on A4
_SUMMARY, _SPEECH = "#e2e2e2", "#222222"
_MEASURES = {"In scenes": SCENE_COLOURS[1], "Speech": _SPEECH, "Visual description": VDL_COLOUR}
_ABOVE: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "ncols": 3, "borderaxespad": 0}
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.titlepad": 4,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "legend.frameon": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1,
    "text.parse_math": False,  # a title may hold dollar signs
    "text.usetex": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "svg.fonttype": "none",  # so that labels can be edited
}


class Profile(TypedDict):
    """All that is drawn of one book, as JSON. Places are in words from the story's start."""

    id: str
    title: str
    words: int
    means: Sequence[float | None]
    """A share for each of the measures."""
    steps: Sequence[Sequence[float | None]]
    """The same in equal steps along the book."""
    chapters: Sequence[int]
    ticks: Sequence[tuple[int, int, str]]
    """Each numbered chapter's start, number and label."""
    scenes: Sequence[tuple[int, int, int]]
    """Each SDS's start, end and scene."""
    flashbacks: Sequence[int]


def profile_of(analysis: Analysis, title: str | None = None) -> Profile:
    counter, parts = analysis.counter, [one for one in analysis.passages if one.scene]
    edges = np.linspace(0, len(counter), min(_STEPS, len(counter)) + 1).round().astype(int).tolist()
    chapters = [counter.numbers(one.start, one.end)[0] for one in analysis.chapter_rows]
    return Profile(
        id=analysis.document.id,
        title=title or analysis.title,
        words=len(counter),
        means=counter.shares_of_words((0, len(counter)))[1:],
        steps=[counter.shares_of_words(step)[1:] for step in pairwise(edges)],
        chapters=chapters,
        ticks=list(_ticks(analysis.document, chapters)),
        scenes=[(*counter.numbers(one.start, one.end), one.scene or 0) for one in parts],
        flashbacks=[counter.numbers(one.start, one.end)[0] for one in parts if one.link == ANALEPSIS],
    )


def _ticks(document: Document, starts: Sequence[int]) -> Iterator[tuple[int, int, str]]:
    """A reader will look a chapter up by the number that the book prints, and not by its position."""
    chapters = list(numbered(document.text, document.layout.contents.chapters))
    has_chapters = any(one.heading and one.heading.rank == "chapter" for one in chapters)
    for start, (_, number, heading, volume, needs_volume) in zip(starts, chapters, strict=True):
        if number and not (has_chapters and heading and heading.rank == "letter"):
            yield start, number, f"{volume.split()[-1]}.{number}" if needs_volume else str(number)


def require_drawable(out: StrPath, books: int) -> None:
    """For asking before the texts are read."""
    picture_format(out)
    if books > MOST_BOOKS:
        raise UsageError(
            f"a plot has at most {MOST_BOOKS} books, not {books:,}; write a table with --by book"
        )


def plot_books(profiles: Sequence[Profile], out: StrPath) -> None:
    require_drawable(out, len(profiles))
    require_replaceable(out)
    if not (books := [one for one in profiles if one["words"]]):
        raise ScantError(f"there is nothing to draw in {out}, since no text has a word of story")
    import matplotlib

    with matplotlib.rc_context(_STYLE):
        draw = _one_book if len(books) == 1 else _curves if len(books) <= _MOST_CURVES else _means
        save_picture(draw(books), out, dpi=300 if len(books) < 100 else 150)


def _figure(height: float) -> Figure:
    from matplotlib.figure import Figure

    return Figure(figsize=(_WIDTH, height), layout="constrained")


def _one_book(books: Sequence[Profile]) -> Figure:
    from matplotlib.legend_handler import HandlerTuple

    [book], figure = books, _figure(3.9)
    strip, pace, visual = figure.subplots(3, sharex=True, height_ratios=[1, 4, 4])
    words, chapters = book["words"], book["chapters"]
    figure.suptitle(_titles(books, 80)[0], x=0.01, ha="left", fontsize=10, fontstyle="italic")
    summary = strip.broken_barh([(0, words)], (0, 1), color=_SUMMARY, linewidth=0)
    tones = []
    for odd, colour in enumerate(SCENE_COLOURS):
        bars = [(start, end - start) for start, end, scene in book["scenes"] if scene % 2 == odd]
        tones.append(strip.broken_barh(bars, (0, 1), color=colour, linewidth=0))
    keys: dict[str, Any] = {"scenes": tuple(tones), "summary": summary}
    if starts := book["flashbacks"]:
        [keys["flashback"]] = strip.plot(starts, [1.2] * len(starts), "kv", markersize=3, clip_on=False)
    strip.legend(keys.values(), keys, handler_map={tuple: HandlerTuple(None, pad=0)}, **_ABOVE)
    strip.set(xlim=(0, words), ylim=(0, 1.3), title="Scenes")
    strip.set_axis_off()
    _draw(book, pace, visual, words)
    pace.set(title="Pace", ylabel="% of words")
    visual.set(title="Visual description", ylabel="% of words", ylim=(0, None))
    figure.align_ylabels()
    for panel in pace, visual:
        if panel.get_legend_handles_labels()[0]:
            panel.legend(**_ABOVE)
    if len(chapters) > 1:
        every = next(step for step in (1, 2, 5, 10, 20, 50, 100, len(chapters)) if len(chapters) <= 16 * step)
        ticks: dict[int, str] = {}
        # First chapters take their room before the others, as they show where a volume begins.
        for start, number, label in sorted(book["ticks"], key=lambda tick: tick[1] != 1):
            room = words * max(len(label), 2) / 70
            if (number == 1 or number % every == 0) and all(abs(start - at) > room for at in ticks):
                ticks[start] = label
        ticks = dict(sorted(ticks.items()))
        visual.set_xticks(list(ticks), list(ticks.values()))
        visual.set_xticks(chapters, minor=True)
    visual.set_xlabel(f"Chapter, along {words:,} words" if len(chapters) > 1 else "Words")
    return figure


def _curves(books: Sequence[Profile]) -> Figure:
    figure = _figure(0.65 + 0.92 * len(books))
    rows = figure.subplots(len(books), 2, sharex=True, sharey="col")
    for book, title, (pace, visual) in zip(books, _titles(books, 22), rows, strict=True):
        _draw(book, pace, visual, 100)
        pace.set_ylabel(title, rotation=0, ha="right", va="center", fontstyle="italic")
        means = [f"{share:.0%}" if share is not None else "unknown" for share in book["means"]]
        pace.set_title(f"{means[0]} in scenes, {means[1]} speech", loc="right", fontsize=7)
        visual.set_title(f"{means[2]} visual", loc="right", fontsize=7)
    rows[0, 1].set(xlim=(0, 100), ylim=(0, None))
    for panel, heading in zip(rows[0], ("Pace", "Visual description"), strict=True):
        panel.annotate(f"{heading} (% of words)", (0, 1), (0, 16), "axes fraction", "offset points", size=9)
    for panel in rows[-1]:
        panel.set_xlabel("% of the book")
    keys = [*rows[0, 0].get_legend_handles_labels()[0], *rows[0, 1].lines]
    figure.legend(keys, ["in scenes", "speech", "mean"][: len(keys)], loc="outside lower left", ncols=3)
    return figure


def _means(books: Sequence[Profile]) -> Figure:
    """A bar for each book and measure, with the most scenic book on top."""
    books = sorted(books, key=lambda book: -(book["means"][0] or 0))
    titles = _titles(books, 42, lines=1)
    figure = _figure(0.7 + (0.17 + 0.13 * max(title.count("\n") for title in titles)) * len(books))
    panels = figure.subplots(1, len(_MEASURES), sharey=True)
    shares = 100 * np.array([book["means"] for book in books], float)
    for panel, (measure, colour), widths in zip(panels, _MEASURES.items(), shares.T, strict=True):
        bars = panel.barh(range(len(books)), widths, color=colour, height=0.65)
        panel.bar_label(bars, fmt="{:.0f}", padding=2, fontsize=7)
        panel.set(title=measure, xlabel="% of words", ylim=(len(books) - 0.4, -0.6))
        panel.margins(x=0.15)
        panel.tick_params(axis="y", length=0)
    panels[0].set_yticks(range(len(books)), titles, fontstyle="italic")
    return figure


def _draw(book: Profile, pace: Axes, visual: Axes, length: float) -> None:
    """Each point is a mean over the words around it, in which the nearest weigh most."""
    steps = 100 * np.array(book["steps"], float)
    reach = round(len(steps) * min(max(_WINDOW, _LEAST_WINDOW / book["words"]), 0.5) / 2)
    weights = np.hanning(2 * reach + 3)[1:-1]
    inside = np.convolve(np.ones(len(steps)), weights, "same")
    scene, speech, vdl = (np.convolve(column, weights, "same") / inside for column in steps.T)
    places = np.linspace(0, length, len(scene))
    pace.fill_between(places, scene, color=SCENE_COLOURS[0], alpha=0.55, linewidth=0, label="in scenes")
    pace.plot(places, speech, color=_SPEECH, linewidth=0.8, label="speech", clip_on=False)
    pace.set(ylim=(0, 100), yticks=(0, 50, 100))
    visual.fill_between(places, vdl, color=VDL_COLOUR, alpha=0.6, linewidth=0)
    if (mean := book["means"][2]) is not None:
        visual.axhline(100 * mean, color=_SPEECH, linewidth=0.6, linestyle="--", label=f"mean, {mean:.0%}")


def _titles(books: Sequence[Profile], width: int, lines: int = 3) -> list[str]:
    return [fill(printable(title), width) for title in told_apart(books, width * lines)]
