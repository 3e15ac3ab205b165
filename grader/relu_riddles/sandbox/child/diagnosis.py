"""Turn an exception in student code into a cause and advice."""

import errno
import re

import torch
from msgspec.structs import replace
from torch import nn

from relu_riddles.capture import locations
from relu_riddles.capture.refusals import WEIGHT_SHAPE
from relu_riddles.common.text import counted, kind_of, printable
from relu_riddles.model.findings import Finding, Kind, Refusal
from relu_riddles.model.settings import Limits
from relu_riddles.sandbox.child.output import AskedForInput
from relu_riddles.sandbox.protocol import RefusalReply, crash, out_of_memory

_MISFIT = "weight shape"
# The first pattern that matches "ErrorName: message" gives the label and the advice.
_KNOWN = [
    (
        r"\b(CUDA|NVIDIA|MPS)\b|support for mps|'MPS' backend",
        "asks for a GPU",
        'The grader has no GPU, and runs your network on the CPU. Take out .cuda() or .to("cuda").',
    ),
    (
        r"Sigmoid\.__init__\(\) takes",
        "layer used as a function",
        "nn.Sigmoid() makes a layer, and takes no tensor. To apply it, write torch.sigmoid(z).",
    ),
    (
        r"\b(max|min)(imum)?\(\).*(must be Tensor, not|invalid combination)",
        "number for a tensor",
        "To compare with a number, write z.clamp(min=0) or z.clamp(max=0).",
    ),
    (
        r"cannot assign .* as parameter",
        "tensor assigned to a parameter",
        "Wrap the tensor in nn.Parameter(...), or write into the layer's own with "
        "`layer.weight.copy_(...)` under `with torch.no_grad():`.",
    ),
    (
        r"leaf Variable that requires grad",
        "in-place write without no_grad",
        "Put writes to a parameter inside `with torch.no_grad():`.",
    ),
    (
        r"same dtype|[Ee]xpected scalar type|must be floating|Only Tensors of floating point"
        r"|cast to the desired output type|[Ff]ound dtype",
        "integer or mixed dtypes",
        "All weights need one float dtype. torch.tensor([[1, 2]]) holds integers (Long): write "
        "[[1.0, 2.0]]. numpy gives float64 (Double), while layers are float32: add .float().",
    ),
    (
        r"(Missing|Unexpected) key\(s\) in state_dict",
        "state dict keys",
        "The keys must be just those of `model.state_dict()`: print them and compare.",
    ),
    (
        r"shapes cannot be multiplied|size mismatch|must match the size|must match the existing"
        r"|must be a matrix|match the broadcast shape|inconsistent tensor size",
        _MISFIT,
        "The input has the shape (batch, inputs), and the size of the batch can differ each time.",
    ),
    (
        r"index -?\d+ is out of bounds for dimension",
        "index out of bounds",
        "Indices start at 0: x[:, 0] is the first input, and x[:, 1] is the second.",
    ),
    (
        r'"bitwise_\w+" not implemented|unsupported operand type\(s\) for \^',
        "logic on floats",
        "`^`, `&` and `|` work on the bits of integers, and a network cannot use them. For a power "
        "of a constant, write 2**k.",
    ),
    (
        r"must be Tensor, not (Linear|Sequential|ReLU)",
        "layer for a tensor",
        "That function takes a tensor, and you gave it a layer. To put layers one after the other, "
        "write nn.Sequential(first, second), as in nn.Sequential(layer, nn.ReLU()).",
    ),
    (
        r"Dimension out of range|same number of dimensions|too many indices",
        "tensor shape",
        "The input has the shape (batch, inputs). x[:, 0] is 1-D, while x[:, :1] stays 2-D.",
    ),
    (
        r"must be Tensor, not (list|int|float)|has to be a tensor|expected torch.Tensor",
        "list for a tensor",
        "Turn it into a tensor first, with torch.tensor(...).",
    ),
    (
        r"before Module.__init__|has no attribute '_(modules|parameters)'",
        "missing super().__init__()",
        "Start your module's __init__ with `super().__init__()`.",
    ),
    (
        r'missing the required "forward"',
        "missing forward",
        "Give your module a method `forward(self, x)`, indented inside the class.",
    ),
    (
        r"is not a Module subclass",
        "not a layer",
        "nn.Sequential takes layers one by one, each with its brackets: nn.ReLU(), not nn.ReLU "
        "or torch.relu, and *layers for a list.",
    ),
    (
        r"^ModuleNotFoundError",
        "missing module",
        "Use installed libraries only, and hand in any module of your own with your answer.",
    ),
    (
        r"^FileNotFoundError",
        "missing file",
        "Hand the file in with your answer, and open it by a relative path.",
    ),
    (
        r"^PermissionError|Operation not permitted|Permission denied|^URLError|^gaierror",
        "blocked by the sandbox",
        "Your code runs confined: it can read only its own files and the libraries, and it cannot "
        "use the network, start a process or signal one.",
    ),
    (
        r"^SyntaxError: .*(never closed|unexpected EOF|unterminated triple)",
        "syntax error",
        "Close the bracket or the quotes. If they should be there, the file may be cut off.",
    ),
    (r"^(Syntax|Indentation|Tab)Error", "syntax error", "Python cannot read that line."),
    (r"^NameError", "undefined name", "Check its spelling, and that it is defined or imported."),
]


class OutOfTime(BaseException):
    """Raised at the time limit. It is no Exception, so `except Exception` lets it pass."""


def is_fatal(error: BaseException) -> bool:
    """Whether the child must not go on after this error."""
    return isinstance(error, OutOfTime) or _out_of_memory(error) or _disk_full(error)


def diagnose(error: BaseException, limits: Limits, printed: int) -> RefusalReply:
    finding = error.finding if isinstance(error, Refusal) else _explain(error, limits, printed)
    place = "" if isinstance(error, Refusal) else _place(error)
    cause = f"{place}: {finding.cause}" if place else finding.cause
    return RefusalReply(replace(finding, cause=printable(cause, 1000)), is_fatal(error))


def not_a_module(result: object) -> Refusal:
    if result is None:
        what, advice = "nothing (None)", "End the builder with `return model`."
    elif type(result).__name__ == "_IncompatibleKeys":
        what = "the result of load_state_dict"
        advice = "Call model.load_state_dict(...) on a line of its own, then `return model`."
    elif isinstance(result, type) and issubclass(result, nn.Module):
        what, advice = "a class", f"Create an object of the class: `return {result.__name__}()`."
    elif isinstance(result, torch.Tensor):
        what, advice = "a tensor", "Return the network itself. The grader gives it its inputs."
    else:
        what = kind_of(result)
        advice = "Use nn.Sequential(...), or subclass nn.Module and compute in its `forward`."
    return Refusal(f"Your builder returned {what}, not a torch.nn.Module.", advice, "no module")


def _explain(error: BaseException, limits: Limits, printed: int) -> Finding:
    if isinstance(error, OutOfTime):
        limit = counted(limits.call_seconds, "second")
        flood = f", with {printed // 10**6:,} MB of output printed" if printed >= 10**6 else ""
        cause = f"Your code was still running at the time limit of {limit} for one call{flood}."
        return Finding(
            cause, "Look for an endless loop, or work that grows too fast.", kind=Kind.TIME_LIMIT
        )
    if _out_of_memory(error):
        return out_of_memory(limits).finding
    if _disk_full(error):
        return Finding("The temporary folder is full.", kind=Kind.GRADER_FAULT)
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        cause = "Your code passed the limit on the size of a file."
        return Finding(cause, "A builder needs to write no files.", kind=Kind.DISK_LIMIT)
    if isinstance(error, OSError) and "access violation" in str(error):  # ctypes, on Windows
        return crash("Segmentation fault (SIGSEGV)").finding
    if isinstance(error, AskedForInput):
        cause = "Your code waits for input(), but nobody types while it is graded."
        return Finding(cause, "Use the builder's arguments instead.", "input()")
    if isinstance(error, SystemExit):
        return Finding("Your code called exit().", "A builder has to return its network.", "exit")

    message = " ".join(str(error.msg if isinstance(error, SyntaxError) else error).split())
    cause = f"{type(error).__name__}: {message}".removesuffix(": ").rstrip(".") + "."
    for pattern, label, advice in _KNOWN:
        if re.search(pattern, cause):
            if label == _MISFIT and any(isinstance(x, nn.Linear) for x in locations.recent_layers):
                advice = f"{advice} {WEIGHT_SHAPE}"
            return Finding(cause, advice, label)
    if isinstance(error, NotImplementedError) and _raised_by_student(error):
        advice = "Replace that `raise` with your network, and return it."
        return Finding(
            "The builder still raises NotImplementedError.", advice, kind=Kind.NOT_ATTEMPTED
        )
    advice = "Run that line yourself to see the whole error." if _place(error) else ""
    return Finding(cause, advice, type(error).__name__)


def _out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or (
        isinstance(error, RuntimeError | OSError)
        and bool(re.search("allocate memory|bad_alloc|not enough memory", str(error)))
    )


def _disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def _place(error: BaseException) -> str:
    if isinstance(error, SyntaxError) and (name := locations.label(error.filename or "")):
        return f"{name}, line {error.lineno}"
    return locations.of_error(error)


def _raised_by_student(error: BaseException) -> bool:
    frame = error.__traceback__
    while frame and frame.tb_next:
        frame = frame.tb_next
    return bool(frame and locations.label(frame.tb_frame.f_code.co_filename))
