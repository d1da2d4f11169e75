"""Edits for mistakes about which object a name stands for, and who else can see it."""

import ast
from collections.abc import Iterator

from grader.feedback.edits.edit import Edit, Rank, Replacement, changed, replacing, text
from grader.feedback.source import Source, called_name
from grader.sandbox.scopes import bound_names, locals_of, names_in

_MUTABLE = ast.List | ast.Dict | ast.Set | ast.ListComp | ast.DictComp | ast.Call | ast.BinOp


def is_mutable(value: ast.AST | None) -> bool:
    """Whether the expression may make an object that can be changed."""
    return isinstance(value, _MUTABLE)


def repeated_row(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`[[0] * 3] * 2`, or one list that is appended again and again."""
    match node:
        case ast.BinOp(left=ast.List(elts=[row]), op=ast.Mult(), right=count):
            if not isinstance(row, ast.Constant):
                rows = f"[list({text(row)}) for _ in range({text(count)})]"
                yield replacing(node, rows, Rank.HABIT, "aliased-rows")
        case ast.Call(func=ast.Attribute(attr="append"), args=[ast.Name() as row]):
            if _is_given_a_list(row.id, source):
                yield Edit(Rank.HABIT, "aliased-list", row, {row: f"{row.id}.copy()"})


def _is_given_a_list(name: str, source: Source) -> bool:
    for _, assignment in source.find(ast.Assign):
        if name in bound_names(assignment) and is_mutable(assignment.value):
            return True
    return False


def second_name(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`new = old` copies nothing, and `old[:]` does not copy the lists inside."""
    if not isinstance(node, ast.Assign):
        return
    value = node.value
    rows = f"[row.copy() for row in {text(value)}]"
    if isinstance(value, ast.Name):
        yield Edit(Rank.HABIT, "aliased-list", value, {value: f"{value.id}.copy()"})
        yield Edit(Rank.HABIT, "aliased-list", value, {value: rows})
    elif called_name(value) in ("copy", "list") or text(value).endswith("[:]"):
        yield replacing(value, rows, Rank.HABIT, "shallow-copy")


def rebound_parameter(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`items = ...` inside a function leaves the caller's list as it was."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name) as target]):
            if name in _parameters_around(node, source):
                yield Edit(Rank.HABIT, "rebound-parameter", target, {target: f"{name}[:]"})


def overwritten_parameter(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A parameter is given a new value before its own has been looked at."""
    if not isinstance(node, ast.FunctionDef):
        return
    unread = set(_parameters_around(node, source))
    for statement in node.body:
        match statement:
            case ast.Assign(targets=[ast.Name() as target], value=value):
                if target.id in unread - names_in(value):
                    yield Edit(Rank.SLIP, "parameter-overwritten", target, {statement: "pass"})
        unread -= names_in(statement)


def _parameters_around(node: ast.AST, source: Source) -> list[str]:
    function = source.enclosing(node, ast.FunctionDef)
    if function is None:
        return []
    return [parameter.arg for parameter in function.args.args]


def assignment_to_a_copy(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`item = items[i]`, or `for item in items`, and then `item = ...` to change the list."""
    match node:
        case (
            ast.Assign(targets=[ast.Name() as target]) | ast.AugAssign(target=ast.Name() as target)
        ):
            pass
        case _:
            return
    for _, earlier in source.find(ast.Assign):
        match earlier:
            case ast.Assign(targets=[ast.Name(id=target.id)], value=ast.Subscript() as slot):
                if earlier.lineno < node.lineno:
                    stored: Replacement = [node, f"{text(slot)} = {target.id}"]
                    yield Edit(Rank.HABIT, "assigns-to-a-copy", target, {node: stored})
    for loop in source.lineage(node):
        match loop:
            case ast.For(target=ast.Name(id=target.id), iter=ast.Name() | ast.Subscript() as items):
                heading = f"for _position, {target.id} in enumerate({text(items)}): pass"
                store = ast.parse(f"{text(items)}[_position] = {target.id}").body
                counting = changed(ast.parse(heading).body[0], body=[*loop.body, *store])
                yield Edit(Rank.HABIT, "assigns-to-a-copy", target, {loop: counting})


def shared_default(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`def f(items=[])` makes one list for all calls."""
    if not isinstance(node, ast.FunctionDef):
        return
    for parameter, default in zip(node.args.args[::-1], node.args.defaults[::-1], strict=False):
        if is_mutable(default):
            fresh = f"if {parameter.arg} is None: {parameter.arg} = {text(default)}"
            first = node.body[0]
            changes: dict[ast.AST, Replacement] = {default: "None", first: [fresh, first]}
            yield Edit(Rank.HABIT, "state-kept-between-calls", default, changes)


def shared_attribute(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A list made in the body of a class belongs to all of its objects."""
    owner = source.parent(node)
    if not isinstance(owner, ast.ClassDef) or not isinstance(node, ast.Assign):
        return
    for method in owner.body:
        if isinstance(method, ast.FunctionDef) and method.name == "__init__" and method.args.args:
            own = f"{method.args.args[0].arg}.{ast.unparse(node)}"
            first = method.body[0]
            yield Edit(Rank.HABIT, "shared-between-objects", node, {first: [own, first]})


def attributes_of(owner: ast.ClassDef) -> set[str]:
    """The names that the class defines, or uses after `self.`."""
    names = set()
    for statement in owner.body:
        names |= bound_names(statement)
    for node in ast.walk(owner):
        match node:
            case ast.Attribute(value=ast.Name(id="self"), attr=name):
                names.add(name)
    return names


def missing_self(node: ast.AST, source: Source) -> Iterator[Edit]:
    """`balance = 0` in a method, where the object's own `balance` was meant."""
    if not isinstance(node, ast.Name):
        return
    owner = source.enclosing(node, ast.ClassDef)
    if owner and "self" in _parameters_around(node, source) and node.id in attributes_of(owner):
        yield replacing(node, f"self.{node.id}", Rank.HABIT, "missing-self")


def global_for_parameter(node: ast.AST, source: Source) -> Iterator[Edit]:
    """A function works on a global, such as its demo's data, in place of what it is given."""
    graded = source.function
    if graded is None or node is not graded:
        return
    for _, assignment in source.globals_read():
        rank = Rank.HABIT  # a number may be a constant, which is rightly global
        if is_mutable(getattr(assignment, "value", None)):
            rank = Rank.SLIP
        for name in sorted(bound_names(assignment)):
            uses = _uses_of_global(name, source)
            for parameter in source.parameters:
                if uses and (parameter == name or parameter not in names_in(graded)):
                    handed_on = f"globals()[{name!r}] = {parameter}"
                    first = graded.body[0]
                    yield Edit(rank, "global-for-parameter", uses[0], {first: [handed_on, first]})


def _uses_of_global(name: str, source: Source) -> list[ast.Name]:
    uses = []
    for _, node in source.find(ast.Name):
        if node.id == name:
            tree = source.part_of(node).tree
            if isinstance(tree, ast.FunctionDef) and name not in locals_of(tree):
                uses.append(node)
    return uses


RULES = (
    global_for_parameter,
    overwritten_parameter,
    repeated_row,
    second_name,
    rebound_parameter,
    assignment_to_a_copy,
    shared_default,
    shared_attribute,
    missing_self,
)
