"""A check that is ready to run, and the checks that a riddle's definition gives by itself."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain

from relu_riddles.grading import instances
from relu_riddles.grading.config import GradingConfig
from relu_riddles.grading.fixture import CheckFailed, NetworkFixture
from relu_riddles.judging import wording
from relu_riddles.judging.probes import probes, samples
from relu_riddles.model.check import Arguments, Check, claim_for
from relu_riddles.model.check_id import CheckId
from relu_riddles.model.riddle import Riddle


@dataclass(frozen=True)
class GradedCheck:
    """One check of a run. It is passed if `test` asks for a network and raises nothing.

    `rule` is the check in the riddle's definition, or None if only a hidden test defines it.
    """

    id: CheckId
    points: float
    description: str
    rule: Check | None
    test: Callable[[NetworkFixture], None]
    hidden: bool = False

    @property
    def riddle(self) -> str:
        return self.id.riddle


def public_checks(config: GradingConfig) -> list[GradedCheck]:
    """The self-check: each declared check, on its examples and on many more values.

    A replay has only the checks that can use its arguments, and tries nothing else.
    """
    checks = []
    for riddle in config.pack.riddles:
        for rule in riddle.checks:
            name, test = riddle.check_id(rule), partial(_self_check, rule)
            if config.replay:
                test = partial(assert_all_pass, rule, [config.replay])
            if config.includes(name) and (not config.replay or riddle.tries(rule, config.replay)):
                points = float(config.settings.points_of(name, rule.points))
                checks.append(GradedCheck(name, points, rule.rule, rule, test))
    return checks


def prepare_self_check(riddle: Riddle) -> None:
    """Work out the inputs for each network now, while torch is still loading in the child."""
    for rule in () if riddle.is_fixed else riddle.checks:
        for arguments in chain(rule.examples, *instances.for_the_self_check(rule)):
            claim = claim_for(rule.claim, {**riddle.parameters, **arguments})
            probes(claim)
            samples(claim)


def assert_all_pass(rule: Check, tried: Iterable[Arguments], network: NetworkFixture) -> None:
    for built in network.each(tried):
        built.assert_passes(rule)


def _self_check(rule: Check, network: NetworkFixture) -> None:
    needed, extras = instances.for_the_self_check(rule)
    assert_all_pass(rule, [*rule.examples, *needed], network)
    for arguments in extras:
        try:
            if (extra := network.extra(**arguments)) is None:
                network.notes.append(wording.extras_cut_short(network.networks.riddle))
                return
            extra.assert_passes(rule)
        except CheckFailed:
            network.notes.append(wording.STRICTER)
            raise


def declared_checks(riddles: Iterable[Riddle]) -> dict[CheckId, Check]:
    return {riddle.check_id(check): check for riddle in riddles for check in riddle.checks}
