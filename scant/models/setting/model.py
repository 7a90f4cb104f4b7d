"""The model of places, times and links that scant ships. Training needs torch; the rest only ONNX Runtime."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypedDict

import numpy as np

from scant.annotation import Annotation
from scant.document import Document
from scant.errors import ScantError
from scant.labels.origins import Origin, digits_of
from scant.models.base import Example, Model
from scant.models.prose import Gap, Prose
from scant.models.resources import require_bert
from scant.models.setting.cues import cues_of
from scant.models.setting.excerpts import LAST_PIECE, SegmentRows, TokenRows
from scant.models.setting.marks import Thresholds, linked, mentions
from scant.models.setting.options import SettingOptions
from scant.models.setting.outputs import ENTRANCES, KINDS, Reading
from scant.models.setting.targets import labelled_texts
from scant.models.setting.thresholds import DevSegment, choose_thresholds
from scant.models.stream import GAP
from scant.models.weights import Proportion, read_json, require_labels
from scant.models.wordpieces import TEST_SENTENCE, OnnxNetwork, session_of
from scant.schema import ENTITY_LAYER, PROGRESSION_TYPES, SDS
from scant.text.layout import Layout
from scant.util.output import write_new

_DETAILS, _ENTRANCES = "setting.json", "entrances.onnx"


class _SavedDetails(TypedDict):
    thresholds: dict[str, Proportion]


class SettingModel(Model[SettingOptions, Prose]):
    task = "setting"
    settings_type = SettingOptions

    network: OnnxNetwork
    thresholds: Thresholds

    def featurize(self, layout: Layout) -> Prose:
        return Prose.of(layout)

    def fit(self, examples: Sequence[Example[Prose]], dev: Sequence[Example[Prose]] = ()) -> None:
        if not any(example.document.annotation.select(*KINDS) for example in examples):
            raise ScantError("the training texts have no Location or Time; mark some")
        require_bert(f"training {self.name}", "onnx")
        from scant.models.encoders import load_encoder, vocabulary_of
        from scant.models.setting.entrances import train_entrances
        from scant.models.setting.training import Distillation

        tokenizer, encoder = load_encoder(self.settings.encoder)
        vocabulary = vocabulary_of(tokenizer)
        if not (texts := list(labelled_texts(examples, vocabulary))):
            raise ScantError("the training texts have no SDS in their prose; mark their scenes")
        with TemporaryDirectory() as scratch:
            training = Distillation(
                texts, self.settings, self.seed, Path(self.settings.checkpoints or scratch)
            )
            pretrained = encoder.get_input_embeddings().weight.detach()
            graph = training.student(training.teacher(), pretrained, tokenizer.mask_token_id)
        self.settings = replace(self.settings, checkpoints="")  # it is no part of the model
        self.network = OnnxNetwork(graph, vocabulary)
        self._use_entrances(train_entrances(texts, self.seed))
        segments = [
            DevSegment(reading, target, text.story)
            for text in labelled_texts(dev, vocabulary)
            for target, reading in zip(
                text.all_targets,
                self._read(text.story, [one.segment for one in text.all_targets]),
                strict=True,
            )
        ]
        self.thresholds = choose_thresholds(segments)
        self.tuned = dict(self.thresholds) if dev else {}

    def _use_entrances(self, graph: bytes) -> None:
        self._entrance_graph, self._entrances = graph, session_of(graph)

    def _read(self, story: TokenRows, segments: Sequence[SegmentRows]) -> list[Reading]:
        if not segments:
            return []
        entrances = np.exp(self._entrances.run(None, {"cues": cues_of(story, segments)})[0])
        return [
            Reading.of(story, segment, self.network.run(excerpt=story.excerpt(segment)[0]), entrance)
            for segment, entrance in zip(segments, entrances, strict=True)
        ]

    def marked(self, document: Document, may_join: bool = False, named: bool = False) -> Document:
        """The document with what it lacks of Locations, Times and links.

        Args:
            document: A text with its scenes.
            may_join: Also join an SDS to a scene that it resumes.
            named: Start a message with the document's id.
        """
        if not (segments := document.annotation.select(SDS)):
            return document
        prose, readings, joinable = self.featurize(self.readable(document, named)), {}, set()
        if len(prose.numbers):
            story = TokenRows.of(prose, self.network.vocabulary)
            extents = [(one.start, one.end) for one in segments]
            rows = {segments[index].id: segment for index, segment in story.segments(extents)}
            readings = dict(zip(rows, self._read(story, list(rows.values())), strict=True))
            for name, segment in rows.items():
                # No scene runs across a heading or a scene-break mark.
                gaps = story.stream[segment.before[1] : segment.own[0] + 1, GAP]
                if may_join and gaps.max() < Gap.BREAK:
                    joinable.add(name)
        annotation = linked(document.annotation, readings, self.thresholds, joinable)
        found = mentions(document.text, annotation, readings, self.thresholds)
        origin = Origin(self.name, digits_of(found), ENTITY_LAYER, self.has_seen(document.layout)).attributes
        spans = (*annotation.spans, *(span.with_attributes(**origin) for span in found))
        return replace(document, annotation=replace(annotation, spans=spans))

    def _predicted(self, document: Document) -> Document:
        """Its Locations, Times and progression links are replaced. Its scenes and Characters stay."""
        spans = [span for span in document.spans if span.type not in KINDS]
        dropped = {span.id for span in document.spans if span.type in KINDS}
        arcs = (one for one in document.annotation.relations if dropped.isdisjoint((one.source, one.target)))
        kept = tuple(arc for arc in arcs if arc.type not in PROGRESSION_TYPES)
        bare = replace(document.annotation, spans=tuple(spans), relations=kept)
        return self.marked(replace(document, annotation=bare), named=True)

    def annotate(self, layout: Layout, features: Prose) -> Annotation:
        raise ScantError(f"{self.name} needs a text's scenes; give `predict` a document that has them")

    def save_weights(self, folder: Path) -> None:
        self.network.save(folder, _DETAILS, thresholds=self.thresholds)
        write_new(folder, _ENTRANCES, self._entrance_graph)

    def load_weights(self, folder: Path) -> None:
        self.network = OnnxNetwork.load(folder, _DETAILS)
        self._use_entrances((folder / _ENTRANCES).read_bytes())
        self.thresholds = read_json(folder / _DETAILS, _SavedDetails)["thresholds"]
        require_labels(self.thresholds, (*KINDS, *ENTRANCES))
        story = TokenRows.of(Prose.of(Layout(TEST_SENTENCE)), self.network.vocabulary)
        segment = SegmentRows((1, len(story.stream)), (0, 1), 0)
        self._read(story, [segment])
        excerpt, _ = story.excerpt(segment)
        excerpt[0, LAST_PIECE] = self.network.vocabulary.last_piece()
        self.network.run(excerpt=excerpt).reshape(len(excerpt), 2 * len(KINDS))
