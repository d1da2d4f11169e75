"""A quick load is repeated without the judge following it, and the code cannot tell."""

import pytest
from sandbox_kit import SPIN, quick, runner_for

from grader.sandbox import loading
from grader.sandbox.launcher import Launcher
from grader.sandbox.runner import Batch

SOURCE = f"""
import os, random
SEEN = [random.random()]
print("demo")
1 / 0

def f():
    SEEN.append(open("work.py").read(1))
    open("work.py", "w").close()
    return SEEN

def spin():
    exec({SPIN!r})
"""


@pytest.fixture(params=[0, 60], ids=["followed", "not followed"])
def runner(request, launcher, monkeypatch):
    monkeypatch.setattr(loading, "_QUICK_LOAD_SECONDS", request.param)
    with runner_for(SOURCE, launcher) as runner:
        yield runner


def call(runner, name):
    (outcome,) = runner.call(Batch(name, [((), 1)], 1, 0.3))
    return outcome


def test_variables_files_and_chance_start_afresh(runner):
    first = call(runner, "f")
    assert first.returned[1:] == ["\n"]
    for resets in (1, 3):
        for _ in range(resets):
            runner.reset()
        assert call(runner, "f") == first


def test_the_demo_is_no_part_of_the_next_call_and_is_still_known(runner):
    runner.load()
    runner.reset()
    outcome = call(runner, "f")
    assert (outcome.printed, outcome.fault) == ("", None)
    assert runner.load().printed
    assert [failed.line for failed in runner.load().failed_statements] == [5]


def test_a_hang_after_it_is_blamed_on_the_call(runner):
    runner.load()
    runner.reset()
    assert call(runner, "spin").fault.kind == "cpu"
    assert [failed.line for failed in runner.load().failed_statements] == [5]


def test_the_time_for_which_a_demo_is_blocked_does_not_come_out_of_a_call():
    source = "import threading\ndef f(): return 1\n" + "threading.Event().wait(0.4)\n" * 3
    with Launcher(quick(wait_seconds=0.8)) as launcher, runner_for(source, launcher) as runner:
        for _ in range(3):
            assert call(runner, "f").returned == 1
            runner.reset()


def test_an_edit_is_loaded_and_then_undone(runner):
    original = runner._loading.program
    runner.load()
    runner.reset(original.with_code("work", {5: None}))
    assert call(runner, "f").fault.kind == "missing"
    runner.reset(original)
    assert call(runner, "f").fault is None
