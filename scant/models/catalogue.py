"""The name of every model. Listing them imports none."""

from collections.abc import Mapping
from typing import NamedTuple


class Listed(NamedTuple):
    home: str
    """`module:Class`, below `scant.models`."""
    summary: str
    settings: Mapping[str, object] = {}


MODELS = {
    "vdl": Listed("vdl.tagger:Tagger", "The shipped VDL tagger: spans, with no outside resources."),
    "vdl-sentence": Listed("vdl.sentence:SentenceClassifier", "The thesis' classifiers of whole sentences."),
    "vdl-token": Listed("vdl.token:TokenClassifier", "The thesis' CRF and other classifiers of tokens."),
}
