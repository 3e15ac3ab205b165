"""One student's builder for one riddle: call it as often as the checks ask, within the limits."""

from collections.abc import Mapping

from msgspec.structs import replace

from relu_riddles.common.errors import GraderFault
from relu_riddles.common.text import counted, printable
from relu_riddles.model.findings import Finding, Kind, Refusal
from relu_riddles.model.program import Program, Script
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.settings import Limits
from relu_riddles.sandbox.host import scratch
from relu_riddles.sandbox.host.launcher import shared_launcher
from relu_riddles.sandbox.host.process import ChildProcess, Overtime
from relu_riddles.sandbox.protocol import Confinement, NetworkReply, RefusalReply, Request, Start

_DROPPED_STEPS = 4
_MESSAGE_LENGTH = 1500


class SandboxedBuilder:
    """A builder in a child, which is replaced after anything that may have spoiled it."""

    def __init__(
        self,
        riddle: Riddle,
        program: Program,
        files: Mapping[str, bytes],
        limits: Limits,
        confinement: Confinement | None,
    ) -> None:
        self.riddle, self.program, self.files = riddle, program, files
        self.limits, self.confinement = limits, confinement
        self.used = 0.0
        self.notes: list[str] = []
        self.printed = ""
        self._child: ChildProcess | None = None
        self._unloadable: Finding | None = None
        self._dropped = 0
        self._used_for_advice = 0.0

    def build(self, request: Request) -> NetworkReply | Finding:
        left = self.limits.riddle_seconds - self.used
        if left <= 0 and not self._unloadable:
            return self._overtime(left, asleep=False)
        outcome, used = self._call(replace(request, seconds=min(left, self.limits.call_seconds)))
        self.used += used
        return outcome

    def build_for_advice(self, request: Request) -> NetworkReply | Finding | None:
        """A build that no score depends on. It has its own allowance; None when that is spent."""
        if self._used_for_advice > self.limits.call_seconds / 2:
            return None
        outcome, used = self._call(replace(request, seconds=self.limits.call_seconds))
        self._used_for_advice += used
        return outcome

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.end()

    def _call(self, request: Request) -> tuple[NetworkReply | Finding, float]:
        if self._unloadable:
            return self._unloadable, 0
        child = self._child = self._child or self._start()
        before = child.used
        reply = self._ask(child, request)
        self.notes += (printable(note, _MESSAGE_LENGTH) for note in reply.notes[:5])
        self.printed = printable(reply.printed, 2000 * self.limits.output_kb + 100) or self.printed
        if isinstance(reply, NetworkReply):
            return reply, child.used - before

        finding = _distrusted(reply.finding)
        if finding.kind is Kind.TIME_LIMIT and request.seconds < self.limits.call_seconds:
            finding = self._overtime(request.seconds, asleep=False)
        if reply.fatal or child.loading is not None:
            self.close()
        if child.loading is not None:
            if self._drop_step(child.loading, finding):
                return self._call(request)
            self._unloadable = finding = self._placed(finding, child.loading)
        return finding, child.used - before

    def _ask(self, child: ChildProcess, request: Request) -> NetworkReply | RefusalReply:
        try:
            return child.ask(request)
        except Overtime as overtime:
            return RefusalReply(self._overtime(request.seconds, overtime.asleep), fatal=True)
        except Refusal as refusal:
            return RefusalReply(refusal.finding, fatal=True)
        except BaseException:
            self.close()
            raise

    def _start(self) -> ChildProcess:
        launcher = shared_launcher()
        if self.confinement and launcher.missing_guards:
            raise GraderFault(f"student code cannot be confined: {launcher.missing_guards}")
        start = Start(
            program=self.program,
            builder=self.riddle.builder,
            defaults=dict(self.riddle.parameters),
            inputs=len(self.riddle.inputs),
            limits=self.limits,
            scratch=str(scratch.create(launcher.home, self.files)),
            confinement=self.confinement,
        )
        return ChildProcess(launcher, start, self.files)

    def _drop_step(self, index: int, finding: Finding) -> bool:
        """Go on without a notebook cell that brought the child down, if it may not be needed."""
        script = self.program
        if not isinstance(script, Script) or self._dropped >= _DROPPED_STEPS:
            return False
        if not (0 <= index < len(script.steps) and script.steps[index].optional):
            return False
        self._dropped += 1
        self.notes.append(f"Part of {script.steps[index].label} was left out. {finding.cause}")
        self.program = replace(script, steps=script.steps[:index] + script.steps[index + 1 :])
        return True

    def _placed(self, finding: Finding, index: int) -> Finding:
        steps = self.program.steps if isinstance(self.program, Script) else ()
        if 0 <= index < len(steps) and steps[index].label not in finding.cause:
            return replace(finding, cause=f"{steps[index].label}: {finding.cause}")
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
    """A child's finding, made fit to show. It cannot blame the files or the grader."""
    return Finding(
        printable(finding.cause, _MESSAGE_LENGTH),
        printable(finding.advice, _MESSAGE_LENGTH),
        printable(finding.label, 60),
        Kind.OTHER if finding.kind in (Kind.UNREADABLE, Kind.GRADER_FAULT) else finding.kind,
    )
