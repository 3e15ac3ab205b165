"""A failure of student code, with all that its traceback still holds."""

import linecache
import re
from dataclasses import dataclass
from functools import cached_property
from traceback import walk_tb
from types import FrameType
from typing import TypeVar

from torch import Tensor, nn

from relu_riddles.capture import locations
from relu_riddles.capture.calling import Forward
from relu_riddles.model.findings import Finding, Refusal
from relu_riddles.model.settings import Limits

T = TypeVar("T")

_MOST_FACTS = 4


@dataclass(frozen=True)
class ErrorScene:
    error: BaseException
    limits: Limits
    printed: int  # bytes

    @cached_property
    def frames(self) -> list[FrameType]:
        """The calls that the error has ended, from the innermost one outwards."""
        return [frame for frame, _ in walk_tb(self.error.__traceback__)][::-1]

    def variables(self, kind: type[T]) -> list[T]:
        values = (value for frame in self.frames for value in frame.f_locals.values())
        return [value for value in values if isinstance(value, kind)]

    @cached_property
    def forward(self) -> Forward | None:
        """The forward pass that failed, if the builder has got that far."""
        return next(iter(self.variables(Forward)), None)

    @property
    def place(self) -> str:
        error = self.error
        if isinstance(error, SyntaxError) and (name := locations.label(error.filename or "")):
            return f"{name}, line {error.lineno}"
        methods = (vars(type(module)).get("__init__") for module in self.variables(nn.Module))
        made = next(filter(None, map(locations.of_function, methods)), "")
        return locations.of_error(error) or made

    @property
    def values(self) -> str:
        """A sentence on the tensors and the numbers that the student's line reads, or ""."""
        calls = list(walk_tb(self.error.__traceback__))
        own = [(frame, line) for frame, line in calls if locations.label(frame.f_code.co_filename)]
        facts = []
        for frame, line in own[-1:]:
            source = linecache.getline(frame.f_code.co_filename, line)
            for name in dict.fromkeys(re.findall(r"(?<![\w.])[a-zA-Z_][\w.]*", source)):
                # Follow attributes through modules, as in `self.layer.weight`, and no further.
                first, *attributes = name.split(".")
                name, value = first, frame.f_locals.get(first)
                while attributes and isinstance(value, nn.Module):
                    name, value = f"{name}.{attributes[0]}", getattr(value, attributes.pop(0), None)
                if isinstance(value, Tensor):
                    facts.append(f"`{name}` has the shape {tuple(value.shape)}")
                elif isinstance(value, int | float) and abs(value) < 1e300:
                    facts.append(f"`{name}` is {value!r}")
        return f"There, {', '.join(list(dict.fromkeys(facts))[:_MOST_FACTS])}." if facts else ""

    @cached_property
    def words(self) -> str:
        """The error's own words, without the path of a library that an import adds."""
        error = self.error
        if isinstance(error, Refusal):
            return error.finding.cause
        message = " ".join(str(error.msg if isinstance(error, SyntaxError) else error).split())
        if isinstance(error, ImportError):
            message = re.sub(r" \([^()]*[/\\][^()]*\)$", "", message)
        return f"{type(error).__name__}: {message}".removesuffix(": ").rstrip(".") + "."

    def finding(self, advice: str, label: str, cause: str = "", place: str = "") -> Finding:
        """A finding with the error's own words and place, unless better ones are given."""
        place, cause = place or self.place, cause or self.words
        return Finding(
            f"{place}: {cause}" if place else cause[0].upper() + cause[1:], advice, label
        )
