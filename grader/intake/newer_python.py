"""Finds what runs on this Python, but would fail on the older one that grades."""

import ast
import io
import sys
import tokenize
from collections.abc import Iterable, Iterator

from grader.intake import code
from grader.result import Listing

Version = tuple[int, int]
TooNew = tuple[int, str]  # a line, and why the older Python fails on it

# What each version added to the modules that a first course uses, found by comparing their `dir()`.
_NEW_NAMES: dict[Version, str] = {
    (3, 11): """
        tomllib builtins.ExceptionGroup math.cbrt math.exp2 enum.StrEnum enum.verify datetime.UTC
        operator.call re.NOFLAG contextlib.chdir typing.Self typing.Never typing.LiteralString
        typing.Required typing.NotRequired typing.Unpack typing.TypeVarTuple typing.assert_never
        typing.assert_type typing.reveal_type
    """,
    (3, 12): """
        itertools.batched math.sumprod random.binomialvariate typing.override typing.TypeAliasType
        collections.abc.Buffer csv.QUOTE_NOTNULL csv.QUOTE_STRINGS os.path.splitroot
    """,
    (3, 13): """
        math.fma statistics.kde statistics.kde_random copy.replace re.PatternError typing.ReadOnly
        typing.TypeIs
    """,
    (3, 14): """
        annotationlib compression functools.Placeholder operator.is_none operator.is_not_none
        heapq.heapify_max heapq.heappop_max heapq.heappush_max heapq.heappushpop_max
        heapq.heapreplace_max builtins.float.from_number datetime.date.strptime
        datetime.time.strptime
    """,
    (3, 15): """
        builtins.frozendict builtins.sentinel math.fmax math.fmin math.integer math.isnormal
        math.issubnormal math.signbit re.prefixmatch typing.TypeForm
    """,
}


def notes_on_newer_python(listings: Iterable[Listing], version: Version) -> tuple[str, ...]:
    """A warning about the first such line of each file."""
    if sys.version_info[:2] <= version:
        return ()
    notes = []
    for listing in listings:
        for line, why in sorted(_too_new_in(listing.text, version))[:1]:
            notes.append(
                f"Line {line} of {listing.file} runs on your Python, but your work is graded with"
                f" Python {version[0]}.{version[1]}, which {why}."
                " Write it another way before you hand it in."
            )
    return tuple(notes)


def _too_new_in(text: str, version: Version) -> Iterator[TooNew]:
    if not code.compiles(text):
        return  # no Python reads it, and the grade says so
    if version < (3, 12) <= sys.version_info:
        yield from _in_f_strings(text)
    tree = code.parsed(text, version)
    if isinstance(tree, SyntaxError):
        yield tree.lineno or 1, f"cannot read it: {tree.msg[:1].lower()}{tree.msg[1:]}"
        return
    if version < (3, 11):
        yield from _starred_indexes(tree)
    too_new = set()
    for since, names in _NEW_NAMES.items():
        if version < since <= sys.version_info:
            too_new.update(names.split())
    for line, name in _library_names(tree):
        if name in too_new:
            yield line, f"has no `{name.removeprefix('builtins.')}`"


def _in_f_strings(text: str) -> Iterator[TooNew]:
    """What Python 3.12 began to allow in an f-string's braces. `feature_version` misses these."""
    open_quotes: list[str] = []
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        kind = tokenize.tok_name[token.type]
        if kind == "FSTRING_END":
            open_quotes.pop()
        around = open_quotes[:-1] if kind == "FSTRING_MIDDLE" else open_quotes
        what = _new_inside_braces(token.string, kind, around)
        if what:
            yield token.start[0], f"cannot read it: {what}"
        if kind == "FSTRING_START":
            open_quotes.append(token.string.lstrip("fFrR"))


def _new_inside_braces(token: str, kind: str, quotes_around: list[str]) -> str:
    if not quotes_around:
        return ""
    if any(quote in token for quote in quotes_around):
        return "the quotes around an f-string are used again inside its braces"
    if "\\" in token:
        return "there is a backslash inside an f-string's braces"
    if kind == "COMMENT":
        return "there is a comment inside an f-string's braces"
    if "\n" in token and any(len(quote) == 1 for quote in quotes_around):
        return "there is a line break inside an f-string's braces"
    return ""


def _starred_indexes(tree: ast.AST) -> Iterator[TooNew]:
    """`grid[*square]`, new in Python 3.11, which `feature_version` misses too."""
    for node in ast.walk(tree):
        match node:
            case ast.Subscript(slice=ast.Tuple(elts=[first, *_] as parts) as index):
                has_brackets = index.col_offset != first.col_offset
                if not has_brackets and any(isinstance(part, ast.Starred) for part in parts):
                    yield node.lineno, "cannot read a `*` before an index in square brackets"


def _library_names(tree: ast.AST) -> Iterator[tuple[int, str]]:
    """Each line with the full names that it may use: `m.cbrt` after `import math as m`."""
    imported = {}
    starred, own = {"builtins"}, set()
    for node in ast.walk(tree):
        match node:
            case ast.Import(aliases):
                for alias in aliases:
                    package = alias.name.partition(".")[0]
                    imported[alias.asname or package] = alias.name if alias.asname else package
                    yield from [(node.lineno, package), (node.lineno, alias.name)]
            case ast.ImportFrom(str(module), aliases):
                yield node.lineno, module.partition(".")[0]
                for alias in aliases:
                    imported[alias.asname or alias.name] = f"{module}.{alias.name}"
                    yield node.lineno, f"{module}.{alias.name}"
                    if alias.name == "*" and module in sys.stdlib_module_names:
                        starred.add(module)
            case ast.Name(name, ast.Store()) | ast.arg(name):
                own.add(name)
            case ast.FunctionDef(name) | ast.ClassDef(name):
                own.add(name)
    for node in ast.walk(tree):
        match node:
            case ast.Name(first) | ast.Attribute(ast.Name(first) | ast.Attribute(ast.Name(first))):
                rest = ast.unparse(node).removeprefix(first)
                if first in own:
                    continue
                if first in imported:
                    yield node.lineno, imported[first] + rest
                else:
                    yield from ((node.lineno, f"{module}.{first}{rest}") for module in starred)
