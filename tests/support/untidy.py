"""Make right answers untidy, in ways that must cost no points. All are model-written.

`untidy(rng)` first spoils the code of each answer, and then the way that it is saved.
"""

import io
import json
import re
import tarfile
from typing import NamedTuple

from support import SOLVED, STUBS, encoded, zipped

# ---- Ways to spoil one answer's code. Each takes the source and the builder's name.


def below(text):
    return lambda source, builder: f"{source}\n{text.replace('BUILDER', builder)}\n"


def above(text):
    return lambda source, _: source.replace("import torch\n", f"{text}\nimport torch\n", 1)


def in_forward(text):
    def change(source, _):
        return re.sub(r"( +)def forward\(.*\n", rf"\g<0>\1    {text}\n", source)

    return change


CODE = {
    "missing import": above("import torchvision.transforms as T"),
    "missing import beside torch": lambda s, _: s.replace("import torch\n", "import nope, torch\n"),
    "crash": below("print(BUILDER()(torch.tensor([5, 15, 3])))"),
    "assert": below("assert BUILDER() is None, 'my own test'"),
    "input": below("n = int(input('n? '))"),
    "unittest": below("import unittest\nunittest.main()"),
    "exit": below("import sys\nsys.exit(BUILDER())"),
    "syntax error": below("print 'done'"),
    "unclosed bracket": below("print(BUILDER("),
    "pip": above("!pip install torch"),
    "matplotlib": above("%matplotlib inline"),
    "get_ipython": above("get_ipython().run_line_magic('matplotlib', 'inline')"),
    "display": lambda s, b: re.sub(rf"(def {b}.*\n)", r"\1    display(1)\n", s),
    "stub below": below("def BUILDER():\n    raise NotImplementedError"),
    "no-break spaces": lambda s, _: s.replace("def ", "def\xa0").replace("\n    ", "\n\xa0 \xa0 "),
    "prints a mean": in_forward("print('mean', x.mean(), x.max().item(), f'{x[0, 0]:.2f}')"),
    "prints a relu": in_forward("print(torch.relu(x), x.sigmoid().tolist())"),
    "asserts": in_forward("assert not torch.isnan(x).any() and x.abs().max() < 2"),
    "keeps a value": in_forward("self.seen = (x.relu(), x.mean(0), (x > 0).sum(), x[0].abs())"),
}

# ---- Ways to save the answers. Each takes the sources by file name.


def cell(source, kind="code", count=None):
    return {"cell_type": kind, "source": source, "execution_count": count}


def book(cells, name="riddles.ipynb"):
    return STUBS | {name: json.dumps({"cells": list(cells)})}


def builder_of(name):
    return f"build_{name.removesuffix('.py')}"


def scratch(name):
    return f"def {builder_of(name)}(**_):\n    return nn.Linear(1, 1)"


def with_scratch_below(sources):
    wrong = [*map(scratch, sources), "class Min(nn.Module): pass", "SLOPE = 0"]
    return book(map(cell, [*sources.values(), *wrong]))


def out_of_order(sources):
    """Each builder returns a value that a cell above its source makes."""
    cells = []
    for name, source in sources.items():
        builder = builder_of(name)
        wrapper = f"def {builder}(*a, **k):\n    return kept_{builder}(*a, **k)"
        cells += [
            cell(f"kept_{builder} = make_{builder}"),
            cell(wrapper),
            cell(source.replace(builder, f"make_{builder}")),
        ]
    return book(cells)


def run_in_another_order(sources):
    """The cell with the right slope stands above one that was run before it."""
    cells = [cell(source, count=5 + index) for index, source in enumerate(sources.values())]
    first, builder = cells[0]["source"].split("\ndef", 1)
    return book(
        [
            cell(first, count=3),
            cell("SLOPE = 0", count=2),
            cell("def" + builder, count=4),
            *cells[1:],
        ]
    )


def exported(sources):
    same = (s.replace("Parity", "Net").replace("Min(", "Net(") for s in sources.values())
    return {"riddles.py": "".join(f"# In[{i}]:\n\n{s}\n" for i, s in enumerate(same))}


def written(sources):
    return book(cell(f"%%writefile {name}\n{source}") for name, source in sources.items())


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, data in encoded(files).items():
            info = tarfile.TarInfo(f"work/{name}")
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


SAVING = {
    "files": dict,
    "notebook": lambda sources: book(map(cell, sources.values())),
    "notebook as .py": lambda sources: book(map(cell, sources.values()), "riddles.py"),
    "wrong files beside": lambda s: book(map(cell, s.values())) | {n: scratch(n) for n in s},
    "equal files": lambda s: {f"b {n}": s[n] for n in s} | {f"a {n}": scratch(n) for n in s},
    "scratch below": with_scratch_below,
    "out of order": out_of_order,
    "run in another order": run_in_another_order,
    "exported": exported,
    "writefile": written,
    "writefile, with the files": lambda sources: written(sources) | sources,
    "tar": lambda sources: STUBS | {"work.tar.gz": tarred(sources)},
    "zip": lambda sources: {"work.zip": zipped(sources)},
}
# With these a person has to look. Each comes with the place that must be named.
HIDING = {
    "markdown": (lambda s: book([cell("x = 1"), cell(s, "markdown")]), "riddles.ipynb, cell 2"),
    "raw": (lambda s: book([cell(s, "raw")]), "riddles.ipynb, cell 1"),
    "another magic": (lambda s: book([cell(f"%%timeit\n{s}")]), "riddles.ipynb, cell 1"),
    "Def": (lambda s: {"min.py": s.replace("def build", "Def build")}, r"min.py, line \d+"),
    "no colon": (lambda s: {"min.py": s.replace("-> nn.Module:", "")}, r"min.py, line \d+"),
    "stray indent": (lambda s: {"a.py": f"x = 1\n def build_min():\n  {s!r}"}, "a.py, line 2"),
    "capital": (lambda s: {"a.py": s.replace("build_min", "Build_min")}, r"a.py, line \d+"),
    "comment": (lambda s: {"a.py": re.sub("(?m)^", "# ", s)}, r"a.py, line \d+"),
    "html": (lambda s: {"min.py.html": s.replace("def", "<b>def</b>")}, "min.py.html"),
    "text": (lambda s: {"answers.txt": s}, "answers.txt"),
    "7z": (lambda _: {"work.7z": b"7z\xbc\xaf"}, "work.7z"),
    "cut-off tar": (lambda s: {"work.tgz": tarred({"min.py": s})[:-40]}, "work.tgz"),
    "old copy": (
        lambda s: {"mine.zip": zipped({"riddles-submission.json": "{}", "min.py": s})},
        "mine.zip",
    ),
}


class Untidy(NamedTuple):
    """A submission, and the names of the ways in which it was made untidy."""

    files: dict[str, str | bytes]
    ways: list[str]


def spoiled(ways):
    sources = dict(SOLVED)
    for way in sorted(ways, key=lambda way: way == "no-break spaces"):
        sources = {name: CODE[way](source, builder_of(name)) for name, source in sources.items()}
    return sources


def untidy(rng, saving):
    ways = rng.sample(sorted(CODE), rng.randint(1, 4))
    return Untidy(SAVING[saving](spoiled(ways)), [saving, *ways])
