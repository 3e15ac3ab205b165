"""Errors whose own words settle the cause. Each has a pattern, a label, and its advice.

The first pattern that matches "ErrorName: message" counts.
"""

KNOWN_ERRORS = [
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
        r"|match the broadcast shape|inconsistent tensor size",
        "tensor shape",
        "The shapes of two tensors on that line do not fit together.",
    ),
    (
        r"index -?\d+ is out of bounds for dimension",
        "index out of bounds",
        "Indices start at 0, so the last one is the size minus 1: x[:, 0] is the first column.",
    ),
    (
        r'"bitwise_xor\w*" not implemented|unsupported operand type\(s\) for \^',
        "logic on floats",
        "`^` works on the bits of integers, and a network cannot use it. For a power of a "
        "constant, write 2**k.",
    ),
    (
        r'"bitwise_\w+" not implemented|operand type\(s\) for [&|]|(Subtraction|Negation).*bool',
        "logic on floats",
        "A network cannot use `&`, `|` or `~`. Put each comparison in brackets, turn it into a "
        "number with .float(), and compute with those numbers.",
    ),
    (
        r"must be Tensor, not (Linear|Sequential|ReLU)",
        "layer for a tensor",
        "That function takes a tensor, and you gave it a layer. To put layers one after the other, "
        "write nn.Sequential(first, second), as in nn.Sequential(layer, nn.ReLU()).",
    ),
    (
        r"Dimension out of range|same number of dimensions|too many indices|must be a matrix",
        "tensor shape",
        "A tensor there has more or fewer dimensions than that line needs. x[:, 0] is 1-D, while "
        "x[:, :1] stays 2-D.",
    ),
    (
        r"'(builtin_function_or_)?method'|not (builtin_function_or_)?method",
        "method not called",
        "A method there is not called: write .float(), with the brackets, and not .float.",
    ),
    (
        r"must be Tensor, not (list|int|float)|has to be a tensor|expected torch.Tensor"
        r"|'Tensor' and 'list'|'list' and 'Tensor'",
        "list for a tensor",
        "Turn it into a tensor first, with torch.tensor(...).",
    ),
    (
        r"\w\.\w+\(\) takes \d positional arguments? but",
        "parameters of a method",
        "A method's first parameter is `self`. After that, it needs one for each argument.",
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
    (
        r"^RecursionError",
        "endless recursion",
        "A function calls itself without end. In `forward`, self(x) calls `forward` again.",
    ),
    (r"^(Syntax|Indentation|Tab)Error", "syntax error", "Python cannot read that line."),
]
