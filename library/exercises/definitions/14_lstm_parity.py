"""Parity in the smallest LSTM."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from relu_riddles.authoring import (
    RIGHT_SIGN,
    Automaton,
    Case,
    Check,
    Claim,
    Mistake,
    Riddle,
    integers,
    sequences,
)

if TYPE_CHECKING:
    from torch import nn


def lstm_parity_network() -> "nn.Module":
    import torch
    from torch import Tensor, nn

    class LstmParity(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.cell = nn.LSTMCell(1, 1)
            self.initial_state = torch.zeros(2)  # h and c

        def forward(self, bit: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
            # bit is (batch, 1), and state is (batch, 2)
            h, c = self.cell(bit, (state[:, :1], state[:, 1:]))
            return h - 0.5, torch.cat([h, c], dim=1)

    return LstmParity()


def always(step: Callable[[int, int], int]) -> Claim:
    """`step(label, bit)` gives the next label."""
    target = Automaton(0, lambda label, bit: (step(label, bit),) * 2)
    return Claim(Case(integers(0, 1), target=target), tolerance=RIGHT_SIGN)


def parity_up_to(length: int) -> Claim:
    odd = Case(sequences(2, length), target=lambda bits: sum(bits) % 2)
    return Claim(odd, tolerance=RIGHT_SIGN)


RIDDLE = Riddle(
    id="lstm_parity",
    title="Parity in an LSTM",
    architecture=lstm_parity_network,
    inputs=["bit"],
    outputs=["h - 0.5"],
    statement="""
        An LSTM cell reads one bit in each call. It keeps two numbers, h and c, which start at 0.
        After each bit, h must be above 0.5 if the number of ones so far is odd, and below 0.5 if
        it is even. The output is h - 0.5, so its sign is what is judged. One call does this:

            z = weight_ih * bit + weight_hh * h + bias_ih + bias_hh      (4 numbers)
            i = sigmoid(z[0])      the input gate
            f = sigmoid(z[1])      the forget gate
            g = tanh(z[2])         the candidate
            o = sigmoid(z[3])      the output gate
            c = f * c + i * g
            h = o * tanh(c)

        The cell is judged in exact arithmetic, where a gate is never quite 0 or 1. So an error that
        is tiny in one call can add up over a billion calls.
    """,
    checks=[
        Check(
            name="accuracy",
            points=5,
            rule="Right after each bit, on sequences of every length.",
            claim=lambda: always(lambda odd, bit: odd ^ bit),
            advice="Follow that sequence, and look at the gates and at c after each bit.",
        ),
        Check(
            name="two_bits",
            points=2,
            rule="Right on sequences of up to 2 bits.",
            claim=lambda: parity_up_to(2),
            advice="Make a table: for each bit and for a low or high h, what should the new h be?",
        ),
        Check(
            name="ten_bits",
            points=3,
            rule="Right on sequences of up to 10 bits.",
            claim=lambda: parity_up_to(10),
            advice="Follow that sequence, and look at the gates and at c after each bit.",
        ),
    ],
    mistakes=[
        Mistake(
            name="never flips back",
            claim=lambda: always(lambda seen, bit: seen | bit),
            advice="Your h goes high at the first 1, and stays there. The second 1 must take it "
            "down again.",
        ),
        Mistake(
            name="no memory",
            claim=lambda: always(lambda _, bit: bit),
            advice="Your h only repeats the last bit. The gates must read the old h too, through "
            "`cell.weight_hh`.",
        ),
    ],
    hints=[
        "The new parity is the old one XOR the bit, and h holds the old one. Note that h is at "
        "most tanh(c), and tanh(1) is only 0.76.",
        "A memory that is only held, with f near 1, leaks away. Shut f, open o, and let i * g work "
        "the parity out afresh in each call.",
        "No single gate can compute XOR, but a product of two can: at least one, and not both.",
    ],
    takeaway="Gates multiply, so one LSTM unit computes an XOR that no single neuron can. And a "
    "memory lasts only if each call restores it.",
)
