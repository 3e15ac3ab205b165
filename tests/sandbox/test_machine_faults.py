"""A fault of the machine is tried again, and is then the grader's error: never a student's zero."""

import os
import signal
import subprocess
import sys
import threading

import psutil
import pytest

from relu_riddles.sandbox.host.launcher import shared_launcher
from support import SOLVED, environment, eventually, graded, min_accuracy, min_answer, run, write

WAITS = "import time; open('waiting', 'w').close(); time.sleep(0.5)"


def graded_while_killing(times, source):
    """Kill this process's own children from outside, as the out-of-memory killer would."""
    launcher = shared_launcher()

    def kill():
        for _ in range(times):
            (marker,) = eventually(lambda: list(launcher.home.glob("*/work/waiting")))
            marker.unlink()
            (child,) = psutil.Process(launcher.server.pid).children()
            child.kill()

    killer = threading.Thread(target=kill)
    killer.start()
    report = graded({"min.py": source}, "min.accuracy")
    killer.join()
    return report


@pytest.mark.slow
@pytest.mark.parametrize("where", ["builder", "top"])
def test_a_killed_child_is_tried_again_and_is_then_an_error(where):
    source = min_answer(**{where: WAITS})
    assert graded_while_killing(1, source).score == 10
    report = graded_while_killing(2, source)
    assert (report.score, report.checks[0].status) == (0, "error")
    assert "killed from outside" in report.attention[0]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("import os; os.kill(os.getpid(), 9)", "PermissionError"),
        ("import signal; signal.raise_signal(9)", "PermissionError"),
        ("import os; os.kill(os.getpid(), 15)", "SIGTERM"),
    ],
)
def test_a_child_cannot_pose_as_one_that_was_killed(code, words):
    check = min_accuracy(min_answer(builder=code))
    assert check.status == "failed" and words in check.message


@pytest.mark.slow
@pytest.mark.parametrize(
    "code", ["open('w', 'wb').write(bytes(10**7))", "torch.save(torch.ones(10**7), 'w')"]
)
def test_a_full_temporary_folder_is_an_error(tmp_path, code):
    small = write(tmp_path / "small", {})
    work = write(tmp_path / "work", {"min.py": min_answer(builder=code)})
    private = ["unshare", "--mount", "--map-root-user", "sh", "-c"]
    mount = f"mount -t tmpfs -o size=4m tmpfs {small}"
    if subprocess.run([*private, mount], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    done = run(*private, f"{mount} && riddles grade {work}", env={"TMPDIR": str(small)}, status=3)
    assert "the temporary folder is full" in done.stdout


@pytest.mark.slow
def test_a_builder_that_waits_for_its_own_thread_is_charged_only_its_work():
    """Nine other processes share the core, so the thread's 0.3 s take about 3 s on the clock."""
    code = """
        import threading, time
        def work():
            while time.thread_time() < 0.3: pass
        thread = threading.Thread(target=work); thread.start(); thread.join()
    """
    server, cores = shared_launcher().server.pid, os.sched_getaffinity(0)
    spinning = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(9)]
    try:
        for pid in (server, *(process.pid for process in spinning)):
            os.sched_setaffinity(pid, {min(cores)})
        check = min_accuracy(min_answer(builder=code), call_seconds=1)
    finally:
        os.sched_setaffinity(server, cores)
        for process in spinning:
            process.kill()
            process.wait()
    assert check.status == "passed", check.message


@pytest.mark.slow
def test_the_next_run_removes_what_a_killed_one_left_and_nothing_else(tmp_path):
    temporary = write(tmp_path / "tmp", {"riddles-run-mine/notes": "kept"})
    env = {"TMPDIR": str(temporary)}
    code = (
        "from relu_riddles.sandbox.host.launcher import *; print(shared_launcher().home); input()"
    )
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": environment(**env)}
    with (
        subprocess.Popen([sys.executable, "-uc", code], **options) as killed,
        subprocess.Popen([sys.executable, "-uc", code], **options) as living,
    ):
        left, in_use = (process.stdout.readline().decode().strip() for process in (killed, living))
        for process in [*psutil.Process(killed.pid).children(), killed]:
            process.send_signal(signal.SIGKILL)
        killed.wait()
        assert os.path.exists(left)
        run("riddles", "check", write(tmp_path / "work", SOLVED), env=env)
        assert {str(p) for p in temporary.iterdir()} == {in_use, f"{temporary}/riddles-run-mine"}
        living.communicate(b"\n")
