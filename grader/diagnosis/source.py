"""Questions about the student's source."""

import ast

from grader.sandbox.program import Program


def is_stub(program: Program, name: str) -> bool:
    found = [node for node in program.main_module.statements if isinstance(node, ast.FunctionDef) and node.name == name]
    return bool(found) and all(
        isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        for node in found[-1].body
    )
