"""Tables of sentences as a SOURCE, and as predictions."""

import json
import unicodedata
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stories import GULL, KETTLE, KITCHEN, PIER, TEXT, WALK, link, numbered_text, span, write_pair

import scant
from scant import Annotation, Document, Relation, ScantError, ScantWarning, Span
from scant.formats import cells

LABELS = ["boundary", "opens", "segment_type", "scene", "vdl", "grade"]
STORY = [
    *(KITCHEN, WALK, PIER, KETTLE, GULL, link("R1", "same_scene", "T1", "T4"), "A1\tgrade T3 2"),
    *(span("T6", "VDL", "The kitchen...smoke."), span("T7", "VDL", "on the pier")),
]
SEGMENTS = [
    ("SDS", 0, 1, "s1"),
    ("ST", 2, 2, None),
    ("SDS", 3, 4, "s2"),
    ("SDS", 5, 5, "s1"),
    ("SDS", 6, 6, "s3"),
]
LONG = [("SDS", 0, 4, "s1"), ("SDS", 5, 9, "s2"), ("ST", 10, 11, None), ("SDS", 12, 15, "s3")]


@pytest.fixture
def story(tmp_path):
    return write_pair(tmp_path / "story", *STORY)


@pytest.fixture
def sheet(story, tmp_path):
    scant.export(story, tmp_path / "sheet.csv", format="sentences")
    return tmp_path / "sheet.csv"


def quietly(source, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ScantWarning)
        return scant.read(source, **options)


def segments(source, **options):
    """What the spans say, without the table's own labels."""
    (document,) = quietly(source, **options)
    starts, ends = map(list, zip(*document.layout.sentences, strict=True))
    scene_of = document.annotation.scene_ids()
    return [
        (one.type, starts.index(one.start), ends.index(one.end), scene_of.get(one.id))
        for one in document.annotation.select("SDS", "ST")
    ]


def numbered(extents, length=16):
    text = numbered_text(length)
    sentences = Document("x", text).layout.sentences
    spans = [
        Span(f"T{first}", kind, ((sentences[first][0], sentences[last][1]),))
        for kind, first, last, _ in extents
    ]
    return scant.read(Document("ch1", text, Annotation.of(spans))).sentences()


def edited(frame, **changes):
    frame = frame.astype(object)
    for column, values in changes.items():
        for row, value in values.items():
            frame.loc[row, column] = value
    return frame


def refusal(source, **options):
    with pytest.raises(ScantError) as raised:
        quietly(source, **options)
    return str(raised.value)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".parquet", ".txt"])
def test_a_table_reads_back_as_it_was_written(suffix, cli, tmp_path):
    first, second = tmp_path / f"first{suffix}", tmp_path / f"second{suffix}"
    cli("export", "sample:test", "--format", "sentences", "-o", first)
    assert cli("export", first, "--format", "sentences", "-o", second, "--jobs", 2).stderr == ""
    assert first.read_bytes() == second.read_bytes()


def test_a_sheet_gives_pairs_that_hold_its_labels_and_offsets(sheet, story, cli, tmp_path):
    cli("export", sheet, "--format", "brat", "-o", tmp_path / "pairs")
    assert scant.validate(tmp_path / "pairs").problems == []
    assert segments(tmp_path / "pairs") == SEGMENTS
    back = scant.read(tmp_path / "pairs").sentences()
    assert back.equals(scant.read(story).sentences())
    assert (list(back.vdl), back.grade[3]) == ([0, 1, 0, 2, 0, 0, 0], 2)
    spans = scant.read(tmp_path / "pairs")["ch1"].annotation.select("VDL")
    assert [dict(one.attributes) for one in spans] == [
        {"extent": "sentence"},
        {"extent": "sentence", "partly": True},
    ]
    assert (
        "only each sentence's class"
        in cli("train", "vdl-majority", sheet, "-o", tmp_path / "m", code=1).stderr
    )
    assert "tag all of its tokens: 2" in cli("export", sheet, "--format", "iob").stderr


def test_a_partly_visual_sentence_has_no_tags(sheet):
    tokens = scant.read(sheet).tokens()
    assert set(tokens.sentence[tokens.vdl.isna()]) == {3}
    assert set(tokens.vdl[tokens.sentence == 1]) == {"B-VDL", "I-VDL"}


@pytest.mark.parametrize("agreed", [False, True])
def test_no_tagger_learns_from_classes_or_is_scored_on_them(agreed):
    rows = scant.read("sample", annotator="first").sentences().dropna(subset="vdl")
    rows = pd.concat([rows, rows.assign(annotator="second")])
    options = {"agreed": True} if agreed else {"annotator": "first"}
    with pytest.raises(ScantError, match="only each sentence's class"):
        scant.experiment("vdl-token", rows, models=[], **options)
    with pytest.raises(ScantError, match="only each sentence's class"):
        scant.train("vdl-majority", rows, **options)
    _, tagger = scant.experiment("vdl-sentence", rows, saved=["vdl"], **options).rows
    assert tagger.mean["token_accuracy"] is None and tagger.mean["sentence_recall_macro"] > 0.4


def test_a_consensus_of_sheets_keeps_the_classes_and_votes_on_them(story, tmp_path):
    for name, classes in {"ana": [0, 1, 0, 2, 2, 0, 0], "ben": [0, 1, 0, 2, 1, 0, 0]}.items():
        rows = scant.read(story).sentences().assign(vdl=classes, annotator=name)
        scant.export(rows, tmp_path / "p" / name, format="brat", texts=story)
    assert scant.adjudicate(tmp_path / "p", tmp_path / "out").open == 1
    assert list(quietly(tmp_path / "out").sentences().vdl) == [0, 1, 0, 2, 2, 0, 0]


def test_a_release_without_texts_keeps_the_classes(tmp_path):
    story = Document("ch1", "The judge read the sentence. His wig was grey.")
    rows = pd.DataFrame({"document": "ch1", "sentence": [0, 1], "vdl": [0, 2]})
    scant.export(rows, tmp_path / "p", format="brat", texts=story)
    scant.release(tmp_path / "p", tmp_path / "r", name="mine", version="1.0.0", texts=False)
    (document,) = scant.read(tmp_path / "r")
    assert document.spans[0].attributes == {"extent": "sentence", "partly": True}


@pytest.mark.parametrize("annotated", [True, False])
@pytest.mark.parametrize("dropped", [[], ["text"], ["start", "end"], ["text", "start", "end"]])
def test_over_the_originals_the_pairs_have_the_exact_text(annotated, dropped, cli, tmp_path):
    text = "\ufeff-- Ah.  It\r\nrained.\r\n\r\n'-Tis so,' he said. =1 was all.\r\n"
    story = write_pair(tmp_path / "story", "T1\tSDS 9 11;13 20\tIt rained.", text=text)
    cli("export", story, "--format", "sentences", "-o", sheet := tmp_path / "sheet.csv")
    whole = scant.read(story).sentences()
    alone = scant.read(sheet).sentences()
    assert alone.drop(columns="text").equals(whole.drop(columns="text"))
    assert list(alone.text.str.split()) == list(whole.text.str.split())
    pd.read_csv(sheet).drop(columns=dropped).to_csv(sheet)
    if not annotated:
        (story / "ch1.ann").unlink()
    cli("export", sheet, "--format", "brat", "--texts", story, "-o", tmp_path / "pairs")
    assert (tmp_path / "pairs" / "ch1.txt").read_bytes() == text.encode()
    assert scant.read(tmp_path / "pairs").sentences().equals(whole)


@pytest.mark.parametrize(
    ("changes", "expected", "told"),
    [
        ({"opens": {2: 1}}, [("SDS", 0, 1, "s1"), ("SDS", 2, 4, "s2"), ("SDS", 5, 9, "s3")], "`opens` was"),
        ({"opens": {5: 0}}, [("SDS", 0, 9, "s1"), ("ST", 10, 11, None)], "`opens` was"),
        ({"opens": {5: 0, 7: 1}}, [("SDS", 0, 6, "s1"), ("SDS", 7, 9, "s2")], "`opens` was"),
        ({"opens": {5: 0, 4: 1}}, [("SDS", 0, 3, "s1"), ("SDS", 4, 9, "s2")], "`opens` was"),
        ({"scene": {3: "new", 4: "new"}}, [("SDS", 0, 2, "s1"), ("SDS", 3, 4, "s2")], "`scene` was"),
        ({"scene": {5: "s1"}}, [("SDS", 0, 5, "s1"), ("SDS", 6, 9, "s2")], "`scene` was"),
        (
            {"segment_type": {2: "st"}},
            [("SDS", 0, 1, "s1"), ("ST", 2, 2, None), ("SDS", 3, 4, "s1")],
            "`scene` was",
        ),
        (
            {"segment_type": {4: "ST"}, "opens": {12: 0}},
            [("SDS", 0, 3, "s1"), ("ST", 4, 4, None), ("SDS", 5, 9, "s2"), ("ST", 10, 15, None)],
            "was changed",
        ),
        (
            {"opens": {3: 1}, "scene": {3: "a", 4: "a"}},
            [("SDS", 0, 2, "s1"), ("SDS", 3, 4, "s2")],
            "`boundary`",
        ),
        ({"boundary": {2: 1}}, LONG, r"`boundary` is not used.*\(row 3\)"),
        ({"scene": {10: "s2"}}, LONG, "`scene` is not used"),
        ({"grade": {2: 3}}, LONG, "`grade` is not used"),
    ],
)
def test_the_column_that_was_changed_decides(changes, expected, told):
    frame = edited(numbered(LONG), **changes)
    assert segments(frame)[: len(expected)] == expected
    with pytest.warns(ScantWarning, match=told):
        scant.read(frame)


def test_the_same_scene_in_separate_runs_is_one_scene():
    frame = edited(numbered(LONG), scene=dict.fromkeys(range(12, 16), "S1"))
    assert segments(frame)[-1] == ("SDS", 12, 15, "s1")


def test_a_contradiction_that_nothing_settles_names_its_row():
    frame = edited(numbered(LONG), opens={5: 0}).drop(columns="boundary")
    message = refusal(frame)
    assert (
        "DataFrame:6: error [bad-row] ch1, sentence 5: `opens` is 0, but SDS s1 changes to SDS s2" in message
    )
    assert "delete the columns that you did not change" in message


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ("opens", [("SDS", 0, 4, "s1"), ("SDS", 5, 9, "s2"), ("SDS", 10, 11, "s3"), ("SDS", 12, 15, "s4")]),
        ("boundary", LONG),
        ("segment_type", [("SDS", 0, 9, "s1"), ("ST", 10, 11, None), ("SDS", 12, 15, "s2")]),
        ("scene", LONG),
    ],
)
def test_any_one_label_column_is_enough(column, expected):
    frame = numbered(LONG)[["document", "sentence", "text", column]]
    if column in ("boundary", "scene"):
        expected = [one for one in expected if one[0] == "SDS"]
    assert segments(frame) == expected
    assert quietly(frame)["ch1"].layers == {"segments"}


@pytest.mark.parametrize(
    "changes",
    [
        {"opens": {5: "x"}},
        {"scene": {row: "kitchen" if row < 5 else "pier" for row in range(16)}},
        {"opens": {5: 1}, "scene": {0: "kitchen", 5: "pier"}},
        {"boundary": {0: 1, 4: 1, 5: 1, 15: 1}},
    ],
)
def test_a_blank_export_can_be_labelled_from_scratch(changes):
    assert segments(edited(numbered([]), **changes)) == [("SDS", 0, 4, "s1"), ("SDS", 5, 15, "s2")]


def as_saved(frame):
    """The ways in which spreadsheets and pandas save one table."""
    plain = frame.to_csv(index=False)
    yield "a.csv", frame.to_csv(sep=";", decimal=",", lineterminator="\r\n").encode("utf-8-sig")
    yield "A.TXT", frame.to_csv(sep="\t", index=False).encode("utf-16")
    yield "a.csv", plain.encode("cp1252")
    yield "a.csv", f'sep=,\n"Scenes, by sentence",,\n,,\n{plain},,,\n\n'.encode()
    yield "a.csv", plain.replace("\n", ",,\n,,\n").encode()
    yield "a.tsv", frame.rename(columns=lambda name: f" {name.replace('_', ' ').title()}").to_csv().encode()
    yield "a.csv", frame.astype({"opens": bool, "vdl": float, "sentence": float}).to_csv().upper().encode()
    yield "a.csv", frame.sort_values("text").iloc[:, ::-1].to_csv(na_rep="NA").encode()
    yield (
        "a.csv",
        unicodedata.normalize("NFD", frame.astype({"end": float}).to_csv(float_format="%e")).encode(),
    )
    yield "a.json", frame.to_json(orient="records", lines=True).encode()


def test_a_table_as_a_spreadsheet_saves_it_reads_like_a_clean_one(tmp_path):
    story = write_pair(tmp_path / "story", *STORY, text=TEXT.replace("the bait.\n", "the bait.\n“Café!”\n"))
    clean = scant.read(story).sentences()
    for name, content in as_saved(clean):
        (tmp_path / name).write_bytes(content)
        back = scant.read(tmp_path / name).sentences()
        assert back[["start", "end", *LABELS]].equals(clean[["start", "end", *LABELS]]), content
        assert list(back.text.str.lower()) == list(clean.text.str.lower())
    assert scant.read(clean.set_index(["document", "sentence"])).sentences().equals(clean)


def test_an_id_that_became_a_number_finds_its_text(tmp_path):
    story = write_pair(write_pair(tmp_path, *STORY, name="01"), KITCHEN, name="02")
    frame = scant.read(story).sentences().astype({"document": int})
    assert scant.read(frame, texts=story).ids == ["01", "02"]
    write_pair(story, name="001")
    assert "has several documents like 1: it has 001, 01" in refusal(frame, texts=story)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda frame: frame.drop(index=3), ":4: error [bad-row] ch1 has no row for sentence 3"),
        (lambda frame: frame.drop(index=0), "ch1 has no row for sentence 0"),
        (lambda frame: frame.drop(index=6), "ch1 has no row for sentence 6 ('A gull stole the bait.')"),
        (lambda frame: frame.assign(sentence=frame.sentence + 1), "no row for sentence 0"),
        (
            lambda frame: pd.concat([frame, frame[2:3]]),
            ":8: error [bad-row] ch1, sentence 2: line 3 has it too",
        ),
        (
            lambda frame: pd.concat([frame, frame[6:].assign(sentence=7)])[["document", "sentence", "vdl"]],
            ":8: error [bad-row] ch1, sentence 7: the text has only 7 sentences",
        ),
        (
            lambda frame: frame.drop(index=1).assign(sentence=range(6)),
            "sentence 1: the text has 'The kitchen smelled of smoke.\\n' before it",
        ),
        (
            lambda frame: edited(frame, text={2: "Later she ran to the harbour."}),
            "sentence 2: the row has 'Later she ran to the harbour.' where the text has 'Later she walked",
        ),
        (
            lambda frame: frame.assign(sentence=frame.sentence[::-1].values),
            "sort all of its columns together",
        ),
        (lambda frame: edited(frame, vdl={1: 3}), "sentence 1: `vdl` is '3'; write 0, 1, 2 or nothing"),
        (lambda frame: edited(frame, opens={1: 0.7}), "`opens` is '0.7'"),
        (lambda frame: edited(frame, segment_type={1: "SSD"}), "is 'SSD'; write SDS, ST or non-scene"),
        (lambda frame: edited(frame, sentence={1: None}), "`sentence` is empty, not a whole number"),
        (lambda frame: edited(frame, document={1: None}), ":2: error [bad-row] `document` is empty"),
        (lambda frame: frame.assign(document="ch9"), "has no document ch9: it has ch1"),
        (lambda frame: frame.assign(document="../ch1"), "'../ch1' cannot name a document"),
        (lambda frame: frame.assign(annotator="/ana"), "'/ana' cannot name a document or an annotator"),
        (lambda frame: frame.drop(columns="sentence"), "it needs the column `sentence`"),
        (lambda frame: frame[["document", "sentence"]], "it needs one of the columns opens, boundary"),
        (lambda frame: frame.assign(Opens=1), "two columns called `opens`"),
        (lambda frame: frame[:0], "it has no rows"),
    ],
)
def test_a_row_that_does_not_fit_is_named(change, expected, story):
    assert expected in refusal(change(scant.read(story).sentences()), texts=story)


def test_a_table_alone_needs_a_text_that_fits_its_offsets(story):
    frame = scant.read(story).sentences()
    assert "has no `text`; pass --texts" in refusal(frame.drop(columns="text"))
    assert "has 31 characters, but `start` and `end` give 22" in refusal(
        edited(frame, text={6: "a " * 15 + "b"})
    )
    assert "limit of 10,000 blank" in refusal(edited(frame, start={6: 10**11}, end={6: 10**11 + 22}))


def test_what_is_no_table_of_sentences_is_refused_by_name(story, cli, tmp_path):
    for command, words in ("segment", "passages from `scant segment`"), ("vdl", "spans from `scant vdl`"):
        cli(command, story, "-o", out := tmp_path / f"{command}.csv")
        assert words in cli("evaluate", story, out, code=1).stderr
    (tmp_path / "sheet.xlsx").write_bytes(b"PK\3\4")
    assert "save the sheet as CSV" in cli("stats", tmp_path / "sheet.xlsx", code=1).stderr
    assert "applies to a table" in cli("export", story, "--format", "jsonl", "--texts", story, code=2).stderr


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_too_many_rows_are_refused(suffix, story, tmp_path, monkeypatch):
    scant.export(story, out := tmp_path / f"sheet{suffix}", format="sentences")
    monkeypatch.setattr(cells, "MAX_ROWS", 6)
    assert "over the limit of 6 rows" in refusal(out)


def test_annotators_and_splits_work_as_in_a_project(cli, tmp_path):
    test = scant.load_corpus("sample").split("test")
    frame = test.by(None).sentences()
    frame.assign(split=frame.document.eq("side-b").map({True: "dev", False: "test"})).to_csv(
        tmp_path / "a.csv"
    )
    corpus = scant.read(tmp_path / "a.csv")
    assert (corpus.annotators, corpus.splits) == (["first", "second"], ["dev", "test"])
    assert scant.read(f"{tmp_path}/a.csv:dev", annotator="second").ids == ["side-b"]

    (team := tmp_path / "team").mkdir()
    (team / "notes.csv").write_text("name,hours\nana,3\n")
    for name, rows in frame.groupby("annotator"):
        rows.assign(annotator="first").to_csv(team / f"{name}.csv")
    pairs = cli("agree", "sample:test").stdout
    assert cli("agree", tmp_path / "a.csv").stdout == cli("agree", team).stdout
    assert cli("agree", team).stdout.splitlines()[:5] == pairs.splitlines()[:5]
    cli("export", team, "--format", "brat", "-o", tmp_path / "project")
    assert (tmp_path / "project" / "second" / "side-b.ann").exists()


def test_an_export_in_a_brat_folder_changes_nothing_and_an_input_is_never_replaced(story, sheet, cli):
    before = cli("stats", story).output
    for _ in range(2):
        for name, format in ("a.csv", "sentences"), ("a.jsonl", "jsonl"), ("a.iob", "iob"):
            cli("export", story, "--format", format, "-o", story / name)
    assert cli("stats", story).output == before
    assert (
        "is an input" in cli("export", sheet, "--format", "sentences", "-o", sheet, "--force", code=1).stderr
    )
    sheet.write_text(pd.read_csv(sheet)[["document", "sentence", "opens"]].to_csv())
    assert "--force" in cli("export", story, "--format", "sentences", "-o", sheet, code=1).stderr


@pytest.mark.parametrize("name", ["sample", "classics"])
def test_a_frame_of_labels_is_scored_with_or_without_the_texts(name):
    test = scant.load_corpus(name).split("test")
    frame = test.sentences(text=False)
    scored = scant.evaluate(test, frame[["document", "sentence", "opens"]]).as_json()
    assert (scored["mean"]["f1"], "vdl" in scored["layers"]) == (1, False)
    layers = scant.evaluate(test, frame[["document", "sentence", "vdl"]].dropna()).as_json()["layers"]
    assert (layers["vdl"]["sentence_balanced_accuracy"], layers["vdl"]["token_f1"]) == (1, None)
    assert "segments" not in layers


def test_gold_in_the_stale_columns_does_not_help_a_prediction():
    test = scant.load_corpus("sample").split("test")
    frame = test.sentences().assign(opens=lambda rows: rows.sentence % 9 == 0)
    with pytest.warns(ScantWarning, match="`opens` was changed"):
        stale = scant.evaluate(test, frame).mean["f1"]
    assert stale == scant.evaluate(test, frame[["document", "sentence", "opens"]]).mean["f1"] < 0.5


def test_what_vdl_writes_is_scored_though_it_skips_a_licence(cli, cli_json, tmp_path):
    marks = (f"*** {word} OF THE PROJECT GUTENBERG EBOOK ORLA ***" for word in ("START", "END"))
    text = "It is free.\n\n{}\n\n{text}\n{}\n\nGive generously.\n".format(*marks, text=TEXT)
    gold = write_pair(tmp_path / "gold", span("T1", "VDL", "The kitchen...smoke", text=text), text=text)
    cli("vdl", gold, "-o", tmp_path / "found")
    cli("vdl", gold, "-o", tmp_path / "found.iob")
    cli("vdl", gold, "--sentences", "-o", tmp_path / "found.csv")
    pairs, tags, rows = (
        cli_json("evaluate", gold, tmp_path / name)["layers"]["vdl"]
        for name in ("found", "found.iob", "found.csv")
    )
    assert json.dumps(tags) == json.dumps(pairs)
    assert rows["sentence_balanced_accuracy"] == pairs["sentence_balanced_accuracy"]


@st.composite
def documents(draw):
    """Segments of two sentences or more, some of which meet inside a sentence."""
    words = st.sampled_from(["Orla sat", "-- Yes\nsir", "=Tom  ran", '"No, no"', "Café\tfor two; or"])
    parts = draw(
        st.lists(
            st.tuples(st.integers(2, 4), st.sampled_from(["SDS", "SDS", "ST", ""])), min_size=1, max_size=6
        )
    )
    count = sum(length + 1 for length, _ in parts)
    text = "".join(f"{draw(words)} came home.\n\n" for _ in range(count))
    sentences = Document("x", text).layout.sentences
    spans, arcs, row, start = [], [], 0, 0
    for number, (length, kind) in enumerate(parts):
        row += length + 1
        inside = draw(st.sampled_from([0, 0, 6, 11])) if row < count else 0
        end = sentences[row - 1][1] - inside
        if kind:
            grade = draw(st.sampled_from([{}, {"grade": 1}, {"grade": 3}]))
            earlier = [one.id for one in spans if one.type == kind == "SDS"]
            if earlier and draw(st.booleans()):
                arcs.append(
                    Relation(f"R{number}", "same_scene", draw(st.sampled_from(earlier)), f"T{number}")
                )
            spans.append(Span(f"T{number}", kind, ((start, end),)).with_attributes(**grade))
        start = end + 1 if inside else end + 2
    for number, (start, end) in enumerate(sentences):
        if length := draw(st.sampled_from([0, 0, 6, end - start])):
            spans.append(Span(f"V{number}", "VDL", ((end - length, end),)))
    return Document("ch1", text, Annotation.of(spans, arcs))


@settings(max_examples=80)
@given(documents(), st.sampled_from([".csv", ".tsv", ".jsonl", ".parquet"]), st.booleans())
def test_table_to_table_is_the_identity(document, suffix, with_texts):
    columns = ["sentence", "start", "end", *LABELS]
    with TemporaryDirectory() as folder:
        scant.export(document, path := Path(folder, f"a{suffix}"), format="sentences")
        back = quietly(path, texts=document if with_texts else None).sentences()
    assert back[columns].equals(scant.read(document).sentences()[columns])


@given(st.lists(st.integers(0, 1), min_size=1, max_size=12), st.sampled_from(["opens", "boundary", "vdl"]))
def test_any_column_of_predictions_comes_back(flags, column):
    original = Document("ch1", numbered_text(len(flags)))
    flags[0] |= column == "opens"
    frame = pd.DataFrame({"document": "ch1", "sentence": range(len(flags)), column: flags})
    (document,) = quietly(frame, texts=original)
    from_spans = Document("ch1", document.text, document.annotation)
    assert list(scant.read(from_spans).sentences()[column]) == flags


@pytest.mark.parametrize(("form", "name"), [("sentences", "a.csv"), ("sentences", "a.tsv"), ("iob", "a.iob")])
def test_a_file_of_labels_is_not_taken_for_a_story(story, cli, tmp_path, form, name):
    cli("export", story, "--format", form, "-o", tmp_path / name)
    assert "--format brat" in cli("segment", tmp_path / name, code=2).stderr


def test_a_sheet_as_gold_is_told_how_to_get_its_texts(story, sheet, cli):
    assert "--texts" in cli("evaluate", sheet, story, code=1).stderr


@pytest.mark.parametrize("labels", [1, [1, 0, 0], pd.Series([1, 0, 0]), pd.Series([1, 0, 0]).to_numpy()])
def test_bare_labels_are_told_to_come_as_a_frame(story, labels):
    with pytest.raises(scant.UsageError, match="DataFrame with `document`"):
        scant.evaluate(story, labels)


def test_in_a_blank_export_the_rows_that_open_a_segment_are_enough():
    frame = quietly(Document("ch1", numbered_text(8))).sentences()
    frame = edited(frame, opens={2: 1, 4: 1, 6: 1}, segment_type={0: "SDS", 2: "ST", 6: "SDS"})
    assert segments(frame) == [("SDS", 0, 1, "s1"), ("ST", 2, 3, None), ("SDS", 6, 7, "s2")]
