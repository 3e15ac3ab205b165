"""The library's architectures, on model-written answers of other kinds than its own."""

from itertools import product

import numpy as np
import pytest
import torch

from relu_riddles.fixed.advice import on_float32
from relu_riddles.fixed.following import follow
from relu_riddles.fixed.inputs import in_rows, read_input, written
from support.architectures import LIBRARY, claim_of, filled, solution, verdict_on

FIXED = {riddle.id: riddle for riddle in LIBRARY.riddles if riddle.is_fixed}


def scaled(name, **factors):
    """The solution, with each of these layers multiplied."""
    layers = {layer.replace("_", "."): factor for layer, factor in factors.items()}
    return {n: x * layers.get(n.rpartition(".")[0], 1) for n, x in solution(FIXED[name]).items()}


def noisy(name, size):
    rng = np.random.default_rng(0)
    return {n: x + size * rng.standard_normal(x.shape) for n, x in solution(FIXED[name]).items()}


def on_a_circle():
    """For previous_token: both the tokens and the positions are directions."""
    angles = np.arange(8) * np.pi / 8
    cos, sin = np.cos(np.pi / 8), np.sin(np.pi / 8)
    return {
        "tok.weight": [[np.cos(t), np.sin(t), 0, 0] for t in range(4)],
        "pos.weight": np.c_[np.zeros((8, 2)), np.cos(angles), np.sin(angles)],
        "head.q.weight": 90 * np.array([[0, 0, cos, sin], [0, 0, -sin, cos]]),
        "head.k.weight": np.eye(4)[2:],
        "head.v.weight": [[np.cos(t), np.sin(t), 0, 0] for t in range(4)],
    }


def lstm(*numbers):
    ih, hh, bias = np.reshape(numbers, (3, 4))
    return {"cell.weight_ih": np.c_[ih], "cell.weight_hh": np.c_[hh], "cell.bias_hh": bias}


RIGHT = {
    "sigmoid_bump, barely steep enough": lambda: scaled("sigmoid_bump", hidden=36.8 / 64),
    "sigmoid_bump, huge": lambda: scaled("sigmoid_bump", hidden=1e30),
    "life, noisy": lambda: noisy("life", 1e-3),
    "life, tiny": lambda: scaled("life", out=1e-30),
    "clock, noisy": lambda: noisy("clock", 1e-5),
    "clock, huge": lambda: scaled("clock", tok=1e9, hidden=1e9),
    "previous_token, on a circle": on_a_circle,
    "previous_token, huge": lambda: scaled("previous_token", head_q=1e18, head_k=1e18),
    "induction, noisy": lambda: noisy("induction", 1e-4),
    "induction, huge": lambda: scaled("induction", h1_q=1e12, h2_q=1e12),
    "brackets, noisy": lambda: noisy("brackets", 1e-5),
    "brackets, large": lambda: scaled("brackets", h2_q=1e4, down=1e4),
    "lstm_parity, huge": lambda: scaled("lstm_parity", cell=1e20),
    # These three came from gradient descent. In the last two, c settles only slowly.
    "lstm_parity, trained": lambda: lstm(
        1.5, -6.1, 5, -5.4, 1.1, 5.5, 2.2, -8.9, 5.2, -2.1, -0.5, 9.9
    ),
    "lstm_parity, near its limit": lambda: lstm(
        4.7, -10.2, 3.2, 12, -12, 3.2, 0.9, 12.9, 0.7, 3.5, 1.8, -4.1
    ),
    "lstm_parity, with c up to 55": lambda: lstm(
        7, 4.8, 8.5, -4.9, 1.8, 9.5, 4.4, -6.5, 2.9, -4.5, -1.6, 8
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_answer_is_proved(name):
    assert verdict_on(FIXED[name.partition(",")[0]], RIGHT[name]()).evidence == "proved"


def test_a_bump_that_is_barely_too_soft_is_refuted():
    miss = verdict_on(FIXED["sigmoid_bump"], scaled("sigmoid_bump", hidden=36.7 / 64)).miss
    assert miss.point == (0.875,) and 0.01 < miss.got < 0.0101


def as_module(riddle, answer):
    module = riddle.architecture().double()
    module.load_state_dict({n: torch.tensor(x) for n, x in filled(riddle, answer).arrays.items()})
    return module


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("previous_token", lambda: scaled("previous_token", head_q=0.05)),
        ("induction", lambda: scaled("induction", h2_q=0.1)),
        ("induction", lambda: noisy("induction", 0.004)),
        ("brackets", lambda: solution(FIXED["brackets"]) | {"out.bias": [0, 1.5]}),
    ],
)
def test_no_sequence_that_is_shorter_than_the_counterexample_fails_in_torch(name, answer):
    riddle, numbers = FIXED[name], answer()
    function, module = claim_of(riddle).cases[0].function, as_module(riddle, numbers)
    miss = verdict_on(riddle, numbers).miss
    for part in function.domain.parts[: len(miss.point)]:
        every = list(product(range(len(function.domain.names)), repeat=part.shape[0]))
        winners = module(torch.tensor(every))[:, -1].argmax(1).tolist()
        answers, codes = function.table(part)
        judged = zip(every, winners, codes, strict=True)
        wrong = [
            tokens for tokens, winner, code in judged if answers[code][0] not in (None, winner)
        ]
        assert miss.point in wrong if part.shape[0] == len(miss.point) else not wrong
    assert len(miss.point) > 2


def test_a_leak_fails_in_floats_within_the_calls_that_it_names():
    riddle, latch = FIXED["lstm_parity"], lstm(16, -16, 0, 0, 0, 0, -30, 0, -8, 8, 10, 20)
    assert "within 1,000 calls" in verdict_on(riddle, latch).reason
    module, state, outputs = as_module(riddle, latch), torch.zeros(1, 2).double(), []
    for bit in [1] + [0] * 1000:
        output, state = module(torch.tensor([[bit]]).double(), state.detach())
        outputs.append(output.item())
    assert min(outputs[:300]) > 0 > outputs[-1]


@pytest.mark.parametrize("riddle", FIXED.values(), ids=FIXED)
def test_a_counterexample_fails_when_it_is_typed_back(riddle):
    torch.manual_seed(0)
    module, claim = riddle.architecture(), claim_of(riddle)
    network, miss = filled(riddle, module), verdict_on(riddle, module).miss
    plain = [int(x) if x == int(x) else float(x) for x in miss.point]
    text = written(claim, miss.sequence or in_rows(claim, plain))
    followed = follow(network.graph, network.weights, claim, read_input(claim, text))
    place = -1 if miss.sequence else miss.output
    assert (followed.right[place], followed.expected[place]) == (False, miss.expected)


def test_a_note_says_where_float32_fails():
    riddle, answer = FIXED["clock"], scaled("clock", tok=1e15, hidden=1e15)
    assert "as on the input `0 0`" in on_float32(riddle, filled(riddle, answer), claim_of(riddle))
    assert as_module(riddle, answer).float()(torch.tensor([[0, 0]])).isnan().any()
    assert not on_float32(riddle, filled(riddle, solution(riddle)), claim_of(riddle))
