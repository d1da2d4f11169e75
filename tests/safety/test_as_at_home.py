"""What works on a student's own computer works in the worker."""

import sys

import pytest
from sandbox_kit import attempt, code_for, runner_for

from grader.checks.student import Student
from grader.sandbox.runner import Batch

CLOCKS = [
    "time.time()",
    "time.monotonic()",
    "time.perf_counter()",
    "time.time_ns() / 1e9",
    "time.perf_counter_ns() / 1e9",
    "datetime.datetime.now().timestamp()",
]
IMPORTS = "import datetime, random, time\n"


def answers(launcher, source, times=30):
    with runner_for(IMPORTS + source, launcher) as runner:
        outcomes = runner.call(Batch("f", [((), times)], 1, 2))
    assert outcomes[-1].fault is None
    return [outcome.returned for outcome in outcomes]


@pytest.mark.parametrize("clock", CLOCKS)
def test_a_time_out_does_not_fire_on_quick_work(launcher, clock):
    source = f"def f():\n start = {clock}\n random.seed(start)\n"
    source += f" return all({clock} - start < 1 for _ in range(5000))"
    assert all(answers(launcher, source, times=3))


def test_a_time_out_that_starts_with_the_module_does_not_fire(launcher):
    source = "START = time.time()\ndef f(): return time.time() - START < 5"
    assert all(answers(launcher, source))


@pytest.mark.parametrize("clock", CLOCKS)
def test_seeds_from_the_clock_vary_and_are_repeatable(launcher, clock):
    source = f"began = {clock}\ndef f():\n random.seed(int({clock}))\n return random.random()"
    drawn = answers(launcher, source)
    assert len(set(drawn)) == len(drawn)
    assert answers(launcher, source) == drawn


def test_waiting_for_the_clock_ends(launcher):
    waits = "def f():\n end = time.time() + 300\n while time.time() < end: pass\n return True"
    reseeds = "def f():\n seen = set()\n while len(seen) < 50:\n"
    reseeds += "  random.seed(int(time.time()))\n  seen.add(random.random())\n return True"
    assert answers(launcher, waits, times=1) == answers(launcher, reseeds, times=1) == [True]


def test_the_standard_library_still_sees_time_pass(launcher):
    body = (
        "import asyncio, queue\nasyncio.run(asyncio.sleep(0.01))\nqueue.Queue().get(timeout=0.01)"
    )
    assert attempt(launcher, body).fault.type == "Empty"


PRINTERS = {
    "write": "os.write(1, b'b\\n')",
    "open": "with open(1, 'w') as out: print('b', file=out)",
    "fileno": "print('b', file=open(sys.stdout.fileno(), 'w', closefd=False))",
    "fdopen": "os.fdopen(1, 'wb').write(b'b\\n')",
    "device": "open('/dev/stdout', 'w').write('b\\n')",
    "raw": "import io\nwith io.FileIO(sys.stdout.fileno(), 'w') as out: out.write(b'b\\n')",
    "duplicate": "with open(os.dup(sys.stdout.fileno()), 'w') as out: print('b', file=out)",
    "buffer": "sys.stdout.flush()\nsys.stdout.buffer.write(b'b\\n')",
}


@pytest.mark.parametrize("way", PRINTERS)
def test_every_way_to_print_is_seen_in_order(launcher, way):
    outcome = attempt(launcher, f"print('a')\n{PRINTERS[way]}\nprint('c')", times=2)
    assert (outcome.fault, outcome.printed) == (None, "a\nb\nc\n")


def test_questions_about_the_terminal_and_the_user_are_answered(launcher):
    body = "import getpass, shutil\nos.getlogin(), getpass.getuser()\n"
    body += "sys.stdout.isatty(), sys.stdin.isatty(), sys.stdin.encoding, os.isatty(1)\n"
    body += "return os.get_terminal_size().columns, shutil.get_terminal_size().columns"
    assert attempt(launcher, body).returned == (80, 80)


BY_PATH = """
spec = importlib.util.spec_from_file_location('any', os.path.dirname(__file__) + '/tools.py')
tools = importlib.util.module_from_spec(spec)
spec.loader.exec_module(tools)
one = tools.one
"""
HELPERS = {
    "import_module": "one = importlib.import_module('tools').one",
    "reload": "import tools\none = importlib.reload(tools).one",
    "by-path": BY_PATH,
    "run_path": "one = runpy.run_path('tools.py')['one']",
    "run_module": "one = runpy.run_module('tools')['one']",
    "exec": "exec(open('tools.py').read())",
    "json": "one = lambda: json.loads(pathlib.Path(__file__).with_name('one.json').read_text())",
    "source": "import inspect, tools\none = lambda: inspect.getsource(tools.one).count('def')",
}


@pytest.mark.parametrize("way", HELPERS)
def test_every_way_to_reach_a_helper_file(launcher, way):
    source = (
        f"import importlib.util, json, os, pathlib, runpy\n{HELPERS[way]}\ndef f(): return one()"
    )
    given = {"helpers": {"tools.py": "def one(): return 1\n"}, "data": {"one.json": b"1"}}
    with code_for(launcher, source, "f", **given) as code:
        assert Student(code).f() == 1


HINTED = """
from dataclasses import dataclass
from typing import ClassVar, NamedTuple
SIZE: Size = 1
@dataclass
class Cell:
    count: ClassVar[int] = 0
    near: List[Cell]
class Pair(NamedTuple):
    left: Unknown
def f(board: List[List[int]] = None) -> int | "text": return Pair(Cell(SIZE).near).left
"""
SOURCES = {
    "long-sum": "def f(): return " + " + ".join(["f.zero"] * 900) + " + 1\nf.zero = 0",
    "hints": HINTED,
    "hints-in-use": "def g(n: int): pass\ndef f(): return g.__annotations__['n']('1')",
    "rebinds-an-import": "from math import ceil\ndef f(): return ceil(0.5)\nceil = ceil(2.5)",
    "rebinds-a-star-import": "from math import *\ndef f(): return ceil(0.5)\nceil = 3",
    "deletes-an-import": "import math\ndef f(): return math.ceil(0.5)\ndel math",
    "means-to-rebind": "import json\ndef f(): return json.pop()\njson = json.loads('[1]')",
    "dates": "import datetime as d\ndef f(): return int(isinstance(d.datetime.min, d.datetime))",
}


@pytest.mark.parametrize("name", SOURCES)
def test_ordinary_source_loads_and_runs(launcher, name):
    with code_for(launcher, SOURCES[name], "f") as code:
        assert Student(code).f() == 1


def test_imports_that_clash_above_the_functions_stay_a_mistake(launcher):
    source = "import random\nfrom random import *\ndef f(): return random.randint(1, 1)"
    with code_for(launcher, source, "f") as code, pytest.raises(AttributeError):
        Student(code).f()


def test_nothing_crosses_into_a_new_worker(launcher):
    source = (
        "import math, os\nseen = []\ndef f(secret):\n"
        " found = [seen[:], getattr(math, 'note', None), os.getenv('NOTE'), open('d').read()]\n"
        " found.append(os.path.exists('note'))\n"
        " seen.append(secret)\n math.note = os.environ['NOTE'] = secret\n"
        " for name in ('d', 'note'): open(name, 'w').write(secret)\n return found"
    )
    with code_for(launcher, source, "f", data={"d": b"data"}) as code:
        for secret in ("one", "two"):
            assert code.functions["f"].each([[secret]])[0].returned == [
                [],
                None,
                None,
                "data",
                False,
            ]
            code.runner.close()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows counts CPU time too coarsely")
def test_a_slow_demo_runs_once_but_slow_setting_up_is_kept(launcher):
    burn = "end = time.process_time() + 0.06\nwhile time.process_time() < end: pass\n"
    source = "import time\nTABLE = []\ndef fill(): TABLE.append(1)\ndef f(): return TABLE\n"
    with runner_for(f"{source}fill()\n{burn}print('demo')", launcher) as runner:
        assert runner.load().printed
        runner.reset()
        assert not runner.load().printed
        assert runner.call(Batch("f", [((), 1)], 1, 1))[0].returned == [1]
