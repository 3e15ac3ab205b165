"""Hidden checks for is_even. A network is built and proved once, whichever checks ask for it."""

import pytest

SMALL = range(2, 13)


@pytest.mark.check("is_even.accuracy", points=10)
def test_accuracy(network, rule):
    network(n=4).assert_passes(rule)


@pytest.mark.check("is_even.budget", points=10)
def test_budget(network, rule):
    for built in network.each({"n": n} for n in SMALL):
        built.assert_passes(rule)


@pytest.mark.check("is_even.tight_budget", points=10)
def test_tight_budget(network, rule):
    for built in network.each({"n": n} for n in SMALL):
        built.assert_passes(rule)


@pytest.mark.check("is_even.generalization", points=10)
def test_generalization(network, rule):
    for built in network.each({"n": n} for n in range(2, 25)):
        built.assert_passes(rule)


@pytest.mark.check("is_even.window", points=5)
def test_window(network, rule, draw):
    sizes = range(2, 9)
    starts = draw(range(-999_999, 1_000_000), count=len(sizes))
    drawn = [{"n": n, "start": start} for n, start in zip(sizes, starts, strict=True)]
    for built in network.each([*rule.examples, *drawn]):
        built.assert_passes(rule)
