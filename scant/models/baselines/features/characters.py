"""Which characters each sentence mentions: by linking names and pronouns, or by a user's chains."""

import json
from bisect import bisect_right
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from scant.errors import ScantError
from scant.text.offsets import Range
from scant.util.files import File, UnreadableError

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

Characters = set[Hashable]
Chains = Sequence[Sequence[Range]]

PERSON_LABELS = ("PERSON", "PER")
SPEAKER, MALE, FEMALE = "<I>", "<he>", "<she>"


def _by_word(words: Mapping[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, listed in words.items() for word in listed.split()}


PRONOUNS = {
    "en": _by_word({SPEAKER: "i me my myself", MALE: "he him his himself", FEMALE: "she her hers herself"}),
    # Without a parse, "sie" and "ihr" may as well be plural or polite, and "sein" is mostly the verb.
    "de": _by_word(
        {
            SPEAKER: "ich mich mir mein meine meinem meinen meiner meines",
            MALE: "er ihn ihm seine seinem seinen seiner seines",
            FEMALE: "sie ihr ihre ihrem ihren ihrer ihres",
        }
    ),
}
TITLES = _by_word(
    {MALE: "mr sir lord uncle herr herrn onkel", FEMALE: "mrs miss ms lady aunt frau fräulein tante"}
)


class Linker:
    """Reads one text in order.

    Names are one character if they end in the same word, or if one is the first name of an earlier one. A
    pronoun goes to the latest character of its gender, which a title or the first pronoun decides.
    """

    def __init__(self, language: str) -> None:
        self.pronouns = PRONOUNS[language]
        self.surnames: dict[str, str] = {}
        self.genders: dict[str, str] = {}
        self.latest = {SPEAKER: SPEAKER, MALE: MALE, FEMALE: FEMALE}
        self.without_gender: str | None = None

    def characters(self, sentence: "Doc") -> Characters:
        names = {entity.start: entity for entity in sentence.ents if entity.label_ in PERSON_LABELS}
        characters: Characters = set()
        for token in sentence:
            if token.i in names:
                characters.add(self._named(names[token.i]))
            elif token.lower_ in self.pronouns:
                characters.add(self._resolved(self.pronouns[token.lower_]))
        return characters

    def _named(self, name: "Span") -> str:
        with_title = name.doc[max(0, name.start - 1) : name.end]
        gender = next(filter(None, (TITLES.get(token.lower_.rstrip(".")) for token in with_title)), None)
        words = [token.lower_ for token in name if token.is_alpha and token.lower_ not in TITLES]
        words = words or [name.text.lower()]
        if len(words) > 1:
            self.surnames[words[0]] = words[-1]
        character = self.surnames.get(words[0], words[0])
        if gender and self.genders.setdefault(character, gender) != gender:  # Mr and Mrs Bennet
            character += gender
            self.genders[character] = gender
        if character in self.genders:
            self.latest[self.genders[character]] = character
        self.without_gender = None if character in self.genders else character
        return character

    def _resolved(self, gender: str) -> str:
        if self.without_gender and gender != SPEAKER:
            self.genders[self.without_gender] = gender
            self.latest[gender], self.without_gender = self.without_gender, None
        return self.latest[gender]


class ChainFile:
    """JSON Lines, one text a line: `{"text": "...", "clusters": [[[start, end], ...], ...]}`."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.chains: dict[str, Chains] = {}
        for number, line in enumerate(File.at(path).read_text().removeprefix("\ufeff").split("\n"), 1):
            if line.strip():
                try:
                    text, chains = _checked(json.loads(line))
                except (ValueError, KeyError, TypeError, RecursionError):
                    shape = '{"text": "...", "clusters": [[[start, end], ...], ...]}'
                    cause = f"each line must be {shape}, with character offsets into that text"
                    raise UnreadableError(path, cause, line=number) from None
                self.chains[text] = chains

    def characters(self, text: str, sentences: Sequence[Range]) -> list[Characters]:
        if text not in self.chains:
            raise ScantError(
                f"{self.path} has no chains for the text that begins {text[:40]!r}; "
                "add a line that holds exactly that text"
            )
        ends = [end for _, end in sentences[:-1]]
        characters: list[Characters] = [set() for _ in sentences]
        for character, mentions in enumerate(self.chains[text] if sentences else ()):
            for start, _ in mentions:
                characters[bisect_right(ends, start)].add(character)
        return characters


def _checked(record: Any) -> tuple[str, Chains]:
    text = record["text"]
    chains = [[(start, end) for start, end in chain] for chain in record["clusters"]]
    if not isinstance(text, str):
        raise TypeError
    if not all(0 <= start < end <= len(text) for chain in chains for start, end in chain):
        raise ValueError
    return text, chains
