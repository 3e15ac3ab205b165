"""A Python function as a target: its labels on a finite domain, worked out when first needed."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from math import prod
from typing import Any, NamedTuple

from relu_riddles.common.errors import InputError
from relu_riddles.model.affine import Number
from relu_riddles.model.domains import Domain, Part, plainly

MOST_ROWS = 2**18

Labels = tuple[Fraction | None, ...]  # None leaves an output unjudged
Ranges = tuple[range, ...]


class LabelTable(NamedTuple):
    """The different answers of a target, and for each call of a part the number of its answer."""

    answers: list[Labels]
    codes: list[int]


class Tabulated:
    def __init__(self, domain: Domain, function: Callable[..., Any]) -> None:
        self.domain, self._function = domain, function
        self._tables: dict[Part, LabelTable] = {}

    def labels(self, part: Part, numbers: Sequence[Number]) -> Labels:
        return _labels(self._answer(self.domain.call(part, numbers)))

    def table(self, part: Part) -> LabelTable:
        if part not in self._tables:
            if (count := self.domain.count(part)) > MOST_ROWS:
                raise too_large(count)
            known: dict[object, int] = {}
            answers = map(self._answer, self.domain.calls(part))
            codes = [known.setdefault(answer, len(known)) for answer in answers]
            self._tables[part] = LabelTable(list(map(_labels, known)), codes)
        return self._tables[part]

    def _answer(self, arguments: tuple[Any, ...]) -> object:
        try:
            answer = self._function(*arguments)
            return answer if answer is None or isinstance(answer, int) else tuple(_flat(answer))
        except Exception as error:
            shown = ", ".join(map(str, arguments))
            raise InputError(
                f"A target must give numbers or None, but target({shown}) raises "
                f"{type(error).__name__}: {error}"
            ) from error


def too_large(count: int) -> InputError:
    shown = f"{count:,}" if count < 10**12 else f"about 10^{len(str(count)) - 1}"
    return InputError(
        f"The domain is too large: one output would have to be judged on {shown} inputs, and the "
        f"limit is {MOST_ROWS:,}. Use shorter sequences, fewer values, or grids with a `reach`."
    )


def judged_boxes(ranges: Ranges, labels: Sequence[Fraction | None]) -> Iterator[tuple[Ranges, Any]]:
    """Cut a box into boxes that have a label at each point. Gives each with its labels."""
    if None not in labels:
        yield ranges, labels
    elif any(label is not None for label in labels):
        (first, *others), size = ranges, prod(map(len, ranges[1:]))
        slices = [(x, labels[i * size : (i + 1) * size]) for i, x in enumerate(first)]
        for whole, group in groupby(slices, key=lambda entry: None not in entry[1]):
            run = list(group)
            if whole:
                joined = [label for _, own in run for label in own]
                yield (range(run[0][0], run[-1][0] + 1), *others), joined
                continue
            for x, own in run:
                for rest, found in judged_boxes(tuple(others), own):
                    yield (range(x, x + 1), *rest), found


def _flat(answer: Any) -> Iterator[Number | None]:
    answer = answer.tolist() if hasattr(answer, "tolist") else answer
    if isinstance(answer, list | tuple):
        for item in answer:
            yield from _flat(item)
    else:
        yield answer if answer is None or isinstance(answer, int) else plainly(answer)


def _labels(answer: Any) -> Labels:
    return tuple(None if label is None else Fraction(label) for label in _flat(answer))
