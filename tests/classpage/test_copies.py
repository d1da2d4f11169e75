"""Who is flagged for the same code or another's name, and who must not be."""

import ast
import json
import random
import re

import pytest
from class_kit import LIBRARY, absentee, reader_of, result, summaries_of
from grader.course.copies.fingerprint import details_of, fingerprint
from grader.course.copies.flagging import flag_copies
from grader.course.copies.pair_page import render_pair_page
from kit import FILE, GOOD

from grader.course.students import Student
from grader.result import Listing, Mistake

WORK = '''import random


def near(grid, y, x):
    """Counts mines."""
    total = 0
    for line in grid[max(y - 1, 0) : y + 2]:
        total += line[max(x - 1, 0) : x + 2].count(9)
    return total


def fill(grid):
    for y in range(len(grid)):
        for x in range(len(grid[0])):
            if grid[y][x] != 9:
                grid[y][x] = near(grid, y, x)


def tally(cells):
    for digit in range(10):
        print(f"{digit} tiles = {cells.count(digit)}", end=", ")
'''
HEAD, NEAR, FILL, TALLY = WORK.split("\n\n\n")
STARTER = (LIBRARY.starter / FILE).read_text(encoding="utf-8")

DISGUISES = {
    "variables": WORK.replace("total", "sum").replace("digit", "n"),
    "a variable in one function only": WORK.replace(NEAR, NEAR.replace("grid", "b")),
    "functions": WORK.replace("near", "around"),
    "comments": "# Mine\n" + WORK.replace("= 0\n", "= 0  # it's (zero\n\n").replace("Counts", "?"),
    "tabs and line ends": WORK.replace("    ", "\t").replace("\n", "\r\n"),
    "quotes and spaces": ast.unparse(ast.parse(WORK)),
    "split lines": WORK.replace("near(grid, y, x)\n", "near(\ngrid, y,\n x,\n)\n"),
    "a backslash": WORK.replace("total += ", "total += \\\n"),
    "joined lines": WORK.replace("!= 9:\n" + " " * 16, "!= 9: "),
    "order": "\n".join([HEAD, TALLY, FILL, NEAR]),
}
CHANGES = {
    "a number": WORK.replace("y + 2", "y + 1"),
    "an operator": WORK.replace("!=", "=="),
    "a built-in": WORK.replace("max(y", "min(y"),
    "a string": WORK.replace("tiles =", "tiles="),
    "which variable": WORK.replace("grid[y][x] = ", "grid[x][y] = "),
    "indentation": WORK.replace("    return total", "        return total"),
}


def fingerprint_of(text):
    return fingerprint([Listing(FILE, text)], LIBRARY)


def own_work(number):
    return re.sub(r"\b(9|10)\b", str(100 + number), WORK)


def classmates(count):
    return [result(f"other{number}", own_work(number)) for number in range(count)]


def flagged(results, names=None, groups=None):
    """The flags of each student who has any, and the groups to show."""
    students = []
    for each in results:
        name, group = (names or {}).get(each.student, ""), (groups or {}).get(each.student, "")
        students.append(Student(each.student, (), name=name, group=group))
    fingerprints = {each.student: fingerprint(each.listings, LIBRARY) for each in results}
    summaries, pages = flag_copies(summaries_of(results), students, fingerprints)
    assert [summary.score for summary in summaries] == [each.score for each in results]
    flags = {}
    for summary in summaries:
        for flag in summary.flags:
            flags.setdefault(summary.student, {})[flag.id] = flag.message
    return flags, pages


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguise_makes_no_difference(disguise):
    assert DISGUISES[disguise] != WORK
    assert fingerprint_of(DISGUISES[disguise]).code == fingerprint_of(WORK).code


@pytest.mark.parametrize("change", CHANGES)
def test_any_other_change_does(change):
    assert fingerprint_of(CHANGES[change]).code != fingerprint_of(WORK).code


@pytest.mark.parametrize("others", [0, 30])
@pytest.mark.parametrize("code", [WORK, WORK.replace("(cells):", "(cells)")])
def test_a_pair_is_flagged_even_if_it_does_not_compile(code, others):
    pair = [result("a", code), result("b", code.replace("total", "t"))]
    flags, (group,) = flagged(pair + classmates(others))
    assert flags.keys() == {"a", "b"}
    assert flags["a"]["same-code"].startswith("The same code as b,")
    assert group.page == "copies/1.html"


@pytest.mark.parametrize("code", [STARTER, NEAR, STARTER + NEAR, ""])
def test_starter_code_and_short_code_are_no_evidence(code):
    assert flagged([result("a", code), result("b", code), *classmates(3)]) == ({}, [])


def test_code_that_much_of_the_class_shares_is_no_evidence():
    results = [result(f"s{number}", WORK) for number in range(8)]
    assert flagged(results + classmates(16)) == ({}, [])


def test_functions_that_everyone_has_do_not_make_a_short_answer_long():
    results = [result(f"s{number}", f"{WORK}answer = {number // 2}\n") for number in range(12)]
    assert flagged(results) == ({}, [])


def test_a_group_is_one_author():
    team = [result(f"member{number}", WORK) for number in range(6)]
    groups = dict.fromkeys([each.student for each in team], "Team 1")
    assert flagged(team, groups=groups) == ({}, [])
    flags, _ = flagged([*team, result("outsider", WORK)], groups=groups)
    assert len(flags) == 7
    assert "as outsider," in flags["member0"]["same-code"]


@pytest.mark.parametrize(
    ("lines", "roster", "expected"),
    [
        (["Ana Díaz", "diaz, ana"], ["Ana Díaz", "Bo Li"], {"a", "b"}),
        (["", "Ana Díaz"], ["Ana Díaz", "Bo Li"], {"a", "b"}),
        (["Ana Díaz", "Ana Díaz"], ["", ""], {"a", "b"}),
        (["Ana Díaz", "Ana Díaz"], ["Ana Díaz", "Ana Díaz"], set()),
        (["Ana", "Ana"], ["Ana Díaz", "Ana Li"], set()),
        (["Annie", "Bobby"], ["Ana Díaz", "Bo Li"], set()),
        (["", ""], ["", ""], set()),
    ],
)
def test_name_lines(lines, roster, expected):
    results = [result("a", f"# Name: {lines[0]}\nx = 1"), result("b", f"# Name: {lines[1]}\nx = 2")]
    flags, _ = flagged(results, names={"a": roster[0], "b": roster[1]})
    assert flags.keys() == expected
    assert all(ids.keys() == {"other-name"} for ids in flags.values())


def test_swapped_names_are_each_told_truly():
    results = [
        result("a", "# Name: Bo Li\nx = 1"),
        result("b", "# Name: Cy Fox\nx = 2"),
        result("c"),
    ]
    students = [
        Student(id, (), name=name)
        for id, name in zip("abc", ["Al", "Bo Li", "Cy Fox"], strict=True)
    ]
    fingerprints = {each.student: fingerprint(each.listings, LIBRARY) for each in results}
    (_, middle, _), _ = flag_copies(summaries_of(results), students, fingerprints)
    assert {flag.message: middle.page_about(flag) for flag in middle.flags} == {
        "This student's name is on the `# Name:` line of a.": "copies/1.html",
        "The `# Name:` line says Cy Fox, who is another student: c.": "copies/2.html",
    }


def test_an_absentees_name_counts_only_in_the_file_of_someone_known():
    results = [absentee("a"), result("b", "# Name: Ana Díaz\nx = 1")]
    flags, pages = flagged(results, names={"a": "Ana Díaz", "b": "Bo Li"})
    assert (flags.keys(), pages) == ({"b"}, [])
    assert "who is another student" in flags["b"]["other-name"]
    assert flagged(results, names={"a": "Ana Díaz"}) == ({}, [])


def test_a_name_that_the_class_left_in_place_is_nobodys():
    results = [result(f"s{number}", f"# Name: First Last\nx = {number}") for number in range(9)]
    assert flagged(results) == ({}, [])


def test_the_pair_page_shows_what_is_rare():
    odd = "# Name: Ana\n# my <b>seccond</b> try\n" + WORK.replace("total", "blokk")
    mistake = Mistake("wrap", "fill", "It wraps round", "")
    results = [
        result("a", odd, mistakes=(mistake,)),
        result("b", odd.replace("digit", "renamed"), mistakes=(mistake,)),
        *classmates(5),
    ]
    flags, (group,) = flagged(results)
    assert flags["a"].keys() == {"same-code", "other-name"}
    page = render_pair_page(LIBRARY, group, reader_of(results))
    shared = page.partition('<table class="shared">')[2].partition("</table>")[0]
    assert "seccond" in shared and "blokk" in shared and "It wraps round" in shared
    assert "grid" not in shared and "Counts mines" not in shared
    assert "renamed" in page and "<b>" not in page and "plagiar" not in page.lower()


def test_a_large_group_gets_one_small_page():
    results = [result(f"s{number}", WORK) for number in range(15)] + classmates(250)
    flags, (group,) = flagged(results)
    assert len(flags) == 15
    assert "and 11 more" in flags["s0"]["same-code"]
    assert render_pair_page(LIBRARY, group, reader_of(results)).count("<section>") == 4


def test_any_text_has_a_small_fingerprint():
    draw = random.Random(1)
    pieces = [*"\"'\\\n\t #(){}[]:;,f\0\ud800", '"""', "def ", "if ", "name"]
    texts = ["".join(draw.choices(pieces, k=200)) for _ in range(200)]
    texts += [piece * 300_000 for piece in ("(", '"', "f'{", "if a:", "'''\\", "rb")]
    texts.append("".join(f"def f{n}(): return {n} # {n}\n" for n in range(30_000)))
    for text in texts:
        assert len(json.dumps(fingerprint_of(text))) < 8_000


def test_very_long_files_that_differ_only_at_the_end_are_not_the_same():
    long = GOOD + "x = 1\n" * 20_000
    for start in (long, "x = " + "1 + " * 500):
        assert fingerprint_of(start + "1").code != fingerprint_of(start + "2").code


def test_pythons_own_names_are_not_shown_as_odd_ones():
    code = "import sys\nfrom random import randint\nblokk = map(str, sys.argv)\nroll = randint\n"
    assert [detail.text for detail in details_of([Listing("a.py", code)])] == ["blokk", "roll"]
