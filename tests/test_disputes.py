import random

import pytest
from stories import GULL, KETTLE, KITCHEN, PIER, link, numbered_text, span, write_pair, write_segments

import scant
from scant.projects.consensus.disputes import open_disputes, recorded_disputes, settle, with_disputes_kept


@pytest.fixture
def project(tmp_path):
    return tmp_path / "project"


def consensus(project, **options):
    scant.adjudicate(project, project / "merged", **options)
    document = scant.read(project / "merged")["ch1"]
    return document, recorded_disputes(project / "merged/ch1.ann", document.text)


def settled(document, recorded, choose, order=min):
    while found := open_disputes(document, recorded):
        dispute = found[order(range(len(found)))]
        document = settle(document, dispute, choose(), recorded)
        assert open_disputes(document, recorded) == [one for one in found if one != dispute]
    return document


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
    document, recorded = consensus(project, window=rng.choice([0, 3]))
    assert len(open_disputes(document, recorded)) == len(recorded) > 0
    document = settled(document, recorded, lambda: rng.choice([*names, None]), rng.choice)
    (project / "merged/ch1.ann").write_bytes(document.standoff.encode())
    report = scant.validate(project / "merged")
    assert report.errors == 0
    assert not {"open-dispute", "orphaned-note", "link-not-first-sds"} & {one.code for one in report.problems}


@pytest.mark.parametrize("seed", range(20))
def test_always_taking_one_of_two_annotators_gives_their_work(project, seed):
    rng = random.Random(seed)
    for name in "ab":
        write_at_random(project / name, rng)
    document, recorded = consensus(project, window=0)
    for name in "ab":
        theirs = scant.read(project, annotator=name)["ch1"]
        result = settled(document, recorded, lambda name=name: name, rng.choice)
        assert (division(result), marks(result)) == (division(theirs), marks(theirs))


def test_a_cut_comes_with_its_link_and_leaves_the_rest_alone(project):
    both = [KITCHEN, GULL, span("T6", "Character", "Orla")]
    whole = span("T3", "SDS", "Fenwick...sang.")
    write_pair(
        project / "a", *both, whole, link("R1", "sequence", "T1", "T3"), link("R2", "concurrent", "T3", "T5")
    )
    write_pair(project / "b", *both, PIER, KETTLE, link("R1", "analepsis", "T3", "T4"), "A1\tgrade T4 2")
    document, recorded = consensus(project, window=0)
    [dispute] = open_disputes(document, recorded)
    assert (dispute.kind, dispute.start) == ("boundary", document.text.index("Back at"))
    assert [(one.annotators, one.label[:6]) for one in dispute.choices] == [
        (("a",), "no cut"),
        (("b",), "cut be"),
    ]
    assert settle(document, dispute, "a").annotation == document.annotation
    after = settle(document, dispute, "b")
    assert [one.type for one in sorted(after.links, key=lambda one: one.source)] == [
        "sequence",
        "analepsis",
        "concurrent",
    ]
    assert after.annotation.select("SDS")[2].attributes == {"grade": 2}
    assert [one.quote(after.text)[:7] for one in set(document.spans) - set(after.spans)] == ["Fenwick"]
    with pytest.raises(scant.UsageError, match="settled already"):
        settle(after, dispute, "a")


def test_a_dispute_outlives_the_span_that_it_was_noted_on(project):
    write_segments(project / "a", 30, (0, 9), (10, 29))
    write_segments(project / "b", 30, (0, 9), (10, 19), (20, 29))
    document, recorded = consensus(project)
    edited = document.with_annotation(scant.Annotation.of(document.spans[:1]))
    assert open_disputes(edited, recorded) == []
    assert open_disputes(with_disputes_kept(document, edited, recorded), recorded) == list(recorded)


def test_a_dispute_without_a_record_can_be_closed_and_remarks_stay(tmp_path):
    note = "DISPUTE: Time 'dawn' kept (a: 'dawn'; b: not marked)."
    write_pair(
        tmp_path, KITCHEN, PIER, f"#1\tAnnotatorNotes T1\t{note} Ask b.", f"#2\tAnnotatorNotes T3\t{note}"
    )
    document = scant.read(tmp_path)["ch1"]
    first, second = open_disputes(document, recorded_disputes(tmp_path / "ch1.ann", document.text))
    assert (second.start, second.choices) == (document.spans[1].start, ())
    assert open_disputes(settle(document, second, None)) == [first]
    assert settled(document, (), lambda: "b").standoff.endswith("#1\tAnnotatorNotes T1\tAsk b.\n")


def test_a_record_of_another_text_is_not_used_and_a_damaged_one_is_named(project):
    write_segments(project / "a", 30, (0, 29))
    write_segments(project / "b", 30, (0, 19), (20, 29))
    document, _ = consensus(project)
    assert recorded_disputes(project / "merged/ch1.ann", "More. " + document.text) == ()
    (project / "merged/ch1.disputes").write_text("{")
    with pytest.raises(scant.ScantError, match=r"ch1\.disputes is damaged"):
        recorded_disputes(project / "merged/ch1.ann", document.text)
