"""How the student types our commands: in a terminal, or in a notebook."""

import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Protocol

from relu_riddles.model.riddle import Riddle

if TYPE_CHECKING:  # it needs numpy, which `hint` should not wait for
    from relu_riddles.model.report import Counterexample

_WRITTEN_OUT = 8  # equal calls in a row


class Prompt(Protocol):
    def replay(self, riddle: Riddle, miss: "Counterexample") -> str:
        """The command that follows a counterexample through the network."""

    def hint(self, name: str, level: int = 1) -> str: ...

    def play(self, riddle: Riddle) -> str: ...

    @property
    def when_passed(self) -> str:
        """What to do once nothing fails."""


@dataclass(frozen=True)
class Shell:
    """A terminal. `whole` is false if only a part of the work was checked."""

    path: str = "."
    pack: str = ""
    whole: bool = True

    def replay(self, riddle: Riddle, miss: "Counterexample") -> str:
        changed = _changed(riddle, miss)
        options = [word for argument in changed for word in ("--with", argument)]
        at = _typed(riddle, miss)
        return self._command("explain", riddle.id, *self._path, *options, "--at", at)

    def hint(self, name: str, level: int = 1) -> str:
        return self._command("hint", name, *(["--level", str(level)] if level > 1 else []))

    def play(self, riddle: Riddle) -> str:
        return self._command("play", riddle.id)

    @property
    def when_passed(self) -> str:
        if self.whole:
            return f"hand in your work with `{self._command('submit', *self._path)}`."
        return f"check all your work with `{self._command('check', *self._path)}`."

    @property
    def _path(self) -> list[str]:
        return [] if self.path == "." else [self.path]

    def _command(self, *words: str) -> str:
        line = ["riddles", *words, *(["--pack", self.pack] if self.pack else [])]
        return subprocess.list2cmdline(line) if sys.platform == "win32" else shlex.join(line)


@dataclass(frozen=True)
class Notebook:
    """A Python session. `builder` is the function's name, if it is not the riddle's own."""

    builder: str = ""
    pack: str = ""
    whole: bool = True

    def replay(self, riddle: Riddle, miss: "Counterexample") -> str:
        own = self.builder in ("", riddle.builder)
        which = [riddle.builder] if own else [self.builder, f'"{riddle.id}"']
        typed = _typed(riddle, miss)
        if not riddle.is_fixed and re.fullmatch(r"[-+\d.e,]+", typed):
            at = f"[{typed.replace(',', ', ')}]" if "," in typed else typed
        else:  # Python would round a fraction, and cannot read the rest
            at = f'"{typed}"'
        return self._call("explain", *which, *_changed(riddle, miss), f"at={at}")

    def hint(self, name: str, level: int = 1) -> str:
        return self._call("hint", f'"{name}"', *([str(level)] if level > 1 else []))

    def play(self, riddle: Riddle) -> str:
        return self._call("play", f'"{riddle.id}"')

    @property
    def when_passed(self) -> str:
        if self.whole:
            return "save the notebook, and go on to the next riddle or hand in."
        return "check this builder with no further arguments, to see your score."

    def _call(self, function: str, *arguments: str) -> str:
        pack = [f"pack={self.pack!r}"] if self.pack else []
        return f"{function}({', '.join([*arguments, *pack])})"


def _changed(riddle: Riddle, miss: "Counterexample") -> list[str]:
    arguments = miss.arguments.items()
    return [f"{name}={value}" for name, value in arguments if value != riddle.parameters.get(name)]


def _typed(riddle: Riddle, miss: "Counterexample") -> str:
    """The input as `explain` reads it. A cell's call that is repeated often is written once."""
    if riddle.is_fixed:
        from relu_riddles.fixed.inputs import written  # it needs numpy too

        return written(riddle.checks[0].claim(**miss.arguments), miss.exact_input or miss.input)
    numbers = miss.as_typed
    if not (miss.input and isinstance(miss.input[0], list)):
        return ",".join(numbers)
    size, parts = len(miss.input[0]), []
    calls = (",".join(numbers[at : at + size]) for at in range(0, len(numbers), size))
    for call, same in groupby(calls):
        times, one = len(list(same)), call if size == 1 else f"({call})"
        parts += [f"{one}*{times}"] if times > _WRITTEN_OUT else [call] * times
    return ",".join(parts)
