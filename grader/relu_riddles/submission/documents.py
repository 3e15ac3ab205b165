"""A Python file or a notebook, as cells of source text."""

import json
import re
import textwrap
from dataclasses import dataclass
from importlib.util import decode_source

import msgspec
from msgspec import Struct

from relu_riddles.submission.archive import Damaged
from relu_riddles.submission.names import is_notebook
from relu_riddles.submission.statements import parse

_PARSED_CHARACTERS = 10**6  # a syntax tree takes some hundred times the memory of its text
_RUNS_ITS_BODY = re.compile(r"\A(\s*)%%(time|capture|prun)\b.*")
_TIMED_LINE = re.compile(r"^(\s*)%time\s+")
_RUN_LINE = re.compile(r"%run\s+(?:-i\s+)?(?:\./)?([^\W\d]\w*)(?:\.py)?\s*")
_NOT_PYTHON = re.compile(r"^(\s*)(?:([\w, ]+=\s*)?[%!].*|\?.*|.*\?\s*|(pip|cd|ls|pwd)\b.*)$")
_MAGICS_PER_CELL = 100


@dataclass(frozen=True)
class SourceBlock:
    """A notebook's cell, or a whole Python file. A `huge` one is parsed only in the sandbox."""

    label: str
    source: str
    huge: bool


@dataclass(frozen=True)
class Document:
    path: str
    cells: tuple[SourceBlock, ...]
    notebook: bool


# Only what is needed is asked for, so metadata and outputs may be missing or broken.
class _StoredCell(Struct):
    cell_type: str = "code"
    source: str | list[str] = ""


class _StoredNotebook(Struct):
    cells: list[_StoredCell]


def read_document(path: str, data: bytes) -> Document:
    if not data.strip(b"\xef\xbb\xbf \t\r\n\0"):
        raise Damaged("is empty")
    if is_notebook(path):
        return Document(path, _notebook_cells(path, data), notebook=True)
    try:
        source = decode_source(data)
    except (SyntaxError, ValueError, LookupError) as error:
        raise Damaged("is not in an encoding that Python reads: save it as UTF-8") from error
    if "\0" in source:
        raise Damaged("is not plain text: save it as UTF-8")
    cell = SourceBlock(path, _encodable(source), huge=len(source) > _PARSED_CHARACTERS)
    return Document(path, (cell,), notebook=False)


def _notebook_cells(path: str, data: bytes) -> tuple[SourceBlock, ...]:
    try:
        stored = msgspec.convert(json.loads(data), _StoredNotebook)
    except (msgspec.ValidationError, UnicodeError, RecursionError) as error:
        raise Damaged("is not a Jupyter notebook of version 4 in UTF-8") from error
    except ValueError as error:
        raise Damaged("is cut off or damaged: it is not whole JSON") from error
    cells, room = [], _PARSED_CHARACTERS
    for number, cell in enumerate(stored.cells, 1):
        source = _encodable("".join(cell.source)).replace("\r\n", "\n")
        if cell.cell_type == "code" and source.strip():
            huge = len(source) > room
            room -= 0 if huge else len(source)
            cells.append(
                SourceBlock(f"{path}, cell {number}", source if huge else _python(source), huge)
            )
    return tuple(cells)


def _encodable(source: str) -> str:
    return source.encode(errors="replace").decode()


def _python(source: str) -> str:
    """A cell without IPython's additions. Every line keeps its number."""
    source = _RUNS_ITS_BODY.sub(r"\1", source)
    if source.lstrip().startswith("%%"):
        return ""
    lines = textwrap.dedent(source).split("\n")
    # Only lines that Python trips over are touched, so a `%` in a string or a formula stays.
    for _ in range(_MAGICS_PER_CELL):
        error = parse("\n".join(lines))
        if not isinstance(error, SyntaxError) or not 0 < (error.lineno or 0) <= len(lines):
            break
        index = (error.lineno or 0) - 1
        if _TIMED_LINE.match(lines[index]):
            lines[index] = _TIMED_LINE.sub(r"\1", lines[index])
        elif script := _RUN_LINE.fullmatch(lines[index]):
            lines[index] = f"from {script[1]} import *"
        elif magic := _NOT_PYTHON.match(lines[index][:1000]):
            while lines[index].endswith("\\") and index + 1 < len(lines):
                lines[index], index = "", index + 1
            lines[index] = f"{magic[1]}pass"
        else:
            break
    return "\n".join(lines)
