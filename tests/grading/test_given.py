"""Each student's answer is judged against the network of the id that their builder returns."""

import json
import re
import sys
import zipfile
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from relu_riddles.authoring import Case, Claim, integers
from relu_riddles.catalogue.generating import generated, practice_variants, sample_of
from relu_riddles.catalogue.pack import Pack, open_pack
from relu_riddles.common.errors import InputError
from relu_riddles.lms import gradescope
from relu_riddles.model.circuit import circuit_of
from relu_riddles.model.settings import Settings
from relu_riddles.model.variants import Variants
from relu_riddles.packs.handout import Handout
from relu_riddles.packs.verify import solutions, verify
from relu_riddles.packs.wheel import write_wheel
from support import ROOT, config, graded, graded_with, run, write

BOTH = open_pack(None, ["needle", "shrink"])
NEEDLE, SHRINK = BOTH.offers
SOLVED = solutions(BOTH).files


def gates(network):
    """The point at which each gate opens."""
    (weight, bias), (reading, opening), _ = (map(np.array, layer) for layer in network.layers)
    solved = (np.linalg.lstsq(weight[row < 0], -bias[row < 0])[0] for row in reading[opening > 0])
    return [point.round().astype(int).tolist() for point in solved]


def needle_of(student, variants=None):
    network = (variants or practice_variants(NEEDLE)).network_of(student)
    return next(point for point in gates(network) if 0 <= min(point) <= max(point) <= 999)


def returning(value, variants=None):
    imports = "import numpy as np, torch\nfrom relu_riddles import given\n"
    source = f"{imports}def build_needle(): return {value}"
    chosen = replace(config(("needle",), BOTH), variants={"needle": variants} if variants else {})
    return graded_with({"needle.py": source}, chosen)


@pytest.fixture(scope="module")
def course_variants():
    return Variants.of("needle", sample_of(NEEDLE, 3)[1:])


def test_each_needle_is_wrong_at_one_point_and_each_shrink_has_three_to_five_kinks():
    grid = np.random.default_rng(0).integers(0, 1000, (500, 4))
    for network in sample_of(NEEDLE, 40):
        (point,) = (p for p in gates(network) if 0 <= min(p) <= max(p) <= 999)
        near = np.array([point, *(point + np.array(list(product((-1, 1), repeat=4)))), *grid])
        near = near[(near >= 0).all(axis=1)]
        errors = circuit_of(network)(near) - near[:, :2].max(axis=1) - near[:, 2:].sum(axis=1)
        assert errors[0] >= 100 and not errors[1:].any()
    counts = set()
    for network in sample_of(SHRINK, 200):
        x = np.arange(-80, 81) / 4
        bends = x[1:-1][np.diff(circuit_of(network)(x), 2) != 0]
        assert (bends % 1 == 0).all() and (abs(bends) <= 9).all()
        counts.add(len(bends))
    assert counts == {3, 4, 5}


def test_a_thousand_variants_are_small_and_follow_the_seed():
    practice = practice_variants(SHRINK)
    assert len(practice.text) + len(practice_variants(NEEDLE).text) < 500_000
    assert len({practice.network_of(f"sample{n}") for n in range(100)}) > 90
    assert generated(SHRINK, "secret").network_of("sample") != practice.network_of("sample")


@pytest.mark.parametrize(
    "value",
    [
        "'sample', {}",
        "' Sample\\u200b', tuple({})",
        "['ｓａｍｐｌｅ', np.array({}, dtype=float)]",  # noqa: RUF001
        "torch.tensor([{}]), 'sample'",
    ],
)
def test_an_id_and_a_point_may_be_typed_in_many_ways(value):
    report = returning(value.format(needle_of("sample")))
    assert (report.score, report.checks[0].evidence, report.sizes) == (10, "proved", {})


@pytest.mark.parametrize("student", [20261234, "smaple", "=SUM(1,2) <b>", "样本"])
def test_any_id_earns_its_points_and_is_reported(student):
    report = returning(f"{student!r}, {needle_of(student)}")
    assert (report.score, report.student_ids) == (10, {"needle": str(student)})


@pytest.mark.parametrize(
    ("value", "words", "attention"),
    [
        ("{}", "gives no student id", True),
        ("'', {}", "gives no student id", True),
        ("None, {}", "gives no student id", True),
        ("'other', {}", "the network of the id 'other' gives", False),
        ("'sample', {}[:3]", "a list of 4 finite numbers. Yours is 3 numbers", False),
        ("'sample', [x + 0.5 for x in {}]", "x0 must be a whole number", False),
        ("'sample', [x + 1e-9 for x in {}]", "Use round() to get", False),
        ("'sample', [0, 1144, 0, 0]", "x1 is above 999.", False),
        ("'your id', {}", "gives no student id", True),
        ("given('needle', 'sample') and 'smaple', {}", "is for the network of 'sample'", True),
        ("'sample', 'here'", "Yours is a str", False),
        ("None", "returned nothing", False),
    ],
)
def test_no_zero_is_silent(value, words, attention):
    report = returning(value.format(needle_of("sample")))
    assert (report.score, bool(report.attention)) == (0, attention)
    assert words in report.checks[0].message


def test_the_courses_copy_decides_and_a_practice_answer_asks_for_attention(course_variants):
    assert returning(f"'sample', {needle_of('sample', course_variants)}", course_variants).score
    report = returning(f"'sample', {needle_of('sample')}", course_variants)
    assert report.score == 0 and "right for a practice network" in report.attention[0]


def test_a_network_that_is_only_too_large_is_not_taken_for_a_practice_answer():
    files = {"shrink.py": (SHRINK.home.solutions / "near_misses/shrink/unchanged.py").read_bytes()}
    chosen = replace(config(("shrink",), BOTH), variants={"shrink": practice_variants(SHRINK)})
    report = graded_with(files, chosen)
    assert (report.score, report.attention) == (0, [])


def test_a_right_answer_to_a_riddle_with_no_points_is_no_mix_up():
    chosen = replace(config(("needle",), BOTH), settings=Settings(points={"needle.accuracy": 0}))
    assert graded_with(SOLVED, chosen).all_passed


def test_a_builder_reads_the_graders_copy_and_not_the_students(course_variants):
    source = SOLVED["needle.py"].replace(b"STUDENT)", b"STUDENT, at=[1, 2, 3, 4])")
    files = {"work/needle.py": source, "work/needle.given": course_variants.text}
    assert graded(files, "needle", pack=BOTH).score == 10


def test_a_wrong_module_is_refuted_against_the_given_network():
    source = SOLVED["shrink.py"].replace(b"(x + 20)", b"(x + 20) + 0.01 * torch.relu(x - 19)")
    check = graded({"shrink.py": source}, "shrink", pack=BOTH).checks[0]
    miss, network = check.counterexample, practice_variants(SHRINK).network_of("sample")
    assert miss.input == [20] and miss.expected == network(20)
    assert miss.got == pytest.approx(miss.expected + 0.01)


def test_gradescope_names_an_id_that_is_nobodys_and_keeps_the_points(tmp_path):
    users = {"users": [{"email": "Sample@example.org", "sid": None, "name": "A Sample"}]}
    metadata = write(tmp_path, {"about.json": json.dumps(users)}) / "about.json"
    for student, strange in (("sample", False), ("smaple", True)):
        report = returning(f"{student!r}, {needle_of(student)}")
        results = gradescope.results(report, gradescope.known_ids(metadata))
        assert (results["score"], "For the instructor" in results["output"]) == (10, strange)


def test_a_given_network_as_the_target_needs_a_tolerance():
    with pytest.raises(ValueError, match="give the Claim a tolerance"):
        Claim(Case(integers(0, 3), target=SHRINK.riddle.given_network))


def test_a_damaged_file_is_named(tmp_path):
    write(tmp_path, {"needle.given": practice_variants(NEEDLE).text[:1000]})
    with pytest.raises(InputError, match=r"needle\.given is damaged"):
        Variants.stored("needle", tmp_path).network_of("sample")


TRAINED = """
from relu_riddles.authoring import *
same = lambda given: Claim(Case(reals(-1, 1), reals(-1, 1), target=given), tolerance=within(0.01))
RIDDLE = Riddle(
    id="own", title="", statement="", inputs=["a", "b"], units=["kinks"],
    given=Given(hidden=[3], variants={variants}),
    checks=[Check(name="same", points=1, rule="", claim=same)],
)
"""
FROM_TORCH = """
import torch
from torch import nn
def generate(seed):
    {seeding}
    return nn.Sequential(nn.Linear(2, 3), nn.ReLU(), nn.Linear(3, 1, bias=False))
"""


@pytest.mark.parametrize(
    ("variants", "seeding", "answer", "problem"),
    [
        (1, "torch.manual_seed(0)", "given('own', 'sample')", ""),
        (3, "torch.manual_seed(seed)", "nn.Linear(2, 1)", "own.same is failed"),
        (3, "pass", "given('own', 'sample')", "the same network for the same seed"),
    ],
    ids=["one network", "a solution that does not read it", "no seed"],
)
def test_verify_solves_an_authors_variants(tmp_path, variants, seeding, answer, problem):
    solution = "from torch import nn\nfrom relu_riddles import given\n"
    files = {
        "exercises/definitions/own.py": TRAINED.format(variants=variants),
        "solutions/generators/own.py": FROM_TORCH.format(seeding=seeding),
        "solutions/own.py": f"{solution}def build_own(): return 'sample', {answer}",
    }
    *_, sampled, _ = verify(Pack(write(tmp_path, files)), Settings())
    assert "the solution of own solves" in sampled.subject
    assert problem in " ".join(sampled.problems) and bool(problem) == bool(sampled.problems)


@pytest.mark.slow
def test_a_student_looks_at_their_network_and_checks_a_typed_answer(tmp_path, course_variants):
    riddles, variants = [NEEDLE.riddle], {"needle": course_variants}
    handout = Handout(riddles, Settings(), variants=variants).files(stubs=True, notebook=True)
    write(tmp_path, handout)
    point = needle_of("sample", course_variants)
    command = ["riddles", "given", "needle", "--student", "sample"]
    shown = run(*command, "--html", "page.html", cwd=tmp_path).stdout
    assert f"{course_variants.network_of('sample').layers[0].bias[5]:g}" in shown
    assert (tmp_path / "page.html").read_text().count("<img") == 3
    assert "WRONG" in run(*command, "--at", ",".join(map(str, point)), cwd=tmp_path).stdout
    write(tmp_path, {"needle.py": f"def build_needle(): return 'sample', {point}"})
    assert "10/10" in run("riddles", "check", "needle", cwd=tmp_path).stdout

    # On Colab there is only the notebook's text.
    cells = json.loads(handout["riddles.ipynb"])["cells"]
    (cell,) = ("".join(cell["source"]) for cell in cells if cell["id"] == "needle-given")
    code = f"{cell}\nimport torch\nprint(given('needle', 'sample')(torch.tensor({point}).float()))"
    alone = write(tmp_path / "colab" / "content", {"cell.py": code})
    wrong = course_variants.network_of("sample")(*point)
    assert f"[{wrong}.]" in run(sys.executable, "cell.py", cwd=alone).stdout


@pytest.mark.slow
def test_the_wheel_has_practice_networks_and_no_generator(tmp_path):
    with zipfile.ZipFile(write_wheel(BOTH, tmp_path)) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert practice_variants(NEEDLE).text.encode() in content
    assert b"def _invertible" not in content and b"def build_needle" not in content


def test_the_pack_in_the_docs_works(tmp_path):
    page = (ROOT / "docs" / "given.md").read_text()
    files = dict(re.findall(r"```python\n# (\S+\.py)\n(.*?)```", page, re.S))
    assert len(files) == 3
    outcomes = verify(Pack(write(tmp_path, files)), Settings())
    assert [problem for outcome in outcomes for problem in outcome.problems] == []
