"""A document as a list of its top-level statements."""

import ast
import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

from relu_riddles.common.bindings import ANY_NAME, global_names, guessed_names
from relu_riddles.submission.documents import Block, Document
from relu_riddles.submission.repair import (
    PARSED_CHARACTERS,
    SHORT_SOURCE,
    ParsingRoom,
    TooLong,
    parse,
    repaired,
)

# These may change anything, and take no time.
_SETTING = re.compile(r"sys\.path\.|[\w.]+\.(set_\w+|\w*seed)\(|get_ipython\(\)\.\w+\('run'")
# Code that keeps to these libraries, and has none of these names, opens no file.
_LIBRARIES = """__future__ collections dataclasses fractions functools itertools math numpy random
    relu_riddles torch typing"""
_OPENING_BUILTINS = "__file__ __import__ eval exec get_ipython getattr globals locals open vars"
_OPENING_PART = re.compile(r"(?i)open|load(?!_state_dict)|read|file|from[tr]|mmap|source|import")


@dataclass(frozen=True, eq=False)
class Statement:
    """One top-level statement, with the global names that it `binds` and `uses`.

    A definition only gives a name to a function, a class or a constant. An action may do anything.
    One that is unparsed has a syntax error or is too long, and its names are a guess.
    """

    kind: Literal["import", "definition", "action", "unparsed"]
    text: str  # the same for statements that differ only in layout and comments
    binds: frozenset[str]
    uses: frozenset[str]
    lines: range  # their numbers in its block
    may_open_files: bool = True
    returns_nothing: bool = False  # as a function that is not finished
    block: Block = field(default=Block("", ""))
    cell: int = 0  # in a script, each statement has a number of its own

    @property
    def line(self) -> int:
        return self.lines.start


@dataclass
class Outline:
    """The statements of a document in order, and notes on what was done to read them."""

    statements: list[Statement] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def outline(document: Document, room: ParsingRoom) -> Outline:
    result = Outline(notes=[document.conflict] if document.conflict else [])
    for number, block in enumerate(document.blocks):
        for statement in _of_block(block, room, result.notes):
            cell = number if document.notebook else len(result.statements)
            result.statements.append(replace(statement, cell=cell))
    if not document.notebook:
        magics = [s for s in result.statements if s.text.startswith("get_ipython()")]
        result.notes += (
            f"{magic.block.label}, line {magic.line}: only Jupyter can run this."
            for magic in magics[: 0 if document.exported else 1]
        )
    return result


def _of_block(block: Block, room: ParsingRoom, notes: list[str]) -> list[Statement]:
    try:
        source, broken = repaired(block.source, room)
        room.take(source, share=2 / 3)
    except TooLong:
        notes.append(
            f"{block.label} can only be run whole, because the grader takes apart at most "
            f"{PARSED_CHARACTERS:,} characters of a submission's code, and less of dense code."
        )
        return [replace(_unparsed(block.source), block=block)]
    # A class hands in the same untouched stubs again and again.
    parsed = (_remembered if len(source) < SHORT_SOURCE else _of_source)(source)
    readable = replace(block, source=source)
    found = [replace(statement, block=readable) for statement in parsed]
    found += (replace(_unparsed(part), block=replace(block, source=part)) for part in broken)
    return sorted(found, key=lambda statement: statement.line)


def _of_source(source: str) -> tuple[Statement, ...]:
    if isinstance(tree := parse(source), ast.Module):
        lines = source.split("\n")
        spans = _spans(tree.body, lines)
        return tuple(_of_node(node, spans[node], lines) for node in tree.body)
    return (_unparsed(source),)


_remembered = lru_cache(maxsize=64)(_of_source)


def _unparsed(source: str) -> Statement:
    text = source.lstrip("\n")
    lines = range(1 + len(source) - len(text), 2 + source.count("\n"))
    return Statement("unparsed", text, *guessed_names(text), lines)


def _spans(body: list[ast.stmt], source: list[str]) -> dict[ast.stmt, range]:
    """The lines of each statement. Those that share a line can only be run together."""
    groups: list[list[ast.stmt]] = []
    for node in body:
        if not groups or groups[-1][-1].end_lineno != node.lineno:
            groups.append([])
        groups[-1].append(node)
    spans: dict[ast.stmt, range] = {}
    for group in groups:
        start = group[0].lineno
        for decorator in getattr(group[0], "decorator_list", [])[:1]:
            start = next(n for n in range(decorator.lineno, 0, -1) if "@" in source[n - 1])
        spans |= dict.fromkeys(group, range(start, (group[-1].end_lineno or start) + 1))
    return spans


def _of_node(node: ast.stmt, lines: range, source: list[str]) -> Statement:
    kind = _kind(node)
    try:
        binds, uses = global_names(text := ast.unparse(node))
        if kind == "action" and "return" in text:
            compile(text, "", "exec")  # the parser lets a `return` outside a function pass
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        text = "\n".join(source[lines.start - 1 : lines.stop - 1])
        return replace(_unparsed(text), lines=lines)
    if _SETTING.match(text):
        binds |= {ANY_NAME}
    parts = list(ast.walk(node))
    opens = any(map(_may_open_files, parts)) or not uses.isdisjoint(_OPENING_BUILTINS.split())
    plain_function = isinstance(node, ast.FunctionDef) and not node.decorator_list
    hollow = plain_function and not any(isinstance(part, ast.Return) for part in parts)
    return Statement(kind, text, binds, uses, lines, opens, hollow)


def _kind(node: ast.stmt) -> Literal["import", "definition", "action"]:
    match node:
        case ast.Import() | ast.ImportFrom():
            return "import"
        case ast.FunctionDef() | ast.ClassDef():
            return "definition"
        case ast.Assign(targets=[ast.Name()], value=ast.Constant() | ast.Lambda()):
            return "definition"
    return "action"


def _may_open_files(node: ast.AST) -> bool:
    match node:
        case ast.Import(names=names):
            return any(name.name.partition(".")[0] not in _LIBRARIES.split() for name in names)
        case ast.ImportFrom(module=module, names=names):
            return (module or "").partition(".")[0] not in _LIBRARIES.split() or any(
                name.name == "*" and module != "relu_riddles" for name in names
            )
        case ast.Attribute(attr=name) | ast.alias(name=name):
            return bool(_OPENING_PART.search(name))
    return False
