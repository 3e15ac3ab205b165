"""The code of a fixed architecture, cut out of its definition so that students can run it."""

import ast
import textwrap

from relu_riddles.model.riddle import Riddle


def architecture_source(riddle: Riddle) -> str:
    """A function `<id>_network` that needs nothing outside it, or "" if there is no such code."""
    if riddle.definition is None:
        return ""
    text = riddle.definition.read_text("utf-8-sig")
    tree, name = ast.parse(text), f"{riddle.id}_network"
    given = (
        k.value for k in ast.walk(tree) if isinstance(k, ast.keyword) and k.arg == "architecture"
    )
    if (value := next(given, None)) is None:
        return ""
    statements = _needed(tree.body, value)
    parts = [_text_of(statement, text) for statement in statements]
    if ast.unparse(value) == name and [type(s) for s in statements] == [ast.FunctionDef]:
        return parts[0]
    is_module = hasattr(riddle.architecture, "forward") and not isinstance(
        riddle.architecture, type
    )
    made = ast.unparse(value if is_module else ast.Call(value, [], []))
    return f"def {name}():\n" + textwrap.indent("\n\n".join([*parts, f"return {made}"]), "    ")


def _needed(statements: list[ast.stmt], value: ast.expr) -> list[ast.stmt]:
    """The statements before `value` that set or change a name which it leads to."""
    before = [s for s in statements if not s.lineno <= value.lineno <= (s.end_lineno or 0)]
    names, chosen = _names(value), list[ast.stmt]()
    while (found := [s for s in before if _about(s) & names]) != chosen:
        chosen = found
        names = names.union(*map(_names, chosen))
    return chosen


def _names(node: ast.AST) -> set[str]:
    """The names that it reads, and does not set itself."""
    used = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
    own = {part.id for part in used if isinstance(part.ctx, ast.Store)}
    own |= {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
    return {part.id for part in used} - (own if isinstance(node, ast.FunctionDef) else set())


def _about(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    changed = [statement.value] if isinstance(statement, ast.Expr) else []
    changed += (n for n in ast.walk(statement) if isinstance(getattr(n, "ctx", None), ast.Store))  # type: ignore[misc]
    return set().union(*map(_names, changed))


def _text_of(statement: ast.stmt, text: str) -> str:
    first = min(part.lineno for part in [statement, *getattr(statement, "decorator_list", [])])
    return "\n".join(text.split("\n")[first - 1 : statement.end_lineno])
