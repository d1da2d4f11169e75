"""Edits that only a failing run suggests: to an index that went negative, or to a text."""

import ast
import difflib
import re
from collections.abc import Iterator, Sequence

from grader.checks.failure import Failure
from grader.feedback.edits.edit import Edit, Rank, Replacement, changed, replacing, text
from grader.feedback.finding import Place, texts_given
from grader.feedback.parsed import Source
from grader.sandbox.scopes import names_in
from grader.texts import shared_start

_LEAST_LIKENESS = 0.6  # difflib's own measure of a close match
_LONGEST_TEXT = 200  # characters of one string; comparing longer ones takes too long
_MOST_WORDS = 12  # of the input
_MOST_REPEATS = 12  # of one string in an answer, as when a loop prints it


def is_computed(index: ast.expr) -> bool:
    """Whether an index is worked out. One that is written as -1 is negative on purpose."""
    return not isinstance(index, ast.Constant | ast.UnaryOp | ast.Tuple | ast.Slice)


def noting_indexes(source: Source) -> Edit:
    """An edit after which the code tells the worker's watcher of each computed index."""
    changes: dict[ast.AST, Replacement] = {}
    for (file, line), node in source.find(ast.Subscript):
        index, kind = node.slice, "negative-index"
        if isinstance(index, ast.Slice) and index.lower:
            index, kind = index.lower, "negative-slice"
        if is_computed(index):
            changes[index] = f"__note_index__({text(index)}, {file!r}, {line}, {kind!r})"
    return Edit(Rank.REMOTE, "", source.parts[0].tree, changes)


def guards(source: Source, lines: Sequence[Place]) -> Iterator[Edit]:
    """Edits after which nothing on these lines is reached through a negative index.

    They blame the first of the lines, or the test that should have kept its index in bounds.
    """
    indexes: dict[ast.AST, list[ast.expr]] = {}
    floors: dict[ast.AST, Replacement] = {}
    subscripts = [node for place in lines for node in source.at(place, ast.Subscript)]
    for node in subscripts:
        if is_computed(node.slice):
            user = source.enclosing(node, ast.Compare) or source.enclosing(node, ast.stmt) or node
            indexes.setdefault(user, []).append(node.slice)
        elif isinstance(node.slice, ast.Slice) and node.slice.lower:
            floors[node.slice.lower] = f"max(0, {text(node.slice.lower)})"
    if floors:
        yield Edit(Rank.HABIT, "negative-slice-start", next(iter(floors)), floors)
    if not indexes:
        return
    computed = [node for node in subscripts if is_computed(node.slice)]
    first = [node for node in computed if node.lineno == computed[0].lineno]
    subject = _bounds_test(max(first, key=lambda node: "-" in text(node.slice)), source)
    skipped = {holder: _guarded(holder, used) for holder, used in indexes.items()}
    yield Edit(Rank.HABIT, "negative-index-wrap", subject, skipped)
    zeroed: dict[ast.AST, Replacement] = {}
    for node in subscripts:
        used = [inner.slice for inner in ast.walk(node) if isinstance(inner, ast.Subscript)]
        if is_computed(node.slice) and isinstance(node.ctx, ast.Load):
            zeroed[node] = _guarded(node, list(filter(is_computed, used)))
    yield Edit(Rank.HABIT, "negative-index-wrap", subject, zeroed)


def _bounds_test(use: ast.Subscript, source: Source) -> ast.AST:
    """The nearest `if` around the use that limits its index from above, or else the use itself."""
    for holder in source.lineage(use):
        if not isinstance(holder, ast.If) or holder.test in source.lineage(use):
            continue
        for node in ast.walk(holder.test):
            match node:
                case ast.Compare(left=ast.Name() | ast.BinOp(), ops=[ast.Lt() | ast.LtE()]):
                    if names_in(node.left) & names_in(use.slice):
                        return holder.test
    return use


def _guarded(holder: ast.AST, indexes: list[ast.expr]) -> Replacement:
    tests = [f"not (isinstance({text(index)}, int) and {text(index)} < 0)" for index in indexes]
    is_safe = " and ".join(tests)
    if isinstance(holder, ast.stmt):
        return changed(ast.parse(f"if {is_safe}: pass").body[0], body=[holder])
    return f"{text(holder)} if {is_safe} else False"


def other_answers(failure: Failure, source: Source) -> Iterator[Edit]:
    """The expected answer, or an argument, for one of several `return`s. Not a text or a truth."""
    wrong = failure.mismatch
    if not wrong or wrong.aspect != "returned" or isinstance(wrong.expected, bool | str):
        return
    for place, line in source.find(ast.Return) if len(source.places(ast.Return)) > 1 else ():
        is_a_case = isinstance(line.value, ast.Name) and isinstance(source.parent(line), ast.If)
        if line.value and (not names_in(line) or (is_a_case and not source.loops_around(place))):
            for answer in (repr(wrong.expected), *(() if names_in(line) else source.parameters)):
                yield replacing(line, f"return {answer}", Rank.TELLING, "wrong-fixed-answer")


def rewordings(failure: Failure, source: Source) -> Iterator[Edit]:
    """Each string that is like a part of the expected answer or of the input, spelled as that."""
    mismatch = failure.mismatch
    actual = expected = ""
    are_texts = mismatch and type(mismatch.actual) is type(mismatch.expected) is str
    if mismatch and are_texts and mismatch.is_equality:
        actual, expected = mismatch.actual, mismatch.expected
    given = texts_given(failure)[:_MOST_WORDS]
    given += " ".join(given).split()[:_MOST_WORDS]
    constants = [node for _, node in source.find(ast.Constant)]
    in_the_code = {node.value for node in constants}
    for node in constants:
        written, holder = node.value, source.parent(node)
        if not isinstance(written, str) or len(written) > _LONGEST_TEXT:
            continue
        is_sought = isinstance(holder, ast.Compare | ast.List | ast.Tuple | ast.Set | ast.Dict)
        others = [*given, written.swapcase()] if is_sought else [written.swapcase()]
        if len(written) <= 1:
            others += sorted(set(" ".join(["", *given])))[:_MOST_WORDS]
        if actual or expected:
            others += _in_its_place(written, actual, expected)
        for wanted in dict.fromkeys(others):
            if wanted != written:
                rank = _rank_of_text(written, wanted, expected, wanted in in_the_code)
                reworded = changed(node, value=wanted)
                yield replacing(node, reworded, rank, "wrong-text", kind=(written, wanted))


def _rank_of_text(written: str, wanted: str, expected: str, is_in_the_code: bool) -> Rank:
    is_lacking = wanted in expected and not is_in_the_code and bool(_letters(wanted))
    if not _is_like(written, wanted):
        is_stray = wanted.isalpha() and (wanted == expected or written not in expected)
        return Rank.LIKELY if is_lacking and is_stray else Rank.REMOTE
    if is_lacking and wanted == expected:
        return Rank.HABIT  # no input could get it right
    return Rank.TELLING if _letters(written) == _letters(wanted) else Rank.LIKELY


def _in_its_place(written: str, actual: str, expected: str) -> Iterator[str]:
    """What the expected text may have where the actual one has this string."""
    first_difference = shared_start(actual, expected)
    earliest = max(0, first_difference - len(written))
    start = actual.find(written, earliest, first_difference + len(written))
    if start < 0:
        return
    # If the string is printed n times, each copy makes up 1/n of the difference in length.
    for repeats in range(1, _MOST_REPEATS + 1):
        growth, rest = divmod(len(expected) - len(actual), repeats)
        if not rest and len(written) + growth >= 0:
            yield expected[start : start + len(written) + growth]


def _is_like(written: str, wanted: str) -> bool:
    """Another word or another number is more likely to come from a wrong decision or sum."""
    if len(wanted) > _LONGEST_TEXT or re.findall(r"\d", written) != re.findall(r"\d", wanted):
        return False
    letters, wanted_letters = _letters(written), _letters(wanted)
    return difflib.SequenceMatcher(None, letters, wanted_letters).ratio() >= _LEAST_LIKENESS


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()
