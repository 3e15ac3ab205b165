"""What `get_ipython()` gives in a child. IPython turns each `%` and `!` line into a call of it."""

import os
import re
import shlex
import sys
from collections.abc import Callable
from pathlib import Path


class MagicShell:
    """Does what can decide which code and files a builder finds. All else is passed over."""

    def __init__(self, run_file: Callable[[Path], None]) -> None:
        self._run_file = run_file

    def run_line_magic(self, name: str, line: str) -> None:
        if name == "run":
            for script in _paths(line)[:1]:
                self._run_file(script if script.is_file() else Path(f"{script}.py"))
        elif name == "cd":
            for folder in _paths(line)[:1]:
                os.chdir(folder)
                sys.path.insert(0, os.getcwd())  # a kernel imports from wherever it is
        elif name == "env" and (setting := re.fullmatch(r"(\w+)[ =]+(.+)", line.strip())):
            os.environ[setting[1]] = setting[2]
        elif name == "mkdir":
            for folder in _paths(line):
                folder.mkdir(parents=True, exist_ok=True)

    def system(self, command: str) -> None:
        if command.startswith("mkdir "):
            self.run_line_magic("mkdir", command.removeprefix("mkdir "))

    def getoutput(self, command: str) -> list[str]:
        return []

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        pass


def _paths(line: str) -> list[Path]:
    return [Path(word) for word in shlex.split(line) if not word.startswith("-")]
