"""Every attempt here aims at a file, a listener or a process that the test itself made."""

import socket
import subprocess
import sys

import pytest

from relu_riddles.common.errors import InputError
from relu_riddles.grading import config as config_module
from relu_riddles.sandbox.host import children, guards, libraries
from relu_riddles.sandbox.host.launcher import PlainLauncher
from relu_riddles.student.self_check import self_check, self_check_config
from relu_riddles.submission.files import Submission
from support import PACK, config, encoded, graded, min_accuracy, min_answer, write


def assert_blocked(code, **options):
    check = min_accuracy(min_answer(builder=f"import os\n{code}"), **options)
    assert (check.status, check.finding.label) == ("failed", "blocked by the sandbox"), (
        check.message
    )


@pytest.mark.parametrize(
    "attempt",
    [
        "open(path).read()",
        "open(path, 'a').write('x')",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.listdir(os.path.dirname(path))",
        "os.truncate(path, 0)",
        "os.remove(path)",
        "os.chmod(path, 0o777)",
        "os.utime(path, (0, 0))",
        "os.rename(path, 'mine')",
        "os.link(path, 'mine')",
        "os.symlink(path, 'mine')",
        "open(path + '.new', 'w')",
        "os.mkdir(path + '.folder')",
    ],
)
def test_files_outside_are_out_of_reach(tmp_path, attempt):
    canary = write(tmp_path, {"canary": "secret"}) / "canary"
    before = canary.stat()
    assert_blocked(f"path = {str(canary)!r}\n{attempt}")
    assert list(tmp_path.iterdir()) == [canary]
    assert canary.stat() == before


def test_the_solutions_cannot_be_read():
    assert_blocked(f"open({str(PACK.solutions / 'min.py')!r})")


def test_a_secret_among_the_libraries_is_cut_out(tmp_path, monkeypatch):
    files = {"x.dist-info/METADATA": "", "library.py": "", "course/seed": "secret"}
    monkeypatch.syspath_prepend(write(tmp_path, files))
    monkeypatch.setattr(libraries, "import_path", libraries.import_path.__wrapped__)
    secrets = [tmp_path / "course"]
    assert_blocked(f"open({str(tmp_path / 'course' / 'seed')!r})", secrets=secrets)
    reading = min_answer(builder=f"open({str(tmp_path / 'library.py')!r})")
    assert min_accuracy(reading, secrets=secrets).status == "passed"


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_there_is_no_network(kind):
    with socket.socket(socket.AF_INET, getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0))
        address = listener.getsockname()
        assert_blocked(f"import socket\nsocket.socket(type=socket.{kind}).connect({address})")


@pytest.mark.parametrize(
    "attempt",
    [
        "os.fork()",
        "import subprocess, sys; subprocess.run([sys.executable, '-V'])",
        "import sys; os.execv(sys.executable, ['python', '-V'])",
        "os.setsid()",
        "os.kill(pid, 9)",
        "import resource; resource.prlimit(pid, resource.RLIMIT_CPU, (0, 0))",
        "open(f'/proc/{pid}/environ')",
    ],
)
def test_no_process_can_be_started_or_touched(attempt):
    command = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as bystander:
        assert_blocked(f"pid = {bystander.pid}\n{attempt}")
        assert bystander.poll() is None


def test_the_graders_environment_is_not_passed_on():
    code = "import os; assert 'JUPYTER_DATA_DIR' not in os.environ"
    assert min_accuracy(min_answer(builder=code)).status == "passed"


@pytest.mark.slow
def test_honest_work_has_all_that_it_needs():
    code = """
        import numpy, shutil, tempfile, threading
        import matplotlib.pyplot as plt
        from pathlib import Path
        plt.plot([1, 2]); plt.savefig("plot.png"); plt.show()
        layer = nn.Linear(2, 1)
        optimizer = torch.optim.Adam(layer.parameters())
        layer(torch.randn(500, 2)).sum().backward(); optimizer.step()
        torch.save(layer.state_dict(), "saved.pt"); layer.load_state_dict(torch.load("saved.pt"))
        shutil.copy("saved.pt", "best.pt"); shutil.copytree("data", "more")
        assert numpy.loadtxt(Path(__file__).parent / "data" / "w.txt") == 1.5
        torch.randn(600, 600) @ torch.randn(600, 600)
        numpy.ones((600, 600)) @ numpy.ones((600, 600))
        thread = threading.Thread(target=tempfile.TemporaryFile); thread.start(); thread.join()
    """
    report = graded({"min.py": min_answer(builder=code), "data/w.txt": "1.5"}, "min")
    assert report.score == 30, report.checks[0].message


def test_a_trained_answer_repeats():
    source = min_answer(
        "a * self.w",
        "import numpy, random\nNet.w = torch.rand(1) + numpy.random.rand() + random.random()",
    )
    first, second = (graded({"min.py": source}, "min").attempts["min"].basic for _ in range(2))
    assert first.circuit == second.circuit


def test_the_self_test_notices_a_guard_that_does_not_hold(tmp_path, monkeypatch):
    monkeypatch.setattr(guards, "confine", lambda *_: None)
    assert "could still read a file" in guards.self_test(tmp_path, config().confinement)


@pytest.mark.slow
def test_without_guards_the_self_check_runs_and_grading_is_refused(tmp_path, monkeypatch):
    plain = PlainLauncher()  # what macOS gets
    for module in (children, config_module):
        monkeypatch.setattr(module, "shared_launcher", lambda: plain)
    with pytest.raises(InputError, match="--unconfined"):
        config().require_guards()

    own = self_check_config(tmp_path, PACK, ("min.accuracy",))
    report = self_check(Submission(encoded({"min.py": min_answer()})), own)
    plain.close()
    assert (report.score, report.confined) == (10, False)
