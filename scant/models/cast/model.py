"""The trained model of casts: a lexicon, and the graphs that judge aliases and presence."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypedDict

import numpy as np

from scant.models.cast.aliases import AliasPairs
from scant.models.cast.english import Lexicon
from scant.models.cast.evidence import Inputs
from scant.models.cast.roster import Roster
from scant.models.storage import SHIPPED, SavedModel, read_model
from scant.models.weights import read_json
from scant.models.wordpieces import Floats, session_of
from scant.util.output import write_new

NAME = "cast"
_LEXICON, _ALIASES, _PRESENCE = "lexicon.json", "aliases.onnx", "presence.onnx"
_BLOCK, _OVERLAP = 40, 2  # scenes; a row hears nothing from further away than the overlap


class _SavedLexicon(TypedDict):
    words: str
    common: str
    nouns: str


class CastWeights(NamedTuple):
    lexicon: Lexicon
    aliases: bytes
    presence: bytes

    def save(self, folder: Path) -> None:
        words, common, nouns = map(" ".join, (self.lexicon.words, *map(sorted, self.lexicon[1:])))
        saved = _SavedLexicon(words=words, common=common, nouns=nouns)
        write_new(folder, _LEXICON, json.dumps(saved).encode())
        write_new(folder, _ALIASES, self.aliases)
        write_new(folder, _PRESENCE, self.presence)

    @classmethod
    def load(cls, folder: Path) -> CastWeights:
        saved = read_json(folder / _LEXICON, _SavedLexicon)
        common, nouns = frozenset(saved["common"].split()), frozenset(saved["nouns"].split())
        lexicon = Lexicon(saved["words"].split(), common, nouns)
        return cls(lexicon, (folder / _ALIASES).read_bytes(), (folder / _PRESENCE).read_bytes())


class AliasJudge:
    def __init__(self, graph: bytes) -> None:
        self._session = session_of(graph)

    def roster(self, pairs: AliasPairs) -> Roster:
        chances = self._session.run(None, {"pairs": pairs.features()})[0] if pairs.pairs else ()
        return Roster.of(pairs, pairs.groups(chances))


class PresenceJudge:
    def __init__(self, graph: bytes) -> None:
        self._session = session_of(graph)

    def chances(self, inputs: Inputs) -> Floats:
        """For each row, the probability that the person is in the scene."""
        chances = np.zeros(len(inputs.rows), np.float32)
        for first in range(0, inputs.scenes.max(initial=-1) + 1, _BLOCK):
            rows, part = inputs.part(first - _OVERLAP, first + _BLOCK + _OVERLAP)
            if len(part.owners):
                own = (inputs.scenes[rows] - first) // _BLOCK == 0
                chances[rows][own] = self._session.run(None, part._asdict())[0][own]
        return chances


class CastModel(NamedTuple):
    saved: SavedModel
    lexicon: Lexicon
    aliases: AliasJudge
    presence: PresenceJudge


@cache
def load_cast_model(folder: Path = SHIPPED / NAME) -> CastModel:
    saved = read_model(folder)
    weights = CastWeights.load(folder)
    return CastModel(saved, weights.lexicon, AliasJudge(weights.aliases), PresenceJudge(weights.presence))
