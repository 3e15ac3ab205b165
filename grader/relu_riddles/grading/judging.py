"""Ask for verdicts, within the steps that one submission may take."""

from collections.abc import Mapping

from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Claim
from relu_riddles.model.findings import Kind, Refusal
from relu_riddles.model.settings import Limits
from relu_riddles.proof.verdict import Verdict, judge
from relu_riddles.sandbox.host.builder import Purpose

SUBMISSION_STEPS = 40_000_000  # or ten times the cap on one proof, if that is more
EXTRA_STEPS = 10_000_000
ADVICE_STEPS = 4_000_000
_STEPS_PER_WEIGHT = 1  # to receive a network

_REMEMBERED = 20_000
# A verdict depends on nothing but its key, so students can share one without affecting each other.
_verdicts: dict[tuple[bytes, Claim, int, bool], Verdict] = {}


class Allowance:
    """Steps for many verdicts. A shared verdict costs what it first did, so order changes nothing.

    The verdict that uses up the steps still stands. Those after it are refused.
    """

    def __init__(self, steps: int, cap: int) -> None:
        self.steps, self.cap, self.spent = steps, cap, 0.0
        self._paid: dict[tuple[bytes, Claim, int, bool], Verdict] = {}

    def judge(self, circuit: Circuit, claim: Claim, simplify: bool = True) -> Verdict:
        """Raises a Refusal if the steps are spent, or if the circuit's numbers are too long."""
        key = (circuit.digest, claim, self.cap, simplify)
        if key not in self._paid:
            self.require_steps()
            if len(_verdicts) >= _REMEMBERED:
                _verdicts.clear()
            verdict = _verdicts.get(key) or judge(circuit, claim, self.cap, simplify)
            self._paid[key] = _verdicts[key] = verdict
            self.spent += verdict.steps
        return self._paid[key]

    def holds(self, circuit: Circuit, claim: Claim) -> bool:
        return self.judge(circuit, claim, simplify=False).miss is None

    def pay_for(self, circuit: Circuit) -> None:
        self.spent += _STEPS_PER_WEIGHT * circuit.weight_count

    @property
    def is_spent(self) -> bool:
        return self.spent >= self.steps

    def require_steps(self) -> None:
        if self.is_spent:
            raise Refusal(
                f"The networks of this submission took more than the limit of {self.steps:,} steps "
                "to judge, so this check was not decided.",
                "Look for a smaller network, with weights that are closer in size.",
                kind=Kind.TOO_COSTLY,
            )


Allowances = Mapping[Purpose, Allowance]


def allowances(limits: Limits) -> Allowances:
    """One submission's steps. Each purpose has its own, so that only checks can cost a score."""
    cap = limits.proof_steps
    return {
        Purpose.CHECK: Allowance(max(SUBMISSION_STEPS, 10 * cap), cap),
        Purpose.EXTRA: Allowance(EXTRA_STEPS, cap),
        Purpose.ADVICE: Allowance(ADVICE_STEPS, min(cap, ADVICE_STEPS // 4)),
    }
