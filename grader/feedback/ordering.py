"""Tells each cause once, however many functions it breaks, and puts the costliest first."""

from dataclasses import replace

from grader.checks.student import StudentCode
from grader.feedback.finding import UNRECOGNIZED
from grader.feedback.source import Source, definition_of, spans
from grader.feedback.syntax import syntax_mistake
from grader.result import Mistake
from grader.sandbox.program import Program
from grader.sandbox.runner import Loaded
from grader.spec.assignment import WHOLE_PROGRAM, Assignment


def told_once_in_order(
    instructors: list[Mistake],
    ours: list[Mistake],
    assignment: Assignment,
    code: StudentCode,
    loaded: Loaded,
) -> list[Mistake]:
    """Merges the mistakes that have one cause, and sorts them.

    Required work comes before the bonus. Within each come the instructor's names, then broken work
    with the costliest first, then unwritten work.
    """
    ours = _merged(_with_broken_module(ours, code.program, loaded), code)
    required = {check.id: check.points for check in assignment.checks if not check.bonus}
    broken = {mistake.function for mistake in instructors + ours}
    ranked: list[tuple[tuple[float, ...], int, Mistake]] = []
    for mistake in instructors + ours:
        helper = _broken_helper(mistake, broken, code)
        is_unwritten = mistake.id == "not-implemented"
        cost = sum(required.get(check, 0) for check in mistake.checks)
        if is_unwritten:
            cost = 0  # these keep the handout's order, in which they are meant to be written
        rank = (
            required.keys().isdisjoint(mistake.checks),
            mistake not in instructors,
            bool(helper),
            is_unwritten,
            -cost,
            mistake.id == UNRECOGNIZED,
        )
        if helper:
            advice = f"It uses {helper}, which fails checks of its own, so mend that first."
            mistake = replace(mistake, message=f"{mistake.message} {advice}")
        ranked.append((rank, len(ranked), mistake))
    return [mistake for _, _, mistake in sorted(ranked)]


def _broken_helper(mistake: Mistake, broken: set[str | None], code: StudentCode) -> str:
    """A failing graded function that may be what is really behind a mistake with no line."""
    if mistake.line or mistake.function not in code.names or len(broken) < 2:
        return ""
    assert mistake.function
    used = Source(code.program, code.names[mistake.function]).defined_functions
    for wanted, name in code.names.items():
        if wanted != mistake.function and wanted in broken and name in used:
            return name
    return ""


def _with_broken_module(mistakes: list[Mistake], program: Program, loaded: Loaded) -> list[Mistake]:
    """A helper module that does not compile is the one cause of the names that it lacks."""
    caused: list[str] = []
    others = []
    for mistake in mistakes:
        if mistake.id in ("undefined-name", "missing-function", "import-fails"):
            caused += mistake.checks
        else:
            others.append(mistake)
    for module in program.modules.values():
        faults = [statement.fault for statement in loaded.failed_statements]
        was_needed = any(fault.text.startswith(module.file) for fault in faults)
        if module.error and was_needed and caused:
            return [syntax_mistake(module, tuple(caused)), *others]
    return mistakes


def _merged(mistakes: list[Mistake], code: StudentCode) -> list[Mistake]:
    groups: dict[object, list[Mistake]] = {}
    for number, mistake in enumerate(mistakes):
        groups.setdefault(_cause_key(mistake) or number, []).append(mistake)
    return [_as_one(group, code) for group in groups.values()]


def _cause_key(mistake: Mistake) -> object:
    """What mistakes with one cause have in common, or None if nothing shows that."""
    if mistake.line:
        return mistake.id, mistake.file, mistake.line
    if mistake.stopped_line:
        return mistake.id, mistake.stopped_file, mistake.stopped_line
    if mistake.id == UNRECOGNIZED:
        return mistake.id, mistake.function
    return None


def _as_one(group: list[Mistake], code: StudentCode) -> Mistake:
    """Where the line is in a graded function that others call, its own example is the one shown."""
    kept = group[0]
    checks: list[str] = []
    for mistake in group:
        checks += mistake.checks
        if _is_in_own_function(mistake, code) and not _is_in_own_function(kept, code):
            kept = mistake
    message = kept.message
    for caller in dict.fromkeys(mistake.function for mistake in group):
        if caller and caller != kept.function:
            message += f" The same line makes {_spoken(caller, code)} fail too."
    return replace(kept, checks=tuple(dict.fromkeys(checks)), message=message)


def _is_in_own_function(mistake: Mistake, code: StudentCode) -> bool:
    part = definition_of(code.program, code.names.get(mistake.function or "", ""))
    return part is not None and spans(part.tree, mistake.line or mistake.stopped_line or 0)


def _spoken(wanted: str, code: StudentCode) -> str:
    if wanted == WHOLE_PROGRAM:
        return "the program as a whole"
    return code.names[wanted]
