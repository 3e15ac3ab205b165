"""What a check is given: the student's networks, and the ways to hold them to a rule."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from relu_riddles.fixed.following import output_for
from relu_riddles.judging.judge import Failure, Unrefuted, judge_claim, judge_rule, not_built
from relu_riddles.judging.networks import BuiltNetwork, Key, Networks
from relu_riddles.model import shape
from relu_riddles.model.affine import nearest_float
from relu_riddles.model.check import Arguments, Check
from relu_riddles.model.claim import Claim
from relu_riddles.model.findings import Finding
from relu_riddles.model.report import Evidence
from relu_riddles.proof.exact import heads_along, outputs_at
from relu_riddles.proof.scaled import scaled_circuit
from relu_riddles.sandbox.host.builder import Purpose


class CheckFailed(AssertionError):
    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.finding.message)
        self.failure = failure


@dataclass
class NetworkFixture:
    """The `network` fixture: call it with the builder's arguments. It notes what it hands out.

    `unproved` is the finding on the first network that was neither proved nor refuted. The check
    then goes on, as a later one may still be refuted, but it can no longer pass.
    """

    networks: Networks
    rule: Check | None
    seed: str
    neurons: dict[Key, int | None] = field(default_factory=dict)
    evidence: set[Evidence] = field(default_factory=set)
    unproved: Finding | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def arguments(self) -> list[Arguments]:
        names = self.networks.riddle.parameters
        return [dict(zip(names, key, strict=True)) for key in self.neurons]

    @property
    def most_neurons(self) -> int | None:
        counts = () if self.networks.riddle.takes_a_point else self.neurons.values()
        return max((count for count in counts if count is not None), default=None)

    @property
    def weakest_evidence(self) -> Evidence | None:
        order: tuple[Evidence, ...] = ("tested", "proved")
        return next((kind for kind in order if kind in self.evidence), None)

    def __call__(self, **arguments: int) -> "Network":
        __tracebackhide__ = True
        if not self.unproved:
            return self._network(arguments, Purpose.CHECK)
        # A check that cannot pass must not use up the time and effort that the next ones need.
        if (network := self.extra(**arguments)) is None:
            raise CheckFailed(Failure(self.unproved, arguments, self.rule))
        return network

    def each(self, instances: Iterable[Arguments]) -> Iterator["Network"]:
        """The network for each set of arguments."""
        __tracebackhide__ = True
        return (self(**arguments) for arguments in instances)

    def extra(self, **arguments: int) -> "Network | None":
        """A network that no pass depends on, or None if the allowance for those is spent."""
        networks, allowance = self.networks, self.networks.allowances[Purpose.EXTRA]
        in_time = networks.kept(arguments) or networks.builder.has_time(Purpose.EXTRA)
        if allowance.is_spent or not in_time:
            return None
        network = self._network(arguments, Purpose.EXTRA)
        return None if allowance.is_spent else network

    def settle(self, outcome: Unrefuted | Failure, rule: Check | None) -> None:
        __tracebackhide__ = True
        if isinstance(outcome, Failure):
            raise CheckFailed(outcome)
        if outcome.evidence == "proved" or (rule and rule.sampled):
            self.evidence.add(outcome.evidence)
        else:
            self.unproved = self.unproved or outcome.without_proof

    def _network(self, given: Arguments, purpose: Purpose) -> "Network":
        __tracebackhide__ = True
        arguments = self.networks.complete(given)
        built = self.networks.for_check(arguments, self.rule, purpose)
        if isinstance(built, Finding):
            raise CheckFailed(not_built(self.networks, arguments, self.rule, built))
        self.neurons[tuple(arguments.values())] = built.neurons
        return Network(self, built, purpose)


class Network:
    """One network of the student's, as data."""

    def __init__(self, fixture: NetworkFixture, built: BuiltNetwork, purpose: Purpose) -> None:
        self._fixture, self._networks = fixture, fixture.networks
        self._built, self._purpose = built, purpose

    @property
    def neurons(self) -> int:
        return self._built.circuit.neuron_count

    @property
    def depth(self) -> int:
        return shape.depth(self._built.circuit)

    @property
    def weights(self) -> dict[str, Any]:
        """The numbers of a fixed architecture, as numpy arrays."""
        return self._built.filled.arrays if self._built.filled else {}

    def __call__(self, *point: Any) -> Any:
        """The exact output at one input, as a float. Several outputs come as a tuple.

        A cell takes a list of inputs for each call, and gives a list of the outputs. A fixed
        architecture takes one example, and gives its output in float64, as nested lists.
        """
        if filled := self._built.filled:
            return output_for(filled, point).tolist()
        riddle, circuit = self._networks.riddle, self._built.circuit
        inputs = len(riddle.input_names(self._built.arguments))
        if any(len(call) != inputs for call in (point if riddle.is_cell else [point])):
            raise TypeError(f"this network has {inputs} inputs")
        if not riddle.is_cell:
            return _unpacked(outputs_at(scaled_circuit(circuit), tuple(map(Fraction, point))))
        calls = heads_along(scaled_circuit(circuit), point)
        return [_unpacked(list(map(nearest_float, heads[: circuit.outputs]))) for heads in calls]

    def assert_passes(self, rule: Check) -> None:
        """Fail the check unless the network meets the rule's claim and its budget."""
        __tracebackhide__ = True
        self._fixture.settle(judge_rule(self._networks, self._built, rule, self._purpose), rule)

    def assert_meets(self, claim: Claim) -> None:
        """Fail the check unless the network meets the claim."""
        __tracebackhide__ = True
        outcome = judge_claim(self._networks, self._built, claim, None, self._purpose)
        self._fixture.settle(outcome, self._fixture.rule)


def _unpacked(outputs: list[float]) -> float | tuple[float, ...]:
    return outputs[0] if len(outputs) == 1 else tuple(outputs)
