"""Run student code one top-level statement at a time, so that one that fails costs only itself."""

import __future__

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from relu_riddles.capture import locations
from relu_riddles.common.asides import with_asides


@dataclass(frozen=True)
class Statement:
    """A top-level statement of the file `label`. `flags` are those of its `__future__` imports."""

    node: ast.stmt
    label: str
    flags: int

    def run(self, module: ModuleType) -> None:
        exec(compile(ast.Module([self.node], []), self.label, "exec", self.flags), vars(module))

    @property
    def names(self) -> set[str]:
        """The names that it may set, with "*" for any."""
        found = set()
        for node in ast.walk(self.node):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                found.add(node.id)
            elif isinstance(node, ast.alias):
                found.add(node.asname or node.name.partition(".")[0])
            elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                found.add(node.name)
        return found


def statements(source: str, label: str) -> list[list[Statement]]:
    """The source's statements. An import of several names gives one for each, as any may fail."""
    body, flags = ast.parse(source, label).body, 0
    for node in body:
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            for alias in node.names:
                flags |= getattr(getattr(__future__, alias.name, None), "compiler_flag", 0)
    return [
        [Statement(part, label, flags) for part in _one_name_each(with_asides(node))]
        for node in body
    ]


def words(source: str) -> set[str]:
    return set(re.findall(r"\w+", source))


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

    def __init__(self, run: Callable[[Statement, ModuleType], None]) -> None:
        self.run = run

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and isinstance(spec.loader, SourceFileLoader) and locations.label(spec.loader.path):
            loader = spec.loader

            def execute(module: ModuleType) -> None:
                for parts in statements(loader.get_source(name) or "", loader.path):
                    for part in parts:
                        self.run(part, module)

            vars(loader)["exec_module"] = execute
        return spec
