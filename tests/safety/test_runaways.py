"""Runaway code costs only the checks that it touches, and the message says what happened."""

import os
import time

import pytest
from kit import (
    FULL,
    GOOD,
    failing_functions,
    grade_source,
    grade_sources,
    lost_checks,
    minekit,
    replacing,
)
from sandbox_kit import (
    LIBRARY,
    SPIN,
    attempt,
    code_for,
    linux_only,
    quick,
    quick_spec,
    read_results,
    runner_for,
    without_diagnosis,
    write_class,
)

from grader.sandbox import supervisor, usage
from grader.sandbox.launcher import Launcher
from grader.sandbox.runner import Batch, Runner

BURN = "import time\nend = time.process_time() + {}\nwhile time.process_time() < end: pass\n"
RUNAWAYS = {
    "loop": (SPIN, "still running"),
    "stuck-loop": ("while True: pass", "still running"),
    "loop-in-c": ("sum(range(10**12))", "still running"),
    "bare-except": ("while True:\n try:\n  while True: pass\n except: pass", "still running"),
    "printing": ("while True: print(board)", "still running"),
    "sleep": ("import time\ntime.sleep(3600)", "sleep"),
    "blocked": ("import threading\nthreading.Event().wait(100)", "waiting"),
    "dozing": ("import threading\nfor _ in range(2000): threading.Event().wait(0.05)", "waiting"),
    "input": ("while True:\n try: input()\n except: pass", "typing"),
    "memory": ("rows = [[0] * 10**6 for _ in range(100)]", "memory"),
    "disk": (
        "log = open('log', 'w')\nfor _ in range(500): log.write('x' * 65536)\n" + SPIN,
        "disk",
    ),
    "many-files": (
        "for n in range(60): open(f'{n}', 'w').write('x' * 500_000)\n" + SPIN,
        "disk",
    ),
    "recursion": ("show_stats(board)", "RecursionError"),
    "exit": ("exit()", "ended the whole program"),
    "hard-exit": ("import os\nos._exit(0)", "ended or crashed"),
    "crash": ("import os\nos.abort()", "ended or crashed"),
    "interrupt": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "signal": ("import os\nos.kill(os.getpid(), 9)", ""),
    "leftover-thread": (
        "import threading\nthreading.Thread(target=sum, args=[range(10**12)]).start()",
        "",
    ),
    "child": ("import subprocess, sys\nsubprocess.Popen([sys.executable, '-V'])", "may not start"),
    "closed-stdout": ("import sys\nsys.stdout.close()", "closed the output"),
    "closed-descriptors": ("import os\nos.closerange(0, 64)", "ended or crashed"),
    "huge-output": ("print('x' * 10**7)", ""),
    "huge-value": ("board[0] = [10**5000, [0] * 10**6]", ""),
    "self-containing": ("board[0][0] = board", ""),
}


@pytest.fixture(scope="module")
def results():
    with without_diagnosis():
        return grade_sources(
            {name: replacing("show_stats", body) for name, (body, _) in RUNAWAYS.items()}, quick()
        )


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_runaway_costs_its_own_function_and_says_why(results, name):
    result = results[name]
    assert (result.status, failing_functions(result)) == ("graded", {"show_stats"})
    assert RUNAWAYS[name][1] in next(
        check.message for check in result.checks if check.status == "failed"
    )
    assert len(result.to_json()) < 500_000


def test_a_hanging_function_is_allowed_about_three_seconds_in_all(monkeypatch):
    allowed, call = [], Runner.call

    def record_and_hurry(runner, batch):
        if batch.name != "calculate_clues":
            return call(runner, batch)
        allowed.append(batch.cpu_seconds)
        return call(runner, Batch(**vars(batch) | {"cpu_seconds": 0.01}))

    monkeypatch.setattr(Runner, "call", record_and_hurry)
    with without_diagnosis():
        assert failing_functions(grade_source(replacing("calculate_clues", SPIN))) == {
            "calculate_clues"
        }
    assert allowed[0] == LIBRARY.limits.cpu_seconds and sum(allowed) <= 3


def clues_after(prefix):
    return replacing(
        "calculate_clues",
        f"{prefix}\nright(board)",
        base=f"{GOOD}\nright = calculate_clues\nseen = []",
    )


def slow_once(seconds):
    return "if not seen:\n seen.append(1)\n " + BURN.format(seconds).replace("\n", "\n ")


def test_slow_code_passes_even_after_a_hang():
    hang_first = "if len(board) == len(board[0]) > 1:\n while True: pass\n"
    slow_after_hang = clues_after(hang_first + slow_once(0.15))
    sources = {"slow": clues_after(slow_once(0.5)), "both": slow_after_hang}
    with without_diagnosis():
        results = grade_sources(sources)
    assert results["slow"].score == FULL
    assert not lost_checks(results["both"]) & {"clues-thin", "clues-non-square"}


def test_a_hang_is_not_blamed_on_an_earlier_call_that_sets_something_up():
    source = clues_after(f"if len(board) == 1: exec({SPIN!r})\n{slow_once(0.4)}")
    with without_diagnosis():
        assert lost_checks(grade_source(source)) == {"clues-thin"}


def test_the_calls_before_a_hang_count_towards_the_time_that_later_ones_get():
    source = f"def f(hangs):\n exec({BURN.format(0.3)!r})\n if hangs: exec({SPIN!r})"
    with Launcher(quick(cpu_seconds=0.8)) as launcher, code_for(launcher, source, "f") as code:
        slow, hung = code.functions["f"].each([[False], [True]])
        (slow_again,) = code.functions["f"].each([[False]])
    assert (slow.fault, hung.fault.kind, slow_again.fault) == (None, "cpu", None)


def test_a_placer_that_runs_out_of_time_after_the_count_keeps_the_count():
    # The count takes 100 boards, and the first batch for reach about 50 more.
    source = GOOD + "\nplace, calls = place_mines, []\ndef place_mines(board):\n calls.append(1)\n"
    source += f" if len(calls) > 110: exec({BURN.format(0.1)!r})\n place(board)"
    with without_diagnosis():
        result = grade_source(source, quick(total_cpu_seconds=0.8, cpu_seconds=2))
    assert lost_checks(result) == {"mines-reach"}


def test_sixteen_jobs_give_the_same_grades_as_the_limits_count_cpu_time(tmp_path):
    sources = {f"slow{n}": clues_after(slow_once(0.15)) for n in range(14)}
    sources |= {name: replacing("show_stats", RUNAWAYS[name][0]) for name in ("loop", "blocked")}
    folder, spec = (
        write_class(tmp_path / "class", sources),
        quick_spec(tmp_path / "spec", cpu_seconds=0.5),
    )
    run = minekit("grade", folder, "--assignment", spec, "--out", tmp_path / "out", "--jobs", 16)
    scores = {student: result.score for student, result in read_results(tmp_path / "out").items()}
    assert (run.returncode, scores) == (
        0,
        {name: FULL if "slow" in name else FULL - 4 for name in sources},
    )


def test_memory_that_runs_out_in_crumbs_is_still_reported():
    """The time limit is far off, so that the machine's speed does not decide."""
    crumbs = "rows = None\nfor _ in range(10**6): rows = [rows, 1, 2, 3, 4, 5, 6] * 8"
    with Launcher(quick()) as launcher:
        assert attempt(launcher, crumbs, cpu_seconds=30).fault.kind == "memory"


def test_many_quick_calls_cannot_slip_past_the_limits():
    with Launcher(quick(total_cpu_seconds=0.3)) as launcher:
        litter = "open(str(len(os.listdir())), 'w').write('x' * 100_000)"
        assert attempt(launcher, litter, times=600).fault.kind == "disk"
        assert attempt(launcher, BURN.format(0.005), times=600).fault.kind == "slow"


def test_answers_that_the_judge_would_have_to_hold_are_bounded(monkeypatch):
    monkeypatch.setattr(supervisor, "MOST_REPLY_BYTES", 10**6)
    with Launcher(quick()) as launcher:
        assert attempt(launcher, "return 'x' * 100_000", times=100).fault.kind == "memory"


def test_a_judge_that_is_held_up_does_not_blame_the_student(monkeypatch):
    measure = usage.measure

    def measure_late(pid):
        time.sleep(0.3)
        return measure(pid)

    monkeypatch.setattr(usage, "measure", measure_late)
    with Launcher(quick()) as launcher:
        assert attempt(launcher, BURN.format(0.03), times=12, cpu_seconds=0.1).fault is None


def test_one_functions_files_do_not_count_against_the_next():
    source = "import os\ndef f():\n open('log', 'a').write('x')\n return os.path.getsize('log')"
    with Launcher(quick()) as launcher, runner_for(source, launcher) as runner:
        for _ in range(2):
            assert runner.call(Batch("f", [((), 1)], 1, 1))[0].returned == 1
            runner.reset()


@linux_only
def test_a_scratch_folder_that_is_locked_or_endlessly_deep_is_cleared():
    with Launcher(quick()) as launcher:
        first = launcher.scratch.path
        body = "os.mkdir('locked', 0)\nfor _ in range(1100):\n os.mkdir('d' * 40)\n"
        body += " os.chdir('d' * 40)\n" + SPIN
        assert attempt(launcher, body).fault.kind == "disk"
        assert attempt(launcher, "return os.listdir()").returned == ["work.py"]
    assert not first.exists() and not launcher.scratch.path.exists()


@pytest.mark.skipif(not os.path.exists("/bin/ps"), reason="needs /bin/ps")
def test_limits_hold_where_only_ps_can_measure(monkeypatch):
    monkeypatch.setattr(usage, "_HAS_PROC", False)
    assert usage.measure(os.getpid()).memory > 0
    with Launcher(LIBRARY) as launcher:
        assert attempt(launcher, SPIN, cpu_seconds=0.5).fault.kind == "cpu"


def test_a_hang_ends_even_where_nothing_can_be_measured(monkeypatch):
    monkeypatch.setattr(usage, "measure", lambda pid: None)
    with Launcher(LIBRARY) as launcher:
        assert attempt(launcher, SPIN, cpu_seconds=0.1).fault.kind == "cpu"
