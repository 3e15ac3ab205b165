"""The first steps of a child process: it confines itself before it runs any student code."""

import gc
import os
import shutil
import socket
import sys
import tempfile
from typing import NoReturn

from relu_riddles.sandbox import protocol
from relu_riddles.sandbox.child.output import Output
from relu_riddles.sandbox.child.serving import serve, warm_up
from relu_riddles.sandbox.protocol import Start

__all__ = ["run_child", "warm_up"]


def run_child(channel: socket.socket) -> NoReturn:
    inbox = channel.makefile("rb")
    start = protocol.receive(inbox, protocol.decode_start)
    output = _settle_in(start)
    channel.sendall(b".")
    serve(channel, inbox, start, output)


def _settle_in(start: Start) -> Output:
    output = Output(1000 * start.limits.output_kb)
    output.take_over()
    os.chdir(start.scratch)
    for name in ("HOME", "USERPROFILE", "TMPDIR", "MPLCONFIGDIR", "TORCHINDUCTOR_CACHE_DIR"):
        os.environ[name] = start.scratch
    tempfile.tempdir = start.scratch
    sys.dont_write_bytecode = True
    gc.set_threshold(5000)  # capture makes many short-lived objects, and few cycles
    if sys.platform == "linux":
        from relu_riddles.sandbox.host import guards

        guards.limit_resources(start.limits)
        if start.confinement:
            guards.confine(start.scratch, start.confinement)
            # No file's mode can be changed from here on, and `shutil.copy` need not fail for that.
            shutil.copymode = shutil.copystat = lambda *_, **__: None
    return output
