"""Which names a piece of source binds and uses. Nothing here recurses, so depth is no limit."""

import ast

NAMED_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def bound_names(statement: ast.AST) -> set[str]:
    """The names that a statement binds in its own scope."""
    names = set()
    unvisited = [statement]
    while unvisited:
        node = unvisited.pop()
        if isinstance(node, NAMED_DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Store):
                names.add(node.id)
        else:
            unvisited.extend(ast.iter_child_nodes(node))
    return names


def names_in(tree: ast.AST) -> set[str]:
    """Every name that is read, written or deleted anywhere in the tree."""
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def locals_of(tree: ast.AST) -> set[str]:
    """The parameters and local variables of a function, and of those within it."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names - declared_global(tree)


def free_names(definition: ast.stmt) -> set[str]:
    """The names that a definition may read from its module."""
    return (names_in(definition) - locals_of(definition)) | declared_global(definition)


def declared_global(tree: ast.AST) -> set[str]:
    """The names of all the `global` statements in the tree."""
    return {name for node in ast.walk(tree) if isinstance(node, ast.Global) for name in node.names}
