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
    "majority": Listed(
        "baselines.scenes.trivial:Majority", "The most common class: no sentence is a boundary."
    ),
    "even": Listed("baselines.scenes.trivial:Even", "Scenes of one length, the mean in training."),
    "random": Listed("baselines.scenes.trivial:Random", "Random cuts, as frequent as in training."),
    "texttiling": Listed(
        "baselines.scenes.texttiling:TextTiling", "Hearst's TextTiling: cuts where the words change."
    ),
    "crf": Listed("baselines.scenes.crf:PlainCrf", "The thesis' CRF over sentences."),
    "crf-vdl": Listed("baselines.scenes.crf:VdlCrf", "The thesis' CRF, with each sentence's VDL class."),
    "bert": Listed("baselines.scenes.bert:Bert", "The thesis' cased BERT, on one sentence at a time."),
    "bert-uncased": Listed(
        "baselines.scenes.bert:Bert",
        "The same with uncased BERT.",
        {**_UNCASED, "epochs": 5, "max_length": 256},
    ),
    "bert-pair": Listed(
        "baselines.scenes.bert:Bert", "The thesis' cased BERT, on a sentence and its context.", _PAIR
    ),
    "bert-pair-uncased": Listed(
        "baselines.scenes.bert:Bert", "The same with uncased BERT.", {**_UNCASED, **_PAIR}
    ),
    "ltuhh": Listed(
        "baselines.scenes.ltuhh:Ltuhh", "Hatzel and Biemann's BERT over each gap, with character counts."
    ),
    "segmenter": Listed(
        "segmenter.model:Segmenter", "The shipped scene segmenter: small, quick and offline."
    ),
    "vdl": Listed("tagger.model:Tagger", "The shipped VDL tagger: spans, with no outside resources."),
    "vdl-majority": Listed("baselines.vdl.majority:Majority", "The commonest VDL label, everywhere."),
    "vdl-sentence": Listed(
        "baselines.vdl.sentence:SentenceClassifier", "The thesis' classifiers of whole sentences."
    ),
    "vdl-token": Listed(
        "baselines.vdl.token:TokenClassifier", "The thesis' CRF and other classifiers of tokens."
    ),
}
