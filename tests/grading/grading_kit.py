"""Grades programs with the command. Has correct code, and mechanical ways to make it wrong."""

import ast
import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from kit import BUNDLED, CORRECT, ROOT, copy_of_spec, grade_sources, settings_of, write

FILES = {name: settings_of(name)["file"] for name in BUNDLED}
ASSIGNMENTS = BUNDLED

SWAPS = {
    ast.Lt: [ast.LtE, ast.Gt], ast.LtE: [ast.Lt], ast.Gt: [ast.GtE, ast.NotEq],
    ast.Eq: [ast.NotEq, ast.GtE], ast.NotEq: [ast.Eq, ast.Lt], ast.Add: [ast.Sub],
    ast.Sub: [ast.Add], ast.Mult: [ast.Add], ast.FloorDiv: [ast.Div, ast.Mod], ast.And: [ast.Or],
}  # fmt: skip
TWINS = {
    "row": "col", "col": "row", "rows": "cols", "cols": "rows",
    "near_row": "row", "near_col": "col",
}  # fmt: skip


def correct(name):
    return (CORRECT / FILES[name]).read_text("utf-8")


def samples(name, pattern="*"):
    paths = sorted((ROOT / "specs" / name / "samples").glob(f"{pattern}.py"))
    return {path.stem: path.read_text("utf-8-sig", "replace") for path in paths}


def copied_spec(name, folder, hidden=""):
    """With a short time limit. The checks whose ids match `hidden` are hidden."""
    spec = copy_of_spec(name, folder)
    shutil.copytree(ROOT / "starter" / name, spec / "starter")
    shutil.copytree(ROOT / "solution" / name, spec / "solution")
    settings = (spec / "assignment.toml").read_text("utf-8")
    if hidden:
        settings = re.sub(
            rf"(?m)^((?:{hidden}) = {{ function.*) }}", r"\1, hidden = true }", settings
        )
    write(spec / "assignment.toml", settings.replace("cpu_seconds = 2", "cpu_seconds = 0.2"))
    return spec


def graded(sources, name="library", *options, hidden="", seed=1):
    """Grades {key: text, or {file name: text}} as one class, and gives {key: its result.json}.

    Hidden checks get no diagnosis, so `hidden=".*"` is far quicker where only verdicts matter.
    """
    with tempfile.TemporaryDirectory() as scratch:
        spec = copied_spec(name, Path(scratch, name), hidden)
        return grade_sources(sources, spec, "--seed", seed, *options)


def graded_alone(source, *arguments, **options):
    return graded({"only": source}, *arguments, **options)["only"]


def variants(node):
    match node:
        case ast.Constant(value=bool(truth)):
            return [ast.Constant(not truth)]
        case ast.Constant(value=int(number)):
            return [ast.Constant(number + 1), ast.Constant(number - 1)]
        case ast.Constant(value=str(text)) if len(text) < 12:
            return [ast.Constant(text + "x"), ast.Constant(text[1:])]
        case ast.Name(id=name) if name in TWINS:
            return [ast.Name(TWINS[name], node.ctx)]
        case ast.Assign() | ast.AugAssign() | ast.Expr(value=ast.Call()) | ast.Return() | ast.If():
            return [ast.Pass()]
    return [kind() for kind in SWAPS.get(type(node), [])]


def mutants(source):
    """Every program that differs from this one by one small change."""
    tree = ast.parse(source)
    found = []
    for parent in list(ast.walk(tree)):
        for field, content in ast.iter_fields(parent):
            for changed in _changed(content):
                setattr(parent, field, changed)
                found.append(ast.unparse(tree))
            setattr(parent, field, content)
    return list(dict.fromkeys(found))


def _changed(content):
    if not isinstance(content, list):
        yield from variants(content)
        return
    for position, item in enumerate(content):
        for variant in variants(item):
            yield [*content[:position], variant, *content[position + 1 :]]


class LineMutant(NamedTuple):
    sample: str
    line: int
    was: str
    source: str


def line_mutants_of_samples(name):
    """Every program that differs from one of the correct samples by a slip within one line."""
    found = []
    for sample, text in samples(name, "correct-*").items():
        lines = text.split("\n")
        for number, new in _slips(lines):
            source = "\n".join([*lines[: number - 1], new, *lines[number:]])
            found.append(LineMutant(sample, number, lines[number - 1], source))
    return found


def _slips(lines):
    """Gives (line number, new text). A variable gives way to another of its function."""
    for function in ast.walk(ast.parse("\n".join(lines))):
        if not isinstance(function, ast.FunctionDef):
            continue
        nodes = list(ast.walk(function))
        stored = [node for node in nodes if isinstance(getattr(node, "ctx", 0), ast.Store)]
        names = [node.arg for node in function.args.args]
        names += [node.id for node in stored if isinstance(node, ast.Name)]
        names = list(dict.fromkeys(names))
        for node in nodes:
            if isinstance(node, ast.expr | ast.AugAssign) and node.lineno == node.end_lineno:
                line = lines[node.lineno - 1].encode()
                start, end = line[: node.col_offset].decode(), line[node.end_col_offset :].decode()
                for text in _slips_in(node, names):
                    if _compiles(lines, node.lineno, start + text + end):
                        yield node.lineno, start + text + end


def _slips_in(node, names):
    match node:
        case ast.Name(id=name, ctx=ast.Load()) if name in names:
            at = names.index(name)
            yield from names[max(at - 1, 0) : at] + names[at + 1 : at + 2]
        case ast.Constant():
            yield from map(ast.unparse, variants(node))
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign():
            for operator in variants(node.op):
                yield ast.unparse(type(node)(**vars(node) | {"op": operator}))
        case ast.Compare():
            for operators in _changed(node.ops):
                yield ast.unparse(ast.Compare(node.left, operators, node.comparators))
        case ast.UnaryOp():
            yield ast.unparse(node.operand)


def _compiles(lines, number, new):
    try:
        ast.parse("\n".join([*lines[: number - 1], new, *lines[number:]]))
    except SyntaxError:
        return False
    return True
