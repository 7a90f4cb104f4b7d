"""`scant annotate` loses nothing, and lets nobody else in. Requests go only to the tests' own servers."""

import json
import os
import signal
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from editing import Visit, outline, running
from processes import contents, wait_for
from stories import KITCHEN, PIER, TEXT, write_pair

import scant

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and links")


def make_project(folder):
    folder.mkdir(exist_ok=True)
    (folder / "ch1.txt").write_text(TEXT)
    project = scant.init(folder / "project", folder / "ch1.txt", "ana,ben").path
    write_pair(project / "ben", KITCHEN, name="private")
    return project


def ask(address, path="", body=None, **headers):
    """A request as it is given, with no tidying of its path."""
    parts = urlsplit(address)
    connection = HTTPConnection(parts.netloc, timeout=60)
    headers = {"Content-Type": "application/json"} | {name.title(): value for name, value in headers.items()}
    try:
        connection.request(
            "GET" if body is None else "POST", path if path[:1] == "/" else parts.path + path, body, headers
        )
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers
    finally:
        connection.close()


def a_cut(address, words="Fenwick"):
    revision = json.loads(ask(address, "document?id=ch1")[1])["revision"]
    return json.dumps({"revision": revision, "edit": {"action": "ToggleCut", "at": TEXT.index(words)}})


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    project = make_project(tmp_path_factory.mktemp("served"))
    with running(project, "--annotator", "ana", "--no-browser") as (process, address):
        yield project, process, address


def test_it_listens_on_loopback_alone(served):
    _, process, address = served
    listening = [one.laddr for one in process.net_connections() if one.status == "LISTEN"]
    assert listening == [("127.0.0.1", urlsplit(address).port)]


def test_every_request_needs_the_secret_and_the_right_host_and_origin(served):
    project, _, address = served
    before, edit, parts = contents(project), a_cut(address), urlsplit(address)
    for path, body in (
        ("", None),
        ("static/main.js", None),
        ("document?id=ch1", None),
        ("document?id=ch1", edit),
    ):
        for top in "/", "/wrong/", parts.path[:-2] + "/", "/%C3%A9/":
            status, said, _ = ask(address, top + path, body)
            assert status == 403 and parts.path.strip("/") not in said
        for host in "story.example", f"story.example:{parts.port}", "127.0.0.1.story.example", "":
            assert ask(address, path, body, host=host)[0] == 400
        for origin in "http://story.example", "null", "http://127.0.0.1", f"https://{parts.netloc}":
            assert ask(address, path, body, origin=origin)[0] == 403
    assert ask(address, "document?id=ch1", edit, **{"content-type": "text/plain"})[0] == 415
    assert contents(project) == before
    status, _, headers = ask(address, host="localhost:9", origin="http://localhost:9")  # as through ssh -L
    assert status == 200 and "default-src 'none'" in headers["Content-Security-Policy"]


def test_only_that_annotators_documents_are_served(served):
    project, _, address = served
    assert "private" not in ask(address)[1]
    for name in (
        "private",
        "../ben/private",
        "..%2Fben%2Fprivate",
        project / "ben/private",
        "annotation",
        "%00",
    ):
        assert ask(address, f"document?id={name}")[0] == ask(address, f"edit?id={name}")[0] == 404
    for path in "static/../server.py", "static/..%2Fserver.py", "ch1.txt", "../ben/private.txt":
        assert ask(address, path)[0] == 404


def test_large_and_senseless_requests_are_refused(served):
    project, _, address = served
    before, revision = contents(project), json.loads(a_cut(address))["revision"]
    assert ask(address, "document?id=ch1", "", **{"content-length": "1000000000"})[0] == 413
    for body in "", "[" * 50_000, b"\xff", '{"revision": "", "edit": {"action": "Format"}}':
        assert ask(address, "document?id=ch1", body)[0] == 400
    for at, status in (-1, 400), (1.5, 400), (10**12, 422), (len(TEXT), 422):
        body = json.dumps({"revision": revision, "edit": {"action": "ToggleCut", "at": at}})
        assert ask(address, "document?id=ch1", body)[0] == status
    assert contents(project) == before


def test_a_port_in_use_is_named(served, cli):
    project, _, address = served
    port = urlsplit(address).port
    assert "choose another --port" in cli("annotate", project / "ana", "--port", port, code=1).stderr


@posix
def test_the_browser_gets_an_address_that_works_once_and_ctrl_c_stops_it(tmp_path):
    opened = tmp_path / "opened"
    setup = f"import webbrowser, pathlib; webbrowser.open = pathlib.Path({str(opened)!r}).write_text"
    with running(write_pair(tmp_path), setup=setup) as (process, address):
        once = wait_for(lambda: opened.exists() and opened.read_text())
        status, _, headers = ask(once)
        assert (status, headers["Location"]) == (302, urlsplit(address).path)
        assert ask(once)[0] == 403 and urlsplit(address).path not in once
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0


KILL_AT = """
import os, signal, pathlib
def die(*_): os.kill(os.getpid(), signal.SIGKILL)
def in_mid_write(file):
    os.ftruncate(file, 20)
    die()
replace = pathlib.Path.replace
"""


@posix
@pytest.mark.parametrize(
    ("moment", "scenes"),
    [("os.fsync = in_mid_write", 2), ("pathlib.Path.replace = lambda *paths: die(replace(*paths))", 3)],
)
def test_a_server_killed_in_mid_save_leaves_the_old_file_or_the_new(tmp_path, moment, scenes):
    with running(write_pair(tmp_path, KITCHEN, PIER), "--no-browser", setup=KILL_AT + moment) as (
        process,
        address,
    ):
        with pytest.raises(ConnectionError):
            ask(address, "document?id=ch1", a_cut(address, "He had"))
        assert process.wait() == -signal.SIGKILL
    assert scant.validate(tmp_path).problems == []
    page = Visit(tmp_path)
    page.cut("The kitchen")
    assert len(page.saved.scenes) == scenes + 1


def test_a_change_in_another_tab_or_on_disk_is_never_overwritten(tmp_path):
    one = Visit(write_pair(tmp_path, KITCHEN))
    other, elsewhere = Visit(tmp_path, client=one.client), Visit(tmp_path)
    one.cut("Fenwick")
    for stale in other, elsewhere:
        assert [stale.send("ToggleCut", at="Back").status_code, stale.send("Undo").status_code] == [409, 409]
    assert outline(one.saved) == ["s1 Orla..smoke.", "s2 Fenwick..bait."]
    for path, content in (tmp_path / "ch1.txt", TEXT + "The end."), (one.ann, PIER):
        page = Visit(tmp_path)
        path.write_text(content)
        before = contents(tmp_path)
        assert page.send("ToggleCut", at="Back").status_code == 409
        assert contents(tmp_path) == before


def test_a_change_during_the_save_is_not_overwritten_and_a_failed_save_changes_nothing(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    page = Visit(write_pair(tmp_path, KITCHEN))
    before = contents(tmp_path)
    monkeypatch.setattr(os, "fsync", full)
    response = page.send("ToggleCut", at="Back")
    assert response.status_code == 500 and "ch1.ann: No space left" in response.text
    assert contents(tmp_path) == before and Visit(tmp_path, client=page.client).view == page.view
    monkeypatch.setattr(os, "fsync", lambda _: page.ann.write_text(PIER))
    assert page.send("ToggleCut", at="Back").status_code == 409
    assert page.ann.read_text() == PIER


@pytest.mark.parametrize(
    "content",
    [
        KITCHEN.replace("\t", " ").encode(),
        b"T1\tSDS 0 900\tOrla\n",
        b"\xff",
        f"{KITCHEN}\nT2{KITCHEN[2:]}".encode(),
    ],
)
def test_a_file_with_errors_is_read_only(tmp_path, content):
    (write_pair(tmp_path) / "ch1.ann").write_bytes(content)
    page = Visit(tmp_path)
    assert page.view["errors"] and page.view["repair"].startswith("scant fix ")
    assert "read-only" in page.send("ToggleCut", at="Back").text
    assert page.ann.read_bytes() == content and "Has errors" in page.client.get("/secret/").text


@pytest.mark.parametrize("name", ["a & b#1?", "bo\u0308ok/e\u0301 1", "<b>"][: 3 - (sys.platform == "win32")])
def test_odd_names_and_a_missing_annotation(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / f"{name}.TXT").write_text(TEXT)
    page = Visit(tmp_path, scant.util.files.composed(name))
    assert not list(tmp_path.rglob("*.ann")) and "<b>" not in page.client.get("/secret/").text
    page.cut("Back")
    assert len(scant.read(tmp_path)[page.name].scenes) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_leads_to_its_cause_and_hinders_no_other(tmp_path):
    name = os.fsdecode(b"caf\xe9")
    page = Visit(write_pair(write_pair(tmp_path / name, name=name), KITCHEN))
    page.cut("Fenwick")
    assert "edit?id=caf%5Cudce9" in page.client.get("/secret/").text
    assert "rename it" in page.client.get("/secret/document?id=caf%5Cudce9").text


@posix
def test_a_link_does_not_lead_to_another_annotators_work(tmp_path):
    project = make_project(tmp_path)
    (project / "ana/peek").symlink_to(project / "ben")
    with pytest.warns(scant.ScantWarning, match="a link leads out"):
        page = Visit(project / "ana")
    assert page.client.get("/secret/document?id=peek/private").status_code == 404


def test_the_projects_own_guidelines_are_shown_with_their_markup_as_text(tmp_path):
    project = make_project(tmp_path)
    (project / "guidelines-vdl.md").write_text("# Ours\n<script>x</script> ![a](b) [c](javascript:d)")
    html = Visit(project / "ana").client.get("/secret/guidelines").json["html"]
    assert "<table>" in html and "<h1>Ours</h1>" in html
    assert not any(tag in html for tag in ("<script", "<img", "<a "))


@pytest.mark.parametrize(
    ("call", "code", "advice"),
    [
        ("project", 2, "annotators ana, ben; say which with --annotator"),
        ("project --annotator cleo", 2, "it has ana, ben"),
        ("project --annotator ../project/ben", 2, "has no annotator"),
        ("ch1.txt", 1, "`scant init` starts a project"),
        ("empty", 1, "holds no .txt"),
        (f"{scant.package.bundled('corpora')}/sample/1.0.0/annotations/first", 1, "never changed"),
    ],
)
def test_a_wrong_call_is_answered_with_the_way_out(cli, tmp_path, monkeypatch, call, code, advice):
    make_project(tmp_path)
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path)
    assert advice in cli("annotate", *call.split(), code=code).stderr
