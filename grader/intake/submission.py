"""Decides which of a student's files is graded, and which are its helpers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from grader.assignment import Assignment
from grader.decoding import decode
from grader.intake.files import Refused, Upload, list_files
from grader.result import Deduction, Flag


@dataclass(frozen=True)
class Submission:
    # Module name to (file name, text). The graded file is under the assignment's module name; none means `missing`.
    sources: dict[str, tuple[str, str]] = field(default_factory=dict)
    problem: str = ""  # why there is nothing to grade
    name: str = ""  # from the `# Name:` line
    notes: tuple[str, ...] = ()
    flags: tuple[Flag, ...] = ()
    deductions: tuple[Deduction, ...] = ()


def read_submission(uploads: Sequence[Upload], assignment: Assignment) -> Submission:
    try:
        files = list_files(uploads)
    except Refused as refusal:
        return Submission(problem=str(refusal))
    texts = {PurePosixPath(file.name): decode(file.data) for file in files if ".py" in file.name.lower()}
    if not texts:
        found = ", ".join(PurePosixPath(file.name).name for file in files) or "nothing"
        return Submission(problem=f"There is no {assignment.file}. Found: {found}.")
    main = max(texts, key=lambda path: (path.name == assignment.file, texts[path].count("def ")))
    sources = {path.stem: (path.name, text) for path, text in texts.items() if path.parent == main.parent}
    del sources[main.stem]
    sources[assignment.file.removesuffix(".py")] = (main.name, texts[main])
    name = re.search(r"^#[ \t]*Name:[ \t]*(.*)", texts[main], re.MULTILINE)
    return Submission(sources, name=name[1].strip() if name else "")
