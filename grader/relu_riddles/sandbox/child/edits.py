"""The small edits that undo a beginner's usual slips: a sign, a number, a comparison, a name."""

import ast
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise, product, takewhile
from textwrap import indent
from typing import Any

_OPERATORS: dict[type[ast.operator], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Pow: "**",
    ast.BitXor: "^",
    ast.Mod: "%",
}
_TAKEN_FOR = {"+": "-", "-": "+", "*": "/ @", "/": "* //", "//": "/", "**": "*", "^": "**"}
_CONFUSED = [
    ("relu", "abs"),
    ("min", "max"),
    ("minimum", "maximum"),
    ("sum", "mean"),
    ("stack", "cat"),
]
_OTHER = dict(_CONFUSED) | {second: first for first, second in _CONFUSED}
_OTHER |= {"LeakyReLU": "ReLU", "leaky_relu": "relu", "ReLU6": "ReLU"}
_SHORT = 24  # characters: code this short is shown with what surrounds it
_ACTIVATIONS = ("relu", "abs", "clamp", "float")  # the last ends a step

# What to look at, the code to put in place of a node, and how many statements it replaces.
Edit = tuple[str, str] | tuple[str, str, int]


def usual_edits(node: ast.AST, parent: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.BinOp() if type(node.op) in _OPERATORS:
            yield from _of_arithmetic(node)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            yield f"the sign of {_shown(node, parent)}", _code(operand)
            if isinstance(operand, ast.BinOp) and isinstance(operand.op, ast.Pow):
                base, _, exponent = _parts(operand)
                yield f"{_shown(node)}, in which the `**` comes first", f"(-{base}) ** {exponent}"
        case ast.Compare(left=left, comparators=[right]):
            for sign in ("<", "<=", ">", ">="):
                yield f"the comparison {_shown(node)}", f"{_code(left)} {sign} {_code(right)}"
        case ast.Constant(value=int() | float() as n) if not isinstance(n, bool):
            if n:
                yield f"the sign of {_shown(node, parent)}", f"-{n}"
            half = n // 2 if n % 2 == 0 else n / 2
            near = [float(Fraction(n).limit_denominator(12)), n - 1, n + 1, n - 0.5, n + 0.5]
            for other in dict.fromkeys([*near, 2 * n, half, 10 * n, 0, 1]):
                yield f"the number {_shown(node, parent)}", repr(other)
        case ast.Call():
            yield from _of_call(node, parent)
        case ast.Tuple(ctx=ast.Load()) | ast.List(ctx=ast.Load()) if len(node.elts) > 1:
            yield f"the order in {_shown(node)}", _code(type(node)(node.elts[::-1], node.ctx))
            yield f"the signs in {_shown(node)}", _code(_negated(node))
        case ast.stmt():
            yield from _of_statement(node, parent)


def rarer_edits(node: ast.AST, parent: ast.AST, terms: list[str]) -> Iterator[Edit]:
    """The edits that use one of the function's own `terms`: its variables and its numbers."""
    if not isinstance(node, ast.expr) or isinstance(vars(node).get("ctx"), ast.Store):
        return
    code, shown = ast.unparse(node), _shown(node, parent)
    names = [term for term in terms if not term[0].isdigit()]
    is_name = code in names
    if is_name or _is_sum(node) or isinstance(node, ast.Subscript):
        yield from ((f"whether you mean {shown}", name) for name in [*names, "1"])
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        for name, change in product(names, ("", "- 1", "- 1.5")):
            yield f"the fixed number {shown}", f"{name} {change}"
    if isinstance(node, ast.Lambda):
        for name in names:
            late = f"{shown}, which reads `{name}` only when it is called, after the loop has ended"
            yield (
                f"{late}, unless it has the parameter `{name}={name}`",
                code.replace(":", f", {name}={name}:", 1),
            )
    # To write into a changed copy would only undo the write.
    if is_name and not isinstance(vars(parent).get("ctx"), ast.Store):
        yield f"the sign of {shown}", f"-{code}"
        for change in ("- 1", "+ 1", "- 0.5", "+ 0.5"):
            yield f"{shown}, which is off by a little", f"{code} {change}"


def factor_edits(node: ast.AST, parent: ast.AST, terms: list[str]) -> Iterator[Edit]:
    is_name = isinstance(node, ast.Name) and node.id in terms and isinstance(parent, ast.BinOp)
    if is_name or _is_sum(node) or (isinstance(node, ast.Call) and _called(node) in _ACTIVATIONS):
        for term, sign in product(dict.fromkeys(["2", *terms]), "*/"):
            yield f"{_shown(node, parent)}, which lacks a factor", f"{_code(node)} {sign} {term}"


def activation_edits(node: ast.AST, parent: ast.AST, _: list[str]) -> Iterator[Edit]:
    """They come last, as they cost a neuron."""
    for name in ("relu", "abs") if _is_sum(node) else ():
        yield f"{_shown(node, parent)}, which can be negative", f"{_code(node)}.{name}()"


def _is_sum(node: ast.AST) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)


def _of_arithmetic(node: ast.BinOp) -> Iterator[Edit]:
    left, sign, right = _parts(node)
    for other in _TAKEN_FOR.get(sign, "").split() + ["**"] * (sign == "*" and left == "(2)"):
        yield f"the `{sign}` in {_shown(node)}", f"{left} {other} {right}"
    if sign == "*":
        yield f"the `*` in {_shown(node)}", f"{right} / {left}"
    if sign in ("-", "/", "**"):
        yield f"the order of the two sides in {_shown(node)}", f"{right} {sign} {left}"
    brackets = f"what is worked out first in {_shown(node)}, as brackets are missing or misplaced"
    if isinstance(node.left, ast.BinOp) and type(node.left.op) in _OPERATORS:
        first, inner, middle = _parts(node.left)
        yield brackets, f"{first} {inner} ({middle} {sign} {right})"
    if isinstance(node.right, ast.BinOp) and type(node.right.op) in _OPERATORS:
        middle, inner, last = _parts(node.right)
        yield brackets, f"({left} {sign} {middle}) {inner} {last}"


def _of_call(node: ast.Call, parent: ast.AST) -> Iterator[Edit]:
    name, code = _called(node), ast.unparse(node)
    if name in _OTHER:
        function = ast.unparse(node.func).removesuffix(name) + _OTHER[name]
        swapped = ast.Call(ast.Name(function), node.args, node.keywords)
        yield f"the `{name}` in {_shown(node)}", _code(swapped)
    for bound in (keyword.arg for keyword in node.keywords if keyword.arg in _OTHER):
        yield f"the `{bound}=` in {_shown(node)}", code.replace(f"{bound}=", f"{_OTHER[bound]}=")
    are_names = len(node.args) == 2 and all(isinstance(value, ast.Name) for value in node.args)
    for i, pair in enumerate(pairwise(node.args)) if are_names or name == "Sequential" else ():
        swapped = ast.Call(
            node.func, [*node.args[:i], *pair[::-1], *node.args[i + 2 :]], node.keywords
        )
        yield f"the order of the arguments in {_shown(node)}", _code(swapped)
    if name == "ReLU":
        yield (
            f"{_shown(node, parent)}, which cuts off a value",
            f"{code.partition(name)[0]}Identity()",
        )
    if name in _ACTIVATIONS:
        for value in node.args[:1] + _owner(node):  # as a function, or as a method
            yield f"{_shown(node)}, where the `{name}` is one too many", _code(value)


def _of_statement(node: ast.stmt, parent: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            yield (
                f"{_shown(node)}, which forgets the old `{name}`",
                f"{name} = {name} + {_code(value)}",
            )
            if isinstance(value, ast.Name):
                alias = f"{_shown(node)}, which makes no copy, so that `+=` on one changes both"
                yield alias, f"{name} = {value.id}.clone()"
        case ast.AugAssign(target=target, op=ast.Add() | ast.Sub(), value=value):
            sign = _OPERATORS[type(node.op)]
            yield (
                f"the `{sign}=` in {_shown(node)}",
                f"{ast.unparse(target)} {sign}= -{_code(value)}",
            )
        case ast.Expr(value=value):
            for name in dict.fromkeys(n.id for n in ast.walk(value) if isinstance(n, ast.Name)):
                yield f"{_shown(node)}, whose result is thrown away", f"{name} = {_code(value)}"
        case ast.If(orelse=[]):
            yield f"{_shown(node)}, which runs only once", f"while{ast.unparse(node)[2:]}"
        case ast.For():
            yield from _of_loop(node, parent)
    for first, second in pairwise(vars(parent).get("body", [])):
        if first is node:
            yield from ((*edit, 2) for edit in _of_two_lines(first, second))


def _of_two_lines(first: ast.stmt, second: ast.stmt) -> Iterator[tuple[str, str]]:
    one, two, shown = ast.unparse(first), ast.unparse(second), _shown(first)
    match first, second:
        case ast.Assign(), ast.Expr(value=value):
            what = (
                f"the next line, {_shown(second)}, which Python does not read as part of this one"
            )
            yield what, f"{one} + {_code(value)}"
        case ast.Assign(targets=[a], value=x), ast.Assign(targets=[b], value=y):
            names = f"{_code(a)}, {_code(b)}"
            what = f"{shown}, which changes a value that the next line still needs"
            yield what, f"{names} = {_code(x)}, {_code(y)}"
            yield (
                f"{shown} and the next line, whose values are swapped",
                f"{names} = {_code(y)}, {_code(x)}",
            )
        case ast.For() | ast.While(), _:
            yield (
                f"the indentation of {_shown(second)}, which is after this loop",
                f"{one}\n{indent(two, '    ')}",
            )
    if not isinstance(second, ast.Return):
        yield f"the order of {shown} and the next line", f"{two}\n{one}"


def _of_loop(loop: ast.For, parent: ast.AST) -> Iterator[Edit]:
    def changed(values: ast.expr, body: list[ast.stmt]) -> str:
        return ast.unparse(ast.For(loop.target, values, body, [], lineno=0))

    backwards = ast.Name(f"reversed(list({_code(loop.iter)}))")
    yield f"the order of the loop over {_shown(loop.iter)}", changed(backwards, loop.body)
    if len(loop.body) > 1:
        *rest, last = loop.body
        inside = f"the indentation of {_shown(last)}, which is inside this loop"
        yield inside, f"{changed(loop.iter, rest)}\n{ast.unparse(last)}"
    for before in takewhile(lambda statement: statement is not loop, vars(parent)["body"]):
        if isinstance(before, ast.Assign):
            once = f"{_shown(before)}, which runs only once, before this loop"
            yield once, changed(loop.iter, [before, *loop.body])


def _negated(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.List | ast.Tuple):
        return type(node)(list(map(_negated, node.elts)), node.ctx)
    return ast.UnaryOp(ast.USub(), node)


def _called(call: ast.Call) -> str:
    return call.func.attr if isinstance(call.func, ast.Attribute) else ast.unparse(call.func)


def _owner(call: ast.Call) -> list[ast.expr]:
    return [call.func.value] if isinstance(call.func, ast.Attribute) else []


def _parts(node: ast.BinOp) -> tuple[str, str, str]:
    return _code(node.left), _OPERATORS[type(node.op)], _code(node.right)


def _code(node: ast.AST) -> str:
    return f"({ast.unparse(node)})"


def _shown(node: ast.AST, within: ast.AST | None = None) -> str:
    code = ast.unparse(node).partition("\n")[0]
    if isinstance(node, ast.Tuple) and any(isinstance(item, ast.Slice) for item in node.elts):
        code = f"[{code[1:-1]}]"
    shown = f"`{code}`" if len(code) <= 60 else f"`{code[:57]}...`"
    if within is None or len(code) > _SHORT:
        return shown
    items: list[Any] = within.args if isinstance(within, ast.Call) else getattr(within, "elts", [])
    has_twin = node in items and [ast.unparse(item) for item in items].count(code) > 1
    which = f" (entry {items.index(node) + 1})" if has_twin else ""
    return f"{shown}{which} in {_shown(within)}"
