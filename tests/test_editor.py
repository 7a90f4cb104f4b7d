"""What each edit does to the file."""

import random
import textwrap

import pytest
from brat_driver import complaints_of_brats_parser, needs_brat, serving
from editing import Visit, links, outline
from stories import (
    GULL,
    KETTLE,
    KITCHEN,
    PIER,
    TEXT,
    WALK,
    link,
    numbered_text,
    span,
    write_pair,
)

import scant
from scant.labels.origins import origins

ALL = [KITCHEN, WALK, PIER, KETTLE, GULL]
LINKED = [
    link("R1", "sequence", "T1", "T3"),
    link("R2", "analepsis", "T3", "T4"),
    link("R3", "sequence", "T4", "T5"),
]


@pytest.fixture
def visit(tmp_path):
    return lambda *lines, **options: Visit(write_pair(tmp_path, *lines, **options))


def test_the_first_cut_makes_two_scenes_and_spares_headings_and_other_chapters(visit):
    page = visit(text=f"CHAPTER I\n\n{TEXT}\nCHAPTER II\n\n{TEXT}")
    page.cut("Fenwick")
    assert outline(page.saved) == ["s1 Orla..harbour.", "s2 Fenwick..bait."]
    assert links(page.saved) == ["s1 sequence s2"]
    page.cut("Fenwick")
    assert (outline(page.saved), links(page.saved)) == (["s1 Orla..bait."], [])


@pytest.mark.parametrize("at", ["The kitchen", "He had", "smelled"])
def test_the_same_action_takes_a_cut_away(visit, at):
    page = visit(*ALL, *LINKED, "A1\tgrade T3 2")
    before = page.saved
    page.cut(at)
    assert len(page.saved.scenes) == 5 and [one.type for one in page.saved.links].count("analepsis") == 1
    page.cut(at)
    assert (page.saved.spans, links(page.saved)) == (before.spans, links(before))


def test_a_cut_parts_no_word_and_leaves_a_break_mark_unmarked(visit):
    text = "* * *\n\nShe asked Dr. “Who came?” and left.\n"
    page = visit(span("T1", "SDS", "*...left.", text=text), text=text)
    page.cut("She", "ho came")
    assert outline(page.saved) == ["s1 She..Dr.", "s2 “Who..left."]


def test_a_cut_in_a_transition_or_in_non_scene_text_opens_a_scene(visit):
    page = visit()
    page.cut("Later")
    page.edit("SetType", type="ST", at="Later")
    page.cut("Fenwick", "Back")
    page.edit("SetType", type="non-scene", at="Back")
    page.cut("A gull")
    assert outline(page.saved) == [
        "s1 Orla..smoke.",
        "ST Later..harbour.",
        "s2 Fenwick..nets.",
        "s3 A..bait.",
    ]
    assert links(page.saved) == ["s1 sequence s2", "s2 sequence s3"]


def test_selected_words_make_a_passage_of_their_sentences(visit):
    page = visit(KITCHEN, span("T3", "SDS", "Later...bait."), link("R1", "analepsis", "T1", "T3"))
    page.edit("SetType", type="ST", at="she walked", to="harbour")
    page.edit("SetType", type="non-scene", at="mended", to="kettle")
    assert outline(page.saved) == [
        "s1 Orla..smoke.",
        "ST Later..harbour.",
        "s2 Fenwick..pier.",
        "s3 A..bait.",
    ]
    assert links(page.saved) == ["s1 analepsis s2", "s2 sequence s3"]


def test_a_moved_cut_keeps_its_ids_links_and_grade_and_cannot_pass_another(visit):
    page = visit(*ALL, *LINKED, "A1\tgrade T4 3", "#1\tAnnotatorNotes T4\tconfidence 0.40; ask Ben")
    page.edit("MoveCut", to="He had", at="Back")
    moved = [KITCHEN, WALK, span("T3", "SDS", "Fenwick...pier."), span("T4", "SDS", "He had...sang."), GULL]
    assert page.ann.read_text().splitlines() == [
        *moved,
        *LINKED,
        "A1\tgrade T4 3",
        "#1\tAnnotatorNotes T4\task Ben",
    ]
    assert page.send("MoveCut", to="Orla", at="He had").status_code == 422
    assert page.send("MoveCut", to="Fenwick", at="He had").status_code == 422
    page.edit("MoveCut", to=TEXT.index("smoke") - 3)  # the nearest
    assert outline(page.saved)[:2] == ["s1 Orla..smelled", "ST of..harbour."]


def test_a_grade_stays_with_its_cut_whatever_follows_it(visit):
    page = visit(*ALL)
    page.edit("SetGrade", at="kettle", grade=3)
    page.edit("SetType", type="non-scene", at="Back")
    assert [dict(one.attributes) for one in page.saved.spans] == [{}, {}, {"end_grade": 3}, {}]
    page.edit("SetType", type="ST", at="Back")
    assert [dict(one.attributes) for one in page.saved.spans] == [{}, {}, {}, {"grade": 3}, {}]


@pytest.mark.parametrize("resume_first", [True, False])
@pytest.mark.parametrize(("kind", "back"), [("analepsis", "sequence"), ("concurrent", "concurrent")])
def test_the_way_back_to_a_resumed_scene_follows_by_itself(visit, kind, back, resume_first):
    page = visit()
    page.cut("Fenwick", "Back", "A gull")
    edits = [("ToggleLink", {"at": "Fenwick", "type": kind}), ("Resume", {"at": "Back", "earlier": "Orla"})]
    for action, fields in edits[:: -1 if resume_first else 1]:
        page.edit(action, **fields)
        assert len(page.view["notes"]) == (action == "Resume" and resume_first)
        assert scant.validate(page.folder).problems == []
    assert links(page.saved) == sorted([f"s1 {kind} s2", "s1 sequence s3", f"s2 {back} s1"])
    page.cut("He had")
    assert links(page.saved) == sorted([f"s1 {kind} s2", "s1 sequence s4", "s2 sequence s3", f"s3 {back} s1"])
    page.edit("Resume", at="Back", earlier=None)
    assert len(page.saved.scenes) == 5


def test_marks_are_whole_words_and_keep_their_ids_when_they_are_selected_anew(visit):
    page = visit(*ALL, span("T9", "Location", "pier"), "#1\tAnnotatorNotes T9\twhich?")
    page.mark("Character", "enwi")
    page.edit("SetName", id="T6", name=" Fenwick;\tthe elder\n")
    page.mark("Location", "the pie")
    page.mark("IVDL", "Back")
    page.mark("IVDL", "kettle sang")
    marks = {one.id: (one.type, one.quote(TEXT), one.name(None)) for one in page.saved.spans if one.id > "T5"}
    assert marks == {
        "T6": ("Character", "Fenwick", "Fenwick; the elder"),
        "T7": ("IVDL", "Back kettle sang", None),
        "T9": ("Location", "the pier", None),
    }
    assert "T9\twhich?" in page.ann.read_text()
    assert "overlap the IVDL" in page.mark("VDL", "the kettle").text
    page.edit("RemoveMarks", ids=["T6", "T7", "T9", "T1"])
    assert page.ann.read_text().splitlines() == ALL


def test_a_breach_is_told_with_its_place(visit):
    page = visit(*ALL)
    page.mark("Location", "stove")
    page.mark("Location", "kitchen")
    [note] = page.view["notes"]
    assert note["at"] == TEXT.index("kitchen") and "second Location" in note["text"]
    page.cut("The kitchen")
    assert page.view["notes"] == []


def test_what_the_editor_does_not_show_survives_a_join(visit):
    hidden = ["N1\tReference T4 Places:7\tstove", "A1\tMood T4 calm", "#3\tAnnotatorNotes R3\tsure?"]
    notes = ["#1\tAnnotatorNotes T3\tearly", "#2\tAnnotatorNotes T4\tlate", "#4\tAnnotatorNotes T6\torphan"]
    page = visit(*ALL, *LINKED, *hidden, *notes)
    page.cut("Back", "The kitchen")
    saved = page.ann.read_text()
    for kept in "Reference T3 Places:7", "Mood T3 calm", "T3\tearly; late", "T6\torphan", "R3\tsure?":
        assert kept in saved
    assert "T6" not in {one.id for one in page.saved.spans}


def test_a_span_that_changes_both_its_type_and_its_extent_keeps_its_records(visit):
    page = visit(
        KITCHEN, span("T2", "SDS", "Later...nets."), "#1\tAnnotatorNotes T2\task Ben", "A1\tMood T2 calm"
    )
    page.edit("SetType", type="ST", at="Later", to="kettle")
    assert outline(page.saved)[1:] == ["ST Later..sang."]
    assert page.view["notes"][0]["text"] == "ask Ben" and "A1\tMood T2 calm" in page.ann.read_text()


def test_a_set_of_scenes_stays_as_it_was_written_until_it_changes(visit):
    page = visit(*ALL, "*\tsame_scene T1 T3 T5")
    page.cut("The kitchen", "The kitchen")
    assert "*\tsame_scene T1 T3 T5\n" in page.ann.read_text()
    page.edit("Resume", at="A gull", earlier=None)
    assert [line.split()[0] for line in outline(page.saved)] == ["s1", "ST", "s1", "s2", "s3"]


@pytest.mark.parametrize("layer", ["segments", "entities", "vdl"])
def test_suggestions_replace_nothing_unasked_and_leave_their_origin(tmp_path, layer):
    scant.export(scant.read("sample", annotator="first")["side-b"], tmp_path, format="brat")
    page = Visit(tmp_path, "side-b")
    own = page.ann.read_bytes()
    assert page.send("Suggest", layer=layer).status_code == 422
    assert page.ann.read_bytes() == own
    page.edit("Suggest", layer=layer, replace=True)
    assert {one.layer for one in origins(page.saved.annotation)} == {layer}
    for passage in page.view["passages"] if layer == "segments" else ():
        page.edit("AcceptCut", at=passage["at"])
    assert origins(page.saved.annotation)
    assert layer != "segments" or not any("confidence" in one for one in page.view["passages"])
    while page.view["canUndo"]:
        page.edit("Undo")
    assert page.ann.read_bytes() == own


def test_finishing_marks_the_layers_and_draws_the_links_that_are_lacking(visit):
    page = visit(*ALL, "#1\tAnnotatorNotes sent:1\thard going")
    page.edit("Finish", layers=["segments", "links", "vdl"])
    page.cut("He had")
    assert page.saved.annotation.finished == {"segments", "links", "vdl"}
    assert len(page.saved.links) == 4 and "hard going" in page.ann.read_text()
    assert "Finished: segments, links, vdl" in page.client.get("/secret/").text
    page.edit("Finish", layers=[])
    assert page.saved.annotation.finished == frozenset()


def start_at_random(folder, rng):
    """An annotation from brat, with what the editor does not show, on a text as awkward as they come."""
    steps = textwrap.fill(numbered_text(14).replace("Step 3 came.", '"Step 3 🔥 came."'), 37)
    text = f"\ufeffCHAPTER I\n\n{TEXT}\n* * *\n\n{steps}\n"
    lines = [*ALL, *LINKED] if rng.random() < 0.5 else [*ALL, "*\tsame_scene T1 T4"]
    lines = [line for line in lines if line[0] != "T"]
    quotes = [
        "Orla...smoke.",
        "Later...harbour",
        "Fenwick...nets.",
        "Back...sang.",
        "gull...bait.",
        "Step 3...4 came",
    ]
    ending = rng.choice(["\n", "\r\n"])
    text = text.replace("\n", ending)
    lines += [span(f"T{n}", "ST" if n == 2 else "SDS", quote, text=text) for n, quote in enumerate(quotes, 1)]
    lines += [span("T8", "Character", "Orla", text=text), "A1\tRole T8 main", "N1\tReference T8 Cast:1\tOrla"]
    lines += ["#1\tAnnotatorNotes sent:2\tkeep me", "#2\tAnnotatorNotes T9\torphan", "A2\tgrade T3 2"]
    lines += [f"#3{n}\tAnnotatorNotes T{n}\ton T{n}" for n in range(1, 7)]
    write_pair(folder, text=text)
    (folder / "ch1.ann").write_bytes(ending.join(lines if rng.random() < 0.8 else []).encode())
    return Visit(folder)


def random_edit(page, rng):
    def place():
        stops = page.view["sentences"] if rng.random() < 0.7 else [one["at"] for one in page.view["passages"]]
        return rng.choice(stops) if rng.random() < 0.9 else rng.randrange(len(page.text))

    at = place()
    near = min(len(page.text), at + rng.randrange(1, 50))
    marks = sorted(page.marks.keys() - {"T8"})
    kind = rng.choice(["SDS", "SDS", "ST", "non-scene"])
    return rng.choice(
        [
            *[("ToggleCut", {"at": at})] * 5,
            ("MoveCut", {"to": at}),
            ("MoveCut", {"at": at, "to": place()}),
            ("SetType", {"type": kind, "at": at}),
            ("SetType", {"type": kind, "at": at, "to": near}),
            *[("Resume", {"at": at, "earlier": rng.choice([place(), place(), place(), None])})] * 3,
            *[("ToggleLink", {"at": at, "type": rng.choice(["analepsis", "prolepsis", "concurrent"])})] * 2,
            ("SetGrade", {"at": at, "grade": rng.choice([1, 2, 3, None])}),
            *[("AddMark", {"type": rng.choice(scant.schema.SPAN_TYPES[2:]), "at": at, "to": near})] * 2,
            ("RemoveMarks", {"ids": rng.sample(marks, min(1, len(marks)))}),
            ("SetName", {"id": rng.choice([*marks, "T8"]), "name": rng.choice(["Orla", 'a; "b"', ""])}),
            ("Finish", {"layers": rng.sample(["segments", "links", "entities", "vdl"], rng.randrange(3))}),
            (rng.choice(["Undo", "Undo", "Redo"]), {}),
        ]
    )


def edit_at_random(page, rng, steps):
    for _ in range(steps):
        before, (action, fields) = page.ann.read_bytes(), random_edit(page, rng)
        response = page.send(action, **fields)
        assert response.status_code in (200, 422) and "would break" not in response.text, response.text
        assert response.status_code == 200 or page.ann.read_bytes() == before
        yield action, before


def span_lines(content):
    return {line.split(b"\t")[0]: line for line in content.splitlines() if line.startswith(b"T")}


@pytest.mark.parametrize("seed", range(10))
def test_any_edits_give_a_valid_file_that_the_page_shows_and_that_undo_restores(tmp_path, seed):
    rng = random.Random(seed)
    page = start_at_random(tmp_path, rng)
    first = page.ann.read_bytes()
    hidden = [line for line in first.splitlines() if line[:2] in (b"A1", b"N1", b"#1", b"#2")]
    for action, before in edit_at_random(page, rng, 40):
        codes = {problem.code for problem in scant.validate(tmp_path).problems} - {"orphaned-note"}
        assert codes <= {
            "entity-outside-segment",
            "multiple-locations",
            "sds-under-sentence",
            "sequence-cycle",
        }
        now = page.ann.read_bytes()
        assert set(hidden) <= set(now.splitlines())
        old, new = span_lines(before), span_lines(now)
        if action not in ("Undo", "Redo"):
            assert all(b"on " + name in now for name in new if b"%s\ton %s" % (name, name) in before)
        if action not in ("SetType", "Undo", "Redo"):
            assert sum(new.get(name) != line for name, line in old.items()) <= (2 if "Cut" in action else 1)
    fresh = Visit(tmp_path)
    assert fresh.marks == page.marks
    assert all(fresh.view[key] == page.view[key] for key in ("passages", "notes", "finished", "revision"))
    last, steps = page.ann.read_bytes(), 0
    while page.view["canUndo"]:
        page.edit("Undo")
        steps += 1
    assert page.ann.read_bytes() == first and steps > 10
    for _ in range(steps):
        page.edit("Redo")
    assert page.ann.read_bytes() == last


@needs_brat
def test_brat_loads_what_the_editor_writes(tmp_path):
    states = []
    for seed in range(4):
        rng = random.Random(seed)
        page = start_at_random(tmp_path / "random", rng)
        page.ann.write_bytes(b"")
        page = Visit(page.folder)
        states += [(page.text, before.decode()) for _, before in edit_at_random(page, rng, 30)]
    assert not any(complaints_of_brats_parser(states))

    (tmp_path / "ch1.txt").write_text(textwrap.fill(TEXT, 30))
    page = Visit(scant.init(tmp_path / "data" / "project", tmp_path / "ch1.txt", "ana").path / "ana")
    page.cut("Later", "Fenwick", "Back")
    page.edit("MoveCut", at="Fenwick", to="He had")
    page.edit("ToggleLink", at="He had", type="analepsis")
    page.edit("Resume", at="Back", earlier="Orla")
    page.edit("SetGrade", at="Back", grade=3)
    page.mark("Character", "Orla")
    page.edit("SetName", id="T5", name="Orla Quinn")
    page.edit("Finish", layers=["segments", "links", "vdl"])
    (tmp_path / "work").mkdir()
    with serving(tmp_path / "data", tmp_path / "work") as brat:
        spans, complaints = brat.load(page.folder)
        assert (len(spans), complaints) == (5, [])
        brat.mark(page.folder, "Character", page.text.index("Fenwick"), page.text.index("Fenwick") + 7)
    assert page.send("ToggleCut", at="A gull").status_code == 409
    assert len(Visit(page.folder).marks) == 2
