"""Ask for verdicts, within the effort that one riddle may take."""

from collections.abc import Mapping

from relu_riddles.fixed.filled import Filled
from relu_riddles.fixed.verdict import judge
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Claim
from relu_riddles.model.deadline import Deadline
from relu_riddles.model.findings import Kind, Refusal
from relu_riddles.model.settings import Limits
from relu_riddles.proof.verdict import Verdict
from relu_riddles.sandbox.host.builder import Purpose

RIDDLE_EFFORT = 40_000_000  # or ten times the cap on one proof, if that is more
EXTRA_EFFORT = 10_000_000
ADVICE_EFFORT = 4_000_000
_EFFORT_PER_WEIGHT = 1  # to receive a network

_REMEMBERED = 20_000
# A verdict depends on nothing but its key, so students can share one without affecting each other.
_verdicts: dict[tuple[bytes, Claim, int, bool], Verdict] = {}


class Allowance:
    """Effort for many verdicts. A shared verdict costs what it first did, so order changes nothing.

    The verdict that uses up the effort still stands. Those after it are refused.
    """

    def __init__(self, effort: int, cap: int, deadline: Deadline) -> None:
        self.deadline = deadline
        self.effort, self.cap, self.spent = effort, cap, 0.0
        self._paid: dict[tuple[bytes, Claim, int, bool], Verdict] = {}

    def judge(self, network: Circuit | Filled, claim: Claim, simplify: bool = True) -> Verdict:
        """Raises a Refusal if the effort is spent, or if the circuit's numbers are too long."""
        key = (network.digest, claim, self.cap, simplify)
        if key not in self._paid:
            self.require()
            if len(_verdicts) >= _REMEMBERED:
                _verdicts.clear()
            verdict = _verdicts.get(key) or judge(network, claim, self.cap, simplify)
            self._paid[key] = _verdicts[key] = verdict
            self.spent += verdict.effort
        return self._paid[key]

    def has_proved(self, network: Circuit | Filled, claim: Claim) -> bool:
        verdict = self._paid.get((network.digest, claim, self.cap, True))
        return verdict is not None and verdict.evidence == "proved"

    def pay_for(self, circuit: Circuit) -> None:
        self.spent += _EFFORT_PER_WEIGHT * circuit.weight_count

    @property
    def is_spent(self) -> bool:
        return self.spent >= self.effort

    def require(self) -> None:
        self.deadline.require_time()
        if self.is_spent:
            raise Refusal(
                f"The networks for this riddle took more than the limit of {self.effort:,} "
                "steps to judge, so this check has no score.",
                "Look for a smaller network, with weights that are closer in size.",
                kind=Kind.TOO_COSTLY,
            )


Allowances = Mapping[Purpose, Allowance]


def allowances(limits: Limits, deadline: Deadline) -> Allowances:
    """The effort for all attempts at one riddle.

    Each purpose has its own, so that only checks can cost a score.
    """
    cap = limits.proof_steps
    return {
        Purpose.CHECK: Allowance(max(RIDDLE_EFFORT, 10 * cap), cap, deadline),
        Purpose.EXTRA: Allowance(EXTRA_EFFORT, cap, deadline),
        Purpose.ADVICE: Allowance(ADVICE_EFFORT, min(cap, ADVICE_EFFORT // 4), deadline),
    }
