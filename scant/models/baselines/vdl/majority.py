"""The baseline that gives every sentence, or every token, the commonest label."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from scant.annotation import Annotation
from scant.labels.sentences import NOT_VDL, WHOLLY_VDL
from scant.models.base import Example, Model
from scant.models.vdl_labels import CLASSES, INSIDE, annotation_of_classes, sentence_classes, token_tags
from scant.models.weights import read_json, require_labels
from scant.text.layout import Layout
from scant.util.checks import require_choice

WEIGHTS = "class.json"


@dataclass(frozen=True)
class VdlMajoritySettings:
    unit: str = "token"

    def __post_init__(self) -> None:
        require_choice("unit", self.unit, ("token", "sentence"))


class VdlMajority(Model[VdlMajoritySettings, None]):
    task = "vdl"
    settings_type = VdlMajoritySettings
    _class = NOT_VDL

    @property
    def finds_spans(self) -> bool:
        return self.settings.unit == "token"

    def featurize(self, layout: Layout) -> None:
        return None

    def fit(self, examples: Sequence[Example[None]], dev: Sequence[Example[None]] = ()) -> None:
        votes: Counter[int] = Counter()
        for example in examples:
            if self.finds_spans:
                tags = example.picked(token_tags(example))
                votes.update(WHOLLY_VDL if tag == INSIDE else NOT_VDL for some in tags for tag in some)
            else:
                votes.update(example.picked(sentence_classes(example)))
        self._class = max(sorted(votes), key=votes.__getitem__)

    def annotate(self, layout: Layout, features: None) -> Annotation:
        return annotation_of_classes(layout.text, layout.sentences, [self._class] * len(layout.sentences))

    def save_weights(self, folder: Path) -> None:
        (folder / WEIGHTS).write_text(json.dumps(self._class))

    def load_weights(self, folder: Path) -> None:
        self._class = read_json(folder / WEIGHTS, int)
        require_labels([self._class], (NOT_VDL, WHOLLY_VDL) if self.finds_spans else CLASSES)
