"""Make one small edit in the student's functions, and take it back."""

import ast
import linecache
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import product
from types import CodeType, FunctionType, ModuleType, NoneType
from typing import Any

from torch import Tensor, nn

from relu_riddles.capture import locations
from relu_riddles.common.asides import with_asides
from relu_riddles.sandbox.child.edits import (
    activation_edits,
    factor_edits,
    rarer_edits,
    usual_edits,
)
from relu_riddles.sandbox.child.tameness import is_tame

_PLAIN = (NoneType, int, float, str, tuple, list, Tensor, nn.Module)
_MOST_NODES = 1500  # a longer function is a table of numbers
_MOST_LINES = 5000  # an edit that runs more lines than this has made a loop endless


@dataclass(frozen=True)
class _Site:
    """A node of a function's `tree`, which stands at `holder[key]`."""

    function: Any
    tree: ast.FunctionDef
    parent: ast.AST
    holder: Any
    key: Any

    @property
    def node(self) -> Any:
        return self.holder[self.key]


@dataclass(frozen=True)
class Edit:
    site: _Site
    what: str
    code: str
    statements: int = 1

    @property
    def pointer(self) -> str:
        """Where the edit is. It does not say what to write there."""
        file = locations.label(self.site.function.__code__.co_filename)
        return f"{file}, line {self.site.node.lineno}: look at {self.what}."

    @contextmanager
    def made(self) -> Iterator[None]:
        function = self.site.function
        original, function.__code__ = function.__code__, self._compiled()
        try:
            yield
        finally:
            function.__code__ = original

    def _compiled(self) -> CodeType:
        site, original = self.site, self.site.function.__code__
        if isinstance(site.node, ast.stmt):
            key, old = slice(None), site.holder[:]
            site.holder[site.key : site.key + self.statements] = ast.parse(self.code).body
        else:
            key, old = site.key, site.node
            site.holder[key] = ast.parse(self.code, mode="eval").body
        # Only inside a class does `super()` work.
        module: Any = ast.parse("class Owner: pass")
        module.body[0].body = [site.tree]
        try:
            owner = _inner(compile(module, original.co_filename, "exec"), "Owner")
        finally:
            site.holder[key] = old
        return _inner(owner, original.co_name)


def _inner(code: CodeType, name: str) -> CodeType:
    return next(c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == name)


def edits_of(builder: Callable[..., object]) -> Iterator[Edit]:
    """The edits of the builder and of all that it uses, with the likelier ones first."""
    functions = _used_by(builder)
    trees = {function: tree for function in functions if (tree := _tree(function))}
    # Edited, code that can touch a file could overwrite the student's own work.
    imports = [statement for function in functions for statement in _imports(function)]
    if len(trees) < len(functions) or not is_tame([*imports, *trees.values()]):
        return
    sites = [site for function, tree in trees.items() for site in _sites(function, tree, tree)]
    for site in sites:
        yield from (Edit(site, *edit) for edit in usual_edits(site.node, site.parent))
    terms = {function: _terms(tree) for function, tree in trees.items()}
    attributes = [term for own in terms.values() for term in own if term.startswith("self.")]
    for function, own in terms.items():
        if "self" in function.__code__.co_varnames:
            own += [term for term in dict.fromkeys(attributes) if term not in own]
    for kind, site in product((rarer_edits, factor_edits, activation_edits), sites):
        edits = kind(site.node, site.parent, terms[site.function])
        yield from (Edit(site, *edit) for edit in edits)


def _used_by(builder: object) -> list[FunctionType]:
    """The student's functions and methods that the builder leads to by their global names."""
    found, functions = [builder], []
    for value in found:
        if isinstance(value, type):
            more: list[object] = [
                member for member in vars(value).values() if isinstance(member, FunctionType)
            ]
        elif isinstance(value, FunctionType) and locations.label(value.__code__.co_filename):
            functions.append(value)
            more = [value.__globals__.get(name) for name in _names_in(value.__code__)]
        else:
            continue
        found += [new for new in more if not any(new is old for old in found)]
    return list(dict.fromkeys(functions))[::-1]  # a slip is more often in `forward`


def _imports(function: FunctionType) -> Iterator[ast.stmt]:
    """An import for each global name that stands for neither plain data nor the student's code."""
    used = {name: function.__globals__.get(name) for name in _names_in(function.__code__)}
    for name, value in used.items():
        if isinstance(value, ModuleType):
            yield ast.Import([ast.alias(value.__name__, name)])
        elif not isinstance(value, _PLAIN) and not _is_students(value):
            alias = ast.alias(getattr(value, "__name__", "?"), name)
            yield ast.ImportFrom(getattr(value, "__module__", "?"), [alias], 0)


def _is_students(value: object) -> bool:
    members = vars(value).values() if isinstance(value, type) else [value]
    return any(map(locations.of_function, members))


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)


def _tree(function: FunctionType) -> ast.FunctionDef | None:
    code = function.__code__
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse("".join(linecache.getlines(code.co_filename)))):
            if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
                if first == code.co_firstlineno and len(list(ast.walk(node))) <= _MOST_NODES:
                    return with_asides(node)
    return None


def _sites(function: FunctionType, tree: ast.FunctionDef, parent: ast.AST) -> Iterator[_Site]:
    for field, value in ast.iter_fields(parent):
        holder: Any = value if isinstance(value, list) else vars(parent)
        for key, node in list(enumerate(value)) if holder is value else [(field, value)]:
            if isinstance(node, ast.AST) and not isinstance(node, ast.arguments):
                yield _Site(function, tree, parent, holder, key)
                yield from _sites(function, tree, node)


def _terms(tree: ast.FunctionDef) -> list[str]:
    """The function's variables, the attributes of `self` that it uses, and its numbers."""
    names = []
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name) if name != "self":
                names.append(name)
            case ast.Attribute(value=ast.Name(id="self"), attr=name):
                names.append(f"self.{name}")
            case ast.Constant(value=int() | float() as number) if number > 1:
                names.append(repr(number))
    return list(dict.fromkeys(names))


@contextmanager
def without_endless_loops() -> Iterator[None]:
    """Raise an error in student code that runs too many lines."""
    lines = iter(range(_MOST_LINES))

    def count(*_: object) -> Any:
        if next(lines, None) is None:
            raise TimeoutError
        return count

    def on_call(frame: Any, *_: object) -> Any:
        return count if locations.label(frame.f_code.co_filename) else None

    restore = partial(sys.settrace, sys.gettrace())
    sys.settrace(on_call)
    try:
        yield
    finally:
        restore()
