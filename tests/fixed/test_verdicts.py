"""Verdicts on small architectures, against torch in float64 on every input."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import torch
from torch import nn

from relu_riddles.authoring import (
    RIGHT_SIGN,
    WINS,
    Automaton,
    Case,
    Claim,
    below,
    grids,
    inputs,
    integers,
    points,
    reals,
    sequences,
    within,
)
from relu_riddles.fixed.following import follow
from relu_riddles.fixed.verdict import judge
from relu_riddles.model.circuit import Circuit
from support.architectures import CAP, filled, riddle_of, verdict_on
from support.circuits import Wiring


class Made(nn.Module):
    def __init__(self, run, state=0, **layers):
        super().__init__()
        self.run, self.initial_state = run, torch.zeros(state)
        for name, layer in layers.items():
            self.add_module(name, layer)

    def forward(self, *given):
        return self.run(self, *given)


def in_torch(module, example):
    given = torch.tensor([example])
    return module.double()(given if given.dtype is torch.long else given.double())[0].detach()


def mixer(mask):
    """Attention with a layer norm. Without a mask, each position depends on the length too."""

    def run(m, tokens):
        x = m.norm(m.tok(tokens))
        return m.attention(x, x, x, attn_mask=mask(tokens.shape[1]))[0]

    attention = nn.MultiheadAttention(3, 1, batch_first=True)
    return Made(run, tok=nn.Embedding(3, 3), norm=nn.LayerNorm(3), attention=attention)


@pytest.mark.parametrize("mask", [lambda n: None, lambda n: torch.ones(n, n).triu(1).bool()])
def test_one_wrong_label_among_all_sequences_is_found(mask):
    torch.manual_seed(0)
    module = mixer(mask)
    every = [tokens for n in range(1, 5) for tokens in product(range(3), repeat=n)]
    labels = {tokens: in_torch(module, tokens).argmax(1).tolist() for tokens in every}
    module.float()

    def verdict(changed):
        claim = Claim(Case(sequences(3, 4), target=(labels | changed).get), tolerance=WINS)
        return verdict_on(riddle_of(module, claim), module)

    assert verdict({}).evidence == "proved"
    wrong = {t: [(labels[t][0] + 1) % 3, *labels[t][1:]] for t in [(2, 1, 0), (0, 0, 1, 2)]}
    miss = verdict(wrong).miss
    assert (miss.point, miss.output, miss.got) == ((2, 1, 0), 0, labels[2, 1, 0][0])


def test_a_network_that_sees_further_than_its_target_is_judged_on_all_that_it_sees():
    module = nn.Conv2d(1, 1, (1, 5), padding=(0, 2))
    claim = Claim(Case(grids(2, 6, reach=0), target=lambda cell: cell[0][0]), tolerance=below(0.5))
    riddle = riddle_of(module, claim)
    assert verdict_on(riddle, {"weight": [[[[0.125, 0, 1, 0, 0.25]]]]}).evidence == "proved"
    miss = verdict_on(riddle, {"weight": [[[[0.25, 0, 1, 0, 0.25]]]]}).miss
    assert (sum(miss.point), miss.got, miss.expected) == (2, 0.5, 0)


def soft_vote():
    return Made(lambda m, x: m.score(x).softmax(1), score=nn.Linear(1, 3))


@pytest.mark.parametrize(
    ("scores", "evidence"),
    [
        ([1, 1, 0], "refuted"),  # an irrational tie
        ([1e-30, 0, -5], "proved"),  # a lead that float64 cannot hold
        ([0, 1e-30, -5], "refuted"),
        ([3e38, -3e38, 0], "proved"),
    ],
)
def test_a_tie_does_not_win_and_the_least_lead_does(scores, evidence):
    riddle = riddle_of(soft_vote(), Claim(Case(points([(1,)]), target=lambda x: 0), tolerance=WINS))
    assert verdict_on(riddle, {"score.weight": np.c_[scores]}).evidence == evidence


@pytest.mark.parametrize(
    ("tolerance", "score", "evidence"),
    [
        (within(0), 1e4, "refuted"),  # though torch gives exactly 1
        (below(1), -1e4, "proved"),  # though torch gives exactly 0
        (below(1), -1e30, "tested"),  # too small even for decimals
    ],
)
def test_a_saturated_softmax_is_never_quite_0_or_1(tolerance, score, evidence):
    claim = Claim(Case(points([(1,)]), target=lambda x: [1, None, None]), tolerance=tolerance)
    verdict = verdict_on(riddle_of(soft_vote(), claim), {"score.weight": [[score], [0], [0]]})
    assert (verdict.evidence, bool(verdict.reason)) == (evidence, evidence == "tested")


@pytest.mark.parametrize(("label", "evidence"), [(0, "proved"), (1, "refuted"), (2, "proved")])
def test_a_half_rounds_to_the_even_label(label, evidence):
    riddle = riddle_of(nn.Linear(1, 1), Claim(Case(integers(0, 3), target=lambda x: label)))
    assert verdict_on(riddle, {"bias": [label + 0.5]}).evidence == evidence


def stepping(inputs):
    return Made(lambda m, x: (m.sum(x) >= 0).float(), sum=nn.Linear(inputs, 1))


def test_thousands_of_ties_at_a_step_are_decided():
    claim = Claim(Case(*[integers(0, 1)] * 16, target=lambda *bits: sum(bits) >= 8))
    answer = {"sum.weight": [[0.5] * 16], "sum.bias": [-4]}
    assert verdict_on(riddle_of(stepping(16), claim), answer).evidence == "proved"


@pytest.mark.parametrize("span", [integers(0, 20), reals()])
def test_a_typed_fraction_counts_as_that_fraction_at_a_tie(span):
    (x,) = inputs(1)
    claim = Claim(Case(span, target=(lambda x: x >= 10) if span.whole else x >= 10))
    riddle = riddle_of(stepping(1), claim)
    assert verdict_on(riddle, {"sum.weight": [[0.7]], "sum.bias": [-7]}).evidence == "proved"
    assert verdict_on(riddle, {"sum.weight": [[0.69999]], "sum.bias": [-7]}).miss.point == (10,)
    network = filled(riddle, {"sum.weight": [[0.7]], "sum.bias": [-7]})
    assert follow(network.graph, network.weights, claim, [10]).right == [True]


def smooth(inputs):
    return nn.Sequential(nn.Linear(inputs, 2), nn.Tanh(), nn.Linear(2, 1))


@pytest.mark.parametrize("seed", range(4))
def test_real_inputs_are_decided_just_beside_the_largest_error(seed):
    torch.manual_seed(seed)
    module, (a, b) = smooth(2), inputs(2)
    grid = torch.cartesian_prod(*[torch.linspace(-1, 1, 201, dtype=torch.float64)] * 2)
    grid = grid[grid.sum(1) <= 0.5 + 1e-9]
    error = (module.double()(grid)[:, 0] - grid.prod(1) / 8).abs().max().item()
    case = Case(reals(-1, 1), reals(-1, 1), where=a + b <= 0.5, target=a * b / 8)

    def verdict(allowed):
        return verdict_on(riddle_of(module.float(), Claim(case, tolerance=within(allowed))), module)

    assert verdict(1.02 * error).evidence == "proved"
    x, y = map(float, verdict(0.98 * error).miss.point)
    assert x + y <= 0.5 and abs(in_torch(module, [x, y]) - x * y / 8) > 0.98 * error


def test_a_narrow_spike_is_found_among_the_reals():
    claim = Claim(Case(reals(-100, 100), target=0), tolerance=within(0.01))
    spike = {"0.weight": [[1e7], [1e7]], "0.bias": [-3141592, -3141593], "2.weight": [[1, -1]]}
    (x,) = verdict_on(riddle_of(smooth(1), claim), spike).miss.point
    assert abs(x - Fraction("0.314159")) < 1e-6 and Fraction(str(float(x))) == x


def test_more_integers_than_a_table_holds_are_halved():
    (x,) = inputs(1)
    claim = Claim(Case(integers(0, 10**7), target=x > 1234567), tolerance=RIGHT_SIGN)
    riddle, rising = riddle_of(smooth(1), claim), {"0.weight": [[1], [0]], "2.weight": [[1, 0]]}
    assert verdict_on(riddle, rising | {"0.bias": [-1234567.5, 0]}).evidence == "proved"
    assert verdict_on(riddle, rising | {"0.bias": [-1234567, 0]}).miss.point == (1234567,)


def test_a_gru_is_proved_for_ever_or_refuted_at_its_first_error():
    gru = Made(lambda m, x, h: (m.cell(x, h),) * 2, state=1, cell=nn.GRUCell(1, 1))
    seen_a_one = Automaton(0, lambda seen, bit: (seen | bit,) * 2)
    riddle = riddle_of(gru, Claim(Case(integers(0, 1), target=seen_a_one)))
    restoring = {
        "cell.weight_ih": [[0], [0], [9]],
        "cell.weight_hh": [[0], [0], [0.5]],
        "cell.bias_ih": [9, -9, 0],
    }
    assert verdict_on(riddle, restoring).miss.sequence == [(1,), (0,)]
    holding = {"cell.weight_ih": [[0], [-20], [9]], "cell.bias_ih": [0, 4, 0]}
    calls = 2 + int(np.log(0.5) / np.log(1 / (1 + np.exp(-4))))
    assert verdict_on(riddle, holding).miss.sequence == [(1,)] + [(0,)] * (calls - 1)
    leak = verdict_on(riddle, holding | {"cell.bias_ih": [0, 13, 0]})
    assert (leak.evidence, leak.miss) == ("refuted", None)
    assert "within 1,000,000 calls" in leak.reason  # it takes 306,659
    signed = riddle_of(gru, Claim(Case(integers(0, 1), target=seen_a_one), tolerance=RIGHT_SIGN))
    restoring |= {"cell.weight_hh": [[0], [0], [4]], "cell.bias_ih": [9, -9, -1]}
    assert verdict_on(signed, restoring).evidence == "proved"


def test_a_free_form_network_is_held_to_signs_and_winners():
    w, (a, b) = Wiring(2), inputs(2)
    apart = Case(reals(), reals(), where=(a > b) | (b > a), target=b > a)
    anywhere = Case(reals(), reals(), target=b > a)
    both = Circuit(2, (), tuple(w.inputs))
    assert judge(both, Claim(apart, tolerance=WINS), CAP).evidence == "proved"
    miss = judge(both, Claim(anywhere, tolerance=WINS), CAP).miss
    assert (miss.point[0], miss.expected, miss.got) == (miss.point[1], 0, 1)
    lead = w.circuit((w.inputs[1] - w.inputs[0]) * Fraction(1, 1000))
    assert judge(lead, Claim(apart, tolerance=RIGHT_SIGN), CAP).evidence == "proved"
    assert judge(lead, Claim(anywhere, tolerance=RIGHT_SIGN), CAP).miss.got == 0
