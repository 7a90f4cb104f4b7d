import shutil

import pytest
from stories import KITCHEN, PIER, TEXT, write_pair

import scant


def names(source):
    return [(document.annotator, document.id) for document in scant.read(source)]


def test_folders_are_annotators_only_when_they_share_a_text(tmp_path):
    write_pair(tmp_path / "one", name="ch1")
    write_pair(tmp_path / "two", name="ch1", text="Another story.")
    assert names(tmp_path) == [(None, "one/ch1"), (None, "two/ch1")]
    write_pair(tmp_path / "two", name="ch1")
    write_pair(tmp_path / "two", name="book/ch2")
    assert names(tmp_path) == [("one", "ch1"), ("two", "book/ch2"), ("two", "ch1")]
    with pytest.raises(scant.UsageError, match="several annotators"):
        scant.read(tmp_path)["ch1"]
    assert scant.read(tmp_path, annotator="two")["ch1"].text == TEXT


def test_a_zip_and_a_single_file_read_as_the_folder_does(tmp_path):
    folder = write_pair(tmp_path / "work", KITCHEN)
    archive = shutil.make_archive(tmp_path / "work", "zip", tmp_path, "work")
    assert list(scant.read(archive)) == list(scant.read(folder / "ch1.ann")) == list(scant.read(folder))


def test_odd_names_litter_and_link_loops(tmp_path):
    write_pair(tmp_path, KITCHEN, name="Ch. 1 [é] v2.final")
    for path in list(tmp_path.iterdir()):
        path.rename(path.with_suffix(path.suffix.upper()))
    (tmp_path / "._x.ann").write_bytes(b"\0\5\xff")
    (tmp_path / "README.txt").write_text("Notes.")
    (tmp_path / "manifest.json").write_text("{}")
    write_pair(tmp_path / "__MACOSX", "junk")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert names(tmp_path) == [(None, "Ch. 1 [é] v2.final")]


def test_a_path_wins_over_a_corpus_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pair(tmp_path / "sample", PIER)
    assert names("sample") == [(None, "ch1")]
    assert len(scant.read("sample@1.0.0")) == len(scant.load_corpus("sample")) == 12
    assert len(scant.read("sample:dev")) == 2


@pytest.mark.parametrize(
    ("source", "code", "message"),
    [("sample@9.0.0", 1, "1.0.0"), ("sample:validation", 2, "train, dev, test"), ("smaple", 1, "sample")],
)
def test_a_wrong_corpus_name_lists_the_right_ones(source, code, message, cli):
    assert message in cli("stats", source, code=code).stderr


def test_a_damaged_archive_is_named(tmp_path, cli):
    (tmp_path / "work.zip").write_text("<html>")
    assert "not a readable zip" in cli("validate", tmp_path / "work.zip", code=1).stderr


def test_litbank_round_trips_and_matches_its_own_token_table(shared_data, tmp_path, cli):
    litbank = shared_data / "litbank"
    assert scant.validate(litbank, schema="none").errors == 0
    cli("export", litbank, "--schema", "none", "--format", "brat", "-o", tmp_path)
    originals = sorted(litbank.glob("*-brat/*"))
    assert [(tmp_path / path.relative_to(litbank)).read_bytes() for path in originals] == [
        path.read_bytes() for path in originals
    ]
    options = "--format iob --types EVENT --scheme io --sentences lines --tokens whitespace".split()
    for table in (litbank / "events-tsv").iterdir():
        output = cli("export", litbank / "events-brat" / f"{table.stem}.ann", *options).stdout
        ours = output.removeprefix("-DOCSTART-\tO\n\n").replace("\tI-EVENT", "\tEVENT")
        assert ours.strip() == table.read_text(encoding="utf-8").strip()


def test_scenes_that_people_labelled(shared_data, cli_json):
    assert cli_json("validate", shared_data / "scenes" / "people", "--strict")["documents"] == 4
    assert cli_json("stats", shared_data / "scenes" / "people")["totals"][0]["scenes"] == 276
    agreement = cli_json("agree", shared_data / "scenes")
    assert [one["id"] for one in agreement["results"][0]["documents"]] == [
        "the-necklace",
        "the-ransom-of-red-chief",
    ]
    assert [one["id"] for one in agreement["unpaired"]] == ["frankenstein", "winnie-the-pooh"]
