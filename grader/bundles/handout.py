"""All that a student gets: their own files at the top, and the checker in a hidden folder."""

from grader import DEFAULT_SEED, locations
from grader.bundles import trials
from grader.bundles.checker import IN_A_HANDOUT, copy_checker, with_checksums
from grader.bundles.giveaways import find_giveaways
from grader.bundles.handout_page import read_pictures, render_page, with_captions
from grader.bundles.in_handout import KEY_FILE, load_key
from grader.bundles.packing import Files, from_template, within
from grader.bundles.rubric import hidden_points_notice, with_rubric
from grader.bundles.spec_copy import copy_spec, starter_files
from grader.decoding import decode
from grader.errors import UsageError
from grader.spec.assignment import RECORDING_FILE, Assignment

CHECKER_FOLDER = ".minekit"

_TEMPLATES = {
    "README.md": "README.md",
    "Makefile": "Makefile",
    "check.py": "check.py",
    ".gitignore": "gitignore",
    ".gitattributes": "gitattributes",
    ".github/workflows/check.yml": "github.yml",
    ".gitlab-ci.yml": "gitlab.yml",
    f"{CHECKER_FOLDER}/.gitignore": "checker-gitignore",
    f"{CHECKER_FOLDER}/.gitattributes": "checker-gitattributes",
}


def make_handout(assignment: Assignment) -> tuple[Files, list[str]]:
    """Gives the files of a handout that has been tried, and any warnings for the instructor."""
    spec = copy_spec(assignment, with_hidden=False) | _key_file(assignment)
    spec = trials.with_answers(spec, assignment, DEFAULT_SEED)
    written = _written_handout(assignment)
    starter = starter_files(assignment)
    with trials.unpacked(spec, assignment) as shipped:
        labels = trials.try_copy(shipped, assignment, DEFAULT_SEED)
        readable = _beside_checks(spec) | starter | {"handout.md": written.encode()}
        warnings = find_giveaways(assignment, shipped, readable)

    values = {"hidden_notice": hidden_points_notice(assignment), "has_key": KEY_FILE in spec}
    files = within(CHECKER_FOLDER, copy_checker(spec, IN_A_HANDOUT))
    for name, template in _TEMPLATES.items():
        files[name] = from_template(f"handout/{template}", assignment, **values)
    markdown = with_rubric(written, assignment, labels).rstrip()
    markdown += "\n\n" + from_template("handout/running.md", assignment, **values).decode()
    files |= _pages(assignment, markdown)

    for name in starter:
        if name in files and name != "README.md":  # an instructor may prefer their own README
            raise UsageError(
                f"The starter has a {name}, and a handout needs that name for itself. Rename it."
            )
    files |= read_pictures(markdown, assignment.folder) | starter
    return with_checksums(files, CHECKER_FOLDER), warnings


def _key_file(assignment: Assignment) -> Files:
    """The spec's key.py, if it has one and a program to run it with.

    A copy of a bundled spec that still uses the bundled solution also uses the bundled key.
    """
    key = assignment.folder / KEY_FILE
    if not key.is_file() and assignment.solution.parent == locations.SOLUTIONS:
        key = locations.SPECS / assignment.name / KEY_FILE
    if not assignment.play or not key.is_file():
        return {}
    load_key(key)  # a broken one is refused now, before students meet it
    return {KEY_FILE: key.read_bytes()}


def _written_handout(assignment: Assignment) -> str:
    path = assignment.folder / "handout.md"
    if path.is_file():
        return decode(path.read_bytes())
    return f"# {assignment.title}\n"


def _beside_checks(spec: Files) -> Files:
    """checks.py and the other files that the instructor wrote for the checker."""
    files = {}
    for name, data in spec.items():
        if not name.startswith("starter/") and name != RECORDING_FILE:
            files[name] = data
    return files


def _pages(assignment: Assignment, markdown: str) -> Files:
    pictures = read_pictures(markdown, assignment.folder)
    return {
        "handout.md": with_captions(markdown).encode(),
        "handout.html": render_page(markdown, assignment.title, pictures).encode(),
    }
