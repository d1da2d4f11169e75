"""Remarks for the student on things that cost nothing."""

from grader.checks.student import StudentCode
from grader.sandbox.runner import Loaded

_MOST_LINES_NOTED = 3
_ABOUT_DEMOS = (
    "Code outside your functions runs whenever the file is imported. That costs nothing here, but"
    ' code that tries things out belongs under `if __name__ == "__main__":`.'
)


def notes_on_loading(loaded: Loaded) -> list[str]:
    """Tells of demo code at the top level that failed or printed."""
    notes = []
    for file, line, fault in loaded.failed_statements[:_MOST_LINES_NOTED]:
        notes.append(
            f"Line {line} of {file}, outside any function, {fault.summary}. The grader went on."
        )
    if notes or loaded.printed:
        notes.append(_ABOUT_DEMOS)
    return notes


def notes_on_printing(code: StudentCode) -> list[str]:
    """Tells of debugging prints in functions that are not meant to print."""
    noisy = [function.name for function in code.functions.values() if function.prints_needlessly]
    return [f"{name} prints, though it does not need to. That costs nothing." for name in noisy]
