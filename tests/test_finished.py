import shutil

import pytest
from stories import GULL, KITCHEN, PIER, link, span, write_pair

import scant

SMOKE = span("T7", "VDL", "smelled of smoke")
ORLA, DAWN = span("T8", "Character", "Orla"), span("T9", "Time", "dawn")


def mark(words):
    return f"#9\tAnnotatorNotes sent:1\t{words}"


@pytest.fixture
def project(tmp_path):
    return tmp_path / "project"


def read(folder, *lines):
    return scant.read(write_pair(folder, *lines))["ch1"]


def remarked(document, layers):
    return document.with_annotation(document.annotation.with_finished(layers)).standoff


@pytest.mark.parametrize(
    ("note", "layers"),
    [
        ("finished: segments, vdl", {"segments", "vdl"}),
        ("Finished:scenes and VDL.\r", {"segments", "links", "vdl"}),
        ("hard chapter; finished: all; ask Ben", {"segments", "links", "entities", "vdl"}),
        ("finished: none", set()),
        ("not finished: vdl", None),
        ("finished up to here", None),
    ],
)
def test_the_mark_is_a_note_that_an_annotator_can_type(tmp_path, note, layers):
    document = read(tmp_path, KITCHEN, mark(note))
    assert (document.annotation.finished, document.layers) == (layers, {"segments", *(layers or ())})
    assert scant.validate(tmp_path).problems == []


@pytest.mark.parametrize("note", ["finished", "Finished: 3 May", "finished: segmnts"])
def test_a_mistyped_mark_is_none_and_is_reported(tmp_path, note):
    assert read(tmp_path, KITCHEN, mark(note)).annotation.finished is None
    assert [one.code for one in scant.validate(tmp_path).problems] == ["unclear-finished"]


def test_setting_the_mark_changes_only_its_note(tmp_path):
    plain = read(tmp_path, KITCHEN)
    assert (
        remarked(plain, ["vdl", "segments"])
        == f"{KITCHEN}\n#1\tAnnotatorNotes sent:1\tfinished: segments, vdl\n"
    )
    assert remarked(read(tmp_path, KITCHEN, mark("finished: vdl")), None) == plain.standoff
    shared = read(tmp_path, mark("finished: vdl; ask Ben"), KITCHEN)
    assert remarked(shared, []) == f"{mark('finished: none; ask Ben')}\n{KITCHEN}\n"
    assert remarked(shared, None) == f"{mark('ask Ben')}\n{KITCHEN}\n"


def test_the_mark_outlives_repairs_archives_exports_and_releases(project, tmp_path):
    write_pair(project / "ana", KITCHEN.replace("\t", " "), mark("finished: segments, vdl"))
    assert scant.fix(project, write=True).repairs
    scant.export(project / "ana", tmp_path / "all.jsonl", format="jsonl")
    scant.release(project / "ana", tmp_path / "bare", name="bare", version="1.0.0", texts=False)
    archive = shutil.make_archive(tmp_path / "packed", "zip", project / "ana")
    for source in project / "ana", archive, tmp_path / "all.jsonl", tmp_path / "bare":
        assert scant.read(source)["ch1"].annotation.finished == {"segments", "vdl"}


def test_a_layer_that_a_model_replaces_is_no_longer_finished(tmp_path):
    annotation = read(tmp_path, KITCHEN, mark("finished: all")).annotation
    assert annotation.with_layer("segments", scant.Annotation()).finished == {"entities", "vdl"}


def test_finish_marks_what_is_there_or_what_is_named(project, cli):
    def finished():
        return {one.id: one.annotation.finished for one in scant.read(project)}

    write_pair(project, KITCHEN, SMOKE)
    write_pair(project, name="empty")
    assert "1 document finished: segments, links, vdl\n1 document not" in cli("finish", project).output
    assert finished() == {"ch1": {"segments", "links", "vdl"}, "empty": None}
    cli("finish", project / "empty.ann", "--layers", "vdl,entities")
    cli("finish", project / "ch1.ann", "--layers", "none")
    assert finished() == {"ch1": set(), "empty": {"vdl", "entities"}}
    assert "segments" in cli("finish", project, "--layers", "segmnts", code=2).output
    write_pair(project, "T1\tSDS 0 9\tnot this", name="faulty")
    before = (project / "ch1.ann").read_bytes()
    assert "faulty.ann" in cli("finish", project, code=1).output
    assert (project / "ch1.ann").read_bytes() == before


def test_a_finished_layer_counts_even_when_it_is_empty(project):
    write_pair(project / "ana", KITCHEN, PIER, SMOKE, ORLA, DAWN)
    write_pair(project / "ben", KITCHEN, PIER, ORLA)
    assert scant.agree(project).layers["vdl"].scored == 0
    assert scant.adjudicate(project, project.parent / "before").open == 0
    write_pair(project / "ben", KITCHEN, PIER, ORLA, mark("finished: all"))
    assert scant.agree(project).layers["vdl"].scored == 1
    assert scant.adjudicate(project, project.parent / "after").open == 2  # the VDL and the Time


@pytest.fixture
def mixed(project):
    """Ana marks what she finishes, and Ben never does."""
    for name, note in ("done", "all"), ("half", "scenes"), ("begun", None), ("reopened", "none"):
        write_pair(
            project / "ana", KITCHEN, PIER, SMOKE, *[mark(f"finished: {note}")] * bool(note), name=name
        )
        write_pair(project / "ben", KITCHEN, PIER, name=name)
    return project


LEFT_OUT = "eft out, as not finished: ana/begun, ana/half (vdl), ana/reopened; to include work, mark it"


def test_unfinished_work_is_not_scored(mixed, cli, cli_json):
    assert LEFT_OUT in " ".join(cli("agree", mixed).output.split())
    result = scant.agree(mixed)
    assert ([one.id for one in result.results[0].documents], result.unpaired) == (["done", "half"], {})
    assert list(result.layers["vdl"].documents) == ["done"]
    everything = cli_json("agree", mixed, "--keep-unfinished")
    assert (len(everything["results"][0]["documents"]), everything["unfinished"]) == (4, [])


def test_unfinished_work_is_not_merged(mixed, cli, tmp_path):
    assert LEFT_OUT in " ".join(cli("adjudicate", mixed, "-o", tmp_path / "out").output.split())
    merged = scant.read(tmp_path / "out")
    assert (merged.ids, "vdl" in merged["half"].layers) == (["done", "half"], False)
    cli("adjudicate", mixed, "-o", tmp_path / "all", "--keep-unfinished")
    assert len(scant.read(tmp_path / "all")) == 4


def test_unfinished_work_is_not_published(mixed, cli, tmp_path):
    (tmp_path / "splits.tsv").write_text(
        "document\tsplit\n" + "".join(f"{one}\ttest\n" for one in scant.read(mixed).ids)
    )
    command = (
        "corpus",
        "release",
        mixed,
        "--name",
        "x",
        "--version",
        "1.0.0",
        "--splits",
        tmp_path / "splits.tsv",
    )
    assert LEFT_OUT in cli(*command, "-o", tmp_path / "out").output
    ana = scant.read(tmp_path / "out", annotator="ana")
    assert (ana.ids, ana["half"].layers) == (["done", "half"], {"segments", "links"})
    assert len(scant.read(tmp_path / "out", annotator="ben")) == 4
    cli(*command, "-o", tmp_path / "all", "--keep-unfinished")
    assert "not finished: ana/begun, ana/half (vdl)" in (tmp_path / "all/DATASHEET.md").read_text()


def test_with_nothing_finished_the_commands_say_so(project, cli, tmp_path):
    for name in "ana", "ben":
        write_pair(project / name, KITCHEN, mark("finished: none"))
    release = "corpus", "release", "--name", "x", "--version", "1.0.0", "-o", tmp_path / "out"
    for command in ("agree",), ("adjudicate", "-o", tmp_path / "out"), release:
        assert "not finished: ana/ch1, ben/ch1" in cli(*command, project, code=1).output


def test_a_layer_that_is_not_finished_has_no_vote(project):
    resumed = link("R1", "same_scene", "T1", "T5")
    write_pair(project / "ana", KITCHEN, PIER, GULL, resumed, SMOKE, mark("finished: all"))
    write_pair(project / "ben", KITCHEN, PIER, GULL, mark("finished: segments"))
    write_pair(project / "cleo", KITCHEN, SMOKE, mark("finished: vdl"))
    result = scant.agree(project, keep_unmarked=True)
    assert (result.results[0].mean.kappa, result.layers["same_scene"].scored) == (1, 0)
    assert scant.adjudicate(project, project / "merged").open == 0
    assert len(scant.read(project / "merged")["ch1"].scenes) == 2
