"""Who is in each scene, the book's list of characters, and the user's corrections to it."""

import csv
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stories import span, write_pair

import scant
from scant.schema import CHARACTER

FAMILY = """\
Mrs. Varga sat at the window. Mr. Varga came in, and he shut the door behind him.
"Is Captain Okoro still in Lisbon?" asked Mrs. Varga.
"He is, my dear," said Mr. Varga. "Captain Okoro will not be home before the spring."
"Then we cannot ask Captain Okoro to dine," said Mrs. Varga, and she took up her sewing.
""", """\
Elizabeth Varga walked down to the harbour. She found Thomas Fenwick on the pier, and he raised his cap.
"You are late, Lizzy," said Fenwick.
"Mr. Varga kept me," said Elizabeth, and she sat down beside him.
"Well, Lizzy, the tide will not wait," said Fenwick. He untied the boat.
Elizabeth laughed, and she took the oars.
""", """\
She rowed until her arms ached. Then she let the boat drift, and she looked back at the town.
""", """\
That night Mrs. Varga knocked at the bedroom door. Elizabeth opened it.
"Where have you been, Lizzy?" asked Mrs. Varga.
"On the water," said Elizabeth. "Fenwick lent me his boat."
"""  # fmt: skip
TOLD = """\
I climbed the stairs and knocked. Mrs. Quill opened the door, and she looked at my boots.
"You are wet through, Martin," said Mrs. Quill.
"I walked from the station," I said.
"Sit by the fire, Martin," said Mrs. Quill.
"Thank you," I answered, and I sat down.
""", """\
Next morning I went out alone. I crossed the bridge, and I stood for an hour watching the barges.
"""  # fmt: skip
ELIZABETH, THOMAS = "Elizabeth Varga", "Thomas Fenwick"


def story(scenes=FAMILY, name="family"):
    """A file with its scenes marked, so that nothing here depends on the segmenter."""
    texts = [scene.replace("\n", "\n\n") for scene in scenes]
    text, lines = "", []
    for number, one in enumerate(texts, 1):
        lines.append(span(f"T{number}", "SDS", one.strip(), text=" " * len(text) + one))
        text += one
    return write_pair(Path("stories"), *lines, name=name, text=text) / f"{name}.txt"


def casts(book):
    return [set(row.characters) for row in book.scene_rows]


def aliases(book):
    return {row.name: set(row.aliases) for row in book.character_rows}


def corrected(*rows, scenes=FAMILY):
    Path("cast.csv").write_text("\n".join(["name,role,aliases", *rows]), "utf-8")
    return scant.analyze(story(scenes), characters="cast.csv")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_cast_is_who_is_there_and_not_who_is_talked_about():
    first, second, third, fourth = casts(scant.analyze(story()))
    assert first == {"Mr. Varga", "Mrs. Varga"}
    assert second == {ELIZABETH, THOMAS}
    assert ELIZABETH in third  # only as "she"
    assert fourth == {ELIZABETH, "Mrs. Varga"}


def test_aliases_are_merged_and_namesakes_kept_apart():
    assert aliases(scant.analyze(story())) == {
        ELIZABETH: {ELIZABETH, "Elizabeth", "Lizzy"},
        THOMAS: {THOMAS, "Fenwick"},
        "Mr. Varga": {"Mr. Varga"},
        "Mrs. Varga": {"Mrs. Varga"},
    }


@pytest.mark.parametrize(("called", "narrator"), [(", Martin", "Martin"), ("", "narrator")])
def test_a_narrator_is_present_as_i(called, narrator):
    book = scant.analyze(story([scene.replace(", Martin", called) for scene in TOLD]))
    assert casts(book) == [{narrator, "Mrs. Quill"}, {narrator}]
    assert [one.quote(book.document.text) for one in book.document.scenes[1].characters] == ["I"]


def talk(*speakers, times=4):
    return ["".join(f'"It is late," said {one}.\n"So it is."\n' for one in speakers) for _ in range(times)]


@pytest.mark.parametrize(
    "people",
    [
        [{"Dr. Okoro", "the Doctor"}, {"Ines"}],
        [{"Police Sergeant Okoro", "Okoro"}, {"Police Sergeant Varga", "Varga"}],
        [{"Lord Antony", "Lord Tony"}, {"Lady Anne"}],
        [{"Clara", "Clara Okoro", "Mrs. Okoro"}, {"Mr. Okoro"}],
        [{"Clara", "Miss Clara", "Clara Okoro"}, {"Mrs. Okoro"}],
        [{"Clara", "Clara Hill"}, {"Ines"}],
        [{"Mademoiselle", "Mademoiselle Varga"}, {"Ines"}],
    ],
    ids=["title alone", "word before title", "noble's nickname", "wife", "daughter", "hill", "French title"],
)
def test_names_that_belong_together(people):
    scenes = [scene for names in people for name in sorted(names) for scene in talk(name, name)]
    found = aliases(scant.analyze(story(scenes))).values()
    assert sorted(map(sorted, found)) == sorted(map(sorted, people))


def test_a_name_met_once_keeps_no_common_names_apart():
    names = "Clara", "Clara Okoro", "Miss Okoro", "Miss Clara Okoro"
    scenes = [*talk(*["Clara"] * 4, times=8), *(scene for name in names for scene in talk(name, name))]
    scenes.append('"Her real name is Annie P. Okoro," said Ines, and Miss Okoro laughed.\n')
    assert aliases(scant.analyze(story(scenes)))["Clara Okoro"] >= set(names)


def test_chance_capitals_make_no_name():
    aside = (
        "To Ines Clara said nothing. Poor Ines wept. Clara Okoro left. The Okoros and Clara Okoro slept.\n"
    )
    found = aliases(scant.analyze(story([*talk("Ines", "Clara", times=10), aside])))
    assert found["Ines"] == {"Ines"}
    assert found["Clara Okoro"] == {"Clara", "Clara Okoro"}


@pytest.mark.parametrize(
    ("aside", "name"),
    [
        ("Clara Okoro left. Clara Okoro came back.\n", "Clara Okoro"),
        ("Her aunt had taught Clara Italian.\n", "Clara"),
        ("Clara Okoro was now Clara Varga. Clara Varga never thought of Clara Okoro.\n", "Clara"),
    ],
)
def test_a_rare_full_name_is_used_only_if_the_book_bears_it_out(aside, name):
    found = aliases(scant.analyze(story(["".join(talk("Ines", "Clara", times=60)), aside])))
    assert [one for one in found if "Clara" in found[one]] == [name]


@settings(max_examples=20)
@given(
    st.lists(st.sampled_from([*"\"“”'.,_-", "Mr.", "and", "Mrs.", "Varga", "the", "I", "said", "É", "\n\n"]))
)
def test_any_words_give_characters_that_lie_in_the_text(words):
    document = scant.analyze(" ".join(["It was late and the", *words, "sat down."])).document
    marked = {one.name(None) for one in document.annotation.select(CHARACTER)}
    assert marked == {member.name for member in document.cast}
    assert all(one.quote(document.text).strip() for one in document.annotation.select(CHARACTER))


def test_the_list_is_written_corrected_and_read(cli, cli_json):
    text = story()
    before = cli_json("analyze", text)["documents"][0]
    cli("analyze", text, "--list-characters", "cast.csv")
    again = cli_json("analyze", text, "--characters", "cast.csv")["documents"][0]
    assert again == before

    rows = list(csv.reader(Path("cast.csv").read_text("utf-8-sig").splitlines()))
    rows = [[cell.replace(THOMAS, "Tóm", at == 1) for at, cell in enumerate(row)] for row in rows]
    with Path("cast.csv").open("w", encoding="cp1252", newline="") as stream:  # as a German Excel saves it
        csv.writer(stream, delimiter=";").writerows(row for row in rows if row[1] != "Mr. Varga")
    cli("analyze", text, "--characters", "cast.csv", "-o", "out")
    cli("validate", "--strict", "out")
    assert casts(scant.analyze(Path("out/family.txt")))[:2] == [{"Mrs. Varga"}, {ELIZABETH, "Tóm"}]


def test_a_row_renames_merges_splits_or_drops():
    assert aliases(corrected("Eliza,,Elizabeth"))["Eliza"] == {ELIZABETH, "Elizabeth", "Lizzy"}
    assert casts(corrected("The parents,,Mr. Varga; Mrs. Varga"))[0] == {"The parents"}
    assert aliases(corrected("Lizzy,,Lizzy", f"{ELIZABETH},,Elizabeth"))[ELIZABETH] == {
        ELIZABETH,
        "Elizabeth",
    }
    assert casts(corrected("Fenwick,drop,"))[1] == {ELIZABETH}
    assert set(aliases(corrected(f"{THOMAS},,Fenwick", "(others),drop,"))) == {THOMAS}


def test_a_row_adds_somebody_whom_the_model_does_not_know():
    scenes = [
        scene.replace("Thomas Fenwick", "Fenwick").replace("Fenwick", "the tall one") for scene in FAMILY
    ]
    assert "Fenwick" in casts(corrected("Fenwick,,the tall one", scenes=scenes))[1]


def test_a_row_names_the_narrator():
    scenes = [scene.replace(", Martin", "") for scene in TOLD]
    assert casts(corrected("Martin Hale,narrator,", scenes=scenes))[1] == {"Martin Hale"}


def test_a_row_for_one_book_leaves_the_other_alone(cli_json):
    story(name="one"), story(name="two")
    Path("cast.csv").write_text("document,name,aliases\ntwo,Tom,Fenwick\n")
    found = cli_json("analyze", "stories", "--characters", "cast.csv")["documents"]
    assert [{one["name"] for one in book["characters"]} & {THOMAS, "Tom"} for book in found] == [
        {THOMAS},
        {"Tom"},
    ]


def test_an_alias_that_the_text_lacks_is_reported():
    with pytest.warns(scant.ScantWarning, match=r"never has 'Lizzie' \(line 2\)"):
        corrected("Eliza,,Elizabeth; Lizzie")


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("Eliza,Lizzy\n", "start it with the line `name,role,aliases`"),
        ("name,aliasses\nEliza,Lizzy\n", "write `aliases`"),
        ("name,role\nEliza,heroine\n", "write `narrator`, `drop` or nothing"),
        ("name,aliases\n,Lizzy\n", "the row has no name"),
        ("name,aliases\nEliza,Lizzy\nBeth,Lizzy\n", "also an alias of Eliza, in line 2"),
        ("document,name\nemma,Eliza\n", "corrects emma, and not family"),
    ],
)
def test_a_faulty_list_is_refused_with_a_way_out(cli, content, advice):
    Path("cast.csv").write_text(content)
    message = cli("analyze", story(), "--characters", "cast.csv", code=1).stderr
    assert "cast.csv" in message
    assert advice in message


def test_casts_of_the_sample_are_near_its_labels():
    gold = list(scant.read("sample"))
    bare = (replace(one.annotation, spans=tuple(s for s in one.spans if s.type != CHARACTER)) for one in gold)
    found = scant.analyze(map(scant.Document.with_annotation, gold, bare))
    assert scant.evaluate(gold, [one.document for one in found]).layers["cast"]["f1"] > 0.6
