"""The bounds and the exact value of each operation hold what mpmath gives with 400 digits."""

import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from mpmath import mpf

from relu_riddles.fixed import exact
from relu_riddles.fixed.bounds import Bounds, _exp, exp_above, exp_below
from relu_riddles.fixed.operations import OPERATIONS
from relu_riddles.proof.effort import Undecided

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

EDGES = [0.0, 1.0, 0.1, 5e-324, 1e-300, 1e-17, 36.7, 338.99, 339.5, 340.0, 745.0, 1e30, 1e200]


@pytest.fixture(autouse=True)
def _many_digits():
    with mpmath.workdps(400):
        yield


def softmax(*reads):
    scores = list(zip(reads[::2], reads[1::2], strict=True))
    top = max(score for score, kept in scores if kept)
    powers = [mpmath.exp(score - top) * kept if kept else 0 for score, kept in scores]
    return [power / sum(powers) for power in powers]


TRUTH = {
    "dot": lambda *reads: mpmath.fdot(reads[::2], reads[1::2]),
    "max": lambda *reads: max(reads),
    "step": lambda x: mpf(x > 0),
    "pick": lambda index, *options: options[int(index)],
    "softmax": softmax,
    "sigmoid": lambda x: 1 / (1 + mpmath.exp(-x)),
    "sqrt": mpmath.sqrt,
    "reciprocal": lambda x: 1 / x,
}


def number(rng):
    size = rng.choice(
        [rng.choice(EDGES), rng.random(), 10 ** rng.uniform(-3, 3), rng.randint(0, 3)]
    )
    return float(size * rng.choice([-1, 1]))


def reads_for(name, rng):
    """Numbers for one use of an operation. Scores are often tied, or nearly."""
    if name == "softmax":
        base = number(rng)
        scores = [rng.choice([base, base + rng.random(), number(rng)]) for _ in range(4)]
        return [x for i, s in enumerate(scores) for x in (s, float(i == 1 or rng.random() < 0.8))]
    if name == "pick":
        return [float(rng.randrange(3)), *(number(rng) for _ in range(3))]
    reads = [number(rng) for _ in range({"dot": 6, "max": 3}.get(name, 1))]
    if name == "dot" and rng.random() < 0.3:
        reads[2:4] = -reads[0], reads[1]  # two terms that cancel
    return [abs(x) or 1.0 for x in reads] if name == "sqrt" or reads == [0] else reads


def listed(value):
    return value if isinstance(value, list) else [value]


def test_every_operation_has_a_truth():
    assert TRUTH.keys() == OPERATIONS.keys()


@pytest.mark.parametrize("width", [0, 1e-15, 0.5])
@pytest.mark.parametrize("name", TRUTH)
def test_bounds_hold_the_true_value(name, width):
    rng = random.Random(name)
    rows = np.array([reads_for(name, rng) for _ in range(300)])
    spread = (
        width * (abs(rows) + (name != "sqrt")) * np.random.default_rng(0).random((2, *rows.shape))
    )
    if name == "softmax":
        spread[..., 1::2] *= width == 0.5  # only then is a mask in doubt
    reads = list(map(Bounds, (rows - spread[0]).T, (rows + spread[1]).T))
    if name == "softmax":
        reads[1::2] = (Bounds(1.0 * (x.low > 0.9), 1.0 * (x.high > 0.1)) for x in reads[1::2])
    results, known = listed(OPERATIONS[name].bounds(*reads)), 0
    for i, row in enumerate(rows):
        for bounds, truth in zip(results, listed(TRUTH[name](*map(mpf, row))), strict=True):
            low, high = mpf(bounds.low[i]), mpf(bounds.high[i])
            assert not low > truth and not high < truth, row
            known += high - low < 1e-9 * (1 + abs(truth))
    assert known > 0.7 * len(rows) * len(results) or width  # bounds that say nothing would pass


@pytest.mark.parametrize("name", TRUTH)
def test_the_exact_value_is_the_true_one(name):
    rng = random.Random(name)
    for _ in range(60):
        reads = reads_for(name, rng)
        results = listed(OPERATIONS[name].exact(*map(Fraction, reads)))
        for value, truth in zip(results, listed(TRUTH[name](*map(mpf, reads))), strict=True):
            low, high = (mpf(str(end)) for end in exact.ends(value))
            slack = abs(truth) * mpf(10) ** -390
            assert low - slack <= truth <= high + slack, reads
            assert high - low <= mpf(10) ** -70 * (1 + abs(truth))


@pytest.mark.parametrize("name", TRUTH)
def test_floats_come_close(name):
    rng = random.Random(name)
    rows = (reads_for(name, rng) for _ in range(100))
    for reads in (row for row in rows if all(x == 0 or 1e-3 < abs(x) < 1e3 for x in row)):
        truth = list(map(float, listed(TRUTH[name](*map(mpf, reads)))))
        assert listed(OPERATIONS[name].value(*np.array(reads))) == pytest.approx(truth, abs=1e-8)


def test_exp_is_within_eight_roundings():
    rng = np.random.default_rng(0)
    borders = (rng.integers(-87_000, 87_000, 500) + 0.5) / 256  # where the series is longest
    xs = np.concatenate(
        [rng.uniform(-340, 340, 1000), borders, EDGES[:10], np.negative(EDGES[:10])]
    )
    worst = max(abs(mpf(y) / mpmath.exp(x) - 1) for x, y in zip(xs, _exp(xs), strict=True))
    assert worst < 8 * 2.0**-53


def test_an_end_that_is_not_a_number_decides_nothing():
    xs = np.array([np.nan, np.inf, -np.inf])
    assert list(exp_above(xs)[:2]) == [np.inf] * 2 and list(exp_below(xs)[::2]) == [0, 0]
    unknown, one = Bounds(xs[:1], xs[:1]), Bounds.of([1])
    for name, reads in [
        ("step", [unknown]),
        ("sigmoid", [unknown]),
        ("softmax", [unknown, one] * 2),
    ]:
        for result in listed(OPERATIONS[name].bounds(*reads)):
            assert (result.low, result.high) == (0, 1)
    for name in ("dot", "max", "pick"):
        result = OPERATIONS[name].bounds(unknown, one)
        assert np.isnan(result.low) and np.isnan(result.high)


def test_a_saturated_softmax_stays_sharp_for_huge_scores():
    one, (top, other) = Bounds.of([1]), (np.array([x]) for x in (1e30, 0.9e30))
    scores = Bounds(top - 1e16, top + 1e16), one, Bounds(other - 1e16, other + 1e16), one
    first, second = OPERATIONS["softmax"].bounds(*scores)
    assert first.low > 1 - 1e-14 and second.high < 1e-100


@pytest.mark.parametrize(("large", "is_exact"), [(2**40, True), (2**53, False)])
def test_a_sum_has_no_error_just_while_it_fits_in_a_float(large, is_exact):
    reads = [Bounds.of([x]) for x in (large, 1, Fraction(1, 4), 3, -large, 1)]
    total = OPERATIONS["dot"].bounds(*reads)
    assert total.low <= 0.75 <= total.high
    assert (total.low == total.high) == bool(total.grain) == is_exact


def test_a_fraction_lies_between_two_floats():
    bounds = Bounds.of([Fraction(1, 3), Fraction(-1, 10), 10**400])
    assert list(map(Fraction, bounds.low[:2])) < [Fraction(1, 3), Fraction(-1, 10)]
    assert Fraction(bounds.high[1]) > Fraction(-1, 10) > Fraction(bounds.low[1])
    assert (bounds.high[2], bounds.grain) == (np.inf, 0)


def test_irrational_ties_are_exact():
    one = Fraction(1)
    a, b, c = OPERATIONS["softmax"].exact(Fraction(2), one, Fraction(7), one, Fraction(2), one)
    assert exact.difference(a, c) == 0
    assert exact.sum_of_products([(one, a), (one, b), (one, c)]) == 1
    up, down = (OPERATIONS["sigmoid"].exact(Fraction(x)) for x in (3, -3))
    assert exact.sum_of_products([(one, up), (one, down)]) == 1
    assert OPERATIONS["sqrt"].exact(Fraction(9, 4)) == Fraction(3, 2)


def test_a_saturated_share_is_still_below_one():
    share = OPERATIONS["sigmoid"].exact(Fraction(10**6))
    assert exact.is_positive(exact.difference(Fraction(1), share)) is True


@pytest.mark.parametrize(("name", "x"), [("reciprocal", 0), ("sqrt", -1)])
def test_what_does_not_exist_has_no_value(name, x):
    with pytest.raises(Undecided):
        OPERATIONS[name].exact(Fraction(x))
    assert np.isnan(OPERATIONS[name].bounds(Bounds.of([x])).low)
