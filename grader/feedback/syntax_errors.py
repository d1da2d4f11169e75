"""Explains a file that does not compile."""

import re
from dataclasses import replace
from itertools import pairwise

from grader.feedback.finding import Finding, Place
from grader.result import Mistake
from grader.sandbox.program import Module

_LONGEST_MESSAGE = 200  # characters of Python's own message
_LONGEST_LINE = 300  # characters that are searched for a habit
_INDENT = 4  # spaces, as editors make it
_STRING_OR_COMMENT = re.compile(r"""\"[^"]*"|'[^']*'|#.*""")

# Text that is not Python at all, and came into the file from somewhere else.
_LEFTOVERS = {
    r"(<{7}|>{7})( |$)|={7}$": (
        "This line is a conflict marker, which git left when it merged two versions of the file. "
        "Keep the version that you want, and delete the marker lines."
    ),
    r"\s*(![a-zA-Z]|%%?[a-zA-Z]|(pip3? install|pytest|python3? \w+\.py|git \w+)( |$))": (
        "This line is a command for a notebook or a terminal, and is not Python. "
        "Take it out of the file."
    ),
    r"Python \d\.\d+\.\d+|Type \"help\"|=+ RESTART|>>>( |$)": (
        "This line comes from IDLE's shell window, or another Python prompt, and is not code. "
        "Save your program from an editor window (in IDLE: File, New File), without the prompts."
    ),
    r"\s*```": "This line marks code in a web page or a chat, and is not Python. Take it out.",
}

# Each pattern is sought in the line that Python stopped at, without its strings and comment.
_HABITS = {
    "[“”‘’]": "This line has a word processor's curly quotes. Python needs straight ones.",
    "[\u00a0\u200b\ufeff]": (
        "This line holds an invisible character, probably from pasting. Type the line again."
    ),
    "[–—−]": "This line has a long dash where Python needs a plain minus sign.",
    r"^\s*(//|/\*)": "A Python comment starts with #.",
    r"&&|\|\|": "Python writes `and` and `or` for && and ||.",
    r"\w(\+\+|--)\s*($|[;)])|\](\+\+|--)": "Python has no ++ or --. It has += and -=.",
    r"\belse\s+if\b": "Python writes `else if` as `elif`.",
    r"^\s*else\s*[^:\s].*:$": "`else` takes no condition. `elif` does.",
    r"\bfor\s*\(.*;": "A Python `for` loop has the form `for name in ...:`, with no semicolons.",
    r"(\)|else)\s*\{\s*$|^\s*\}\s*(else.*)?$": (
        "Python marks a block with a colon and indentation, not with braces."
    ),
    r"^\s*(int|boolean|double|String|var|public|static|void)(\[\])*\s+\w": (
        "Python needs no type before a name."
    ),
    r"=<|=>|=!": "The comparisons are written <=, >= and !=, with the = last.",
    r"!(?!=)": "Python writes `not` for !.",
    r"^\s*print\s+[^(\s]": "In Python 3, `print` needs brackets around what it prints.",
    r"^\s*(if|elif|while)\b[^(]*[^=!<>:]=[^=]": "In a condition, == compares. A single = assigns.",
    r"^\s*(else|try|except|(def|class|if|elif|while|except|for.* in)\b[^:]*[\w)\]'\"])$": (
        "This line needs a colon at its end."
    ),
    r"^\s*else\s*:$": "An `else` must directly follow the block that it belongs to, in its column.",
}


def syntax_mistake(module: Module, checks: tuple[str, ...]) -> Mistake:
    """The mistake for a module that does not compile, with a caret at the place."""
    error = module.error or SyntaxError()
    lines = module.text.split("\n")
    number = min(max(error.lineno or 1, 1), len(lines))
    if "unindent" in str(error.msg):
        number = _odd_start(lines[:number]) or number
    line = lines[number - 1]
    advice = _advice(error, line, module.text)
    column = min(max(error.offset or 1, 1), len(line) + 1) if number >= (error.lineno or 0) else 1
    seen = f"Python says: {str(error.msg)[:_LONGEST_MESSAGE]}. {advice}".replace("?.", "?")
    finding = Finding("syntax-error", seen=seen, place=Place(module.file, number))
    return replace(finding.worded(None, checks), column=column)


def _odd_start(lines: list[str]) -> int:
    """A block's first line, if that is too far in. Python notices only at a later line."""
    depths = [len(line) - len(line.lstrip()) for line in lines]
    code = [at for at, line in enumerate(lines) if line.partition("#")[0].strip()]
    for heading, first in reversed(list(pairwise(code))):
        if depths[heading] < depths[-1]:
            return first + 1 if depths[heading] + _INDENT == depths[-1] else 0
    return 0


def _advice(error: SyntaxError, line: str, text: str) -> str:
    for pattern, advice in _LEFTOVERS.items():
        if re.match(pattern, line):
            return advice
    if isinstance(error, IndentationError):
        has_tabs = re.search(r"^ *\t", text, re.MULTILINE)
        has_spaces = re.search(r"^\t* ", text, re.MULTILINE)
        if has_tabs and has_spaces:
            return (
                "The file is indented with both tabs and spaces, which look alike. Use only spaces."
            )
        if "expected an indented" in str(error.msg):
            return "A line with a colon needs indented code below it, even if that is only `pass`."
        return (
            "The lines of a block must start in the same column, "
            "further in than the line with the colon."
        )
    uncommented = re.sub(r"\s*#[^\"']*$", "", line[:_LONGEST_LINE])
    code = _STRING_OR_COMMENT.sub('""', uncommented).rstrip()
    for pattern, advice in _HABITS.items():
        if re.search(pattern, code):
            return advice
    return ""
