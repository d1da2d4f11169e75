"""Tries a spec before it is bundled, and looks through a handout for the answer.

The solution must pass and the starter must not. What is learnt from the solution and the wrong
programs is recorded, since their code stays behind.
"""

import ast
import contextlib
import copy
import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from grader import DEFAULT_SEED
from grader.bundles.checker import copy_spec
from grader.bundles.packing import Files, read_folder, within
from grader.course.lateness import deadline
from grader.decoding import decode
from grader.errors import GraderError, UsageError
from grader.grading import Grader, load_assignment, open_grader, record_answers
from grader.intake.code import Definition, parsed
from grader.intake.submission import Submission, provided_by, submission_at
from grader.reports.writing import write_atomically
from grader.result import Result
from grader.spec.assignment import RECORDING_FILE, WHOLE_PROGRAM, Assignment, Check
from grader.texts import prose

_LARGEST_PROGRAM = 100_000  # bytes; a larger file is data
_CODE_BLOCK = re.compile(r"^```[^\n]*\n(.*?)^```", re.MULTILINE | re.DOTALL)


def tried_copy(
    original: Assignment, left_out: list[Check], seed: int
) -> tuple[Files, dict[str, str]]:
    """Gives a bundle's copy of the spec, which is known to work, and each check's label."""
    deadline(original.late)  # a doubtful one is questioned now, before students see it
    spec = copy_spec(original, left_out)
    starter = _try_programs(original, original, seed)
    if starter.score and not _lost_checks(starter):
        file = original.starter / original.file
        raise UsageError(f"{file} passes the checks. Put the empty starter back first.")
    if original.has_solution:
        # They are recorded with the copy's own tests, so none belongs to a check that is left out.
        programs = within("solution", read_folder(original.solution))
        programs |= within("mistakes", read_folder(original.folder / "mistakes"))
        with _unpacked(spec | programs, original) as complete:
            spec[RECORDING_FILE] = record_answers(complete, seed)
    with _unpacked(spec, original) as shipped:
        _try_programs(shipped, original, seed)
    return spec, {check.id: check.label for check in starter.checks}


@contextlib.contextmanager
def _unpacked(spec: Files, original: Assignment) -> Iterator[Assignment]:
    """Loads a bundle's copy of a spec from a temporary folder. Errors name the original folder."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        for name, data in spec.items():
            write_atomically(folder / name, data)
        try:
            # Under the name `library`, the kit's own solution would stand in. A bundle has none.
            yield replace(load_assignment(str(folder)), name="trial")
        except (UsageError, GraderError) as error:
            message = str(error).replace(str(folder), str(original.folder))
            if "FileNotFoundError" in message:
                message += ". A bundle holds only the data files whose names stand in the tests."
            raise UsageError(message) from None


def _try_programs(spec: Assignment, original: Assignment, seed: int) -> Result:
    """Refuses a spec that the solution fails. Gives the starter's result."""
    with open_grader(spec.revealed(), seed) as grader:
        if original.has_solution:
            solution = _grade_folder(grader, original.solution)
            problems = _lost_checks(solution)
            problems += [each.message for each in solution.deductions if each.id != "no-name"]
            if problems:
                raise UsageError(
                    f"{original.solution / original.file} does not get full marks, so students "
                    f"could not either. {prose(problems[0]).splitlines()[0]} "
                    "Run `minekit verify` to see more."
                )
        return _grade_folder(grader, original.starter)


def _grade_folder(grader: Grader, folder: Path) -> Result:
    work = submission_at(folder, grader.assignment) if folder.is_dir() else Submission()
    result = grader.grade(work, folder.name)
    if result.status == "error":
        cause = result.message.strip().splitlines()[-1]
        raise UsageError(f"No bundle was made, since the {folder.name} cannot be graded: {cause}")
    return result


def _lost_checks(result: Result) -> list[str]:
    """A sentence for each check that was not passed, other than a bonus that was not attempted."""
    lost = []
    for check in result.checks:
        is_untried_bonus = check.bonus and check.status == "skipped"
        if check.status != "passed" and not is_untried_bonus:
            lost.append(f"It loses the check {check.id}: {check.message}")
    return lost


# Giveaways


def find_giveaways(spec: Files, original: Assignment, files: Files) -> list[str]:
    """Hands in each piece of code in `files`, and gives a warning for any that earns the points."""
    warnings = []
    with _unpacked(spec, original) as shipped:
        # Hidden checks are not diagnosed, which would take most of the time.
        quiet_checks = tuple(replace(check, hidden=True) for check in shipped.checks)
        with open_grader(replace(shipped, checks=quiet_checks), DEFAULT_SEED) as grader:
            subjects = {check.function for check in shipped.checks} - _mastered(grader, "")
            for what, tree, names in _attempts(files, subjects, shipped.module):
                for name in sorted(names & _mastered(grader, ast.unparse(tree))):
                    role = "" if name == WHOLE_PROGRAM else f" as `{name}`"
                    warnings.append(f"{what} passes the checks if it is handed in{role}")
    return [f"{warning}, and students can read it." for warning in warnings]


def _mastered(grader: Grader, code: str) -> set[str]:
    """The subjects of checks on which this code earns points, and loses none but a bonus."""
    assignment = grader.assignment
    sources = {assignment.module: (assignment.file, code)}
    result = grader.grade(Submission(sources, data_files=provided_by(assignment).data), "")
    passed = {check.id for check in result.checks if check.status == "passed"}
    earning = {check.function for check in assignment.checks if check.id in passed}
    lost = [check for check in assignment.checks if check.id not in passed and not check.bonus]
    return earning - {check.function for check in lost}


def _attempts(
    files: Files, subjects: set[str], module: str
) -> Iterator[tuple[str, ast.Module, set[str]]]:
    """Each thing to hand in: what it is, its code, and the subjects of checks that it stands for.

    Any file may hold code, whatever its name. A function or class is tried under every name.
    """
    names = subjects - {WHOLE_PROGRAM}
    for file, data in files.items():
        text = decode(data) if len(data) <= _LARGEST_PROGRAM else ""
        for tree in map(parsed, _CODE_BLOCK.findall(text) if file.endswith(".md") else [text]):
            if isinstance(tree, SyntaxError) or not tree.body:
                continue
            if WHOLE_PROGRAM in subjects:
                yield file, tree, {WHOLE_PROGRAM}
            around = [each for each in tree.body if getattr(each, "module", "") != module]
            for definition in _definitions(tree) if names else ():
                renamed = [copy.copy(definition) for _ in names]
                for each, name in zip(renamed, sorted(names), strict=True):
                    each.name = name
                code = ast.Module([*around, definition, *renamed], type_ignores=[])
                yield f"`{definition.name}` in {file}", code, names


def _definitions(node: ast.AST) -> Iterator[Definition]:
    """The functions and classes that are no tests or stubs. A named lambda counts as a function."""
    for child in ast.iter_child_nodes(node):
        match child:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda(args=args, body=body)):
                child = ast.parse(f"def {name}({ast.unparse(args)}): return ({ast.unparse(body)})")
            case ast.ClassDef(name=name) | ast.FunctionDef(name=name):
                if not re.search("^[Tt]est|Tests?$", name) and not isinstance(
                    child.body[-1], ast.Pass
                ):
                    yield child
        if not isinstance(child, ast.ClassDef):
            yield from _definitions(child)
