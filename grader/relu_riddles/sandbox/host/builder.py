"""One student's builder for one riddle: call it as often as the checks ask, within the limits."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import Enum, auto
from functools import partial

from msgspec.structs import replace

from relu_riddles.common.errors import GraderFault
from relu_riddles.common.text import assignments, counted, printable
from relu_riddles.model.findings import Finding, Kind, Refusal
from relu_riddles.model.program import LeftOut, Program, Script, Step
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.settings import Limits
from relu_riddles.sandbox.host import scratch
from relu_riddles.sandbox.host.launcher import shared_launcher
from relu_riddles.sandbox.host.process import ChildProcess, Overtime
from relu_riddles.sandbox.protocol import (
    Confinement,
    LoadingReply,
    NetworkReply,
    RefusalReply,
    Request,
    Start,
)

_LEFT_OUT = 4  # statements, each of which may take the whole time of one call
_MESSAGE_LENGTH = 1500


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
        limits: Limits,
        confinement: Confinement | None,
        on_slow_call: Callable[[str], None] | None = None,
    ) -> None:
        self.riddle, self.program, self.files = riddle, program, files
        self.limits, self.confinement = limits, confinement
        self.on_slow_call = on_slow_call
        self.used = dict.fromkeys(Purpose, 0.0)
        self.notes: list[str] = []
        self.printed = ""
        self._child: ChildProcess | None = None
        self._unloadable: Finding | None = None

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
                self.close()
        return self._call(replace(request, seconds=seconds), purpose)

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.end()

    def _call(self, request: Request, purpose: Purpose) -> NetworkReply | Finding:
        child = self._child = self._child or self._start()
        before = child.used
        reply = self._ask(child, request)
        finding = None if isinstance(reply, NetworkReply) else reply.finding
        blamed = finding is not None and finding.kind is Kind.GRADER_FAULT
        if blamed or ((finding or reply.notes) and scratch.disk_is_full(child.launcher.home)):
            self.close()
            raise GraderFault("the temporary folder is full")
        self.notes += (printable(note, _MESSAGE_LENGTH) for note in reply.notes[:5])
        self.printed = printable(reply.printed, 2000 * self.limits.output_kb + 100) or self.printed
        if isinstance(reply, NetworkReply):
            self.used[purpose] += child.used - before
            return reply

        finding = _distrusted(reply.finding)
        if finding.kind is Kind.TIME_LIMIT and request.seconds < self.limits.call_seconds:
            finding = self._overtime(request.seconds, asleep=False)
        if reply.fatal or child.loading:
            self.close()
        if child.loading:
            finding = self._placed(finding, child.loading) if reply.fatal else finding
            if reply.fatal and self._leave_out(child.loading, finding):
                return self._call(request, purpose)
            self._unloadable = finding
        self.used[purpose] += child.used - before
        return finding

    def _ask(self, child: ChildProcess, request: Request) -> NetworkReply | RefusalReply:
        try:
            return child.ask(request, partial(self._tell_of_slow_call, request))
        except Overtime as overtime:
            return RefusalReply(self._overtime(request.seconds, overtime.asleep), fatal=True)
        except Refusal as refusal:
            return RefusalReply(refusal.finding, fatal=True)
        except BaseException:
            self.close()
            raise

    def _tell_of_slow_call(self, request: Request) -> None:
        if self.on_slow_call:
            call = f"{self.riddle.builder}({assignments(request.arguments)})"
            limit = counted(round(request.seconds, 1), "second")
            self.on_slow_call(f"{call} is still running. It will be stopped after {limit}.")

    def _start(self) -> ChildProcess:
        launcher = shared_launcher()
        if reason := launcher.cannot_apply(self.confinement):
            raise GraderFault(f"student code cannot be confined: {reason}")
        start = Start(
            program=self.program,
            builder=self.riddle.builder,
            defaults=dict(self.riddle.parameters),
            limits=self.limits,
            scratch=str(scratch.create(launcher.home, self.files)),
            confinement=self.confinement,
            by_the_clock=launcher.by_the_clock,
        )
        return ChildProcess(launcher, start, self.files)

    def _step(self, at: LoadingReply) -> Step | None:
        steps = self.program.steps if isinstance(self.program, Script) else ()
        return steps[at.step] if at.step is not None and 0 <= at.step < len(steps) else None

    def _leave_out(self, at: LoadingReply, finding: Finding) -> bool:
        """Go on without a statement that brought the child down, if it may not be needed."""
        script, step = self.program, self._step(at)
        if not (isinstance(script, Script) and step) or step.needs(at.statement):
            return False
        if at.step is None or at.statement is None or len(script.left_out) >= _LEFT_OUT:
            return False
        self.notes.append(f"{finding.cause} The statement in line {at.line} was left out.")
        left_out = (*script.left_out, LeftOut(at.step, at.statement, finding))
        self.program = replace(script, left_out=left_out)
        return True

    def _placed(self, finding: Finding, at: LoadingReply) -> Finding:
        if (step := self._step(at)) and step.label not in finding.cause:
            line = f", line {at.line}" if at.line else ""
            return replace(finding, cause=f"{step.label}{line}: {finding.cause}")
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
    """A child's finding, made fit to show. It cannot say that the files are unreadable."""
    return Finding(
        printable(finding.cause, _MESSAGE_LENGTH),
        printable(finding.advice, _MESSAGE_LENGTH),
        printable(finding.label, 60),
        Kind.OTHER if finding.kind is Kind.UNREADABLE else finding.kind,
    )
