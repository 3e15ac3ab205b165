"""Say where in the student's own code something happened."""

import os
import sys
from collections.abc import Iterable
from traceback import walk_stack, walk_tb
from types import FrameType

BUILT_AT = "_riddles_built_at"

# File names, or folders with a trailing separator, and what the student calls each.
student_code: dict[str, str] = {}


def label(filename: str) -> str | None:
    if filename in student_code:
        return student_code[filename]
    for folder in student_code:
        if folder.endswith(os.sep) and filename.startswith(folder):
            return None if "site-packages" in filename else filename.removeprefix(folder)
    return None


def here() -> str:
    return _innermost(walk_stack(sys._getframe(1)))


def of_error(error: BaseException) -> str:
    return _innermost(reversed(list(walk_tb(error.__traceback__))))


def _innermost(frames: Iterable[tuple[FrameType, int]]) -> str:
    """A layer in a `Sequential` runs under no line of the student's: use where it was made."""
    layers = []
    for frame, line in frames:
        if name := label(frame.f_code.co_filename):
            return f"{name}, line {line}"
        if frame.f_code.co_name == "forward":
            layers.append(frame.f_locals.get("self"))
    return next(filter(None, (getattr(layer, BUILT_AT, "") for layer in layers)), "")
