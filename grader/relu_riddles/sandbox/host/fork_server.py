"""The fork server: it imports torch once and forks a child on request.

It sees no secret and no submission. Each child gets its work over a socket of its own.
"""

import ctypes
import gc
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from relu_riddles.sandbox.host import guards, scratch
from relu_riddles.sandbox.host.launcher import NUMBER, SPAWN
from relu_riddles.sandbox.protocol import Confinement

_MADV_COLLAPSE = 25
_MANY_FORKS = 4  # one self-check takes fewer, and would only wait for the huge pages


def main() -> None:
    control, home = socket.socket(fileno=int(sys.argv[1])), Path.cwd()
    children: set[int] = set()
    forks = 0
    # While torch loads, nothing watches the socket, and there is nothing yet to clean up.
    guards.signal_when_parent_dies(signal.SIGKILL)
    gc.disable()  # imports leave little garbage, and looking for it takes a fifth of their time
    from relu_riddles.sandbox.host import child_start

    try:
        child_start.warm_up()
        guards.signal_when_parent_dies(0)
        trouble = guards.self_test(home, Confinement([], []))
        gc.freeze()  # or a child's collector copies every page that it walks
        gc.enable()
        control.sendall(b"." + trouble.encode())
        while True:
            message, descriptors, _, _ = socket.recv_fds(control, NUMBER.size, 1)
            if not message:
                break
            (pid,) = NUMBER.unpack(message)
            if pid == SPAWN:
                if (forks := forks + 1) == _MANY_FORKS:
                    _use_huge_pages()
                children.add(answer := _spawn(descriptors[0], child_start.run_child))
            else:
                children.remove(pid)
                answer = _reap(pid)
            control.sendall(NUMBER.pack(answer))
    except ConnectionError:
        pass  # the grader was killed
    for pid in children:
        _reap(pid)
    scratch.remove(home)
    os._exit(0)


def _use_huge_pages() -> None:
    """Ask for huge pages. A fork copies an entry for each page, so it is three times as fast.

    It is only advice, which a kernel before 6.1 declines.
    """
    madvise = ctypes.CDLL(None).madvise
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        span, rights, _, _, inode, *_ = line.split()
        start, end = (int(address, 16) for address in span.split(b"-"))
        if (rights, inode) == (b"rw-p", b"0"):
            madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), _MADV_COLLAPSE)


def _spawn(channel: int, serve: Callable[[socket.socket], None]) -> int:
    if pid := os.fork():
        os.close(channel)
        return pid
    try:
        os.setpgid(0, 0)
        guards.signal_when_parent_dies(signal.SIGKILL)
        os.closerange(3, channel)
        os.closerange(channel + 1, 2**16)
        serve(socket.socket(fileno=channel))
    finally:
        os._exit(0)


def _reap(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)  # an unconfined child may have started others
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


if __name__ == "__main__":
    main()
