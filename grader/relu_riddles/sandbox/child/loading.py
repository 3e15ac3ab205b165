"""Run a student's file or cells to get the builder. A statement that fails is left out."""

import ast
import builtins
import linecache
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import torch

import relu_riddles
from relu_riddles.capture import locations
from relu_riddles.capture.asides import Aside
from relu_riddles.common.asides import ASIDE
from relu_riddles.model.findings import Finding, Refusal
from relu_riddles.model.program import LiveFunction, Script, Step
from relu_riddles.sandbox.child.diagnosis import diagnose, is_fatal
from relu_riddles.sandbox.child.statements import OwnModules, Statement, statements, words
from relu_riddles.sandbox.child.tameness import is_tame
from relu_riddles.sandbox.protocol import Load, LoadingReply, Start

_ROUNDS = 5  # names are followed through this many statements
# What Jupyter provides, and what the hand-out's first cell does, in case that was deleted.
_NOTEBOOK_NAMES = {"get_ipython": lambda: None, "torch": torch, "nn": torch.nn}


class _Setback(NamedTuple):
    """A statement that failed: its error, the names that it would have set, and its note."""

    error: BaseException
    names: set[str]
    note: str
    needed: bool
    retry: Callable[[], None] | None = None


class Loader:
    """Runs a program. `announce` is told of each statement before it runs, and of the end."""

    def __init__(self, start: Start, order: Load, announce: Callable[[LoadingReply], None]) -> None:
        self.start, self.order, self.announce = start, order, announce
        self.builder: Any = None
        self.drew = False  # whether loading took random numbers
        self._setbacks: list[_Setback] = []
        self._noted = 0
        self._needed = self._guarded = False  # of the statement that is running
        self._module = ModuleType("answer")
        self._executed: list[ast.stmt] = []
        self._undo = ExitStack()

    def unload(self) -> None:
        """Undo what loading has done to this process. A tame program does nothing more to it."""
        self._undo.close()

    def load(self) -> None:
        vars(builtins).update({ASIDE: Aside, "display": _display})
        vars(relu_riddles).update(dict.fromkeys(relu_riddles.__all__, _idle_workbench))
        locations.forget()
        for search in ("path", "meta_path"):
            self._undo.callback(setattr, sys, search, list(getattr(sys, search)))
        sys.meta_path.insert(sys.meta_path.index(PathFinder), OwnModules(self._run_imported))
        if isinstance(program := self.order.program, Script):
            self._run_script(program)
            if self.order.builder not in vars(self._module):
                self.catch_up()
            builder = vars(self._module).get(self.order.builder)
        else:
            builder = _unpickled(program)
        if not callable(builder):
            raise self._why_missing(self.order.builder) or Refusal(
                f"Running your file did not define a function {self.order.builder}.",
                "Define it at the top level, outside any other function, class or `if`.",
                "no builder",
            )
        self.builder = builder
        tame = isinstance(program, Script) and is_tame(self._executed)
        self.announce(LoadingReply(None, tame=tame))

    def catch_up(self) -> bool:
        """Run again what failed for a name that is set further down. Say whether any now ran."""
        before = len(self._setbacks)
        for _ in range(_ROUNDS):
            for setback in list(self._setbacks):
                if setback.retry and isinstance(setback.error, NameError):
                    with suppress(Exception):
                        setback.retry()
                        self._setbacks.remove(setback)
        return len(self._setbacks) < before

    def root_cause(self, error: BaseException) -> BaseException:
        """The error to report. A name may be missing because the statement that sets it failed."""
        for _ in range(_ROUNDS):
            if isinstance(error, NameError):
                error = self._why_missing(error.name or "") or error
            elif isinstance(error, ImportError):
                name = str(error).removeprefix("cannot import name '").partition("'")[0]
                error = next((s.error for s in self._setbacks if name in s.names), error)
        return error

    def take_notes(self) -> list[str]:
        notes = [setback.note for setback in self._setbacks[self._noted :] if setback.note]
        self._noted = len(self._setbacks)
        return notes

    def _why_missing(self, name: str) -> BaseException | None:
        setting = [s for s in self._setbacks if name in s.names or "*" in s.names]
        needed = [setback for setback in self._setbacks if setback.needed]
        return next((setback.error for setback in [*setting[::-1], *needed]), None)

    def _run_script(self, script: Script) -> None:
        root = Path(self.start.scratch, "work")
        path = root / script.path
        path.parent.mkdir(parents=True, exist_ok=True)
        _enter(root, path.parent)
        # A file runs as if imported, so its `if __name__ == "__main__":` part stays out of it.
        name = path.stem
        if script.notebook:
            name = "__main__"
        elif "." in name or name in sys.modules or name in sys.stdlib_module_names:
            name = "answer"
        if name in sys.modules:
            self._undo.callback(sys.modules.update, {name: sys.modules[name]})
        else:
            self._undo.callback(sys.modules.pop, name)
        self._module = sys.modules[name] = ModuleType(name)
        vars(self._module).update(_NOTEBOOK_NAMES if script.notebook else {}, __file__=str(path))
        sys.argv = [str(path)]
        for index, step in enumerate(script.steps):
            left_out = {out.statement: out.finding for out in script.left_out if out.step == index}
            self._run_step(index, step, left_out)

    def _run_step(self, index: int, step: Step, left_out: dict[int, Finding]) -> None:
        self.announce(LoadingReply(index))
        locations.student_code[step.label] = step.label
        self._needed = bool(step.needed)
        try:
            body = statements(step.source, step.label)
        except (SyntaxError, ValueError, RecursionError) as error:
            self._note(error, words(step.source))
            return
        # For whatever reads its own source, as TorchScript does.
        linecache.cache[step.label] = (0, None, step.source.splitlines(True), step.label)
        self._undo.callback(linecache.cache.pop, step.label, None)
        for number in range(len(body)) if step.statements is None else step.statements:
            self._needed = step.needs(number)
            for statement in body[number]:
                if finding := left_out.get(number):
                    why = Refusal(finding.cause, finding.advice, finding.label, finding.kind)
                    self._setbacks.append(_Setback(why, statement.names, "", self._needed))
                    continue
                self.announce(LoadingReply(index, number, statement.node.lineno))
                self._executed.append(statement.node)
                self._guarded = isinstance(statement.node, ast.Try)
                self._run(statement, self._module)

    def _run_imported(self, statement: Statement, module: ModuleType) -> None:
        if self._guarded:  # the importer has its own plan for a module that fails
            statement.run(module)
        else:
            self._run(statement, module)

    def _run(self, statement: Statement, module: ModuleType) -> None:
        try:
            statement.run(module)
        except BaseException as error:
            if is_fatal(error):
                raise
            self._note(error, statement.names, partial(statement.run, module))

    def _note(
        self, error: BaseException, names: set[str], retry: Callable[[], None] | None = None
    ) -> None:
        finding = diagnose(error, self.start.limits, printed=0).finding
        note = f"{finding.cause} That statement was left out. {finding.advice}".strip()
        self._setbacks.append(_Setback(error, names, note, self._needed, retry))


def _unpickled(live: LiveFunction) -> Any:
    _enter(Path(live.folder), Path(live.folder))
    sys.path += live.import_path
    locations.student_code.update(live.labels)
    return pickle.loads(live.pickled)


def _display(*values: object, **_: object) -> None:
    print(*values)


def _idle_workbench(*_: object, **__: object) -> object:
    """What `check` and the other public functions do in work that is being graded."""
    return SimpleNamespace(score=0, max_score=0, checks=[], points=lambda _: 0.0)


def _enter(root: Path, folder: Path) -> None:
    os.chdir(folder)
    sys.path[:0] = [str(folder), str(root)]
    locations.student_code[f"{root}{os.sep}"] = ""
