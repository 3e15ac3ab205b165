"""Record a module once more, so that all is different which a network must not depend on.

The batch has another size. What the first pass left behind is marked. And the real tensors show
every neuron as firing: that reaches the circuit only through a value that has left torch unseen.
"""

from typing import Any

import torch
from torch import Tensor

from relu_riddles.capture import refusals
from relu_riddles.capture.calling import Forward
from relu_riddles.capture.recorder import Arguments, Options, Recorder
from relu_riddles.capture.recording import Recording, record
from relu_riddles.capture.tape import Illegal, Tape
from relu_riddles.capture.torch_private import TorchOperation
from relu_riddles.model.circuit import Circuit


def second_circuit(forward: Forward, first: Recording) -> Circuit:
    old, shadows = first.recorder.tape, first.recorder.shadows
    shadows.mark_all(Illegal(refusals.remembers(forward.place, old.blueprint)))
    tape = Tape(len(old.neurons) + 2, old.inputs, old.blueprint, old.limits)
    return tape.circuit(record(forward, _Firing(tape, shadows), first.dtype).outputs)


class _Firing(Recorder):
    def follow(self, func: Any, op: TorchOperation, args: Arguments, kwargs: Options) -> Any:
        before = sum(map(len, self.tape.neurons))
        result = super().follow(func, op, args, kwargs)
        if not isinstance(result, Tensor) or not self.shadows.depends_throughout(result):
            return result
        fires = result.dtype == torch.bool or sum(map(len, self.tape.neurons)) > before
        return result.fill_(1) if fires else result
