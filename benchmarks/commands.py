"""Time whole commands beside their peers. No time is reported before its scores are checked."""

import csv
import json
import os
import platform
import re
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import click
import psutil
from peer import source_notebook
from sample_class import Student, in_notebook, student, untidy

from relu_riddles.catalogue.pack import bundled_pack
from relu_riddles.common.disk import write_files
from relu_riddles.grading.pool import available_cores

PEER_STUDENTS = 7
REPEATS = 7
SMALL_CLASS = 200
# The command as Windows and macOS run it.
NO_FORK_SERVER = """
import sys
from relu_riddles.sandbox.host import launcher
launcher.ForkLauncher = launcher.PlainLauncher
from relu_riddles.cli import main
main(["check", sys.argv[1]])
"""


def timed(*command: object, cwd: Path | None = None) -> float:
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - start


def medians(*runs: Callable[[], float], repeats: int = REPEATS) -> list[float]:
    """The runs take turns, so that a drift in the machine's speed meets all alike."""
    rounds = [[run() for run in runs] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def python(code: str) -> Callable[[], float]:
    return partial(timed, sys.executable, "-c", code)


def write(folder: Path, files: dict[str, str]) -> None:
    write_files(folder, {name: text.encode() for name, text in files.items()})


def as_files(sample: Student) -> dict[str, str]:
    return {f"{riddle}.py": source for riddle, source in sample.sources.items()}


def require_scores(course: Path, students: Sequence[Student]) -> None:
    timed("nbgrader", "export", cwd=course)
    with open(course / "grades.csv", encoding="utf-8") as file:
        found = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    if found != {sample.id: sample.score for sample in students}:
        sys.exit(f"Wrong scores in {course.name}: {found}")


def stock_nbgrader(course: Path) -> Callable[[int], float]:
    """Its time for a class of any size, scaled from a run on one student and a run on several."""
    write(course, {"source/peer/peer.ipynb": source_notebook()})
    timed("nbgrader", "generate_assignment", "peer", cwd=course)
    released = (course / "release" / "peer" / "peer.ipynb").read_text()
    students = list(map(student, range(1 + PEER_STUDENTS)))
    times = []
    for group in (students[:1], students[1:]):
        for sample in group:
            notebook = in_notebook(released, sample.sources)
            write(course / "submitted" / sample.id / "peer", {"peer.ipynb": notebook})
        times.append(timed("nbgrader", "autograde", "peer", cwd=course))
    require_scores(course, students)
    each = (times[1] - times[0]) / (PEER_STUDENTS - 1)
    print(f"stock nbgrader autograde: {each:.2f} s a student, from {PEER_STUDENTS}, and scaled")
    return lambda size: times[0] + each * (size - 1)


def fill_course(course: Path, size: int) -> list[Student]:
    """All hand in the whole hand-out. Every fourth answers in the notebook, and some are untidy."""
    timed("riddles", "course", "init", course)
    handout = {path.name: path.read_text() for path in (course / "release" / "riddles").iterdir()}
    students = list(map(student, range(size)))
    for number, sample in enumerate(students):
        work = as_files(sample)
        if number % 4 == 0:
            work = {"riddles.ipynb": in_notebook(handout["riddles.ipynb"], sample.sources)}
        elif number % 5 == 0:
            work = untidy(work, number // 5)
        stamp = {"timestamp.txt": "2027-01-01 12:00:00.000000 UTC"}
        write(course / "submitted" / sample.id / "riddles", handout | work | stamp)
    return students


def timed_with_memory(*command: object) -> tuple[float, int]:
    """The seconds, and the highest PSS of the whole process tree, sampled once a second."""
    start, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(list(map(str, command)), **quiet)
    while True:
        with suppress(psutil.TimeoutExpired):
            process.wait(timeout=1)
            return time.perf_counter() - start, peak
        total = 0
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                total += member.memory_full_info().pss
        peak = max(peak, total)


def a_class(folder: Path, size: int) -> None:
    """The peer is timed anew before each run, as the machine's speed drifts."""
    runs = []
    for turn in range(3 if size <= SMALL_CLASS else 1):
        stock = stock_nbgrader(folder / f"stock-{turn}")(size)
        students = fill_course(course := folder / f"course-{turn}", size)
        seconds, memory = timed_with_memory("riddles", "course", "grade", course)
        require_scores(course, students)
        runs.append((stock / seconds, seconds, stock, memory))
    ratio, seconds, stock, memory = statistics.median_low(runs)
    print(
        f"course grade, {size} students: {seconds:.1f} s, {ratio:.1f}× stock ({stock:.0f} s), "
        f"{memory / 1e9:.2f} GB; all runs: {', '.join(f'{run[0]:.1f}×' for run in runs)}"
    )
    regrade = partial(timed, "riddles", "course", "grade", course)
    again, floor = medians(regrade, python("import nbgrader.apps"), repeats=3)
    require_scores(course, students)
    print(f"  with nothing changed: {again:.1f} s; importing nbgrader: {floor:.1f} s")


def a_student(work: Path) -> None:
    write(work, as_files(student(0)))
    # `check` exits with 0 only if all checks pass.
    check, plain, torch = medians(
        partial(timed, "riddles", "check", work),
        partial(timed, sys.executable, "-c", NO_FORK_SERVER, work),
        python("import torch"),
    )
    print(f"check: {check:.2f} s, {check / torch:.2f}× importing torch ({torch:.2f} s)")
    print(f"check without a fork server: {plain:.2f} s, {plain / torch:.2f}×")
    print(f"check --watch, from save to verdict: {watching(work):.2f} s")
    for arguments in (["--help"], ["init"], ["hint", "min"]):
        (seconds,) = medians(partial(timed, "riddles", *arguments, cwd=work))
        print(f"{arguments[0]}: {seconds:.2f} s")


def all_riddles(work: Path) -> None:
    """Grade every reference answer. Start-up is the time to grade the quickest riddle alone."""
    offers = bundled_pack().on_offer
    write(work, {o.riddle.filename: o.secrets[0].read_text() for o in offers})

    def grade(*riddles: str) -> float:
        command = ["riddles", "grade", work, "--json", *(f"--riddle={name}" for name in riddles)]
        start = time.perf_counter()
        report = json.loads(subprocess.run(command, capture_output=True).stdout)
        if any(check["evidence"] != "proved" for check in report["checks"]):
            sys.exit("A reference answer was not proved")
        return time.perf_counter() - start

    every = partial(grade, *(offer.riddle.id for offer in offers))
    whole, one = medians(every, partial(grade, "zigzag"), repeats=3)
    print(f"grade, {len(offers)} riddles: {whole:.1f} s, of which start-up {one:.1f} s")


def watching(work: Path) -> float:
    """For the slowest of the three riddles."""
    command = ["riddles", "check", str(work), "--watch", "--json"]
    numbers = iter(range(3, 10**6, 3))

    def save(name: str) -> float:
        time.sleep(0.3)
        start = time.perf_counter()
        write(work, {name: as_files(student(next(numbers)))[name]})
        if json.loads(process.stdout.readline())["score"] != 100:
            sys.exit("Wrong score from --watch")
        return time.perf_counter() - start

    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            process.stdout.readline()
            return max(medians(*(partial(save, name) for name in as_files(student(0)))))
        finally:
            process.kill()


@click.command(help=__doc__)
@click.argument("sizes", type=click.IntRange(1), nargs=-1)
def main(sizes: tuple[int, ...]) -> None:
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{available_cores()} cores of {processor[1] if processor else platform.machine()}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        a_student(folder / "student")
        all_riddles(folder / "library")
        for size in sizes or (SMALL_CLASS, 2000):
            a_class(folder / f"class-{size}", size)


if __name__ == "__main__":
    main()
