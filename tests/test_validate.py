import json
import re
import warnings
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stories import GULL, KETTLE, KITCHEN, PIER, TEXT, WALK, link, span, write_pair

import scant
from scant.validation.problems import CODES

CASES = sorted((Path(__file__).parent / "data" / "brat-cases").iterdir())
PAGE = (Path(__file__).parent.parent / "docs" / "problems.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"^### `([a-z-]+)`(.*?)(?=^#+ |\Z)", PAGE, re.MULTILINE | re.DOTALL))


def faults(folder, **options):
    return [(problem.line, problem.code) for problem in scant.validate(folder, **options).problems]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_cases_come_out_as_expected(case, cli, cli_json):
    expected = json.loads((case / "expect.json").read_text())
    if expected["verdict"] == "invalid":
        [problem] = cli_json("validate", case, "--strict", code=1)["problems"]
        assert problem["line"] == expected["line"]
        assert problem["fix"]
        return
    assert cli_json("validate", case)["errors"] == 0
    document = json.loads(cli("export", case, "--format", "jsonl").stdout)
    found = []
    for marked in document["spans"]:
        words = re.findall(r"\w+", " ".join(document["text"][a:b] for a, b in marked["fragments"]))
        found.append({"type": marked["type"], "first_word": words[0], "last_word": words[-1]})
    assert found == expected["spans"]


@pytest.mark.parametrize("code", CODES)
def test_the_docs_show_each_code_with_an_example_that_gives_it(code, tmp_path):
    assert SECTIONS[code].startswith(f" ({CODES[code].severity})")
    example = re.search(r"```ann\n(.*?)\n```", SECTIONS[code], re.DOTALL)
    if not example:  # it is about files, and runs with the other console examples
        assert f"[{code}]" in SECTIONS[code]
        return
    text = re.search(r"```text\n(.*?)```", PAGE, re.DOTALL)[1]
    assert [found for _, found in faults(write_pair(tmp_path, example[1], text=text))] == [code]


def test_one_run_reports_every_bad_line(tmp_path):
    lines = [
        KITCHEN,
        "nonsense",
        "T7\tTime 0 4\tdawn",
        span("T8", "Tyme", "dawn"),
        link("R1", "sequence", "T1", "T9"),
    ]
    assert faults(write_pair(tmp_path, *lines)) == [
        (2, "malformed-record"),
        (3, "text-mismatch"),
        (4, "unknown-type"),
        (5, "dangling-reference"),
    ]


@pytest.mark.parametrize(
    "broken",
    [
        PIER.replace("\t", " "),
        PIER.replace("SDS", "SDZ"),
        PIER.replace("142", "999"),
        "T3\tSDS",
        PIER + " And more.",
    ],
)
def test_a_broken_segment_does_not_spread_to_its_entities_and_links(broken, tmp_path):
    lines = [KITCHEN, broken, KETTLE, span("T6", "Character", "Fenwick")]
    lines += [
        link("R1", "sequence", "T1", "T3"),
        link("R2", "sequence", "T3", "T4"),
        "#1\tAnnotatorNotes T3\thm",
    ]
    assert [line for line, _ in faults(write_pair(tmp_path, *lines))] == [2]


def test_a_segment_over_several_others_is_one_problem(tmp_path):
    lines = [span("T9", "SDS", "Orla...sang."), KITCHEN, PIER, KETTLE]
    assert faults(write_pair(tmp_path, *lines)) == [(1, "sds-overlap")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TEXT.replace("\n", "\r\n"), "became CRLF"),
        ("\ufeff" + TEXT, "gained a byte order mark"),
        ("\ufeff" + TEXT.replace("\n", "\r\n"), "byte order mark and .* CRLF"),
        ("Chapter One\n\n" + TEXT, "edited"),
        (TEXT.replace("the stove at", "the old stove at"), "edited"),
        ("Nothing like it. " * 20, "not the one that was annotated"),
    ],
)
def test_a_changed_text_is_one_problem_that_names_the_change(text, cause, tmp_path):
    [problem] = scant.validate(write_pair(tmp_path, KITCHEN, WALK, PIER, KETTLE, GULL, text=text)).problems
    assert problem.code == "offset-drift"
    assert re.search(cause, problem.message)


def test_offsets_in_utf16_units_are_recognised(tmp_path):
    write_pair(tmp_path, "T1\tSDS 3 12\tIt burns.", text="🔥 It burns.\n")
    assert "UTF-16" in scant.validate(tmp_path).problems[0].message


def test_a_resumed_scene_may_link_both_ways(tmp_path):
    lines = [KITCHEN, WALK, PIER, KETTLE, "*\tSame-Scene-As T1 T4"]
    write_pair(tmp_path, *lines, link("R1", "Flashback", "T1", "T3"), link("R2", "sequence", "T3", "T1"))
    assert faults(tmp_path) == []
    [document] = scant.read(tmp_path)
    assert [[part.id for part in scene.segments] for scene in document.scenes] == [["T1", "T4"], ["T3"]]
    assert [(arc.type, arc.source) for arc in document.links] == [("analepsis", "s1"), ("sequence", "s2")]


def test_entities_belong_to_the_scene_of_their_sds(tmp_path):
    entities = [
        span("T6", "Character", "Fenwick"),
        span("T7", "Time", "dawn"),
        span("T8", "Location", "harbour"),
    ]
    kitchen, pier = scant.read(write_pair(tmp_path, KITCHEN, WALK, PIER, *entities))["ch1"].scenes
    assert ([time.id for time in kitchen.times], [who.id for who in pier.characters]) == (["T7"], ["T6"])
    assert not kitchen.locations + pier.locations


def test_a_missing_layer_is_no_problem(tmp_path):
    assert (
        faults(write_pair(tmp_path, span("T1", "Character", "Orla"), span("T2", "VDL", "lit the stove")))
        == []
    )


def test_strict_ignore_map_and_schema(tmp_path, cli, cli_json):
    write_pair(tmp_path, KITCHEN.replace("SDS", "Szene"), "")
    assert cli_json("validate", tmp_path, code=1)["errors"] == 1
    for option in (["--map", "szene=sds"], ["--schema", "none"], ["--ignore", "unknown-type"]):
        assert cli_json("validate", tmp_path, *option) == cli_json(
            "validate", tmp_path, *option, "--strict", code=1
        )
    assert (
        "did you mean 'unknown-type'" in cli("validate", tmp_path, "--ignore", "unknown-typ", code=2).stderr
    )
    cli("validate", tmp_path, "--map", "Szene=Nothing", code=2)


def test_nothing_to_check_is_no_success(tmp_path, cli):
    (tmp_path / "ch1.txt").write_text(TEXT)
    assert "found no annotations" in cli("validate", tmp_path, code=1).stderr
    assert "no such file" in cli("validate", tmp_path / "absent", code=1).stderr


def test_the_odd_copy_of_a_text_is_blamed_once(tmp_path):
    for annotator in "abc":
        write_pair(tmp_path / annotator, KITCHEN, PIER)
    (tmp_path / "a" / "ch1.txt").write_text(TEXT.replace("Later", "At noon"))
    [problem] = scant.validate(tmp_path).problems
    assert (problem.code, problem.line, Path(problem.path)) == ("texts-differ", 2, tmp_path / "a" / "ch1.txt")


MOVED = "T9\tSDS 91 178\t" + TEXT[91:178]


def test_what_brat_broke_is_read_rightly_with_one_warning(tmp_path, cli):
    write_pair(tmp_path, KITCHEN, MOVED, link("R1", "sequence", "T1", "T9"))
    write_pair(tmp_path, "T1\tSDS 0 4;7 6;8 11\tOne.  Go.", name="ch2", text="One.\r\n\r\nGo.")
    result = cli("export", tmp_path, "--format", "jsonl")
    moved, swiped = map(json.loads, result.stdout.splitlines())
    assert moved["spans"][1]["fragments"] == [[91, 142], [143, 178]]
    assert len(moved["links"]) == 1
    assert swiped["spans"][0]["fragments"] == [[0, 4], [8, 11]]
    assert result.stderr.count("warning") == 1


def test_a_broken_span_that_was_made_again_is_not_doubled(tmp_path):
    links = [link("R1", "sequence", "T1", "T9"), link("R2", "sequence", "T1", "T3")]
    write_pair(tmp_path, KITCHEN, MOVED, span("T3", "SDS", "Fenwick...sang."), *links)
    assert faults(tmp_path) == [(2, "raw-newline")]
    with pytest.warns(scant.ScantWarning):
        [document] = scant.read(tmp_path)
    assert ([one.id for one in document.spans], len(document.annotation.relations)) == (["T1", "T3"], 1)


def test_a_broken_span_that_was_made_again_differently_stops_reading(tmp_path):
    write_pair(tmp_path, MOVED, PIER)
    assert faults(tmp_path) == [(1, "raw-newline")]
    with pytest.raises(scant.InvalidDataError, match="overlaps T3"):
        scant.read(tmp_path)


WHOLE = "\n".join([KITCHEN, WALK, PIER, MOVED, link("R1", "sequence", "T1", "T3"), "*\tsame_scene T1 T3", ""])


@given(
    st.lists(
        st.tuples(st.integers(0, len(WHOLE)), st.integers(0, 4), st.text("019 ;\t\n\rT", max_size=2)),
        max_size=4,
    )
)
def test_any_damage_is_reported_or_can_be_exported(tmp_path_factory, edits):
    content = WHOLE
    for at, length, new in edits:
        content = content[:at] + new + content[at + length :]
    folder = write_pair(tmp_path_factory.mktemp("damaged"), content)
    report = scant.validate(folder)
    assert all(1 <= problem.line <= content.count("\n") + 1 for problem in report.problems)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", scant.ScantWarning)
        corpus = scant.read(folder, ignore=CODES)
    assert len(corpus.sentences()) == 7
    assert len(corpus.tokens()) == 47


def test_a_record_appended_to_a_relations_line_is_not_lost(tmp_path):
    write_pair(tmp_path, KITCHEN, PIER, link("R1", "sequence", "T1", "T3") + span("T9", "VDL", "Orla"))
    assert faults(tmp_path) == [(3, "malformed-record")]


def test_ignoring_spaces_for_tabs_reads_the_records(tmp_path):
    write_pair(tmp_path, KITCHEN.replace("\t", " "))
    assert len(scant.read(tmp_path, ignore=["spaces-for-tabs"])["ch1"].scenes) == 1


@pytest.mark.parametrize("copy", ["\ufeff" + TEXT, TEXT.replace("\n", "\r\n")])
def test_a_copy_saved_on_windows_is_reported(copy, tmp_path):
    write_pair(tmp_path / "a")
    write_pair(tmp_path / "b", text=copy)
    assert faults(tmp_path) == [(1, "texts-differ")]


def test_a_reversed_fragment_beside_white_space_alone_marks_nothing(tmp_path):
    (problem,) = scant.validate(write_pair(tmp_path, "T1\tSDS 3 2;2 3\t  ", text="He ran.")).problems
    assert (problem.code, problem.line) == ("bad-offsets", 1)
