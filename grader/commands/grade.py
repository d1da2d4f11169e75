"""`minekit grade`: a whole class."""

import argparse
import os
import sys
from functools import partial
from pathlib import Path

from grader.assignment_file import load_assignment
from grader.engine.grading import Grader
from grader.engine.pool import Job, run_pool
from grader.errors import GraderError
from grader.intake.files import Upload
from grader.intake.submission import read_submission
from grader.reports.files import write_atomically
from grader.reports.html import render_report
from grader.result import Result


def run(options: argparse.Namespace) -> int:
    assignment = load_assignment(options.assignment)
    job = Job(assignment, options.seed, [options.submissions, options.out], partial(_grade_one, options.out))
    status = 0
    for _, answer in run_pool(job, sorted(options.submissions.iterdir()), options.jobs or os.cpu_count() or 1, _warn):
        if isinstance(answer, GraderError) or answer.status == "error":
            print(answer, file=sys.stderr)
            status = 3
    return status


def _warn(gaps: list[str]) -> None:
    if gaps:
        print(f"Not enforced on this machine: {'; '.join(gaps)}.", file=sys.stderr)


def _grade_one(out: Path, grader: Grader, path: Path) -> Result:
    student = path.name if path.is_dir() else path.stem
    result = grader.grade(read_submission([Upload(path.name, path)], grader.assignment), student)
    folder = out / "students" / student
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / "result.json", result.to_json())
    write_atomically(folder / "report.html", render_report(result))
    return result
