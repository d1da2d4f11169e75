"""Reading the download of each LMS, and saved mail."""

from datetime import datetime

import pytest
from course_kit import (
    LIBRARY,
    blackboard_attempt,
    mailed,
    signed,
    students_of,
    zipped_or_not,
)
from kit import FILE, GOOD, zipped

from grader.course.entries import Unpacker


def file_names(attempt):
    return [file.name for file in attempt.files]


@zipped_or_not
@pytest.mark.parametrize("wrapper", ["", "week 6/"])
def test_canvas(tmp_path, packed, wrapper):
    names = [
        "okaformira_4021_88310_lab1-2.py",
        "okaformira_4021_88311_tools-1.py",
        "okaformira_4022_88312_lab1.py",
        "núñezjosé_LATE_4023_88313_lab_1_2.py",
        "team_7_4024_88314_lab1.py",
        "LATE_anon_x7Qp2_88315_lab1.py",
        "leesam_4025_text.html",
        "handed-over-in-class.py",
    ]
    students = students_of(tmp_path, {wrapper + name: GOOD for name in names}, packed)
    assert set(students) == {
        "4021",
        "4022",
        "4023",
        "4024",
        "4025",
        "anon_x7Qp2",
        "handed-over-in-class",
    }
    assert file_names(students["4021"].attempts[0]) == ["lab1.py", "tools.py"]
    assert {id for id, student in students.items() if student.attempts[0].marked_late} == {
        "4023",
        "anon_x7Qp2",
    }
    assert {student.attempts[0].time for student in students.values()} == {None}
    assert students["4024"].feedback == "team7_4024_88314_feedback.txt"
    assert students["anon_x7Qp2"].feedback == "anon_x7Qp2_88315_feedback.txt"
    assert students["4025"].feedback == ""


@zipped_or_not
def test_moodle_in_all_its_layouts(tmp_path, packed):
    names = [
        f"Mira Okafor_731_assignsubmission_file_/{FILE}",
        f"Mira Okafor_732_assignsubmission_file/{FILE}",
        "José Núñez_733_assignsubmission_file_lab_1.py",
        "José Núñez_733_assignsubmission_onlinetext/text.html",
        f"Participant_734_assignsubmission_file/{FILE}",
        f"Default group_assignsubmission_file/{FILE}",
    ]
    students = students_of(tmp_path, dict.fromkeys(names, GOOD), packed)
    assert {id: student.name for id, student in students.items()} == {
        "731": "Mira Okafor",
        "732": "Mira Okafor",
        "733": "José Núñez",
        "734": "",
        "Default group": "Default group",
    }
    assert file_names(students["733"].attempts[0]) == ["lab_1.py", "text.html"]
    assert students["731"].feedback == "Mira Okafor_731_assignsubmission_file_/feedback.html"


@zipped_or_not
def test_blackboard_goes_by_its_receipts(tmp_path, packed):
    files = blackboard_attempt("Mira Okafor", "m_okafor", 6, GOOD) | blackboard_attempt(
        "Mira Okafor", "m_okafor", 5, ""
    )
    files |= blackboard_attempt("José Núñez", "jn", 6, GOOD, saved_as="xid-5512_1.py")
    files["Lab_1_s_lee_attempt_2026-03-04-10-30-00_lab.py"] = GOOD
    students = students_of(tmp_path, files, packed)
    assert {id: each.name for id, each in students.items()} == {
        "m_okafor": "Mira Okafor",
        "jn": "José Núñez",
        "s_lee": "",
    }
    times = [attempt.time.isoformat() for attempt in students["m_okafor"].attempts]
    assert times == ["2026-03-05T21:05:33-05:00", "2026-03-06T21:05:33-05:00"]
    assert file_names(students["jn"].attempts[0]) == [FILE]
    assert students["s_lee"].attempts[0].time == datetime(2026, 3, 4, 10, 30)


@zipped_or_not
def test_brightspace_orders_attempts_by_time(tmp_path, packed):
    names = [
        f"30412-7755 - Mira Okafor - Mar 6, 2026 905 PM/{FILE}",
        f"30412-7755 - Mira Okafor - Mar 6, 2026 115 PM/{FILE}",
        f"30412-7755 - Mira Okafor - Mar 10, 2026 1205 AM/{FILE}",
        "index.html",
        "30413-7755 - jn4 José Núñez-Lee - Mar 6, 2026 1010 AM - lab - final.py",
        f"30414-7755 - Sam Lee - 6 maaliskuuta 2026 1010/{FILE}",
        f"30414-7755 - Sam Lee - 10 maaliskuuta 2026 1010/{FILE}",
    ]
    students = students_of(tmp_path, dict.fromkeys(names, GOOD), packed)
    assert set(students) == {"30412", "30413", "30414"}
    assert [f"{attempt.time:%d %H:%M}" for attempt in students["30412"].attempts] == [
        "06 13:15",
        "06 21:05",
        "10 00:05",
    ]
    assert (students["30413"].name, students["30413"].logins) == ("José Núñez-Lee", ("jn4",))
    assert file_names(students["30413"].attempts[0]) == ["lab - final.py"]
    assert [flag.id for flag in students["30414"].flags] == ["attempt-order"]


@pytest.mark.parametrize(
    "name",
    [
        "1-2 - Ana Ruiz-Lee- Mar {}, 2026 905 AM - lab-1.py",
        "1-2 - Ana Ruiz-Lee- Mar {}, 2026 905 AM- lab-1.py",
        "1-2 - Ana Ruiz-Lee -Mar {}, 2026 9:05 AM/lab-1.py",
        "1-2- Ana Ruiz-Lee-{} March 2026 0905/lab-1.py",
        "1-2 - aruiz- Ana Ruiz-Lee- {} mars 2026 09h05/lab-1.py",
        "1-2 - Ana Ruiz-Lee - 2026-03-0{} 0905 - lab-1.py",
    ],
)
def test_brightspace_with_any_spacing(tmp_path, name):
    (student,) = students_of(tmp_path, {name.format(day): GOOD for day in (6, 5)}).values()
    assert (student.id, student.name) == ("1", "Ana Ruiz-Lee")
    assert [each.time for each in student.attempts] == [datetime(2026, 3, d, 9, 5) for d in (5, 6)]
    assert file_names(student.attempts[1]) == ["lab-1.py"]


def test_gradescope_export(tmp_path):
    metadata = (
        "---\nsubmission_1:\n  :submitters:\n"
        "  - :name: Mira O'Kafor\n    :sid: '0429'\n    :email: mo@example.edu\n"
        "  - :name: Sam Lee\n    :sid: \n    :email: sl@example.edu\n"
        "  :created_at: 2026-03-06 21:05:33.120000000 Z\n"
        "  :history:\n  - :submitters:\n    - :name: Someone Else\n"
        "    :created_at: 2026-03-01 10:00:00.000000000 Z\n"
    )
    students = students_of(
        tmp_path, {"export/submission_metadata.yml": metadata, f"export/submission_1/{FILE}": GOOD}
    )
    assert {id: each.name for id, each in students.items()} == {
        "0429": "Mira O'Kafor",
        "sl@example.edu": "Sam Lee",
    }
    assert students["0429"].attempts[0].time.isoformat() == "2026-03-06T21:05:33+00:00"


@zipped_or_not
def test_mail(tmp_path, packed):
    files = {
        "a.eml": mailed(
            "José Núñez <JN@example.edu>", Received="by mx; Sat, 07 Mar 2026 09:00:00 +0000"
        ),
        "b.eml": mailed("jn@example.edu"),
        "c.eml": mailed("assistant@example.edu", signed("Sam Lee")),
        "d.eml": mailed("assistant@example.edu", signed("Kim Lee")),
        "e.eml": mailed("", signed("Ada Roy")),
        "f.eml": mailed("forgot@example.edu", None),
    }
    students = students_of(tmp_path, files, packed)
    assert set(students) == {
        "jn@example.edu",
        "Sam Lee",
        "Kim Lee",
        "Ada Roy",
        "forgot@example.edu",
    }
    assert [flag.id for flag in students["Sam Lee"].flags] == ["shared-address"]
    assert students["jn@example.edu"].name == "José Núñez"
    times = [attempt.time.isoformat() for attempt in students["jn@example.edu"].attempts]
    assert times == ["2026-03-06T21:05:33-05:00", "2026-03-07T09:00:00+00:00"]
    unpacker = Unpacker(LIBRARY, tmp_path)
    assert unpacker.read(students["Ada Roy"].attempts[0].files).sources
    assert (
        "no attachment" in unpacker.read(students["forgot@example.edu"].attempts[0].files).problem
    )


def test_a_download_is_found_inside_a_folder(tmp_path):
    files = {
        "download.zip": zipped({"a_401_501_x.py": GOOD, "b_402_502_x.py": GOOD}),
        "export.csv": "",
    }
    assert set(students_of(tmp_path, files, packed=False)) == {"401", "402"}


def test_a_download_for_each_section(tmp_path):
    files = {
        f"{n}.zip": zipped({f"a_40{n}_501_x.py": GOOD, f"b_41{n}_502_x.py": GOOD}) for n in (1, 2)
    }
    assert set(students_of(tmp_path, files, packed=False)) == {"401", "402", "411", "412"}


def test_the_later_of_two_canvas_uploads_with_one_name_is_graded(tmp_path):
    files = {
        f"a_401_99_{FILE}": signed("Old", GOOD * 2),
        "a_401_100_minesweeper_library-1.py": signed("New"),
    }
    submission = Unpacker(LIBRARY, tmp_path).read(
        students_of(tmp_path, files)["401"].attempts[0].files
    )
    assert submission.name == "New" and f"earlier upload 99/{FILE}" in submission.flags[0].message


def test_a_surname_that_starts_in_lower_case_is_no_user_name(tmp_path):
    (student,) = students_of(
        tmp_path, {f"1-2 - de Vries Jan - Mar 6, 2026 905 PM/{FILE}": GOOD}
    ).values()
    assert (student.name, student.logins) == ("de Vries Jan", ())
