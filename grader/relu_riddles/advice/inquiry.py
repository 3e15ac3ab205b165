"""What advice may try out. It has time and effort of its own, and gives up when they are spent."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from relu_riddles.common.errors import GraderFault
from relu_riddles.judging.judge import Failure
from relu_riddles.judging.networks import BuiltNetwork, Networks
from relu_riddles.model.check import Check, claim_for
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Claim
from relu_riddles.model.findings import Finding, Refusal
from relu_riddles.model.trial import Trial
from relu_riddles.sandbox.host.builder import Purpose
from relu_riddles.sandbox.protocol import Request

_KEPT_WEIGHTS = 10_000  # a larger network is built again if it is asked for again


class Advice(NamedTuple):
    """What to try, and the name under which the class report counts the mistake."""

    text: str
    label: str


@dataclass(frozen=True)
class Suspect:
    """A network that has failed a riddle's `check`, which has this `claim` for its arguments."""

    failure: Failure
    network: BuiltNetwork
    check: Check
    claim: Claim


class Inquiry:
    def __init__(self, networks: Networks) -> None:
        self.networks, self.riddle = networks, networks.riddle
        self.edits: dict[int, str] = {}  # those that have mended a network in torch
        self._built: dict[object, BuiltNetwork | Finding | None] = {}

    def build(self, arguments: dict[str, int], **trial: Any) -> BuiltNetwork | Finding | None:
        """The network for these arguments and this Trial, or why there is none, if known."""
        key = (*arguments.values(), *trial.items())
        if kept := self._built.get(key) or (not trial and self.networks.kept(arguments)):
            return kept
        built = self.ask(arguments, Trial(**trial))
        if not isinstance(built, BuiltNetwork) or built.circuit.weight_count <= _KEPT_WEIGHTS:
            self._built[key] = built
        return built

    def circuit(self, arguments: dict[str, int], **trial: Any) -> Circuit | None:
        built = self.build(arguments, **trial)
        return built.circuit if isinstance(built, BuiltNetwork) else None

    def ask(
        self, arguments: dict[str, int], trial: Trial, seed: int = 0
    ) -> BuiltNetwork | Finding | None:
        blueprint, points = self.riddle.blueprint(arguments), self.networks.samples(arguments, None)
        request = Request(arguments, blueprint, points[:2], seed=seed, trial=trial)
        with suppress(Refusal, GraderFault, OSError):
            if self.networks.builder.has_time(Purpose.ADVICE):
                return self.networks.build(request, [], Purpose.ADVICE)
        return None

    def proves(self, circuit: Circuit | None, claim: Claim) -> bool:
        with suppress(Refusal):
            if circuit:
                allowance = self.networks.allowances[Purpose.ADVICE]
                return allowance.judge(circuit, claim, simplify=False).evidence == "proved"
        return False

    def is_right(self, check: Check, arguments: dict[str, int], **trial: Any) -> bool:
        return self.proves(self.circuit(arguments, **trial), claim_for(check.claim, arguments))

    def other_arguments(
        self, check: Check, known: object = None, stride: int = 2
    ) -> list[dict[str, int]]:
        """A few more arguments that the check tries, to see whether a cause holds there too.

        They are among its first examples, as a wasteful builder may take very long on the last.
        """
        listed = [self.riddle.parameters] * self.riddle.tries(check, {}) + [
            *check.examples[:4][::-stride]
        ]
        others = {tuple(full.values()): full for full in map(self.networks.complete, listed)}
        return [arguments for arguments in others.values() if arguments != known]
