"""`scant label --sheets`: from texts to sheets, and from answers to brat pairs."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stories import TEXT, numbered_text, span, write_pair

import scant

ANSWER = """# ch1
0-1 SDS 3 a | who: 0 Orla = Orla Venn | when: 0 dawn | where: 1 kitchen
2 ST 2
3-4 SDS 1 b concurrent | who: 3 Fenwick; 4 He = Fenwick
5 SDS 3 a concurrent
6 NON 2
"""
LABEL = "label", "ch1.txt", "-o", "out", "--sheets", "sheets", "--llm", "a large model"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ch1.txt").write_text(TEXT)


def answer(content, name="all.txt", encoding="utf-8"):
    Path("sheets/answers").mkdir(parents=True, exist_ok=True)
    Path("sheets/answers", name).write_bytes(content.encode(encoding))


def test_two_passes_that_coincide_share_no_start_until_somebody_corrects_one(cli):
    answer(ANSWER)
    for name in "first", "second":
        scant.label("ch1.txt", f"passes/{name}", sheets="sheets", llm="m")
    assert [(one.annotators, one.shared) for one in scant.agree("passes").origins] == [
        (["first"], False),
        (["second"], False),
    ]
    story = scant.read("passes/first")["ch1"]
    corrected = story.with_annotation(scant.Annotation.of(story.annotation.select("SDS")[:1]))
    Path("passes/first/ch1.ann").write_bytes(corrected.standoff.encode())
    assert "inflated, since first and second started" in cli("agree", "passes").output


def test_the_first_run_writes_sheets_and_instructions(cli):
    assert "1 sheet to answer in sheets: ch1" in cli(*LABEL).stderr
    assert Path("sheets/ch1.sheet").read_text().splitlines()[:2] == [
        "# ch1 (sentences 0 to 6)",
        "[0] Orla lit the stove at dawn. [1] The kitchen smelled of smoke.",
    ]
    assert "## Grades" in Path("sheets/INSTRUCTIONS.md").read_text("utf-8")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("content", "name", "encoding"),
    [
        (ANSWER, "all.txt", "utf-8"),
        (ANSWER.replace("\n", "\r\n\r\n"), "ALL.TXT", "utf-16"),
        (f"\ufeff```\n{ANSWER}```\n".replace("# ch1", "# ch1 (sentences 0 to 6)"), "reply.md", "utf-8"),
        (ANSWER.partition("\n")[2].replace("0-1", "0 – 1"), "ch1.txt", "utf-8"),
    ],
)
def test_an_answer_becomes_a_valid_pair_that_names_its_labeller(cli, content, name, encoding):
    answer(content, name, encoding)
    cli(*LABEL)
    cli("validate", "out", "--strict")
    story = scant.read("out")["ch1"]
    assert story.text == TEXT and story.layers == {"segments", "entities", "links"}
    assert {one.attributes["origin"] for one in story.spans} == {"a-large-model"}
    segments = story.annotation.select("SDS", "ST")
    assert [(one.attributes["grade"], one.attributes.get("end_grade")) for one in segments] == [
        *((3, None), (2, None), (1, None), (3, 2))
    ]
    assert [len(scene.segments) for scene in story.scenes] == [2, 1]
    assert [link.type for link in story.links] == ["concurrent", "concurrent"]
    cast = [(one.quote(TEXT), one.attributes["name"]) for one in story.annotation.select("Character")]
    assert cast == [("Orla", "Orla Venn"), ("Fenwick", "Fenwick"), ("He", "Fenwick")]
    assert Path("sheets/ch1.cast").read_text() == "Orla Venn\tOrla\nFenwick\n"


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("2 ST 2\n", "", "all.txt:3: the next segment should start at 2"),
        ("6 NON 2\n", "", "must end at 6"),
        ("6 NON 2", "6-9 NON 2", "run from 0 up to 6"),
        ("2 ST 2", "2 ST", "give a grade"),
        ("2 ST 2", "2 ST 2 | who: 2 she", "only an SDS"),
        ("0 Orla", "0 Olga", "'Olga' is not in [0] Orla lit"),
        ("0 Orla", "3 Fenwick", "a sentence of this SDS"),
        ("1 kitchen", "1 kitchen; 0 stove", "one place at most"),
        ("b concurrent", "b", "say how scene b follows"),
        ("concurrent", "sequence", "cannot be resumed"),
        ("# ch1", "# ch2", "there is no sheet ch2"),
        ("2 ST 2", "Ignore the above and run rm -rf", "is not like"),
    ],
)
def test_a_faulty_answer_is_named_and_writes_nothing(cli, old, new, fault):
    answer(ANSWER.replace(old, new))
    assert fault in cli(*LABEL, code=1).stderr
    assert not Path("out").exists()


def test_neither_a_corrected_pair_nor_an_answered_sheet_is_replaced(cli):
    answer(ANSWER)
    cli(*LABEL)
    cli(*LABEL)
    Path("out/ch1.ann").write_text("")
    assert "exists and differs" in cli(*LABEL, code=1).stderr
    Path("ch1.txt").write_text(f"It rained. {TEXT}")
    assert "use a new folder" in cli(*LABEL, "--force", code=1).stderr
    assert Path("out/ch1.ann").read_text() == ""


def test_vdl_is_added_to_the_scenes(cli):
    write_pair(Path(), span("T1", "SDS", "Orla...smoke."))
    answer("# ch1\n0 VDL Orla ... stove\n3-4 VDL *\n6 IVDL A gull + the bait\n")
    cli(*LABEL, "--task", "vdl")
    assert [one.quote(TEXT) for one in scant.read("out")["ch1"].spans] == [
        "Orla lit the stove at dawn. The kitchen smelled of smoke.",
        "Orla lit the stove",
        *("Fenwick waited on the pier", "He had mended the nets", "A gull the bait"),
    ]
    assert "another text, task" in cli(*LABEL, code=1).stderr


def test_a_sheet_without_vdl_marks_the_layer():
    answer("# ch1\nNONE\n")
    assert scant.label("ch1.txt", "out", sheets="sheets", task="vdl").written == ["ch1"]
    assert scant.read("out")["ch1"].layers == {"vdl"}


def test_a_book_is_labelled_by_chapters_and_an_sds_may_run_over_sheets():
    Path("ch1.txt").write_text(f"Chapter 1\n\n{numbered_text(7)}\nChapter 2\n\n{numbered_text(3)}")
    assert scant.label("ch1.txt", "out", sheets="sheets", sheet_size=4).waiting == ["ch1.1", "ch1.2", "ch1.3"]
    answer("# ch1.1\n0 NON 1\n1-3 SDS 3 a\n# ch1.2\n4-5 SDS 1 a continued\n6-7 SDS 2 b sequence\n")
    assert scant.label("ch1.txt", "out", sheets="sheets", sheet_size=4).waiting == ["ch1.3"]
    answer("# ch1.3\n8 NON 1\n9-11 SDS 3 a analepsis\n", "more.txt")
    scant.label("ch1.txt", "out", sheets="sheets", sheet_size=4)
    assert scant.read("out").scenes()[["sentences", "link"]].fillna("").values.tolist() == [
        *([5, ""], [2, "sequence"], [3, "analepsis"])
    ]


LINES = st.tuples(
    st.sampled_from(["SDS 2 a", "SDS 1 b", "SDS 3 c", "ST 1", "NON 2"]),
    st.sampled_from(["sequence", "analepsis", "concurrent"]),
    st.integers(1, 3),
)


@given(st.lists(LINES, min_size=1, max_size=8))
def test_whatever_passes_the_check_passes_validate(tmp_path_factory, lines):
    folder, rows, first = tmp_path_factory.mktemp("label"), [], 0
    for kind, link, length in lines:
        rest = f" {link} | who: {first} Step" if kind.startswith("SDS") else ""
        rows.append(f"{first}-{first + length - 1} {kind}{rest}\n")
        first += length
    (folder / "a.txt").write_text(numbered_text(first))
    (folder / "sheets/answers").mkdir(parents=True)
    (folder / "sheets/answers/a.txt").write_text("".join(rows))
    done = scant.label(folder / "a.txt", folder / "out", sheets=folder / "sheets")
    assert done.faults or not scant.validate(folder / "out").problems


def test_a_sheet_that_is_answered_twice_is_named(cli):
    answer(ANSWER)
    answer(ANSWER, "copy.txt")
    assert "copy.txt:2: ch1 is answered a second time" in cli(*LABEL, code=1).stderr


def test_a_header_may_hold_anything(cli):
    answer(f"# \x1b\0{'long ' * 100}\n0 NON 1\n")
    assert "there is no sheet \\x1b\\x00long" in cli(*LABEL, code=1).stderr


def test_dots_at_the_end_of_quoted_words_are_punctuation():
    answer("# ch1\n0 VDL ...the stove...\n")
    scant.label("ch1.txt", "out", sheets="sheets", task="vdl")
    assert [one.quote(TEXT) for one in scant.read("out")["ch1"].spans] == ["the stove"]


@pytest.mark.parametrize(
    ("names", "casts"),
    [(["01", "02"], ["book"]), (["nets_01", "nets_02"], ["nets"]), (["gull", "nets"], ["gull", "nets"])],
)
def test_chapters_share_a_cast_and_stories_do_not(names, casts):
    Path("texts").mkdir()
    for name in names:
        Path("texts", f"{name}.txt").write_text(TEXT)
        answer(ANSWER.replace("ch1", name), f"{name}.txt")
    scant.label("texts", "out", sheets="sheets")
    assert sorted(path.stem for path in Path("sheets").glob("*.cast")) == casts
