"""Points need a proof, for all short ranges and for secret values. A counterexample is true."""

import re
import time
from dataclasses import replace
from fractions import Fraction

import pytest

from relu_riddles.catalogue.pack import Pack, open_pack
from relu_riddles.grading.grade import grade_submission
from relu_riddles.grading.hidden import hidden_checks
from relu_riddles.grading.instances import Draw
from relu_riddles.lms import gradescope
from relu_riddles.model.settings import Limits, Settings
from relu_riddles.packs.verify import verify
from relu_riddles.submission.files import Submission
from support import IMPORTS, SOLVED, config, encoded, graded, graded_with, min_answer, result, write

DEFINITION = """
from relu_riddles.authoring import *
(x,) = inputs(1)
claim = lambda n: Claim({case})
check = Check(name="right", points=3, rule="", claim=claim, {options})
RIDDLE = Riddle(
    id="own", title="", statement="", inputs=["x"], parameters={{"n": 16}}, checks=[check],
    units=["kinks", "steps"],
)
"""
PARITY = "Case(integers(0, 2**n - 1), target=x % 2)"
FOLDS = SOLVED["is_even.py"].replace("build_is_even(n: int = 4", "build_own(n: int = 16")
FEW = 100  # steps, in which no folding is proved


def own_pack(folder, case=PARITY, options="", **solutions):
    definition = DEFINITION.format(case=case, options=options)
    write(folder / "solutions", {"own.py": FOLDS} | solutions)
    return Pack(write(folder, {"exercises/definitions/own.py": definition}))


def forward(expression):
    return (
        f"{IMPORTS}class Net(nn.Module):\n    def forward(self, x): return {expression}\n"
        "def build_own(n=16): return Net()\n"
    )


def parity_but(line):
    return SOLVED["is_even.py"].replace("    return Par", f"    {line}\n    return Par")


@pytest.mark.parametrize("hidden", [True, False], ids=["grade", "self-check"])
def test_a_check_with_no_proof_has_no_score_and_the_others_keep_theirs(hidden):
    report = graded(SOLVED, "min", "is_even", hidden=hidden, proof_steps=1000)
    check = result(report, "is_even.generalization")
    assert (check.score, check.evidence, check.undecided) == (0, None, True)
    assert "neither prove" in check.finding.cause and check.finding.advice
    assert check.finding.cause in report.attention
    assert result(report, "is_even.accuracy").evidence == "proved"
    assert "tested" not in {check.evidence for check in report.checks}

    without_score = report.published()["without_score"]
    assert check.id in without_score and "is_even.accuracy" not in without_score
    results = gradescope.results(report)
    scores = {test["name"]: test.get("score") for test in results["tests"]}
    assert (scores[check.id], scores["is_even.accuracy"]) == (None, 10)
    assert results["score"] == sum(filter(None, scores.values()))


def test_an_error_in_a_later_network_outweighs_a_missing_proof():
    report = graded({"is_even.py": parity_but("start += n == 24")}, "is_even", proof_steps=1000)
    check = result(report, "is_even.generalization")
    assert (check.evidence, check.undecided) == ("refuted", False)


def test_a_network_over_its_budget_is_not_called_right_without_a_proof(tmp_path):
    pack = own_pack(tmp_path, options="budget=1")
    (check,) = graded({"own.py": FOLDS}, pack=pack, proof_steps=FEW).checks
    assert not check.undecided and "no wrong output was found, but it has" in check.message


def test_an_author_can_accept_a_search_and_verify_says_how(tmp_path):
    def problems(pack):
        outcomes = verify(pack, Settings(limits=Limits(proof_steps=FEW)))
        return [problem for outcome in outcomes for problem in outcome.problems]

    assert "add `sampled=True` to this Check" in problems(own_pack(tmp_path / "strict"))[0]
    sampled = own_pack(tmp_path / "sampled", options="sampled=True")
    assert problems(sampled) == []
    (check,) = graded({"own.py": FOLDS}, pack=sampled, proof_steps=FEW).checks
    assert (check.score, check.evidence) == (3, "tested") and "not proved" in check.message


@pytest.mark.parametrize(("says", "warned"), [("", True), ("# says: `sin`\n", False)])
def test_verify_says_when_a_near_miss_is_never_judged(tmp_path, says, warned):
    near = {"near_misses/own/wave.py": f"# passes:\n{says}{forward('torch.sin(x)')}"}
    outcomes = verify(own_pack(tmp_path, **near), Settings())
    (outcome,) = (outcome for outcome in outcomes if "wave.py (refused)" in outcome.subject)
    assert ("never judges it" in " ".join(outcome.warnings)) == warned


@pytest.mark.parametrize("n", [13, 19, 23])
def test_the_grade_tries_every_n(n):
    report = graded({"is_even.py": parity_but(f"start += n == {n}")}, "is_even")
    assert report.score == 35
    assert result(report, "is_even.generalization").counterexample.arguments["n"] == n


@pytest.mark.parametrize(
    "test",
    [
        "",
        "import pytest\n@pytest.mark.check('own.right', points=3)\n"
        "def test(network, rule): network(n=2).assert_passes(rule)",
    ],
    ids=["declared", "hidden test"],
)
def test_a_short_range_of_any_pack_is_tried_whole(tmp_path, test):
    pack = own_pack(tmp_path, options="ranges={'n': range(1, 21)}", **{"test_own.py": test})
    assert "each of the 20 networks" in graded({"own.py": FOLDS}, pack=pack).checks[0].message
    wrong = FOLDS.replace("    return Par", "    start += n == 11\n    return Par")
    assert graded({"own.py": wrong}, pack=pack).checks[0].counterexample.arguments == {"n": 11}


@pytest.mark.parametrize(("riddle", "name"), [("less_than", "threshold"), ("distance", "centre")])
def test_secret_values_follow_the_seed_and_the_code(riddle, name):
    pack = open_pack(None, [riddle])
    source = pack.offers[0].secrets[0].read_text()

    def drawn(seed, extra):
        spy = f"own = build_{riddle}\ndef build_{riddle}(**a):\n    print(a['{name}'])\n"
        files = encoded({f"{riddle}.py": f"{source}\n{extra}\n{spy}    return own(**a)\n"})
        report = graded_with(files, replace(config(pack=pack), seed=seed))
        assert report.all_passed
        return report.attempts[riddle].printed

    first = drawn("one", "")
    assert first == drawn("one", "")
    assert drawn("other", "") != first != drawn("one", "SEEN = [12, 345]")


def test_drawn_values_cover_signs_and_parities():
    values = range(-999, 1000)
    for seed in map(str, range(200)):
        drawn = Draw(seed)(values)
        assert drawn == Draw(seed)(values)
        assert min(drawn) < 0 < max(drawn) and {value % 2 for value in drawn} == {0, 1}
    assert Draw("one")(values) != Draw("other")(values)


@pytest.mark.parametrize(
    ("weight", "shown", "exact"), [(10, "0.1", None), (3, "1/3", ["1/3"]), (7, "1/7", ["1/7"])]
)
def test_a_counterexample_is_shown_exactly(tmp_path, weight, shown, exact):
    pack = own_pack(tmp_path, "Case(reals(), target=0)")
    spike = forward(f"({weight} * x >= 1).float() - ({weight} * x > 1).float()")
    report = graded({"own.py": spike}, pack=pack)
    (check,) = report.published()["checks"]
    assert re.search(r"at x = (\S+), expected", check["message"])[1] == shown
    assert check["counterexample"].get("exact_input") == exact
    assert list(map(Fraction, report.checks[0].counterexample.as_typed)) == [Fraction(1, weight)]


def test_at_a_deadline_a_slow_riddle_has_no_score_and_leaves_time_for_the_next():
    files = encoded(SOLVED | {"min.py": min_answer(builder="while True: pass")})
    patient = config(("min", "is_even.accuracy"), call_seconds=1000, riddle_seconds=1000)
    with hidden_checks(patient) as checks:
        hurried = replace(patient, deadline=time.monotonic() + 10.5)
        report = grade_submission(Submission(files), checks, hurried)
    assert [check.undecided for check in report.checks] == [True] * 4 + [False]
    assert report.score == 10 and "time for grading ran out" in report.attention[0]
