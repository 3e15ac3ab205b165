"""The reasons why a forward pass is no network, in the student's words."""

from torch import nn

from relu_riddles.capture import locations
from relu_riddles.model.blueprint import USUAL_UNITS, Blueprint, Unit
from relu_riddles.model.findings import Refusal

_UNITS = {
    Unit.RELU: "apply ReLU (or a clamp)",
    Unit.KINKS: "apply ReLU (or abs, clamp, leaky ReLU)",
    Unit.STEPS: "take steps such as (z > 0).float()",
    Unit.SIGMOID: "end in one torch.sigmoid",
}
WEIGHT_SHAPE = (
    "The weight of nn.Linear(inputs, outputs) is 2-D with the shape (outputs, inputs), one row per "
    "output, and its bias has the shape (outputs,). Check for a transposed or 1-D weight."
)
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
    "__float__": "To turn a tensor into floats, write z.float().",
    "__array__": "Use torch's functions, not numpy's: np.maximum(z, 0) is torch.relu(z).",
    "__floordiv__": "`//` rounds down. To divide by a constant, write `/`.",
}


class UnevenRows(Refusal):
    """A refusal of a network whose rows do not all go through one and the same function."""


class WrongOutput(Refusal):
    """A refusal of a network whose output has the wrong shape."""


class NotAllowed(Exception):
    """The operation in hand is illegal. `why` completes a sentence that starts with "it"."""

    def __init__(self, why: str, advice: str = "", kind: type[Refusal] = Refusal) -> None:
        self.why, self.advice, self.kind = why, advice, kind

    def refusal(self, operation: str, call: str, blueprint: Blueprint) -> Refusal:
        """The refusal of an ATen operation, inside the torch function that the student called."""
        if (builtin := locations.called_here()) in ("max", "min", "sorted"):
            return pythons_own(builtin, blueprint)
        if call in _CALLS:
            spelling = _CALLS[call]
        elif operation in _COMPARISONS:
            spelling = f"The comparison `{_COMPARISONS[operation]}` ({operation})"
        elif operation in _OPERATORS:
            spelling = f"`{_OPERATORS[operation]}` ({operation})"
        else:
            spelling = f"`{(call or operation).strip('_')}`"
        cause = f"{_here()}: {spelling} is not allowed here: it {self.why}."
        advice = self.advice or f"{_MEANT.get(call, '')} {_allowed(blueprint)}".strip()
        return self.kind(cause, advice, "illegal operation")


def pythons_own(name: str, blueprint: Blueprint) -> Refusal:
    advice = "For the larger of z and 0, write torch.relu(z). It works on the whole batch."
    return Refusal(
        f"{_here()}: Python's own `{name}` is not allowed here: it compares values that depend on "
        "the input, and then picks one.",
        _allowed(blueprint) if blueprint.units == (Unit.STEPS,) else advice,
        "Python's max or min",
    )


def as_last_step(refusal: Refusal, blueprint: Blueprint) -> Refusal:
    """The same refusal, for rounding or a comparison that makes the output itself."""
    return Refusal(
        refusal.finding.cause,
        "Return a plain number. The grader rounds your output where a check asks for a label, and "
        f"otherwise it allows a small error. {_allowed(blueprint)}",
        "rounds or compares the output",
    )


def _allowed(blueprint: Blueprint) -> str:
    *first, last = (words for unit, words in _UNITS.items() if unit in blueprint.units)
    which = "A network" if blueprint.units == USUAL_UNITS else "In this riddle, a network"
    return f"{which} may {', '.join(['add values, scale them by constants', *first])}, and {last}."


def no_such_unit() -> NotAllowed:
    return NotAllowed("acts on the input, and is neither affine nor an allowed activation")


def uses_logic() -> NotAllowed:
    return NotAllowed(
        "is logic on booleans",
        "Turn each comparison into a number with .float(). You may then add those numbers, and "
        "compare the sum.",
    )


def mixes_rows() -> NotAllowed:
    return NotAllowed("mixes the rows of a batch", kind=UnevenRows)


def leaves_torch(advice: str = "") -> NotAllowed:
    return NotAllowed("takes a value that depends on the input out of torch", advice)


def is_random() -> NotAllowed:
    return NotAllowed(
        "draws random numbers while the network runs",
        "A network must give the same output every time. F.dropout stays on in eval mode, unless "
        "you give it training=self.training.",
    )


def uneven_rows() -> Refusal:
    return UnevenRows(
        "Your network does not compute one fixed function of each row of the batch: it mixes rows, "
        "or depends on the batch's size, on random numbers, or on values taken out of torch.",
        "Rows are examples and columns are inputs: x[:, 0] is the first input, and x[0] is not.",
        "mixes rows",
    )


def misplaced_sigmoid(place: str) -> Refusal:
    return Refusal(
        f"{place or 'Your network'}: a sigmoid is allowed only as the last neuron, with an output "
        "that depends on it alone.",
        "Use ReLUs for everything before it.",
        "illegal operation",
    )


def not_finite() -> Refusal:
    return Refusal(
        f"{_here()}: a weight is infinite or NaN, and all must be finite.",
        "Look for a division by zero, or a number too large for float32.",
        "weight not finite",
    )


def misshapen_layer(module: nn.Module) -> Refusal | None:
    """Find a Linear with a weight of the wrong shape, which torch reports only much later."""
    for layer in module.modules():
        if isinstance(layer, nn.Linear):
            shape, wanted = tuple(layer.weight.shape), (layer.out_features, layer.in_features)
            if shape != wanted:
                fault = (
                    "1-D" if len(shape) == 1 else "transposed" if shape[::-1] == wanted else "off"
                )
                return Refusal(
                    f"{getattr(layer, locations.BUILT_AT, '') or 'Your network'}: the weight of "
                    f"nn.Linear{wanted[::-1]} is {fault}: its shape is {shape}, not {wanted}.",
                    WEIGHT_SHAPE,
                    "weight shape",
                )
    return None


def _here() -> str:
    return locations.here() or "Your network"
