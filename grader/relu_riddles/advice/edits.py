"""The rule that names the place in the code at which one small edit mends the network."""

from relu_riddles.advice.examples import at_miss, examples
from relu_riddles.advice.inquiry import Advice, Inquiry, Suspect
from relu_riddles.common.text import printable
from relu_riddles.judging.judge import Failure
from relu_riddles.judging.networks import BuiltNetwork
from relu_riddles.model.check import Check, claim_for
from relu_riddles.model.trial import Trial

_MOST_WEIGHTS = 2000  # a larger network takes too long to build again for each edit


def one_edit(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    network = suspect.network
    if network.circuit.weight_count > _MOST_WEIGHTS or network.reply.seen.trained:
        return None
    place = place_to_edit(inquiry, suspect.failure, suspect.check)
    return Advice(place, "one small slip") if place else None


def place_to_edit(inquiry: Inquiry, failure: Failure, check: Check) -> str:
    """The child finds edits with which torch gets some examples right. A proof decides."""
    arguments, claim = failure.arguments, claim_for(check.claim, failure.arguments)
    if inquiry.riddle.given or not examples(claim):
        return ""
    if not (found := _mending(inquiry, check, arguments)):
        chosen = (at_miss(claim, failure.miss) if failure.miss else []) + examples(claim)
        searched = inquiry.ask(arguments, Trial(examples=chosen, find_edits=True))
        inquiry.edits |= searched.reply.seen.edits if isinstance(searched, BuiltNetwork) else {}
        if not (found := _mending(inquiry, check, arguments)):
            return ""
    checks = inquiry.riddle.checks
    mended = {edit: [other for other in checks if _mends(inquiry, other, edit)] for edit in found}
    # More neurons can make up for a fault without mending it, so a smaller network wins a tie.
    sizes = {e: net.neuron_count for e in found if (net := inquiry.circuit(arguments, edit=e))}
    best = max(found, key=lambda edit: (len(mended[edit]), -sizes.get(edit, 0)))
    # An edit can fit the default arguments by chance, and would then lead away from the fault.
    if not any(other.ranges for other in mended[best]) and _uses_its_arguments(inquiry, best):
        return ""
    place = printable(inquiry.edits[best], 400)
    return f"{place} With one small change there, this network is right."


def _mending(inquiry: Inquiry, check: Check, arguments: dict[str, int]) -> list[int]:
    here = (edit for edit in inquiry.edits if inquiry.is_right(check, arguments, edit=edit))
    return [edit for edit in here if _mends(inquiry, check, edit)]


def _mends(inquiry: Inquiry, check: Check, edit: int) -> bool:
    tried = inquiry.other_arguments(check, stride=1)
    return all(inquiry.is_right(check, arguments, edit=edit) for arguments in tried)


def _uses_its_arguments(inquiry: Inquiry, edit: int) -> bool:
    usual = inquiry.circuit(dict(inquiry.riddle.parameters), edit=edit)
    others = (each for check in inquiry.riddle.checks for each in inquiry.other_arguments(check))
    return any(inquiry.circuit(arguments, edit=edit) != usual for arguments in others)
