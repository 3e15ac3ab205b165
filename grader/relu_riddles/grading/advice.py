"""Work out from a wrong network which mistake was made."""

from relu_riddles.circuit import Circuit
from relu_riddles.claim import Claim
from relu_riddles.grading.trial import Build, Trial, claim_for
from relu_riddles.proof import points
from relu_riddles.report import Finding
from relu_riddles.riddle import Check
from relu_riddles.text import counted, printable

_NAMED = 4


def advise(trial: Trial, build: Build, claim: Claim, rule: Check | None, cause: str) -> Finding:
    if rule is None:
        return Finding(cause, kind="wrong output")
    named = (
        _never_set(trial, build)
        or _ignored_argument(trial, build, rule)
        or _known_mistake(trial, build, rule)
        or _transposed(trial, build, claim)
    )
    if named:
        kind, advice = named
        return Finding(cause, advice, kind)
    if dead := dead_neurons(build, claim):
        return Finding(cause, f"{dead} {rule.advice}".strip(), "dead neuron")
    return Finding(cause, rule.advice, "wrong output")


def dead_neurons(build: Build, claim: Claim) -> str:
    """A sentence on the neurons that count but do nothing, or ""."""
    circuit = build.circuit
    indices = range(circuit.first_neuron, circuit.first_neuron + len(circuit.neurons))
    if unused := [index for index in indices if index not in circuit.connected]:
        return f"{_listed(circuit, unused)} dead, with no path to the output, and still counted."
    values = circuit.trace(points.spread(claim))
    if silent := [index for index in indices if not values[index].any()]:
        return f"{_listed(circuit, silent)} dead, giving 0 on every input tried, and still counted."
    return ""


def _listed(circuit: Circuit, indices: list[int]) -> str:
    names = [f"h{index - circuit.inputs}" for index in indices]
    if len(names) == 1:
        return f"Neuron {names[0]} is"
    more = ", ..." if len(names) > _NAMED else ""
    return f"{counted(len(names), 'neuron')} ({', '.join(names[:_NAMED])}{more}) are"


def _never_set(trial: Trial, build: Build) -> tuple[str, str] | None:
    if build is not trial.basic or (names := trial.random_parameters) is None:
        return None
    which = f" ({', '.join(printable(name, 40) for name in names[:_NAMED])})" if names else ""
    return "weights never set", (
        f"Some weights were never set and are still random{which}: they change with the seed. "
        "A new layer starts with a random weight and a random bias, so set both."
    )


def _ignored_argument(trial: Trial, build: Build, rule: Check) -> tuple[str, str] | None:
    for name, default in reversed(list(trial.riddle.parameters.items())):
        if build.arguments[name] != default:
            usual = trial.build_for_advice({**build.arguments, name: default}, rule)
            if isinstance(usual, Build) and usual.circuit == build.circuit:
                return "ignored argument", (
                    f"Your builder seems to ignore `{name}`: this is the same network as for "
                    f"{name} = {default}. Work the weights out from it."
                )
    return None


def _known_mistake(trial: Trial, build: Build, rule: Check) -> tuple[str, str] | None:
    for mistake in trial.riddle.mistakes:
        if not mistake.checks or rule.name in mistake.checks:
            claim = claim_for(mistake.claim, build.arguments)
            if trial.judge(build.circuit, claim).miss is None:
                return mistake.name, mistake.advice
    return None


def _transposed(trial: Trial, build: Build, claim: Claim) -> tuple[str, str] | None:
    turned = trial.rebuild(build, build.probes, transpose=True)
    if turned is None or trial.judge(turned.circuit, claim).miss:
        return None
    return "weight shape", (
        "A square weight matrix is transposed: turned the other way, your network is right. Each "
        "row of a Linear's weight holds the weights of one output."
    )
