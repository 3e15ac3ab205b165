"""Run a student's file or notebook cells, as far as the builder's definition."""

import ast
import linecache
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import torch

import relu_riddles
from relu_riddles.capture import locations
from relu_riddles.model.findings import Refusal
from relu_riddles.model.program import LiveFunction, Script, Step
from relu_riddles.sandbox.child.diagnosis import diagnose, is_fatal
from relu_riddles.sandbox.protocol import Start

# What Jupyter provides, and what the hand-out's first cell does, in case that was deleted.
_NOTEBOOK_NAMES = {"get_ipython": lambda: None, "display": print, "torch": torch, "nn": torch.nn}


class Loader:
    def __init__(self, start: Start, announce: Callable[[int | None], None]) -> None:
        self.start, self.announce = start, announce
        self.builder: Any = None
        self._setbacks: list[BaseException] = []
        self._notes: list[str] = []

    def load(self) -> None:
        program = self.start.program
        builder = self._run(program) if isinstance(program, Script) else self._unpickle(program)
        if not callable(builder):
            raise (
                self._setbacks[-1]
                if self._setbacks
                else Refusal(
                    f"Running your file did not define a function {self.start.builder}.",
                    "Define it at the top level, outside any other function, class or `if`.",
                    "no builder",
                )
            )
        self.builder = builder
        self.announce(None)

    def root_cause(self, error: BaseException) -> BaseException:
        """The error to report. For a missing name, it is that of the cell that failed to set it."""
        return self._setbacks[0] if isinstance(error, NameError) and self._setbacks else error

    def take_notes(self) -> list[str]:
        notes, self._notes = self._notes, []
        return notes

    def _unpickle(self, live: LiveFunction) -> Any:
        _enter(Path(live.folder), Path(live.folder))
        sys.path += live.import_path
        locations.student_code.update(live.labels)
        return pickle.loads(live.pickled)

    def _run(self, script: Script) -> Any:
        root = Path(self.start.scratch, "work")
        path = root / script.path
        _enter(root, path.parent)
        notebook = script.notebook
        # A file runs as if imported, so its `if __name__ == "__main__":` part stays out of it.
        name = "__main__" if notebook else path.stem
        if not notebook and ("." in name or name in sys.modules or name in sys.stdlib_module_names):
            name = "answer"
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(_NOTEBOOK_NAMES if notebook else {})
        module.__file__ = str(path)
        sys.argv = [str(path)]
        vars(relu_riddles).update(dict.fromkeys(relu_riddles.__all__, _idle_workbench))
        for index, step in enumerate(script.steps):
            self.announce(index)
            locations.student_code[step.label] = step.label
            # For whatever reads its own source, as TorchScript does.
            linecache.cache[step.label] = (0, None, step.source.splitlines(True), step.label)
            if notebook:
                self._run_cell(step, module)
            else:
                exec(compile(step.source, step.label, "exec"), vars(module))
        return vars(module).get(self.start.builder)

    def _run_cell(self, step: Step, module: ModuleType) -> None:
        """Run a cell's statements. As in Jupyter, an error does not stop what comes after it."""
        parts: list[str | ast.Module] = [step.source]
        if step.statements is not None:
            body = ast.parse(step.source, step.label).body
            parts = [ast.Module([body[index]], []) for index in step.statements]
        for part in parts:
            try:
                exec(compile(part, step.label, "exec"), vars(module))
            except BaseException as error:
                if is_fatal(error):
                    raise
                self._setbacks += [] if step.optional else [error]
                finding = diagnose(error, self.start.limits, printed=0).finding
                self._notes.append(finding.message)


def _idle_workbench(*_: object, **__: object) -> object:
    """What `check`, `explain` and `train` do in work that is being graded."""
    return SimpleNamespace(score=0, max_score=0, checks=[], points=lambda _: 0.0)


def _enter(root: Path, folder: Path) -> None:
    os.chdir(folder)
    sys.path[:0] = [str(folder), str(root)]
    locations.student_code[f"{root}{os.sep}"] = ""
