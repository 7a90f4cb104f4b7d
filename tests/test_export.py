import csv
import io
import json
import subprocess
import sys

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities
from seqeval.scheme import BILOU, IOB2, Entities
from stories import KETTLE, KITCHEN, PIER, TEXT, WALK, link, span, write_pair

import scant
from scant.text.tokens import TOKENIZERS

COLUMNS = "document annotator sentence start end text boundary opens segment_type scene vdl grade".split()


def tagged(output):
    """Each sentence as a list of (token, tag)."""
    blocks = [block for block in output.split("\n\n") if block and not block.startswith("-DOCSTART-")]
    return [[tuple(line.split("\t")) for line in block.split("\n")] for block in blocks]


def labels(folder, *columns):
    return scant.read(folder).sentences()[list(columns)].astype(object).fillna("").to_numpy().tolist()


def test_sentence_labels(tmp_path):
    write_pair(
        tmp_path, KITCHEN, WALK, span("T3", "SDS", "He had...sang."), link("R1", "same_scene", "T3", "T1")
    )
    assert labels(tmp_path, "boundary", "opens", "segment_type", "scene", "vdl") == [
        [1, 1, "SDS", "s1", ""],
        [1, 0, "SDS", "s1", ""],
        [0, 1, "ST", "", ""],
        [0, 1, "non-scene", "", ""],
        [1, 1, "SDS", "s1", ""],
        [1, 0, "SDS", "s1", ""],
        [0, 1, "non-scene", "", ""],
    ]


def test_a_stray_quote_mark_pulls_no_sentence_in(tmp_path):
    text = 'It rained. "Stay." He left. It cleared. "Well," she said.'
    write_pair(tmp_path, span("T1", "SDS", '" He left. It cleared. "', text=text), text=text)
    assert labels(tmp_path, "boundary", "opens") == [[0, 1], [0, 0], [1, 1], [1, 0], [0, 1]]


def test_a_sentence_goes_to_the_segment_that_covers_most_of_it(tmp_path):
    write_pair(tmp_path, span("T1", "SDS", "Orla...Later"), span("T2", "SDS", "she walked...bait."))
    assert labels(tmp_path, "boundary", "opens", "scene")[1:4] == [[0, 0, "s1"], [1, 1, "s2"], [0, 0, "s2"]]


def test_vdl_classes_leave_out_punctuation_and_ivdl(tmp_path):
    visual = [
        span("T1", "VDL", "Orla...dawn"),
        span("T2", "VDL", "The kitchen"),
        span("T3", "IVDL", "she", "harbour"),
    ]
    write_pair(
        tmp_path, *visual, span("T4", "VDL", "Back at the stove"), span("T5", "VDL", "the kettle...bait")
    )
    assert labels(tmp_path, "vdl") == [[1], [2], [0], [0], [0], [1], [1]]


def test_all_sentence_formats_hold_the_same_rows(tmp_path, cli):
    readers = {
        "TSV": lambda path: pandas.read_csv(path, sep="\t"),
        "CSV": pandas.read_csv,
        "jsonl": lambda path: pandas.read_json(path, lines=True),
        "parquet": pandas.read_parquet,
    }
    expected = scant.load_corpus("sample").sentences()
    for suffix, reader in readers.items():
        cli("export", "sample", "--format", "sentences", "-o", tmp_path / f"rows.{suffix}")
        frame = reader(tmp_path / f"rows.{suffix}")
        assert list(frame.columns) == COLUMNS
        for column in ("document", "start", "end", "boundary", "opens", "segment_type", "vdl"):
            assert frame[column].tolist() == expected[column].tolist()
        assert [text.lstrip("'").split() for text in frame.text] == [
            text.lstrip("'").split() for text in expected.text
        ]


def test_a_sentence_is_no_formula_in_a_sheet_and_exact_for_programs(tmp_path, cli):
    write_pair(tmp_path / "in", text="=1+1 was\nthe answer.\n\n--No, it was not.\n")
    rows = csv.DictReader(
        io.StringIO(cli("export", tmp_path / "in", "--format", "sentences").stdout), delimiter="\t"
    )
    assert [row["text"] for row in rows] == ["'=1+1 was the answer.", "'--No, it was not."]
    scant.export(tmp_path / "in", tmp_path / "rows.parquet", format="sentences")
    assert pandas.read_parquet(tmp_path / "rows.parquet").text.tolist() == [
        "=1+1 was\nthe answer.",
        "--No, it was not.",
    ]


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        ("iob2", "B-VDL B-VDL I-VDL I-VDL O"),
        ("io", "I-VDL I-VDL I-VDL I-VDL O"),
        ("bilou", "U-VDL B-VDL I-VDL L-VDL O"),
    ],
)
def test_schemes(scheme, expected, tmp_path, cli):
    write_pair(tmp_path, KITCHEN, span("T2", "VDL", "Orla"), span("T3", "VDL", "lit the sto"))
    result = cli("export", tmp_path, "--format", "iob", "--scheme", scheme)
    assert result.stdout.startswith("-DOCSTART-\tO\n\nOrla\t")
    assert " ".join(tag for _, tag in tagged(result.stdout)[0][:5]) == expected
    assert "tagging VDL" in result.stderr
    assert "spans snapped to token boundaries: 1" in result.stderr


def test_a_segment_begins_once_however_many_lines_and_sentences_it_has(tmp_path, cli):
    result = cli(
        "export", write_pair(tmp_path, span("T1", "SDS", "Orla...harbour."), PIER), "--format", "iob"
    )
    assert [sentence[0][1] for sentence in tagged(result.stdout)] == [
        "B-SDS",
        "I-SDS",
        "I-SDS",
        "B-SDS",
        "I-SDS",
        "O",
        "O",
    ]
    assert "tagging SDS and ST" in result.stderr


def test_naming_a_type_makes_it_known_and_nested_spans_are_counted(tmp_path, cli):
    write_pair(tmp_path, span("T1", "PLACE", "the stove"), span("T2", "Thing", "stove"))
    result = cli("export", tmp_path, "--format", "iob", "--types", "place,Thing,Absent")
    assert [tag for _, tag in tagged(result.stdout)[0][2:4]] == ["B-place", "I-place"]
    assert "all their tokens: 1" in result.stderr
    assert "no span has the type Absent" in result.stderr


@pytest.mark.parametrize(("scheme", "reader"), [("iob2", IOB2), ("bilou", BILOU)])
def test_seqeval_finds_every_vdl_span(scheme, reader, cli):
    output = cli("export", "sample", "--format", "iob", "--scheme", scheme).stdout
    found = Entities([[tag for _, tag in sentence] for sentence in tagged(output)], reader).entities
    assert sum(map(len, found)) == sum(
        len(one.annotation.select("VDL")) for one in scant.load_corpus("sample")
    )


DIALOGUE = "“Don't,” said Mr. O'Dea's 1,000th cousin--twice...\n\n" + TEXT


@given(st.lists(st.tuples(st.integers(0, len(DIALOGUE)), st.integers(1, 40)), max_size=6))
def test_tags_cover_exactly_the_tokens_that_spans_touch(tmp_path_factory, places):
    ranges = [(start, min(start + length, len(DIALOGUE))) for start, length in places]
    ranges = [(start, end) for start, end in ranges if DIALOGUE[start:end].strip()]
    spans = [scant.Span(f"T{n}", "VDL", (part,)) for n, part in enumerate(ranges)]
    document = scant.Document("ch1", DIALOGUE, scant.Annotation.of(spans))
    out = tmp_path_factory.mktemp("iob") / "out.iob"
    scant.export(document, out, format="iob", types="VDL")
    found = [pair for sentence in tagged(out.read_text(encoding="utf-8")) for pair in sentence]
    tokens = list(TOKENIZERS["words"].finditer(DIALOGUE))
    assert [(word, tag != "O") for word, tag in found] == [
        (token[0], any(a < token.end() and token.start() < b for a, b in ranges)) for token in tokens
    ]
    tags = [tag for _, tag in found]
    assert all(tags[first] == "B-VDL" for _, first, _ in get_entities(tags))


def test_jsonl(tmp_path, cli):
    links = [link("R1", "same_scene", "T4", "T1"), link("R2", "flashback", "T1", "T3")]
    write_pair(tmp_path, KITCHEN, PIER, KETTLE, *links, text=TEXT + "\u2028")
    [line] = cli("export", tmp_path, "--format", "jsonl").stdout.splitlines()
    record = json.loads(line)
    assert (record["id"], record["text"]) == ("ch1", TEXT + "\u2028")
    assert record["spans"][0] == {"id": "T1", "type": "SDS", "fragments": [[0, 57]]}
    assert [(scene["id"], scene["segments"]) for scene in record["scenes"]] == [
        ("s1", ["T1", "T4"]),
        ("s2", ["T3"]),
    ]
    assert record["links"] == [{"type": "analepsis", "from": "s1", "to": "s2"}]


def test_brat_round_trips_and_replaces_nothing_unasked(tmp_path, cli):
    source = write_pair(tmp_path / "in", "\ufeff" + KITCHEN + "\r", "", "A1\tMood T1 calm", name="book/ch1")
    copy = tmp_path / "out" / "book" / "ch1.ann"
    cli("export", source, "--format", "brat", "-o", tmp_path / "out")
    assert copy.read_bytes() == (source / "book" / "ch1.ann").read_bytes()
    copy.write_text(PIER)
    cli("export", source, "--format", "brat", "-o", tmp_path / "out", code=1)
    cli("export", source, "--format", "iob", "-o", copy, code=1)
    cli("export", source, "--format", "iob", "-o", copy.with_suffix(".txt"), code=1)
    assert (copy.read_text(), copy.with_suffix(".txt").read_text()) == (PIER, TEXT)
    cli("export", source, "--format", "brat", "-o", tmp_path / "out", "--force")
    assert copy.read_bytes() == (source / "book" / "ch1.ann").read_bytes()


def test_errors_stop_an_export_before_anything_is_written(tmp_path, cli):
    source = write_pair(tmp_path / "in", KITCHEN)
    write_pair(source, KITCHEN, span("T2", "Mood", "smoke"), name="ch2")
    assert cli("export", source, "--format", "jsonl", code=1).stdout == ""
    assert "ch2.ann:2" in cli("export", source, "--format", "brat", "-o", tmp_path / "out", code=1).stderr
    assert list(tmp_path.iterdir()) == [source]
    assert (
        len(cli("export", source, "--format", "jsonl", "--ignore", "unknown-type").stdout.splitlines()) == 2
    )
    skipping = cli("export", source, "--format", "jsonl", "--skip-invalid")
    assert len(skipping.stdout.splitlines()) == 1
    assert "ch2" in skipping.stderr


def test_iob_of_several_annotators_needs_a_choice(tmp_path, cli):
    write_pair(tmp_path / "a", KITCHEN)
    write_pair(tmp_path / "b", PIER)
    assert "--annotator" in cli("export", tmp_path, "--format", "iob", code=2).stderr
    assert "Fenwick\tB-SDS" in cli("export", tmp_path, "--format", "iob", "--annotator", "b").stdout


@pytest.mark.parametrize("form", ["iob", "sentences", "jsonl"])
def test_output_does_not_depend_on_jobs(form, cli):
    assert len({cli("export", "sample", "--format", form, "--jobs", jobs).stdout for jobs in (1, 3)}) == 1


def test_everyday_commands_import_nothing_heavy():
    program = (
        "import sys, scant; from scant.cli import main; scant.load_corpus('sample')\n"
        "for call in ['--help'], ['validate', 'sample'], ['export', 'sample', '--format', 'iob']:\n"
        "    main(call, standalone_mode=False)\n"
        "sys.exit(sorted({'numpy', 'pandas', 'pyarrow', 'spacy', 'sklearn', 'nltk'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_stats(tmp_path, cli, cli_json):
    write_pair(tmp_path, KITCHEN, WALK, KETTLE, link("R1", "same_scene", "T1", "T4"), name="=a_b&c")
    [total] = cli_json("stats", tmp_path)["totals"]
    assert [total[key] for key in ("sentences", "words", "sds", "st", "scenes", "non_scene_sentences")] == [
        7,
        39,
        2,
        1,
        1,
        3,
    ]
    assert "\n'=a_b&c,7," in cli("stats", tmp_path, "--format", "csv").stdout
    assert "\n=a\\_b\\&c & 7 &" in cli("stats", tmp_path, "--format", "latex").stdout


def test_a_nul_does_not_cut_a_cell_short(cli, tmp_path):
    assert (
        "It\ufffd rained."
        in cli("export", write_pair(tmp_path, text="It\0 rained."), "--format", "sentences").stdout
    )
