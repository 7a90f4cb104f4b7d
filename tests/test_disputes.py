import random

import pytest
from editing import Visit
from stories import GULL, KETTLE, KITCHEN, PIER, link, numbered_text, span, write_pair, write_segments

import scant


@pytest.fixture
def project(tmp_path):
    return tmp_path / "project"


def consensus(project, **options):
    scant.adjudicate(project, project / "merged", **options)
    return Visit(project / "merged")


def settled(page, choose, order=min):
    while found := page.view["disputes"]:
        dispute = found[order(range(len(found)))]
        page.settle(dispute, choose())
        assert page.view["disputes"] == [one for one in found if one != dispute]
    fresh = Visit(page.folder)
    assert (fresh.marks, fresh.view["passages"]) == (page.marks, page.view["passages"])
    return page.saved


def division(document):
    frame = scant.read(document).sentences()
    return frame[frame.opens == 1][["sentence", "segment_type"]].to_numpy().tolist()


def marks(document):
    return {(one.type, *one.pieces(document.text)) for one in document.spans if one.type not in ("SDS", "ST")}


def write_at_random(folder, rng, sentences=24):
    text, lines, scenes, first = numbered_text(sentences), [], [], 0
    while first < sentences:
        last, name = min(sentences - 1, first + rng.choice([0, 1, 3, 3, 7])), f"T{first + 1}"
        if kind := rng.choice(["SDS", "SDS", "SDS", "ST", None]) if first else "SDS":
            words = f"Step {first} came." + f"...Step {last} came." * (last > first)
            lines.append(span(name, kind, words.replace("....", "..."), text=text))
        if kind == "SDS" and len(scenes) > 1 and rng.random() < 0.3:
            lines.append(link(f"R{first}", "same_scene", scenes[-2], name))
            scenes = [name]
        elif kind == "SDS":
            kinds = ["sequence", "sequence", "analepsis", "concurrent"]
            lines += [link(f"R{first}", rng.choice(kinds), earlier, name) for earlier in scenes[-1:]]
            scenes.append(name)
        first = last + 1
    for number, at in enumerate(rng.sample(range(0, sentences, 4), 3)):
        words = f"Step {at} " + rng.choice(["c", "came"])
        lines.append(span(f"T{100 + number}", ["Character", "Location", "VDL"][number], words, text=text))
    write_pair(folder, *lines, text=text)


@pytest.mark.parametrize("seed", range(30))
def test_any_choices_in_any_order_give_a_valid_file_with_no_dispute(project, seed):
    rng = random.Random(seed)
    names = "abcd"[: rng.randint(2, 4)]
    for name in names:
        write_at_random(project / name, rng)
    page = consensus(project, window=rng.choice([0, 3]))
    assert page.view["disputes"] and all(one["choices"] for one in page.view["disputes"])
    voters = [[choice["annotators"] for choice in one["choices"]] for one in page.view["disputes"]]
    assert all(one == sorted(one) for one in voters)
    settled(page, lambda: rng.choice([*names, None]), rng.choice)
    report = scant.validate(project / "merged")
    assert report.errors == 0
    assert not {"open-dispute", "orphaned-note", "link-not-first-sds"} & {one.code for one in report.problems}


@pytest.mark.parametrize("seed", range(20))
def test_always_taking_one_of_two_annotators_gives_their_work(project, seed):
    rng = random.Random(seed)
    for name in "ab":
        write_at_random(project / name, rng)
    page = consensus(project, window=0)
    merged = page.ann.read_bytes()
    for name in "ab":
        page.ann.write_bytes(merged)
        theirs = scant.read(project, annotator=name)["ch1"]
        result = settled(Visit(page.folder), lambda name=name: name, rng.choice)
        assert (division(result), marks(result)) == (division(theirs), marks(theirs))


def test_a_cut_comes_with_its_link_and_leaves_the_rest_alone(project):
    both = [KITCHEN, GULL, span("T6", "Character", "Orla")]
    whole = span("T3", "SDS", "Fenwick...sang.")
    write_pair(
        project / "a", *both, whole, link("R1", "sequence", "T1", "T3"), link("R2", "concurrent", "T3", "T5")
    )
    write_pair(project / "b", *both, PIER, KETTLE, link("R1", "analepsis", "T3", "T4"), "A1\tgrade T4 2")
    page = consensus(project, window=0)
    document, [dispute] = page.saved, page.view["disputes"]
    assert (dispute["kind"], dispute["at"]) == ("boundary", document.text.index("Back at"))
    assert [(one["annotators"], one["label"][:6]) for one in dispute["choices"]] == [
        (["a"], "no cut"),
        (["b"], "cut be"),
    ]
    page.settle(dispute, "a")
    assert page.saved.annotation == document.annotation
    page.edit("Undo")
    page.settle(dispute, "b")
    after = page.saved
    assert [one.type for one in sorted(after.links, key=lambda one: one.source)] == [
        "sequence",
        "analepsis",
        "concurrent",
    ]
    assert after.annotation.select("SDS")[2].attributes == {"grade": 2}
    assert [one.quote(after.text)[:7] for one in set(document.spans) - set(after.spans)] == ["Fenwick"]
    assert "settled already" in page.send("Settle", at=0, wording=dispute["wording"], annotator="a").text


def test_a_dispute_outlives_the_span_that_it_was_noted_on(project):
    write_segments(project / "a", 30, (0, 9), (10, 29))
    write_segments(project / "b", 30, (0, 9), (10, 19), (20, 29))
    page = consensus(project)
    [dispute] = page.view["disputes"]
    for action, fields in ("ToggleCut", {"at": "Step 10"}), ("SetType", {"at": 0, "type": "non-scene"}):
        page.edit(action, **fields)
        assert page.view["disputes"] == [dispute]
    page.edit("Undo")
    page.settle(dispute, "b")
    assert page.view["disputes"] == [] and "DISPUTE" not in page.ann.read_text()
    assert [one.start for one in page.saved.spans] == [0, page.text.index("Step 20")]


def test_a_choice_that_joins_two_segments_keeps_the_notes_of_both(project):
    write_segments(project / "a", 30, (0, 29))
    write_segments(project / "b", 30, (0, 19), (20, 29))
    page = consensus(project)
    page.cut("Step 20")
    page.ann.write_text(f"{page.ann.read_text()}#9\tAnnotatorNotes {page.saved.spans[1].id}\task Cleo\n")
    assert len(settled(Visit(page.folder), lambda: "a").spans) == 1
    assert "ask Cleo" in page.ann.read_text()


def test_a_dispute_without_a_record_can_be_closed_and_remarks_stay(tmp_path):
    note = "DISPUTE: Time 'dawn' kept (a: 'dawn'; b: not marked)."
    notes = f"#1\tAnnotatorNotes T1\t{note} Ask b.", f"#2\tAnnotatorNotes T3\t{note}"
    page = Visit(write_pair(tmp_path, KITCHEN, PIER, *notes))
    first, second = page.view["disputes"]
    assert (second["at"], second["choices"]) == (page.saved.spans[1].start, [])
    page.settle(second, None)
    assert page.view["disputes"] == [first]
    assert settled(page, lambda: "b").standoff.endswith("#1\tAnnotatorNotes T1\tAsk b.\n")


def test_a_record_of_another_text_is_not_used_and_a_damaged_one_is_named(project):
    write_segments(project / "a", 30, (0, 29))
    write_segments(project / "b", 30, (0, 19), (20, 29))
    page = consensus(project)
    (page.folder / "ch1.txt").write_text(page.text + "More.")
    assert [one["choices"] for one in Visit(page.folder).view["disputes"]] == [[]]
    (page.folder / "ch1.disputes").write_text("{")
    assert "ch1.disputes is damaged" in page.client.get("/secret/document?id=ch1").text
