import difflib
import random
import shutil
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stories import GULL, KETTLE, KITCHEN, PIER, TEXT, WALK, link, span, write_pair

import scant
from scant import brat
from scant.projects.patches import unified_diff

CASES = sorted((Path(__file__).parent / "data" / "brat-cases").iterdir())
REPAIRABLE = """blank_ann_lines bom_ann brat_crlf_blank_line brat_move_raw_newline crlf_txt_lf_offsets
offset_out_of_range overlapping_fragments shifted_text spaces_for_tabs u2028_in_span""".split()
MOVED = "T9\tSDS 91 178\t" + TEXT[91:178]
REPAIRED = span("T9", "SDS", "Fenwick...sang.")


def annotate(text):
    """One annotation of the story, laid over whatever has become of it."""
    marks = [
        ("SDS", "Orla...smoke."),
        ("ST", "Later...harbour."),
        ("SDS", "Fenwick...sang."),
        ("Location", "stove"),
        ("Character", "He"),
        ("IVDL", "gull", "bait"),
    ]
    lines = [span(f"T{number}", *mark, text=text) for number, mark in enumerate(marks, 1)]
    return [*lines, link("R1", "sequence", "T1", "T3"), "#1\tAnnotatorNotes T3\tnot  sure"]


def fixed(folder, *lines, text=TEXT, **options):
    """The lines after `fix --write`, and the errors that are left. A second run must change nothing."""
    report = scant.fix(write_pair(folder, *lines, text=text), write=True, **options)
    assert not scant.fix(folder, **options).repairs
    assert (folder / "ch1.txt").read_bytes() == text.encode()
    return (folder / "ch1.ann").read_bytes().decode().split("\n")[:-1], [one.code for one in report.problems]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_cases_are_repaired_or_left_alone(case, tmp_path):
    report = scant.fix(shutil.copytree(case, tmp_path / "case"), write=True)
    assert bool(report.repairs) == (case.name in REPAIRABLE)
    assert not (report.repairs and report.problems)
    assert len(report.problems) == scant.validate(tmp_path).errors


def test_without_write_it_shows_a_diff_and_changes_nothing(tmp_path, cli, cli_json):
    path = write_pair(tmp_path, KITCHEN, MOVED) / "ch1.ann"
    before = path.read_bytes()
    removed = MOVED.replace("\n", "\n-")
    assert cli("fix", path).stdout == f"--- {path}\n+++ {path}\n@@ -2,2 +2 @@\n-{removed}\n+{REPAIRED}\n"
    assert [one["backup"] for one in cli_json("fix", tmp_path, path)["repairs"]] == [None]
    assert (path.read_bytes(), len(list(tmp_path.iterdir()))) == (before, 2)


def test_errors_that_remain_are_listed_and_give_1(tmp_path, cli):
    write_pair(tmp_path, MOVED, "nonsense", "T2\tLocation 0 5\tstove")
    (tmp_path / "lone.ann").touch()
    notes = cli("fix", tmp_path, "--write", code=1).stderr
    assert "ch1.ann:2: error [malformed-record]" in notes and "[missing-text]" in notes
    assert "1 repaired, 3 errors left" in notes and "scant fix" not in notes


def test_line_endings_and_other_lines_keep_their_bytes(tmp_path):
    others = f"{KITCHEN}  \r\nR1\tsequence  Arg2:T3 Arg1:T1\n"
    (write_pair(tmp_path) / "ch1.ann").write_bytes(
        f"{others}{PIER.expandtabs()}\r\n{GULL.expandtabs()}".encode()
    )
    scant.fix(tmp_path, write=True)
    assert (tmp_path / "ch1.ann").read_bytes() == f"{others}{PIER}\r\n{GULL}".encode()


def test_tabs_come_back_in_every_kind_of_record_but_not_in_prose(tmp_path):
    lines = [*annotate(TEXT), "A1\tRole T5 main", "*\tsame_scene T1 T3", "N1\tRef T5 Cast:7\tFenwick"]
    spaced = [line.expandtabs() for line in lines]
    prose = "A2 was the road he took."
    assert fixed(tmp_path, *spaced, prose, schema="none") == ([*lines, prose], ["malformed-record"])


def test_no_backup_is_ever_replaced_by_another(tmp_path):
    for first in KITCHEN, WALK, WALK:
        fixed(tmp_path, first, MOVED)
    backups = {path.name: path.read_text() for path in tmp_path.glob("*.bak")}
    assert backups == {"ch1.ann.bak": f"{KITCHEN}\n{MOVED}\n", "ch1.ann.2.bak": f"{WALK}\n{MOVED}\n"}


def test_releases_and_archives_are_not_rewritten(tmp_path, cli):
    assert "release" in cli("fix", "sample", "--write", code=2).stderr
    archive = shutil.make_archive(tmp_path / "all", "zip", write_pair(tmp_path / "a", MOVED))
    assert REPAIRED in cli("fix", archive).stdout
    assert "unpack" in cli("fix", archive, "--write", code=2).stderr


def test_a_span_that_was_made_again_takes_over_links_and_notes(tmp_path):
    again = REPAIRED.replace("T9", "T3")
    kept = [link("R2", "sequence", "T1", "T3"), "A2\tMood T3 calm"]
    old = [link("R1", "sequence", "T1", "T9"), "A1\tMood T9 calm", "#1\tAnnotatorNotes R1\thm"]
    for number, text in enumerate([TEXT, "Title\n" + TEXT]):
        lines, errors = fixed(tmp_path / str(number), KITCHEN, MOVED, *old, again, *kept, text=text)
        spans = [
            span("T1", "SDS", "Orla...smoke.", text=text),
            span("T3", "SDS", "Fenwick...sang.", text=text),
        ]
        assert (lines, errors) == ([spans[0], "#1\tAnnotatorNotes R2\thm", spans[1], *kept], [])


def test_a_span_that_was_made_again_differently_is_left_to_a_person(tmp_path):
    assert fixed(tmp_path, MOVED, PIER) == ([*MOVED.split("\n"), PIER], ["raw-newline"])


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("\n", "\r\n"),
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        "Chapter One\n\n" + TEXT,
        textwrap.fill(TEXT, 30),
        TEXT.replace("the stove at", "the old stove at"),
        TEXT.replace("on the pier", "on the long pier").replace("mended", "torn"),
    ],
)
def test_offsets_follow_the_text(text, tmp_path):
    assert fixed(tmp_path, *annotate(TEXT), text=text) == (annotate(text), [])


def test_offsets_in_utf16_units_are_recounted(tmp_path):
    lines = ["T1\tCharacter 3 5\tJo", "T2\tCharacter 9 11\tJo"]
    assert fixed(tmp_path, *lines, text="🔥 Jo 🔥 Jo\n") == (
        ["T1\tCharacter 2 4\tJo", "T2\tCharacter 7 9\tJo"],
        [],
    )


def test_a_span_that_still_fits_by_chance_moves_with_its_scene(tmp_path):
    lines, _ = fixed(
        tmp_path, "T1\tSDS 0 14\tJo, Jo, go on.", "T2\tCharacter 4 6\tJo", text="Hi. Jo, Jo, go on."
    )
    assert lines[1] == "T2\tCharacter 8 10\tJo"


def test_spans_that_overlapped_before_the_text_changed_still_move(tmp_path):
    lines, errors = fixed(tmp_path, PIER, REPAIRED, text="Title\n" + TEXT)
    assert (len(lines), errors) == (2, ["sds-overlap"])


RAN = "It was a cold day. He ran. He sat. The rain fell on and on.\n"


@pytest.mark.parametrize(
    ("line", "text"),
    [
        pytest.param(span("T1", "Location", "stove"), "Title\n" + TEXT, id="two occurrences"),
        pytest.param(KITCHEN.replace("0 57", "0 27"), TEXT, id="offsets shorter than the quote"),
        pytest.param(KITCHEN[:-30], TEXT, id="quote shorter than the offsets"),
        pytest.param(KITCHEN, TEXT.replace("smoke", "tar"), id="edit at the edge"),
        pytest.param(KITCHEN, TEXT.replace("dawn.", "dawn. Far away, a king lay dying."), id="large edit"),
        pytest.param(
            KITCHEN,
            TEXT.replace("at dawn", "dawn").replace("smoke.", "smoke. smelled of smoke."),
            id="two ends",
        ),
        pytest.param(
            span("T1", "IVDL", "Orla lit the", "smelled of smoke"),
            TEXT.replace("stove at dawn. The ", ""),
            id="gap",
        ),
    ],
)
def test_a_span_with_two_readings_or_none_is_only_reported(line, text, tmp_path):
    assert fixed(tmp_path, line, text=text) == ([line], ["text-mismatch"])


@pytest.mark.parametrize(
    "holder", [span("T1", "SDS", "It was...and on.", text=RAN), "T1\tCharacter 27 29\tHe"]
)
def test_a_deleted_mention_does_not_jump_to_the_one_that_is_left(holder, tmp_path):
    lines = [holder, "T2\tCharacter 19 21\tHe"]
    after, errors = fixed(tmp_path, *lines, text="Title\n" + RAN.replace("He ran. ", ""))
    assert after[1] == lines[1] and errors


@given(
    st.sampled_from(["", "\ufeff", "A title\n\n", "🔥\n"]),
    st.sampled_from(["\n", "\r\n", "\n\n", " \n"]),
    st.sampled_from([TEXT, TEXT.replace("on the", "on the long"), TEXT.replace("at dawn", "at six")]),
    st.sets(st.integers(0, 7)),
    st.sampled_from(["sound", "moved", "moved and made again"]),
    st.permutations(range(8)),
)
def test_mixed_damage_is_undone_with_nothing_lost_or_doubled(
    tmp_path_factory, opening, ending, story, spaced, pier, order
):
    text = opening + story.replace("\n", ending)
    lines = annotate(TEXT)
    if pier == "moved":
        lines[2] = MOVED.replace("T9", "T3")
    damaged = [lines[index].replace("\t", "  ") if index in spaced else lines[index] for index in order]
    after, errors = fixed(tmp_path_factory.mktemp("mixed"), *damaged, *[MOVED] * ("again" in pier), text=text)
    assert (after, errors) == ([annotate(text)[index] for index in order], [])


WHOLE = "\n".join(
    [KITCHEN, WALK, MOVED, GULL, KETTLE.replace("SDS", "VDL"), link("R1", "sequence", "T1", "T9")]
)
EDITS = st.lists(
    st.tuples(st.integers(0, 300), st.integers(0, 4), st.text("019 ;\t\n\rT", max_size=2)), max_size=4
)


def edited(content, edits):
    for at, length, new in edits:
        content = content[:at] + new + content[at + length :]
    return content


@given(EDITS, EDITS)
def test_any_damage_settles_in_one_run_and_loses_no_record(tmp_path_factory, to_ann, to_text):
    content = edited(WHOLE, to_ann) + "\n"
    after, _ = fixed(tmp_path_factory.mktemp("any"), content[:-1], text=edited(TEXT, to_text))

    def ids(content):
        return [line.record.id for line in brat.parse(content) if line.record and line.record.id]

    assert ids("\n".join(after)) == ids(content)


KILLED = """
import os, signal, sys, scant
steps = iter(range(int(sys.argv[2]), -1, -1))
def die(event, arguments):
    if event == "os.rename" and not next(steps):
        os.kill(os.getpid(), signal.SIGKILL)
fix = scant.fix
sys.addaudithook(die)
fix(sys.argv[1], write=True)
"""


@pytest.mark.parametrize("step", range(4))
def test_a_kill_midway_leaves_each_file_whole(step, tmp_path):
    for name in "ch1", "ch2":
        write_pair(tmp_path, MOVED, name=name)
    assert (
        subprocess.run([sys.executable, "-B", "-c", KILLED, tmp_path, str(step)]).returncode
        == -signal.SIGKILL
    )
    files = [tmp_path / "ch1.ann", tmp_path / "ch2.ann"]
    assert [path.read_text() for path in files] == [(REPAIRED if step > 1 else MOVED) + "\n", MOVED + "\n"]
    assert scant.fix(tmp_path, write=True).documents == 2
    assert [path.read_text() for path in files] == [REPAIRED + "\n"] * 2
    assert [path.read_text() for path in tmp_path.glob("*.bak")] == [MOVED + "\n"] * 2


REFRAIN = "The next morning they set out again."
JOURNEY = f"Orla lit the stove in the kitchen.\n{REFRAIN}\nBen slept all night by the river.\n{REFRAIN}\n"


def test_an_edited_span_does_not_jump_onto_its_twin(tmp_path):
    second = JOURNEY.rindex(REFRAIN)
    lines = [
        span("T1", "ST", REFRAIN, text=JOURNEY),
        span("T2", "SDS", "Ben...river.", text=JOURNEY),
        f"T3\tST {second} {second + len(REFRAIN)}\t{REFRAIN}",
    ]
    report = scant.fix(
        write_pair(tmp_path, *lines, text=JOURNEY[:second] + REFRAIN.replace("morning", "evening"))
    )
    assert (report.repairs, [problem.line for problem in report.problems]) == ([], [3])


def test_an_edited_mention_does_not_jump_past_another_span(tmp_path):
    text = JOURNEY + "He thought of the kitchen.\n"
    lines = [span("T1", "Location", "the kitchen", text=text), span("T2", "Character", "Ben", text=text)]
    report = scant.fix(write_pair(tmp_path, *lines, text=text.replace("kitchen", "scullery", 1)))
    assert 1 in [problem.line for problem in report.problems]


@given(st.lists(st.sampled_from(["kept", "changed", "removed", "added"]), max_size=12))
def test_the_diff_is_difflibs(fates):
    before = [f"T{number}\n" for number, fate in enumerate([*fates, "changed"]) if fate != "added"]
    after = [
        f"T{number}{'!' * (fate == 'changed')}\n"
        for number, fate in enumerate([*fates, "changed"])
        if fate != "removed"
    ]
    for old, new in (before, after), (before[::-1], after[::-1]):
        assert unified_diff("a", "".join(old), "".join(new)) == "".join(
            difflib.unified_diff(old, new, "a", "a", n=0)
        )


@pytest.mark.parametrize("seed", range(5))
def test_a_search_that_is_cut_short_moves_no_span_twice(tmp_path, monkeypatch, seed):
    """Long texts reach the limit and are repaired in rounds. A placed "he" fits in many other places too."""
    chance, text, edited, lines, expected = random.Random(seed), "", "", [], []
    for number in range(12):
        scene = f"Then scene {number} began, and {'he ' * chance.randrange(9, 30)}went home at {number}.\n"
        edited += "so " * chance.randrange(1, 3)
        at = scene.index(" he he he he ") + 13
        lines += [
            f"T{2 * number + 1}\tSDS {len(text)} {len(text + scene) - 1}\t{scene.strip()}",
            f"T{2 * number + 2}\tCharacter {len(text) + at} {len(text) + at + 2}\the",
        ]
        expected += [len(edited), len(edited) + at]
        text, edited = text + scene, edited + scene
    monkeypatch.setattr("scant.validation.repair.quotes.MAX_SEARCHED", 10_000)
    assert not scant.fix(write_pair(tmp_path, *lines, text=edited), write=True).problems
    assert [one.start for one in scant.read(tmp_path)["ch1"].spans] == expected


@pytest.mark.parametrize(
    ("old", "marked", "new"),
    [
        ("Orla lit it. He was cold, like Orla.", ["Orla"], "Fenwick lit it. He was cold, like Orla."),
        ("Orla lit it. Then Orla sat on a pier.", ["Orla", "pier"], "Anna lit it. Then Orla sat on a pier."),
        ("Orla lit it. Then Orla sat.", ["Orla", "Then"], "She lit it, and Orla sat."),
        ("I saw an old man. So an old man ran.", ["an old man", "old man"], "I saw him. So an old man ran."),
        ("Then Orla sat. She was tired, was Orla.", ["She", "Orla."], "Then Orla. She was tired."),
    ],
)
def test_a_mention_that_was_edited_away_is_reported_and_not_moved_to_another(old, marked, new, tmp_path):
    lines = [span(f"T{n}", "Character", one, text=old) for n, one in enumerate(marked, 1)]
    after, errors = fixed(tmp_path, *lines, text=new)
    assert [line for line in after if "Orla" in line or "man" in line] == [
        line for line in lines if "Orla" in line or "man" in line
    ]
    assert errors


def test_mentions_that_moved_together_follow_the_text(tmp_path):
    def mentions(text):
        return [span("T1", "Character", "Fenwick", text=text), span("T2", "Location", "pier", text=text)]

    text = "A long title, and a longer subtitle\n\n" + TEXT
    assert fixed(tmp_path, *mentions(TEXT), text=text) == (mentions(text), [])


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\n\n"])
@pytest.mark.parametrize("last", ["harbour.", "Fenwick", "Fenwick wai", "nets.", "the kettle"])
def test_prose_that_a_deleted_span_left_behind_goes_and_a_remark_stays(last, ending, tmp_path):
    text = TEXT.replace("\n", ending)
    loose = text[text.index("Later") : text.index(last) + len(last)]
    remarks = ["check this one", "Fenwick", "mended the nets.", "Later she walked to the harbour. <- an ST?"]
    sound = span("T2", "SDS", "A gull...bait.", text=text)
    assert fixed(tmp_path, remarks[0], loose, sound, *remarks[1:], text=text) == (
        [remarks[0], sound, *remarks[1:]],
        ["malformed-record"] * 4,
    )


def test_prose_stays_while_the_record_that_it_continues_is_broken(tmp_path):
    lines = MOVED.replace("91 178", "91 x").split("\n")
    assert fixed(tmp_path, *lines) == (lines, ["malformed-record"] * 2)


@pytest.mark.parametrize(
    ("written", "right"),
    [
        ("T2\tCharacter  0 4\tOrla", "T2\tCharacter 0 4\tOrla"),
        ("T2\tCharacter 0 4 \tOrla", "T2\tCharacter 0 4\tOrla"),
        ("T2\tVDL 4 8;0 4\t lit Orla", "T2\tVDL 0 4;5 8\tOrla lit"),
        ("T2\tVDL 0 8;2 2\tOrla lit ", "T2\tVDL 0 8\tOrla lit"),
        ("#\tAnnotatorNotes T1\thm", "#2\tAnnotatorNotes T1\thm"),
        ("#x\tAnnotatorNotes T1\thm", "#2\tAnnotatorNotes T1\thm"),
        ("A1\tMood  T1 calm", "A1\tMood T1 calm"),
        ("A1\tDream T1 ", "A1\tDream T1"),
        ("A1\tDream T1\r", "A1\tDream T1\t\r"),
        ("M1\tMood T1 calm", "A1\tMood T1 calm"),
        ("N1\tRef T1  Cast:7\tOrla", "N1\tRef T1 Cast:7\tOrla"),
    ],
)
def test_a_line_that_only_brat_cannot_load_is_reported_read_and_repaired(written, right, tmp_path):
    others = [KITCHEN, "#1\tAnnotatorNotes T1\tmine"]
    [problem] = scant.validate(write_pair(tmp_path, *others, written)).problems
    assert (problem.line, problem.code, problem.severity) == (3, "irregular-record", "error")
    with pytest.warns(scant.ScantWarning, match="scant fix"):
        assert len(scant.read(tmp_path)["ch1"].spans) == 1 + written.startswith("T")
    assert fixed(tmp_path, *others, written) == ([*others, right], [])


def test_overlapping_fragments_become_one_unless_the_quote_speaks_against_them(tmp_path):
    wrong = "T3\tVDL 28 39;32 47\tOrla"
    after, errors = fixed(tmp_path, "T2\tVDL 0 8;5 12\tOrla lit lit the", wrong)
    assert (after, errors) == (["T2\tVDL 0 12\tOrla lit the", wrong], ["bad-offsets"])


def test_records_divided_by_lone_carriage_returns_are_all_kept(tmp_path):
    lines = ["#1\tAnnotatorNotes T1\tone\u2028two", KITCHEN, PIER]
    assert fixed(tmp_path, "\r".join(lines)) == ([lines[0].replace("\u2028", " "), *lines[1:]], [])
