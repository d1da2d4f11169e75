"""Finding the students in folders that no LMS laid out."""

import pytest
from course_kit import UNSIGNED, run, signed, zipped_or_not
from kit import FILE, GOOD, zipped

HELPED = "import tools\n" + UNSIGNED
LAYOUTS = {
    "files, folders and zips": (
        {
            "a.b.py": GOOD,
            "c.py.txt": GOOD,
            f"d/{FILE}": GOOD,
            "e.zip": zipped({FILE: GOOD}),
            "f.docx": "x",
        },
        {"a.b", "c", "d", "e", "f"},
    ),
    "paperwork": (
        {"a.py": GOOD, "README.md": "", "marks.csv": "", "try_library.py": "", ".DS_Store": ""},
        {"a"},
    ),
    "wrapper": ({"fall/a.py": GOOD, "fall/b.py": "x = ("}, {"a", "b"}),
    "two wrappers": ({f"x/y/a/{FILE}": GOOD, "x/y/b/essay.docx": ""}, {"a", "b"}),
    "wrapper beside a document": (
        {f"x/a/{FILE}": GOOD, f"x/b/{FILE}": GOOD, "rubric.pdf": ""},
        {"a", "b"},
    ),
    "wrapper with a nameless file": (
        {f"x/{FILE}": signed("Ada"), "x/a.py": GOOD, "x/b.py": GOOD},
        {"Ada", "a", "b"},
    ),
    "sections": (
        {
            "am/a.py": signed("Ada"),
            "am/b.py": signed("Bo"),
            "section 2/c.py": GOOD,
            "section 2/d.py": GOOD,
        },
        {"a", "b", "c", "d"},
    ),
    "unsigned sections": (
        {f"am/a/{FILE}": GOOD, f"am/b/{FILE}": GOOD, "pm/c.py": GOOD, "pm/d.py": GOOD},
        {"a", "b", "c", "d"},
    ),
    "a section of one, and latecomers": (
        {"a.py": GOOD, f"Section 2/b/{FILE}": GOOD, "late/c.py": GOOD, "late/d.py": GOOD},
        {"a", "b", "c", "d"},
    ),
    "all have versions": (
        {"a/v1.py": GOOD, "a/v2.py": GOOD, "b/old.py": GOOD, "b/lab.py": GOOD},
        {"a", "b"},
    ),
    "all have scripts": (
        {"a/lab.py": GOOD, "a/run.py": "", "b/hw.py": GOOD, "b/go.py": ""},
        {"a", "b"},
    ),
    "named with a section": (
        {"a_section2/lab.py": GOOD, "a_section2/run.py": "", "b.py": GOOD},
        {"a_section2", "b"},
    ),
    "student numbers": (
        {"hw_1_901_a.py": GOOD, "hw_1_902_b.py": GOOD},
        {"hw_1_901_a", "hw_1_902_b"},
    ),
    "one in Canvas": (
        {"a_401_901_lab.py": GOOD, "a_401_902_lab-1.py": GOOD, "a_401_903_run.py": ""},
        {"401"},
    ),
    "versions are no section": (
        {"a/v1/x.py": signed("Ada"), "a/v2/x.py": signed("Ada R"), "b.py": GOOD},
        {"a", "b"},
    ),
    "class of one": ({f"a/{FILE}": GOOD, "a/draft.py": GOOD, "a/try_library.py": ""}, {"a"}),
    "class of one, nested": ({f"a/homework/{FILE}": GOOD}, {"a"}),
    "class of one, misnamed": (
        {"a/main.py": HELPED, "a/tools.py": "", "a/tests/test.py": ""},
        {"a"},
    ),
    "class of one, zipped": ({"a.zip": zipped({FILE: GOOD, "tools.py": ""})}, {"a"}),
    "class of one, wrapped": ({"submissions/a.py": GOOD}, {"a"}),
    "one submission": (
        {FILE: signed("Ada Roy", HELPED), "tools.py": GOOD, "notes.txt": ""},
        {"Ada Roy"},
    ),
    "saved attachments": (
        {
            FILE: signed("Ada"),
            "minesweeper_library (1).py": signed("Ada"),
            "Minesweeper_Library (2).py": UNSIGNED,
        },
        {"Ada", "Ada (2)", "Minesweeper_Library (2)"},
    ),
    "one name twice": (
        {"a.py": GOOD, f"a/{FILE}": GOOD, "a (2).py": GOOD},
        {"a", "a (2)", "a (3)"},
    ),
    "numbers first": (
        {"hw_1_2026_a.py": GOOD, "hw_1_2026_b.py": GOOD},
        {"hw_1_2026_a", "hw_1_2026_b"},
    ),
    "numbers last": (
        {"a_2026_12_hw.py": GOOD, "b_2026_11_hw.py": GOOD},
        {"a_2026_12_hw", "b_2026_11_hw"},
    ),
}


@zipped_or_not
@pytest.mark.parametrize("layout", LAYOUTS)
def test_plain_layouts(tmp_path, layout, packed):
    files, ids = LAYOUTS[layout]
    assert run(tmp_path, files, packed=packed).each("submitted") == dict.fromkeys(ids)


def test_doubtful_identities_are_flagged(tmp_path):
    graded = run(tmp_path, LAYOUTS["saved attachments"][0])
    first_flags = {id: flags[0]["id"] for id, flags in graded.each("flags").items()}
    assert sorted(first_flags.values()) == ["same-id", "same-id", "unidentified"]


def test_names_that_differ_in_case_or_accents_stay_apart(tmp_path):
    ids = ["lee", "Lee", "Jos\u00e9", "Jose\u0301", "Jose"]
    assert set(run(tmp_path, {f"{id}/{FILE}": GOOD for id in ids}).students) == set(ids)
