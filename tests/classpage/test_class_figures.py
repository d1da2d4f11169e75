"""What the class page, grades.csv and the terminal say about a class."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from class_kit import graded_as
from course_kit import PASSED, absentee, result, run, spec_with, work
from kit import FILE, ROOT
from records import Evidence, Flag, Grid, Mistake

SPEC = ROOT / "specs" / "library"


def unnamed(answers, function="show_stats"):
    return Mistake("unrecognized", function, "Wrong", "It differs.", answers=answers)


def board(rows, columns):
    return Evidence((Grid("Yours", (("7",) * columns,) * rows),))


def cards(graded, section):
    """The text of each card in a section of the page, and the students whom it lists."""
    text = graded.page.partition(f'<section id="{section}">')[2].partition("</section>")[0]
    lists = re.findall(r'<article(.*?)<ul class="who">(.*?)</ul>', text, re.DOTALL)
    return [(card, re.findall(r">([\w-]+)</a>", who)) for card, who in lists]


@pytest.mark.parametrize("scores", [[0, 17.5, 22], [0, 99.9, 100, 1000], [0]])
def test_the_histogram_counts_everyone_in_few_bars(tmp_path, scores):
    page = graded_as(tmp_path, [result(f"s{n}", score=each) for n, each in enumerate(scores)]).page
    counts = re.findall(r'<span class="count">(\d*)', page)
    assert sum(int(count or 0) for count in counts) == len(scores) and len(counts) <= 25


def test_percentages_are_rounded_but_never_to_all_or_none(tmp_path):
    passing = [134, 201, 1, 0]  # of 202, for the first checks
    results = []
    for number in range(202):
        checks = list(PASSED)
        for place in (place for place, count in enumerate(passing) if number >= count):
            checks[place] = replace(checks[place], status="failed")
        results.append(result(f"s{number}", "", checks=tuple(checks)))
    rates = re.findall(r"<td>(\d+)%", graded_as(tmp_path, results).page)
    assert set(rates) == {"66", "99", "1", "0", "100"}


def test_absentees_are_counted_and_distort_nothing(tmp_path):
    book = "Student,ID,Section,Lab (1)\n" + "".join(f",{id},,\n" for id in "abcdefg")
    graded = run(tmp_path, {"a.py": work(16), "b.py": work(20)}, book)
    assert "7 students, median 18 / 20" in graded.told and "Handed in nothing: c; d" in graded.told
    assert set(re.findall(r"<td>(\d+)%", graded.page)) == {"100"}
    assert graded.grades["c"]["flags"] == "no-submission"


@pytest.mark.parametrize(
    ("cell", "due", "status", "said"),
    [("EX", "2026", "excused", "Excused."), ("", "2999", "not-yet-due", "Not due until 2999")],
)
def test_work_that_is_not_owed_is_no_0_and_nothing_to_look_at(tmp_path, cell, due, status, said):
    book = f"Student,ID,Section,Lab (1)\n,a,,\n,away,,{cell}\n"
    graded = run(
        tmp_path, {"a.py": work(1)}, book, tables=[f"student,due\naway,{due}-01-01T00:00Z"]
    )
    assert (graded.grades["away"]["status"], graded.grades["away"]["score"]) == (status, "")
    assert "<dt>to look at<dd>0" in graded.page
    sheet = (graded.out / "paper.html").read_text("utf-8").split("<article>")[-1]
    assert sheet.count(said) == 1 and "No score" in sheet
    assert "/ 20" not in sheet and "nothing" not in sheet.lower()


def test_tampering_is_told_before_the_figures(tmp_path):
    graded = graded_as(tmp_path, [result("a", flags=(Flag("tampering", "It passes a decoy."),))])
    text = graded.page
    assert "Tampering: a" in graded.told
    assert text.index("tampers with the tests") < text.index('id="scores"') < text.index("decoy")


def test_an_installed_assignment_is_copied_before_it_gets_a_hint(tmp_path, monkeypatch):
    monkeypatch.setattr("grader.locations.PACKAGE", SPEC)
    text = graded_as(tmp_path, [result("a", mistakes=(unnamed("abcdef"),))]).page
    assert "minekit new my-library --like library" in text
    assert str(Path("my-library/mistakes/wrong-show-stats-abcdef.py")) in text
    assert str(SPEC) not in text


def test_a_blank_mark_is_not_a_0(tmp_path):
    spec = spec_with(tmp_path / "spec", '[marks]\nstyle = { label = "Style", points = 3 }\n')
    results = [
        result("marked", section="Tue"),
        result("waiting", "x = 1"),
        result("oral"),
        absentee("gone"),
    ]
    table = "student,style,score\nmarked,2.5,\noral,,18\n"
    graded = graded_as(tmp_path, results, "--assignment", spec, tables=[table])
    assert "Unmarked: waiting\n" in graded.told
    assert "median 22 / 20 from the checks alone" in graded.told
    assert "It leaves out 1 unmarked student" in graded.page
    rows = graded.grades
    assert (rows["marked"]["style"], rows["marked"]["section"]) == ("2.5", "Tue")
    assert (rows["waiting"]["style"], rows["waiting"]["flags"]) == ("", "unmarked")
    paper = (graded.out / "paper.html").read_text("utf-8")
    assert "____ / 3" in paper and "not final" in paper
    all_marked = graded_as(tmp_path, results[:1], "--assignment", spec, tables=[table])
    assert "median 24.5 / 23\n" in all_marked.told


def test_grades_csv_has_partial_credit(tmp_path):
    partly = replace(PASSED[0], status="failed", points=0.75)
    graded = graded_as(tmp_path, [result("a", checks=(partly, *PASSED[1:]))])
    assert graded.grades["a"][partly.id] == "0.75"


def test_someone_late_even_for_their_extension_is_still_late(tmp_path):
    table = "student,due,submitted\na,2026-03-10T10:00Z,2026-03-20T10:00Z\n"
    assert "Late: a" in graded_as(tmp_path, [result("a")], tables=[table]).told


@pytest.mark.parametrize("options", [[], ["--reveal"]])
def test_revealed_reports_are_announced(tmp_path, options):
    settings = spec_with(tmp_path / "spec", "") / "assignment.toml"
    settings.write_text(settings.read_text().replace("points =", "hidden = true, points =", 1))
    graded = graded_as(tmp_path, [result("a")], "--assignment", settings.parent, *options)
    assert ("inputs of hidden checks" in graded.told) == bool(options)
    assert ("inputs of hidden checks" in graded.page) == bool(options)


def test_the_files_to_upload_are_linked(tmp_path):
    text = run(tmp_path, {"a_401_901_a.py": work(1)}, "Student,ID,Section,Lab (1)\nA,401,,\n").page
    assert 'href="gradebook.csv"' in text and "Import it into Canvas" in text
    assert 'href="feedback-canvas.zip"' in text and "still zipped, to Canvas" in text
    assert "marking.csv" not in text


@pytest.mark.parametrize(
    ("cells", "sections"),
    [
        (["Lecture and Lab A", "Lecture and Lab B"], ["Lab A", "Lab B", "Lecture"]),
        (["A, B, and C", "A,B", ""], ["A", "B", "C"]),
        (["Arts and Sciences", "Law"], ["Arts and Sciences", "Law"]),
    ],
)
def test_a_cell_may_list_several_sections(tmp_path, cells, sections):
    page = graded_as(tmp_path, [result(f"s{n}", section=each) for n, each in enumerate(cells)]).page
    assert re.findall(r'<option value="([^"]+)', page) == sections


def test_unnamed_faults_are_grouped_by_their_answers(tmp_path):
    named = Mistake("own-idea", "show_mines", "My own title", "")
    results = [
        result("alone", mistakes=(unnamed("aaa"),)),
        result("both", mistakes=(named, unnamed("bbb"))),
        result("one-fault", code="chosen_code = 1\n", mistakes=(unnamed("bbb"),)),
        result("elsewhere", mistakes=(unnamed("bbb", "show_mines"),)),
        result("unknown", mistakes=(unnamed(""),)),
    ]
    graded = graded_as(tmp_path, results)
    groups = [who for _, who in cards(graded, "unnamed")]
    assert groups == [["both", "one-fault"], ["alone"], ["elsewhere"], ["unknown"]]
    ((card, who),) = cards(graded, "reteach")
    assert "My own title" in card and who == ["both"]
    assert "chosen_code" in graded.page and f'href="code/one-fault/{FILE}"' in graded.page
    assert str(SPEC / "mistakes" / "wrong-show-stats-bbb.py") in graded.page


@pytest.mark.parametrize(
    ("own", "of_the_check", "shown"),
    [((1, 1), (3, 3), 9), ((2, 3), (3, 3), 6), ((1, 2), (10, 10), 2), ((1, 1), (1, 1), 0)],
)
def test_the_board_is_worth_teaching_from(tmp_path, own, of_the_check, shown):
    check = replace(PASSED[0], status="failed", evidence=board(*of_the_check))
    mistake = Mistake("wrap", "show_mines", "Wraps", "", checks=(check.id,), evidence=board(*own))
    graded = graded_as(tmp_path, [result("a", checks=(check,), mistakes=(mistake,))])
    ((card, _),) = cards(graded, "reteach")
    assert card.count(">7") == shown and "Your" not in card


@pytest.mark.parametrize("expected", [None, "1"])
def test_printed_text_is_not_captioned_yours(tmp_path, expected):
    evidence = Evidence(expected_text=expected, actual_text="what it printed")
    mistake = Mistake("wrong", "show_mines", "Wrong", "", evidence=evidence)
    text = graded_as(tmp_path, [result("a", mistakes=(mistake,))]).page
    assert "<figcaption>" in text and "<figcaption>Your" not in text


def test_a_title_is_true_of_everyone_under_it(tmp_path):
    results = []
    for student, title in [("a", "It uses sort"), ("b", "It uses max"), ("c", "It uses max")]:
        results.append(result(student, mistakes=(Mistake("forbidden", "f", title, ""),)))
    (first, many), (second, few) = cards(graded_as(tmp_path, results), "reteach")
    assert "uses max" in first and "uses sort" in second and (many, few) == (["b", "c"], ["a"])
