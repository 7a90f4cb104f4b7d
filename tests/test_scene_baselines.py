"""The scene models that need no neural network, and `scant experiment scenes`."""

import json
from dataclasses import replace

import numpy as np
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from installed import need
from sklearn.metrics import balanced_accuracy_score, f1_score
from sklearn.model_selection import StratifiedKFold
from stories import numbered_text, span, write_pair, write_segments

import scant
from scant.experiments.significance import mann_whitney
from scant.labels.sentences import project, segmentation_of
from scant.models.baselines.features.analysis import AnalysedText
from scant.models.baselines.features.boundaries import in_context, sentence_features
from scant.models.baselines.scenes.texttiling import valley_depths
from scant.models.baselines.scenes.trivial import TrivialBaseline
from scant.models.decoding import DECODERS
from scant.models.examples import Selection
from scant.models.registry import create
from scant.models.scene_model import Scored, annotation_from
from scant.text.layout import Layout
from scant.text.sentences import split_sentences

RESULTS = ROOT / "benchmarks" / "results" / "scenes"
PLACES = ["harbour", "kitchen", "orchard", "station", "library"]
TITLES = ("cranford", "emma", "kim", "villette")
SPLIT = ("experiment", "scenes", "sample", "--protocol", "split")


def write_days(folder, lengths, name="ch1", opening="Later the", visual=False):
    """A scene for each length, each in its own place. All are in one paragraph."""
    scenes = [
        " ".join(f"{'The' if n else opening} {place} had {n + 2} {place}s." for n in range(length))
        for place, length in zip(PLACES, lengths, strict=False)
    ]
    text = " ".join(scenes) + "\n"
    lines = [span(f"T{n}", "SDS", scene, text=text) for n, scene in enumerate(scenes)]
    if visual:
        lines += [span(f"T1{n}", "VDL", scene.split(".")[0], text=text) for n, scene in enumerate(scenes)]
    return write_pair(folder, *lines, name=name, text=text)


@pytest.fixture
def days(tmp_path):
    for number, lengths in enumerate([(5, 9, 6, 12), (8, 5, 11, 7), (12, 7, 5, 9), (6, 10, 8, 5)]):
        write_days(tmp_path / "days", lengths, TITLES[number], visual=True)
    return tmp_path / "days"


def openings(model, source):
    return [segmentation_of(document).openings() for document in model.predict(source)]


def row_of(results, model, part):
    return next(row for row in results["results"] if (row["model"], row["scored_on"]) == (model, part))


class TestFromScoresToScenes:
    @given(st.lists(st.integers(2, 6), min_size=1, max_size=6))
    def test_true_boundary_labels_give_the_true_scenes_back(self, lengths):
        edges = np.cumsum([0, *lengths])
        scores = np.zeros(edges[-1])
        scores[[*edges[:-1], *(edges[1:] - 1)]] = 1
        assert create("crf").cuts(scores) == edges[1:-1].tolist()

    @pytest.mark.parametrize(
        ("scores", "cuts"),
        [
            ([0, 0.3, 0.9, 0.1, 0, 0], [2]),
            ([0, 0.1, 0.9, 0.3, 0, 0], [3]),
            ([0, 0.6, 0.9, 0.8, 0, 0], [3]),
            ([0.9, 0, 0, 0, 0, 0.9], []),
        ],
    )
    def test_odd_boundaries_pair_with_the_likelier_neighbour(self, scores, cuts):
        assert create("crf").cuts(np.array(scores)) == cuts

    @pytest.mark.parametrize("decoder", DECODERS)
    def test_a_boundary_model_takes_any_decoder_and_keeps_its_own_labels(self, decoder):
        text, scores = numbered_text(9), np.array([0, 0, 0, 0.8, 0.9, 0, 0, 0, 0])
        model = create("crf", {"decoder": decoder})
        assert model.cuts(scores) == [4]
        assert model.boundaries(text, split_sentences(text), Scored(scores)) == [3, 4]

    def test_a_model_of_openings_is_scored_on_the_boundaries_of_its_scenes(self):
        text, scores = numbered_text(6), np.array([0, 0, 1, 0, 1, 0.0])
        scored = Scored(scores, in_scene=np.array([1, 1, 0.6, 0.1, 1, 1]))
        assert create("even").boundaries(text, split_sentences(text), scored) == [0, 1, 4, 5]

    def test_a_row_of_stars_is_no_scene(self):
        text = "Orla slept.\n\n* * *\n\nFenwick woke.\n"
        annotation = annotation_from(text, split_sentences(text), [1, 2], Scored(np.ones(3)))
        assert [one.quote(text) for one in annotation.spans] == ["Orla slept.", "Fenwick woke."]


class TestModels:
    def test_the_trivial_baselines_follow_the_training_rate(self, tmp_path):
        train = write_segments(tmp_path / "train", 20, (0, 9), (10, 19))
        short, long = ([scant.Document("new", numbered_text(size))] for size in (30, 2000))
        assert openings(scant.train("majority", train), short) == [[0]]
        assert openings(scant.train("even", train), short) == [[0, 10, 20]]
        first, again, other = (openings(scant.train("random", train, seed=seed), long) for seed in (0, 0, 1))
        assert first == again != other
        assert 160 < len(first[0]) < 240

    def test_texttiling_cuts_where_the_words_change(self, days, tmp_path):
        new = write_days(tmp_path / "new", (9, 7, 10), opening="The")
        assert openings(scant.train("texttiling", days), new) == [[0, 9, 16]]

    def test_texttiling_refuses_a_saved_block_that_it_could_not_have_chosen(self, days, tmp_path):
        model = scant.train("texttiling", days)
        model.block = 10**18
        model.save(tmp_path / "tiles")
        with pytest.raises(scant.ScantError, match="its block is"):
            scant.load_model(tmp_path / "tiles")

    def test_a_flat_valley_is_one_cut(self):
        depths = valley_depths(np.array([0.6, 0.6, 0, 0, 0, 0, 0, 0.2, 0.2]))
        assert depths == pytest.approx([0, 0, 0, 0, 0.4, 0, 0, 0, 0])

    def test_the_crf_has_the_features_of_the_thesis(self):
        need("crf")
        prose = "She slept in London. The rain fell. At\nlength it stopped.\n\nIt was another day.\n\n"
        text = f"CHAPTER I\n\n{prose * 20}CHAPTER II\n\n{prose * 20}"
        features = sentence_features(AnalysedText(Layout(text)), "en_core_web_md")
        assert {"chapter-start", "paragraph-start", "pos=VBD", "entity=B-GPE"} <= set(features[1])
        assert ["transition" in own for own in features[1:5]] == [False, False, True, False]
        assert [n for n, own in enumerate(features) if "chapter-end" in own] == [80, 161]
        assert {"-2outside", "+0chapter-start", "+2transition", "+2paragraph-end"} <= set(
            in_context(features, 1)
        )

    def test_the_crf_learns_a_cue_and_chooses_on_dev(self, days, tmp_path):
        need("crf")
        model = scant.train("crf", days, dev=write_days(tmp_path / "dev", (7, 7, 9)))
        assert set(model.tuned) == {"threshold", "c2"}
        assert openings(model, write_days(tmp_path / "new", (9, 7, 10))) == [[0, 9, 16]]

    def test_the_crf_never_sees_a_held_out_label(self, days):
        need("crf")
        model = create("crf")
        examples = [
            replace(one, chosen=[*range(8), *range(20, 29)])
            for one in map(model.featurized, Selection("scenes").labelled(scant.read(days)))
        ]

        def scores(examples):
            model.fit(examples)
            return model.score(examples[0].features).scores.tolist()

        def recut(example):
            text, sentences = example.document.text, example.labels.sentences
            cuts = [*example.labels.openings(), 10, 17]
            annotation = annotation_from(text, sentences, cuts, Scored(np.ones(len(sentences))))
            return replace(example, labels=project(annotation, text, sentences))

        assert scores(examples) == scores(list(map(recut, examples)))

    def test_crf_vdl_learns_from_its_classifier_and_is_saved_with_it(self, days, tmp_path, cli):
        need("crf")
        cli("train", "vdl-sentence", days, "--set", "representation=tfidf", "-o", tmp_path / "visual")
        cli("train", "crf-vdl", days, "--set", f"vdl={tmp_path / 'visual'}", "-o", tmp_path / "crf")
        (tmp_path / "visual").rename(tmp_path / "moved")
        assert b"+0vdl=1" in (tmp_path / "crf" / "weights.crfsuite").read_bytes()
        assert openings(scant.load_model(tmp_path / "crf"), days)[0] == [0, 5, 14, 20]
        wrong = cli(
            "train", "crf-vdl", days, "--set", f"vdl={tmp_path / 'crf'}", "-o", tmp_path / "x", code=2
        )
        assert "takes a VDL model" in wrong.stderr


class TestExperiment:
    def test_segment_scores_are_those_of_evaluate(self, cli_json):
        mean = row_of(cli_json(*SPLIT, "--models", "texttiling"), "texttiling", "test")["mean"]
        predicted = scant.train("texttiling", "sample").predict("sample:test")
        exact, lenient = (scant.evaluate("sample:test", predicted, window=n).mean for n in (0, 3))
        keys = ("f1", "stss_f1", "pk", "window_diff", "boundary_similarity")
        assert [mean[key] for key in keys] == pytest.approx([exact[key] for key in keys])
        assert mean["f1_within"] == pytest.approx(lenient["f1"])
        assert mean["threshold/f1"] == mean["f1"]

    def test_the_thesis_protocol_scores_own_decisions_on_scikit_learns_folds(
        self, days, cli_json, monkeypatch
    ):
        """Every fourth sentence is a boundary, which no annotation could give back."""
        monkeypatch.setattr(
            "scant.models.baselines.scenes.trivial.SceneMajority.score",
            lambda self, features: Scored((np.arange(len(features.sentences)) % 4 == 1) * 0.9),
        )
        frame = scant.read(days).sentences()
        gold, decided = frame.boundary.to_numpy(), (frame.sentence % 4 == 1).to_numpy()
        tests = [test for _, test in StratifiedKFold(10).split(gold, gold)]
        results = cli_json("experiment", "scenes", days, "--protocol", "thesis", "--models", "majority")
        row = row_of(results, "majority", "folds")
        for key, measure in ("balanced_accuracy", balanced_accuracy_score), ("f1_class_1", f1_score):
            expected = [measure(gold[test], decided[test]) for test in tests]
            assert [fold[key] for fold in row["scores"]] == pytest.approx(expected)
        assert row["documents"][0]["percentages"].split() == ["0", "90", "0", "0"] * 8

    def test_folds_of_books_keep_training_dev_and_scored_books_apart(self, days, monkeypatch):
        fits, fit_scorer = [], TrivialBaseline.fit_scorer

        def watched(model, *parts):
            fits.append([[example.document.id for example in part] for part in parts])
            fit_scorer(model, *parts)

        monkeypatch.setattr(TrivialBaseline, "fit_scorer", watched)
        folds = scant.experiment("scenes", days, models=[]).folds
        for (train, dev), fold in zip(fits, folds, strict=True):
            assert len(dev) == 1
            assert sorted([*train, *dev, *fold["folds"]]) == scant.read(days).ids

    def test_it_prints_the_tables_and_draws_the_scores(self, days, cli, tmp_path):
        plot = ("--plot", tmp_path / "scores.SVG", "--plot-document", "emma")
        shown = cli("experiment", "scenes", days, "--models", "even,texttiling", "--all", *plot).stdout
        for title in "Table 6.2", "Table 6.3", "Table 6.4", "WindowDiff", "asymmetric*", "4 folds":
            assert title in shown
        assert "sentence of emma" in (tmp_path / "scores.SVG").read_text()

    def test_the_short_form_is_one_table(self, days, cli):
        shown = cli("experiment", "scenes", days, "--models", "even").stdout
        assert len(shown.splitlines()) <= 10 and "F1 within 3" in shown
        assert shown == repr(scant.experiment("scenes", days, models="even"))
        assert (
            "Table 6.2"
            in cli("experiment", "scenes", days, "--models", "even", "--protocol", "thesis").stdout
        )

    def test_files_and_saved_models_give_the_table_of_one_run(self, days, cli, cli_json, tmp_path):
        run = (*SPLIT, "--test", days)
        cli("train", "texttiling", "sample", "-o", tmp_path / "tiles")
        cli(*run, "--saved", tmp_path / "tiles", "--format", "json", "-o", tmp_path / "old" / "tiles.json")
        cli(*run, "--models", "even", "--format", "json", "-o", tmp_path / "old" / "even.json")
        together = cli_json(*run, "--models", "even,texttiling")
        gathered = cli_json(*SPLIT, "--results", tmp_path / "old")
        for part in "dev", "test", "days":
            assert row_of(gathered, "even", part) == row_of(together, "even", part)
            saved = row_of(gathered, f"{tmp_path / 'tiles'} (saved)", part)
            assert saved["mean"] == row_of(together, "texttiling", part)["mean"]

    def test_a_source_without_splits_is_all_for_training(self, days, cli_json, tmp_path):
        dev, test = (write_days(tmp_path / name, (6, size)) for name, size in [("trial", 7), ("test", 8)])
        call = ("experiment", "scenes", days, "--protocol", "split", "--models", "texttiling")
        results = cli_json(*call, "--dev", dev, "--test", test)
        assert list(results["scopes"]) == ["dev", "test"]
        assert "block" in row_of(results, "texttiling", "test")["tuned"]

    def test_results_from_other_data_or_damaged_are_refused(self, days, cli, tmp_path):
        file = tmp_path / "even.json"
        cli("experiment", "scenes", days, "--models", "even", "--format", "json", "-o", file)
        assert "its digest differs" in cli("experiment", "scenes", "sample", "--results", file, code=1).stderr
        again = ("experiment", "scenes", days, "--results", file)
        assert "scored as folds differs" in cli(*again, "--folds", "3", code=1).stderr
        for content in file.read_text().replace('"cuts"', '"lost"'), "[]", "{":
            file.write_text(content)
            assert "even.json is not a results file" in cli(*again, code=1).stderr

    @pytest.mark.parametrize(
        ("options", "code", "cause"),
        [
            (["--test", "sample:test"], 2, "--protocol split"),
            (["--protocol", "split", "--test", "sample:train"], 1, "also a training text"),
            (["--plot", "scores.bmp"], 2, "png, svg, pdf"),
            (["--plot-document", "side-b"], 2, "needs --plot"),
            (["--models", "even:decoder=beam"], 2, "unknown decoder"),
        ],
    )
    def test_a_wrong_call_stops_before_any_fit(self, cli, options, code, cause):
        said = cli("experiment", "scenes", "sample", "--models", "even", *options, code=code).stderr
        assert cause in said
        assert "[1/" not in said

    def test_mann_whitney_gives_the_smallest_p_value_of_table_6_4(self):
        assert mann_whitney([0.51 + n / 100 for n in range(10)], [0.5] * 10) == pytest.approx(
            6.39e-05, rel=1e-3
        )
        assert mann_whitney([0.5, 0.5], [0.5, 0.5]) == 1
        assert mann_whitney([0.5, None], [0.4, 0.6]) is None


def test_the_shipped_crf_and_the_results_name_their_release():
    release = scant.load_corpus("classics", version="1.0.0").release.manifest
    shipped = json.loads((ROOT / "scant/models/shipped/crf/model.json").read_text())["trained_on"]
    assert (shipped["corpus"], shipped["digest"]) == ("classics@1.0.0:train", release.digest)
    for name in "majority", "even", "random", "texttiling", "crf", "crf-vdl":
        stored = json.loads((RESULTS / f"{name}.json").read_text())
        assert (stored["corpus"], stored["digest"]) == ("classics@1.0.0", release.digest)
        assert name in {row["name"] for row in stored["results"]}
