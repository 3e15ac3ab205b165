"""Run the checks of one attempt. Points start at zero, and only a pass earns them."""

from relu_riddles.common.text import printable
from relu_riddles.grading.checks import GradedCheck
from relu_riddles.grading.fixture import CheckFailed, NetworkFixture
from relu_riddles.judging import wording
from relu_riddles.judging.judge import Failure
from relu_riddles.judging.networks import Networks
from relu_riddles.model.check_id import CheckId
from relu_riddles.model.findings import Finding, Refusal, grader_fault
from relu_riddles.model.report import CheckResult


class Scoring:
    """The results of one attempt's checks so far, and the `failures` that advice may explain."""

    def __init__(self, networks: Networks) -> None:
        self.networks = networks
        self.results: dict[CheckId, CheckResult] = {}
        self.failures: dict[CheckId, Failure] = {}
        self.notes: list[str] = []

    def run(self, check: GradedCheck, seed: str) -> None:
        network = NetworkFixture(self.networks, check.rule, seed, notes=self.notes)
        self.results[check.id] = self._blocked(check) or self._result(check, network)

    @property
    def any_passed(self) -> bool:
        return any(result.status == "passed" for result in self.results.values())

    @property
    def is_proved(self) -> bool:
        """Whether all claims were proved, though the network may be too large for some checks."""
        too_large = {name for name, f in self.failures.items() if f.too_large}
        others = [r for r in self.results.values() if r.id not in too_large]
        evidence = {result.evidence for result in others if result.status != "blocked"}
        return evidence == {"proved"}

    def _blocked(self, check: GradedCheck) -> CheckResult | None:
        """The result of a check that cannot run, because one that it needs has not passed."""
        needs = check.rule and check.rule.needs
        needed = self.results.get(CheckId.of(check.riddle, needs)) if needs else None
        if needed is None or needed.status == "passed":
            return None
        if needed.undecided or needed.status == "not_attempted":
            return CheckResult.unmet(check.id, check.points, needed.finding)
        cause = f"This is checked once {needed.id} passes."
        return CheckResult(check.id, "blocked", check.points, Finding(cause))

    def _result(self, check: GradedCheck, network: NetworkFixture) -> CheckResult:
        """A check earns points only if its test asks for a network, ends well and has proofs."""
        try:
            check.test(network)
        except CheckFailed as failed:
            self.failures[check.id] = failed.failure
            return failed_result(check, failed.failure)
        except Refusal as refusal:
            return CheckResult.unmet(check.id, check.points, network.unproved or refusal.finding)
        except AssertionError as error:
            finding = Finding(_own_words(error) or f"Not met: {check.description}", label="not met")
            return CheckResult.unmet(check.id, check.points, finding, network.most_neurons)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # pytest's skip is no Exception
            return CheckResult.unmet(check.id, check.points, grader_fault(error))
        if network.unproved:
            return CheckResult.unmet(check.id, check.points, network.unproved, network.most_neurons)
        if not network.neurons:
            finding = grader_fault(f"the test of {check.id} asks for no network")
            return CheckResult.unmet(check.id, check.points, finding)
        evidence, neurons = network.weakest_evidence, network.most_neurons
        finding = Finding(wording.passed(evidence, len(network.neurons)))
        return CheckResult(check.id, "passed", check.points, finding, evidence, neurons)


def failed_result(check: GradedCheck, failure: Failure) -> CheckResult:
    neurons = failure.network.neurons if failure.network else None
    return CheckResult.unmet(
        check.id, check.points, failure.finding, neurons, failure.counterexample
    )


def _own_words(error: AssertionError) -> str:
    """The message that the test's author wrote, without the source that pytest adds to it."""
    return printable(f"\n{error}".partition("\nassert ")[0].strip(), 1000)
