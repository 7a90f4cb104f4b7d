"""What the segmenter's networks predict of each sentence, and what an annotation says they should."""

from bisect import bisect_right

import numpy as np

from scant import schema
from scant.labels.grades import grades_by_sentence
from scant.models.base import Example
from scant.models.prose import Gap, Prose
from scant.models.wordpieces import Floats

OUTPUTS = OPENS, IN_SCENE, CHARACTER, TIME, LOCATION, PARAGRAPH, GRADE_2, GRADE_3, TRANSITION = range(9)
"""`GRADE_2` is for a cut of that grade or a higher one. Entities and paragraphs only help the training."""

_ENTITIES = {CHARACTER: schema.CHARACTER, TIME: schema.TIME, LOCATION: schema.LOCATION}


def targets_of(example: Example[Prose]) -> Floats:
    """The `OUTPUTS` wanted for each sentence of prose: NaN where it is held out, or nobody has said."""
    labels, annotation, prose = example.labels, example.document.annotation, example.features
    targets = np.zeros((len(labels.sentences), len(OUTPUTS)), np.float32)
    openings = [*labels.openings(), *prose.numbers[prose.gaps >= Gap.BREAK]]
    targets[openings, OPENS] = 1
    grades = grades_by_sentence(annotation, labels)
    targets[openings if grades else slice(None), GRADE_2 : GRADE_3 + 1] = np.nan
    for number, grade in grades.items():
        targets[number, [GRADE_2, GRADE_3]] = grade >= 2, grade == 3
    types = np.array([labels.segments[owner].type for owner in labels.owners])
    targets[:, IN_SCENE], targets[:, TRANSITION] = types == schema.SDS, types == schema.ST
    ends = [end for _, end in labels.sentences[:-1]]
    for output, kind in _ENTITIES.items():
        targets[[bisect_right(ends, span.start) for span in annotation.select(kind)], output] = 1
    if schema.ENTITY_LAYER not in annotation.layers:
        targets[:, list(_ENTITIES)] = np.nan
    targets[np.setdiff1d(np.arange(len(targets)), example.chosen)] = np.nan
    targets = targets[prose.numbers]
    targets[:, PARAGRAPH] = np.where(prose.gaps == Gap.UNKNOWN, np.nan, prose.gaps > Gap.SENTENCE)
    # Only the heading makes this cut, and training sometimes hides the heading.
    targets[(prose.gaps >= Gap.BREAK) & (targets[:, GRADE_2] == 0), OPENS] = np.nan
    return targets
