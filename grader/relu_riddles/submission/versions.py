"""The statements of a document that define a builder, and which of them are only the stub."""

import re
from collections.abc import Collection
from itertools import takewhile
from typing import NamedTuple

from relu_riddles.model.riddle import Riddle
from relu_riddles.model.stub import FIXED_STUB_LINE, STUB_LINE, stub_of, without_zeros
from relu_riddles.submission.statements import Statement

# What nbgrader makes of the stub's last line, in a course's source and in its release.
_NBGRADERS_LINES = (
    "### BEGIN SOLUTION {} ### END SOLUTION",
    "# YOUR CODE HERE raise NotImplementedError()",
)
_SETS_A_NAME_BY_TEXT = re.compile(r"\bexec\(|\bglobals\(\)(\.update|\[[^\]]*\] =)")
_LONGEST_STUB = 10_000


class Versions(NamedTuple):
    """A builder's definitions: the student's `own`, and the `stubs` that were handed out.

    The `unfinished` ones return nothing, and give way to one that does.
    """

    own: list[Statement]
    stubs: list[Statement]
    unfinished: list[Statement]


def versions(statements: list[Statement], riddle: Riddle, others: Collection[str]) -> Versions:
    """`others` are the builders of the other riddles."""
    own: list[Statement] = []
    stubs: list[Statement] = []
    bodiless: Statement | None = None
    for statement in statements:
        if _defines(statement, riddle.builder):
            (stubs if _is_stub(statement, riddle) else own).append(statement)
            bodiless = statement if statement.returns_nothing else None
        elif not statement.binds.isdisjoint(others):
            bodiless = None
        elif bodiless and statement.kind == "unparsed":
            # It may be the rest of the builder, which has lost its indent or lies in a conflict.
            own += [statement] * (statement.block.label == bodiless.block.label)
            bodiless = None
    finished = [version for version in own if not version.returns_nothing] or own
    return Versions(finished, stubs, [v for v in own if v.returns_nothing and finished is not own])


def after_the_stub(text: str, riddle: Riddle) -> str | None:
    """What follows the hand-out's text in the function that `text` starts with, spacing aside.

    It is "" for the stub itself, and None if the function does not start as the stub does.
    """
    first, *rest = text[:_LONGEST_STUB].split("\n")
    body = takewhile(lambda line: line[:1] in ("", ")") or line[0].isspace(), rest)
    written, stub = _unspaced(without_zeros(first + "".join(body))), stub_of(riddle)
    last = FIXED_STUB_LINE if riddle.is_fixed else STUB_LINE
    for line in (*_NBGRADERS_LINES, "{}"):
        if written.startswith(handed_out := _unspaced(stub.replace(last, line.format(last)))):
            return written.removeprefix(handed_out)
    return None


def _is_stub(statement: Statement, riddle: Riddle) -> bool:
    if statement.kind != "definition":
        return False
    text = statement.block.source.split("\n", statement.line - 1)[-1]
    return statement.block.as_released or after_the_stub(text, riddle) == ""


def _defines(statement: Statement, builder: str) -> bool:
    if builder in statement.binds:
        return True
    if statement.kind == "unparsed":  # with a slip in the line that names it
        header = rf"(?im)^[^\w\n]{{0,9}}(def[^\w\n]{{0,9}}{builder}\b|(\w+ )?{builder}\b.*:$)"
        return bool(re.search(header, statement.text))
    named = statement.kind == "action" and re.search(rf"{builder}|build_{{", statement.text)
    return bool(named and _SETS_A_NAME_BY_TEXT.search(statement.text))


def _unspaced(text: str) -> str:
    return "".join(text.split())
