"""Marks in the total, the marking sheet, and the kept adjustments."""

import shutil

import pytest
from staff_kit import LATE, MARKS, NEARLY, RIGHT, WRONG, Course

HEADER = "student,style,submitted,extra,score\n"
ONE_DAY_LATE = "2026-03-07 12:00 Europe/Berlin"


@pytest.fixture(scope="module")
def totals(tmp_path_factory):
    work = {
        "order.py": RIGHT.replace("double", "Double"),
        "floor.py": WRONG.replace("double", "Double"),
        "blank.py": RIGHT,
        "taken.py": NEARLY,
        "scored.py": RIGHT,
        "essay.pdf": "x",
        "nothing.pdf": "x",
    }
    course = Course(tmp_path_factory.mktemp("totals"), work, MARKS + LATE)
    rows = (
        f"order,3,{ONE_DAY_LATE},0.5,\nfloor,0.5,,,\ntaken,0,,-7,\n"
        f"scored,,{ONE_DAY_LATE},1,5\nessay,2,{ONE_DAY_LATE},,\nnothing,0,,,\n"
    )
    course.write("marks.csv", HEADER + rows)
    course.told = course.grade("--adjustments", "marks.csv")
    return course


def test_the_total_is_marks_then_deductions_then_lateness_then_extra(totals):
    result = totals.result("order")
    assert [step["score"] for step in result["steps"]] == [10, 13, 12, 10.8, 11.3]
    assert (result["score"], result["max_score"], result["staff_points"]) == (11.3, 14, 0)


def test_no_total_is_below_zero(totals):
    assert [totals.result(id)["score"] for id in ("floor", "taken")] == [0, 0]


def test_a_score_set_by_hand_has_the_last_word(totals):
    assert totals.result("scored")["score"] == 5
    assert "`extra` changes nothing, because a `score` is set too: scored" in totals.told


def test_a_blank_mark_is_not_a_zero(totals):
    assert totals.result("blank")["marks"][0]["points"] is None
    assert "Unmarked: blank\n" in totals.told


def test_work_that_cannot_run_can_still_earn_marks(totals):
    essay, nothing = totals.result("essay"), totals.result("nothing")
    assert (essay["status"], essay["score"]) == ("graded", 1.8)
    assert (nothing["status"], nothing["score"], nothing["max_score"]) == ("missing", 0, 14)
    assert totals.flagged("missing") == ["nothing"]


def test_a_sheet_follows_the_class_until_somebody_types_in_it(tmp_path):
    course = Course(tmp_path, {"a.py": RIGHT}, MARKS)
    course.grade()
    course.write("class/b.py", RIGHT)
    course.grade()
    assert list(course.column("style", "marking.csv")) == ["a", "b"]

    typed = "student;name;section;style;comment\r\na;;;2,5;Très bien\r\nb;;;;\r\n".encode("utf-16")
    sheet = course.write("out/marking.csv", typed)
    course.write("class/c.py", RIGHT)
    assert "does not count until you give it with --adjustments: a\n" in course.grade()
    assert list(course.column("style", "marking-2.csv")) == ["c"]

    assert "does not count" not in course.grade("--adjustments", sheet, "--afresh")
    assert course.result("a")["score"] == 12.5

    settings = tmp_path / "spec/assignment.toml"
    settings.write_text(settings.read_text() + 'tests = { label = "Own tests", points = 1 }\n')
    course.grade()
    assert list(course.column("tests", "marking-2.csv")) == ["a", "b", "c"]
    assert sheet.read_bytes() == typed


@pytest.mark.parametrize("content", [b"my own notes", b"student,style\na,99\n"])
def test_a_sheet_that_the_kit_did_not_write_or_cannot_read_is_left_alone(tmp_path, content):
    course = Course(tmp_path, {"a.py": RIGHT}, MARKS)
    sheet = course.write("out/marking.csv", content)
    assert "marking.csv is left as it is" in course.grade()
    assert sheet.read_bytes() == content


def test_new_work_is_told_of_before_its_mark_and_when_both_arrive_together(tmp_path):
    course = Course(tmp_path, {"a.py": WRONG, "b.py": WRONG, "c.py": WRONG}, MARKS)
    course.grade()
    course.write("class/a.py", RIGHT)
    course.write("class/b.py", RIGHT)
    course.write("marks.csv", "student,style\nb,1\nc,1\n")
    assert "tell whoever is marking it: a\n" in course.grade("--adjustments", "marks.csv")
    assert course.flagged("work-changed") == ["b"]

    # Neither giving the file again, nor a remark from someone else, marks it again.
    course.write("remarks.csv", "student,comment\nb,See me.\n")
    course.grade("--adjustments", "remarks.csv")
    course.grade("--adjustments", "remarks.csv", "--adjustments", "marks.csv", "--afresh")
    assert course.flagged("work-changed") == ["b"]


def test_files_add_up_across_runs_until_they_are_replaced_or_withdrawn(tmp_path):
    course = Course(tmp_path, {"a.py": RIGHT, "b.py": RIGHT, "c.py": RIGHT}, MARKS)
    course.write("one/marks.csv", "student,style,comment\na,3,Tidy.\nc,2,\n")
    course.write("two/marks.csv", "student,style,extra\nb,1,1\n")
    course.grade("--adjustments", "one/marks.csv")
    assert "delete its copy" in course.grade("--adjustments", "two")
    assert course.column("score") == {"a": "13", "b": "12", "c": "12"}

    # One is corrected and named by another path. The other is only renamed.
    corrected = course.write("one/marks.csv", "student,style\na,4\nc,2\n")
    (tmp_path / "two/marks.csv").rename(tmp_path / "two/final.csv")
    told = course.grade("--adjustments", corrected, "--adjustments", "two")
    assert course.column("score") == {"a": "14", "b": "12", "c": "12"}
    (replaced,) = (course.out / "replaced-adjustments").iterdir()
    assert f"{replaced.name}: a (comment 'Tidy.'); a (style 3)\n" in told
    assert b"Tidy." in replaced.read_bytes()

    course.write("other.csv", "student,style\nb,0\n")
    refusal = course.grade("--adjustments", "other.csv", status=2)
    assert "kept-adjustments-spec-2.csv (of final.csv) is kept from" in refusal
    (course.out / "kept-adjustments-spec-2.csv").unlink()
    course.grade("--adjustments", "other.csv")
    assert course.column("score") == {"a": "14", "b": "10", "c": "12"}


def test_a_file_is_known_again_after_the_whole_course_has_moved(tmp_path):
    course = Course(tmp_path / "before", {"a.py": RIGHT})
    course.write("appeals.csv", "student,extra\na,1\n")
    course.grade("--adjustments", "appeals.csv")
    course = Course(shutil.move(course.root, tmp_path / "after"), {})
    course.write("appeals.csv", "student,extra\na,2\n")
    course.grade("--adjustments", "appeals.csv")
    assert course.column("score") == {"a": "12"}


def test_a_refused_table_changes_nothing(tmp_path):
    course = Course(tmp_path, {"a.py": RIGHT}, MARKS)
    course.write("marks.csv", "student,style\na,3\n")
    course.grade("--adjustments", "marks.csv")
    before = course.visible_files()
    course.write("marks.csv", "student,style\na,30\n")
    assert "marks.csv, line 2" in course.grade("--adjustments", "marks.csv", status=2)
    assert "is an output folder" in course.grade("--adjustments", "out", status=2)
    assert course.visible_files() == before


def test_a_kept_row_that_was_ambiguous_stays_refused(tmp_path):
    course = Course(tmp_path, {"leesam_402_1_double.py": WRONG, "leesam_403_2_double.py": WRONG})
    export = "Student,ID,Section,Lab (1)\nSam Lee,403,A,\n"
    course.write("export.csv", export + "Sam Lee,402,A,\n")
    course.write("scores.csv", "student,score\nSam Lee,9\n")
    course.grade("--gradebook", "export.csv", "--adjustments", "scores.csv")
    course.write("export.csv", export)
    (tmp_path / "class/leesam_402_1_double.py").unlink()
    assert "not applied" in course.grade("--gradebook", "export.csv")
    assert course.column("score") == {"403": "0"}


def test_canvas_late_stands_until_a_time_and_a_deadline_or_a_running_extension_settle_it(tmp_path):
    work = {f"name_LATE_{id}_{id}_double.py": RIGHT for id in ("401", "402", "403")}
    course = Course(tmp_path, work)
    rows = f"student,submitted,due\n401,{ONE_DAY_LATE},\n402,,{ONE_DAY_LATE}\n"
    rows += "403,,9000-01-01T00:00Z\n"
    course.write("times.csv", rows)
    course.grade("--adjustments", "times.csv")
    assert course.flagged("late") == ["401", "402"]
    course.grade("--due", "2026-03-08T00:00Z")
    assert course.flagged("late") == ["402"]
    assert "against their extension" in course.result("402")["flags"][0]["message"]


@pytest.mark.parametrize("file_name", ["s{0}_40{0}_90{0}_double.py", "login{0}.py"])
def test_a_partial_download_puts_no_grade_in_for_those_whom_it_lacks(tmp_path, file_name):
    course = Course(tmp_path, {file_name.format(n): RIGHT for n in range(1, 7)}, MARKS)
    rows = [f"S{n},40{n},login{n},A,\n" for n in range(1, 8)]
    course.write("export.csv", "Student,ID,SIS Login ID,Section,Lab (1)\n" + "".join(rows))
    course.write("marks.csv", "student,style\n401,3\n403,1\n")
    options = ("--gradebook", "export.csv", "--adjustments", "marks.csv", "--zero-missing")
    course.grade(*options)
    marked, unmarked = (tmp_path / "class" / file_name.format(n) for n in (1, 2))
    marked.unlink()
    unmarked.unlink()

    assert "lacks their earlier work" in course.grade(*options)
    assert course.column("Lab (1)", "gradebook.csv", key="ID") == {"403": "11", "407": "0"}
    assert course.flagged("work-gone") == ["401", "402"]

    # A new output folder knows of no earlier work, but a mark still speaks of some.
    shutil.move(course.out, tmp_path / "first-out")
    assert "Points from staff but no submission" in course.grade(*options)
    assert "401" not in course.column("Lab (1)", "gradebook.csv", key="ID")
    assert "401" in course.flagged("no-submission")

    shutil.rmtree(course.out)
    shutil.move(tmp_path / "first-out", course.out)
    marked.write_text(RIGHT)
    unmarked.write_text(RIGHT)
    assert "New work" not in course.grade(*options)
    assert course.column("Lab (1)", "gradebook.csv", key="ID")["401"] == "13"
    assert course.flagged("work-changed") + course.flagged("work-gone") == []


def test_a_sheet_that_only_grows_gives_up_nothing(tmp_path):
    course = Course(tmp_path, {"a.py": RIGHT, "b.py": RIGHT}, MARKS)
    course.grade("--adjustments", course.write("marks.csv", "student,style\na,3\n"))
    told = course.grade("--adjustments", course.write("marks.csv", "student,style\na,3\nb,1\n"))
    assert "adjustments" not in told


def test_a_hand_in_time_does_not_pass_to_later_work_in_silence(tmp_path):
    course = Course(tmp_path, {"a.py": WRONG, "b.py": WRONG}, LATE)
    times = course.write("times.csv", "student,submitted\na,2026-03-01T12:00Z\n")
    course.grade("--adjustments", times)
    course.write("class/a.py", RIGHT)
    course.write("class/b.py", RIGHT)
    course.write("times.csv", f"{times.read_text()}b,{ONE_DAY_LATE}\n")
    course.grade("--adjustments", times)
    assert course.flagged("work-changed") == ["a"]
