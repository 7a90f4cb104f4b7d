"""The official corpus, on a stand-in that has the counts of Table 5.4 and none of its text."""

import hashlib
import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest
import serving
from serving import closed_port, stored, tarred, write_files, zipped
from stories import link, numbered_text, span

import scant
from scant.releases.official import figshare as api
from scant.releases.official.thesis import TABLE_5_4, published

server = serving.server

STEPS = numbered_text(60)
OZ = "ScANT/Annotator 2/WOZCh2"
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
    "a folder for both": "ScANT A1 and A2/a{n}/{lower}-chapter-{ch}{p}",
}


def standoff(*lines):
    return "".join(line + "\n" for line in lines).encode()


def stand_in(layout=LAYOUTS["folders"], sds="SDS", st="ST", same="is_in_the_same_scene_as"):
    files, text = {}, STEPS
    for name in TABLE_5_4:
        work, _, place = name.partition("/ch")
        chapter, _, part = place.partition("-p")
        parts = {key: part and lead + part for key, lead in {"P": "P", "p": "p", "part": " part "}.items()}
        titles = dict(zip(("camel", "title", "lower"), SPELLINGS[work], strict=True))
        for n, colour in (1, "red"), (2, "blue"):
            counts = published(name, f"A{n}")
            kinds = [sds] * counts["sds"] + [st] * counts["st"]
            lines = [span(f"T{i}", kind, f"Step {i} came.", text=text) for i, kind in enumerate(kinds)]
            lines += [link(f"R{i}", same, "T0", f"T{i + 1}") for i in range(counts["sds"] - counts["scenes"])]
            stem = layout.format(n=n, colour=colour, ch=chapter, **parts, **titles)
            files |= {f"{stem}.txt": text.encode(), f"{stem}.ann": standoff(*lines)}
    return files


@pytest.fixture(autouse=True)
def figshare(server, tmp_path, monkeypatch):
    """Stands in for figshare in every test, and gives a way to publish files there."""
    monkeypatch.setattr(api, "ARTICLE", f"{server.url}/articles/7")
    monkeypatch.chdir(tmp_path)  # in a checkout, `scant` is a folder, and a path wins over a corpus

    def publish(files, largest_page=1000, turns_pages=True):
        listing, folders = [], {}
        for number, (path, content) in enumerate(files.items()):
            folder, _, name = path.rpartition("/")
            folders |= {str(number): folder} if folder else {}
            server.files[f"files/{number}"] = content
            url, md5 = f"{server.url}/files/{number}", hashlib.md5(content).hexdigest()
            listing.append({"id": number, "name": name, "download_url": url, "computed_md5": md5})

        def page(handler):
            query = {key: int(value) for key, [value] in parse_qs(urlsplit(handler.path).query).items()}
            size = min(query.get("page_size", 10), largest_page)
            handler.answer(json.dumps(listing[(query["page"] - 1) * size * turns_pages :][:size]).encode())

        article = {"files": listing[:10], "folder_structure": folders}
        server.files |= {
            "articles/7/versions/1": json.dumps(article).encode(),
            "articles/7/versions/1/files": page,
        }
        return article | {"files": listing}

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
    corpus = scant.load_corpus("scant")
    assert (corpus.annotator, corpus.annotators, set(corpus.ids)) == ("A1", ["A1", "A2"], set(TABLE_5_4))
    assert [len(corpus.split(name)) for name in ("train", "dev", "test")] == [10, 4, 2]
    assert corpus.split("test").ids == ["gatsby/ch1", "gatsby/ch3"]
    cli("agree", "scant")
    assert cli("corpus", "fetch", "scant").stdout == result.stdout
    assert len(server.asked) == 5


@pytest.mark.parametrize("largest_page", [1000, 16, 10])
def test_loose_files_are_paged_through_and_stay_in_their_folders(largest_page, figshare, server, cli):
    figshare(stand_in(), largest_page)
    assert differing(cli("corpus", "fetch", "scant", "--format", "json")) == []
    assert len(server.clients) == 1


def test_a_list_that_is_cut_short_is_not_published(figshare, own_cache, cli):
    figshare(stand_in(), largest_page=10, turns_pages=False)
    assert "only 5 of the 32 annotations" in cli("corpus", "fetch", "scant", code=1).stderr
    assert not (own_cache / "scant").exists()


@pytest.mark.parametrize("layout", ["folders", "file names"])
def test_from_a_mirror(layout, figshare, server, cli):
    files = stand_in(LAYOUTS[layout])
    article = figshare(files)
    cut = server.files["articles/7/versions/1"]
    server.files = {f"mirror/{name}": content for name, content in (files | {"7": cut}).items()}
    command = "corpus", "fetch", "scant", "--mirror", f"{server.url}/mirror", "--format", "json"
    assert "stops at 10 files" in cli(*command, code=1).stderr
    server.files["mirror/7"] = json.dumps(article).encode()
    assert differing(cli(*command)) == []


@pytest.mark.parametrize("layout", LAYOUTS)
def test_plain_layouts(layout, fetch):
    result = fetch(stand_in(LAYOUTS[layout]), "--format", "json")
    assert differing(result) == []
    assert "warning" not in result.stderr


def test_a_source_for_each_annotator(tmp_path, cli):
    files = stand_in("A{n}/{lower}-ch{ch}{p}")
    write_files(
        tmp_path, files | {"A2.zip": zipped({name[3:]: files[name] for name in files if "A2" in name})}
    )
    assert (
        differing(cli("corpus", "fetch", "scant", "--from", "A1", "--from", "A2.zip", "--format", "json"))
        == []
    )


def test_texts_may_lie_apart_in_nested_archives(fetch):
    files = stand_in(LAYOUTS["file names"])
    texts = {name.replace("_A1", "")[:-4] + ".TXT": text for name, text in files.items() if "A1.txt" in name}
    labels = {name: content for name, content in files.items() if name.endswith(".ann")}
    archive = zipped({"texts.tgz": tarred(texts), "labels.zip": zipped(labels), "__MACOSX/._x.ann": b"\xff"})
    result = fetch({"21517908": archive}, "--format", "json")
    assert differing(result) == []
    assert "warning" not in result.stderr


def draft(result):
    return "file\t" + result.stderr.partition("\nfile\t")[2]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n")])
def test_other_names_take_a_mapping(saved, figshare, server, own_cache, tmp_path, cli):
    figshare(stand_in("{colour}/{title} ch{ch}{part}") | {"pilot.ann": b""})
    rows = draft(cli("corpus", "fetch", "scant", code=1))
    assert "red/The Great Gatsby ch3.ann\t\tgatsby/ch3\n" in rows
    assert not (own_cache / "scant").exists()
    rows = re.sub(r"(?m)^(blue.*?\t)", r"\1A2", re.sub(r"(?m)^(red.*?\t)", r"\1A1", rows))
    write_files(tmp_path, {"m.tsv": saved(rows).encode()})
    assert (
        "no annotator or no id: pilot.ann"
        in cli("corpus", "fetch", "scant", "--mapping", "m.tsv", code=1).stderr
    )
    write_files(tmp_path, {"m.tsv": saved(rows.replace("pilot.ann\t\t", "pilot.ann\t\t-")).encode()})
    assert differing(cli("corpus", "fetch", "scant", "--mapping", "m.tsv", "--format", "json")) == []
    assert server.asked.count("files/0") == 1


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("nowhere.ann\tA1\toz/ch2", "there is no file 'nowhere.ann'"),
        (f"{OZ}.ann\tTom\toz/ch2", "write A1 or A2"),
        (f"{OZ}.ann\tA2\t../ch2", "write one like oz/ch2"),
        (f"{OZ}.ann\tA1\toz/ch2", "the annotator and id of another file"),
        (f"{OZ}.ann\tA2\toz/ch2\n{OZ}.ann\tA2\toz/ch9", "two rows"),
    ],
)
def test_a_wrong_mapping(row, cause, fetch, tmp_path):
    (tmp_path / "m.tsv").write_text(f"file\tannotator\tid\n{row}\n")
    assert cause in fetch(stand_in(), "--mapping", "m.tsv", code=1).stderr


def test_a_part_of_the_corpus_needs_a_mapping_and_always_says_what_it_is(fetch, tmp_path, cli):
    files = {name: content for name, content in stand_in().items() if "Annotator 1" in name}
    (tmp_path / "m.tsv").write_text(draft(fetch(files, code=1)))
    lacking = "only 16 of the 32 annotations"
    assert lacking in fetch(files, "--mapping", "m.tsv").stderr
    assert lacking in cli("corpus", "fetch", "scant").stderr
    assert lacking in cli("corpus", "show", "scant").stdout


def test_types_are_never_guessed(fetch, own_cache):
    files = stand_in(sds="Scene", st="Bridge")
    assert "types that SceneML lacks: Bridge, Scene" in fetch(files, code=1).stderr
    assert stored(own_cache) == {}
    assert differing(fetch(files, "--map", "Scene=SDS", "--map", "Bridge=ST", "--format", "json")) == []
    assert "move" in fetch(files, "--map", "Scene=ST", "--map", "Bridge=SDS", code=1).stderr


def test_breaches_load_as_they_are_and_show(fetch, cli):
    files = stand_in()
    files[f"{OZ}.ann"] += standoff(
        span("T90", "SDS", "Step 0 came.", text=STEPS),
        span("T91", "Mood", "Step 0", text=STEPS),
        link("R90", "same_scene", "T1", "T99"),
    )
    result = fetch(files, "--format", "json")
    assert differing(result) == [("oz/ch2", "A2")]
    assert "1 [dangling-reference], 1 [sds-overlap], 1 [unknown-type]" in result.stderr
    assert "sds-overlap" in cli("validate", "scant", code=1).stdout


@pytest.mark.parametrize(
    ("copies", "code"), [([OZ], "texts-differ"), ([OZ, OZ.replace("r 2", "r 1")], "offset-drift")]
)
def test_spans_are_never_moved(copies, code, fetch, own_cache):
    error = fetch(stand_in() | {f"{name}.txt": f"Two\n\n{STEPS}".encode() for name in copies}, code=1).stderr
    assert all(part in error for part in ("\n  A2/oz/ch2.", code, "scant fix"))
    assert stored(own_cache) == {}


def test_a_copy_that_differs_can_have_its_own_id(fetch, tmp_path):
    (tmp_path / "m.tsv").write_text(f"file\tannotator\tid\n{OZ}.ann\tA2\toz/ch2-a2\n")
    result = fetch(
        stand_in() | {f"{OZ}.txt": f"{STEPS}End.".encode()}, "--mapping", "m.tsv", "--format", "json"
    )
    assert differing(result) == []


def test_a_release_with_another_datasheet_is_complete_and_can_be_repaired(fetch, own_cache, tmp_path, cli):
    """As is one that an earlier scant stored."""
    folder = own_cache / "scant" / "1.0.0"
    fetch(stand_in())
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["files"]["DATASHEET.md"] = hashlib.sha256(b"Earlier.").hexdigest()
    whole = stored(
        write_files(folder, {"DATASHEET.md": b"Earlier.", "manifest.json": json.dumps(manifest).encode()})
    )
    assert "is complete" in cli("corpus", "fetch", "scant").stderr
    assert "is complete" in fetch(stand_in()).stderr
    (folder / "annotations/A1/oz/ch2.txt").unlink()
    assert "restored 1 file" in fetch(stand_in()).stderr
    assert stored(folder) == whole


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
        ("articles/7/versions/1", b"<html>Down for maintenance</html>", "not a list of files"),
        (
            "articles/7/versions/1/files",
            b'[{"name": "a", "download_url": "", "computed_md5": ""}]',
            "checksums",
        ),
        ("articles/7/versions/1/files", b"[]", "found no brat annotations"),
        ("files/0", lambda handler: handler.answer(b"", status=202), "in a browser, and pass --from"),
        ("files/0", b"<html>Sign in</html>", "web page"),
        ("files/0", zipped({}), "does not match its checksum"),
        ("files/0", lambda handler: handler.answer(b"PK", length=99), "connection was cut"),
    ],
    ids=["error page", "no checksum", "no files", "challenge", "login page", "checksum", "cut"],
)
def test_a_failed_download_stores_nothing(name, answer, cause, figshare, server, own_cache, cli):
    figshare({"ScANT.zip": zipped({"README.md": b""})})
    server.files[name] = answer
    assert cause in cli("corpus", "fetch", "scant", code=1).stderr
    assert stored(own_cache) == {}


def test_no_network(own_cache, cli, monkeypatch):
    with closed_port() as url:
        monkeypatch.setattr(api, "ARTICLE", f"{url}/articles/7")
        assert "--from" in cli("corpus", "fetch", "scant", code=1).stderr
    assert stored(own_cache) == {}
