"""Questions about a file's code, answered without running it, and even when it does not compile."""

import ast
import contextlib
import difflib
import re
import warnings
from collections.abc import Collection

Definition = ast.FunctionDef | ast.ClassDef

_ALIKE = 0.75  # looser than grading, which decides for itself whether a name is near enough
_MOST_DEFINITIONS = 200  # far more than any assignment has; it bounds the cost of comparing names
_DEFINITION = re.compile(r"^[ \t]*(?:def|class)[ \t]+(\w{1,80})", re.MULTILINE)
_LOADS_BY_NAME = re.compile(r"importlib|__import__|runpy|\bexec\(")
_QUOTED_MODULE = re.compile(r"""["'/](\w+)["'.]""")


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
    tree = _tree_of_real_work(text) if names else None
    if tree is None:
        return names
    definitions = [node for node in ast.walk(tree) if isinstance(node, Definition)]
    return names & {definition.name for definition in definitions if definition.body}


def has_statements(text: str) -> bool:
    """Whether there is more in the file than comments and docstrings."""
    tree = _tree_of_real_work(text)
    return tree is None or bool(tree.body)


def same_code(one: str, other: str) -> bool:
    """Whether two files are the same apart from comments, docstrings and spacing."""
    first, second = _tree_of_real_work(one), _tree_of_real_work(other)
    with contextlib.suppress(RecursionError):
        if first and second:
            return ast.dump(first) == ast.dump(second)
    return one == other


def compiles(text: str) -> bool:
    """Whether this Python can read the text."""
    return isinstance(parsed(text), ast.Module)


def parsed(text: str, version: tuple[int, int] | None = None) -> ast.Module | SyntaxError:
    """The syntax tree, or why this Python, or one of that older `version`, cannot read the text."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # Compiling refuses nesting so deep that building the tree would crash.
            compile(text, "", "exec", dont_inherit=True)
            return ast.parse(text, feature_version=version)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error) or "the code is nested too deeply")


def _tree_of_real_work(text: str) -> ast.Module | None:
    tree = parsed(text)
    if isinstance(tree, SyntaxError):
        return None
    for node in ast.walk(tree):
        for _, parts in ast.iter_fields(node):
            if isinstance(parts, list):
                parts[:] = [part for part in parts if not _does_nothing(part)]
    return tree


def _does_nothing(node: object) -> bool:
    is_literal = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_literal or isinstance(node, ast.Pass)


def _squashed(name: str) -> str:
    return name.replace("_", "").lower()
