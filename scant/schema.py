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
class Vocabulary:
    """How one project's type names are read. Both tables are keyed by folded names."""

    renamed: Mapping[str, str] = field(default_factory=dict)
    extra_types: Mapping[str, str] = field(default_factory=dict)

    def read(self, name: str) -> str:
        if not self.renamed and name in _STANDARD:
            return name
        name = self.renamed.get(fold(name), name)
        return self.extra_types.get(fold(name)) or standard_name(name)

    def knows_span(self, name: str) -> bool:
        return name in SPAN_TYPES or fold(name) in self.extra_types
