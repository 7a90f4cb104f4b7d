"""What leads a reader through one text: its cast, who meets whom, and where it is visual."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from scant.pipeline.analysis import AnalysedPassage, Analysis, BookRow, ChapterRow
from scant.pipeline.outline import STORY_TYPES
from scant.report.prose import Paragraph, TypesetText, distinct_names
from scant.report.scale import Scale
from scant.report.timeline import Block, Lane
from scant.schema import CHARACTER, NAME

_IN_MATRIX = 12  # characters
_CLOSEST_PAIRS = 8
_QUOTATIONS = 6
_QUOTED_WORDS = range(50, 160)
_LEAST_VISUAL = 0.3  # of a quotation's words
_TOPS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1)
_BELOW_TOP = 0.97  # of the words: a few short passages should not flatten all the other bars


class Presence(NamedTuple):
    """A character, or two together, with their scenes."""

    names: Sequence[str]
    scenes: int
    share: float
    """That of the story's words."""
    blocks: Sequence[Block]
    aliases: Sequence[str] = ()


class VisualBar(NamedTuple):
    sentence: int
    left: float
    right: float
    share: float


class VisualQuotation(NamedTuple):
    start: int
    part: int
    scene: int | None
    share: float
    paragraphs: Sequence[Paragraph]


@dataclass(frozen=True, slots=True)
class Guide:
    lane: Lane
    """Whose marks it rests on."""
    book: BookRow
    chapters: Mapping[int, ChapterRow]
    cast: Sequence[Presence]
    pairs: Sequence[Presence]
    shared: Sequence[Sequence[int]]
    """For the first of the cast, the number of scenes that each shares with each."""
    bars: Sequence[VisualBar]
    top: float
    """The share of VDL at which a bar is full."""
    quotations: Sequence[VisualQuotation]
    has_names: bool
    """Whether the characters have a `name`, or go only by the words that were marked."""


def make_guide(analysis: Analysis, lane: Lane, scale: Scale, prose: TypesetText) -> Guide:
    blocks = defaultdict(list)
    for block in lane.blocks:
        blocks[block.number].append(block)

    def presence(names: Sequence[str], scenes: set[int], words: int, aliases: Sequence[str] = ()) -> Presence:
        own = sorted((block for scene in scenes for block in blocks[scene]), key=lambda one: one.sentence)
        share = words / (analysis.book_row.words or 1)
        others = distinct_names([*names, *aliases])[len(names) :]
        return Presence([distinct_names([name])[0] for name in names], len(scenes), share, own, others)

    rows, closest = analysis.character_rows, analysis.pair_rows[:_CLOSEST_PAIRS]
    scenes = {row.name: set(row.scene_numbers) for row in rows}
    weights = {frozenset(pair[:2]): pair.weight for pair in analysis.pair_rows}
    main = list(scenes)[:_IN_MATRIX]
    told = [one for one in analysis.passages if one.type in STORY_TYPES and one.vdl_share is not None]
    return Guide(
        lane,
        analysis.book_row,
        {row.chapter: row for row in analysis.chapter_rows},
        [presence([row.name], scenes[row.name], row.words, row.aliases) for row in rows],
        [presence((a, b), scenes[a] & scenes[b], words) for a, b, _, words in closest],
        [[weights.get(frozenset((a, b)), 0) for b in main] for a in main],
        [VisualBar(one.sentence, scale.at(one.start), scale.at(one.end), one.vdl_share or 0) for one in told],
        _top(told),
        sorted(_quotations(analysis, told, scale, prose), key=lambda one: -one.share),
        any(NAME in span.attributes for span in analysis.document.annotation.select(CHARACTER)),
    )


def _top(passages: Sequence[AnalysedPassage]) -> float:
    ranked = sorted((one.vdl_share or 0, one.words) for one in passages)
    enough = _BELOW_TOP * sum(words for _, words in ranked)
    totals = zip(ranked, accumulate(words for _, words in ranked), strict=True)
    usual = next((share for (share, _), total in totals if total >= enough), 0)
    return next(top for top in _TOPS if top >= usual)


def _quotations(
    analysis: Analysis, passages: Sequence[AnalysedPassage], scale: Scale, prose: TypesetText
) -> Iterator[VisualQuotation]:
    """The most visual few sentences of the book, and never two from one passage."""
    best = [(*max(found), one) for one in passages if one.vdl_share and (found := list(_runs(analysis, one)))]
    for _, share, start, end, passage in sorted(best, key=lambda one: -one[0])[:_QUOTATIONS]:
        paragraphs = list(prose.between(start, end))
        yield VisualQuotation(start, scale.part_at(passage.sentence), passage.scene, share, paragraphs)


def _runs(analysis: Analysis, passage: AnalysedPassage) -> Iterator[tuple[float, float, int, int]]:
    """From each sentence, the shortest run that is long enough to quote, with its rank and share of VDL."""
    sentences, counter, last = analysis.document.layout.sentences, analysis.counter, passage.sentence
    for first in range(passage.sentence, len(sentences)):
        start, last = sentences[first][0], max(first, last)
        while last < len(sentences) and (end := sentences[last][1]) <= passage.end:
            if len(range(*counter.numbers(start, end))) >= _QUOTED_WORDS.start:
                break
            last += 1
        else:
            return
        words, _, _, share = counter.shares((start, end))
        if words in _QUOTED_WORDS and share and share >= _LEAST_VISUAL:
            yield share * words / (words + 5), share, start, end  # of two alike, the longer comes first
