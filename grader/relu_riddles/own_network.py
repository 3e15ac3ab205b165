"""The public function `given`. Builders call it too, so it imports little."""

import os
from functools import partial

import torch
from torch import nn

from relu_riddles.catalogue.pack import open_pack
from relu_riddles.model.given import GivenNetwork
from relu_riddles.student.own_variant import graders_folders, network_of
from relu_riddles.views.notebook import one_line_errors


@one_line_errors
def given(
    riddle: str,
    student: str | int,
    *,
    at: object = None,
    pack: str | os.PathLike[str] | None = None,
) -> nn.Sequential:
    """Return the network that a riddle gives to you: `given("needle", "your id")`.

    As the value of a notebook's cell, it shows its weights. `at` is an input to follow through it.
    """
    folder = os.fspath(pack) if pack else os.environ.get("RIDDLES_PACK")
    network = network_of(str(riddle), student, partial(open_pack, folder))
    if at is not None and not graders_folders():
        from relu_riddles.lab.explaining import way_through

        print(way_through(open_pack(folder).riddle(riddle).with_given(network), at))
    module = _as_module(network)
    if at is None:
        vars(module)["_repr_html_"] = partial(_page, folder, riddle, str(student), network)
    return module


def _as_module(network: GivenNetwork) -> nn.Sequential:
    layers: list[nn.Module] = []
    for weight, bias in network.layers:
        linear = nn.Linear(len(weight[0]), len(bias))
        linear.weight = nn.Parameter(torch.tensor(weight, dtype=torch.float32))
        linear.bias = nn.Parameter(torch.tensor(bias, dtype=torch.float32))
        layers += [linear, nn.ReLU()]
    return nn.Sequential(*layers[:-1])


def _page(folder: str | None, riddle: str, student: str, network: GivenNetwork) -> str:
    from relu_riddles.views.given import given_page

    return given_page(open_pack(folder).riddle(riddle).with_given(network), student, inline=True)
