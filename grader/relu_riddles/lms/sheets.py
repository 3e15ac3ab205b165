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

_MOST_MB, _MOST_ROWS, _TITLE_ROWS = 20, 50_000, 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = ",;\t|"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        """A cell's text without stray spaces, or "" if the sheet has no such column."""
        return "" if column is None else tidy(self.cells[column])


@dataclass(frozen=True)
class Sheet:
    """A table from the file called `name`. Each row has a cell for each of the `header`."""

    name: str
    separator: str
    header: list[str]
    rows: list[Row]

    def column(self, *titles: str) -> int | None:
        """The column with the first of these titles that the sheet has."""
        have = [letters(title) for title in self.header]
        for title in map(letters, titles):
            if have.count(title) > 1:
                raise InputError(f"{self.name} has two columns {title!r}. Delete one of them.")
            if title in have:
                return have.index(title)
        return None

    def fault(self, row: Row, problem: str) -> InputError:
        return InputError(f"{self.name}, line {row.line}: {problem}")

    def written(self, rows: Iterable[Sequence[str]]) -> bytes:
        """Other rows, in this sheet's own form."""
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator).writerows(rows)
        return text.getvalue().encode("utf-8-sig")


def read_sheet(path: Path, fits: Callable[[Sheet], bool]) -> Sheet | None:
    """Read a table with the separator and from the header row that make it fit, if any do."""
    name, text = one_line(path.name), _text(path)
    for separator in _SEPARATORS:
        rows = list(_rows(name, text, separator))
        for start, header in enumerate(rows[:_TITLE_ROWS]):
            body = [row for row in rows[start + 1 :] if row.cells != header.cells]
            width = len(header.cells)
            even = [Row(row.line, (row.cells + [""] * width)[:width]) for row in body]
            if fits(sheet := Sheet(name, separator, header.cells, even)):
                for row in body:
                    if any(map(tidy, row.cells[width:])):
                        raise sheet.fault(
                            row,
                            "it has more cells than the header. Put quotes around a cell that "
                            f"holds {separator!r}.",
                        )
                return sheet
    return None


def _text(path: Path) -> str:
    if path.stat().st_size > _MOST_MB * 10**6:
        raise InputError(f"{path} passes the limit of {_MOST_MB} MB for a table.")
    if (data := path.read_bytes()).startswith(_WORKBOOKS):
        raise InputError(f"{path} is a workbook or a zip. Save the table as CSV (UTF-8).")
    if (text := charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS).best()) is None:
        raise InputError(f"{path} cannot be read as text. Save the table as CSV (UTF-8).")
    return str(text)


def _rows(name: str, text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for count, cells in enumerate(reader):
            if count > _MOST_ROWS:
                raise InputError(f"{name} passes the limit of {_MOST_ROWS:,} rows.")
            if any(map(tidy, cells)):
                yield Row(reader.line_num, cells)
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
