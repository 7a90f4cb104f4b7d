"""The step that adds each scene's Location and Time, and the links between scenes."""

from dataclasses import dataclass, replace

from scant.annotation import Span, free_ids
from scant.document import Document
from scant.labels.origins import Origin, digits_of
from scant.models.setting.links import with_links
from scant.models.setting.rule import PATTERNS, REACH
from scant.schema import ENTITY_LAYER


@dataclass(frozen=True)
class FindSetting:
    """It keeps all that is marked, and adds no Location, or no Time, to a document that has one.

    It may join a predicted scene to one that it resumes, so take this step before finding the casts.
    """

    may_join: bool = True
    """False keeps the number of scenes. Scenes that a person marked are never joined."""

    def __call__(self, document: Document) -> Document:
        annotation = with_links(document.annotation, {})
        names = free_ids("T", {span.id for span in annotation.spans})
        spans = []
        for kind, pattern in PATTERNS.items():
            for scene in () if annotation.select(kind) else annotation.scenes:
                first = scene.segments[0]
                found = pattern.search(document.text, first.start, first.end)
                if found and found.start() < first.start + REACH:
                    spans.append(Span(next(names), kind, (found.span(1),)))
        spans.sort(key=lambda span: (span.start, -span.end))
        origin = Origin("setting", digits_of(spans), ENTITY_LAYER).attributes
        credited = (span.with_attributes(**origin) for span in spans)
        return replace(document, annotation=replace(annotation, spans=(*annotation.spans, *credited)))
