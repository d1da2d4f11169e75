"""Reading the staff's tables, and deciding whose each row is."""

from datetime import datetime

import pytest
import xlsxwriter
from course_kit import DUE, as_csv, run, spec_with, work
from kit import Refused, write
from staff_kit import MARKS


@pytest.fixture
def adjusted(tmp_path):
    """Grades a class of these names, in which everyone earns 20. Marks are out of 3."""
    spec = spec_with(tmp_path / "spec", MARKS.replace("4", "3"))

    def grade(*tables, names=None, options=(), out=None):
        names = names or {"0429": "", "429": ""}
        rows = [[f"#{id}", name, ""] for id, name in names.items()]
        book = as_csv([["Username", "First Name", "Lab Points Grade"], *rows])
        files = {f"{id}.py": work(20) for id in names}
        options = ("--assignment", spec, "--due", DUE, *options)
        return run(tmp_path, files, book, *options, tables=tables, out=out)

    return grade


def given(graded):
    """The mark, score and comment of each student who has any from staff."""
    found = {
        id: (result["marks"][0]["points"], result["score"], result["comment"])
        for id, result in graded.students.items()
    }
    return {id: each for id, each in found.items() if each != (None, UNTOUCHED, "")}


UNTOUCHED = 22  # the stand-in passes every check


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
def test_adjustments_as_people_save_them(adjusted, content):
    assert given(adjusted(content)) == {"0429": (None, 17.5, "Très bien, merci")}


def test_a_workbook_has_numbers_for_ids_and_times_without_a_zone(tmp_path, adjusted):
    options = {"default_date_format": "dd.mm.yy hh:mm"}
    with xlsxwriter.Workbook(tmp_path / "marks.xlsx", options) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["student", "style", "due"])
        sheet.write_row("A2", [429, 2.5, datetime(2026, 3, 9, 23, 59)])
    graded = adjusted(names={"0429": ""}, options=["--adjustments", tmp_path / "marks.xlsx"])
    assert given(graded) == {"0429": (2.5, 24.5, "")} and "zero" in graded.told
    assert graded.each("due") == {"0429": "2026-03-09T23:59:00-04:00"}


def test_files_add_up(adjusted):
    graded = adjusted(
        "student,name,section,style,comment\n429,,A,0,Terse.\n0429,,A,,\nleft the class,,B,,\n",
        "student,style,extra,comment\n429,0.0,\N{MINUS SIGN}1.5,Late to the lab.\n429,,,Terse.\n",
        names={"429": "", "0430": ""},
    )
    assert given(graded) == {"429": (0, 20.5, "Terse.\nLate to the lab.")}
    assert ".csv, line" not in graded.told


def test_a_conflict_names_both_places(adjusted):
    places = r"ta2.csv, line 3 .*`style`, 2, .*ta1.csv, line 2 gives 3"
    with pytest.raises(Refused, match=places):
        adjusted("student,style\n429,3\n", "student,style\n0429,1\n429,2\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("student,due\n429,2026-03-06 23:59\n", "line 2, `due`.*no time zone"),
        ("student,score\n429,nan\n", "not a number"),
        ("student,score\n429,-\n", "not a number"),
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
def test_doubtful_adjustments_get_their_cause(adjusted, content, cause):
    with pytest.raises(Refused, match=cause):
        adjusted(content)


@pytest.mark.parametrize(
    ("typed", "ids", "remark"),
    [
        ("0429", ["0429"], ""),
        ("429", ["0429"], "leading zeros"),
        ("4021.0", ["4021"], "is taken for 4021"),
        ('"4,021"', ["4021"], "is taken for 4021"),
        ('"okafor, MIRA"', ["4021"], ""),
        ("5", [], "could be 005 or 05"),
        ("6", ["6"], "not for 06"),
        ("4021.5", [], "matches nobody"),
        ("", [], "matches nobody"),
        ("'=a", ["=a"], ""),  # as the marking sheet guards it against running as a formula
    ],
)
def test_whom_a_typed_id_means(adjusted, typed, ids, remark):
    names = dict.fromkeys(["0429", "05", "005", "6", "06", "=a", "a"], "") | {"4021": "Mira Okafor"}
    graded = adjusted(f"student,score\n{typed},1\n", names=names)
    assert list(given(graded)) == ids
    assert remark in graded.told and bool(remark) == ("line 2" in graded.told)


def test_nothing_typed_is_passed_over_in_silence(adjusted):
    content = "student,score,dew,\n17,1\nLEE,2\nLee,3\nROY,4,,see me\n,5\n"
    graded = adjusted(content, names={"lee": "", "Lee": "", "roy": ""})
    assert {id: score for id, (_, score, _) in given(graded).items()} == {"Lee": 3, "roy": 4}
    for remark in ("dew", "column 4", "'17' matches nobody", "Lee or lee", "line 6"):
        assert remark in graded.told


def test_a_folder_stands_for_the_tables_in_it(tmp_path, adjusted):
    files = {"a.csv": "student,style\na,1\n", "B.CSV": "student,style\nb,2\n"}
    for name, content in (files | {"~$a.xlsx": "?", ".DS_Store": "?", "c.numbers": "?"}).items():
        write(tmp_path / "back" / name, content)
    options = ["--adjustments", tmp_path / "back", "--adjustments", tmp_path / "back/a.csv"]
    graded = adjusted(names={"a": "", "b": ""}, options=options)
    assert given(graded) == {"a": (1, 23, ""), "b": (2, 24, "")}
    assert "back: c.numbers\n" in graded.told


def test_an_id_that_a_spreadsheet_turned_into_a_classmates_is_not_applied(adjusted):
    names = {"0429": "Student One", "429": "Student Two"}
    graded = adjusted("student,name,style\n429,Student One,3\n", names=names)
    assert given(graded) == {} and "the row's name is Student One" in graded.told


@pytest.mark.parametrize("first_class", [["402", "403"], ["402"]])
def test_a_row_never_passes_to_a_namesake_in_a_later_run(adjusted, first_class):
    first = adjusted("student,score\nSam Lee,9\n", names=dict.fromkeys(first_class, "Sam Lee"))
    for _ in range(2):
        graded = adjusted(names={"403": "Sam Lee"}, out=first.out)
        assert given(graded) == {} and "403 or 402" in graded.told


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
def test_each_award_of_extra_counts_once(adjusted, tables, extra):
    graded = adjusted(*(f"student,extra,comment\n{rows}\n" for rows in tables))
    assert graded.each("score")["429"] == UNTOUCHED + extra


@pytest.mark.parametrize("rows", [("429,1,", "429,1,"), ("429,1,On stats", "429,2,On stats")])
def test_an_extra_that_may_be_a_copy_a_correction_or_a_second_award_is_questioned(adjusted, rows):
    with pytest.raises(Refused, match=r"ta2.csv, line 2.*ta1.csv, line 2.*`comment`"):
        adjusted(*(f"student,extra,comment\n{row}\n" for row in rows))
