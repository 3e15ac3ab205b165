"""The rules that name the mistake in a network. `RULES`, at the end, has them in order.

A rule speaks only if it has checked what it says, most often with a proof.
"""

from collections.abc import Callable
from contextlib import closing

from relu_riddles.advice.cells import state_unused, states_reached
from relu_riddles.advice.dead import dead_neurons
from relu_riddles.advice.edits import one_edit
from relu_riddles.advice.examples import examples
from relu_riddles.advice.graphs import labels_nearby
from relu_riddles.advice.inquiry import Advice, Inquiry, Suspect
from relu_riddles.advice.outputs import (
    INVERTED,
    labels_inverted,
    lacks_last_neuron,
    last_sum_off,
    outputs_swapped,
    threshold_off,
    weights_off,
)
from relu_riddles.advice.stored import rounded_weight
from relu_riddles.advice.switches import none_switches
from relu_riddles.advice.working import right_by_default, working
from relu_riddles.common.text import printable
from relu_riddles.judging.judge import TOO_MANY_NEURONS
from relu_riddles.judging.networks import BuiltNetwork
from relu_riddles.model import shape
from relu_riddles.model.check import Mistake, claim_for
from relu_riddles.model.claim import Claim
from relu_riddles.model.trial import Alteration, Trial

_TYPED_BITS = 16  # numbers as short as this were typed, and not drawn


def _right_but_too_large(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    if suspect.failure.miss:
        return None
    circuit, label = suspect.network.circuit, suspect.failure.finding.label
    dead = dead_neurons(inquiry, circuit, suspect.claim) if label == TOO_MANY_NEURONS else ""
    return Advice(f"{dead} {suspect.check.advice_on(shape.of(circuit))}".strip(), label)


def _never_set(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    basic = inquiry.networks.basic
    if not basic or not basic.reply.seen.unset:
        return None
    return Advice(
        f"{printable(basic.reply.seen.unset, 1000)} A new layer starts with a random weight and a "
        "random bias, so set both.",
        "weights never set",
    )


def _ignored_argument(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    arguments, circuit = suspect.network.arguments, suspect.network.circuit
    for name, default in reversed(list(inquiry.riddle.parameters.items())):
        # Two values can share a network by design, so one more is tried, far from the default.
        far = [*suspect.check.ranges.get(name, ())[-2:-1]]
        others = (inquiry.circuit({**arguments, name: value}) for value in [default, *far])
        if arguments[name] != default and all(other == circuit for other in others):
            return Advice(
                f"Your builder seems to ignore `{name}`: this is the same network as for "
                f"{name} = {default}. Work the weights out from it.",
                "ignored argument",
            )
    return None


def _has_no_neuron(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    circuit = suspect.network.circuit
    bends = len(suspect.claim.pieces) > circuit.outputs or suspect.claim.tolerance.rounding
    if circuit.neurons or not bends or not any(head.weights for head in circuit.heads):
        return None
    return Advice(
        "Your network has no neuron: no activation lies on the way from its input to its output. "
        "Linear layers and sums alone always give a straight line. If you wrote an activation, "
        "see that its result is used.",
        "no activation",
    )


def _transposed(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    network = suspect.network
    if not network.reply.seen.has_square_weight:
        return None
    if not inquiry.is_right(suspect.check, network.arguments, alteration=Alteration.TRANSPOSED):
        return None
    return Advice(
        "A square weight matrix is transposed: turned the other way, your network is right. Each "
        "row of a Linear's weight holds the weights of one output.",
        "weight shape",
    )


def _known_mistake(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    """A mistake of the riddle's, if it explains each wrong network that is tried."""
    check, arguments = suspect.check, suspect.network.arguments

    def explains(mistake: Mistake, chosen: dict[str, int]) -> bool:
        return inquiry.proves(inquiry.circuit(chosen), claim_for(mistake.claim, chosen))

    for mistake in inquiry.riddle.mistakes:
        is_for_this_check = not mistake.checks or check.name in mistake.checks
        if not is_for_this_check or not explains(mistake, arguments):
            continue
        others = [o for o in inquiry.other_arguments(check, arguments) if not explains(mistake, o)]
        # To flip the labels would spoil a network that is right.
        if all(mistake.name != INVERTED and inquiry.is_right(check, other) for other in others):
            if not _says_only_where(mistake, suspect):
                return Advice(mistake.advice, mistake.name)
            if cause := one_edit(inquiry, suspect) or weights_off(inquiry, suspect):
                return Advice(f"{mistake.advice} {cause.text}", mistake.name)
            # With more inputs, two more points would only blur the mistake's own words.
            place = none_switches(inquiry, suspect) if suspect.network.circuit.inputs == 1 else None
            more = f"{place.text if place else ''} {working(inquiry, suspect)}".strip()
            return Advice(f"{mistake.advice} {more}".strip(), mistake.name)
    return None


def _says_only_where(mistake: Mistake, suspect: Suspect) -> bool:
    """Whether it has no other target at the counterexample. Then it names no cause."""
    miss, claim = suspect.failure.miss, claim_for(mistake.claim, suspect.network.arguments)
    if not miss or miss.sequence:
        return False
    return claim.expected(miss.point, miss.output) in (None, miss.expected)


def _input_unused(inquiry: Inquiry, suspect: Suspect) -> str:
    for column, name in enumerate(inquiry.riddle.input_names(suspect.network.arguments)):
        if 1 + column not in suspect.network.circuit.connected and _matters(suspect.claim, column):
            return f"Your output does not depend on the input {name} = x[:, {column}] at all."
    return ""


def _matters(claim: Claim, column: int) -> bool:
    """Whether two inputs are known that differ only in this column, and have other targets."""
    spots = [example[0] for example in examples(claim)]
    for spot, other in zip(spots, spots[::-1], strict=True):
        point = [*spot.point[:column], other.point[column], *spot.point[column + 1 :]]
        target = claim.expected(point, spot.output)
        if target is not None and abs(target - spot.expected) > 1.9 * spot.allowed:
            return True
    return False


def _random_weights(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    network = suspect.network
    sums = [*(neuron.z for neuron in network.circuit.neurons), *network.circuit.heads]
    if network.reply.seen.trained or max(form.bits for form in sums) <= _TYPED_BITS:
        return None
    with closing(inquiry.networks.builder) as builder:
        builder.close()  # numbers that were drawn while the file loaded change only in a new load
        other = inquiry.ask(network.arguments, Trial(), seed=1)
    if not isinstance(other, BuiltNetwork) or other.circuit == network.circuit:
        return None
    return Advice(
        "Some of your weights were never set, and change with the random seed. The grader does not "
        "train your network, so choose each number yourself.",
        "weights never set",
    )


def _trained(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    if not suspect.network.reply.seen.trained:
        return None
    return Advice(
        "Your network is trained, and training has not found weights that are right on "
        "every input. You may also set them by hand.",
        "badly trained",
    )


def _in_general(inquiry: Inquiry, suspect: Suspect) -> Advice:
    check, circuit = suspect.check, suspect.network.circuit
    # A check that adds a limit to an earlier one has advice on that limit, not on a wrong output.
    general = "" if check.needs and check.limits_size else check.advice_on(shape.of(circuit))
    dead = dead_neurons(inquiry, circuit, suspect.claim)
    unused = _input_unused(inquiry, suspect)
    place = None if unused else none_switches(inquiry, suspect)
    shown = [labels_nearby(inquiry, suspect), working(inquiry, suspect)]
    shown.append(right_by_default(inquiry, suspect.check, suspect.network.arguments))
    facts = [dead, place.text, *shown] if place else [dead, unused, *shown, general]
    label = "dead neuron" if dead else (place or suspect.failure.finding).label
    return Advice(" ".join(filter(None, facts)), label)


RULES: list[Callable[[Inquiry, Suspect], Advice | None]] = [
    _right_but_too_large,
    _never_set,
    _ignored_argument,
    rounded_weight,
    _transposed,
    _known_mistake,
    outputs_swapped,
    labels_inverted,
    one_edit,
    last_sum_off,
    _random_weights,
    weights_off,
    threshold_off,
    _has_no_neuron,
    _trained,
    state_unused,
    lacks_last_neuron,
    states_reached,
    _in_general,
]
