"""Hold one network to a check's claim, and to its limits on size."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from msgspec.structs import replace

from relu_riddles.common.text import assignments, number, one_line
from relu_riddles.fixed.following import places_of
from relu_riddles.fixed.inputs import in_rows
from relu_riddles.fixed.wording import RESTORE
from relu_riddles.judging import wording
from relu_riddles.judging.networks import BuiltNetwork, Networks
from relu_riddles.model import shape
from relu_riddles.model.affine import nearest_float
from relu_riddles.model.check import Check, claim_for
from relu_riddles.model.circuit import circuit_of
from relu_riddles.model.claim import Claim
from relu_riddles.model.findings import Finding, Kind
from relu_riddles.model.report import Counterexample, Evidence
from relu_riddles.model.riddle import Riddle
from relu_riddles.proof.exact import Miss, miss_at, outputs_at
from relu_riddles.proof.scaled import scaled_circuit
from relu_riddles.sandbox.host.builder import Purpose

TOO_MANY_NEURONS = "too many neurons"


@dataclass(frozen=True)
class Failure:
    """What went wrong for these `arguments`, before any advice.

    It has a `network` if one was built, and a `miss` if an output of that is wrong for the `claim`.
    """

    finding: Finding
    arguments: dict[str, int]
    rule: Check | None
    network: BuiltNetwork | None = None
    claim: Claim | None = None
    miss: Miss | None = None
    counterexample: Counterexample | None = None
    too_large: bool = False  # and nothing else is wrong


@dataclass(frozen=True)
class Unrefuted:
    """A network in which no error was found. If it is only "tested", `reason` says why."""

    evidence: Evidence
    arguments: dict[str, int]
    reason: str

    @property
    def without_proof(self) -> Finding:
        return Finding(wording.unproved(self.arguments), self.reason, kind=Kind.UNPROVED)


def not_built(
    networks: Networks, arguments: dict[str, int], rule: Check | None, why: Finding
) -> Failure:
    # Where not even the default network can be built, the arguments are beside the point.
    if networks.basic is not None:
        why = replace(why, cause=wording.setting(arguments) + why.cause)
    return Failure(why, arguments, rule)


def judge_rule(
    networks: Networks, network: BuiltNetwork, rule: Check, purpose: Purpose
) -> Unrefuted | Failure:
    rule = networks.riddle.own(rule)
    claim = claim_for(rule.claim, network.arguments)
    outcome = judge_claim(networks, network, claim, rule, purpose)
    if isinstance(outcome, Unrefuted) and (fault := _too_large(networks.riddle, network, rule)):
        finding = _right_but(network, outcome.evidence, fault)
        return Failure(finding, network.arguments, rule, network, claim, too_large=True)
    return outcome


def judge_claim(
    networks: Networks, network: BuiltNetwork, claim: Claim, rule: Check | None, purpose: Purpose
) -> Unrefuted | Failure:
    if networks.riddle.takes_a_point:
        return judge_point(networks.riddle, network, claim, rule)
    verdict = networks.allowances[purpose].judge(network.filled or network.circuit, claim)
    if miss := verdict.miss:
        shown = _counterexample(network, claim, miss)
        cause = wording.missed(networks.riddle, network, claim, miss, shown)
        finding = Finding(cause, label="wrong output")
        return Failure(finding, network.arguments, rule, network, claim, miss, shown)
    if verdict.evidence == "refuted":  # by a sequence that is too long to write out
        cause = wording.setting(network.arguments) + verdict.reason
        return Failure(Finding(cause, RESTORE, "leaking memory"), network.arguments, rule, network)
    if network.filled and (broken := network.filled.broken(claim)):
        fault = Finding(f"it breaks a condition: {broken.rstrip('.')}", label="condition not met")
        finding = _right_but(network, verdict.evidence, fault)
        return Failure(finding, network.arguments, rule, network, claim)
    networks.note_right(network)
    return Unrefuted(verdict.evidence, network.arguments, verdict.reason)


def _right_but(network: BuiltNetwork, evidence: Evidence, fault: Finding) -> Finding:
    return replace(fault, cause=wording.too_large(network.arguments, evidence, fault.cause))


def judge_point(
    riddle: Riddle, answer: BuiltNetwork, claim: Claim, rule: Check | None
) -> Unrefuted | Failure:
    """A point is right if the given network does not meet the claim there."""
    point = tuple(head.coefficient(0) for head in answer.circuit.heads)
    given = scaled_circuit(circuit_of(riddle.given_network))
    if miss_at(given, claim, point):
        return Unrefuted("proved", answer.arguments, "")
    where = assignments(dict(zip(riddle.input_names(), map(_plain, point), strict=True)))
    if any(piece.holds(point) for piece in claim.pieces):
        outputs = ", ".join(number(output, 12) for output in outputs_at(given, point))
        whose = f"the network of the id {one_line(answer.reply.student)!r}"
        cause = f"At {where}, {whose} gives {outputs}, just as it should."
        advice = rule.advice_on(shape.of(given.whole)) if rule else ""
        return Failure(Finding(cause, advice, "ordinary point"), answer.arguments, rule)
    cause = f"The point {where} is not among the inputs that this riddle is about."
    box, *other_boxes = dict.fromkeys(case.box for case in claim.cases)
    coordinates = zip(riddle.input_names(), map(_plain, point), box, strict=True)
    faults = [wording.outside(name, x, span) for name, x, span in coordinates if not span.holds(x)]
    advice = "" if other_boxes else " ".join(faults[:4])
    return Failure(Finding(cause, advice, "point outside"), answer.arguments, rule)


def _too_large(riddle: Riddle, network: BuiltNetwork, rule: Check) -> Finding | None:
    """What is wrong with the size or the shape of a network, as half a sentence."""
    circuit, arguments = network.circuit, network.arguments
    if network.filled and rule.weights is not None and network.filled.weight_count > rule.weights:
        fault = wording.too_many_weights(network.filled.weight_count, rule.weights)
        return Finding(fault, label="too many weights")
    neurons, depth = rule.neurons_allowed(arguments), rule.depth_allowed(arguments)
    if neurons is not None and circuit.neuron_count > neurons:
        return Finding(wording.over_budget(network, neurons), label=TOO_MANY_NEURONS)
    if depth is not None and shape.depth(circuit) > depth:
        return Finding(wording.too_deep(network, depth), label="too deep")
    if not rule.skips and (skip := shape.first_skip(circuit)):
        return Finding(wording.skips(riddle, network, *skip), label="skip connection")
    return None


def _counterexample(network: BuiltNetwork, claim: Claim, miss: Miss) -> Counterexample:
    point = list(map(_plain, miss.point))
    if network.filled:
        point, several = in_rows(claim, point), len(places_of(network.filled, claim, miss)) > 1
    else:
        several = network.circuit.outputs > 1 and claim.tolerance.kind != "wins"
    return Counterexample(
        network.arguments,
        list(map(list, miss.sequence)) or point,
        _plain(miss.expected),
        miss.got,
        miss.output if several else None,
        None if all(map(_survives_printing, miss.point)) else list(map(_as_fraction, miss.point)),
    )


def _survives_printing(value: Fraction) -> bool:
    return Fraction(repr(_plain(value))) == value


def _as_fraction(value: Fraction) -> str:
    # Decimal, because `str` refuses an integer of thousands of digits.
    return "/".join(f"{Decimal(part):f}" for part in value.as_integer_ratio()).removesuffix("/1")


def _plain(value: Fraction) -> int | float:
    return int(value) if value.denominator == 1 and abs(value) < 10**30 else nearest_float(value)
