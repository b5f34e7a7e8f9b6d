"""How pytest reads the arguments of its `parametrize` mark."""

import ast

PARAMETRIZE = "pytest.mark.parametrize"


def names_in(node: ast.expr) -> list[str]:
    """Empty if they are not written out, or if what a last comma means depends on the version of pytest."""
    match node:
        case ast.Constant(str(text)):
            names = [name.strip() for name in text.split(",") if name.strip()]
            return [] if len(names) == 1 and "," in text else names
        case ast.Tuple(items) | ast.List(items):
            names = [item.value for item in items if isinstance(item, ast.Constant) and isinstance(item.value, str)]
            return names if len(names) == len(items) and all(map(str.isidentifier, names)) else []
    return []
