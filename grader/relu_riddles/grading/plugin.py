"""The pytest plugin: the `check` marker and the fixtures `network`, `rule` and `draw`.

Under the grader, `hidden.py` says whose work a test is on. Under plain pytest it is the submission
that RIDDLES_SUBMISSION names, or else the solutions.
"""

import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from relu_riddles.catalogue.pack import Pack
from relu_riddles.common.errors import InputError
from relu_riddles.grading.checks import declared_checks, public_checks
from relu_riddles.grading.config import GradingConfig, confinement_for
from relu_riddles.grading.fixture import NetworkFixture
from relu_riddles.grading.grade import Grader
from relu_riddles.grading.instances import Draw
from relu_riddles.model.attempt import Attempt
from relu_riddles.model.check import Check
from relu_riddles.model.check_id import CheckId
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.settings import Settings
from relu_riddles.submission.attempts import SubmittedCode
from relu_riddles.submission.files import Submission, read_submission


@dataclass
class Fixtures:
    """What the fixtures hand out. The grader sets `network` before each test."""

    config: GradingConfig
    network: NetworkFixture | None = None


FIXTURES = pytest.StashKey[Fixtures]()


def check_id(item: pytest.Item) -> CheckId | None:
    marker = item.get_closest_marker("check")
    return CheckId(marker.args[0]) if marker and marker.args else None


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "check(id, points): the graded check that this test decides")


@pytest.fixture
def network(request: pytest.FixtureRequest) -> Iterator[NetworkFixture]:
    """Call it with the builder's arguments to get the student's network."""
    fixtures = _fixtures(request.config)
    if fixtures.network is not None:
        yield fixtures.network
        return
    config, identifier = fixtures.config, check_id(request.node) or CheckId()
    riddle = config.pack.riddle(identifier.riddle)
    submission = read_submission(_submission(config.pack).resolve(), config.settings.limits)
    with closing(Grader(public_checks(config), config)) as grader:
        attempt = _attempt_that_counts(submission, riddle, grader)
        with closing(grader.networks(riddle, attempt)) as networks:
            seed = config.seed_for(attempt.digest, identifier)
            yield (
                given := NetworkFixture(networks, declared_checks([riddle]).get(identifier), seed)
            )
    if given.unproved:
        pytest.fail(given.unproved.message, pytrace=False)


@pytest.fixture
def rule(request: pytest.FixtureRequest) -> Check:
    """The check of this id in the riddle's definition."""
    riddles = _fixtures(request.config).config.pack.riddles
    return declared_checks(riddles)[check_id(request.node) or CheckId()]


@pytest.fixture
def draw(network: NetworkFixture) -> Draw:
    """Draws values from a range, with the course's secret seed and the student's code."""
    return Draw(network.seed)


def _attempt_that_counts(submission: Submission, riddle: Riddle, grader: Grader) -> Attempt:
    """Of several attempts, plain pytest takes the best on the self-check."""
    code = SubmittedCode(submission, grader.config.pack.riddles, grader.config.settings.limits)
    search = code.search(riddle)
    if search.doubt and not search.attempts:
        pytest.fail(search.doubt.cause, pytrace=False)
    if len(search.attempts) == 1:
        return search.attempts[0]
    return max(search.attempts, key=lambda a: grader.grade_attempt(riddle, a).score)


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
