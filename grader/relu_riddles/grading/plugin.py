"""The pytest plugin: the `check` marker and the fixtures `network`, `rule` and `draw`.

Under the grader, `hidden.py` says whose work a test is on. Under plain pytest it is the submission
that RIDDLES_SUBMISSION names, or else the solutions.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from relu_riddles.common.errors import InputError
from relu_riddles.grading.attempt_run import AttemptRun, for_one_submission
from relu_riddles.grading.checks import Draw, declared_checks, public_checks
from relu_riddles.grading.choosing import MOST_ATTEMPTS
from relu_riddles.grading.config import GradingConfig, confinement_for
from relu_riddles.grading.grade import grade_attempt
from relu_riddles.grading.network import NetworkFixture
from relu_riddles.model.pack import Pack
from relu_riddles.model.riddle import Check, Riddle
from relu_riddles.model.settings import Settings
from relu_riddles.submission.attempts import Attempt, SubmittedCode
from relu_riddles.submission.files import Submission, read_submission


@dataclass
class Fixtures:
    """What the fixtures hand out. The grader sets `network` before each test."""

    config: GradingConfig
    network: NetworkFixture | None = None


FIXTURES = pytest.StashKey[Fixtures]()


def check_id(item: pytest.Item) -> str | None:
    marker = item.get_closest_marker("check")
    return str(marker.args[0]) if marker and marker.args else None


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "check(id, points): the graded check that this test decides")


@pytest.fixture
def network(request: pytest.FixtureRequest) -> Iterator[NetworkFixture]:
    """Call it with the builder's arguments to get the student's network."""
    fixtures = _fixtures(request.config)
    if fixtures.network is not None:
        yield fixtures.network
        return
    config, identifier = fixtures.config, check_id(request.node) or ""
    riddle = config.pack.riddle(identifier.partition(".")[0])
    submission = read_submission(_submission(config.pack).resolve(), config.settings.limits)
    attempt = _attempt_that_counts(submission, riddle, config)
    with for_one_submission(config) as shared, AttemptRun(riddle, attempt, config, shared) as run:
        yield NetworkFixture(run, declared_checks([riddle]).get(identifier))


@pytest.fixture
def rule(request: pytest.FixtureRequest) -> Check:
    """The check of this id in the riddle's definition."""
    riddles = _fixtures(request.config).config.pack.riddles
    return declared_checks(riddles)[check_id(request.node) or ""]


@pytest.fixture
def draw(request: pytest.FixtureRequest) -> Draw:
    """Draws values from a range with the course's secret seed."""
    return Draw(_fixtures(request.config).config.seed, check_id(request.node) or "")


def _attempt_that_counts(submission: Submission, riddle: Riddle, config: GradingConfig) -> Attempt:
    """Of several attempts, plain pytest takes the best on the self-check."""
    code = SubmittedCode(submission, config.pack.riddles, config.settings.limits)
    attempts = code.attempts(riddle)
    if attempts.doubt and not attempts.found:
        pytest.fail(attempts.doubt.cause, pytrace=False)
    if len(attempts.found) == 1:
        return attempts.found[0]
    checks = public_checks(replace(config, only=(riddle.id,)))
    candidates = attempts.found[:MOST_ATTEMPTS]
    with for_one_submission(config) as shared:
        return max(candidates, key=lambda a: grade_attempt(riddle, a, checks, config, shared).score)


def _submission(pack: Pack) -> Path:
    # Not an option: pytest would take its value for a test folder, and run a conftest.py in it.
    return Path(os.environ.get("RIDDLES_SUBMISSION", pack.solutions))


def _fixtures(settings: pytest.Config) -> Fixtures:
    if FIXTURES not in settings.stash:
        pack = Pack(settings.rootpath.parent)
        unconfined = os.environ.get("RIDDLES_UNCONFINED") == "1"
        confinement = confinement_for(pack, [_submission(pack)], unconfined)
        config = GradingConfig(pack, Settings(), confinement)
        try:
            config.require_guards()
        except InputError as error:
            pytest.exit(f"{error} Here that is RIDDLES_UNCONFINED=1.", returncode=2)
        settings.stash[FIXTURES] = Fixtures(config)
    return settings.stash[FIXTURES]
