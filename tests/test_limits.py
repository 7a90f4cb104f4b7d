"""Each limit at its real size, through the command, in a process whose memory and CPU time are capped."""

import gzip
import json
import os
import re
import subprocess
import sys
import zipfile
from importlib import import_module

import pytest
from conftest import ROOT
from stories import KITCHEN, numbered_text, write_pair

import scant
from scant import brat

resource = pytest.importorskip("resource")

# In the order of the table in docs/limits.md.
LIMITS = """
    util.files:MAX_FILE_BYTES limits:MAX_RECORDS limits:MAX_FRAGMENTS limits:MAX_COVERED limits:MAX_SEARCHED
    brat.parser:MAX_ID limits:MAX_VALUES limits:MAX_ROWS limits:MAX_PADDING
    formats.sceneml:MAX_DEPTH formats.sceneml:MAX_TAG_BYTES formats.books.tree:MAX_HTML_DEPTH
    util.archives:MAX_MEMBERS limits:MAX_RECORDS util.files:MAX_EXPANSION
    util.files:MAX_EXPANSION util.archives:MAX_BYTES util.archives:MAX_MEMBERS
    util.archives:MAX_DEPTH util.downloads:MAX_WAIT util.downloads:MAX_WAITS formats.docbin:MAX_DOCBIN_BYTES
    projects.label.chat:MOST_FAILURES report.contents:MOST_BYTES pipeline.vdl_summary:MOST_BARS
    pipeline.figures:MOST_BOOKS editor.server:MAX_REQUEST_BYTES editor.files:MAX_UNDO
""".split()
LONG = numbered_text(60_000)


def capped(*arguments, code=1, megabytes=1500, seconds=60):
    """Run `scant` under caps, check its exit code, and give all that it printed."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)

    command = [sys.executable, "-m", "scant", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", preexec_fn=cap)
    printed = done.stdout + done.stderr
    assert done.returncode == code and "Traceback" not in printed, printed[-2000:]
    return printed


def problems(folder, code=1):
    return json.loads(capped("validate", folder, "--format", "json", "--jobs", 1, code=code))["problems"]


def test_the_page_lists_every_limit_with_its_value():
    rows = re.findall(
        r"\| ([\d,]+)( MB)? \|$", (ROOT / "docs" / "limits.md").read_text("utf-8"), re.MULTILINE
    )
    homes = [name.split(":") for name in LIMITS]
    assert [int(number.replace(",", "")) * (10**6 if unit else 1) for number, unit in rows] == [
        getattr(import_module(f"scant.{module}"), name) for module, name in homes
    ]
    sources = "\n".join(path.read_text("utf-8") for path in (ROOT / "scant").rglob("*.py"))
    in_code = re.findall(r"^((?:MAX|MOST)_\w+) = ", sources, re.MULTILINE)
    assert sorted(in_code) == sorted(name.split(":")[1] for name in set(LIMITS))


def scenes(count, end):
    return json.dumps({"text": LONG, "scenes": [{"begin": 0, "end": end, "type": "Scene"}] * count})


def in_a_scene(entities):
    return f'<sceneml><scene id="s">{entities}</scene><text><sds scene="s">{LONG}</sds></text></sceneml>'


TOO_MUCH = {
    "blank lines.ann": (lambda: "\n" * 50_000_000, "1,000,000 lines"),
    "one set.ann": (lambda: "*\tsame_scene" + " T1" * 10_000_000, "1,000,000 lines and linked ids"),
    "fragments.ann": (lambda: "T1\tSDS 0 1" + ";0 1" * 10_000_000, "2,000,000 fragments"),
    "no tabs.ann": (lambda: "T1 SDS 0 1" + ";0 1" * 10_000_000, "2,000,000 fragments"),
    "no quotes.ann": (lambda: "T1\tSDS 0 900000\t\n" * 100_000, "200,000,000 characters"),
    "gaps.ann": (lambda: "T1\tSDS 0 1;900000 900001\t\n" * 100_000, "200,000,000 characters"),
    "lists.json": (lambda: "[" + "[]," * 30_000_000 + "0]", "5,000,000 JSON values"),
    "scenes.json": (lambda: scenes(1_000_001, 1), "1,000,000 scenes"),
    "overlaps.json": (lambda: scenes(100_000, 900_000), "200,000,000 characters"),
    "nesting.xml": (lambda: "<a>" * 10_000_000, "100"),
    "elements.xml": (lambda: in_a_scene("<a/>" * 10_000_000), "1,000,000 elements"),
    "tag.xml": (lambda: f'<sceneml a="{"x" * 50_000_000}"/>', "20,000,000 bytes"),
    "fragments.xml": (lambda: in_a_scene(f'<time offsets="{"0 1;" * 3_000_000}"/>'), "2,000,000 fragments"),
    "overlaps.xml": (lambda: in_a_scene('<time offsets="0 900000"/>' * 100_000), "200,000,000 characters"),
    "mentions.xml": (lambda: in_a_scene("<time>Stop</time>" * 100_000), "5,000,000,000 characters"),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_a_document_past_a_limit_is_one_problem(name, tmp_path):
    make, limit = TOO_MUCH[name]
    path = tmp_path / name
    path.write_text(make())
    path.with_suffix(".txt").write_text(LONG)
    (tmp_path / f"z{path.suffix}").write_text("?")
    refusal, next_one = problems(tmp_path)
    path.unlink()
    assert (refusal["path"], refusal["code"]) == (str(path), "unreadable-file")
    assert f"limit of {limit}" in refusal["message"]
    assert next_one["path"] == str(tmp_path / f"z{path.suffix}")


def test_a_document_past_a_limit_is_neither_read_nor_repaired(tmp_path, cli):
    write_pair(tmp_path, *["T1 SDS 0 900000 Step"] * 300, name="long", text=LONG)
    assert not scant.fix(write_pair(tmp_path, KITCHEN)).repairs
    with pytest.warns(scant.ScantWarning, match="skipped 1 document"):
        assert scant.read(tmp_path, ignore=["spaces-for-tabs"], skip_invalid=True).ids == ["ch1"]


def test_a_file_past_the_limit_is_not_opened(tmp_path):
    os.truncate(write_pair(tmp_path, KITCHEN) / "ch1.txt", 10**10)
    (refusal,) = problems(tmp_path)
    assert "limit of 200 MB" in refusal["message"]


def test_an_archive_is_not_unpacked_past_the_limit(tmp_path, own_cache):
    (tmp_path / "corpus.gz").write_bytes(gzip.compress(bytes(10**7)) * 1000)
    assert "limit of 500 MB" in capped("corpus", "fetch", "scant", "--from", tmp_path / "corpus.gz")


def zipped(path, sizes):
    """Texts of spaces, beside one sound pair."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sound.txt", "It rained.")
        archive.writestr("sound.ann", "")
        for number, size in enumerate(sizes):
            archive.writestr(f"{number}.txt", b" " * size)
            archive.writestr(f"{number}.ann", "")
    return path


def test_a_zip_that_expands_too_far_is_refused_unread(tmp_path):
    archive = zipped(tmp_path / "many.zip", [30_000_000] * 7)
    for command in ("validate", "segment"):
        assert "limit of 100 times its size" in capped(command, archive, megabytes=4000)


def test_a_member_past_the_limit_costs_only_itself(tmp_path):
    (refusal,) = problems(zipped(tmp_path / "one.zip", [200_000_001]))
    assert "limit of 200 MB" in refusal["message"]


def test_a_stream_with_no_end_is_refused():
    assert "limit of 200 MB" in capped("segment", "/dev/zero", megabytes=4000)


def test_a_deeply_nested_project_file_is_damaged(tmp_path, cli):
    (write_pair(tmp_path / "project" / "a").parent / "scant-project.json").write_text("[" * 100_000)
    assert "is damaged" in cli("init", tmp_path / "project", tmp_path / "project/a/ch1.txt", code=1).stderr


def test_spans_in_a_text_without_spaces_are_tagged_in_one_pass(tmp_path):
    lines = [f"T{n}\tVDL {4 * n} {4 * n + 2}\t雨、" for n in range(50_000)]
    tagged = capped(
        "export", write_pair(tmp_path, *lines, text="雨、風。" * 50_000), "--format", "iob", code=0
    )
    assert tagged.count("雨\tB-VDL\n、\tI-VDL\n風\tO\n") == 50_000


def test_a_docbin_past_the_limit_is_refused(tmp_path):
    pytest.importorskip("spacy")
    for name in "abc":
        os.truncate(write_pair(tmp_path, name=name) / f"{name}.txt", 40_000_000)
    arguments = "export", tmp_path, "--format", "spacy", "-o", tmp_path / "all.spacy"
    assert "limit of 100 MB for one DocBin" in capped(*arguments)


def test_a_long_id_is_malformed(tmp_path):
    (refusal,) = problems(write_pair(tmp_path, KITCHEN.replace("T1", "T" + "1" * 200)))
    assert "limit of 200 characters" in refusal["message"]


def marked_novel(text):
    """One SDS over it all, and an entity on every tenth word."""
    words = list(re.finditer(r"\w+", text))[::10]
    lines = [f"T{n}\tTime {word.start()} {word.end()}\t{word[0]}" for n, word in enumerate(words, 2)]
    return [brat.format_record(brat.mark("T1", "SDS", [(0, len(text))], text)), *lines]


def test_a_long_novel_is_within_the_limits(tmp_path):
    text = "Orla lit the stove. The kitchen smelled of smoke and of bread.\n" * 160_000
    assert problems(write_pair(tmp_path, *marked_novel(text), text=text), code=0) == []


def test_a_span_over_an_edited_novel_is_repaired_with_all_that_it_holds(tmp_path):
    edited = "So. " + LONG.replace("00 came.", "00 came. Ah!")
    write_pair(tmp_path, *(lines := marked_novel(LONG)), text=edited)
    capped("fix", "--write", tmp_path, code=0)
    (document,) = scant.read(tmp_path)
    assert [one.quote(edited) for one in document.spans[1:]] == [line.split("\t")[2] for line in lines[1:]]


SLOW = {
    "quotes with gaps": (LONG, [f"T{n}\tTime 0 1;{n + 5} {n + 6}\te {chr(0x4E00 + n)}" for n in range(3000)]),
    "no words": ("," * 500_000, [f"T{n}\tSDS {5 * n} {5 * n + 2}\t,," for n in range(20_000)]),
    "long lines": (LONG, [start + " " * 300_000 + "\v" for start in ("A1\tx T1 v", "T1 a 1", "R1\tx a:b")]),
}


@pytest.mark.parametrize("name", SLOW)
def test_a_small_file_makes_little_work(name, tmp_path):
    text, lines = SLOW[name]
    assert "1 document checked" in capped("validate", "--strict", write_pair(tmp_path, *lines, text=text))
