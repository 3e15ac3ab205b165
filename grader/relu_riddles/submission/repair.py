"""Make Python of a cell or a file that Python cannot read as it is. Every line keeps its number."""

import ast
import re
import textwrap
import unicodedata
import warnings
from typing import NamedTuple

PARSED_CHARACTERS = 600_000  # a syntax tree takes some hundred times the memory of its text
_REPAIRS, _MAGICS_ONE_BY_ONE = 100, 5

_TIMED_LINE = re.compile(r"^(\s*)%time\s+")
_RUN_LINE = re.compile(r"%run\s+(?:-i\s+)?(?:\./)?([^\W\d]\w*)(?:\.py)?\s*")
_NOT_PYTHON = re.compile(r"^(\s*)(?:([\w, ]+=\s*)?[%!].*|\?.*|.*\?\s*|(pip|cd|ls|pwd)\b.*)$")
_PLAINLY_MAGIC = re.compile(r"\s*(![\w.]|%[a-z]{2})")
_GOES_ON = re.compile(r"[\s#)\]}]|$|(else|elif|except|finally)\b")
_TYPESET = str.maketrans("\u2212\u2013\u2018\u2019\u201c\u201d", "--''\"\"")


class TooLong(Exception):
    """There is no room left to parse this source outside the sandbox."""


class ParsingRoom:
    """How much more of one submission the grader itself may parse, in characters."""

    def __init__(self) -> None:
        self.left = float(PARSED_CHARACTERS)

    def take(self, source: str, share: float = 1) -> None:
        # Statements cost more than their length, and Python's time on an f-string is quadratic.
        statements = 1 + source.count("\n") + source.count(";")
        cost = len(source) * (1 + source.count("{") / 2000) + 40 * statements
        if cost > PARSED_CHARACTERS or share * cost > self.left:
            raise TooLong
        self.left -= share * cost


class Broken(NamedTuple):
    """A top-level statement with a syntax error. Blank lines in `source` keep it in its place."""

    source: str
    line: int
    error: str


class Repaired(NamedTuple):
    """Source that Python reads, what was cut out of it, and the lines that were Jupyter's."""

    source: str
    broken: list[Broken]
    magic_lines: list[int]


def parse(source: str) -> ast.Module | Exception:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return error


def repaired(source: str, room: ParsingRoom) -> Repaired:
    """Only what Python trips over is touched, so a `%` in a string or a formula stays."""
    room.take(source, share=0)
    lines = source.split("\n")
    broken: list[Broken] = []
    magics: list[int] = []
    for _ in range(_REPAIRS):
        room.take(text := "\n".join(lines), share=1 / 3)
        error = parse(text)
        if not isinstance(error, SyntaxError) or not error.lineno:
            break
        index = min(error.lineno, len(lines)) - 1
        if _plainly_spaced(lines[index]) != lines[index]:
            lines = list(map(_plainly_spaced, lines))
        elif (typed := lines[index].translate(_TYPESET)) != lines[index]:
            lines[index] = typed  # only here, as a curly quote is in good order inside a string
        elif isinstance(error, IndentationError) and textwrap.dedent(text) != text:
            lines = textwrap.dedent(text).split("\n")
        elif _replace_magic(lines, index):
            magics.append(index + 1)
            if len(magics) == _MAGICS_ONE_BY_ONE:
                rest = [i for i, line in enumerate(lines) if _PLAINLY_MAGIC.match(line)]
                magics += [i + 1 for i in rest if _replace_magic(lines, i)]
        else:
            broken.append(Broken(_cut_statement(lines, index), index + 1, error.msg))
    return Repaired("\n".join(lines), broken, magics)


def _plainly_spaced(line: str) -> str:
    """The line with plain spaces for those of a web page, and with no invisible characters."""
    if line.isascii():
        return line
    plain = {"Zs": " ", "Cf": ""}
    return "".join(plain.get(unicodedata.category(c), c) for c in line)


def _replace_magic(lines: list[str], index: int) -> bool:
    if _TIMED_LINE.match(lines[index]):
        lines[index] = _TIMED_LINE.sub(r"\1", lines[index])
    elif script := _RUN_LINE.fullmatch(lines[index]):
        lines[index] = f"from {script[1]} import *"
    elif magic := _NOT_PYTHON.match(lines[index][:1000]):
        while lines[index].endswith("\\") and index + 1 < len(lines):
            lines[index], index = "", index + 1
        lines[index] = f"{magic[1]}pass"
    else:
        return False
    return True


def _cut_statement(lines: list[str], index: int) -> str:
    """Blank the top-level statement that this line belongs to, and return it."""
    start, end = index, index + 1
    while start and (_GOES_ON.match(lines[start]) or lines[start - 1].startswith("@")):
        start -= 1
    while end < len(lines) and (_GOES_ON.match(lines[end]) or lines[end - 1].startswith("@")):
        end += 1
    cut = "\n" * start + "\n".join(lines[start:end])
    lines[start:end] = [""] * (end - start)
    return cut
