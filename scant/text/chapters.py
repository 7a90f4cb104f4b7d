"""Split a book into chapters.

One line cannot tell whether it is a chapter heading: "II" may number a chapter, a section, a stanza or
an entry in the contents. So headings of one style are judged together, as a series, and the series
that divides the whole book best gives the chapters.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median
from typing import Literal

from scant.text.gutenberg import body_range
from scant.text.headings import LAST, Heading, Role, find_headings, first_prose_line, parse, read_lines

# Lengths, in words.
_LIST_ENTRY = 150  # at most: an entry in the contents with its synopsis, or a stanza
_PART_TITLE = 100  # at most: the title and epigraph between "Book II" and its first chapter
_OPENING = 400  # at least: more than a title page, a dedication and an epigraph
_LONG_TEXT = 20_000
_OUTSIZED = 8  # times the median chapter

Series = list[Heading]


@dataclass(frozen=True, slots=True)
class Chapter:
    """`text[start:body]` is the heading, with its title and any part heading; `text[body:end]` the prose."""

    start: int
    body: int
    end: int
    heading: str
    kind: Literal["front", "chapter", "back"]


@dataclass(frozen=True, slots=True)
class Contents:
    """`parts` tile the text exactly. `doubts` are sentences for the user on where the split is unsure."""

    parts: tuple[Chapter, ...]
    doubts: tuple[str, ...]

    @property
    def chapters(self) -> tuple[Chapter, ...]:
        return tuple(part for part in self.parts if part.kind == "chapter")


def split_chapters(text: str) -> Contents:
    """Divide `text` into front matter, chapters and back matter."""
    book = _Book(text)
    series = book.chapter_series()
    headings = book.with_episodes(series)
    parts = tuple(book.parts(headings))
    return Contents(parts, (*book.heading_doubts(series), *_size_doubts(book, parts)))


class _Book:
    def __init__(self, text: str) -> None:
        self.text = text
        self.start, self.end = body_range(text)
        self.lines = read_lines(text, self.start, self.end)
        self.words = self.lines[-1].position + len(self.lines[-1].text.split()) if self.lines else 0
        self.headings = list(find_headings(self.lines))
        self.at_line = {heading.line: heading for heading in self.headings}
        self.part_lines = [heading.line for heading in self.having("part")]
        self.prose_line = {heading.line: first_prose_line(heading, self.lines) for heading in self.headings}
        # "Conclusion" under "Chapter X" is that chapter's title, not a heading of its own.
        self.title_lines = {
            line
            for heading in self.headings
            if heading.number or heading.role == "episode"
            for line in range(heading.line + 1, self.prose_line[heading.line])
        }

    def having(self, *roles: Role) -> Series:
        return [heading for heading in self.headings if heading.role in roles]

    def offset(self, line: int) -> int:
        return max(self.lines[line].start, self.start) if line < len(self.lines) else self.end

    def chapter_series(self) -> Series:
        chapters = self.without_lists(self.having("chapter"))
        if len(chapters) < 2:
            rivals = [series for series in self.rival_series() if self.spans_book(series)]
            return max(rivals, key=self.merit, default=chapters)
        # Letters may frame a novel, but those inside a chapter are only quoted there.
        letters = [h for h in self.without_lists(self.having("letter")) if h.line < chapters[0].line]
        return letters + chapters

    def rival_series(self) -> Iterator[Series]:
        styles: defaultdict[tuple[Role, str], Series] = defaultdict(list)
        for heading in self.having("letter", "numeral", "part"):
            styles[heading.role, heading.style].append(heading)
        for style in styles.values():
            # "II. A Title" and "II." are different levels, unless together they count perfectly.
            yield self.cleaned([h for h in style if h.title])
            yield self.cleaned([h for h in style if not h.title])
            if not any(self.breaks(mixed := self.cleaned(style))):
                yield mixed
        titles = [h for h in self.having("title") if h.line not in self.title_lines]
        for gap in (3, 2, 1):
            series = [h for h in titles if self.lines[h.line].gap >= gap]
            series = [h for h, n in zip(series, self.lengths(series), strict=True) if n > _LIST_ENTRY]
            # Capitals that first appear well into the story are signs and signatures, not titles.
            if self.spans_book(series) and not self.opens_with_story(self.with_episodes(series)[0]):
                yield series
                break

    def cleaned(self, series: Series) -> Series:
        runs = _runs(self.without_lists(_without_strays(series)))
        # Numbers that start right under "Prologue", and again later, are the prologue's sections.
        kept = [h for run in runs if len(runs) == 1 or not self.opens_episode(run[0]) for h in run]
        is_chance = len(kept) < 5 and all(h.number != 1 for h in kept)
        return [] if is_chance else kept

    def opens_episode(self, heading: Heading) -> bool:
        above = self.at_line.get(heading.line - 1)
        return above is not None and above.role == "episode"

    def lengths(self, series: Series) -> list[int]:
        return [end - start for start, end in pairwise([*(h.position for h in series), self.words])]

    def without_lists(self, series: Series) -> Series:
        """Drop runs that are packed too closely to be chapters: contents, stanzas, notes on chapters."""
        length = dict(zip(series, self.lengths(series), strict=True))
        runs = _runs(series)
        kept: Series = []
        for run in runs:
            has_prose = len(run) == 1 or any(self.prose_line[a.line] < b.line for a, b in pairwise(run))
            packed = median(length[h] for h in run) < min(_LIST_ENTRY, self.words / len(series) / 5)
            if has_prose and not packed:
                kept += run
        return kept

    def spans_book(self, series: Series) -> bool:
        if len(series) < 2 or self.with_episodes(series)[0].position > self.words / 3:
            return False
        return max(self.lengths(series)) <= self.words * max(0.5, 2.4 / (len(series) + 1))

    def merit(self, series: Series) -> tuple[bool, bool, int]:
        # Numbers that start again without a new part are sections of something: stories, usually.
        restarts = any(b.number == 1 for _, b in self.breaks(series))
        return not restarts, series[0].role != "title", len(series)

    def breaks(self, series: Series) -> Iterator[tuple[Heading, Heading]]:
        """Neighbours whose numbers do not follow, unless a new part explains it."""
        for a, b in pairwise(series):
            new_part = bisect_left(self.part_lines, a.line) < bisect_left(self.part_lines, b.line)
            follows = b.number in (a.number + 1, LAST) or (b.number == 1 and (new_part or a.role != b.role))
            if a.role != "title" and not follows:
                yield a, b

    def with_episodes(self, series: Series) -> Series:
        """Add prologues, interludes and epilogues: story that stands outside the numbering."""
        if not series:
            return series
        episodes = [h for h in self.having("episode") if h.line not in self.title_lines]
        before = [h for h in episodes if h.line < series[0].line and h.style in ("prologue", "prelude")]
        # Only the last can be real, and not even that if it is an entry in the contents.
        prologue = [h for h in before[-1:] if self.is_above_prose(h)]
        later = [h for h in episodes if h.line > series[-1 if h.style == "conclusion" else 0].line]
        return sorted(prologue + series + later, key=lambda heading: heading.line)

    def is_above_prose(self, heading: Heading) -> bool:
        line = self.prose_line[heading.line]
        below = parse(self.lines, line) if line < len(self.lines) else None
        return below is None or (below.role == "numeral" and line + 1 not in self.at_line and not below.title)

    def first_line(self, heading: Heading, floor: int) -> int:
        """Where a chapter starts: at the headings of the parts that open with it, if any."""
        first = heading
        for line in range(heading.line - 1, floor - 1, -1):
            if first.position - self.lines[line].position > _PART_TITLE:
                break
            above = self.at_line.get(line)
            if above is None:
                continue
            is_bare = above.role == "numeral" and not above.title and line + 1 == first.line
            if (above.role == "part" or is_bare) and above.style != first.style:
                first = above
            elif above.number and line not in self.title_lines:
                break
        return first.line

    def parts(self, headings: Series) -> Iterator[Chapter]:
        opened: list[Chapter] = []
        floor = 0
        # Where few chapters have a title below the heading, what looks like one is an opening line.
        has_titles = sum(self.prose_line[h.line] > h.line + 1 for h in headings) * 3 > len(headings)
        for heading, limit in zip(headings, [*(h.line for h in headings[1:]), len(self.lines)], strict=False):
            start = self.offset(self.first_line(heading, floor))
            titled = has_titles or bool(heading.title) or heading.role == "episode"
            floor = min(self.prose_line[heading.line] if titled else heading.line + 1, limit)
            body = self.offset(floor)
            words = self.text[start:body].replace("\ufeff", "").split()
            opened.append(Chapter(start, body, body, " ".join(words), "chapter"))
        if self.lines and (not opened or self.opens_with_story(headings[0])):
            opened.insert(0, Chapter(self.start, self.start, self.start, "", "chapter"))
        back = next((h.line for h in self.having("back") if self.is_back(h, floor)), len(self.lines))
        end = self.offset(back)
        if (start := opened[0].start if opened else end) > 0:
            if self.text[:start].strip("\ufeff \t\r\n") or not opened:
                yield Chapter(0, 0, start, "", "front")
            else:
                opened[0] = replace(opened[0], start=0)
        for chapter, stop in zip(opened, [*(c.start for c in opened[1:]), end], strict=False):
            yield replace(chapter, end=stop)
        if end < len(self.text):
            yield Chapter(end, end, len(self.text), "", "back")

    def is_back(self, heading: Heading, last_prose_line: int) -> bool:
        return heading.line > last_prose_line and heading.position > self.words / 2

    def opens_with_story(self, first: Heading) -> bool:
        labelled = any(h.line < first.line for h in self.having("front", "contents"))
        return first.position >= _OPENING and not labelled

    def listed_chapters(self, series: Series) -> int:
        """How many numbered entries the contents list has, not counting those for parts."""
        contents = next(iter(self.having("contents")), None)
        if contents is None:
            return 0
        prefaces = [h.line for h in self.having("front") if h.line > contents.line and self.is_above_prose(h)]
        entries = (parse(self.lines, line) for line in range(contents.line, min([*prefaces, series[0].line])))
        return sum(entry.role in ("chapter", "letter", "numeral") for entry in entries if entry)

    def heading_doubts(self, series: Series) -> Iterator[str]:
        if not series:
            if self.words > _LONG_TEXT:
                yield f"No chapter headings were found in {self.words:,} words, so the text is one chapter."
            return
        if series[0].role == "title":
            yield "The chapters have no numbers, so they were told from their titles and spacing alone."
        if series[0].number > 1:
            yield f"The first chapter found is {self.quote(series[0])}; earlier ones may have been missed."
        for a, b in self.breaks(series):
            yield f"The numbering goes from {self.quote(a)} to {self.quote(b)}."
        if (listed := self.listed_chapters(series)) not in (0, len(series)):
            yield f"The contents list {listed} chapters, but {len(series)} were found."

    def quote(self, heading: Heading) -> str:
        return '"{}"'.format(" ".join(self.lines[heading.line].text.split()))


def _runs(series: Series) -> list[Series]:
    """Cut a series wherever its numbers stop rising."""
    runs: list[Series] = []
    for heading in series:
        if not runs or 0 <= heading.number <= runs[-1][-1].number or runs[-1][-1].number == LAST:
            runs.append([])
        runs[-1].append(heading)
    return runs


def _without_strays(series: Series) -> Series:
    """Keep the headings that count on from one shortly before them, or up to one shortly after."""
    return [
        heading
        for i, heading in enumerate(series)
        if heading.number == LAST
        or any(0 < heading.number - other.number <= 2 for other in series[max(i - 2, 0) : i])
        or any(0 < other.number - heading.number <= 2 for other in series[i + 1 : i + 3])
    ]


def _size_doubts(book: _Book, parts: tuple[Chapter, ...]) -> Iterator[str]:
    sizes = [(p, len(book.text[max(p.body, book.start) : min(p.end, book.end)].split())) for p in parts]
    chapters = [(part, size) for part, size in sizes if part.kind == "chapter"]
    if not chapters:
        return
    usual = median(size for _, size in chapters)
    if len(chapters) > 1 and not chapters[0][0].heading:
        yield f"The {chapters[0][1]:,} words before the first heading were taken for a chapter."
    for part, size in sizes:
        if part.kind != "chapter" and size > max(_OPENING, min(usual, book.words / 10)):
            yield f"The {part.kind} matter runs to {size:,} words and may hold some of the story."
        elif size > max(_OUTSIZED * usual, _LONG_TEXT / 2):
            yield f'"{part.heading}" is {size:,} words long, far more than the rest; it may hide a heading.'
