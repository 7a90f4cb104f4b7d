"""The shipped VDL tagger, `scant vdl`, and training another such tagger."""

import csv
import hashlib
import io
import json
import subprocess
import sys

import numpy as np
import pytest
from encoders import write_tiny_encoder
from hypothesis import given, settings
from hypothesis import strategies as st
from installed import need

import scant
from scant.models.storage import SHIPPED
from scant.models.tagger.network import read_in_windows

STORY = (
    "A tall woman in a red coat stood\nbeside the white gate. Nobody knew why she had come.\n\n"
    "“I don’t believe you,” said Piet, folding his long thin arms across his chest.\n"
)
THOUGHTS = "He had never trusted her. It was a matter of principle.\n"
GUTENBERG = (
    "A blue book lay open on the wooden table.\n\n*** START OF THE PROJECT GUTENBERG EBOOK GATES ***\n\n"
    f"{STORY}\n*** END OF THE PROJECT GUTENBERG EBOOK GATES ***\n\nA black cat sat on the green roof.\n"
)


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"ames/gate": STORY, "ames/trust": THOUGHTS, "bell/gate": GUTENBERG}.items():
        path = tmp_path / "library" / f"{name}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    return tmp_path / "library"


def quotes(text):
    return [span.text.replace("’", "'") for span in scant.find_vdl(text).spans]


def test_it_finds_spans_and_classes():
    found = scant.find_vdl(STORY)
    assert [(span.sentence, span.text) for span in found.spans] == [
        (0, "A tall woman in a red coat stood beside the white gate"),
        (2, "folding his long thin arms across his chest"),
    ]
    assert [sentence.vdl for sentence in found.sentences] == [1, 0, 2]
    assert all(0.5 < one.confidence <= 1 for one in (*found.spans, *found.sentences))


@pytest.mark.parametrize(
    "text",
    [STORY.replace("\n", "\r\n"), "\ufeff" + STORY, STORY.translate(str.maketrans("“”’", '""\'')), GUTENBERG],
    ids=["crlf", "bom", "straight", "gutenberg"],
)
def test_the_form_of_a_text_changes_nothing(text):
    assert quotes(text) == quotes(STORY)


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*STORY.split(), *"\n\r\ufeff\u2028\u200b\x07🐟…_"]) | st.text(max_size=3)))
def test_any_text_gives_valid_spans(words):
    text = " ".join(words)
    found = scant.find_vdl(text)
    assert scant.validate([found.document]).errors == 0
    for span in found.spans:
        sentence = found.sentences[span.sentence]
        assert sentence.vdl and sentence.start <= span.start < span.end <= sentence.end
        assert span.text == " ".join(text[span.start : span.end].split())


@given(st.integers(1, 200), st.integers(1, 5))
def test_windows_cover_every_piece_with_its_margin(length, batch):
    def network(windows):
        first, last = np.broadcast_arrays(windows[:, :1], windows[:, -1:], windows)[:2]
        return np.stack([windows, first, last, windows], axis=-1)

    pieces = np.arange(length)
    own, first, last, _ = read_in_windows(network, pieces, width=20, margin=4, batch=batch).T
    assert (own == pieces).all()
    assert (first <= np.maximum(pieces - 4, 0)).all() and (last >= np.minimum(pieces + 4, length - 1)).all()


def test_the_shipped_tagger_is_small_and_needs_no_heavy_library():
    assert sum(path.stat().st_size for path in (SHIPPED / "vdl").iterdir()) < 10_000_000
    program = (
        f"import sys, scant; assert scant.find_vdl({STORY!a}).spans; "
        "assert not {'torch', 'transformers', 'onnx', 'spacy', 'nltk', 'pandas'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_the_shipped_tagger_read_the_training_books_and_no_other():
    manifest = scant.load_corpus("classics", version="1.0.0").release.manifest
    read = set(scant.load_model("vdl").provenance.texts)
    for one in manifest.documents:
        digests = one.text_sha256, manifest.originals[one.original].sha256
        assert [digest in read for digest in digests] == [one.split == "train"] * 2


def test_the_shipped_tagger_does_well_on_stories_that_it_never_met():
    results = scant.experiment("vdl-token", "sample", saved=["vdl"], protocol="dev")
    assert results.rows[-1].mean["token_f1_class_I"] > 0.75


def test_brat_keeps_the_texts_and_validates(cli, library, tmp_path):
    (library / "ames/gate.txt").write_bytes(("\ufeff" + STORY).replace("\n", "\r\n").encode())
    for _ in range(2):  # the second time, a folder has the shipped model's name
        cli("vdl", library, "-o", "vdl")
    for path in library.rglob("*.txt"):
        assert (tmp_path / "vdl" / path.relative_to(library)).read_bytes() == path.read_bytes()
    cli("validate", "vdl", "--strict")
    document = scant.read("vdl")["ames/gate"]
    assert [span.quote(document.text) for span in document.spans] == quotes(STORY)
    assert "AnnotatorNotes T1\tconfidence " in document.standoff


@pytest.mark.parametrize("name", ["gate.ann", "gate.ANN"])
def test_an_annotation_is_not_replaced_unasked(cli, library, name):
    (library / "ames" / name).write_text("mine")
    assert "left out 1 of 3 texts" in cli("vdl", library, "-o", library, code=1).stderr
    assert (library / "ames" / name).read_text() == "mine"
    assert (library / "bell/gate.ann").exists()


def test_force_replaces_an_annotation(cli, library):
    (library / "ames/gate.ann").write_text("mine")
    cli("vdl", library, "-o", library, "--force")
    assert (library / "ames/gate.ann").read_text().startswith("T1\tVDL 0 ")


@pytest.mark.parametrize("content", [b"\0\1\2\xff", "wide".encode("utf-32")])
def test_a_bad_file_does_not_stop_the_rest(cli, library, tmp_path, content):
    (library / "ames/bad.txt").write_bytes(content)
    message = cli("vdl", library, "-o", "out.json", "--jobs", 2, code=1).stderr
    assert "bad.txt" in message and "UTF-8" in message
    assert len(json.loads((tmp_path / "out.json").read_bytes())["documents"]) == 3


def test_the_formats_agree(cli, cli_json, library):
    path = library / "ames/gate.txt"
    [document] = cli_json("vdl", path)["documents"]
    for unit, flags in {"spans": [], "sentences": ["--sentences"]}.items():
        rows = csv.DictReader(io.StringIO(cli("vdl", path, "--format", "csv", *flags).stdout))
        expected = [{key: str(value) for key, value in one.items()} for one in document[unit]]
        assert list(rows) == [{"document": "gate", **one} for one in expected]
        for form in ("text", "latex"):
            assert document[unit][-1]["text"] in cli("vdl", path, "--format", form, *flags).stdout
    cli("vdl", path, "-o", "out")
    assert cli("vdl", path, "--format", "iob").stdout == cli("export", "out", "--format", "iob").stdout


def test_output_does_not_depend_on_jobs(cli_json, library):
    assert cli_json("vdl", library, "--jobs", 2) == cli_json("vdl", library, "--jobs", 1)


def test_a_summary_counts_the_work_alone(cli_json, library):
    (library / "empty.txt").touch()
    books = {row.pop("book"): row for row in cli_json("vdl", library, "--summary")["summary"]}
    assert books["bell/gate"] == books["ames/gate"]
    assert books["empty"]["percent"]["wholly"] is None
    ames = cli_json("vdl", library, "--summary", "--by", "author")["summary"][0]
    assert (ames["author"], ames["texts"], ames["classes"]) == (
        "ames",
        2,
        {"wholly": 1, "partly": 1, "not": 3},
    )
    assert ames["percent"]["wholly"] == 20


def test_a_plot_names_each_book_as_it_is(cli, library, tmp_path):
    pytest.importorskip("matplotlib")
    (library / "$\\frac$.txt").write_bytes(STORY.encode())
    assert "% wholly VDL" in cli("vdl", library, "--plot", "books.SVG", "-o", "out").stdout
    assert all(name in (tmp_path / "books.SVG").read_text() for name in ("$\\frac$", "ames/trust"))
    assert len(scant.read("out")) == 4


def test_a_model_of_whole_sentences_invents_no_spans(cli, cli_json, library):
    need("vdl-sentence", representation="tfidf")
    scant.train("vdl-sentence", "sample", "svm", settings={"representation": "tfidf", "penalty": 1})
    found = scant.find_vdl(next(iter(scant.read("sample:train"))).text, "svm")
    assert {sentence.vdl for sentence in found.sentences} == {0, 1, 2}
    assert [span.text for span in found.spans] == [one.text for one in found.sentences if one.vdl == 1]
    assert "Nobody knew" in cli("vdl", library, "--model", "svm").stdout
    assert cli_json("vdl", library, "--model", "svm", "--summary")["summary"][0]["percent"]["words"] is None


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["nowhere.txt"], 1, "no such file"),
        (["--model", "vdl-token"], 1, "scant train"),
        (["--format", "brat"], 2, "name a folder"),
        (["-o", "out.tsv"], 2, "looks like a file"),
        (["-o", "library/ames/gate.txt", "--format", "text"], 1, "is an input"),
        (["--plot", "books.bmp"], 2, "png"),
        (["--summary", "--sentences"], 2, "table of its own"),
        (["--summary", "--format", "iob"], 2, "is a table"),
    ],
)
def test_a_wrong_call_says_why(cli, library, arguments, code, message):
    assert message in cli("vdl", library, *arguments, code=code).stderr


def test_find_vdl_refuses_a_model_of_scenes():
    with pytest.raises(scant.UsageError, match="not for vdl"):
        scant.find_vdl(STORY, scant.train("even", "sample"))


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Quick settings. The encoder is too short for the teachers' usual windows."""
    encoder = write_tiny_encoder(tmp_path_factory.mktemp("encoder"), ["the", "red", "gate"])
    return {"encoder": encoder, "teacher_epochs": 1, "epochs": 1, "hidden": 8}


def test_the_record_lists_the_unlabelled_texts(cli, cli_json, library, small):
    changes = [f"--set={key}={value}" for key, value in {**small, "unlabelled": library}.items()]
    assert "Chosen on dev: token=" in cli("train", "vdl", "sample", "-o", "mine", *changes).stderr
    texts = [*(one.text for one in scant.read("sample:train")), STORY, THOUGHTS, GUTENBERG]
    recorded = cli_json("models", "mine")["trained_on"]["texts"]
    assert recorded == [hashlib.sha256(text.encode()).hexdigest() for text in texts]
    assert len(cli_json("vdl", library, "--model", "mine")["documents"]) == 3


def test_a_dev_text_may_not_be_among_the_unlabelled(library, small):
    dev = next(iter(scant.read("sample:dev")))
    (library / "omnibus.txt").write_bytes(f"{STORY}\n\n{dev.text}".encode())
    with pytest.raises(scant.ScantError, match=f"holds the held-out text {dev.id}"):
        scant.train("vdl", "sample", settings={**small, "unlabelled": str(library)})


def test_bad_settings_are_named(small, tmp_path):
    with pytest.raises(scant.UsageError, match="epochs must be above 0"):
        scant.train("vdl", "sample", settings={"epochs": 0})
    with pytest.raises(scant.ScantError, match="cannot load the encoder"):
        scant.train("vdl", "sample", settings={"encoder": str(tmp_path)})


def test_the_saved_graph_is_the_trained_network(small):
    import torch
    from onnxruntime import InferenceSession

    from scant.models.tagger.student import Student

    torch.manual_seed(0)
    student, pieces = Student(torch.randn(50, 16), hidden=8), torch.randint(50, (3, 11))
    [probabilities] = InferenceSession(student.as_onnx()).run(None, {"pieces": pieces.numpy()})
    logits = student(pieces).detach()
    assert probabilities[..., 0] == pytest.approx(logits[..., 0].sigmoid().numpy(), abs=2e-3)
    assert probabilities[..., 1:] == pytest.approx(logits[..., 1:].softmax(-1).numpy(), abs=2e-3)
