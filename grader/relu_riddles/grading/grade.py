"""Grade one submission: find its attempts, run the checks on them, and make the report."""

from collections.abc import Sequence

from relu_riddles.common.text import printable
from relu_riddles.grading import wording
from relu_riddles.grading.attempt_run import AttemptRun, Shared, for_one_submission
from relu_riddles.grading.checks import GradedCheck
from relu_riddles.grading.choosing import MOST_ATTEMPTS, best_of
from relu_riddles.grading.config import GradingConfig
from relu_riddles.grading.network import CheckFailed, NetworkFixture
from relu_riddles.model.findings import Finding, Refusal, grader_fault
from relu_riddles.model.report import CheckResult, Report
from relu_riddles.model.riddle import Riddle
from relu_riddles.submission.attempts import Attempt, Attempts, SubmittedCode
from relu_riddles.submission.files import Submission


def grade_submission(
    submission: Submission, checks: Sequence[GradedCheck], config: GradingConfig
) -> Report:
    """Grade a submission on `checks`, which are the `public_checks` or the `hidden_checks`."""
    try:
        code = SubmittedCode(submission, config.pack.riddles, config.settings.limits)
        riddles = [r for r in config.pack.riddles if any(check.riddle == r.id for check in checks)]
        attempts = [code.attempts(riddle) for riddle in riddles]
    except Exception as error:
        return ungraded(submission.name, grader_fault(error), checks, config)

    parts = []
    with for_one_submission(config) as shared:
        for riddle, own_attempts in zip(riddles, attempts, strict=True):
            own_checks = [check for check in checks if check.riddle == riddle.id]
            parts.append(_grade_riddle(riddle, own_attempts, own_checks, config, shared))
    return Report.joined(submission.name, config.confined, parts, code.damage)


def _grade_riddle(
    riddle: Riddle,
    attempts: Attempts,
    checks: Sequence[GradedCheck],
    config: GradingConfig,
    shared: Shared,
) -> Report:
    """Try the attempts in order until one has full marks. The best one counts, whole."""
    if attempts.doubt and not attempts.found:
        return ungraded(riddle.builder, attempts.doubt, checks, config)
    tried = []
    for attempt in attempts.found[:MOST_ATTEMPTS]:
        tried.append((attempt, grade_attempt(riddle, attempt, checks, config, shared)))
        if tried[-1][1].all_passed:
            break
    return best_of(riddle, attempts, tried)


def ungraded(
    name: str, why: Finding, checks: Sequence[GradedCheck], config: GradingConfig
) -> Report:
    """The report for work that gives nothing to run."""
    return Report(name, config.confined, [CheckResult.unmet(c.id, c.points, why) for c in checks])


def grade_attempt(
    riddle: Riddle,
    attempt: Attempt,
    checks: Sequence[GradedCheck],
    config: GradingConfig,
    shared: Shared,
) -> Report:
    """Run one riddle's checks in order, on one attempt at it."""
    results: dict[str, CheckResult] = {}
    with AttemptRun(riddle, attempt, config, shared) as run:
        for check in checks:
            results[check.id] = _blocked(check, results) or _run_check(check, run)
    notes = [*attempt.notes, *run.all_notes]
    if config.replay:
        notes.append(wording.replayed(config.replay))
    passing = any(result.status == "passed" for result in results.values())
    if passing and run.is_slow and not any(check.hidden for check in checks):
        notes.append(wording.slow(riddle, config.settings.limits))
    shown = {riddle.id: run.for_report(config.keep_networks)}
    return Report(riddle.builder, config.confined, list(results.values()), notes, shown)


def _blocked(check: GradedCheck, earlier: dict[str, CheckResult]) -> CheckResult | None:
    """The result of a check that cannot run, because one that it needs has not passed."""
    needed = earlier.get(f"{check.riddle}.{check.rule and check.rule.needs}")
    if needed is None or needed.status == "passed":
        return None
    if needed.undecided or needed.status == "not_attempted":
        return CheckResult.unmet(check.id, check.points, needed.finding)
    cause = f"This is checked once {needed.id} passes."
    return CheckResult(check.id, "blocked", check.points, Finding(cause))


def _run_check(check: GradedCheck, run: AttemptRun) -> CheckResult:
    """Run one check. It earns points only if its test asks for a network and ends well."""
    network = NetworkFixture(run, check.rule)
    try:
        check.test(network)
    except CheckFailed as failure:
        build, counterexample = failure.build, failure.counterexample
        if build and check.rule:
            run.keep_failure(build, check.rule, counterexample)
        neurons = build.circuit.neuron_count if build else None
        return CheckResult.unmet(check.id, check.points, failure.finding, neurons, counterexample)
    except Refusal as refusal:
        return CheckResult.unmet(check.id, check.points, refusal.finding)
    except AssertionError as error:
        finding = Finding(_own_words(error) or f"Not met: {check.description}", label="not met")
        return CheckResult.unmet(check.id, check.points, finding, network.most_neurons)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # pytest's skip is no Exception
        return CheckResult.unmet(check.id, check.points, grader_fault(error))
    if not network.neurons:
        finding = grader_fault(f"the test of {check.id} asks for no network")
        return CheckResult.unmet(check.id, check.points, finding)
    evidence = network.weakest_evidence
    finding = Finding(wording.passed(evidence, len(network.neurons)))
    return CheckResult(check.id, "passed", check.points, finding, evidence, network.most_neurons)


def _own_words(error: AssertionError) -> str:
    """The message that the test's author wrote, without the source that pytest adds to it."""
    return printable(f"\n{error}".partition("\nassert ")[0].strip(), 1000)
