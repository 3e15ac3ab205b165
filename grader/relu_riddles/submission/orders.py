"""The orders in which a notebook's statements may have given its builder.

Jupyter's order, from the top, is always among them. The others are for notebooks that work only as
their authors used them, such as one in which each riddle has a class `Net`.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import relu_riddles
from relu_riddles.common.bindings import ANY_NAME
from relu_riddles.submission.statements import Statement

# What the hand-out's own cells use. While work is graded, none of it changes anything.
_IDLE = {*relu_riddles.__all__, "install_riddles", "importlib", "print"}


class Order(NamedTuple):
    """Statements to run, among which `version` is the last to define the builder."""

    version: Statement
    statements: list[Statement]
    how: str = ""
    from_the_top: bool = False


def orders(
    statements: list[Statement], own: list[Statement], builder: str, others: Collection[str]
) -> Iterator[Order]:
    """The likeliest goes first. `own` are the versions of the builder, from the top down."""
    last = own[-1]
    rival = next((s for s in statements if s.cell > last.cell and s.binds & {*others}), None)
    if rival:  # the riddle's part of the notebook ends where its builder is last tried out
        cell = max(s.cell for s in statements if s is last or _tries(s, builder, rival))
        end = [statement for statement in statements if statement.cell == cell][-1]
        yield Order(last, _as_it_stood(statements, end, builder))
    yield Order(last, statements, " with all cells from the top" if rival else "", True)
    for version in reversed(own):
        how = " with the code above it" if version is last else ""
        yield Order(version, _as_it_stood(statements, version, builder), how)
    ran = sorted((s for s in statements if s.block.run_as), key=lambda s: s.block.run_as or 0)
    if ran_own := [statement for statement in ran if statement in own]:
        yield Order(ran_own[-1], ran, " with the cells in the order that you ran them")


def needed(order: Order) -> list[Statement]:
    """The statements that the builder leans on by name. This is a shortcut, and may miss some."""
    setting: dict[str, list[Statement]] = {}
    acting_on: dict[str, list[Statement]] = {}
    imports = {s.text: s for s in reversed(order.statements) if s.kind == "import"}
    for statement in order.statements:
        if statement is not imports.get(statement.text, statement):
            continue  # only the first of equal imports
        for name in statement.binds:
            setting.setdefault(name, []).append(statement)
        for name in statement.uses if statement.kind == "action" else ():
            acting_on.setdefault(name, []).append(statement)
    found, pending = set[Statement](), [order.version, *setting.get(ANY_NAME, ())]
    while pending:
        if (statement := pending.pop()) not in found:
            found.add(statement)
            for name in statement.uses:
                pending += setting.pop(name, ())
            # A training loop sets nothing that the builder names, yet it changes its model.
            if statement.kind == "action" and statement is not order.version:
                for name in statement.binds:
                    pending += acting_on.pop(name, ())
    return [statement for statement in order.statements if statement in found]


def at_work(order: Order, builders: Collection[str]) -> list[Statement]:
    """The statements that may have an effect which `needed` cannot see, such as a saved file."""
    defined = {name for s in order.statements if s.kind != "import" for name in s.binds}
    idle = (_IDLE - (defined - {"install_riddles"})) | {*builders}
    return [s for s in order.statements if s.kind in ("action", "unparsed") and s.uses - idle]


def set_again(chosen: list[Statement], version: Statement) -> Iterator[tuple[str, Statement]]:
    """Names that a cell below the builder sets anew, which is easily done by accident."""
    end = chosen.index(version) + 1
    read = {n for s in chosen[:end] for n in s.binds} & {n for s in chosen[:end] for n in s.uses}
    for statement in chosen[end:]:
        if statement.cell != version.cell and statement.kind != "import":
            yield from ((name, statement) for name in sorted(statement.binds & read))


def _tries(statement: Statement, builder: str, rival: Statement) -> bool:
    return builder in statement.uses and statement.cell < rival.cell


def _as_it_stood(statements: list[Statement], last: Statement, builder: str) -> list[Statement]:
    """All down to `last`, and below it what neither sets those names again nor uses the result."""
    end = statements.index(last) + 1
    kept, replaced = statements[:end], set[str]()
    ours = {builder, *(name for s in kept if s.kind != "import" for name in s.binds)} - {ANY_NAME}
    for statement in statements[end:]:
        replaced |= statement.binds & ours
        if replaced.isdisjoint(statement.binds | statement.uses):
            kept.append(statement)
    return kept
