"""How the student types our commands: in a terminal, or in a notebook."""

import shlex
import subprocess
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from relu_riddles.model.riddle import Riddle

if TYPE_CHECKING:  # it needs numpy, which `hint` should not wait for
    from relu_riddles.model.report import Counterexample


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
        return self._command("explain", riddle.id, *self._path, *options, "--at", _numbers(miss))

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
        at = _numbers(miss).replace(",", ", ")
        at = f"at=[{at}]" if "," in at else f"at={at}"
        return self._call("explain", *which, *_changed(riddle, miss), at)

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


def _numbers(miss: "Counterexample") -> str:
    calls = (part if isinstance(part, list) else [part] for part in miss.input)
    return ",".join(str(value).removesuffix(".0") for call in calls for value in call)
