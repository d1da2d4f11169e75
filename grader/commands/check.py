"""`minekit check`: one submission, with feedback in the terminal."""

import argparse
from pathlib import Path

from grader.assignment_file import load_assignment
from grader.engine.grading import with_grader
from grader.errors import UsageError
from grader.intake.files import Upload
from grader.intake.submission import read_submission
from grader.reports.files import write_atomically
from grader.reports.html import render_report


def run(options: argparse.Namespace) -> int:
    assignment = load_assignment(options.assignment)
    path: Path = options.path or Path(assignment.file)
    if not path.exists():
        raise UsageError(f"{path} does not exist.")
    out: Path = options.out or Path("feedback")
    submission = read_submission([Upload(path.resolve().name, path)], assignment)
    result = with_grader(assignment, options.seed, [out], lambda grader: grader.grade(submission, path.stem))
    out.mkdir(parents=True, exist_ok=True)
    write_atomically(out / "result.json", result.to_json())
    write_atomically(out / "report.html", render_report(result))
    print(f"{result.score} / {result.max_score} {result.message}")
    for mistake in result.mistakes:
        print(f"{mistake.id}, line {mistake.line}: {mistake.message}")
    return 3 if result.status == "error" else int(result.lost_points)
