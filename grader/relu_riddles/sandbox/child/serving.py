"""The main loop of a child: for each request, build a network and send it back."""

import socket
import sys
import warnings
from functools import partial
from typing import BinaryIO, NoReturn

import msgspec
import torch
from msgspec.structs import replace

from relu_riddles.capture.self_test import trouble_with_torch
from relu_riddles.model.blueprint import Blueprint
from relu_riddles.model.settings import Limits
from relu_riddles.sandbox import protocol
from relu_riddles.sandbox.child.building import build, seed_everything
from relu_riddles.sandbox.child.diagnosis import diagnose
from relu_riddles.sandbox.child.loading import Loader
from relu_riddles.sandbox.child.output import Output
from relu_riddles.sandbox.child.tameness import harmless_names
from relu_riddles.sandbox.child.timers import ClockTimer, CpuTimer
from relu_riddles.sandbox.child.watching import called_at, watch_torch
from relu_riddles.sandbox.protocol import Load, NetworkReply, RefusalReply, Request, Start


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
            hidden = torch.stack([-torch.relu(hidden[:, column]) for column in range(3)], dim=1)
            return torch.sigmoid((1 - hidden[:, 0] - 2 * hidden[:, 1] + 1) / 2)

    for turn in range(10):  # Python specialises code that has run a few times
        request = Request({}, Blueprint(2), [[0, 0]] * 2, thorough=turn == 0)
        protocol.decode_order(msgspec.json.encode(request))
        protocol.framed(build(Sample, request, {}, Limits()))
    harmless_names()


def serve(channel: socket.socket, inbox: BinaryIO, start: Start, output: Output) -> NoReturn:
    """Serve one program after another, until the grader goes."""
    timer = ClockTimer() if start.by_the_clock else CpuTimer()
    order = protocol.receive(inbox, protocol.decode_order)
    while True:
        assert isinstance(order, Load)
        loader = Loader(start, order, partial(protocol.send, channel))
        while isinstance(order := protocol.receive(inbox, protocol.decode_order), Request):
            protocol.send(channel, _answer(order, loader, timer, output))
        loader.unload()
        output.forget()
        called_at.clear()


def _answer(
    request: Request, loader: Loader, timer: ClockTimer | CpuTimer, output: Output
) -> NetworkReply | RefusalReply:
    reply: NetworkReply | RefusalReply
    cause = None
    try:
        timer.start(request.seconds)
        if loader.builder is None:
            seed_everything(request.seed)
            loader.load()
        reply = _build(loader, request)
        timer.stop()
    except BaseException as error:
        timer.stop()
        reply = diagnose(cause := loader.root_cause(error), loader.start.limits, output.written)
    return replace(reply, notes=loader.take_notes(cause), printed=output.news())


def _build(loader: Loader, request: Request) -> NetworkReply:
    defaults, limits = loader.order.defaults, loader.start.limits
    try:
        return build(loader.builder, request, defaults, limits)
    except NameError:
        if not loader.catch_up():
            raise
    return build(loader.builder, request, defaults, limits)
