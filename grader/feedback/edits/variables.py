"""Edits that use another of the function's variables, and edits that add or drop a line."""

import ast
from collections.abc import Iterator
from itertools import permutations, product

from grader.feedback.edits.edit import Edit, Rank, Replacement, Rule, replacing, text
from grader.feedback.source import Definition, Loop, Source, called_name
from grader.sandbox.scopes import names_in

# Each variable is tried in each place, so the edits grow with the square of these.
_MOST_KINDRED = 6
_MOST_VARIABLES = 12


class Variables:
    """The variables of one function, or of a script, grouped by how they get their values."""

    def __init__(self, trees: list[ast.stmt]) -> None:
        self._groups: dict[str, list[str]] = {"parameter": [], "loop": [], "size": [], "other": []}
        self.collections: list[str] = []  # those that start as a list or a set
        self._counters: set[str] = set()  # those that go through a range, or hold a length
        self._indexed: set[str] = set()
        self._first_lines: dict[str, int] = {}  # where each is first given a value
        for tree in trees:
            for node in ast.walk(tree):
                self._note(node)
                self._note_use(node)
        names = []
        for group in self._groups.values():
            names += group
        self.names = list(dict.fromkeys(names))[:_MOST_VARIABLES]
        self.loop_variables = self._groups["loop"][:_MOST_KINDRED]

    def _note(self, node: ast.AST) -> None:
        match node:
            case ast.arg(arg=name) if name != "self":
                self._groups["parameter"].append(name)
            case ast.For(target=target) | ast.comprehension(target=target):
                self._groups["loop"] += sorted(names_in(target))
            case ast.Assign(targets=[ast.Name() | ast.Tuple() as target, *_], value=value):
                names = sorted(names_in(target))
                if "len" in names_in(value):
                    self._groups["size"] += names
                else:
                    self._groups["other"] += names
                if isinstance(value, ast.List) or called_name(value) in ("list", "set"):
                    self.collections += names

    def _note_use(self, node: ast.AST) -> None:
        match node:
            case ast.Subscript(value=ast.Name(id=name)):
                self._indexed.add(name)
            case ast.For(target=ast.Name(id=name), iter=value) if called_name(value) == "range":
                self._counters.add(name)
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if (
                called_name(value) == "len"
            ):
                self._counters.add(name)
            case ast.arg(arg=name) | ast.comprehension(target=ast.Name(id=name)):
                self._first_lines[name] = 0
            case ast.Name(id=name, ctx=ast.Store(), lineno=line):
                self._first_lines[name] = min(line, self._first_lines.get(name, line))

    def could_stand_for(self, name: str, node: ast.Name, holder: ast.AST | None) -> bool:
        """Rules out edits that would only crash."""
        if self._first_lines.get(name, 0) > node.lineno:
            return False
        is_indexed = isinstance(holder, ast.Subscript) and holder.value is node
        if is_indexed or called_name(holder) == "len":
            return name not in self._counters
        needs_a_number = isinstance(holder, ast.Subscript) or called_name(holder) == "range"
        if needs_a_number or (node.id in self._counters and isinstance(holder, ast.BinOp)):
            return name not in self._indexed or node.id in self._indexed
        return True

    def are_kindred(self, one: str, other: str) -> bool:
        """Whether the two are easily mixed up. In a small function, any two are."""
        if len(self.names) <= _MOST_KINDRED:
            return True
        parameters = self._groups["parameter"]
        positions = self._groups["loop"] + parameters[1:]
        for group in (positions, parameters[:2], self._groups["size"], self._groups["other"]):
            if one in group and other in group:
                return True
        return False


def other_variables(node: ast.AST, source: Source, variables: Variables) -> Iterator[Edit]:
    """Each other variable in place of this one, or of a fixed index."""
    holder = source.parent(node)
    if isinstance(node, ast.Constant) and isinstance(holder, ast.Subscript):
        for name in variables.loop_variables:
            yield Edit(Rank.LIKELY, "wrong-position", holder, {node: name})
    if isinstance(node, ast.Constant | ast.List) and isinstance(holder, ast.Return):
        for name in variables.names:
            yield Edit(Rank.REMOTE, "wrong-fixed-answer", holder, {node: name})
            if isinstance(node, ast.List) and not node.elts:
                yield Edit(Rank.REMOTE, "wrong-fixed-answer", holder, {node: f"[{name}]"})
    if not isinstance(node, ast.Name) or node.id not in variables.names:
        return
    is_stored = not isinstance(node.ctx, ast.Load)
    for name in variables.names:
        if name != node.id and variables.could_stand_for(name, node, holder):
            rank = Rank.REMOTE
            if variables.are_kindred(name, node.id) and not is_stored:
                rank = Rank.LIKELY
            yield replacing(node, name, rank, "wrong-variable")


def other_pair(node: ast.AST, source: Source, variables: Variables) -> Iterator[Edit]:
    """`grid[row][col]`, with another pair: one that is unpacked, or that goes with these two."""
    match node:
        case ast.Subscript(value=ast.Subscript(slice=ast.Name() as one), slice=ast.Name() as other):
            pairs = list(product(_relatives(one.id, source), _relatives(other.id, source)))
            for _, unpacked in source.find(ast.Tuple):
                match unpacked:
                    case ast.Tuple([ast.Name(id=first), ast.Name(id=second)], ast.Store()):
                        pairs.append((first, second))
            for first, second in pairs:
                both: dict[ast.AST, Replacement] = {one: first, other: second}
                yield Edit(Rank.LIKELY, "wrong-variable", node, both)


def _relatives(name: str, source: Source) -> list[str]:
    """The variables that get their value from this one, or that it gets its value from."""
    names = set()
    for _, node in source.nodes:
        match node:
            case ast.Assign(targets=[target], value=value) | ast.For(target=target, iter=value):
                if name in names_in(target) | names_in(value):
                    names |= names_in(target) ^ names_in(value)
    return sorted(names - {name, "range", "len"})[:_MOST_KINDRED]


def fixed_answers(node: ast.AST, source: Source, variables: Variables) -> Iterator[Edit]:
    """A special case that returns the wrong one of the usual fixed values."""
    is_special_case = isinstance(node, ast.Return) and isinstance(source.parent(node), ast.If)
    if is_special_case and not names_in(node):
        for value in ("0", "[]", "[[]]", "''", "False", "True"):
            yield replacing(node, f"return {value}", Rank.POSSIBLE, "wrong-fixed-answer")


def dropped_line(node: ast.AST, source: Source, variables: Variables) -> Iterator[Edit]:
    """The function without this line."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.Expr) and called_name(node.value) == "print":
        yield replacing(node, "pass", Rank.LIKELY, "prints-too-much")
        prints = [each for _, each in source.find(ast.Expr) if called_name(each.value) == "print"]
        if len(prints) > 2 and node is prints[0]:  # all but the last were for debugging
            yield Edit(Rank.LIKELY, "prints-too-much", node, dict.fromkeys(prints[:-1], "pass"))
    elif isinstance(
        node, ast.Break | ast.Continue | ast.Return | ast.Expr | ast.AugAssign | ast.Assign
    ):
        yield replacing(node, "pass", Rank.LIKELY, "harmful-line")
    elif isinstance(node, ast.If):
        yield replacing(node, node.orelse, Rank.POSSIBLE, "harmful-line")


def added_condition(node: ast.AST, source: Source, variables: Variables) -> Iterator[Edit]:
    """A test for an empty or missing value, added to a condition, or a floor of zero."""
    if isinstance(node, ast.If | ast.While):
        test = text(node.test)
        for name in variables.names:
            for new in (f"not {name} or {test}", f"{name} and {test}"):
                yield replacing(node.test, new, Rank.ADDITION, "missing-condition")
    elif isinstance(node, ast.Return) and node.value is not None:
        if isinstance(node.value, ast.Constant) and node.value.value is True:
            for name in variables.names:
                yield Edit(Rank.ADDITION, "missing-condition", node, {node.value: f"not {name}"})
    elif isinstance(node, ast.Assign) and isinstance(node.value, ast.BinOp):
        floored = f"max(0, {text(node.value)})"
        yield replacing(node.value, floored, Rank.ADDITION, "missing-condition")


def added_line(node: ast.AST, source: Source, variables: Variables) -> Iterator[Edit]:
    """A step that is missing from the end of a loop's body, or of a branch in a loop."""
    if not isinstance(node, ast.For | ast.While | ast.If):
        return
    if not any(isinstance(holder, Loop) for holder in source.lineage(node)):
        return
    steps = []
    for name in variables.names:
        steps += [f"{name} += 1", f"{name} -= 1"]
    for one, other in permutations(variables.names[:_MOST_KINDRED], 2):
        steps.append(f"{one} = {other}")
        if one in variables.collections:
            steps += [f"{one}.append({other})", f"{one}.add({other})"]
    for block in (node.body, node.orelse):
        if block and not isinstance(block[-1], ast.Return | ast.Break | ast.Continue):
            last = block[-1]
            for step in steps:
                yield Edit(Rank.ADDITION, "missing-step", _last_line_of(last), {last: [last, step]})


def _last_line_of(statement: ast.stmt) -> ast.stmt:
    if isinstance(statement, ast.For | ast.While | ast.If):
        return _last_line_of((statement.orelse or statement.body)[-1])
    return statement


def rules(source: Source) -> list[Rule]:
    """Each definition has its own variables, and all other top-level statements share theirs."""
    loose = [part.tree for part in source.parts if not isinstance(part.tree, Definition)]
    scopes: dict[ast.AST, Variables] = dict.fromkeys(loose, Variables(loose))
    for _, node in source.nodes:
        if isinstance(node, Definition):
            scopes[node] = Variables([node])

    def with_variables(node: ast.AST, source: Source) -> Iterator[Edit]:
        holders = [holder for holder in source.lineage(node) if holder in scopes]
        owner = holders[0] if isinstance(holders[-1], ast.ClassDef) else holders[-1]
        for rule in _RULES:
            yield from rule(node, source, scopes[owner])

    return [with_variables]


_RULES = (other_variables, other_pair, fixed_answers, dropped_line, added_condition, added_line)
