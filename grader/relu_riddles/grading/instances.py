"""The arguments with which a check calls the builder, besides its examples."""

import random
from collections.abc import Collection

from relu_riddles.model.check import Arguments, Check

_SHORT_RANGE = 32  # every value of such a range is tried


class Draw:
    """Draws values. The same seed gives the same ones."""

    def __init__(self, seed: str) -> None:
        self._random = random.Random(seed)

    def __call__(self, values: range, count: int = 4) -> list[int]:
        """One value from each of `count` equal parts of the range, odd and even by turns."""
        drawn = []
        for part in range(count):
            share = values[part * len(values) // count : -(-(part + 1) * len(values) // count)]
            turn = share[(share[0] + part + 1) % 2 :: 2] if share.step % 2 else share
            drawn.append(self._random.choice(turn or share))
        return drawn


def for_the_grade(rule: Check, draw: Draw) -> list[Arguments]:
    """Every value of each short range. Of a long one, its ends and four secret values."""
    long = {name: [v[0], *draw(v), v[-1]] for name, v in rule.ranges.items() if not _is_short(v)}
    return _side_by_side(rule, long)


def for_the_self_check(rule: Check) -> tuple[list[Arguments], list[Arguments]]:
    """Every value of each short range, and then extra values from all over the long ones."""
    long = {}
    for name, values in rule.ranges.items():
        if not _is_short(values):
            near = [*values[:2], *values[-2:], *(x for x in range(-2, 3) if x in values)]
            spread = Draw(f"self-check {rule.name}")(values, _SHORT_RANGE - 4)
            long[name] = list(dict.fromkeys([*near, *spread]))
    instances = _side_by_side(rule, long)
    needed = max(map(len, filter(_is_short, rule.ranges.values())), default=0)
    return instances[:needed], instances[needed:]


def left_out(rule: Check, draw: Draw, tried: Collection[Arguments]) -> list[Arguments]:
    """Instances for the values of short ranges that are not among those `tried`."""
    short = [name for name, values in rule.ranges.items() if _is_short(values)]
    seen = {(name, arguments[name]) for arguments in tried for name in short}
    instances = for_the_grade(rule, draw)
    return [row for row in instances if any((name, row[name]) not in seen for name in short)]


def _is_short(values: range) -> bool:
    return len(values) <= _SHORT_RANGE


def _side_by_side(rule: Check, chosen: dict[str, list[int]]) -> list[Arguments]:
    """Rows that go through each range, or the values `chosen` from it. Shorter ones start again."""
    columns = {name: chosen.get(name, values) for name, values in rule.ranges.items()}
    rows = range(max(map(len, columns.values()), default=0))
    return [{name: column[row % len(column)] for name, column in columns.items()} for row in rows]
