"""The networks that students are given: which ones count, and answers that are for another."""

from relu_riddles.advice.inquiry import Inquiry
from relu_riddles.catalogue.generating import practice_variants
from relu_riddles.common.text import one_line
from relu_riddles.grading.config import GradingConfig
from relu_riddles.judging.judge import Failure, judge_point
from relu_riddles.judging.networks import BuiltNetwork, Networks
from relu_riddles.model.findings import Finding, unreadable
from relu_riddles.model.given import GivenNetwork
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.variants import Variants

_MOST_IDS = 4


def variants_of(riddle: Riddle, config: GradingConfig) -> Variants:
    return config.variants.get(riddle.id) or practice_variants(config.pack.offer(riddle.id))


def mix_up(networks: Networks, config: GradingConfig) -> Finding | None:
    """The finding on a wrong answer that is right for another network which the student had."""
    riddle, answer = networks.riddle, networks.basic
    if not riddle.given or not answer or networks.right:
        return None
    student = answer.reply.student
    for asked in answer.reply.ids_asked[:_MOST_IDS]:
        if _is_right_for(variants_of(riddle, config).network_of(asked), networks, answer):
            return unreadable(
                f"{riddle.builder} returns the id {one_line(student)!r}, but its answer is for the "
                f"network of {one_line(asked[:200])!r}.",
                "Use the same id for `given` and in the pair that you return.",
            )
    practice = practice_variants(config.pack.offer(riddle.id))
    if _is_right_for(practice.network_of(student), networks, answer):
        return unreadable(
            f"The answer to {riddle.id} is right for a practice network, but not for the network "
            "that the course gave to this id.",
            "Work in the folder or the notebook that your course handed out.",
        )
    return None


def _is_right_for(other: GivenNetwork, networks: Networks, answer: BuiltNetwork) -> bool:
    riddle = networks.riddle.with_given(other)
    if riddle.takes_a_point:
        return not isinstance(judge_point(riddle, answer, riddle.basic_claim, None), Failure)
    return Inquiry(networks).proves(answer.circuit, riddle.basic_claim)
