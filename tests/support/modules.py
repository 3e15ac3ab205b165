"""Modules for the tests of capture."""

import linecache
from functools import cache
from unittest.mock import patch

import numpy as np
import pytest
import torch
from torch import nn

from relu_riddles.capture import locations
from relu_riddles.capture.calling import Forward
from relu_riddles.capture.module import capture
from relu_riddles.capture.recording import record_in_any_dtype
from relu_riddles.model.blueprint import Blueprint
from relu_riddles.model.settings import Limits
from relu_riddles.sandbox.child.building import build
from relu_riddles.sandbox.child.diagnosis import diagnose
from relu_riddles.sandbox.child.watching import watch_torch
from relu_riddles.sandbox.protocol import Request

POINTS = np.random.default_rng(0).uniform(-5, 5, (40, 2)).tolist()
W = torch.tensor([[1.0, -2.0], [0.5, 3.0]], dtype=torch.float64)


class Function(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function
        self.register_buffer("says_float64", W)

    def forward(self, x):
        return self.function(x)


def captured(module, thorough=True, **limits):
    return capture(module, Blueprint(2), POINTS, Limits(**limits), thorough)[0]


def recorded(module, blueprint):
    """What the recorder alone reads, with no comparison against torch."""
    recording = record_in_any_dtype(Forward(module, blueprint), Limits())
    return recording.recorder.tape.circuit(recording.outputs)


_watch_once = cache(watch_torch)


def refusal_of(source, **blueprint):
    """What a child says of a min.py that gives no network. It is run here, to save a process."""
    _watch_once()
    locations.forget()
    locations.student_code["min.py"] = "min.py"
    names, request = {}, Request({}, Blueprint(2, **blueprint), POINTS[:4], thorough=True)
    with patch.dict(linecache.cache, {"min.py": (0, None, source.splitlines(True), "min.py")}):
        exec(compile(source, "min.py", "exec"), names)
        with pytest.raises(Exception) as raised:
            build(names["build_min"], request, {}, Limits())
        return diagnose(raised.value, Limits(), printed=0).finding
