"""JSON Lines, IOB files and tables of tokens as a SOURCE, and as predictions."""

import json
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stories import KITCHEN, TEXT, span, write_pair

import scant
from scant import Annotation, Document, ScantError, Span
from scant.util import files

RED = span("T2", "VDL", "smelled of smoke")


def quotes(document):
    return [(one.type, one.quote(document.text)) for one in document.spans]


def refusal(source, **options):
    with pytest.raises(ScantError) as raised:
        scant.read(source, **options)
    return str(raised.value)


@pytest.fixture
def lines(cli):
    return cli("export", "sample:test", "--format", "jsonl").stdout.splitlines()


def test_json_lines_come_back_whole_from_a_file_a_folder_or_an_archive(cli, tmp_path):
    both = scant.load_corpus("sample").split("test").by(None)
    (tmp_path / "in").mkdir()
    scant.export(both, path := tmp_path / "in" / "all.jsonl", format="jsonl")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.write(path, "all.jsonl")
    for source in path, path.parent, tmp_path / "all.zip":
        assert cli("export", source, "--format", "jsonl", "--jobs", 2).stdout_bytes == path.read_bytes()
    for one, back in zip(both, scant.read(path), strict=True):
        assert (back.id, back.annotator, back.text, back.annotation) == (
            one.id,
            one.annotator,
            one.text,
            one.annotation,
        )


def test_attributes_and_empty_layers_survive(tmp_path):
    marked = Span("T1", "SDS", ((0, 27),)).with_attributes(confidence=1.0, grade=2, odd=True, name="12")
    document = Document("a/é", TEXT + "\u2028\0", Annotation.of([marked], layers="vdl"))
    scant.export(document, tmp_path / "a.jsonl", format="jsonl")
    content = (tmp_path / "a.jsonl").read_bytes()
    (tmp_path / "a.jsonl").write_bytes(content.replace(b'"grade": 2', b'"grade": 2.0'))
    (back,) = scant.read(tmp_path / "a.jsonl")
    assert back == document
    assert list(map(type, back.spans[0].attributes.values())) == [float, int, bool, str]


def test_the_lines_of_scant_0_2_have_only_scenes_and_links(lines, tmp_path):
    old = [
        {key: value for key, value in json.loads(line).items() if key not in ("relations", "layers")}
        for line in lines
    ]
    (tmp_path / "old.jsonl").write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, old)), "utf-8")
    for one, back in zip(scant.read("sample:test"), scant.read(tmp_path / "old.jsonl"), strict=True):
        assert (back.scenes, set(back.links), back.layers) == (one.scenes, set(one.links), one.layers)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda line: line[:-9], "a.jsonl:2: error [bad-row] it is not a document"),
        (lambda line: line.replace('"text"', '"words"'), "missing required field `text`"),
        (lambda line: line.replace("[[", "[[1], [", 1), "$.spans[0].fragments[0]"),
        (
            lambda line: line.replace('"SDS"', '"Scene"', 1),
            "a.jsonl:2: error [unknown-type] first/the-lodger",
        ),
        (lambda line: line.replace("the-lodger-from-milwaukee", "side-b"), "first/side-b is also at"),
        (lambda line: line.replace("the-lodger", "../the-lodger"), "cannot name a document"),
    ],
)
def test_a_bad_line_is_named(change, expected, lines, tmp_path):
    (tmp_path / "a.jsonl").write_text(f"{lines[0]}\n{change(lines[1])}\n", "utf-8")
    assert expected in refusal(tmp_path / "a.jsonl")


def test_memory_and_the_limit_on_size_follow_the_longest_line(tmp_path, monkeypatch):
    text = "It rained. " * 10_000
    with (tmp_path / "a.jsonl").open("w") as stream:
        stream.writelines(json.dumps({"id": n, "text": text, "spans": []}) + "\n" for n in range(100))
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2_000_000)
    scant.read(tmp_path / "a.jsonl")  # imports all that it needs
    tracemalloc.start()
    assert sum(len(one.text) for one in scant.read(tmp_path / "a.jsonl")) == 11_000_000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000_000


@pytest.mark.parametrize(
    "tags",
    ["O I-VDL I-VDL O", "O B-VDL E-VDL O", "O B-VDL L-VDL O", "O I I O", "o b_vdl i_vdl o", "O VDL VDL O"],
)
@pytest.mark.parametrize("layout", ["{}\t{}\n", "{} NN B-NP  {} \r\n"])
def test_tags_read_as_conll_tools_write_them(tags, layout, tmp_path):
    rows = "".join(map(layout.format, ["A", "red", "door", "."], tags.split()))
    (tmp_path / "a.conll").write_text(f"# made by a tool\n-DOCSTART- -X- -X- O\n\n{rows}\n#\tO\n")
    (document,) = scant.read(tmp_path / "a.conll")
    assert (document.id, document.text, quotes(document)) == ("a", "A red door .\n#\n", [("VDL", "red door")])


def test_a_span_without_b_crosses_sentences_only_if_it_is_a_segment(tmp_path):
    for first, kind, count in ("I", "VDL", 2), ("B", "VDL", 1), ("I", "SDS", 1), ("S", "VDL", 2):
        (tmp_path / "a.txt").write_text(f"Red\t{first}-{kind}\n\nBlue\tI-{kind}\n", "utf-16")
        assert len(scant.read(tmp_path / "a.txt")["a"].spans) == count


@pytest.fixture
def gold(tmp_path):
    write_pair(tmp_path / "gold", KITCHEN, name="a", text=TEXT + "It rained.\n")
    write_pair(tmp_path / "gold", KITCHEN, RED, name="b")
    return write_pair(tmp_path / "gold", KITCHEN, RED, name="c", text=TEXT + "Tom left.\n")


@pytest.mark.parametrize("options", [[], ["--scheme", "bilou"], ["--scheme", "io"]])
def test_an_export_of_vdl_is_scored_though_it_leaves_documents_out(options, gold, cli, cli_json, tmp_path):
    cli("export", gold, "--format", "iob", *options, "-o", tmp_path / "a.iob")
    layers = cli_json("evaluate", gold, tmp_path / "a.iob")["layers"]
    assert (list(layers), layers["vdl"]["token_f1"], layers["vdl"]["span_f1"]) == (["vdl"], 1, 1)
    assert scant.read(tmp_path / "a.iob").ids == ["a-1", "a-2"]
    cli("export", tmp_path / "a.iob", "--format", "brat", "--texts", gold, "-o", tmp_path / "pairs")
    assert [(one.id, quotes(one)) for one in scant.read(tmp_path / "pairs")] == [
        (name, [("VDL", "smelled of smoke")]) for name in "bc"
    ]


def test_a_tagger_that_finds_nothing_scores_zero(gold, cli, cli_json, tmp_path):
    tags = cli("export", gold, "--format", "iob").stdout
    (tmp_path / "x.iob").write_text(tags.replace("B-VDL", "O").replace("I-VDL", "O"))
    assert cli_json("evaluate", gold, tmp_path / "x.iob")["layers"]["vdl"]["token_f1"] == 0


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            "lit\tO\n",
            "",
            "x.iob:4: error [bad-row] b: the token is 'the', but the text goes on with 'lit the",
        ),
        ("lit\tO\n", "lit\tO\n" * 2, "x.iob:5: error [bad-row] b: the token is 'lit'"),
        ("Orla", "orla", "the token is 'orla', but the text goes on with 'Orla lit"),
        ("left\tO\n.\tO\n", "", "c: the tokens end here, but the text goes on with 'left.\\n'"),
        ("left\tO\n.\tO\n", "left\tO\n.\tO\n!\tO\n", "the token is '!', but the text has ended"),
        ("lit\tO", "lit", "x.iob:4: error [bad-row] b: 'lit' needs both a token and a tag"),
        ("lit\tO", "lit\tLABEL_0", "the tag of 'lit' is 'LABEL_0', not O or one like B-VDL"),
        ("\n-DOCSTART-\tO\n", "", "it has 1 document, and"),
    ],
)
def test_a_token_that_does_not_fit_is_named(old, new, expected, gold, cli, tmp_path):
    (tmp_path / "x.iob").write_text(cli("export", gold, "--format", "iob").stdout.replace(old, new, 1))
    assert expected in cli("evaluate", gold, tmp_path / "x.iob", code=1).stderr


def test_a_frame_of_tokens_is_scored_on_the_layers_that_it_has(tmp_path):
    test = scant.load_corpus("sample").split("test")
    tokens = test.tokens()
    layers = scant.evaluate(test, tokens.sample(frac=1, random_state=0)).as_json()["layers"]
    assert [layers[name]["token_f1"] for name in ("vdl", "entities")] == [1, 1]
    tokens[["document", "token", "vdl"]].to_csv(tmp_path / "a.csv")
    assert list(scant.evaluate(test, tmp_path / "a.csv").as_json()["layers"]) == ["vdl"]
    assert "DataFrame:3: error [bad-row] side-b: the token is 'put'" in refusal(
        tokens.drop(index=2), texts=test
    )


def test_reading_a_table_does_not_import_pandas(gold, tmp_path):
    scant.export(gold, tmp_path / "a.csv", format="sentences")
    code = "import scant, sys; scant.read(sys.argv[1]); assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.csv"], check=True)


@given(
    st.lists(
        st.tuples(st.sampled_from(["Orla", "didn't", "go.", "Oh!", "#", "é-a\n\n"]), st.sampled_from("OBI"))
    ),
    st.sampled_from(["iob2", "io", "bilou"]),
    st.sampled_from(["words", "whitespace"]),
    st.booleans(),
)
def test_iob_to_iob_is_the_identity(words, scheme, tokens, with_texts):
    text, extents = "", []
    for word, tag in words:
        if tag != "O":
            start = extents.pop()[0] if tag == "I" and extents else len(text)
            extents.append((start, len(text) + len(word.strip())))
        text += f"{word} "
    spans = [Span(f"T{number}", "VDL", (extent,)) for number, extent in enumerate(extents)]
    document = Document("ch1", text, Annotation.of(spans, layers="vdl"))
    options = {"format": "iob", "types": "VDL", "scheme": scheme, "tokens": tokens}
    with TemporaryDirectory() as folder:
        scant.export(document, first := Path(folder, "a.iob"), **options)
        scant.export(
            first, second := Path(folder, "b.iob"), texts=document if with_texts else None, **options
        )
        assert first.read_bytes() == second.read_bytes()
