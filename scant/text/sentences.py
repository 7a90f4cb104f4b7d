"""A rule-based sentence splitter for English fiction.

Every label hangs on this split, so it is fixed here rather than left to a library's version. General
splitters also cut dialogue from its speaker, and treat straight and curly quotes differently.
"""

import re
from collections.abc import Iterable

from scant.text.offsets import Range
from scant.text.paragraphs import split_paragraphs

SPLITTER = "fiction-2"
"""Names these rules in signatures and releases. Any change to the split needs a new name."""

_TITLES = (
    "Mr Mrs Ms Messrs Dr St Mt Mme Mlle MM Prof Rev Hon Capt Col Gen Lt Lieut Maj Sgt Sergt Gov Sen Fr "
    "MR MRS DR ST REV Wm Geo Thos Chas Jas viz vs cf e.g i.e"
)
_BEFORE_A_NUMBER = "No Nos no Vol vol Chap ch p pp Jan Feb Aug Sept Oct Nov Dec"
_SPEECH_VERBS = (
    "said says asked asks cried cries exclaimed replied answered shouted shouts whispered whispers "
    "called demanded inquired enquired muttered murmured repeated added screamed yelled gasped continued "
    "returned remarked observed echoed roared snapped began interrupted suggested protested ejaculated "
    "say ask cry shout whisper"
)
# These would be in lower case if they only named the speaker.
_SENTENCE_OPENERS = "He She It We You They The A An And But Then So His Her My Nobody No"
_QUOTES = "\"'“”‘’«»„"


def _not_after(abbreviations: str) -> str:
    """A look-behind has one width, so the abbreviations are grouped by length."""
    by_length: dict[int, list[str]] = {}
    for word in abbreviations.split():
        by_length.setdefault(len(word), []).append(re.escape(word))
    return "".join(rf"(?<!(?<![^\W_])(?:{'|'.join(words)})\.)" for words in by_length.values())


def _any_of(words: str) -> str:
    return rf"(?:{'|'.join(words.split())})\b"


_CLOSER = rf"[{_QUOTES})\]_*]"
_SPEAKER = rf"(?!{_any_of(_SENTENCE_OPENERS)})(?:[A-Z][\w.-]{{0,20}}\s+){{1,3}}{_any_of(_SPEECH_VERBS)}"
_SENTENCE_GAP = re.compile(
    rf"""
    [.!?…—-]
    (?:
        (?<=\.) (?=\s) {_not_after(_TITLES)}
            (?<!(?<![^\s.({_QUOTES}_])[A-HJ-Z]\.)                  # an initial
            (?: {_not_after(_BEFORE_A_NUMBER)} | (?!\s+\d) )
      | (?<=\.) {_CLOSER}{{1,4}}
      | (?<=[!?…]) [)\]_*]{{0,4}}
      | _?[{_QUOTES}]{_CLOSER}{{0,3}} (?!\s+{_SPEAKER})            # "Go!" Tom cried.
    )
    (\s+)
    (?=[{_QUOTES}(\[_*—¿¡-]{{0,6}}([^\W_a-z]))
    """,
    re.VERBOSE,
)


def split_sentences(text: str, paragraphs: Iterable[Range] | None = None) -> list[Range]:
    """Give each sentence's offsets, in the whole text or in some of its paragraphs.

    Everything but white space lies in exactly one sentence, and no sentence crosses a paragraph.
    """
    sentences = []
    for start, end in split_paragraphs(text) if paragraphs is None else paragraphs:
        for gap in _SENTENCE_GAP.finditer(text, start, end):
            if not gap[2].islower():
                sentences.append((start, gap.start(1)))
                start = gap.end(1)
        sentences.append((start, end))
    return sentences


def surely_holds_a_sentence(text: str, start: int, end: int) -> bool:
    """Look for two sentence ends near a range. It is quick, and a False proves nothing."""
    gaps = _SENTENCE_GAP.finditer(text, max(0, start - 12), end + 120)
    inside = (gap for gap in gaps if gap.end(1) >= start and not gap[2].islower())
    first, second = next(inside, None), next(inside, None)
    return bool(first and second and second.start(1) <= end)
