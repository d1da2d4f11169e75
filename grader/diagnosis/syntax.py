"""Explains a file that does not compile."""

from grader.result import Mistake
from grader.sandbox.program import Module


def syntax_mistake(module: Module, checks: tuple[str, ...]) -> Mistake:
    error = module.error or SyntaxError()
    return Mistake(
        "syntax-error",
        None,
        "Python cannot read this line",
        error.msg,
        "",
        "",
        module.file,
        error.lineno,
        error.offset,
        checks,
    )
