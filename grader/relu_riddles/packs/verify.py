"""Check a pack against itself, before anyone is graded by it."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from relu_riddles.catalogue.generating import sample_of
from relu_riddles.catalogue.pack import DEFINITIONS, Offer, Pack, our_packs, run_definition
from relu_riddles.common.disk import write_files
from relu_riddles.common.errors import GraderFault, InputError
from relu_riddles.common.text import counted
from relu_riddles.fixed.traces import graph_of, kept_graph, to_keep, traced
from relu_riddles.fixed.verdict import require_provable
from relu_riddles.grading.checks import GradedCheck, public_checks
from relu_riddles.grading.config import GradingConfig, self_check_confinement
from relu_riddles.grading.grade import grade_submission
from relu_riddles.grading.hidden import checks_of, collected_tests, hidden_checks
from relu_riddles.model.findings import Kind
from relu_riddles.model.report import Report
from relu_riddles.model.settings import Settings
from relu_riddles.model.variants import Variants
from relu_riddles.packs.handout import Handout
from relu_riddles.submission.files import Submission
from relu_riddles.submission.names import is_python

_VARIANTS_TRIED = 10


class Outcome(NamedTuple):
    """One thing that was verified. Its `warnings` cause no wrong grade, so a release goes on."""

    subject: str
    problems: Sequence[str]
    warnings: Sequence[str] = ()


class Sample(NamedTuple):
    """An answer, and the ids of the checks that it must pass (None for all) and no others."""

    name: str
    submission: Submission
    passes: set[str] | None
    says: str = ""
    path: Path | None = None


def verify(pack: Pack, settings: Settings, with_words: bool = True) -> list[Outcome]:
    """Without `with_words`, only scores are verified. Advice takes most of the time."""
    pack.require_solutions()
    fixed = (offer for offer in pack.offers if offer.riddle.is_fixed)
    if unfit := [problem for offer in fixed for problem in _unfit(offer, settings)]:
        return [Outcome("the architectures can be judged", unfit)]
    stubs = {name: text.encode() for name, text in _generated(pack).items()}
    samples = [
        Sample("the stubs earn nothing", Submission(stubs), set()),
        Sample("the solutions earn everything", solutions(pack), None),
        *near_misses(pack),
    ]
    config = GradingConfig(
        pack, settings, self_check_confinement(pack), keep_networks=True, advises=with_words
    )
    loading = Outcome("the definitions and hidden tests load", [*_alone(pack), *_tests(config)])
    if loading.problems:
        return [loading]
    with hidden_checks(config) as checks:
        reports = [grade_submission(sample.submission, checks, config) for sample in samples]
        variants = [
            _on_variants(offer, checks, config) for offer in pack.offers if offer.riddle.given
        ]
    outcomes = [
        _outcome(sample, report, with_words)
        for sample, report in zip(samples, reports, strict=True)
    ]
    public = grade_submission(samples[1].submission, public_checks(config), config)
    outcomes.insert(
        2, Outcome("the solutions pass the self-check", list(_problems(samples[1], public)))
    )
    fresh = Outcome("the generated files are fresh", [], _stale(Pack(pack.root)))
    return [loading, *outcomes, *variants, fresh]


def require_sound(pack: Pack, settings: Settings) -> list[str]:
    """Refuse a pack that would grade wrongly. Return the warnings."""
    outcomes = verify(pack, settings, with_words=not set(pack.homes) <= set(our_packs()))
    if problems := [f"{o.subject}: {problem}" for o in outcomes for problem in o.problems]:
        raise InputError(
            "\n  ".join([f"The pack in {pack.root} fails `riddles verify`:", *problems])
        )
    return [f"Warning: {o.subject}: {remark}" for o in outcomes for remark in o.warnings]


def write_generated(pack: Pack) -> None:
    for riddle, definition, _ in pack.own:
        if riddle.is_fixed:
            definition.with_suffix(".json").write_bytes(to_keep(definition, traced(riddle)))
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


def _unfit(offer: Offer, settings: Settings) -> Iterator[str]:
    """Why the architecture cannot be bounded, or a claim about it could not be decided."""
    riddle = offer.riddle
    try:
        for claim in riddle.claims:
            require_provable(graph_of(riddle), claim, settings.limits.proof_steps)
        if offer.home not in our_packs() and traced(run_definition(offer.definition)) != graph_of(
            riddle
        ):
            yield (
                f"{riddle.id}: the architecture changes each time that it is made, or has changed "
                "since its graph was kept. Take out any random constant, and run "
                "`riddles verify --write`."
            )
    except (InputError, ValueError) as error:
        yield f"{riddle.id}: {error}"


def _alone(pack: Pack) -> Iterator[str]:
    """Load the definitions with no other file beside them, as in the students' wheel."""
    with tempfile.TemporaryDirectory() as folder:
        copies = {
            (DEFINITIONS / path.name).as_posix(): path.read_bytes() for path in pack.definitions
        }
        write_files(Path(folder), copies)
        # In a new interpreter, as this one has already imported whatever they use.
        code = "from relu_riddles.catalogue.pack import open_pack; open_pack('.').riddles"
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


def _on_variants(offer: Offer, checks: list[GradedCheck], config: GradingConfig) -> Outcome:
    """The solution must read the network, so it has to solve each of some variants."""
    name, networks = offer.riddle.id, sample_of(offer, _VARIANTS_TRIED)
    subject = f"the solution of {name} solves {counted(len(networks), 'variant')}"
    if networks != sample_of(offer, _VARIANTS_TRIED):
        return Outcome(
            subject, [f"{offer.generator} must give the same network for the same seed."]
        )
    solution = Sample(subject, solutions(config.pack), None)
    own = [check for check in checks if check.riddle == name]
    problems: list[str] = []
    for number, network in enumerate(networks, 1):
        alone = replace(config, variants={name: Variants.of(name, [network])})
        report = grade_submission(solution.submission, own, alone)
        problems += (f"variant {number}: {problem}" for problem in _problems(solution, report))
    return Outcome(subject, problems)


def _outcome(sample: Sample, report: Report, with_words: bool) -> Outcome:
    if not with_words:
        return Outcome(sample.name, list(_problems(sample, report)))
    problems, unsaid = list(_problems(sample, report)), _unsaid(sample, report)
    if (
        not sample.path
        or report.student_ids
        or any(check.neurons is not None for check in report.checks)
        or any(attempt.numbers for attempt in report.attempts.values())
    ):
        return Outcome(sample.name, problems, unsaid)
    if not sample.says or unsaid:
        own = next(check for check in report.checks if check.riddle == sample.path.parent.name)
        unsaid.append(
            f"the grader refuses it, and so never judges it: {own.finding.cause} If you mean that, "
            "put some of those words into a line `# says:`."
        )
    return Outcome(f"{sample.name} (refused)", problems, unsaid)


def _problems(sample: Sample, report: Report) -> Iterator[str]:
    for check in report.checks:
        wanted = sample.passes is None or check.id in sample.passes
        if check.finding.kind is Kind.UNPROVED:
            yield (
                f"{check.id} is neither proved nor refuted, so it gives no score. "
                f"{check.finding.advice} If no answer can be proved, add `sampled=True` to this "
                "Check. It then also passes where a search finds no error."
            )
        elif check.status == "error" or (wanted and check.status != "passed"):
            yield f"{check.id} is {check.status.replace('_', ' ')}. {check.finding.cause}"
        elif check.status == "passed" and not wanted:
            name = check.id.name
            remedy = f" If that is right, add {name} to the line `# passes:` in {sample.path}"
            yield f"{check.id} passes, and should not.{remedy * bool(sample.path)}"
    for unknown in sorted((sample.passes or set()) - {check.id for check in report.checks}):
        yield f"there is no check {unknown}."


def _unsaid(sample: Sample, report: Report) -> list[str]:
    said = "\n".join([*(check.message for check in report.checks), *report.notes])
    return [] if sample.says.lower() in said.lower() else [f"no message says {sample.says!r}."]


def _stale(pack: Pack) -> list[str]:
    """Name the generated files that are out of date. A pack need not keep any of them."""
    graphs = [offer.public_files[1:] for offer in pack.own if not kept_graph(offer.riddle)]
    texts = [
        path
        for name, text in _generated(pack).items()
        if (path := pack.root / "exercises" / name).exists()
        and path.read_text("utf-8-sig", "replace") != text
    ]
    return [
        f"{path} is out of date: run `riddles verify --write`." for path in chain(texts, *graphs)
    ]
