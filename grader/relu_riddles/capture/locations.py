"""Say where in the student's own code something happened."""

import dis
import os
import sys
from collections import deque
from collections.abc import Iterable
from traceback import walk_stack, walk_tb
from types import FrameType

BUILT_AT = "_riddles_built_at"
_OURS = os.path.dirname(os.path.dirname(__file__)) + os.sep

# File names, or folders with a trailing separator, and what the student calls each.
student_code: dict[str, str] = {}
# The layers that were made last.
recent_layers: deque[object] = deque(maxlen=64)


def forget() -> None:
    student_code.clear()
    recent_layers.clear()


def label(filename: str) -> str | None:
    if filename.startswith(_OURS):  # it may have been unpacked into the student's folder
        return None
    if filename in student_code:
        return student_code[filename]
    for folder in student_code:
        if folder.endswith(os.sep) and filename.startswith(folder):
            return None if "site-packages" in filename else filename.removeprefix(folder)
    return None


def here() -> str:
    return _innermost(walk_stack(sys._getframe(1)))


def is_inside(function: str) -> bool:
    return any(frame.f_code.co_name == function for frame, _ in walk_stack(sys._getframe(1)))


def called_here() -> str:
    """The plain name that the student's code is calling, such as "max" in `max(a, b)`, or ""."""
    for frame, _ in walk_stack(sys._getframe(1)):
        if label(frame.f_code.co_filename):
            done = [i for i in dis.get_instructions(frame.f_code) if i.offset <= frame.f_lasti]
            # A call starts at the same place in the source as the name of its function.
            names = (i for i in done if i.opname == "LOAD_GLOBAL" and _start(i) == _start(done[-1]))
            return next((i.argval for i in names), "") if "CALL" in done[-1].opname else ""
    return ""


def _start(instruction: dis.Instruction) -> object:
    return instruction.positions and (
        instruction.positions.lineno,
        instruction.positions.col_offset,
    )


def of_function(function: object) -> str:
    """Where the student defined a function, or ""."""
    code = getattr(function, "__code__", None)
    name = code and label(code.co_filename)
    return f"{name}, line {code.co_firstlineno}" if code and name else ""


def of_layer(layer: object) -> str:
    return getattr(layer, BUILT_AT, "") or "Your network"


def of_error(error: BaseException) -> str:
    frames = list(walk_tb(error.__traceback__))
    if isinstance(error, RecursionError):  # the last line to run is not the one that recurs
        frames = frames[: len(frames) // 2]
    return _innermost(reversed(frames))


def _innermost(frames: Iterable[tuple[FrameType, int]]) -> str:
    """A layer in a `Sequential` runs under no line of the student's: use where it was made."""
    layers = []
    for frame, line in frames:
        if name := label(frame.f_code.co_filename):
            return f"{name}, line {line}"
        if frame.f_code.co_name in ("forward", "_call_impl"):
            layers.append(frame.f_locals.get("self"))
    return next(filter(None, (getattr(layer, BUILT_AT, "") for layer in layers)), "")
