"""Read Python source without running it."""

import ast


def library_imports(tree):
    """The dotted name of everything that `tree` takes from lesson_lib."""
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, "write imports in full"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    return [name for name in names if name.startswith("lesson_lib.")]
