"""Questions about a file's code, answered without running it, and even when it does not compile."""

import ast
import difflib
import re
import warnings
from collections.abc import Collection

_ALIKE = 0.75  # looser than grading, which decides for itself whether a name is near enough
_MOST_DEFINITIONS = 200  # far more than any assignment has; it bounds the cost of comparing names
_DEFINITION = re.compile(r"^[ \t]*(?:def|class)[ \t]+(\w{1,80})", re.MULTILINE)
_LOADS_BY_NAME = re.compile(r"importlib|__import__|runpy|\bexec\(")
_QUOTED_MODULE = re.compile(r"""["'/](\w+)["'.]""")
_CANNOT_PARSE = (SyntaxError, ValueError, RecursionError, MemoryError)


def imported_names(text: str) -> set[str]:
    """Every word on a line that imports. A word too many does no harm."""
    words: set[str] = set()
    for line in text.replace("\\\n", " ").split("\n"):
        if "import" in line:
            words.update(re.findall(r"\w+", line.partition("#")[0]))
    if _LOADS_BY_NAME.search(text):
        words.update(_QUOTED_MODULE.findall(text))
    return words


def defined_functions(text: str, wanted: Collection[str]) -> set[str]:
    """The file's names for any of the wanted functions and classes, near names included."""
    targets = [_squashed(name) for name in wanted]
    found = set()
    for name in _DEFINITION.findall(text)[:_MOST_DEFINITIONS]:
        if name in wanted or difflib.get_close_matches(_squashed(name), targets, 1, _ALIKE):
            found.add(name)
    return found


def written_functions(text: str, wanted: Collection[str]) -> set[str]:
    """As `defined_functions`, less those whose body is still empty."""
    names = defined_functions(text, wanted)
    if not names:
        return names
    tree = _tree_of_real_work(text)
    if tree is None:
        return names
    written = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.body:
            written.add(node.name)
    return names & written


def has_statements(text: str) -> bool:
    """Whether there is more in the file than comments and docstrings."""
    tree = _tree_of_real_work(text)
    return tree is None or bool(tree.body)


def same_code(one: str, other: str) -> bool:
    """Whether two files are the same apart from comments, docstrings and spacing."""
    if one == other:
        return True
    first = _tree_of_real_work(one)
    second = _tree_of_real_work(other)
    if first is None or second is None:
        return False
    try:
        return ast.dump(first) == ast.dump(second)
    except RecursionError:
        return False


def compiles(text: str) -> bool:
    """Whether this Python can read the text."""
    return syntax_error(text) is None


def syntax_error(text: str) -> SyntaxError | None:
    """Why this Python cannot read the text, if it cannot."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(text, "", "exec", dont_inherit=True)
    except SyntaxError as error:
        return error
    except _CANNOT_PARSE as error:
        return SyntaxError(str(error) or "the code is nested too deeply")
    return None


def parse(text: str) -> ast.Module | None:
    """The syntax tree, or None if there is none."""
    if not compiles(text):  # this refuses nesting so deep that building the tree would crash
        return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text)
    except _CANNOT_PARSE:
        return None


def _tree_of_real_work(text: str) -> ast.Module | None:
    tree = parse(text)
    if tree is None:
        return None
    for node in ast.walk(tree):
        for _, parts in ast.iter_fields(node):
            if isinstance(parts, list):
                parts[:] = [part for part in parts if not _does_nothing(part)]
    return tree


def _does_nothing(node: object) -> bool:
    match node:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
    return False


def _squashed(name: str) -> str:
    return name.replace("_", "").lower()
