"""Run student code one top-level statement at a time, so that one that fails costs only itself."""

import __future__

import ast
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from relu_riddles.capture import locations
from relu_riddles.common.asides import with_asides
from relu_riddles.common.bindings import global_names


@dataclass(frozen=True)
class Runnable:
    """A top-level statement of the file `label`. `flags` are those of its `__future__` imports."""

    node: ast.stmt
    label: str
    flags: int

    def run(self, module: ModuleType) -> object:
        """Gives its value, if it is an expression."""
        if isinstance(self.node, ast.Expr):
            code = compile(ast.Expression(self.node.value), self.label, "eval", self.flags)
        else:
            code = compile(ast.Module([self.node], []), self.label, "exec", self.flags)
        return eval(code, vars(module))

    @property
    def names(self) -> frozenset[str]:
        """The names that it would set."""
        with suppress(SyntaxError, RecursionError):
            return global_names(ast.unparse(self.node)).binds
        return frozenset()


def runnables(source: str, label: str) -> list[list[Runnable]]:
    """The source's statements. An import of several names gives one for each, as any may fail."""
    body, flags = ast.parse(source, label).body, 0
    for node in body:
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            for alias in node.names:
                flags |= getattr(getattr(__future__, alias.name, None), "compiler_flag", 0)
    return [
        [Runnable(part, label, flags) for part in _one_name_each(with_asides(node))]
        for node in body
    ]


def _one_name_each(node: ast.stmt) -> Iterator[ast.stmt]:
    if isinstance(node, ast.Import):
        yield from (ast.copy_location(ast.Import([name]), node) for name in node.names)
    elif isinstance(node, ast.ImportFrom):
        for name in node.names:
            yield ast.copy_location(ast.ImportFrom(node.module, [name], node.level), node)
    else:
        yield node


class OwnModules:
    """An import hook that gives the statements of the student's own modules to `run`."""

    def __init__(self, run: Callable[[Runnable, ModuleType], object]) -> None:
        self.run = run

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and isinstance(spec.loader, SourceFileLoader) and locations.label(spec.loader.path):
            loader = spec.loader

            def execute(module: ModuleType) -> None:
                for parts in runnables(loader.get_source(name) or "", loader.path):
                    for part in parts:
                        self.run(part, module)

            vars(loader)["exec_module"] = execute
        return spec
