"""Grade one submission: read it, find its attempts, build and judge their networks, and report."""

from collections.abc import Sequence
from contextlib import closing

from relu_riddles import advice
from relu_riddles.grading import given
from relu_riddles.grading.checks import GradedCheck
from relu_riddles.grading.choosing import best_of
from relu_riddles.grading.config import GradingConfig
from relu_riddles.grading.scoring import Scoring, failed_result
from relu_riddles.grading.shown import shown_attempt
from relu_riddles.judging import wording
from relu_riddles.judging.effort import allowances
from relu_riddles.judging.networks import Networks
from relu_riddles.model.attempt import Attempt
from relu_riddles.model.deadline import Deadline
from relu_riddles.model.findings import Finding, grader_fault
from relu_riddles.model.report import CheckResult, Report
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.variants import GRADERS_FOLDER, file_name
from relu_riddles.sandbox.host.builder import SandboxedBuilder
from relu_riddles.sandbox.host.children import Children
from relu_riddles.submission.attempts import FoundAttempts, SubmittedCode
from relu_riddles.submission.files import Submission

_SPARE_SECONDS = 10  # before a deadline, for each riddle that is still to come


def grade_submission(
    submission: Submission, checks: Sequence[GradedCheck], config: GradingConfig
) -> Report:
    """Grade a submission on `checks`, which are the `public_checks` or the `hidden_checks`."""
    try:
        code = SubmittedCode(submission, config.pack.riddles, config.settings.limits)
        riddles = [r for r in config.pack.riddles if any(check.riddle == r.id for check in checks)]
        searches = [code.search(riddle) for riddle in riddles]
        written = [a for riddle in riddles for a in code.written_answers(riddle, config.settings)]
    except Exception as error:
        return ungraded(submission.name, grader_fault(error), checks, config)

    with closing(Grader(checks, config)) as grader:
        parts = list(map(grader.grade_riddle, riddles, searches))
    return Report.joined(submission.name, config.confined, parts, code.damage, written)


def ungraded(
    name: str, why: Finding, checks: Sequence[GradedCheck], config: GradingConfig
) -> Report:
    """The report for work that gives nothing to run."""
    return Report(name, config.confined, [CheckResult.unmet(c.id, c.points, why) for c in checks])


class Grader:
    """Grades the attempts of one submission, which share child processes."""

    def __init__(self, checks: Sequence[GradedCheck], config: GradingConfig) -> None:
        self.checks, self.config = checks, config
        limits, self._deadline = config.settings.limits, Deadline()
        self._children = Children(limits, config.confinement, self._deadline)
        self._allowances = {check.riddle: allowances(limits, self._deadline) for check in checks}

    def close(self) -> None:
        self._children.close()

    def grade_riddle(self, riddle: Riddle, search: FoundAttempts) -> Report:
        """Try the attempts in order until one has full marks. The best one counts, whole."""
        if search.doubt and not search.attempts:
            return ungraded(riddle.builder, search.doubt, self._checks_of(riddle), self.config)
        tried = []
        for attempt in search.attempts:
            tried.append((attempt, self.grade_attempt(riddle, attempt)))
            if tried[-1][1].all_passed:
                break
        return best_of(riddle, search, tried)

    def grade_attempt(self, riddle: Riddle, attempt: Attempt) -> Report:
        """Score the riddle's checks in order. Only then look for advice, which changes no score."""
        config, checks = self.config, self._checks_of(riddle)
        later = list(self._allowances)[::-1].index(riddle.id)
        self._deadline.at = config.deadline - later * _SPARE_SECONDS
        with closing(self.networks(riddle, attempt)) as networks:
            scoring = Scoring(networks)
            for check in checks:
                scoring.run(check, config.seed_for(attempt.digest, check.id))
            printed, notes = networks.builder.printed, [*attempt.notes, *networks.builder.notes]
            failures = scoring.failures
            if config.advises:
                failures, remarks = advice.advise(networks, failures, config.replay)
                notes += remarks
            if not scoring.any_passed and (mix_up := given.mix_up(networks, config)):
                return ungraded(riddle.builder, mix_up, checks, config)
        results = scoring.results | {
            check.id: failed_result(check, failures[check.id])
            for check in checks
            if check.id in failures
        }
        notes += scoring.notes
        if config.replay:
            notes.append(wording.replayed(config.replay))
        if (
            scoring.any_passed
            and networks.builder.is_slow
            and not any(check.hidden for check in checks)
        ):
            notes.append(wording.slow(riddle, config.settings.limits))
        shown = shown_attempt(attempt, printed, scoring, failures.values(), config)
        return Report(
            riddle.builder, config.confined, list(results.values()), notes, {riddle.id: shown}
        )

    def networks(self, riddle: Riddle, attempt: Attempt) -> Networks:
        config, files, variants = self.config, dict(attempt.files), None
        if riddle.given:
            variants = given.variants_of(riddle, config)
            files[f"{GRADERS_FOLDER}/{file_name(riddle.id)}"] = variants.text.encode()
        builder = SandboxedBuilder(
            riddle, attempt.program, files, self._children, config.on_slow_call
        )
        return Networks(builder, self._allowances[riddle.id], variants)

    def _checks_of(self, riddle: Riddle) -> list[GradedCheck]:
        return [check for check in self.checks if check.riddle == riddle.id]
