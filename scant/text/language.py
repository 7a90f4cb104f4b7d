"""Tell when a text is plainly not in English."""

import re
from collections.abc import Iterator
from unicodedata import normalize

from scant.text.gutenberg import body_range

# Common English words, less those that are common in another language too: "was", "of", "to".
_ENGLISH = frozenset(
    """the and that it with his she you not but they this from have were which one there their would what
    when him them been if who out up into could then said your our its did how now very down about after than
    like any some cried asked replied don't can't didn't ain't dey ole wuz gwine""".split()
)
# Common words of other languages in the Latin alphabet, less those that are English words or dialect.
_FOREIGN = frozenset(
    """der und das ein eine einen einem einer nicht sich ist sie ich zu zum zur mit auf dem des im auch aber
    wie als noch nach aus bei wir ihr ihm ihn sein seine hatte wurde sagte ging nur es
    le la les un une et est il elle ils je vous nous qui que dans pas au aux du ce cette ses avec sur mais
    se ne lui était avait dit de en
    el los las una por con para su sus del al lo como pero más había estaba dijo ella muy fue
    di che non della nel nella alla gli sono aveva disse più si è ed delle suo sua
    os um uma não ao na ele ela com seu foi estava
    het een ik zij hij ze niet zijn haar naar voor aan maar op dat ook zei
    och att det som på är inte jag han hon av ett och var og af ikke jeg hun til
    się nie że jest był była jak przez jej byl byla jsem že
    ja oli ei että hän mutta az egy és hogy nem volt bir ve bu için și în cu să pe
    ut cum quod sed atque erat sunt quae enim esse yang dengan itu tidak ang mga ng yn mae eta ez""".split()
)
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
_SAMPLES, _SAMPLE_LENGTH = 20, 500
_MOST_WITHOUT_ENGLISH = 35  # different words


def is_plainly_not_english(text: str) -> bool:
    """Whether nearly all of a text is in another language. A few words, or a mixed text, give False.

    Args:
        text: A whole text. Only samples are read, and none from Project Gutenberg's header or licence.
    """
    samples = [_WORD.findall(normalize("NFC", sample).replace("’", "'")) for sample in _samples(text)]
    return sum(map(_is_foreign, samples)) > 0.8 * len(samples)


def _samples(text: str) -> Iterator[str]:
    start, end = body_range(text)
    count = max(1, min(_SAMPLES, (end - start) // _SAMPLE_LENGTH))
    step = max(1, (end - start) // count)
    for number in range(count):
        first = start + number * step
        yield text[first : first + min(step, 2 * _SAMPLE_LENGTH)]


def _is_foreign(words: list[str]) -> bool:
    letters = "".join(words)
    if sum(letter > "\u02ff" for letter in letters) > max(10, len(letters) / 2):  # another script
        return True
    english = sum(word.lower() in _ENGLISH for word in words)
    common = [word for word in words if word.islower()]  # the others may be names: "Zoë", "La Salle"
    if not english and len(set(common)) >= _MOST_WITHOUT_ENGLISH:  # a language that we have no words of
        return True
    foreign = [word for word in common if word in _FOREIGN or not word.isascii()]
    if len(words) < 10 or len(common) < len(words) / 3 or len(set(foreign)) < 3:
        return False
    return len(foreign) > max(8 * english, min(len(words) / 8, 5))
