"""The process in which student code runs. Nothing that it says is trusted."""

import os
import shutil
import signal
import socket
import sys
import tempfile
import warnings
from typing import BinaryIO, NoReturn, TypeVar

import msgspec
import torch

from relu_riddles.sandbox import places, protocol
from relu_riddles.sandbox.building import build, generators_state, seed_everything, watch_torch
from relu_riddles.sandbox.diagnosis import OutOfTime, diagnose
from relu_riddles.sandbox.loading import Loader
from relu_riddles.sandbox.output import Output
from relu_riddles.sandbox.protocol import HEADER, Built, Loading, Refused, Request, Start
from relu_riddles.settings import Limits

T = TypeVar("T")


def warm_up() -> None:
    """Do once, before any fork, the work that torch leaves until first use."""
    warnings.simplefilter("ignore")
    watch_torch()

    class Sample(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.layer = torch.nn.Linear(3, 3)
            self.layer.load_state_dict(self.layer.state_dict())

        def forward(self, x: torch.Tensor) -> torch.Tensor:
            hidden = self.layer(torch.cat((x, x[:, :1].abs()), dim=1)).relu()
            return torch.sigmoid((1 - hidden[:, 0] - 2 * hidden[:, 1] + 1) / 2)

    for _ in range(10):  # Python specialises code that has run a few times
        request = msgspec.json.decode(msgspec.json.encode(Request({}, [[0, 0]])), type=Request)
        protocol.framed(build(Sample, request, {}, 2, Limits()))
        generators_state()
    msgspec.json.Decoder(Start)


def serve(channel: socket.socket) -> None:
    inbox = channel.makefile("rb")
    start = _receive(inbox, Start)
    output = _settle_in(start)
    channel.sendall(b".")
    loader = Loader(start, lambda step: protocol.send(channel, Loading(step)))
    while True:
        request = _receive(inbox, Request)
        reply: Built | Refused
        try:
            _set_timer(request.seconds)
            if loader.builder is None:
                seed_everything(request.seed)
                seeded = generators_state()
                loader.load()
                drew = generators_state() != seeded
            reply = build(loader.builder, request, start.defaults, start.inputs, start.limits)
            reply = msgspec.structs.replace(reply, drew_while_loading=drew)
            _set_timer(0)
        except BaseException as error:
            _set_timer(0)
            reply = diagnose(loader.root_cause(error), start.limits, output.written)
        notes, printed = loader.take_notes(), output.news()
        protocol.send(channel, msgspec.structs.replace(reply, notes=notes, printed=printed))


def _settle_in(start: Start) -> Output:
    output = Output(1000 * start.limits.output_kb)
    output.take_over()
    os.chdir(start.scratch)
    for name in ("HOME", "USERPROFILE", "TMPDIR", "MPLCONFIGDIR", "TORCHINDUCTOR_CACHE_DIR"):
        os.environ[name] = start.scratch
    tempfile.tempdir = start.scratch
    sys.dont_write_bytecode = True
    places.student_code.clear()
    if sys.platform == "linux":
        from relu_riddles.sandbox import guards

        guards.limit_resources(start.limits)
        if start.readable is not None:
            guards.confine(start.scratch, start.readable, start.listable)
            # No file's mode can be changed from here on, and `shutil.copy` need not fail for that.
            shutil.copymode = shutil.copystat = lambda *_, **__: None
    return output


def _set_timer(seconds: float) -> None:
    """A courtesy, to name the line. The limit itself is enforced from outside."""
    if sys.platform != "win32":
        if seconds:
            signal.signal(signal.SIGPROF, _out_of_time)
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _out_of_time(*_: object) -> NoReturn:
    raise OutOfTime


def _receive(inbox: BinaryIO, kind: type[T]) -> T:
    if len(header := inbox.read(HEADER.size)) < HEADER.size:
        os._exit(0)
    return msgspec.json.decode(inbox.read(HEADER.unpack(header)[0]), type=kind)


def _main() -> None:
    """As a fresh interpreter, where there is no fork server."""
    warm_up()
    if sys.platform == "win32":
        serve(socket.fromshare(sys.stdin.buffer.read()))
    else:
        serve(socket.socket(fileno=int(sys.argv[1])))


if __name__ == "__main__":
    _main()
