"""The name of every model. Listing them imports none."""

from collections.abc import Mapping
from typing import NamedTuple


class Listed(NamedTuple):
    home: str
    """`module:Class`, below `scant.models`."""
    summary: str
    settings: Mapping[str, object] = {}


MODELS = {
    "majority": Listed("scenes.trivial:Majority", "The most common class: no sentence is a boundary."),
    "even": Listed("scenes.trivial:Even", "Scenes of one length, the mean in training."),
    "random": Listed("scenes.trivial:Random", "Random cuts, as frequent as in training."),
    "texttiling": Listed("scenes.texttiling:TextTiling", "Hearst's TextTiling: cuts where the words change."),
    "crf": Listed("scenes.crf:Crf", "The thesis' CRF over sentences."),
    "crf-vdl": Listed("scenes.crf:VdlCrf", "The thesis' CRF, with each sentence's VDL class."),
    "vdl": Listed("vdl.tagger:Tagger", "The shipped VDL tagger: spans, with no outside resources."),
    "vdl-sentence": Listed("vdl.sentence:SentenceClassifier", "The thesis' classifiers of whole sentences."),
    "vdl-token": Listed("vdl.token:TokenClassifier", "The thesis' CRF and other classifiers of tokens."),
}
