"""The official corpus, on a stand-in that has the counts of Table 5.4 and none of its text."""

import hashlib
import json

import pytest
import serving
from serving import closed_port, stored, tarred, write_files, zipped
from stories import KITCHEN, PIER, TEXT, WALK, link, numbered_text, span

import scant
from scant.releases.official import importer as official
from scant.releases.official.thesis import TABLE_5_4, published

server = serving.server

SPELLINGS = {
    "bunnies": ("Bunnies", "Bunnies from the Future", "bunnies"),
    "oz": ("WOZ", "The Wonderful Wizard of Oz", "woz"),
    "sherlock-holmes": ("SherlockHolmes", "The Adventures of Sherlock Holmes", "sherlock"),
    "pride-and-prejudice": ("P&P", "Pride and Prejudice", "prideandprejudice"),
    "two-cities": ("ATaleOf2Cities", "A Tale of Two Cities", "taleoftwocities"),
    "gatsby": ("TheGreatGatsby", "The Great Gatsby", "greatgatsby"),
}
LAYOUTS = {
    "folders": "ScANT/Annotator {n}/{camel}Ch{ch}{P}",
    "file names": "{camel}_CH0{ch}{P}_A{n}",
    "books first": "{title}/Chapter {ch}{part}/ann{n}",
    "run together": "A{n}/{lower}ch{ch}{p}",
    "bare numbers": "{ordinal}_annotator/{lower}-{ch}{dash}",
    "unnamed folders": "{colour}/{title} ch{ch}{part}",
    "unnamed suffixes": "{lower}_ch{ch}{p}_{colour}",
}


def standoff(*lines):
    return "".join(line + "\n" for line in lines).encode()


def stand_in(layout=LAYOUTS["folders"], sds="SDS", st="ST", same="is_in_the_same_scene_as"):
    files, text = {}, numbered_text(60)
    for name in TABLE_5_4:
        work, _, place = name.partition("/ch")
        chapter, _, part = place.partition("-p")
        parts = {
            key: part and lead + part
            for key, lead in {"P": "P", "p": "p", "part": " part ", "dash": "-"}.items()
        }
        titles = dict(zip(("camel", "title", "lower"), SPELLINGS[work], strict=True))
        for n, ordinal, colour in (1, "first", "red"), (2, "2nd", "blue"):
            counts = published(name, f"A{n}")
            kinds = [sds] * counts["sds"] + [st] * counts["st"]
            lines = [span(f"T{i}", kind, f"Step {i} came.", text=text) for i, kind in enumerate(kinds)]
            lines += [link(f"R{i}", same, "T0", f"T{i + 1}") for i in range(counts["sds"] - counts["scenes"])]
            stem = layout.format(n=n, ordinal=ordinal, colour=colour, ch=chapter, **parts, **titles)
            files |= {f"{stem}.txt": text.encode(), f"{stem}.ann": standoff(*lines)}
    return files


@pytest.fixture(autouse=True)
def figshare(server, tmp_path, monkeypatch):
    """Stands in for figshare in every test, and gives a way to publish files there."""
    monkeypatch.setattr(official, "ARTICLE", f"{server.url}/articles/7")
    monkeypatch.chdir(tmp_path)  # in a checkout, `scant` is a folder, and a path wins over a corpus

    def publish(files):
        listing = []
        for number, (name, content) in enumerate(files.items()):
            server.files[f"files/{number}"] = content
            md5 = hashlib.md5(content).hexdigest()
            listing.append(
                {"name": name, "download_url": f"{server.url}/files/{number}", "computed_md5": md5}
            )
        server.files["articles/7"] = json.dumps({"files": listing}).encode()

    return publish


@pytest.fixture
def fetch(cli, tmp_path):
    return lambda files, *options, code=0: cli(
        "corpus", "fetch", "scant", "--from", write_files(tmp_path / "given", files), *options, code=code
    )


def differing(result):
    """The rows that differ from the thesis."""
    return [(row["id"], row["annotator"]) for row in json.loads(result.stdout)["documents"] if row["differs"]]


def test_the_table_adds_up_to_the_totals_in_the_thesis():
    assert list(map(sum, zip(*TABLE_5_4.values(), strict=True))) == [
        2796,
        55635,
        191,
        210,
        6,
        85,
        180,
        208,
        129,
        2,
    ]


def test_from_figshare(figshare, server, cli):
    figshare({"ScANT.zip": zipped(stand_in()), "Guidelines.docx": zipped({"word/document.xml": b""})})
    result = cli("corpus", "fetch", "scant")
    assert all(part in result.stdout for part in ("CC BY-NC 4.0", "Alrashid", "191 (191)", "in 0 of 32 rows"))
    assert "passed over 1 other file: Guidelines.docx" in result.stderr
    assert "Guidelines.docx" in cli("corpus", "show", "scant", "--datasheet").stdout
    corpus = scant.load_corpus("scant")
    assert (corpus.annotator, corpus.annotators, set(corpus.ids)) == ("A1", ["A1", "A2"], set(TABLE_5_4))
    assert [len(corpus.split(name)) for name in ("train", "dev", "test")] == [10, 4, 2]
    assert corpus.split("test").ids == ["gatsby/ch1", "gatsby/ch3"]
    cli("agree", "scant")
    assert cli("corpus", "fetch", "scant").stdout == result.stdout
    assert len(server.asked) == 3


@pytest.mark.parametrize("layout", LAYOUTS)
def test_annotators_and_texts_are_found_in_any_layout(layout, fetch):
    result = fetch(stand_in(LAYOUTS[layout]), "--format", "json")
    assert differing(result) == []
    assert ("no name says A1 or A2" in result.stderr) == layout.startswith("unnamed")


def test_texts_may_lie_apart_in_nested_archives(fetch):
    files = stand_in(LAYOUTS["file names"])
    texts = {name.replace("_A1", "")[:-4] + ".TXT": text for name, text in files.items() if "A1.txt" in name}
    labels = {name: content for name, content in files.items() if name.endswith(".ann")}
    archive = zipped({"texts.tgz": tarred(texts), "labels.zip": zipped(labels), "__MACOSX/._x.ann": b"\xff"})
    result = fetch({"21517908": archive}, "--format", "json")
    assert differing(result) == []
    assert "warning" not in result.stderr


def test_loose_files_from_a_mirror(figshare, server, cli):
    files = {"Gatsby ch1 A1.txt": TEXT.encode(), "Gatsby ch1 A1.ann": standoff(KITCHEN)}
    figshare(files)
    server.files = {
        f"mirror/{name}": content for name, content in (files | {"7": server.files["articles/7"]}).items()
    }
    assert "found nothing by A2" in cli("corpus", "fetch", "scant", "--mirror", f"{server.url}/mirror").stderr
    assert scant.load_corpus("scant").ids == ["gatsby/ch1"]


def test_other_type_names_are_guessed_and_said(fetch):
    result = fetch(stand_in(sds="Scene", st="Scene-Trans", same="Same"), "--format", "json")
    assert differing(result) == []
    assert "read the type Scene as SDS" in result.stderr


def test_a_misread_shows_and_map_mends_it(fetch, own_cache):
    files = stand_in(st="Bridge")
    result = fetch(files)
    assert "0 (85)" in result.stdout
    assert "--map Bridge=TYPE" in result.stderr
    assert "move" in fetch(files, "--map", "Bridge=ST", code=1).stderr
    (own_cache / "scant" / "1.0.0").rename(own_cache / "aside")
    assert differing(fetch(files, "--map", "Bridge=ST", "--format", "json")) == []


def test_it_loads_despite_breaches_and_broken_records(fetch, cli):
    moved_in_brat = f"T3\tSDS {TEXT.index('Back')} {len(TEXT) - 1}\t{TEXT[TEXT.index('Back') : -1]}"
    lines = (
        KITCHEN,
        span("T2", "SDS", "The kitchen...harbour."),
        moved_in_brat,
        link("R1", "same_scene", "T1", "T9"),
    )
    files = {
        "A1/oz2.txt": TEXT.encode(),
        "A1/oz2.ann": standoff(*lines, "not a record", "T7\tSDS 9000 9007\tnowhere"),
        "A1/mystery.txt": TEXT.encode(),
        "A1/mystery.ann": standoff(KITCHEN),
        "A1/chapter 3.txt": f"{TEXT}Dorothy left.\n".encode(),
        "A1/chapter 3.ann": standoff(KITCHEN),
        "A1/gatsby1.ann": standoff(KITCHEN),
        "A1/gatsby3.txt": b"caf\xe9",
        "pilot/oz2.txt": TEXT.encode(),
        "pilot/oz2.ann": b"",
        "README.txt": b"Read me.",
    }
    notes = fetch(files).stderr
    for remark in (
        *(
            "[sds-overlap]: A1/oz2.ann:2",
            "mended 1 error [raw-newline]",
            "[dangling-reference]",
            "[malformed-record]",
        ),
        *(
            "gatsby1.ann: left out",
            "not UTF-8",
            "pilot/oz2.ann: left out",
            "README.txt",
            "5.4: other/mystery",
        ),
    ):
        assert remark in notes
    corpus = scant.load_corpus("scant")
    assert corpus.ids == ["other/mystery", "oz/ch2", "oz/ch3"]
    assert len(corpus["oz/ch2"].spans) == 3
    cli("export", "scant", "--format", "sentences")
    assert "sds-overlap" in cli("validate", "scant", code=1).stdout


@pytest.mark.parametrize(
    ("text", "offsets_of", "ids", "remark"),
    [
        (TEXT + "\n", None, ["oz/ch2"], "text differs"),
        ("\ufeff" + TEXT.replace("\n", "\r\n"), None, ["oz/ch2"], "moved 2 spans"),
        ("Chapter 2\n\n" + TEXT, None, ["oz/ch2"], "moved 2 spans"),
        (TEXT.replace("\n", "\r\n"), TEXT, ["oz/ch2"], "to where the text has the quoted words"),
        (TEXT.replace("she walked to the", "that night, fog hid a"), None, ["oz/ch2-a2"], "as oz/ch2-a2"),
    ],
    ids=["last line", "line endings", "heading", "resaved since", "reworded"],
)
def test_copies_that_differ(text, offsets_of, ids, remark, fetch):
    quotes = {"T1": "Later...harbour.", "T2": "Fenwick...sang."}
    second = [span(name, "SDS", quote, text=offsets_of or text) for name, quote in quotes.items()]
    files = {"A1/oz2.txt": TEXT.encode(), "A1/oz2.ann": standoff(KITCHEN, WALK, PIER)}
    assert remark in fetch(files | {"A2/oz2.txt": text.encode(), "A2/oz2.ann": standoff(*second)}).stderr
    corpus = scant.load_corpus("scant", annotator="A2")
    assert corpus.ids == ids
    [document] = corpus
    assert [one.quote(document.text) for one in document.spans] == [line.split("\t")[2] for line in second]


def test_fetching_again_repairs_but_keeps_edits(figshare, own_cache, cli):
    figshare({"ScANT.tar.gz": tarred(stand_in())})
    cli("corpus", "fetch", "scant")
    folder = own_cache / "scant" / "1.0.0"
    whole, edit = stored(folder), {"annotations/A1/oz/ch2.ann": b""}
    write_files(folder, {"annotations/A2/oz/ch2.txt": b"?", "manifest.json": b"{"} | edit)
    assert "kept 1 edited file" in cli("corpus", "fetch", "scant", code=1).stderr
    assert stored(folder) == whole | edit
    (folder / "annotations/A1/oz/ch2.ann").unlink()
    cli("corpus", "fetch", "scant")
    assert stored(folder) == whole


@pytest.mark.parametrize(
    ("name", "answer", "cause"),
    [
        ("articles/7", b"<html>Down for maintenance</html>", "not a list of files"),
        ("articles/7", b'{"files": [{"name": "a", "download_url": "", "computed_md5": ""}]}', "checksums"),
        ("articles/7", b'{"files": []}', "found no brat annotations"),
        ("files/0", b"<html>Sign in</html>", "web page"),
        ("files/0", zipped({}), "does not match its checksum"),
        ("files/0", lambda handler: handler.answer(b"PK", length=99), "connection was cut"),
    ],
    ids=["error page", "no checksum", "no files", "login page", "checksum", "cut"],
)
def test_a_failed_download_stores_nothing(name, answer, cause, figshare, server, own_cache, cli):
    figshare({"ScANT.zip": zipped({"README.md": b""})})
    server.files[name] = answer
    assert cause in cli("corpus", "fetch", "scant", code=1).stderr
    assert stored(own_cache) == {}


def test_no_network(own_cache, cli, monkeypatch):
    with closed_port() as url:
        monkeypatch.setattr(official, "ARTICLE", f"{url}/articles/7")
        assert "--from" in cli("corpus", "fetch", "scant", code=1).stderr
    assert stored(own_cache) == {}
