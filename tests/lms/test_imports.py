"""What the kit writes, put through each importer's rules."""

import pytest
from course_kit import in_moodle, result, run, unzipped, work
from kit import FILE, zipped
from lms_importers import (
    blackboard_grades,
    brightspace_grades,
    canvas_feedback,
    canvas_grades,
    moodle_feedback,
    moodle_grades,
)


@pytest.mark.parametrize(
    ("identity", "name"),
    [
        ("Student,ID,SIS User ID,SIS Login ID,Integration ID", '"Okafor, {1}",{0},S{0},u{0},'),
        ("LastName,FirstName,ID,SIS Login ID", "Okafor,{1},{0},u{0}"),
    ],
)
def test_canvas_changes_only_what_was_graded(tmp_path, identity, name):
    gaps = "," * identity.count(",")
    book = (
        f"{identity},Section,Notes,Essay (701),Lab (702),Final Score\n{gaps},,,,Manual Posting,\n"
        f"    Points Possible{gaps},,,10.00,20.00,(read only)\n"
        f"{name.format(401, 'Mira')},A,quiet,7.00,,70\n{name.format(402, 'Sam')},A,,,12.00,60\n"
        f"{name.format(403, 'Kim')},A,,,,\n"
    )
    graded = run(
        tmp_path,
        {"team_7_401_901_linkedlist.py": work(17.5)},
        book,
        "--column",
        "Lab",
        "--zero-missing",
    )
    since_the_export = {("401", "701"): 9.0, ("402", "702"): 15.0, ("403", "702"): 11.0}
    changes = canvas_grades(graded.files["gradebook.csv"], since_the_export)
    assert changes == {("401", "702"): 17.5, ("403", "702"): 0}
    assert list(canvas_feedback(graded.feedback()).values()) == [("401", "901")]


def test_canvas_feedback_opens_as_the_students_own_kind_of_file(tmp_path):
    graded = run(tmp_path, {"a_401_901_hw.zip": zipped({FILE: work(3)}), "b_402_902_x.py": work(4)})
    files = graded.feedback_files()
    report = (graded.out / "students/401/report.html").read_bytes()
    assert unzipped(files["a_401_901_feedback.zip"]) == {"report.html": report}
    assert b"4 / 20" in files["b_402_902_feedback.txt"]


def test_moodle_takes_every_grade_and_keeps_its_comments(tmp_path):
    book = (
        "Identifier,Full name,Group,Grade,Maximum grade,Grade can be changed,"
        "Last modified (submission),Online text,Last modified (grade),Feedback comments\n"
        "Participant 1,Mira_Okafor,Team 7,,20.00,Yes,-,,-,<p>Good</p>\n"
        "Participant 2,.Sam Lee,Team 7,,20.00,No,-,,-,\n"
        f"Participant 3,Kim Lee,Team 8,,20.00,Yes,-,{'essay ' * 30_000},-,\n"
    )
    graded = run(tmp_path, in_moodle({"Team 7_3": 22, "Team 8_1": 4.5}), book)
    titles = ("Identifier", "Grade", "Last modified (grade)")
    changes = moodle_grades(graded.files["gradebook.csv"], titles, "Participant", 20)
    assert changes == {"1": 20, "3": 4.5}
    assert "Capped at the maximum of 20" in graded.told and "Locked" in graded.told
    feedback = graded.feedback()
    received = {number: feedback[path] for path, number in moodle_feedback(feedback).items()}
    assert received == {"1": 22, "2": 22, "3": 4.5}


def test_blackboard_changes_only_what_was_graded(tmp_path):
    book = (
        "Last Name\tFirst Name\tUsername\tStudent ID\tLast Access\tAvailability\t"
        "Total [Total Pts: up to 30 Score] |1\tEssay [Total Pts: 10] |2\tLab [Total Pts: 20] |3\t"
        "Feedback to Learner\r\nOkafor\tMira\tm_okafor\t1\t\tYes\t7\t7\tNeeds Grading\tGood\r\n"
        "Lee\tSam\tslee\t2\t\tYes\t5\t\t5\t\r\nLee\tKim\tklee\t3\t\tYes\t\t\tNeeds Grading\t\r\n"
    )
    files = {"Lab_m_okafor_attempt_2026-03-06-21-05-33_lab.py": work(22)}
    graded = run(
        tmp_path, files, book.encode("utf-16"), "--column", "Lab", "--zero-missing", name="gc.xls"
    )
    assert blackboard_grades(graded.files["gradebook.xls"]) == {("m_okafor", "3"): 22}
    assert "says that they handed something in: Kim Lee (klee)" in graded.told


def test_brightspace_changes_only_what_was_graded(tmp_path):
    book = (
        "OrgDefinedId,Username,Last Name,First Name,Email,Sections,Essay Points Grade,"
        "Lab Points Grade <Numeric MaxPoints:20 Weight:5>,Final Grade Numerator,"
        "End-of-Line Indicator\n#01,#mo,Okafor,Mira,mo@example.edu,A,7,,7,#\n"
        "#02,#sl,Lee,Sam,sl@example.edu,B,8,5,13,#\n"
    )
    folder = "30412-7755 - Mira Okafor - Mar 6, 2026 905 PM"
    graded = run(tmp_path, {f"{folder}/{FILE}": work(22)}, book, "--column", "Lab")
    assert brightspace_grades(graded.files["gradebook.csv"]) == {("01", "Lab"): 22}
    assert graded.feedback() == {f"{folder}/feedback.html": 22}
    assert graded.students["30412"]["section"] == "A" and "Can Exceed" in graded.told


def test_a_plain_class_gets_a_zip_of_reports_named_by_student(tmp_path):
    files = {"okafor.py": work(1), f"Núñez, José/{FILE}": work(2), "x.py": work(3)}
    graded = run(tmp_path, files, made_up=[result("x", status="error", score=None)])
    assert graded.feedback() == {"okafor.html": 1, "Núñez, José.html": 2}
