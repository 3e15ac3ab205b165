"""Grade the answers in `right_answers.txt`, and count those that are proved.

`python benchmarks/right_answers.py [WORDS [RIDDLES_COMMAND]]` takes those with such a title.
"""

import json
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from relu_riddles.catalogue.pack import bundled_pack


def write_answers(folder: Path, words: str) -> dict[str, list[Path]]:
    """One submission for each answer, listed by riddle."""
    top, *sections = Path(__file__).with_suffix(".txt").read_text("utf-8").split("\n## ")
    submissions: dict[str, list[Path]] = {}
    for title, _, body in (section.partition("\n") for section in sections):
        if re.search(words, title):
            riddle_id = title.partition(":")[0]
            riddle = bundled_pack().choose([riddle_id]).riddle(riddle_id)
            head = f"def {riddle.builder}({', '.join(riddle.parameters)}):"
            (path := folder / title.replace(":", ",")).mkdir()
            (path / riddle.filename).write_text(f"{top}\n{head}\n{textwrap.indent(body, '    ')}\n")
            submissions.setdefault(riddle_id, []).append(path)
    return submissions


def main(words: str = "", command: str = str(Path(sys.executable).with_name("riddles"))) -> None:
    proved = total = 0
    with tempfile.TemporaryDirectory() as folder:
        for riddle_id, paths in write_answers(Path(folder), words).items():
            grade = [command, "grade", "--json", "--jobs", "1", "--riddle", riddle_id, *paths]
            printed = subprocess.run(grade, capture_output=True, check=False).stdout.splitlines()
            for path, report in zip(paths, map(json.loads, printed), strict=True):
                # Most of these answers do not try to meet a budget.
                checks = [check for check in report["checks"] if "budget" not in check["id"]]
                missed = [c for c in checks if (c["status"], c["evidence"]) != ("passed", "proved")]
                proved, total = proved + (not missed), total + 1
                for check in missed[:1]:
                    print(f"{path.name}: {check['id']}, {check['evidence']}: {check['message']}")
    print(f"right answers: {proved} of {total} are proved")


if __name__ == "__main__":
    main(*sys.argv[1:])
