"""What a check is given: the student's networks, and the ways to hold them to a rule."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from msgspec.structs import replace

from relu_riddles.grading import advice, wording
from relu_riddles.grading.attempt_run import AttemptRun, BuiltNetwork, claim_for
from relu_riddles.grading.judging import Allowance
from relu_riddles.grading.probes import probe
from relu_riddles.model import shape
from relu_riddles.model.affine import nearest_float
from relu_riddles.model.claim import Claim
from relu_riddles.model.findings import Finding, Kind, Refusal
from relu_riddles.model.report import Counterexample, Evidence
from relu_riddles.model.riddle import Arguments, Check
from relu_riddles.proof.exact import Miss, heads_along, outputs_at
from relu_riddles.proof.scaled import scaled_circuit
from relu_riddles.sandbox.host.builder import Purpose

_SEARCHED_RANGE = 64  # in a range as short as this, the smallest failing value is looked for
_AHEAD = 32
_COSTLY = (Kind.TIME_LIMIT, Kind.MEMORY_LIMIT, Kind.DISK_LIMIT, Kind.TOO_COSTLY)


class CheckFailed(AssertionError):
    """Raised by a check that fails, with the network and the input that it failed on."""

    def __init__(
        self,
        finding: Finding,
        build: BuiltNetwork | None = None,
        counterexample: Counterexample | None = None,
    ) -> None:
        super().__init__(finding.message)
        self.finding, self.build, self.counterexample = finding, build, counterexample


@dataclass
class NetworkFixture:
    """The `network` fixture: call it with the builder's arguments. It notes what it hands out."""

    run: AttemptRun
    rule: Check | None
    neurons: dict[tuple[int, ...], int] = field(default_factory=dict)  # by the arguments
    evidence: set[Evidence] = field(default_factory=set)

    @property
    def most_neurons(self) -> int | None:
        return max(self.neurons.values(), default=None)

    @property
    def weakest_evidence(self) -> Evidence | None:
        order: tuple[Evidence, ...] = ("tested", "proved")
        return next((kind for kind in order if kind in self.evidence), None)

    def __call__(self, **arguments: int) -> "Network":
        __tracebackhide__ = True
        return self._network(self.run.complete(arguments), Purpose.CHECK)

    def each(self, instances: Iterable[Arguments]) -> Iterator["Network"]:
        """The network for each set of arguments. It is faster than one call for each."""
        __tracebackhide__ = True
        for arguments in self.announced(instances):
            yield self(**arguments)

    def announced(self, instances: Iterable[Arguments]) -> Iterator[Arguments]:
        """The same arguments, while their networks are built ahead."""
        listed = list(instances)
        for index, arguments in enumerate(listed):
            # After a failure another is likely, so look only as far ahead as all has gone well.
            ahead = min(index, _AHEAD) if self.run.has_failed else _AHEAD
            self.run.expect(listed[index : index + ahead], self.rule)
            yield arguments

    def extra(self, **arguments: int) -> "Network | None":
        """A network for an extra value of the self-check, or None if their allowance is spent."""
        complete = self.run.complete(arguments)
        if not self.run.can_afford(complete, Purpose.EXTRA):
            return None
        network = self._network(complete, Purpose.EXTRA)
        return None if self.run.steps[Purpose.EXTRA].is_spent else network

    def _network(self, arguments: dict[str, int], purpose: Purpose) -> "Network":
        __tracebackhide__ = True
        build = self.run.build(arguments, self.rule, purpose)
        if isinstance(build, Finding):
            raise self.smallest_failure(self._refused(arguments, build), arguments, self.rule)
        self.neurons[tuple(arguments.values())] = build.circuit.neuron_count
        return Network(self, build, self.run.steps[purpose])

    def failure(self, build: BuiltNetwork, rule: Check, steps: Allowance) -> CheckFailed | None:
        if failed := self.refutation(build, claim_for(rule.claim, build.arguments), rule, steps):
            return failed
        if too_large := _beyond_budget(self.run, build, rule):
            return CheckFailed(too_large, build)
        return None

    def refutation(
        self, build: BuiltNetwork, claim: Claim, rule: Check | None, steps: Allowance
    ) -> CheckFailed | None:
        verdict = steps.judge(build.circuit, claim)
        self.evidence.add(verdict.evidence)
        if (miss := verdict.miss) is None:
            self._note_if_torch_misses(build)
            return None
        with suppress(Refusal):  # the steps for advice are spent
            self._note_if_torch_hits(build, claim, miss)
        counterexample = Counterexample(
            build.arguments,
            list(map(list, miss.sequence)) or list(map(_plain, miss.point)),
            _plain(miss.expected),
            miss.got,
            miss.output if build.circuit.outputs > 1 else None,
        )
        cause = wording.missed(self.run.riddle, claim, miss, counterexample)
        return CheckFailed(
            advice.advise(self.run, build, claim, rule, cause), build, counterexample
        )

    def smallest_failure(
        self, failure: CheckFailed, arguments: dict[str, int], rule: Check | None
    ) -> CheckFailed:
        """The same check, failing on the smallest network that it fails on."""
        if rule is None or failure.finding.kind in _COSTLY or self.run.replay:
            return failure
        short = {n: values for n, values in rule.ranges.items() if len(values) <= _SEARCHED_RANGE}
        candidates = (
            {**arguments, name: value}
            for name, values in short.items()
            for value in values
            if value < arguments[name]
        )
        with suppress(Refusal):  # the steps for advice are spent
            for smaller in candidates:
                build = self.run.build_for_advice(smaller, rule)
                if isinstance(build, Finding):
                    return (
                        failure if build.kind is Kind.TOO_COSTLY else self._refused(smaller, build)
                    )
                if build and (found := self.failure(build, rule, self.run.steps[Purpose.ADVICE])):
                    return found
        return failure

    def _refused(self, arguments: dict[str, int], finding: Finding) -> CheckFailed:
        # Where not even the default network can be built, the arguments are beside the point.
        if self.run.basic is not None:
            finding = replace(finding, cause=wording.setting(arguments) + finding.cause)
        return CheckFailed(finding)

    def _note_if_torch_misses(self, build: BuiltNetwork) -> None:
        for spot, outputs in zip(build.probes, build.outputs, strict=False):
            output = outputs[spot.output]
            if not spot.accepts(output) and spot.accepts(_outputs(build, spot.point)[spot.output]):
                note = wording.torch_misses(self.run.riddle, build, spot, output)
                self.run.notes.setdefault("floats miss", note)
                return

    def _note_if_torch_hits(self, build: BuiltNetwork, claim: Claim, miss: Miss) -> None:
        if miss.sequence or "floats hit" in self.run.notes:
            return
        seen = zip(build.probes, build.outputs, strict=False)
        if not all(spot.accepts(outputs[spot.output]) for spot, outputs in seen):
            return  # the student's own runs of torch show an error too
        piece = next(p for p in claim.pieces if p.output == miss.output and p.holds(miss.point))
        spot = probe(claim, piece, miss.point)
        if not (again := self.run.rebuild(build, [spot] * 2)) or not again.outputs:
            return
        if (output := again.outputs[0][spot.output]) is not None and spot.accepts(output):
            note = wording.torch_hits(self.run.riddle, build, spot, output, miss.got)
            self.run.notes["floats hit"] = note


class Network:
    """One network of the student's, as data."""

    def __init__(self, source: NetworkFixture, build: BuiltNetwork, steps: Allowance) -> None:
        self._source, self._build, self._steps = source, build, steps

    @property
    def neurons(self) -> int:
        return self._build.circuit.neuron_count

    @property
    def depth(self) -> int:
        return shape.depth(self._build.circuit)

    def __call__(self, *point: Any) -> Any:
        """The exact output at one input, as a float. Several outputs come as a tuple.

        A cell takes a list of inputs for each call, and gives a list of the outputs.
        """
        riddle, circuit = self._source.run.riddle, self._build.circuit
        inputs = len(riddle.input_names(self._build.arguments))
        if any(len(call) != inputs for call in (point if riddle.is_cell else [point])):
            raise TypeError(f"this network has {inputs} inputs")
        if not riddle.is_cell:
            return _unpacked(_outputs(self._build, point))
        calls = heads_along(scaled_circuit(circuit), point)
        return [_unpacked(list(map(nearest_float, heads[: circuit.outputs]))) for heads in calls]

    def assert_passes(self, rule: Check) -> None:
        """Fail the check unless the network meets the rule's claim and its budget."""
        __tracebackhide__ = True
        if failure := self._source.failure(self._build, rule, self._steps):
            raise self._source.smallest_failure(failure, self._build.arguments, rule)

    def assert_meets(self, claim: Claim) -> None:
        """Fail the check unless the network meets the claim."""
        __tracebackhide__ = True
        if failure := self._source.refutation(self._build, claim, None, self._steps):
            raise failure


def _beyond_budget(run: AttemptRun, build: BuiltNetwork, rule: Check) -> Finding | None:
    """What is wrong with the size or the shape of a network that is right."""
    circuit, arguments = build.circuit, build.arguments
    neurons, depth = rule.neurons_allowed(arguments), rule.depth_allowed(arguments)
    if neurons is not None and circuit.neuron_count > neurons:
        remark = advice.dead_neurons(run, build, claim_for(rule.claim, arguments))
        cause = wording.over_budget(build, neurons)
        return Finding(
            cause, f"{remark} {rule.advice_on(shape.of(circuit))}".strip(), "too many neurons"
        )
    if depth is not None and shape.depth(circuit) > depth:
        return Finding(
            wording.too_deep(build, depth), rule.advice_on(shape.of(circuit)), "too deep"
        )
    if not rule.skips and (skip := shape.first_skip(circuit)):
        return Finding(
            wording.skips(run.riddle, build, *skip),
            rule.advice_on(shape.of(circuit)),
            "skip connection",
        )
    return None


def _outputs(build: BuiltNetwork, point: Sequence[float]) -> list[float]:
    return outputs_at(scaled_circuit(build.circuit), tuple(map(Fraction, point)))


def _unpacked(outputs: list[float]) -> float | tuple[float, ...]:
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


def _plain(value: Fraction) -> int | float:
    return int(value) if value.denominator == 1 and abs(value) < 10**30 else nearest_float(value)
