"""A rule-based sentence splitter for English fiction.

Every label hangs on this split, so it is fixed here rather than left to a library's version. General
splitters also cut dialogue from its speaker, and treat straight and curly quotes differently.
"""

import re
from collections.abc import Iterable

from scant.text.offsets import Range
from scant.text.paragraphs import split_paragraphs
from scant.text.tokens import has_word

SPLITTER = "fiction-2"
"""Names these rules in signatures and releases. Any change to the split needs a new name."""

_NEVER_LAST = (
    "Mr Mrs Ms Mx Messrs Mme Mmes Mlle Mlles Mdlle Mons MM Mgr Msgr Sig Sra Srta Hr Frl Rt Rev Revd Ven "
    "Mt Ste MR MRS MME DR REV rev viz vs v cf e.g i.e P.S"
)
# These, like initials, end a sentence only where the next word shows it: "Baker St. The door was open."
_SELDOM_LAST = (
    "Dr St Ft Fr Prof Hon Gov Sen Rep Pres Supt Insp Det Capt Col Gen Lt Lieut Maj Sgt Sergt Cpl Pvt Adm "
    "Cmdr Brig Wm Geo Thos Chas Jas Jno Robt Benj Edw ST"
)
# These look like initials, but no name follows them.
_OFTEN_LAST = "U.S.A U.S.S.R D.C N.Y B.C A.D A.M P.M O.K M.D M.P Ph.D LL.D"
_TIMES = "a.m p.m A.M P.M"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_BEFORE_A_NUMBER = "No Nos NO no p pp ch Fig A.D B.C N.Y Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec"
_BEFORE_A_NUMERAL = "Vol vol VOL Chap CHAP Ch Pt"

_SPEECH_VERBS = (
    "said says asked asks cried cries exclaimed replied replies answered answers shouted shouts whispered "
    "whispers demanded inquired enquired muttered murmured repeated screamed yelled gasped remarked echoed "
    "roared interrupted suggested protested ejaculated declared ventured pursued wondered groaned panted "
    "interposed persisted urged faltered implored commanded commented bellowed begged retorted remonstrated "
    "insisted stammered questioned queried mumbled hinted hazarded mused blurted countered screeched bawled "
    "grumbled interjected entreated sobbed shrieked pleaded objected responded rejoined growled hissed "
    "snarled wailed moaned drawled announced explained warned prompted barked say ask cry shout whisper"
)
# These may also tell of an action: "Tom returned to the house."
_SPEECH_OR_ACTION = (
    "called added continued returned observed snapped began thought resumed ordered agreed breathed "
    r"reflected went\s+on broke\s+in put\s+in cut\s+in burst\s+out wanted\s+to\s+know"
)
# Such a word has a capital only because it opens a sentence, so it is no name.
_OPENERS = (
    "He She It We You They The An And But Or Then So Yet His Her My Our Your Their Its This That These Those "
    "There Here Now Nobody When While If As At In On For With After Before What Why How Where Yes"
)
_NAME_PARTICLES = "de du la le di da del van von der of"
_QUOTES = "\"'`“”‘’«»‹›„"


def _after(abbreviations: str) -> str:
    """A look-behind has one width, so the abbreviations are grouped by length."""
    by_length: dict[int, list[str]] = {}
    for word in abbreviations.split():
        by_length.setdefault(len(word), []).append(re.escape(word))
    groups = (rf"(?<=(?<![^\W_])(?:{'|'.join(words)})\.)" for words in by_length.values())
    return f"(?:{'|'.join(groups)})"


def _any_of(words: str) -> str:
    return rf"(?:{'|'.join(words.split())})\b"


_QUOTE = f"[{_QUOTES}]"
_CLOSER = rf"[{_QUOTES})\]_*]"
_CAPITAL = r"[^\W\d_a-z]"
_OPENER = rf"(?:{_any_of(_OPENERS)}|(?:A|I|No)(?![\w.-]))"
_NAME = rf"{_CAPITAL}(?:['’](?={_CAPITAL}))?[\w.-]{{0,20}}\s+"
_SPEAKER = (
    rf"(?!{_any_of(_OPENERS + ' A No')}){_NAME}(?:(?:{_any_of(_NAME_PARTICLES)}\s+){{0,2}}{_NAME}){{0,3}}"
)
_SPEECH_TAG = rf"""
    {_SPEAKER} (?:(?:[a-z]{{2,15}}ly|then|again)\s+)?
    (?: {_any_of(_SPEECH_VERBS)} (?!\s+{_any_of("nothing no this these")})
      | {_any_of(_SPEECH_OR_ACTION)}
        (?!\s+(?:{_any_of("a an the his her my it that of for about on home he she I")}
                | to\s+(?!\w+self|{_any_of("him her me us them")}) | [a-z]+ing\b))
    )"""
_INITIAL = rf"""
    (?<=(?<![^\s.(_—{_QUOTES}-])[A-ZÀ-Þ]\.) (?<![a-z]-.\.)
    (?: (?<!I\.) | (?<=\.I\.) | (?=\s+[A-Z]\.\s) )                       # "I." is mostly the pronoun
    """
_NOT_AN_ABBREVIATION = rf"""
    (?! {_after(_NEVER_LAST)} )
    (?! {_after(_BEFORE_A_NUMBER)} _?\s+\d | (?<=\d[ls]\.) \s+\d )          # No. 5, and 2s. 6d.
    (?! {_after(_BEFORE_A_NUMERAL)} _?\s+ (?:\d|[IVXLC]+\b) )
    (?! {_after(_TIMES)} \s+ {_any_of(_DAYS)} )
    (?! (?:{_after(_SELDOM_LAST)} | {_INITIAL} (?!{_after(_OFTEN_LAST)})) (?!_?\s+(?:{_QUOTE}|{_OPENER})) )
    """
_FOOTNOTE = r"(?:\[[\d*]{1,3}\]|[¹²³⁴-⁹⁰†]{1,2})"
_SENTENCE_GAP = re.compile(
    rf"""
    [.!?…—-] (?![a-z])
    (?:
        (?<=[a-z\s]{{2}}[a-z]{{3}}\.) (?<!srs\.|rev\.|viz\.|vol\.) (?=\s)        # most gaps, found at once
      | (?<=\.) (?=[\s_]) (?<!Mr\.)(?<!Mrs\.) (?!\s+[a-z]) {_NOT_AN_ABBREVIATION} _? (?=\s)
      | (?<=\.) (?!_\s) {_CLOSER}{{1,4}} (?=\s)
      | (?<=\.) (?:\s+\.){{2,3}} \s+{_QUOTE} (?=\s)                          # . . . " She paused.
      | (?<=[.!?]) {_CLOSER}{{0,2}} {_FOOTNOTE} (?=\s)
      | (?<=[!?…]) [)\]_*]{{0,4}} (?=\s) (?!\s+{_NAME}(?:said|asked|cried)[.,])  # Where? Tom asked.
      | (?: _?{_QUOTE}{_CLOSER}{{0,3}} (?=\s)
          | (?<=[a-z][.!?]) (?<!Mr\.)(?<!Mrs\.) {_QUOTE}{{0,2}} (?:--+|—+) (?![-—])  # She left.--It rained.
        ) (?!\s*{_SPEECH_TAG})                                               # "Go!" Tom cried.
    )
    (\s*)
    (?= (?: | {_QUOTE}\s*(?:\.\s*){{3}} | {_QUOTE}…\s* ) [{_QUOTES}(\[_*—¿¡$£-]{{0,6}} ([^\W_a-z]) )
    """,
    re.VERBOSE,
)
# What cannot be a sentence alone: marks with no word, or the number of an item or a heading.
_LEAD_IN = re.compile(r"[\W_]*|(?:\d{1,2}|[IVX]{1,7})\.")


def split_sentences(text: str, paragraphs: Iterable[Range] | None = None) -> list[Range]:
    """Give each sentence's offsets, in the whole text or in some of its paragraphs.

    Everything but white space lies in exactly one sentence, and no sentence crosses a paragraph.
    """
    sentences = []
    find_gaps = _SENTENCE_GAP.finditer
    for start, last in split_paragraphs(text) if paragraphs is None else paragraphs:
        for gap in find_gaps(text, start, last):
            end, following = gap.span(1)
            if not gap[2].islower() and (end - start > 12 or not _LEAD_IN.fullmatch(text, start, end)):
                sentences.append((start, end))
                start = following
        sentences.append((start, last))
    return sentences


def surely_holds_a_sentence(text: str, start: int, end: int) -> bool:
    """Look for a whole paragraph, or two sentence ends. It is quick, and a False proves nothing."""
    opening = text.find("\n\n", max(0, start - 2), end) if start else 0
    closing = end if text[end : end + 2] in ("", "\n", "\n\n") else text.rfind("\n\n", start, end)
    if 0 <= opening < closing and has_word(text, opening, closing):
        return True
    ends = 0
    for gap in _SENTENCE_GAP.finditer(text, max(0, start - 12), end + 120):
        if gap.start(1) > end:
            break
        follows_a_word = text[gap.start() - 1 : gap.start()].islower()  # so it closes no lead-in
        # What lies past the end of the search may yet be a speech tag, so the gap is matched again.
        if (
            gap.end(1) >= start
            and follows_a_word
            and not gap[2].islower()
            and _SENTENCE_GAP.match(text, gap.start())
        ):
            ends += 1
            if ends == 2 or 0 <= opening < gap.start() - 1 or gap.end(1) < closing:
                return True
    return False
