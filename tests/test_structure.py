"""Data flows one way: a package imports only from those before it, and never in a circle."""

import ast
from graphlib import TopologicalSorter

from kit import ROOT

ORDER = [
    "spec",
    "sandbox",
    "checks",
    "feedback",
    "intake",
    "names",
    "instructors_programs",
    "grading",
    "reports",
    "course",
    "bundles",
    "commands",
]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_text("utf-8"))
    for path in (ROOT / "grader").rglob("*.py")
}


def imports_of(tree):
    for_types = {
        node
        for block in tree.body
        if isinstance(block, ast.If) and ast.unparse(block.test) == "TYPE_CHECKING"
        for node in block.body
    }
    for node in set(ast.walk(tree)) - for_types:
        if isinstance(node, ast.ImportFrom):
            yield from {
                node.module,
                *(f"{node.module}.{alias.name}" for alias in node.names),
            } & MODULES.keys()
        elif isinstance(node, ast.Import):
            yield from {alias.name for alias in node.names} & MODULES.keys()


IMPORTS = [(name, imported) for name, tree in MODULES.items() for imported in imports_of(tree)]


def package(name):
    return name.split(".")[1]


def test_there_is_no_import_cycle():
    graph = {
        name: [imported for importer, imported in IMPORTS if importer == name] for name in MODULES
    }
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


def test_packages_import_one_way():
    layered = [pair for pair in IMPORTS if {*map(package, pair)} <= {*ORDER}]
    assert [
        (one, other)
        for one, other in layered
        if ORDER.index(package(other)) > ORDER.index(package(one))
    ] == []


def test_only_specs_import_the_game():
    assert [one for one, other in IMPORTS if package(other) == "minesweeper" != package(one)] == []


def test_the_worker_imports_nothing_else_of_the_kit_but_its_records():
    inside = "grader.sandbox.worker."
    outside = {
        other for one, other in IMPORTS if one.startswith(inside) and not other.startswith(inside)
    }
    assert outside == {"grader.result", "grader.sandbox.values"}
