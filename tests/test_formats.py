import json
from xml.etree import ElementTree

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from stories import KETTLE, KITCHEN, PIER, TEXT, WALK, link, span, write_pair

import scant

SCENE_LAYERS = ("SDS", "ST", "Character", "Time", "Location")
FIGURE = """<story>
<scene id="s1" loc="kitchen" time="base"><character>Orla</character></scene>
<sds id="a" scene="s1">
Orla stood in the kitchen.
</sds>
<sds id="b" scene_id="s2">Years ago it had burned.</sds>
<sds id="c" scene_id="s1">She lit the stove.</sds>
<istlink id="l" type="flashback" scene1="s1" scene2="s2"/>
</story>"""


def meaning(document):
    spans = sorted((one.type, one.pieces(document.text)) for one in document.annotation.select(*SCENE_LAYERS))
    scenes = [[segment.start for segment in scene.segments] for scene in document.scenes]
    return document.text, spans, scenes, document.links


def test_the_sample_round_trips_through_xml(tmp_path, cli):
    assert "VDL spans dropped: 632" in cli("export", "sample", "--format", "sceneml", "-o", tmp_path).stderr
    assert list(map(meaning, scant.read(tmp_path))) == list(map(meaning, scant.load_corpus("sample")))
    root = ElementTree.parse(tmp_path / "side-b.xml").getroot()
    assert "".join(root.find("text").itertext()) == scant.load_corpus("sample")["side-b"].text
    cli("validate", tmp_path, "--strict")


@given(
    st.lists(
        st.text(st.sampled_from('a <&>"]\r\n\x0c\x00\ufeff\u2028🔥'), max_size=6), min_size=3, max_size=3
    )
)
def test_any_text_survives_xml_and_json(tmp_path_factory, parts):
    before, inside, after = parts
    text = f"{before}A{inside}Z{after}"
    extent = ((len(before), len(text) - len(after)),)
    document = scant.Document("one", text, scant.Annotation.of([scant.Span("T1", "SDS", extent)]))
    for form, suffix in ("sceneml", "xml"), ("stss", "json"):
        path = tmp_path_factory.mktemp("formats") / f"one.{suffix}"
        scant.export(document, path, format=form)
        assert meaning(scant.read(path)["one"]) == meaning(document)


def test_xml_in_the_manner_of_the_published_figure(tmp_path):
    (tmp_path / "story.XML").write_text(FIGURE)
    [story] = scant.read(tmp_path)
    first, _ = story.scenes
    quotes = [one.quote(story.text) for one in (*first.segments, *first.characters, *first.locations)]
    assert quotes == ["Orla stood in the kitchen.", "She lit the stove.", "Orla", "kitchen"]
    assert [arc.type for arc in story.links] == ["analepsis"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xml", "<sceneml>\n<sds>", ":2: error [unreadable-file] it is not well-formed"),
        ("a.xml", "<html/>", "not SceneML"),
        ("a.xml", "<a>" * 200, "limit of 100"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><sceneml/>', "declares entities"),
        ("a.xml", FIGURE.replace('scene2="s2"', 'scene2="s9"'), "s9"),
        ("a.xml", FIGURE.replace('scene2="s2"', ""), "lacks the attribute 'scene2'"),
        ("a.xml", FIGURE.replace("flashback", "dream"), "unknown-type"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '{"text": "Go."}', "shared task's JSON"),
        ("a.json", '{"text": "Go.", "scenes": [{"begin": 0, "end": 9}]}', "outside the text"),
        ("a.json", '{"text": "Go.", "scenes": [{"begin": 0, "end": 3, "type": "Act"}]}', "'Act'"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_named_with_its_cause(name, content, cause, tmp_path, cli):
    (tmp_path / name).write_text(content)
    assert cause in cli("validate", tmp_path / name, code=1).stdout


def test_the_shared_tasks_json_says_what_it_drops(tmp_path, cli):
    write_pair(
        tmp_path, KITCHEN, WALK, KETTLE, span("T9", "Time", "dawn"), link("R1", "same_scene", "T1", "T4")
    )
    result = cli("export", tmp_path, "--format", "stss")
    scenes = json.loads(result.stdout)["scenes"]
    assert [(TEXT[one["begin"] : one["end"]].split()[0], one["type"]) for one in scenes] == [
        ("Orla", "Scene"),
        ("Later", "Nonscene"),
        ("Fenwick", "Nonscene"),
        ("Back", "Scene"),
        ("A", "Nonscene"),
    ]
    assert result.stderr == "Time spans dropped: 1\nSTs written as Nonscene: 1\nsame-scene links dropped: 1\n"


def test_the_shared_tasks_own_files_round_trip(shared_data, tmp_path, cli):
    source = shared_data / "stss" / "train"
    cli("export", source, "--format", "stss", "-o", tmp_path)
    for original in source.iterdir():
        assert json.loads((tmp_path / original.name).read_bytes()) == json.loads(original.read_bytes())


def test_an_annotation_in_one_file_is_not_overwritten(tmp_path, cli):
    (tmp_path / "story.xml").write_text(FIGURE)
    cli(
        "export",
        write_pair(tmp_path / "in", PIER),
        "--format",
        "sceneml",
        "-o",
        tmp_path / "story.xml",
        code=1,
    )
    assert (tmp_path / "story.xml").read_text() == FIGURE


def test_spacy_loads_the_docbin(tmp_path, cli):
    import spacy
    from spacy.tokens import DocBin

    cli("export", "sample", "--format", "spacy", "-o", tmp_path / "all.spacy")
    docs = DocBin().from_disk(tmp_path / "all.spacy").get_docs(spacy.blank("en").vocab)
    corpus = scant.load_corpus("sample")
    for doc, story in zip(docs, corpus, strict=True):
        assert (doc.text, doc.user_data["id"]) == (story.text, story.id)
        assert [one.start_char for one in doc.sents] == [a for a, _ in story.layout.sentences]
        assert [(one.start_char, one.end_char, one.label_) for one in doc.spans["segments"]] == [
            (one.start, one.end, one.type) for one in story.annotation.select("SDS", "ST")
        ]
        assert {one.id_ for one in doc.spans["segments"]} - {""} == {scene.id for scene in story.scenes}
        assert {one.label_ for one in doc.ents} <= {"Character", "Time", "Location"} and doc.ents


def test_datasets_loads_the_parquet_export(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_DATASETS_OFFLINE", "1")
    import datasets

    scant.export("sample", tmp_path / "all.parquet", format="sentences")
    rows = datasets.Dataset.from_parquet(str(tmp_path / "all.parquet"), cache_dir=str(tmp_path))
    assert list(rows["text"]) == scant.load_corpus("sample").sentences().text.tolist()
    assert rows.features["boundary"].dtype == "int64"


def test_a_project_keeps_its_annotators_in_xml(tmp_path):
    scant.export(scant.read("sample:dev").by(None), tmp_path, format="sceneml")
    assert scant.read(tmp_path).annotators == ["first", "second"]


def test_entities_and_transitions_marked_in_the_text_itself(tmp_path):
    (tmp_path / "a.xml").write_text(
        "<a><sds><character>Tom</character> came in.</sds> <sts>He left.</sts></a>"
    )
    assert [one.type for one in scant.read(tmp_path)["a"].spans] == ["SDS", "Character", "ST"]


@pytest.mark.parametrize("form", ["brat", "sceneml"])
def test_converting_the_shared_tasks_json_says_that_its_offsets_go(form, tmp_path):
    scant.export("sample:dev", tmp_path / "json", format="stss")
    [note] = scant.export(tmp_path / "json", tmp_path / "out", format=form).notes
    assert note.endswith("are not kept: 2")


def test_an_entity_whose_text_has_moved_in_the_xml_is_refused(tmp_path, cli):
    write_pair(tmp_path / "in", KITCHEN, span("T2", "Time", "dawn"))
    xml = cli("export", tmp_path / "in", "--format", "sceneml").stdout
    (tmp_path / "a.xml").write_text(xml.replace("<text>", "<text>\n    "))
    assert "'dawn' is not at its offsets" in cli("validate", tmp_path / "a.xml", code=1).stdout


def test_offsets_written_with_a_point_are_whole_numbers(tmp_path):
    (tmp_path / "a.json").write_text(
        '{"text": "Go.", "scenes": [{"begin": 0.0, "end": 3.0, "type": "Scene"}]}'
    )
    assert scant.read(tmp_path)["a"].spans[0].fragments == ((0, 3),)


def test_entities_that_a_scene_lists_are_placed_or_reported(tmp_path, cli):
    source = ROOT / "tests" / "data" / "faults" / "xml-entity" / "a.xml"
    assert cli("validate", source).stdout.count("[unplaced-entity]") == 2
    assert "2 entities without a place" in cli("export", source, "--format", "jsonl").stderr
    cli("export", source, "--format", "sceneml", "-o", tmp_path / "a.xml")
    scene = ElementTree.parse(tmp_path / "a.xml").find("scene")
    assert {one.text for one in scene} == {"Orla", "The Kitchen", "The Narrator", "morning"}
    assert cli("export", tmp_path / "a.xml", "--format", "sceneml").stdout == (tmp_path / "a.xml").read_text()


@pytest.mark.filterwarnings("ignore:.*without a place")
def test_nested_repeated_and_loose_entities_in_xml(tmp_path):
    (tmp_path / "a.xml").write_text(
        '<sceneml><scene id="s"><location><character>Tom</character>\'s hut</location>'
        "<character>Tom</character>"
        "<character>Tom</character><character>Will</character><time>noon</time></scene>"
        '<text><sds scene_id="s">In Tom\'s hut at <time>noon</time>, Tom will eat.</sds> '
        "<st><character>Ann</character> left<time/>.</st> At dusk.</text><time>dusk</time></sceneml>"
    )
    [story] = scant.read(tmp_path, schema="none")
    found = [(one.quote(story.text), one.start) for one in story.annotation.select(*SCENE_LAYERS[2:])]
    assert found == [("Tom's hut", 3), ("Tom", 3), ("noon", 16), ("Tom", 22), ("Ann", 36), ("dusk", 49)]
    assert [one.words for one in story.stored.unplaced] == ["Tom", "Will", ""]


@given(
    st.lists(st.sampled_from(["SDS", "ST", None]), min_size=4, max_size=4),
    st.lists(
        st.tuples(st.sampled_from(SCENE_LAYERS[2:]), st.sets(st.integers(0, 11), min_size=1, max_size=3))
    ),
)
def test_every_entity_survives_xml(tmp_path_factory, segments, entities):
    text = "a<b A&B a<b\n" * 4
    spans = [(kind, [(12 * line, 12 * line + 11)]) for line, kind in enumerate(segments) if kind]
    spans += [(kind, [(4 * word, 4 * word + 3) for word in sorted(words)]) for kind, words in entities]
    marks = [scant.Span(f"T{number}", kind, tuple(parts)) for number, (kind, parts) in enumerate(spans, 1)]
    document = scant.Document("one", text, scant.Annotation.of(marks))
    path = tmp_path_factory.mktemp("formats") / "one.xml"
    scant.export(document, path, format="sceneml", schema="none")
    assert meaning(scant.read(path, schema="none")["one"]) == meaning(document)
