"""Choose the headings that open chapters.

One line cannot tell whether it is a chapter heading: "II" may number a chapter, a section, a stanza or
an entry in the contents. So headings of one style are judged together, as a series, and the series
that divides the whole book best gives the chapters.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from scant.text.book import Book
from scant.text.bounds import LIST_ENTRY, story_start
from scant.text.headings import LAST, Heading
from scant.text.lines import is_strict_title, is_title, plain, short_paragraph, unquoted
from scant.text.listing import list_entries, listed_titles
from scant.text.matter import is_byline

Series = list[Heading]

PART_TITLE = 100  # words at most: the title and epigraph between "Book II" and its first chapter
_OPENING = 400  # words of story, after which a first line in capitals is a sign and not a title
_OPENINGS = ("prologue", "prolog", "prelude", "proem")
_DAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
DATE = re.compile(
    rf"\W*(?:{_DAY}(?:\W*$|,| (?:morning|afternoon|evening|night|the\b|\d|{_MONTH} ))|{_MONTH} \d"
    rf"|\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH}(?![a-z]))",
    re.IGNORECASE,
)


class Choice:
    """`series` is the book's numbered run or its titles; `headings` adds what stands outside that."""

    def __init__(self, book: Book) -> None:
        self.book = book
        self.part_lines = [heading.line for heading in book.having("part")]
        self.entries = list_entries(book)
        self.listed = listed_titles(book, self.entries)
        self.series = self._without_sequel(self._best_series())
        self.work_lines = self._work_titles(self.series)
        self.part_lines = sorted([*self.part_lines, *self.work_lines])
        self.headings = self._with_outsiders(self.series)

    @property
    def is_collection(self) -> bool:
        """Whether the chapters are titles with no numbers, which the contents list."""
        return bool(self.series) and self.series[0].rank == "title" and self.series[0] in self.listed

    def breaks(self, series: Series) -> Iterator[tuple[Heading, Heading]]:
        """Neighbours whose numbers do not follow, unless a new part explains it."""
        for a, b in pairwise(series):
            new_part = bisect_left(self.part_lines, a.line) < bisect_left(self.part_lines, b.line)
            follows = b.number in (a.number + 1, LAST) or (b.number == 1 and (new_part or a.rank != b.rank))
            if a.number and b.number and not follows:
                yield a, b

    def _best_series(self) -> Series:
        book = self.book
        chapters = self._without_lists(book.having("chapter"))
        if len(chapters) > 1:
            # Letters may frame a novel, but those inside a chapter are only quoted there.
            letters = [h for h in self._without_lists(book.having("letter")) if h.line < chapters[0].line]
            return letters + _without_mentions(chapters)
        rivals = [series for series in self._numbered_rivals() if self._spans_book(series, evenly=False)]
        numbered = [series for series in rivals if self._spans_book(series)]
        # Numbers that start again without a new part are sections of something: stories, usually.
        steady = [one for one in numbered if all(b.number != 1 for _, b in self.breaks(one))]
        best = max(steady, key=len, default=[])
        marked = self._marked_titles()
        if len(marked) > len(best):
            best = marked
        lines = [h.line for h in self.listed if h.rank not in ("matter", "episode", "part")]
        # Between two chapters of the list, "Notes" is the title of a third.
        listed = [h for h in self.listed if lines and lines[0] <= h.line <= lines[-1] and h.rank != "part"]
        if not best or (best[0].rank == "part" and len(listed) > len(best)):
            best = listed if len(listed) > 1 else self._bare_titles()
        best = best or max(numbered or rivals, key=len, default=[])
        return chapters if not best or (chapters and _encloses(chapters[0], best[0])) else best

    def _numbered_rivals(self) -> Iterator[Series]:
        styles: defaultdict[tuple[str, str], Series] = defaultdict(list)
        for heading in self.book.having("letter", "numeral", "part"):
            styles[heading.rank, heading.style].append(heading)
        for style in styles.values():
            # "II. A Title" and "II." are different levels, unless together they count perfectly.
            yield self._cleaned([h for h in style if h.title])
            yield self._cleaned([h for h in style if not h.title])
            if not any(self.breaks(mixed := self._cleaned(style))):
                yield mixed

    def _marked_titles(self) -> Series:
        """Markdown's headings, of the highest level that has several."""
        for level in range(1, 7):
            marked = [h for h in self.book.headings if h.level == level and h.rank not in ("matter", "part")]
            if len(series := self._above_prose(marked)) > 1:
                return series
        return []

    def _bare_titles(self) -> Series:
        """Lines that only their spacing and capitals set off. Dates head a diary's entries, not chapters."""
        book = self.book
        floor = story_start(book, None).line
        bylines = {h.line for h in book.having("title") if is_byline(h.title)}
        if floor - 1 in bylines and len(bylines) > 2:
            floor = max(floor - 2, 0)  # an anthology, whose first title and author are no title page
        titles = [h for h in book.having("title", "end") if h.line >= floor]
        subtitles = self._title_lines(book.having("chapter", "letter", "numeral", "part", "episode"))
        subtitles |= bylines
        titles = [h for h in titles if h.line not in subtitles and not DATE.match(h.title)]
        for gap in (3, 2, 1, 0):
            spaced = [h for h in titles if book.lines[h.line].gap >= gap]
            series = self._long([h for h in spaced if gap > 1 or not h.title or is_strict_title(h.title)])
            if gap > 1 and len(series) > 1:
                # Titles are told by their spacing only if little else is spaced so.
                peers = self._long(sorted({*series, *self._spaced_lines(floor, gap)}, key=lambda h: h.line))
                if 3 * len(series) < 2 * len(peers) - 1:
                    return []
                series = [h for h in peers if not h.title or is_title(unquoted(h.title))]
            # Capitals that first appear well into the story are signs and signatures, not titles.
            spans = self._spans_book(series, evenly=gap < 2)
            if spans and not book.has_prose(floor, self._first(series).line, _OPENING):
                return series
        return []

    def _spaced_lines(self, floor: int, gap: int) -> Iterator[Heading]:
        book = self.book
        for index, line in enumerate(book.lines[floor:], floor):
            if line.gap >= gap and index not in book.at_line and not book.in_note(index):
                text = plain(line.text)
                is_short = 0 < len(text) < 50 and len(short_paragraph(book.lines, index)) == 1
                if is_short and not text.endswith((".", '."', ".”")):
                    yield Heading(index, line.position, "title", "title", title=text)

    def _long(self, series: Series) -> Series:
        lengths = self._lengths(series)
        return self._above_prose([h for h, n in zip(series, lengths, strict=True) if n > LIST_ENTRY])

    def _above_prose(self, series: Series) -> Series:
        ends = [*(h.line for h in series[1:]), len(self.book.lines)]
        return [h for h, end in zip(series, ends, strict=False) if self._opens_prose(h, end)]

    def _opens_prose(self, heading: Heading, end: int) -> bool:
        """Whether prose follows it before `end`, and not under a label such as "Preface"."""
        for block in self.book.blocks(self.book.prose_line.get(heading.line, heading.line + 1), end):
            if block.is_prose:
                return True
            if block.heading and block.heading.rank == "matter" and not block.is_note:
                break
        return False

    def _cleaned(self, series: Series) -> Series:
        runs = _runs(self._without_lists(_without_strays(series)))
        # Numbers that start right under "Prologue", and again later, are the prologue's sections.
        kept = [h for run in runs if len(runs) == 1 or not self._opens_episode(run[0]) for h in run]
        is_chance = len(kept) < 5 and all(h.number > 2 for h in kept)
        return [] if is_chance else kept

    def _opens_episode(self, heading: Heading) -> bool:
        above = self.book.at_line.get(heading.line - 1)
        return above is not None and above.rank == "episode"

    def _opens_part(self, heading: Heading) -> bool:
        return heading.rank == "chapter" and any(0 < heading.line - line < 3 for line in self.part_lines)

    def _lengths(self, series: Series) -> list[int]:
        return [end - start for start, end in pairwise([*(h.position for h in series), self.book.words])]

    def _without_lists(self, series: Series) -> Series:
        """Drop runs that are packed too closely to be chapters: contents, stanzas, notes on chapters."""
        book = self.book
        # An archive may print its own "Chapter 2" above the author's.
        repeats = {b for a, b in pairwise(series) if a.number == b.number and b.line == a.line + 1}
        series = [h for h in series if h not in repeats]
        length = dict(zip(series, self._lengths(series), strict=True))
        runs = _runs(series)
        # A list would name each part a second time.
        parts = [(h.style, h.number) for h in book.having("part")]
        are_parts = len(set(parts)) == len(parts) and all(self._opens_part(run[0]) for run in runs)
        kept: Series = []
        for run in runs:
            filled = (book.prose_line[a.line] < b.line for a, b in pairwise(run))
            is_hollow = len(run) > 1 and 2 * sum(filled) < len(run) - 1
            is_packed = median(length[h] for h in run) < min(LIST_ENTRY, book.words / len(series) / 5)
            if not is_hollow and (are_parts or not is_packed):
                kept += run
        return kept

    def _first(self, series: Series) -> Heading:
        return (self._prologues(series[0]) or series)[0]

    def _spans_book(self, series: Series, evenly: bool = True) -> bool:
        words = self.book.words
        if len(series) < 2:
            return False
        first = self._first(series)
        if first.position > words / 3 and story_start(self.book, first.line).words > words / 3 + _OPENING:
            return False
        return max(self._lengths(series)) <= words * max(0.5 if evenly else 0.85, 2.4 / (len(series) + 1))

    def _without_sequel(self, series: Series) -> Series:
        """Drop the chapters of another book, or the notes on this one's, that follow a label at the end."""
        matter = [h for h in self.book.having("matter") if h.style not in ("note", "introduction")]
        for a, b in self.breaks(series):
            if b.number <= a.number and b.position > 0.7 * self.book.words:
                labels = {h.style for h in matter if a.line < h.line < b.line}
                # The other labels also stand between the volumes of one file.
                if labels & {"preview", "appendix"} or (labels and b == series[-1]):
                    return [h for h in series if h.line < b.line]
        return series

    def _work_titles(self, series: Series) -> set[int]:
        """Where "Chapter I" comes again right under a title, each such title heads a part or a story."""
        firsts = [h for h in series if h.rank == "chapter" and h.number == 1]
        above = (self.book.at_line.get(h.line - 1) for h in firsts)
        titles = {h.line for h in above if h and h.rank == "title"}
        return titles if any(b.line - 1 in titles for _, b in self.breaks(series)) else set()

    def _title_lines(self, series: Series) -> set[int]:
        """ "Conclusion" under "Chapter X" is that chapter's title, not a heading of its own."""
        return {line for h in series for line in range(h.line + 1, self.book.prose_line.get(h.line, 0))}

    def _prologues(self, first: Heading) -> Series:
        episodes = [h for h in self.book.having("episode") if h.line < first.line and h.style in _OPENINGS]
        ends = [*(h.line for h in episodes[1:]), first.line]
        unlisted = (
            pair for pair in zip(episodes, ends, strict=False) if pair[0].line + 2 not in self.entries
        )
        return [h for h, end in unlisted if self._opens_prose(h, end)]

    def _with_outsiders(self, series: Series) -> Series:
        """Add story that stands outside the numbering: prologues, epilogues, and parts with no chapters."""
        if not series:
            return series
        book, first, last = self.book, series[0], series[-1]
        later = [h for h in book.having("episode") if h.line > first.line and self._is_episode(h, last)]
        declared = [h for h in book.having("title") if h.level and h.level == first.level]
        declared += [h for h in self.listed if h.rank == "title" and not first.line < h.line < last.line]
        taken = {h.line for h in series} | self._title_lines(series + later)
        fixed = sorted(series + self._prologues(first) + [h for h in later if h.line not in taken], key=_line)
        taken |= {h.line for h in fixed} | self._title_lines(fixed)
        parts = [h for h in book.having("part") if h.line > first.line and first.rank != "part"]
        extras = {h.line: h for h in parts + declared if h.line not in taken}
        merged = sorted([*fixed, *extras.values()], key=_line)
        ends = [*(h.line for h in merged[1:]), len(book.lines)]
        return [
            h
            for h, end in zip(merged, ends, strict=True)
            if h.line not in extras or self._stands_alone(h, end)
        ]

    def _is_episode(self, heading: Heading, last: Heading) -> bool:
        """A conclusion follows the last chapter, and is not that chapter's title over one of its pages."""
        title = self.book.between(last.line, self.book.prose_line.get(last.line, last.line + 1))
        return heading.style != "conclusion" or (
            heading.line > last.line and "conclusion" not in title.lower()
        )

    def _stands_alone(self, heading: Heading, end: int) -> bool:
        least = PART_TITLE if heading.rank == "part" else 1
        is_set_off = len(short_paragraph(self.book.lines, heading.line)) in (1, 2)
        return (
            is_set_off
            and self._opens_prose(heading, end)
            and self.book.has_prose(heading.line + 1, end, least)
        )


def _encloses(chapter: Heading, first: Heading) -> bool:
    """Whether a text is one chapter, and a series only its sections."""
    is_lower = not first.level or first.level > chapter.level
    return chapter.line < first.line and first.number < 2 and is_lower


def _line(heading: Heading) -> int:
    return heading.line


def _runs(series: Series) -> list[Series]:
    """Cut a series wherever its numbers stop rising."""
    runs: list[Series] = []
    for heading in series:
        if not runs or 0 <= heading.number <= runs[-1][-1].number or runs[-1][-1].number == LAST:
            runs.append([])
        runs[-1].append(heading)
    return runs


def _without_mentions(series: Series) -> Series:
    """A sentence that starts with "Chapter Nine." between chapters 1 and 2 only speaks of one."""
    mentions = {
        b
        for a, b, c in zip(series, series[1:], series[2:], strict=False)
        if c.number == a.number + 1 and b.number not in (a.number, c.number)
    }
    return [h for h in series if h not in mentions or not h.title or is_title(h.title)]


def _without_strays(series: Series) -> Series:
    """Keep the headings that count on from one shortly before them, or up to one shortly after."""
    return [
        heading
        for i, heading in enumerate(series)
        if heading.number == LAST
        or any(0 < heading.number - other.number <= 2 for other in series[max(i - 2, 0) : i])
        or any(0 < other.number - heading.number <= 2 for other in series[i + 1 : i + 3])
    ]
