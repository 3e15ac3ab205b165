"""A check that is ready to run, and the checks that a riddle's definition gives by itself."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from relu_riddles.grading import wording
from relu_riddles.grading.attempt_run import claim_for
from relu_riddles.grading.config import GradingConfig
from relu_riddles.grading.network import CheckFailed, NetworkFixture
from relu_riddles.grading.probes import probes, samples
from relu_riddles.model.riddle import Arguments, Check, Riddle

_SHORT_RANGE = 32


@dataclass(frozen=True)
class GradedCheck:
    """One check of a run. It is passed if `test` asks for a network and raises nothing.

    `rule` is the check in the riddle's definition, or None if only a hidden test defines it.
    """

    id: str
    points: float
    description: str
    rule: Check | None
    test: Callable[[NetworkFixture], None]
    hidden: bool = False

    @property
    def riddle(self) -> str:
        return self.id.partition(".")[0]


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
    for rule in riddle.checks:
        for arguments in [*rule.examples, *extra_instances(rule)]:
            claim = claim_for(rule.claim, {**riddle.parameters, **arguments})
            probes(claim)
            samples(claim)


def assert_all_pass(rule: Check, instances: Sequence[Arguments], network: NetworkFixture) -> None:
    for built in network.each(instances):
        built.assert_passes(rule)


def _self_check(rule: Check, network: NetworkFixture) -> None:
    assert_all_pass(rule, rule.examples, network)
    notes = network.run.notes
    for arguments in network.announced(extra_instances(rule)):
        try:
            if (extra := network.extra(**arguments)) is None:
                notes["extra values"] = wording.extras_cut_short(network.run.riddle)
                return
            extra.assert_passes(rule)
        except CheckFailed:
            notes["stricter"] = wording.STRICTER
            raise


def extra_instances(rule: Check) -> list[Arguments]:
    """Every value of each short range, and of a long one its ends, small values and a spread."""
    columns = []
    for values in rule.ranges.values():
        if len(values) > _SHORT_RANGE:
            near = [*values[:2], *values[-2:], *(x for x in range(-2, 3) if x in values)]
            spread = Draw("self-check", rule.name)(values, _SHORT_RANGE - 4)
            columns.append(list(dict.fromkeys([*near, *spread])))
        else:
            columns.append(list(values))
    rows = range(max(map(len, columns), default=0))
    return [dict(zip(rule.ranges, (c[row % len(c)] for c in columns), strict=True)) for row in rows]


class Draw:
    """Draws hidden instances. All students get the same ones, and so does a regrade."""

    def __init__(self, seed: str, check_id: str) -> None:
        self._random = random.Random(f"{seed} {check_id}")

    def __call__(self, values: range, count: int = 4) -> list[int]:
        """One value from each of `count` equal parts of the range, odd and even by turns."""
        drawn = []
        for part in range(count):
            share = values[part * len(values) // count : -(-(part + 1) * len(values) // count)]
            turn = share[(share[0] + part + 1) % 2 :: 2] if share.step % 2 else share
            drawn.append(self._random.choice(turn or share))
        return drawn

    def instances(self, rule: Check) -> list[Arguments]:
        """The ends of each range, and four values between them."""
        columns = [[values[0], *self(values), values[-1]] for values in rule.ranges.values()]
        return [dict(zip(rule.ranges, row, strict=True)) for row in zip(*columns, strict=True)]


def declared_checks(riddles: Iterable[Riddle]) -> dict[str, Check]:
    return {riddle.check_id(check): check for riddle in riddles for check in riddle.checks}
