"""The files that teach brat SceneML: its types, their colours and their keys."""

from typing import NamedTuple

from scant import schema
from scant.schema import ENTITY_TYPES, RELATION_TYPES, SDS, SEGMENT_TYPES, SPAN_TYPES, VISUAL_TYPES


class _Look(NamedTuple):
    key: str
    labels: str
    """brat shows the first in its dialog, and in the text the first that fits."""
    drawing: str


# Okabe and Ito's colours, which colour-blind readers can tell apart. Links differ in their dashes too.
_LOOKS = {
    schema.SDS: _Look("S", "SDS", "bgColor:#a6d8f4"),
    schema.ST: _Look("T", "ST", "bgColor:#f0e442"),
    schema.CHARACTER: _Look("C", "Character | Char", "bgColor:#e69f00"),
    schema.TIME: _Look("M", "Time", "bgColor:#cc79a7"),
    schema.LOCATION: _Look("L", "Location | Loc", "bgColor:#4dbb9d"),
    schema.VDL: _Look("V", "VDL", "bgColor:#eaaf80"),
    schema.IVDL: _Look("I", "IVDL", "bgColor:#d0d0d0"),
    schema.SAME_SCENE: _Look("E", "same scene | same", "color:#0072b2, dashArray:3-3, arrowHead:none"),
    schema.SEQUENCE: _Look("Q", "sequence | seq", "color:black"),
    schema.ANALEPSIS: _Look("A", "analepsis | ana", "color:#d55e00, dashArray:9-3"),
    schema.PROLEPSIS: _Look("P", "prolepsis | pro", "color:#009e73, dashArray:9-3-3-3"),
    schema.CONCURRENT: _Look("N", "concurrent | conc", "color:#cc79a7, dashArray:1-3"),
}


def brat_configuration() -> dict[str, str]:
    """Each file's content by its name. They apply to the folder that holds them, and to those below it."""
    looks = {name: _LOOKS[name] for name in (*SPAN_TYPES, *RELATION_TYPES)}
    # same_scene is no <REL-TYPE>:symmetric-transitive, since deleting one arc of such a set can lose a scene.
    links = [f"{name}\tArg1:{SDS}, Arg2:{SDS}" for name in RELATION_TYPES]
    overlaps = [
        _overlap(ENTITY_TYPES, (*SEGMENT_TYPES, *ENTITY_TYPES), "contain|equal"),
        _overlap(VISUAL_TYPES, SPAN_TYPES, "<ANY>"),
        _overlap(SPAN_TYPES, VISUAL_TYPES, "<ANY>"),
    ]
    defaults = ["SPAN_DEFAULT\tfgColor:black, borderColor:darken", "ARC_DEFAULT\tarrowHead:triangle-5"]
    return {
        "annotation.conf": _sections(
            entities=[*SPAN_TYPES], relations=links + overlaps, events=[], attributes=[]
        ),
        "visual.conf": _sections(
            labels=[f"{name} | {look.labels}" for name, look in looks.items()],
            drawing=defaults + [f"{name}\t{look.drawing}" for name, look in looks.items()],
        ),
        "tools.conf": _sections(
            options=[
                "Validation\tvalidate:all",
                "Tokens\ttokenizer:whitespace",
                "Sentences\tsplitter:newline",
            ]
        ),
        "kb_shortcuts.conf": "".join(f"{look.key}\t{name}\n" for name, look in looks.items()),
    }


def _overlap(inner: tuple[str, ...], outer: tuple[str, ...], how: str) -> str:
    return f"<OVERLAP>\tArg1:{'|'.join(inner)}, Arg2:{'|'.join(outer)}, <OVL-TYPE>:{how}"


def _sections(**sections: list[str]) -> str:
    return "\n".join("\n".join([f"[{name}]", *lines, ""]) for name, lines in sections.items())
