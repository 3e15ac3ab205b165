"""Read and write tables, as an LMS or a spreadsheet saves them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import charset_normalizer

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import number, one_line

_MOST_MB, _MOST_ROWS, _MOST_COLUMNS, _TITLE_ROWS = 20, 50_000, 2_000, 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the first that can read a file counts
_SEPARATORS = ",;\t|"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class SheetLine(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        """A cell's text without stray spaces, or "" if the line has no such cell."""
        return "" if column is None or column >= len(self.cells) else tidy(self.cells[column])


@dataclass(frozen=True)
class Sheet:
    """A table from the file called `name`. Its `lines` are those below the `header`."""

    name: str
    separator: str
    header: list[str]
    lines: list[SheetLine]

    def column(self, *titles: str) -> int | None:
        """The column with the first of these titles that the sheet has."""
        have = [letters(title) for title in self.header]
        for title in map(letters, titles):
            if have.count(title) > 1:
                raise InputError(f"{self.name} has two columns {title!r}. Delete one of them.")
            if title in have:
                return have.index(title)
        return None

    def padded(self, line: SheetLine) -> list[str]:
        """A line's cells as they were written, with one for each title."""
        return (line.cells + [""] * len(self.header))[: len(self.header)]

    def fault(self, line: SheetLine, problem: str) -> InputError:
        return InputError(f"{self.name}, line {line.number}: {problem}")

    def written(self, rows: Iterable[Sequence[str]]) -> bytes:
        """Other rows, in this sheet's own form."""
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator).writerows(rows)
        return text.getvalue().encode("utf-8-sig")


def read_sheet(path: Path, fits: Callable[[Sheet], bool]) -> Sheet | None:
    """Read a table with the separator and from the header row that make it fit, if any do."""
    name, text = one_line(path.name), _text(path)
    for separator in _SEPARATORS:
        lines = list(_lines(name, text, separator))
        for start, header in enumerate(lines[:_TITLE_ROWS]):
            body = [line for line in lines[start + 1 :] if line.cells != header.cells]
            if fits(sheet := Sheet(name, separator, header.cells, body)):
                _require_within_header(sheet)
                return sheet
    return None


def _require_within_header(sheet: Sheet) -> None:
    if len(sheet.header) > _MOST_COLUMNS:
        raise InputError(
            f"{sheet.name} passes the limit of {_MOST_COLUMNS:,} columns. Delete those that are "
            "empty or not needed."
        )
    for line in sheet.lines:
        if any(map(tidy, line.cells[len(sheet.header) :])):
            raise sheet.fault(
                line,
                "it has more cells than the header. Put quotes around a cell that holds "
                f"{sheet.separator!r}.",
            )


def _text(path: Path) -> str:
    if path.stat().st_size > _MOST_MB * 10**6:
        raise InputError(f"{path} passes the limit of {_MOST_MB} MB for a table.")
    if (data := path.read_bytes()).startswith(_WORKBOOKS):
        raise InputError(f"{path} is a workbook or a zip. Save the table as CSV (UTF-8).")
    if not (readings := charset_normalizer.from_bytes(data, threshold=99, cp_isolation=_ENCODINGS)):
        raise InputError(f"{path} cannot be read as text. Save the table as CSV (UTF-8).")
    return str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding)))


def _lines(name: str, text: str, separator: str) -> Iterator[SheetLine]:
    csv.field_size_limit(_MOST_MB * 10**6)  # a cell may hold a student's whole text
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for count, cells in enumerate(reader):
            if count > _MOST_ROWS:
                raise InputError(f"{name} passes the limit of {_MOST_ROWS:,} rows.")
            if tidy("".join(cells)):
                yield SheetLine(reader.line_num, cells)
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: {error}.") from error


def tidy(text: str) -> str:
    visible = re.sub("[\0\x1a\u200b\u2060\ufeff]", "", unicodedata.normalize("NFC", text))
    return one_line(" ".join(visible.split()))


def letters(text: str) -> str:
    """A name or a title, as it is compared: without case, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", text).casefold()))


def amount(text: str) -> float | None:
    """Read a number whose last comma or dot is its decimal point."""
    if not (match := re.fullmatch(r"(\d[\d,.]*?)(?:[.,](\d*))?", text[:30].replace(" ", ""))):
        return None
    return float(f"{re.sub('[.,]', '', match[1])}.{match[2] or 0}")


def written_like(example: str, value: float) -> str:
    """A score to two decimals, with the decimal point that `example` has."""
    point = "," if re.search(r",\d*$", example) else "."
    return number(round(value, 2), 12).replace(".", point)
