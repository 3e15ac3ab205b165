"""Run a command in a fork of a process that has already imported nbgrader.

The tests run hundreds of commands, and most would spend nearly all their time on that import. The
fork has none of our modules yet. This file lies outside `support`, which would import them.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from importlib.metadata import entry_points
from pathlib import Path

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    ["nbgrader.apps", "click", "filelock", "numpy", "psutil", "pytest", "rich.progress", "tomlkit"]
)


def run(command, cwd, env):
    with tempfile.TemporaryDirectory() as folder:
        out, err = Path(folder, "out"), Path(folder, "err")
        process = _CONTEXT.Process(target=_main, args=(command, cwd, env, out, err))
        process.start()
        process.join()
        texts = out.read_text(), err.read_text()
    return subprocess.CompletedProcess(command, process.exitcode, *texts)


def _main(command, cwd, env, out, err):
    for descriptor, path in enumerate([out, err], 1):
        with open(path, "wb") as file:
            os.dup2(file.fileno(), descriptor)
    os.chdir(cwd or ".")
    os.environ.clear()
    os.environ.update(env)
    sys.argv = command
    (script,) = entry_points(group="console_scripts", name=command[0])
    sys.exit(script.load()())
