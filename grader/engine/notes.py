"""Remarks on top-level demo code, which costs nothing."""

from grader.sandbox.runner import Loaded

_MOST_NOTES = 3


def notes_on_loading(loaded: Loaded) -> list[str]:
    notes = [
        f"Line {trouble.line} of {trouble.file}, outside any function, {trouble.fault.summary}. The grader went on."
        for trouble in loaded.troubles[:_MOST_NOTES]
    ]
    if notes or loaded.printed:
        notes.append(
            "Code outside your functions runs whenever the file is imported. That costs nothing here, but code that"
            ' tries things out belongs under `if __name__ == "__main__":`.'
        )
    return notes
