"""Right answers to all riddles, as people really save them."""

import json

from support import ROOT, SOLVED, STUBS, min_answer, notebook, zipped

# One check of each riddle shows which code was read. A class in tests/course gets all of them.
BASIC = ("less_than.accuracy", "min.tight_budget", "is_even.accuracy")
MIN = SOLVED["min.py"]
OTHERS = {name: source for name, source in SOLVED.items() if name != "min.py"}
BLANK_NOTEBOOK = (ROOT / "exercises" / "riddles.ipynb").read_text()
WRONG_MIN = min_answer("a + torch.relu(b - a)")


def filled_in(text, answers):
    content = json.loads(text)
    for cell in content["cells"]:
        name = cell.get("id", "").removesuffix("_answer") + ".py"
        cell["source"] = answers.get(name, cell["source"])
    return json.dumps(content)


def each(change):
    return {name: change(source) for name, source in SOLVED.items()}


def in_cells(*cells):
    return OTHERS | {"riddles.ipynb": notebook(*cells)}


LITTER = {"__MACOSX/w/._min.py": b"\0\5", "w/.DS_Store": b"\0", "w/Thumbs.db": b"\0"}
SAVED = {
    "renamed": {f"My {name[:-3]} (1).py": source for name, source in SOLVED.items()},
    "upper case": {name.upper(): source for name, source in SOLVED.items()},
    "notepad's ending": {f"{name}.txt": source for name, source in SOLVED.items()},
    "subfolder": {f"作业 [final]/é/{name}": source for name, source in SOLVED.items()},
    "one file": {"all.py": "\n".join(SOLVED.values())},
    "mac zip": {"w.zip": zipped({f"w/{n}": s for n, s in SOLVED.items()} | LITTER)},
    "windows zip": {"w.ZIP": zipped({f"w\\{n}": s for n, s in SOLVED.items()})},
    "zip in a zip": {"outer.zip": zipped({"inner.zip": zipped(SOLVED)})},
    "bom and crlf": each(lambda s: s.replace("\n", "\r\n").encode("utf-8-sig")),
    "coding line": each(lambda s: f"# coding: latin-1\n# café\n{s}".encode("latin-1")),
    "main block": each(lambda s: f"{s}\nif __name__ == '__main__':\n    input()\n"),
    "own module": OTHERS | {"min.py": "from parts.nets import build_min", "parts/nets.py": MIN},
    "own helper": OTHERS
    | {"min.py": min_answer("f(a, b)", top="from util import f")}
    | {"util.py": "def f(a, b): return a - (a - b).relu()"},
    "a script that tries it": SOLVED | {"try.py": "from min import build_min\nbuild_min()"},
    "copy beside the stub": OTHERS | {"min.py": STUBS["min.py"], "min copy.py": MIN},
    "an older attempt": SOLVED | {"min_old.py": WRONG_MIN},
    "checkpoints": SOLVED | {".ipynb_checkpoints/min-checkpoint.py": WRONG_MIN},
    "files beside a blank notebook": SOLVED | {"riddles.ipynb": BLANK_NOTEBOOK},
    "notebook beside stubs": STUBS | {"riddles.ipynb": filled_in(BLANK_NOTEBOOK, SOLVED)},
    "renamed notebook": {"Untitled1.ipynb": notebook(*SOLVED.values()).encode("utf-8-sig")},
    "duplicated cell": in_cells(WRONG_MIN, MIN, MIN),
    "stub below the answer": in_cells(MIN, STUBS["min.py"]),
    "imports deleted": in_cells(min_answer().partition("nn\n")[2]),
    "magics": in_cells(
        "%matplotlib inline\n!pip install torch\ntorch?", f"%%time\n{MIN}", "%%bash\nls"
    ),
    "other cells fail": in_cells("1 / 0", "def (", "while True: pass", MIN, "input()", "exit()"),
    "tried in its own cell": in_cells(f"{MIN}\nbuild_min()(3)\nwhile True: build_min()"),
    "set in another cell": in_cells(
        "K = {}", "K['k'] = 1", min_answer("a - K['k'] * (a - b).relu()")
    ),
    "own train": in_cells(
        "from relu_riddles import check, train",
        min_answer(builder="return model"),
        "def train(): return Net()\nmodel = train()\ncheck(build_min)",
    ),
    "check in a file": OTHERS | {"min.py": f"{MIN}from relu_riddles import *\ncheck(build_min)"},
    "mended below": in_cells(
        min_answer("a - K * (a - b).relu()", top="K = 5"), "K = 1", STUBS["is_even.py"]
    ),
    "set by a function": in_cells(
        "def setup():\n global K\n K = 1\nsetup()", min_answer("a - K * (a - b).relu()")
    ),
    "%run": in_cells("!pip list \\\n  -v\n%run nets.py", "def build_min(): return Min()")
    | {"nets.py": MIN.partition("def build_min")[0]},
    "touched stub": in_cells(MIN) | {"min.py": "def build_min():\n    pass"},
    "backup folder": OTHERS | {"Min.py": MIN, "old/min.py": WRONG_MIN},
    "torchscript": in_cells(min_answer(builder="return torch.jit.script(Net())")),
    "other parameters": SOLVED
    | {"less_than.py": SOLVED["less_than.py"].replace("threshold", "t").replace("10)", "10, **k)")},
    "one class name for all": {
        "riddles.ipynb": notebook(
            *(s.replace("Parity", "Net").replace("Min(", "Net(") for s in SOLVED.values())
        )
    },
}
