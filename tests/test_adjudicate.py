import csv
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stories import GULL, KETTLE, KITCHEN, PIER, WALK, link, span, write_pair, write_segments

import scant
from scant.brat.disputes import count_open_disputes


def merged(project, **options):
    """The consensus document, its notes by target, and the log."""
    out = project.parent / f"{project.name}-consensus"
    scant.adjudicate(project, out, **options)
    assert scant.validate(out).errors == 0
    [document] = scant.read(out)
    lines = [line.split("\t") for line in document.standoff.splitlines() if line.startswith("#")]
    with (out / "decisions.tsv").open(encoding="utf-8", newline="") as stream:
        log = list(csv.DictReader(stream, delimiter="\t"))
    return document, {data.split()[1]: note for _, data, note in lines}, log


def openings(document):
    frame = scant.read(document).sentences()
    return frame[frame.opens == 1][["sentence", "segment_type"]].to_numpy().tolist()


def meaning(document):
    spans = sorted((one.type, one.pieces(document.text)) for one in document.spans)
    return spans, [[part.start for part in scene.segments] for scene in document.scenes], set(document.links)


@pytest.fixture
def project(tmp_path):
    return tmp_path / "project"


def test_a_majority_within_the_window_cuts_at_the_median(project):
    write_segments(project / "a", 30, (0, 9), (10, 29))
    write_segments(project / "b", 30, (0, 10), (11, 19), (20, 29))
    write_segments(project / "c", 30, (0, 12), (13, 29))
    document, notes, log = merged(project)
    assert (openings(document), notes) == ([[0, "SDS"], [11, "SDS"]], {})
    assert [row["status"] for row in log if row["layer"] == "boundary"] == ["majority", "rejected"]


def test_a_tie_is_not_cut_and_becomes_a_note(project):
    write_segments(project / "a", 30, (0, 9), (10, 29))
    write_segments(project / "b", 30, (0, 9), (10, 19), (20, 29))
    document, notes, _ = merged(project)
    assert openings(document) == [[0, "SDS"], [10, "SDS"]]
    assert list(notes) == ["T2"]
    assert "b: cut before 'Step 20 came." in notes["T2"]


def test_a_tie_on_the_type_keeps_a_span(project):
    write_segments(project / "a", 9, (0, 2), (3, 4, "ST"), (5, 8))
    write_segments(project / "b", 9, (0, 2), (5, 8))
    document, notes, _ = merged(project)
    assert openings(document)[1] == [3, "ST"]
    assert "a: ST; b: non-scene" in notes["T2"]


def test_a_stretch_that_most_leave_out_is_noted_even_without_an_agreed_cut(project):
    for name, first in zip("abc", (0, 6, 12), strict=True):
        write_segments(project / name, 40, (first, 39))
    assert "for want of an agreed cut (b, c: non-scene" in merged(project)[1]["T1"]


def test_links_and_entities_are_kept_and_disputes_noted(project):
    common = [KITCHEN, WALK, PIER, KETTLE, GULL, span("T6", "Character", "Orla")]
    resumed = link("R2", "same_scene", "T1", "T4")
    write_pair(
        project / "a", *common, link("R1", "concurrent", "T1", "T3"), resumed, span("T7", "Location", "stove")
    )
    write_pair(
        project / "b",
        *common,
        link("R1", "sequence", "T1", "T3"),
        link("R3", "sequence", "T4", "T5"),
        span("T7", "Location", "kitchen"),
        span("T8", "VDL", "A gull stole"),
    )
    document, notes, log = merged(project)
    assert [(one.type, one.source, one.target) for one in document.links] == [
        ("concurrent", "s1", "s2"),
        ("sequence", "s1", "s3"),
    ]
    kept = [one.quote(document.text) for one in document.annotation.select("Character", "Location", "VDL")]
    assert kept == ["Orla", "stove", "A gull stole"]
    assert "Location 'kitchen' left out" in notes["T1"]
    assert "a: concurrent; b: sequence" in notes["T3"]
    assert "T4 resumes T1" in notes["T4"]
    assert sum(row["status"] == "open" for row in log) == sum(
        note.count("DISPUTE") for note in notes.values()
    )


def test_an_empty_annotation_has_no_say(project):
    write_segments(project / "a", 9, (0, 4), (5, 8))
    write_segments(project / "b", 9)
    document, notes, _ = merged(project)
    assert len(document.scenes) == 2
    assert "b: marked nothing" in notes["T1"]


def test_annotators_who_agree_get_their_own_annotation_back(tmp_path):
    assert scant.adjudicate(["sample", "sample"], tmp_path).open == 0
    assert list(map(meaning, scant.read(tmp_path))) == list(map(meaning, scant.load_corpus("sample")))


def test_the_samples_consensus_is_clean_and_is_not_overwritten(tmp_path, cli):
    cli("adjudicate", "sample", "-o", tmp_path)
    cli("validate", tmp_path, "--strict", "--ignore", "open-dispute")
    (tmp_path / "documents/side-b.ann").write_text("")
    cli("adjudicate", "sample", "-o", tmp_path, code=1)
    assert (tmp_path / "documents/side-b.ann").read_text() == ""


SIDE = st.tuples(
    st.lists(
        st.tuples(st.integers(1, 6), st.sampled_from(["SDS", "SDS", "ST", None])), min_size=1, max_size=7
    ),
    st.lists(st.sampled_from(["same_scene", "sequence", "analepsis", None]), min_size=7, max_size=7),
)


@given(st.lists(SIDE, min_size=2, max_size=4), st.integers(0, 50))
def test_any_consensus_is_valid_and_every_open_dispute_has_a_note(tmp_path_factory, sides, window):
    project = tmp_path_factory.mktemp("project")
    for name, (runs, kinds) in enumerate(sides):
        extents, first = [], 0
        for length, kind in runs:
            extents += [(first, first + length - 1, kind)] * bool(kind)
            first += length
        folder = write_segments(project / str(name), 42, *extents)
        scenic = [f"T{number}" for number, extent in enumerate(extents, 1) if extent[2] == "SDS"]
        with (folder / "ch1.ann").open("a") as stream:
            for number, (kind, a, b) in enumerate(zip(kinds, scenic, scenic[1:], strict=False)):
                stream.write(link(f"R{number}", kind, a, b) + "\n" if kind else "")
    _, notes, log = merged(project, window=window)
    assert sum(row["status"] == "open" for row in log) == sum(
        note.count("DISPUTE") for note in notes.values()
    )


def test_links_that_conflict_only_together_are_a_dispute(project):
    write_pair(project / "a", KITCHEN, PIER, link("R1", "sequence", "T1", "T3"))
    write_pair(project / "b", KITCHEN, PIER, link("R1", "sequence", "T3", "T1"))
    document, notes, _ = merged(project)
    assert len(document.links) == 1
    assert "sequence-cycle" in notes["T1"]


def test_a_consensus_inside_its_project_has_no_vote(project):
    write_segments(project / "a", 30, (0, 29))
    write_segments(project / "b", 30, (0, 19), (20, 29))
    assert [scant.adjudicate(project, project / "merged").open for _ in range(2)] == [1, 1]
    assert scant.agree(project).annotators == ["a", "b"]


def test_the_sub_folder_for_brat_is_no_part_of_an_id(project, tmp_path):
    for annotator in "ab":
        write_pair(project / annotator, KITCHEN)
    scant.adjudicate(project, out := tmp_path / "consensus")
    assert (out / "documents/ch1.ann").exists() and not list(out.glob("*.conf"))
    archive = shutil.make_archive(tmp_path / "copy", "zip", tmp_path, "consensus")
    for source in out, out / "documents", archive:
        assert scant.read(source).ids == ["ch1"]
    shutil.move(out, project)
    assert scant.read(project, annotator="consensus").ids == ["ch1"]


def test_a_consensus_with_its_documents_at_the_top_keeps_them_there(project, tmp_path):
    for annotator in "ab":
        write_pair(project / annotator, KITCHEN)
    settled = write_pair(tmp_path / "consensus", KITCHEN, PIER)
    with pytest.raises(scant.ScantError, match="exists and differs"):
        scant.adjudicate(project, settled)
    scant.adjudicate(project, settled, force=True)
    assert len(scant.read(settled)["ch1"].spans) == 1 and not (settled / "documents").exists()


def test_validate_warns_of_each_dispute_until_it_is_deleted(project, tmp_path, cli):
    write_segments(project / "a", 30, (0, 4), (5, 9), (10, 29))
    write_segments(project / "b", 30, (0, 19), (20, 29))
    opened = scant.adjudicate(project, out := tmp_path / "consensus").open
    lines = (out / "documents/ch1.ann").read_text().splitlines(keepends=True)
    assert count_open_disputes("".join(lines)) == opened == 3
    noted = [(number, "open-dispute") for number, line in enumerate(lines, 1) if "DISPUTE" in line]
    assert [(problem.line, problem.code) for problem in scant.validate(out).problems] == noted
    cli("validate", out)
    cli("validate", out, "--strict", code=1)
    (out / "documents/ch1.ann").write_text("".join(line for line in lines if "DISPUTE" not in line))
    cli("validate", out, "--strict")
