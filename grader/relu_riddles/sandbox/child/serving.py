"""The main loop of a child: for each request, build a network and send it back."""

import socket
import sys
import warnings
from functools import partial
from typing import BinaryIO, NoReturn

import msgspec
import torch

from relu_riddles.capture.self_test import trouble_with_torch
from relu_riddles.model.blueprint import Blueprint
from relu_riddles.model.settings import Limits
from relu_riddles.sandbox import protocol
from relu_riddles.sandbox.child.building import (
    build,
    generators_state,
    seed_everything,
    watch_torch,
)
from relu_riddles.sandbox.child.diagnosis import diagnose
from relu_riddles.sandbox.child.loading import Loader
from relu_riddles.sandbox.child.output import Output
from relu_riddles.sandbox.child.timers import ClockTimer, CpuTimer
from relu_riddles.sandbox.protocol import NetworkReply, RefusalReply, Request, Start


def warm_up() -> None:
    """Do once, before any fork, the work that torch leaves until first use."""
    warnings.simplefilter("ignore")
    if trouble := trouble_with_torch():
        sys.exit(trouble)  # the grader reports the last line of this process's log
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
        sent = msgspec.json.encode(Request({}, Blueprint(2), [[0, 0]] * 2))
        request = msgspec.json.decode(sent, type=Request)
        protocol.framed(build(Sample, request, {}, Limits()))
        generators_state()
    msgspec.json.Decoder(Start)


def serve(channel: socket.socket, inbox: BinaryIO, start: Start, output: Output) -> NoReturn:
    loader = Loader(start, partial(protocol.send, channel))
    timer = ClockTimer() if start.by_the_clock else CpuTimer()
    while True:
        request = protocol.receive(inbox, Request)
        reply: NetworkReply | RefusalReply
        try:
            timer.start(request.seconds)
            if loader.builder is None:
                seed_everything(request.seed)
                seeded = generators_state()
                loader.load()
                drew = generators_state() != seeded
            reply = _build(loader, request, start)
            reply = msgspec.structs.replace(reply, drew_while_loading=drew)
            timer.stop()
        except BaseException as error:
            timer.stop()
            reply = diagnose(loader.root_cause(error), start.limits, output.written)
        notes, printed = loader.take_notes(), output.news()
        protocol.send(channel, msgspec.structs.replace(reply, notes=notes, printed=printed))


def _build(loader: Loader, request: Request, start: Start) -> NetworkReply:
    try:
        return build(loader.builder, request, start.defaults, start.limits)
    except NameError:
        if not loader.catch_up():
            raise
    return build(loader.builder, request, start.defaults, start.limits)
