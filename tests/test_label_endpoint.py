"""`scant label --endpoint`, against a stand-in on loopback."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from serving import Handler, closed_port, stored
from stories import numbered_text, span, write_pair

import scant
from scant.errors import UsageError
from scant.projects.label.replies import labels_in

pytest.importorskip("openai")

KEY = "sk-a-secret-of-the-test"


def labels(question):
    """A sound answer to the sheet in a question."""
    name, first, last = re.search(r"(?m)^# (.+) \(sentences (\d+) to (\d+)\)", question).groups()
    link = " continued" * ("goes on from" in question)
    return f"# {name}\n{first}-{last} SDS 3 a{link} | who: {first} Step = Stepan Orlov\n"


def says(content, finish_reason="stop"):
    """`{}` stands for the sound answer."""

    def reply(question):
        message = {"role": "assistant", "content": content and content.replace("{}", labels(question))}
        return 200, {"choices": [{"message": message, "finish_reason": finish_reason}]}, {}

    return reply


def fails(status, message="", **headers):
    return lambda _: (status, {"error": {"message": message}}, headers)


SOUND, NONSENSE = says("{}"), says("Once upon a time there was a stove.")


class Model(Handler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append({"path": self.path, "headers": dict(self.headers), **request})
        reply = self.server.script.pop(0) if self.server.script else SOUND
        status, body, headers = reply(request["messages"][1]["content"])
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.answer(content, status=status, headers={"Content-Type": "application/json", **headers})


@contextmanager
def stand_in():
    """It follows its `script`, then answers soundly, and notes what it is `asked`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as running:
        running.script, running.asked = [], []
        running.url = f"http://127.0.0.1:{running.server_port}/v1"
        threading.Thread(target=running.serve_forever, args=[0.005], daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def model():
    with stand_in() as running:
        yield running


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr("time.sleep", (seconds := []).append)
    return seconds


@pytest.fixture
def label(cli, model, tmp_path, monkeypatch, waits):
    """Runs the command on the folder `texts`, and checks that the key shows nowhere."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    Path("texts").mkdir()
    Path("texts/nets.txt").write_text(numbered_text(6))

    def run(*options, code=0, texts="texts"):
        said = cli("label", texts, "-o", "out", "--endpoint", model.url, "--llm", "m", *options, code=code)
        assert KEY[3:] not in said.output and not any(
            KEY.encode() in one for one in stored(tmp_path).values()
        )
        return said.stderr

    return run


def add_texts(*names):
    for name in names:
        Path(f"texts/{name}.txt").write_text(numbered_text(3))


def test_a_long_text_goes_sheet_by_sheet_with_its_cast_and_what_came_before(label, model, cli):
    said = label("--sheet-size", 3)
    assert said.startswith(f"sending 18 words of your texts on 2 sheets to m at {model.url}, with the key")
    (instructions, first), (_, second) = ([one["content"] for one in ask["messages"]] for ask in model.asked)
    assert "## Grades" in instructions and first.startswith("# nets.1 (sentences 0 to 2)")
    assert all(words in second for words in ("Stepan Orlov\tStep", "Step 2 came.", "Character: Stepan Orlov"))
    assert "[2]" not in second and second.endswith("[5] Step 5 came.\n")
    assert "1 document checked" in cli("validate", "out", "--strict").output
    sds, stepan = scant.read("out")["nets"].spans
    assert (sds.end, sds.attributes["origin"], stepan.attributes["name"]) == (77, "m", "Stepan Orlov")


def test_only_the_sheets_and_the_key_go_out(label, model, monkeypatch):
    with stand_in() as other:
        for name in "OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY":
            monkeypatch.setenv(name, other.url)
        for name in "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY", "no_proxy", "NO_PROXY":
            monkeypatch.setenv(name, "private")
        monkeypatch.setenv(
            "OPENAI_CUSTOM_HEADERS", "X-Team: private\nAuthorization: private\nAccept: private"
        )
        label()
        monkeypatch.delenv("OPENAI_API_KEY")
        assert scant.label("texts", "again", endpoint=f"{model.url}/chat/completions", llm="m").written
        with pytest.raises(UsageError, match="no default address"):
            scant.label("texts", "out", llm="m")
    with_key, without = model.asked
    assert with_key["headers"].pop("Authorization") == f"Bearer {KEY}" and with_key == without
    assert set(without["headers"]) == {"Host", "User-Agent", "Accept", "Content-Type", "Content-Length"}
    assert set(without) == {"path", "headers", "model", "messages"} and not other.asked
    assert "private" not in str(without["headers"]) and str(Path.cwd()) not in str(without)


@pytest.mark.parametrize("status", [302, 307, 308])
def test_a_redirect_is_not_followed(label, model, status):
    with stand_in() as other:
        model.script = [fails(status, Location=f"{other.url}/chat/completions?key={KEY}")]
        assert "not followed" in label(code=1) and not other.asked


@pytest.mark.parametrize(
    "address",
    [
        *(f"http://me:{KEY}@{{}}/v1", f"http://{KEY}@{{}}", f"http://{{}}/v1?key={KEY}", f"me:{KEY}@{{}}"),
        *("{}/v1", "ftp://{}", "http://", "", "http://127.0.0.1:port", "http://{}/v\n1"),
    ],
)
def test_a_wrong_address_is_refused_and_not_repeated(label, model, address):
    label("--endpoint", address.format(f"127.0.0.1:{model.server_port}"), code=2)
    assert not model.asked and not Path("out").exists()


def test_what_is_missing_or_unsafe_is_named_before_anything_is_sent(label, model, monkeypatch):
    assert "needs --llm" in label("--llm", " ", code=2)
    with monkeypatch.context() as patch:
        patch.setattr("scant.package.find_spec", lambda _: None)
        assert ".[llm]" in label(code=1)
        patch.setattr("scant.projects.label.endpoint.is_local", lambda _: False)
        assert "unencrypted" in label(code=2)
        patch.setenv("OPENAI_API_KEY", f"{KEY}\nmore")
        assert "set it again" in label(code=1)
    assert not model.asked


@pytest.mark.parametrize(
    "reply",
    [
        "```text\n{}```",
        "Sure! Here are the labels:\n\n{}\nI hope that this helps.",
        "<think>\n0-2 SDS 1 a\nNo, wait.\n</think>\n\n{}",
        "0-2 SDS 1 a, perhaps?</think>{}",
        "1 scene, in short:\n```\n{}```\n1. The SDS runs on.\n0-5 is all of it.",
        "# nets\n0-2 SDS 1 a\nThat was wrong.\n{}",
    ],
)
def test_talk_around_an_answer_is_passed_over(label, model, reply):
    model.script = [says(reply)]
    label("--sheets", "sheets")
    assert Path("sheets/answers/nets.txt").read_text() == labels("# nets (sentences 0 to 5)")
    assert len(model.asked) == 1


@given(st.lists(st.sampled_from(["```", "<think>", "</think>", "# a", "# b", "0 NON 1", "NONE", "x", "\n"])))
def test_any_reply_gives_lines_of_its_own_or_none(parts):
    reply = "\n".join(parts)
    found = [line.content for line in labels_in(reply, "a")]
    assert set(found) <= set(parts) and {*found[:1], *found[-1:]} <= {"0 NON 1", "NONE"}


def test_a_faulty_answer_is_sent_back_once_with_the_reasons(label, model):
    model.script = [says("0-4 SDS 3 a | who: 0 Olga")]
    label()
    *_, answer, reasons = model.asked[1]["messages"]
    assert answer == {"role": "assistant", "content": "# nets\n0-4 SDS 3 a | who: 0 Olga\n"}
    assert "line 2: 'Olga' is not in [0]" in reasons["content"] and "must end at 5" in reasons["content"]


@pytest.mark.parametrize(
    "reply",
    [
        *(None, "", "\x1b[2J\ud800", f"Your key is {KEY}", "<think>{}", "0-5 SDS 3 a | who: 0 Step = \x07"),
        *("0-2 SDS 3 a\n# ../../other\n3-5 NON 1", "0-5 SDS 3 a\n" * 2, "9" * 100_000),
    ],
    ids=lambda reply: ascii(reply)[:20],
)
def test_nonsense_is_refused_and_the_next_run_asks_only_for_that_sheet(label, model, reply):
    add_texts("gull", "pier")
    model.script = [SOUND, says(reply), says(reply)]
    said = label(code=1)
    assert "nets: the model's answer was refused twice" in said and len(said) < 1000 and "\x1b" not in said
    assert scant.read("out").ids == ["gull", "pier"] and len(model.asked) == 4
    assert "on 1 sheet" in label() and len(model.asked) == 5
    assert label() == "3 texts labelled in out\n" and len(model.asked) == 5


def test_it_stops_when_sheet_after_sheet_fails(label, model):
    add_texts(*"abcdef")
    model.script = [NONSENSE] * 4 + [SOUND] + [NONSENSE] * 20
    assert "3 sheets in a row failed" in label(code=1)
    assert len(model.asked) == 11 and scant.read("out").ids == ["c"]


@pytest.mark.parametrize(
    ("reply", "cause", "asked"),
    [
        (says("{}", "length"), "cut off at the server's limit; pass a smaller --sheet-size", 2),
        (says("{}", "content_filter"), "content filter", 2),
        (fails(400, "This model's maximum context length is 4096"), "context; pass a smaller --sheet", 2),
        (fails(400, f"what is {KEY}?\x1b"), "400 (what is [key]?\\x1b)", 2),
        (fails(401, f"Incorrect key: {KEY[3:]}"), "check the key in OPENAI_API_KEY", 1),
        (fails(404, "no such model"), "(no such model); check --llm", 1),
        (fails(429, Retry_After="86400"), "run this again in 86400 seconds", 1),
        (lambda _: (200, b"<html>", {}), "no chat completion", 1),
        (lambda _: (200, {"choices": []}, {}), "no chat completion", 1),
        (lambda _: (200, {"choices": [{"message": {"content": [7]}}]}, {}), "no chat completion", 1),
    ],
)
def test_a_servers_refusal_is_named_with_the_way_out(label, model, reply, cause, asked):
    add_texts("pier")
    model.script = [reply]
    assert cause in label(code=1)
    assert len(model.asked) == asked and not Path("out/nets.ann").exists()


def test_a_rate_limit_is_waited_out(label, model, waits):
    model.script = [fails(429, Retry_After="7"), fails(503, Retry_After="30")]
    assert "the server answered 429; trying again in 7.0 s" in label()
    assert waits == pytest.approx([7, 30], abs=0.5)


def test_a_server_that_is_not_there_is_named(label):
    with closed_port() as address:
        assert f"{address} does not answer" in label("--endpoint", address, code=1)


def test_a_pair_in_the_way_is_found_before_anything_is_sent(label, model):
    add_texts("gull")
    text = numbered_text(6)
    write_pair(Path("out"), span("T1", "SDS", "Step 0 came", text=text), name="nets", text=text)
    assert "nets.ann exists and differs" in label(code=1) and not model.asked
    Path("out/gull.txt").write_text("Another story.")
    assert "is another text" in label("--force", code=1) and not model.asked
    Path("out/gull.txt").unlink()
    label("--force")
    assert scant.read("out")["nets"].spans[0].attributes["origin"] == "m"


def test_finished_texts_are_not_sent_again_on_smaller_sheets(label, model):
    add_texts("gull")
    model.script = [SOUND, says("{}", "length")]
    label(code=1)
    assert "on 3 sheets" in label("--sheet-size", 2) and len(model.asked) == 5


def test_answers_serve_only_their_own_text_and_model(label, model):
    label()
    Path("texts/nets.txt").write_text(numbered_text(7))
    label("--force")
    assert len(model.asked) == 2 and scant.read("out")["nets"].spans[0].end == 90
    label("--llm", "other", code=1)
    label("--llm", "other", "--force", "--sheets", "sheets")
    assert len(model.asked) == 3 and "answers by other" in label("--sheets", "sheets", code=1)
    assert scant.label("texts", "again", sheets="sheets").written == ["nets"]
    assert scant.read("again")["nets"].spans[0].attributes["origin"] == "other"


def test_a_persons_answer_is_neither_sent_nor_replaced(label, model):
    add_texts("gull")
    Path("sheets/answers").mkdir(parents=True)
    Path("sheets/answers/nets.txt").write_text("# gull\n0-1 NON 1\n")
    assert "must end at 2" in label("--sheets", "sheets", code=1)
    assert len(model.asked) == 1 and scant.read("out").ids == ["nets"]
    assert Path("sheets/answers/nets.txt").read_text() == "# gull\n0-1 NON 1\n"


@pytest.mark.filterwarnings("ignore:passed over")
def test_what_a_run_left_among_the_texts_is_never_sent(label, model):
    for _ in range(2):
        assert "1 text labelled" in label("--sheets", "sheets", texts=".")
    assert len(model.asked) == 1


def test_vdl_is_asked_for_in_the_same_way(label, model):
    model.script = [says("Here:\n1 VDL *\n3 the step"), says("1 VDL *")]
    label("--task", "vdl")
    assert "Answers for VDL" in model.asked[0]["messages"][0]["content"] and len(model.asked) == 2
    assert [one.quote(numbered_text(6)) for one in scant.read("out")["nets"].spans] == ["Step 1 came"]


@pytest.mark.parametrize("name", ["Zoe\u0308", "Zoë  #1 ", ".nets", "nets.1", "nets (2)"])
def test_a_text_of_any_name_is_paid_for_once(label, model, name):
    add_texts(name)
    for _ in range(2):
        label("--force", texts=f"texts/{name}.txt")
    assert len(model.asked) == 1
