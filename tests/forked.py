"""Run a command in a fork of a process that has already imported all that it needs.

The tests run hundreds of commands, and most would spend nearly all their time on importing torch
and nbgrader. This file lies outside `support`, which reads the riddles when it is imported.
"""

import multiprocessing.forkserver
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import entry_points
from pathlib import Path

import pytest

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["warm"])


def _start_server():
    """The server is a new interpreter, which must find `warm`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)
        multiprocessing.forkserver.ensure_running()


def call(function, *arguments):
    """The result of a function, in a process of its own."""
    _start_server()
    with ProcessPoolExecutor(1, _CONTEXT) as pool:
        return pool.submit(function, *arguments).result()


def run(command, cwd, env):
    _start_server()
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
    tempfile.tempdir = None
    sys.argv = command
    (script,) = entry_points(group="console_scripts", name=command[0])
    sys.exit(script.load()())
