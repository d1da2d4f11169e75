"""Who is flagged for the same code or another's name, and who must not be."""

import ast
import html
import json
import random
import re

import pytest
from class_kit import graded_as
from course_kit import absentee, in_moodle, result, run
from kit import FILE, GOOD, ROOT
from records import Listing, Mistake

from grader.course.copies import fingerprint
from grader.spec.assignment_file import read_assignment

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
STARTER = (ROOT / "starter/library" / FILE).read_text(encoding="utf-8")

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
}


def fingerprint_of(text):
    return fingerprint([Listing(FILE, text)], read_assignment("library"))


def own_work(number):
    return re.sub(r"\b(9|10)\b", str(100 + number), WORK)


def classmates(count):
    return [result(f"other{number}", own_work(number)) for number in range(count)]


@pytest.fixture
def flagged(tmp_path):
    """Gives each student's such flags with what the class page says, and the pages' texts."""

    def grade(results, names=None, graded=None):
        graded = graded or graded_as(tmp_path, results, names=names)
        flags = {}
        for id, row in graded.grades.items():
            if found := {"same-code", "other-name"}.intersection(row["flags"].split()):
                said = re.findall(
                    rf'students/{id}/[^\n]*\s*<span><span class="said">(.*)', graded.page
                )
                flags[id] = (found, html.unescape(re.sub("</?code>", "`", " ".join(said))))
        return flags, [page.read_text("utf-8") for page in sorted(graded.out.glob("copies/*"))]

    return grade


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguise_makes_no_difference(disguise):
    assert DISGUISES[disguise] != WORK
    assert fingerprint_of(DISGUISES[disguise]).code == fingerprint_of(WORK).code


@pytest.mark.parametrize("change", CHANGES)
def test_any_other_change_does(change):
    assert fingerprint_of(CHANGES[change]).code != fingerprint_of(WORK).code


@pytest.mark.parametrize("others", [0, 30])
@pytest.mark.parametrize("code", [WORK, WORK.replace("(cells):", "(cells)")])
def test_a_pair_is_flagged_even_if_it_does_not_compile(flagged, code, others):
    pair = [result("a", code), result("b", code.replace("total", "t"))]
    flags, pages = flagged(pair + classmates(others))
    assert flags.keys() == {"a", "b"} and len(pages) == 1
    assert flags["a"][1].startswith("The same code as b,")


@pytest.mark.parametrize("code", [STARTER, NEAR, STARTER + NEAR, ""], ids=range(4))
def test_starter_code_and_short_code_are_no_evidence(flagged, code):
    assert flagged([result("a", code), result("b", code), *classmates(3)]) == ({}, [])


def test_code_that_much_of_the_class_shares_is_no_evidence(flagged):
    results = [result(f"s{number}", WORK) for number in range(8)]
    assert flagged(results + classmates(16)) == ({}, [])


def test_functions_that_everyone_has_do_not_make_a_short_answer_long(flagged):
    results = [result(f"s{number}", f"{WORK}answer = {number // 2}\n") for number in range(12)]
    assert flagged(results) == ({}, [])


def test_a_group_is_one_author(tmp_path, flagged):
    def in_groups(*groups):
        book = "Identifier,Full name,Group,Grade\n"
        book += "".join(f"Participant {n},Sam {n},{each},\n" for n, each in enumerate(groups))
        made_up = [result(str(number), WORK) for number in range(len(groups))]
        files = in_moodle({f"{group}_{ord(group)}": 1 for group in groups})
        return flagged(None, graded=run(tmp_path, files, book, made_up=made_up))

    assert in_groups(*"AAAAAA") == ({}, [])
    flags, _ = in_groups(*"AAAAAAB")
    assert len(flags) == 7 and "as Sam 6 (6)," in flags["0"][1]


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
def test_name_lines(flagged, lines, roster, expected):
    results = [result("a", f"# Name: {lines[0]}\nx = 1"), result("b", f"# Name: {lines[1]}\nx = 2")]
    flags, _ = flagged(results, names={"a": roster[0], "b": roster[1]})
    assert flags.keys() == expected
    assert all(ids == {"other-name"} for ids, _ in flags.values())


def test_swapped_names_are_each_told_truly(flagged):
    results = [result("a", "# Name: Bo Li\nx = 1"), result("b", "# Name: Cy Fox\nx"), result("c")]
    flags, pages = flagged(results, names={"a": "Al", "b": "Bo Li", "c": "Cy Fox"})
    assert "This student's name is on the `# Name:` line of Al (a)." in flags["b"][1]
    assert "line says Cy Fox, who is another student: Cy Fox (c)." in flags["b"][1]
    assert len(pages) == 2


def test_an_absentees_name_counts_only_in_the_file_of_someone_known(flagged):
    results = [absentee("a"), result("b", "# Name: Ana Díaz\nx = 1")]
    flags, pages = flagged(results, names={"a": "Ana Díaz", "b": "Bo Li"})
    assert (flags.keys(), pages) == ({"b"}, []) and "who is another student" in flags["b"][1]
    assert flagged(results, names={"a": "Ana Díaz"}) == ({}, [])


def test_a_name_that_the_class_left_in_place_is_nobodys(flagged):
    results = [result(f"s{number}", f"# Name: First Last\nx = {number}") for number in range(9)]
    assert flagged(results) == ({}, [])


def test_the_pair_page_shows_what_is_rare(flagged):
    odd = "# Name: Ana\n# my <b>seccond</b> try\n" + WORK.replace("total", "blokk")
    odd += "import sys\nfrom random import randint\nroll = map(randint, sys.argv)\n"
    mistake = Mistake("wrap", "fill", "It wraps round", "")
    results = [
        result("a", odd, mistakes=(mistake,)),
        result("b", odd.replace("digit", "renamed"), mistakes=(mistake,)),
        *classmates(5),
    ]
    flags, (page,) = flagged(results)
    assert flags["a"][0] == {"same-code", "other-name"}
    shared = page.partition('<table class="shared">')[2].partition("</table>")[0]
    assert "seccond" in shared and "blokk" in shared and "It wraps round" in shared
    assert not re.search("grid|Counts mines|randint|argv|sys", shared)
    assert "renamed" in page and "<b>" not in page and "plagiar" not in page.lower()


def test_a_large_group_gets_one_small_page(flagged):
    flags, (page,) = flagged([result(f"s{number}", WORK) for number in range(7)] + classmates(45))
    assert len(flags) == 7 and "and 3 more" in flags["s0"][1] and page.count("<section>") == 4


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
