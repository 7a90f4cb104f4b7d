import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc, DocBin

import scant

STORY = next(iter(scant.read("sample"))).text


@pytest.fixture(scope="module")
def nlp():
    pipeline = spacy.blank("en")
    pipeline.add_pipe("scant_scenes", config={"granularity": "fine"})
    pipeline.add_pipe("scant_vdl")
    return pipeline


def marks(doc):
    return {
        key: [
            (span.start_char, span.end_char, score)
            for span, score in zip(group, group.attrs["scores"], strict=True)
        ]
        for key, group in doc.spans.items()
    }


@pytest.mark.parametrize("text", [STORY, "\ufeff" + STORY.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_the_spans_cover_what_scant_finds(nlp, text):
    expected = {"scenes": scant.segment(text, granularity="fine"), "vdl": scant.find_vdl(text).spans}
    for key, found in marks(nlp(text)).items():
        assert found
        for (start, end, score), one in zip(found, expected[key], strict=True):
            assert start <= one.start < one.end <= end and score == one.confidence


def test_one_component_gives_every_layer():
    nlp, book = spacy.blank("en"), scant.analyze(STORY)
    nlp.add_pipe("scant_analyze")
    [doc] = DocBin().from_bytes(DocBin(docs=[nlp(STORY)]).to_bytes()).get_docs(nlp.vocab)
    parts, scenes = [one for one in book.passages if one.scene], doc.spans["scenes"]
    assert [span.text for span in scenes] == [one.text for one in parts]
    assert list(map(tuple, scenes.attrs["characters"])) == [one.characters for one in parts]
    assert {*doc.spans["characters"].attrs["names"]} == {*book.characters().name} != set()
    for key, label in {"locations": "Location", "times": "Time", "vdl": "VDL"}.items():
        assert len(doc.spans[key]) == len(book.document.annotation.select(label))


def test_a_span_grows_to_whole_tokens(nlp):
    doc = nlp(Doc(nlp.vocab, words=[STORY], spaces=[False]))
    assert {span.text for span in doc.spans["vdl"]} == {STORY}


def test_pipelines_and_docs_survive_saving(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    docs = list(spacy.load(tmp_path).pipe([STORY, "", " \n"]))
    reread = DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(nlp.vocab)
    assert list(map(marks, reread)) == [marks(nlp(STORY)), *[{"scenes": [], "vdl": []}] * 2]


@pytest.mark.parametrize(
    ("config", "cause"), [({"model": "vdl"}, "not for scenes"), ({"granularity": 0}, "coarse")]
)
def test_a_wrong_setting_fails_when_it_is_added(config, cause):
    with pytest.raises(scant.UsageError, match=cause):
        spacy.blank("en").add_pipe("scant_scenes", config=config)


def test_spacy_finds_the_components_without_loading_the_models():
    program = (
        "import spacy, sys; nlp = spacy.blank('en');"
        "assert not {'scant.models', 'onnxruntime'} & set(sys.modules);"
        "nlp.add_pipe('scant_scenes'); nlp.add_pipe('scant_vdl'); print(*sorted(nlp('It rained.').spans))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "scenes vdl\n"
