"""Read the input that a student gives to `explain`, exactly as it was typed."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import cycle, islice
from math import isfinite

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import printable
from relu_riddles.model.claim import Point

_DECIMAL = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?"
_WORD = re.compile(r"[^\s,;()\[\]]+")
_PART = re.compile(rf"([(\[][^()\[\]]*[)\]]|{_WORD.pattern})\*(\d+)(?![\w./*])|({_WORD.pattern})")
_LARGEST_DENOMINATOR = 1000
_MOST_NUMBERS = 400_000


def read_numbers(given: object) -> Point:
    """Read `3`, `(1, -2)`, "0.1,-2", "1/3" or a cell's "1,0; 1,1" as one list of numbers.

    "0*500" and "(1,0)*500" repeat a number or a call.
    """
    try:
        numbers = tuple(islice(_numbers(given), _MOST_NUMBERS + 1))
    except (ValueError, ZeroDivisionError):
        shown = printable(repr(given), 80)
        raise InputError(f"{shown} is not a list of numbers, such as 3 or 1.5,-2 or 1/3.") from None
    if len(numbers) > _MOST_NUMBERS:
        raise InputError(f"An input may have at most {_MOST_NUMBERS:,} numbers.")
    return numbers


def _numbers(given: object) -> Iterator[Fraction]:
    if hasattr(given, "tolist"):
        given = given.tolist()
    if isinstance(given, list | tuple | range):
        for part in given:
            yield from _numbers(part)
    elif isinstance(given, int) or (isinstance(given, float) and isfinite(given)):
        yield _before_rounding(given)
    else:
        text = re.sub(r"\s*([/*])\s*", r"\1", str(given).replace("−", "-"))
        for repeated, times, single in _PART.findall(text):
            numbers = list(map(_number, _WORD.findall(repeated or single)))
            yield from islice(cycle(numbers), len(numbers) * int(times or 1))


def _before_rounding(value: float) -> Fraction:
    """What was typed, before Python made a float of it: 1/3 is a third, and 0.1 a tenth."""
    simple = Fraction(value).limit_denominator(_LARGEST_DENOMINATOR)
    if isinstance(value, int) or (value % 1 and float(simple) == value):
        return simple
    return Fraction(str(value))


def _number(word: str) -> Fraction:
    if not (match := re.fullmatch(f"({_DECIMAL})(?:/({_DECIMAL}))?", word)):
        raise ValueError(word)
    return Fraction(match[1]) / Fraction(match[2] or 1)
