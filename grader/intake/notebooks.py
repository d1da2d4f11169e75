"""Reads the code cells of a Jupyter notebook as one Python file that does what they do.

Jupyter runs each cell alone, after IPython's `inputtransformer2` has made Python of it. Here each
line of a cell stays one line, under a comment that gives the cell's number.
"""

import ast
import json
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from grader.intake import code, limits

_PROMPT = re.compile(r"^(?:>>>|\.\.\.|In \[\d+\]:| *\.{3,}:)(?: |$)", re.MULTILINE)
_CELL_MAGIC_OF_PYTHON = re.compile(r"%%(time|capture|prun|(write)?file .*\.py)\b")
# IPython takes these for magics even without their `%`, where they are all that a cell holds.
_BARE_MAGIC = re.compile(
    r"(pip3?|conda|ls|dir|cd|pwd|cat|clear|cls|whos?|history|reset|run|matplotlib|timeit|load_ext)"
    r"( +(?![-/]+=)[-\w'\"./~].*)?"
)
_TIMED = re.compile(r"([\w., \t]+=[ \t]*)?%time +(.+)")
_FROM_A_MAGIC = re.compile(r"""([\w., \t[\]'"]+=[ \t]*)[!%].*""", re.DOTALL)
_MAGIC_OR_HELP = re.compile(r"[!%?].*|[/,;]\w.*|[\w.*\[\]-]+\?\??\s*", re.DOTALL)
_FUTURE_IMPORT = re.compile(r"from +__future__ +import\b")
_GLOBAL = re.compile(r"global [\w, ]+(#.*)?$")  # a file may not have it after the name's first use
_AWAITS_OUTSIDE = re.compile(r"('await'|'?async).* outside")  # in Python's own message
_DISPLAY_IMPORT = re.compile(r"from IPython\.display import (?:(?:display|clear_output)[, ]*)+$")
_STAND_INS = {"display": "print", "clear_output": "lambda wait=False: None"}

_LINE = re.compile(r"(?:\\\n|.)*")
# What decides where a statement ends: strings, comments, brackets and line ends.
_TOKEN = re.compile(
    r"""('''|\"\"\")(?:\\.|.)*?(?:\1|\Z)|(['"])(?:\\.|[^\n])*?(?:\2|$)|#[^\n]*|\\\n|[][(){}\n]""",
    re.DOTALL | re.MULTILINE,
)


class Notebook(NamedTuple):
    """The code of a notebook. The two texts differ only in the cells that Python cannot read."""

    code: str  # in which such cells are comments, so that they cost only what they define
    as_written: str
    errors: tuple[str, ...]  # a sentence on each such cell


def is_notebook(text: str) -> bool:
    """Whether the text is a notebook's JSON, whatever the file is called."""
    return text.lstrip().startswith("{") and '"cell_type"' in text


def read(text: str) -> Notebook | None:
    """The code cells in order, or None if the notebook is damaged or they are too long."""
    try:
        cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
        sources = ["".join(cell["source"]) for cell in cells]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    if sum(map(len, sources)) > limits.MAX_SOURCE_BYTES:
        return None
    future_imports: list[str] = []
    cells = [_as_python(source, future_imports) for source in sources]
    opening = [*future_imports, *_stand_ins("\n".join(cells))]
    return _joined(opening, cells)


def _joined(opening: list[str], cells: list[str]) -> Notebook:
    runnable = "\n".join(opening).splitlines()
    as_written = list(runnable)
    errors = []
    for number, cell in enumerate(cells, 1):
        if not cell:
            continue
        heading = ["", f"# Code cell {number}"] if runnable else [f"# Code cell {number}"]
        as_written += [*heading, *cell.split("\n")]
        error = code.parsed(cell)
        if isinstance(error, SyntaxError):
            line = len(runnable) + len(heading) + min(error.lineno or 1, cell.count("\n") + 1)
            reason = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
            errors.append(
                f"Code cell {number} is left out, with all that it defines, because Python cannot"
                f" read it: {reason} (line {line} of the graded code)."
            )
            cell = _as_comments(cell)
        runnable += [*heading, *cell.split("\n")]
    return Notebook("\n".join(runnable) + "\n", "\n".join(as_written) + "\n", tuple(errors))


def _stand_ins(text: str) -> Iterator[str]:
    """Lines that define what Jupyter provides for showing things, if the notebook calls on it."""
    for name, stand_in in _STAND_INS.items():
        is_called = re.search(rf"(?<![\w.]){name}\(", text)
        if is_called and not re.search(rf"\bdef +{name}\b", text):
            yield f"{name} = {stand_in}  # in place of Jupyter's"


def _as_python(cell: str, future_imports: list[str]) -> str:
    """Adds the cell's `__future__` imports to `future_imports`: a file must have those first."""
    cell = _tidied(cell)
    if _BARE_MAGIC.fullmatch(cell):
        return _as_comments(cell)
    if cell.startswith("%%") and not _CELL_MAGIC_OF_PYTHON.match(cell):
        return _as_comments(cell)  # it is in another language
    if cell.startswith("%%"):
        magic, _, body = cell.partition("\n")
        cell = f"# {magic}\n{_unindented(body)}"
    lines = []
    for line in _logical_lines(cell):
        if _FUTURE_IMPORT.match(line) and code.compiles(line):
            future_imports.append(line)
            lines.append(_as_comments(line))
        elif _GLOBAL.match(line) or _DISPLAY_IMPORT.match(line):
            lines.append(_as_comments(line))
        else:
            statement = line.lstrip(" \t")
            lines.append(line.removesuffix(statement) + _without_magic(statement))
    return _without_awaits("\n".join(lines))


def _without_awaits(cell: str) -> str:
    """A cell may `await` outside any function. A file may not, so such a statement is left out."""
    lines = cell.split("\n")
    if _AWAITS_OUTSIDE.match(str(code.parsed(cell))):
        for statement in ast.parse(cell).body:
            span = slice(statement.lineno - 1, statement.end_lineno)
            if _AWAITS_OUTSIDE.match(str(code.parsed("\n".join(lines[span])))):
                lines[span] = map(_as_comments, lines[span])
    return "\n".join(lines)


def _tidied(cell: str) -> str:
    """Without blank lines around it, and without the indent and prompts of pasted code."""
    cell = re.sub(r"\r\n?", "\n", cell).replace("\0", "").encode(errors="replace").decode()
    blank_start = cell.removesuffix(cell.lstrip())
    cell = _unindented(cell[blank_start.rfind("\n") + 1 :].rstrip())
    if cell.startswith((">>>", "In [")):
        return _PROMPT.sub("", cell)
    return cell


def _unindented(cell: str) -> str:
    """IPython 9 removes the indent that all lines share, and earlier ones that of the first."""
    if not cell.startswith((" ", "\t")):
        return cell
    shared_removed = textwrap.dedent(cell)
    indent = shared_removed.removesuffix(shared_removed.lstrip(" \t"))
    if code.compiles(shared_removed):
        return shared_removed
    return "\n".join(line.removeprefix(indent) for line in shared_removed.split("\n"))


def _logical_lines(cell: str) -> Iterator[str]:
    """Each statement's lines together. A line that goes on with `%` or `!=` is thus no magic."""
    start = 0
    while start <= len(cell):
        line = _LINE.match(cell, start)
        assert line
        end = line.end()
        statement = line[0].lstrip()
        if _without_magic(statement) == statement:  # a magic's quotes and brackets need not close
            end = _end_of_statement(cell, start)
        yield cell[start:end]
        start = end + 1


def _end_of_statement(cell: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(cell, start):
        if token[0] in ("(", "[", "{"):
            depth += 1
        elif token[0] in (")", "]", "}"):
            depth -= 1
        elif token[0] == "\n" and depth <= 0:
            return token.start()
    return len(cell)


def _without_magic(statement: str) -> str:
    """Python in place of a magic, a shell command or a call for help. Other code stays as it is."""
    timed = _TIMED.fullmatch(statement)
    if timed:
        return "".join(timed.groups(""))
    assigned = _FROM_A_MAGIC.fullmatch(statement)
    if assigned:
        return f"{assigned[1]}[]  {_as_comments(statement)}"
    if _MAGIC_OR_HELP.fullmatch(statement):
        return f"pass  {_as_comments(statement)}"
    return statement


def _as_comments(lines: str) -> str:
    return "# " + lines.replace("\n", "\n# ")
