from datetime import timedelta

import pytest
from course_kit import run, spec_with, work
from kit import FILE, read_result

from grader.course.times import in_course_zone, read_printed_time, read_typed_time

DUE = "2026-03-06 23:59 America/New_York"  # the clocks go forward two days later
TIERS = "tiers = [{ days = 2, cap = 15 }, { days = 14, cap = 3 }]"
DAILY = "percent_per_day = 10\ngrace_minutes = 15"


@pytest.fixture
def late(tmp_path):
    def result(policy, submitted, due=DUE, score=20):
        spec = spec_with(tmp_path / "spec", f'[late]\ndue = "{due}"\n{policy}\n')
        files, table = {f"a/{FILE}": work(score)}, f"student,submitted\na,{submitted}\n"
        graded = run(tmp_path, files, None, "--assignment", spec, tables=[table])
        return read_result(graded.out / "students/a/result.json")

    return result


@pytest.mark.parametrize(
    ("policy", "submitted", "score"),
    [
        (TIERS, "2026-03-07T04:59:00Z", 20),
        (TIERS, "2026-03-07T04:59:01Z", 15),
        (TIERS, "2026-03-20 23:59 America/New_York", 3),
        (TIERS, "2026-03-21 00:00 America/New_York", 0),
        (DAILY, "2026-03-07T00:14-05:00", 20),
        (DAILY, "2026-03-07T00:15-05:00", 18),
        (DAILY, "2026-03-09T00:14-04:00", 16),
        (DAILY, "2026-03-09T00:15-04:00", 14),
        (DAILY, "2026-06-01T00:00Z", 0),
        ("", "2026-06-01T00:00Z", 20),
    ],
)
def test_scores(late, policy, submitted, score):
    assert late(policy, submitted).score == score


def test_a_cap_never_raises_a_score(late):
    assert late(TIERS, "2026-03-10T00:00Z", score=2.0).score == 2


def test_the_day_on_which_clocks_go_back_has_25_hours(late):
    assert (
        late(
            DAILY, "2026-11-01 23:59 America/New_York", due="2026-10-31 23:59 America/New_York"
        ).score
        == 18
    )


def test_the_repeated_hour_is_late_although_the_clock_shows_less(late):
    assert (
        late(TIERS, "2026-11-01T01:10-05:00", due="2026-11-01T01:30-04:00 America/New_York").score
        == 15
    )


def test_the_report_and_the_instructor_are_told(late):
    result = late(TIERS, "2026-03-08T01:00-05:00")
    assert (result.steps[-1].label, result.steps[-1].score) == (
        "1 day 1 hour 1 minute late: capped at 15",
        15,
    )
    assert [flag.id for flag in result.flags] == ["late"]
    assert (result.submitted, result.due) == (
        "2026-03-08T01:00:00-05:00",
        "2026-03-06T23:59:00-05:00",
    )


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-06T23:59:00-05:00",
        "2026-03-06 23:59 -0500",
        "2026-03-06T23:59-05",
        "2026-03-07T04:59:00.000Z",
        "2026-03-07 4:59 UTC",
        "2026-03-06 11:59 pm america/new_york",
        "2026-03-06T23:59-05:00[America/New_York]",
        "20260307T045900Z",
        "2026-03-07T10:29+05:30",
    ],
)
def test_ways_to_write_a_deadline(text):
    assert read_typed_time(text) == read_typed_time(DUE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2026-03-06T23:59", "no time zone"),
        ("2026-03-06", "not a date with a time"),
        ("3/6/2026 23:59 UTC", "not a date with a time"),
        ("2026-02-30T23:59Z", "not a real time"),
        ("2026-03-06 23:59 EST", "not a time zone's name"),
        ("2026-03-06 23:59 Mars/Olympus", "not a time zone's name"),
        ("2026-03-08 02:30 America/New_York", "clocks change"),
        ("2026-11-01 01:30 America/New_York", "clocks change"),
    ],
)
def test_an_uncertain_deadline_is_questioned(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_typed_time(text)


def test_an_lms_time_is_on_the_deadlines_clock():
    assert in_course_zone(
        read_printed_time("Mar 9, 2026 905 PM"), read_typed_time(DUE)
    ).utcoffset() == timedelta(hours=-4)
    shanghai = read_typed_time("2026-03-06 23:59 Asia/Shanghai")
    assert in_course_zone(read_printed_time("March 6, 2026 11:59:00 PM CST"), shanghai) == shanghai
