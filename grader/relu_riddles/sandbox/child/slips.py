"""Rules of the diagnosis. Each looks at the student's own objects before it names a slip."""

import inspect
import io
import re
from contextlib import redirect_stdout, suppress
from difflib import get_close_matches

import torch
from torch import Tensor, nn

from relu_riddles.capture import locations, lost_rows
from relu_riddles.capture.refusals import UnevenRows, WrongOutput
from relu_riddles.common.text import counted
from relu_riddles.model.findings import Finding
from relu_riddles.model.size import TooLarge
from relu_riddles.sandbox.child.error_scene import ErrorScene
from relu_riddles.sandbox.child.watching import called_at

WEIGHT_SHAPE = (
    "The weight of nn.Linear(inputs, outputs) is 2-D with the shape (outputs, inputs), one row per "
    "output, and its bias has the shape (outputs,)."
)
_OF_SHAPES = (RuntimeError, IndexError, ValueError, UnevenRows, WrongOutput)
_IMPORTS = {
    "torch": "import torch",
    "nn": "from torch import nn",
    "F": "import torch.nn.functional as F",
    "np": "import numpy as np",
    "math": "import math",
}


def asks_for_a_gpu(scene: ErrorScene) -> Finding | None:
    if not re.search(r"\b(CUDA|NVIDIA|MPS)\b|support for mps", scene.words):
        return None
    advice = "The grader has no GPU, and runs your network on the CPU."
    if place := called_at.get("set_default_device"):
        cause = "torch.set_default_device puts every new tensor on a GPU."
        return scene.finding(f"{advice} Take that call out.", "asks for a GPU", cause, place)
    return scene.finding(f"{advice} Take out what names the device there.", "asks for a GPU")


def misspelt_method(scene: ErrorScene) -> Finding | None:
    """A method that nothing calls, such as `_init_` or `foward`."""
    modules = [*scene.variables(nn.Module), *([scene.forward.module] if scene.forward else [])]
    for members in (vars(type(module)) for module in modules):
        own = {name: place for name, f in members.items() if (place := locations.of_function(f))}
        for wanted in ("__init__", "forward"):
            close = [name for name in own if _resembles(name, wanted)]
            if close and wanted not in members and _misses_method(scene, wanted):
                cause = f"nothing calls the method `{close[0]}`."
                underscores = ", with two underscores on each side" * (wanted == "__init__")
                advice = f"Its name must be `{wanted}`{underscores}."
                return scene.finding(advice, "misspelt method", cause, own[close[0]])
    return None


def _resembles(name: str, wanted: str) -> bool:
    return bool(get_close_matches(name.strip("_").lower(), [wanted.strip("_")], 1, 0.8))


def _misses_method(scene: ErrorScene, name: str) -> bool:
    if name == "forward":
        return 'required "forward"' in scene.words
    return bool(re.search(r"has no attribute|__init__\(\)|`initial_state` is missing", scene.words))


def wrong_parameters(scene: ErrorScene) -> Finding | None:
    if not (forward := scene.forward):
        return None
    method, given = forward.module.forward, ["x", "state"][: 1 + forward.blueprint.cell]
    wanted, label = f"`forward(self, {', '.join(given)})`", "parameters of forward"
    names = list(inspect.signature(method).parameters)
    if len(given) == 2 and names == given[::-1]:
        cause = "`forward` takes the state first, but the grader gives it the input first."
        return scene.finding(f"Write {wanted}.", label, cause, forward.place)
    try:
        inspect.signature(method).bind(*given)
    except TypeError:
        cause = f"`forward` has other parameters than the grader gives it. It must be {wanted}."
        advice = "All inputs arrive in the one tensor x, a column for each: the first is x[:, 0]."
        return scene.finding(advice, label, cause, forward.place)
    return None


def layer_used_as_a_function(scene: ErrorScene) -> Finding | None:
    """`nn.ReLU(z)` takes the tensor for its first setting, and raises no error."""
    for layer in locations.recent_layers if scene.forward else ():
        if any(isinstance(vars(layer).get(key), Tensor) for key in ("inplace", "negative_slope")):
            name = type(layer).__name__
            return scene.finding(
                f"Write {'torch.relu(z)' if name == 'ReLU' else f'nn.{name}()(z)'}.",
                "layer used as a function",
                f"nn.{name}(z) makes a new layer, and does not apply it to z.",
                locations.of_layer(layer),
            )
    return None


def misshapen_weight(scene: ErrorScene) -> Finding | None:
    """torch takes a weight of any shape, and fails only much later."""
    if not scene.forward or not isinstance(scene.error, _OF_SHAPES):
        return None
    for layer in [*scene.variables(nn.Linear), *scene.forward.module.modules()]:
        if not isinstance(layer, nn.Linear):
            continue
        wanted = (layer.out_features, layer.in_features)
        name, shape = "weight", tuple(layer.weight.shape)
        if shape == wanted and layer.bias is not None and layer.bias.numel() != 1:
            name, shape, wanted = "bias", tuple(layer.bias.shape), wanted[:1]  # type: ignore[assignment]
        if shape != wanted and (name, shape) != ("bias", (1, *wanted)):
            fault = "transposed" if shape[::-1] == wanted else "misshapen"
            fault = "1-D" if len(shape) < len(wanted) else fault
            return scene.finding(
                WEIGHT_SHAPE,
                "weight shape",
                f"the {name} of {_spelling(layer)} is {fault}: its shape is {shape}, not {wanted}.",
                locations.of_layer(layer),
            )
    return None


def rows_taken_for_inputs(scene: ErrorScene) -> Finding | None:
    if not scene.forward or isinstance(scene.error, NameError | TooLarge):
        return None
    certain, suspect = lost_rows.trace(scene.forward, scene.limits)
    slip = certain or (suspect if isinstance(scene.error, _OF_SHAPES) else None)
    return slip.finding if slip else None


def layer_does_not_fit(scene: ErrorScene) -> Finding | None:
    """A Linear that is given another number of columns than it takes, or another type."""
    frame = next((f for f in scene.frames if isinstance(f.f_locals.get("self"), nn.Linear)), None)
    if not frame or not isinstance(given := frame.f_locals.get("input"), Tensor):
        return None
    layer, label = frame.f_locals["self"], "tensor shape"
    made = locations.of_layer(layer)
    what = (
        f"this {_spelling(layer)}" if made == scene.place else f"the {_spelling(layer)} of {made}"
    )
    if given.ndim == 1:
        cause = f"{what} is given a 1-D tensor, and needs the shape (batch, {layer.in_features})."
        return scene.finding("x[:, 0] is 1-D, while x[:, :1] stays 2-D.", label, cause)
    if given.shape[-1] != layer.in_features:
        cause = f"{what} is given {counted(given.shape[-1], 'number')} for each example."
        advice = "In nn.Linear(inputs, outputs), `inputs` must be how many numbers arrive."
        return scene.finding(advice, label, cause)
    if not given.is_floating_point():
        cause = f"{what} is given a tensor of {given.dtype}, and needs floats."
        return scene.finding("Add .float() to the comparison before it.", "mixed dtypes", cause)
    return None


def fits_one_size_of_batch(scene: ErrorScene) -> Finding | None:
    """It runs if the batch has as many rows as columns, or only one."""
    if not (forward := scene.forward) or not isinstance(scene.error, RuntimeError | IndexError):
        return None
    for rows in dict.fromkeys([1, forward.inputs]):
        with suppress(Exception), torch.no_grad(), redirect_stdout(io.StringIO()):
            forward(torch.ones(rows, forward.inputs, dtype=forward.stored_dtype))
            return scene.finding(
                f"It runs on a batch of {counted(rows, 'row')}, and must run on any number of "
                "rows. len(x) and x.shape[0] count the examples, and x.shape[1] counts the inputs.",
                "size of the batch",
            )
    return None


def _spelling(layer: nn.Linear) -> str:
    return f"nn.Linear({layer.in_features}, {layer.out_features})"


def undefined_name(scene: ErrorScene) -> Finding | None:
    if not isinstance(scene.error, NameError) or not (name := scene.error.name):
        return None
    frame = scene.frames[0]
    owner = frame.f_locals.get("self")
    if name in _IMPORTS:
        advice = f"Add the line `{_IMPORTS[name]}` at the top."
    elif hasattr(owner, name):
        advice = f"Write `self.{name}`."
    elif owner is not None and name in _variables(scene):
        advice = (
            f"`{name}` is known only inside another function. Hand it to your class when you make "
            f"the module, keep it there with `self.{name} = {name}`, and use `self.{name}`."
        )
    elif library := next((m for m in (torch, nn) if name in vars(m)), None):
        advice = f"Write `{library.__name__.removeprefix('torch.')}.{name}`."
    elif close := get_close_matches(name, [*_variables(scene), *frame.f_globals], 1):
        advice = f"Did you mean `{close[0]}`?"
    else:
        advice = "Check its spelling, and that it is defined or imported."
    return scene.finding(advice, "undefined name")


def _variables(scene: ErrorScene) -> list[str]:
    """Those of the failing function, of the student's other functions, and of its class."""
    frame = scene.frames[0]
    functions = [*frame.f_globals.values(), *vars(type(frame.f_locals.get("self"))).values()]
    codes = [function.__code__ for function in functions if locations.of_function(function)]
    return [name for code in [frame.f_code, *codes] for name in code.co_varnames]


def missing_attribute(scene: ErrorScene) -> Finding | None:
    if not isinstance(scene.error, AttributeError):
        return None
    if "'NoneType'" in scene.words:
        layers = (layer for layer in locations.recent_layers if isinstance(layer, nn.Linear))
        lacks = any(x.bias is None for x in layers) and "bias" in scene.frames[0].f_code.co_names
        advice = "A layer that is made with bias=False has no bias to set."
        return scene.finding(advice, "missing bias") if lacks else None
    name = scene.words.rpartition("no attribute '")[2].partition("'")[0]
    owner = scene.error.obj
    if isinstance(owner, nn.Module) and locations.of_function(owner.forward):
        own = sorted(f"`{n}`" for n in set(dir(owner)) - set(dir(nn.Module())) if n[0] != "_")
        advice = f"No line has run that sets `self.{name}`."
        has = f" Your module has {', '.join(own[:8])}." if own else ""
        return scene.finding(advice + has, "misspelt name")
    known = {known.lower(): known for known in dir(owner) if not known.startswith("_")}
    if close := get_close_matches(name.lower(), known, 1, 0.8):
        return scene.finding(f"Did you mean `{known[close[0]]}`?", "misspelt name")
    return None
