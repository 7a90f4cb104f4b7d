"""Properties of every reader on damaged input, and what fuzzing found. `tools/fuzz.py` runs them longer."""

import json
import re
from functools import partial
from io import BytesIO

import books
import fuzzing
import numpy as np
import pytest
from fuzzing import RECORDS, saved_model, sound
from hypothesis import given, settings
from hypothesis import strategies as st
from installed import need
from stories import TEXT, write_pair

import scant

quick = settings(max_examples=30)
PLACES = st.integers(0, 255)
ODD_TEXT = [
    "",
    " ",
    "\t",
    "\n",
    "\r\n",
    "\r",
    "\ufeff",
    "\u2028",
    "\0",
    "\x1c",
    "é",
    "😀",
    ".",
    '"',
    "<",
    "&",
]
ODD_VALUES = st.sampled_from(
    [None, True, -1, 0, 1, 2, 7, 0.5, 10**9, 10**30, float("nan"), float("inf"), [], {}, [[]], [0, 0]]
) | st.sampled_from([*ODD_TEXT, "x", "\ud800", "../x", "a/b", "a b", "SDS", "ST", "s9", "Nonscene", "012"])
BRAT_PIECES = [*ODD_TEXT, *"T1 T3 T9 E1 R1 * # SDS ST VDL Time same_scene 0 4 27 57 58 90 199 ; : ;0".split()]
CELLS = [*ODD_TEXT, *"0 1 2 7 99999 ² , ; ' ST SDS s1 s9 .. token segment notes grade".split()]
XML_PIECES = [
    *(*ODD_TEXT, "<sds>", "</sds>", "<text>", "</text>", '<scene id="s1">', "</scene>", "<st/>", "0 9;"),
    *('<time offsets="0 9;4 12"/>', "<time>dawn</time>", '<char code="0"/>', "&#xFEFF;", "s2", "-1", "5"),
]


def spliced(content, edits):
    """Replace a few words, numbers or marks."""
    parts = re.findall(r"\w+|\W", content)
    for high, low, length, new in edits:
        start = (high * 256 + low) % (len(parts) + 1)
        parts[start : start + length] = [new]
    return "".join(parts)


def splices(pieces, most=3):
    return st.lists(st.tuples(PLACES, PLACES, st.integers(0, 2), st.sampled_from(pieces)), max_size=most)


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def restructured(edits, content):
    """Replace, drop or repeat a few values of a JSON file."""
    top = [json.loads(content)]
    for place, action, new in edits:
        holder, key = (found := list(slots(top)))[place % len(found)]
        if action == "drop" and holder is not top:
            del holder[key]
        elif action == "repeat" and isinstance(holder, list):
            holder.append(holder[key])
        else:
            holder[key] = json.loads(json.dumps(new))
    return json.dumps(top[0]).encode()


def overwritten(edits, content):
    changed = bytearray(content)
    for place, new in edits:
        start = place % (len(changed) + 1)
        changed[start : start + max(1, len(new))] = new
    return bytes(changed)


def rearranged(place, change, content):
    """Change one array of an npz file, chosen by its name or by a number."""
    arrays = dict(np.load(BytesIO(content)))
    name = place if place in arrays else sorted(arrays)[place % len(arrays)]
    np.savez(out := BytesIO(), **arrays | {name: change(arrays[name])})
    return out.getvalue()


def starting_with(value, array):
    return np.append(value, array.ravel()[1:]).reshape(array.shape)


ARRAY_CHANGES = [
    *(np.transpose, np.ravel, np.flip, np.zeros_like, np.atleast_3d),
    *(lambda array: array[1:], lambda array: array[..., :1], lambda array: array.ravel()[0]),
    *(partial(starting_with, value) for value in (-1, 7, 10**9, 0.5, np.nan, np.inf, 1j, "x")),
]
IN_ARRAYS = st.builds(partial, st.just(rearranged), PLACES, st.sampled_from(ARRAY_CHANGES))
ACTIONS = st.sampled_from(["set", "set", "drop", "repeat"])
IN_JSON = st.builds(
    partial, st.just(restructured), st.lists(st.tuples(PLACES, ACTIONS, ODD_VALUES), min_size=1, max_size=2)
)
IN_BYTES = st.builds(
    partial,
    st.just(overwritten),
    st.lists(st.tuples(st.integers(0, 2**16 - 1), st.binary(max_size=4)), min_size=1, max_size=3),
)


def changed_file(data, folder):
    name = data.draw(st.sampled_from(sorted(path for path in folder.rglob("*.*")))).relative_to(folder)
    return name, data.draw({".json": IN_JSON, ".npz": IN_ARRAYS | IN_BYTES}.get(name.suffix, IN_BYTES))


@quick
@given(
    st.lists(st.sampled_from(RECORDS), max_size=8, unique=True), splices(BRAT_PIECES), splices(ODD_TEXT, 1)
)
def test_brat(records, edits, text_edits):
    fuzzing.check_brat(spliced("\n".join(records) + "\n", edits), spliced(TEXT, text_edits))


@quick
@given(IN_JSON)
def test_stss(change):
    fuzzing.check_file(".json", change((sound("stss") / "ch1.json").read_bytes()))


@quick
@given(IN_JSON | IN_BYTES)
def test_jsonl(change):
    fuzzing.check_bundle(".jsonl", change(sound("ch1.jsonl").read_bytes()))


@quick
@given(splices(CELLS, 6), IN_BYTES, st.sampled_from([".csv", ".csv", ".csv", ".tsv", ".parquet"]))
def test_table(edits, change, suffix):
    content = sound(f"ch1{suffix}").read_bytes()
    fuzzing.check_bundle(
        suffix, spliced(content.decode(), edits).encode() if suffix == ".csv" else change(content)
    )


@quick
@given(splices([*ODD_TEXT, "-DOCSTART-", "#", *"B I O E U B-SDS I-ST Time".split()], 6))
def test_iob(edits):
    fuzzing.check_bundle(".iob", spliced(sound("ch1.iob").read_text(), edits).encode())


@quick
@given(splices(XML_PIECES))
def test_sceneml(edits):
    fuzzing.check_file(".xml", spliced((sound("sceneml") / "ch1.xml").read_text("utf-8"), edits).encode())


@quick
@given(IN_JSON | IN_BYTES)
def test_project(change):
    fuzzing.check_project(change(b'{"annotators": ["a", "c"]}'))


@quick
@given(st.sampled_from(["release", "offsets"]), st.data())
def test_release(kind, data):
    fuzzing.check_release(kind, *changed_file(data, sound(kind)))


def installed_model(kind):
    description = json.loads((saved_model(kind) / "model.json").read_bytes())
    need(description["model"], **description["settings"])
    return saved_model(kind)


QUICK_MODELS = ["even", "random", "majority", "texttiling", "vdl-majority", "svm", "knn", "segmenter", "vdl"]


@quick
@given(st.sampled_from(QUICK_MODELS), st.data())
def test_model(kind, data):
    fuzzing.check_model(kind, *changed_file(data, installed_model(kind)))


def replacing(old, new):
    return lambda content: re.sub(old.encode(), new.encode("latin-1"), content, count=1)


@pytest.mark.parametrize(
    ("content", "text", "quotes"),
    [
        ("T1\0\tSDS 0 6\tGo on.", "Go on.", ["Go on."]),
        ("T1\tSDS 0 6\tGo on.\nT2\tTime 0 1;2 3\tG  ", "Go on.", ["Go on.", "G"]),
    ],
    ids=["control character in an id", "blank fragment"],
)
def test_an_odd_but_valid_span_survives_xml(content, text, quotes, tmp_path):
    scant.export(write_pair(tmp_path / "in", content, text=text), tmp_path / "a.xml", format="sceneml")
    assert [span.quote(text) for span in scant.read(tmp_path / "a.xml")["a"].spans] == quotes


def test_a_byte_order_mark_alone_is_no_text(tmp_path):
    assert fuzzing.errors(write_pair(tmp_path, "T1\tSDS 0 1\t\ufeff", text="\ufeffGo on.")) == {"bad-offsets"}


def in_a_scene(inner, after=""):
    return f'<a><scene id="s">{inner}</scene><text><sds scene="s">At dawn.</sds></text>{after}</a>'


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xml", in_a_scene("", '<nplink type="long ago" scene1="s" scene2="s"/>'), "must be one word"),
        ("a.xml", in_a_scene('<time offsets="0 5;3 7"/>'), "overlap"),
        ("a.xml", in_a_scene('<scene id="t"/>'), "inside another"),
        ("a.xml", '<!DOCTYPE a SYSTEM "a.dtd"><a><sds>Caf&eacute;</sds></a>', "&eacute; is not defined"),
        ("a.xml", '<!DOCTYPE a [<!ATTLIST a b CDATA "c">]><a><sds>Go.</sds></a>', "declares attributes"),
        ("a.json", '{"text": "Go.", "scenes": 0}', "not a list"),
        (
            "a.json",
            json.dumps({"text": "Go.", "scenes": [], "sentences": [{"begin": 0, "end": 3}] * 2}),
            "overlap at offset 0",
        ),
    ],
    ids=range(7),
)
def test_a_file_that_would_be_misread_is_refused(name, content, cause, tmp_path):
    (tmp_path / name).write_text(content)
    (problem,) = scant.validate(tmp_path / name, schema="none").problems
    assert cause in problem.message


def test_markup_inside_a_mention_does_not_shorten_it(tmp_path):
    (tmp_path / "a.xml").write_text(in_a_scene("<time>At <i>dawn</i></time>"))
    assert scant.read(tmp_path)["a"].spans[1].fragments == ((0, 7),)


SENTENCES = "sentences/ch1.json"


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("manifest.json", r'"words": \d+', '"words": NaN', "malformed"),
        ("manifest.json", r'"words": \d+', '"words": -1', "no text can have"),
        ("manifest.json", r'"characters": \d+', '"characters": "9"', "Expected `int`"),
        ("manifest.json", r'"characters": \d+', '"characters": 9', "not the text"),
        ("manifest.json", '"sceneml"', '"scenml"', "unknown schema"),
        ("manifest.json", '"main"', '"nobody"', "default annotator"),
        ("annotations/main/ch1.txt", "O", "\xff", "not UTF-8"),
        (SENTENCES, ".*", "null", "Expected `object`"),
        (SENTENCES, "main", "other", "no labels by main"),
        (SENTENCES, r"\[0,27\]", "[27,0]", "do not fit"),
        (SENTENCES, '"s1"', "null", "impossible segment"),
        (SENTENCES, r"\[0,2\]", "[0,1000000000000]", "does not hold it"),
        (SENTENCES, '"vdl":"0', '"vdl":"', "one label for each"),
    ],
)
def test_a_release_that_was_edited_with_its_checksums_is_refused(name, old, new, cause, tmp_path, cli):
    copy = fuzzing.edited(sound("release"), tmp_path, name, replacing(old, new), "manifest.json")
    message = cli("stats", copy, code=1).stderr
    assert "is damaged" in message and cause in message


def taken_from(kind, name):
    return lambda _: (saved_model(kind) / name).read_bytes()


@pytest.mark.parametrize(
    ("kind", "name", "change", "cause"),
    [
        ("even", "numbers.json", replacing(r"0\.5", "NaN"), "threshold"),
        ("even", "numbers.json", replacing(r"0\.5", '"high"'), "threshold"),
        ("even", "numbers.json", replacing(r"0\.5", "2"), "threshold"),
        ("even", "numbers.json", replacing('"rate": [^}]*', '"rate": 1e9'), "rate"),
        ("even", "model.json", replacing(r'"texts": \[[^]]*\]', '"texts": true'), "texts"),
        ("even", "model.json", replacing('"seed": 0', '"seed": Infinity'), "seed"),
        ("random", "model.json", replacing('"seed": 0', '"seed": -1'), "seed"),
        ("texttiling", "numbers.json", replacing('"block": [^}]*', '"block": 0'), "block"),
        ("texttiling", "numbers.json", replacing('"block": [^}]*', '"block": 10.0'), "block"),
        ("vdl-majority", "class.json", replacing(".*", "Infinity"), "Expected `int`"),
        ("vdl-majority", "class.json", replacing(".*", "7"), "unknown label 7"),
        ("segmenter", "network.onnx", replacing("", "?"), "ONNX"),
        ("segmenter", "network.onnx", taken_from("vdl", "network.onnx"), "missing from input"),
        ("segmenter", "tokenizer.json", replacing("", "?"), "Tokenizer"),
        ("segmenter", "segmenter.json", replacing("102", '"x"'), "separator"),
        ("segmenter", "segmenter.json", replacing("102", "-1"), "no piece -1"),
        ("vdl", "tokenizer.json", replacing(r'"unk_token": ?"', '"unk_token":"x'), "UNK"),
        ("vdl", "tokenizer.json", replacing(r'"door": ?\d+', '"door":1000000000'), "1000000000"),
        ("segmenter", "tokenizer.json", replacing(r'"door": ?\d+', '"door":30522'), "30522"),
        ("vdl", "tagger.json", replacing("102", "1000000"), "no piece 1000000"),
        ("vdl", "tagger.json", replacing(r"0\.2", "7"), "thresholds"),
        ("vdl", "tagger.json", replacing(r', "whole": 0\.2', ""), "whole"),
        ("svm", "tfidf.json", replacing(r'"\w+", ', ""), "number of weights"),
        ("svm", "tfidf.json", replacing(r'"\w+"', '"zzz"'), "in order"),
        ("svm", "tfidf.json", replacing(r"\], \[.*", "], null]"), "number of weights"),
        ("svm", "tfidf.json", replacing(r"\d\.\d+", "NaN"), "Expected `float`"),
        ("svm", "weights.npz", partial(rearranged, "weights", np.transpose), "shape"),
        ("svm", "weights.npz", partial(rearranged, "bias", lambda bias: bias[:1]), "shape"),
        ("svm", "weights.npz", partial(rearranged, "weights", partial(starting_with, np.nan)), "finite"),
        ("svm", "weights.npz", partial(rearranged, "classes", partial(starting_with, 7)), "unknown label"),
        ("knn", "weights.npz", partial(rearranged, "labels", partial(starting_with, 7)), "unknown label"),
        ("knn", "weights.npz", partial(rearranged, "shape", lambda shape: np.add(shape, [0, 1])), "shape"),
        ("knn", "weights.npz", partial(rearranged, "data", partial(starting_with, np.nan)), "NaN"),
        ("token-svm", "features.json", replacing('"bias", ', ""), "shape"),
        ("crf-vdl", "weights.crfsuite", taken_from("token-crf", "weights.crfsuite"), "unknown label"),
        ("bert-pair", "encoder/head.safetensors", lambda head: head[:-4] + b"\xff" * 4, "finite"),
    ],
)
def test_a_model_that_was_edited_with_its_checksums_is_refused(kind, name, change, cause, tmp_path):
    with pytest.raises(scant.ScantError, match=f"(?s)is damaged.*{cause}"):
        scant.load_model(fuzzing.edited(installed_model(kind), tmp_path, name, change, "model.json"))


BOOK_PIECES = [
    *(
        *ODD_TEXT,
        books.A,
        books.B * 3,
        books.PREFACE,
        "<p>So:</p>",
        "<p>XXX</p>",
        "<hr/>",
        "<br/>",
        "<p>&#160;</p>",
    ),
    *(
        f"<{tag}>{words}</{tag}>"
        for tag in ("h1", "h2", "p", "head")
        for words in ("Chapter 1", "Chapter 2", "II")
    ),
    *(
        f"<h2>{words}</h2>"
        for words in ("Part One", "Preface", "Contents", "Notes", "THE END", "Nets", "Smoke")
    ),
    *(
        '<img alt="Chapter 3"/>',
        '<img alt="A"/>',
        '<a id="a"/>',
        '<a href="#a">1</a>',
        '<milestone unit="chapter"/>',
    ),
    *("<p>*** START OF THE PROJECT GUTENBERG EBOOK X ***</p>", "<!--", "</p>", "<div>", '<lb break="no"/>'),
]
WRAPPERS = st.sampled_from(
    [
        *(
            f'<div type="{kind}" epub:type="{kind}">{{}}</div>'
            for kind in ("chapter", "part", "preface", "toc", "")
        ),
        *(f'<div class="{name}">{{}}</div>' for name in ("chapter", "stanza", "footnote", "ct", "dropcap")),
        *(f"<{tag}>{{}}</{tag}>" for tag in ("h2", "pre", "q", "front", "back", "aside", "choice")),
    ]
)
BODIES = st.recursive(
    st.lists(st.sampled_from(BOOK_PIECES), max_size=6).map("".join),
    lambda inner: st.lists(inner, max_size=4).map("".join) | st.builds(str.format, WRAPPERS, inner),
)
LABELS = st.sampled_from(["", "Smoke", "Chapter 1", "Part One", "Preface", "Notes", "Start", "2"])
PAGES = st.sampled_from(["1.xhtml", "2.xhtml", "2.xhtml#a", "3.xhtml", "lost"])
ENTRIES = st.tuples(LABELS, PAGES) | st.tuples(LABELS, PAGES, st.tuples(LABELS, PAGES))


@quick
@given(
    st.lists(BODIES, min_size=1, max_size=3),
    st.lists(ENTRIES, max_size=3),
    st.lists(st.tuples(st.sampled_from(["text", "preface"]), PAGES), max_size=1),
    st.lists(st.tuples(st.integers(0, 5000), st.binary(max_size=2)), max_size=1),
)
def test_book(bodies, contents, guide, damage):
    whole = "".join(bodies)
    fuzzing.check_book(".epub", overwritten(damage, books.epub(bodies, contents, guide=guide)))
    fuzzing.check_book(".html", overwritten(damage, whole.encode()))
    fuzzing.check_book(".tei", books.tei(whole).encode())
