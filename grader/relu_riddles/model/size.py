"""The limits on the size of a network, which capture and the grader both enforce."""

from relu_riddles.model.findings import Refusal
from relu_riddles.model.settings import Limits

WEIGHT_BITS = 4096  # exact arithmetic takes as long as its numbers are
_GROW_SLOWER = "Look for a construction that grows more slowly."


class TooLarge(Refusal):
    """A refusal of a network that passes one of the limits."""


def check_size(neurons: int, weights: int, limits: Limits) -> None:
    if neurons > limits.neurons:
        cause = f"The network passes the limit of {limits.neurons:,} neurons."
    elif weights > limits.weights:
        cause = f"The network passes the limit of {limits.weights:,} non-zero weights."
    else:
        return
    raise TooLarge(cause, _GROW_SLOWER, "network too large")


def too_wide(width: int, limits: Limits) -> Refusal:
    cause = f"A layer of {width:,} values is far past the limit of {limits.neurons:,} neurons."
    return TooLarge(cause, _GROW_SLOWER, "network too large")
