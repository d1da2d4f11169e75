"""Reading the staff's tables, and deciding whose each row is."""

from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
import xlsxwriter
from kit import write

from grader.course.adjustments import Adjustment
from grader.course.history import History
from grader.course.kept_adjustments import StaffTables
from grader.course.output import Output
from grader.course.students import Student
from grader.course.times import read_typed_time
from grader.errors import UsageError
from grader.spec.assignment import StaffMark

MARKS = [StaffMark("style", "Names and comments", 3)]
DUE = read_typed_time("2026-03-06 23:59 Europe/Berlin")


def tables_of(paths, students, fitted=None):
    plan = SimpleNamespace(
        adjustments=paths, assignment=SimpleNamespace(marks=MARKS), due=DUE, is_sample=False
    )
    history = History(fitted={} if fitted is None else fitted)
    return StaffTables(plan, students, Output(Path(paths[0], "out"), "lab"), history)


def read(paths, names, fitted=None):
    """Returns each student's adjustment, and the notices as one text."""
    tables = tables_of(paths, [Student(id, (), name=name) for id, name in names.items()], fitted)
    return tables.adjustments, str(tables.notices)


def adjusted(tmp_path, *contents, names=None, fitted=None):
    paths = [write(tmp_path / f"ta{n}.csv", content) for n, content in enumerate(contents, 1)]
    return read(paths, names or {"0429": "", "429": ""}, fitted)


@pytest.mark.parametrize(
    "content",
    [
        'student,score,comment\n0429,17.5,"Très bien, merci"\n',
        "\ufeffStudent;SCORE;Comment\r\n0429;17,5;Très bien, merci\r\n;;\r\n",
        "Week 6\n\ncomment\tstudent\tscore\nTrès bien, merci\t 0429 \t17.50".encode("utf-16"),
        'student, score, comment\r0429, 17.5, "Très bien, merci"\r'.encode("cp1252"),
        "student;score;comment\n0429;17,5;\n\ufeffstudent;score;comment\n0429;;Très bien, merci\n",
        "student;score;comment\n0429;1.75E+01;Très bien, merci\n",
        'student,score,comment\n0429,"17,5"\n0429,,"Très bien, merci"\n',
    ],
)
def test_adjustments_as_people_save_them(tmp_path, content):
    adjustments, _ = adjusted(tmp_path, content)
    assert adjustments == {"0429": Adjustment(score=17.5, comment="Très bien, merci")}


def test_a_workbook_has_numbers_for_ids_and_times_without_a_zone(tmp_path):
    options = {"default_date_format": "dd.mm.yy hh:mm"}
    with xlsxwriter.Workbook(tmp_path / "marks.xlsx", options) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["student", "style", "due"])
        sheet.write_row("A2", [429, 2.5, DUE.replace(tzinfo=None) + timedelta(days=2)])
    adjustments, told = read([tmp_path / "marks.xlsx"], {"0429": ""})
    assert adjustments == {"0429": Adjustment(due=DUE + timedelta(days=2), marks={"style": 2.5})}
    assert "zero" in told


def test_files_add_up(tmp_path):
    adjustments, told = adjusted(
        tmp_path,
        "student,name,section,style,comment\n429,,A,0,Terse.\n0429,,A,,\nleft the class,,B,,\n",
        "student,style,extra,comment\n429,0.0,\N{MINUS SIGN}1.5,Late to the lab.\n429,,,Terse.\n",
        names={"429": "", "0430": ""},
    )
    expected = Adjustment(extra=-1.5, comment="Terse.\nLate to the lab.", marks={"style": 0})
    assert (adjustments, told) == ({"429": expected}, "[]")


def test_a_conflict_names_both_places(tmp_path):
    with pytest.raises(
        UsageError, match=r"ta2.csv, line 3 .*`style`, 2, .*ta1.csv, line 2 gives 3"
    ):
        adjusted(tmp_path, "student,style\n429,3\n", "student,style\n0429,1\n429,2\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("student,due\n429,2026-03-06 23:59\n", "line 2, `due`.*no time zone"),
        ("student,score\n429,nan\n", "not a number"),
        ("student,score\n429,+3\n", "`extra`"),
        ("student,score\n429,\N{FULLWIDTH PLUS SIGN}3\n", "`extra`"),
        ("student,score\n429,-2\n", "`extra`"),
        ("student,extra\n429,-+2\n", "not a number"),
        ("student,style\n0429,3\n429,3.5\n", "ta1.csv, line 3, `style`.*between 0 and 3"),
        ("student,style\n429,-1\n", "between 0 and 3"),
        ("student,style\n429,2/3\n", "not a number"),
        ("student,score\n429,17,5\n", "more cells"),
        ("student,style,comment\n429,2,5\n", "line 2, `style`.*Write 2.5"),
        ("student,extra,score\n429,-1,5,\n", "Write -1.5"),
        ("student,status,score,max_score,style\n429,graded,17,23,2\n", "copy of grades.csv"),
        ("student,score\n429,1\n429,2\n", "second `score`"),
        ("student,score,Score\n429,1,2\n", "two columns"),
        ("who,score\n429,1\n", "`student`"),
    ],
)
def test_doubtful_adjustments_get_their_cause(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        adjusted(tmp_path, content)


def test_nothing_typed_is_passed_over_in_silence(tmp_path):
    content = "student,score,dew,\n17,1\nLEE,2\nLee,3\nROY,4,,see me\n,5\n"
    adjustments, told = adjusted(tmp_path, content, names={"lee": "", "Lee": "", "roy": ""})
    assert {id: each.score for id, each in adjustments.items()} == {"Lee": 3, "roy": 4}
    for remark in ("dew", "column 4", "'17' matches nobody", "Lee or lee", "line 6"):
        assert remark in told


def test_a_folder_stands_for_the_tables_in_it(tmp_path):
    files = {"a.csv": "student,style\na,1\n", "B.CSV": "student,style\nb,2\n"}
    for name, content in (files | {"~$a.xlsx": "?", ".DS_Store": "?", "c.numbers": "?"}).items():
        write(tmp_path / name, content)
    adjustments, told = read([tmp_path, tmp_path / "a.csv"], {"a": "", "b": ""})
    assert [adjustments[id].marks["style"] for id in "ab"] == [1, 2]
    assert "('c.numbers',)" in told


def test_an_id_that_a_spreadsheet_turned_into_a_classmates_is_not_applied(tmp_path):
    names = {"0429": "Student One", "429": "Student Two"}
    adjustments, told = adjusted(tmp_path, "student,name,style\n429,Student One,3\n", names=names)
    assert adjustments == {}
    assert "the row's name is Student One" in told


def test_an_id_that_the_sheet_guards_against_running_as_a_formula_is_found(tmp_path):
    adjustments, _ = adjusted(tmp_path, "student,style\n'=a,3\n", names={"=a": "", "a": ""})
    assert list(adjustments) == ["=a"]


@pytest.mark.parametrize("first_class", [["402", "403"], ["402"]])
def test_a_row_never_passes_to_a_namesake_in_a_later_run(tmp_path, first_class):
    content = "student,score\nSam Lee,9\n"
    fitted = {}
    adjusted(tmp_path, content, names=dict.fromkeys(first_class, "Sam Lee"), fitted=fitted)
    for _ in range(2):
        adjustments, told = adjusted(tmp_path, content, names={"403": "Sam Lee"}, fitted=fitted)
        assert adjustments == {}
        assert "403 or 402" in told


def test_a_groups_mark_never_goes_to_the_participant_with_its_number(tmp_path):
    students = [
        Student("55", (), name="Student One", group="Lab 2 Team 1", group_id="56"),
        Student("60", (), name="Student Two", group="Lab 1 Team 2", group_id="55"),
    ]
    sheet = write(tmp_path / "marks.csv", "student,name,style\n55,Lab 1 Team 2,3\n")
    tables = tables_of([sheet], students)
    assert tables.rows == {} and "not applied" in str(tables.notices)


@pytest.mark.parametrize(
    ("tables", "extra"),
    [
        (["429,1,On stats", "429,1,On style"], 2),
        (["429,1,On stats\n429,1,On style"], 2),
        (["429,1,\n429,1,"], 2),
        (["429,0.1,", "429,0.2,", "429,-1,Late to the lab"], -0.7),
        (["429,1,On stats", "429,1,On stats\n429,2,On style"], 3),  # a copy of the sheet has grown
    ],
)
def test_each_award_of_extra_counts_once(tmp_path, tables, extra):
    adjustments, _ = adjusted(tmp_path, *(f"student,extra,comment\n{rows}\n" for rows in tables))
    assert adjustments["429"].extra == extra


@pytest.mark.parametrize("rows", [("429,1,", "429,1,"), ("429,1,On stats", "429,2,On stats")])
def test_an_extra_that_may_be_a_copy_a_correction_or_a_second_award_is_questioned(tmp_path, rows):
    with pytest.raises(UsageError, match=r"ta2.csv, line 2.*ta1.csv, line 2.*`comment`"):
        adjusted(tmp_path, *(f"student,extra,comment\n{row}\n" for row in rows))
