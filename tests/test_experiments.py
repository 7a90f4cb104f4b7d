"""Folds, checkpoints and tables. Most of these run on models that need no outside resources."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from installed import need
from stories import numbered_text, span, write_pair

import scant
from scant.experiments.folds import HELD_OUT, by_book, stratified
from scant.models.baselines.features import representations
from scant.models.baselines.vdl.majority import VdlMajority
from scant.models.examples import Selection

BASELINE = ("--models", "majority")


def write_classes(folder, classes, name="ch1"):
    """A text of numbered sentences, with these VDL classes."""
    text = numbered_text(len(classes)).replace("came", f"came to {name.replace('/', ' ')}")
    quotes = [["", f"Step {at} came....", f"Step {at} came"][label] for at, label in enumerate(classes)]
    lines = [span(f"T{at}", "VDL", quote, text=text) for at, quote in enumerate(quotes, 1) if quote]
    return write_pair(folder, *lines, name=name, text=text)


def sentences_in(part):
    return {(index, number) for index, numbers in part.items() for number in numbers}


@pytest.fixture
def fits(monkeypatch):
    """The training examples of each fit of the majority baseline."""
    seen, fit = [], VdlMajority.fit

    def spy(self, examples, dev=()):
        seen.append(examples)
        fit(self, examples, dev)

    monkeypatch.setattr(VdlMajority, "fit", spy)
    return seen


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.integers(3, 9)), min_size=1, max_size=8))
def test_folds_score_each_sentence_once_and_never_learn_it(chapters):
    marked = scant.Annotation((scant.Span("T1", "VDL", ((0, 4),)),))
    documents = [
        scant.Document(f"{book}/{at}", numbered_text(size), marked)
        for at, (book, size) in enumerate([*chapters, ("e", 5)])
    ]
    examples = Selection("vdl").labelled(scant.read(documents))
    everything = sentences_in({index: example.chosen for index, example in enumerate(examples)})
    grouped = by_book(examples)
    for folds in (grouped, stratified(examples, [example.labels.vdl for example in examples], 2)):
        held = [sentences_in(fold.scored[HELD_OUT]) for fold in folds]
        assert sorted(one for some in held for one in some) == sorted(everything)
        assert [sentences_in(fold.train) for fold in folds] == [everything - some for some in held]
    for fold in grouped:
        learnt, scored = (
            {documents[at].id[0] for at in part} for part in (fold.train, fold.scored[HELD_OUT])
        )
        assert scored
        assert not learnt & scored


def test_the_thesis_protocol_has_ten_stratified_folds(cli_json, tmp_path):
    write_classes(tmp_path, [0] * 30 + [1] * 10 + [2] * 20)
    [row] = cli_json("experiment", "vdl-sentence", tmp_path, *BASELINE, "--protocol", "thesis")["results"]
    assert [fold["sentence"] for fold in row["observations"]] == [[[3, 0, 0], [1, 0, 0], [2, 0, 0]]] * 10
    assert row["mean"]["sentence_balanced_accuracy"] == pytest.approx(1 / 3)
    assert row["mean"]["token_f1_weighted"] is None


def test_token_scores_are_weighted_over_inside_and_outside(cli_json, tmp_path):
    for name in "ab":
        write_classes(tmp_path, [0, 0, 1], name)
    [row] = cli_json("experiment", "vdl-token", tmp_path, *BASELINE)["results"]
    assert row["observations"][0]["token"] == [[0, 6], [0, 12]]
    assert row["mean"]["token_f1_weighted"] == pytest.approx(2 / 3 * 0.8)
    assert row["mean"]["token_f1_class_I"] == 0


def test_the_split_protocol_keeps_test_apart(fits):
    result = scant.experiment("vdl-token", "sample", models=[], protocol="split")
    sample = scant.load_corpus("sample")
    assert [[example.document.id for example in examples] for examples in fits] == [sample.split("train").ids]
    assert result.folds == [{name: sample.split(name).ids for name in ("dev", "test")}]
    assert result.digest == sample.release.manifest.digest
    only_dev = scant.experiment("vdl-token", "sample", models=[], protocol="dev")
    assert [row.scored_on for row in only_dev.rows] == ["dev"]


def test_a_stopped_run_goes_on_and_gives_the_same(cli, fits, own_cache):
    def stop(line):
        if line.startswith("[2/5]"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        scant.experiment("vdl-token", "sample", models=[], progress=stop)
    resumed = cli("experiment", "vdl-token", "sample", *BASELINE)
    assert (len(fits), resumed.stderr.count("kept from an earlier run")) == (5, 2)
    next(own_cache.rglob("*.json")).write_text("{")
    assert (cli("experiment", "vdl-token", "sample", *BASELINE).stdout, len(fits)) == (resumed.stdout, 6)
    assert (cli("experiment", "vdl-token", "sample", *BASELINE, "--fresh").stdout, len(fits)) == (
        resumed.stdout,
        11,
    )


def test_changed_labels_or_seed_are_not_served_from_a_checkpoint(fits, tmp_path):
    write_classes(tmp_path, [0, 1], "a")
    digests = set()
    for classes, seed in ([0, 1], 0), ([0, 2], 0), ([0, 2], 1):
        digests.add(
            scant.experiment("vdl-token", write_classes(tmp_path, classes, "b"), models=[], seed=seed).digest
        )
    assert (len(fits), len(digests)) == (6, 2)


def test_renamed_files_are_not_served_from_a_checkpoint(tmp_path):
    scant.export("sample:dev", tmp_path, format="brat")
    before = scant.experiment("scenes", tmp_path, models=[])
    for path in list(tmp_path.rglob("*.*")):
        if path.suffix in (".txt", ".ann"):
            path.rename(path.with_name(f"new-{path.name}"))
    after = scant.experiment("scenes", tmp_path, models=[])
    assert [one["id"] for one in after.rows[0].documents] == scant.read(tmp_path).ids
    assert after.rows[0].mean == before.rows[0].mean


def test_a_label_takes_settings_and_one_name_stands_for_a_list(tmp_path):
    scant.train("vdl-majority", "sample", tmp_path)
    run = scant.experiment(
        "vdl-token", "sample", models="majority:unit=sentence", saved=tmp_path, protocol="dev"
    )
    assert [row.settings["unit"] for row in run.rows] == ["token", "sentence", "token"]


def test_all_of_table_4_2_comes_from_one_parse_of_each_text(cli, tmp_path, monkeypatch):
    need("vdl-sentence", representation="wordnet")
    need("vdl-sentence", representation="verbnet")
    parses, parsed = [], representations.parsed
    monkeypatch.setattr(representations, "parsed", lambda reading: parses.append(reading) or parsed(reading))
    for name in "abc":
        write_classes(tmp_path, [0, 1, 2, 0], name)
    lines = [line.split() for line in cli("experiment", "vdl-sentence", tmp_path).stdout.splitlines()]
    assert lines[2] == "model verbnet wordnet tfidf embedding wordnet+tfidf embedding+tfidf".split()
    assert [(line[0], line.count("-")) for line in lines[4:7]] == [("kNN", 0), ("SVM", 0), ("MNB", 2)]
    assert len(parses) == 3


@pytest.mark.parametrize("form", ["text", "csv", "latex"])
def test_table_4_4_has_every_row(cli, tmp_path, form):
    need("vdl-token")
    for name in "ab":
        write_classes(tmp_path, [0, 1, 2, 0], name)
    printed = cli("experiment", "vdl-token", tmp_path, "--all", "--format", form).stdout
    for label in "majority CRF-all CRF-NoVisual CRF-ExtContext SVM MNB PER".split():
        assert printed.count(f"\n{label}") == 2  # its scores, and its confusions


@pytest.mark.parametrize(
    ("votes", "kept"),
    [
        ([[1, 0, 2, 1], [1, 0, 0, 2]], {0: 1, 1: 0}),
        ([[2, 1, 1], [2, 1, 0], [1, 0, 0], [1, 0, 0], [1, 2, 1]], {0: 1, 2: 0}),
    ],
    ids=["both of two", "three of five"],
)
def test_agreed_keeps_the_majoritys_sentences_and_classes(fits, tmp_path, votes, kept):
    for number, classes in enumerate(votes):
        write_classes(tmp_path / f"annotator{number}", classes)
    write_classes(tmp_path / "annotator0", [1], "alone")
    model = scant.train("vdl-majority", tmp_path, agreed=True)
    [[example]] = fits
    assert {number: example.labels.vdl[number] for number in example.chosen} == kept
    assert model.provenance.labels == "agreed"


@pytest.mark.parametrize(("replacing", "own"), [(False, [0, 1, 2]), (True, [0, 2])])
def test_captions_are_learnt_and_never_scored(fits, tmp_path, replacing, own):
    for name in "ab":
        write_classes(tmp_path / "books", [0, 1, 2], name)
    captions = tmp_path / "captions.txt"
    captions.write_bytes("\ufeffa dog on a beach\rTwo men sit. One stands.\r\n\r\n".encode())
    options = {"models": [], "captions": captions, "captions_replace": replacing}
    [row] = scant.experiment("vdl-sentence", tmp_path / "books", **options).rows
    assert [[one.picked(one.labels.vdl) for one in examples] for examples in fits] == [[own, [1, 1]]] * 2
    assert [sum(map(sum, fold["sentence"])) for fold in row.observations] == [3, 3]


def test_a_saved_model_is_scored_only_on_unseen_texts(cli, cli_json, tmp_path, fits):
    scant.train("vdl-majority", "sample", tmp_path)
    call = ("experiment", "vdl-token", "sample", "--saved", tmp_path)
    assert "was trained on" in cli(*call, code=1).stderr
    anew, saved = cli_json(*call, "--protocol", "dev")["results"]
    assert (saved["mean"], len(fits)) == (anew["mean"], 2)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ([], 1, "1 book cannot fill 2 folds; pass --protocol thesis"),
        (["--protocol", "thesis"], 1, "2 sentences cannot fill 10 folds"),
        (["--protocol", "split"], 1, "train split"),
        (["--protocol", "split", "--folds", "3"], 2, "--folds"),
        (["--agreed"], 1, "leave out --agreed"),
        (["--captions", "nowhere.txt"], 1, "nowhere.txt"),
        (["--models", "CRF-al"], 2, "did you mean 'CRF-all'"),
        (["--models", "vdl-token:width=2"], 2, "unknown setting"),
        (["--models", "even"], 2, "a model of scenes"),
    ],
)
def test_what_cannot_run_says_why(cli, tmp_path, arguments, code, message):
    write_classes(tmp_path, [0, 1])
    assert message in cli("experiment", "vdl-token", tmp_path, *BASELINE, *arguments, code=code).stderr


def test_no_text_is_scored_that_also_served_for_tuning_or_as_unlabelled_text(tmp_path, cli):
    split = ["experiment", "scenes", "sample", "--protocol", "split"]
    assert "also a dev text" in cli(*split, "--dev", "sample:test", "--models", "texttiling", code=1).stderr
    scant.train("texttiling", "sample:train", tmp_path / "tuned", dev="sample:test")
    assert "was tuned on" in cli(*split, "--saved", tmp_path / "tuned", code=1).stderr
    scant.export("sample:test", tmp_path / "plain", format="brat")
    assert (
        "held-out text"
        in cli(*split, "--models", f"segmenter:unlabelled={tmp_path / 'plain'}", code=1).stderr
    )


def test_a_copy_of_a_text_under_another_name_is_refused():
    stories = list(scant.read("sample:dev"))
    copy = scant.Document("copy", stories[0].text, stories[0].annotation, stories[0].annotator)
    with pytest.raises(scant.ScantError, match="is also a"):
        scant.experiment("scenes", [*stories, copy], models=["even"])


def test_results_under_another_seed_do_not_join(tmp_path, cli):
    run = ["experiment", "scenes", "sample", "--models", "random"]
    cli(*run, "--seed", "3", "--format", "json", "-o", tmp_path / "random.json")
    assert "its seed" in cli(*run, "--results", tmp_path, code=1).stderr


def test_a_setting_that_the_user_gave_is_not_tuned_away():
    assert scant.train("texttiling", "sample", settings={"threshold": 0.9}).threshold == 0.9


def test_predictions_on_training_texts_stay_marked_in_brat(tmp_path, cli):
    train = scant.read("sample:train")
    scant.export(scant.train("even", train).predict(train), tmp_path, format="brat")
    assert "was trained on" in cli("evaluate", "sample:train", tmp_path, code=1).stderr
