"""`minekit verify`: proves an assignment against its solution, starter, samples and mistakes."""

import argparse
import os
import textwrap
from collections.abc import Callable
from dataclasses import replace

from grader import DEFAULT_SEED
from grader.course.lateness import deadline
from grader.course.pool import Job, run_pool
from grader.errors import GraderError, UsageError
from grader.grading import Grader, error_result, load_assignment
from grader.intake.submission import submission_at
from grader.result import Result
from grader.spec.assignment import Assignment
from grader.spec.samples import Sample, differences, load_samples
from grader.spec.taught_mistakes import wrong_programs
from grader.texts import prose

_SAMPLES_PER_PROCESS = 12  # fewer are graded sooner than another process starts


def run(options: argparse.Namespace) -> int:
    """Grades every program of the spec, says what differs, and gives the exit status."""
    assignment = load_assignment(options.assignment)
    deadline(assignment.late)  # a doubtful one is questioned now, before students see it
    _demand_files(assignment)
    every_check = tuple(check.id for check in assignment.checks)
    solution = Sample("the solution", assignment.solution)
    starter = Sample("the starter", assignment.starter, loses=every_check)
    samples = load_samples(assignment)
    # No check is hidden here: its author needs the inputs, and the samples' mistakes named.
    results = _grade_all(assignment.revealed(), [solution, starter, *samples])
    problems = {sample: list(differences(sample, result)) for sample, result in results.items()}
    problems[starter] += _flaws_of_starter(results[starter])

    for sample in (solution, starter):
        score = results[sample].score
        if score is not None:
            print(f"{sample.name.capitalize()} scores {score:g}/{assignment.max_score:g}.")
    if samples:
        as_expected = [sample for sample in samples if not problems[sample]]
        print(f"Samples as expected: {len(as_expected)} of {len(samples)}.")
    problems |= _try_wrong_programs(assignment)
    _print_problems(problems)
    errors = [result for result in results.values() if result.status == "error"]
    if errors:
        raise GraderError(
            f"the grader or a check failed on {len(errors)} of {len(results)} programs."
        )
    if any(problems.values()):
        print(f"\n{assignment.name} is not proved.")
        return 1
    print(f"{assignment.name} is proved.")
    return 0


def _demand_files(assignment: Assignment) -> None:
    needed = [assignment.solution / assignment.file]
    for name in (assignment.file, assignment.play, *assignment.protected):
        if name:
            needed.append(assignment.starter / name)
    for path in needed:
        if not path.is_file():
            raise UsageError(f"{path} does not exist, so {assignment.name} cannot be verified.")


def _flaws_of_starter(result: Result) -> list[str]:
    flaws = [flag.message for flag in result.flags if flag.id == "does-not-compile"]
    for check in result.checks:
        if check.points and check.status != "passed":
            flaws.append(f"earns part of {check.id}, but should earn nothing")
    return flaws


def _try_wrong_programs(assignment: Assignment) -> dict[Sample, list[str]]:
    """Each program in `mistakes/` must get its own name when it is graded as a student's is."""
    programs = {
        Sample(f"the mistake {each.id}", each.path): each.id for each in wrong_programs(assignment)
    }
    problems: dict[Sample, list[str]] = {}
    for sample, result in _grade_all(assignment, list(programs)).items():
        # It may hold only the function that it gets wrong.
        named = [mistake.id for mistake in result.mistakes if mistake.id != "missing-function"]
        if result.status != "graded":
            problems[sample] = [f"was not graded: {result.message}"]
        elif not named:
            problems[sample] = ["fails no visible check, so no student can get its hint"]
        elif programs[sample] not in named:
            problems[sample] = [f"is told of {', '.join(named)}, and never of its own mistake"]
    if programs:
        print(f"Mistakes that get their name: {len(programs) - len(problems)} of {len(programs)}.")
    return problems


def _print_problems(problems: dict[Sample, list[str]]) -> None:
    for sample, sentences in problems.items():
        if sentences:
            print(f"\n{sample.name} ({sample.path})")
            print(textwrap.indent("\n".join(map(prose, sentences)), "  "))


def _grade_all(assignment: Assignment, samples: list[Sample]) -> dict[Sample, Result]:
    """The results, in the order given. The author's own programs need no `# Name:` line."""
    lenient = replace(assignment, deductions=assignment.deductions | {"no-name": 0})
    jobs = min(os.cpu_count() or 1, 1 + len(samples) // _SAMPLES_PER_PROCESS)
    job: Job[Sample, Result] = Job(lenient, DEFAULT_SEED, [], _grade)
    answers = dict(run_pool(job, samples, jobs))
    results = {}
    for sample in samples:
        answer = answers[sample]
        if not isinstance(answer, Result):
            answer = error_result(assignment, DEFAULT_SEED, sample.name, str(answer))
        results[sample] = answer
    return results


def _grade(started: Callable[[], Grader], sample: Sample) -> Result:
    grader = started()
    return grader.grade(submission_at(sample.path, grader.assignment), sample.name)
