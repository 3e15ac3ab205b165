"""The pytest plugin: the `check` marker and the fixtures `network`, `rule` and `draw`.

Under the grader, `runner` says whose work a test is on. Under plain pytest it is the submission
that RIDDLES_SUBMISSION names, or else the solutions.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from relu_riddles.errors import InputError
from relu_riddles.grading.entry import read_entry
from relu_riddles.grading.network import Networks
from relu_riddles.grading.rules import FIXED_SEED, Draw, Rules, confinement_for, declared_checks
from relu_riddles.grading.trial import Trial
from relu_riddles.pack import Pack
from relu_riddles.riddle import Check
from relu_riddles.settings import Settings
from relu_riddles.submission.answers import NoAnswer


@dataclass
class Bench:
    """What the fixtures hand out. `networks` is set by the runner before each test."""

    rules: Rules
    networks: Networks | None = None


BENCH = pytest.StashKey[Bench]()


def check_id(item: pytest.Item) -> str | None:
    marker = item.get_closest_marker("check")
    return str(marker.args[0]) if marker and marker.args else None


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "check(id, points): the graded check that this test decides")


@pytest.fixture
def network(request: pytest.FixtureRequest) -> Iterator[Networks]:
    """Call it with the builder's arguments to get the student's network."""
    bench = _bench(request.config)
    if bench.networks is not None:
        yield bench.networks
        return
    rules, identifier = bench.rules, check_id(request.node) or ""
    riddle = rules.pack.riddle(identifier.partition(".")[0])
    entry = read_entry(_submission(rules.pack).resolve(), rules)
    if isinstance(answer := entry.answers[riddle.id], NoAnswer):
        pytest.fail(answer.finding.cause, pytrace=False)
    trial = Trial(riddle, answer, entry.files, rules)
    yield Networks(trial, declared_checks([riddle]).get(identifier))
    trial.session.close()


@pytest.fixture
def rule(request: pytest.FixtureRequest) -> Check:
    """The check of this id in the riddle's definition."""
    return declared_checks(_bench(request.config).rules.pack.riddles)[check_id(request.node) or ""]


@pytest.fixture
def draw(request: pytest.FixtureRequest) -> Draw | None:
    """Draws values from a range with the course's secret seed. None in the self-check."""
    seed = _bench(request.config).rules.seed
    return None if seed is None else Draw(seed, check_id(request.node) or "")


def _submission(pack: Pack) -> Path:
    # Not an option: pytest would take its value for a test folder, and run a conftest.py in it.
    return Path(os.environ.get("RIDDLES_SUBMISSION", pack.solutions))


def _bench(config: pytest.Config) -> Bench:
    if BENCH not in config.stash:
        pack = Pack(config.rootpath.parent)
        unconfined = os.environ.get("RIDDLES_UNCONFINED") == "1"
        confinement = confinement_for(pack, [_submission(pack)], unconfined)
        rules = Rules(pack, Settings(), confinement, FIXED_SEED)
        try:
            rules.require_guards()
        except InputError as error:
            pytest.exit(f"{error} Here that is RIDDLES_UNCONFINED=1.", returncode=2)
        config.stash[BENCH] = Bench(rules)
    return config.stash[BENCH]
