"""Tell from its source whether a program can leave anything behind in its process.

A tame program uses only torch's operations and layers, plain arithmetic, and objects of its own. So
the child that ran it is as good as new, and can run the same student's next riddle. All else counts
as wild, which costs a fork and never a point. This keeps honest answers apart; it is not a guard.
"""

import ast
import builtins
import math
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from types import ModuleType

import numpy as np
import torch
from torch import nn

from relu_riddles.capture.torch_private import operation_names

_BUILTINS = """
    abs all any bool dict divmod enumerate filter float format frozenset int isinstance iter len
    list map max min next pow print range repr reversed round set slice sorted staticmethod str sum
    super tuple zip property AssertionError Exception NotImplementedError TypeError ValueError
    __name__
"""
_WILD_BUILTINS = frozenset([*vars(builtins), "__builtins__"]) - set(_BUILTINS.split())
_WILD_METHODS = ("mro", "tofile", "dump")
_SPECIAL_METHODS = ("__init__", "__call__")
# A generator can stop inside `with torch.no_grad():`, and so leave that switched on.
_WILD_NODES = (ast.Yield, ast.YieldFrom, ast.AsyncFunctionDef)
_NUMPY = "array asarray arange concatenate eye float32 float64 full linspace ones pi stack zeros"


@cache
def harmless_names() -> frozenset[str]:
    """The parts of libraries that a tame program may use, by their full names."""
    layers = [n for n, x in vars(nn).items() if isinstance(x, type) and issubclass(x, nn.Module)]
    dtypes = [name for name, x in vars(torch).items() if isinstance(x, torch.dtype)]
    operations = set(operation_names()) - {"from_file"}
    parts: dict[str, Iterable[str]] = {
        "torch": [*operations, *dtypes, "Tensor", "FloatTensor", "manual_seed", "no_grad"],
        "torch.nn": [*layers, "Parameter"],
        "torch.nn.functional": [n for n, x in vars(nn.functional).items() if callable(x)],
        "torch.nn.init": [name for name in vars(nn.init) if name.endswith("_")],
        "math": vars(math),
        "numpy": [*_NUMPY.split(), *(n for n, x in vars(np).items() if isinstance(x, np.ufunc))],
        "collections": ["OrderedDict"],
        "relu_riddles": ["check", "explain", "hint", "play", "submit", "train"],  # idle here
    }
    names = [f"{module}.{name}" for module in parts for name in parts[module] if name[0] != "_"]
    return frozenset([*parts, *names, "__future__.annotations"])


def is_tame(statements: Iterable[ast.stmt]) -> bool:
    """Whether these statements, and all that they define, keep to `harmless_names`."""
    nodes = [pair for statement in statements for pair in _with_parents(statement)]
    imported = {"torch": "torch", "nn": "torch.nn"}  # a notebook has these from the start
    for node, _ in nodes:
        for name, origin in _bindings(node):
            if imported.setdefault(name, origin) != origin or origin not in harmless_names():
                return False
    return not any(_is_wild(node, parent, imported) for node, parent in nodes)


def _with_parents(statement: ast.stmt) -> list[tuple[ast.AST, ast.AST | None]]:
    pairs: list[tuple[ast.AST, ast.AST | None]] = [(statement, None)]
    for node, _ in pairs:
        pairs += ((child, node) for child in ast.iter_child_nodes(node))
    return pairs


def _bindings(node: ast.AST) -> Iterator[tuple[str, str]]:
    """The names that an import sets, each with the full name of what it stands for."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            yield alias.asname or alias.name, alias.name
            if not alias.asname:
                yield (package := alias.name.partition(".")[0]), package
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            yield alias.asname or alias.name, f"{'.' * node.level}{node.module}.{alias.name}"


def _is_wild(node: ast.AST, parent: ast.AST | None, imported: dict[str, str]) -> bool:
    if name := _full_name(node, imported):
        return name not in harmless_names() or _could_be_changed(name, node, parent)
    if isinstance(node, ast.Name):
        return node.id in _WILD_BUILTINS
    if isinstance(node, ast.Attribute):
        return node.attr in _WILD_METHODS or _is_special(node.attr)
    if isinstance(node, ast.FunctionDef):
        return _is_special(node.name)
    return isinstance(node, _WILD_NODES)


def _is_special(name: str) -> bool:
    return name.startswith("__") and name not in _SPECIAL_METHODS


def _full_name(node: ast.AST, imported: dict[str, str]) -> str | None:
    if isinstance(node, ast.Attribute) and (owner := _full_name(node.value, imported)):
        return f"{owner}.{node.attr}"
    return imported.get(node.id) if isinstance(node, ast.Name) else None


def _could_be_changed(name: str, node: ast.AST, parent: ast.AST | None) -> bool:
    """Whether a library's name is written to, or its module or class gets another name."""
    if not isinstance(getattr(node, "ctx", None), ast.Load):
        return True
    if isinstance(parent, ast.Call):
        if parent.func is node or getattr(parent.func, "id", "") == "isinstance":
            return False
    elif isinstance(parent, ast.Attribute | ast.ClassDef | ast.arg) or node in (
        getattr(parent, "returns", None),
        getattr(parent, "annotation", None),
    ):
        return False
    module, _, part = name.rpartition(".")
    return not module or isinstance(getattr(sys.modules[module], part), ModuleType | type)
