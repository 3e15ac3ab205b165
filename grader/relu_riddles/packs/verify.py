"""Check a pack against itself, before anyone is graded by it."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from relu_riddles.common.disk import write_files
from relu_riddles.common.errors import GraderFault, InputError
from relu_riddles.grading.checks import public_checks
from relu_riddles.grading.config import GradingConfig, self_check_confinement
from relu_riddles.grading.grade import grade_submission
from relu_riddles.grading.hidden import checks_of, collected_tests, hidden_checks
from relu_riddles.model.pack import DEFINITIONS, Pack
from relu_riddles.model.report import Report
from relu_riddles.model.settings import Settings
from relu_riddles.packs.handout import Handout
from relu_riddles.submission.files import Submission
from relu_riddles.submission.names import is_python


class Outcome(NamedTuple):
    """One thing that was verified. A rewording of ours can cause `outdated`, but no wrong grade."""

    subject: str
    problems: Sequence[str]
    outdated: Sequence[str] = ()


class Sample(NamedTuple):
    """An answer, and the ids of the checks that it must pass (None for all) and no others."""

    name: str
    submission: Submission
    passes: set[str] | None
    says: str = ""
    path: Path | None = None


def verify(pack: Pack, settings: Settings) -> list[Outcome]:
    pack.require_solutions()
    stubs = {name: text.encode() for name, text in _generated(pack).items()}
    samples = [
        Sample("the stubs earn nothing", Submission(stubs), set()),
        Sample("the solutions earn everything", solutions(pack), None),
        *near_misses(pack),
    ]
    config = GradingConfig(pack, settings, self_check_confinement(pack))
    loading = Outcome("the definitions and hidden tests load", [*_alone(pack), *_tests(config)])
    if loading.problems:
        return [loading]
    with hidden_checks(config) as checks:
        reports = [grade_submission(sample.submission, checks, config) for sample in samples]
    outcomes = [
        Outcome(sample.name, list(_problems(sample, report)), _unsaid(sample, report))
        for sample, report in zip(samples, reports, strict=True)
    ]
    public = grade_submission(samples[1].submission, public_checks(config), config)
    outcomes.insert(
        2, Outcome("the solutions pass the self-check", list(_problems(samples[1], public)))
    )
    fresh = Outcome("the generated files are fresh", [], _stale(Pack(pack.root)))
    return [loading, *outcomes, fresh]


def require_sound(pack: Pack, settings: Settings) -> list[str]:
    """Refuse a pack that would grade wrongly. Return warnings about what is only outdated."""
    outcomes = verify(pack, settings)
    if problems := [f"{o.subject}: {problem}" for o in outcomes for problem in o.problems]:
        raise InputError(
            "\n  ".join([f"The pack in {pack.root} fails `riddles verify`:", *problems])
        )
    return [f"Warning: {o.subject}: {remark}" for o in outcomes for remark in o.outdated]


def write_generated(pack: Pack) -> None:
    for name, text in _generated(Pack(pack.root)).items():
        (pack.root / "exercises" / name).write_bytes(text.encode())


def _generated(pack: Pack) -> dict[str, str]:
    return Handout(pack.riddles, Settings()).files(stubs=True, notebook=True)


def solutions(pack: Pack) -> Submission:
    """The files at the top of solutions/, without the hidden tests."""
    files = {}
    own = sorted(pack.solutions.iterdir()) if len(pack.borrowed) < len(pack.offers) else []
    for path in [*own, *(path for offer in pack.borrowed for path in offer.secrets)]:
        if path.is_file() and not path.name.startswith(("test_", "conftest", "pytest.", ".")):
            files[path.name] = path.read_bytes()
    return Submission(files)


def near_misses(pack: Pack) -> Iterator[Sample]:
    paths = [path for home in pack.homes for path in sorted(home.solutions.glob("near_misses/*/*"))]
    chosen = {offer.home.solutions / offer.riddle.id for offer in pack.offers}
    for path in filter(lambda path: is_python(path.name), paths):
        riddle = pack.riddle(path.parent.name)
        if path.parents[2] / riddle.id in chosen:
            names = _header(path, "passes", required=True).replace(",", " ").split()
            yield Sample(
                f"near miss {riddle.id}/{path.name}",
                Submission({riddle.filename: path.read_bytes()}),
                {f"{riddle.id}.{name}" for name in names},
                _header(path, "says"),
                path,
            )


def _header(path: Path, key: str, required: bool = False) -> str:
    found = re.search(rf"^# {key}:(.*)$", path.read_text("utf-8-sig", "replace"), re.MULTILINE)
    if required and not found:
        raise InputError(f"{path} needs a line `# {key}: ...` that lists the checks it passes.")
    return found[1].strip() if found else ""


def _alone(pack: Pack) -> Iterator[str]:
    """Load the definitions with no other file beside them, as in the students' wheel."""
    with tempfile.TemporaryDirectory() as folder:
        copies = {
            (DEFINITIONS / path.name).as_posix(): path.read_bytes() for path in pack.definitions
        }
        write_files(Path(folder), copies)
        # In a new interpreter, as this one has already imported whatever they use.
        code = "from relu_riddles.model.pack import open_pack; open_pack('.').riddles"
        done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("InputError: ")[2]
        yield f"a definition needs a file that students do not get: {cause.replace(folder, '.')}"


def _tests(config: GradingConfig) -> list[str]:
    try:
        with collected_tests(config) as suites:
            checks_of(suites, config)
    except GraderFault as fault:
        return [str(fault)]
    unmarked = (test for suite in suites for test in suite.unmarked)
    return [f'{test} has no `@pytest.mark.check("<id>", points=...)`.' for test in unmarked]


def _problems(sample: Sample, report: Report) -> Iterator[str]:
    for check in report.checks:
        wanted = sample.passes is None or check.id in sample.passes
        if check.status == "error" or (wanted and check.status != "passed"):
            yield f"{check.id} is {check.status.replace('_', ' ')}. {check.finding.cause}"
        elif check.status == "passed" and not wanted:
            name = check.id.partition(".")[2]
            remedy = f" If that is right, add {name} to the line `# passes:` in {sample.path}"
            yield f"{check.id} passes, and should not.{remedy * bool(sample.path)}"
    for unknown in sorted((sample.passes or set()) - {check.id for check in report.checks}):
        yield f"there is no check {unknown}."


def _unsaid(sample: Sample, report: Report) -> list[str]:
    said = "\n".join([*(check.message for check in report.checks), *report.notes])
    return [] if sample.says.lower() in said.lower() else [f"no message says {sample.says!r}."]


def _stale(pack: Pack) -> list[str]:
    """Name the generated files that are out of date. A pack need not keep any of them."""
    return [
        f"{path} is out of date: run `riddles verify --write`."
        for name, text in _generated(pack).items()
        if (path := pack.root / "exercises" / name).exists()
        and path.read_text("utf-8-sig", "replace") != text
    ]
