"""Hidden checks for min. Its builder takes no arguments, so there is nothing to draw."""

import pytest


@pytest.mark.check("min.accuracy", points=10)
def test_accuracy(network, rule):
    network().assert_passes(rule)


@pytest.mark.check("min.budget", points=5)
def test_budget(network, rule):
    network().assert_passes(rule)


@pytest.mark.check("min.tight_budget", points=5)
def test_tight_budget(network, rule):
    network().assert_passes(rule)


@pytest.mark.check("min.generalization", points=10)
def test_generalization(network, rule):
    network().assert_passes(rule)
