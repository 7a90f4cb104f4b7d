"""Words and punctuation marks."""

import re

_LETTER = r"[^\W_]"
_CLITIC = r"['’](?:s|d|m|ll|re|ve|S)\b"
_NOT = r"n['’]t\b"

WORD_CHARACTER = re.compile(_LETTER)

TOKENIZERS = {
    # A token never depends on what stands before it, so a sentence may be cut between any two.
    "words": re.compile(
        rf"""
        (?=\S) (?:
            [A-Za-z]+(?=[ \r\n,;!?]) | [,;"“”!?] | \.(?!\.) | [a-z]+(?=\.)  # most tokens, found at once
            | {_LETTER}+ (?![\w'’.,:\u0300-\u036f])
            | (?:Mrs?|Ms|Dr|St)\.
            | {_LETTER}+?(?={_NOT}) | {_NOT} | {_CLITIC}                    # "do n't", "Orla 's"
            | {_LETTER}+
              (?: (?:(?!{_CLITIC})['’]|(?<=\d)[.,:](?=\d)){_LETTER}+ | [\u0300-\u036f]+{_LETTER}* )*
            | \.\.+ | --+ | [^\ufeff]
        )
        """,
        re.VERBOSE,
    ),
    "whitespace": re.compile(r"[^\s\ufeff]+"),
}


def has_word(text: str, start: int, end: int) -> bool:
    return WORD_CHARACTER.search(text, start, end) is not None


def count_words(text: str) -> tuple[int, int]:
    """The number of words between white space, and of tokens, which include punctuation."""
    return len(text.split()), len(TOKENIZERS["words"].findall(text))
