"""Finds the indexes that turn out negative, and guards against them."""

import ast
from collections.abc import Collection, Iterator

from grader.feedback.edits.edit import Edit, Rank, Replacement, changed, text
from grader.feedback.finding import Place
from grader.feedback.source import Source


def is_computed(index: ast.expr | None) -> bool:
    """Whether an index is worked out. One that is written as -1 is negative on purpose."""
    return index is not None and not isinstance(
        index, ast.Constant | ast.UnaryOp | ast.Tuple | ast.Slice
    )


def note_indexes(tree: ast.stmt, file: str) -> None:
    """Changes a tree so that it tells the worker's watcher of each computed index."""
    subscripts = [node for node in ast.walk(tree) if isinstance(node, ast.Subscript)]
    for node in subscripts:
        match node.slice:
            case ast.Slice(lower=ast.expr() as start) as span if is_computed(start):
                span.lower = _noted(start, file, "negative-slice")
            case index if is_computed(index):
                node.slice = _noted(index, file, "negative-index")


def _noted(index: ast.expr, file: str, kind: str) -> ast.expr:
    details = [ast.Constant(file), ast.Constant(index.lineno), ast.Constant(kind)]
    call = ast.Call(ast.Name("__note_index__", ast.Load()), [index, *details], [])
    return ast.copy_location(call, index)


def guards(source: Source, lines: Collection[Place]) -> Iterator[Edit]:
    """Edits after which nothing on these lines is reached through a negative index."""
    indexes: dict[ast.AST, list[ast.expr]] = {}
    floors: dict[ast.AST, Replacement] = {}
    subscripts = [node for place, node in source.find(ast.Subscript) if place in lines]
    for node in subscripts:
        if is_computed(node.slice):
            indexes.setdefault(_smallest_skippable(node, source), []).append(node.slice)
        elif isinstance(node.slice, ast.Slice) and node.slice.lower:
            floors[node.slice.lower] = f"max(0, {text(node.slice.lower)})"
    if floors:
        yield Edit(Rank.HABIT, "negative-slice-start", next(iter(floors)), floors)
    if not indexes:
        return
    subject = next(node for node in subscripts if is_computed(node.slice))
    skipped = {holder: _guarded(holder, used) for holder, used in indexes.items()}
    yield Edit(Rank.HABIT, "negative-index-wrap", subject, skipped)
    zeroed: dict[ast.AST, Replacement] = {}
    for node in subscripts:
        used = [inner.slice for inner in ast.walk(node) if isinstance(inner, ast.Subscript)]
        if is_computed(node.slice) and isinstance(node.ctx, ast.Load):
            zeroed[node] = _guarded(node, list(filter(is_computed, used)))
    yield Edit(Rank.HABIT, "negative-index-wrap", subject, zeroed)


def _smallest_skippable(node: ast.AST, source: Source) -> ast.AST:
    """The comparison, or failing that the statement, that uses a value."""
    for holder in source.lineage(node):
        if isinstance(holder, ast.Compare | ast.stmt):
            return holder
    return node


def _guarded(holder: ast.AST, indexes: list[ast.expr]) -> Replacement:
    tests = [f"not (isinstance({text(index)}, int) and {text(index)} < 0)" for index in indexes]
    is_safe = " and ".join(tests)
    if isinstance(holder, ast.stmt):
        return changed(ast.parse(f"if {is_safe}: pass").body[0], body=[holder])
    return f"{text(holder)} if {is_safe} else False"
