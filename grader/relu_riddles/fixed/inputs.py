"""The inputs of an architecture: some examples, and how a student writes one."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby, islice, product
from typing import Any

import numpy as np

from relu_riddles.common.errors import InputError
from relu_riddles.model.affine import Number
from relu_riddles.model.claim import Claim
from relu_riddles.model.domains import Domain, Grids, Sequences, Shape, plainly

_MOST_CALLS = 2000
_LONG_RUN = 6


def shape_of(claim: Claim, count: int) -> Shape:
    """The shape of an input with so many numbers."""
    domain = claim.cases[0].domain
    return domain.parts[0].shape if isinstance(domain, Grids) else (count,)


def in_rows(claim: Claim, numbers: Sequence[Any]) -> list[Any]:
    """The numbers of an input, as `follow` and a Counterexample have them."""
    case = claim.cases[0]
    if isinstance(case.domain, Grids) or case.machine:
        width = case.domain.width if isinstance(case.domain, Grids) else len(case.box)
        return [list(numbers[i : i + width]) for i in range(0, len(numbers), width)]
    return list(numbers)


def examples(claim: Claim, count: int) -> list[list[Any]]:
    """Some inputs of the claim: the shortest, and a seeded choice of the longest."""
    case, rng = claim.cases[0], np.random.default_rng(0)
    found: list[Sequence[Number]] = []
    if case.machine:
        symbols = case.machine.symbols
        found += (
            sum(own, ()) for n in (1, 2, 3) for own in islice(product(symbols, repeat=n), count)
        )
        found = found[: count // 2]
        found += (
            sum((symbols[i] for i in rng.integers(len(symbols), size=12)), ()) for _ in range(count)
        )
    elif domain := case.domain:
        found += islice(_shortest(domain), count // 2)
        for _ in range(count):
            choices = {axis: int(rng.integers(size)) for axis, size in domain.sizes.items()}
            found.append(domain.numbers(domain.parts[-1], choices))
    else:
        for piece in (piece for own in claim.cases for piece in own.pieces):
            ends = ([x for x in span[:2] if x is not None] or [Fraction(0)] for span in piece.box)
            found += filter(piece.holds, islice(product(*ends), count))
    plain = (tuple(int(x) if x == int(x) else float(x) for x in numbers) for numbers in found)
    return [in_rows(claim, numbers) for numbers in dict.fromkeys(plain)][:count]


def _shortest(domain: Domain) -> Iterator[Sequence[Number]]:
    for part in domain.parts:
        for choice in product(*(range(domain.sizes[axis]) for axis in part.axes)):
            yield domain.numbers(part, dict(zip(part.axes, choice, strict=True)))


def written(claim: Claim, given: Sequence[Any]) -> str:
    """An input as one would type it after --at."""
    case = claim.cases[0]
    if isinstance(domain := case.domain, Sequences):
        gap = "" if all(len(name) == 1 and not name.isalnum() for name in domain.names) else " "
        return gap.join(domain.names[token] for token in given)
    if isinstance(domain, Grids):
        return "/".join((" " * (domain.values > 10)).join(map(str, row)) for row in given)
    if case.machine:  # another check of the cell may have given plain tokens
        return written_calls([call if isinstance(call, Sequence) else [call] for call in given])
    return " ".join(str(x).removesuffix(".0") for x in given)


def written_calls(calls: Sequence[Sequence[int]]) -> str:
    if any(len(call) > 1 for call in calls):
        return ", ".join(" ".join(map(str, call)) for call in calls)
    runs = ((x, len(list(run))) for x, run in groupby(call[0] for call in calls))
    return " ".join(f"{x}*{n}" if n >= _LONG_RUN else " ".join([str(x)] * n) for x, n in runs)


def read_input(claim: Claim, text: str) -> list[Any]:
    """What a student types: "0 2 1" or "(()", a board as "010/111", or "1, 0*20" for a cell."""
    case = claim.cases[0]
    if isinstance(domain := case.domain, Sequences):
        return _tokens(domain, text)
    if isinstance(domain, Grids):
        return _board(domain, text)
    bits = case.machine and all(0 <= x <= 9 for symbol in case.machine.symbols for x in symbol)
    numbers = _numbers(text, digits=bool(bits))
    if case.machine:
        calls = in_rows(claim, numbers)
        if not 0 < len(calls) <= _MOST_CALLS or not set(map(tuple, calls)) <= {
            *case.machine.symbols
        }:
            example = " ".join(str(x) for symbol in case.machine.symbols[-2:] for x in symbol)
            raise InputError(f"Give the inputs of up to {_MOST_CALLS:,} calls, such as {example}.")
        return calls
    if len(numbers) != len(case.box) or (domain and not domain.holds(numbers)):
        raise InputError(f"Give {len(case.box)} numbers that lie in the riddle's domain.")
    return numbers


def _numbers(text: str, digits: bool) -> list[Any]:
    """With `digits`, each number is one, and they need no spaces between them."""
    numbers: list[Any] = []
    for word in re.findall(r"[^\s,\[\]]+", text.replace("−", "-")):
        typed, _, times = word.partition("*")
        try:
            if re.search(r"e[-+]?\d{3}", typed.lower()):
                raise ValueError
            own = [plainly(Fraction(x)) for x in (typed if digits else [typed])]
            numbers += own * min(int(times or 1), _MOST_CALLS + 1)
        except (ValueError, ZeroDivisionError):
            raise InputError(f"{word!r} is not a number that can be followed.") from None
    return numbers


def _tokens(domain: Sequences, text: str) -> list[int]:
    names, words = domain.names, re.findall(r"[^\s,]+", text)
    if not any("[" in name or "]" in name for name in names):
        words = re.findall(r"[^\s,\[\]]+", text)
    if all(len(name) == 1 for name in names):
        words = list("".join(words))
    known = {str(token): token for token in range(len(names))} | {n: t for t, n in enumerate(names)}
    if not set(words) <= known.keys() or not domain.shortest <= len(words) <= domain.longest:
        lengths = sorted({domain.shortest, domain.longest})
        raise InputError(
            f"Give {' to '.join(map(str, lengths))} of these tokens: {' '.join(names)}"
        )
    return [known[word] for word in words]


def _board(domain: Grids, text: str) -> list[list[int]]:
    """Rows and cells that are left out are 0."""
    lines = re.split(r"[/\n]|\],", text.strip().replace(".", "0").replace("#", "1"))
    rows = [_numbers(line, digits=domain.values <= 10) for line in lines]
    if len(rows) == 1 and len(rows[0]) == domain.rows * domain.width:
        rows = np.reshape(rows, (domain.rows, -1)).tolist()
    fits = len(rows) <= domain.rows and all(len(row) <= domain.width for row in rows)
    if not fits or not all(x in range(domain.values) for row in rows for x in row):
        raise InputError(
            f"Give up to {domain.rows} rows of up to {domain.width} cells from 0 to "
            f"{domain.values - 1}, with / between the rows: 010/011."
        )
    rows += [[]] * (domain.rows - len(rows))
    return [row + [0] * (domain.width - len(row)) for row in rows]
