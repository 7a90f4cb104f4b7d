import pytest
from hypothesis import given
from hypothesis import strategies as st

from scant import brat

EVERY_KIND = {
    "T1\tSDS 0 4;6 9\tOrla lit": brat.TextBound("T1", "SDS", ((0, 4), (6, 9)), "Orla lit"),
    "T2_b\tTime 0 3\ta\tb": brat.TextBound("T2_b", "Time", ((0, 3),), "a\tb"),
    "R1\tsequence Arg1:T1 Arg2:T2\t": brat.BinaryRelation("R1", "sequence", (("Arg1", "T1"), ("Arg2", "T2"))),
    "*\tsame T1 T2 T3": brat.Equivalence("*", "same", ("T1", "T2", "T3")),
    "A1\tRole T1 main": brat.Attribute("A1", "Role", "T1", "main"),
    "M1\tImplicit T1": brat.Attribute("M1", "Implicit", "T1"),
    "E1\tArrival:T1 Agent:T2": brat.Event("E1", "Arrival", "T1", (("Agent", "T2"),)),
    "N1\tReference T1 Cast:7\tOrla": brat.Normalization("N1", "Reference", "T1", "Cast:7", "Orla"),
    "#1\tAnnotatorNotes sent:2\tunsure": brat.Note("#1", "AnnotatorNotes", "sent:2", "unsure"),
}
PIECES = st.sampled_from(
    [*EVERY_KIND, "T3\tSDS 0 30\tOrla", "\n", "\r\n", "\t", " ", "\ufeff", "\u2028", "x", "9"]
)


@pytest.mark.parametrize(("line", "record"), EVERY_KIND.items())
def test_every_kind_is_read_and_written(line, record):
    assert brat.parse(line + "\r\n")[0].record == record
    assert brat.format_record(record) == line


@given(st.lists(PIECES | st.text(max_size=3), max_size=20).map("".join))
def test_any_content_round_trips_and_is_numbered_by_line(content):
    lines = brat.parse(content)
    assert brat.format_lines(lines) == content
    assert [line.number for line in lines] == [
        brat.format_lines(lines[:index]).count("\n") + 1 for index in range(len(lines))
    ]


@pytest.mark.parametrize(
    "arguments", ["Arg2:T1 Arg1:T3", "Scene2:T1 Scene1:T3", "To:T1 From:T3", "From:T3 To:T1"]
)
def test_direction_comes_from_the_roles(arguments):
    assert brat.parse(f"R1\tsequence {arguments}")[0].record.ends == ("T3", "T1")


def test_a_quote_with_raw_newlines_is_one_record():
    first, second = brat.parse("T1\tSDS 0 13\tOne.\n\n* * *\nA\nT2\tST 14 16\tGo\n")
    assert (first.record.quote, second.number) == ("One.\n\n* * *\nA", 5)


def test_marking_gives_one_trimmed_fragment_a_line():
    record = brat.mark("T1", "SDS", [(0, 17)], " One. \r\n\r\n Two\u2028x\n")
    assert (record.fragments, record.quote) == (((1, 5), (11, 14), (15, 16)), "One. Two x")
