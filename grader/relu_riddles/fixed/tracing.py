"""Trace an author's module into a graph, and hold that graph against torch."""

import copy
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from math import prod
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace
from torch import nn

from relu_riddles.fixed.filled import Filled
from relu_riddles.fixed.plan import Plan
from relu_riddles.fixed.recorder import Doorway, GraphRecorder
from relu_riddles.fixed.signs import require_defined
from relu_riddles.fixed.values import TracedValue, Unbounded
from relu_riddles.fixed.wiring import Wiring
from relu_riddles.model.claim import Span
from relu_riddles.model.domains import Shape
from relu_riddles.model.graph import BlockKind, Graph, NodeBlock, Pass

MOST_NODES = 100_000

_ACTIVATIONS = ("relu", "leaky_relu", "sigmoid", "tanh", "silu", "gt", "ge", "heaviside")
_GATES = {  # in the order in which torch works them out
    (nn.LSTM, nn.LSTMCell): ["input gate", "forget gate", "candidate", "output gate", "tanh(c)"],
    (nn.GRU, nn.GRUCell): ["reset gate", "update gate", "candidate"],
}
_SAMPLES = 8

Inputs = dict[Shape, Sequence[Span]]  # for each shape, the values of its numbers


class Untraceable(Exception):
    """The message says what is wrong with the architecture."""


def trace(architecture: Any, inputs: Inputs, is_cell: bool, tokens: bool) -> Graph:
    """Tokens come as integers, and all else as floats. If that fails, the other is tried."""
    whole = all(span.whole for spans in inputs.values() for span in spans)
    dtypes = [torch.long, torch.float32][:: 1 if tokens else -1][: 1 + whole]
    errors = []
    for dtype in dtypes:
        try:
            with _plain_torch():
                graph = _Tracer(_module(architecture, seed=0), is_cell, dtype).graph(inputs)
                _compare(graph, _module(architecture, seed=1), inputs, dtype)
            return graph
        except Unbounded as what:
            raise Untraceable(f"it uses {what}, which cannot be bounded") from None
        except Untraceable:
            raise
        except Exception as error:
            errors.append(f"it raises {type(error).__name__}: {error}")
    raise Untraceable(errors[0])


@contextmanager
def _plain_torch() -> Iterator[None]:
    """Without mkldnn, an LSTM is made of small operations."""
    with warnings.catch_warnings(action="ignore"), torch.random.fork_rng([]), torch.no_grad():
        before, torch.backends.mkldnn.enabled = torch.backends.mkldnn.enabled, False  # type: ignore[assignment]
        try:
            yield
        finally:
            torch.backends.mkldnn.enabled = before


def _module(architecture: Any, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    module = copy.deepcopy(architecture) if isinstance(architecture, nn.Module) else architecture()
    if not isinstance(module, nn.Module):
        raise Untraceable("it must be an nn.Module, or a function that returns one")
    return module.eval()


def _free(module: nn.Module) -> dict[str, nn.Parameter]:
    return {name: tensor for name, tensor in module.named_parameters() if tensor.requires_grad}


class _Tracer:
    def __init__(self, module: nn.Module, is_cell: bool, dtype: torch.dtype) -> None:
        self.module, self.dtype, self.wiring = module, dtype, Wiring()
        self.recorder = GraphRecorder(self.wiring, self._note_operation)
        self.initial_state = tuple(module.initial_state.tolist()) if is_cell else ()  # type: ignore[operator]
        self._inside: list[tuple[str, nn.Module]] = []
        self._seen: dict[tuple[str, BlockKind], list[Any]] = defaultdict(list)
        self._gates = 0
        for path, part in module.named_modules():
            part.register_forward_pre_hook(partial(self._enter, path))
            part.register_forward_hook(partial(self._leave, path))

    def graph(self, inputs: Inputs) -> Graph:
        free, start = _free(self.module), 0
        if not free:
            raise Untraceable("it has no parameter for a student to set")
        for tensor in free.values():
            self._mark(tensor, "weight", start)
            start += tensor.numel()
        passes = [self._pass(shape, spans) for shape, spans in inputs.items()]
        require_defined(self.wiring, (n for own in passes for n in (*own.output.nodes, *own.state)))
        named = dict(self.module.named_parameters(remove_duplicate=False))
        fixed = [
            n for n in self.module.state_dict() if n not in named or not named[n].requires_grad
        ]
        tensors = {name: tuple(tensor.shape) for name, tensor in free.items()}
        return _pruned(Graph(tensors, self.wiring.nodes, passes, self.initial_state, tuple(fixed)))

    def _mark(self, tensor: torch.Tensor, operation: str, start: int) -> list[int]:
        nodes = [self.wiring.leaf(operation, start + i) for i in range(tensor.numel())]
        self.recorder.write(tensor, np.array([TracedValue.of(self.wiring, node) for node in nodes]))
        return nodes

    def _pass(self, shape: Shape, spans: Sequence[Span]) -> Pass:
        given = [torch.tensor(_samples(spans)[:1]).to(self.dtype).reshape(1, *shape)]
        nodes = self._mark(given[0], "input", 0)
        self.recorder.whole = {node for node, span in zip(nodes, spans, strict=True) if span.whole}
        if self.initial_state:
            given.append(torch.tensor([self.initial_state]))
            self._mark(given[1], "input", prod(shape))
        self._seen.clear()
        try:
            with Doorway(self.recorder), self.recorder:
                result = self.module(*given)
        except Unbounded as what:
            path = self._inside[-1][0] if self._inside else ""
            raise Unbounded(f"{what} in `{path}`" if path else what) from None
        output, *state = map(self.recorder.read, _results(result, given))
        return Pass(
            shape,
            _block("output", "output", output[0, ...]),
            tuple(value.node for values in state for value in values.flat),
            tuple(self._shown()),
        )

    def _enter(self, path: str, part: nn.Module, _: object) -> None:
        self._inside.append((path, part))
        self._gates = 0

    def _leave(self, path: str, part: nn.Module, _: object, result: Any) -> None:
        self._inside.pop()
        first, *others = result if isinstance(result, tuple) else [result]
        name = f"{path}.h" if isinstance(part, nn.RNNCellBase) else path
        if path and isinstance(first, torch.Tensor) and self.recorder.follows(first):
            self._seen[name, "layer"].append(self.recorder.read(first))
        if isinstance(part, nn.LSTMCell) and self.recorder.follows(others):
            self._seen[f"{path}.c", "layer"].append(self.recorder.read(others[0]))

    def _note_operation(self, operation: str, values: Any) -> None:
        if len(self.wiring.nodes) > MOST_NODES:
            raise Untraceable(f"it is too large: its passes compute over {MOST_NODES:,} numbers")
        path, part = self._inside[-1]
        gates = next((names for kinds, names in _GATES.items() if isinstance(part, kinds)), None)
        kind: BlockKind
        if operation.endswith("_softmax"):
            name, kind = "attention", "attention"
        elif operation not in _ACTIVATIONS:
            return
        elif gates:
            name, kind = gates[self._gates % len(gates)], "gate"
            self._gates += 1
        else:
            name, kind = operation if len(operation) > 2 else "step", "activation"
        self._seen[f"{path}.{name}".lstrip("."), kind].append(values)

    def _shown(self) -> Iterator[NodeBlock]:
        """What was seen several times under one name gets a first axis for that."""
        for (name, kind), arrays in self._seen.items():
            arrays = [values[0, ...] if values.shape[:1] == (1,) else values for values in arrays]
            alike = [values for values in arrays if values.shape == arrays[0].shape]
            values = np.stack(alike) if len(alike) > 1 else alike[0]
            if all(value.kept == self.wiring.one and not value.unknown for value in values.flat):
                yield _block(name, kind, values)


def _block(name: str, kind: BlockKind, values: Any) -> NodeBlock:
    return NodeBlock(name, kind, values.shape, tuple(value.node for value in values.flat))


def _results(result: Any, given: list[torch.Tensor]) -> list[torch.Tensor]:
    results = list(result) if isinstance(result, tuple) else [result]
    if len(results) != len(given) or not all(
        isinstance(tensor, torch.Tensor) and tensor.shape[:1] == given[0].shape[:1]
        for tensor in results
    ):
        wanted = "(output, new state)" if len(given) > 1 else "one tensor"
        raise Untraceable(f"its forward must return {wanted}, with the batch as the first axis")
    if [tensor.shape for tensor in results[1:]] != [tensor.shape for tensor in given[1:]]:
        raise Untraceable("its new state must have the shape of the old one")
    return results


def _pruned(graph: Graph) -> Graph:
    blocks = [block for own in graph.passes for block in (own.output, *own.shown)]
    roots = [*(n for b in blocks for n in b.nodes), *(n for p in graph.passes for n in p.state)]
    wiring = Wiring()
    copies = wiring.copy(graph.nodes, roots, lambda node: wiring.leaf(node.operation, node.detail))
    return replace(graph, nodes=wiring.nodes, passes=[own.moved(copies) for own in graph.passes])


def _samples(spans: Sequence[Span]) -> Any:
    """A few inputs. The first two are the corners."""
    low = np.array([min(span.high or 0, 0) - 3 if span.low is None else span.low for span in spans])
    high = np.array(
        [max(span.low or 0, 0) + 3 if span.high is None else span.high for span in spans]
    )
    shares = np.random.default_rng(0).random((_SAMPLES, len(spans)))
    shares[:2] = [[1], [0]]
    points = low.astype(float) + shares * (high - low).astype(float)
    return np.where([span.whole for span in spans], points.round(), points).astype(np.float32)


def _compare(graph: Graph, module: nn.Module, inputs: Inputs, dtype: torch.dtype) -> None:
    """A safety net: with other weights and on a batch, the graph gives what torch gives."""
    free = _free(module)
    for tensor in free.values():
        tensor.normal_(0, 0.5)
    filled = Filled(graph, {name: tensor.flatten().tolist() for name, tensor in free.items()})
    for shape, spans in inputs.items():
        given = [torch.tensor(_samples(spans)).to(dtype).reshape(-1, *shape)]
        given += [torch.randn(_SAMPLES, len(graph.initial_state))] if graph.initial_state else []
        columns = torch.cat([tensor.flatten(1).double() for tensor in given], 1).numpy().T
        results = _results(module(*given), given)
        theirs = torch.cat([tensor.reshape(_SAMPLES, -1).double() for tensor in results], 1).numpy()
        own = filled.pass_for(shape)
        values = Plan(filled.wiring, [*own.output.nodes, *own.state]).floats(
            dict(enumerate(columns))
        )
        ours = np.stack(np.broadcast_arrays(columns[0], *values)[1:], 1)
        if not np.allclose(ours, theirs, rtol=0, atol=1e-3 * (1 + abs(ours).max())):
            raise Untraceable(
                "its output depends on more than one example and the parameters: on the other "
                "rows of a batch, on a random tensor that is no parameter, or on a NaN"
            )
