"""Makes the copy of a program that is recorded. It also tells where each of its indexes leads."""

import ast
from types import CodeType

from grader.sandbox.program import Module, Program

_HOOK = "__indexed__"  # the worker's `recording.indexed`


def noting_indexes(program: Program) -> Program:
    """The same program with `a[i][j]` as `__indexed__(a, 2)[i][j]`. Its lines are unchanged."""
    for name, module in program.modules.items():
        changes = {}
        for position, statement in enumerate(module.statements):
            if module.code[position] is None:
                continue
            code = _compiled_with_hooks(module, statement)
            if code:
                changes[position] = code
        program = program.with_code(name, changes)
    return program


def _compiled_with_hooks(module: Module, statement: ast.stmt) -> CodeType | None:
    """Changes the tree and changes it back, which is far quicker than copying it."""
    chains = _chains(statement)
    if not chains:
        return None
    roots = [first.value for first, _ in chains]
    try:
        for first, depth in chains:
            first.value = _hooked(first.value, depth)
        return module.compile(statement)
    except (SyntaxError, ValueError, RecursionError):  # the hooks nested it too deeply
        return None
    finally:
        for (first, _), root in zip(chains, roots, strict=True):
            first.value = root


def _chains(statement: ast.stmt) -> list[tuple[ast.Subscript, int]]:
    """The first index of each chain such as `a[i][j]`, and how many indexes the chain has."""
    chains = []
    inner: set[ast.AST] = set()
    for node in ast.walk(statement):  # a node comes before those inside it
        if not isinstance(node, ast.Subscript) or node in inner:
            continue
        first, depth = node, 1
        while isinstance(first.value, ast.Subscript):
            first, depth = first.value, depth + 1
            inner.add(first)
        chains.append((first, depth))
    return chains


def _hooked(root: ast.expr, depth: int) -> ast.expr:
    hook = ast.copy_location(ast.Name(_HOOK, ast.Load()), root)
    count = ast.copy_location(ast.Constant(depth), root)
    return ast.copy_location(ast.Call(hook, [root, count], []), root)
