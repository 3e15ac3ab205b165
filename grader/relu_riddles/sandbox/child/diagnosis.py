"""Turn an exception in student code into a cause and advice. `RULES`, at the end, are in order."""

import errno
import re
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from relu_riddles.capture import locations, refusals
from relu_riddles.common.text import counted, printable
from relu_riddles.model.blueprint import Blueprint, Unit
from relu_riddles.model.findings import Finding, Kind, Refusal
from relu_riddles.model.settings import Limits
from relu_riddles.sandbox.child import slips
from relu_riddles.sandbox.child.error_scene import ErrorScene
from relu_riddles.sandbox.child.known_errors import KNOWN_ERRORS
from relu_riddles.sandbox.child.output import AskedForInput
from relu_riddles.sandbox.protocol import RefusalReply, crash, out_of_memory

# How advice spells an activation, and the units that allow it.
_SPELLINGS = {
    r"torch\.relu|\.clamp\(": {Unit.RELU, Unit.KINKS},
    r"torch\.sigmoid": {Unit.SIGMOID},
    r"torch\.where|comparison in brackets": {Unit.STEPS},
}


class OutOfTime(BaseException):
    """Raised at the time limit. It is no Exception, so `except Exception` lets it pass."""


def is_fatal(error: BaseException) -> bool:
    """Whether the child must not go on after this error."""
    return isinstance(error, OutOfTime) or _out_of_memory(error) or _disk_full(error)


def diagnose(error: BaseException, limits: Limits, printed: int) -> RefusalReply:
    scene, finding = ErrorScene(error, limits, printed), Finding(f"{type(error).__name__}.")
    for rule in RULES:
        with suppress(Exception):  # the student's objects can do anything when they are looked at
            if found := rule(scene):
                finding = _within_units(found, scene.forward.blueprint) if scene.forward else found
                break
    return RefusalReply(replace(finding, cause=printable(finding.cause, 1000)), is_fatal(error))


def _within_units(finding: Finding, blueprint: Blueprint) -> Finding:
    """Advice must not lead to an activation that the riddle refuses."""
    for spelling, units in _SPELLINGS.items():
        if re.search(spelling, finding.advice) and units.isdisjoint(blueprint.units):
            return replace(finding, advice=refusals.allowed(blueprint))
    return finding


def _past_a_limit(scene: ErrorScene) -> Finding | None:
    error, limits = scene.error, scene.limits
    if isinstance(error, OutOfTime):
        limit, megabytes = counted(limits.call_seconds, "second"), scene.printed // 10**6
        flood = f", with {megabytes:,} MB of output printed" if megabytes else ""
        cause = f"Your code was still running at the time limit of {limit} for one call{flood}."
        advice = "Look for an endless loop, or work that grows too fast."
        finding = Finding(cause, advice, kind=Kind.TIME_LIMIT)
    elif _out_of_memory(error):
        finding = out_of_memory(limits).finding
    elif _disk_full(error):
        finding = Finding("The temporary folder is full.", kind=Kind.GRADER_FAULT)
    elif isinstance(error, OSError) and error.errno == errno.EFBIG:
        cause = "Your code passed the limit on the size of a file."
        finding = Finding(cause, "A builder needs to write no files.", kind=Kind.DISK_LIMIT)
    elif isinstance(error, OSError) and "access violation" in str(error):  # ctypes, on Windows
        finding = crash("Segmentation fault (SIGSEGV)").finding
    else:
        return None
    return replace(scene.finding(finding.advice, finding.label, finding.cause), kind=finding.kind)


def _out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or (
        isinstance(error, RuntimeError | OSError)
        and bool(re.search("allocate memory|bad_alloc|not enough memory", str(error)))
    )


def _disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def _stops_on_purpose(scene: ErrorScene) -> Finding | None:
    if isinstance(scene.error, AskedForInput):
        cause = "Your code waits for input(), but nobody types while it is graded."
        return scene.finding("Use the builder's arguments instead.", "input()", cause)
    if isinstance(scene.error, SystemExit):
        cause = "Your code called exit()."
        return scene.finding("A builder has to return its network.", "exit", cause)
    if isinstance(scene.error, NotImplementedError) and _is_raised_by_the_student(scene):
        advice = "Replace that `raise` with your network, and return it."
        finding = scene.finding(advice, "", "The builder still raises NotImplementedError.")
        return replace(finding, kind=Kind.NOT_ATTEMPTED)
    return None


def _is_raised_by_the_student(scene: ErrorScene) -> bool:
    """torch raises NotImplementedError too, also from compiled code that leaves no frame."""
    code = scene.frames[0].f_code
    return "NotImplementedError" in code.co_names and bool(locations.label(code.co_filename))


def _refused(scene: ErrorScene) -> Finding | None:
    if not isinstance(scene.error, Refusal):
        return None
    finding = scene.error.finding
    if scene.forward and finding.cause.startswith("`forward`"):
        return replace(finding, cause=f"{scene.forward.place}: {finding.cause}")
    return finding


def _known_error(scene: ErrorScene) -> Finding | None:
    for pattern, label, advice in KNOWN_ERRORS:
        if re.search(pattern, scene.words):
            values = scene.values if label in ("tensor shape", "index out of bounds") else ""
            advice = slips.WEIGHT_SHAPE if re.search(r"\.(weight|bias)`", values) else advice
            return scene.finding(f"{values} {advice}".strip(), label)
    return None


def _in_its_own_words(scene: ErrorScene) -> Finding:
    advice = "Run that line yourself to see the whole error." if scene.place else ""
    return scene.finding(scene.values or advice, type(scene.error).__name__)


RULES: list[Callable[[ErrorScene], Finding | None]] = [
    _past_a_limit,
    _stops_on_purpose,
    slips.asks_for_a_gpu,
    slips.misspelt_method,
    slips.wrong_parameters,
    slips.layer_used_as_a_function,
    slips.misshapen_weight,
    slips.rows_taken_for_inputs,
    _refused,
    slips.layer_does_not_fit,
    slips.fits_one_size_of_batch,
    slips.undefined_name,
    _known_error,
    slips.missing_attribute,
    _in_its_own_words,
]
