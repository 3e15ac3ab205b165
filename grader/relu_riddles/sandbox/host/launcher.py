"""Start and stop children: forks of a warm server on Linux, fresh interpreters elsewhere."""

import os
import socket
import struct
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from contextlib import ExitStack, suppress
from functools import cache, cached_property
from multiprocessing.util import Finalize
from pathlib import Path
from typing import TYPE_CHECKING, Any

from relu_riddles.common.errors import GraderFault
from relu_riddles.sandbox.host import libraries, scratch

if TYPE_CHECKING:
    from relu_riddles.sandbox.protocol import Confinement

NUMBER = struct.Struct("i")
# A server is asked for a child, or for a copy of itself. Any other number is a process to end.
SPAWN, COPY = 0, -1

_INHERITED = ("LD_LIBRARY_PATH", "SYSTEMROOT", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


class Launcher(ABC):
    """Starts and ends children. `home` holds their scratch folders."""

    by_the_clock = False

    def __init__(self) -> None:
        self.home = Path(tempfile.mkdtemp(prefix=scratch.HOME_PREFIX)).resolve()
        self.log = self.home / "log"
        self.claim: object = None
        # Unlike atexit, this also runs at the end of a worker process.
        Finalize(self, self.close, exitpriority=0)

    def close(self) -> None:
        self.claim = None
        scratch.remove(self.home)

    @property
    def last_words(self) -> str:
        """The last line that a process logged before it ran any student code."""
        text = self.log.read_text("utf-8", "replace") if self.log.exists() else ""
        return "".join(text.splitlines()[-1:])

    @property
    @abstractmethod
    def missing_guards(self) -> str:
        """Why children cannot be confined here, or "" if they can."""

    def cannot_apply(self, confinement: "Confinement | None") -> str:
        """Why children cannot be confined like this. Whoever names a user has tested that."""
        return self.missing_guards if confinement and confinement.user is None else ""

    @abstractmethod
    def spawn(self) -> tuple[int, socket.socket]:
        """A new child's process id, and a connection to it."""

    @abstractmethod
    def reap(self, pid: int) -> int:
        """End the child, and return its exit code (negative for a signal)."""

    def _python(self, module: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
        paths = [*libraries.import_path(), libraries.PACKAGE.parent]
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
            "PATH": os.defpath,
            "PYTHONPATH": os.pathsep.join(map(str, paths)),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            # A thread pool does not survive a fork: the child's first large operation would hang.
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "MKL_NUM_THREADS": "1",
            "MALLOC_ARENA_MAX": "1",  # each further arena would take 64 MiB of the limit
            "CUDA_VISIBLE_DEVICES": "",
            "TORCHDYNAMO_DISABLE": "1",
            "MPLBACKEND": "agg",
            "USER": "student",
        }
        python = sys.executable
        if sys.platform == "win32":
            # A virtual environment's python.exe only starts the real one, as another process.
            environment["__PYVENV_LAUNCHER__"], python = python, sys._base_executable
            environment["PATH"] = os.environ.get("PATH", "")  # it leads to the libraries' DLLs
            environment |= dict.fromkeys(["TEMP", "TMP", "USERPROFILE"], str(self.home))
        with open(self.log, "ab") as log:
            return subprocess.Popen(
                [
                    python,
                    "-P",
                    "-s",
                    "-m",
                    f"relu_riddles.sandbox.host.{module}",
                    *arguments,
                ],
                cwd=self.home,
                env=environment,
                stdout=log,
                stderr=log,
                **options,
            )


class ForkLauncher(Launcher):
    """Forks children from a server, which ends itself and them when its socket closes.

    Given the launcher of the process that this one was forked from, it takes a copy of that one's
    server. So torch is loaded only once for all workers.
    """

    def __init__(self, inherited: "ForkLauncher | None" = None) -> None:
        super().__init__()
        self.control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.server: subprocess.Popen[bytes] | None = None
        with theirs:
            if inherited and inherited._send_copy(theirs, self.home):
                self.log = inherited.log
            else:
                self.server = self._python(
                    "fork_server",
                    str(theirs.fileno()),
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    start_new_session=True,
                )

    def _send_copy(self, control: socket.socket, home: Path) -> bool:
        """Ask for a copy of the server. That works once, and only while the server lives."""
        with suppress(OSError), self.control:
            socket.send_fds(self.control, [NUMBER.pack(COPY) + bytes(home)], [control.fileno()])
            return True
        return False

    @cached_property
    def missing_guards(self) -> str:
        return self._receive()[1:].decode()

    def spawn(self) -> tuple[int, socket.socket]:
        ours, theirs = socket.socketpair()
        with theirs, ExitStack() as on_failure:
            on_failure.enter_context(ours)
            pid = self._ask(SPAWN, [theirs.fileno()])
            on_failure.pop_all()
        return pid, ours

    def reap(self, pid: int) -> int:
        return self._ask(pid, [])

    def close(self) -> None:
        if self.server:
            self.server.kill()
            self.server.wait()
        self.control.close()
        super().close()

    def _ask(self, number: int, descriptors: list[int]) -> int:
        _ = self.missing_guards  # the server's greeting comes first
        try:
            socket.send_fds(self.control, [NUMBER.pack(number)], descriptors)
        except OSError as error:
            raise self._lost() from error
        return int(NUMBER.unpack(self._receive())[0])

    def _receive(self) -> bytes:
        try:
            if message := self.control.recv(4096):
                return message
        except OSError as error:
            raise self._lost() from error
        except KeyboardInterrupt:
            self._abandon()  # or the next request would be given this one's answer
            raise
        raise self._lost()

    def _abandon(self) -> None:
        self.close()
        shared_launcher.cache_clear()

    def _lost(self) -> GraderFault:
        why = self.last_words
        self._abandon()
        return GraderFault(f"the process that runs builders has stopped. {why}")


class PlainLauncher(Launcher):
    """Starts a fresh interpreter for each child, ahead of time, so that torch loads meanwhile."""

    missing_guards = "confinement needs Linux"
    by_the_clock = True  # macOS and Windows report a sleeping process as running

    def __init__(self) -> None:
        super().__init__()
        self.children: dict[int, subprocess.Popen[bytes]] = {}
        self._waiting = [self._start()]

    def spawn(self) -> tuple[int, socket.socket]:
        return self._waiting.pop() if self._waiting else self._start()

    def reap(self, pid: int) -> int:
        code = self._kill(pid)
        self._waiting = self._waiting or [self._start()]
        return code

    def close(self) -> None:
        while self._waiting:
            pid, channel = self._waiting.pop()
            self._kill(pid)
            channel.close()
        super().close()

    def _start(self) -> tuple[int, socket.socket]:
        ours, theirs = socket.socketpair()
        with theirs:
            if sys.platform == "win32":
                process = self._python("plain_child", stdin=subprocess.PIPE)
                with process.stdin as pipe:
                    pipe.write(theirs.share(process.pid))
            else:
                descriptor = theirs.fileno()
                process = self._python(
                    "plain_child", str(descriptor), pass_fds=[descriptor], stdin=subprocess.DEVNULL
                )
        self.children[process.pid] = process
        return process.pid, ours

    def _kill(self, pid: int) -> int:
        process = self.children.pop(pid)
        process.kill()
        return process.wait()


# They are kept for good: one that is collected would give up the lock on its owner's folder.
_inherited: list[ForkLauncher] = []


@cache
def shared_launcher() -> Launcher:
    """This process's launcher. It returns at once, so call it early and let torch load."""
    launcher = ForkLauncher(*_inherited[-1:]) if sys.platform == "linux" else PlainLauncher()
    launcher.claim = scratch.claim_home(launcher.home)
    return launcher


def _after_fork() -> None:
    if shared_launcher.cache_info().currsize and isinstance(own := shared_launcher(), ForkLauncher):
        _inherited.append(own)
    shared_launcher.cache_clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)
