"""Sample answers, and ways to grade them. All sample answers are model-written."""

import io
import json
import os
import subprocess
import sys
import sysconfig
import textwrap
import time
import zipfile
from contextlib import nullcontext
from pathlib import Path

import forked
from relu_riddles.catalogue.pack import bundled_pack
from relu_riddles.common.disk import write_files
from relu_riddles.grading.checks import public_checks
from relu_riddles.grading.config import GradingConfig, confinement_for
from relu_riddles.grading.grade import grade_submission
from relu_riddles.grading.hidden import hidden_checks
from relu_riddles.model.settings import Limits, Settings
from relu_riddles.submission.files import Submission, read_submission

PACK = bundled_pack()
ROOT = PACK.root
SCRIPTS = Path(sysconfig.get_path("scripts"))
IMPORTS = "import torch\nfrom torch import nn\n"


def near_miss(riddle, name):
    return (PACK.solutions / "near_misses" / riddle / f"{name}.py").read_text()


SOLVED = {r.filename: (PACK.solutions / r.filename).read_text() for r in PACK.riddles}
CLASSIC = {r.filename: near_miss(r.id, "classic") for r in PACK.riddles}
STUBS = {name: (ROOT / "exercises" / name).read_text() for name in SOLVED}


def indented(code, depth):
    return textwrap.indent(textwrap.dedent(code).strip("\n"), " " * depth)


def min_answer(forward="a - torch.relu(a - b)", builder="pass", top=""):
    """A min.py. `forward` is the expression on line 6, and `builder` runs before the return."""
    return (
        f"{IMPORTS}class Net(nn.Module):\n"
        "    def forward(self, x):\n"
        "        a, b = x[:, 0], x[:, 1]\n"
        f"        return {forward}\n"
        f"def build_min():\n{indented(builder, 4)}\n"
        f"    return Net()\n{indented(top, 0)}\n"
    )


def notebook(*sources):
    cells = [{"cell_type": "code", "source": textwrap.dedent(source)} for source in sources]
    return json.dumps({"cells": cells})


def encoded(files):
    return {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    write_files(folder, encoded(files))
    return folder


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def config(only=(), pack=PACK, secrets=(), **limits):
    settings, confinement = Settings(limits=Limits(**limits)), confinement_for(pack, secrets)
    return GradingConfig(pack, settings, confinement, only=only, keep_networks=True)


def graded(work, *only, hidden=True, **options):
    """Grade files, given as a path or by their names, in this process."""
    return graded_with(work, config(only, **options), hidden)


def graded_with(work, chosen, hidden=True):
    if isinstance(work, Path):
        submission = read_submission(work, chosen.settings.limits)
    else:
        submission = Submission(encoded(work), "sample")
    with hidden_checks(chosen) if hidden else nullcontext(public_checks(chosen)) as checks:
        return grade_submission(submission, checks, chosen)


def result(report, check_id):
    return next(check for check in report.checks if check.id == check_id)


def min_accuracy(source, **options):
    return graded({"min.py": source}, "min.accuracy", **options).checks[0]


def environment(**extra):
    path = f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"
    return os.environ | {"PATH": path, "COLUMNS": "200"} | extra


def run(*command, cwd=None, status=0, env=None, fresh=False, **options):
    """Run an installed command, and require its exit status.

    riddles and nbgrader run in a warm fork, unless a `fresh` interpreter is asked for.
    """
    words, variables = list(map(str, command)), environment(**(env or {}))
    sets_up_python = any(name.startswith("PYTHON") for name in env or {})
    if words[0] in ("nbgrader", "riddles") and not (fresh or sets_up_python or options):
        done = forked.run(words, cwd, variables)
    else:
        streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        done = subprocess.run(words, cwd=cwd, env=variables, **streams, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert command[0] != "riddles" or "Traceback" not in done.stderr
    return done


def eventually(condition):
    """Wait for a condition. The deadline only keeps a broken test from hanging."""
    deadline = time.monotonic() + 180
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def installed(wheel, folder, without=()):
    """The `riddles` of a new environment. It borrows the libraries, but not our editable copy."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    (site,) = folder.glob("lib/*/site-packages")
    run("pip", "--python", folder / "bin" / "python", "install", "--no-deps", "--no-index", wheel)
    # Python takes None in sys.modules for a package that is not installed.
    hidden = f"import sys; sys.modules.update(dict.fromkeys({list(without)}))"
    write(site, {"libraries.pth": f"{sysconfig.get_path('purelib')}\n{hidden}\n"})
    return folder / "bin" / "riddles"
