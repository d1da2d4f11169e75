"""Times the kit beside gradescope-utils and a pytest process per submission, on the same cores.

The peers run the 12 checks in peers/. Every submission is distinct, and every run writes into a new
folder unless it measures grading again.
"""

import argparse
import compileall
import csv
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / "bench" / "peers"
FILE = "minesweeper_library.py"
SOLUTION = ROOT / "solution" / "library" / FILE
FULL_MARKS = 22
PEERS_FULL_MARKS = 12
SAMPLES = ROOT / "specs" / "library" / "samples"
HANGING = SAMPLES / "placer-never-counts-up.py"
FAULTY = SAMPLES / "clues-seven-directions.py"
# The peers have no limit on memory, or on code outside a test.
UNFAIR_TO_PEERS = ("stats-list-grows-forever", "correct-top-level-loop")
STUCK = "\n\ndef place_mines(board):\n    while True:\n        board[0][0] = 9\n"
FAULTY_SHARE = 0.4
HANGING_SHARE = 0.02
PEER_SAMPLE = 40  # correct submissions all cost a peer the same, so it need not grade them all
CHECKS_PER_ROUND = 5  # one check is short, so it is timed more often
JOBS = os.cpu_count() or 1

KIT = [sys.executable, "-m", "grader"]
PYTEST = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload", "-ppytest_timeout"]
PYTEST.append(str(PEERS / "pytest"))
GRADESCOPE = [sys.executable, str(PEERS / "gradescope" / "run_tests.py"), "results.json"]

Measure = Callable[[], float]


class Cost(NamedTuple):
    """What a command used, with all the processes that it started."""

    seconds: float
    cpu_seconds: float
    megabytes: float  # of the largest process
    status: int


def run(command: Sequence[object], folder: Path) -> Cost:
    """Runs a command to its end."""
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    words = [str(word) for word in command]
    process = subprocess.Popen(words, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet)
    _, process.returncode, used = os.wait4(process.pid, 0)
    unit = 2**20 if sys.platform == "darwin" else 2**10
    cpu_seconds = used.ru_utime + used.ru_stime
    return Cost(
        time.perf_counter() - started, cpu_seconds, used.ru_maxrss / unit, process.returncode
    )


def write_class(folder: Path, sources: Sequence[Path], ending: str = "") -> Path:
    """Writes one submission for each source, each with a function that no other has."""
    for number, source in enumerate(sources):
        own = f"\n\ndef helper_{number}():\n    return {number}\n"
        (folder / f"s{number}").mkdir(parents=True)
        text = source.read_text(encoding="utf-8") + ending + own
        (folder / f"s{number}" / FILE).write_text(text, encoding="utf-8")
    return folder


def realistic(size: int) -> list[Path]:
    """A class with its share of faulty and hanging work. The rest is correct, in various styles."""
    correct = []
    faulty = []
    for path in sorted(SAMPLES.glob("*.py")):
        if path == HANGING or path.stem in UNFAIR_TO_PEERS:
            continue
        if path.stem.startswith("correct-"):
            correct.append(path)
        else:
            faulty.append(path)
    chance = random.Random(0)
    chosen = [HANGING] * round(size * HANGING_SHARE)
    chosen += chance.choices(faulty, k=round(size * FAULTY_SHARE))
    chosen += chance.choices(correct, k=size - len(chosen))
    return chance.sample(chosen, size)


def grade(submissions: Path, out: Path, *options: object, full_marks: float = 0) -> Cost:
    """Grades a class with the kit, and makes sure that it did. All must earn any `full_marks`."""
    cost = run([*KIT, "grade", submissions, "--out", out, "--jobs", JOBS, *options], ROOT)
    with open(out / "grades.csv", encoding="utf-8-sig") as grades:
        scores = [float(row["score"]) for row in csv.DictReader(grades)]
    is_complete = cost.status == 0 and len(scores) == len(os.listdir(submissions))
    if not is_complete or (full_marks and set(scores) != {full_marks}):
        sys.exit("The kit did not grade the class correctly.")
    return cost


def grade_afresh(submissions: Path, *options: object, full_marks: float = 0) -> Cost:
    """Grades a class into a new folder."""
    with tempfile.TemporaryDirectory() as out:
        return grade(submissions, Path(out), *options, full_marks=full_marks)


def kit_on(submissions: Path, *options: object, full_marks: float = 0) -> float:
    """The kit's seconds for each submission."""
    cost = grade_afresh(submissions, *options, full_marks=full_marks)
    return cost.seconds / len(os.listdir(submissions))


def peer_on(command: Sequence[object], submissions: Path, most: int | None = None) -> float:
    """A peer's seconds for each submission."""
    folders = sorted(submissions.iterdir())[:most]
    started = time.perf_counter()
    with ThreadPoolExecutor(JOBS) as pool:
        list(pool.map(partial(run, command), folders))
    return (time.perf_counter() - started) / len(folders)


def compare(title: str, rounds: int, ours: Measure, peers: dict[str, Measure]) -> None:
    """Measures the kit and its peers in turns, and prints the medians."""
    our_times = []
    their_times: dict[str, list[float]] = {name: [] for name in peers}
    for _ in range(rounds):
        our_times.append(ours())
        for name, measure in peers.items():
            their_times[name].append(measure())
    print(f"{title}\n  {'the kit':18}{1000 * statistics.median(our_times):7.1f} ms")
    for name, times in their_times.items():
        ratios = [theirs / own for theirs, own in zip(times, our_times, strict=True)]
        speed = f"the kit has {statistics.median(ratios):.2f} times its speed"
        print(f"  {name:18}{1000 * statistics.median(times):7.1f} ms   {speed}", flush=True)


def correct_class(scratch: Path, rounds: int) -> None:
    """A class in which all is right, so that only the cost of checking shows."""
    folder = write_class(scratch, [SOLUTION] * 300)
    ours = partial(kit_on, folder, full_marks=FULL_MARKS)
    compare("A correct class of 300, per submission", rounds, ours, both_peers_on(folder))


def same_tests(scratch: Path, rounds: int) -> None:
    """The kit on gradescope-utils' own test file. Code that imports `os` has its decoys run too."""
    spec = scratch / "spec"
    (spec / "solution").mkdir(parents=True)
    shutil.copy(SOLUTION, spec / "solution")
    tests = Path(shutil.copy(PEERS / "gradescope" / "tests" / "test_minesweeper.py", spec))
    settings = f'file = "{FILE}"\ntests = ["{tests.name}"]\n'
    (spec / "assignment.toml").write_text(settings, encoding="utf-8")
    for kind, ending in (("plain", ""), ("guarded", "\nimport os\n")):
        folder = write_class(scratch / kind, [SOLUTION] * 300, ending)
        ours = partial(kit_on, folder, "--assignment", spec, full_marks=PEERS_FULL_MARKS)
        compare(f"The same unittest file, on {kind} code", rounds, ours, both_peers_on(folder))


def both_peers_on(folder: Path) -> dict[str, Measure]:
    """The peers, on a sample of a correct class."""
    return {
        "gradescope-utils": partial(peer_on, GRADESCOPE, folder, PEER_SAMPLE),
        "pytest": partial(peer_on, PYTEST, folder, PEER_SAMPLE),
    }


def realistic_class(scratch: Path, rounds: int) -> None:
    """A class with faults, so that diagnosis and replays count too."""
    folder = write_class(scratch, realistic(150))
    ours = partial(kit_on, folder)
    theirs = partial(peer_on, PYTEST, folder)
    compare("A realistic class of 150, per submission", rounds, ours, {"pytest": theirs})


def one_check(scratch: Path, rounds: int) -> None:
    """What a student waits for."""
    folder = write_class(scratch, [SOLUTION]) / "s0"

    def once(command: Sequence[object]) -> float:
        cost = run(command, folder)
        if cost.status:
            sys.exit(f"{command} did not pass the solution.")
        return cost.seconds

    ours = partial(once, [*KIT, "check", FILE])
    theirs = partial(once, PYTEST)
    for warm_up in (ours, theirs):
        warm_up()
    compare("One warm check of correct code", CHECKS_PER_ROUND * rounds, ours, {"pytest": theirs})


def waits(scratch: Path, rounds: int) -> None:
    """Grading again, and a stuck loop, each against the CPU time of a first run."""
    size, stuck_size = 300, 20
    faulty = round(size * FAULTY_SHARE)
    usual = write_class(scratch / "usual", [FAULTY] * faulty + [SOLUTION] * (size - faulty))
    stuck = write_class(scratch / "stuck", [SOLUTION] * stuck_size, STUCK)
    adjustments = scratch / "adjustments.csv"
    adjustments.write_text("student,score\ns1,5\n", encoding="utf-8")
    again_ratios = []
    stuck_ratios = []
    for number in range(rounds):
        out = scratch / f"out{number}"
        first = grade(usual, out).cpu_seconds
        with open(usual / "s0" / FILE, "a", encoding="utf-8") as resubmission:
            resubmission.write("# once more\n")
        again_ratios.append(grade(usual, out, "--adjustments", adjustments).cpu_seconds / first)
        stuck_ratios.append((grade_afresh(stuck).cpu_seconds / stuck_size) / (first / size))
    print(f"Grading {size} again takes {statistics.median(again_ratios):.2f} of the first run")
    print(f"A stuck loop costs {statistics.median(stuck_ratios):.1f} usual submissions", flush=True)


def scale(scratch: Path, rounds: int) -> None:
    """Whether time is linear, and memory flat, in the size of the class."""
    for size in (500, 5000):
        folder = write_class(scratch / str(size), [SOLUTION] * size)
        cost = grade_afresh(folder, full_marks=FULL_MARKS)
        print(f"{size} submissions take {cost.seconds:.1f} s, and at most {cost.megabytes:.0f} MB")


def main() -> None:
    """Runs the parts that were asked for, or all."""
    parts = {
        "correct": correct_class,
        "same-tests": same_tests,
        "realistic": realistic_class,
        "check": one_check,
        "waits": waits,
        "scale": scale,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=list(parts))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    compileall.compile_dir(ROOT / "grader", quiet=1)  # as pip has done for the peers
    print(f"Python {sys.version.split()[0]}, {JOBS} cores; medians of {options.rounds} rounds")
    for name in options.only or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch), options.rounds)


if __name__ == "__main__":
    main()
