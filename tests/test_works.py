from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scant.corpus.works import works_of


def grouped(ids):
    groups = defaultdict(set)
    for name, work in works_of(dict.fromkeys(ids)).items():
        groups[work].add(name)
    return groups


CHAPTERS = (
    "T_0N, T-N, T chN, T.chapter.N, T_partN_ch2, T_book_N_chapter_1, T_N_07, 0N_T, chN_T, TChapterN, "
    "TchapterN, T (N), T_0N_dayN, T0N, T_volN_03, T_N_ch1, T_Na, T/0N, T/partN/01, T_partN/01, T/T_N, "
    "austen/T/0N, texts/T_N, batchN/T_N, austen/T_0N, T/bookN/ch1, T_pNc3"
)


@pytest.mark.parametrize("pattern", CHAPTERS.split(", "))
def test_chapters_stay_together_and_books_apart(pattern):
    pattern = pattern.replace("T", "{0}").replace("N", "{1}")
    titles = ["nets", "Gulls", "the-jungle", "the-jungle-book", "émile", "the-scarlet-letter", "middlemarch"]
    if pattern.startswith(("{0}0", "{0}_{1}_")):
        titles.remove("the-jungle-book")  # the-jungle-book01 reads as Book 1 of The Jungle
    books = [{pattern.format(title, number) for number in (1, 2, 3)} for title in titles]
    groups = grouped(set().union(*books))
    assert None not in groups
    assert sorted(map(sorted, groups.values())) == sorted(map(sorted, books))


@pytest.mark.parametrize(
    "expected",
    [
        {
            "Nets": [
                "Nets",
                "NetsChapter4",
                "nets ch3",
                "nets-2",
                "nets_01",
                "05_nets",
                "nets_iv",
                "nets_prologue",
            ]
        },
        {"nets": ["nets_one", "nets_twenty-two", "nets", "nets_XLII", "nets_b"]},
        {"1342_pride_and_prejudice": ["1342_pride_and_prejudice"], "158_emma": ["158_emma"]},
        {"11_alice": ["11_alice"], "74_tom": ["74_tom"], "76_huck": ["76_huck"], "77_house": ["77_house"]},
        {"1342": ["1342-0"], "158": ["158-0"], "11": ["11-0"]},
        {"pg1342": ["pg1342"], "pg158": ["pg158"]},
        {"1984": ["1984_01", "1984_02"], "catch-22": ["catch-22"], "the_39_steps": ["the_39_steps"]},
        {"ENG18400_Trollope": ["ENG18400_Trollope"], "ENG18410_Sinclair": ["ENG18410_Sinclair"]},
        {"story1": ["story1_ch1", "story1_ch2"], "story2": ["story2_ch1"]},
        {"book1": ["book1/ch1", "book1/ch2"], "book2": ["book2/ch1"]},
        {"nets": ["nets/dawn", "nets/noon"], "gulls": ["gulls/01_dawn", "gulls/02_noon"]},
        {"nets": ["nets/dawn", "nets/01", "nets/extra/01"], "v": ["v"]},
        {"a/poems": ["a/poems/01", "a/poems/02"], "b/poems": ["b/poems/01"]},
        {"nets": ["train/nets_01", "test/nets_02"], "cause-code-nine": ["cause-code-nine"]},
        {"nets": ["nets/01_dawn/01", "nets/02_noon/01"], "story_a": ["story_a"], "story_b": ["story_b"]},
        {"ch1": ["ch1"]},
    ],
)
def test_works_and_their_names(expected):
    ids = [name for names in expected.values() for name in names]
    groups = grouped(ids)
    assert {work.lower(): names for work, names in groups.items()} == {
        work.lower(): set(names) for work, names in expected.items()
    }


@pytest.mark.parametrize(
    "ids",
    [
        *("chapter1 chapter2", "01 02", "i ii iii", "story1 story2", "story_1 story_2", "fable1 fable2"),
        *("01_dawn 02_noon", "ch3_dawn ch17_noon", "part1/01 part2/01", "prologue ch1"),
        *(
            "1_1 1_2 2_1",
            "101 102 601 602",
            "nets_1001 nets_1002",
            "a/nets_01 b/nets_02",
            "texts/01 texts/02",
        ),
        *("chapter-one chapter-two", "a/nets/01 b/nets/02", "book1_ch1 book2_ch1"),
    ],
)
def test_names_that_cannot_tell(ids):
    assert list(grouped(ids.split())) == [None]


@given(
    st.lists(
        st.lists(st.sampled_from([*"nets ch Part iv 0 12 1342 é".split(), *"-_ /(."])).map("".join),
        min_size=1,
    )
)
def test_any_names_get_the_same_works_in_any_order(ids):
    found = works_of(dict.fromkeys(ids))
    assert found.keys() == set(ids) and found == works_of(dict.fromkeys(reversed(ids)))
