"""Mark the statements of student code that are no part of a network: `print` and `assert`.

Each is wrapped in `with ASIDE():`. The child gives that name its meaning.
"""

import ast
from typing import TypeVar

ASIDE = "__riddles_aside__"

Tree = TypeVar("Tree", bound=ast.AST)


class _Marker(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        return _wrapped(node)

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        called = (part.func for part in ast.walk(node) if isinstance(part, ast.Call))
        prints = any(isinstance(name, ast.Name) and name.id == "print" for name in called)
        return _wrapped(node) if prints else node

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        return node  # it holds no statement, and may hold a great many numbers


def with_asides(tree: Tree) -> Tree:
    marked: Tree = _Marker().visit(tree)
    return marked


def _wrapped(node: ast.stmt) -> ast.stmt:
    name = ast.copy_location(ast.Name(ASIDE, ast.Load()), node)
    call = ast.copy_location(ast.Call(name, [], []), node)
    return ast.copy_location(ast.With([ast.withitem(call, None)], [node]), node)
