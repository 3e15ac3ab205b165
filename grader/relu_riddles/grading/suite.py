"""Collect the checks with pytest, out of reach of any setting, and run them again and again."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from numbers import Real
from pathlib import Path
from typing import Any, Generic, TypeVar

import pytest

from relu_riddles.errors import GraderFault, InputError
from relu_riddles.grading import plugin
from relu_riddles.grading.network import Networks
from relu_riddles.grading.rules import Listed, Rules, declared_checks

T = TypeVar("T")

_DECLARED = Path(__file__).with_name("declared.py")
_UNUSED_PLUGINS = """
    cacheprovider capture debugging doctest faulthandler junitxml legacypath logging pastebin
    setuponly setupplan skipping stepwise subtests terminal terminalprogress threadexception
    unittest unraisableexception warnings
"""


class Suite:
    """The collected tests. It is valid only within `with_suite`."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.checks: list[Listed] = []
        self.unmarked: list[str] = []
        self._bench = plugin.Bench(rules)
        self._tests: dict[str, list[pytest.Item]] = {}
        self._errors: list[BaseException] = []
        self._calls = 0

    def run(self, check: Listed, networks: Networks) -> BaseException | None:
        """None only if each of the check's tests was called and ended well."""
        self._bench.networks, self._errors, self._calls = networks, [], 0
        tests = self._tests[check.id]
        for test in tests:
            test.ihook.pytest_runtest_protocol(item=test, nextitem=None)
            if self._errors:
                return self._errors[0]
        return None if self._calls == len(tests) else GraderFault("its test did not run")

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[plugin.BENCH] = self._bench

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        if self.rules.seed is not None:
            for test in session.perform_collect([str(self.rules.pack.solutions)]):
                if identifier := plugin.check_id(test):
                    self._tests.setdefault(identifier, []).append(test)
                else:
                    self.unmarked.append(test.nodeid)
        if declared_checks(self.rules.pack.riddles).keys() - self._tests.keys():
            for test in session.genitems(pytest.Module.from_parent(session, path=_DECLARED)):
                self._tests.setdefault(plugin.check_id(test) or "", [test])
        return True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            text = report.longreprtext
            problem = text.strip().splitlines()[-1].removeprefix("E").strip()
            line = re.search(rf'{re.escape(report.nodeid)}(?:", line |:)(\d+)', text)
            place = report.nodeid + (f", line {line[1]}," if line else "")
            self._errors.append(GraderFault(f"{place} cannot be collected: {problem}"))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """Keep the exception itself. pytest's own report would spend long on a traceback."""
        self._calls += call.when == "call"
        if call.excinfo:
            error = call.excinfo.value
            self._errors.append(error if call.when == "call" else GraderFault(repr(error)))
        result: Any = ("failed" if call.excinfo else "passed", None, call.when)
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, *result)

    def list_checks(self) -> None:
        if self._errors:
            raise self._errors[0]
        riddles, settings = self.rules.pack.riddles, self.rules.settings
        declared = declared_checks(riddles)
        order = [riddle.id for riddle in riddles]
        names = [*declared, *(name for name in self._tests if name not in declared)]
        for name in names:
            riddle, _, short = name.partition(".")
            if riddle not in order or not short.isidentifier():
                raise GraderFault(f"the hidden check {name!r} is not named <riddle>.<name>")
        if self.rules.seed is not None and (unknown := settings.all_points.keys() - set(names)):
            raise InputError(f"Points are set for {min(unknown)}, but there is no such check.")
        for name in sorted(names, key=lambda name: order.index(name.partition(".")[0])):
            rule, points = declared.get(name), self._marked_points(name)
            if rule and points != rule.points:
                raise GraderFault(
                    f"{name} has {points} points on its marker and {rule.points} in its riddle"
                )
            if self.rules.includes(name):
                doc = getattr(self._tests[name][0], "function").__doc__  # noqa: B009
                description = rule.rule if rule else (doc or "A further check.").split("\n")[0]
                self.checks.append(
                    Listed(name, settings.points_of(name, points), description, rule)
                )

    def _marked_points(self, name: str) -> float:
        markers = (test.get_closest_marker("check") for test in self._tests[name])
        points, *others = (marker.kwargs.get("points") for marker in markers if marker)
        if not isinstance(points, Real) or points < 0 or any(other != points for other in others):
            raise GraderFault(f"the marker of {name} needs one number of points, from 0 up")
        return float(points)


class _Loop(Generic[T]):
    """Takes the place of pytest's loop over the tests."""

    def __init__(self, suite: Suite, work: Callable[[Suite], T]) -> None:
        self.suite, self.work = suite, work
        self.results: list[T] = []
        self.error: BaseException = GraderFault("pytest stopped before it ran any check")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self) -> bool:
        try:
            self.suite.list_checks()
            self.results.append(self.work(self.suite))
        except BaseException as error:
            self.error = error
        return True

    def pytest_keyboard_interrupt(self) -> None:
        self.error = KeyboardInterrupt()


def with_suite(rules: Rules, work: Callable[[Suite], T]) -> T:
    """Call `work` inside one pytest session."""
    hidden = rules.seed is not None
    if hidden:
        rules.pack.require_solutions()
    root = rules.pack.solutions if hidden else _DECLARED.parent
    arguments = [
        *("-c", os.devnull, f"--rootdir={root}", f"--confcutdir={root}"),
        *("--import-mode=importlib", "-o", "norecursedirs=near_misses __pycache__ .*"),
        # Rewritten asserts hold even under `python -O`.
        *([] if hidden else ["--noconftest", "--assert=plain"]),
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
        str(_DECLARED if not hidden else root),
    ]
    suite = Suite(rules)
    loop = _Loop(suite, work)
    with _isolated(rules.pack.solutions), redirect_stdout(sys.stderr):
        pytest.main(arguments, plugins=[plugin, suite, loop])
    if not loop.results:
        raise loop.error
    return loop.results[0]


@contextmanager
def _isolated(solutions: Path) -> Iterator[None]:
    ambient = {
        name: os.environ.pop(name) for name in list(os.environ) if name.startswith("PYTEST_")
    }
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    known = set(sys.modules)
    try:
        yield
    finally:
        del os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]
        os.environ.update(ambient)
        # pytest would reuse these by name, even for another pack.
        for name in sys.modules.keys() - known:
            if str(getattr(sys.modules[name], "__file__", "")).startswith(str(solutions)):
                del sys.modules[name]
