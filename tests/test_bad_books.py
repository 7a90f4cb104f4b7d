"""Books that are locked, broken or past a limit, and books that point outside themselves."""

import random
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from books import PROSE, A, B, C, epub, epub_files, page, tei, zipped

from scant import ScantError
from scant.corpus.texts import find_texts

NOISE = random.Random(0).randbytes(500)
LAUGHS = '<!DOCTYPE html [<!ENTITY a "ha ha ha"><!ENTITY b "&a;&a;&a;">]>'


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    [document] = find_texts(name)
    return document


def encrypted(algorithm, name):
    data = (
        f'<EncryptionMethod Algorithm="{algorithm}"/><CipherData><CipherReference URI="{name}"/></CipherData>'
    )
    return {"META-INF/encryption.xml": f"<encryption><EncryptedData>{data}</EncryptedData></encryption>"}


def without(name):
    return zipped({key: content for key, content in epub_files([A, B]).items() if key != name})


def pointing_at(href):
    files = epub_files([A, B])
    return zipped(files | {"OPS/book.opf": files["OPS/book.opf"].replace('href="2.xhtml"', f'href="{href}"')})


REFUSED = {
    "drm.epub": (lambda: epub([A], extra=encrypted("xmlenc#aes128-cbc", "OPS/1.xhtml")), "encrypted (DRM)"),
    "licensed.epub": (
        lambda: epub([A], extra={"OPS/1.xhtml": NOISE, "rights.xml": "<r/>"}),
        "encrypted (DRM)",
    ),
    "noise.epub": (lambda: epub([A], extra={"OPS/1.xhtml": NOISE}), "OPS/1.xhtml is encrypted or damaged"),
    "half.epub": (lambda: epub([A])[:300], "not a readable EPUB"),
    "empty.epub": (lambda: b"", "not a readable EPUB"),
    "changed.epub": (
        lambda: zipped(epub_files([A]), zipfile.ZIP_STORED).replace(b"Orla", b"Orlo"),
        "is damaged",
    ),
    "no-package.epub": (lambda: without("OPS/book.opf"), "no package file"),
    "no-page.epub": (lambda: without("OPS/2.xhtml"), "'2.xhtml' is not in it"),
    "no-item.epub": (lambda: epub([A], spine=["1.xhtml", "lost"]), "which its manifest lacks"),
    "cut-page.epub": (lambda: epub([page(A + B)[:-40]]), "cut off"),
    "pictures.epub": (lambda: epub(['<img src="1.png"/>']), "holds no text"),
    "escaping.epub": (lambda: epub([A], extra={"../x": ""}), "points outside the archive"),
    "bomb.epub": (lambda: epub([A + " " * 21_000_000]), "beyond the limit of 100 times its size"),
    "bzip2.epub": (lambda: zipped(epub_files([A]), zipfile.ZIP_BZIP2), "EPUB does not allow"),
    "many.epub": (lambda: epub([A], extra={str(n): "" for n in range(20_001)}), "limit of 20,000 files"),
    "laughs.epub": (
        lambda: epub([page("<p>&b;</p>").replace("<!DOCTYPE html>", LAUGHS)]),
        "declares entities",
    ),
    "laughs.html": (lambda: f"{LAUGHS}<html><p>&b;</p></html>", "declares entities"),
    "laughs.xml": (lambda: tei("<p>&b;</p>", LAUGHS), "declares entities"),
    "deep.xml": (lambda: tei("<div>" * 101 + A + "</div>" * 101), "limit of 100 elements within"),
    "deep.html": (lambda: "<div>" * 10_001 + A, "limit of 10,000 elements within"),
    "tags.html": (lambda: "<br>" * 2_000_002, "limit of 1,000,000 elements"),
    "open.xml": (lambda: tei("<p>She left."), "not well-formed XML"),
    "other.tei": (lambda: "<book/>", "it is not TEI"),
    "comment.html": (lambda: f"{A}<!-- {B}", "never closed"),
    "title.html": (lambda: f"<title>Nets<body>{A}</body>", "never closed"),
    "noise.html": (lambda: NOISE, "not text"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(name):
    content, cause = REFUSED[name]
    with pytest.raises(ScantError) as refusal:
        read(name, content())
    assert name in str(refusal.value)
    assert cause in str(refusal.value)


def test_a_bad_book_does_not_stop_a_library(cli):
    Path("library/open.epub/META-INF").mkdir(parents=True)
    Path("library/open.epub/META-INF/container.xml").write_text("<container/>")
    Path("library/open.epub/1.xhtml").write_text(page(A))
    Path("library/drm.epub").write_bytes(REFUSED["drm.epub"][0]())
    Path("library/good.epub").write_bytes(epub([A]))
    stderr = cli("segment", "library", "-o", "out", code=1).stderr
    assert "drm.epub: it is encrypted" in stderr
    assert "open.epub: it is an unpacked EPUB" in stderr
    assert sorted(path.name for path in Path("out").glob("*.txt")) == ["good.txt"]


@pytest.mark.parametrize(
    "content",
    [
        epub([A], extra=encrypted("http://www.idpf.org/2008/embedding", "OPS/font")),
        epub([A], spine=["1.xhtml"] * 1000),
        epub([A], version=2, extra={"OPS/toc.ncx": "<ncx><navMap>"}),
        epub([A.removesuffix("</p>")]),
        epub({"Ch%201.xhtml": ""}, extra={"OPS/ch 1.xhtml": page(A)}),
    ],
    ids=["scrambled font", "repeated page", "broken contents", "unclosed tag", "odd name"],
)
def test_a_flaw_that_loses_no_words_is_no_refusal(content):
    assert read("nets.epub", content).text == PROSE[0] + "\n"


@pytest.mark.parametrize(
    "flaw",
    [
        "<font><p>" * 3000,
        "</body></html>",
        '<span class="pagenum">3',
        '<div class="footnote">At six.',
        '<div style="display: none">No.',
        "<aside>See also.",
        "<h3>Later",
        "<noscript>Turn it on.",
        '<a href="#top">',
    ],
    ids=lambda flaw: flaw[:12],
)
def test_careless_html_keeps_the_rest_of_the_story(flaw):
    document = read("nets.html", f"<html><body><div>{A}{flaw}{B}{C * 5}</div>{A}</body></html>")
    layout = document.layout
    told = [
        document.text[a:b]
        for (a, b), role in zip(layout.sentences, layout.roles, strict=True)
        if role == "prose"
    ]
    assert " ".join([PROSE[1], *[PROSE[2]] * 5, PROSE[0]]) in " ".join(told)


@pytest.fixture
def server():
    """Its address, and the paths that it was asked for."""
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Recorder) as listening:
        threading.Thread(target=listening.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{listening.server_port}", asked
        listening.shutdown()


def test_nothing_is_read_from_outside_the_file(server, tmp_path):
    address, asked = server
    (tmp_path / "outside").write_text("<p>Outside words.</p>")
    (tmp_path / "outside.dtd").write_text('<!ENTITY mdash "Outside words.">')
    for place in f"{address}/outside", (tmp_path / "outside").as_uri(), "outside", "../../outside":
        body = f'{A}<p>Then&mdash;no.</p><include xmlns="http://www.w3.org/2001/XInclude" href="{place}"/>'
        embedded = (
            f'<link rel="stylesheet" href="{place}"/><iframe src="{place}"></iframe><img src="{place}"/>'
        )
        doctype = f'<!DOCTYPE x SYSTEM "{place}.dtd" [<!ENTITY % more SYSTEM "{place}.dtd">%more;]>'
        xhtml = page(body + embedded).replace("<!DOCTYPE html>", doctype)
        books = {
            "a.xml": tei(body, doctype),
            "a.xhtml": xhtml,
            "a.html": body + embedded,
            "a.epub": epub([xhtml]),
        }
        for name, content in books.items():
            assert read(name, content).text == f"{PROSE[0]}\n\nThen—no.\n"
        assert "XInclude" in read("a.xml", books["a.xml"]).layout.contents.doubts[0]
        with pytest.raises(ScantError, match="declares entities"):
            read("a.xml", tei("<p>&x;</p>", f'<!DOCTYPE x [<!ENTITY x SYSTEM "{place}">]>'))
        with pytest.raises(ScantError, match="is not in it"):
            read("a.epub", pointing_at(place))
    assert not asked
