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
from functools import partial
from pathlib import Path

from relu_riddles.sandbox.host import guards, scratch
from relu_riddles.sandbox.host.launcher import COPY, NUMBER, SPAWN
from relu_riddles.sandbox.protocol import Confinement

_LONGEST_MESSAGE = 8192
_MADV_COLLAPSE = 25
_MANY_FORKS = 4  # one self-check takes fewer, and would only wait for the huge pages


def main() -> None:
    # While torch loads, nothing watches the socket, and there is nothing yet to clean up.
    guards.signal_when_parent_dies(signal.SIGKILL)
    gc.disable()  # imports leave little garbage, and looking for it takes a fifth of their time
    from relu_riddles.sandbox.host import child_start

    child_start.warm_up()
    trouble = guards.self_test(Path.cwd(), Confinement([], []))
    gc.freeze()  # or a child's collector copies every page that it walks
    gc.enable()
    _serve(child_start.run_child, trouble, Path.cwd(), socket.socket(fileno=int(sys.argv[1])))


def _serve(
    run_child: Callable[[socket.socket], None], trouble: str, home: Path, control: socket.socket
) -> None:
    """Answer one launcher until it has gone, and then clean up after it."""
    guards.signal_when_parent_dies(0)
    children: set[int] = set()
    copies: set[int] = set()
    forks = 0
    with suppress(ConnectionError):  # the grader was killed
        control.sendall(b"." + trouble.encode())
        while True:
            message, descriptors, _, _ = socket.recv_fds(control, _LONGEST_MESSAGE, 1)
            if not message:
                break
            (number,) = NUMBER.unpack_from(message)
            if number == COPY:
                copies = {pid for pid in copies if not os.waitpid(pid, os.WNOHANG)[0]}
                its_home = Path(os.fsdecode(message[NUMBER.size :]))
                copies.add(_spawn(descriptors[0], partial(_serve, run_child, trouble, its_home)))
            elif number == SPAWN:
                if (forks := forks + 1) == _MANY_FORKS:
                    _use_huge_pages()
                children.add(pid := _spawn(descriptors[0], run_child))
                control.sendall(NUMBER.pack(pid))
            else:
                children.remove(number)
                control.sendall(NUMBER.pack(_reap(number)))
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
