import shutil
from collections import Counter

import pytest
from stories import KITCHEN, PIER, TEXT, write_pair

import scant
from scant import schema
from scant.package import bundled
from scant.text.sentences import SPLITTER

# A published version never changes: add a line for a new one, and never edit one.
DIGESTS = {
    "classics@1.0.0": "1f27c7d7d24b5f6b1a341810681eb886515ea676912aa91b90800189c2ce7742",
    "classics@2.0.0": "41fd78a3edf83d0330b838b4eacfda1e340f0efafb3a6f40f711f3a2dbaca2de",
    "sample@1.0.0": "da17b542d7696412f1076153056ca62fe876b4f768c912ce8c91cda15ab12527",
}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def project(tmp_path):
    for book in range(10):
        for chapter in (1, 2):
            text = TEXT + f"Book {book} ends its part {chapter}.\n"
            write_pair(tmp_path / "project" / "a", KITCHEN, PIER, name=f"book{book}/ch{chapter}", text=text)
            write_pair(tmp_path / "project" / "b", KITCHEN, name=f"book{book}/ch{chapter}", text=text)
    return tmp_path / "project"


def test_bundled_corpora_are_as_published(cli, cli_json):
    listed = cli_json("corpus", "list")["corpora"]
    assert {f"{one['name']}@{one['version']}": one["digest"] for one in listed} == DIGESTS
    assert cli("corpus", "verify").stdout == "".join(f"{name}: ok\n" for name in sorted(DIGESTS))


def test_the_sample_uses_every_layer(cli):
    cli("validate", "sample", "--strict")
    corpus = scant.load_corpus("sample", version="1.0.0")
    assert (corpus.annotators, corpus.splits) == (["first", "second"], ["train", "dev", "test"])
    assert sum(len(corpus.split(name)) for name in corpus.splits) == len(corpus) >= 10
    assert len(corpus.sentences()) > 1000
    types = Counter(item.type for one in corpus for item in (*one.spans, *one.annotation.relations))
    assert set(types) == {*schema.SPAN_TYPES, *schema.RELATION_TYPES}
    assert types["VDL"] >= 200
    assert "language model wrote" in cli("corpus", "show", "sample", "--datasheet").stdout


def test_tables_of_a_split():
    train = scant.read("sample@1.0.0:train")
    story = train[train.ids[0]]
    tokens = train.tokens().query("document == @story.id")
    assert [story.text[a:b] for a, b in zip(tokens.start, tokens.end, strict=True)] == tokens.token.tolist()
    assert (tokens.segment == "B-SDS").sum() == len(story.annotation.select("SDS"))
    assert train.scenes().sentences.sum() == (train.sentences().segment_type == "SDS").sum()


def test_a_changed_release_is_refused(tmp_path, cli):
    copy = shutil.copytree(bundled("corpora") / "sample" / "1.0.0", tmp_path / "copy")
    assert len(scant.read(f"{copy}:test")) == 2
    with (copy / "annotations" / "first" / "side-b.txt").open("a") as stream:
        stream.write(" ")
    (copy / "sentences" / "the-pot-hook.json").unlink()
    (copy / "extra.ann").touch()
    assert len(cli("corpus", "verify", copy, code=1).stdout.splitlines()) == 3
    assert "checksum" in cli("stats", copy, code=1).stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 2', "upgrade scant"),
        ('"id": "', '"id": "../', "damaged"),
        ("[", "", "damaged"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(old, new, message, tmp_path, cli):
    manifest = (bundled("corpora") / "sample" / "1.0.0" / "manifest.json").read_text(encoding="utf-8")
    (tmp_path / "manifest.json").write_text(manifest.replace(old, new), encoding="utf-8")
    assert message in cli("stats", tmp_path, code=1).stderr


def test_a_release_is_reproducible_split_by_work_and_never_overwritten(project, tmp_path, cli):
    arguments = ["corpus", "release", project, "--name", "tales", "--version", "1.0.0", "-o"]
    for out in ("one", "two"):
        cli(*arguments, tmp_path / out)
    assert contents(tmp_path / "one") == contents(tmp_path / "two")
    assert "never overwritten" in cli(*arguments, tmp_path / "one", "--seed", "1", code=1).stderr
    corpus = scant.load_corpus(tmp_path / "one")
    works = [{one.metadata["work"] for one in corpus.split(name)} for name in corpus.splits]
    assert list(map(len, works)) == [6, 2, 2]
    cli(*arguments, tmp_path / "three", "--seed", "1")
    assert scant.read(tmp_path / "three").split("train").ids != corpus.split("train").ids


def test_a_project_with_errors_is_not_released(project, tmp_path):
    write_pair(project / "a", "T1\tSDS", name="broken")
    with pytest.raises(scant.InvalidDataError):
        scant.release(project, tmp_path / "out", name="tales", version="1.0.0")
    assert list(tmp_path.iterdir()) == [project]


def test_a_release_without_texts_gives_labels_counts_and_agreement(project, tmp_path, cli_json):
    out = tmp_path / "bare"
    scant.release(project, out, name="tales", version="1.0.0", texts=False)
    assert not any(b"stove" in content for content in contents(out).values())
    bare = scant.load_corpus(out)
    assert bare.sentences(text=False).equals(scant.read(project, annotator="a").sentences(text=False))
    assert cli_json("agree", out)["results"] == cli_json("agree", project)["results"]
    assert cli_json("stats", out) == cli_json("stats", project, "--annotator", "a")
    with pytest.raises(scant.MissingTextError, match="scant corpus fetch"):
        bare.sentences()


def test_the_sample_is_what_the_release_code_builds(tmp_path):
    folder = bundled("corpora") / "sample" / "1.0.0"
    facts = scant.load_corpus("sample").release.manifest
    about = {key: getattr(facts, key) for key in ("name", "version", "description", "licence", "citation")}
    scant.release(folder / "annotations", tmp_path / "again", datasheet=folder / "DATASHEET.md", **about)
    manifest = tmp_path / "again" / "manifest.json"  # later rules split the sample in the same places
    manifest.write_bytes(manifest.read_bytes().replace(SPLITTER.encode(), facts.splitter.encode()))
    (tmp_path / "again" / ".gitattributes").unlink()
    assert contents(tmp_path / "again") == contents(folder)


def test_a_release_inside_its_project_is_no_part_of_the_next(project, monkeypatch):
    monkeypatch.chdir(project)
    first, second = (scant.release(".", name="tales", version=version) for version in ("1.0.0", "1.1.0"))
    assert first.manifest.documents == second.manifest.documents


def test_unfinished_documents_are_not_released_unasked(project, tmp_path):
    write_pair(project / "a", name="unfinished")
    with pytest.warns(scant.ScantWarning, match="a/unfinished"):
        scant.release(project, tmp_path / "one", name="tales", version="1.0.0")
    scant.release(project, tmp_path / "two", name="tales", version="1.0.0", keep_unmarked=True)
    assert ["unfinished" in scant.read(tmp_path / name) for name in ("one", "two")] == [False, True]


def test_the_shared_tasks_json_is_not_changed_by_a_release(tmp_path):
    scant.export("sample:dev", tmp_path / "json", format="stss")
    with pytest.raises(scant.ScantError, match="exact offsets"):
        scant.release(tmp_path / "json", tmp_path / "out", name="tales", version="1.0.0")


def test_a_chosen_annotator_stays_chosen(tmp_path):
    first, second = (scant.load_corpus("sample").by(name) for name in ("first", "second"))
    assert scant.validate(first).documents == 12
    assert scant.diff(first, second).changes
    scant.release(second, tmp_path / "out", name="tales", version="1.0.0")
    assert scant.read(tmp_path / "out").annotators == ["second"]


def test_map_applies_to_a_release():
    story = scant.read("sample", map={"VDL": "IVDL"})["side-b"]
    assert "\tVDL" not in story.standoff
    assert set(scant.read(story).sentences().vdl) == {0}


@pytest.mark.parametrize(
    "given", [{"licence": None}, {"citation": ["A", "B"]}, {"texts": 1}, {"texts": None}]
)
def test_a_release_opens_whatever_a_python_caller_described_it_with(tmp_path, given):
    made = scant.release("sample:test", tmp_path / "made", name="mine", version="1.0.0", **given)
    assert made.verify() == [] and scant.stats(tmp_path / "made").totals
