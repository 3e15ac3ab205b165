"""The hidden checks: a pack's pytest tests, collected once and run on many submissions."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from functools import partial
from numbers import Real
from typing import Any

import pytest
from _pytest.config import _prepareconfig

from relu_riddles.catalogue.pack import Pack
from relu_riddles.common.errors import GraderFault, InputError
from relu_riddles.grading import instances, plugin
from relu_riddles.grading.checks import GradedCheck, assert_all_pass, declared_checks
from relu_riddles.grading.config import GradingConfig
from relu_riddles.grading.fixture import NetworkFixture
from relu_riddles.model.check import Check
from relu_riddles.model.check_id import CheckId

_UNUSED_PLUGINS = """
    cacheprovider capture debugging doctest faulthandler junitxml legacypath logging pastebin
    setuponly setupplan skipping stepwise subtests terminal terminalprogress threadexception
    unittest unraisableexception warnings
"""


@contextmanager
def hidden_checks(config: GradingConfig) -> Iterator[list[GradedCheck]]:
    """The checks of the final grading. They can be run until the block ends."""
    with collected_tests(config) as suites:
        yield checks_of(suites, config)


def checks_of(suites: list["HiddenTests"], config: GradingConfig) -> list[GradedCheck]:
    checks = [check for suite in suites for check in suite.checks()]
    questions = {name for riddle in config.pack.riddles for name in riddle.question_ids}
    if taken := questions & {check.id for check in checks}:
        raise GraderFault(f"{min(taken)} is both a question and a hidden check")
    if unknown := config.settings.all_points.keys() - questions - {check.id for check in checks}:
        raise InputError(f"Points are set for {min(unknown)}, but there is no such check.")
    order = [riddle.id for riddle in config.pack.riddles]
    checks.sort(key=lambda check: order.index(check.riddle))
    return [check for check in checks if config.includes(check.id)]


@contextmanager
def collected_tests(config: GradingConfig) -> Iterator[list["HiddenTests"]]:
    """Collect the tests under each solutions/, out of reach of any pytest setting."""
    config.pack.require_solutions()
    homes = sorted(config.pack.homes, key=lambda home: home.root == config.pack.root)
    with _without_pytest_settings(), ExitStack() as cleanup:
        cleanup.callback(_forget_modules, homes)
        suites = []
        for home in homes:
            _forget_modules(homes)
            with redirect_stdout(sys.stderr):
                suites.append(_collected(HiddenTests(config, home), cleanup))
        yield suites


def _collected(tests: "HiddenTests", cleanup: ExitStack) -> "HiddenTests":
    root = tests.home.solutions
    arguments = [
        *("-c", os.devnull, f"--rootdir={root}", f"--confcutdir={root}"),
        *("--import-mode=importlib", "-o", "norecursedirs=near_misses __pycache__ .*"),
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
        str(root),
    ]
    # These are the steps of pytest.main(), which could not hand control back between tests.
    settings = _prepareconfig(arguments, [plugin, tests])
    cleanup.callback(settings._ensure_unconfigure)
    settings.stash[plugin.FIXTURES] = tests.fixtures
    session = pytest.Session.from_config(settings)
    settings._do_configure()
    settings.hook.pytest_sessionstart(session=session)
    cleanup.callback(settings.hook.pytest_sessionfinish, session=session, exitstatus=0)
    tests.collect(session)
    return tests


class HiddenTests:
    """The tests of one folder, by check id. It is also the plugin that notes how they end."""

    def __init__(self, config: GradingConfig, home: Pack) -> None:
        self.config, self.home, self.fixtures = config, home, plugin.Fixtures(config)
        self.unmarked: list[str] = []
        self._tests: dict[CheckId, list[pytest.Item]] = {}
        self._errors: list[BaseException] = []
        self._calls = 0

    def collect(self, session: pytest.Session) -> None:
        with suppress(pytest.UsageError):  # it follows an error that has been noted
            for test in session.perform_collect():
                if identifier := plugin.check_id(test):
                    self._tests.setdefault(identifier, []).append(test)
                else:
                    self.unmarked.append(test.nodeid)
            if not self._errors:
                return
        raise self._errors[0] if self._errors else GraderFault("pytest collected no test")

    def checks(self) -> list[GradedCheck]:
        """The declared checks of its chosen riddles, and then those that only a test defines."""
        for name in self._tests:
            if all(name.riddle != r.id for r in self.home.riddles) or not name.name.isidentifier():
                raise GraderFault(f"the hidden check {name!r} is not named <riddle>.<name>")
        chosen = {o.riddle.id: o.riddle for o in self.config.pack.offers if o.home == self.home}
        declared = declared_checks(chosen.values())
        names = [name for name in declared | self._tests if name.riddle in chosen]
        return [self._check(name, declared.get(name)) for name in names]

    def _check(self, name: CheckId, rule: Check | None) -> GradedCheck:
        if rule and name not in self._tests:
            points, test = float(rule.points), partial(_as_declared, rule)
        else:
            points, test = self._marked_points(name), partial(self._run, self._tests[name])
        if rule and points != rule.points:
            raise GraderFault(
                f"{name} has {points} points on its marker and {rule.points} in its riddle"
            )
        description = rule.rule if rule else _first_line(self._tests[name][0])
        points = self.config.settings.points_of(name, points)
        return GradedCheck(name, points, description, rule, test, hidden=True)

    def _marked_points(self, name: CheckId) -> float:
        markers = (test.get_closest_marker("check") for test in self._tests[name])
        points, *others = (marker.kwargs.get("points") for marker in markers if marker)
        if not isinstance(points, Real) or points < 0 or any(other != points for other in others):
            raise GraderFault(f"the marker of {name} needs one number of points, from 0 up")
        return float(points)

    def _run(self, tests: list[pytest.Item], network: NetworkFixture) -> None:
        """Raise the first error of the tests. They pass only if each was really called.

        The values of a short range that they leave out are tried after them.
        """
        self.fixtures.network, self._errors, self._calls = network, [], 0
        for test in tests:
            with redirect_stdout(sys.stderr):
                test.ihook.pytest_runtest_protocol(item=test, nextitem=None)
            for error in self._errors:
                raise AssertionError(error) if isinstance(error, pytest.fail.Exception) else error
        if self._calls != len(tests):
            raise GraderFault("its test did not run")
        if rule := network.rule:
            untried = instances.left_out(rule, instances.Draw(network.seed), network.arguments)
            assert_all_pass(rule, untried, network)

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
            if call.when != "call":
                error = GraderFault(repr(error)).with_traceback(error.__traceback__)
            self._errors.append(error)
        result: Any = ("failed" if call.excinfo else "passed", None, call.when)
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, *result)


def _as_declared(rule: Check, network: NetworkFixture) -> None:
    drawn = instances.for_the_grade(rule, instances.Draw(network.seed))
    assert_all_pass(rule, [*rule.examples, *drawn], network)


def _first_line(test: Any) -> str:
    return str(test.function.__doc__ or "A further check.").split("\n")[0]


@contextmanager
def _without_pytest_settings() -> Iterator[None]:
    ambient = {
        name: os.environ.pop(name) for name in list(os.environ) if name.startswith("PYTEST_")
    }
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    try:
        yield
    finally:
        del os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]
        os.environ.update(ambient)


def _forget_modules(homes: list[Pack]) -> None:
    """pytest would reuse the tests' modules by name, even for another pack."""
    folders = tuple(str(home.solutions) for home in homes)
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(folders):
            del sys.modules[name]
