"""Looks through a handout for anything that a student could hand in as the answer.

There are two signs: a function that is the solution's apart from names, and code that passes the
checks when it is handed in.
"""

import ast
import copy
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace

from grader import DEFAULT_SEED
from grader.bundles.packing import Files, read_folder
from grader.decoding import decode
from grader.grading import Grader, with_grader
from grader.intake.submission import Submission
from grader.spec.assignment import WHOLE_PROGRAM, Assignment

Definition = ast.FunctionDef | ast.ClassDef

# `return a + b` in a function of two parameters has 12 nodes. Code that small is alike by chance.
_FEWEST_NODES = 20
_LARGEST_PROGRAM = 100_000  # bytes; a larger file is data
_CODE_BLOCK = re.compile(r"^```[^\n]*\n(.*?)^```", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class _Program:
    """Python code that students get: a whole file, or a block of the handout."""

    file: str
    tree: ast.Module


def find_giveaways(original: Assignment, shipped: Assignment, files: Files) -> list[str]:
    """Gives a warning for each piece of `files` that looks like the answer.

    `shipped` is the handout's own copy of the spec.
    """
    programs = list(_programs_in(files))
    found = _passing_code(shipped, programs) | _copied_functions(original, programs)
    return [f"{what} {sign}, and students can read it." for what, sign in found.items()]


def _programs_in(files: Files) -> Iterator[_Program]:
    """Any file may hold code, whatever its name."""
    for name, data in files.items():
        if len(data) > _LARGEST_PROGRAM:
            continue
        texts = [decode(data)]
        if name.endswith(".md"):
            texts = _CODE_BLOCK.findall(texts[0])
        for text in texts:
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    compile(text, name, "exec")  # refuses nesting that would crash ast.parse
                    yield _Program(name, ast.parse(text))
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                continue


def _definitions(node: ast.AST) -> Iterator[Definition]:
    """Each function and class, also inside other functions. A named lambda counts as a function."""
    for child in ast.iter_child_nodes(node):
        match child:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda(args=args, body=body)):
                text = f"def {name}({ast.unparse(args)}): return ({ast.unparse(body)})"
                yield from _definitions(ast.parse(text))
            case ast.ClassDef():
                yield child
            case ast.FunctionDef():
                yield child
                yield from _definitions(child)
            case _:
                yield from _definitions(child)


def _copied_functions(assignment: Assignment, programs: list[_Program]) -> dict[str, str]:
    """The definitions that are the solution's apart from names."""
    if not assignment.has_solution:
        return {}
    provided = {path.name for path in assignment.provided_files()}
    secrets = {}
    for program in _programs_in(read_folder(assignment.solution, provided)):
        for definition in _definitions(program.tree):
            if len(list(ast.walk(definition))) >= _FEWEST_NODES:
                secrets[_outline(definition)] = definition.name

    found = {}
    for program in programs:
        for definition in _definitions(program.tree):
            name = secrets.get(_outline(definition))
            is_given_helper = program.file == assignment.file and name not in assignment.functions
            if name and not is_given_helper:
                what = f"`{definition.name}` in {program.file}"
                found[what] = f"is the solution's `{name}` apart from names"
    return found


def _outline(definition: Definition) -> str:
    """The code without docstrings and hints, and with names numbered in order of appearance."""
    numbers: dict[str, int] = {}
    tree = copy.deepcopy(definition)
    for node in ast.walk(tree):
        if isinstance(node, Definition):
            node.body = _code_of(node)
        for field, value in ast.iter_fields(node):
            if field in ("annotation", "returns"):
                setattr(node, field, None)
            elif field in ("name", "id", "arg") and isinstance(value, str):
                setattr(node, field, numbers.setdefault(value, len(numbers)))
    return ast.dump(tree)


def _code_of(definition: Definition) -> list[ast.stmt]:
    if ast.get_docstring(definition) is None:
        return definition.body
    return definition.body[1:]


def _passing_code(shipped: Assignment, programs: list[_Program]) -> dict[str, str]:
    """The code that earns all of a function's points when it is handed in."""
    found = {}

    def work(grader: Grader) -> None:
        for program in programs:
            for what, tree, functions in _attempts(program, shipped):
                for function in _passed(grader, tree, functions):
                    if function == WHOLE_PROGRAM:
                        found[what] = "passes the checks if it is handed in"
                    else:
                        found[what] = f"passes the checks if it is handed in as `{function}`"

    # Hidden checks are not diagnosed, which would take most of the time.
    quiet_checks = tuple(replace(check, hidden=True) for check in shipped.checks)
    with_grader(replace(shipped, checks=quiet_checks), DEFAULT_SEED, [], work)
    return found


def _attempts(
    program: _Program, assignment: Assignment
) -> Iterator[tuple[str, ast.Module, list[str]]]:
    """Each way to hand the program in: what is tried, the code, and the functions it stands for."""
    if assignment.runs_as_program:
        yield program.file, program.tree, [WHOLE_PROGRAM]
    for definition in _definitions(program.tree):
        renamed = []
        for function, parameters in assignment.functions.items():
            if _could_stand_for(definition, parameters):
                renamed.append(copy.copy(definition))
                renamed[-1].name = function
        if renamed:
            tree = ast.Module([*program.tree.body, definition, *renamed], type_ignores=[])
            yield f"`{definition.name}` in {program.file}", tree, [each.name for each in renamed]


def _could_stand_for(definition: Definition, parameters: tuple[str, ...]) -> bool:
    is_stub = all(isinstance(statement, ast.Pass) for statement in _code_of(definition))
    if is_stub or definition.name.lower().startswith("test"):
        return False
    signatures = [definition]
    if isinstance(definition, ast.ClassDef):
        signatures = [part for part in _definitions(definition) if part.name == "__init__"]
        parameters = ("self", *parameters)
    for signature in signatures:
        if isinstance(signature, ast.FunctionDef):
            most = len(signature.args.posonlyargs + signature.args.args)
            return most - len(signature.args.defaults) <= len(parameters) <= most
    return parameters == ("self",)  # a class with no constructor


def _passed(grader: Grader, tree: ast.Module, functions: list[str]) -> Iterator[str]:
    """Those of the functions whose checks this code passes, bonus checks aside."""
    assignment = grader.assignment
    sources = {assignment.module: (assignment.file, ast.unparse(tree))}
    data = {name: (assignment.starter / name).read_bytes() for name in assignment.data}
    submission = Submission(sources, data_files=data)
    result = grader.grade(submission, "giveaway")
    passed = {check.id for check in result.checks if check.status == "passed"}
    for function in functions:
        own = [check for check in assignment.checks if check.function == function]
        earns_points = any(check.id in passed for check in own)
        if earns_points and all(check.id in passed or check.bonus for check in own):
            yield function
