"""The segmenter's input: prose as one stream of word pieces, each with a cue and a gap."""

import numpy as np

from scant.models.prose import Prose
from scant.models.wordpieces import Integers, Vocabulary

PIECE, CUE, GAP = range(3)
"""The columns of a stream. Only a sentence's first piece has a gap; the others have 0."""

_DISTANCES = (16, 64, 256, 1024)  # in pieces
_STEPS = len(_DISTANCES) + 1
CUES = 4 * _STEPS**2
_HEAD, _TAIL = 96, 32  # the pieces that are read of a very long sentence


def stream_of(prose: Prose, vocabulary: Vocabulary) -> Integers:
    """A row for each piece. Its cue encodes capitals, quoted speech, and how near the same piece recurs."""
    pieces, firsts = vocabulary.stream(prose.tokens)
    return _rows(prose, pieces, firsts, _recurrence(pieces))


def word_stream(prose: Prose) -> Integers:
    """The same with a row for each token, whose number stands in place of the piece."""
    numbers, seen = np.arange(len(prose.tokens.words)), dict[str, int]()
    words = np.array([seen.setdefault(word.lower(), len(seen)) for word in prose.tokens.words])
    return _rows(prose, numbers, numbers, _recurrence(words))


def _rows(prose: Prose, pieces: Integers, firsts: Integers, recurrence: Integers) -> Integers:
    starts = firsts[prose.tokens.lengths.cumsum() - prose.tokens.lengths]
    lengths = np.diff(starts, append=len(pieces))
    capitals, gaps = np.zeros((2, len(pieces)), np.int64)
    capitals[firsts] = [word[0].isupper() for word in prose.tokens.words]
    gaps[starts] = prose.gaps
    cues = 4 * recurrence + 2 * prose.quoted.repeat(lengths) + capitals
    place = np.arange(len(pieces)) - starts.repeat(lengths)
    read = (place < _HEAD) | (place >= lengths.repeat(lengths) - _TAIL)
    stream: Integers = np.stack([pieces, cues, gaps], axis=1)[read]
    return stream


def sentence_edges(stream: Integers) -> Integers:
    """The row at which each sentence starts, and then the number of rows."""
    return np.append(np.flatnonzero(stream[:, GAP]), len(stream))


def _recurrence(pieces: Integers) -> Integers:
    """How far back and ahead each piece recurs. This shows that a character is new, whatever the name."""
    order = np.argsort(pieces, kind="stable")
    steps = np.where(np.diff(pieces[order]), _STEPS - 1, np.digitize(np.diff(order), _DISTANCES))
    since, until = np.full((2, len(pieces)), _STEPS - 1, np.int64)
    since[order[1:]], until[order[:-1]] = steps, steps
    recurrence: Integers = _STEPS * since + until
    return recurrence
