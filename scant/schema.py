"""SceneML's vocabulary, and the spellings under which it is found."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

SDS = "SDS"
ST = "ST"
CHARACTER = "Character"
TIME = "Time"
LOCATION = "Location"
VDL = "VDL"
IVDL = "IVDL"
NON_SCENE = "non-scene"
"""What unmarked text is called in labels. It is never the type of a span."""

SAME_SCENE = "same_scene"
SEQUENCE = "sequence"
ANALEPSIS = "analepsis"
PROLEPSIS = "prolepsis"
CONCURRENT = "concurrent"

SEGMENT_TYPES = (SDS, ST)
ENTITY_TYPES = (CHARACTER, TIME, LOCATION)
VISUAL_TYPES = (VDL, IVDL)
SPAN_TYPES = (*SEGMENT_TYPES, *ENTITY_TYPES, *VISUAL_TYPES)
PROGRESSION_TYPES = (SEQUENCE, ANALEPSIS, PROLEPSIS, CONCURRENT)
RELATION_TYPES = (SAME_SCENE, *PROGRESSION_TYPES)

SEGMENT_LAYER, LINK_LAYER, ENTITY_LAYER, VDL_LAYER = "segments", "links", "entities", "vdl"
LAYERS = {
    SEGMENT_LAYER: SEGMENT_TYPES,
    LINK_LAYER: RELATION_TYPES,
    ENTITY_LAYER: ENTITY_TYPES,
    VDL_LAYER: VISUAL_TYPES,
}
"""The parts of an annotation that can be marked on their own, each with its types."""
LAYER_OF = {kind: layer for layer, kinds in LAYERS.items() for kind in kinds}

GRADE, END_GRADE = "grade", "end_grade"
"""From 1 to 3, how strongly a new scene begins where a segment opens, and where non-scene text follows it."""
GRADES = (1, 2, 3)
NAME = "name"
"""A Character's name in the book's cast."""
OPTIONAL_ATTRIBUTES = (GRADE, END_GRADE, NAME)
"""Those that the guidelines define."""
CONFIDENCE = "confidence"
ORIGIN = "origin"
"""The name of the model that predicted a span."""
PREDICTION = "prediction"
"""Eight hexadecimal digits, which are the same wherever the same spans were predicted."""
SEEN_IN_TRAINING = "seen_in_training"
EXTENT, WHOLE_SENTENCE = "extent", "sentence"
"""A span with this value stands for the class of its sentence, and does not say which words are meant."""
PARTLY = "partly"
"""Beside that, it says that only some of the sentence is visual."""
NUMERIC_ATTRIBUTES: Mapping[str, type[int | float]] = {CONFIDENCE: float, GRADE: int, END_GRADE: int}
"""brat holds every value as text, and these are read back as numbers."""

_OTHER_SPELLINGS = {
    SDS: ("scene description segment",),
    ST: (
        "STS",
        "transition",
        "scene transition",
        "scene transition segment",
        "scene transitioning segment",
        "scene transitioning element",
    ),
    CHARACTER: ("char",),
    LOCATION: ("loc",),
    VDL: ("visually descriptive language",),
    IVDL: ("impure VDL", "impure visually descriptive language"),
    SAME_SCENE: ("is in the same scene as", "in the same scene as", "same scene as"),
    ANALEPSIS: ("flashback",),
    PROLEPSIS: ("flashforward",),
}


@lru_cache(maxsize=1024)
def fold(name: str) -> str:
    """Reduce a type name to what matters when comparing it: not case, hyphens or underscores."""
    return re.sub(r"[-_ ]", "", name).casefold()


_STANDARD = frozenset((*SPAN_TYPES, *RELATION_TYPES))
_BY_SPELLING = {
    fold(spelling): name for name in _STANDARD for spelling in (name, *_OTHER_SPELLINGS.get(name, ()))
}


def standard_name(name: str) -> str:
    """Give SceneML's own spelling of a type; any other name comes back as it is."""
    return _BY_SPELLING.get(fold(name), name)


@dataclass(frozen=True, slots=True)
class TypeNames:
    """How one project's type names are read. Both tables are keyed by folded names."""

    renamed: Mapping[str, str] = field(default_factory=dict)
    extra_types: Mapping[str, str] = field(default_factory=dict)
    literal: bool = False
    """Whether names stay as they are written, since the scheme is not SceneML."""

    def mapped(self, name: str) -> str:
        """After `--map` alone, which may name a type in any of its spellings."""
        found = self.renamed.get(fold(name))
        return found or (name if self.literal else self.renamed.get(fold(standard_name(name)), name))

    def read(self, name: str) -> str:
        if self.renamed:
            name = self.mapped(name)
        if self.literal or name in _STANDARD:
            return name
        return self.extra_types.get(fold(name)) or standard_name(name)

    def knows_span(self, name: str) -> bool:
        return name in SPAN_TYPES or fold(name) in self.extra_types

    def then(self, later: "TypeNames") -> "TypeNames":
        """Both, one after the other."""
        renamed = {**later.renamed, **{theirs: later.mapped(ours) for theirs, ours in self.renamed.items()}}
        return TypeNames(renamed, {**self.extra_types, **later.extra_types}, self.literal or later.literal)
