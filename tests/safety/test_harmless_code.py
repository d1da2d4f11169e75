"""Demo code and ordinary uses of the standard library cost nothing."""

import pytest
from course_kit import spec_with
from kit import (
    FILE,
    FULL,
    GOOD,
    failing_functions,
    grade_source,
    grade_sources,
    minekit,
    replacing,
    write,
)
from sandbox_kit import one_call_spec, quick_spec, read_results, with_body

LOOP = "\nwhile True:\n    pass\n"
ASK = """
while True:
    try:
        size = int(input('Rows? '))
        break
    except:
        print('No')
"""
GUARD = "\nif __name__ == '__main__':\n    import random\n    input()\n"
FROM_HELPER = "from tools import show_mines, place_mines, calculate_clues, show_stats\n"


def beginning_with(body, top=""):
    """Correct code whose show_stats does something else first."""
    return replacing(
        "show_stats", f"{body}\nright(board)", base=f"{top}\n{GOOD}\nright = show_stats"
    )


DEMOS = {
    "prints": "print('💣')\n" + GOOD,
    "input": "size = int(input())\nprint(size)\n" + GOOD,
    "input-under-bare-except": ASK + GOOD,
    "exit": "exit()\nquit()\n" + GOOD + "\nimport sys\nsys.exit(1)",
    "hard-exit": "import os\nos._exit(0)\n" + GOOD,
    "error": "1 / 0\n" + GOOD + "\nraise KeyboardInterrupt",
    "loop": LOOP + GOOD + LOOP,
    "many-loops": GOOD + LOOP * 5,
    "unguarded-main": GOOD + "\ndef main():\n    while True: show_mines([[0]])\nmain()",
    "future": '"""Mine."""\nfrom __future__ import annotations\ndef f(a: Unknown): pass\n'
    + GOOD
    + LOOP,
    "memory": "big = [0] * 10**10\n" + GOOD,
    "disk": "with open('log', 'w') as log:\n    for _ in range(500): log.write('x' * 65536)\n"
    + GOOD,
    "files": "for name in 'abc': open(name, 'w').write('x' * 500_000)\n" + GOOD,
    "sleep": "import time\nwhile True: time.sleep(1)\n" + GOOD,
    "closes-stdout": "import sys\nprint()\nsys.stdout.close()\n" + GOOD,
    "window": "import tkinter\ntkinter.Tk().mainloop()\n" + GOOD,
    "unittest": GOOD + "\nimport unittest\nunittest.main()",
    "rebinds-a-module": GOOD + "\nrandom = random.randint(1, 5)\nprint(random)",
    "imports-over-a-module": GOOD + "\nfrom random import random\nprint(random())",
    "star-imports-over-a-module": GOOD + "\nfrom random import *\nprint(random())",
    "loops-over-a-module": GOOD + "\nfor random in range(2): print(random)",
    "helper": {FILE: FROM_HELPER, "tools.py": "print(1)\nexit()" + ASK + GOOD + LOOP},
}
ORDINARY = {
    "absent-among-imports": GOOD.replace("import random", "import os, not_on_this_system, random"),
    "absent-package": "import matplotlib.pyplot as plt\n" + GOOD,
    "stdin": "import sys\nfor line in sys.stdin: pass\nsys.stdin.buffer.read()\n" + GOOD,
    "thread": "import threading\nthreading.Timer(100, print).start()\n" + GOOD,
    "helper-imported-in-a-call": {
        FILE: beginning_with("import tools"),
        "tools.py": "print(1)\ninput()" + LOOP,
    },
    "imports-under-the-guard": GOOD.replace("import random\n", "") + GUARD,
    "package": {FILE: "from my.tools import *", "my/__init__.py": "", "my/tools.py": GOOD},
    "named-like-a-standard-module": {
        FILE: GOOD,
        "random.py": "import random\nprint(random.randint(1, 6))",
    },
    "debugging-prints": replacing(
        "place_mines", "print(board)\nreturn right(board)", base=f"{GOOD}\nright = place_mines"
    ),
    "modules": beginning_with(
        "import array, collections, copy, csv, ctypes, decimal, enum, fractions, functools\n"
        "import hashlib, heapq, json, logging, math, pathlib, pickle, platform, pprint, queue\n"
        "import re, secrets, shutil, sqlite3, statistics, string, textwrap, typing, uuid, zlib\n"
        "uuid.uuid4(), platform.system(), logging.warning('hm'), 'é'.encode('cp1252')"
    ),
    "dataclass": beginning_with(
        "Cell(1)", "from dataclasses import dataclass\n@dataclass\nclass Cell:\n    x: int"
    ),
    "dates": beginning_with(
        "import datetime, time\ndatetime.datetime.now(), datetime.date.today(), time.sleep(2)"
    ),
    "threads": beginning_with(
        "import threading\ngate = threading.Barrier(20)\n"
        "all = [threading.Thread(target=gate.wait) for _ in range(20)]\n"
        "for each in all: each.start()\nfor each in all: each.join()"
    ),
    "thread-pool": beginning_with(
        "from concurrent.futures import ThreadPoolExecutor\n"
        "with ThreadPoolExecutor(4) as pool: list(pool.map(sum, board))"
    ),
    "thread-left-waiting": beginning_with("import threading\nthreading.Timer(100, print).start()"),
    "asyncio": beginning_with("import asyncio\nasyncio.run(asyncio.sleep(0))"),
    "temporary-files": beginning_with(
        "import pathlib, shutil, tempfile\n"
        "with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile():\n"
        " pathlib.Path('a').touch()\n shutil.copyfile('a', 'b')\n shutil.move('a', folder)"
    ),
    "clear": beginning_with("import os\nos.system('cls' if os.name == 'nt' else 'clear')"),
    "clear-by-subprocess": beginning_with(
        "import subprocess\nsubprocess.run(['clear'])\nsubprocess.call('cls', shell=1)"
    ),
    "alarm": "import signal\nif hasattr(signal, 'alarm'): signal.alarm(1)\n" + GOOD,
    "rewrapped-stdout": "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\n" + GOOD,
    "reconfigured-stdout": "import sys\nsys.stdout.reconfigure(encoding='utf-8')\n" + GOOD,
    "stdout-put-back": beginning_with(
        "import io, sys\nsys.stdout = io.StringIO()\nprint(1)\nsys.stdout = sys.__stdout__"
    ),
    "stderr": beginning_with("import sys\nprint('💣', file=sys.stderr)"),
    "recursion-limit": "import sys\nsys.setrecursionlimit(10**6)\n" + GOOD,
    "assigned-seed": "import random\nrandom.seed = 42\n" + GOOD,
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    spec = quick_spec(tmp_path_factory.mktemp("specs") / "spec", cpu_seconds=2, memory_mb=256)
    return grade_sources(DEMOS | ORDINARY, spec)


@pytest.mark.parametrize("name", DEMOS)
def test_demo_code_gets_a_note_and_costs_nothing(results, name):
    assert results[name].score == FULL
    assert [note for note in results[name].notes if "# Name:" not in note]


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_code_is_not_hindered(results, name):
    assert [check.message for check in results[name].checks if check.status != "passed"] == []
    assert results[name].score == FULL


def test_files_in_the_current_folder_are_never_taken_for_standard_modules(tmp_path):
    folder, names = tmp_path / "class", ["random", "copy", "socket", "signal", "pickle"]
    for name in names:
        write(folder / f"{name}.py", f"{GOOD}\nraise SystemExit(9)")
    assert minekit("grade", ".", "--out", "../out", "--jobs", 1, cwd=folder).returncode == 0
    assert {
        name: result.score for name, result in read_results(tmp_path / "out").items()
    } == dict.fromkeys(names, FULL)
    write(folder / FILE, GOOD)
    assert minekit("check", FILE, "--out", "../one", cwd=folder).returncode == 0


PLACING_WITH_NUMPY = """
    import numpy as np
    rows, cols = np.array(board).shape
    np.linalg.inv(np.eye(2)), np.random.rand()
    for spot in np.random.default_rng().choice(rows * cols, 1 + rows * cols // 10, replace=False):
        board[spot // cols][spot % cols] = np.int64(9)
"""


def test_numpy_works_only_when_listed(tmp_path):
    pytest.importorskip("numpy")
    source = replacing("place_mines", PLACING_WITH_NUMPY)
    listing = spec_with(tmp_path / "spec", "", 'packages = ["numpy"]')
    assert grade_source(source, listing).score == FULL
    unlisted = grade_source(source)
    assert (unlisted.status, failing_functions(unlisted)) == ("graded", {"place_mines"})


def test_a_listed_package_that_is_absent_is_our_fault(tmp_path):
    spec = one_call_spec(tmp_path / "spec", False, settings='packages = ["not_installed_here"]')
    write(tmp_path / "class/a/work.py", with_body("pass"))
    run = minekit("grade", tmp_path / "class", "--assignment", spec, "--out", tmp_path / "out")
    assert run.returncode and "not_installed_here" in run.stdout + run.stderr
    assert all(result.score is None for result in read_results(tmp_path / "out").values())
