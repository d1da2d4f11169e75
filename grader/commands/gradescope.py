"""`minekit gradescope`: the zip to upload as an assignment's autograder."""

import argparse

from grader.bundles import trials
from grader.bundles.checker import ON_GRADESCOPE, copy_checker, show_warnings, with_checksums
from grader.bundles.packing import Files, from_template, within, write_zip
from grader.bundles.spec_copy import copy_spec
from grader.course.lateness import deadline
from grader.errors import UsageError
from grader.grading import load_assignment
from grader.reports.gradescope_results import render_fault
from grader.reports.text import counted
from grader.spec.assignment import Assignment
from grader.spec.seeds import official_seed

_CHECKER_FOLDER = "kit"


def run(options: argparse.Namespace) -> int:
    """Writes the autograder, and says how to set the assignment up."""
    assignment = load_assignment(options.assignment)
    deadline(assignment.late)  # a doubtful one is questioned now, before students see it
    if options.out.suffix.lower() != ".zip":
        raise UsageError(
            f"Gradescope takes a zip, so --out must end in .zip, and {options.out} does not."
        )
    seed = official_seed(assignment, options.seed)
    write_zip(options.out, _autograder_files(assignment, seed))
    print(
        f"Wrote {options.out}. Upload it under Configure Autograder, in a programming assignment "
        f"whose autograder is worth {counted(assignment.max_score, 'point')}."
    )
    for mark in assignment.marks:
        print(f"Add a manually graded question worth {counted(mark.points, 'point')}: {mark.label}")
    show_warnings(assignment)
    return 0


def _autograder_files(assignment: Assignment, seed: int) -> Files:
    """Gives the files of an autograder that has been tried, and that always grades with `seed`."""
    spec = trials.with_answers(copy_spec(assignment, with_hidden=True), assignment, seed)
    with trials.unpacked(spec, assignment) as shipped:
        trials.try_copy(shipped, assignment, seed)

    kit = copy_checker(spec, ON_GRADESCOPE)
    kit["seed.txt"] = f"{seed}\n".encode()
    kit["unfinished.json"] = render_fault("It could not start, or it ran out of time.").encode()
    files = within(_CHECKER_FOLDER, kit)
    for script in ("setup.sh", "run_autograder"):
        files[script] = from_template(f"gradescope/{script}", assignment)
    return with_checksums(files, _CHECKER_FOLDER)
