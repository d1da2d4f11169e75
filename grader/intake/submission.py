"""Reads one student's uploads into a `Submission`.

That is the file to grade, the modules and data that it needs, and what there is to say about them.
"""

import os
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from grader.decoding import decode
from grader.intake import code, kinds
from grader.intake.files import File, Upload, list_files
from grader.intake.limits import Refused
from grader.result import Deduction, Flag, Result
from grader.sandbox.worker.world.file_names import as_on_disk, folded
from grader.spec.assignment import WHOLE_PROGRAM, Assignment
from grader.texts import listed

Sources = dict[str, tuple[str, str]]  # module name to (file name, text)

_THE_KIT = "grader."  # a handout's checker knows right answers, so a copy of it is never a helper
_NAME_LINE = re.compile(r"^[ \t]*#+[ \t]*name[ \t]*:(.*)", re.IGNORECASE | re.MULTILINE)
_LONGEST_NAME = 100
_ABOUT_A_BLANK_NAME = "Write your name on the `# Name:` line. Leaving it blank costs nothing."
_QUOTED = re.compile(r"""["']([^"'\n]{1,200})["']""")
_MOST_DATA_FILES = 50  # each is written again whenever the code needs a clean folder
_MOST_LISTED = 8  # file names in one sentence, or broken cells
# `work (1)` is a browser's doing, and `work-1` is how Canvas names a second attempt.
_COPY_NUMBER = r"( ?\(\d+\)|-\d+)*"


@dataclass(frozen=True)
class Submission:
    """What one student handed in, ready to grade.

    The graded file is in `sources` under the assignment's module name. Without sources the result
    is `missing`, or `error` if the files are `unreadable` through this computer's fault.
    """

    sources: Sources = field(default_factory=dict)
    problem: str = ""  # why there is nothing to grade
    name: str = ""  # from the `# Name:` line
    notes: tuple[str, ...] = ()
    flags: tuple[Flag, ...] = ()
    deductions: tuple[Deduction, ...] = ()
    unreadable: bool = False
    data_files: dict[str, bytes] = field(default_factory=dict)  # by path from the graded file

    def holds_work(self, assignment: Assignment) -> bool:
        """Whether this is an attempt at the assignment, unlike a test script or a helper alone."""
        texts = [text for _, text in self.sources.values()]
        if assignment.runs_as_program and any(map(code.has_statements, texts)):
            return True
        return any(code.defined_functions(text, _judged_names(assignment)) for text in texts)


def read_submission(
    uploads: Sequence[Upload], assignment: Assignment, *, siblings: bool = False
) -> Submission:
    """Reads files, folders and zips as one submission.

    With `siblings`, what a lone file imports or opens is read from its folder. In a class, those
    files would be classmates'.
    """
    if siblings:  # the user's own files, so a link is theirs to follow
        uploads = [Upload(name, path.resolve()) for name, path in uploads]
    try:
        return _read(uploads, assignment, siblings)
    except Refused as refusal:
        problem = f"This submission was not opened, because it {refusal}."
        return Submission(problem=f"{problem} Hand in {assignment.file}.")


def submission_at(path: Path, assignment: Assignment) -> Submission:
    """Reads one folder, or one of the instructor's files as if it had the assignment's name."""
    name = assignment.file if path.is_file() else path.name
    return read_submission([Upload(name, path)], assignment)


def exact_names(assignment: Assignment) -> tuple[str, str]:
    """What the work is called, as a file and as a notebook."""
    return assignment.file, f"{assignment.module}.ipynb"


def student_name(text: str) -> str:
    """The name on a file's `# Name:` line, or "" if nobody has filled that in."""
    line = _NAME_LINE.search(text)
    written = line[1][:_LONGEST_NAME] if line else ""
    words = "".join(letter if letter.isprintable() else " " for letter in written).split()
    name = unicodedata.normalize("NFC", " ".join(words)).strip("_# ")
    if not any(map(str.isalnum, name)) or "your name" in name.lower():
        return ""
    return name


def _read(uploads: Sequence[Upload], assignment: Assignment, siblings: bool) -> Submission:
    files = list_files(uploads)
    provided = provided_by(assignment)
    python = [_with_errors_to_show(file, assignment) for file in files if file.text is not None]
    own = [file for file in python if _proper_name(file) not in provided.programs]
    chosen = _choose(own, assignment)
    if not chosen:
        problem = _why_nothing_is_graded(files, assignment)
        return Submission(problem=problem, unreadable=any(file.unreadable for file in files))

    main, *rivals = chosen
    helpers = [file for file in python if file is not main]
    beside = []
    if siblings and len(uploads) == 1 and uploads[0].name == main.name:
        beside = _files_beside(uploads[0].path, main.text or "", provided)
    sources = _sources_of(main, helpers + beside, assignment)
    all_code = "\n".join(text for _, text in sources.values())
    data = _data_files(files + beside, main.folder, all_code, provided)
    name = student_name(main.text or "")
    notes, flags = _remarks(main, rivals, files, assignment)
    if not name and _NAME_LINE.search(main.text or "") and not assignment.deductions["no-name"]:
        notes += (_ABOUT_A_BLANK_NAME,)
    return Submission(
        sources=sources,
        name=name,
        notes=notes,
        flags=flags,
        deductions=_deductions(main, helpers, name, assignment),
        data_files=_files_asked_for(files + beside, sources, provided) | data,
    )


def _with_errors_to_show(file: File, assignment: Assignment) -> File:
    """A notebook with no work but in broken cells keeps them, so that the error is explained."""
    if file.notebook and not _amount_written(file, assignment):
        return file._replace(text=file.notebook.as_written, notebook=None)
    return file


# What the assignment provides


class Provided(NamedTuple):
    """The starter's programs and data files."""

    programs: dict[str, tuple[str, str]]  # each one's name and text, by its name in lower case
    data: dict[str, bytes]
    own_text: str  # of the tests and the solution, which name the files that they deal with

    @property
    def asked_for(self) -> list[str]:
        """The names that the tests may give to gradescope-utils' `check_submitted_files`."""
        calls = " ".join(re.findall(r"check_submitted_files\([^)]*", self.own_text))
        if not calls:
            return []
        names = _QUOTED.findall(calls) or _QUOTED.findall(self.own_text)  # or it gets a variable
        return list(filter(_is_inside, names))


@cache
def provided_by(assignment: Assignment) -> Provided:
    """The assignment's provided files. They are read once, and not for each student."""
    programs = {}
    for path in assignment.provided_files():
        programs[path.name.lower()] = (path.name, decode(path.read_bytes()))
    contents = {name: (assignment.starter / name).read_bytes() for name in assignment.data}
    own_files = [*assignment.test_files, assignment.solution / assignment.file]
    texts = [decode(path.read_bytes()) for path in own_files if path.is_file()]
    return Provided(programs, contents, "\n".join(texts))


# Which file is graded


def _choose(files: Sequence[File], assignment: Assignment) -> list[File]:
    """The file to grade, if there is one, and then others that the student may have meant.

    The exact name wins, else the only file that defines the functions, else the likeliest.
    All the files have text, and none is a provided program.
    """
    if len(files) == 1 and kinds.is_named_python(files[0].name):
        return [files[0]]  # which spares parsing it, some 6% of a correct submission's time
    candidates = _candidates(files, assignment)
    if not candidates:
        return []
    written = {file: _amount_written(file, assignment) for file in files}
    imported: set[str] = set()
    for file in candidates:
        imported |= code.imported_names(file.text or "") - {kinds.intended_stem(file.name)}

    def is_helper(file: File) -> bool:
        return kinds.intended_stem(file.name) in imported

    def likelihood(file: File) -> tuple[object, ...]:
        copy_numbers = [int(number) for number in re.findall(r"\d{1,9}", file.base_name)]
        return (
            written[file] > 0,
            kinds.intended_stem(file.name).lower() == assignment.module.lower(),
            not is_helper(file),
            written[file],
            kinds.is_named_python(file.name),
            kinds.suffix_of(file.name) != "ipynb",  # a file exported from it is the finished work
            -file.name.count("/"),
            copy_numbers,  # a browser numbers the later download
            len(file.text or ""),
        )

    best = max(candidates, key=likelihood)
    fuller = [file for file in files if written[file] > written[best]]
    rivals = []
    for file in dict.fromkeys(candidates + fuller):
        if file.text != best.text and not is_helper(file):
            rivals.append(file)
    return [best, *rivals]


def _candidates(files: Sequence[File], assignment: Assignment) -> list[File]:
    exact = [file for file in files if file.base_name in exact_names(assignment)]
    if exact:
        return exact
    wanted = _judged_names(assignment)
    defining = [file for file in files if code.defined_functions(file.text or "", wanted)]
    if defining:
        return defining
    return [file for file in files if kinds.is_named_python(file.name)]


def _amount_written(file: File, assignment: Assignment) -> int:
    """How many of the functions it fills in. For a script, 1 if it has any code at all."""
    wanted = _judged_names(assignment)
    if wanted:
        return len(code.written_functions(file.text or "", wanted))
    return int(code.has_statements(file.text or ""))


def _judged_names(assignment: Assignment) -> set[str]:
    """The functions and classes that the work must define. Existing tests need not list them."""
    judged = {check.function.partition(".")[0] for check in assignment.checks}
    return {*assignment.functions, *judged} - {WHOLE_PROGRAM}


# The modules that it imports, and the data that it reads


def _sources_of(main: File, others: Sequence[File], assignment: Assignment) -> Sources:
    """The graded file, and all that it imports from the student or the starter, directly or not."""
    importable = _modules_among([file for file in others if file.text is not None], main.folder)
    for file, text in provided_by(assignment).programs.values():
        module = file.removesuffix(".py")
        if file in assignment.protected or module not in importable:
            importable[module] = {module: (file, text)}
    importable.pop(assignment.module, None)

    sources = {assignment.module: (main.base_name, main.text or "")}
    unread = [main.text or ""]
    while unread:
        for name in sorted(code.imported_names(unread.pop()) & importable.keys()):
            found = importable.pop(name)
            if not any(module.startswith(_THE_KIT) for module in found):
                sources |= found
                unread += [text for _, text in found.values()]
    return sources


def _modules_among(files: Sequence[File], folder: str) -> dict[str, Sources]:
    """The files as `import` would find them from `folder`, by top-level name.

    The folder ends in "/" or is empty.
    """
    found: dict[str, Sources] = {}
    # The shorter of two names comes last and wins: `tools.py` over `tools (1).py`.
    for file in sorted(files, key=lambda file: -len(file.name)):
        if file.name.startswith(folder):
            name = file.name.removeprefix(folder)
            parts = [*name.split("/")[:-1], kinds.intended_stem(name)]
            module = ".".join(parts).removesuffix(".__init__")
            found.setdefault(parts[0], {})[module] = (name, file.text or "")
    for file in files:  # an upload can lose its folders, and students extend sys.path
        stem = kinds.intended_stem(file.name)
        if stem not in sys.stdlib_module_names:
            found.setdefault(stem, {stem: (file.base_name, file.text or "")})
    return found


def _files_beside(path: Path, text: str, provided: Provided) -> list[File]:
    """The files near `path` that its `text` imports or names in quotes, directly or not."""
    found: dict[str, list[File]] = {path.name: []}
    unread = [text]
    while unread:
        names = {*_paths_named_in(unread.pop(), path.parent), *provided.asked_for}
        for name in sorted(names - found.keys()):
            if os.path.exists(path.parent / name):
                found[name] = list_files([Upload(name, path.parent / name)])
                unread += [file.text for file in found[name] if file.text]
    return [file for files in found.values() for file in files]


def _paths_named_in(text: str, folder: Path) -> Iterator[str]:
    for module in code.imported_names(text):
        yield from (module, f"{module}.py")
    for quoted in _QUOTED.findall(text):
        name = re.sub(r"\\+", "/", quoted).removeprefix("./")
        if _is_inside(name) and kinds.may_be_data(name):
            yield as_on_disk(os.fspath(folder), name)


def _is_inside(name: str) -> bool:
    return not kinds.is_clutter(name) and not Path(name).anchor  # `..` counts as clutter


def _files_asked_for(files: list[File], sources: Sources, provided: Provided) -> dict[str, bytes]:
    """Those that the tests want handed in. One that is not text, such as a PDF, comes empty."""
    found = {}
    for name in set(provided.asked_for) - {file for file, _ in sources.values()}:
        for file in files:
            if f"/{file.name}".endswith(f"/{name}"):
                found[name] = file.data or (file.text or "").encode(errors="replace")
    return dict(sorted(found.items()))


def _data_files(
    files: Sequence[File], folder: str, text: str, provided: Provided
) -> dict[str, bytes]:
    """The assignment's data, and the student's files that `text` may read, by path from `folder`.

    A file that the assignment deals with is never the student's copy. That may be left over from a
    trial run, and would spoil what a check finds.
    """
    own: dict[str, bytes] = {}
    provided_names = set(map(folded, provided.data))
    own_text = folded(provided.own_text)
    for file in files:
        if file.data is None or not file.name.startswith(folder) or len(own) == _MOST_DATA_FILES:
            continue
        name = file.name.removeprefix(folder)
        is_the_assignments = folded(name) in provided_names or re.search(
            rf"""["'/]{re.escape(folded(file.base_name))}["']""", own_text
        )
        if f".{kinds.suffix_of(file.name)}" in text.lower() and not is_the_assignments:
            own[name] = file.data
    return own | provided.data


# What the student and the instructor are told


def _proper_name(file: File) -> str:
    """The name that the file had before anything renamed it, in lower case."""
    return kinds.intended_stem(file.name).lower() + ".py"


def _deductions(
    main: File, others: Sequence[File], name: str, assignment: Assignment
) -> tuple[Deduction, ...]:
    """What the form of the submission costs. `name` is from its `# Name:` line."""
    reasons = {}
    changed = _changed_provided_file(others, assignment)
    if changed:
        reasons["provided-code-changed"] = (
            f"{changed} is provided and must stay as it is, but the code in your copy differs."
        )
    if _pays_for_file_name(main, assignment):
        reasons["wrong-file-name"] = _about_file_name(main, assignment)
    if assignment.deductions["no-name"] and not name:
        reasons["no-name"] = "Your file must have a `# Name:` line with your name on it."
    return tuple(Deduction(id, assignment.deductions[id], why) for id, why in reasons.items())


def _remarks(
    main: File, rivals: Sequence[File], files: Sequence[File], assignment: Assignment
) -> tuple[tuple[str, ...], tuple[Flag, ...]]:
    """The notes for the student, and the flags for the instructor."""
    notes = []
    flags = []
    if kinds.suffix_of(main.name) == "ipynb":
        notes.append(f"The code cells of {main.base_name} were graded in order, as one file.")
    elif main.base_name != assignment.file and not _pays_for_file_name(main, assignment):
        notes.append(f"{_about_file_name(main, assignment)} That costs nothing.")
    if main.notebook:
        notes += main.notebook.errors[:_MOST_LISTED]
    if rivals:
        names = listed([file.name for file in rivals], most=_MOST_LISTED)
        notes.append(
            f"Several files could be your work. The one graded is {main.name}, not {names}."
        )
        flags.append(Flag("several-files", f"Graded {main.name}, but the work may be in {names}."))
    refused = [_described(file) for file in files if file.refused]
    if refused:
        notes.append(f"Not opened: {listed(refused, most=_MOST_LISTED)}.")
        flags.append(Flag("file-not-opened", notes[-1]))
    return tuple(notes), tuple(flags)


def _why_nothing_is_graded(files: Sequence[File], assignment: Assignment) -> str:
    """Says what was handed in instead of the work."""
    if not files:
        return f"There is no {assignment.file}: the folder is empty."
    found = []
    for file in sorted(files, key=lambda file: not file.remark):
        if _proper_name(file) in provided_by(assignment).programs:
            file = file._replace(remark="a provided program")
        found.append(_described(file))
    return (
        f"There is no Python file to grade. Found: {listed(found, most=_MOST_LISTED)}."
        f" Hand in {assignment.file}, saved as plain text."
    )


def _changed_provided_file(files: Sequence[File], assignment: Assignment) -> str:
    programs = provided_by(assignment).programs
    protected = {name.lower() for name in assignment.protected} & programs.keys()
    for file in files:
        name = _proper_name(file)
        if name in protected and not code.same_code(file.text or "", programs[name][1]):
            return file.base_name
    return ""


def _pays_for_file_name(main: File, assignment: Assignment) -> bool:
    if not assignment.deductions["wrong-file-name"]:
        return False
    return not re.fullmatch(rf"{assignment.module}{_COPY_NUMBER}\.(py|ipynb)", main.base_name)


def _about_file_name(main: File, assignment: Assignment) -> str:
    return f"Your file is called {main.base_name}; the handout asks for {assignment.file}."


def _described(file: File) -> str:
    return f"{file.base_name} ({file.remark})" if file.remark else file.base_name


# A submission as its result recorded it


def recorded_result(path: Path) -> Result | None:
    """The result that the file holds, or None if it is anything else."""
    if path.suffix.lower() != ".json":
        return None
    try:
        return Result.from_json(decode(path.read_bytes()))
    except (OSError, ValueError, TypeError, AttributeError, RecursionError):
        return None


def submission_of(result: Result, assignment: Assignment) -> Submission:
    """The code and data that were graded, with the deductions that their files earned."""
    if not result.listings:
        return Submission(problem=result.message or "That result holds no code.")
    main, *helpers = [File(listing.file, listing.text) for listing in result.listings]
    own_data = {file.file: file.text.encode("latin-1") for file in result.data_files}
    # Grading finds a wrong name again by itself.
    earned = [each for each in result.deductions if each.id != "wrong-name"]
    return Submission(
        sources=_sources_of(main, helpers, assignment),
        name=result.name,
        deductions=tuple(earned),
        data_files=own_data | provided_by(assignment).data,
    )
