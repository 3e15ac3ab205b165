"""The fork server: it imports torch once and forks a child on request.

It sees no secret and no submission. Each child gets its work over a socket of its own.
"""

import gc
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from relu_riddles.sandbox import guards, scratch
from relu_riddles.sandbox.launcher import NUMBER, SPAWN


def main() -> None:
    control, home = socket.socket(fileno=int(sys.argv[1])), Path.cwd()
    children: set[int] = set()
    # While torch loads, nothing watches the socket, and there is nothing yet to clean up.
    guards.signal_when_parent_dies(signal.SIGKILL)
    from relu_riddles.sandbox import child

    try:
        child.warm_up()
        guards.signal_when_parent_dies(0)
        trouble = guards.self_test(home)
        gc.freeze()  # or a child's collector copies every page that it walks
        control.sendall(b"." + trouble.encode())
        while True:
            message, descriptors, _, _ = socket.recv_fds(control, NUMBER.size, 1)
            if not message:
                break
            (pid,) = NUMBER.unpack(message)
            if pid == SPAWN:
                children.add(answer := _spawn(descriptors[0], child.serve))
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
