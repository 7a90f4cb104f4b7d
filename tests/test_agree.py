import krippendorff
import numpy as np
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from sklearn.metrics import cohen_kappa_score
from stories import numbered_text, write_pair, write_segments

import scant
from scant.metrics.chance import matched_by_row
from scant.metrics.matching import matched
from scant.text.sentences import split_sentences

FAULTS = ROOT / "tests" / "data" / "faults"
LENGTH = 30
TEXT = numbered_text(LENGTH)
SENTENCES = split_sentences(TEXT)
POINTS = st.lists(st.integers(0, LENGTH - 1), unique=True).map(sorted)
CUTS = st.lists(st.integers(1, LENGTH - 1), unique=True, max_size=6).map(sorted)


def document(cuts):
    extents = zip([0, *cuts], [*cuts, LENGTH], strict=True)
    spans = [scant.Span(f"T{a}", "SDS", ((SENTENCES[a][0], SENTENCES[b - 1][1]),)) for a, b in extents]
    return scant.Document("ch1", TEXT, scant.Annotation.of(spans))


def boundary_column(cuts):
    return scant.read(document(cuts)).sentences().boundary.tolist()


def kappas(*sources, **options):
    return [result.mean.kappa for result in scant.agree(*sources, **options).results]


@given(POINTS, POINTS, st.integers(0, 6))
def test_the_matching_is_maximal(first, second, reach):
    near = np.abs(np.subtract.outer(first, second)) <= reach
    assert matched(first, second, reach) == (maximum_bipartite_matching(csr_array(near)) >= 0).sum()


@pytest.mark.parametrize("points", [0, 3, 150])
def test_many_rows_match_as_each_does_alone(points):
    generator, reaches = np.random.default_rng(0), [0, 1, 4, 1000]
    first, second = generator.random((2, 7, 400)).argsort() < [[[points]], [[90]]]
    rows = [[np.flatnonzero(row).tolist() for row in pair] for pair in zip(first, second, strict=True)]
    expected = [[matched(*pair, reach) for pair in rows] for reach in reaches]
    assert matched_by_row(first, second, reaches).tolist() == expected


@given(CUTS, CUTS)
def test_kappa_is_symmetric_never_falls_and_is_cohens_when_exact(first, second):
    forth, back = (
        scant.agree(document(a), document(b), window=range(5)) for a, b in [(first, second), (second, first)]
    )
    assert [result.mean for result in forth.results] == [result.mean for result in back.results]
    scores = [result.mean.kappa for result in forth.results]
    assert scores == sorted(scores)
    assert scores[0] == pytest.approx(cohen_kappa_score(boundary_column(first), boundary_column(second)))


@given(st.lists(CUTS, min_size=2, max_size=4))
def test_alpha_is_krippendorffs(sides):
    expected = krippendorff.alpha([boundary_column(cuts) for cuts in sides], level_of_measurement="nominal")
    assert scant.agree(*map(document, sides), window=0).results[0].mean.alpha == pytest.approx(expected)


def test_a_worked_example(tmp_path, cli_json):
    write_segments(tmp_path / "a", 20, (0, 9), (10, 19))
    write_segments(tmp_path / "b", 20, (0, 12), (13, 19))
    results = cli_json("agree", tmp_path)["results"]
    # 0 and 19 match at once; 10 reaches 12 at distance 2, and 9 and 10 reach 12 and 13 at 3.
    assert [(one["window"], one["mean"]["kappa"]) for one in results] == [
        ("0", 0.375),
        ("1", 0.375),
        ("3", 1),
        ("5", 1),
        ("30%", 1),
    ]
    assert kappas(tmp_path, window=[2, 3, "30%"], thesis=True) == [0.375, 0.6875, 0.6875]
    assert "window:3|" in results[2]["signature"]


def test_the_thesis_median_is_the_mean_of_the_annotators_medians(tmp_path, cli):
    write_segments(tmp_path / "a", 20, (0, 19))
    write_segments(tmp_path / "b", 20, (0, 3), (4, 8), (9, 19))
    assert "12.50" in cli("agree", tmp_path, "--thesis").stdout
    assert scant.agree(tmp_path).results[0].documents[0].median_length == 8


def test_random_annotators_score_their_chance_level():
    generator = np.random.default_rng(0)
    sides = [
        [
            scant.Document(
                str(n),
                TEXT,
                document(sorted(generator.choice(range(1, LENGTH), 3, replace=False))).annotation,
            )
            for n in range(200)
        ]
        for _ in range(2)
    ]
    for result in scant.agree(*sides).results:
        assert result.mean.chance > 0.15
        assert result.mean.kappa == pytest.approx(result.mean.chance, abs=0.04)
        assert result.interval[0] < result.mean.kappa < result.interval[1]


def test_one_scene_and_empty_documents(tmp_path, cli, cli_json):
    for annotator in "ab":
        write_segments(tmp_path / annotator, 9, (0, 8), name="one-scene")
        write_segments(tmp_path / annotator, 9, name="unmarked")
        write_pair(tmp_path / annotator, name="no-text", text="")
    write_segments(tmp_path / "a", 9, (0, 8), name="half")
    write_segments(tmp_path / "b", 9, name="half")
    [result] = cli_json("agree", tmp_path, "--window", "0", "--keep-unmarked")["results"]
    scores = {
        one["id"]: (one["kappa"], one["corrected"], bool(one.get("reason"))) for one in result["documents"]
    }
    assert scores == {
        "half": (0, 0, False),
        "no-text": (None, None, True),
        "one-scene": (1, None, True),
        "unmarked": (None, None, True),
    }
    assert result["mean"]["kappa"] == 0.5
    assert kappas(tmp_path, window=0, thesis=True) == [1]
    assert "nobody marked an SDS: unmarked" in cli("agree", tmp_path, "--keep-unmarked").stdout
    result = scant.agree(tmp_path, window=0)
    assert result.results[0].mean.kappa == 1
    assert result.unstarted == {"half": ["a"], "no-text": [], "unmarked": []}


def test_chapters_that_are_not_started_are_left_out_and_named(cli, cli_json):
    project = FAULTS / "agree-unstarted" / "p"
    result = cli_json("agree", project, "--window", "0")
    assert (
        result["results"][0]["mean"]["kappa"]
        == result["layers"]["segmentation"]["mean"]["boundary_similarity"]
        == 1
    )
    assert result["unstarted"] == [{"id": name, "started_by": ["ana"]} for name in "23"]
    assert [one["documents"] for one in result["habits"]] == [3, 1]
    assert "not started by anybody but ana: 2, 3" in cli("agree", project).stdout
    assert kappas(project, window=0, keep_unmarked=True) == [pytest.approx(1 / 3)]


def test_a_third_annotator_who_has_not_started_lowers_nothing(tmp_path):
    for name in "abc":
        write_segments(tmp_path / name, 20, (0, 9), (10, 19))
        write_segments(tmp_path / name, 20, *[(0, 4), (5, 19)] * (name != "c"), name="ch2")
    result = scant.agree(tmp_path, window=0)
    assert (result.results[0].mean.kappa, result.unstarted) == (1, {})
    assert "No segments yet, so left out: c/ch2" in repr(result)


def test_a_layer_that_is_marked_and_empty_counts():
    nothing = scant.Document("ch1", TEXT, scant.Annotation.of([], layers="segments"))
    assert kappas(document([5]), nothing, window=0) == [0]
    assert kappas(document([5]), scant.Document("ch1", TEXT), window=0) == [None]


def test_documents_with_other_ids_pair_by_their_text(tmp_path):
    for number in 20, 21:
        write_segments(tmp_path / "a", number, (0, 9), (10, 19), name=f"nets/{number}")
        write_segments(tmp_path / "b", number, (0, 9), (10, 19), name=str(number))
        write_segments(tmp_path / "c", number, (0, 9), (10, 19), name=f"nets/{number}")
    for name in "twin", "copy":
        write_segments(tmp_path / "a", 22, (0, 9), name=name)
    write_segments(tmp_path / "b", 22, (0, 9), name="which")
    for sides in "ab", "abc":
        result = scant.agree([tmp_path / name for name in sides], window=0)
        assert [(one.id, len(one.pairs)) for one in result.results[0].documents] == [
            (f"nets/{number}", 1 if sides == "ab" else 3) for number in (20, 21)
        ]
        assert sorted(result.unpaired) == ["copy", "twin", "which"]
        assert "Paired by text, since the ids differ: nets/20 = 20, nets/21 = 21" in repr(result)


def test_the_short_form_leads_and_all_has_the_rest(cli):
    short, full = (cli("agree", "sample", *more).stdout for more in ([], ["--all"]))
    assert len(short.splitlines()) <= 16 and short == repr(scant.agree("sample"))
    assert "Fleiss" in full and "side-b" in full and "Fleiss" not in short


def test_sources_pair_like_annotators(tmp_path):
    first, second = write_segments(tmp_path / "a", 20, (0, 9)), write_segments(tmp_path / "b", 20, (2, 9))
    expected = kappas(tmp_path)
    write_segments(tmp_path / "c", 20, (2, 9), name="other")
    assert kappas(first, second) == kappas(first / "ch1.ann", tmp_path / "c" / "other.ann") == expected


def test_what_cannot_be_compared_is_refused(tmp_path, cli):
    first, second = write_segments(tmp_path / "a", 20, (0, 9)), write_segments(tmp_path / "b", 21, (0, 9))
    assert "texts-differ" in cli("agree", tmp_path, code=1).stderr
    assert "texts-differ" in cli("agree", first, second, code=1).stderr
    assert "sub-folder for each annotator" in cli("agree", first, code=1).stderr
    cli("agree", "sample", "--window", "-1", code=2)


@pytest.mark.parametrize("command", [["agree"], ["adjudicate", "-o", "out"], ["report", "-o", "out.html"]])
def test_only_the_chosen_annotators_are_checked(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    for name in "ana", "ben", "cleo":
        write_segments(tmp_path / "project" / name, LENGTH, (0, 9), (10, 29))
    (tmp_path / "project/cleo/ch1.ann").write_text("T1\tSDS 0 4\tnot there\n")
    assert "cleo" in cli(*command, "project", code=1).stderr
    assert "ana, ben, cleo" in cli(*command, "project", "--annotator", "ana,bem", code=2).stderr
    cli(*command, "project", "--annotator", "ana,ben")


@pytest.mark.parametrize(
    "call",
    [
        lambda **options: scant.agree("sample", **options),
        lambda **options: scant.evaluate("sample", "sample", **options),
        lambda **options: scant.write_report("sample", "-", **options),
    ],
)
def test_a_bad_seed_and_a_misspelt_keyword_are_refused(call):
    for seed in -1, 0.5:
        with pytest.raises(scant.UsageError, match="seed"):
            call(seed=seed)
    with pytest.raises(TypeError, match="skip_invaild"):
        call(skip_invaild=True)


@pytest.mark.parametrize("call", [scant.agree, scant.evaluate, scant.diff])
@pytest.mark.parametrize("as_given", [str, lambda code: iter([code])])
def test_an_ignored_code_holds_for_both_sources(tmp_path, call, as_given):
    sources = [write_segments(tmp_path / name, LENGTH, (0, 12), (10, 29)) for name in "ab"]
    with pytest.raises(scant.InvalidDataError) as raised:
        call(*sources)
    assert call(*sources, ignore=as_given(raised.value.problems[0].code)).as_json()
