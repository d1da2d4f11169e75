import sys

import pytest
from records import Listing

from grader.intake.newer_python import notes_on_newer_python


def notes(code, version=(3, 10)):
    return notes_on_newer_python([Listing("a.py", f"x = 1\n{code}\n")], version)


@pytest.mark.parametrize(
    ("since", "code"),
    [
        (11, "try: pass\nexcept* ValueError: pass"),
        (11, "x[*x]"),
        (12, "type Board = list"),
        (12, "def f[T](x): pass"),
        (12, 'f"{x["a"]}"'),
        (12, 'f"{"".join(x)}"'),
        (12, 'f"{f"{x}"}"'),
        (12, """f"{'\\n'.join(x)}" """),
        (12, """f"{f'{x}\\n'}" """),
        (12, 'f"{x +\n1}"'),
        (12, 'f"""{x # why\n}"""'),
    ],
)
def test_newer_syntax_gets_a_note(since, code):
    if sys.version_info < (3, since):
        pytest.skip(f"only Python 3.{since} and later can read this")
    [note] = notes(code)
    assert note.startswith(("Line 2 of a.py", "Line 3 of a.py")) and "Python 3.10" in note
    assert notes(code, (3, since)) == ()


@pytest.mark.parametrize(
    "code",
    [
        """f"{x['#']}\\n\\" {x:>{x}} {x!r} {{'}}" """,
        'f"""{x["a"]\n}\n"""',
        """f"{f'{x}'}" f'{x:#x}' """,
        'f"a\\\n{x}"',
        "x[(*x,)], x[()]",
        "match x:\n case 1: pass",
        "with (x as a, x as b): pass",
        "def broken(:",
        "x = '\0'",
    ],
)
def test_other_code_gets_none(code):
    assert notes(code) == ()


@pytest.mark.parametrize(
    "code, name",
    [
        ("import math; math.cbrt(8)", "math.cbrt"),
        ("import math as m; m.cbrt(8)", "math.cbrt"),
        ("from math import cbrt", "math.cbrt"),
        ("from math import *; cbrt(8)", "math.cbrt"),
        ("import tomllib", "tomllib"),
        ("raise ExceptionGroup", "ExceptionGroup"),
        ("from itertools import batched", "itertools.batched"),
        ("import os.path; os.path.splitroot('')", "os.path.splitroot"),
        ("import copy; copy.replace(x)", "copy.replace"),
        ("from copy import replace", "copy.replace"),
        ("from datetime import date; date.strptime(x, x)", "datetime.date.strptime"),
        ("import datetime as d; d.date.strptime(x, x)", "datetime.date.strptime"),
        ("from compression.zstd import compress", "compression"),
    ],
)
def test_a_newer_library_name_gets_a_note(monkeypatch, code, name):
    monkeypatch.setattr(sys, "version_info", (3, 14, 0))
    [note] = notes(code)
    assert note.startswith("Line 2 of a.py") and f"Python 3.10, which has no `{name}`" in note
    assert notes(code, (3, 14)) == ()


@pytest.mark.parametrize(
    "code",
    [
        "from math import *\ndef cbrt(n): cbrt(n)",
        "x.cbrt",
        "'math.cbrt'",
        "import operator; x.call()",
        "import copy; 'a'.replace('a', 'b')",
        "from datetime import datetime, date; datetime.strptime(x, x)",
    ],
)
def test_another_name_that_is_spelled_alike_gets_none(monkeypatch, code):
    monkeypatch.setattr(sys, "version_info", (3, 14, 0))
    assert notes(code) == ()
