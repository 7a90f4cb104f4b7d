import gzip
import hashlib
import shutil
import subprocess
import sys
import threading
from email.utils import formatdate

import pytest
import serving
from serving import closed_port, stored, tarred, write_files, zipped
from stories import KITCHEN, PIER, TEXT, link, write_pair

import scant
from scant.util import archives, downloads

server = serving.server

CHAPTERS = {
    f"{book}/ch{n}": f"{TEXT}Café {book} closed {n} times.\n" for book in ("elm", "oak") for n in (1, 2)
}
BOOKS = {
    "elm.txt": f"\ufeffElm\n\n{CHAPTERS['elm/ch1']}\n{CHAPTERS['elm/ch2']}".replace("\n", "\r\n").encode(),
    "oak tree.txt": f"Oak\n\n{CHAPTERS['oak/ch1']}\n{CHAPTERS['oak/ch2']}".encode(),
}
OAK = BOOKS["oak tree.txt"]
NOW = 1_700_000_000


@pytest.fixture
def project(tmp_path):
    for name, text in CHAPTERS.items():
        write_pair(
            tmp_path / "project/a", KITCHEN, PIER, link("R1", "sequence", "T1", "T3"), name=name, text=text
        )
        write_pair(tmp_path / "project/b", KITCHEN, name=name, text=text)
    return tmp_path / "project"


@pytest.fixture
def tales(project, server, tmp_path):
    """A release without texts, whose originals are on the server."""
    server.files.update(BOOKS)
    write_files(tmp_path / "books", BOOKS)
    rows = [
        f"{name}\t{hashlib.sha256(book).hexdigest()}\t{server.url}/{name}\n" for name, book in BOOKS.items()
    ]
    (tmp_path / "books.tsv").write_text("file\tsha256\turl\n" + "".join(rows))
    out = tmp_path / "tales"
    scant.release(project, out, name="tales", version="1.0.0", texts=False, originals=tmp_path / "books.tsv")
    return out


@pytest.fixture
def pairs(own_cache):
    return own_cache / "tales" / "1.0.0"


def test_fetching_rebuilds_the_project(tales, project, pairs, server, cli):
    assert "wrote" in cli("corpus", "fetch", tales).stderr
    assert stored(pairs) == stored(project)
    assert scant.fetch(tales).sentences().equals(scant.read(project, annotator="a").sentences())
    assert server.asked == list(BOOKS)
    assert len(server.clients) == 1
    cli("corpus", "verify", tales)


def test_a_release_in_the_cache_is_fetched_by_name(tales, pairs, tmp_path, cli, monkeypatch):
    shutil.copytree(tales, pairs)
    monkeypatch.chdir(write_files(tmp_path / "elsewhere" / "tales", BOOKS).parent)
    cli("corpus", "fetch", "tales", "--from", "tales")
    assert scant.load_corpus("tales")["oak/ch2"].text == CHAPTERS["oak/ch2"]
    cli("corpus", "verify", "tales@1.0.0")


def test_a_mirror_serves_files_by_name(tales, server, cli):
    server.files = {f"mirror/{name}": book for name, book in BOOKS.items()}
    cli("corpus", "fetch", tales, "--mirror", f"{server.url}/mirror/")
    assert server.asked == list(server.files)


def test_fetching_again_repairs_texts_and_keeps_edits(tales, project, pairs, server, cli):
    cli("corpus", "fetch", tales)
    write_files(
        pairs, {"a/elm/ch1.txt": b"?", "a/oak/ch1.txt": b"?", "b/oak/ch1.txt": b"?", "a/elm/ch2.ann": b""}
    )
    (pairs / "b/oak/ch2.ann").unlink()
    assert "scant corpus fetch" in cli("stats", tales, code=1).stderr
    notes = cli("corpus", "fetch", tales).stderr
    assert "restored 4 files" in notes
    assert "kept 1 edited file" in notes
    assert stored(pairs) == stored(project) | {"a/elm/ch2.ann": b""}
    assert server.asked == [*BOOKS, "oak tree.txt"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda handler: handler.answer(OAK[:50], length=len(OAK)), "connection was cut"),
        (lambda handler: None, "does not answer"),
        (OAK.replace(b"Oak", b"Ash"), "checksum: it is another edition"),
        (b"<!DOCTYPE html><title>Sign in</title>", "web page"),
        (None, "404"),
        (lambda handler: handler.send_error(503), "503"),
        (b" " * 20_000, "over the limit"),
        (lambda handler: handler.answer(b"", status=202), "bot challenge"),
    ],
    ids=["cut", "hung up", "checksum", "error page", "404", "503", "too large", "202"],
)
def test_a_failed_download_goes_on_where_it_stopped(
    answer, cause, tales, pairs, server, own_cache, cli, monkeypatch
):
    monkeypatch.setattr(downloads, "MAX_FILE_BYTES", 10_000)
    server.files["oak tree.txt"] = answer
    *_, kept, error = cli("corpus", "fetch", tales, code=1).stderr.splitlines()
    assert all(part in error for part in (cause, "oak tree.txt", "--from"))
    assert "kept 1 verified file" in kept
    assert list(stored(own_cache).values()) == [BOOKS["elm.txt"]]
    server.files.update(BOOKS)
    cli("corpus", "fetch", tales)
    assert server.asked.count("elm.txt") == 1
    assert len(stored(own_cache)) == len(stored(pairs))


@pytest.mark.parametrize("damaged", [False, True])
def test_kept_books_are_checked_and_count_towards_from(
    damaged, tales, project, pairs, own_cache, server, tmp_path, cli
):
    del server.files["oak tree.txt"]
    cli("corpus", "fetch", tales, code=1)
    if damaged:
        write_files(own_cache, dict.fromkeys(stored(own_cache), b"?"))
        server.files.update(BOOKS)
    cli("corpus", "fetch", tales, *([] if damaged else ["--from", tmp_path / "books" / "oak tree.txt"]))
    assert stored(pairs) == stored(project)
    assert len(stored(own_cache)) == len(stored(pairs))


@pytest.fixture
def refuse(server, monkeypatch):
    """Has the server refuse a book some times, and gives the waits that follow, which take no time."""
    waits = []
    monkeypatch.setattr(downloads.time, "sleep", waits.append)
    monkeypatch.setattr(downloads.time, "time", lambda: NOW)

    def set_up(status, wait, times):
        def answer(handler):
            if server.asked.count("oak tree.txt") > times:
                return handler.answer(OAK)
            return handler.answer(b"Slow down.", status=status, headers={"Retry-After": wait})

        server.files["oak tree.txt"] = answer
        return waits

    return set_up


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(
    ("wait", "seconds"), [(300, 300), (formatdate(NOW + 40, usegmt=True), 40), (formatdate(NOW - 9), 1)]
)
def test_it_waits_as_the_server_asks(status, wait, seconds, refuse, tales, server, cli):
    waits = refuse(status, wait, times=5)
    notes = cli("corpus", "fetch", tales).stderr
    assert waits == [seconds] * 5
    assert f"answered {status}; waiting {seconds} s as it asks (wait 2 of at most 5" in notes
    assert len(server.clients) == 1


@pytest.mark.parametrize(
    ("wait", "waited", "said"),
    [
        (7, [7] * 5, "7 s"),
        (301, [], "301 s"),
        (formatdate(NOW + 3600), [], "until "),
        ("noon", [], "until noon"),
    ],
)
def test_waiting_has_a_bound(wait, waited, said, refuse, tales, cli):
    waits = refuse(429, wait, times=99)
    error = cli("corpus", "fetch", tales, code=1).stderr
    assert waits == waited
    assert all(part in error for part in ("429", f"asks to wait {said}", "5 times 300 s"))


def test_no_network(tales, own_cache, cli, monkeypatch):
    with closed_port() as url:
        monkeypatch.setenv("SCANT_MIRROR", url)
        assert "check the network" in cli("corpus", "fetch", tales, code=1).stderr
    assert stored(own_cache) == {}


def test_a_silent_server_is_given_up(tales, server, cli, monkeypatch):
    monkeypatch.setattr(downloads, "TIMEOUT", 0.05)
    given_up = threading.Event()
    server.files["elm.txt"] = lambda handler: given_up.wait(60)
    assert "does not answer" in cli("corpus", "fetch", tales, code=1).stderr
    given_up.set()


@pytest.mark.parametrize("killed", [False, True])
def test_two_fetches_at_once(killed, tales, project, pairs, server):
    asked, go_on = threading.Event(), threading.Event()

    def stall(handler):
        server.files.update(BOOKS)
        asked.set()
        go_on.wait(60)
        if not killed:
            handler.answer(OAK)

    server.files["oak tree.txt"] = stall
    command = [sys.executable, "-m", "scant", "corpus", "fetch", tales]
    quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **quietly) as first:
        assert asked.wait(60)
        with subprocess.Popen(command, **quietly) as second:
            assert "waiting for another fetch" in second.stderr.readline()
            assert not pairs.exists()
            if killed:
                first.kill()
            go_on.set()
            assert second.wait() == 0
        assert (first.wait() != 0) == killed
    assert server.asked == [*BOOKS] + ["oak tree.txt"] * killed
    assert stored(pairs) == stored(project)


@pytest.mark.parametrize(
    "files",
    [
        BOOKS,
        {"deep/down/1.TXT": BOOKS["elm.txt"], "2": OAK, "elm.txt": b"another edition"},
        {"books.zip": zipped({f"books/{name}": book for name, book in BOOKS.items()})},
        {"download": tarred({"./inner.zip": zipped(BOOKS)})},
        {"books.tar.xz": tarred(BOOKS, "xz")},
        {"books.tar.bz2": tarred(BOOKS, "bz2")},
        {f"{name}.gz": gzip.compress(book) for name, book in BOOKS.items()},
        {
            "elm.txt": BOOKS["elm.txt"],
            "1.txt": CHAPTERS["oak/ch1"].encode(),
            "2.txt": CHAPTERS["oak/ch2"].encode(),
        },
    ],
    ids=["folder", "renamed", "zip", "nested", "xz", "bz2", "gzipped", "some whole texts"],
)
def test_from_a_folder_or_an_archive(files, tales, project, pairs, server, tmp_path, cli):
    folder = write_files(tmp_path / "given", files)
    cli("corpus", "fetch", tales, "--from", folder / next(iter(files)) if len(files) == 1 else folder)
    assert stored(pairs) == stored(project)
    assert server.asked == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"oak tree.txt": OAK.replace(b"\n", b"\r\n")}, "from LF to CRLF"),
        ({"elm.txt": BOOKS["elm.txt"].replace(b"\r\n", b"\n")}, "from CRLF to LF"),
        ({"elm.txt": BOOKS["elm.txt"][3:]}, "lost a byte order mark"),
        (
            {"oak tree.txt": b"\xef\xbb\xbf" + OAK.replace(b"\n", b"\r\n")},
            "CRLF and it gained a byte order mark",
        ),
        ({"oak tree.txt": b"A preface.\n" + OAK}, "another edition"),
        ({"oak tree.txt": b""}, "empty"),
    ],
)
def test_a_text_that_differs_is_never_realigned(change, cause, tales, own_cache, tmp_path, cli):
    error = cli(
        "corpus", "fetch", tales, "--from", write_files(tmp_path / "given", BOOKS | change), code=1
    ).stderr
    assert f"{next(iter(change))} does not match" in error
    assert cause in error
    assert stored(own_cache) == {}


def test_from_several_places(tales, project, pairs, tmp_path, cli):
    folder = write_files(tmp_path / "one", {"book.txt": OAK})
    archive = write_files(tmp_path, {"two.zip": zipped({"book.txt": BOOKS["elm.txt"]})}) / "two.zip"
    cli("corpus", "fetch", tales, "--from", folder, "--from", archive)
    assert stored(pairs) == stored(project)
    shutil.rmtree(pairs)
    scant.fetch(tales, [folder, str(archive)])
    assert stored(pairs) == stored(project)


def test_a_missing_book_is_named(tales, tmp_path, cli):
    error = cli("corpus", "fetch", tales, "--from", tmp_path / "books" / "elm.txt", code=1).stderr
    assert "lacks 2 texts" in error
    assert "not found, by name or by checksum: oak tree.txt" in error


def test_a_release_without_originals_takes_whole_texts(project, pairs, tmp_path, cli):
    scant.release(project, tmp_path / "bare", name="tales", version="1.0.0", texts=False)
    assert "--from" in cli("corpus", "fetch", tmp_path / "bare", code=1).stderr
    resaved = {f"{name}.txt": text.replace("\n", "\r\n").encode() for name, text in CHAPTERS.items()}
    refusal = cli(
        "corpus", "fetch", tmp_path / "bare", "--from", write_files(tmp_path / "crlf", resaved), code=1
    )
    assert refusal.stderr.count("from LF to CRLF") == 4
    cli("corpus", "fetch", tmp_path / "bare", "--from", project / "b")
    assert stored(pairs) == stored(project)


def nested(depth):
    return zipped({"again.zip": nested(depth - 1)} if depth else BOOKS)


BAD_ARCHIVES = {
    "zip upwards": (zipped(BOOKS | {"../escaped.txt": b"!"}), "points outside"),
    "zip backslashes": (zipped(BOOKS | {"..\\escaped.txt": b"!"}), "points outside"),
    "tar from the root": (tarred(BOOKS | {"/escaped.txt": b"!"}), "points outside"),
    "tar link": (tarred(BOOKS | {"link": "../escaped.txt"}), "points outside"),
    "zip bomb": (zipped(BOOKS | {"zeros": bytes(3_000_000)}), "limit of 2 MB"),
    "tar bomb": (tarred(BOOKS | {"zeros": bytes(3_000_000)}), "limit of 2 MB"),
    "bomb in parts": (
        zipped({f"{n}.zip": zipped({"zeros": bytes(900_000)}) for n in range(3)}),
        "limit of 2 MB",
    ),
    "many files": (zipped(dict.fromkeys(map(str, range(101)), b"")), "100 files"),
    "nesting": (nested(10), "within each other"),
    "cut zip": (zipped(BOOKS)[:-30], "not a readable archive"),
    "cut tar": (tarred(BOOKS)[:-30], "not a readable archive"),
    "error page": (b"<html>Sorry</html>", "error page"),
}


@pytest.mark.parametrize("official", [False, True])
@pytest.mark.parametrize("case", BAD_ARCHIVES)
def test_a_bad_archive_stores_nothing(case, official, tales, own_cache, tmp_path, cli, monkeypatch):
    monkeypatch.setattr(archives, "MAX_BYTES", 2_000_000)
    monkeypatch.setattr(archives, "MAX_MEMBERS", 100)
    content, cause = BAD_ARCHIVES[case]
    path = write_files(tmp_path / "given", {"bad.zip": content}) / "bad.zip"
    error = cli("corpus", "fetch", "scant" if official else tales, "--from", path, code=1).stderr
    assert cause in error
    assert "bad.zip" in error
    assert stored(own_cache) == {}
    assert list(tmp_path.rglob("*escaped*")) == []


def test_wrong_calls(tales, project, server, tmp_path, cli):
    assert "nothing to fetch" in cli("corpus", "fetch", "sample").stderr
    assert "not a release" in cli("corpus", "fetch", project, code=1).stderr
    assert "no such file" in cli("corpus", "fetch", tales, "--from", tmp_path / "nowhere", code=1).stderr
    assert "--from" in cli("corpus", "fetch", tales, "--mirror", tmp_path, code=2).stderr
    assert "either" in cli("corpus", "fetch", tales, "--mirror", server.url, "--from", project, code=2).stderr


def test_classics_from_the_novels(shared_data, cli):
    cli(
        "corpus", "fetch", "classics", "--from", shared_data / "novels", "--from", shared_data / "more-novels"
    )
    assert scant.load_corpus("classics").split("test").sentences().text.str.len().min() > 0
    cli("corpus", "verify", "classics")
