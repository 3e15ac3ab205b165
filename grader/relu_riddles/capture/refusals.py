"""The reasons why a forward pass is no network, in the student's words."""

from relu_riddles.capture import locations
from relu_riddles.model.blueprint import USUAL_UNITS, Blueprint, Unit
from relu_riddles.model.findings import Refusal

_UNITS = {
    Unit.RELU: "apply ReLU (or a clamp)",
    Unit.KINKS: "apply ReLU (or abs, clamp, leaky ReLU)",
    Unit.STEPS: "take steps such as (z > 0).float()",
    Unit.SIGMOID: "end in one torch.sigmoid",
}
_COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
_OPERATORS = {"remainder": "%", "floor_divide": "//", "pow": "**", "mul": "*", "div": "/"}
_OPERATORS |= {"bitwise_and": "&", "bitwise_or": "|", "bitwise_xor": "^", "bitwise_not": "~"}
_CALLS = {
    "__bool__": "An `if` on a value (or `and`, `or`, bool(), or a chain such as a < b < c)",
    "__float__": "float() (or a function of `math`)",
    "__int__": "int()",
    "__array__": "A conversion to numpy",
    "numpy": "`.numpy()`",
    "tolist": "`.tolist()`",
    "item": "`.item()`",
}
# What the student may have meant by a call.
_MEANT = {
    "float": "To turn a tensor into floats, write z.float().",
    "__array__": "Use torch's functions, not numpy's: np.maximum(z, 0) is torch.relu(z).",
    "__floordiv__": "`//` rounds down. To divide by a constant, write `/`.",
}
_ADD_STEPS = "To ask whether several things hold, add up their steps, and compare the sum."
_MEANT_WITH_STEPS = {
    "__bool__": f"Each condition is a step of its own, as in (z > 0).float(). {_ADD_STEPS}",
    "eq": "A step compares with >, >=, < or <=.",
    "ne": "A step compares with >, >=, < or <=.",
    "sign": "A step is written as a comparison.",
    "prod": _ADD_STEPS,
}


class UnevenRows(Refusal):
    """A refusal of a network whose rows do not all go through one and the same function."""


class WrongOutput(Refusal):
    """A refusal of a network whose output has the wrong shape."""


class NotAllowed(Exception):
    """The operation in hand is illegal. `why` completes a sentence that starts with "it"."""

    def __init__(
        self, why: str, advice: str = "", kind: type[Refusal] = Refusal, verdict: str = "allowed"
    ) -> None:
        self.why, self.advice, self.kind, self.verdict = why, advice, kind, verdict

    def refusal(self, operation: str, call: str, blueprint: Blueprint) -> Refusal:
        """The refusal of an ATen operation, inside the torch function that the student called."""
        if (builtin := locations.called_here()) in ("max", "min", "sorted"):
            return _pythons_own(builtin)
        if call in _CALLS:
            spelling = _CALLS[call]
        elif operation in _COMPARISONS:
            spelling = f"The comparison `{_COMPARISONS[operation]}` ({operation})"
        elif operation in _OPERATORS:
            spelling = f"`{_OPERATORS[operation]}` ({operation})"
        else:
            spelling = f"`{(call or operation).strip('_')}`"
        cause = f"{_here()}: {spelling} is not {self.verdict} here: it {self.why}."
        meant = _MEANT | _MEANT_WITH_STEPS if Unit.STEPS in blueprint.units else _MEANT
        hint = meant.get(builtin) or meant.get(call) or meant.get(operation, "")
        advice = self.advice or f"{hint} {allowed(blueprint)}".strip()
        return self.kind(cause, advice, "illegal operation")


def _pythons_own(name: str) -> Refusal:
    return Refusal(
        f"{_here()}: Python's own `{name}` is not allowed here: it compares values that depend on "
        "the input, and then picks one.",
        "For the larger of z and 0, write torch.relu(z). It works on the whole batch.",
        "Python's max or min",
    )


def as_last_step(refusal: Refusal, blueprint: Blueprint) -> Refusal:
    """The same refusal, for rounding or a comparison that makes the output itself."""
    return Refusal(
        refusal.finding.cause,
        "Return a plain number. The grader rounds your output where a check asks for a label, and "
        f"otherwise it allows a small error. {allowed(blueprint)}",
        "rounds or compares the output",
    )


def allowed(blueprint: Blueprint) -> str:
    *first, last = (words for unit, words in _UNITS.items() if unit in blueprint.units)
    which = "A network" if blueprint.units == USUAL_UNITS else "In this riddle, a network"
    return f"{which} may {', '.join(['add values, scale them by constants', *first])}, and {last}."


def no_such_unit() -> NotAllowed:
    return NotAllowed("acts on the input, and is none of this riddle's activations")


def unsupported() -> NotAllowed:
    return NotAllowed(
        "seems affine, but the grader cannot follow it exactly",
        "Work out its matrix in the builder, and multiply by that with `@`.",
        verdict="supported",
    )


def cast_to(dtype: object) -> NotAllowed:
    return NotAllowed(f"casts a value that depends on the input to {dtype}")


def uses_logic() -> NotAllowed:
    return NotAllowed(
        "is logic on booleans",
        "Turn each comparison into a number with .float(). You may then add those numbers, and "
        "compare the sum.",
    )


def multiplies(steps: bool) -> NotAllowed:
    return NotAllowed("multiplies two values that both depend on the input", _ADD_STEPS * steps)


def mixes_rows() -> NotAllowed:
    return NotAllowed("mixes the rows of a batch", kind=UnevenRows)


def leaves_torch(advice: str = "") -> NotAllowed:
    return NotAllowed("takes a value that depends on the input out of torch", advice)


def is_random(call: str = "") -> NotAllowed:
    advice = "A network must give the same output every time."
    if "dropout" in call:
        advice += " F.dropout stays on in eval mode, unless you give it training=self.training."
    return NotAllowed("draws random numbers while the network runs", advice)


def layer_made_in_forward() -> Refusal:
    return Refusal(
        f"{_here()}: this makes a new layer, with random weights, each time that `forward` runs.",
        "Make the layer once, in __init__, and set its weight and its bias there.",
        "weights never set",
    )


def uneven_rows() -> Refusal:
    return UnevenRows(
        "`forward` does not compute one fixed function of each row of the batch: it mixes rows, or "
        "depends on the batch's size, on random numbers, or on values taken out of torch.",
        "Each row is one example, and its output must follow from that row alone.",
        "mixes rows",
    )


def remembers(place: str, blueprint: Blueprint) -> Refusal:
    return Refusal(
        f"{place}: `forward` uses a value that it has kept from an earlier call.",
        "A cell remembers only through its state: read `state`, and return the new state."
        if blueprint.cell
        else "The output must follow from this call's input alone.",
        "keeps a value",
    )


def reads_bits() -> Refusal:
    cause = f"{_here()}: this reads the bits of an input-dependent value as another number."
    return Refusal(cause, "To change a tensor's type, use .to(dtype).", "illegal operation")


def overlapping_write() -> Refusal:
    return Refusal(
        f"{_here()}: this writes in place over numbers that it still has to read, so its result "
        "depends on the order in which torch works.",
        "Make a new tensor, as in z = z + w, or read from a .clone().",
        "overlapping write",
    )


def shared_with_numpy() -> Refusal:
    return Refusal(
        f"{_here()}: this writes a value that depends on the input into memory that numpy shares.",
        "Write into a tensor of torch's own, such as torch.zeros(...) or a .clone().",
        "illegal operation",
    )


def misplaced_sigmoid(place: str, blueprint: Blueprint) -> Refusal:
    return Refusal(
        f"{place or 'Your network'}: a sigmoid is allowed only as the last neuron, with an output "
        "that depends on it alone.",
        allowed(blueprint),
        "illegal operation",
    )


def not_finite() -> Refusal:
    return Refusal(
        f"{_here()}: a weight is infinite or NaN, and all must be finite.",
        "Look for a division by zero, or a number too large for float32.",
        "weight not finite",
    )


def _here() -> str:
    return locations.here() or "Your network"
