"""The files that teach brat SceneML: its types, their colours and their keys."""

from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from scant import schema
from scant.schema import ENTITY_TYPES, PROGRESSION_TYPES, SDS, SEGMENT_TYPES, SPAN_TYPES, VISUAL_TYPES
from scant.util.output import replacing

_LINK_TYPES = (*PROGRESSION_TYPES, schema.SAME_SCENE)
"""A bare Enter saves the first, so that must be `sequence`: `same_scene` would merge two scenes unnoticed."""

_SUPERSEDED = {
    "annotation.conf": "2c87aafa17a3c690c466190ecd2846e8ad033a285b2d07f99ac01fbe6ce571c6",
    "kb_shortcuts.conf": "cab8db857dbf588e908c8985162a897a8c6e39c3575a5afc36347b6e3491591c",
    "visual.conf": "ec18cf4625c8d592d027c000c0803366868ec271489ed1cb76a3d713f04f4676",
}
"""The SHA-256 of the files of scant 0.2, which listed `same_scene` first, and had link keys but no grades."""

_GLYPHS = {schema.END_GRADE: "glyph:{}, position:right", schema.GRADE: "glyph:{}, position:left"}
"""brat empties each box that the cursor enters, so the one that is mostly wanted comes last, by the notes."""


class _Look(NamedTuple):
    labels: str
    """brat shows the first in its dialog, and in the text the first that fits."""
    drawing: str
    key: str = ""
    """Only for spans. brat's client shows the key of a link, and fails when it is pressed."""


# Okabe and Ito's colours, which colour-blind readers can tell apart. Links differ in their dashes too.
_LOOKS = {
    schema.SDS: _Look("SDS", "bgColor:#a6d8f4", "S"),
    schema.ST: _Look("ST", "bgColor:#f0e442", "T"),
    schema.CHARACTER: _Look("Character | Char", "bgColor:#e69f00", "C"),
    schema.TIME: _Look("Time", "bgColor:#cc79a7", "M"),
    schema.LOCATION: _Look("Location | Loc", "bgColor:#4dbb9d", "L"),
    schema.VDL: _Look("VDL", "bgColor:#eaaf80", "V"),
    schema.IVDL: _Look("IVDL", "bgColor:#d0d0d0", "I"),
    schema.SAME_SCENE: _Look("same scene | same", "color:#0072b2, dashArray:3-3, arrowHead:none"),
    schema.SEQUENCE: _Look("sequence | seq", "color:black"),
    schema.ANALEPSIS: _Look("analepsis | ana", "color:#d55e00, dashArray:9-3"),
    schema.PROLEPSIS: _Look("prolepsis | pro", "color:#009e73, dashArray:9-3-3-3"),
    schema.CONCURRENT: _Look("concurrent | conc", "color:#cc79a7, dashArray:1-3"),
}


def brat_configuration() -> dict[str, str]:
    """Each file's content by its name. They apply to the folder that holds them, and to those below it."""
    # same_scene is no <REL-TYPE>:symmetric-transitive, since deleting one arc of such a set can lose a scene.
    links = [f"{name}\tArg1:{SDS}, Arg2:{SDS}" for name in _LINK_TYPES]
    overlaps = [
        _overlap(ENTITY_TYPES, (*SEGMENT_TYPES, *ENTITY_TYPES), "contain|equal"),
        _overlap(VISUAL_TYPES, SPAN_TYPES, "<ANY>"),
        _overlap(SPAN_TYPES, VISUAL_TYPES, "<ANY>"),
    ]
    defaults = ["SPAN_DEFAULT\tfgColor:black, borderColor:darken", "ARC_DEFAULT\tarrowHead:triangle-5"]
    grades = "|".join(map(str, schema.GRADES))
    attributes = [f"{name}\tArg:{'|'.join(SEGMENT_TYPES)}, Value:{grades}" for name in _GLYPHS]
    attributes += [f"{schema.EXTENT}\tArg:{schema.VDL}, Value:{schema.WHOLE_SENTENCE}"]
    attributes += [f"{schema.PARTLY}\tArg:{schema.VDL}"]
    glyphs = [f"{name}\t{drawing.format(grades)}" for name, drawing in _GLYPHS.items()]
    return {
        "annotation.conf": _sections(
            entities=[*SPAN_TYPES], relations=links + overlaps, events=[], attributes=attributes
        ),
        "visual.conf": _sections(
            labels=[f"{name} | {look.labels}" for name, look in _LOOKS.items()],
            drawing=defaults + [f"{name}\t{look.drawing}" for name, look in _LOOKS.items()] + glyphs,
        ),
        "tools.conf": _sections(
            options=[
                "Validation\tvalidate:all",
                "Tokens\ttokenizer:whitespace",
                "Sentences\tsplitter:newline",
            ]
        ),
        "kb_shortcuts.conf": "".join(f"{look.key}\t{name}\n" for name, look in _LOOKS.items() if look.key),
    }


def renew_configuration(folder: Path) -> bool:
    """Replace the files that are still as an older scant wrote them, and say whether there were any."""
    outdated = [name for name, digest in _SUPERSEDED.items() if _digest(folder / name) == digest]
    for name in outdated:
        with replacing(folder / name) as stream:
            stream.write(brat_configuration()[name].encode())
    return bool(outdated)


def _digest(path: Path) -> str | None:
    """Whatever line endings git has given the file."""
    return sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest() if path.is_file() else None


def _overlap(inner: tuple[str, ...], outer: tuple[str, ...], how: str) -> str:
    return f"<OVERLAP>\tArg1:{'|'.join(inner)}, Arg2:{'|'.join(outer)}, <OVL-TYPE>:{how}"


def _sections(**sections: list[str]) -> str:
    return "\n".join("\n".join([f"[{name}]", *lines, ""]) for name, lines in sections.items())
