"""One student's builder for one riddle: call it as often as the checks ask, within the limits."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import Enum, auto
from functools import partial

from msgspec.structs import replace

from relu_riddles.common.errors import GraderFault
from relu_riddles.common.text import assignments, counted, printable
from relu_riddles.model.findings import Finding, Kind, Refusal
from relu_riddles.model.program import LeftOut, Program, Script
from relu_riddles.model.riddle import Riddle
from relu_riddles.sandbox.host import scratch
from relu_riddles.sandbox.host.children import Children
from relu_riddles.sandbox.host.process import ChildProcess, Overtime
from relu_riddles.sandbox.protocol import (
    Load,
    LoadingReply,
    NetworkReply,
    RefusalReply,
    Request,
)

_LEFT_OUT = 4  # statements, each of which may take the whole time of one call
_MESSAGE_LENGTH = 1500
_SLOW_SHARE = 1 / 3  # of a riddle's time: the machine that grades may be much slower


class Purpose(Enum):
    """What a network is built for: a check, an extra value of the self-check, or only advice."""

    CHECK = auto()
    EXTRA = auto()
    ADVICE = auto()


class SandboxedBuilder:
    """A builder in a child, which is replaced after anything that may have spoiled it."""

    def __init__(
        self,
        riddle: Riddle,
        program: Program,
        files: Mapping[str, bytes],
        children: Children,
        on_slow_call: Callable[[str], None] | None = None,
    ) -> None:
        self.riddle, self.program, self.files = riddle, program, files
        self.children, self.limits = children, children.limits
        self.on_slow_call = on_slow_call
        self.used = dict.fromkeys(Purpose, 0.0)
        self.notes: list[str] = []
        self.printed = ""
        self._child: ChildProcess | None = None
        self._unloadable: Finding | None = None

    @property
    def is_slow(self) -> bool:
        varied = any(check.ranges for check in self.riddle.checks)
        return varied and self.used[Purpose.CHECK] > _SLOW_SHARE * self.limits.riddle_seconds

    def has_time(self, purpose: Purpose) -> bool:
        """Whether another build may start. Each purpose has an allowance of its own."""
        call, riddle = self.limits.call_seconds, self.limits.riddle_seconds
        allowed = {Purpose.CHECK: riddle, Purpose.EXTRA: call, Purpose.ADVICE: call / 2}
        return self.used[purpose] < allowed[purpose]

    def build(self, request: Request, purpose: Purpose) -> NetworkReply | Finding:
        """Build one network. A fault of the machine gets a second try, and is then raised."""
        seconds = self.limits.call_seconds
        if purpose is Purpose.CHECK:
            seconds = min(seconds, self.limits.riddle_seconds - self.used[purpose])
        if self._unloadable or seconds <= 0:
            return self._unloadable or self._overtime(seconds, asleep=False)
        try:
            return self._call(replace(request, seconds=seconds), purpose)
        except (GraderFault, OSError):
            with suppress(GraderFault):
                self._end_child()
        return self._call(replace(request, seconds=seconds), purpose)

    def close(self) -> None:
        """Hand the child back for the next riddle. A further build would load the code again."""
        child, self._child = self._child, None
        if child:
            self.children.take_back(child)

    def _end_child(self) -> None:
        child, self._child = self._child, None
        if child:
            child.end()

    def _call(self, request: Request, purpose: Purpose) -> NetworkReply | Finding:
        if self._child is None:
            order = Load(self.program, self.riddle.builder, dict(self.riddle.parameters))
            self._child = self.children.lend(order, self.files)
        child = self._child
        before = child.used
        reply = self._ask(child, request)
        finding = None if isinstance(reply, NetworkReply) else reply.finding
        blamed = finding is not None and finding.kind is Kind.GRADER_FAULT
        if blamed or ((finding or reply.notes) and scratch.disk_is_full(child.launcher.home)):
            self._end_child()
            raise GraderFault("the temporary folder is full")
        self._keep_output(reply)
        if isinstance(reply, NetworkReply):
            self.used[purpose] += child.used - before
            return reply

        finding = _distrusted(reply.finding)
        if finding.kind is Kind.TIME_LIMIT and request.seconds < self.limits.call_seconds:
            finding = self._overtime(request.seconds, asleep=False)
        if reply.fatal or child.loading:
            self._end_child()
        if child.loading:
            finding = self._placed(finding, child.loading) if reply.fatal else finding
            if reply.fatal and self._leave_out(child.loading, finding):
                return self._call(request, purpose)
            self._unloadable = finding = self._not_loaded(finding)
        self.used[purpose] += child.used - before
        return finding

    def _keep_output(self, reply: NetworkReply | RefusalReply) -> None:
        self.notes += (printable(note, _MESSAGE_LENGTH) for note in reply.notes[:5])
        self.printed = printable(reply.printed, 2000 * self.limits.output_kb + 100) or self.printed

    def _ask(self, child: ChildProcess, request: Request) -> NetworkReply | RefusalReply:
        try:
            return child.ask(request, partial(self._tell_of_slow_call, request))
        except Overtime as overtime:
            return RefusalReply(self._overtime(request.seconds, overtime.asleep), fatal=True)
        except Refusal as refusal:
            return RefusalReply(refusal.finding, fatal=True)
        except BaseException:
            self._end_child()
            raise

    def _tell_of_slow_call(self, request: Request) -> None:
        if self.on_slow_call:
            call = f"{self.riddle.builder}({assignments(request.arguments)})"
            limit = counted(round(request.seconds, 1), "second")
            self.on_slow_call(f"{call} is still running. It will be stopped after {limit}.")

    def _leave_out(self, at: LoadingReply, finding: Finding) -> bool:
        """Go on without a statement that brought the child down, unless too many have."""
        script = self.program
        if not isinstance(script, Script) or len(script.left_out) >= _LEFT_OUT:
            return False
        if at.passage is None or at.statement is None:
            return False
        self.notes.append(f"{finding.cause} The statement in line {at.line} was left out.")
        left_out = (*script.left_out, LeftOut(at.passage, at.statement, finding))
        self.program = replace(script, left_out=left_out)
        return True

    def _not_loaded(self, why: Finding) -> Finding:
        """There is a builder, but nothing of it has been judged: a person should look."""
        cause = f"{why.cause} So {self.riddle.builder} cannot be loaded."
        return Finding(cause, why.advice, why.label or why.kind.value, Kind.UNREADABLE)

    def _placed(self, finding: Finding, at: LoadingReply) -> Finding:
        passages = self.program.passages if isinstance(self.program, Script) else ()
        passage = dict(enumerate(passages)).get(at.passage or 0)
        if passage and passage.label not in finding.cause:
            line = f", line {at.line}" if at.line else ""
            return replace(finding, cause=f"{passage.label}{line}: {finding.cause}")
        return finding

    def _overtime(self, allowed: float, asleep: bool) -> Finding:
        if allowed < self.limits.call_seconds:
            limit = f"{counted(self.limits.riddle_seconds, 'second')} for all calls of one builder"
        else:
            limit = f"{counted(self.limits.call_seconds, 'second')} for one call"
        if asleep:
            cause = f"Your code was sleeping or waiting when it passed the time limit of {limit}."
            return Finding(cause, "Take out any sleep or wait.", kind=Kind.TIME_LIMIT)
        advice = "Look for an endless loop, or for work that grows too fast."
        return Finding(f"Your code passed the time limit of {limit}.", advice, kind=Kind.TIME_LIMIT)


def _distrusted(finding: Finding) -> Finding:
    """A child's finding, made fit to show. Only the grader knows what is unread or untouched."""
    unfinished = finding.kind is Kind.NOT_ATTEMPTED
    return Finding(
        printable(finding.cause, _MESSAGE_LENGTH),
        printable(finding.advice, _MESSAGE_LENGTH),
        "unfinished" if unfinished else printable(finding.label, 60),
        Kind.OTHER if unfinished or finding.kind is Kind.UNREADABLE else finding.kind,
    )
