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
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import torch

import relu_riddles
from relu_riddles.capture import locations
from relu_riddles.capture.asides import Aside
from relu_riddles.common.asides import ASIDE
from relu_riddles.common.bindings import ANY_NAME, guessed_names
from relu_riddles.model.findings import Finding, Refusal
from relu_riddles.model.program import Listing, LiveFunction, Script
from relu_riddles.sandbox.child.diagnosis import diagnose, is_fatal
from relu_riddles.sandbox.child.magics import MagicShell
from relu_riddles.sandbox.child.statements import OwnModules, Runnable, runnables
from relu_riddles.sandbox.child.tameness import is_tame
from relu_riddles.sandbox.protocol import Load, LoadingReply, Start

_ROUNDS = 5  # names are followed through this many statements
# What the hand-out's first cell does, in case that was deleted.
_NOTEBOOK_NAMES = {"torch": torch, "nn": torch.nn}


class _Setback(NamedTuple):
    """A statement that failed: its error, the names that it would have set, and its note."""

    error: BaseException
    names: frozenset[str]
    note: str
    retry: Callable[[], object] | None = None


class Loader:
    """Runs a program. `announce` is told of each statement before it runs, and of the end."""

    def __init__(self, start: Start, order: Load, announce: Callable[[LoadingReply], None]) -> None:
        self.start, self.order, self.announce = start, order, announce
        self.builder: Any = None
        self._setbacks: list[_Setback] = []
        self._noted = 0
        self._guarded = False  # whether the statement that is running is a `try`
        self._module = ModuleType("answer")
        self._executed: list[ast.stmt] = []
        self._undo = ExitStack()

    def unload(self) -> None:
        """Undo what loading has done to this process. A tame program does nothing more to it."""
        self._undo.close()

    def load(self) -> None:
        shell = MagicShell(self._run_file)
        vars(builtins).update({ASIDE: Aside, "display": _display, "get_ipython": lambda: shell})
        idle = set(relu_riddles.__all__) - {"given"}
        vars(relu_riddles).update(dict.fromkeys(idle, _idle_workbench))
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
            raise self._why_no_builder()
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

    def take_notes(self, reported: BaseException | None) -> list[str]:
        """The notes that are new, but for one on the error that is `reported` anyway."""
        notes = [
            s.note for s in self._setbacks[self._noted :] if s.note and s.error is not reported
        ]
        self._noted = len(self._setbacks)
        return notes

    def _why_no_builder(self) -> BaseException:
        name = self.order.builder
        # A statement that Python cannot read may have been a part of it.
        unread = (s.error for s in self._setbacks if isinstance(s.error, SyntaxError))
        if error := self._why_missing(name) or next(unread, None):
            return error
        return Refusal(
            f"Running your file did not define a function {name}.",
            "Define it at the top level, outside any other function, class or `if`.",
            "no builder",
        )

    def _why_missing(self, name: str) -> BaseException | None:
        return next((s.error for s in reversed(self._setbacks) if s.names & {name, ANY_NAME}), None)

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
        for index, passage in enumerate(script.passages):
            left_out = {o.statement: o.finding for o in script.left_out if o.passage == index}
            value = self._run_passage(index, passage, left_out)
            if script.notebook and value is not None:  # Jupyter calls a cell's last value `_`
                vars(builtins)["_"] = value
                self._undo.callback(vars(builtins).pop, "_", None)

    def _run_passage(self, index: int, passage: Listing, left_out: dict[int, Finding]) -> object:
        """Gives the value of its last statement."""
        self.announce(LoadingReply(index))
        _register(passage.label, passage.label, passage.source)
        self._undo.callback(linecache.cache.pop, passage.label, None)
        try:
            body = runnables(passage.source, passage.label)
        except (SyntaxError, ValueError, RecursionError) as error:
            self._note(error, guessed_names(passage.source).binds)
            return None
        value = None
        for number, parts in enumerate(body):
            for statement in parts:
                if finding := left_out.get(number):
                    why = Refusal(finding.cause, finding.advice, finding.label, finding.kind)
                    self._setbacks.append(_Setback(why, statement.names, ""))
                    continue
                self.announce(LoadingReply(index, number, statement.node.lineno))
                self._executed.append(statement.node)
                self._guarded = isinstance(statement.node, ast.Try)
                value = self._run(statement, self._module)
        return value

    def _run_file(self, path: Path) -> None:
        """What `%run` does: run a script as the main program, and take over its names."""
        script = ModuleType("__main__")
        vars(script).update(vars(self._module), __name__="__main__", __file__=str(path.absolute()))
        for parts in runnables(decode_source(path.read_bytes()), str(path.absolute())):
            for part in parts:
                self._run(part, script)
        vars(self._module).update({k: v for k, v in vars(script).items() if not k.startswith("__")})

    def _run_imported(self, statement: Runnable, module: ModuleType) -> None:
        if self._guarded:  # the importer has its own plan for a module that fails
            statement.run(module)
        else:
            self._run(statement, module)

    def _run(self, statement: Runnable, module: ModuleType) -> object:
        try:
            return statement.run(module)
        except BaseException as error:
            if is_fatal(error):
                raise
            self._note(error, statement.names, partial(statement.run, module))
            return None

    def _note(
        self, error: BaseException, names: frozenset[str], retry: Callable[[], object] | None = None
    ) -> None:
        finding = diagnose(error, self.start.limits, printed=0).finding
        note = f"{finding.cause} That statement was left out. {finding.advice}".strip()
        self._setbacks.append(_Setback(error, names, note, retry))


def _unpickled(live: LiveFunction) -> Any:
    _enter(Path(live.folder), Path(live.folder))
    sys.path += live.import_path
    for file, cell in live.cells.items():
        _register(file, cell.label, cell.source)
    return pickle.loads(live.pickled)


def _register(file: str, label: str, source: str) -> None:
    """Make student code known: to messages, and to whatever reads source, as TorchScript does."""
    locations.student_code[file] = label
    linecache.cache[file] = (0, None, source.splitlines(True), file)


def _display(*values: object, **_: object) -> None:
    print(*values)


def _idle_workbench(*_: object, **__: object) -> object:
    """What `check` and the other public functions do in work that is being graded."""
    return SimpleNamespace(score=0, max_score=0, checks=[], points=lambda _: 0.0)


def _enter(root: Path, folder: Path) -> None:
    os.chdir(folder)
    sys.path[:0] = [str(folder), str(root)]
    locations.student_code[f"{root}{os.sep}"] = ""
