"""Takes hidden tests out of the test files, and with them whatever only they use.

It works on the top-level statements of all the files, on those of the classes that hold tests, and
on the data that a `setUp` stores. Each one *gives* the names that it sets or changes, and *uses*
the names that it reads.
"""

import ast
import copy
import re
import symtable
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePosixPath

from grader.errors import UsageError
from grader.sandbox.scopes import reachable

Trees = dict[str, ast.Module]  # by file
Function = ast.FunctionDef | ast.AsyncFunctionDef

DOCTEST = "__doctest__"  # the function that runs examples, in the test that stands for them
_NAMES_THAT_PYTEST_READS = {"pytestmark"}
_SETS_UP = ("pytest_", "setup", "teardown", "setUp", "tearDown", "asyncSetUp", "asyncTearDown")


class Statements:
    """The statements of the test files. A test is named by its id, as in `file::Class::test`."""

    def __init__(self, trees: Trees) -> None:
        self.trees = trees
        self._homes: dict[ast.stmt, tuple[str, ast.Module | ast.ClassDef]] = {}
        self._uses: dict[ast.stmt, set[str]] = {}
        self._givers: dict[str, list[ast.stmt]] = defaultdict(list)
        self._functions: dict[str, list[tuple[str, ast.AST, Function]]] = defaultdict(list)
        for file, tree in trees.items():
            self._add_body(file, tree)
            for holder in ast.walk(tree):
                for node in ast.iter_child_nodes(holder):
                    if isinstance(node, Function):
                        self._functions[node.name].append((file, holder, node))

    def definitions_of(self, test: str) -> list[Function]:
        """Where a test is written. One that a class inherits is written elsewhere."""
        file, *classes, name = test.split("::")
        everywhere = self._functions[name]
        in_file = [found for found in everywhere if found[0] == file]
        in_class = [found for found in in_file if [getattr(found[1], "name", "")] == classes[-1:]]
        return [function for _, _, function in in_class or in_file or everywhere]

    def is_wrapped(self, test: str) -> bool:
        """Whether a decorator that the test files themselves define stands over the test."""
        functions = self.definitions_of(test)
        names = self.names_reached_from(each for f in functions for each in f.decorator_list)
        return any(isinstance(each, Function | ast.ClassDef) for each in self._givers_of(names))

    def names_reached_by(self, test: str) -> set[str]:
        """Every name that a test uses, itself or through its helpers and what sets it up."""
        own: list[ast.stmt] = list(self.definitions_of(test))
        homes = [self._homes[function][1] for function in own if function in self._homes]
        for home in homes:
            own += [part for part in home.body if getattr(part, "name", "").startswith(_SETS_UP)]
        return self.names_reached_from(own)

    def names_reached_from(self, trees: Iterable[ast.AST]) -> set[str]:
        """The names that this code uses, and those that their values are made from."""
        names = _uses(trees)
        return names.union(*(self._uses[each] for each in self._needed_for(names)))

    def names_that_reach(self, names: set[str]) -> set[str]:
        """These names, and the helpers that use them, directly or not."""
        helpers = [each for each in self._uses if _is_helper(each)]
        return names | _gives(self._users_of(names, helpers))

    def take_out(self, hidden: Collection[str], visible: Collection[str]) -> None:
        """Removes the hidden tests from the trees, with all that only they use."""
        tests = {function for test in hidden for function in self.definitions_of(test)}
        shown = {function for test in visible for function in self.definitions_of(test)}
        for test in hidden:
            if not set(self.definitions_of(test)) - shown:
                raise UsageError(f"{test} cannot be hidden, since it has no `def` of its own.")
        gone: set[ast.stmt] = {*tests, *self._only_holding(hidden, visible)}
        secret_names = _uses(gone)
        self._remove(gone)
        for holder in self._homes.keys() - gone:  # a test may have stood inside an `if`
            self._uses[holder] = _uses(_parts_of(holder))

        left = [statement for statement in self._uses if statement not in gone]
        roots = {statement for statement in left if _is_run_by_pytest(statement)}
        for test in visible:  # a class may have only tests that it inherits
            roots.update(self._givers_of(test.split("::")[1:-1]))
        public_names = _NAMES_THAT_PYTEST_READS.union(*(self._uses[root] for root in roots))
        leaked = public_names & {test.name for test in tests} - {test.name for test in shown}
        if leaked:
            raise UsageError(
                f"The hidden {min(leaked)} is used elsewhere. Move what they share into a helper."
            )
        public = self._needed_for(public_names) | roots
        secret = self._needed_for(secret_names) - public
        others = [each for each in left if each not in public and each not in secret]
        self._remove(secret | self._users_of(_gives(secret), others))

    def _only_holding(self, hidden: Collection[str], visible: Collection[str]) -> set[ast.stmt]:
        """All that is in the files and classes that hold only hidden tests. Such files are dropped.

        One that something else names may be a base class or a helper, so it stays.
        """
        places = {place for test in hidden for place in test.split("::")[:-1]}
        places -= {place for test in visible for place in test.split("::")}
        named = set().union(*self._uses.values())
        for statement in self._homes:
            named.update(str(getattr(statement, "module", "")).split("."))
        places = {place for place in places if PurePosixPath(place).stem not in named}
        held = set()
        for statement, (file, home) in self._homes.items():
            classes = [each.name for each in (home, statement) if isinstance(each, ast.ClassDef)]
            if not places.isdisjoint([file, *classes]):
                held.add(statement)
        for file in places & self.trees.keys():
            del self.trees[file]
        return held

    def _add_body(self, file: str, home: ast.Module | ast.ClassDef) -> None:
        home.body = [part for statement in home.body for part in _one_name_each(statement)]
        modules = _gives(each for each in self.trees[file].body if isinstance(each, ast.Import))
        stored = [each for statement in home.body for each in _data_stored_by(statement)]
        for statement in (*home.body, *stored):
            self._homes[statement] = (file, home)
            self._uses[statement] = _uses(_parts_of(statement))
            # What is done to a module, as by `sys.path.insert`, may be for any test's sake.
            for name in _gives([statement]):
                if name in modules and not isinstance(statement, ast.Import):
                    continue
                self._givers[name].append(statement)
            if isinstance(statement, ast.ClassDef) and _is_run_by_pytest(statement):
                self._add_body(file, statement)

    def _givers_of(self, names: Iterable[str]) -> list[ast.stmt]:
        return [statement for name in names for statement in self._givers.get(name, ())]

    def _needed_for(self, names: set[str]) -> set[ast.stmt]:
        """The statements that give these names, and those that they need in turn."""
        return reachable(self._givers_of(names), lambda each: self._givers_of(self._uses[each]))

    def _users_of(self, names: set[str], among: list[ast.stmt]) -> set[ast.stmt]:
        """The statements that could not run without these names, or without one another."""

        def using(given: set[str]) -> list[ast.stmt]:
            return [statement for statement in among if self._uses[statement] & given]

        return reachable(using(names), lambda user: using(_gives([user])))

    def _remove(self, statements: Collection[ast.stmt]) -> None:
        for tree in self.trees.values():
            for node in ast.walk(tree):
                for field in ("body", "orelse"):
                    block = getattr(node, field, None)
                    if block and isinstance(block, list):
                        kept = [each for each in block if each not in statements]
                        block[:] = kept or [ast.Pass()]


def _parts_of(statement: ast.stmt) -> list[ast.AST]:
    """The statement, without those inside it that stand for themselves."""
    if isinstance(statement, ast.ClassDef) and _is_run_by_pytest(statement):
        return [*statement.decorator_list, *statement.bases]
    stored = list(_data_stored_by(statement))
    if stored and isinstance(statement, Function):
        statement = copy.copy(statement)
        statement.body = [each for each in statement.body if each not in stored] or [ast.Pass()]
    return [statement]


def _data_stored_by(statement: ast.stmt) -> Iterator[ast.stmt]:
    """Each `self.name = ...` of a `setUp`. One with a call may do more than store, so it stays."""
    if isinstance(statement, Function) and statement.name.startswith(_SETS_UP):
        for part in statement.body:
            match part:
                case ast.Assign([ast.Attribute(ast.Name("self" | "cls"))], value):
                    if not any(isinstance(node, ast.Call) for node in ast.walk(value)):
                        yield part


def _is_helper(statement: ast.stmt) -> bool:
    return isinstance(statement, Function) and not statement.name.startswith("test")


def _one_name_each(statement: ast.stmt) -> list[ast.stmt]:
    """Splits `shown, secret = 1, 2` and `from a import b, c`, so that one can go alone."""
    match statement:
        case ast.ImportFrom(module, aliases, level):
            imports = [ast.ImportFrom(module, [alias], level) for alias in aliases]
            return [ast.copy_location(each, statement) for each in imports]
        case ast.Try([ast.ImportFrom() as imported], handlers, [], []):
            if _gives([imported]).isdisjoint(_gives(part for h in handlers for part in h.body)):
                tries = [copy.deepcopy(statement) for _ in imported.names]
                for each, one in zip(tries, _one_name_each(imported), strict=True):
                    each.body = [one]
                return list(tries)
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            has_star = any(isinstance(part, ast.Starred) for part in (*targets, *values))
            is_swap = _uses(values) & _gives([statement])
            if len(targets) == len(values) and not has_star and not is_swap:
                pairs = zip(targets, values, strict=True)
                return [ast.copy_location(ast.Assign([t], value), statement) for t, value in pairs]
    return [statement]


def _is_run_by_pytest(statement: ast.stmt) -> bool:
    for node in ast.walk(statement):
        if isinstance(node, Function) and node.name.startswith(("test", *_SETS_UP)):
            return True
        if isinstance(node, ast.keyword) and node.arg == "autouse":
            return True
    return False


def _uses(trees: Iterable[ast.AST]) -> set[str]:
    """The globals and attributes that the code reads, and the fixtures that it asks for."""
    names: set[str] = set()
    for tree in trees:
        read = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                read.add(node.id)
            names.update(_others_named_by(node))
        if isinstance(tree, ast.FunctionDef):
            read -= _locals_of(tree)
        names |= read
    return names


def _others_named_by(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.arg(arg=parameter):
            yield parameter
        case ast.Attribute(attr=name, ctx=ast.Load()) | ast.alias(name=name):
            yield name
        case ast.Call(ast.Name(function), [ast.Constant(str(text))]) if function == DOCTEST:
            yield from re.findall(r"\w+", " ".join(re.findall(r"(?m)^\s*[>.]{3} (.*)", text)))
        case ast.Call(func=ast.Attribute(attr="usefixtures" | "getfixturevalue"), args=fixtures):
            for fixture in fixtures:
                if isinstance(fixture, ast.Constant):
                    yield str(fixture.value)


def _locals_of(function: ast.FunctionDef) -> set[str]:
    read_outside = _uses([function.args, *function.decorator_list])
    for scope in symtable.symtable(ast.unparse(function), "checks.py", "exec").get_children():
        if isinstance(scope, symtable.Function) and scope.get_name() == function.name:
            return set(scope.get_locals()) - read_outside
    return set()


def _gives(statements: Iterable[ast.stmt]) -> set[str]:
    names: set[str] = set()
    for statement in statements:
        names.update(_set_or_changed(statement))
    return names


def _fixture_names(decorators: list[ast.expr]) -> Iterator[str]:
    """The name that `@pytest.fixture(name=...)` gives."""
    for decorator in decorators:
        for keyword in getattr(decorator, "keywords", []):
            if keyword.arg == "name" and isinstance(keyword.value, ast.Constant):
                yield str(keyword.value.value)


def _set_or_changed(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            yield name
            yield from _fixture_names(node.decorator_list)
        case ast.alias(name=name, asname=alias):
            yield alias or name.partition(".")[0]
        case ast.Name(id=name, ctx=ast.Store()):
            yield name
        case ast.Attribute(ast.Name("self" | "cls"), name, ast.Store()):
            yield name
        case (
            ast.Attribute(value=owner, ctx=ast.Store())  # owner.size = 1
            | ast.Subscript(value=owner, ctx=ast.Store())  # owner[0] = 1
            | ast.Expr(value=ast.Call(func=ast.Attribute(value=owner)))  # owner.append(1)
        ):
            while isinstance(owner, ast.Attribute | ast.Subscript):
                owner = owner.value
            if isinstance(owner, ast.Name):
                yield owner.id
        case ast.comprehension():
            pass  # its variable is its own
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _set_or_changed(child)
