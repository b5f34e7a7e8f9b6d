"""Nodes that only laws write."""

import ast


class Real(ast.expr):
    """Stands for a builtin or a standard object in the new form of a law, whatever that name means in the code."""

    def __init__(self, name: str = "") -> None:
        super().__init__()
        self.name = name


class Given(ast.expr):
    """Stands, in the new form of a law, for what an expression gave. Nothing can take it apart to evaluate it again."""

    def __init__(self, written: ast.expr) -> None:
        super().__init__()
        self.written = written


def as_written(node: ast.AST) -> ast.AST:
    return as_written(node.written) if isinstance(node, Given) else node


class Let(ast.expr):
    """Evaluates `values`, and then `body`, which has them in it."""

    def __init__(self, values: list[Given], body: ast.expr | ast.stmt) -> None:
        super().__init__()
        self.values = values
        self.body = body


class Listed(ast.expr):
    """The list comprehension with the clauses of a generator expression."""

    def __init__(self, items: ast.GeneratorExp) -> None:
        super().__init__()
        self.items = items
