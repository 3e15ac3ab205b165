"""The builder as it is handed out."""

import re
from collections.abc import Mapping

from relu_riddles.model.riddle import Riddle

STUB_LINE = "raise NotImplementedError  # replace this line with your network"
FIXED_STUB_LINE = "raise NotImplementedError  # replace this line with: return weights"


def signature_of(riddle: Riddle) -> str:
    parameters = ", ".join(f"{name}: int = {value}" for name, value in riddle.parameters.items())
    return f"{riddle.builder}({parameters})"


def without_zeros(text: str) -> str:
    """A builder's text, less the tensors that its stub lists, which are known only from a trace."""
    return re.sub(r'"[\w.]+":\s*torch\.zeros\([\d\s,()]*\),', "", text)


def stub_of(riddle: Riddle, tensors: Mapping[str, tuple[int, ...]] | None = None) -> str:
    """The `def` statement, with nothing above or below it."""
    if riddle.given:
        about = f"the pair (student, {riddle.given.answer}), where student is your id"
        return f'def {signature_of(riddle)} -> tuple:\n    """Return {about}."""\n    {STUB_LINE}'
    if riddle.is_fixed:
        lines = [
            '"""Set the numbers, as tensors or as lists, and end with `return weights`."""',
            "weights = {",
            *(f'    "{name}": torch.zeros({_sizes(s)}),' for name, s in (tensors or {}).items()),
            "}",
            FIXED_STUB_LINE,
        ]
        return "\n    ".join([f"def {signature_of(riddle)} -> dict:", *lines])
    blueprint = riddle.blueprint()
    shape = f"(batch, {'inputs' if callable(riddle.inputs) else blueprint.inputs})"
    result = f"(batch, {'outputs' if callable(riddle.outputs) else blueprint.outputs})"
    about = f"a network that maps a float tensor {shape} to {result}"
    about += " or (batch,)" * (result == "(batch, 1)")
    if blueprint.cell:
        about = "a cell: it has `initial_state`, and `forward(x, state)` gives (output, state)"
    return f'def {signature_of(riddle)} -> nn.Module:\n    """Return {about}."""\n    {STUB_LINE}'


def _sizes(shape: tuple[int, ...]) -> str:
    return ", ".join(map(str, shape)) or "()"
