"""The name of every model. Listing them imports none."""

from collections.abc import Mapping
from typing import NamedTuple


class Listed(NamedTuple):
    home: str
    """`module:Class`, below `scant.models`."""
    summary: str
    settings: Mapping[str, object] = {}


_UNCASED = {"encoder": "google-bert/bert-base-uncased"}
_PAIR = {"context": 2, "epochs": 10, "max_length": 512}

MODELS = {
    "majority": Listed("scenes.trivial:Majority", "The most common class: no sentence is a boundary."),
    "even": Listed("scenes.trivial:Even", "Scenes of one length, the mean in training."),
    "random": Listed("scenes.trivial:Random", "Random cuts, as frequent as in training."),
    "texttiling": Listed("scenes.texttiling:TextTiling", "Hearst's TextTiling: cuts where the words change."),
    "crf": Listed("scenes.crf:PlainCrf", "The thesis' CRF over sentences."),
    "crf-vdl": Listed("scenes.crf:VdlCrf", "The thesis' CRF, with each sentence's VDL class."),
    "bert": Listed("scenes.bert:Bert", "The thesis' cased BERT, on one sentence at a time."),
    "bert-uncased": Listed(
        "scenes.bert:Bert", "The same with uncased BERT.", {**_UNCASED, "epochs": 5, "max_length": 256}
    ),
    "bert-pair": Listed("scenes.bert:Bert", "The thesis' cased BERT, on a sentence and its context.", _PAIR),
    "bert-pair-uncased": Listed("scenes.bert:Bert", "The same with uncased BERT.", {**_UNCASED, **_PAIR}),
    "ltuhh": Listed("scenes.ltuhh:Ltuhh", "Hatzel and Biemann's BERT over each gap, with character counts."),
    "segmenter": Listed(
        "scenes.segmenter:Segmenter", "The shipped scene segmenter: small, quick and offline."
    ),
    "vdl": Listed("vdl.tagger:Tagger", "The shipped VDL tagger: spans, with no outside resources."),
    "vdl-majority": Listed("vdl.majority:Majority", "The commonest VDL label, everywhere."),
    "vdl-sentence": Listed("vdl.sentence:SentenceClassifier", "The thesis' classifiers of whole sentences."),
    "vdl-token": Listed("vdl.token:TokenClassifier", "The thesis' CRF and other classifiers of tokens."),
}
