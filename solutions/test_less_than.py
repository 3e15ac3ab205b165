"""Hidden checks for less_than. `rule` is the check as the riddle's definition states it."""

import pytest


@pytest.mark.check("less_than.accuracy", points=10)
def test_accuracy(network, rule):
    network(threshold=10).assert_passes(rule)


@pytest.mark.check("less_than.budget", points=5)
def test_budget(network, rule):
    network(threshold=10).assert_passes(rule)


@pytest.mark.check("less_than.generalization", points=5)
def test_generalization(network, rule, draw):
    drawn = [{"threshold": threshold} for threshold in draw(range(-999, 1000), count=4)]
    for built in network.each([*rule.examples, *drawn]):
        built.assert_passes(rule)


@pytest.mark.check("less_than.sharpness", points=5)
def test_sharpness(network, rule):
    network(threshold=10).assert_passes(rule)
