"""The child processes of one submission. Its riddles share a child for as long as that is safe."""

from collections.abc import Mapping
from contextlib import suppress

from relu_riddles.common.errors import GraderFault
from relu_riddles.model.deadline import Deadline
from relu_riddles.model.settings import Limits
from relu_riddles.sandbox.host import scratch
from relu_riddles.sandbox.host.launcher import shared_launcher
from relu_riddles.sandbox.host.process import ChildProcess
from relu_riddles.sandbox.protocol import Confinement, Load, Start


class Children:
    """Lends out children. Two submissions never share one of these, and so never share a child."""

    def __init__(self, limits: Limits, confinement: Confinement | None, deadline: Deadline) -> None:
        self.limits, self.confinement, self.deadline = limits, confinement, deadline
        self._idle: ChildProcess | None = None

    def lend(self, order: Load, files: Mapping[str, bytes]) -> ChildProcess:
        """A child that has a copy of these files, and no trace of an earlier program."""
        if self._idle and self._idle.files == files:
            child, self._idle = self._idle, None
        else:
            child = self._start(files)
        child.load(order)
        return child

    def take_back(self, child: ChildProcess) -> None:
        self.close()
        self._idle = child
        if not child.is_as_new:
            self.close()

    def close(self) -> None:
        child, self._idle = self._idle, None
        with suppress(GraderFault):  # its results are in, and a new server will be started
            if child:
                child.end()

    def _start(self, files: Mapping[str, bytes]) -> ChildProcess:
        launcher = shared_launcher()
        if reason := launcher.cannot_apply(self.confinement):
            raise GraderFault(f"student code cannot be confined: {reason}")
        folder = str(scratch.create(launcher.home, files))
        start = Start(self.limits, folder, self.confinement, launcher.by_the_clock)
        return ChildProcess(launcher, start, files, self.deadline)
