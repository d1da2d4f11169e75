import pytest
from hypothesis import given
from hypothesis import strategies as st
from records import Evidence

from grader.reports.pictures import Room, printouts


def marked(expected, actual, **limits):
    return tuple(
        "".join(
            f"[{piece.text}]" if piece.kind == "differs" else piece.text
            for line in side.lines
            for piece in line
            if piece.kind != "aside"
        )
        for side in printouts(Evidence((), expected, actual), room=Room(**limits))
    )


@pytest.mark.parametrize(
    ("expected", "actual", "shown"),
    [
        ("91\n", "9 1 \n", ("91↵", "9[·]1·↵")),
        ("91\n11\n", "9111", ("91[↵]11↵", "9111")),
        ("12\n34\n", "13\n24\n", ("1[2]↵[3]4↵", "1[3]↵[2]4↵")),
        ("a = 1, b = 2\n", "a = 1\nb = 3\n", ("a·=·1,·b·=·[2]↵", "a·=·1↵b·=·[3]↵")),
        ("a, b\n", "a,\nb,\n", ("a,·b↵", "a,↵b[,]↵")),
        ("1\n", "1 \n", ("1↵", "1[·]↵")),
        ("1\n", " 1\n", ("1↵", "[·]1↵")),
        ("a b", "a\tb", ("a[·]b", "a[→]b")),
        ("a b", "a\xa0b", ("a[·]b", r"a[\xa0]b")),
        ("ab", "ab\u200b", ("ab", r"ab[\u200b]")),
        ("9\n", "", ("[9]↵", "")),
    ],
)
def test_the_weightiest_difference_is_marked(expected, actual, shown):
    assert marked(expected, actual) == shown


@given(
    st.integers(0, 200),
    st.integers(0, 400),
    st.integers(0, 50),
    st.sampled_from(["7", ",", "\t", "word"]),
)
def test_the_place_that_differs_is_never_cut_off(lines_before, columns_before, after, change):
    start, end = "000\n" * lines_before + "0" * columns_before, "0" * (after + 1) + "\n000" * after
    _, yours = marked(f"{start}1{end}", f"{start}1{change}{end}", compared_lines=8, columns=40)
    assert f"1[{change.replace(chr(9), '→')}]" in yours
    assert len(yours) < 120


@given(st.text("01 ,\n\ra", max_size=30), st.text("01 ,\n\ra", max_size=30))
def test_texts_are_marked_exactly_when_they_differ(expected, actual):
    assert ("[" in "".join(marked(expected, actual))) == (expected != actual)
