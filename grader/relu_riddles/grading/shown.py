"""What a report shows of an attempt: its code, what that printed, and networks to draw."""

from collections.abc import Iterable

from msgspec.structs import replace

from relu_riddles.common.text import one_line, printable
from relu_riddles.grading.config import GradingConfig
from relu_riddles.grading.scoring import Scoring
from relu_riddles.judging.judge import Failure
from relu_riddles.judging.networks import BuiltNetwork, Networks
from relu_riddles.model.attempt import Attempt
from relu_riddles.model.check import Arguments
from relu_riddles.model.given import GivenNetwork
from relu_riddles.model.program import Listing
from relu_riddles.model.report import Exhibit, GradedAttempt, Numbers

_SHOWN_SOURCE = 20_000


def shown_attempt(
    attempt: Attempt,
    printed: str,
    scoring: Scoring,
    failures: Iterable[Failure],
    config: GradingConfig,
) -> GradedAttempt:
    listings, room = [], 3 * _SHOWN_SOURCE
    for listing in attempt.listings:
        if room > 0:
            listings.append(Listing(listing.label, printable(listing.source, _SHOWN_SOURCE)))
            room -= len(listings[-1].source)
    networks = scoring.networks
    riddle, basic = networks.riddle, networks.basic
    shown = GradedAttempt(attempt.file, listings, printed)
    if basic and riddle.given:
        shown = replace(shown, student=one_line(basic.reply.student), given=riddle.given_network)
    if riddle.takes_a_point:
        return shown
    if basic and scoring.is_proved:
        shown = replace(shown, size=basic.filled.weight_count if basic.filled else basic.neurons)
    if not config.keep_networks:
        return shown
    if riddle.is_fixed:
        return replace(shown, numbers=_numbers(networks, failures, config.replay))
    failing = _first_failing(failures, shown.given)
    return replace(shown, basic=_basic(networks, config.replay, shown.given), failing=failing)


def _numbers(networks: Networks, failures: Iterable[Failure], replay: Arguments) -> Numbers | None:
    for failure in failures:
        if failure.network and failure.rule:
            weights = failure.network.reply.weights
            return Numbers(weights, failure.arguments, failure.rule.name, failure.counterexample)
    if not isinstance(network := networks.kept(replay), BuiltNetwork):
        return None
    return Numbers(network.reply.weights, network.arguments, networks.riddle.checks[0].name)


def _basic(networks: Networks, arguments: Arguments, given: GivenNetwork | None) -> Exhibit | None:
    riddle, network = networks.riddle, networks.kept(arguments)
    if not isinstance(network, BuiltNetwork):
        return None
    rules = (rule for rule in riddle.checks if riddle.tries(rule, network.arguments))
    return Exhibit(
        network.circuit, network.arguments, next(rules, riddle.checks[0]).name, given=given
    )


def _first_failing(failures: Iterable[Failure], given: GivenNetwork | None) -> Exhibit | None:
    for failure in failures:
        if failure.network and failure.rule:
            circuit = failure.network.circuit
            return Exhibit(
                circuit, failure.arguments, failure.rule.name, failure.counterexample, given
            )
    return None
