"""The top-level statements of some source, with the global names that each sets and uses."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Literal

from relu_riddles.submission.repair import parse

Kind = Literal["import", "stub", "definition", "constant", "setting", "other", "unparsed"]

_MOST_WORDS = 200_000  # that are read of a source that is not parsed
_SETTING = re.compile(r"sys\.path\.|setattr\(|[\w.]+\.(set_\w+|\w*seed)\(")
_BINDING = re.compile(r"^(?:(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*=|(?:from|import) (.*))", re.M)


@dataclass(frozen=True)
class Statement:
    """One top-level statement. It `changes` the names that it writes into: `name.weight = 1`.

    `index` is None where the source could not be parsed, and the names are then a guess.
    `text` is the same for statements that differ only in layout and comments.
    """

    index: int | None
    kind: Kind
    text: str
    binds: frozenset[str]
    uses: frozenset[str]
    changes: frozenset[str] = frozenset()
    unfinished: bool = False
    line: int = 0


def statements(source: str) -> tuple[Statement, ...]:
    # A class hands in the same untouched stubs again and again.
    return (_remembered if len(source) < 20_000 else _statements)(source)


def _statements(source: str) -> tuple[Statement, ...]:
    if isinstance(tree := parse(source), ast.Module):
        try:
            return tuple(_analysed(index, node) for index, node in enumerate(tree.body))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            pass
    return (unparsed(source),)


_remembered = lru_cache(maxsize=64)(_statements)


def unparsed(source: str) -> Statement:
    bound = " ".join(
        {" ".join(match.groups("")) for match in islice(_BINDING.finditer(source), _MOST_WORDS)}
    )
    return Statement(None, "unparsed", source, _words(bound), _words(source))


def _words(text: str) -> frozenset[str]:
    return frozenset(match[0] for match in islice(re.finditer(r"[^\W\d]\w*", text), _MOST_WORDS))


def _analysed(index: int, node: ast.stmt) -> Statement:
    text = ast.unparse(node)
    with warnings.catch_warnings(action="ignore"):
        table = symtable.symtable(text, "", "exec")
    symbols = [*table.get_symbols(), *_inner_globals(table)]
    binds = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    uses = {s.get_name() for s in symbols if s.is_referenced()}
    kind = _kind(node, text)
    changes = uses.intersection(_written_into(node)) if kind == "other" else set()
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        kind = "setting"  # it may bind anything, so it always runs
    names = frozenset(binds), frozenset(uses), frozenset(changes)
    return Statement(index, kind, text, *names, _is_unfinished(node), node.lineno)


def _inner_globals(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    for child in table.get_children():
        yield from (symbol for symbol in child.get_symbols() if symbol.is_global())
        yield from _inner_globals(child)


def _written_into(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
            yield from (part.id for part in ast.walk(node.value) if isinstance(part, ast.Name))


def _kind(node: ast.stmt, text: str) -> Kind:
    match node:
        case ast.Import() | ast.ImportFrom():
            return "import"
        case ast.FunctionDef(body=body) if _is_placeholder(body):
            return "stub"
        case ast.FunctionDef() | ast.ClassDef() | ast.Assign(value=ast.Lambda()):
            return "definition"
        case ast.Assign(targets=[ast.Name()], value=ast.Constant()):
            return "constant"
        case ast.Expr() if _SETTING.match(text):
            return "setting"
    return "other"


def _is_placeholder(body: list[ast.stmt]) -> bool:
    code = [s for s in body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]
    # A course may have nbgrader put `pass` or `...` under the stub's docstring.
    idle = len(code) < len(body) and all(isinstance(s, ast.Pass) for s in code)
    return idle or (len(code) == 1 and ast.unparse(code[0]).startswith("raise NotImplementedError"))


def _is_unfinished(node: ast.stmt) -> bool:
    """Whether it is a function that has been touched, but still ends as a stub does."""
    return (
        isinstance(node, ast.FunctionDef)
        and ast.unparse(node.body[-1]).startswith(("pass", "...", "raise NotImplementedError"))
        and not any(isinstance(part, ast.Return) for part in ast.walk(node))
    )
