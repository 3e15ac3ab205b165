"""Make Python of a cell or a file that Python cannot read as it is. Lines keep their numbers."""

import ast
import re
import unicodedata
import warnings
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

PARSED_CHARACTERS = 600_000  # a syntax tree takes some hundred times the memory of its text
SHORT_SOURCE = 20_000
_REPAIRS = 100

# IPython would turn the code after `%time` into a string, and so hide the names that it sets.
_ONLY_TIMES = re.compile(r"^(\s*+(?:[\w, ]++=\s*+)?)%time\s+|^%%.*")
_MAY_BE_IPYTHONS = re.compile(r"[%!?]|^\s*([,;/]|>>> |In \[)")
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


class Repaired(NamedTuple):
    """Source that Python reads, and the statements with a syntax error that were cut out of it.

    Blank lines keep each of those in its place.
    """

    source: str
    broken: list[str]


def parse(source: str) -> ast.Module | Exception:
    """A class hands in the same untouched stubs again and again, so do not change the tree."""
    return (_remembered if len(source) < SHORT_SOURCE else _parse)(source)


def _parse(source: str) -> ast.Module | Exception:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return error


_remembered = lru_cache(maxsize=32)(_parse)


def repaired(source: str, room: ParsingRoom) -> Repaired:
    """Only what Python trips over is touched, so a `%` in a string or a formula stays."""
    lines, broken = source.split("\n"), []
    for _ in range(_REPAIRS):
        room.take(text := "\n".join(lines), share=1 / 3)
        error = parse(text)
        if not isinstance(error, SyntaxError) or not error.lineno:
            break
        index = min(error.lineno, len(lines)) - 1
        if mended := _mended(lines, index, room):
            lines = mended
        else:
            # A missing body is the fault of the line that it should follow.
            header = re.search(r"expected an indented block .* on line (\d+)", error.msg)
            broken.append(_cut_statement(lines, int(header[1]) - 1 if header else index))
    return Repaired("\n".join(lines), broken)


def _mended(lines: list[str], index: int, room: ParsingRoom) -> list[str] | None:
    """The lines without what trips Python at `index`, if that is no mistake in the code itself."""
    line = lines[index]
    if _plainly_spaced(line) != line:
        return list(map(_plainly_spaced, lines))
    # Only this line, as a curly quote is in good order inside a string.
    if (typed := line.translate(_TYPESET)) != line:
        return [*lines[:index], typed, *lines[index + 1 :]]
    indent = line[: len(line) - len(line.lstrip())]
    if indent and line.strip() and all(above.lstrip()[:1] in "#" for above in lines[:index]):
        return [each.removeprefix(indent) for each in lines]
    if _MAY_BE_IPYTHONS.search(line):
        read = _as_ipython_reads(lines, room)
        return read if read[index : index + 1] != [line] else None
    return None


def _as_ipython_reads(lines: list[str], room: ParsingRoom) -> list[str]:
    from IPython.core.inputtransformer2 import TransformerManager  # slow, and seldom needed

    text = "\n".join(_ONLY_TIMES.sub(r"\1", line) for line in lines)
    # It goes through all the text once for each magic.
    room.take(text, share=sum(bool(_MAY_BE_IPYTHONS.search(line)) for line in lines) / 10)
    blank = next((index for index, line in enumerate(text.split("\n")) if line.strip()), 0)
    with suppress(Exception):  # Jupyter would show the error, and run nothing of the cell
        return [""] * blank + str(TransformerManager().transform_cell(text)).split("\n")
    return lines


def _plainly_spaced(line: str) -> str:
    """The line with plain spaces for those of a web page, and with no invisible characters."""
    if line.isascii():
        return line
    plain = {"Zs": " ", "Cf": ""}
    return "".join(plain.get(unicodedata.category(c), c) for c in line)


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
