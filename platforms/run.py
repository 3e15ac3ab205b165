"""Try the students' wheel where students are. Name some environments to try only those."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from environments import ENVIRONMENTS, Environment, Linux, call, prepared

ROOT = Path(__file__).resolve().parents[1]
RIDDLES = Path(sysconfig.get_path("scripts"), "riddles")
IDS = ("less_than", "min", "is_even")
SOLVED = {f"{name}.py": (ROOT / "solutions" / f"{name}.py").read_text() for name in IDS}
CLASSIC = {
    f"{name}.py": (ROOT / "solutions" / "near_misses" / name / "classic.py").read_text()
    for name in IDS
}
VERSIONS = """import sys, numpy, torch
print("Python", sys.version.split()[0], "torch", torch.__version__, "numpy", numpy.__version__)"""
MOST_ADDED = 25  # packages, beside Colab's own

# Each riddle's builder misbehaves in one way, and gets the message that it gets on Linux.
MISBEHAVING = {
    "less_than": ("while True: pass", "line 2: Your code was still running at the time limit"),
    "min": ("import time; time.sleep(999)", "Your code was sleeping or waiting"),
    "is_even": ("import ctypes; ctypes.string_at(0)", "crashed the Python process: Segmentation"),
}


class Student:
    """Someone who works in one environment, in a folder with a space and an accent."""

    def __init__(self, environment: Environment, wheel: Path, scratch: Path) -> None:
        self.environment, self.wheel = environment, wheel
        self.folder = scratch / "Zoë's riddles é"
        self.folder.mkdir()

    def start(self, program: str, *arguments: str, **options) -> subprocess.Popen:
        # Output in a legacy code page, as on a Windows that is set up for Western Europe.
        variables = self.environment.variables | {"PYTHONIOENCODING": "cp1252"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*self.environment.command(program), *arguments]
        options = {"cwd": self.folder, "encoding": "cp1252", "errors": "replace"} | options
        return subprocess.Popen(command, env=variables, **pipes, **options)

    def run(self, program: str, *arguments: str, status: int = 0, **options) -> str:
        process = self.start(program, *arguments, **options)
        output, errors = process.communicate("", timeout=1200)
        assert process.returncode == status, output + errors
        assert program != "riddles" or "Traceback" not in errors, errors
        return output

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.folder / name).write_text(text, "utf-8")


def in_a_notebook(student: Student) -> None:
    """With no notebook file, as on Colab. On Linux the first cell installs the wheel."""
    folder = student.folder / "kernel"
    folder.mkdir()
    shutil.copy(student.wheel, folder)
    handout = json.loads((ROOT / "exercises" / "riddles.ipynb").read_text("utf-8"))
    first = next("".join(cell["source"]) for cell in handout["cells"] if cell["id"] == "imports")
    cells = {
        first: "",
        CLASSIC["min.py"] + "check(build_min)": "25/30",
        SOLVED["min.py"] + "check(build_min)": "data:image/png",
        "explain(build_min)": "relu(a",
        "hint('min', 2)": "Hint 2 of 3",
        "train('min', seeds=1)": "What each run learned",
        "submit('sample')": 'download="riddles-submission.zip"',
    }
    (folder / "cells.json").write_text(json.dumps(list(cells)))
    script = student.environment.path(Path(__file__).resolve().with_name("in_kernel.py"))
    outputs = json.loads(student.run("python", script, "cells.json", cwd=folder).splitlines()[-1])
    for words, output in zip(cells.values(), outputs, strict=True):
        assert words in output and "Traceback" not in output, output[:3000]
    assert graded(folder / "riddles-submission.zip") == 30
    shutil.rmtree(folder)


def adds_little(student: Student) -> None:
    before, now = student.environment.first_packages(), student.environment.packages()
    assert before.items() <= now.items(), f"replaced: {dict(before.items() - now.items())}"
    added = sorted(now.keys() - before.keys())
    print(f"    added {len(added)}: {', '.join(added)}")
    assert len(added) <= MOST_ADDED


def right_answers(student: Student) -> None:
    assert "wrote" in student.run("riddles", "init")
    student.write(SOLVED)
    assert "100/100" in student.run("riddles", "check")
    assert "output = a - relu(a - b)" in student.run("riddles", "explain", "min")
    assert "Hint 1" in student.run("riddles", "hint", "min")


def wrong_answers(student: Student) -> None:
    student.write(CLASSIC | {"min.py": CLASSIC["min.py"] + "\nprint('é 李'); 1 / 0"})
    said = student.run("riddles", "check", "--html", "rëport.html", status=1)
    assert "75/100" in said and "at x = 10, expected 0 but got 0.5" in said
    assert "é 李" in (student.folder / "rëport.html").read_text("utf-8")
    student.run("riddles", "submit", "--student", "sample", "--zip", "wörk.zip")
    assert graded(student.folder / "wörk.zip") == 75


def further_riddles(student: Student) -> None:
    """The whole library, and a pack whose architectures must be traced with this torch."""
    for name, pack in (("library", None), ("traced", ROOT / "examples" / "architectures")):
        answers = list(((pack or ROOT / "library") / "solutions").glob("*.py"))
        where = ["--pack", student.environment.path(pack)] if pack else []
        student.run("riddles", "init", name, *where, *(f"--riddle={path.stem}" for path in answers))
        student.write({f"{name}/{path.name}": path.read_text("utf-8") for path in answers})
        report = json.loads(student.run("riddles", "check", name, *where, "--json"))
        assert {check["evidence"] for check in report["checks"]} == {"proved"}
    folder = student.folder / "library"
    student.write({"library/induction.py": "def build_induction(): return {}"})
    said = student.run("riddles", "check", "induction", "--html", "r.html", status=1, cwd=folder)
    assert "refuted" in said and "<img" in (folder / "r.html").read_text("utf-8")
    assert "network[2]" in student.run("riddles", "given", "needle", "--student=Zoë", cwd=folder)
    for name in ("library", "traced"):
        shutil.rmtree(student.folder / name)


def misbehaving_answers(student: Student) -> None:
    student.write({f"{n}.py": f"def build_{n}(**_):\n    {c}" for n, (c, _) in MISBEHAVING.items()})
    student.write({"riddles.toml": "limits.call_seconds = 2"})
    checks = json.loads(student.run("riddles", "check", "--json", status=1))["checks"]
    (student.folder / "riddles.toml").unlink()
    messages = {check["id"]: check["message"] for check in checks}
    for name, (_, words) in MISBEHAVING.items():
        assert words in messages[f"{name}.accuracy"], messages[f"{name}.accuracy"]


def watching(student: Student) -> None:
    student.write(CLASSIC)
    process = student.start("riddles", "check", "--riddle", "min", "--watch", "--json")
    deadline = threading.Timer(600, process.kill)
    deadline.start()
    try:
        assert json.loads(process.stdout.readline())["score"] == 25
        student.write({"min.py": SOLVED["min.py"]})
        assert any(json.loads(line)["score"] == 30 for line in process.stdout)
    finally:
        deadline.cancel()
        # Under Wine the processes are not each other's children, but they share their folder.
        for other in psutil.process_iter(["cwd"]):
            if other.info["cwd"] == str(student.folder):
                other.kill()


def training(student: Student) -> None:
    said = student.run("riddles", "train", "min", "--seeds", "1", "--html", "train.html")
    assert "What each run learned" in said


STEPS: list[Callable[[Student], None]] = [
    in_a_notebook,
    right_answers,
    wrong_answers,
    further_riddles,
    misbehaving_answers,
    watching,
    training,
]


def graded(path: Path) -> float:
    """The score that the full package gives."""
    return json.loads(call(RIDDLES, "grade", path, "--json"))["score"]


def failures(environment: Environment, wheel: Path) -> Iterator[str]:
    environment.make_ready_for(wheel)
    with tempfile.TemporaryDirectory() as scratch:
        student = Student(environment, wheel, Path(scratch))
        print(f"{environment.name}: {student.run('python', '-c', VERSIONS).strip()}")
        for step in [*STEPS, adds_little] if isinstance(environment, Linux) else STEPS:
            try:
                step(student)
                print(f"  ok      {step.__name__}", flush=True)
            except (AssertionError, ValueError, OSError, subprocess.TimeoutExpired) as error:
                print(f"  FAILED  {step.__name__}: {error!s:.3000}", flush=True)
                yield f"{environment.name}: {step.__name__}"


if __name__ == "__main__":
    chosen = [e for e in ENVIRONMENTS if e.name in sys.argv[1:] or not sys.argv[1:]]
    with tempfile.TemporaryDirectory() as dist:
        call(RIDDLES, "release", dist)
        (wheel,) = Path(dist).glob("*.whl")
        failed = [name for each in chosen for name in failures(prepared(each), wheel)]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
