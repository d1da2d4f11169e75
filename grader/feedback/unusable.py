"""Explains a function that cannot be called as the handout says, or that does nothing."""

import ast

from grader.feedback.finding import Finding, Place
from grader.feedback.source import Definition, Source, is_stub
from grader.sandbox.program import Program
from grader.sandbox.runner import Loaded
from grader.spec.assignment import WHOLE_PROGRAM


def unusable(
    name: str, parameters: tuple[str, ...], program: Program, loaded: Loaded
) -> Finding | None:
    """Why no experiment on this function, class or script could tell anything, if that is so."""
    if name == WHOLE_PROGRAM:
        if is_stub(program, name):
            return Finding("not-implemented", seen=f"{program.main_module.file} does nothing yet.")
        return None
    source = Source(program, name)
    wanted = f"{name}({', '.join(parameters)})"
    if name not in loaded.functions:
        return _missing(name, wanted, source, loaded)
    if is_stub(program, name):
        return Finding("not-implemented", seen=f"{name} does nothing yet.", place=source.heading)
    if source.function is None:
        return None
    own = source.parameters
    least, most = loaded.functions[name] or (0, len(parameters))
    most += len(source.function.args.kwonlyargs)
    is_reordered = own != list(parameters) and sorted(own) == sorted(parameters)
    if is_reordered or not least <= len(parameters) <= most:
        seen = f"The handout has {wanted}, and yours is {name}({', '.join(own)})."
        return Finding("wrong-parameters", seen=seen, place=source.heading)
    return None


def _missing(name: str, wanted: str, source: Source, loaded: Loaded) -> Finding:
    for file, line, fault in loaded.failed_statements:
        if Place(file, line) == source.heading:
            seen = f"The definition of {name} {fault.summary}."
            if fault.type == "NameError":
                return Finding("undefined-name", seen=seen, place=source.heading)
            return Finding("missing-function", seen=seen, place=source.heading)
    module = source.program.main_module
    for statement in module.statements:
        for node in ast.walk(statement):
            if isinstance(node, Definition) and node.name == name and node.col_offset:
                seen = f"{name} is defined inside something else, where other code cannot reach it."
                return Finding("missing-function", seen=seen, place=Place(module.file, node.lineno))
    return Finding("missing-function", seen=f"{module.file} has no function {wanted}.")
