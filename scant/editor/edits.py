"""What the page may ask for, as JSON, and what each request does to an annotation."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from scant.annotation import Annotation
from scant.editor import cuts, marks
from scant.editor.passages import EditedText, EditError
from scant.editor.suggestions import suggested
from scant.schema import LAYERS, LINK_LAYER

Offset = Annotated[int, Meta(ge=0)]


class _Edit(Struct, frozen=True, tag=True, tag_field="action", forbid_unknown_fields=True):
    pass


class ToggleCut(_Edit, frozen=True):
    at: Offset


class MoveCut(_Edit, frozen=True):
    to: Offset
    at: Offset | None = None


class SetType(_Edit, frozen=True):
    type: Literal["SDS", "ST", "non-scene"]
    at: Offset
    to: Offset | None = None


class Resume(_Edit, frozen=True):
    at: Offset
    earlier: Offset | None


class ToggleLink(_Edit, frozen=True):
    at: Offset
    type: Literal["sequence", "analepsis", "prolepsis", "concurrent"]


class SetGrade(_Edit, frozen=True):
    at: Offset
    grade: Literal[1, 2, 3] | None


class AcceptCut(_Edit, frozen=True):
    at: Offset


class AddMark(_Edit, frozen=True):
    type: Literal["Character", "Time", "Location", "VDL", "IVDL"]
    at: Offset
    to: Offset
    apart: bool = False


class RemoveMarks(_Edit, frozen=True):
    ids: frozenset[str]


class SetName(_Edit, frozen=True):
    id: str
    name: Annotated[str, Meta(max_length=200)]


class Suggest(_Edit, frozen=True):
    layer: Literal["segments", "entities", "vdl"]
    replace: bool = False
    """Whether the person has agreed to lose what that layer holds."""


class Finish(_Edit, frozen=True):
    layers: frozenset[Literal["segments", "links", "entities", "vdl"]]


class Settle(_Edit, frozen=True):
    at: Offset
    wording: str
    annotator: str | None


class Undo(_Edit, frozen=True):
    pass


class Redo(_Edit, frozen=True):
    pass


AnnotationEdit = (
    (ToggleCut | MoveCut | SetType | Resume | ToggleLink | SetGrade | AcceptCut)
    | (AddMark | RemoveMarks | SetName)
    | (Suggest | Finish)
)
Edit = AnnotationEdit | Settle | Undo | Redo


def edited(text: EditedText, annotation: Annotation, edit: AnnotationEdit) -> Annotation:
    if any((getattr(edit, name, None) or 0) > len(text.text) for name in ("at", "to", "earlier")):
        raise EditError("That place lies beyond the end of the text.")
    match edit:
        case ToggleCut(at):
            return cuts.toggle_cut(text, annotation, at)
        case MoveCut(to, at):
            return cuts.move_cut(text, annotation, to, at)
        case SetType(kind, at, to):
            return cuts.set_type(text, annotation, kind, at, to)
        case Resume(at, earlier):
            return cuts.resume(text, annotation, at, earlier)
        case ToggleLink(at, link):
            return cuts.toggle_link(text, annotation, at, link)
        case SetGrade(at, grade):
            return cuts.set_grade(text, annotation, at, grade)
        case AcceptCut(at):
            return cuts.accept_cut(text, annotation, at)
        case AddMark(mark, at, to, apart):
            return marks.add_mark(text, annotation, mark, at, to, apart)
        case RemoveMarks(ids):
            return marks.remove_marks(annotation, ids)
        case SetName(name, words):
            return marks.set_name(annotation, name, words)
        case Suggest(layer, replace):
            if not replace and annotation.select(*LAYERS[layer]):
                raise EditError("That would replace what is marked already.")
            return suggested(text, annotation, layer)
        case Finish(layers):
            if not layers and annotation.finished is None:
                return annotation
            return (cuts.linked(text, annotation) if LINK_LAYER in layers else annotation).with_finished(
                layers
            )
