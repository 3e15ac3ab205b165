"""The grader's end of one child: ask, wait, and hold it to its time."""

import math
import signal
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from relu_riddles.common.errors import GraderFault
from relu_riddles.model.deadline import Deadline
from relu_riddles.model.findings import Kind, Refusal
from relu_riddles.sandbox import protocol
from relu_riddles.sandbox.host import scratch
from relu_riddles.sandbox.host.launcher import Launcher
from relu_riddles.sandbox.protocol import (
    HEADER,
    Load,
    LoadingReply,
    NetworkReply,
    RefusalReply,
    Request,
    Start,
)

_POLL_SECONDS = 0.05
_SLOW_SECONDS = 1.5
_GRACE_SECONDS = 0.5  # for the child to say on which line its time ran out
_WALL_FACTOR = 20  # the backstop is far off, so that a busy machine fails nobody
_START_SECONDS = 300
_DYING_SECONDS = 5
# The kernel's limits count from a child's start, so it is shared only while it has used little.
_SHARED_SECONDS, _SHARED_MEMORY = 4, 1 / 50
_WINDOWS_CRASH, _WINDOWS_ABORT = 0xC0000000, 0xC0000409  # exit codes
_MOST_MESSAGES = 100_000  # for one request
_ASLEEP = (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)


class Overtime(Exception):
    def __init__(self, asleep: bool) -> None:
        self.asleep = asleep


class ChildProcess:
    """A running child. `used` is its CPU time and sleep, but not time spent waiting for a core.

    `loading` is the statement of its script that it last said it was running.
    """

    def __init__(
        self, launcher: Launcher, start: Start, files: Mapping[str, bytes], deadline: Deadline
    ) -> None:
        self.launcher, self.start, self.files, self._deadline = launcher, start, files, deadline
        self.used = 0.0
        self.loading: LoadingReply | None = None
        self._inbox = bytearray()
        self._exit_code: int | None = None
        self._tame = False
        self.pid, self.channel = launcher.spawn()
        try:
            self.channel.settimeout(_START_SECONDS)
            protocol.send(self.channel, start)
            # The child sends this before any student code runs, so its absence is our fault.
            if self.channel.recv(1) != b".":
                raise ConnectionError("it could not set up its guards")
            self.channel.settimeout(_POLL_SECONDS)
            self._process = psutil.Process(self.pid)
            self._cpu, self._memory = self._cpu_seconds(), self._memory_in_use()
        except (OSError, psutil.Error) as error:
            self.end()
            raise GraderFault(launcher.last_words or f"a child did not start: {error}") from error

    @property
    def is_as_new(self) -> bool:
        """Whether another program would fare here as it would in a fresh child."""
        if self._exit_code is not None or not self._tame or self.used > _SHARED_SECONDS:
            return False
        with suppress(psutil.Error):
            grown = self._memory_in_use() - self._memory
            return grown <= _SHARED_MEMORY * self.start.limits.memory_mib * 2**20
        return False

    def load(self, order: Load) -> None:
        """Name the program that the next requests are for. It runs with the first of them."""
        self._tame = False
        with suppress(OSError):  # if the child has died, waiting for it will show that
            protocol.send(self.channel, order)

    def ask(self, request: Request, when_slow: Callable[[], None]) -> NetworkReply | RefusalReply:
        """After Overtime or a Refusal, do not ask this child again."""
        seconds = request.seconds
        self._allowed = self.used + seconds
        self._slow_at, self._when_slow = self.used + _SLOW_SECONDS, when_slow
        self._polled = time.monotonic()
        self._backstop = self._polled + _WALL_FACTOR * (seconds + _GRACE_SECONDS)
        self._worked, self._seconds = 0.0, seconds
        with suppress(OSError):  # if it has died or stopped reading, waiting will show that
            protocol.send(self.channel, request)
        reply = self._reply(request)
        self._charge(time.monotonic() - self._polled if self.start.by_the_clock else 0)
        if isinstance(reply, NetworkReply) and self.used > self._allowed:
            raise Overtime(asleep=self._mostly_slept)
        return reply

    def end(self) -> int:
        if self._exit_code is None:
            self._exit_code = 0
            try:
                self._exit_code = self.launcher.reap(self.pid)
            finally:
                self.channel.close()
                scratch.remove(Path(self.start.scratch))
        return self._exit_code

    def _reply(self, request: Request) -> NetworkReply | RefusalReply:
        for _ in range(_MOST_MESSAGES):
            (size,) = HEADER.unpack(self._read(HEADER.size))
            if size > protocol.largest_reply(self.start.limits):
                raise protocol.forged(f"its length of {size:,} bytes passes the size limit")
            reply = protocol.decode_reply(self._read(size), request.blueprint, self.start.limits)
            if not isinstance(reply, LoadingReply):
                return reply
            self.loading, self._tame = None if reply.passage is None else reply, reply.tame
        raise protocol.forged(f"it passes the limit of {_MOST_MESSAGES:,} messages")

    def _read(self, size: int) -> bytes:
        while len(self._inbox) < size:
            try:
                if not (data := self.channel.recv(2**16)):
                    raise self._death()
                self._inbox += data
            except TimeoutError:
                pass
            except ConnectionError:
                raise self._death() from None
            if time.monotonic() - self._polled >= _POLL_SECONDS:
                self._poll()
        data = bytes(self._inbox[:size])
        del self._inbox[:size]
        return data

    def _poll(self) -> None:
        self._deadline.require_time()
        before, self._polled = self._polled, time.monotonic()
        try:
            asleep = self.start.by_the_clock or self._is_asleep()
            grown = self.start.by_the_clock and self._memory_in_use() - self._memory
        except psutil.Error:
            raise self._death() from None
        # A long gap between polls means that this process was held up, not that the child slept.
        self._charge(min(self._polled - before, 2 * _POLL_SECONDS) if asleep else 0)
        if self.used > self._slow_at:
            self._slow_at = math.inf
            self._when_slow()
        if self.used > self._allowed + _GRACE_SECONDS:
            raise Overtime(self._mostly_slept if self.start.by_the_clock else asleep)
        if grown > self.start.limits.memory_mib * 2**20:  # there the system sets no limit
            raise protocol.out_of_memory(self.start.limits)
        if self._polled > self._backstop:
            raise GraderFault("the machine was too busy to give a builder its CPU time")
        if scratch.overfull(Path(self.start.scratch), self.files, self.pid):
            raise Refusal(
                f"Your code passed the limit on what it may write: {scratch.SPARE_ENTRIES:,} "
                f"files and {scratch.SPARE_BYTES // 2**20} MiB.",
                "A builder needs to write no files.",
                kind=Kind.DISK_LIMIT,
            )

    def _is_asleep(self) -> bool:
        """Whether all its threads sleep. One that waits for a core is not the child's fault."""
        if self._process.status() not in _ASLEEP:
            return False
        for thread in Path(f"/proc/{self.pid}/task").glob("*/stat"):
            with suppress(OSError):
                if thread.read_bytes().rpartition(b")")[2].split()[0] in (b"R", b"D"):
                    return False
        return True

    def _charge(self, waited: float) -> None:
        """Charge the CPU time since the last charge, or the time `waited` if that is more."""
        with suppress(psutil.Error):
            before, self._cpu = self._cpu, self._cpu_seconds()
            self.used += max(self._cpu - before, waited)
            self._worked += self._cpu - before

    @property
    def _mostly_slept(self) -> bool:
        return self._worked < self._seconds / 10

    def _cpu_seconds(self) -> float:
        times = self._process.cpu_times()
        return times.user + times.system

    def _memory_in_use(self) -> int:
        """The kind of memory that the limit counts: all that is mapped, if the kernel sets it."""
        memory = self._process.memory_info()
        return int(memory.rss if self.start.by_the_clock else memory.vms)

    def _has_ended(self) -> bool:
        """Whether the child is gone. It closes its connection a moment before that."""
        deadline = time.monotonic() + _DYING_SECONDS
        with suppress(psutil.Error):
            while self._process.is_running() and self._process.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    return False
                time.sleep(0.002)
        return True

    def _death(self) -> Refusal | GraderFault:
        ended, code = self._has_ended(), self.end()
        if not ended:
            return protocol.crash("it closed its connection to the grader")
        if code >= _WINDOWS_CRASH:
            aborted = code == _WINDOWS_ABORT
            return protocol.crash(
                "Aborted (SIGABRT)" if aborted else "Segmentation fault (SIGSEGV)"
            )
        if code >= 0:
            return Refusal(
                f"Your code ended its own process with exit code {code} before it gave a network.",
                "Take out any call of os._exit().",
                "exit",
            )
        name = next((s.name for s in signal.Signals if s == -code), f"signal {-code}")
        if name == "SIGKILL":  # a confined child cannot send this to itself
            return GraderFault(
                "its process was killed from outside, perhaps because memory ran out"
            )
        return protocol.crash(f"{signal.strsignal(-code)} ({name})")
