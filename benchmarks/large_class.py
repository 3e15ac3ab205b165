"""Show how the course's commands grow with the class. Each sample student hands in ten times.

The hand-ins come in ten Canvas downloads, which are imported in a shuffled order. The nine older
ones all differ. The newest are copies of two answers, so that grading takes little time here.
"""

import csv
import json
import os
import random
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import click

from relu_riddles.catalogue.pack import bundled_pack
from relu_riddles.common.disk import zipped

HAND_INS = 10
SOLUTIONS = bundled_pack().solutions
ANSWERS = {30: SOLUTIONS / "min.py", 25: SOLUTIONS / "near_misses" / "min" / "classic.py"}


def measured(*command: object, cwd: Path) -> tuple[float, float]:
    """The processor seconds of a command, and its most memory in MB."""
    with tempfile.TemporaryFile("w+") as log:
        child = subprocess.Popen(list(map(str, command)), cwd=cwd, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read()}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def score_of(student: int) -> int:
    return 25 if student % 3 else 30


def write_downloads(folder: Path, size: int) -> list[Path]:
    answers, paths = {score: path.read_bytes() for score, path in ANSWERS.items()}, []
    for turn in range(1, HAND_INS + 1):
        files = {}
        for student in range(size):
            draft = f"# draft {turn} of sample {student}\n" if turn < HAND_INS else ""
            manifest = {"version": 1, "student": f"s{student}", "assignment": "riddles"}
            work = {"min.py": answers[score_of(student)] + draft.encode()}
            work["riddles-submission.json"] = json.dumps(manifest).encode()
            name = f"sample_{1000 + student}_{turn * 10**6 + student}_riddles-submission.zip"
            files[name] = zipped(work)
        paths.append(folder / f"download-{turn}.zip")
        paths[-1].write_bytes(zipped(files))
    random.Random(0).shuffle(paths)
    return paths


def a_class(folder: Path, size: int) -> dict[str, tuple[float, float]]:
    rows = (f'"{n}, Sample",{1000 + n},s{n},A,\n' for n in range(size))
    header = "Student,ID,SIS Login ID,Section,riddles (1)\nPoints Possible,,,,30\n"
    (sheet := folder / "sheet.csv").write_text(header + "".join(rows))
    course, downloads = folder / "course", write_downloads(folder, size)

    def riddles(command: str, *arguments: object) -> tuple[float, float]:
        return measured("riddles", "course", command, course, *arguments, cwd=folder)

    riddles("init", "--riddle", "min")
    found = {"roster": riddles("roster", sheet), "import": riddles("import", *downloads)}
    riddles("grade")
    found["report --html"] = riddles("report", "--html", "class.html")
    found["export"] = riddles("export", "--to", "canvas", "--sheet", sheet, "--out", "out")
    found["nbgrader export"] = measured("nbgrader", "export", cwd=course)
    for path, column in ((folder / "out", "riddles (1)"), (course, "score")):
        table = list(csv.DictReader((path / "grades.csv").read_text("utf-8-sig").splitlines()))
        scores = {row.get("student_id") or row["SIS Login ID"]: row[column] for row in table}
        if any(float(scores[f"s{student}"]) != score_of(student) for student in range(size)):
            sys.exit(f"Wrong scores in {path}")
    return found


@click.command(help=__doc__)
@click.argument("sizes", type=click.IntRange(1), nargs=-1)
def main(sizes: tuple[int, ...]) -> None:
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    for size in sizes or (500, 1000, 2000):
        with tempfile.TemporaryDirectory() as name:
            print(f"{size} students, {HAND_INS * size} hand-ins", flush=True)
            for command, (seconds, memory) in a_class(Path(name), size).items():
                print(f"  {command:16} {seconds:5.1f} s of processor time {memory:5.0f} MB")


if __name__ == "__main__":
    main()
