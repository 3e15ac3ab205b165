"""Advice on the numbers of a fixed architecture, which has no neurons to count or code to mend."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

import msgspec

from relu_riddles.common.errors import GraderFault
from relu_riddles.fixed import advice
from relu_riddles.fixed.filled import Filled
from relu_riddles.judging.judge import Failure
from relu_riddles.judging.networks import BuiltNetwork, Networks
from relu_riddles.model.check import claim_for
from relu_riddles.model.check_id import CheckId
from relu_riddles.model.claim import Claim
from relu_riddles.model.findings import Finding, Refusal
from relu_riddles.sandbox.host.builder import Purpose


def advise(
    networks: Networks, failures: Mapping[CheckId, Failure]
) -> tuple[dict[CheckId, Failure], list[str]]:
    advised = {check: _advised(networks, failure) for check, failure in failures.items()}
    return advised, list(filter(None, [_float_note(networks)]))


def _advised(networks: Networks, failure: Failure) -> Failure:
    network, rule = failure.network, failure.rule
    if not (network and network.filled and rule and failure.claim):
        return failure
    if failure.miss is None:
        said = str(rule.advice), failure.finding.label
    elif names := _still_random(networks, network):
        text = (
            f"Some tensors are still random ({', '.join(names)}): they change with the seed. A new "
            "module starts with random weights and biases, so set them all, or return a dict."
        )
        said = text, "weights never set"
    else:
        proves = partial(_proves, networks)
        said = advice.on_wrong_output(
            networks.riddle, rule, failure.arguments, network.filled, proves
        )
    return replace(failure, finding=Finding(failure.finding.cause, *said))


def _still_random(networks: Networks, network: BuiltNetwork) -> list[str]:
    """The tensors that change with the seed, in an answer that was not trained."""
    with suppress(Refusal, GraderFault, OSError):
        if not network.reply.seen.trained and networks.builder.has_time(Purpose.ADVICE):
            request = msgspec.structs.replace(network.request, seed=1)
            if isinstance(again := networks.build(request, [], Purpose.ADVICE), BuiltNetwork):
                ours, others = network.reply.weights, again.reply.weights
                return [name for name in ours if ours[name] != others[name]]
    return []


def _proves(networks: Networks, filled: Filled, claim: Claim) -> bool:
    with suppress(Refusal):
        return networks.allowances[Purpose.ADVICE].judge(filled, claim).evidence == "proved"
    return False


def _float_note(networks: Networks) -> str:
    """On the first claim that is proved, and that has inputs to try."""
    network, allowance = networks.basic, networks.allowances[Purpose.CHECK]
    if not (network and network.filled):
        return ""
    claims = (claim_for(check.claim, network.arguments) for check in networks.riddle.checks)
    for claim in claims:
        if not claim.machine and allowance.has_proved(network.filled, claim):
            return advice.on_float32(networks.riddle, network.filled, claim)
    return ""
