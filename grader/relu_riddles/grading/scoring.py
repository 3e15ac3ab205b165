"""Entries -> reports. A check starts with nothing, and only a test that passes gives it points."""

from collections.abc import Iterable
from contextlib import suppress

import pytest

from relu_riddles.errors import GraderFault
from relu_riddles.grading import wording
from relu_riddles.grading.entry import Entry, fault
from relu_riddles.grading.network import CheckFailed, Networks
from relu_riddles.grading.rules import Listed, Rules
from relu_riddles.grading.suite import Suite, with_suite
from relu_riddles.grading.trial import Trial
from relu_riddles.report import CheckResult, Evidence, Exhibit, Finding, Report, Work
from relu_riddles.submission.answers import Answer, NoAnswer
from relu_riddles.text import printable

_SHOWN_SOURCE = 20_000
_SLOW_SHARE = 1 / 3  # of a riddle's time: the hidden checks build two to three times as many


def grade(rules: Rules, entries: Iterable[Entry]) -> list[Report]:
    return with_suite(rules, lambda suite: [_report(suite, entry) for entry in entries])


def list_checks(rules: Rules) -> list[Listed]:
    return with_suite(rules, lambda suite: suite.checks)


def _report(suite: Suite, entry: Entry) -> Report:
    results: list[CheckResult] = []
    notes, work = list(entry.notes), {}
    for riddle in suite.rules.pack.riddles:
        if not (checks := [c for c in suite.checks if c.id.startswith(f"{riddle.id}.")]):
            continue
        answer = entry.answers[riddle.id]
        if isinstance(answer, NoAnswer):
            results += (
                CheckResult(c.id, answer.status, c.points, answer.finding, unread=answer.unread)
                for c in checks
            )
            continue
        scorer = _Scorer(suite, Trial(riddle, answer, entry.files, suite.rules))
        results += scorer.run(checks)
        notes += [*answer.notes, *scorer.notes()]
        work[riddle.id] = scorer.work(answer)
    return Report(entry.name, suite.rules.confined, results, list(dict.fromkeys(notes)), work)


class _Scorer:
    """Scores the checks of one riddle, in order."""

    def __init__(self, suite: Suite, trial: Trial) -> None:
        self.suite, self.trial = suite, trial
        self.results: dict[str, CheckResult] = {}
        self.failing: Exhibit | None = None

    def run(self, checks: list[Listed]) -> list[CheckResult]:
        try:
            for check in checks:
                self.results[check.id] = self._blocked(check) or self._tested(check)
        finally:
            with suppress(GraderFault):  # the results are in, and a new server will be started
                self.trial.session.close()
        return list(self.results.values())

    def notes(self) -> list[str]:
        session, limit = self.trial.session, self.trial.limits.riddle_seconds
        notes = [*session.notes, *self.trial.notes.values()]
        passing = any(result.status == "passed" for result in self.results.values())
        varied = any(check.ranges for check in self.trial.riddle.checks)
        if (
            self.suite.rules.seed is None
            and passing
            and varied
            and session.used > _SLOW_SHARE * limit
        ):
            notes.append(
                f"{self.trial.riddle.builder} is slow. The hidden checks call it more often than "
                f"these do, and all calls together have a time limit of {limit:g} seconds."
            )
        return notes

    def work(self, answer: Answer) -> Work:
        source, printed = printable(answer.source, _SHOWN_SOURCE), self.trial.session.printed
        if not self.suite.rules.keep_networks:
            return Work(answer.file, source, printed)
        build, first = self.trial.basic, self.trial.riddle.checks[0].name
        basic = Exhibit(build.circuit, build.arguments, first) if build else None
        return Work(answer.file, source, printed, basic, self.failing)

    def _blocked(self, check: Listed) -> CheckResult | None:
        needs = check.rule and check.rule.needs
        needed = self.results.get(f"{self.trial.riddle.id}.{needs}")
        if needed is None or needed.status == "passed":
            return None
        if needed.status in ("error", "not_attempted"):
            return CheckResult(check.id, needed.status, check.points, needed.finding)
        cause = f"This is checked once {needed.id} passes."
        return CheckResult(check.id, "blocked", check.points, Finding(cause))

    def _tested(self, check: Listed) -> CheckResult:
        networks = Networks(self.trial, check.rule)
        error = self.suite.run(check, networks)
        neurons = max((build.circuit.neuron_count for build in networks.builds), default=None)
        if isinstance(error, CheckFailed):
            return self._failed(check, error)
        if isinstance(error, AssertionError | pytest.fail.Exception):
            finding = Finding(_own_words(error) or f"Not met: {check.description}", kind="not met")
            return CheckResult(check.id, "failed", check.points, finding, neurons=neurons)
        if error or not networks.builds:
            finding = fault(error or f"the test of {check.id} asks for no network")
            return CheckResult(check.id, "error", check.points, finding)
        order: tuple[Evidence, ...] = ("tested", "proved")
        evidence = next((kind for kind in order if kind in networks.evidence), None)
        finding = Finding(wording.passed(evidence, len(set(map(id, networks.builds)))))
        return CheckResult(check.id, "passed", check.points, finding, evidence, neurons)

    def _failed(self, check: Listed, failure: CheckFailed) -> CheckResult:
        build, counterexample = failure.build, failure.counterexample
        if build and counterexample and check.rule and not self.failing:
            self.failing = Exhibit(build.circuit, build.arguments, check.rule.name, counterexample)
        return CheckResult(
            check.id,
            "not_attempted" if failure.finding.kind == "not attempted" else "failed",
            check.points,
            failure.finding,
            "refuted" if counterexample else None,
            build.circuit.neuron_count if build else None,
            counterexample,
        )


def _own_words(error: BaseException) -> str:
    """The message that the test's author wrote, without the source that pytest adds to it."""
    return printable(f"\n{error}".partition("\nassert ")[0].strip(), 1000)
