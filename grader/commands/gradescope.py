"""`minekit gradescope`: the zip to upload as an assignment's autograder."""

import argparse

from grader.bundles.checker import ON_GRADESCOPE, copy_checker, show_warnings
from grader.bundles.packing import from_template, within, write_zip
from grader.bundles.trials import tried_copy
from grader.errors import UsageError
from grader.grading import load_assignment
from grader.reports.gradescope_results import render_fault
from grader.spec.assignment import official_seed
from grader.texts import counted


def run(options: argparse.Namespace) -> int:
    """Writes the autograder, and says how to set the assignment up."""
    assignment = load_assignment(options.assignment)
    if options.out.suffix.lower() != ".zip":
        raise UsageError(
            f"Gradescope takes a zip, so --out must end in .zip, and {options.out} does not."
        )
    seed = official_seed(assignment, options.seed)
    spec, _ = tried_copy(assignment, [], seed)
    files = within("kit", copy_checker(spec, ON_GRADESCOPE, assignment))
    files["kit/seed.txt"] = f"{seed}\n".encode()
    unfinished = render_fault("It could not start, or it ran out of time.")
    files["kit/unfinished.json"] = unfinished.encode()
    for script in ("setup.sh", "run_autograder"):
        files[script] = from_template(f"gradescope/{script}", assignment)
    write_zip(options.out, files)
    print(
        f"Wrote {options.out}. Upload it under Configure Autograder, in a programming assignment "
        f"whose autograder is worth {counted(assignment.max_score, 'point')}."
    )
    for mark in assignment.marks:
        worth = counted(mark.max_points, "point")
        print(f"Add a manually graded question worth {worth}: {mark.label}")
    show_warnings(assignment)
    return 0
