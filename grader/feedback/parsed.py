"""Questions about the source of one function, class or script, and of all that it uses."""

import ast
import copy
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

from grader.feedback.finding import Place
from grader.sandbox.program import Program
from grader.sandbox.scopes import Owners, bound_names, free_names, names_in, nodes_in
from grader.spec.assignment import WHOLE_PROGRAM

Node = TypeVar("Node", bound=ast.AST)
Loop = ast.For | ast.While
Definition = ast.FunctionDef | ast.ClassDef

_ONLY_LOOKING = ("", "len", "range", "print", "str", "int", "count", "index", "min", "max", "sum")
_LONGEST_QUOTE = 60  # characters of code that still read well inside a sentence


class Part(NamedTuple):
    """A top-level statement, and where it stands."""

    module: str
    position: int
    file: str
    tree: ast.stmt


def definition_of(program: Program, name: str) -> Part | None:
    """The last `def` or `class` of that name. One in the graded file comes before any other."""
    found = None
    for part in _top_level(program):
        if not isinstance(part.tree, Definition) or part.tree.name != name:
            continue
        if found is None or found.module != program.main or part.module == program.main:
            found = part
    return found


def body_of(program: Program, name: str) -> list[ast.stmt] | None:
    """The statements of a function, class or script, without those that do nothing."""
    if name == WHOLE_PROGRAM:
        body = [part.tree for part in _top_level(program) if part.module == program.main]
    else:
        part = definition_of(program, name)
        if part is None or not isinstance(part.tree, Definition):
            return None
        body = part.tree.body
    return working_statements(body)


def working_statements(block: list[ast.stmt]) -> list[ast.stmt]:
    """The statements of a block, without those that do nothing."""
    return [statement for statement in block if not _does_nothing(statement)]


def is_stub(program: Program, name: str) -> bool:
    """Whether it is defined, but still does nothing."""
    body, own = body_of(program, name), definition_of(program, name)
    if not body or (own and isinstance(own.tree, ast.FunctionDef)):
        return body == []
    return any(isinstance(each, Definition) for each in body) and all(map(_is_an_outline, body))


def _is_an_outline(statement: ast.stmt) -> bool:
    """What a starter file has before any work: imports, fixed values and empty definitions."""
    match statement:
        case ast.FunctionDef(body=body):
            return not working_statements(body)
        case ast.ClassDef(body=body):
            return all(map(_is_an_outline, working_statements(body)))
        case ast.Import() | ast.ImportFrom() | ast.Assign(value=ast.Constant()):
            return True
    return False


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
        case ast.Return(value=None | ast.Constant(value=None)):
            return True
        case ast.Raise():
            return "NotImplemented" in ast.unparse(statement)
    return False


def _top_level(program: Program) -> Iterator[Part]:
    for name, module in program.modules.items():
        for position, tree in enumerate(module.statements):
            if position not in module.added:
                yield Part(name, position, module.file, tree)


def called_name(call: ast.AST | None) -> str:
    """The name of the function or method that is called, or "" if this is no such call."""
    match call:
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)):
            return name
    return ""


def parameters_of(function: ast.FunctionDef | None) -> list[str]:
    """The names of its plain parameters. There are none without a function."""
    return [parameter.arg for parameter in function.args.args] if function else []


def branches_of(node: ast.AST) -> list[ast.If]:
    """An `if` and its `elif`s."""
    if not isinstance(node, ast.If):
        return []
    return [node, *(branches_of(node.orelse[0]) if len(node.orelse) == 1 else ())]


def is_read(name: str, tree: ast.AST) -> bool:
    """Whether any code in the tree uses the value of this variable."""
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=used, ctx=ast.Load()) | ast.AugAssign(ast.Name(id=used)):
                if used == name:
                    return True
    return False


def is_stored(node: ast.AST) -> bool:
    """Whether the code is assigned to or deleted, as against read."""
    return isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)


def sets_a_fixed_value(statement: ast.stmt) -> bool:
    """As `count = 0` and `found = []` do."""
    return isinstance(statement, ast.Assign) and not names_in(statement.value)


def is_a_step(line: ast.AST) -> bool:
    """As `i += 1` and `n = n // 10` are."""
    return not hasattr(line, "body") and any(is_read(name, line) for name in bound_names(line))


def is_number(node: ast.AST, *values: float) -> bool:
    """Whether the node is one of these numbers, written out."""
    if not isinstance(node, ast.Constant):
        return False
    return type(node.value) in (int, float) and node.value in values


class Source:
    """The code that one graded name depends on."""

    def __init__(self, program: Program, name: str, is_script: bool = False) -> None:
        self.program = program
        self.is_script = is_script  # as against a file whose functions are called
        self._is_whole_file = name == WHOLE_PROGRAM
        self._own = definition_of(program, name)
        tree = self._own.tree if self._own else None
        self.heading = Place(self._own.file, self._own.tree.lineno) if self._own else None
        self.function = tree if isinstance(tree, ast.FunctionDef) else None  # not a class or a file
        self.is_a_class = not (self.function or is_script)
        self.parameters = parameters_of(self.function)

    @cached_property
    def parts(self) -> list[Part]:
        """The function first, then all that it refers to, directly or not."""
        found = [self._own] if self._own else []
        if self._is_whole_file:
            found = [part for part in _top_level(self.program) if part.module == self.program.main]
        binders = self._binders()
        for part in found:  # the list grows as it is read
            for name in sorted(_names_used_by(part.tree, self.program.modules[part.module].owners)):
                found += [other for other in binders.pop(name, []) if other not in found]
        _drop_hints([part.tree for part in found])
        return found

    def _binders(self) -> dict[str, list[Part]]:
        """The top-level statements that give each name its value."""
        binders: dict[str, list[Part]] = {}
        for part in _top_level(self.program):
            if isinstance(part.tree, Definition):
                binders[part.tree.name] = [part]
            elif isinstance(part.tree, ast.Assign | ast.AnnAssign):
                for name in bound_names(part.tree):
                    binders.setdefault(name, []).append(part)
        return binders

    @cached_property
    def nodes(self) -> list[tuple[Place, ast.AST]]:
        """Every node that has a line. Within each part they are in the order of their lines."""
        nodes = []
        for part in self.parts:
            placed = [node for node in ast.walk(part.tree) if hasattr(node, "lineno")]
            for node in sorted(placed, key=line_of):
                nodes.append((Place(part.file, line_of(node)), node))
        return nodes

    @cached_property
    def _parents(self) -> dict[ast.AST, ast.AST]:
        holders = [node for part in self.parts for node in ast.walk(part.tree)]
        return {child: holder for holder in holders for child in ast.iter_child_nodes(holder)}

    def parent(self, node: ast.AST) -> ast.AST | None:
        """The node that holds this one, or None at the top level."""
        return self._parents.get(node)

    def lineage(self, node: ast.AST) -> list[ast.AST]:
        """The node and all that hold it, innermost first."""
        nodes = [node]
        while nodes[-1] in self._parents:
            nodes.append(self._parents[nodes[-1]])
        return nodes

    def enclosing(self, node: ast.AST, kind: type[Node]) -> Node | None:
        """The innermost node of this kind that holds the node, or is it."""
        for holder in self.lineage(node):
            if isinstance(holder, kind):
                return holder
        return None

    def part_of(self, node: ast.AST) -> Part:
        """The top-level statement that holds the node."""
        tree = self.lineage(node)[-1]
        return next(part for part in self.parts if part.tree is tree)

    def place_of(self, node: ast.AST) -> Place:
        """The line on which the node starts."""
        return Place(self.part_of(node).file, line_of(node))

    def quoted(self, node: ast.AST) -> str:
        """The start of a node's code as the student wrote it, in backticks, for a sentence."""
        heading = node
        if isinstance(node, ast.If | ast.While | ast.For):  # up to its colon
            last = node.iter if isinstance(node, ast.For) else node.test
            heading = copy.copy(node)
            heading.end_lineno, heading.end_col_offset = last.end_lineno, last.end_col_offset
        module = self.program.modules[self.part_of(node).module]
        text = ast.get_source_segment(module.text, heading)
        if not text or self.enclosing(node, ast.FormattedValue):  # there, places can be wrong
            text = ast.unparse(node)
        if heading is not node:
            text += ")" * (text.count("(") - text.count(")"))
        start, *rest = text.splitlines()
        if len(start) > _LONGEST_QUOTE or (rest and isinstance(node, ast.expr)):
            return f"`{start[:_LONGEST_QUOTE].rstrip()}...`"
        return f"`{start.rstrip().removesuffix(':')}`"

    def block_of(self, statement: ast.stmt) -> list[ast.stmt]:
        """The statements that stand at the same depth as this one, itself included."""
        holder = self.parent(statement)
        if holder is None and self.is_script:
            block = [part.tree for part in self.parts if part.module == self.program.main]
            if statement in block:
                return block
        for field in ("body", "orelse", "finalbody"):
            block = getattr(holder, field, [])
            if statement in block:
                return block
        return [statement]

    def find(
        self, kind: type[Node], test: Callable[[Node], object] = bool
    ) -> Iterator[tuple[Place, Node]]:
        """Each node of this kind that passes the test, with its line."""
        for place, node in self.nodes:
            if isinstance(node, kind) and test(node):
                yield place, node

    def at(self, place: Place | None, kind: type[Node]) -> list[Node]:
        """The nodes of this kind that start on a line."""
        return [node for node in self._nodes_by_line.get(place, []) if isinstance(node, kind)]

    @cached_property
    def _nodes_by_line(self) -> dict[Place | None, list[ast.AST]]:
        lines: dict[Place | None, list[ast.AST]] = {}
        for place, node in self.nodes:
            lines.setdefault(place, []).append(node)
        return lines

    def first(self, kind: type[Node], test: Callable[[Node], object] = bool) -> Place | None:
        """The first line with such a node."""
        return next((place for place, _ in self.find(kind, test)), None)

    def places(self, kind: type[Node], test: Callable[[Node], object] = bool) -> list[Place]:
        """Every line with such a node, once each."""
        return list(dict.fromkeys(place for place, _ in self.find(kind, test)))

    def calls(self, *names: str) -> list[Place]:
        """The lines that call a function or method with one of these names."""
        return self.places(ast.Call, lambda call: called_name(call) in names)

    def is_answer_used(self, function: ast.FunctionDef) -> bool:
        """Whether some call of it is more than a line by itself."""
        calls = [call for _, call in self.find(ast.Call) if called_name(call) == function.name]
        is_used = any(not isinstance(self.parent(call), ast.Expr) for call in calls)
        return is_used or function.name in ("__str__", "__repr__", "__len__")  # by Python itself

    def loops_around(self, place: Place) -> list[Place]:
        """The loops that hold a line, or start on it, outermost first."""
        loops = self.find(ast.stmt, lambda node: isinstance(node, Loop) and spans(node, place.line))
        return [start for start, _ in loops if start.file == place.file]

    def assignments(self) -> Iterator[tuple[ast.Name, ast.expr]]:
        """Each variable that is given a value, with that expression."""
        for _, assignment in self.find(ast.Assign):
            targets, values = [assignment.targets[0]], [assignment.value]
            if isinstance(targets[0], ast.Tuple) and isinstance(values[0], ast.Tuple):
                targets, values = targets[0].elts, values[0].elts
            for target, value in zip(targets, values, strict=False):
                if isinstance(target, ast.Name):
                    yield target, value

    def owner_of(self, use: ast.AST) -> ast.AST | None:
        """The function, lambda or comprehension whose variable this is, if it is one."""
        return self.program.modules[self.part_of(use).module].owners.get(use)

    def uses(self, name: str, near: ast.AST) -> list[ast.Name]:
        """Where a variable is named. Those of functions that do not hold `near` are others."""
        uses = [use for _, use in self.find(ast.Name) if use.id == name]
        return [use for use in uses if self.owner_of(use) in (None, *self.lineage(near))]

    def changers(self, name: str, near: ast.AST) -> list[ast.stmt]:
        """The statements that assign to a variable, or that may change what it holds."""
        uses = self.uses(name, near)
        starts = [value for target, value in self.assignments() if target in uses]
        is_a_counter = any(is_number(value, 0, 1) for value in starts)  # no call can change that
        statements = []
        for use in uses:
            part: ast.AST = use  # of the variable, such as `grid[0]` or `items.sort`
            holder = self.parent(part)
            while isinstance(holder, ast.Subscript | ast.Attribute) and holder.value is part:
                part, holder = holder, self.parent(holder)
            is_put_in = called_name(holder) == "append" and not isinstance(part, ast.Attribute)
            is_safe = is_a_counter or is_put_in or called_name(holder) in _ONLY_LOOKING
            if is_stored(part) or not is_safe or isinstance(holder, ast.keyword):
                statements.append(self.enclosing(use, ast.stmt))
        return list(filter(None, statements))

    def changed_in(self, loop: ast.stmt, names: Iterable[str]) -> set[str]:
        """Those of these variables that a line of the loop may change."""
        return {name for name in names for x in self.changers(name, loop) if spans(loop, x.lineno)}

    def globals_read(self) -> list[tuple[Place, ast.stmt]]:
        """The top-level assignments that the function depends on."""
        parts = [part for part in self.parts if isinstance(part.tree, ast.Assign)]
        return [(self.place_of(part.tree), part.tree) for part in parts]

    @cached_property
    def recursive_calls(self) -> list[ast.Call]:
        """This code's calls of the graded function. A method of the same name is another."""
        name = self.function.name if self.function else None
        return [call for _, call in self.find(ast.Call) if getattr(call.func, "id", "") == name]

    @cached_property
    def unused_parameters(self) -> list[str]:
        """Those of the graded function that its lines at most hand on to itself."""
        unused = []
        for at, name in enumerate(self.parameters):
            uses = {x for _, x in self.find(ast.Name) if x.id == name and not is_stored(x)}
            if uses <= {given for call in self.recursive_calls for given in call.args[at : at + 1]}:
                unused.append(name)
        return unused

    @cached_property
    def variables(self) -> set[str]:
        """The names that this code assigns to, or takes as parameters."""
        stored = {node.id for _, node in self.find(ast.Name, is_stored)}
        return stored | {node.arg for _, node in self.find(ast.arg)}

    @cached_property
    def defined_functions(self) -> dict[str, ast.FunctionDef]:
        """The student's own functions and methods among this code, by name."""
        return {function.name: function for _, function in self.find(ast.FunctionDef)}


def _drop_hints(trees: list[ast.stmt]) -> None:
    """`total: int = 0` becomes `total = 0`, so that no rule needs both. Graded code stays as is."""
    nodes = list(nodes_in(trees))
    fields = {line for node in nodes if isinstance(node, ast.ClassDef) for line in node.body}
    for node in nodes:
        if isinstance(node, ast.AnnAssign) and node.value and node not in fields:
            vars(node)["targets"] = [node.target]
            node.__class__ = ast.Assign  # type: ignore[assignment]


def line_of(node: ast.AST) -> int:
    """The line on which a node starts, or 0 if it has none."""
    return getattr(node, "lineno", 0)


def spans(statement: ast.stmt, line: int) -> bool:
    """Whether the line is one of the statement's."""
    return statement.lineno <= line <= (statement.end_lineno or statement.lineno)


def _names_used_by(tree: ast.stmt, owners: Owners) -> set[str]:
    """Attributes count too, since `tools.show` may be a function of the student's other file."""
    attributes = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    return free_names(tree, owners) | attributes
