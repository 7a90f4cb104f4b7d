"""The name of every model. Listing them imports none."""

from collections.abc import Mapping
from typing import NamedTuple


class CatalogueEntry(NamedTuple):
    location: str
    """`module:Class`, below `scant.models`."""
    summary: str
    settings: Mapping[str, object] = {}


_UNCASED = {"encoder": "google-bert/bert-base-uncased"}
_PAIR = {"context": 2, "epochs": 10, "max_length": 512}

MODELS = {
    "majority": CatalogueEntry(
        "baselines.scenes.trivial:SceneMajority", "The most common class: no sentence is a boundary."
    ),
    "even": CatalogueEntry("baselines.scenes.trivial:Even", "Scenes of one length, the mean in training."),
    "random": CatalogueEntry("baselines.scenes.trivial:Random", "Random cuts, as frequent as in training."),
    "texttiling": CatalogueEntry(
        "baselines.scenes.texttiling:TextTiling", "Hearst's TextTiling: cuts where the words change."
    ),
    "crf": CatalogueEntry("baselines.scenes.crf:PlainCrf", "The thesis' CRF over sentences."),
    "crf-vdl": CatalogueEntry(
        "baselines.scenes.crf:VdlCrf", "The thesis' CRF, with each sentence's VDL class."
    ),
    "bert": CatalogueEntry(
        "baselines.scenes.bert:Bert", "The thesis' cased BERT, on one sentence at a time."
    ),
    "bert-uncased": CatalogueEntry(
        "baselines.scenes.bert:Bert",
        "The same with uncased BERT.",
        {**_UNCASED, "epochs": 5, "max_length": 256},
    ),
    "bert-pair": CatalogueEntry(
        "baselines.scenes.bert:Bert", "The thesis' cased BERT, on a sentence and its context.", _PAIR
    ),
    "bert-pair-uncased": CatalogueEntry(
        "baselines.scenes.bert:Bert", "The same with uncased BERT.", {**_UNCASED, **_PAIR}
    ),
    "ltuhh": CatalogueEntry(
        "baselines.scenes.ltuhh:Ltuhh", "Hatzel and Biemann's BERT over each gap, with character counts."
    ),
    "segmenter": CatalogueEntry(
        "segmenter.model:Segmenter", "The shipped scene segmenter: small, quick and offline."
    ),
    "accurate": CatalogueEntry(
        "segmenter.accurate:AccurateSegmenter", "Its teacher, over a frozen RoBERTa: better, and far slower."
    ),
    "setting": CatalogueEntry(
        "setting.model:SettingModel", "The shipped model of each scene's place, time and link."
    ),
    "vdl": CatalogueEntry(
        "tagger.model:VdlTagger", "The shipped VDL tagger: spans, with no outside resources."
    ),
    "vdl-majority": CatalogueEntry(
        "baselines.vdl.majority:VdlMajority", "The commonest VDL label, everywhere."
    ),
    "vdl-sentence": CatalogueEntry(
        "baselines.vdl.sentence:SentenceClassifier", "The thesis' classifiers of whole sentences."
    ),
    "vdl-token": CatalogueEntry(
        "baselines.vdl.token:TokenClassifier", "The thesis' CRF and other classifiers of tokens."
    ),
}
