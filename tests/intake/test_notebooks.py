"""A notebook that runs in Jupyter scores as it runs."""

import json

import pytest
from kit import minekit, write

SETTINGS = """file = "work.py"
[functions]
double = ["n"]
half = ["n"]
[checks]
double = { function = "double", points = 6 }
half = { function = "half", points = 4 }
"""
CHECKS = """def test_double(student):
    assert student.double(3) == 6
def test_half(student):
    assert student.half(8) == 4
"""
DOUBLE = "def double(n):\n    return 2 * n\n"
HALF = "def half(n):\n    return n // 2\n"
WITH_A_FACTOR = "def double(n):\n    return factor * n\n"

# The cells that come before a right `half`.
RUNNING = {
    "magics": ["!pip install x\n%matplotlib inline", "if 1:\n    !echo it's (", DOUBLE + "double?"],
    "bare-magics": ["pip install x", "ls -l", DOUBLE],
    "named-like-a-magic": ["run = 3", "run -= 1", "factor = run", WITH_A_FACTOR],
    "other-language": [DOUBLE, "%%bash\ndouble() { :; }", "%%timeit\ndouble = 0"],
    "written-to-a-file": ["%%writefile work.py\n" + DOUBLE, "%%writefile notes.txt\ndouble = 0"],
    "draft-first": ["def double(n)\n    return n", DOUBLE],
    "draft-last": [DOUBLE, "def double(n):\nreturn '''", "half a thought \\"],
    "indented": ["\n  \n def double(n):\n     return 2 * n"],
    "indented-after-magic": ["%%time\n  def double(n):\n    return 2 * n"],
    "first-line-indented": [" factor = 2\nother = 3", WITH_A_FACTOR],
    "goes-on": ["%ls\ndef double(n):\n    return (2 * n\n  % 99) * (n\n  != 0) \\\n  % 98"],
    "magic-in-a-string": ["%ls\nfactor = len('''\n!x\n'''.strip())  # it's (", WITH_A_FACTOR],
    "magic-goes-on": ["!pip install \\\n  x y\n" + DOUBLE],
    "timed": ["%time one = 1\nfactor = %time one + 1\nfiles = !ls", WITH_A_FACTOR],
    "future": ["x = 1", "y = 2\nfrom __future__ import (\n  annotations)\n" + DOUBLE],
    "global": ["factor = 1", "global factor\nfactor = 2", WITH_A_FACTOR],
    "await": ["import asyncio\nawait asyncio.sleep(0)\n" + DOUBLE],
    "await-within": ["for _ in 'a':\n  x = [await f()]\nasync with f(): pass\n" + DOUBLE],
    "other-escapes": ["/print 1\n,print a\n;print a\nd = {}\nd['a'] = !ls\n" + DOUBLE],
    "prompts": [">>> def double(n):\n...     return 2 * n"],
    "ipython-prompts": ["In [3]: def double(n):\n   ...:     return 2 * n"],
    "doctest": ['def double(n):\n    """\n>>> double(1)\n2\n"""\n    return 2 * n'],
    "line-ends": [DOUBLE.replace("\n", "\r\n"), "x = '\ud800\0'"],
    "display": [
        "from IPython.display import clear_output",
        "def double(n):\n    clear_output(wait=True)\n    display(n)\n    return 2 * n",
    ],
    "slow-to-match": [DOUBLE, "(" + "\n" * 50_000 + "x", "'\\" * 20_000, " " * 50_000 + "a ?"],
}


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
    picture = {"cell_type": "markdown", "source": "x" * 400_000}
    return json.dumps({"nbformat": 4, "cells": [picture, *code]})


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebooks")
    write(folder / "spec/assignment.toml", SETTINGS)
    write(folder / "spec/checks.py", CHECKS)
    work = {f"{name}/work.ipynb": notebook(*cells, HALF) for name, cells in RUNNING.items()}
    work |= {
        "renamed/lab (1).ipynb.json": notebook(DOUBLE, HALF),
        "one-broken/work.ipynb": notebook("%ls", "x = 1\ndef double(n)\n    return 2 * n", HALF),
        "all-broken/work.ipynb": notebook("import math", HALF + "def double(n)\n    return 2 * n"),
        "crash/work.ipynb": notebook("!a \\\n b", "oops(", HALF, " def double(n):\n  return m"),
        "damaged/work.ipynb": notebook(DOUBLE)[:-9],
    }
    for name, content in work.items():
        write(folder / "class" / name, content)
    done = minekit("grade", "class", "--assignment", "spec", "--out", "out", cwd=folder)
    assert done.returncode == 0, done.stderr
    return {
        path.parent.name: json.loads(path.read_text("utf-8"))
        for path in folder.glob("out/students/*/result.json")
    }


def line_of(result, number):
    return result["listings"][0]["text"].split("\n")[number - 1]


@pytest.mark.parametrize("name", [*RUNNING, "renamed"])
def test_what_runs_in_jupyter_earns_full_marks(results, name):
    assert results[name]["score"] == 10
    is_left_out = any("is left out" in note for note in results[name]["notes"])
    assert is_left_out == name.startswith(("draft", "slow"))


def test_a_broken_cell_costs_only_what_it_defines(results):
    result = results["one-broken"]
    assert result["score"] == 4
    (note,) = [note for note in result["notes"] if "Code cell 2 is left out" in note]
    assert "expected ':' (line 6 " in note and line_of(result, 6) == "# def double(n)"


def test_the_error_is_explained_when_no_work_is_left(results):
    (mistake,) = results["all-broken"]["mistakes"]
    assert line_of(results["all-broken"], mistake["line"]) == "def double(n)"


def test_a_line_in_the_feedback_is_that_of_the_listing(results):
    (mistake,) = results["crash"]["mistakes"]
    assert line_of(results["crash"], mistake["stopped_line"]) == " return m"


def test_a_damaged_notebook_is_named(results):
    assert "notebook that is damaged" in results["damaged"]["message"]


def test_a_notebook_beside_the_untouched_starter_is_what_is_checked(tmp_path):
    write(tmp_path / "spec/assignment.toml", SETTINGS)
    write(tmp_path / "spec/checks.py", CHECKS)
    write(tmp_path / "lab/work.py", "def double(n):\n    pass\n\ndef half(n):\n    pass\n")
    write(tmp_path / "lab/work.ipynb", notebook(DOUBLE, HALF))
    done = minekit("check", "--assignment", "../spec", cwd=tmp_path / "lab")
    assert "(work.ipynb): 10 / 10" in done.stdout
