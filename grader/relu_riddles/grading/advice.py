"""Work out from a wrong network which mistake was made."""

from contextlib import suppress
from functools import lru_cache

from relu_riddles.common.text import assignments, counted, number, printable
from relu_riddles.grading.attempt_run import AttemptRun, BuiltNetwork, claim_for
from relu_riddles.model import shape
from relu_riddles.model.affine import Affine, nearest_float
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Case, Claim, within
from relu_riddles.model.findings import Finding, Refusal
from relu_riddles.model.riddle import Check
from relu_riddles.proof import points
from relu_riddles.sandbox.host.builder import Purpose
from relu_riddles.sandbox.protocol import Variant

_NAMED = 4
_FEW_BITS = 16  # a network of such short numbers has lost nothing to float32
_MOST_PRODUCTS = 10**9  # to look for silent neurons in a larger network would take too long


def advise(
    run: AttemptRun, build: BuiltNetwork, claim: Claim, rule: Check | None, cause: str
) -> Finding:
    if rule is None:
        return Finding(cause, label="wrong output")
    named = None
    with suppress(Refusal):  # the steps for advice are spent
        named = (
            _never_set(run, build)
            or _ignored_argument(run, build, rule)
            or _rounded_weight(run, build, claim)
            or _known_mistake(run, build, rule)
            or _transposed(run, build, claim)
        )
    if named:
        label, advice = named
        return Finding(cause, advice, label)
    # A check that adds a limit to an earlier one has advice on that limit, not on a wrong output.
    on_size = rule.needs and (rule.budget is not None or rule.depth is not None or not rule.skips)
    general = "" if on_size else rule.advice_on(shape.of(build.circuit))
    general = general or _right_by_default(run, build, rule)
    if dead := dead_neurons(run, build, claim):
        return Finding(cause, f"{dead} {general}".strip(), "dead neuron")
    return Finding(cause, general, "wrong output")


def dead_neurons(run: AttemptRun, build: BuiltNetwork, claim: Claim) -> str:
    """A sentence on the neurons that count but do nothing, or ""."""
    circuit = build.circuit
    indices = circuit.neuron_indices
    if unused := [index for index in indices if index not in circuit.connected]:
        return f"{_listed(circuit, unused)} dead, with no path to the output, and still counted."
    products = circuit.dense_size + 200 * len(indices)
    if claim.machine or len(points.spread(claim)) * products > _MOST_PRODUCTS:
        return ""
    values = circuit.trace(points.spread(claim))
    silent = [i for i in indices if circuit.neuron(i).leak <= 0 and not values[i].any()]
    # Samples can miss the one input at which a neuron fires. None is negative, so their sum tells.
    total = Circuit(circuit.inputs, circuit.neurons, (Affine(dict.fromkeys(silent, 1)),))
    with suppress(Refusal):  # the steps for advice are spent
        if silent and run.steps[Purpose.ADVICE].judge(total, _zero(claim)).evidence == "proved":
            return f"{_listed(circuit, silent)} dead, giving 0 on every input, and still counted."
    return ""


@lru_cache(maxsize=64)
def _zero(claim: Claim) -> Claim:
    boxes = dict.fromkeys(case.box for case in claim.cases)
    return Claim(*(Case(*box, target=0) for box in boxes), tolerance=within(0))


def _listed(circuit: Circuit, indices: list[int]) -> str:
    names = list(map(circuit.name, indices))
    if len(names) == 1:
        return f"Neuron {names[0]} is"
    more = ", ..." if len(names) > _NAMED else ""
    return f"{counted(len(names), 'neuron')} ({', '.join(names[:_NAMED])}{more}) are"


def _right_by_default(run: AttemptRun, build: BuiltNetwork, rule: Check) -> str:
    """A sentence for a builder that meets this rule's claim with its default arguments, or ""."""
    usual = run.riddle.parameters
    changed = [f"`{name}`" for name in usual if usual[name] != build.arguments[name]]
    steps, basic = run.steps[Purpose.ADVICE], run.basic
    with suppress(Refusal):  # the steps for advice are spent
        if changed and basic and steps.holds(basic.circuit, claim_for(rule.claim, usual)):
            return (
                f"Your network is right with {assignments(usual)}. Look for a number or a step in "
                f"your builder that should depend on {' or '.join(changed)}."
            )
    return ""


def _never_set(run: AttemptRun, build: BuiltNetwork) -> tuple[str, str] | None:
    if build is not run.basic or (names := run.random_parameters) is None:
        return None
    which = f" ({', '.join(printable(name, 40) for name in names[:_NAMED])})" if names else ""
    return "weights never set", (
        f"Some weights were never set and are still random{which}: they change with the seed. "
        "A new layer starts with a random weight and a random bias, so set both."
    )


def _ignored_argument(run: AttemptRun, build: BuiltNetwork, rule: Check) -> tuple[str, str] | None:
    for name, default in reversed(list(run.riddle.parameters.items())):
        if build.arguments[name] != default:
            usual = run.build_for_advice({**build.arguments, name: default}, rule)
            if isinstance(usual, BuiltNetwork) and usual.circuit == build.circuit:
                return "ignored argument", (
                    f"Your builder seems to ignore `{name}`: this is the same network as for "
                    f"{name} = {default}. Work the weights out from it."
                )
    return None


def _known_mistake(run: AttemptRun, build: BuiltNetwork, rule: Check) -> tuple[str, str] | None:
    for mistake in run.riddle.mistakes:
        if not mistake.checks or rule.name in mistake.checks:
            claim = claim_for(mistake.claim, build.arguments)
            if run.steps[Purpose.ADVICE].holds(build.circuit, claim):
                return mistake.name, mistake.advice
    return None


def _rounded_weight(run: AttemptRun, build: BuiltNetwork, claim: Claim) -> tuple[str, str] | None:
    stored = _sums(build.circuit)
    if max(form.bits for form in stored.values()) <= _FEW_BITS:
        return None
    precise = run.rebuild(build, build.probes, Variant.IN_FLOAT64)
    if precise is None or not run.steps[Purpose.ADVICE].holds(precise.circuit, claim):
        return None
    changes = [
        (abs(meant.coefficient(i) - stored[name].coefficient(i)), name, i, meant.coefficient(i))
        for name, meant in _sums(precise.circuit).items()
        if name in stored
        for i in meant.terms
    ]
    if not changes:
        return None
    _, name, index, value = max(changes)
    kept = nearest_float(stored[name].coefficient(index))
    return "rounded by float32", (
        f"Your idea is right, but float32 cannot hold {'a weight' if index else 'the bias'} of "
        f"{name}: {number(nearest_float(value), 15)} is stored as {number(kept, 15)}. It keeps "
        "only about 7 digits. Use smaller or simpler numbers, or make your layers with "
        "dtype=torch.float64."
    )


def _sums(circuit: Circuit) -> dict[str, Affine]:
    """The weighted sums of a circuit, by the names that messages give them."""
    shown = circuit.unfolded
    sums = {f"neuron {shown.name(i)}": shown.neuron(i).z for i in shown.neuron_indices}
    if len(shown.heads) == 1:
        return sums | {"the output": shown.head}
    return sums | {f"output number {n}": head for n, head in enumerate(shown.heads, 1)}


def _transposed(run: AttemptRun, build: BuiltNetwork, claim: Claim) -> tuple[str, str] | None:
    if not build.has_square_weight:
        return None
    turned = run.rebuild(build, build.probes, Variant.TRANSPOSED)
    if turned is None or not run.steps[Purpose.ADVICE].holds(turned.circuit, claim):
        return None
    return "weight shape", (
        "A square weight matrix is transposed: turned the other way, your network is right. Each "
        "row of a Linear's weight holds the weights of one output."
    )
