"""Each scene's Location and Time, the links between scenes, and training another such model."""

import subprocess
import sys
from copy import copy
from itertools import pairwise

import pytest
from encoders import write_tiny_encoder
from hypothesis import given, settings
from hypothesis import strategies as st

import scant
from scant import Annotation, Document, Relation, Span
from scant.models.storage import SHIPPED

KITCHEN = (
    "The next morning Orla went down to the kitchen, where her aunt was cutting bread.\n\n"
    '"Has Piet gone to London?" she asked.\n\n"He left on Tuesday," said her aunt.'
)
GARDEN = 'That evening they sat in the garden. "It is getting cold," said Orla, and her aunt nodded.'
TALK = '"I do not believe you," he said.\n\n"You never do," she answered. "You said so in Paris last year."'
FOUND = [
    ("Time", "The next morning"),
    ("Location", "kitchen"),
    ("Time", "That evening"),
    ("Location", "garden"),
]


@pytest.fixture(scope="module")
def model():
    return scant.load_model("setting")


def with_scenes(*scenes, arcs=(), between="\n\n"):
    """The scenes are marked, so that nothing here depends on the segmenter."""
    text, spans = "", []
    for number, scene in enumerate(scenes, 1):
        spans.append(Span(f"T{number}", "SDS", ((len(text), len(text) + len(scene)),)))
        text += scene + between
    relations = [Relation(f"R{number}", *arc) for number, arc in enumerate(arcs, 1)]
    return Document("story", text, Annotation.of(spans, relations))


def quotes(document):
    return [(one.type, one.quote(document.text)) for one in document.annotation.select("Location", "Time")]


def arcs_of(document):
    return {(arc.type, arc.source, arc.target) for arc in document.annotation.relations}


def always(model, *kinds):
    """A model that marks these links wherever it may."""
    eager = copy(model)
    eager.thresholds = {"Location": 0.0, "Time": 0.0, **dict.fromkeys(kinds, 0.0)}
    return eager


def test_a_scene_gets_its_own_place_and_time_or_none():
    rows = scant.analyze(with_scenes(KITCHEN, GARDEN, TALK)).scene_rows
    assert [(row.location, row.time, row.link) for row in rows] == [
        ("kitchen", "The next morning", None),
        ("garden", "That evening", "sequence"),
        (None, None, "sequence"),
    ]


@pytest.mark.parametrize(
    "changed",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace(" down ", "\ndown "),
        "\ufeff{}".format,
    ],
    ids=["crlf", "wrapped", "bom"],
)
def test_the_form_of_a_text_changes_nothing(model, changed):
    assert quotes(model.marked(with_scenes(changed(KITCHEN), GARDEN))) == FOUND


@pytest.mark.parametrize("name", ["“Blue Boar”", '"Blue Boar"'])
def test_a_place_keeps_the_mark_that_closes_its_name(model, name):
    scene = f"Orla sat in the garden of the {name} and waited for her aunt."
    assert quotes(model.marked(with_scenes(scene))) == [("Location", f"garden of the {name}")]


def test_a_tale_of_the_past_is_a_flashback(model):
    asked = KITCHEN + '\n\n"Tell me how you met him," said Orla.\n\n"I will tell you," said her aunt.'
    tale = (
        '"It was forty years ago, when I was a girl. I had gone down to the quay one morning with my father, '
        "and we stood there while the boats came in. I remember that a young man jumped ashore and asked me "
        'my name. I told him, and he laughed.\n\n"Then he took my basket and walked beside me up the hill. '
        "My father was angry, and sent me into the house. I ran to the window, and I saw that he had stopped "
        'at our gate. He waited there until it was dark, and I never forgot it."'
    )
    assert arcs_of(model.marked(with_scenes(asked, tale))) == {("analepsis", "T1", "T2")}


def test_a_resumed_scene_has_one_place_and_what_interrupts_it_is_a_flashback(model):
    found = model.marked(with_scenes(KITCHEN, TALK, GARDEN, arcs=[("same_scene", "T1", "T3")]))
    assert quotes(found) == FOUND[:2]
    assert arcs_of(found) == {("same_scene", "T1", "T3"), ("analepsis", "T1", "T2"), ("sequence", "T2", "T1")}


def test_the_cut_back_from_a_concurrent_scene_is_concurrent(model):
    document = with_scenes(KITCHEN, GARDEN, TALK, arcs=[("same_scene", "T1", "T3")])
    links = arcs_of(always(model, "concurrent").marked(document)) - arcs_of(document)
    assert links == {("concurrent", "T1", "T2"), ("concurrent", "T2", "T1")}


def test_scenes_are_joined_only_if_asked_and_never_across_a_break(model):
    eager, document = always(model, "same_scene"), with_scenes(KITCHEN, GARDEN)
    assert len(eager.marked(document).scenes) == 2
    assert len(eager.marked(document, may_join=True).scenes) == 1
    assert len(eager.marked(with_scenes(KITCHEN, GARDEN, between="\n\n* * *\n\n"), may_join=True).scenes) == 2


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from([*KITCHEN.split(), "\n\n", "\n\nCHAPTER II\n\n", *"\ufeff\u200b\x07🐟_"]), min_size=1
    ),
    st.sets(st.floats(0, 1), max_size=6),
    st.sets(st.sampled_from(["analepsis", "concurrent", "same_scene", "return"])),
)
def test_any_text_and_any_cuts_give_a_valid_annotation(model, words, cuts, kinds):
    text = " ".join(words)
    edges = sorted({round(cut * len(text)) for cut in (0, *cuts, 1)})
    document = with_scenes(
        *filter(str.strip, (text[start:end] for start, end in pairwise(edges))), between=""
    )
    found = always(model, *kinds).marked(document, may_join=True)
    assert scant.validate([found]).errors == scant.validate([document]).errors
    inside = [one for scene in found.scenes for one in (*scene.locations, *scene.times)]
    assert len(inside) == len(quotes(found))
    assert all(len(scene.locations) <= 1 and len(scene.times) <= 1 for scene in found.scenes)


def test_predict_replaces_places_and_times_and_keeps_the_rest(model):
    story = scant.read("sample")["cause-code-nine"]
    (found,) = model.predict(story)
    kept = "SDS", "Character", "VDL"
    assert found.annotation.select(*kept) == story.annotation.select(*kept)
    assert quotes(found) != quotes(story) and len(set(quotes(found)) & set(quotes(story))) >= 2


def test_the_shipped_model_is_small_and_needs_no_heavy_library():
    assert sum(path.stat().st_size for path in (SHIPPED / "setting").iterdir()) < 4_500_000
    program = (
        "import sys, scant; scant.load_model('setting').predict('sample:dev'); "
        "assert not {'torch', 'transformers', 'onnx', 'spacy', 'pandas'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_the_shipped_model_learnt_from_train_and_was_tuned_on_dev(model):
    documents = scant.load_corpus("classics", version="2.0.0").release.manifest.documents
    for split, checksums in {"train": model.provenance.texts, "dev": model.provenance.dev_texts}.items():
        assert set(checksums) <= {one.text_sha256 for one in documents if one.split == split}


def test_a_trained_model_learns_its_labels(tmp_path):
    encoder = write_tiny_encoder(tmp_path / "encoder", (KITCHEN + " " + GARDEN).split())
    story = with_scenes(KITCHEN, GARDEN, arcs=[("sequence", "T1", "T2")])
    wanted = [("Location", "bread"), ("Time", "cold")]  # what the shipped model would never say
    starts = [story.text.index(words) for _, words in wanted]
    spans = [
        Span(f"T{at}", kind, ((at, at + len(words)),))
        for at, (kind, words) in zip(starts, wanted, strict=True)
    ]
    labelled = story.with_annotation(Annotation.of([*story.spans, *spans], story.annotation.relations))
    options = {"encoder": encoder, "teacher": encoder, "size": 16, "hidden": 16, "epochs": 40}
    options |= {"teacher_epochs": 40, "rate": 0.03, "checkpoints": str(tmp_path / "checkpoints")}
    scant.train("setting", labelled, tmp_path / "model", settings=options)
    assert quotes(scant.load_model(tmp_path / "model").marked(story)) == wanted
    assert scant.load_model(tmp_path / "model").settings.checkpoints == ""


def test_training_needs_places_or_times():
    story = with_scenes(KITCHEN)
    cast = story.with_annotation(Annotation.of([*story.spans, Span("T2", "Character", ((17, 21),))]))
    with pytest.raises(scant.ScantError, match="no Location or Time"):
        scant.train("setting", cast)
